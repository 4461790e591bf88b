"""What is seen before any label: collapses, lesser shifts, and nights without rows."""

import pytest

from reportgen.config import config_from
from reportgen.judge.statements.night import Resting
from reportgen.judge.statements.night_checks import check_states
from reportgen.judge.statements.night_outputs import Collapsed
from reportgen.nightly.monitor import Monitor
from reportgen.nightly.rules.rest import nights_without_rows
from reportgen.nightly.rules.shifts import shifts
from reportgen.results.tallies import Outputs
from reportgen.stats.score_bins import bin_limits
from tests.support.logs import Site, counted, day, lead, replayed, rows, spans, timeline
from tests.support.studies import text_of

SATURDAY = 2  # the number of the first


def outputs(night, cleared=900, flagged=100, empty=0, **more):
    return counted(night, 0, 0, 0, 0, (cleared, flagged), empty, **more)


def is_weekend(night):
    return day(night).weekday() > 4


def seen(nights):
    alerted = [watch.metric for watch in replayed(nights).outputs if watch.is_open]
    return alerted, [shift.what for shift in shifts(timeline(nights))]


@pytest.mark.parametrize(
    ("tonight", "alerts", "shifted"),
    [
        ({}, [], []),
        ({"cleared": 880, "flagged": 120, "empty": 5}, [], []),
        ({"cleared": 960, "flagged": 40}, [], ["flag_rate"]),
        ({"cleared": 1000, "flagged": 0}, ["flag_rate"], ["flag_rate"]),
        ({"cleared": 0, "flagged": 1000}, ["flag_rate"], ["flag_rate"]),
        ({"empty": 100}, [], ["answer_rate"]),
        ({"cleared": 450, "flagged": 50, "empty": 500}, ["answer_rate"], ["answer_rate"]),
        ({"cleared": 270, "flagged": 30}, [], ["volume"]),
    ],
)
def test_a_collapse_alerts_and_a_lesser_shift_does_not(tonight, alerts, shifted):
    assert seen([*map(outputs, range(20)), outputs(20, **tonight)]) == (alerts, shifted)


@pytest.mark.parametrize(
    ("latest", "state", "shown"),
    [([40], "shifted", 0.04), ([40] * 6 + [100], "clear", 0.1), ([95], "clear", None)],
    ids=["moved", "moved back", "steady"],
)
def test_the_flag_rates_state_is_given_with_the_night_that_it_is_about(latest, state, shown):
    history = [outputs(n, 1000 - flagged, flagged) for n, flagged in enumerate([100] * 28 + latest)]
    config = config_from({"report": "nightly", "predictions": "logs", "priority": "screening"})
    nightly = Monitor(history, history[-1].date, config, []).results().detail.nightly
    own = next(own for own in check_states(nightly) if own.watch.metric == "flag_rate")
    expected = shown and (nightly.night, pytest.approx(shown))
    assert (own.state, own.since and (own.since.first, own.since.value)) == (state, expected)


def test_a_collapse_lasts_until_the_answers_are_back():
    nights = [outputs(n, 1000, 0) if 20 <= n < 200 else outputs(n) for n in range(205)]
    assert spans(*replayed(nights).outputs) == [(20, 200)]


def test_one_answer_of_many_can_take_over():
    def night(number, answers):
        update = {"binary": False, "classes": list("abc"), "outputs": Outputs(answers=answers)}
        return outputs(number).model_copy(update=update)

    usual = [night(n, {0: 500, 1: 300, 2: 200}) for n in range(20)]
    assert seen([*usual, night(20, {0: 600, 1: 400})]) == ([], ["flag_rate"])
    (watch,) = (own for own in replayed([*usual, night(20, {2: 1000})]).outputs if own.is_open)
    assert (watch.label, watch.evidence.value, watch.baseline.value) == ("c", 1, 0.2)


def test_scores_can_shift_while_the_answers_do_not():
    nights = [
        outputs(n, scores={5: 600, 9: 300, 40: 100} if n < 20 else {5: 200, 9: 700, 40: 100})
        for n in range(21)
    ]
    (shift,) = shifts(timeline(nights))
    assert (shift.what, shift.now, shift.usual, shift.below) == ("scores", 0.2, 0.6, bin_limits(5)[1])


def test_a_weekly_rhythm_is_no_shift_but_a_weekday_like_a_weekend_is():
    nights = [outputs(n, 190, 10) if is_weekend(n) else outputs(n, 800, 200) for n in range(42)]
    assert [seen(nights[:last]) for last in range(15, 43)] == [([], [])] * 28
    assert seen([*nights, outputs(42, 190, 10)]) == ([], ["volume", "flag_rate"])


def test_a_shift_that_lasts_becomes_usual():
    nights = [outputs(n) if n < 60 else outputs(n, 800, 200) for n in range(100)]
    assert (seen(nights[:80]), seen(nights)) == (([], ["flag_rate"]), ([], []))


@pytest.mark.parametrize(
    ("absent", "night", "missed"),
    [
        pytest.param([], 23, [], id="a weekend"),
        pytest.param([19], 23, [19], id="a working night"),
        pytest.param([22], 24, [22, 23, 24], id="down since Friday"),
        pytest.param(range(25, 200), 199, list(range(25, 200)), id="stopped for good"),
    ],
)
def test_a_feed_may_rest_at_weekends(absent, night, missed):
    nights = [outputs(n) for n in range(night + 1) if not is_weekend(n) and n not in absent]
    assert nights_without_rows(timeline(nights, night))[0] == list(map(day, missed))


def test_a_night_of_rest_passes_unless_an_alert_is_open(tmp_path):
    site = Site(tmp_path)
    site.write("log", *(rows(n) for n in range(SATURDAY + 7) if not is_weekend(n)))
    results = site.run(SATURDAY + 7)
    assert (lead(results), results.headline.tone, results.passes) == (Resting(), "plain", True)

    site.write(
        "dead", rows(11, 0, 0, 0, 0, pending_cleared=200), *(rows(n, 0, 50, 0, 150) for n in range(12, 16))
    )
    results = site.run(SATURDAY + 14)
    assert (type(lead(results)), results.passes) == (Collapsed, False)
    assert "the flag rate has collapsed" in text_of(results)
