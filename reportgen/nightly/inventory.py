"""Which log files are new. One is known by its contents, so renaming or touching it changes nothing."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

from reportgen.errors import Location, ReportgenError
from reportgen.nightly.memory import SeenFile

CHUNK = 2**22


def survey(paths: Mapping[str, Path], before: Mapping[str, SeenFile]) -> dict[str, SeenFile]:
    """A file is opened only if its size or time has changed. Empty ones are left out."""
    nights_by_digest = {seen.sha256: seen.nights for seen in before.values()}
    found = {}
    for name, path in paths.items():
        try:
            status, seen = path.stat(), before.get(name)
            if seen is None or (seen.size, seen.modified) != (status.st_size, status.st_mtime_ns):
                digest = _digest(path, status.st_size)
                nights = nights_by_digest.get(digest, [])
                seen = SeenFile(
                    size=status.st_size, modified=status.st_mtime_ns, sha256=digest, nights=nights
                )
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
    first = {seen.sha256: name for name, seen in reversed(list(files.items()))}
    return {name: seen for name, seen in files.items() if first[seen.sha256] == name}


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
