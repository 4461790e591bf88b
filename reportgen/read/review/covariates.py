"""Each column as categories, numbers or dates, by what its cells can be read as."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from reportgen.cases import NO_VALUE, Covariate
from reportgen.config import Config
from reportgen.errors import ReportgenError
from reportgen.read.notes import Notes
from reportgen.read.review import names
from reportgen.read.review.sampling import Picked
from reportgen.read.rows.groups import groups_by_value
from reportgen.read.tables.database import literal
from reportgen.read.tables.numbers import numbers_in
from reportgen.read.tables.spelling import MISSING, conventional_pair, key_of
from reportgen.read.tables.table import Column, Part, Table
from reportgen.read.tables.times import EPOCH_RANGE, TIME, times_of
from reportgen.stats.arrays import Floats, Ints

BINS = 100
GLANCE = 200  # rows
MOST_CATEGORIES = 60
MOST_SPELLINGS = 5 * MOST_CATEGORIES
SMOOTH = 0.7  # von Neumann's ratio, which is near 2 for values in no order
TAIL = 10  # times as many rows have a count's commonest value as its highest
FEW_NUMBERS = 30  # as many whole numbers may be codes for categories
LONGEST_LABEL = 80  # longer cells are free text
READABLE = 0.9  # of the distinct cells, for a column of numbers
NEARLY_ALL = 0.95
CLOCK = r"[Tt ,_]+\d\d?:\d\d.*$"
FIRST_COMPACT_DATE = 19_000_101


@dataclass(frozen=True)
class Cells:
    """One column of the picked rows."""

    picked: Picked
    sql: str
    decimal: str | None
    hashes: Ints  # 0 for an empty cell

    @cached_property
    def distinct(self) -> tuple[Ints, Ints]:
        """The distinct hashes, and each row's index into them."""
        return np.unique(self.hashes, return_inverse=True)

    def table(self, cell: str = "cell") -> Table:
        """Make a table of the distinct cells for the usual readers, with each one's hash as its place."""
        db, marks = self.picked.db, ", ".join(map(literal, sorted(MISSING - {"na"})))
        cells = f"SELECT DISTINCT {self.sql} AS cell FROM {self.picked.relation}"
        filled = f"FROM ({cells}) WHERE lower(cell) NOT IN ({marks})"
        relation = db.store(f"SELECT {hash_of('cell')} AS place, {cell} AS c0 {filled}")
        part = Part("", None, 1, relation, int)
        rows = db.value(f"SELECT count(*) FROM {relation}")
        return _Cells(db, "", [part], relation, rows, frozenset(), self.decimal)

    def by_row(self, table: Table, sql: str) -> Floats:
        """Give each row the number that `sql` gives its cell, or NaN."""
        found = table.db.arrays(f"SELECT place, coalesce(({sql})::DOUBLE, 'nan') AS x FROM {table.relation}")
        hashes, index = self.distinct
        numbers = np.full(len(hashes), np.nan)
        numbers[np.searchsorted(hashes, found["place"])] = found["x"]
        return numbers[index]

    def in_order(self) -> Ints:
        """Number the cells in the order of their text."""
        table = self.table()
        return codes_of(self.by_row(table, "dense_rank() OVER (ORDER BY c0)"))[1]


class _Cells(Table):
    def row_of(self, place: int) -> tuple[str, int]:
        """Its places are no rows, and no error about them is shown."""
        return "", 0


def hash_of(cell: str) -> str:
    return f"CASE WHEN {cell} IS NULL THEN 0 ELSE (hash({cell}) >> 1)::BIGINT END"


def codes_of(numbers: Floats) -> tuple[Floats, Ints]:
    """Give the distinct numbers, and each row's index into them or NO_VALUE."""
    known, codes = np.isfinite(numbers), np.full(len(numbers), NO_VALUE)
    levels, codes[known] = np.unique(numbers[known], return_inverse=True)
    return levels, codes


def covariates_of(
    picked: Picked, columns: Mapping[str, Column], config: Config
) -> tuple[list[Covariate], dict[str, str]]:
    """Give the covariates, and SQL by name for the columns of text that differs on nearly every row."""
    covariates, unique = [], {}
    for index, (name, (table, _)) in enumerate(columns.items()):
        cell = f"x{index}"
        # A cast that fails is slow, so it is tried on a few cells first.
        number, few = f"TRY_CAST({cell} AS DOUBLE)", f"(FROM {picked.relation} LIMIT {GLANCE})"
        is_likely = picked.db.value(f"SELECT count({number}) = count({cell}) FROM {few}")
        plain = f"coalesce({number if is_likely else 'NULL'}, 'nan'::DOUBLE) AS x"
        found = picked.db.arrays(f"SELECT {hash_of(cell)} AS hash, {plain} FROM {picked.relation}")
        cells = Cells(picked, cell, table.decimal, found["hash"])
        is_plain = table.decimal != "," and np.array_equal(np.isnan(found["x"]), cells.hashes == 0)
        if is_plain:
            covariate = _from_numbers(name, found["x"], cells, config)
        elif not (covariate := _from_text(name, cells, config)) and _is_unique(cells):
            unique[name] = cell
        if covariate and covariate.codes.min() < covariate.codes.max():
            covariates.append(replace(covariate, names_sites=_holds_sites(covariate)))
    return covariates, unique


def _holds_sites(covariate: Covariate) -> bool:
    """A lesion's site may be "none", and a lab's result "positive"."""
    keys = list(map(key_of, covariate.labels))
    return names.names_sites(covariate.name) and "none" not in keys and not conventional_pair(keys)


def _is_unique(cells: Cells) -> bool:
    return bool(len(cells.distinct[0]) > NEARLY_ALL * np.count_nonzero(cells.hashes))


def _from_text(name: str, cells: Cells, config: Config) -> Covariate | None:
    if (days := _days(cells, config)) is not None:
        return _binned(name, "date", *codes_of(days))
    if mostly(cells.picked, cells.sql, r"^\s*[-+−.,]?\d[\d\s.,%eE+-]*$"):
        table = cells.table()
        numbers = numbers_in(table, 0)
        if numbers.doubt and not numbers.comma:
            return None
        if not numbers.width and numbers.readable >= READABLE * numbers.filled:
            return _from_numbers(name, cells.by_row(table, numbers.sql), cells, config)
    if _is_unique(cells):
        return None
    return _category(name, cells) or _many(name, cells.in_order())


def mostly(picked: Picked, sql: str, pattern: str) -> bool:
    """Tell whether most of the first cells with a digit fit. In shuffled rows, they are typical."""
    rows = f"SELECT {sql} AS cell FROM {picked.relation} WHERE cell NOTNULL LIMIT {GLANCE}"
    seen = [cell.strip().lower() for (cell,) in picked.db.rows(rows) if re.search(r"\d", cell)]
    return 2 * sum(bool(re.match(pattern, cell[:100])) for cell in seen) > len(seen)


def _days(cells: Cells, config: Config) -> Floats | None:
    """Read dates as they are written: neither a clock nor a zone moves a case to another day."""
    forms: list[tuple[str | None, str]] = []
    if mostly(cells.picked, cells.sql, TIME):
        forms.append((None, f"regexp_replace(cell, '{CLOCK}', '')"))
    if config.read.time_format and mostly(cells.picked, cells.sql, r".*\d\D+\d"):
        forms.append((config.read.time_format, "cell"))
    for form, cell in forms:
        if (days := _read_days(cells, cells.table(cell), form, config)) is not None:
            return days
    return None


def _read_days(cells: Cells, table: Table, form: str | None, config: Config) -> Floats | None:
    """Parse each distinct day once, which is far quicker than each distinct moment."""
    db = table.db
    relation = db.store(f"SELECT 0 AS place, c0 FROM {table.relation} GROUP BY c0")
    days = replace(table, relation=relation, rows=db.value(f"SELECT count(*) FROM {relation}"))
    with suppress(ReportgenError):
        night = times_of((days, 0), form, config, Notes(), None).night
        read = db.store(f"SELECT c0, {night} AS day FROM {relation}")
        return cells.by_row(replace(table, relation=f"{table.relation} JOIN {read} USING (c0)"), "day")
    return None


def _from_numbers(name: str, numbers: Floats, cells: Cells, config: Config) -> Covariate | None:
    levels, codes = codes_of(numbers + 0.0)
    if not len(levels):
        return None
    is_whole = bool((levels == np.floor(levels)).all())
    is_compact_date = is_whole and levels[0] >= FIRST_COMPACT_DATE and mostly(cells.picked, cells.sql, TIME)
    is_epoch = levels[0] >= EPOCH_RANGE[0] and names.names_a_time(name)
    if (is_compact_date or is_epoch) and not names.names_an_id(name):
        days = _read_days(cells, cells.table(), None, config)
        if days is not None:
            return _binned(name, "date", *codes_of(days))
    is_unique = len(levels) > NEARLY_ALL * np.count_nonzero(codes >= 0)
    is_count = is_whole and not names.says_id(name) and _is_shaped_like_a_count(levels, codes)
    is_subject = names.names_subjects(name) and not is_count
    is_id = is_subject or (names.names_an_id(name) and len(levels) > FEW_NUMBERS)
    if is_whole and is_unique and (is_id or levels[-1] - levels[0] < 2 * len(levels)):
        return None
    if is_whole and is_id:
        return _many(name, codes)
    if is_whole and len(levels) <= FEW_NUMBERS:
        labels, each = tuple(f"{level:.0f}" for level in levels), tuple(levels.tolist())
        if len(levels) <= 2:
            return Covariate(name, "category", codes, labels)
        is_quantity = is_count or names.names_a_quantity(name)
        return Covariate(name, "number", codes, labels, each, each, is_quantity=is_quantity)
    # Amounts are mostly round, where a fifth of ids end in 0 or 5.
    is_round = np.mean(levels[codes[codes >= 0]] % 5 == 0) > 0.5
    may_name = is_whole and not is_round and not names.names_a_quantity(name)
    return replace(
        _binned(name, "number", levels, codes), is_quantity=not may_name, has_fractions=not is_whole
    )


def _is_shaped_like_a_count(levels: Floats, codes: Ints) -> bool:
    """A count's frequencies tail off smoothly. A subject's number says nothing of how many rows it has."""
    if not 2 < len(levels) <= FEW_NUMBERS or levels[0] not in (0, 1):
        return False
    sizes = np.log(np.bincount(codes[codes >= 0]))
    is_smooth = (np.diff(sizes) ** 2).sum() < SMOOTH * len(sizes) * sizes.var()
    return bool(is_smooth and sizes.max() - sizes[-1] >= np.log(TAIL))


def _binned(name: str, kind: Literal["number", "date"], levels: Floats, codes: Ints) -> Covariate:
    rows = np.bincount(codes[codes >= 0], minlength=len(levels))
    # By the middle of each value's rows, so that a common value has a bin to itself.
    middles = (np.cumsum(rows) - rows / 2) / max(rows.sum(), 1)
    quantiles = np.arange(len(levels)) if len(levels) <= BINS else (middles * BINS).astype(np.int64)
    _, firsts, bins = np.unique(quantiles, return_index=True, return_inverse=True)
    lasts = np.append(firsts, len(levels))[1:] - 1
    return Covariate(
        name,
        kind,
        np.append(bins, NO_VALUE)[codes],
        lowest=tuple(levels[firsts].tolist()),
        highest=tuple(levels[lasts].tolist()),
        values=codes,
        is_quantity=True,
    )


def _category(name: str, cells: Cells) -> Covariate | None:
    if len(cells.distinct[0]) > MOST_SPELLINGS or names.names_subjects(name):
        return None
    table = cells.table()
    # Of two spellings, the commoner names the group.
    everyone = replace(table, relation=f"(SELECT {cells.sql} AS c0 FROM {cells.picked.relation})", _values={})
    groups = groups_by_value((everyone, 0), Notes(), "review.columns")
    if len(groups.labels) > MOST_CATEGORIES or any(len(x) > LONGEST_LABEL for x in groups.labels):
        return None
    levels, codes = codes_of(cells.by_row(table, groups.sql))
    return Covariate(name, "category", codes, tuple(groups.labels[int(level)] for level in levels))


def _many(name: str, codes: Ints) -> Covariate:
    is_subject = names.names_subjects(name)
    return Covariate(name, "many", codes, names_subjects=is_subject, is_quantity=names.names_a_time(name))
