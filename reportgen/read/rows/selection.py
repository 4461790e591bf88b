"""Keeping only some of a file's rows: those that `where` asks for, or one model's."""

import re
from collections.abc import Mapping, Sequence

from reportgen.cases import MISSING_GROUP
from reportgen.config import Config, Where
from reportgen.config.schema import MAX_MODELS
from reportgen.errors import Location, ReportgenError, did_you_mean
from reportgen.read.columns.binding import Sample
from reportgen.read.columns.ids import id_text
from reportgen.read.notes import counted, shown, some
from reportgen.read.sources.cohort_files import predictions_table
from reportgen.read.sources.files import NoData
from reportgen.read.sources.load import Loader
from reportgen.read.tables.database import literal
from reportgen.read.tables.spelling import cleaned, group_key, is_missing
from reportgen.read.tables.table import Table, no_such_column

DATE = re.compile(r"\d{4}-\d\d-\d\d")


def has_value(table: Table, column: int, values: Sequence[str]) -> str:
    """Give SQL for the rows whose cell is one of these values, however it is spelt."""
    keys, wants_missing = set(map(group_key, values)), MISSING_GROUP in values
    cells = {
        cell
        for cell in table.values(column)
        if group_key(cell) in keys or (wants_missing and is_missing(cleaned(cell)))
    }
    listed = ", ".join(map(literal, sorted({*cells, *values})))
    return f"coalesce({table.text(column)} IN ({listed}), {wants_missing})"


def _meets(table: Table, column: int, values: Sequence[str]) -> str:
    """Give SQL for a condition of `where`, in which a date also stands for any time on that day."""
    exact, days = has_value(table, column, values), "|".join(filter(DATE.fullmatch, values))
    if not days:
        return exact
    on_the_day = f"regexp_matches({table.text(column)}, {literal(f'^ *({days})[ T][0-9]+:')})"
    return f"({exact} OR coalesce({on_the_day}, false))"


def narrowed(table: Table, where: Where) -> Table:
    """Keep the rows that meet every condition whose column the table has."""
    columns = ((table.find(name), values) for name, values in where.items())
    conditions = [_meets(table, column, values) for column, values in columns if column is not None]
    return table.subset(" AND ".join(conditions), table.name) if conditions else table


def check_where(where: Where, tables: Sequence[Table], at: Location, check_values: bool) -> None:
    """Refuse a misspelt column or value, which would keep or leave out the wrong rows without a word."""
    for name, values in where.items():
        holders = [(table, column) for table in tables if (column := table.find(name)) is not None]
        if not holders:
            raise no_such_column(name, tables, at)
        for value in values if check_values else ():
            if not any(table.count(_meets(table, column, [value])) for table, column in holders):
                table, column = holders[0]
                found = list(table.values(column))
                listed = f"its values are {some(found, most=12)}" if found else "it is empty; fill it in"
                fix = did_you_mean(value, found, listed)
                raise ReportgenError(f"no row has {shown(value)} in {table.title(column)}", at, fix)


def refuse_if_empty(kept: Table, whole: Table, at: Location) -> None:
    if not kept.rows:
        what = f"none of the {counted(whole.rows, 'row')} of {whole.name} meets `where`"
        raise NoData(what, at, "check its values; a row must meet all of its conditions")


def stacked_models(config: Config, loader: Loader) -> list[str]:
    """The values of `columns.model`, in the order of their first rows."""
    ((name, model),) = config.models.items()
    whole, at = predictions_table(name, config, loader), config.at("columns", "model")
    table = narrowed(whole, config.where)
    if not table.rows and config.report == "nightly":
        return []
    table = table if table.rows else whole  # a later step tells what is wrong with `where`
    column = table.require(model.columns.model or "", at)
    if found := table.first(column, has_value(table, column, [MISSING_GROUP])):
        raise ReportgenError("this row does not say which model it is from", found[1], "fill it in")
    cells = f"SELECT {table.text(column)} FROM {table.relation} GROUP BY 1 ORDER BY min(place)"
    names: dict[str, str] = {}
    for (cell,) in table.db.rows(f"{cells} LIMIT {100 * MAX_MODELS}"):
        names.setdefault(group_key(cell), cleaned(cell))
    if len(names) > MAX_MODELS:
        what = f"{table.title(column)} names more than {MAX_MODELS} models, which is the limit"
        raise ReportgenError(what, at, "check that this is the column; or choose some with `where`")
    return list(names.values())


def rows_of_model(table: Table, column: int, model: str, at: Location) -> Table:
    own = table.subset(has_value(table, column, [model]), f"{table.name} ({model})")
    if not own.rows:
        found = list(table.values(column))
        fix = did_you_mean(model, found, f"call each model what the column calls it: {some(found)}")
        raise NoData(f"no row of {table.name} has {shown(model)} in {table.title(column)}", at, fix)
    return own


def follow_selection(sample: Sample, wholes: Mapping[Table, Table], config: Config) -> None:
    """Leave a case out of the files that lack a column of `where`, when another file leaves it out.

    `wholes` gives each table as it was before `where`.
    """
    is_spare = sample.spare_truth and sample.bindings[0].model is None  # its extra rows do no harm
    for table in sample.tables[is_spare:]:
        for other in sample.tables:
            if any(table.find(name) is None and other.find(name) is not None for name in config.where):
                _follow(table, other, wholes[other], sample, config)


def _follow(table: Table, kept: Table, whole: Table, sample: Sample, config: Config) -> None:
    if config.match != "position":
        ids = (f"SELECT {id_text(each, sample.ids[kept])} FROM {each.relation}" for each in (whole, kept))
        is_left = f"{id_text(table, sample.ids[table])} IN ({' EXCEPT '.join(ids)})"
        table.keep(f"WHERE NOT coalesce({is_left}, false)")
    elif table.rows == whole.rows:
        own, theirs = table.ordered(), whole.ordered()
        positions = f"SELECT position FROM {theirs} WHERE place IN (SELECT place FROM {kept.relation})"
        table.keep(f"WHERE place IN (SELECT place FROM {own} WHERE position IN ({positions}))")
