"""The parts of a folder or glob, read in as few scans as their layouts allow."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from reportgen import progress
from reportgen.config import Config
from reportgen.read.notes import Notes
from reportgen.read.sources.fetch import Fetched, Input, Opened, fetch, fetched_from, open_input
from reportgen.read.sources.formats import Format
from reportgen.read.sources.formats.batch import Scan
from reportgen.read.sources.source import Source
from reportgen.read.tables.database import Database
from reportgen.read.tables.table import Part

MOST_READ_APART = 8  # when a scan of so few fails, halving it again saves nothing


def fetch_all(files: Sequence[Input], config: Config, db: Database, notes: Notes) -> Iterator[Fetched | None]:
    if len(files) == 1:
        (file,) = files
        progress.doing(f"Reading {file.name}")
        # Parts are copied into one table, where their text could not be put back.
        yield fetch(file, config, db, notes, as_text=file.name != file.whole)
        return
    opened = []
    for number, file in enumerate(files, 1):
        progress.doing(f"Reading {file.name} ({number:,} of {len(files):,})")
        opened.append(open_input(file, config, db, notes))
    parts = _parts([each for each in opened if each])
    for each in opened:
        yield fetched_from(next(parts), each.sha256, each.unpacked_sha256, db) if each else None


def _parts(files: list[Opened]) -> Iterator[Part]:
    for kind, alike in groupby(files, lambda file: file.format):
        sources = [file.source for file in alike]
        for scan, run in groupby(zip(kind.scans(sources), sources, strict=True), lambda pair: pair[0]):
            yield from _read([source for _, source in run], scan, kind)


def _read(sources: list[Source], scan: Scan | None, kind: Format) -> Iterator[Part]:
    """Where a scan fails, narrow it down to the files that must be read, or explained, one by one."""
    progress.doing(f"Reading {sources[0].name}" + f" and {len(sources) - 1:,} more" * (len(sources) > 1))
    if scan and (parts := scan(sources)):
        yield from parts
    elif scan and len(sources) > MOST_READ_APART:
        half = len(sources) // 2
        yield from _read(sources[:half], scan, kind)
        yield from _read(sources[half:], scan, kind)
    else:
        yield from map(kind.read, sources)
