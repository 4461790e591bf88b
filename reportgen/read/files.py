"""From a path, folder or glob in the config to the files that it names."""

import glob
import os
from pathlib import Path
from typing import TypeVar

from reportgen.config import InputPath
from reportgen.errors import Location, ReportgenError, did_you_mean
from reportgen.read.limits import MAX_PARTS

# What is left beside the parts of an export.
NOT_DATA = (".crc", ".md", ".yaml", ".yml", ".log", ".html", ".pdf", ".png", ".py", ".ipynb")
S3 = "s3://"

Place = TypeVar("Place")


class NoData(ReportgenError):
    """No file, or no row. For a nightly report that is news, not a mistake."""


def public_name(written: InputPath) -> str:
    """Reports get published, so a path from the root or the home folder is cut to its last step."""
    text = written.written
    return Path(text).name if Path(text).is_absolute() or text.startswith(("~", S3)) else text


def files_of(written: InputPath, at: Location) -> dict[str, Path]:
    """Each file, by the name that is shown for it."""
    path, name = written.path, public_name(written)
    try:
        if path.is_file():
            return {name: path}
        if path.is_dir():
            found = [file for file in path.rglob("*") if is_part(file.relative_to(path)) and file.is_file()]
            named = {(Path(name) / file.relative_to(path)).as_posix(): file for file in found}
        else:
            named = _matches(written)
        if not named:
            raise _nothing_there(written, at)
    except OSError as error:
        raise ReportgenError(f"cannot open {name}: {error.strerror}", at, "check the path") from error
    return within_limit(named, name, at)


def within_limit(named: dict[str, Place], name: str, at: Location) -> dict[str, Place]:
    if len(named) > MAX_PARTS:
        what = f"{name} has {len(named):,} files, and the limit is {MAX_PARTS:,}"
        raise ReportgenError(what, at, "write fewer, larger parts")
    return dict(sorted(named.items()))


def is_part(path: Path) -> bool:
    hidden = any(step.startswith((".", "_", "~$")) for step in path.parts)
    return not hidden and path.suffix.lower() not in NOT_DATA


def _matches(written: InputPath) -> dict[str, Path]:
    pattern = written.written if not written.written.startswith("~/") else str(written.path)
    # Path.glob takes no absolute pattern.
    names = glob.glob(pattern, root_dir=written.folder, recursive=True)  # noqa: PTH207
    names = [name for name in names if (written.folder / name).is_file()]
    if not Path(pattern).name.startswith(("_", ".")):
        names = [name for name in names if is_part(Path(Path(name).name))]
    if names and Path(pattern).is_absolute():
        top = os.path.commonpath([Path(name).parent for name in names])
        return {Path(name).relative_to(top).as_posix(): Path(name) for name in names}
    return {name: written.folder / name for name in names}


def _nothing_there(written: InputPath, at: Location) -> ReportgenError:
    path, text = written.path, written.written
    if "://" in text:
        return ReportgenError(f"{text} is not a local file", at, "download it, and give its path")
    if path.is_dir():
        return NoData(f"the folder {text} holds no data files", at, "check that they were written")
    if path.exists():
        return ReportgenError(f"{text} is not an ordinary file", at, "save the data to a file")
    beside = [str(Path(text).parent / file.name) for file in path.parent.glob("*")]
    fix = did_you_mean(text, beside, f"check the path; it is read from the folder {written.folder.resolve()}")
    what = f"no file matches {text}" if glob.escape(text) != text else f"there is no file {text}"
    return NoData(what, at, fix)
