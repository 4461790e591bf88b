"""One file, wherever it is kept, to a Part. Its first bytes tell its format, since suffixes mislead."""

import errno
import gzip
import hashlib
import shutil
import zlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

from reportgen.config import Config
from reportgen.errors import Location, MachineError
from reportgen.read.limits import MAX_GZIP_BYTES, MAX_GZIP_RATIO, MAX_LINE_BYTES
from reportgen.read.notes import Notes
from reportgen.read.sources.formats import Format, recognised
from reportgen.read.sources.s3 import S3Object
from reportgen.read.sources.source import Options, Source
from reportgen.read.tables.database import Database
from reportgen.read.tables.table import Part

CHUNK = 2**22


@dataclass(frozen=True)
class Input:
    kept_at: Path | S3Object
    name: str
    whole: str  # the file, folder or glob that it is part of
    address: str  # as the user would write it
    partitions: dict[str, str]
    has_siblings: bool
    options: Options
    length: int | None = None  # of a log, in bytes, beyond which no line is read


@dataclass(frozen=True)
class Fetched:
    part: Part  # whose own digest is of the unpacked bytes
    sha256: str
    rows: int


@dataclass(frozen=True)
class Opened:
    """One of several files, ready to be read."""

    format: Format
    source: Source
    sha256: str
    unpacked_sha256: str | None


def fetch(file: Input, config: Config, db: Database, notes: Notes, as_text: bool) -> Fetched | None:
    """Read one file. An empty one among others, as parallel writers leave, gives None."""
    source, opened = _at_hand(file, config, db, notes, as_text)
    # The file is closed first, which ends a digest that an error or Ctrl-C has made needless.
    with ThreadPoolExecutor(1) as beside, opened:
        digest = beside.submit(_sha256, opened)
        source, unpacked_digest = _unpacked(source)
        if not _is_expected(file, source):
            return None
        kind, source = recognised(source)
        return fetched_from(kind.read(source), digest.result(), unpacked_digest, db)


def open_input(file: Input, config: Config, db: Database, notes: Notes) -> Opened | None:
    source, opened = _at_hand(file, config, db, notes, as_text=True)
    with opened:
        digest = _sha256(opened)
    source, unpacked_digest = _unpacked(source)
    return Opened(*recognised(source), digest, unpacked_digest) if _is_expected(file, source) else None


def fetched_from(part: Part, digest: str, unpacked_digest: str | None, db: Database) -> Fetched:
    rows = part.share.rows if part.share else db.value(f"SELECT count(*) FROM {part.relation}")
    return Fetched(replace(part, sha256=unpacked_digest or digest), digest, rows)


def _at_hand(
    file: Input, config: Config, db: Database, notes: Notes, as_text: bool
) -> tuple[Source, BinaryIO]:
    path = file.kept_at
    if isinstance(path, S3Object):
        stored, path = path, db.scratch_file()
        stored.download(path, Location(file.name))
    source = Source(path, file.name, file.whole, config, db, notes, as_text, file.options)
    try:
        if config.report == "nightly":
            source = replace(source, path=_snapshot(path, db.scratch_file(), file.length))
        return source, source.path.open("rb")
    except OSError as error:
        if error.errno == errno.ENOSPC:
            raise MachineError(
                "there is no room left to read the data", "set TMPDIR to a larger disk"
            ) from error
        raise source.error(f"cannot open it: {error.strerror}", "check its permissions") from error


def _is_expected(file: Input, source: Source) -> bool:
    """Tell whether there is anything to read or to refuse."""
    return bool(source.path.stat().st_size) or not file.has_siblings


def _snapshot(log: Path, copy: Path, length: int | None) -> Path:
    """Copy a log that may be growing, so that its digest and every pass over it see the same rows."""
    with log.open("rb") as live, copy.open("w+b") as still:
        shutil.copyfileobj(live, still, CHUNK)
        size = min(still.tell(), length or still.tell())
        if size < still.tell() or live.read(1):  # the writer may be in the middle of a line
            start = still.seek(max(size - MAX_LINE_BYTES, 0))
            still.truncate(start + still.read(size - start).rfind(b"\n") + 1)
    return copy


def _sha256(file: BinaryIO) -> str:
    """Hash in larger pieces than `hashlib.file_digest` takes, since each one waits for Python's lock."""
    digest = hashlib.sha256()
    while chunk := file.read(CHUNK):
        digest.update(chunk)
    return digest.hexdigest()


def _unpacked(source: Source) -> tuple[Source, str | None]:
    with source.path.open("rb") as file:
        if file.read(2) != b"\x1f\x8b":
            return source, None
    most = min(MAX_GZIP_BYTES, max(MAX_GZIP_RATIO * source.path.stat().st_size, 25 * CHUNK))
    copy, digest = source.db.scratch_file(), hashlib.sha256()
    try:
        with gzip.open(source.path) as packed, copy.open("wb") as plain:
            while chunk := packed.read(CHUNK):
                plain.write(chunk)
                digest.update(chunk)
                if plain.tell() > most:
                    what = f"this file unpacks to over {most // 2**20:,} MB, the limit for its size"
                    raise source.error(what, "unpack it yourself, and give the unpacked file")
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise source.damaged("gzip") from error
    return replace(source, path=copy), digest.hexdigest()
