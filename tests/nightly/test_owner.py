"""A history belongs to one config, and a trial leaves it alone."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from reportgen import ReportgenError
from reportgen.nightly.history import read_history
from reportgen.nightly.trial import trial_settings
from tests.nightly.test_label_times import as_released
from tests.support.logs import Site, alerts, day, rows, sizes


def command(site, config, *more):
    call = [
        sys.executable,
        "-m",
        "reportgen",
        "run",
        config,
        "--date",
        day(5),
        "--format",
        "prometheus",
        *more,
    ]
    return subprocess.run(list(map(str, call)), cwd=site.folder, capture_output=True, text=True, check=False)


@pytest.fixture
def site(tmp_path):
    site = Site(tmp_path / "site", threshold=0.5).steady(6)
    site.run(5, formats=["prometheus"])
    return site


@pytest.mark.parametrize("is_older", [False, True])
@pytest.mark.parametrize("change", [{}, {"threshold": 0.95}, {"nightly": {"history": "history.sqlite"}}])
def test_a_second_config_is_refused(site, change, is_older):
    if is_older:
        as_released(site)
    before, first = site.files(), site.config
    site.config = site.folder / "other.yaml"
    site.configure(**change)
    with pytest.raises(ReportgenError, match=r"belongs to nightly\.yaml"):
        site.run(5)
    assert site.files() == before
    site.config = first
    assert sizes(site.run(5)) == [200] * 6


def test_a_config_of_the_same_name_in_another_folder_is_refused(site, tmp_path):
    other = Site(tmp_path / "other", threshold=0.5, nightly={"history": str(site.history)}).steady(6)
    with pytest.raises(ReportgenError, match=r"belongs to .*site/nightly\.yaml"):
        other.run(5)


def test_a_config_can_be_renamed_and_moved_with_its_history(site, tmp_path):
    (site.logs / "steady.csv").unlink()
    site.config = site.config.rename(site.folder / "renamed.yaml")
    assert sizes(site.run(5)) == [200] * 6
    site.config = shutil.copytree(site.folder, tmp_path / "moved") / "renamed.yaml"
    site.out = site.config.parent / "out"
    site.configure(threshold=0.6)
    assert sizes(site.run(5)) == [200] * 6


def test_the_refusal_says_how_to_hand_the_history_over(site):
    (site.folder / "new.yaml").write_text(json.dumps(site.settings | {"threshold": 0.6}))
    refused, advice = command(site, "new.yaml"), "--set nightly.renamed_from=nightly.yaml"
    assert (refused.returncode, advice in refused.stderr) == (2, True)
    assert command(site, "new.yaml", *advice.split()).returncode == 0
    with pytest.raises(ReportgenError, match=r"belongs to new\.yaml"):
        site.run(5)


def test_a_trial_leaves_the_history_and_the_reports_alone(site):
    site.configure(nightly={"baseline_nights": 4, "notify_env": "UNSET_ADDRESSES"})
    before = site.files()
    tried = command(site, site.config, "--out", site.out, "--set", "threshold=0.95")
    assert (tried.returncode, tried.stdout.startswith("Trial: Alert")) == (1, True)
    assert "--set changes threshold" in tried.stderr
    assert "UNSET_ADDRESSES" not in tried.stderr
    assert {name: content for name, content in site.files().items() if "/trial/" not in name} == before
    assert 'report="Trial: ' in (site.out / "trial/metrics.prom").read_text()
    site.write("more", rows(6))
    assert (alerts(site.run(6)), read_history(site.history).state.outbox) == ([], [])


def test_a_trial_writes_only_a_history_that_it_began(site):
    before, own = site.history.read_bytes(), site.folder / "own.sqlite"
    site.run(5, "threshold=0.95", f"nightly.history={site.history}")
    for night in (5, 6):
        site.write("more", rows(night, tag="more"))
        site.run(night, "threshold=0.95", f"nightly.history={own}")
    assert (len(read_history(own).nights), site.history.read_bytes()) == (7, before)


@pytest.mark.parametrize(
    ("setting", "is_trial"),
    [
        *((s, True) for s in ("positive=0", "columns.score=x", "slices=[site]", "nightly.margin=0.1")),
        *((s, True) for s in ("predictions.threshold=0.3", "predictions={file: logs, columns: {score: x}}")),
        *(
            (s, True)
            for s in ("nightly.baseline_from=2026-01-03", "nightly={date: today}", "require.recall=0.9")
        ),
        *((s, False) for s in ("threshold=0.5", "title=x", "output.dir=x", "release.version=v2")),
        *((s, False) for s in ("predictions=x.csv", "predictions.file=x.csv", "truth=x.csv")),
        *((s, False) for s in ("nightly.history=x", "nightly.notify_env=X")),
    ],
)
def test_which_settings_make_a_trial(tmp_path, setting, is_trial):
    assert bool(trial_settings(Site(tmp_path, threshold=0.5).load(0, setting))) == is_trial


@pytest.mark.parametrize("name", ["github-nightly.yml", "nightly.cron", "reportgen-nightly.service"])
def test_the_example_schedules_are_no_trials(tmp_path, name):
    text = (Path(__file__).parents[2] / "examples" / name).read_text()
    assert "reportgen run" in text
    assert not trial_settings(Site(tmp_path).load(0, *re.findall(r"--set (\S+)", text)))
