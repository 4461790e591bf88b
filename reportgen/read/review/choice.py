"""Which columns the review looks at."""

import re
from collections import Counter

from reportgen.config import Config
from reportgen.config.slicing import Slicing
from reportgen.read import limits
from reportgen.read.column_names import folded
from reportgen.read.columns.binding import Sample
from reportgen.read.columns.usage import roles_in
from reportgen.read.review.names import names_an_outcome, names_row_numbers, names_sites, names_subjects
from reportgen.read.tables.table import Column, Table, no_such_column


def check_listed(samples: list[Sample], config: Config) -> None:
    tables = [table for sample in samples if not sample.is_tuning for table in sample.tables]
    for name in config.review.columns or ():
        if all(table.find(name) is None for table in tables):
            raise no_such_column(name, tables, config.at("review", "columns"))


def other_columns(sample: Sample, config: Config) -> tuple[dict[str, Column], tuple[str, ...]]:
    """Give the columns to look at, by name, and the names of those that must go unread."""
    # The truth file first; then the longest, since another may lack some cases.
    tables = sorted(sample.tables, key=lambda t: (bool(sample.bindings_of(t)[0].model), -t.rows))
    taken = {table: _taken(table, sample, config) for table in tables}
    seen = {folded(table.names[column]) for table in tables for column in taken[table]} - {""}
    found: dict[str, Column] = {}
    for table in tables:
        for column in _wanted(table, config):
            name = table.reference(column)
            if column not in taken[table] and folded(name) not in seen:
                found.setdefault(name, (table, column))
        seen |= set(map(folded, found))
    most = len(config.review.columns or ()) or limits.MAX_REVIEWED_COLUMNS
    kept = set(_most_telling_first(list(found))[:most])
    return {name: found[name] for name in found if name in kept}, tuple(n for n in found if n not in kept)


def _taken(table: Table, sample: Sample, config: Config) -> set[int]:
    """A column is still worth looking at if it serves only in `where`, in `costs` or in a combination."""
    roles = {
        column for column, role in roles_in(table, sample).items() if role not in ("where", "slice", "price")
    }
    alone = [own for own in config.slicings if not own.crossed and own.column not in config.only_gated]
    sliced = {table.find(own.column) for own in alone if not _shows_more(own, config)}
    bindings = sample.bindings_of(table)
    others = (column for binding in bindings for column in (*binding.ignored, *binding.outputs))
    return roles | {column for column in (*sliced, *others) if column is not None}


def _shows_more(slicing: Slicing, config: Config) -> bool:
    """A release's loss may lie in a part of a range. A study's sites are clusters, unless each is judged."""
    if config.report == "release":
        return bool(slicing.cuts)
    return names_sites(slicing.column) and all(r.in_each != slicing.column for r in config.require)


def _wanted(table: Table, config: Config) -> list[int]:
    if config.review.columns is not None:
        return sorted({c for name in config.review.columns if (c := table.find(name)) is not None})
    return [
        c for c in table.all_columns if not (names_an_outcome(n := table.names[c]) or names_row_numbers(n))
    ]


def _most_telling_first(names: list[str]) -> list[str]:
    """Put subjects first, and a numbered series such as pixel1, pixel2, … last."""
    stems = {name: re.sub(r"\d+", "", name) for name in names}
    sizes = Counter(stems.values())
    return sorted(names, key=lambda name: (not names_subjects(name), sizes[stems[name]]))
