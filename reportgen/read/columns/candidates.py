"""The columns that could fill a role, by their names and their values."""

import re
from collections.abc import Callable

from reportgen.cases import MOST_TEST_GRADES
from reportgen.read.column_names import Fit, predicted_fit, score_fit
from reportgen.read.columns.binding import Binding
from reportgen.read.limits import MAX_SPELLINGS
from reportgen.read.tables.numbers import numbers_in, numbers_in_each
from reportgen.read.tables.table import Table

BY_NAME = "its name says so"
PART_OF_A_NUMBER = re.compile(r"[.,]\d|\d[\s,;%eE]")


def best_named(
    binding: Binding, fit: Callable[[str], Fit], suits: Callable[[int], bool]
) -> tuple[Fit, list[int]]:
    """The free columns whose names fit best, among those whose values suit."""
    fits = {column: fit(binding.table.names[column]) for column in binding.free}
    for level in (Fit.CLEAR, Fit.FAIR, Fit.LOOSE):
        if columns := [column for column in fits if fits[column] is level and suits(column)]:
            return level, distinct_columns(binding.table, columns)
    return Fit.NONE, []


def distinct_columns(table: Table, columns: list[int]) -> list[int]:
    """Copies of one column are one reading."""
    differ = (table.count(f"{table.text(c)} IS DISTINCT FROM {table.text(columns[0])}") for c in columns[1:])
    return columns if any(differ) else columns[:1]


def only_reading(binding: Binding, key: str, columns: list[int], reason: str) -> int | None:
    if len(columns) > 1:
        raise binding.undecided(key, columns)
    return binding.detected(key, columns[0], reason) if columns else None


def holds_labels(binding: Binding, column: int) -> bool:
    cells = binding.table.values(column)
    if len(cells) <= MAX_SPELLINGS and not any(PART_OF_A_NUMBER.search(cell) for cell in cells):
        return True  # much quicker than failing to parse every row
    fractions = sum(n for cell, n in cells.items() if PART_OF_A_NUMBER.search(cell))
    if binding.config.unlisted and 2 * fractions < sum(cells.values()):
        return True  # a free answer may be any number
    if binding.config.task == "ordinal" and len(cells) <= MOST_TEST_GRADES:
        return True  # grades may go in half steps
    return not numbers_in(binding.table, column).is_continuous


def score_candidates(binding: Binding) -> list[int]:
    table = binding.table

    def fit(name: str) -> Fit:
        # A column called "prediction" that holds fractions is a score.
        return score_fit(name) or min(predicted_fit(name), Fit.FAIR)

    def suits(column: int) -> bool:
        name, numbers = table.names[column], numbers_in(table, column)
        if any(not s.cuts and table.find(s.column) == column for s in binding.config.sliced_columns):
            return False  # a risk group
        if fit(name) is Fit.LOOSE and binding.predicted is not None:
            return numbers.is_continuous and numbers.is_probability  # else it is likely an input
        return numbers.is_numeric if score_fit(name) else numbers.is_continuous

    numbers_in_each(table, [column for column in binding.free if fit(table.names[column])])
    return best_named(binding, fit, suits)[1]


def could_be_labels(binding: Binding, column: int) -> bool:
    table = binding.table
    repeats = 0 < len(table.values(column)) < min(max(table.rows, 3), 2000)
    return repeats and holds_labels(binding, column)
