"""CSV and its relatives. Python finds the layout, DuckDB reads regular files, and Python the rest."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

import duckdb

from reportgen.errors import ReportgenError
from reportgen.read.limits import MAX_LINE_BYTES
from reportgen.read.notes import Notes
from reportgen.read.sources.formats.batch import paths_of, split, store_scan
from reportgen.read.sources.formats.header import (
    HEAD_ROWS,
    Layout,
    Row,
    configured_names,
    describe_columns,
    find_layout,
    known_names,
    usual_width,
)
from reportgen.read.sources.formats.rows import head_of, numbered_lazily, scan_csv, store_rows, tidy_part
from reportgen.read.sources.formats.scores import with_scores_parsed
from reportgen.read.sources.source import Source
from reportgen.read.tables.database import literal
from reportgen.read.tables.table import SPACES, Part

if TYPE_CHECKING:
    from _csv import Reader

# In order of preference: a comma is the likeliest to be there by accident.
DELIMITERS = {"\t": "tab", ";": ";", "|": "|", ",": ",", " ": "space"}
CONFIRMING_ROWS = 4  # below the header
CHUNK = 2**18  # bytes


@dataclass(frozen=True)
class Dialect:
    """How a regular file is laid out. Calling it reads such files with DuckDB."""

    delimiter: str
    layout: Layout

    def __call__(self, sources: Sequence[Source]) -> list[Part] | None:
        first, layout = sources[0], self.layout
        names = [f"c{column}" for column in range(layout.width)]

        def stored(doubles: frozenset[int]) -> Part:
            scan = scan_csv(paths_of(sources), names, self.delimiter, layout.skip, doubles)
            relation = store_scan(names, scan, sources)
            return tidy_part(relation, layout, first, self._row_numbers(first), doubles)

        try:
            whole = with_scores_parsed(stored, layout, first)
        except duckdb.InvalidInputException:
            return None
        if len(sources) == 1 and not _holds_any(first, set(f'"{SPACES}') - {self.delimiter}):
            return [_with_ending(replace(whole, unpadded=range(layout.width)), first)]
        parts = split(whole, sources, self._row_numbers)
        for file in _may_swallow_rows(whole, self.delimiter, first) if len(parts) > 1 else [0]:
            _refuse_swallowed_rows(parts[file], self.delimiter, sources[file])
        return list(map(_with_ending, parts, sources))

    def _row_numbers(self, source: Source) -> Callable[[int], int]:
        rows = partial(_rows, source, self.delimiter)
        return numbered_lazily(lambda: (r.number for r in rows() if r.number > self.layout.skip and r.cells))


def read_delimited(source: Source) -> Part:
    delimiter, layout, is_regular = _examined(source)
    if is_regular and (parts := Dialect(delimiter, layout)([source])):
        return parts[0]
    part = store_rows(_rows(source, delimiter), layout, source)
    _refuse_swallowed_rows(part, delimiter, source)
    return _with_ending(part, source)


def dialects_of(sources: Sequence[Source]) -> Iterator[Dialect | None]:
    """Give None for an irregular file. Most parts have an earlier one's layout, which is quick to confirm."""
    by_first_line: dict[str, Dialect | None] = {}
    dialect = None
    for source in sources:
        line = next(_lines(source), "")
        dialect, is_seen = by_first_line.get(line, dialect), line in by_first_line
        if not (_confirms(source, dialect, is_seen) if dialect else is_seen):
            delimiter, layout, is_regular = _examined(source)
            dialect = by_first_line[line] = Dialect(delimiter, layout) if is_regular else None
        yield dialect


def _examined(source: Source) -> tuple[str, Layout, bool]:
    """Find the delimiter and the layout, and tell whether DuckDB may try to read the file."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
    delimiter = _configured(source) or _detected(source)
    head = head_of(_rows(source, delimiter), source)
    layout = find_layout(head, source)
    return delimiter, layout, _starts_regularly(source, delimiter, layout, head)


def _confirms(source: Source, dialect: Dialect, has_its_first_line: bool) -> bool:
    delimiter, layout = dialect.delimiter, dialect.layout
    try:
        head = list(islice(_rows(source, delimiter), layout.skip + CONFIRMING_ROWS))
        has_its_header = has_its_first_line and layout.header and layout.skip == 1
        is_plain = has_its_header and not describe_columns(head[1:3])
        if not is_plain and find_layout(head, replace(source, notes=Notes())) != layout:
            return False
    except ReportgenError:
        return False
    # With no header to go by, 1;0,5 splits at its comma as evenly as 1,0.5 does.
    rivals = set(DELIMITERS) - {" ", ",", delimiter}
    is_doubtful = not layout.header and any(rivals & set("".join(row.cells)) for row in head)
    return not is_doubtful and _starts_regularly(source, delimiter, layout, head)


def _starts_regularly(source: Source, delimiter: str, layout: Layout, head: list[Row]) -> bool:
    above = [row for row in head if row.number <= layout.skip]
    # DuckDB and Python differ on spaces before a quote, and on what counts as one skipped line.
    odd_top = len(above) != layout.skip or any(not row.cells for row in above)
    may_quote = source.path.stat().st_size > CHUNK or _holds_any(source, '"')
    top = islice(_lines(source), max(head[-1].number, HEAD_ROWS)) if may_quote else ()
    return not (delimiter == " " or layout.width == 1 or odd_top or ' "' in "".join(top))


def _holds_any(source: Source, letters: Iterable[str]) -> bool:
    """Look only for each letter's last byte, which is quick, and errs towards True."""
    ends = [letter.encode()[-1] for letter in letters]
    with source.path.open("rb") as file:
        return any(end in chunk for chunk in iter(partial(file.read, CHUNK), b"") for end in ends)


def _with_ending(part: Part, source: Source) -> Part:
    with source.path.open("rb") as file:
        file.seek(-1, 2)
        return part if file.read() == b"\n" else replace(part, cut_short=True)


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

    letters = set("".join(lines).replace("\t", "\t "))  # tabs serve as spaces too
    merits = {delimiter: merit(delimiter) for delimiter in DELIMITERS if delimiter in letters | {","}}
    best = max(merits, key=lambda delimiter: merits[delimiter])
    if not merits[best][0]:
        return ","
    if best != ",":
        source.guess("read.delimiter", DELIMITERS[best], "it splits the rows into even columns")
    return best


def _may_swallow_rows(whole: Part, delimiter: str, source: Source) -> list[int]:
    """List the files with a cell of several lines that has as many delimiters as whole rows have."""
    has_rows = (
        f"CASE WHEN contains(c{c}, chr(10)) AND contains(c{c}, {literal(delimiter)}) "
        f"THEN (len(string_split(c{c}, {literal(delimiter)})) - 1) % {whole.width - 1} = 0 END"
        for c in range(whole.width)
    )
    query = f"SELECT DISTINCT file FROM {whole.relation} WHERE {' OR '.join(has_rows)} ORDER BY file"
    return [file for (file,) in source.db.rows(query)]


def _refuse_swallowed_rows(part: Part, delimiter: str, source: Source) -> None:
    """Two stray quotes make one value of all the rows between them, and the file still parses."""
    if part.width < 2 or not _holds_any(source, '"'):
        return
    for column in sorted(set(range(part.width)) - part.doubles):
        query = f"SELECT place, c{column} FROM {part.relation} WHERE contains(c{column}, chr(10)) LIMIT 1000"
        for place, cell in source.db.rows(query):
            first, *whole, last = (line.count(delimiter) for line in cell.split("\n"))
            if (first, last) == (part.width - 1 - column, column) and set(whole) <= {part.width - 1}:
                what = f"two stray quotes make one value of {len(whole) + 2} rows"
                row = part.row_number(place) - len(whole) - 1
                raise source.error(what, 'remove them, or write a quote inside a value as ""', row)
