"""The box's figures and advice rest on the nights that they speak of."""

import pytest

from reportgen.config import config_from
from reportgen.judge.statements.night import LooksLow, WeekCompared, night_status
from reportgen.judge.statements.night_alert import AlertOpen
from reportgen.judge.statements.night_checks import Recovering, check_states
from reportgen.nightly.monitor import Monitor
from tests.support.logs import counted, day, lead, said

USUAL = [1440] * 30  # of 1,600


def judged(found, cleared=None, priority="screening"):
    """Each night has the hits among 1,600 positives, and among as many negatives."""
    pairs = zip(found, cleared or [1440] * len(found), strict=True)
    history = [counted(n, tp, 1600 - tp, 1600 - tn, tn) for n, (tp, tn) in enumerate(pairs)]
    config = config_from({"report": "nightly", "predictions": "logs", "priority": priority})
    return Monitor(history, history[-1].date, config, []).results()


@pytest.mark.parametrize(
    ("latest", "tone"), [([1386], "amber"), ([1386, 1386], "amber"), ([1415, 1410], "green")]
)
def test_nights_that_nearly_alert_are_amber_though_the_model_is_very_steady(latest, tone):
    results = judged(USUAL + latest)
    assert (results.headline.tone, results.alerts) == (tone, [])


@pytest.mark.parametrize(("latest", "tone"), [(1386, "amber"), (1440, "green")])
def test_an_alert_that_has_ended_is_left_out_of_the_weeks_figures(latest, tone):
    results = judged([*USUAL, 1100, 1100, 1440, 1440, 1440, latest])
    nightly, since = results.detail.nightly, said(results, WeekCompared).since_alert
    assert (results.headline.tone, since.first) == (tone, day(32))
    expected = (1440 * (since.nights - 1) + latest) / (1600 * since.nights)
    assert since.metrics["recall"].value == check_states(nightly)[0].since.value == pytest.approx(expected)


@pytest.mark.parametrize(("latest", "kind"), [(1386, LooksLow), (1440, Recovering)])
def test_waiting_is_advised_only_while_nothing_else_looks_low(latest, kind):
    status = night_status(judged([*USUAL, 1440, 1440, latest], [*USUAL, 1100, 1100, 1420]))
    assert (type(status.lead), status.can_wait) == (kind, kind is Recovering)
    assert (status.tone, status.awaits_recovery) == ("red", True)


def test_the_lead_metric_is_that_of_the_falls_nights():
    results = judged([*USUAL, 800], priority="balanced")
    assert (lead(results).lead, night_status(results).awaits_recovery) == ("f1", False)
    assert results.detail.nightly.stretch.metrics["f1"].value == pytest.approx(1600 / (1600 + 800 + 160))


def test_a_first_night_that_costs_the_lead_metric_is_no_trade():
    assert lead(judged([*USUAL, 1310], [*USUAL, 1495], "balanced")).risen is None


def test_a_check_whose_latest_night_is_low_is_not_back():
    history = [counted(n, hits, 80 - hits) for n, hits in enumerate([77] * 30 + [50] * 2 + [76] * 5 + [69])]
    config = config_from({"report": "nightly", "predictions": "logs", "priority": "screening"})
    before, after = (Monitor(history, day(night), config, []).results() for night in (36, 37))
    assert (type(lead(before)), type(lead(after)), said(after, Recovering)) == (Recovering, AlertOpen, None)
    (watch,) = lead(after).watches
    assert (watch.evidence.first, watch.prior.value, watch.is_falling) == (day(37), 0.95, False)


@pytest.mark.parametrize(
    ("fall", "is_falling", "has_settled"),
    [
        ([1360, 1280, 1150], True, False),
        (list(range(1340, 1240, -8)), True, False),
        ([1200] * 2, False, False),
        ([1350, 1200, 1200], False, False),
        ([1350, *[1200] * 7], False, True),
        ([1360, 1280, *[1150] * 16], False, True),
    ],
    ids=["slide", "slow slide", "new", "partial first night", "held", "held after a slide"],
)
def test_a_baseline_is_offered_only_for_a_level_that_has_held(fall, is_falling, has_settled):
    alert = lead(judged(USUAL + fall))
    assert (alert.watches[0].is_falling, alert.has_settled) == (is_falling, has_settled)
