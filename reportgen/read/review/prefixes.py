"""The beginnings of ids and file names, which may name a subject: the scan46 of scan46_3."""

from collections.abc import Mapping

import numpy as np

from reportgen.cases import Covariate
from reportgen.config import Config
from reportgen.read.review.covariates import NEARLY_ALL, Cells, hash_of
from reportgen.read.review.sampling import Picked
from reportgen.read.rows.collect import Rows
from reportgen.read.tables.database import Database, literal

MOST_COLUMNS = 2
GLANCE = 2_000  # rows
EXTENSION = r"(?:\.[A-Za-z]\w*)*$"
LAST_PART = r"[-_/\\:#. ]+[^-_/\\:#. ]+"
PREFIXES = (  # the first group of each
    rf"^(.+?){LAST_PART}{EXTENSION}",
    rf"^(.+?){LAST_PART}{LAST_PART}{EXTENSION}",
    r"^(.+)[/\\]",
    r"^(\D*\d+)\D+\d+\D*$",
)


def may_hold_subjects(rows: Rows) -> bool:
    """Tell whether ids share beginnings, and no clusters are declared."""
    return bool(
        _has_every_id(rows) and not rows.cluster and _shared_prefixes(rows.db, rows.relation, rows.id)
    )


def unread_ids(rows: Rows, config: Config) -> tuple[str, ...]:
    """Name a tally's id column if its examples have beginnings, which there are too few to search."""
    table = rows.sample.tables[0]
    if table.unique_id is None or config.review.columns is not None:
        return ()
    has_prefix = " OR ".join(f"{_prefix(table.text(table.unique_id), own)} NOTNULL" for own in PREFIXES)
    head = f"FROM {table.relation} ORDER BY place LIMIT {GLANCE}"
    found = rows.db.rows(f"SELECT 1 FROM ({head}) WHERE {has_prefix} LIMIT 1")
    return (table.reference(table.unique_id),) if found else ()


def _has_every_id(rows: Rows) -> bool:
    return bool(rows.id) and rows.sample.tables[0].unique_id is None


def id_prefixes(
    picked: Picked, rows: Rows, unique: Mapping[str, str], with_id: bool
) -> tuple[Covariate, ...]:
    """`unique` has SQL for the other columns whose text does not repeat."""
    with_id = with_id and _has_every_id(rows)
    ids = {table.reference(column): rows.id for table, column in list(rows.sample.ids.items())[:1] if with_id}
    found: dict[tuple[str, int], Covariate] = {}
    for name, cell in list((ids | dict(unique)).items())[:MOST_COLUMNS]:
        for sql in _shared_prefixes(picked.db, picked.relation, cell):
            hashes = picked.db.arrays(f"SELECT {hash_of(sql)} AS hash FROM {picked.relation}")["hash"]
            cells = Cells(picked, sql, None, hashes)
            key = name, len(cells.distinct[0])
            if key not in found and key[1] < NEARLY_ALL * np.count_nonzero(hashes):
                found[key] = Covariate(name, "many", cells.in_order())
    return tuple(found.values())


def _shared_prefixes(db: Database, relation: str, cell: str) -> list[str]:
    """Try the patterns on the first ids in sorted order and on the last. Keep one of those that agree."""
    ids = f"SELECT {cell} AS id FROM {relation} WHERE id NOTNULL ORDER BY id"
    some = f"({ids} LIMIT {GLANCE}) UNION ALL ({ids} DESC LIMIT 1)"
    seen = db.rows(f"SELECT {', '.join(_prefix('id', pattern) for pattern in PREFIXES)} FROM ({some})")
    by_result = dict(zip(zip(*seen, strict=True), PREFIXES, strict=False))
    return [
        _prefix(cell, pattern)
        for result, pattern in by_result.items()
        if 1 < len(set(result) - {None}) < NEARLY_ALL * (len(result) - 1)
    ]


def _prefix(cell: str, pattern: str) -> str:
    return f"nullif(regexp_extract({cell}, {literal(pattern)}, 1), '')"
