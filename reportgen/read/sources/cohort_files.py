"""Cohorts that each have a file of their own."""

from collections.abc import Mapping
from dataclasses import replace

from reportgen.config import Config
from reportgen.errors import ReportgenError
from reportgen.read.cohort_names import says_development, says_validation, telling_words
from reportgen.read.column_names import folded
from reportgen.read.notes import Ambiguous, Readings, series, shown
from reportgen.read.sources.load import Loader
from reportgen.read.tables.database import literal
from reportgen.read.tables.table import PART_SHIFT, Part, Table


def predictions_table(name: str, config: Config, loader: Loader) -> Table:
    files = config.cohort_files or {name: config.models[name]}
    tables = {own: loader.table(file.data, "predictions", "predictions", own) for own, file in files.items()}
    if not config.cohort_files:
        return tables[name]
    if len(set(tables.values())) < len(tables):
        fix = "give each its own; if a column tells them apart, name the file once and add `columns.cohort`"
        raise ReportgenError("two cohorts have the same file", config.at("predictions"), fix)
    key = tuple(tables.values())
    if key not in loader.stacks:
        loader.stacks[key] = _stacked(tables, config.column_for("cohort") or "")
    return loader.stacks[key]


def _stacked(tables: Mapping[str, Table], column: str) -> Table:
    """Match the columns by name, and add one with the cohorts' names."""
    names = {_key(table, c): table.names[c] for table in tables.values() for c in table.columns}
    names.pop(folded(column), None)
    selects: list[str] = []
    parts: list[Part] = []
    for cohort, table in tables.items():
        own = {_key(table, c): table.text(c) for c in table.columns}
        cells = [*(own.get(key, "NULL::VARCHAR") for key in names), literal(cohort)]
        named = ", ".join(f"{cell} AS c{index}" for index, cell in enumerate(cells))
        selects.append(f"SELECT place + {len(parts) << PART_SHIFT} AS place, {named} FROM {table.relation}")
        header = [*names.values(), column]
        parts += [replace(part, header=header, restore_text=None, unpadded=()) for part in table.parts]
    first, rows = next(iter(tables.values())), sum(table.rows for table in tables.values())
    name = series([table.name for table in tables.values()], "and")
    relation = first.db.store(f"{' UNION ALL '.join(selects)} ORDER BY place")
    return Table(first.db, name, parts, relation, rows, frozenset(), first.decimal)


def _key(table: Table, column: int) -> str:
    name = folded(table.names[column])
    return name if list(map(folded, table.names)).count(name) == 1 else table.reference(column)


def refuse_cohorts_as_models(tables: Mapping[str, Table], config: Config) -> None:
    """Go by the entries' names, and then by the words that set their files' names apart."""
    if config.baseline or config.report == "nightly" or config.column_for("cohort"):
        return
    if config.match != "none" and config.missing != "drop" and len({t.rows for t in tables.values()}) == 1:
        return  # pairing the rows will show whether they are the same cases
    files = {name: model.file.written for name, model in config.models.items()}
    for titles in (
        {name: name for name in files},
        {files[n]: own for n, own in telling_words(files).items()},
    ):
        made = [name for name, title in titles.items() if says_development(title)]
        judged = [name for name, title in titles.items() if says_validation(title)]
        if made and judged:
            what = f"{shown(made[0])} and {shown(judged[0])} seem to be development and validation cohorts"
            readings: Readings = {
                "they are cohorts of one model": {"match": "cohorts"},
                "they are models, to be compared": {"baseline": next(iter(files))},
            }
            raise Ambiguous(what, config.at("predictions"), readings)
