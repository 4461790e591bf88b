"""Rendering in a second process gives what rendering here gives, and leaves no process behind."""

import multiprocessing
import pickle
import subprocess
import sys

import pytest

from reportgen import ReportgenError, pipeline, progress
from reportgen.cli.render_process import render_process
from reportgen.config import load_config
from reportgen.errors import MachineError
from reportgen.render import render

pytestmark = pytest.mark.slow

KILLED = """
import os, signal
from reportgen.cli.render_process import render_process

with render_process([]):
    os.kill(os.getpid(), signal.SIGKILL)
"""


@pytest.fixture
def results(tmp_path):
    (tmp_path / "p.csv").write_text("truth,predicted\n1,1\n0,0\n1,0\n")
    (tmp_path / "c.yaml").write_text("predictions: p.csv\npriority: balanced\n")
    return pipeline.evaluate(load_config(tmp_path / "c.yaml"))[1]


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_the_files_are_the_same_and_the_steps_are_heard(results, method, monkeypatch):
    monkeypatch.setattr(multiprocessing, "Process", multiprocessing.get_context(method).Process)
    steps = []
    with render_process(["html"]) as apart, progress.heard_by(steps.append):
        rendered = apart(results, ["html"])
    assert rendered == render(results, ["html"])
    assert steps == ["Writing the report"]
    assert not multiprocessing.active_children()


def test_an_error_arrives_with_its_place_and_fix(results, tmp_path):
    (tmp_path / "report.html").write_text("{% extends builtin %}{% block nonsense %}{% endblock %}")
    with pytest.raises(ReportgenError) as here:
        render(results, ["html"], None, tmp_path)
    with pytest.raises(ReportgenError) as there, render_process(["html"]) as apart:
        apart(results, ["html"], None, tmp_path)
    assert there.value.problems == here.value.problems
    assert str(pickle.loads(pickle.dumps(MachineError("what", "how")))) == "error: what\n  fix: how"


def test_the_death_of_the_second_process_is_an_error(results):
    with render_process(["html"]) as apart:
        (process,) = multiprocessing.active_children()
        process.kill()
        with pytest.raises(MachineError, match="was stopped"):
            apart(results, ["html"])


def test_it_ends_quietly_when_the_first_is_killed():
    # The pipe stays open, and `run` waits, for as long as either process lives.
    assert subprocess.run([sys.executable, "-c", KILLED], stderr=subprocess.PIPE, timeout=60).stderr == b""
