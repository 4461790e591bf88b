"""The report folder: each night under its date, the latest at the top, and an index of them all."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import date
from pathlib import Path

from reportgen.folder import RESULTS, write_folder
from reportgen.render.nightly_pages import Entry, entry_of, index_page
from reportgen.results.document import Results

INDEX = "index.html"
STATUS = ".reportgen-status.json"  # a night's line in the index, so that its results need not be opened
PAGES = ("report.html", "report.pdf", "report.md", "report.docx", RESULTS)


def publish(
    folder: Path, results: Results, files: Mapping[str, bytes], inputs: list[Path], looks_back: bool
) -> dict[str, bytes]:
    """The dated copy is finished first, so that at every moment one of the two is whole."""
    assert results.detail.nightly
    night = str(results.detail.nightly.night)
    status = json.dumps(entry_of(results)._asdict(), ensure_ascii=False).encode()
    write_folder(folder / night, {**files, STATUS: status}, protect=inputs)
    entries = list(_entries(folder))
    index = {INDEX: index_page(results, entries)}
    dated = {f"{night}/{name}": content for name, content in files.items()}
    if looks_back and str(entries[0][0]) > night and (folder / RESULTS).is_file():
        write_folder(folder, {RESULTS: (folder / RESULTS).read_bytes()} | index, protect=inputs)
        return dated | index
    write_folder(folder, {**files, **index}, protect=inputs)
    return {**files, **index, **dated}


def _entries(folder: Path) -> Iterator[tuple[date, str, Entry]]:
    for kept in sorted(folder.glob("????-??-??"), reverse=True):
        page = next((name for name in PAGES if (kept / name).is_file()), None)
        entry = Entry("", "")
        with suppress(OSError, ValueError, TypeError):
            entry = Entry(**json.loads((kept / STATUS).read_bytes()))
        with suppress(ValueError):
            if page:
                yield date.fromisoformat(kept.name), f"{kept.name}/{page}", entry
