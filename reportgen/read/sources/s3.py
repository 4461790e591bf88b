"""Objects in S3. Credentials and the endpoint come from wherever the AWS tools look, never the config."""

import glob
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePath, PurePosixPath
from typing import Any

from reportgen.errors import Location, MachineError, ReportgenError
from reportgen.read.sources.files import S3, File, Listing, NoData, Stamp, address_in, passed_over_in
from reportgen.read.sources.parts import Kind, Steps, find_parts, split_glob
from reportgen.read.sources.strays import START_BYTES

BLOCK_BYTES = 32 * 2**20


@dataclass(frozen=True)
class S3Object:
    key: str  # from the bucket's name on

    def download(self, to: Path, at: Location) -> None:
        with (
            _bucket(S3 + self.key, at) as s3,
            s3.open(self.key, cache_type="none") as original,
            to.open("wb") as copy,
        ):
            shutil.copyfileobj(original, copy, BLOCK_BYTES)


def objects_of(url: str, is_table: Callable[[bytes], bool], at: Location) -> Listing[S3Object]:
    """List an object, a folder or a glob."""
    path = url.removeprefix(S3).rstrip("/")
    bucket, _, inside = path.partition("/")
    if not bucket or glob.escape(bucket) != bucket:
        raise ReportgenError(f"{url} names no one bucket", at, "write it as s3://BUCKET/KEY")
    with _bucket(url, at) as s3:
        try:
            entry = s3.info(path) if inside else {"type": "directory"}
        except FileNotFoundError:
            entry = None
        if entry and entry["type"] == "file":
            folder, _, name = path.rpartition("/")
            return Listing(S3 + folder, [File((name,), S3Object(path), _version(entry))], is_one_file=True)
        steps, pattern = (path.split("/"), ()) if entry else split_glob(path.split("/"))
        prefix = _Prefix(s3, "/".join(steps), pattern)
        found = find_parts(prefix, pattern, is_table, at)
    if not found.parts:
        what = f"there are no data files at {url}{passed_over_in(S3 + prefix.top, found.passed_over)}"
        raise NoData(what, at, "check the address")
    files = [File(part, S3Object(prefix.key(part)), _version(prefix.files[part])) for part in found.parts]
    return Listing(S3 + prefix.top, files, False, pattern, found)


def _version(entry: dict[str, Any]) -> Stamp:
    return entry["size"], entry.get("ETag", "")


class _Prefix:
    """The objects under a prefix as a tree of folders, from one listing."""

    def __init__(self, s3: Any, top: str, pattern: Steps) -> None:
        self._s3, self.top = s3, top
        self.files: dict[Steps, dict[str, Any]] = {}
        self._folders: dict[Steps, set[str]] = {(): set()}
        # A pattern for one folder's files needs no listing of all that lies below it.
        self._is_whole = len(pattern) != 1 or pattern == ("**",)
        entries = s3.find(top, detail=True).values() if self._is_whole else s3.ls(top, detail=True)
        for entry in entries:
            path = tuple(entry["name"][len(top) + 1 :].split("/"))
            for depth, name in enumerate(path):
                self._folders.setdefault(path[:depth], set()).add(name)
            if entry["type"] != "file":
                self._folders.setdefault(path, set())
            elif path[-1]:  # consoles make an empty object to stand for a folder
                self.files[path] = entry

    def key(self, path: Steps) -> str:
        return "/".join([self.top, *path])

    def names(self, folder: Steps) -> list[str]:
        return sorted(self._folders[folder] - {""})

    def kind(self, path: Steps) -> Kind | None:
        return "folder" if path in self._folders else "file" if path in self.files else None

    def real(self, path: Steps) -> PurePath:
        return PurePosixPath(self.key(path))

    def holds(self, folder: PurePath, name: str) -> list[str] | None:
        if folder.is_relative_to(self.top):
            path = (*folder.relative_to(self.top).parts, name)
            if path not in self._folders:
                return None
            if self._is_whole:
                return self.names(path)
        try:
            keys = self._s3.ls(f"{folder}/{name}") if folder.parts else []
        except (FileNotFoundError, PermissionError):  # credentials are often for one prefix alone
            return None
        return [key.rpartition("/")[2] for key in keys] or None

    def start(self, file: Steps) -> bytes:
        end = min(self.files[file]["size"], START_BYTES)
        return bytes(self._s3.cat_file(self.key(file), start=0, end=end)) if end else b""

    def address(self, path: Steps) -> str:
        return address_in(S3 + self.top, path)


@contextmanager
def _bucket(url: str, at: Location) -> Iterator[Any]:
    try:
        import fsspec
        from botocore import exceptions  # type: ignore[import-untyped]

        s3 = fsspec.filesystem("s3")
    except ImportError as error:
        raise MachineError(f"{url} needs s3fs, which is not installed", "run `pip install s3fs`") from error
    s3.invalidate_cache()  # a long-lived process must see new parts
    try:
        yield s3
    except FileNotFoundError as error:
        raise NoData(f"there is nothing at {url}", at, "check the address") from error
    except (PermissionError, exceptions.NoCredentialsError) as error:
        fix = "give credentials as for the AWS tools, such as AWS_PROFILE, and check what they may read"
        raise ReportgenError(f"cannot open {url}: {error}", at, fix) from error
    except (OSError, exceptions.BotoCoreError, exceptions.ClientError) as error:
        fix = "check the network, AWS_ENDPOINT_URL if the store is not Amazon's, and the room in TMPDIR"
        raise MachineError(f"cannot fetch {url}: {error}", fix) from error
