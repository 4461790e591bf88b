"""A first look at files, before a config says what they hold."""

import re
from collections.abc import Collection, Generator
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import datetime

from reportgen.config import Config
from reportgen.read.column_names import Fit, folded, predicted_fit, score_fit, truth_fit
from reportgen.read.notes import Notes
from reportgen.read.review.names import hints_at_an_output, names_a_time, names_an_id, names_an_outcome
from reportgen.read.sources.load import Loader
from reportgen.read.tables.database import open_database
from reportgen.read.tables.numbers import numbers_in, numbers_in_each
from reportgen.read.tables.spelling import keys_in
from reportgen.read.tables.table import Table
from reportgen.read.tables.times import EPOCH_RANGE, EPOCH_UNITS, NO_TIME, TIME, times_of

MOST_GROUPS, MOST_CLASSES = 12, 100
WITH_OFFSET = r"^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d)[\d:.,]* ?([+-]\d\d:?\d\d)$"


def truth_likeness(config: Config) -> dict[str, int]:
    """Rate how much each model's file looks like one of true labels alone; 0 means not at all."""
    looks = [(_likeness(own), _has_outputs(own), _may_hold_labels(own)) for own in _tables(config)]
    ratings = [rating for rating, _, _ in looks]
    # Whatever its columns are called, the only file with labels is the truth's, if it has no predictions.
    if not any(ratings) and sum(has_labels for _, _, has_labels in looks) == 1:
        ratings = [int(has_labels and not has_outputs) for _, has_outputs, has_labels in looks]
    return dict(zip(config.models, ratings, strict=True))


def _has_outputs(table: Table) -> bool:
    if any(predicted_fit(name) or score_fit(name) for name in table.names):
        return True
    return any(own.is_continuous and own.is_probability for own in numbers_in_each(table, table.columns))


def _may_hold_labels(table: Table) -> bool:
    free = [c for c in table.columns if not (predicted_fit(table.names[c]) or score_fit(table.names[c]))]
    return any(1 < len(table.values(c)) < table.rows for c in table.with_few_values(free, MOST_CLASSES))


def _likeness(table: Table) -> int:
    if any(predicted_fit(name) or score_fit(name) > Fit.LOOSE for name in table.names):
        return 0
    numbers_in_each(table, table.columns)
    continuous = {column for column in table.columns if numbers_in(table, column).is_continuous}
    fit = max((truth_fit(table.names[c]) for c in table.columns if c not in continuous), default=Fit.NONE)
    if fit is Fit.CLEAR and any(folded(name) == "label" for name in table.names):
        return 0  # beside the truth, "label" is the model's
    # Probabilities mark a model's file, though a file of true labels may hold ages and the like.
    if any(numbers_in(table, column).is_probability for column in continuous):
        return 0
    return 1 + fit if fit or not continuous else 0


@dataclass(frozen=True)
class LogColumns:
    names: list[str]
    times: list[str]  # those that hold dates or times


def log_columns(config: Config) -> list[LogColumns]:
    """Look at the columns of each model's logs."""
    return [
        LogColumns(
            [table.reference(column) for column in table.columns],
            [table.reference(column) for column in table.columns if _holds_times(table, column)],
        )
        for table in _tables(config)
    ]


def group_columns(config: Config, used: Collection[str]) -> list[str]:
    """Name the first model's other columns that could hold subgroups, with words before numbers."""
    unsuited = (names_an_id, names_a_time, names_an_outcome, hints_at_an_output)
    with closing(_tables(config)) as tables:
        table = next(tables)
        free = [c for c in table.columns if table.reference(c) not in used]
        named = [c for c in free if not any(test(table.names[c]) for test in unsuited)]
        few = table.with_few_values(named, MOST_GROUPS)[:MOST_GROUPS]
        found = [c for c in few if 1 < len(keys_in(table, c)) <= table.rows / 2]
        return [table.reference(c) for c in sorted(found, key=lambda c: numbers_in(table, c).is_numeric)]


def night_spans(config: Config) -> list[tuple[int, int]]:
    """Find the first and last night in each model's logs, as ordinals."""
    spans = []
    for table in _tables(config):
        column = table.require(config.columns.time or "", config.at("columns", "time"))
        night = times_of((table, column), None, config, Notes(), None).night
        first, last = table.select(f"min({night}), max({night})")
        spans.append((first or 0, last or 0))
    return spans


def offset_times(config: Config) -> list[datetime]:
    """Give the first and last time that is written with each offset from UTC, such as -04:00."""
    found = []
    for table in _tables(config):
        text = table.trimmed(table.require(config.columns.time or "", config.at("columns", "time")))
        parts = f"regexp_extract({text}, '{WITH_OFFSET}', ['day', 'clock', 'shift'])"
        query = f"SELECT unnest({parts}) FROM {table.relation}"
        ends = "min(day || clock), max(day || clock)"
        for shift, *own in table.db.rows(
            f"SELECT shift, {ends} FROM ({query}) WHERE shift <> '' GROUP BY shift"
        ):
            with suppress(ValueError):  # reading the logs will point to the cell
                found += [datetime.strptime(time + shift, "%Y-%m-%d%H:%M%z") for time in own]
    return found


def _tables(config: Config) -> Generator[Table, None, None]:
    with open_database() as db:
        loader = Loader(config, db, Notes())
        for model in config.models.values():
            yield loader.table(model.data, "predictions", "predictions")


def _holds_times(table: Table, column: int) -> bool:
    text = table.trimmed(column)
    found = table.first(column, f"lower({text}) NOT IN {NO_TIME}")
    cell = found[0].strip().lower() if found else ""
    if not re.fullmatch(r"\d+(\.\d*)?", cell):
        return bool(re.match(TIME, cell) or re.match(r"\d\d?[-/.]\d\d?[-/.]\d\d\b", cell))
    # Digits alone may be an id.
    is_epoch = any(EPOCH_RANGE[0] <= float(cell) / unit <= EPOCH_RANGE[1] for unit in EPOCH_UNITS)
    return (is_epoch or bool(re.match(TIME, cell))) and names_a_time(table.names[column])
