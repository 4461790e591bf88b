"""A column that says how many cases each row stands for."""

import math
from collections.abc import Mapping, Sequence

from reportgen.read.column_names import id_fit, words
from reportgen.read.columns.binding import Binding, Sample
from reportgen.read.columns.usage import roles_in
from reportgen.read.notes import Ambiguous, Readings, counted
from reportgen.read.tables.numbers import numbers_in, numbers_in_each
from reportgen.read.tables.table import PART_SHIFT, Table

COUNT_WORDS = words("n count counts cnt freq frequency num number total tally qty quantity occurrences")
COUNTED = words("of cases case rows patients samples obs observations records subjects weight")
MOST_GROUPS = 100
SMALL_TABLE = 400  # rows; in a larger one, only a column that is named as a count is looked at
SPARSEST = 0.25  # the share of all combinations that a table of counts is expected to list


def refuse_unused_count(binding: Binding, unused: Sequence[int], sample: Sample) -> None:
    table = binding.table
    if sample.extras.keys() & {"count", "weight"} or binding.truth is None:
        return
    named = [column for column in unused if _is_named_as_count(table.names[column])]
    is_small = table.rows <= SMALL_TABLE and table not in sample.ids and len(unused) <= 5
    others = [
        column for column in unused if is_small and table.names[column] and not id_fit(table.names[column])
    ]
    numbers_in_each(table, {*named, *others})
    for column in dict.fromkeys([*named, *others]):
        if _could_count(table, column):
            density = _density(table, column, unused, roles_in(table, sample))
            is_whole_grid = density == 1 and table.rows >= 4 and not binding.has_scores
            if (column in named and density >= SPARSEST) or (
                is_whole_grid and not _numbers_rows(table, column)
            ):
                total = int(table.select(f"sum({numbers_in(table, column).sql})")[0])
                what = f"{table.title(column)} looks like a count, since no two rows are otherwise alike"
                readings: Readings = {
                    f"the {counted(table.rows, 'row')} stand for {counted(total, 'case')}": {
                        "columns.count": table.reference(column)
                    },
                    "each row is one case": binding.ignoring(column),
                }
                raise Ambiguous(what, table.at(None, column), readings)


def _is_named_as_count(name: str) -> bool:
    return bool(words(name)) and words(name) <= COUNT_WORDS | COUNTED


def _could_count(table: Table, column: int) -> bool:
    numbers = numbers_in(table, column)
    is_whole = (numbers.whole or bool(numbers.doubt)) and not numbers.width
    return is_whole and numbers.readable == numbers.filled > 0 and numbers.low >= 0 and numbers.high > 1


def _numbers_rows(table: Table, column: int) -> bool:
    numbers = numbers_in(table, column)
    return numbers.high - numbers.low + 1 == table.rows == len(table.values(column))


def _density(table: Table, count: int, unused: Sequence[int], roles: Mapping[int, str]) -> float:
    """The share of the combinations of outcome and groups that the rows list; 0 if any is listed twice."""
    outputs = [f"c{column}" for column, role in roles.items() if role in ("predicted", "score")]
    outcome = [*outputs, *(f"c{column}" for column, role in roles.items() if role == "truth")]
    groups = [f"c{column}" for column, role in roles.items() if role in ("slice", "fold", "time")]
    few = table.with_few_values([c for c in unused if c != count], min(MOST_GROUPS, table.rows // 2))
    groups += [f"c{column}" for column in few]

    def distinct(cells: Sequence[str]) -> int:
        rows = f"SELECT DISTINCT {', '.join(cells)} FROM {table.relation}"
        return int(table.db.value(f"SELECT count(*) FROM ({rows})"))

    if 1 < len(table.parts) <= table.rows // 2 and distinct([*outcome, *groups]) < table.rows:
        groups.append(f"place >> {PART_SHIFT}")  # each file may be a table of counts
    # Unrounded scores set every row apart, and prove nothing.
    if distinct(outputs) > max(0.75 * table.rows, 2) or distinct([*outcome, *groups]) < table.rows:
        return 0
    return table.rows / math.prod([distinct(outcome), *(distinct([cell]) for cell in groups)])
