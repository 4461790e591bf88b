"""Which files a folder or glob holds: one rule for a disk and for S3."""

import glob
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cache
from pathlib import PurePath
from typing import Literal, Protocol

from reportgen.errors import Location, ReportgenError
from reportgen.read.limits import MAX_PARTS
from reportgen.read.sources.strays import is_hidden, is_marker, is_never_data, may_be_prose

Steps = tuple[str, ...]  # a path below the folder in which the search starts
Kind = Literal["file", "folder", "broken"]

HIDDEN = "a name that starts with . or _ marks hidden or unfinished files"
NO_TABLE = "it holds no table"
LINKED = "a link makes it a second way to the same files"
NOT_ENTERED = "the glob names files, and does not enter folders"
ROTATED = re.compile(r"(.*\.log)(?:\.(\d{1,3})|([-._]\d[-\d_T]{3,}))?(?:\.gz)?")


class Store(Protocol):
    """A disk or a bucket, seen from the folder in which the search starts."""

    def names(self, folder: Steps) -> list[str]: ...

    def kind(self, path: Steps) -> Kind | None: ...

    def real(self, path: Steps) -> PurePath:
        """The whole path, with every link followed."""

    def holds(self, folder: PurePath, name: str) -> list[str] | None:
        """The names in a subfolder of a `real` folder, if there is one that may be listed."""

    def start(self, file: Steps) -> bytes: ...

    def address(self, path: Steps) -> str:
        """The path as the user would write it."""


@dataclass
class Found:
    parts: list[Steps] = field(default_factory=list)
    passed_over: dict[Steps, str] = field(default_factory=dict)  # with the reason
    folders: frozenset[Steps] = frozenset()  # among those passed over


def split_glob(steps: Sequence[str]) -> tuple[Steps, Steps]:
    """The folder that is written out, and the pattern below it."""
    first = next((n for n, step in enumerate(steps) if glob.escape(step) != step), len(steps))
    return tuple(steps[:first]), tuple(steps[first:])


def find_parts(store: Store, pattern: Steps, is_table: Callable[[bytes], bool], at: Location) -> Found:
    """With no pattern, the whole folder is searched."""
    found, top = Found(), store.real(())
    real = {file: store.real(file) for file in _matches(store, (), pattern or ("**",), found, (top,))}
    read: set[PurePath] = set()
    # A file goes by its own name rather than by a link's.
    for file in sorted(real, key=lambda file: (real[file] != top.joinpath(*file), file)):
        if is_never_data(file[-1]):
            found.passed_over[file] = NO_TABLE
        elif store.kind(file) == "broken":
            what = f"{store.address(file)} is a broken link, or not an ordinary file"
            raise ReportgenError(what, at, "restore it or remove it, or use a glob that leaves it out")
        elif real[file] in read:
            found.passed_over[file] = LINKED
        elif may_be_prose(file[-1]) and not is_table(store.start(file)):
            found.passed_over[file] = NO_TABLE
        else:
            read.add(real[file])
            found.parts.append(file)
    whole = store.address(pattern)
    _refuse_versioned_tables(store, {part: real[part] for part in found.parts}, whole, at)
    if len(found.parts) > MAX_PARTS:
        what = f"{whole} has {len(found.parts):,} files, and the limit is {MAX_PARTS:,}"
        raise ReportgenError(what, at, "write fewer, larger parts")
    found.parts.sort(key=_oldest_first)
    found.passed_over = {p: why for p, why in sorted(found.passed_over.items()) if not is_marker(p[-1])}
    found.folders = frozenset(path for path in found.passed_over if store.kind(path) != "file")
    return found


def _matches(
    store: Store, folder: Steps, pattern: Steps, found: Found, entered: tuple[PurePath, ...]
) -> Iterator[Steps]:
    step, rest = pattern[0], pattern[1:]
    is_wild = glob.escape(step) != step
    if step == "**":
        yield from _matches(store, folder, rest or ("*",), found, entered)
    names = [name for name in store.names(folder) if fnmatchcase(name, step)] if is_wild else [step]
    for name in names:
        path = (*folder, name)
        kind, below = store.kind(path), pattern if step == "**" else rest
        if kind is None or (below and kind == "file"):
            continue
        if is_wild and is_hidden(name) and name[0] != step[0]:
            found.passed_over[path] = HIDDEN
        elif kind == "broken" or not below:
            # A broken link may have led to a folder of parts.
            if kind != "folder":
                yield path
            else:
                found.passed_over[path] = NOT_ENTERED
        elif is_wild and any(outer.is_relative_to(store.real(path)) for outer in entered):
            found.passed_over[path] = LINKED
        else:
            if found.passed_over.get(path) == NOT_ENTERED:  # a ** enters it after all
                del found.passed_over[path]
            yield from _matches(store, path, below, found, (*entered, store.real(path)))


def _oldest_first(file: Steps) -> tuple[str, bool, int, str]:
    """Sort by name, except that p.log.2 comes before p.log.1, and the live p.log last."""
    name = "/".join(file)
    if log := ROTATED.fullmatch(name):
        return log[1], not (log[2] or log[3]), -int(log[2] or 0), name
    return name, False, 0, name


def _refuse_versioned_tables(store: Store, parts: dict[Steps, PurePath], whole: str, at: Location) -> None:
    """Only such a table's own log says which of its files are current, even for one partition."""

    @cache
    def format_of(folder: PurePath) -> str | None:
        if store.holds(folder, "_delta_log") is not None:
            return "a Delta"
        if store.holds(folder, ".hoodie") is not None:
            return "a Hudi"
        if any(".metadata.json" in name for name in store.holds(folder, "metadata") or ()):
            return "an Iceberg"
        if any(re.fullmatch(r"snapshot-\d+", name) for name in store.holds(folder, "snapshot") or ()):
            return "a Paimon"
        return None if folder.parent == folder else format_of(folder.parent)

    for part, real in parts.items():
        if part[-1].endswith((".parquet", ".orc", ".avro")) and (kind := format_of(real.parent)):
            what = f"{whole} reads from {kind} table, whose files also hold deleted and replaced rows"
            raise ReportgenError(what, at, "export the table's current rows as plain Parquet or CSV")
