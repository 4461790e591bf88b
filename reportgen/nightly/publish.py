"""The report folder: each night under its date, the latest at the top, and an index of them all."""

import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import date
from pathlib import Path

from reportgen.config import Config
from reportgen.errors import Location, ReportgenError
from reportgen.folder import RESULTS, write_folder
from reportgen.render.nightly_pages import Entry, Pages, entry_of
from reportgen.results.document import Results
from reportgen.results.stored import load_results

INDEX, PAGE = "index.html", "report.html"
STATUS = ".reportgen-status.json"  # a night's line in the index, so that its results need not be opened
PAGES = (PAGE, "report.pdf", "report.md", "report.docx", RESULTS)
LINKS = re.compile(rb'(?<=<main>\n)(?:<nav class="nights".*?</nav>\n)?', re.DOTALL)


def publish(
    folder: Path,
    results: Results,
    files: Mapping[str, bytes],
    inputs: list[Path],
    looks_back: bool,
    config: Config,
) -> dict[str, bytes]:
    """The dated copy is finished first, so that at every moment one of the two is whole."""
    assert results.detail.nightly
    night, pages = results.detail.nightly.night, Pages(results)
    entry = entry_of(results)._replace(config=config.name, owner=_owner(folder, config))
    write_folder(folder / str(night), {**files, STATUS: _stored(entry)}, protect=inputs)
    addresses = _addresses(folder)
    entries = {day: _entry_in(folder / str(day)) for day in addresses}
    index = {INDEX: pages.index([(day, addresses[day], entries[day]) for day in reversed(addresses)])}
    if looks_back and max(addresses) > night and (folder / RESULTS).is_file():
        top, at_top = index, _night_in(folder)
        write_folder(folder, {RESULTS: (folder / RESULTS).read_bytes()} | index, protect=inputs)
    else:
        top, at_top = {**files, **index}, night
        write_folder(folder, top, protect=inputs)

    around = _neighbours(addresses)
    if at_top in around:
        _link(folder, pages.links("", *around[at_top]), {})
    for day, (before, after) in around.items():
        if entries[day].links != [before, after]:
            status = {STATUS: _stored(entries[day]._replace(links=[before, after]))}
            _link(folder / str(day), pages.links("../", before, after), status)
    return top | {f"{night}/{name}": content for name, content in files.items()}


def refuse_others_folder(folder: Path, config: Config) -> None:
    """Refuse a folder whose latest night is another config's, while that and its history still exist."""
    latest = max(_addresses(folder), default=None)
    theirs, ours = _entry_in(folder / str(latest)).owner if latest else (), _owner(folder, config)
    others = [(folder / a).resolve() for a, b in zip(theirs, ours, strict=False) if a != b]
    if len(others) == 2 and all(path.is_file() for path in others):
        what = f"this folder holds the nightly reports of {others[0]}, which this run would overwrite"
        fix = "give this config a folder of its own, with `output: {dir: reports}` or --out"
        raise ReportgenError(what, Location(str(folder)), fix)


def _owner(folder: Path, config: Config) -> list[str]:
    """The paths are relative, so that they hold when everything moves together."""
    paths = (config.file, config.history_path) if config.file else ()
    with suppress(ValueError):  # on another drive
        return [Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix() for path in paths]
    return []


def last_reported(folder: Path, config_name: str) -> date | None:
    """Find the latest night that this config has reported on there. An older report names no config."""
    places = [folder / str(day) for day in reversed(_addresses(folder))]
    own = [place for place in places if _entry_in(place).config in ("", config_name)]
    if not places and (folder / INDEX).is_file():  # the dated copies have been cleared away
        own = [folder]
    return next(filter(None, map(_night_in, own)), None)


def _addresses(folder: Path) -> dict[date, str]:
    """Find each night's report, the earliest first."""
    found = {}
    for kept in sorted(folder.glob("????-??-??")):
        with suppress(ValueError):
            if page := next((name for name in PAGES if (kept / name).is_file()), None):
                found[date.fromisoformat(kept.name)] = f"{kept.name}/{page}"
    return found


def _neighbours(addresses: Mapping[date, str]) -> dict[date, tuple[str, str]]:
    padded = ["", *addresses.values(), ""]
    return {day: (padded[place], padded[place + 2]) for place, day in enumerate(addresses)}


def _link(folder: Path, links: bytes, status: Mapping[str, bytes]) -> None:
    """Put links at the top of a night's web page, if it has one that is writable and not edited by hand."""
    with suppress(OSError, ReportgenError):
        page = LINKS.sub(lambda _: links, (folder / PAGE).read_bytes(), count=1)
        write_folder(folder, {RESULTS: (folder / RESULTS).read_bytes(), PAGE: page, **status})


def _night_in(folder: Path) -> date | None:
    with suppress(ReportgenError):
        if nightly := load_results(folder / RESULTS).detail.nightly:
            return nightly.night
    return None


def _entry_in(folder: Path) -> Entry:
    try:
        return Entry(**json.loads((folder / STATUS).read_bytes()))
    except (OSError, ValueError, TypeError):
        return Entry("", "")


def _stored(entry: Entry) -> bytes:
    return json.dumps(entry._asdict(), ensure_ascii=False).encode()
