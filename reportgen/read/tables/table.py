"""A file's rows in the database, whatever its format."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Any

from reportgen.errors import Location, ReportgenError, did_you_mean
from reportgen.read.limits import MAX_SPELLINGS
from reportgen.read.notes import config_line, shown, some
from reportgen.read.tables.database import Database, literal

SPACES = " \t\u00a0"
PART_SHIFT = 40  # a row's `place` is its part's index, shifted by this, plus its position in the part


@dataclass(frozen=True)
class Share:
    """A file's rows in a relation that holds those of several files, told apart by its column `file`."""

    relation: str
    file: int
    rows: int
    constants: tuple[str | None, ...] = ()  # the part's last columns, which the relation lacks


@dataclass(frozen=True)
class Part:
    """One file. Its relation has `place`, then c0, c1, … as text with NULL for an empty cell."""

    name: str
    header: Sequence[str] | None
    width: int
    relation: str
    row_number: Callable[[int], int]  # from a place to the row that the user sees
    doubles: frozenset[int] = frozenset()  # columns held as DOUBLE instead of text
    unpadded: Sequence[int] = ()  # columns that are known to have no space around any cell
    cut_short: bool = False  # a text file whose last line has no end
    # Where a text file's doubles have lost their spelling, this puts it back in the same relation.
    restore_text: Callable[[], object] | None = None
    # In a tally, equal rows are one, with the number of `copies` and the `last_place` of any of them.
    is_tally: bool = False
    unique_id: int | None = None  # a tally's column that is known never to repeat, and holds only examples
    sha256: str = ""  # of the whole file
    share: Share | None = None  # if it was read together with others
    sheet: str | None = None
    # The workbook's other sheets that have this column; for None, that have any.
    sheets_with: Callable[[str | None], list[str]] | None = None


@dataclass(frozen=True)
class Joined:
    """The columns that a table has from `metadata`. They have a role only where the config names them."""

    source: "Table"
    key: int  # the source's column
    columns: dict[int, int]  # the source's column for each of the table's


@dataclass(eq=False)
class Table:
    """A file, or the parts of a folder or glob as one. Columns are known by their index."""

    db: Database
    name: str
    parts: Sequence[Part]
    relation: str
    rows: int
    doubles: frozenset[int]
    decimal: str | None  # as configured
    _values: dict[int, dict[str, int]] = field(default_factory=dict)
    numbers: dict[int, Any] = field(default_factory=dict)  # each column that has been read as numbers
    sources: dict[int, int] = field(default_factory=dict)  # of each derived column
    joined: Joined | None = None
    _derived: dict[str, int] = field(default_factory=dict)  # by its SQL
    _subsets: dict[str, "Table"] = field(default_factory=dict)  # by their condition

    def __post_init__(self) -> None:
        self.names = tuple(self.parts[0].header or [""] * self.parts[0].width)
        self.columns = range(len(self.names))
        if self.joined:
            self.names += tuple(self.joined.source.names[c] for c in self.joined.columns.values())
        self._has_padding = dict.fromkeys(self.parts[0].unpadded if len(self.parts) == 1 else (), False)
        self.file = self.name  # a subset may have a name of its own
        self.is_tally, self.unique_id = self.parts[0].is_tally, self.parts[0].unique_id
        self.last_place = "last_place" if self.is_tally else "place"

    @property
    def all_columns(self) -> list[int]:
        """List the file's own columns, then those that are joined to it."""
        return [*self.columns, *(self.joined.columns if self.joined else ())]

    def join(self, joined: Joined, clause: str, are_doubles: Sequence[bool]) -> None:
        """Add another table's columns. `clause` gives them with `joined_id` and `joined_place`."""
        self._replace_rows(
            f"SELECT * EXCLUDE (joined_id) FROM {self.relation} LEFT JOIN {clause} ORDER BY place"
        )
        self.joined = joined
        self.names += tuple(joined.source.names[column] for column in joined.columns.values())
        self.doubles |= frozenset(compress(joined.columns, are_doubles))
        self._subsets.clear()

    def derive(self, source: int, expressions: Sequence[str], as_doubles: bool = False) -> list[int]:
        """New columns that are worked out from one. They go by its name, and are not among `columns`."""
        if new := [sql for sql in expressions if sql not in self._derived]:
            added = {sql: column for column, sql in enumerate(new, len(self.names))}
            cells = ", ".join(f"{sql} AS c{column}" for sql, column in added.items())
            self._replace_rows(f"SELECT *, {cells} FROM {self.relation}")
            self._derived |= added
            self.sources |= dict.fromkeys(added.values(), source)
            self.names += (self.names[source],) * len(added)
            self.doubles |= frozenset(added.values() if as_doubles else ())
        return [self._derived[sql] for sql in expressions]

    def subset(self, condition: str, name: str) -> "Table":
        """Some of the rows, as a table of their own. Models that ask for the same rows share one."""
        if condition not in self._subsets:
            relation = self.db.view(f"FROM {self.relation} WHERE {condition}")
            self._subsets[condition] = Table(
                self.db,
                name,
                self.parts,
                relation,
                self.count(condition),
                self.doubles,
                self.decimal,
                joined=self.joined,
            )
            self._subsets[condition].file = self.file
        return self._subsets[condition]

    def keep(self, clause: str) -> int:
        """Narrows the table to some of its rows, and tells how many went."""
        before: int = self.rows
        self._replace_rows(f"FROM {self.relation} {clause} ORDER BY place")
        self.rows = self.count("true")
        self._values.clear()
        self.numbers.clear()
        return before - self.rows

    def _replace_rows(self, query: str) -> None:
        for column in list(self.doubles)[:1]:
            self.text(column)  # a copy could not have its text put back
        self.parts = [replace(part, restore_text=None) for part in self.parts]
        self.relation = self.db.store(query)

    def counted(self, value: str = "*") -> str:
        """Give SQL for the number of the file's rows, or of those that have a value."""
        if not self.is_tally:
            return f"count({value})"
        return "coalesce(sum(copies)" + f" FILTER ({value} NOTNULL)" * (value != "*") + ", 0)"

    def text(self, column: int) -> str:
        if column in self.doubles and (restore_text := self.parts[0].restore_text):
            restore_text()
            self.doubles = frozenset()
        if column in self.doubles:
            return rf"regexp_replace(c{column}::VARCHAR, '\.0$', '')"
        return f"c{column}"

    def trimmed(self, column: int) -> str:
        text = self.text(column)
        # Trimming is slow, and few cells need it.
        padded = " OR ".join(f"{end}({text}, '{space}')" for space in SPACES for end in ("prefix", "suffix"))
        if column not in self._has_padding:
            self._has_padding[column] = self.has(padded)
        if not self._has_padding[column]:
            return text
        return f"CASE WHEN {padded} THEN nullif(trim({text}, '{SPACES}'), '') ELSE {text} END"

    def values(self, column: int) -> dict[str, int]:
        """Each distinct cell and how often it occurs; cut off just past MAX_SPELLINGS."""
        if column not in self._values:
            text = self.text(column)
            query = (
                f"SELECT {text}, {self.counted()} FROM {self.relation} WHERE {text} IS NOT NULL GROUP BY 1"
            )
            self._values[column] = dict(self.db.rows(f"{query} ORDER BY 1 LIMIT {MAX_SPELLINGS + 1}"))
        return self._values[column]

    def with_few_values(self, columns: Sequence[int], most: int) -> list[int]:
        """The columns that have this many distinct cells or fewer. One scan serves them all."""
        columns = [column for column in columns if column not in self.doubles]
        if all(column in self._values for column in columns):
            return [column for column in columns if 0 < len(self._values[column]) <= most]
        cells = ", ".join(f"c{column}" for column in columns)
        head = self.db.rows(f"SELECT {cells} FROM {self.relation} LIMIT {10 * most}")
        columns = [c for index, c in enumerate(columns) if len({row[index] for row in head}) <= most + 1]
        new = [column for column in columns if column not in self._values]
        if len(new) == 1:  # unpivoting takes three times as long as the grouping
            self.values(new[0])
        elif new:
            self._count_values(new, most)
        return [column for column in columns if 0 < len(self._values.get(column, ())) <= most]

    def _count_values(self, columns: Sequence[int], most: int) -> None:
        cells = ", ".join(f"c{column}" for column in columns)
        wide = f"FROM (SELECT {'copies, ' * self.is_tally}{cells} FROM {self.relation})"
        pairs = f"{wide} UNPIVOT (cell FOR name IN ({cells}))"
        counts = f"SELECT name, cell, {self.counted()} FROM ({pairs})"
        few = f"{counts} GROUP BY name, cell QUALIFY count(*) OVER (PARTITION BY name) <= {most}"
        for name, cell, rows in self.db.rows(f"{few} ORDER BY cell"):
            self._values.setdefault(int(name[1:]), {})[cell] = rows

    def select(self, expressions: str, where: str = "true") -> tuple[Any, ...]:
        return self.db.row(f"SELECT {expressions} FROM {self.relation} WHERE {where}")

    def count(self, where: str) -> int:
        return int(self.select(self.counted(), where)[0])

    def has(self, where: str) -> bool:
        return bool(self.db.rows(f"SELECT 1 FROM {self.relation} WHERE {where} LIMIT 1"))

    def first(self, column: int, where: str) -> tuple[str, Location] | None:
        """The first cell of a column on a row that meets a condition, and where it is."""
        query = f"SELECT {self.text(column)}, place FROM {self.relation} WHERE {where} ORDER BY place LIMIT 1"
        return next(((cell or "", self.at(place, column)) for cell, place in self.db.rows(query)), None)

    def place_of(self, column: int, cell: str) -> Location:
        """Find where a cell first stands in a column."""
        found = self.first(column, f"{self.text(column)} = {literal(cell)}")
        return found[1] if found else self.at(None, column)

    def reference(self, column: int) -> str:
        """Give the name or position by which a config would call this column."""
        column = self.sources.get(column, column)
        name = self.names[column]
        return name if name and self.names[: len(self.all_columns)].count(name) == 1 else str(column + 1)

    def title(self, column: int) -> str:
        column = self.sources.get(column, column)
        return f"column {shown(self.names[column]) if self.names[column] else column + 1}"

    def row_of(self, place: int) -> tuple[str, int]:
        part = self.parts[place >> PART_SHIFT]
        return part.name, part.row_number(place & (2**PART_SHIFT - 1))

    def row_name(self, place: int) -> str:
        file, row = self.row_of(place)
        return f"row {row}" + (f" of {file}" if len(self.parts) > 1 else "")

    def at(self, place: int | None = None, column: int | None = None) -> Location:
        if self.joined and column in self.joined.columns:
            theirs = None if place is None else self.select("joined_place", f"place = {place}")[0]
            return self.joined.source.at(theirs, self.joined.columns[column])
        file, row = (self.name, None) if place is None else self.row_of(place)
        within = [f"row {row}" if row else "", "" if column is None else self.title(column)]
        return Location(file, within=", ".join(filter(None, within)) or None)

    def find(self, reference: str) -> int | None:
        """A column by its name, by its name in any case and spacing, or by its position from 1."""
        for same in (str.strip, str.casefold, _unspaced):
            matches = [c for c in self.all_columns if same(self.names[c]) == same(reference) != ""]
            if same is _unspaced and reference.isdecimal():
                break
            if len(matches) > 1:
                fix = f"name one by its position: {' or '.join(str(c + 1) for c in matches[:6])}"
                raise ReportgenError(f"{len(matches)} columns are called {shown(reference)}", self.at(), fix)
            if matches:
                return matches[0]
        is_position = reference.isdecimal() and len(reference) < 6 and int(reference) - 1 in self.columns
        return int(reference) - 1 if is_position else None

    def require(self, reference: str, at: Location) -> int:
        column = self.find(reference)
        if column is None:
            raise no_such_column(reference, [self], at)
        return column

    def ordered(self, cells: str = "place") -> str:
        """Give SQL for some of each row's cells, with its `position` among the rows."""
        return f"(SELECT {cells}, row_number() OVER (ORDER BY place) AS position FROM {self.relation})"

    def listing(self) -> str:
        if not any(self.names):
            return f"{self.name} has no header, so its columns are numbered from 1 to {len(self.names)}"
        own = f"the columns of {self.name} are {some(map(self.reference, self.columns), most=20)}"
        return f"{own}; {self.joined.source.listing()}" if self.joined else own


Column = tuple[Table, int]


def with_sheet(name: str, sheet: str) -> str:
    return f"{name} (sheet {sheet})"


def _unspaced(name: str) -> str:
    """Signs are kept, since CD4+ is not CD4-."""
    return re.sub(r"^#|[\s_.]|(?<=\w)-(?=\w)", "", unicodedata.normalize("NFKC", name).casefold())


def no_such_column(reference: str, tables: Sequence[Table], at: Location) -> ReportgenError:
    names = [name for table in tables for name in table.names]
    fix = did_you_mean(reference, names, "; ".join(table.listing() for table in tables[:2]))
    searches = (table.parts[0].sheets_with for table in tables[:3])
    if sheet := next((sheet for search in searches if search for sheet in search(reference)), None):
        long_form = f"{{file: …, {config_line('read.sheet', sheet)}}}"
        fix = f"the sheet {shown(sheet)} has it; give a file its own sheet with `{long_form}`"
    for table in (own for own in tables if own.rows and not any(own.names)):
        cells = ", ".join(f"c{column}::VARCHAR" for column in table.columns)
        place, *first = table.db.row(f"SELECT place, {cells} FROM {table.relation} ORDER BY place LIMIT 1")
        if _unspaced(reference) in (_unspaced(cell) for cell in first if cell):
            row = table.row_of(place)[1]
            line = config_line("read.header_row", row)
            fix = f"row {row} of {table.name} has it, but was taken for a case; add `{line}`"
    files = " or ".join(table.name for table in tables[:3])
    return ReportgenError(f"there is no column {shown(reference)} in {files}", at, fix)
