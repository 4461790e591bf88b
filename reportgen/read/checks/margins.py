"""Rows that are no case: a spreadsheet's totals at the foot of a file, or its units under the header."""

import re
from collections.abc import Iterator

from reportgen.errors import ReportgenError
from reportgen.read.columns.binding import Sample
from reportgen.read.notes import shown, some
from reportgen.read.tables.database import literal
from reportgen.read.tables.spelling import cleaned, is_missing
from reportgen.read.tables.table import PART_SHIFT, Table

SUMMARY = re.compile(r"((grand |sub-?)?totals?|sum|mean|average|overall|all)\W*", re.IGNORECASE)
NUMBER = r"[-+]?[.,]?[0-9][0-9.,eE+ %-]*"
FEWEST_ROWS = 4  # with fewer, any label may well stand alone
MOST_ROWS = 2**20  # that a spreadsheet holds

Cells = dict[int, str]  # by column; an empty cell is ""


def refuse_margins(sample: Sample) -> None:
    for table in () if sample.resume else sample.tables:
        bindings = sample.bindings_of(table)
        config = bindings[0].config
        labels = {c for b in bindings for c in (b.truth, b.predicted) if c is not None and c in table.columns}
        roles = labels | {c for b in bindings for c in b.score_columns if c in table.columns}
        texts = [column for column in table.columns if column not in table.doubles]
        if not FEWEST_ROWS <= table.rows <= MOST_ROWS or not labels & set(texts):
            continue
        explained = {*(config.classes or ()), *config.abstain}
        explained.update(word for b in bindings if b.model for word in b.reading.numbers or ())
        for is_first, place, cells in _end_rows(table, texts):
            own = {
                column: cells[column]
                for column in roles
                if column in cells and cells[column] not in explained
            }
            found = _units(table, cells, own) if is_first else _totals(cells)
            has_gap = any(map(is_missing, own.values()))
            if not found or (has_gap and config.missing == "drop"):
                continue
            if any(_stands_alone(table, column, cells) for column in labels & set(own)):
                fix = "delete the row"
                fix += ", or add `missing: drop`" if has_gap and not is_first else ""
                fix += "\nif it is a case, list its labels under `classes`" * (not has_gap)
                raise ReportgenError(f"this row seems to hold {found}, and no case", table.at(place), fix)


def _end_rows(table: Table, columns: list[int]) -> Iterator[tuple[bool, int, Cells]]:
    """Give the first and last row of each part, and say which it is."""
    ends = table.db.rows(
        f"SELECT min(place), max(place) FROM {table.relation} GROUP BY place >> {PART_SHIFT}"
    )
    firsts, places = {first for first, _ in ends}, sorted({place for pair in ends for place in pair})
    cells = ", ".join(f"c{column}" for column in columns)
    query = f"SELECT place, {cells} FROM {table.relation} WHERE place IN ({', '.join(map(str, places))})"
    for place, *row in table.db.rows(f"{query} ORDER BY place"):
        yield place in firsts, place, {c: cleaned(cell or "") for c, cell in zip(columns, row, strict=True)}


def _totals(cells: Cells) -> str | None:
    word = next(filter(None, cells.values()), "")
    return f"a summary ({shown(word)})" if SUMMARY.fullmatch(word) else None


def _units(table: Table, cells: Cells, own: Cells) -> str | None:
    """Units are words at the top of columns that hold nothing else but numbers."""
    if any(re.fullmatch(NUMBER, cell) for cell in cells.values()):
        return None
    words = {column: cell for column, cell in own.items() if not is_missing(cell)}
    for column, word in words.items():
        text = table.trimmed(column)
        other_words = f"{text} <> {literal(word)} AND NOT regexp_full_match({text}, '{NUMBER}')"
        if not table.has(other_words) and _stands_alone(table, column, cells):
            return f"units ({some(list(dict.fromkeys(words.values())))})"
    return None


def _stands_alone(table: Table, column: int, cells: Cells) -> bool:
    return not cells[column] or table.count(f"{table.trimmed(column)} = {literal(cells[column])}") == 1
