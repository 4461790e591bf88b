"""Kills, full disks and runs at once, in real processes."""

import json
import signal

import pytest

from reportgen.nightly.history import read_history
from tests.support.logs import Site, day, rows, sizes

pytestmark = pytest.mark.slow

# Each process dies, or its disk fills, as it makes the given call for the given time.
ARRANGE = """
import os, pathlib, resource, signal, sqlite3
calls = 0
def die():
    os.kill(os.getpid(), signal.SIGKILL)
def fill():
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
def count(kind):
    global calls
    if kind.startswith({call!r}):
        calls += 1
        if calls == {nth}:
            {fault}()
rename, connect = pathlib.Path.rename, sqlite3.connect
pathlib.Path.rename = lambda *paths: (count("rename"), rename(*paths))[1]
fsync = os.fsync
os.fsync = lambda file: (fsync(file), count("fsync"))[0]
def traced(*args, **options):
    db = connect(*args, **options)
    db.execute("PRAGMA cache_size = 1")  # so that an unfinished transaction reaches the file
    db.set_trace_callback(count)
    return db
sqlite3.connect = traced
"""


@pytest.fixture
def site(tmp_path):
    """Reported up to night 4, with 30 more nights in the logs."""
    site = Site(tmp_path).steady(5)
    site.run(4, formats=["prometheus"])
    site.write("more", *(rows(night, 9, 1, 3, 27) for night in range(5, 35)))
    return site


def reported(folder):
    return json.loads((folder / "results.json").read_text())["nights"][-1]["date"]


@pytest.mark.parametrize(
    ("call", "nth", "fault", "nights"),
    [
        ("COMMIT", 1, "die", 5),
        ("rename", 2, "die", 35),
        ("rename", 10, "die", 35),
        ("INSERT", 1, "fill", 5),
        ("fsync", 1, "fill", 35),
    ],
)
def test_a_kill_or_a_full_disk_leaves_the_history_and_the_last_report_whole(site, call, nth, fault, nights):
    before = site.files()
    process = site.start(5, ARRANGE.format(call=call, nth=nth, fault=fault))
    _, errors = process.communicate(timeout=120)
    assert process.returncode == (-signal.SIGKILL if fault == "die" else 3), errors
    assert "Traceback" not in errors
    assert len(read_history(site.history).nights) == nights
    now = site.files()
    # The top of the folder is being replaced from the fifth rename on; the dated copies stand meanwhile.
    whole = [name for name in before if name.startswith("out/2026" if nth > 4 else "out/")]
    assert all(now[name] == before[name] for name in whole)
    assert nth <= 4 or reported(site.out / str(day(5))) == str(day(5))

    assert sizes(site.run(5, formats=["prometheus"])) == [200] * 5 + [40]
    assert reported(site.out) == str(day(5))
    assert not [name for name in site.files() if "staging" in name]


def test_runs_at_once_on_a_new_history(tmp_path):
    site = Site(tmp_path).steady(4)
    site.write("bad", rows(4), rows(5, 10, 40))
    processes = [site.start(night) for night in (5, 4)]
    (alerted, errors), _ = (process.communicate(timeout=120) for process in processes)
    assert [process.returncode for process in processes] == [1, 0], errors
    assert alerted.startswith("Alert: recall")
    assert "\x1b" not in alerted + errors
    assert len(alerted.splitlines()) < 15
    assert reported(site.out) == str(day(5))
    assert [night.labelled for night in read_history(site.history).nights.values()] == [200] * 6
    assert all(str(day(night)) in (site.out / "index.html").read_text() for night in (4, 5))
