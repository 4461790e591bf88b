"""A report reaches its folder whole or not at all, and the user's files are left alone."""

import errno
import gzip
import hashlib
import itertools
import json
import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from reportgen.errors import MachineError, ReportgenError
from reportgen.folder import MANIFEST, STAGING, write_folder

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals, links or permissions")

OLD = {
    "results.json": gzip.decompress((Path(__file__).parent / "stored/v1-screening.json.gz").read_bytes()),
    "report.html": b"old html",
    "report.pdf": b"old pdf",
    "figures/roc.svg": b"old figure",
}
NEW = {"results.json": b"new results", "report.html": b"new html", "tables/metrics.csv": b"new table"}

# Writes NEW, and sends itself a signal just before its nth change to the disk.
INTERRUPTED_RUN = f"""
import itertools, os, signal, sys
from pathlib import Path
from reportgen.folder import write_folder

folder, number, nth = Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
changes = itertools.count(1)

def interrupt(event, _):
    if event in ("os.rename", "os.remove", "fsync") and next(changes) == nth:
        os.kill(os.getpid(), number)

signal.signal(signal.SIGINT, signal.default_int_handler)
os.fsync = lambda _: sys.audit("fsync")
sys.addaudithook(interrupt)
write_folder(folder, {NEW!r})
"""


@pytest.fixture
def out(tmp_path: Path) -> Path:
    write_folder(tmp_path / "out", OLD)
    return tmp_path / "out"


def contents(folder: Path) -> dict[str, bytes]:
    """Every file but the manifest, so that a temporary file fails a comparison."""
    paths = (path for path in folder.rglob("*") if path.is_file() and path != folder / MANIFEST)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def run_interrupted(folder: Path, number: int, nth: int) -> int:
    command = [sys.executable, "-c", INTERRUPTED_RUN, str(folder), str(int(number)), str(nth)]
    return subprocess.run(command, capture_output=True, cwd=Path(__file__).parents[1], timeout=60).returncode


def mend_only(folder: Path) -> None:
    """A run that is refused still mends first."""
    (folder / "mine").touch()
    with pytest.raises(ReportgenError):
        write_folder(folder, NEW | {"mine": b"other"})
    (folder / "mine").unlink()


def test_writes_the_files_and_returns_their_paths(tmp_path):
    folder = tmp_path / "a" / "b"
    assert write_folder(folder, OLD) == [folder / name for name in OLD]
    assert contents(folder) == OLD


def test_new_results_remove_the_files_and_folders_of_the_old(out):
    write_folder(out, NEW)
    assert contents(out) == NEW
    assert {path.name for path in out.iterdir()} == {MANIFEST, "results.json", "report.html", "tables"}


def test_other_formats_stay_until_the_results_change(out):
    write_folder(out, {"results.json": OLD["results.json"], "report.md": b"md"})
    assert contents(out) == OLD | {"report.md": b"md"}
    write_folder(out, NEW)
    assert contents(out) == NEW


def test_the_manifest_does_not_depend_on_history(out, tmp_path):
    write_folder(out, NEW)
    write_folder(tmp_path / "fresh", dict(reversed(NEW.items())))
    assert (out / MANIFEST).read_bytes() == (tmp_path / "fresh" / MANIFEST).read_bytes()


def test_added_and_edited_files_are_never_removed(out):
    theirs = {"notes.txt": b"mine", "figures/mine.svg": b"mine", "report.pdf": b"annotated"}
    for name, content in theirs.items():
        (out / name).write_bytes(content)
    write_folder(out, NEW)
    assert contents(out) == NEW | theirs


def test_an_edited_file_is_not_overwritten(out):
    (out / "report.html").write_bytes(b"edited")
    with pytest.raises(ReportgenError, match=r"(?s)has been edited.*report\.html.*--out"):
        write_folder(out, NEW)
    assert contents(out) == OLD | {"report.html": b"edited"}


def test_every_file_of_another_program_is_named_before_anything_is_written(tmp_path):
    theirs = {"results.json": b'{"accuracy": 1}', "report.html": b"theirs"}
    for name, content in theirs.items():
        (tmp_path / name).write_bytes(content)
    with pytest.raises(ReportgenError) as caught:
        write_folder(tmp_path, NEW)
    assert len(caught.value.problems) == 2
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == theirs


def test_a_file_with_equal_bytes_is_no_obstacle(tmp_path):
    (tmp_path / "results.json").write_bytes(NEW["results.json"])
    write_folder(tmp_path, NEW, protect=[tmp_path / "results.json"])
    assert contents(tmp_path) == NEW


@pytest.mark.parametrize("manifest", [None, b"", b"[1]", b"\xff{"])
def test_without_a_manifest_only_the_results_vouch_for_themselves(out, manifest):
    (out / MANIFEST).unlink()
    if manifest is not None:
        (out / MANIFEST).write_bytes(manifest)
    with pytest.raises(ReportgenError, match=r"(?s)overwrite report\.html, which.*--out.*hidden files"):
        write_folder(out, NEW)
    assert contents(out) == OLD

    (out / "report.html").unlink()
    write_folder(out, NEW)
    assert contents(out) == OLD | NEW  # nothing shows who wrote the other files


def test_a_copy_without_its_manifest_is_adopted_by_a_run_that_writes_the_same(out):
    (out / MANIFEST).unlink()
    write_folder(out, OLD)
    write_folder(out, NEW)
    assert contents(out) == NEW


@pytest.mark.parametrize(
    "results", [b'{"schema_version": 1, "priority": "high"}', b'{"note": "mine",' + OLD["results.json"][1:]]
)
def test_results_that_only_resemble_ours_are_kept(tmp_path, results):
    (tmp_path / "results.json").write_bytes(results)
    with pytest.raises(ReportgenError, match="no record"):
        write_folder(tmp_path, NEW)
    assert contents(tmp_path) == {"results.json": results}


def test_many_files_without_a_manifest_make_one_short_error(tmp_path):
    figures = [f"figures/{number}.svg" for number in range(40)]
    write_folder(tmp_path, OLD | dict.fromkeys(figures, b"old"))
    (tmp_path / MANIFEST).unlink()
    with pytest.raises(ReportgenError, match=r"and 34 more \(figures/\)") as caught:
        write_folder(tmp_path, OLD | dict.fromkeys(figures, b"new"))
    assert len(caught.value.problems) == 1


def test_an_input_is_neither_overwritten_nor_removed(out):
    with pytest.raises(ReportgenError, match="own inputs"):
        write_folder(out, NEW, protect=[out / "figures" / ".." / "report.html"])
    write_folder(out, NEW, protect=[out / "report.pdf", out / "*.csv"])
    assert contents(out) == NEW | {"report.pdf": OLD["report.pdf"]}


@pytest.mark.parametrize("file", ["out", "out/tables", "out/report.html/mine", f"out/{STAGING}"])
def test_a_file_or_folder_in_the_way_is_refused(tmp_path, file):
    (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / file).write_bytes(b"mine")
    with pytest.raises(ReportgenError):
        write_folder(tmp_path / "out", NEW)
    assert contents(tmp_path) == {file: b"mine"}


@pytest.mark.parametrize("listing", [MANIFEST, f"{STAGING}/journal.json"])
def test_listed_names_do_not_lead_out_of_the_folder(out, tmp_path, listing):
    outside = tmp_path / "outside"
    outside.write_bytes(b"mine")
    entries = dict.fromkeys(["../outside", str(outside), "", "a\0b"], hashlib.sha256(b"mine").hexdigest())
    recorded = json.loads((out / MANIFEST).read_text()) if listing == MANIFEST else {}
    (out / listing).parent.mkdir(exist_ok=True)
    (out / listing).write_text(json.dumps(recorded | entries))
    write_folder(out, NEW)
    assert outside.read_bytes() == b"mine"
    assert contents(out) == NEW


@posix_only
def test_old_files_are_not_removed_through_a_link(out, tmp_path):
    (out / "figures").rename(tmp_path / "moved")
    (out / "figures").symlink_to(tmp_path / "moved")
    write_folder(out, NEW)
    assert contents(tmp_path / "moved") == {"roc.svg": OLD["figures/roc.svg"]}


@posix_only
@pytest.mark.parametrize("link", ["tables", "report.html", MANIFEST, STAGING])
@pytest.mark.parametrize("target", ["elsewhere", "elsewhere/missing"])
def test_nothing_is_written_through_a_link(tmp_path, link, target):
    for folder in ("out", "elsewhere"):
        (tmp_path / folder).mkdir()
    (tmp_path / "out" / link).symlink_to(tmp_path / target)
    with pytest.raises(ReportgenError, match="link"):
        write_folder(tmp_path / "out", NEW)
    assert not list((tmp_path / "elsewhere").iterdir())


@posix_only
def test_the_folder_itself_may_be_a_link(out, tmp_path):
    (tmp_path / "link").symlink_to(out)
    write_folder(tmp_path / "link", NEW)
    assert contents(out) == NEW


@pytest.fixture
def group_umask() -> Iterator[None]:
    previous = os.umask(0o027)
    yield
    os.umask(previous)


@posix_only
@pytest.mark.usefixtures("group_umask")
def test_permissions_follow_the_umask(tmp_path):
    write_folder(tmp_path, NEW)
    assert (tmp_path / "tables").stat().st_mode & 0o777 == 0o750
    assert (tmp_path / "tables/metrics.csv").stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    ("owner", "call", "code", "fix", "calls"),
    [(os, "fsync", errno.ENOSPC, "free some space", 5), (Path, "rename", errno.EACCES, "close programs", 9)],
)
def test_a_failure_at_any_step_leaves_the_previous_report(out, monkeypatch, owner, call, code, fix, calls):
    real, manifest = getattr(owner, call), (out / MANIFEST).read_bytes()
    for nth in range(calls):
        failures = (number == nth for number in itertools.count())

        def failing(*arguments, failures=failures):
            if next(failures):
                raise OSError(code, os.strerror(code))
            return real(*arguments)

        monkeypatch.setattr(owner, call, failing)
        with pytest.raises(MachineError, match=fix):
            write_folder(out, NEW)
        assert contents(out) == OLD
        assert (out / MANIFEST).read_bytes() == manifest
        assert not (out / "tables").exists()


@pytest.mark.slow
@posix_only
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
@pytest.mark.parametrize("nth", [1, 8, 12])
def test_a_signal_ends_the_run_once_the_folder_is_whole(out, name, nth):
    number = signal.Signals[name]
    assert run_interrupted(out, number, nth) == -number
    assert contents(out) == NEW


@pytest.mark.slow
@posix_only
def test_a_kill_at_any_step_never_mixes_reports_and_is_mended(tmp_path):
    mended_to = []
    for nth in itertools.count(1):
        folder = tmp_path / str(nth)
        write_folder(folder, OLD)
        if (code := run_interrupted(folder, signal.SIGKILL, nth)) == 0:
            break
        assert code == -signal.SIGKILL
        visible = {item for item in contents(folder).items() if not item[0].startswith(STAGING)}
        assert visible <= OLD.items() or visible <= NEW.items()
        mend_only(folder)
        mended_to.append(contents(folder))
        assert mended_to[-1] in (OLD, NEW)
        write_folder(folder, NEW)
        assert contents(folder) == NEW
    assert OLD in mended_to
    assert NEW in mended_to


@pytest.mark.slow
@posix_only
@pytest.mark.parametrize("nth", [2, 5, 8])
def test_a_kill_while_mending_is_mended_too(out, nth):
    assert run_interrupted(out, signal.SIGKILL, 13) == -signal.SIGKILL
    assert run_interrupted(out, signal.SIGKILL, nth) == -signal.SIGKILL
    mend_only(out)
    assert contents(out) == OLD


@pytest.mark.slow
@posix_only
def test_a_file_edited_after_a_kill_is_kept(out):
    run_interrupted(out, signal.SIGKILL, 13)
    assert (out / "report.html").read_bytes() == NEW["report.html"]
    (out / "report.html").write_bytes(b"edited")
    mend_only(out)
    assert contents(out) == OLD | {"report.html": b"edited"}


def test_runs_at_once_take_turns(tmp_path):
    reports = [dict.fromkeys(["results.json", "report.html", f"only/{n}"], b"%d" % n) for n in range(16)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda report: write_folder(tmp_path, report), reports))
    assert contents(tmp_path) in reports
