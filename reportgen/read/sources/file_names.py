"""What a report calls each file. Reports get published, so they name no folder outside the config's."""

import hashlib
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path
from urllib.parse import unquote

from reportgen.config import Config, InputPath
from reportgen.errors import Problem, ReportgenError
from reportgen.read.notes import Undecided
from reportgen.read.sources.files import S3, Listing
from reportgen.read.sources.parts import Steps

SHEET = re.compile(r"(.*?)( \(sheet .*\))?", re.DOTALL)
TOOL_FOLDERS = ("_temporary", ".ipynb_checkpoints", "__MACOSX")  # which say nothing about the user


@dataclass(frozen=True)
class Names:
    whole: str
    of: dict[Steps, str]  # each file, and each thing that was passed over


def names_for(written: InputPath, listing: Listing[object], config: Config) -> Names:
    paths = [*(file.steps for file in listing.files), *listing.found.passed_over]
    if (inside := _inside(written, listing.folder, config)) is not None:
        names = {path: Path(inside, *path).as_posix() for path in paths}
        whole = names[paths[0]] if listing.is_one_file else Path(inside, *listing.pattern).as_posix()
        return Names(whole, names)
    places = list(dict.fromkeys(map(_place, [*config.data_files, written])))
    folder = f"(folder {places.index(_place(written)) + 1})"
    others = [file for file in config.data_files if _place(file) != _place(written)]
    if listing.is_one_file:
        (name,) = paths[0]
        is_shared = any(fnmatchcase(name, own := Path(o.written).name or "*") or name == own for o in others)
        return Names(name := f"{folder}/{name}" if is_shared else name, {paths[0]: name})
    numbers: dict[Steps, int] = {}

    def subfolder(path: Steps) -> str:
        if "=" in path[-1] or path[-1] in TOOL_FOLDERS:
            return path[-1]
        if config.report == "nightly":  # a log must keep its name while others come and go
            return f"(subfolder {hashlib.sha256(os.fsencode('/'.join(path))).hexdigest()[:10]})"
        return f"(subfolder {numbers.setdefault(path, len(numbers) + 1)})"

    names = {}
    for path in paths:
        steps = [subfolder(path[:end]) for end in range(1, len(path))]
        last = subfolder(path) if path in listing.found.folders else path[-1]
        names[path] = "/".join([*[folder] * bool(others), *steps, last])
    return Names("/".join([folder, *listing.pattern[-1:]]), names)


def partitions_of(written: InputPath, listing: Listing[object], file: Steps) -> dict[str, str]:
    """Spark and Hive move a column out of the files, into folder names such as site=north."""
    if listing.is_one_file:
        return {}
    above = Path(listing.folder).parts
    steps = (step.partition("=") for step in (*(above[-1:] if is_rooted(written) else above), *file[:-1]))
    return {key: unquote(value) for key, sign, value in steps if sign}


def partition_in(name: str) -> tuple[str, ...]:
    """Give the folders such as site=north in the report's name for a file."""
    return tuple(step for step in name.split("/")[:-1] if "=" in step)


def is_rooted(written: InputPath) -> bool:
    return Path(written.written).is_absolute() or written.written.startswith(("~/", S3))


def _inside(written: InputPath, folder: str, config: Config) -> Path | None:
    """Give a folder's path from the config's. One from `--set` is written from the working folder."""
    if is_rooted(written) or ".." in Path(written.written).parts:
        return None
    home, own = config.folder.resolve(), written.folder.resolve() / folder
    return own.relative_to(home) if own.is_relative_to(home) else None


def _place(written: InputPath) -> str:
    return written.written if written.written.startswith(S3) else os.path.realpath(written.path)


def point_to_files(error: ReportgenError, addresses: Mapping[str, str]) -> None:
    """An error is for the user alone, so it gives each file's path in place of the report's name for it."""
    hidden = {name: address for name, address in addresses.items() if name != address}
    if not hidden:
        return
    distinctive = [name for name in hidden if re.search(r"\w[./]|\(", name)]  # "data" is also a word
    choices = "|".join(map(re.escape, sorted(distinctive, key=len, reverse=True))) or "(?!)"
    mention = re.compile(rf"(?<![^\s'])({choices})(?![\w/-]|\.\w)")

    def in_text(text: str) -> str:
        return mention.sub(lambda found: hidden[found[1]], text)

    def in_place(name: str) -> str:
        found = SHEET.fullmatch(name)
        assert found
        return hidden.get(name) or hidden.get(found[1], found[1]) + (found[2] or "")

    error.problems = tuple(
        Problem(in_text(p.what), p.at and replace(p.at, file=in_place(p.at.file)), p.fix and in_text(p.fix))
        for p in error.problems
    )
    if isinstance(error, Undecided) and error.file:
        error.file = in_place(error.file)
