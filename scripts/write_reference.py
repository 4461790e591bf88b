"""Fill the docs' reference tables from the catalogue and the schemas. A test fails when they are stale."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel

from reportgen.config import Config, schema, source
from reportgen.judge.findings import RULES
from reportgen.metrics import CATALOGUE, PRESETS, Better, Form, Metric
from reportgen.render.wording import Wording
from reportgen.results.document import Results

DOCS = Path(__file__).parent.parent / "docs"
GENERATED = re.compile(r"<!-- (\w+) -->\n.*?<!-- end -->", re.DOTALL)
MULTICLASS = {Form.MACRO: "macro", Form.WHOLE: "yes", Form.NONE: "no"}


def table(heads: str, rows: Iterable[Iterable[str]]) -> str:
    lines = [heads.split(", "), ["---"] * len(heads.split(", ")), *rows]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def code(names: Iterable[Any]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def priorities() -> str:
    rows = ([f"`{name}`", preset.suits, code(preset.metrics)] for name, preset in PRESETS.items())
    return table("Priority, Choose it when, Order", rows)


def with_several_classes(metric: Metric) -> str:
    if metric.needs_order:
        return "if ordinal"
    return (
        "by class"
        if metric.of_each_class and metric.multiclass is Form.NONE
        else MULTICLASS[metric.multiclass]
    )


def metrics() -> str:
    rows = (
        [
            code([name, *metric.aliases]),
            Wording.of({}, None).fill(metric.question),
            f"nearer {metric.ideal:g}" if metric.better is Better.NEARER else metric.better.name.lower(),
            with_several_classes(metric),
        ]
        for name, metric in CATALOGUE.items()
    )
    return table("Names, The question it answers, Better, Multiclass", rows)


def findings() -> str:
    rows = ([f"`{name}`", rule.raised_when] for name, rule in RULES.items())
    return table("Code, Raised when", rows)


def parts(annotation: Any) -> Iterator[Any]:
    yield annotation
    for inner in get_args(annotation) if get_origin(annotation) is not Literal else ():
        yield from parts(inner)


def described(
    model: type[BaseModel], prefix: str, seen: set[type], with_defaults: bool
) -> Iterator[list[str]]:
    """Each key, then the keys under it. A part that occurs in several places is spelt out at the first."""
    for name, field in model.model_fields.items():
        if name == "detail" or field.exclude:
            continue
        key, kinds = prefix + (field.alias or name), list(parts(field.annotation))
        choices = [choice for kind in kinds if get_origin(kind) is Literal for choice in get_args(kind)]
        values = code({str(choice).lower(): None for choice in choices})
        if with_defaults and isinstance(field.default, str | float | int):
            default = code([str(field.default).lower() if isinstance(field.default, bool) else field.default])
            values = values.replace(default, f"**{default}**") if choices else f"**{default}**"
        yield [f"`{key}`", field.description or "", values]
        for kind in kinds:
            if isinstance(kind, type) and issubclass(kind, BaseModel) and kind not in seen:
                seen.add(kind)
                containers = {get_origin(kind) for kind in kinds}
                step = ".NAME." if dict in containers else "[]." if containers & {list, tuple} else "."
                yield from described(kind, key + step, seen, with_defaults)


def key_table(rows: Iterable[list[str]]) -> str:
    return table("Key, Meaning and values", ([key, " ".join(filter(None, words))] for key, *words in rows))


def keys() -> str:
    # A model's own columns and threshold are like the top level's, and a slicing has only a short form.
    rows = list(described(Config, "", {schema.Model, schema.Slicing}, with_defaults=True))
    own = ["`predictions.NAME`", f"A path; or this model's own {code(schema.Model.model_fields)}."]
    rows.insert(next(place for place, row in enumerate(rows) if row[0] == "`predictions`") + 1, own)
    return "Defaults are in bold.\n\n" + key_table(rows)


def limits() -> str:
    most = {
        "Models": f"{schema.MAX_MODELS}",
        "Slicings": f"{schema.MAX_SLICINGS}",
        "Requirements": f"{schema.MAX_REQUIREMENTS}",
        "Size": f"{source.MAX_BYTES // 1000} kB",
        "Nesting": f"{source.MAX_DEPTH} levels",
        "Values, with aliases expanded": f"{source.MAX_VALUES:,}",
    }
    return table("What, At most", most.items())


def results() -> str:
    """A key whose name says it all is listed in its parent's row."""
    rows: dict[str, list[str]] = {}
    for key, meaning, values in described(Results, "", set(), with_defaults=False):
        parent, _, name = key.strip("`").rpartition(".")
        holder = rows.get(re.sub(r"(\[\]|\.NAME)$", "", parent))
        if holder and not meaning and not values:
            holder[2] += f"{', ' if holder[2] else 'Has '}`{name}`"
        else:
            rows[key.strip("`")] = [key, meaning, values]
    return key_table(rows.values())


TABLES = {write.__name__: write for write in (priorities, metrics, findings, keys, limits, results)}


def refreshed(page: str) -> str:
    return GENERATED.sub(lambda found: f"<!-- {found[1]} -->\n\n{TABLES[found[1]]()}\n<!-- end -->", page)


if __name__ == "__main__":
    for file in DOCS.glob("*.md"):
        text = file.read_text(encoding="utf-8")
        if refreshed(text) != text:
            file.write_text(refreshed(text), encoding="utf-8")
