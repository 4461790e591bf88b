"""No run leaves temporary files for good, and none removes what is not a dead run's."""

import errno
import os
import shutil
import subprocess
import sys
import tempfile

import pytest

from reportgen import scratch
from reportgen.scratch import scratch_folder
from tests.support.studies import ROOT, command

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals, links or permissions"),
]

HOLDS_A_FOLDER = """
from reportgen.scratch import scratch_folder
with scratch_folder() as folder:
    (folder / "cases").write_text("private")
    print(flush=True)
    input()
"""
# Waits once the frame is saved and the database is open.
EVALUATES_A_FRAME = """
import pandas, reportgen
from reportgen.read.tables.database import Database
Database.rows = lambda *_: (print(flush=True), input())
reportgen.evaluate(pandas.DataFrame({"truth": [0, 1], "score": [0.2, 0.7]}), priority="ranking")
"""


@pytest.fixture
def temp(tmp_path, monkeypatch):
    (tmp_path / "temp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temp"))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temp"))
    return tmp_path / "temp"


@pytest.fixture
def start(temp):
    started = []

    def run(program):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        started.append(subprocess.Popen([sys.executable, "-c", program], cwd=ROOT, **pipes))
        assert started[-1].stdout.readline() == b"\n"
        return started[-1]

    yield run
    for process in started:
        kill(process)


def kill(process):
    process.kill()
    process.wait()


def sweep():
    with scratch_folder():
        pass


def test_a_killed_evaluation_is_cleared_by_the_next_run_whose_pdf_leaves_nothing(start, temp, tmp_path):
    kill(start(EVALUATES_A_FRAME))
    assert any(b"PAR1" in file.read_bytes() for file in temp.rglob("*") if file.is_file())
    assert {folder.stat().st_mode & 0o777 for folder in temp.iterdir()} == {0o700}

    (tmp_path / "p.csv").write_text("truth,predicted\n1,1\n0,0\n1,0\n")
    (tmp_path / "c.yaml").write_text("predictions: p.csv\npriority: balanced\n")
    done = command("run", tmp_path / "c.yaml", "--out", tmp_path / "out", "--format", "pdf")
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "out/report.pdf").exists()
    assert not list(temp.iterdir())


def test_a_live_run_keeps_its_folder(start, temp):
    live = start(HOLDS_A_FOLDER)
    [folder] = temp.iterdir()
    kill(start(HOLDS_A_FOLDER))
    sweep()
    assert list(temp.iterdir()) == [folder]
    assert [file.read_text() for file in temp.rglob("cases")] == ["private"]
    live.communicate(b"\n")
    assert not list(temp.iterdir())


def test_folders_of_one_process_leave_each_other_alone(temp):
    with scratch_folder() as outer:
        sweep()
        assert outer.is_dir()
    assert not list(temp.iterdir())


def test_what_only_resembles_a_scratch_folder_is_kept(start, temp, tmp_path):
    kill(start(HOLDS_A_FOLDER))
    [dead] = temp.iterdir()
    shutil.copytree(dead, temp / "reportgen-copy")
    dead.symlink_to(dead.rename(tmp_path / "moved"))
    (temp / "reportgen-demo/contents").mkdir(parents=True)
    (temp / "reportgen-demo/claim").write_text("mine")
    (temp / "reportgen-empty").mkdir()
    (temp / "reportgen-notes.txt").write_text("mine")
    before = sorted(tmp_path.rglob("*"))
    sweep()
    assert sorted(tmp_path.rglob("*")) == before


def test_another_machine_s_folder_is_kept(start, temp, monkeypatch):
    kill(start(HOLDS_A_FOLDER))
    monkeypatch.setattr("platform.node", lambda: "another machine")
    sweep()
    assert list(temp.rglob("cases"))


def test_a_disk_without_locks_still_serves(temp, monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.ENOLCK, "No locks available")

    with monkeypatch.context() as patch:
        patch.setattr(scratch, "lock_descriptor", refuse)
        with scratch_folder() as folder:
            patch.undo()
            sweep()
            assert folder.is_dir()
    assert not list(temp.iterdir())
