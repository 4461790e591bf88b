"""Progress, and stopping a run."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import pytest

pytestmark = pytest.mark.slow

pty = pytest.importorskip("pty")

# Reading waits in a query that never ends, or until the progress line has been drawn.
PROGRAM = """
import sys, time
from pathlib import Path
from reportgen.cli import main, status
from reportgen.read import dataset

status.QUIET_SECONDS = 0.01
collect = dataset.collect

def slowly(rows, *others, **named):
    rows.db.scratch_file().write_text("left behind")
    Path("reading").touch()
    if {forever}:
        rows.db.rows("SELECT max(hash(range)) FROM range(1_000_000_000_000_000)")
    time.sleep(0.3)
    return collect(rows, *others, **named)

dataset.collect = slowly
{call}
"""
COMMAND = 'sys.argv[1:] = ["run", "c.yaml", "--out", "out", "--format", "html"]; main()'


@pytest.fixture
def start(tmp_path):
    (tmp_path / "p.csv").write_text("truth,predicted\n1,1\n0,0\n1,0\n")
    (tmp_path / "c.yaml").write_text("predictions: p.csv\npriority: balanced\n")
    (tmp_path / "tmp").mkdir()
    started = []

    def run(stderr, call=COMMAND, forever=False):
        started.append(
            subprocess.Popen(
                [sys.executable, "-c", PROGRAM.format(call=call, forever=forever)],
                cwd=tmp_path,
                env=os.environ | {"TMPDIR": str(tmp_path / "tmp"), "TERM": "xterm"},
                stdout=subprocess.DEVNULL,
                stderr=stderr,
                preexec_fn=lambda: signal.signal(
                    signal.SIGINT, signal.SIG_DFL
                ),  # a background job ignores it
            )
        )
        return started[-1]

    yield run
    for process in started:
        process.kill()
        process.wait()


def on_a_terminal(start, call):
    ours, theirs = pty.openpty()
    process, shown = start(theirs, call), b""
    os.close(theirs)
    with suppress(OSError):  # how Linux says that the other side has closed
        while more := os.read(ours, 4096):
            shown += more
    os.close(ours)
    assert process.wait() == 0, shown
    return shown.decode()


def test_a_terminal_shows_progress_and_then_clears_it(start):
    shown = on_a_terminal(start, COMMAND)
    assert "Checking the rows" in shown
    assert shown.endswith("\x1b[1A\x1b[2K")  # up a line, and erase it


def test_the_python_interface_shows_none(start):
    assert on_a_terminal(start, 'import reportgen; reportgen.evaluate("p.csv", priority="balanced")') == ""


def test_a_pipe_gets_none(start):
    assert start(subprocess.PIPE, 'sys.argv[1:] = ["check", "c.yaml"]; main()').communicate()[1] == b""


@pytest.mark.parametrize(("number", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, -signal.SIGTERM)])
def test_stopping_leaves_nothing_behind(start, tmp_path, number, code):
    process = start(subprocess.PIPE, forever=True)
    while not (tmp_path / "reading").exists():
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.02)
    time.sleep(0.2)
    assert list((tmp_path / "tmp").iterdir())
    process.send_signal(number)
    assert b"Traceback" not in process.communicate(timeout=60)[1]
    assert process.returncode == code
    assert not list((tmp_path / "tmp").iterdir())
    assert not (tmp_path / "out").exists()
