"""What a worker runs. Each task depends only on its arguments and the file, so a lost one can run again."""

from dataclasses import dataclass, replace
from pathlib import Path

import duckdb
import numpy as np
from numpy.typing import NDArray

from reportgen.config import Config
from reportgen.errors import Location, ReportgenError
from reportgen.read.column_names import Fit, id_fit
from reportgen.read.columns.ids import id_text
from reportgen.read.notes import Notes
from reportgen.read.sources.fetch import Fetched, Input, fetch
from reportgen.read.tables.database import literal, open_database
from reportgen.read.tables.table import Table
from reportgen.results.provenance import Guess
from reportgen.version import __version__

VERSIONS = f"reportgen {__version__} with DuckDB {duckdb.__version__}"

Hashes = NDArray[np.uint64]  # two for each id, in rising order of the first


@dataclass(frozen=True)
class Job:
    file: Input
    config: Config
    tally: bool  # count equal rows as one
    without_id: bool  # and let rows that differ only in their id be equal
    versions: str = VERSIONS


@dataclass(frozen=True)
class Outline:
    fetched: Fetched  # its part is yet to be given a relation and row numbers
    guesses: list[Guess]


@dataclass(frozen=True)
class Done:
    outline: Outline | ReportgenError | None  # None for an empty file
    parquet: bytes = b""
    hashes: Hashes | None = None


def check_versions(wanted: str) -> None:
    if wanted != VERSIONS:  # another version might read or hash differently
        raise RuntimeError(f"it has {VERSIONS}, not {wanted}")


def cannot_see(file: str) -> ReportgenError:
    fix = "put it where every worker has it at the same path, or in S3; or remove `dask`"
    return ReportgenError("a Dask worker cannot see this file", Location(file), fix)


def read_file(job: Job) -> Done:
    check_versions(job.versions)
    if isinstance(job.file.kept_at, Path) and not job.file.kept_at.exists():
        return Done(cannot_see(job.file.name))
    notes = Notes()
    with open_database() as db:
        try:
            fetched = fetch(job.file, job.config, db, notes, as_text=True)
        except ReportgenError as error:
            return Done(error)
        if fetched is None:
            return Done(None)
        part, out = fetched.part, db.scratch_file()
        table = Table(db, part.name, [part], part.relation, fetched.rows, part.doubles, None)
        case_id = _id_column(table, job.config) if job.without_id else None
        rows = _tally(table, case_id, _ignored(table, job.config)) if job.tally else f"FROM {table.relation}"
        db.rows(f"COPY ({rows} ORDER BY place) TO {literal(str(out))} (FORMAT parquet, COMPRESSION zstd)")
        sent = replace(part, row_number=int, sheets_with=None, is_tally=job.tally, unique_id=case_id)
        outline = Outline(replace(fetched, part=sent), notes.guesses)
        return Done(outline, out.read_bytes(), None if case_id is None else _hashes(table, case_id))


def _with_other_roles(config: Config) -> list[str]:
    """List the columns that the config names under any key but `id` and `ignore`."""
    named = [model.columns for model in config.models.values()]
    return [
        *(name for own in named for key, name in own if key != "id" and isinstance(name, str)),
        *(name for own in named for name in (own.scores or {}).values()),
        *(slicing.column for slicing in config.sliced_columns),
        *config.where,
        *config.study.characteristics,
        *config.price_columns.values(),
    ]


def _id_column(table: Table, config: Config) -> int | None:
    """One that is surely meant for ids, and that the config gives no other role."""
    named = [model.columns for model in config.models.values()]
    others = [*_with_other_roles(config), *(name for own in named for name in own.ignore or ())]
    try:
        taken, found = set(map(table.find, others)), {table.find(own.id) for own in named if own.id}
    except ReportgenError:  # said later, of the whole table
        return None
    found = found or {column for column in table.columns if id_fit(table.names[column]) is Fit.CLEAR}
    if len(found) != 1 or (column := found.pop()) is None or column in taken:
        return None
    # With a class called "id", such as a language, this may be its probability.
    has_fractions = table.count(
        f"contains({table.text(column)}, '.') AND TRY_CAST(c{column} AS DOUBLE) NOTNULL"
    )
    return None if has_fractions else column


def _ignored(table: Table, config: Config) -> set[int | None]:
    """Find the columns that every model ignores, and that nothing else names."""
    named = [model.columns for model in config.models.values()]
    kept = [*_with_other_roles(config), *(own.id for own in named if own.id)]
    try:
        ignored = set.intersection(*(set(map(table.find, own.ignore or ())) for own in named))
        return ignored - set(map(table.find, kept))
    except ReportgenError:  # said later, of the whole table
        return set()


def _tally(table: Table, case_id: int | None, ignored: set[int | None]) -> str:
    """The id and the ignored columns keep only an example."""
    cells = ", ".join(f"min(c{c}) AS c{c}" if c in {case_id, *ignored} else f"c{c}" for c in table.columns)
    counts = "min(place) AS place, max(place) AS last_place, count(*) AS copies"
    return f"FROM (SELECT {counts}, {cells} FROM {table.relation} GROUP BY ALL HAVING copies > 0)"


def _hashes(table: Table, column: int) -> Hashes:
    """One 64-bit hash would clash by chance among a few billion ids."""
    ids = f"SELECT {id_text(table, column)} AS id FROM {table.relation}"
    found = table.db.arrays(
        f"SELECT hash(id) AS a, hash(id || '.') AS b FROM ({ids}) WHERE id NOTNULL ORDER BY a"
    )
    return np.stack([found["a"], found["b"]])


def outline_of(done: Done) -> Outline | ReportgenError | None:
    return done.outline


def parquet_of(done: Done) -> bytes:
    return done.parquet


def share_of_hashes(done: Done, share: int, shares: int) -> Hashes:
    """Equal ids fall in the same share, whichever parts hold them."""
    assert done.hashes is not None
    start, end = (
        int(np.searchsorted(done.hashes[0], np.uint64(n * (2**64 // shares)))) if n < shares else None
        for n in (share, share + 1)
    )
    return done.hashes[:, start:end].copy()


def count_distinct(pieces: list[Hashes]) -> int:
    hashes = np.concatenate(pieces, axis=1)
    ordered = np.sort(hashes[0])
    is_clash = np.isin(hashes[0], ordered[1:][ordered[1:] == ordered[:-1]])
    return int((~is_clash).sum()) + int(np.unique(hashes[:, is_clash], axis=1).shape[1])


def row_number(job: Job, place: int) -> int:
    """Only an error asks, so the file is read again."""
    with open_database() as db:
        fetched = fetch(job.file, job.config, db, Notes(), as_text=True)
        assert fetched
        return fetched.part.row_number(place)
