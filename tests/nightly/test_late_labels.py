"""Labels that come late, in part or not at all, and nights that never came."""

from datetime import timedelta

import pytest

from reportgen.judge.statements.night import NoAlertOpen, NoLabels, TooFewLabels
from reportgen.judge.statements.night_alert import AlertOpen
from reportgen.judge.statements.night_labels import FewerLabels, LabelsStalled, UnevenLabels
from reportgen.judge.statements.night_notes import NightsWithoutRows
from reportgen.nightly.history import read_history
from tests.support.logs import (
    Site,
    alerts,
    counted,
    day,
    flagged_only,
    lead,
    replayed,
    rows,
    said,
    spans,
    timeline,
    unlabelled,
)
from tests.support.studies import text_of

WHOLE, FLAGGED_FIRST, FLAGGED_LAST = (1, 1, 1, 1), (1, 0.2, 1, 0.2), (0.2, 1, 0.2, 1)
POSITIVES_FIRST, FLAGGED_ONLY, SAMPLE = (1, 1, 0.2, 0.2), (1, 0, 1, 0), (0.1,) * 4


def partly(night, shares, counts=(900, 100, 200, 1800)):
    """The shares that have a label are of the hits, misses, false alarms and the rest."""
    tp, fn, fp, tn = (round(n * share) for n, share in zip(counts, shares, strict=True))
    return counted(night, tp, fn, fp, tn, (counts[1] + counts[3] - fn - tn, counts[0] + counts[2] - tp - fp))


def after_two_weeks(shares, first=WHOLE, **more):
    return [*(partly(n, first) for n in range(14)), *(partly(n, shares, **more) for n in range(14, 21))]


@pytest.mark.parametrize("shares", [FLAGGED_FIRST, FLAGGED_LAST, POSITIVES_FIRST, FLAGGED_ONLY, SAMPLE])
@pytest.mark.parametrize("is_old", [False, True], ids=["", "without the answers of pending cases"])
def test_the_order_of_labels_raises_no_alert(shares, is_old):
    nights = [t.model_copy(update={"outputs": None}) if is_old else t for t in after_two_weeks(shares)]
    found = replayed(nights)
    assert spans(*found.metrics, *found.outputs) == []
    assert len(timeline(nights).held) == (0 if shares == SAMPLE else 7)


@pytest.mark.parametrize(
    ("first", "shares"),
    [
        (WHOLE, FLAGGED_FIRST),
        (WHOLE, FLAGGED_LAST),
        (WHOLE, POSITIVES_FIRST),
        (WHOLE, SAMPLE),
        (FLAGGED_FIRST,) * 2,
    ],
)
def test_the_order_of_labels_hides_no_large_fall(first, shares):
    assert replayed(after_two_weeks(shares, first, counts=(400, 600, 200, 1800))).metrics[0].is_open


def test_a_fall_that_only_the_weighted_reading_shows_is_in_doubt():
    watch = replayed(after_two_weeks(FLAGGED_FIRST, counts=(750, 250, 200, 1800))).metrics[0]
    assert (watch.is_open, watch.doubt.hits, watch.doubt.value) == (False, None, pytest.approx(0.75))


def test_labels_that_flatter_end_no_alert():
    fallen = {"counts": (600, 400, 200, 1800)}
    late = [partly(night, (1, 0.1, 1, 0.1), **fallen) for night in range(21, 50)]
    assert spans(replayed([*after_two_weeks(WHOLE, **fallen), *late]).metrics[0]) == [(14, None)]


@pytest.mark.parametrize(
    ("first", "shares", "nights"),
    [
        pytest.param(FLAGGED_FIRST, FLAGGED_FIRST, 0, id="a design"),
        pytest.param(FLAGGED_FIRST, WHOLE, 0, id="an audit that grows"),
        pytest.param(FLAGGED_FIRST, FLAGGED_ONLY, 7, id="the audit is late"),
        pytest.param(FLAGGED_ONLY, FLAGGED_ONLY, 21, id="flagged only, from the start"),
        pytest.param(WHOLE, (0.98, 1, 0.98, 1), 0, id="a few are missing"),
        pytest.param(WHOLE, (1, 0.9, 1, 0.9), 7, id="enough to flatter recall"),
    ],
)
def test_which_nights_are_held_back(first, shares, nights):
    assert len(timeline(after_two_weeks(shares, first)).held) == nights


def test_a_night_with_only_its_flagged_cases_labelled_waits_for_the_rest(tmp_path):
    site = Site(tmp_path, slices=["site"], require={"recall": 0.75}).steady(6)
    site.write("late", flagged_only(6))
    results = site.run(6, formats=["prometheus"])
    assert (lead(results).held.share, lead(results).stall) == (0.3, None)
    assert (results.alerts, results.findings, results.verdict) == ([], [], "inconclusive")
    (model,), week = results.models, results.detail.nightly.windows[7]
    assert (model.counts.tp, model.counts.fp, results.nights[-1].n) == (45, 15, 60)
    assert {own.metrics["recall"].value for own in (model, *model.slices, results.nights[-1])} == {None}
    assert (week.n, week.metrics["recall"].value) == (400, 0.9)
    assert "100%" not in text_of(results).partition("The share of cases answered")[0]
    series = (site.out / "metrics.prom").read_text().splitlines()
    assert [line.partition("{")[0] for line in series if 'window="1"' in line] == ["reportgen_cases"]

    site.write("late", rows(6))
    results = site.run(6)
    assert (results.verdict, results.detail.nightly.windows[7].n) == ("met", 600)


def test_such_a_night_joins_no_baseline_and_ends_no_alert(tmp_path):
    site = Site(tmp_path)
    late = map(flagged_only, range(6, 14))
    site.write("log", rows(0), flagged_only(1), *map(rows, (2, 3, 4)), rows(5, 5, 45), *late)
    results = site.run(13)
    assert (results.detail.nightly.baseline.n, results.detail.nightly.baseline.last) == (800, day(4))
    assert (alerts(results), alerts(results, "specificity")) == (list(range(5, 14)), [])
    assert said(results, TooFewLabels).stall == LabelsStalled(some_arrived=True)
    assert isinstance(lead(results), AlertOpen)


def test_a_new_positive_class_drops_the_old_baseline_on_such_a_night_too(tmp_path):
    site = Site(tmp_path, columns={"time": "time", "score": "score"}).steady(5)
    site.run(4)
    site.write("late", rows(5, 45, 1, 15, 7, pending_cleared=132))
    site.configure(positive=0, direction="lower", threshold=0.5)
    results = site.run(5)
    assert results.detail.nightly.baseline is None
    assert said(results, NoAlertOpen) == NoAlertOpen(as_of=None)


def test_a_stall_is_announced_and_a_fair_sample_is_monitored(tmp_path, monkeypatch):
    monkeypatch.delenv("NOWHERE", raising=False)
    site = Site(tmp_path, nightly={"notify_env": "NOWHERE"}).steady(4)
    site.write("later", rows(4), rows(5))
    site.write("audit", *map(flagged_only, range(6, 19)), rows(19, 9, 1, 3, 27, 48, pending_cleared=112))
    for night in (5, 11, 18, 19):
        results = site.run(night)
    assert [notice.is_alert for notice in read_history(site.history).state.outbox] == [True, False]
    assert results.models[0].metrics["recall"].value == 0.9
    assert said(results, FewerLabels)
    assert results.detail.nightly.windows[7].labelled_share == 0.2


def test_a_night_some_days_back_can_be_named(tmp_path):
    settings = Site(tmp_path).load("3 days ago").nightly
    assert settings.night() == settings.today() - timedelta(3)


def test_an_unlabelled_night_says_that_requirements_were_not_judged(tmp_path):
    site = Site(tmp_path, require={"recall": 0.999}).steady(6)
    site.write("late", unlabelled(6))
    assert "Requirements are judged only on the night reported" in text_of(site.run(6))


def test_a_stalled_feed_of_labels_takes_the_headline(tmp_path):
    site = Site(tmp_path).steady(6)
    site.write("late", *map(unlabelled, range(6, 13)))
    assert lead(site.run(11)) == NoLabels(stall=None)
    assert lead(site.run(12)) == NoLabels(LabelsStalled(some_arrived=False))


def test_a_design_that_labels_flagged_cases_more_often_shows_both_readings(tmp_path):
    site = Site(tmp_path)
    site.write("log", *(rows(night, 45, 1, 15, 27, pending_cleared=112) for night in range(5)))
    results = site.run(4)
    week = said(results, UnevenLabels).watch.week
    assert (results.headline.tone, week.value, week.weighted) == ("green", 45 / 46, pytest.approx(0.9))


def test_a_night_that_was_skipped_is_named_by_the_next_report(tmp_path):
    site = Site(tmp_path).steady(6)
    site.write("after", rows(7))
    assert said(site.run(7), NightsWithoutRows) == NightsWithoutRows([day(6)])
