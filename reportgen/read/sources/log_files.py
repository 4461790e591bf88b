"""The files of a nightly run by name, on a disk or in S3."""

import hashlib
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from reportgen.errors import Location
from reportgen.read.sources.files import File, Stamp
from reportgen.read.sources.s3 import S3Object


class LogFiles(Mapping[str, Path]):
    """Gives a local path for each name. An object is downloaded only when its path is asked for."""

    def __init__(self, files: Mapping[str, File[Path | S3Object]], downloads: Path) -> None:
        # A file without a version was rotated away a moment ago.
        self.stamps: dict[str, Stamp] = {name: file.version for name, file in files.items() if file.version}
        self._files, self._downloads = files, downloads

    def __getitem__(self, name: str) -> Path:
        place = self._files[name].kept_at
        if isinstance(place, Path):
            return place
        copy = self._copy_of(name)
        if not copy.exists():
            unfinished = copy.with_suffix(f".{os.getpid()}.part")
            place.download(unfinished, Location(name))
            unfinished.replace(copy)
        return copy

    def __iter__(self) -> Iterator[str]:
        return iter(self.stamps)

    def __len__(self) -> int:
        return len(self.stamps)

    def downloaded(self, names: Iterable[str]) -> dict[str, Path]:
        """Give the copies of those that are objects, by key."""
        places = ((self._files[name].kept_at, name) for name in names)
        return {place.key: self[name] for place, name in places if isinstance(place, S3Object)}

    def remove_other_copies(self) -> None:
        """Remove the downloads of objects that have changed or gone."""
        for stale in set(self._downloads.iterdir()) - set(map(self._copy_of, self)):
            stale.unlink(missing_ok=True)

    def _copy_of(self, name: str) -> Path:
        file = self._files[name]
        return self._downloads / hashlib.sha256(repr((file.kept_at, file.version)).encode()).hexdigest()
