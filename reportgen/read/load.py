"""Files, folders and globs to Tables."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal
from urllib.parse import unquote

from reportgen import progress
from reportgen.config import Config, DataPath
from reportgen.errors import Location, ReportgenError
from reportgen.read.database import Database, literal
from reportgen.read.fetch import Fetched, Input, fetch
from reportgen.read.files import S3, NoData, files_of, public_name
from reportgen.read.names import folded
from reportgen.read.notes import Notes, some
from reportgen.read.s3 import objects_of
from reportgen.read.source import Options
from reportgen.read.table import PART_SHIFT, Part, Table
from reportgen.results.provenance import SourceFile

Role = Literal["predictions", "truth", "tuning"]
FetchAll = Callable[[Sequence[Input]], Iterator[Fetched | None]]


class Loader:
    """Loads each file once, however many models it holds."""

    def __init__(
        self,
        config: Config,
        db: Database,
        notes: Notes,
        only: frozenset[str] | None = None,
        elsewhere: FetchAll | None = None,
    ) -> None:
        """`only` names the files of predictions to load, when the rest have been counted before."""
        self._config, self._db, self._notes, self._only = config, db, notes, only
        self._fetch_all = elsewhere or self._fetch_here
        self._tables: dict[tuple[object, ...], Table] = {}

    def table(self, written: DataPath, role: Role, *under: str) -> Table:
        """`under` are the keys that lead to the file in the config."""
        at, reading = self._config.at(*under, "file"), written.read.over(self._config.read)
        files = objects_of(written.written, at) if written.written.startswith(S3) else files_of(written, at)
        skips = self._only is not None and role == "predictions"
        names = [name for name in files if not skips or name in (self._only or ())]
        whole = public_name(written)
        # A nightly history knows each log by the name of its file.
        names_sheet = not skips and any(file.read.sheet for file in self._config.data_files)
        options = Options(written.read, under, names_sheet)
        inputs = [Input(files[name], name, whole, len(names) > 1, options) for name in names]
        places = (f.kept_at.resolve() if isinstance(f.kept_at, Path) else f.kept_at for f in inputs)
        key = (*places, *reading.model_dump(exclude={"time_format", "numbers"}).values(), names_sheet)
        if key not in self._tables:
            self._tables[key] = self._load(whole, inputs, role, reading.decimal)
        return self._tables[key]

    def _fetch_here(self, files: Sequence[Input]) -> Iterator[Fetched | None]:
        for number, file in enumerate(files, 1):
            progress.doing(f"Reading {file.name}" + f" ({number:,} of {len(files):,})" * file.has_siblings)
            # Parts are copied into one table, where their text could not be put back.
            yield fetch(file, self._config, self._db, self._notes, as_text=file.name != file.whole)

    def _load(self, whole: str, files: Sequence[Input], role: Role, decimal: str | None) -> Table:
        parts, total, part = [], 0, None
        is_one_file = [file.name for file in files] == [whole]
        for fetched in filter(None, self._fetch_all(files)):
            part, rows = replace(fetched.part, sha256=fetched.sha256), fetched.rows
            part = part if is_one_file else _with_partitions(part, self._db)
            self._notes.files.append(SourceFile(name=part.name, role=role, sha256=fetched.sha256, rows=rows))
            parts += [part] if rows else []
            total += rows
        if not parts and part and role == "truth" and self._only is not None:
            parts = [part]  # no label has arrived yet
        if not parts:
            fix = "check that the step that writes it has finished"
            kind = NoData if role == "predictions" else ReportgenError
            raise kind("there are no rows of data", Location(whole), fix)
        relation, doubles = (parts[0].relation, parts[0].doubles) if len(parts) == 1 else self._stack(parts)
        name = parts[0].name if is_one_file else whole
        return Table(self._db, name, parts, relation, total, doubles, decimal)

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
            if part.is_tally:
                place += f", last_place::BIGINT + {index << PART_SHIFT} AS last_place, copies"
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
