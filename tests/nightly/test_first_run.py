"""A history that has gone missing, and one that is locked."""

import os
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from filelock import lock_descriptor

from reportgen import waiting
from reportgen.cli.check import check_config
from reportgen.cli.reporting import run_config
from reportgen.errors import MachineError, ReportgenError
from reportgen.nightly.history import read_history
from reportgen.nightly.publish import STATUS
from tests.support.logs import Site, day, sizes

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def site(tmp_path):
    site = Site(tmp_path).steady(4)
    site.run(2)
    return site


@pytest.mark.parametrize("loss", ["deleted", "emptied", "without hidden files", "without dated copies"])
def test_a_lost_history_stops_the_run_and_nothing_is_written(site, loss):
    site.history.unlink()
    if loss == "emptied":
        site.history.touch()
    elif loss == "without hidden files":
        (site.out / str(day(2)) / STATUS).unlink()
    elif loss == "without dated copies":
        shutil.rmtree(site.out / str(day(2)))
    before = site.files()
    for night, settings in ((3, []), (2, []), (3, ["threshold=0.8"])):
        with pytest.raises(ReportgenError, match=f"holds the report for {day(2)}"):
            site.run(night, *settings)
    assert site.files() == before


def test_check_notices_a_lost_history(site, capsys):
    site.configure(output={"dir": "out"})
    check_config(site.config, [f"nightly.date={day(3)}"])
    assert "is ready to run" in capsys.readouterr().out
    site.history.unlink()
    with pytest.raises(ReportgenError, match=f"holds the report for {day(2)}"):
        check_config(site.config, [f"nightly.date={day(3)}"])


def test_a_declared_first_run_starts_afresh_but_never_drops_a_history(site, capsys):
    site.history.unlink()
    assert (
        run_config(
            site.config, site.out, ["prometheus"], ["nightly.first_run=false"], str(day(2)), first_run=True
        )
        == 0
    )
    assert not capsys.readouterr().err
    (site.logs / "steady.csv").unlink()
    assert sizes(site.run(2, "nightly.first_run=true")) == [200] * 3
    (warning,) = site.rendered.warnings
    assert "no first run" in warning


def test_a_job_can_say_that_the_history_must_exist(tmp_path):
    site = Site(tmp_path, nightly={"first_run": False}).steady(4)
    with pytest.raises(ReportgenError, match="the history is missing"):
        site.run(2)
    assert not site.files()
    site.run(2, "nightly.first_run=true")
    assert (len(sizes(site.run(3))), site.rendered.warnings) == (4, [])


def test_trials_and_other_configs_reports_are_no_sign_of_a_loss(tmp_path):
    site = Site(tmp_path).steady(4)
    site.run(2, "threshold=0.8")
    site.run(2)
    site.run(2, "threshold=0.8", f"nightly.history={tmp_path / 'trial.sqlite'}")
    site.config = site.config.rename(tmp_path / "other.yaml")
    assert len(sizes(site.run(3, f"nightly.history={tmp_path / 'other.sqlite'}"))) == 4


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(waiting, "QUIET_SECONDS", 0)
    monkeypatch.setattr(waiting, "MOST_MINUTES", 0.002)


def test_a_locked_history_is_waited_for_aloud_and_not_for_ever(site, impatient, caplog):
    with closing(sqlite3.connect(site.history, isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        for attempt in (lambda: site.run(3), lambda: read_history(site.history)):
            with pytest.raises(MachineError, match=r"history\.sqlite is still locked"):
                attempt()
    assert caplog.text.count("waiting for up to") == 2
    assert len(sizes(site.run(3))) == 4


def test_so_is_a_locked_report_folder(site, impatient, request):
    other = os.open(site.out, os.O_RDONLY)
    request.addfinalizer(lambda: os.close(other))
    lock_descriptor(other)
    with pytest.raises(MachineError, match=r"^error: the folder .* is still locked"):
        site.run(3)


@pytest.mark.parametrize(("program", "code"), [("echo fine", 0), ("exit 1", 1), ("exec sleep 60", 124)])
def test_the_cron_line_speaks_up_unless_the_run_passes(tmp_path, program, code):
    line = (EXAMPLES / "nightly.cron").read_text().splitlines()[-1].split(maxsplit=5)[-1]
    (tmp_path / "notify.env").touch()
    script = tmp_path / ".venv/bin/reportgen"
    script.parent.mkdir(parents=True)
    script.write_text(f"#!/bin/sh\n{program}\n")
    script.chmod(0o755)
    line = line.replace("/srv/model", ".").replace(" 1h ", " 0.2 " if code == 124 else " 1h ")
    done = subprocess.run(["sh", "-c", line], cwd=tmp_path, capture_output=True, check=False)
    assert (done.returncode, bool(done.stdout)) == (code, bool(code))
