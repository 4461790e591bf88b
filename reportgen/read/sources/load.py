"""Files, folders and globs to Tables."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Literal, Self

from reportgen.cases import Resume
from reportgen.config import Config, DataPath
from reportgen.errors import Location, ReportgenError
from reportgen.read.notes import Notes
from reportgen.read.sources.batches import fetch_all
from reportgen.read.sources.copies import without_copies
from reportgen.read.sources.fetch import Fetched, Input
from reportgen.read.sources.file_names import Names, names_for, partitions_of, point_to_files
from reportgen.read.sources.files import S3, Listing, NoData, files_of
from reportgen.read.sources.formats.header import configured_names
from reportgen.read.sources.log_columns import has_column, has_outputs, stand_ins
from reportgen.read.sources.s3 import S3Object, objects_of
from reportgen.read.sources.source import Options
from reportgen.read.sources.stack import stack, with_columns
from reportgen.read.sources.strays import may_be_table
from reportgen.read.tables.database import Database
from reportgen.read.tables.table import Part, Table
from reportgen.results.provenance import SourceFile

MOST_NAMED = 10  # of the files that are passed over for one reason

Role = Literal["predictions", "truth", "tuning", "metadata"]
FetchAll = Callable[[Sequence[Input]], Iterator[Fetched | None]]


def table_test(config: Config) -> Callable[[bytes], bool]:
    """Give the test of whether a log or a README, by its first bytes, is a part."""
    return partial(may_be_table, configured=configured_names(config))


def listing_of(written: DataPath, config: Config, at: Location) -> Listing[Path | S3Object]:
    if written.written.startswith(S3):
        return objects_of(written.written, table_test(config), at)
    return files_of(written, table_test(config), at)


class Loader:
    """Loads each file once, however many models it holds. On exit, it checks that none has changed."""

    def __init__(
        self,
        config: Config,
        db: Database,
        notes: Notes,
        resume: Resume | None = None,
        elsewhere: FetchAll | None = None,
    ) -> None:
        """`resume` names the files of predictions to load, when the rest have been counted before."""
        self._config, self._db, self._notes, self._resume = config, db, notes, resume
        self._fetch_all = elsewhere or partial(fetch_all, config=config, db=db, notes=notes)
        self._tables: dict[tuple[object, ...], Table] = {}
        self.stacks: dict[tuple[Table, ...], Table] = {}  # of the files of several cohorts
        self._listings: dict[tuple[Path, str], tuple[DataPath, Location, Listing[Path | S3Object]]] = {}
        self._addresses: dict[str, str] = {}  # by the report's name for each file

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        # A change explains any other error. Logs are expected to grow, and are read from snapshots.
        if self._config.report != "nightly" and isinstance(error, Exception | None):
            self._refuse_changes()
        if isinstance(error, ReportgenError):
            point_to_files(error, self._addresses)

    def _refuse_changes(self) -> None:
        for written, at, before in self._listings.values():
            try:
                now = {(file.steps, file.version) for file in listing_of(written, self._config, at).files}
            except NoData:
                now = set()
            if changed := now ^ {(file.steps, file.version) for file in before.files}:
                what = f"{before.address(min(steps for steps, _ in changed))} changed while the data was read"
                raise ReportgenError(what, at, "run again once the step that writes it has finished")

    def table(self, written: DataPath, role: Role, *under: str) -> Table:
        """`under` are the keys that lead to the file in the config."""
        at, reading = self._config.at(*under, "file"), written.read.over(self._config.read)
        if (place := (written.folder, written.written)) not in self._listings:
            self._listings[place] = written, at, listing_of(written, self._config, at)
        listing = self._listings[place][2]
        names = names_for(written, listing, self._config)
        logs = self._resume if role == "predictions" else None
        files = [file for file in listing.files if not logs or names.of[file.steps] in logs.files]
        self._addresses |= {name: listing.address(path) for path, name in names.of.items()}
        self._addresses[names.whole] = written.written
        self._mention_passed_over(listing, names)
        # A nightly history knows each log by the name of its file.
        names_sheet = not logs and any(file.read.sheet for file in self._config.data_files)
        options = Options(written.read, under, names_sheet)
        inputs = [
            Input(
                self._nearest(file.kept_at),
                names.of[file.steps],
                names.whole,
                listing.address(file.steps),
                partitions_of(written, listing, file.steps),
                len(files) > 1,
                options,
                logs.lengths.get(names.of[file.steps]) if logs else None,
            )
            for file in files
        ]
        places = (f.kept_at.resolve() if isinstance(f.kept_at, Path) else f.kept_at for f in inputs)
        key = (
            *places,
            *reading.model_dump(exclude={"time_format", "numbers", "predicted_as"}).values(),
            names_sheet,
        )
        if key not in self._tables:
            self._tables[key] = self._load(names.whole, inputs, role, reading.decimal)
        return self._tables[key]

    def _nearest(self, place: Path | S3Object) -> Path | S3Object:
        if self._resume and isinstance(place, S3Object):
            return self._resume.downloaded.get(place.key, place)
        return place

    def _mention_passed_over(self, listing: Listing[object], names: Names) -> None:
        for reason in dict.fromkeys(listing.found.passed_over.values()):
            own = [names.of[path] for path, why in listing.found.passed_over.items() if why == reason]
            if len(own) > MOST_NAMED + 1:
                own[MOST_NAMED:] = [f"each of {len(own) - MOST_NAMED:,} more in {names.whole}"]
            for name in own:
                self._notes.guess(name, "no part of the data", reason)

    def _load(self, whole: str, files: Sequence[Input], role: Role, decimal: str | None) -> Table:
        filled, rows, part = [], {}, None
        is_one_file = [file.name for file in files] == [whole]
        for file, fetched in zip(files, self._fetch_all(files), strict=True):
            if fetched:
                part = with_columns(fetched.part, file.partitions)
                rows[part.name] = fetched.rows
                source = SourceFile(name=part.name, role=role, sha256=fetched.sha256, rows=fetched.rows)
                self._notes.files.append(source)
                filled += [(file, part)] if fetched.rows else []
        if self._resume and role == "predictions":
            filled = self._as_one_log(filled, self._resume)
        parts = without_copies(filled, self._db, self._notes, in_logs=self._resume is not None)
        total = sum(rows[kept.name] for kept, (_, own) in zip(parts, filled, strict=True) if kept is own)
        if not parts and part and role == "truth" and self._resume:
            parts = [part]  # no label has arrived yet
        if not parts:
            fix = "check that the step that writes it has finished"
            kind = NoData if role == "predictions" else ReportgenError
            raise kind("there are no rows of data", Location(whole), fix)
        relation, doubles = stack(parts, self._db)
        name = parts[0].name if is_one_file else whole
        return Table(self._db, name, parts, relation, total, doubles, decimal)

    def _as_one_log(self, filled: list[tuple[Input, Part]], resume: Resume) -> list[tuple[Input, Part]]:
        (model,) = self._config.models.values()
        own = [(file, part) for file, part in filled if has_outputs(part, model.columns)]
        # If a new model's columns are in no log, a later step says so.
        filled = own if resume.shares_logs and (own or resume.labels) else filled
        values = stand_ins([part for _, part in filled], model.columns, resume)
        lacking = ({k: v for k, v in values.items() if not has_column(part, k)} for _, part in filled)
        return [(file, with_columns(part, own)) for (file, part), own in zip(filled, lacking, strict=True)]
