"""Puts a report into its folder whole or not at all, and leaves the user's own files alone.

New files are written to a hidden staging folder. Renames then move the old files out and the new ones in, so
the two never sit side by side. While the staging folder holds a journal, those renames can be undone.
"""

import errno
import hashlib
import json
import os
import shutil
import signal
import sys
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import lock_descriptor

from reportgen.errors import Location, MachineError, Problem, ReportgenError
from reportgen.results.stored import are_results
from reportgen.waiting import wait_for

RESULTS = "results.json"
MANIFEST = ".reportgen-files.json"  # the hash of each file that a run wrote
STAGING = ".reportgen-staging"
JOURNAL, NEW, OLD = (f"{STAGING}/{part}" for part in ("journal.json", "new", "old"))
ELSEWHERE = "choose another folder with --out"
MOST_NAMED = 6


def write_folder(folder: Path, files: Mapping[str, bytes], *, protect: Iterable[Path] = ()) -> list[Path]:
    """`files` holds results.json, and its keys are relative POSIX paths. `protect` is the run's inputs."""
    try:
        _make(folder)
        with _locked(folder), _signals_deferred():
            _mend(folder)
            outgoing, kept = _plan(folder, files, inputs=[path for path in protect if path.exists()])
            manifest = _listing(kept | _hashes(files))
            try:
                _swap(folder, outgoing, {**files, MANIFEST: manifest})
            finally:
                _mend(folder)
    except MachineError:
        raise
    except OSError as error:
        what = f"cannot write the report to {folder}: {error.strerror or error}"
        raise MachineError(what, _fix_for(error)) from error
    return [folder / name for name in files]


def _make(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except (FileExistsError, NotADirectoryError):
        what = "a file is in the way of the report's folder"
        raise ReportgenError(what, Location(str(folder)), ELSEWHERE) from None


def _plan(folder: Path, files: Mapping[str, bytes], inputs: list[Path]) -> tuple[list[str], dict[str, str]]:
    """The files to move out, and the hashes of an earlier run's files that stay."""

    def is_input(name: str) -> bool:
        return (folder / name).exists() and any(map((folder / name).samefile, inputs))

    recorded, wanted = _json_object(folder, MANIFEST), _hashes(files)
    ours = {name: found for name in recorded if (found := _hash_at(folder, name)) and found == recorded[name]}
    # Copying a folder often loses its hidden files. The results vouch for themselves, but for no other file.
    lost_manifest = not recorded and are_results(_read(folder, RESULTS) or b"")

    problems, unproven = [], []
    for name in (*files, MANIFEST):
        path, found = folder / name, _hash_at(folder, name)
        at, move_it = Location(str(path)), f"move or delete it, or {ELSEWHERE}"
        if not found:
            if path.exists() or not _is_within(folder, name):
                problems.append(Problem("a link, a folder or a file is in the way of this file", at, move_it))
        elif name == MANIFEST or found == wanted[name]:
            continue
        elif is_input(name):
            problems.append(Problem("the report would overwrite one of its own inputs", at, ELSEWHERE))
        elif name in ours or (lost_manifest and name == RESULTS):
            continue
        elif name in recorded:
            what = "the report would overwrite a file that has been edited since reportgen wrote it"
            problems.append(Problem(what, at, move_it))
        elif lost_manifest:
            unproven.append(name)
        else:
            what = "the report would overwrite a file that reportgen has no record of writing"
            problems.append(Problem(what, at, move_it))
    if unproven:
        problems.append(_without_manifest(folder, unproven))
    if problems:
        raise ReportgenError.of(problems)

    others = {name: found for name, found in ours.items() if name not in files}
    if recorded.get(RESULTS) == wanted[RESULTS]:
        return [*files, MANIFEST], others
    return [*files, *(name for name in others if not is_input(name)), MANIFEST], {}


def _without_manifest(folder: Path, names: list[str]) -> Problem:
    listed = ", ".join(names[:MOST_NAMED])
    if others := names[MOST_NAMED:]:
        places = dict.fromkeys("".join(name.partition("/")[:2]) for name in others)
        listed += f" and {len(others)} more ({', '.join(places)})"
    what = f"the report would overwrite {listed}, which reportgen has no record of writing"
    fix = (
        f"move what is yours, or {ELSEWHERE}\n"
        "if this is an earlier report that was copied or restored without its hidden files, delete what is "
        "named above, once\n"
        f"next time copy {MANIFEST} too; GitHub's upload-artifact needs `include-hidden-files: true`"
    )
    return Problem(what, Location(str(folder)), fix)


def _swap(folder: Path, outgoing: list[str], incoming: Mapping[str, bytes]) -> None:
    for name, content in incoming.items():
        _write(folder / NEW / name, content)
    _write(folder / JOURNAL, _listing(_hashes(incoming)))
    for name in outgoing:
        if (folder / name).exists():
            _move(name, folder, folder / OLD)
    for name in incoming:
        _move(name, folder / NEW, folder)
    (folder / JOURNAL).unlink()


def _mend(folder: Path) -> None:
    """Undo a swap that did not finish, and clear up. If this is killed too, it can run again."""
    if not all(_is_within(folder, part) for part in (JOURNAL, NEW, OLD)):
        what = "a link or a file has the name of reportgen's staging folder"
        raise ReportgenError(what, Location(str(folder / STAGING)), f"move or delete it, or {ELSEWHERE}")
    if not (folder / STAGING).exists():
        return
    journal = _json_object(folder, JOURNAL)
    set_aside = [path.relative_to(folder / OLD).as_posix() for path in _files_under(folder / OLD)]
    if journal:
        for name, written in journal.items():
            unchanged = written and _hash_at(folder, name) == written
            if unchanged and _is_free(folder / NEW, name):
                _move(name, folder, folder / NEW)
        for name in set_aside:
            if _is_free(folder, name):
                _move(name, folder / OLD, folder)
        (folder / JOURNAL).unlink()
    for name in (*journal, *set_aside):
        _remove_empty_parents(folder, name)
    shutil.rmtree(folder / STAGING)


def _files_under(folder: Path) -> list[Path]:
    return [Path(parent, name) for parent, _, names in os.walk(folder) for name in names]


def _remove_empty_parents(folder: Path, name: str) -> None:
    if _is_within(folder, name):
        with suppress(OSError):
            for parent in Path(name).parents[:-1]:
                (folder / parent).rmdir()


def _is_within(folder: Path, name: str) -> bool:
    """Tell whether `name` is reached through plain folders: no link, no `..`, no file in a folder's place."""
    if "\0" in name or Path(name).anchor or (folder / name).is_symlink():
        return False
    direct = Path(os.path.realpath(folder / name)) == Path(os.path.realpath(folder), name)
    return direct and not any((folder / parent).is_file() for parent in Path(name).parents)


def _is_free(folder: Path, name: str) -> bool:
    return _is_within(folder, name) and not (folder / name).exists()


def _read(folder: Path, name: str) -> bytes | None:
    return (folder / name).read_bytes() if _is_within(folder, name) and (folder / name).is_file() else None


def _hash_at(folder: Path, name: str) -> str | None:
    content = _read(folder, name)
    return None if content is None else hashlib.sha256(content).hexdigest()


def _hashes(files: Mapping[str, bytes]) -> dict[str, str]:
    return {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}


def _listing(hashes: dict[str, str]) -> bytes:
    return (json.dumps(hashes, indent=2, sort_keys=True) + "\n").encode()


def _json_object(folder: Path, name: str) -> dict[str, Any]:
    """Empty if the file is missing or damaged."""
    try:
        value = json.loads(_read(folder, name) or b"")
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("xb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())  # some file systems report a full disk only now


def _move(name: str, source: Path, target: Path) -> None:
    (target / name).parent.mkdir(parents=True, exist_ok=True)
    (source / name).rename(target / name)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Wait for other runs. The system drops the lock when its process dies."""
    # Locking the folder itself leaves no file in it, but Windows cannot open a folder.
    if sys.platform == "win32":
        descriptor = os.open(folder / ".reportgen-lock", os.O_CREAT | os.O_RDWR)
    else:
        descriptor = os.open(folder, os.O_RDONLY)
    try:
        wait_for(lambda: _try_lock(descriptor), f"the folder {folder}")
        yield
    finally:
        os.close(descriptor)


def _try_lock(descriptor: int) -> bool:
    try:
        return lock_descriptor(descriptor, blocking=False)
    except OSError:  # some network file systems have no locks
        return True


@contextmanager
def _signals_deferred() -> Iterator[None]:
    """Ctrl-C and SIGTERM wait the moment that it takes to leave the folder in order."""
    with ExitStack() as stack:
        # Runs last, once the handlers are back.
        deliveries = stack.enter_context(ExitStack())

        def defer(number: int, _: object) -> None:
            deliveries.callback(signal.raise_signal, number)

        if threading.current_thread() is threading.main_thread():
            for number in signal.Signals:
                if number.name in ("SIGINT", "SIGTERM", "SIGHUP") and signal.getsignal(number) is not None:
                    stack.callback(signal.signal, number, signal.signal(number, defer))
        yield


def _fix_for(error: OSError) -> str:
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return f"free some space on that disk, or {ELSEWHERE}"
    if isinstance(error, PermissionError):
        return f"check the folder's permissions and close programs that have the report open, or {ELSEWHERE}"
    return ELSEWHERE
