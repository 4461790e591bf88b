"""Objects in S3. Credentials and the endpoint come from wherever the AWS tools look, never the config."""

import glob
import posixpath
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reportgen import preload
from reportgen.errors import Location, MachineError, ReportgenError
from reportgen.read.files import S3, NoData, is_part, within_limit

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


def objects_of(url: str, at: Location) -> dict[str, S3Object]:
    """An object, a folder or a glob, named as the same files would be under an absolute path."""
    path = url.removeprefix(S3).rstrip("/")
    bucket, _, inside = path.partition("/")
    if not bucket or glob.escape(bucket) != bucket:
        raise ReportgenError(f"{url} names no one bucket", at, "write it as s3://BUCKET/KEY")
    with _bucket(url, at) as s3:
        try:
            kind = s3.info(path)["type"] if inside else "directory"
        except FileNotFoundError:
            kind = None
        if kind == "file":
            return {posixpath.basename(path): S3Object(path)}
        if kind:
            top = posixpath.dirname(path)
            keys = [key for key in _files(s3.find(path, detail=True)) if is_part(Path(key[len(path) + 1 :]))]
        else:
            keys = _files(s3.glob(path, detail=True))
            if not posixpath.basename(path).startswith(("_", ".")):
                keys = [key for key in keys if is_part(Path(posixpath.basename(key)))]
            top = posixpath.commonpath([posixpath.dirname(key) for key in keys] or [""])
    if not keys:
        raise NoData(f"there are no data files at {url}", at, "check the address")
    return within_limit({key.removeprefix(f"{top}/"): S3Object(key) for key in keys}, url, at)


def _files(listing: dict[str, dict[str, Any]]) -> list[str]:
    """Consoles make an empty object to stand for a folder."""
    return [key for key, entry in listing.items() if entry["type"] == "file" and not key.endswith("/")]


@contextmanager
def _bucket(url: str, at: Location) -> Iterator[Any]:
    preload.wait()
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
