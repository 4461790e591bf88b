"""Private temporary folders. If a run is killed before it removes its own, the next run does.

A folder's owner holds a lock on the claim file inside it, and the system drops a lock when its process dies.
"""

import os
import platform
import shutil
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import gettempdir, mkdtemp

from filelock import lock_descriptor

PREFIX, CLAIM, CONTENTS = "reportgen-", "claim", "contents"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Yield an empty folder that only this user can open, and remove it afterwards."""
    for other in Path(gettempdir()).glob(f"{PREFIX}*"):
        with suppress(OSError):
            if _is_abandoned(other):
                _remove(other)
    folder = Path(mkdtemp(prefix=PREFIX))
    try:
        with (folder / CLAIM).open("xb", buffering=0) as claim:
            # Where the file system has no locks, the claim stays empty and no other run touches the folder.
            with suppress(OSError):
                if lock_descriptor(claim.fileno(), blocking=False):
                    claim.write(_claim_to(folder))
            (folder / CONTENTS).mkdir(mode=0o700)
            yield folder / CONTENTS
    finally:
        _remove(folder)


def _claim_to(folder: Path) -> bytes:
    """Name the machine too, since a lock on a shared disk may not be seen from another one."""
    return os.fsencode(f"{folder.name} holds the temporary files of a reportgen run on {platform.node()}\n")


def _is_abandoned(folder: Path) -> bool:
    status = folder.lstat()
    is_ours = stat.S_ISDIR(status.st_mode) and (sys.platform == "win32" or status.st_uid == os.geteuid())
    if not is_ours or not (folder / CLAIM).is_file():
        return False
    expected = _claim_to(folder)
    with (folder / CLAIM).open("r+b") as claim:
        return claim.read(len(expected) + 1) == expected and lock_descriptor(claim.fileno(), blocking=False)


def _remove(folder: Path) -> None:
    """Remove the claim last, so that the next run can finish a removal that was cut short."""
    shutil.rmtree(folder / CONTENTS, ignore_errors=True)
    if not (folder / CONTENTS).exists():
        shutil.rmtree(folder, ignore_errors=True)


def cache_folder() -> Path | None:
    """Give the folder for what is kept between runs. Some of it is run, so no one else may write there."""
    try:
        configured = Path(os.environ.get("XDG_CACHE_HOME", ""))
        folder = (configured if configured.is_absolute() else Path.home() / ".cache") / "reportgen"
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        status = folder.stat()
    except (OSError, RuntimeError):  # read-only, or no home
        return None
    if sys.platform == "win32":
        return folder if folder.is_relative_to(Path.home()) else None
    return folder if status.st_uid == os.geteuid() and not status.st_mode & 0o022 else None
