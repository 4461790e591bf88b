"""Finding the header among a file's first rows, past titles and comments."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from reportgen.config import Config
from reportgen.read.column_names import folded, is_known
from reportgen.read.notes import counted
from reportgen.read.sources.source import Source
from reportgen.read.tables.spelling import MISSING, PLACEHOLDERS

HEAD_ROWS = 500
NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?%?")
COLUMN_TYPES = {"", "d", "c", "s", "t", "discrete", "continuous", "string", "time"}
COLUMN_ROLES = {"class", "meta", "weight", "ignore"}


class Row(NamedTuple):
    number: int  # of the line on which it ends, from 1
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(map(bool, map(str.strip, self.cells)))

    @property
    def is_comment(self) -> bool:
        return bool(self.cells) and self.cells[0].lstrip().startswith("#")


@dataclass(frozen=True)
class Layout:
    header: tuple[str, ...] | None
    width: int
    skip: int  # lines before the data


def configured_names(config: Config) -> frozenset[str]:
    columns = [model.columns for model in config.models.values()]
    names = [name for each in columns for _, name in each if isinstance(name, str)]
    names += [name for each in columns for name in (each.scores or {}).values()]
    return frozenset(folded(name) for name in names if not name.isdecimal()) - {""}


def known_names(row: Row, configured: frozenset[str], among: Sequence[Row] = ()) -> int:
    """A word that other rows have in the same column is a label, even if it is "target" or "gold"."""
    known = {
        c: cell for c, cell in enumerate(row.cells[:100]) if is_known(cell) or folded(cell) in configured
    }
    if not known:
        return 0
    others = [other.cells for other in among if other.cells != row.cells and not other.is_comment]
    recurring = {c for cells in others for c in known if cells[c : c + 1] == [known[c]]}
    is_sure = len(known) > 1 and len(set(known.values())) == len(known) and len(recurring) < len(known)
    return len({cell for c, cell in known.items() if is_sure or c not in recurring})


def usual_width(rows: Sequence[Row]) -> int:
    data = [row for row in rows if not row.is_comment] or rows
    widths = Counter(len(row.cells) for row in data)
    return max(widths, key=lambda width: (widths[width] * min(width, 2), width))


def find_layout(head: Sequence[Row], source: Source) -> Layout:
    rows = [row for row in head if row.filled]
    if not rows:
        raise source.empty()
    width, wanted = usual_width(rows), source.read.header_row
    source.check_width(width)
    if wanted == 0:
        return Layout(None, width, 0)
    if wanted:
        header = next((row for row in rows if row.number == wanted), None)
        if header is None:
            raise source.error("there is no header on this row", "correct `read.header_row`", wanted)
    else:
        header = _top_row(rows, width, configured_names(source.config))
        above = rows.index(header)
        if _is_data(header, rows[above + 1 :], source):
            skipped = f", after {counted(above, 'line')} of titles or comments" if above else ""
            source.guess("read.header_row", "0", f"the table starts with values, not column names{skipped}")
            return Layout(None, width, header.number - 1)
        if above:
            source.guess("read.header_row", str(header.number), "the rows above it are titles or comments")
    below = [row for row in head if row.number > header.number]
    skip = header.number
    if describe_columns(below[:2]):
        source.guess("read.header_row", str(skip), "the two rows below it give column types, not cases")
        skip = below[1].number
    names = _names(header, [row for row in below if row.filled and not row.is_comment], source)
    return Layout(names, len(names), skip)


def _top_row(rows: Sequence[Row], width: int, configured: frozenset[str]) -> Row:
    """The header if there is one, else the first row of data."""
    plain = [row for row in rows if not row.is_comment] or list(rows)
    least = min(2, max(row.filled for row in plain))
    fitting = (row for row in plain if row.filled >= least and len(row.cells) >= width - 1)
    top = next(fitting, plain[0])
    top = _below_group_headings(top, plain)
    # Notes such as "Model:,v2" can pass for a header, and a header that does not fit is still the header.
    for row in plain[:50]:
        if not (known := known_names(row, configured, plain)):
            continue
        stands_out = known >= 2 or row.filled > top.filled or (row.number < top.number and width <= 2)
        numbers = any(NUMBER.fullmatch(cell.strip()) and not cell.strip().isdecimal() for cell in row.cells)
        if known > known_names(top, configured, plain) and stands_out and not numbers:
            top = row
    widths = {width, len(top.cells)}
    comments = [row for row in rows if row.is_comment and row.number < top.number]
    comments = [row for row in comments if {len(row.cells), len(row.cells) - (row.cells[0] == "#")} & widths]
    if not comments or known_names(top, configured, plain):
        return top
    # Either the header is a comment, or data starts with "#", as in the id "#1".
    best = max(reversed(comments), key=lambda row: known_names(row, configured))
    if known_names(best, configured):
        return best
    if not _has_values(top, rows[rows.index(top) + 1 :]):
        return top
    return next((row for row in comments if _has_values(row, plain)), comments[-1])


def _below_group_headings(top: Row, rows: Sequence[Row]) -> Row:
    """Merged cells above a header leave a row that is mostly empty, over a full row of names."""
    for under in rows[rows.index(top) + 1 :][:2]:
        is_sparse = 2 * top.filled <= under.filled + 1 and under.filled - top.filled >= 2
        rest = rows[rows.index(under) + 1 :]
        if not is_sparse or not rest or _has_values(top, rest) or _has_values(under, rest):
            break
        top = under
    return top


def _has_values(row: Row, below: Sequence[Row]) -> bool:
    """Tell whether a row holds a number, or a word that comes again in its column."""
    cells = [cell.strip() for cell in row.cells]
    others = [other for other in below if other.cells != row.cells or len(cells) < 3]
    recurs = any(a and a == b.strip() for other in others for a, b in zip(cells, other.cells, strict=False))
    return recurs or any(NUMBER.fullmatch(cell) for cell in cells)


def _names_a_class(row: Row, below: Sequence[Row], source: Source) -> bool:
    """Tell a header with one name that is also a value, as where the column "spam" holds "spam"."""
    data = [other for other in below if len(other.cells) == len(row.cells) and not other.is_comment]
    columns = [{other.cells[c].strip() for other in data} for c in range(len(row.cells))]
    cells = [cell.strip() for cell in row.cells]
    recurring = [cell for cell, column in zip(cells, columns, strict=True) if cell and cell in column]
    if len(recurring) != 1 or any(map(NUMBER.fullmatch, cells)):
        return False
    config = source.config
    may_hold_truth = config.truth is None or source.options.under[:1] == ("truth",)
    if may_hold_truth and any(model.columns.truth == recurring[0] for model in config.models.values()):
        return True
    # Numbers, dates and most ids have digits, which their column's name lacks.
    digits = [{bool(re.search(r"\d", cell)) for cell in own if not _is_missing(cell)} for own in columns]
    return any(
        own == {True} and not _is_missing(cell) and not re.search(r"\d", cell)
        for cell, own in zip(cells, digits, strict=True)
    )


def _is_missing(cell: str) -> bool:
    return cell.lower() in MISSING or cell.lower() in PLACEHOLDERS


def _is_data(row: Row, below: Sequence[Row], source: Source) -> bool:
    if known_names(row, configured_names(source.config), below):
        return False
    cells = [cell.strip() for cell in row.cells]
    counting = [str(number) for number in range(len(cells))]
    if _names_a_class(row, below, source):
        source.guess("read.header_row", str(row.number), "it holds names, though one of them is also a value")
        return False
    if cells not in (counting, ["", *counting[:-1]]):
        return _has_values(row, below)
    # pandas names unnamed columns 0, 1, 2, which could as well be a case.
    columns = zip(*(other.cells for other in below if len(other.cells) == len(cells)), strict=True)
    if cells[0] == "" or any(not any(cell.strip().isdecimal() for cell in column) for column in columns):
        source.guess("read.header_row", str(row.number), "that row only numbers the columns")
        return False
    fix = f"add `read: {{header_row: {row.number}}}` if it is a header, or `read: {{header_row: 0}}` if not"
    raise source.error("the first row could be column names or a case", fix, row.number)


def describe_columns(rows: Sequence[Row]) -> bool:
    """A row of types and a row of roles. A type may be a list of the column's values."""
    if len(rows) < 2:
        return False
    types, roles = ({cell.strip() for cell in row.cells} for row in rows)
    typed = types & COLUMN_TYPES - {""} and all(kind in COLUMN_TYPES or " " in kind for kind in types)
    listed = roles & COLUMN_ROLES and all(" " in kind for kind in types)
    return bool(typed or listed) and roles <= COLUMN_ROLES | {""}


def _uncommented(row: Row) -> list[str]:
    cells = [" ".join(cell.split()) for cell in row.cells]
    return [cells[0].lstrip("# "), *cells[1:]] if row.is_comment else cells


def _names(header: Row, data: Sequence[Row], source: Source) -> tuple[str, ...]:
    names = _uncommented(header)
    if not data:
        return tuple(names)
    width = usual_width(data)
    if header.cells[0].strip() == "#" and len(names) == width + 1:
        return tuple(names[1:])
    while len(names) > width and not names[-1]:
        names.pop()
    if len(names) == width - 1 and all(len(row.cells) == width for row in data):
        if not any(row.cells[-1].strip() for row in data):
            return tuple(names)  # each row ends with a delimiter
        # An unquoted decimal comma also makes one field too many, but leaves bare digits at the end.
        split_number = all(row.cells[-2] == "0" and row.cells[-1].isdecimal() for row in data)
        if len({row.cells[0] for row in data}) == len(data) and not split_number:
            reason = "the header is one name short, so the first column is taken to hold row names"
            source.guess("read.header_row", str(header.number), reason)
            return ("", *names)
    return tuple(names)
