"""Which log files are new. One is known by its contents, so renaming or touching it changes nothing."""

import gzip
import hashlib
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from io import BufferedIOBase
from itertools import islice
from pathlib import Path, PurePosixPath

from reportgen.errors import Location, ReportgenError
from reportgen.nightly.history.memory import SeenFile
from reportgen.read import LogFiles
from reportgen.read.sources.file_names import partition_in
from reportgen.results.provenance import SourceFile

CHUNK = 2**22
GZIP = b"\x1f\x8b"
HEAD = 2**12
FEWEST_LINES = 10  # two files may begin with fewer of the same lines by chance
UNREADABLE = (OSError, EOFError, zlib.error)  # reading the file for its rows says what is wrong


def identity(name: str, seen: SeenFile) -> tuple[str, ...]:
    """A folder such as site=north is part of each row, so equal bytes in two partitions are two logs."""
    return seen.sha256, *partition_in(name)


def survey(paths: LogFiles, before: Mapping[str, SeenFile]) -> dict[str, SeenFile]:
    """A file is opened only if its size or time has changed. Empty ones are left out."""
    nights_in = {identity(name, seen): seen.nights for name, seen in before.items()}
    found = {}
    for name, (size, modified) in paths.stamps.items():
        try:
            seen = before.get(name)
            if seen is None or (seen.size, seen.modified) != (size, modified):
                seen = SeenFile(size=size, modified=modified, sha256=_digest(paths[name], size))
                seen = seen.model_copy(update={"nights": nights_in.get(identity(name, seen), [])})
        except FileNotFoundError:
            continue  # rotated away a moment ago
        except OSError as error:
            raise ReportgenError(
                f"cannot open it: {error.strerror}", Location(name), "check its permissions"
            ) from None
        if seen.size:
            found[name] = seen
    return found


def without_copies(files: Mapping[str, SeenFile]) -> dict[str, SeenFile]:
    first = {identity(name, seen): name for name, seen in reversed(list(files.items()))}
    return {name: seen for name, seen in files.items() if first[identity(name, seen)] == name}


def rotated_copies(paths: Mapping[str, Path]) -> dict[str, str]:
    """Find each log that is another one packed, or the start of another, with the name of that other."""
    heads = []
    for name, path in paths.items():
        with suppress(*UNREADABLE), unpacked(path) as file:
            heads.append((partition_in(name), file.read(HEAD), name))
    heads.sort()
    copies: dict[str, str] = {}
    for index, (partition, head, name) in enumerate(heads):
        lines = head.splitlines()
        is_telling = len(set(lines)) >= (min(FEWEST_LINES, len(lines)) if len(head) == HEAD else FEWEST_LINES)
        for other_partition, other_head, other in islice(heads, index + 1, None):
            is_alike = other_head.startswith(head) if is_telling else other_head == head
            if name in copies or other_partition != partition or not is_alike:
                break
            if other not in copies and _begins_with(paths[name], paths[other]):
                copies[other] = name
            elif other not in copies and _begins_with(paths[other], paths[name]):
                copies[name] = other
    for name in copies:
        while copies[name] in copies:
            copies[name] = copies[copies[name]]
    return copies


def _begins_with(path: Path, start: Path) -> bool:
    with suppress(*UNREADABLE), unpacked(path) as whole, unpacked(start) as part:
        return all(whole.read(len(chunk)) == chunk for chunk in iter(lambda: part.read(CHUNK), b""))
    return False


class Survivors:
    """Which files that were counted are still there, though renamed, packed or added to."""

    def __init__(self, paths: Iterable[LogFiles], files: Mapping[str, SeenFile]) -> None:
        self._holders = {name: holder for holder in paths for name in holder}
        self._digests = {seen.sha256 for seen in files.values()}
        self._starts: dict[tuple[str, int], set[str]] = {}

    def hold(self, counted: Iterable[SourceFile], read: Iterable[SourceFile]) -> bool:
        """Each is looked for under its own name, and among the files that were `read` for its night."""
        names = {file.name for file in read}
        return all(file.sha256 in self._digests or self._is_start_of(file, names) for file in counted)

    def _is_start_of(self, file: SourceFile, names: set[str]) -> bool:
        own = PurePosixPath(file.name).name
        for name in (name for name in self._holders if name in names or PurePosixPath(name).name == own):
            if (name, file.rows) not in self._starts:
                self._starts[name, file.rows] = _digests_of_start(self._holders[name][name], file.rows)
            if file.sha256 in self._starts[name, file.rows]:
                return True
        return False


def _digests_of_start(path: Path, rows: int) -> set[str]:
    """Hash the file as it was at that many rows: with a header or not, and its last line ended or not."""
    digests, digest = set(), hashlib.sha256()
    with suppress(*UNREADABLE), unpacked(path) as file:
        for number, line in enumerate(islice(file, rows + 1), 1):
            if number >= rows:
                unended = digest.copy()
                unended.update(line.rstrip(b"\r\n"))
                digests.add(unended.hexdigest())
            digest.update(line)
            if number >= rows:
                digests.add(digest.hexdigest())
    return digests


@contextmanager
def unpacked(path: Path) -> Iterator[BufferedIOBase]:
    with path.open("rb") as file:
        yield gzip.GzipFile(fileobj=file) if file.peek(2).startswith(GZIP) else file


def only_grew(paths: Mapping[str, Path], now: Mapping[str, SeenFile], before: Mapping[str, SeenFile]) -> bool:
    """Whether rows were only added, in new files or at the end of old ones, so that none was corrected."""
    return all(
        now[name].sha256 == seen.sha256 or _digest(paths[name], seen.size) == seen.sha256
        for name, seen in before.items()
        if name in now
    )


def _digest(path: Path, size: int) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while size > 0 and (chunk := file.read(min(size, CHUNK))):
            digest.update(chunk)
            size -= len(chunk)
    return digest.hexdigest()
