"""CSV and its relatives. Python finds the layout, DuckDB reads regular files, and Python the rest."""

import csv
import re
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import islice
from typing import TYPE_CHECKING

import duckdb

from reportgen.errors import ReportgenError
from reportgen.read.limits import MAX_LINE_BYTES
from reportgen.read.sources.formats.header import (
    HEAD_ROWS,
    Layout,
    Row,
    configured_names,
    find_layout,
    known_names,
    usual_width,
)
from reportgen.read.sources.formats.rows import head_of, scan_csv, store_rows, tidy_part
from reportgen.read.sources.formats.scores import with_scores_parsed
from reportgen.read.sources.source import Source
from reportgen.read.tables.table import Part

if TYPE_CHECKING:
    from _csv import Reader

# In order of preference: a comma is the likeliest to be there by accident.
DELIMITERS = {"\t": "tab", ";": ";", "|": "|", ",": ",", " ": "space"}


def read_delimited(source: Source) -> Part:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
    delimiter = _configured(source) or _detected(source)
    head = head_of(_rows(source, delimiter), source)
    layout = find_layout(head, source)
    part = _scanned(source, delimiter, layout, head) or store_rows(_rows(source, delimiter), layout, source)
    _refuse_swallowed_rows(part, delimiter, source)
    with source.path.open("rb") as file:
        file.seek(-1, 2)
        return replace(part, cut_short=file.read() != b"\n")


def _lines(source: Source) -> Iterator[str]:
    with source.path.open(encoding="utf-8", errors="replace") as file:
        for number, line in enumerate(iter(partial(file.readline, MAX_LINE_BYTES), ""), 1):
            if len(line) == MAX_LINE_BYTES:
                what = f"this row is longer than the limit of {MAX_LINE_BYTES:,} bytes"
                raise source.error(what, "check that this is a table, with one case on each line", number)
            yield line


def _reader(lines: Iterable[str], delimiter: str, strict: bool) -> "Reader":
    if delimiter == " ":
        lines = (line.strip().replace("\t", " ") + "\n" for line in lines)
    elif strict:
        # Columns that were lined up by hand have spaces after a closing quote.
        padding = re.compile(f'(?<=[^" ]") +(?={re.escape(delimiter)}|$)')
        lines = (padding.sub("", line) if '" ' in line else line for line in lines)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _rows(source: Source, delimiter: str) -> Iterator[Row]:
    reader, done = _reader(_lines(source), delimiter, strict=True), 0
    try:
        for cells in reader:
            done = reader.line_num
            yield Row(done, cells)
    except csv.Error as error:
        fix = 'close it, or write a quote inside a value as ""; the file may have been cut short'
        raise source.error("a quote on this row is not closed where its value ends", fix, done + 1) from error


def _configured(source: Source) -> str | None:
    written = source.read.delimiter
    words = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
    delimiter = written and words.get(written.casefold(), written)
    if delimiter and (len(delimiter) > 1 or delimiter in '"\r\n'):
        at, fix = source.setting_at("delimiter"), "give one character in quotes, or `tab` or `space`"
        raise ReportgenError(f"{written!r} cannot be a delimiter", at, fix)
    return delimiter


def _detected(source: Source) -> str:
    lines = [line for line in islice(_lines(source), HEAD_ROWS) if line.strip()]
    configured = configured_names(source.config)

    def merit(delimiter: str) -> tuple[bool, bool, float]:
        """Tell whether it splits the rows at all, whether it reveals a header, and how evenly it splits."""
        try:
            rows = [Row(0, cells) for cells in _reader(lines, delimiter, strict=False) if cells]
        except csv.Error:
            rows = []
        if not rows:
            return False, False, 0
        width, data = usual_width(rows), [row for row in rows if not row.is_comment] or rows
        share = sum(len(row.cells) == width for row in data) / len(data)
        headers = [row for row in rows[:30] if len(row.cells) > 1 and known_names(row, configured) > 1]
        if delimiter == " ":  # words have spaces too, so it needs more and loses any tie
            plain = (row for row in headers if "{" not in "".join(row.cells))  # JSON's keys are no header
            named = any(abs(len(row.cells) - width) <= 1 for row in plain)
            return width > 1 and share > (0.5 if named else 0.9), named, 0.5 * named
        return width > 1 or bool(headers), bool(headers), share

    merits = {delimiter: merit(delimiter) for delimiter in DELIMITERS}
    best = max(merits, key=lambda delimiter: merits[delimiter])
    if not merits[best][0]:
        return ","
    if best != ",":
        source.guess("read.delimiter", DELIMITERS[best], "it splits the rows into even columns")
    return best


def _scanned(source: Source, delimiter: str, layout: Layout, head: list[Row]) -> Part | None:
    """Read a regular file with DuckDB. Any other gives None, for the slower reader to accept or explain."""
    top = list(islice(_lines(source), head[-1].number))
    above = [row for row in head if row.number <= layout.skip]
    # DuckDB and Python differ on spaces before a quote, and on what counts as one skipped line.
    odd_top = len(above) != layout.skip or any(not row.cells for row in above)
    if delimiter == " " or layout.width == 1 or odd_top or any(' "' in line for line in top):
        return None
    scan = scan_csv(source.path, [f"c{column}" for column in range(layout.width)], delimiter, layout.skip)

    @cache
    def row_numbers(most: int) -> Sequence[int]:
        numbers = (row.number for row in _rows(source, delimiter) if row.number > layout.skip and row.cells)
        return array("q", islice(numbers, most))

    def row_number(place: int) -> int:
        # A fault near the top of a huge file is found without reading the rest.
        numbers = row_numbers(2 ** max(place.bit_length(), 16))
        return numbers[min(place, len(numbers) - 1)]

    def stored(doubles: frozenset[int]) -> Part:
        cells = (f"c{c}::{'DOUBLE' if c in doubles else 'VARCHAR'} AS c{c}" for c in range(layout.width))
        table = source.db.store(f"SELECT {', '.join(cells)} FROM {scan}")
        relation = source.db.view(f"SELECT rowid AS place, * FROM {table}")
        return tidy_part(relation, layout, source, row_number, doubles)

    try:
        return with_scores_parsed(stored, layout, source)
    except duckdb.InvalidInputException:
        return None


def _refuse_swallowed_rows(part: Part, delimiter: str, source: Source) -> None:
    """Two stray quotes make one value of all the rows between them, and the file still parses."""
    with source.path.open("rb") as file:
        if part.width < 2 or not any(b'"' in chunk for chunk in iter(partial(file.read, 2**22), b"")):
            return
    for column in sorted(set(range(part.width)) - part.doubles):
        query = f"SELECT place, c{column} FROM {part.relation} WHERE contains(c{column}, chr(10)) LIMIT 1000"
        for place, cell in source.db.rows(query):
            first, *whole, last = (line.count(delimiter) for line in cell.split("\n"))
            if (first, last) == (part.width - 1 - column, column) and set(whole) <= {part.width - 1}:
                what = f"two stray quotes make one value of {len(whole) + 2} rows"
                row = part.row_number(place) - len(whole) - 1
                raise source.error(what, 'remove them, or write a quote inside a value as ""', row)
