"""Labels that come late, in part or not at all, and nights that never came."""

from datetime import timedelta

import pytest

from reportgen.judge.statements.night import AlertOpen, NoAlertOpen, NoLabels
from reportgen.judge.statements.night_labels import FewerLabels, LabelsStalled, PartlyLabelled
from reportgen.judge.statements.night_notes import NightsWithoutRows
from reportgen.nightly.history import read_history
from reportgen.nightly.rules.label_share import held_nights
from tests.support.logs import Site, alerts, day, lead, rows, said, tally
from tests.support.studies import text_of


def unlabelled(night):
    return rows(night, 0, 0, 0, 0, pending=200)


def flagged_only(night):
    return rows(night, 45, 0, 15, 0, pending=140)


def held(*labelled, size=1000):
    """The nights that are held back. A count is of cleared cases, or if negative of flagged; a pair, both."""
    labelled = [n if isinstance(n, tuple) else (max(n, 0), max(-n, 0)) for n in labelled]
    nights = [
        tally(night, [(0, answer, n) for answer, n in enumerate(counts) if n], pending=size - sum(counts))
        for night, counts in enumerate(labelled)
    ]
    return [(own.date - day(0)).days for own in held_nights(nights)]


@pytest.mark.parametrize(
    ("labelled", "expected"),
    [
        pytest.param([(n - 200, 200) for n in (1000, 1000, 800, 500, 950)], [3], id="flagged first"),
        pytest.param([(900, 100), (900, 100), 800, 799], [3], id="four fifths"),
        pytest.param([(800, 200), (800, 200), (400, 100), (200, 50)], [3], id="a fair sample"),
        pytest.param([(800, 200), (800, 200), (550, 50)], [2], id="flagged last"),
        pytest.param([30, 1000, 1000], [0], id="a thin first night"),
        pytest.param([1000, (410, 100), 30], [1, 2], id="a first run"),
        pytest.param([50, 60, 40, 50, 30, 55, 10], [6], id="an audit"),
        pytest.param([50] * 10 + [1000] * 20, [], id="an audit that grows"),
        pytest.param([1000] * 3 + [50] * 20, list(range(3, 18)), id="a drop for good"),
        pytest.param([1000] * 3 + [-30] * 40, list(range(3, 43)), id="flagged only, for good"),
        pytest.param([-30], [0], id="flagged only, from the start"),
        pytest.param([145] * 3 + [-100], [3], id="the audit is late"),
        pytest.param([50] * 3 + [-50], [], id="an audited model flags everything"),
        pytest.param([1000] * 3 + [-950], [], id="a model flags everything"),
    ],
)
def test_which_nights_have_too_few_labels(labelled, expected):
    assert held(*labelled) == expected


def test_a_small_audit_may_be_short_by_chance():
    assert held(5, 5, 5, 2, size=100) == []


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
    assert "100%" not in text_of(results)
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
    assert lead(results).stall == LabelsStalled(some_arrived=True)
    assert said(results, AlertOpen)


def test_a_new_positive_class_drops_the_old_baseline_on_such_a_night_too(tmp_path):
    site = Site(tmp_path, columns={"time": "time", "score": "score"}).steady(5)
    site.run(4)
    site.write("late", rows(5, 9, 1, 3, 27, pending=160))
    site.configure(positive=0, direction="lower", threshold=0.5)
    results = site.run(5)
    assert results.detail.nightly.baseline is None
    assert said(results, NoAlertOpen) == NoAlertOpen(as_of=None)


def test_a_share_that_drops_for_good_is_announced_and_then_monitored(tmp_path, monkeypatch):
    monkeypatch.delenv("NOWHERE", raising=False)
    site = Site(tmp_path, nightly={"notify_env": "NOWHERE"}).steady(4)
    site.write("audit", *(rows(night, 9, 1, 3, 27, pending=160) for night in range(4, 20)))
    for night in (9, 10, 11, 19):
        results = site.run(night)
    assert [notice.title for notice in read_history(site.history).state.outbox] == [
        "Too few labels are arriving, so nights are not being checked - Nightly report",
        "Nights are being assessed again - Nightly report",
    ]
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


def test_an_alert_on_a_partly_labelled_week_says_so(tmp_path):
    site = Site(tmp_path).steady(6)
    site.write("most", rows(6, 45, 5, 94, 20, pending=36))
    results = site.run(6)
    assert [watch.metric for watch in lead(results).watches] == ["specificity"]
    assert said(results, PartlyLabelled)


def test_a_night_that_was_skipped_is_named_by_the_next_report(tmp_path):
    site = Site(tmp_path).steady(6)
    site.write("after", rows(7))
    assert said(site.run(7), NightsWithoutRows) == NightsWithoutRows([day(6)])
