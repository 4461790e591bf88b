"""Slices and folds: a code for each row, and a label for each code."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np

from reportgen.cases import MISSING_GROUP, Grouping
from reportgen.config import CROSS, Slicing
from reportgen.config.fixes import as_yaml
from reportgen.errors import Location, ReportgenError
from reportgen.read.columns.ids import FOLD_IN_REPEAT
from reportgen.read.limits import (
    MAX_COMBINATIONS,
    MAX_EXACT_SCORES,
    MAX_FOLDS,
    MAX_GROUPS,
    MAX_LABEL_LENGTH,
    MAX_VERSIONS,
)
from reportgen.read.notes import RIGHT_COLUMN, Notes, shown, some
from reportgen.read.tables.database import literal, lookup
from reportgen.read.tables.numbers import checked_numbers, numbers_in
from reportgen.read.tables.spelling import MISSING, cleaned, group_key, is_missing, range_order, unwrapped
from reportgen.read.tables.table import Column
from reportgen.stats.arrays import Ints

MOST_PARTS = {"cohort": MAX_GROUPS, "repeat": 200}


@dataclass(frozen=True)
class Groups:
    labels: tuple[str, ...]
    sql: str  # an index into the labels; NULL for a missing value

    def code(self, field: str) -> str:
        """Give SQL for a staged code. A group is unknown where the table that holds its column has no row."""
        return f"coalesce({field}, {len(self.labels)})"

    def of(self, codes: Ints) -> Grouping:
        """Leave out the groups that no case is in. One code past the labels stands for a missing value."""
        labels = (*self.labels, MISSING_GROUP)
        occupied = np.bincount(codes, minlength=len(labels)) > 0
        kept = tuple(label for label, keep in zip(labels, occupied, strict=True) if keep)
        return Grouping(kept, (np.cumsum(occupied) - 1)[codes])


@dataclass(frozen=True)
class UnnamedFolds(Groups):
    """Too many to list, as in leave-one-out. The SQL gives a hash of each name, and they are numbered."""

    def of(self, codes: Ints) -> Grouping:
        hashes, numbered = np.unique(codes, return_inverse=True)
        return Grouping(tuple(map(str, range(1, len(hashes) + 1))), numbered)


@dataclass(frozen=True)
class Combinations(Groups):
    """The groups of two columns together. They may lie in different tables, so the SQL is of staged codes."""

    at: Location

    def code(self, field: str) -> str:
        return self.sql

    def of(self, codes: Ints) -> Grouping:
        grouping = super().of(codes)
        if len(grouping.labels) > MAX_COMBINATIONS:
            what = f"there are {len(grouping.labels):,} combinations; the limit is {MAX_COMBINATIONS}"
            raise ReportgenError(what, self.at, "slice by each on its own, or group their values in the file")
        return grouping


def combinations(first: tuple[str, Groups], second: tuple[str, Groups], at: Location) -> Combinations:
    """Combine two staged fields, each with its groups."""
    sides = [
        [label.replace(CROSS, CROSS.strip()) for label in (*groups.labels, MISSING_GROUP)]
        for _, groups in (first, second)
    ]
    outer, inner = (groups.code(field) for field, groups in (first, second))
    return Combinations(tuple(map(CROSS.join, product(*sides))), f"{outer} * {len(sides[1])} + {inner}", at)


def slice_groups(place: Column, slicing: Slicing, at: Location, notes: Notes) -> Groups:
    table, column = place
    if slicing.cuts:
        return _bands(place, slicing.cuts, at, notes)
    groups = groups_by_value(place, notes, "slices")
    if len(groups.labels) <= MAX_GROUPS:
        return groups
    numbers = numbers_in(table, column)
    fix = "slice by a column with fewer values, or group its values in the file"
    if numbers.is_numeric and not numbers.width:
        finite = f"isfinite({numbers.sql})"
        thirds = table.select(f"quantile_disc({numbers.sql}, [0.33, 0.67])", finite)[0]
        cuts = [_plain(cut) for cut in sorted({float(f"{third:.2g}") for third in thirds})]
        fix = f"cut it into bands, as in `slices: [{{{as_yaml(slicing.column)}: [{', '.join(cuts)}]}}]`"
    what = f"{shown(slicing.column)} has more than {MAX_GROUPS} different values, the limit for one slicing"
    raise ReportgenError(what, at, fix)


def fold_groups(place: Column, at: Location, notes: Notes) -> Groups:
    table, column = place
    groups = groups_by_value(place, notes, "columns.fold")
    if len(groups.labels) <= MAX_FOLDS:
        return groups
    if table.rows > MAX_EXACT_SCORES:  # binning keeps a tally for each fold
        what = f"there are more than {MAX_FOLDS:,} folds, the limit above {MAX_EXACT_SCORES:,} rows"
        raise ReportgenError(what, at, "for leave-one-out predictions, leave `fold` out")
    name = table.trimmed(column)
    missing = ", ".join(map(literal, sorted(MISSING)))
    return UnnamedFolds(
        (), f"CASE WHEN lower({name}) NOT IN ({missing}) THEN (hash({name}) >> 1)::BIGINT END"
    )


def part_groups(place: Column, key: str, at: Location, notes: Notes) -> Groups:
    """Group by "cohort" or by "repeat". Of a name such as Fold01.Rep1, only the end is the repeat."""
    table, column = place
    if key == "repeat" and all(map(FOLD_IN_REPEAT.fullmatch, table.values(column))):
        place = table, table.derive(column, [f"split_part({table.text(column)}, '.', 2)"])[0]
    groups, most = groups_by_value(place, notes, f"columns.{key}"), MOST_PARTS[key]
    if len(groups.labels) > most:
        raise ReportgenError(
            f"{table.title(column)} names more than {most} {key}s, the limit", at, RIGHT_COLUMN
        )
    return groups


def version_groups(place: Column, at: Location) -> Groups:
    """Versions are taken as they are written, since 1.10 is not 1.1, and 2.0 is not 2."""
    table, column = place
    if len(table.values(column)) > MAX_VERSIONS:
        what = f"{table.title(column)} names more than {MAX_VERSIONS:,} versions, which is the limit"
        raise ReportgenError(what, at, RIGHT_COLUMN)
    cells = {cell: unwrapped(cell)[:MAX_LABEL_LENGTH] for cell in table.values(column)}
    names = sorted({name for name in cells.values() if not is_missing(name)}, key=range_order)
    codes = {name: code for code, name in enumerate(names)}
    coded = {cell: codes[name] for cell, name in cells.items() if name in codes}
    return Groups(tuple(names), lookup(table.text(column), coded))


def groups_by_value(place: Column, notes: Notes, setting: str) -> Groups:
    table, column = place
    labels = {cell: " ".join(cleaned(cell).split())[:MAX_LABEL_LENGTH] for cell in table.values(column)}
    missing = _missing_marks(set(labels.values()))
    if marks := sorted(missing - {"", "nan"}):
        value = f"{table.reference(column)} with {some(marks)} read as missing"
        notes.guess(setting, value, "that is how missing values are usually written")
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    keys = {cell: group_key(x) for cell, x in labels.items() if x not in missing}
    for cell, key in keys.items():
        spellings[key][labels[cell]] += table.values(column)[cell]
    names = {key: min(seen, key=lambda label: (-seen[label], label)) for key, seen in spellings.items()}
    if merged := next((sorted(seen) for seen in spellings.values() if len(seen) > 1), None):
        value = f"{table.reference(column)} with {some(merged)} as one group"
        notes.guess(setting, value, "they differ only in how they are written")
    codes = {key: code for code, key in enumerate(sorted(names, key=lambda key: range_order(names[key])))}
    sql = lookup(table.text(column), {cell: codes[key] for cell, key in keys.items()})
    return Groups(tuple(names[key] for key in codes), sql)


def _missing_marks(labels: set[str]) -> set[str]:
    """Among codes such as EU and APAC, NA may be a place, so it keeps its name and its own group."""
    marks = {label for label in labels if is_missing(label)}
    are_codes = labels > marks and all(re.fullmatch("[A-Z]{2,5}", label) for label in labels - marks)
    return marks - {"NA"} if are_codes else marks


def _bands(place: Column, cuts: tuple[float, ...], at: Location, notes: Notes) -> Groups:
    if len(cuts) >= MAX_GROUPS:
        raise ReportgenError(f"a slicing may have {MAX_GROUPS} groups at most", at, "give fewer cuts")
    value = single_numbers(place, "value", notes)
    edges = list(map(_plain, cuts))
    between = (f"{low} to under {high}" for low, high in pairwise(edges))
    passed = " + ".join(f"({value} >= '{cut!r}'::DOUBLE)::INTEGER" for cut in cuts)
    return Groups((f"under {edges[0]}", *between, f"{edges[-1]} and over"), passed)


def single_numbers(place: Column, what: str, notes: Notes) -> str:
    table, column = place
    numbers = checked_numbers(table, column, what, notes)
    if numbers.width:
        raise ReportgenError(
            f"each {what} must be one number, not a list", table.at(None, column), "name another column"
        )
    return numbers.sql


def _plain(number: float) -> str:
    return f"{number:.15g}"
