"""Windows of a time series, whose true class comes in episodes. The data is simulated."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.review import repeats as simulated
from reportgen.judge.findings import facts_of
from reportgen.read import limits
from tests.judge.test_repeats import between, found, limits_of, seeded
from tests.support.studies import evaluate, text_of

WINDOWS = simulated.episodes(seeded(), events=5, each=60).table
OUTPUTS = {name: WINDOWS[name] for name in ("truth", "score")}
STEPS = np.arange(len(WINDOWS["truth"]))
MOMENTS = pd.date_range("2026-03-04", periods=len(STEPS), freq="10s")


def episodes_in(results):
    return [(own.kind, own.subjects) for own in (facts_of(finding).shared for finding in found(results))]


@pytest.mark.parametrize("report", ["standard", "appendix"])
def test_a_pass_on_five_events_is_judged_as_the_declared_episodes_would_be(tmp_path, report):
    number = np.cumsum(np.diff(WINDOWS["truth"], prepend=0) != 0)
    declared = evaluate(tmp_path, WINDOWS | {"episode": number}, columns={"cluster": "episode"})
    require = between(evaluate(tmp_path, WINDOWS), declared)
    results = evaluate(tmp_path, WINDOWS, require=require, report=report)
    (requirement,), text = results.requirements, text_of(results)
    assert (requirement.outcome, requirement.detail.doubt) == ("inconclusive", "repeated")
    assert requirement.detail.reading.estimate.limits == pytest.approx(limits_of(declared))
    assert "only 11 episodes" in text
    assert "subject" not in text.replace("repeated-subjects", "")
    assert "cluster: timestamp" not in text
    assert not found(declared)


@pytest.mark.parametrize(
    ("name", "times"),
    [
        ("when", MOMENTS.strftime("%Y-%m-%dT%H:%M:%SZ")),
        ("when", MOMENTS.strftime("%d/%m/%Y %I:%M:%S %p")),
        ("when", MOMENTS.strftime("%H:%M:%S")),
        ("when", (MOMENTS + pd.Timedelta(seconds=20)).strftime("%Y-%m-%d %H:%M")),
        ("logged_at", 1_770_000_000_000 + 250 * STEPS),
        ("frame_no", STEPS),
        ("time_s", STEPS / 25),
    ],
)
def test_any_kind_of_time_orders_shuffled_rows(tmp_path, name, times):
    order = seeded().permutation(STEPS)
    table = {key: np.asarray(own)[order] for key, own in (OUTPUTS | {name: times}).items()}
    assert episodes_in(evaluate(tmp_path, table)) == [("episodes", 11)]


@pytest.mark.parametrize("others", [{}, {"response_time": STEPS}, {"row": STEPS}])
def test_the_order_of_the_rows_is_not_a_time(tmp_path, others):
    assert not found(evaluate(tmp_path, OUTPUTS | others))


def test_a_stray_label_does_not_end_an_episode(tmp_path):
    table = WINDOWS | {"truth": WINDOWS["truth"] ^ (STEPS % 60 == 30)}
    assert episodes_in(evaluate(tmp_path, table)) == [("episodes", 11)]


def test_events_that_were_all_caught_are_not_cleared_without_scores(tmp_path):
    predicted = WINDOWS["truth"] | (seeded().random(len(STEPS)) < 0.05)
    table = {"truth": WINDOWS["truth"], "predicted": predicted, "frame": STEPS}
    assert evaluate(tmp_path, table, require={"recall": 0.95}).verdict == "inconclusive"


def test_episodes_are_found_in_a_sample(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_REVIEWED_ROWS", 600)
    monkeypatch.setattr(limits, "REVIEW_SAMPLE", 500)
    assert episodes_in(evaluate(tmp_path, WINDOWS)) == [("episodes", 11)]


@pytest.mark.parametrize("by", ["nothing", "truth", "score", "answer"])
def test_a_batch_job_makes_no_episodes(tmp_path, by):
    random = seeded()
    assert not any(found(evaluate(tmp_path, simulated.batch_job(random, 1000, by).table)) for _ in range(5))


def test_a_late_decline_is_named_as_one(tmp_path):
    results = evaluate(tmp_path, simulated.episodes(seeded(), 10, spread=0, decline=1.2).table)
    assert not found(results)
    assert "declining-over-time" in [finding.code for finding in results.findings]
