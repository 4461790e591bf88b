"""The rows that the review looks at: all of them, or a sample that depends on their values alone."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.cases import Cases
from reportgen.read import limits
from reportgen.read.rows.collect import Rows
from reportgen.read.rows.gaps import gap_index
from reportgen.read.rows.join import joined
from reportgen.read.tables.database import Database
from reportgen.read.tables.table import Column
from reportgen.stats.arrays import Floats, dot, totals

MANY_CLUSTERS = 10_000  # fewer are all kept, with some of the rows of each
NEARLY_ALL = 0.99
MOST_DRAWN_SINGLY = 1_000  # of equal rows; of more, their share is kept
HASHES = 2**64


@dataclass(frozen=True)
class Picked:
    db: Database
    relation: str  # the staged fields, the number of cases `n`, and the other columns' text as x0, x1, …
    shares: tuple[float, ...] | None  # of each class's cases that were drawn; None if all were


def picked_rows(rows: Rows, cases: Cases, columns: Sequence[Column]) -> Picked:
    db, count = rows.db, rows.staging.value("count", "1")
    table = rows.sample.tables[0]
    everyone = f"SELECT *, {count} AS n FROM {rows.relation}" + ", range(copies)" * table.is_tally
    total = db.value(f"SELECT {table.counted()} FROM {rows.relation}") if count != "1" else cases.count.sum()
    if total <= limits.MAX_REVIEWED_ROWS:
        return Picked(db, _with_cells(rows, db.store(everyone), columns), None)
    shares = _shares(totals(cases.truth, cases.count, len(rows.task.classes)), limits.REVIEW_SAMPLE)
    share = f"({shares.tolist()}::DOUBLE[])[{rows.staging.value('truth')} + 1]"
    source = _with_kinds(rows, columns, share)
    if units := _draw_units(rows, cases, everyone, share):
        drawn = units
    elif distinct := _draw_distinct(rows, source, dot(shares[cases.truth], cases.count)):
        return Picked(db, _shuffled(rows, f"FROM {distinct}", len(columns)), tuple(shares.tolist()))
    else:
        sums = f"any_value(share) AS share, min({_row_key(rows)}) AS example, sum(n)::BIGINT AS copies"
        kinds = db.store(f"SELECT kind, {sums} FROM ({source}) GROUP BY kind")
        if db.value(f"SELECT count(*) FROM {kinds}") <= limits.MAX_REVIEWED_ROWS:
            return Picked(db, _with_cells(rows, _examples(rows, kinds, "copies"), columns), None)
        singly = f"len(list_filter(range(copies), lambda copy: {_is_drawn('kind, copy', 'share')}))"
        kept = f"""CASE WHEN copies = 1 THEN ({_is_drawn("kind", "share")})::BIGINT
            WHEN copies <= {MOST_DRAWN_SINGLY} THEN {singly} ELSE round(copies * share)::BIGINT END"""
        drawn = _examples(rows, kinds, kept)
    return Picked(db, _with_cells(rows, drawn, columns), tuple(shares.tolist()))


def _cases_on_a_row(rows: Rows) -> str:
    count = rows.staging.for_every_copy(rows.staging.value("count", "1"))
    return count if count == "1" else f"({count})::BIGINT"


def _shares(support: Floats, most: int) -> Floats:
    """Keep the small classes whole, and equally many cases of each of the others."""
    sizes = np.sort(support)
    even = (most - (np.cumsum(sizes) - sizes)) / np.arange(len(sizes), 0, -1)
    return np.asarray(np.minimum(1, even.max() / np.maximum(support, 1)))


def _is_drawn(unit: str, share: str) -> str:
    return f"hash(hash({unit})) / {HASHES}::DOUBLE <= {share}"


def _fields(rows: Rows) -> list[str]:
    return [select.rpartition(" AS ")[2] for selects in rows.staging.selects.values() for select in selects]


def _draw_units(rows: Rows, cases: Cases, everyone: str, share: str) -> str | None:
    """Draw whole clusters, or else rows if their ids tell them apart without the other columns."""
    if _cases_on_a_row(rows) != "1":
        return None
    if cases.cluster is not None and cases.cluster.max() >= MANY_CLUSTERS:
        return rows.db.store(f"{everyone} WHERE {_is_drawn(str(rows.cluster), share)}")
    if not rows.id:
        return None
    # Rows without an id come along, so that finding one takes no pass of its own.
    unit = ", ".join(_fields(rows)) if rows.repeating else rows.id
    drawn = rows.db.store(
        f"{everyone} WHERE CASE WHEN {rows.id} ISNULL THEN true ELSE {_is_drawn(unit, share)} END"
    )
    return None if rows.db.rows(f"SELECT 1 FROM {drawn} WHERE {rows.id} ISNULL LIMIT 1") else drawn


def _with_kinds(rows: Rows, columns: Sequence[Column], share: str) -> str:
    """Give SQL for the usable rows, each with its other columns and a hash `kind` of all its values."""
    staging = replace(rows.staging, selects={table: [*own] for table, own in rows.staging.selects.items()})
    cells = [staging.add(table, f"c{column}").name for table, column in columns]
    texts = (f"{cell}::VARCHAR AS x{index}" for index, cell in enumerate(cells))
    own = ", ".join([*map(staging.place, rows.sample.tables), *dict.fromkeys(_fields(rows)), *texts])
    added = f"hash({', '.join([*_fields(rows), *cells])}) AS kind, {share} AS share"
    usable = f"FROM ({joined(rows.sample, staging, rows.repeating)}) WHERE {gap_index(rows.gaps)} IS NULL"
    return f"SELECT {own}, {added}, {_cases_on_a_row(rows)} AS n {usable}"


def _draw_distinct(rows: Rows, source: str, expected: float) -> str | None:
    """Draw in one pass, unless rows are often equal: taking those all or none would distort every rate."""
    if _cases_on_a_row(rows) != "1":
        return None
    drawn = rows.db.store(f"FROM ({source}) WHERE {_is_drawn('kind', 'share')} LIMIT {2 * round(expected)}")
    size, kinds = rows.db.row(f"SELECT count(*), count(DISTINCT kind) FROM {drawn}")
    is_fair = kinds >= NEARLY_ALL * size and abs(size - expected) <= 4 * math.sqrt(expected)
    return drawn if is_fair else None


def _row_key(rows: Rows) -> str:
    places = [rows.staging.place(table) for table in rows.sample.tables]
    return places[0] if len(places) == 1 else f"hash({', '.join(places)})"


def _examples(rows: Rows, kinds: str, kept: str) -> str:
    drawn = rows.db.store(f"FROM (SELECT example, {kept} AS n FROM {kinds}) WHERE n > 0")
    return rows.db.store(f"FROM {rows.relation} JOIN {drawn} ON {_row_key(rows)} = example")


def _with_cells(rows: Rows, drawn: str, columns: Sequence[Column]) -> str:
    """Store the rows with their other columns."""
    query = f"FROM {drawn}"
    for table in dict.fromkeys(table for table, _ in columns):
        own = (f"c{c}::VARCHAR AS x{i}" for i, (holder, c) in enumerate(columns) if holder is table)
        place = rows.staging.place(table)
        query += (
            f" LEFT JOIN (SELECT place AS {place}, {', '.join(own)} FROM {table.relation}) USING ({place})"
        )
    return _shuffled(rows, query, len(columns))


def _shuffled(rows: Rows, query: str, columns: int) -> str:
    """Store the rows in an order that owes nothing to the files'."""
    values = [*_fields(rows), "n", *(f"x{index}" for index in range(columns))]
    return rows.db.store(f"{query} ORDER BY hash({', '.join(values)})")
