"""A config file to a validated Config, or to every problem that it has."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, get_args

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from reportgen.config.by_model import settings_by_model
from reportgen.config.conflicts import conflicts
from reportgen.config.design import with_files_as_cohorts
from reportgen.config.fixes import fitted
from reportgen.config.schema import ONLY_MODEL, Config
from reportgen.config.sections import DataPath, FileWithReading, Reading, Section
from reportgen.config.source import Scalar, Tree, locate, read_tree, with_provenance, with_setting, with_value
from reportgen.config.values import InputPath, Invalid
from reportgen.errors import Location, Problem, ReportgenError, did_you_mean
from reportgen.metrics import PRESETS

MOST_PROBLEMS = 30
STAND_INS = {"predictions": "predictions.csv", "priority": "screening"}
EXAMPLES = {"require": "{recall: 0.95}", "scores": "{cat: p_cat, dog: p_dog}", "where": "{split: test}"}
EXAMPLES["provenance"] = "{commit: 3f2a1c9}"
MISSING_FIXES = {
    "predictions": "add a line such as `predictions: test.csv`",
    "priority": f"add a line such as `priority: screening`; the presets are {', '.join(PRESETS)}",
}


def load_config(
    path: Path,
    settings: Sequence[str] = (),
    provenance: Sequence[str] = (),
    values: Mapping[str, Any] | None = None,
) -> Config:
    """`settings` and `provenance` are KEY=VALUE pairs from the command line; `values` are from Python."""
    problems: list[Problem] = []
    tree = written = read_tree(path, problems)
    for setting in settings:
        try:
            tree = with_setting(tree, setting, problems)
        except ReportgenError as error:
            problems += error.problems
    for key, value in (values or {}).items():
        at = Location(f"the argument `{key}`")
        tree = with_value(tree, key, _as_tree(value, at), at)
    for entry in provenance:
        tree = with_provenance(tree, entry, problems)
    config = _validated(tree, tree, str(path), problems)
    before, after = dict(_leaves(written)), dict(_leaves(tree))
    config._overrides = {
        key: after.get(key, "") for key in before | after if before.get(key) != after.get(key)
    }
    return config


def _as_tree(value: Any, at: Location) -> Tree:
    if isinstance(value, Mapping):
        return {_as_scalar(key, at): _as_tree(inner, at) for key, inner in value.items()}
    return [_as_tree(item, at) for item in value] if isinstance(value, list) else _as_scalar(value, at)


def _as_scalar(value: Any, at: Location) -> Scalar:
    if isinstance(value, InputPath):
        return Scalar.written(value.written, at, value.folder)
    if value is None:
        return Scalar.written("", at, Path())
    return Scalar.written(
        str(value).lower() if isinstance(value, bool) else str(value), at, Path(), quoted=True
    )


def _leaves(node: Tree, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], str]]:
    if isinstance(node, dict):
        for key, inner in node.items():
            yield from _leaves(inner, (*path, str(key)))
    else:
        yield path, str(node)


def config_from(values: Mapping[str, Any]) -> Config:
    """A config from Python values. Its paths are relative to the working folder."""
    return _validated(dict(values), {}, "config", [])


def with_models(config: Config, names: Sequence[str]) -> Config:
    """The config as it would be had it listed the models that `columns.model` names."""
    if not config.awaits_models:
        return config
    (model,) = config.predictions.values()
    listed = config.model_copy(update={"predictions": dict.fromkeys(names, model)})
    del listed.models  # cached
    if problems := [problem for _, problem in conflicts(listed)]:
        raise ReportgenError.of(problems)
    return listed


def of_model(config: Config, name: str, ignore: Sequence[str] = (), as_name: str | None = None) -> Config:
    """The config as it would be had it listed only this model, with some more columns to ignore."""
    model = config.predictions[ONLY_MODEL if config.awaits_models else name]
    columns = config.columns
    if ignore:
        columns = columns.model_copy(update={"ignore": (*(columns.ignore or ()), *ignore)})
    own = config.model_copy(
        update={"predictions": {as_name or name: model}, "columns": columns, "baseline": None}
    )
    vars(own).pop("models", None)  # cached
    return own


def _validated(
    values: dict[Any, Any], tree: dict[Scalar, Tree], name: str, problems: list[Problem]
) -> Config:
    broken: set[str] = set()
    try:
        config = Config.model_validate(values)
    except ValidationError as error:
        details = error.errors()
        misplaced = settings_by_model(values, [detail["loc"] for detail in details])
        for path, (what, fix) in misplaced.items():
            problems.append(Problem(what, locate(tree, path, key=True) or Location(name), fix))
        others = [each for each in details if all(each["loc"][: len(path)] != path for path in misplaced)]
        problems += _explained(others, tree, name)
        broken = {str(detail["loc"][0]) for detail in details}
        misspelt = [str(detail["loc"][0]) for detail in details[:MOST_PROBLEMS]]
        broken |= {near for key in misspelt for near in Config.model_fields if _resembles(key, near)}
        # The sound keys can still conflict, and the user should hear of that now.
        sound = {key: values[key] for key in Config.model_fields if key in values and key not in broken}
        config = Config.model_validate(STAND_INS | sound)
    config._name, config._tree = name, tree
    config = with_files_as_cohorts(config)
    problems += [problem for keys, problem in conflicts(config) if not keys & broken]
    if problems:
        problems.sort(key=lambda problem: (problem.at and problem.at.line) or 0)
        raise ReportgenError.of(fitted(problem, tree) for problem in problems[:MOST_PROBLEMS])
    return config


def _resembles(word: str, key: str) -> bool:
    return bool(did_you_mean(word, [key], ""))


def _explained(details: list[ErrorDetails], tree: dict[Scalar, Tree], name: str) -> Iterator[Problem]:
    unknown = [detail["loc"] for detail in details if detail["type"] == "extra_forbidden"]
    for detail in details[: MOST_PROBLEMS * 2]:
        path = detail["loc"]
        if detail["type"] == "missing" and any(
            other[:-1] == path[:-1] and _resembles(str(other[-1]), str(path[-1])) for other in unknown
        ):
            continue  # the misspelling is the problem
        if detail["type"] == "too_short" and any(other["loc"][:-1][: len(path)] == path for other in details):
            continue  # short only because its items were refused
        at = locate(tree, path, key=detail["type"] == "extra_forbidden") or Location(name)
        what, fix = _in_plain_words(detail)
        yield Problem(what, at, fix)


def _in_plain_words(detail: ErrorDetails) -> tuple[str, str | None]:
    path, kind, context = detail["loc"], detail["type"], detail.get("ctx", {})
    key = next((step for step in reversed(path) if isinstance(step, str)), "config")
    if isinstance(cause := context.get("error"), Invalid):
        return cause.what, cause.fix
    if kind in ("extra_forbidden", "invalid_key"):
        return _unknown_key(path)
    if kind == "missing" and isinstance(path[-1], str):
        return f"`{key}` is missing", MISSING_FIXES.get(key, f"add `{key}`")
    if kind == "literal_error":
        choices = context["expected"].replace(" or ", ", ").replace("'", "").split(", ")
        fix = did_you_mean(str(detail["input"]), choices, f"choose {context['expected']}")
        return f"`{key}` cannot be {str(detail['input'])[:60]!r}", fix
    if kind in ("model_type", "dict_type"):
        example = EXAMPLES.get(key, f"{{{next(iter(_keys_under(path)), 'key')}: …}}")
        return f"`{key}` takes keys and values", f"write it as {example}"
    if key == "between":
        return "`between` takes two numbers", "write it as [0.8, 1.2]"
    if kind == "too_short":
        return f"`{key}` is empty", MISSING_FIXES.get(key, "give it a value, or remove it")
    if kind.startswith("int_"):
        return f"`{key}` takes a whole number", "write one, such as 3"
    if kind == "too_long":
        return f"`{key}` may hold {context['max_length']} entries at most", "split them over several configs"
    return f"`{key}` is not valid: {detail['msg'].lower()}", "`reportgen schema config` describes each key"


def _unknown_key(path: tuple[str | int, ...]) -> tuple[str, str]:
    key, here = str(path[-1]), _keys_under(path[:-1])
    homes = [top for top in Config.model_fields if key in _keys_under((top,))]
    under = f" under `{path[0]}`" if len(path) > 1 else ""
    what = f"there is no key {key[:60]!r}{under}"
    if under and "read" in here and key in Reading.model_fields:
        return what, f"put it under this file's `read`, as in `{{file: …, read: {{{key}: …}}}}`"
    if len(path) > 1 and key in Config.model_fields:
        otherwise = f"`{key}` is a top-level key: remove its indentation"
    elif len(path) == 1 and homes:
        otherwise = f"`{key}` belongs under `{homes[0]}`"
    else:
        otherwise = f"the keys here are {', '.join(here)}"
    return what, did_you_mean(key, here, otherwise)


def _keys_under(path: tuple[str | int, ...]) -> list[str]:
    section: type[Section] | None = Config
    for step in path:
        if section and step in section.model_fields:
            section = _section_in(section.model_fields[str(step)].annotation)
    return [field.alias or name for name, field in section.model_fields.items()] if section else []


def _section_in(annotation: Any) -> type[Section] | None:
    if annotation is DataPath:
        return FileWithReading
    if isinstance(annotation, type) and issubclass(annotation, Section):
        return annotation
    return next(filter(None, map(_section_in, get_args(annotation))), None)
