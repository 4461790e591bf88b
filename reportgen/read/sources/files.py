"""From a path, folder or glob in the config to the files that it names."""

import glob
import os
import stat
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import Generic, TypeVar

from reportgen.config import InputPath
from reportgen.errors import Location, ReportgenError, did_you_mean
from reportgen.read.notes import some
from reportgen.read.sources.parts import Found, Kind, Steps, find_parts, split_glob
from reportgen.read.sources.strays import START_BYTES

S3 = "s3://"

Stamp = tuple[int, int | str]  # the size, and the time of change in nanoseconds or the ETag
Place = TypeVar("Place", covariant=True)


class NoData(ReportgenError):
    """No file, or no row. For a nightly report that is news, not a mistake."""


@dataclass(frozen=True)
class File(Generic[Place]):
    steps: Steps  # below the listing's folder
    kept_at: Place
    version: Stamp | None  # differs once the file has changed


@dataclass(frozen=True)
class Listing(Generic[Place]):
    folder: str  # as written, up to the file's name or the first wildcard
    files: list[File[Place]]
    is_one_file: bool = False
    pattern: Steps = ()
    found: Found = field(default_factory=Found)

    def address(self, steps: Steps) -> str:
        return address_in(self.folder, steps)


def address_in(folder: str, steps: Steps) -> str:
    return "/".join([folder, *steps]) if folder.startswith(S3) else Path(folder, *steps).as_posix()


def files_of(written: InputPath, is_table: Callable[[bytes], bool], at: Location) -> Listing[Path]:
    path, text = written.path, Path(written.written)
    try:
        if path.is_file():
            return Listing(str(text.parent), [_file((text.name,), path)], is_one_file=True)
        steps, pattern = (text.parts, ()) if path.is_dir() else split_glob(text.parts)
        disk = _Disk(path.parents[len(pattern) - 1] if pattern else path, str(Path(*steps)))
        if not disk.top.is_dir():
            raise _nothing_there(written, at)
        found = find_parts(disk, pattern, is_table, at)
        if not found.parts:
            raise _nothing_there(written, at, passed_over_in(disk.written, found.passed_over))
        files = [_file(part, disk.top.joinpath(*part)) for part in found.parts]
    except OSError as error:
        fix = "check the path and its permissions, or use a glob that leaves it out"
        raise ReportgenError(f"cannot open {error.filename or text}: {error.strerror}", at, fix) from error
    return Listing(disk.written, files, False, pattern, found)


def passed_over_in(folder: str, passed_over: dict[Steps, str]) -> str:
    """Give the end of a sentence which says that there are no data files."""
    return f"; passed over: {some(address_in(folder, path) for path in passed_over)}" * bool(passed_over)


def _file(steps: Steps, path: Path) -> File[Path]:
    try:
        status = path.stat()
    except FileNotFoundError:  # rotated away a moment ago, which whoever opens it will find
        return File(steps, path, None)
    return File(steps, path, (status.st_size, status.st_mtime_ns))


@dataclass(frozen=True)
class _Disk:
    top: Path
    written: str

    def names(self, folder: Steps) -> list[str]:
        return sorted(entry.name for entry in self.top.joinpath(*folder).iterdir())

    def kind(self, path: Steps) -> Kind | None:
        place = self.top.joinpath(*path)
        try:
            mode = place.stat().st_mode
        except PermissionError:
            raise
        except OSError:
            return "broken" if place.is_symlink() else None
        return "file" if stat.S_ISREG(mode) else "folder" if stat.S_ISDIR(mode) else "broken"

    def real(self, path: Steps) -> PurePath:
        return Path(os.path.realpath(self.top.joinpath(*path)))  # `resolve` raises on a loop

    def holds(self, folder: PurePath, name: str) -> list[str] | None:
        try:
            return [entry.name for entry in Path(folder, name).iterdir()]
        except OSError:
            return [] if os.path.isdir(folder / name) else None  # noqa: PTH112 (Path's raises if forbidden)

    def start(self, file: Steps) -> bytes:
        with self.top.joinpath(*file).open("rb") as opened:
            return opened.read(START_BYTES)

    def address(self, path: Steps) -> str:
        return address_in(self.written, path)


def _nothing_there(written: InputPath, at: Location, passed_over: str = "") -> ReportgenError:
    path, text = written.path, written.written
    if "://" in text:
        return ReportgenError(f"{text} is not a local file", at, "download it, and give its path")
    if path.is_dir():
        what = f"the folder {text} holds no data files{passed_over}"
        return NoData(what, at, "check that they were written")
    if path.exists():
        return ReportgenError(f"{text} is not an ordinary file", at, "save the data to a file")
    beside = [str(Path(text).parent / file.name) for file in path.parent.glob("*")]
    fix = did_you_mean(text, beside, f"check the path; it is read from the folder {written.folder.resolve()}")
    what = f"no file matches {text}" if glob.escape(text) != text else f"there is no file {text}"
    return NoData(what + passed_over, at, fix)
