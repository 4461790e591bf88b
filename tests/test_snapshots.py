"""The whole output of each shipped config and each nightly state, against files that a reviewer reads.

After a change that is meant to alter a report, run `make snapshots` and read the difference.
"""

import json
import os
import re
from importlib.metadata import version

import pytest

from reportgen import pipeline
from reportgen.config import load_config
from tests.support.logs import Site, day, flagged_only, rows, unlabelled
from tests.support.studies import ROOT, RUN_TOGETHER

SNAPSHOTS = ROOT / "tests" / "snapshots"
STEADY = [rows(night) for night in range(4)]
FALLEN = [*STEADY, rows(4, 10, 40)]
ONE_GROUP_FALLS = [
    *(rows(night, 180, 20) for night in range(5)),
    *(rows(night, 18, 2, 2, 18, site="B") for night in range(4)),
    rows(4, 1, 19, 2, 18, site="B"),
]
# The logs, the nights that are run in turn, and the settings.
NIGHTLY = {
    "filling": (STEADY, [2], {}),
    "clear": ([*STEADY, rows(4)], [4], {}),
    "looks-low": ([*STEADY, rows(4, 35, 15)], [4], {}),
    "alert": (FALLEN, [4], {}),
    "alert-ended": ([*FALLEN, *(rows(night, 49, 1) for night in range(5, 7))], [4, 6], {}),
    "no-rows": (STEADY, [4], {}),
    "no-labels": ([*STEADY, unlabelled(4)], [4], {}),
    "few-labels": ([*STEADY, flagged_only(4)], [4], {}),
    "no-positives": ([*STEADY, rows(4, 0, 0)], [4], {}),
    "not-met": ([*STEADY, rows(4)], [4], {"require": {"recall": 0.999}}),
    "prevalence-shift": ([*STEADY, rows(4, 135, 15, 5, 45)], [4], {}),
    "collapse": ([*STEADY, rows(4, 0, 0, 0, 0, pending_cleared=200)], [4], {}),
    "shift": ([*map(rows, range(14)), rows(14, 0, 0, 0, 0, pending=20, pending_cleared=180)], [14], {}),
    "in-doubt": ([*STEADY, rows(4, 1300, 140, 600, 1080, pending_cleared=4880)], [4], {}),
    "side-by-side": (
        [*FALLEN, *(rows(night, site="B") for night in range(5)), rows(2, site="C")],
        [4],
        {"columns": {"time": "time", "model": "site"}},
    ),
    "group-fall": (ONE_GROUP_FALLS, [4], {"slices": ["site"]}),
}


def rounded(value):
    """Keep six digits, since the last ones depend on the processor."""
    if isinstance(value, dict):
        return {key: rounded(part) for key, part in value.items()}
    if isinstance(value, list):
        return [rounded(part) for part in value]
    return float(f"{value:.6g}") if isinstance(value, float) else value


def leaves(value, path=""):
    if isinstance(value, dict | list) and value:
        parts = value.items() if isinstance(value, dict) else enumerate(value)
        return {at: leaf for key, part in parts for at, leaf in leaves(part, f"{path}/{key}").items()}
    return {path: value}


def approximately(value):
    return pytest.approx(value, rel=2e-5, abs=1e-9) if isinstance(value, float) else value


def readable(value):
    """Write JSON with each innermost list or mapping on one line."""
    innermost = re.compile(r"[\[{]\n[^\[\]{}]*[\]}]")
    text = json.dumps(value, indent=1, ensure_ascii=False)
    return innermost.sub(lambda found: re.sub(r"\n *", " ", found[0]), text) + "\n"


def check(name, files):
    stored = rounded(json.loads(files["results.json"]))
    stored["detail"]["version"] = "VERSION"
    markdown = files["report.md"].decode().replace(f"reportgen {version('reportgen')}", "reportgen VERSION")
    assert RUN_TOGETHER.findall(markdown) == []
    json_file, markdown_file = SNAPSHOTS / f"{name}.json", SNAPSHOTS / f"{name}.md"
    if os.environ.get("UPDATE_SNAPSHOTS"):
        json_file.write_text(readable(stored), encoding="utf-8")
        markdown_file.write_text(markdown, encoding="utf-8")
    assert markdown == markdown_file.read_text(encoding="utf-8")
    expected = leaves(json.loads(json_file.read_bytes()))
    assert leaves(stored) == {path: approximately(value) for path, value in expected.items()}


@pytest.mark.parametrize("config", sorted((ROOT / "configs").glob("*.yaml")), ids=lambda path: path.stem)
def test_shipped_config(config, tmp_path):
    history = [f"nightly.history={tmp_path / 'history.sqlite'}"] if config.stem == "nightly" else []
    files = pipeline.run(load_config(config, history), tmp_path / "out", ["md", "summary"])[1].files
    assert RUN_TOGETHER.findall(files["summary.md"].decode()) == []
    check(config.stem, files)


@pytest.mark.parametrize("state", NIGHTLY)
def test_nightly_state(state, tmp_path):
    logs, nights, settings = NIGHTLY[state]
    site = Site(tmp_path, **settings)
    site.write("log", *logs)
    for night in nights:
        site.run(night, formats=["md"])
    check(f"nightly-{state}", site.rendered.files)


def test_nightly_withdrawn_alert(tmp_path):
    site = Site(tmp_path)
    site.write("log", *FALLEN)
    site.run(4)
    site.write("log", *STEADY, rows(4), rows(5))
    site.run(5, formats=["md"])
    check("nightly-withdrawn", site.rendered.files)


def test_nightly_stale_input(tmp_path):
    site = Site(tmp_path, columns={})
    for night in range(6):
        site.write(
            "log", rows(min(night, 4)).replace(str(day(min(night, 4))), ""), header="id,,site,truth,score\n"
        )
        site.run(night, formats=["md"])
    check("nightly-stale", site.rendered.files)
