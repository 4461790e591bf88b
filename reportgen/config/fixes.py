"""The config lines that errors offer, fitted to the config that they are to be pasted into.

An error offers a top-level line, as if the config had nothing else. Here that line gains what the config
already has under its key, and moves under the one model or file that the error is about.
"""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Any

import yaml

from reportgen.config.schema import Config
from reportgen.config.sections import left_empty
from reportgen.errors import Location, Problem, ReportgenError

PLAIN_YAML = re.compile(r"(?:-(?=\d))?[\w.][\w./()+-]*(?: [\w./()+-]+)*")
OFFER = re.compile(
    r"(?<!remove )(?P<verb>add )?`(?P<quoted>[a-z_]+: [^`\n]+)`|^  (?P<listed>[a-z_]+: .+)$", re.M
)
SECTIONS = ("columns", "read", "where", "nightly", "review", "numbers")  # whose other keys are kept
OUTPUTS = ("predicted", "score", "scores")
OF_OUTPUTS = ("numbers", "predicted_as")  # under `read`: a model's, even in its file of tuning cases

Values = dict[str, Any]
Keys = tuple[str, ...]


def as_yaml(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{as_yaml(key)}: {as_yaml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(as_yaml, value)) + "]"
    text = str(value)
    if PLAIN_YAML.fullmatch(text) and text != "null":
        return text
    return json.dumps(text, ensure_ascii=not text.isprintable())


@contextmanager
def fixes_fitted_to(config: Config) -> Iterator[None]:
    try:
        yield
    except ReportgenError as error:
        error.problems = tuple(fitted(problem, config.written) for problem in error.problems)
        raise


def fitted(problem: Problem, written: Mapping[Any, Any]) -> Problem:
    """`written` holds the config's values in the form that its author gave them."""
    before, replaced = _without_empty(written), list[str]()

    def fit(offer: re.Match[str]) -> str:
        line = offer["quoted"] or offer["listed"]
        try:
            ((key, value),) = yaml.load(line, Loader=yaml.BaseLoader).items()
        except yaml.YAMLError:
            return offer[0]
        if key not in (*Config.model_fields, "tune_on") or "…" in line:
            return offer[0]
        # Lines that are offered together, joined by "and", build on each other.
        base = steps[-1] if offer.string[: offer.start()].endswith("` and ") else before
        steps.append(after := with_offer(base, key, value, problem.at))
        changed = [top for top in after if after[top] != base.get(top)]
        if not changed:
            return offer[0]
        top = changed[0]
        line = f"{top}: {as_yaml(after[top])}"
        replaced.extend([top] * (top in before))
        verb = offer["verb"] and ("write " if top in before else "add ")
        return f"{verb or ''}`{line}`" if offer["quoted"] else f"  {line}"

    steps = [before]
    fix = OFFER.sub(fit, problem.fix or "")
    if not before or not problem.fix:
        return problem
    if replaced:
        keys = " or ".join(f"`{key}`" for key in dict.fromkeys(replaced))
        fix += f"\nthe new line takes the place of the config's {keys}"
    return replace(problem, fix=fix)


def with_offer(config: Values, key: str, value: Any, at: Location | None) -> Values:
    """Give the config's values with one more setting, in the place where it settles the problem `at`."""
    if key == "tune_on":
        homes = [keys[:-1] for keys in _files_at(config, at) if keys[-1] == key] or [("threshold",)]
    else:
        homes = _homes(config, key, value, at)
    for home in homes:
        config = _placed(config, home, key, value)
    return config


def _placed(node: Any, home: Keys, key: str, value: Any) -> Values:
    values = node if isinstance(node, dict) else {"file": node} if node else {}
    if home:
        return values | {home[0]: _placed(values.get(home[0]), home[1:], key, value)}
    return values | {key: _merged(key, values[key], value) if key in values else value}


def _merged(key: str, old: Any, new: Any) -> Any:
    if key == "classes":
        return _merged_classes(old, new)
    if key in ("abstain", "ignore", "slices"):
        old, new = (own if isinstance(own, list) else [own] for own in (old, new))
        cut = [column for item in new if isinstance(item, dict) for column in item]
        return [*(item for item in old if item not in [*new, *cut]), *new]
    if key not in SECTIONS or not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    if key == "columns":  # a column is one output, and a model has one score or one for each class
        rivals = {"score", "scores"} if {"score", "scores"} & set(new) else set()
        old = {k: v for k, v in old.items() if not (k in rivals or (k in OUTPUTS and v in new.values()))}
    return old | {k: _merged(k, old[k], v) if k in old else v for k, v in new.items()}


def _merged_classes(old: Any, new: Any) -> Any:
    had, offered = (
        own if isinstance(own, dict) else {str(x): x for x in (own if isinstance(own, list) else [own])}
        for own in (old, new)
    )
    if all(label in offered or label in offered.values() for label in had):
        return new
    names = had | {x: name for x, name in offered.items() if x != name or x not in [*had, *had.values()]}
    return list(names) if all(label == name for label, name in names.items()) else names


def _homes(config: Values, key: str, value: Any, at: Location | None) -> list[Keys]:
    """Give the keys that lead to where a setting belongs. The top level has none."""
    inner = set(value) if isinstance(value, dict) else set()
    if key == "read" and inner.isdisjoint(OF_OUTPUTS):
        owners, everyone, is_particular = _files_at(config, at), list(_files(config)), True
    elif key in ("columns", "read", "direction", "threshold") and config.get("match") != "cohorts":
        owners, everyone = _models_at(config, at), list(_models(config))
        is_particular = key != "columns" or not inner.isdisjoint(OUTPUTS)
    else:
        return [()]
    own = [entry[key] for keys in owners if isinstance(entry := _under(config, keys), dict) and key in entry]
    masks = any(key not in SECTIONS or not inner.isdisjoint(each) or inner & set(OUTPUTS) for each in own)
    return owners if owners and (masks or (is_particular and owners != everyone)) else [()]


def _models_at(config: Values, at: Location | None) -> list[Keys]:
    """Find the models that a place is about: by their file, and among those that share it, by the column."""
    files = _files_at(config, at)
    models = {keys: _leaves(_under(config, keys)) for keys in _models(config)}
    found = [keys for keys in models if any(file[: len(keys)] == keys for file in files)]
    found = found or [k for k, own in models.items() if at and at in [getattr(x, "at", None) for x in own]]
    place = (at and at.within) or ""
    return [keys for keys in found if any(place.endswith(f"column {x!r}") for x in models[keys])] or found


def _models(config: Values) -> Iterator[Keys]:
    given = config.get("predictions")
    if isinstance(given, dict) and "file" not in given:
        yield from (("predictions", name) for name in given)
    elif given:
        yield ("predictions",)


def _files(config: Values) -> Iterator[Keys]:
    models = list(_models(config))
    tuning = [(*keys, "threshold", "tune_on") for keys in [(), *models]]
    return (keys for keys in [*models, ("truth",), ("metadata",), *tuning] if _under(config, keys))


def _files_at(config: Values, at: Location | None) -> list[Keys]:
    def holds(entry: Any, file: str) -> bool:
        path = str(entry.get("file") if isinstance(entry, dict) else entry).removeprefix("./").rstrip("/")
        return file == path or file.startswith((f"{path}/", f"{path} (")) or fnmatchcase(file, path)

    return [keys for keys in _files(config) if at and holds(_under(config, keys), at.file.removeprefix("./"))]


def _under(node: Any, keys: Keys) -> Any:
    for key in keys:
        node = node.get(key) if isinstance(node, dict) else None
    return node


def _leaves(node: Any) -> list[Any]:
    return [leaf for inner in node.values() for leaf in _leaves(inner)] if isinstance(node, dict) else [node]


def _without_empty(values: Mapping[Any, Any]) -> Values:
    kept = {key: value for key, value in values.items() if not left_empty(key, value)}
    return {key: _without_empty(value) if isinstance(value, dict) else value for key, value in kept.items()}
