"""Rows that Python has parsed, into the database."""

import csv
from array import array
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, islice

import duckdb

from reportgen.read.column_names import folded, id_fit, predicted_fit, truth_fit
from reportgen.read.limits import MAX_LINE_BYTES
from reportgen.read.notes import counted
from reportgen.read.sources.formats.header import HEAD_ROWS, Layout, Row, find_layout
from reportgen.read.sources.source import Source
from reportgen.read.tables.database import literal, path_literal
from reportgen.read.tables.table import Part


def scan_csv(
    paths: str, names: Sequence[str], delimiter: str = ",", skip: int = 0, doubles: Container[int] = ()
) -> str:
    """A strict scan with everything spelt out: DuckDB's own detection misreads silently."""
    columns = ", ".join(
        f"{name}: '{'DOUBLE' if c in doubles else 'VARCHAR'}'" for c, name in enumerate(names)
    )
    return (
        f"read_csv({paths}, columns = {{{columns}}}, skip = {skip}, "
        f"delim = {literal(delimiter)}, quote = '\"', escape = '\"', comment = '', header = false, "
        "auto_detect = false, strict_mode = true, compression = 'none', hive_partitioning = false, "
        f"max_line_size = {MAX_LINE_BYTES})"
    )


def numbered_lazily(numbers: Callable[[], Iterator[int]]) -> Callable[[int], int]:
    """Give the row number of each place in a file that DuckDB has read, which does not count lines."""

    @cache
    def first(most: int) -> Sequence[int]:
        return array("q", islice(numbers(), most))

    def row_number(place: int) -> int:
        # A fault near the top of a huge file is found without reading the rest.
        found = first(2 ** max(place.bit_length(), 16))
        return found[min(place, len(found) - 1)]

    return row_number


def cell_text(value: object) -> str:
    if isinstance(value, float):
        return "" if value != value else repr(value).removesuffix(".0")
    return "" if value is None else str(value).replace("\0", "")


def head_of(rows: Iterator[Row], source: Source) -> list[Row]:
    return list(islice(rows, HEAD_ROWS + (source.read.header_row or 0)))


def store_grid(rows: Iterator[Row], source: Source) -> Part:
    """Rows whose header has yet to be found."""
    head = head_of(rows, source)
    return store_rows(chain(head, rows), find_layout(head, source), source)


def store_rows(rows: Iterable[Row], layout: Layout, source: Source) -> Part:
    copy = source.db.scratch_file()
    with copy.open("w", encoding="utf-8", errors="replace", newline="") as file:
        writer = csv.writer(file, lineterminator="\n", quoting=csv.QUOTE_ALL)
        writer.writerow(["rows"])  # DuckDB takes the first line end, even in a cell, for every row's
        for row in rows:
            if row.number > layout.skip and (cells := _fitted(row, layout, source)):
                writer.writerow([row.number, *cells])
    scan = scan_csv(path_literal(copy), ["place", *(f"c{column}" for column in range(layout.width))], skip=1)
    try:
        relation = source.db.store(f"SELECT * REPLACE (place::BIGINT AS place) FROM {scan}")
    except duckdb.InvalidInputException as error:
        what = f"a row is longer than the limit of {MAX_LINE_BYTES:,} bytes"
        raise source.error(what, "leave out the columns of long text") from error
    copy.unlink()
    return tidy_part(relation, layout, source, lambda place: place)


def _fitted(row: Row, layout: Layout, source: Source) -> list[str] | None:
    cells, width = row.cells, layout.width
    if len(cells) == width and not (row.is_comment and row.filled == 1 < width):
        return cells
    if not row.filled:
        return None
    if row.is_comment and (row.filled == 1 or row.cells[0].lstrip().startswith(("# ", "##"))):
        source.guess("read.header_row", "comments skipped", "lines among the data start with #")
        return None
    if len(cells) > width and not "".join(cells[width:]).strip():
        return cells[:width]
    if cells[0].startswith("```") and len(cells) == 1:
        raise source.error("this row is a Markdown code fence", "delete it", row.number)
    what = f"this row has {counted(len(cells), 'field')} where {width} are expected: {_start(cells)}"
    if len(cells) > width:
        raise source.error(what, "put quotes around any value that holds the delimiter", row.number)
    raise source.error(what, "complete or delete the row; the file may have been cut short", row.number)


def _start(cells: list[str]) -> str:
    text = repr(cells[:12])
    return text if len(text) < 120 else text[:119] + "…"


def tidy_part(
    relation: str,
    layout: Layout,
    source: Source,
    row_number: Callable[[int], int],
    doubles: frozenset[int] = frozenset(),
) -> Part:
    """Make a part without blank rows, or the repeated headers that joining files leaves."""
    blank = " AND ".join(f"coalesce(trim(c{c}::VARCHAR), '') = ''" for c in range(layout.width))
    blank = "false" if _may_lack_labels(layout, source) else blank
    named = [(c, literal(name)) for c, name in enumerate(layout.header or ()) if name][:20]
    named = [] if doubles else named  # a header would not have been read as a number
    # The first name may have lost a "#".
    echoes = " AND ".join(f"trim(c{c}, '# ') = {name}" for c, name in named) or "false"
    # Each CASE puts a quick test first, which spares nearly every row the slow one.
    may_be_blank = "c0 IS NULL" if 0 in doubles else "c0 IS NULL OR c0 < '!'"
    is_blank = f"CASE WHEN {may_be_blank} THEN {blank} ELSE false END"
    suspect = "contains(c{}, {})".format(*named[-1]) if named else "false"
    repeated = f"CASE WHEN {suspect} THEN coalesce({echoes}, false) ELSE false END"
    query = f"SELECT count(*) FILTER ({is_blank}), count(*) FILTER ({repeated}) FROM {relation}"
    # Quicker still, DuckDB answers these from each block's least and greatest text, if that is numbers.
    signs = [may_be_blank, *(f"c{c} < '$' OR c{c} >= {name}" for c, name in named[:1])]
    may_be_untidy = any(source.db.rows(f"SELECT 1 FROM {relation} WHERE {sign} LIMIT 1") for sign in signs)
    blanks, headers = source.db.row(query) if may_be_untidy else (0, 0)
    if headers:
        source.guess("read.header_row", "repeats skipped", "the header comes again among the data")
    if blanks or headers:
        relation = source.db.store(f"FROM {relation} WHERE NOT ({is_blank} OR {repeated})")
    return Part(source.name, layout.header, layout.width, relation, row_number, doubles)


def _may_lack_labels(layout: Layout, source: Source) -> bool:
    """Where every column lists labels, a row of empty cells is a case with none."""
    config = source.config
    owners = [config.columns, *(model.columns for model in config.models.values())]
    named = {folded(name) for own in owners for name in (own.truth, own.predicted) if name}
    names = layout.header or ()
    is_plain = any(predicted_fit(name) for name in names) and len(names) == 2
    lists = [
        n for n in names if truth_fit(n) or predicted_fit(n) or folded(n) in {*named, "tags"} or is_plain
    ]
    return config.task == "multilabel" and len(lists) == layout.width and not any(map(id_fit, names))
