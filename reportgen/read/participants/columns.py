"""Each column of `study.characteristics`, as numbers or as categories."""

from dataclasses import dataclass

from reportgen.config import Config
from reportgen.errors import ReportgenError
from reportgen.read.columns.named import holder
from reportgen.read.notes import Notes, counted, shown
from reportgen.read.review.names import names_an_id
from reportgen.read.rows.collect import Rows
from reportgen.read.rows.groups import groups_by_value, single_numbers
from reportgen.read.tables.numbers import numbers_in
from reportgen.read.tables.table import Column

MOST_CATEGORIES = 30
MOST_SPELLINGS = 10 * MOST_CATEGORIES
FEW_CODES = 10  # more different numbers are a quantity
FEW_ROWS = 5  # so few may all differ by chance
LONGEST_CATEGORY = 80


@dataclass(frozen=True)
class Described:
    name: str
    place: Column
    sql: str  # a number, or an index into the labels; NULL for a missing value
    labels: tuple[str, ...] | None  # None for numbers
    is_code: bool = False  # the config or its name says that its numbers are no quantity

    def are_codes(self, distinct: int, units: int) -> bool:
        """Tell whether so many different whole numbers, among so many participants, stand for categories."""
        return distinct <= (MOST_CATEGORIES if self.is_code else max(2, min(FEW_CODES, units // 2)))


def described(name: str, rows: Rows, config: Config, notes: Notes) -> Described:
    table, column = place = holder(name, rows.sample, config.at("study", "characteristics"))
    numbers, is_id = numbers_in(table, column), names_an_id(table.names[column])
    if column in (rows.sample.ids.get(table), table.unique_id):
        raise unfit(name, "is the case id", config)
    is_readable = numbers.readable == numbers.filled
    if is_readable or (numbers.is_numeric and len(table.values(column)) > FEW_CODES):
        is_sliced = any(own.column == name and not own.cuts for own in config.sliced_columns)
        is_code = is_id or is_sliced or (table, column) in rows.sample.extras.get("cluster", [])
        return Described(name, place, single_numbers(place, "value", notes), None, is_code)
    cells = table.values(column)
    if len(cells) > MOST_SPELLINGS or max(map(len, cells)) > LONGEST_CATEGORY:
        raise unfit(name, "holds ids, dates or free text", config)
    groups = groups_by_value(place, notes, "study.characteristics")
    return Described(name, place, groups.sql, groups.labels)


def check_fit(own: Described, distinct: int, units: int, config: Config) -> None:
    """Refuse values that name participants rather than describe them. `units` are those with a value."""
    table, column = own.place
    is_own_each = distinct > max(FEW_ROWS, 0.9 * units)
    is_named = own.labels is not None or names_an_id(table.names[column])
    if is_named and (is_own_each or distinct > MOST_CATEGORIES):
        raise unfit(own.name, f"has {counted(distinct, 'different value')}, like an id or free text", config)


def unfit(name: str, why: str, config: Config) -> ReportgenError:
    fix = f"remove it, or group its values into at most {MOST_CATEGORIES} categories in another column"
    what = f"{shown(name)} {why}, so the table of participants cannot summarise it"
    return ReportgenError(what, config.at("study", "characteristics"), fix)
