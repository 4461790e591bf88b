"""What a nightly run needs beside the cases: the files to choose from, and each night's rows."""

import hashlib
import os
from collections import Counter, defaultdict
from datetime import date
from pathlib import Path

from reportgen.cases import MISSING_GROUP, Logs, NightRows, Resume, RowTotals
from reportgen.config import Config
from reportgen.read.labels.classes import Coding
from reportgen.read.notes import Notes
from reportgen.read.rows.collect import Rows, all_cases
from reportgen.read.rows.selection import stacked_models
from reportgen.read.sources.file_names import is_rooted, names_for, partition_in
from reportgen.read.sources.files import NoData
from reportgen.read.sources.load import Loader, listing_of
from reportgen.read.sources.log_files import LogFiles
from reportgen.read.tables.database import open_database
from reportgen.read.tables.table import PART_SHIFT
from reportgen.results.provenance import Exclusion
from reportgen.scratch import cache_folder


def log_files(config: Config, required: bool, downloads: Path) -> LogFiles:
    """The files of predictions, by name. Unless they are `required`, they may all be gone."""
    ((name, model),) = config.models.items()
    try:
        listing = listing_of(model.data, config, config.at("predictions", name, "file"))
    except NoData:
        if required and not model.file.path.is_dir():
            raise
        return LogFiles({}, downloads)
    names = names_for(model.file, listing, config)
    return LogFiles({names.of[file.steps]: file for file in listing.files}, downloads)


def truth_files(config: Config, downloads: Path) -> LogFiles:
    """The files of labels, by the names under which a history stores them. No report shows these."""
    if not config.truth:
        return LogFiles({}, downloads)
    listing = listing_of(config.truth, config, config.at("truth"))
    paths = [file.kept_at for file in listing.files if isinstance(file.kept_at, Path)]
    if not paths:
        names = ["/".join(file.steps) for file in listing.files]
    elif not is_rooted(config.truth):
        names = [
            config.truth.written if listing.is_one_file else listing.address(f.steps) for f in listing.files
        ]
    else:
        top = (
            os.path.commonpath([path.parent for path in paths])
            if listing.pattern
            else config.truth.path.parent
        )
        names = [path.relative_to(top).as_posix() for path in paths]
    files = LogFiles(dict(zip(names, listing.files, strict=True)), downloads)
    # Any label may be a new row's, so every run reads them all. Copies are therefore kept between runs.
    if not paths and (cache := cache_folder()):
        owner = f"{config.history_path.resolve()} {config.truth.written}"
        kept = cache / "truth" / hashlib.sha256(os.fsencode(owner)).hexdigest()
        kept.mkdir(mode=0o700, parents=True, exist_ok=True)
        files = LogFiles(dict(zip(names, listing.files, strict=True)), kept)
        files.remove_other_copies()
    return files


def models_in_logs(config: Config, resume: Resume) -> list[str]:
    """List the values of `columns.model` in some logs."""
    with open_database() as db, Loader(config, db, Notes(), resume) as loader:
        return stacked_models(config, loader)


def logs_of(rows: Rows, coding: Coding, resume: Resume) -> Logs:
    staging = rows.staging
    (table,) = (binding.table for binding in rows.sample.models.values())
    night, cases = staging.night(resume.night), staging.cases
    version = staging.versions[0].name if staging.versions else "0"
    names = (*staging.versions[1].labels, MISSING_GROUP) if staging.versions else ()
    query = (
        f"SELECT {night} AS night, {staging.place(table)} >> {PART_SHIFT}, {version} AS version, "
        f"gap, sum({cases}) FROM {rows.everything} WHERE night NOTNULL GROUP BY ALL ORDER BY ALL"
    )
    files: dict[int, set[str]] = defaultdict(set)
    totals: dict[int, dict[int, Counter[int | None]]] = defaultdict(lambda: defaultdict(Counter))
    # A packed copy holds the night once its original is gone.
    contents = [(each.sha256, *partition_in(each.name)) for each in table.parts]
    alike: dict[tuple[str, ...], set[str]] = defaultdict(set)
    for each, content in zip(table.parts, contents, strict=True):
        alike[content].add(each.name)
    for day, part, code, gap, total in rows.db.rows(query):
        files[day] |= alike[contents[part]]
        totals[day][code][gap] += total
    for truth in {field.table for field in staging.shared["truth"]} - {table}:
        found = f"SELECT DISTINCT {night} AS night, {staging.place(truth)} >> {PART_SHIFT} AS part"
        for day, part in rows.db.rows(f"{found} FROM {rows.everything} WHERE night NOTNULL AND part NOTNULL"):
            files[day].add(truth.parts[part].name)
    nights = {
        date.fromordinal(day): NightRows(
            files=frozenset(files[day]),
            totals=_totals(sum(own.values(), Counter()), rows),
            versions={names[code]: _totals(each, rows) for code, each in sorted(own.items()) if names},
        )
        for day, own in totals.items()
    }
    labels = coding.codes if coding.labels.classes_in(coding.labels.truths) else resume.labels
    return Logs(nights, tuple(sorted(labels)), staging.day_first, all_cases(rows))


def _totals(by_gap: Counter[int | None], rows: Rows) -> RowTotals:
    gaps = [(gap, by_gap[index]) for index, gap in enumerate(rows.gaps) if by_gap[index]]
    return RowTotals(
        used=by_gap[None],
        pending=sum(total for gap, total in gaps if gap.is_pending),
        excluded=[Exclusion(reason=gap.reason, cases=total) for gap, total in gaps if not gap.is_pending],
    )
