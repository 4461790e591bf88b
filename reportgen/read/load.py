"""Files to Tables. A file's first bytes tell its format, since suffixes mislead."""

import gzip
import hashlib
import zlib
from dataclasses import replace
from pathlib import Path
from typing import Literal
from urllib.parse import unquote

from reportgen import progress
from reportgen.config import Config, InputPath
from reportgen.errors import Location, ReportgenError
from reportgen.read.database import Database, literal
from reportgen.read.files import NoData, files_of, public_name
from reportgen.read.formats import read_part
from reportgen.read.limits import MAX_GZIP_BYTES, MAX_GZIP_RATIO
from reportgen.read.names import folded
from reportgen.read.notes import Notes, some
from reportgen.read.source import Source
from reportgen.read.table import PART_SHIFT, Part, Table
from reportgen.results.provenance import SourceFile

Role = Literal["predictions", "truth", "tuning"]
CHUNK = 2**22


class Loader:
    """Loads each file once, however many models it holds."""

    def __init__(
        self, config: Config, db: Database, notes: Notes, only: frozenset[str] | None = None
    ) -> None:
        """`only` names the files of predictions to load, when the rest have been counted before."""
        self._config, self._db, self._notes, self._only = config, db, notes, only
        self._tables: dict[tuple[Path, ...], Table] = {}

    def table(self, written: InputPath, role: Role, at: Location) -> Table:
        files = files_of(written, at)
        if self._only is not None and role == "predictions":
            files = {name: path for name, path in files.items() if name in self._only}
        key = tuple(path.resolve() for path in files.values())
        if key not in self._tables:
            self._tables[key] = self._load(public_name(written), files, role)
        return self._tables[key]

    def _load(self, whole: str, files: dict[str, Path], role: Role) -> Table:
        parts, total, part = [], 0, None
        for name, path in files.items():
            progress.doing(f"Reading {name}")
            source = Source(path, name, whole, self._config, self._db, self._notes)
            try:
                with path.open("rb") as file:
                    digest = hashlib.file_digest(file, "sha256").hexdigest()
            except OSError as error:
                raise source.error(f"cannot open it: {error.strerror}", "check its permissions") from error
            source = _unpacked(source)
            self._db.expect(source.path.stat().st_size)
            if len(files) > 1 and source.path.stat().st_size == 0:
                continue  # parallel writers leave empty parts
            part = _with_partitions(read_part(source), self._db) if name != whole else read_part(source)
            rows = self._db.value(f"SELECT count(*) FROM {part.relation}")
            self._notes.files.append(SourceFile(name=name, role=role, sha256=digest, rows=rows))
            parts += [part] if rows else []
            total += rows
        if not parts and part and role == "truth" and self._only is not None:
            parts = [part]  # no label has arrived yet
        if not parts:
            fix = "check that the step that writes it has finished"
            kind = NoData if role == "predictions" else ReportgenError
            raise kind("there are no rows of data", Location(whole), fix)
        relation, doubles = (parts[0].relation, parts[0].doubles) if len(parts) == 1 else self._stack(parts)
        return Table(self._db, whole, parts, relation, total, doubles, self._config.read.decimal)

    def _stack(self, parts: list[Part]) -> tuple[str, frozenset[int]]:
        orders = [_order_in(part, parts[0]) for part in parts]
        pairs = list(zip(parts, orders, strict=True))
        doubles = frozenset(c for c in orders[0] if all(order[c] in part.doubles for part, order in pairs))
        relation = ""
        for index, (part, order) in enumerate(pairs):
            cells = (
                f"c{own}::{'DOUBLE' if c in doubles else 'VARCHAR'} AS c{c}" for c, own in enumerate(order)
            )
            place = f"place::BIGINT + {index << PART_SHIFT} AS place"
            query = f"SELECT {place}, {', '.join(cells)} FROM {part.relation}"
            if relation:
                self._db.rows(f"INSERT INTO {relation} {query}")
            else:
                relation = self._db.store(query)
        return relation, doubles


def _with_partitions(part: Part, db: Database) -> Part:
    """Spark and Hive move a column out of the files, into folder names such as site=north."""
    steps = (step.partition("=") for step in part.name.split("/")[:-1])
    added = {key: unquote(value) for key, sign, value in steps if sign and key not in (part.header or ())}
    if not added or part.header is None:
        return part
    values = (f"nullif({literal(value)}, '__HIVE_DEFAULT_PARTITION__')" for value in added.values())
    cells = ", ".join(f"{value} AS c{column}" for column, value in enumerate(values, part.width))
    relation = db.view(f"SELECT *, {cells} FROM {part.relation}")
    return replace(part, header=(*part.header, *added), width=part.width + len(added), relation=relation)


def _order_in(part: Part, first: Part) -> list[int]:
    """Where each of the first part's columns is in another part."""
    if (part.header, part.width) == (first.header, first.width):
        return list(range(part.width))
    for same in (str, folded):
        own, wanted = ([same(name) for name in each.header or []] for each in (part, first))
        if own and sorted(own) == sorted(set(wanted)) and len(own) == len(wanted):
            return [own.index(name) for name in wanted]
    odd = sorted(set(part.header or []) ^ set(first.header or []))
    what = f"{part.name} and {first.name} have different columns" + (f": {some(odd)}" if odd else "")
    fix = "give every part the same header, or use a glob that leaves out the files that are not parts"
    raise ReportgenError(what, Location(part.name), fix)


def _unpacked(source: Source) -> Source:
    with source.path.open("rb") as file:
        if file.read(2) != b"\x1f\x8b":
            return source
    most = min(MAX_GZIP_BYTES, max(MAX_GZIP_RATIO * source.path.stat().st_size, 25 * CHUNK))
    copy = source.db.scratch_file()
    try:
        with gzip.open(source.path) as packed, copy.open("wb") as plain:
            while chunk := packed.read(CHUNK):
                plain.write(chunk)
                if plain.tell() > most:
                    what = f"this file unpacks to over {most // 2**20:,} MB, the limit for its size"
                    raise source.error(what, "unpack it yourself, and give the unpacked file")
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise source.damaged("gzip") from error
    return replace(source, path=copy)
