"""Nights that chance leaves empty, or with one class."""

import numpy as np
import pytest

from reportgen.judge.statements.night import ClassAbsent, LongLull, NoRows, NotAssessed, QuietNight, Resting
from reportgen.nightly.rules.rest import nights_without_rows
from reportgen.nightly.rules.shifts import shifts
from tests.nightly.test_course_of_a_fall import judged
from tests.support.logs import counted, day, lead, said, timeline


def feed(mean, nights, seed=0, days=range(7)):
    cells = np.random.default_rng(seed).poisson(mean * np.array([0.5, 0.1, 0.05, 0.35]), (nights, 4))
    return [counted(n, *own) for n, own in enumerate(cells.tolist()) if any(own) and day(n).weekday() in days]


SMALL = [*feed(2, 120), counted(120, 1, 0, 0, 1)]


@pytest.mark.parametrize(
    ("empty", "kind", "tone"), [(1, QuietNight, "plain"), (4, LongLull, "amber"), (9, NoRows, "red")]
)
def test_a_run_of_empty_nights_grows_into_an_alert(empty, kind, tone):
    results = judged(SMALL, 120 + empty)
    assert (type(lead(results)), results.headline.tone, results.passes) == (kind, tone, tone != "red")


@pytest.mark.parametrize("days", [range(7), range(5)])
@pytest.mark.parametrize("mean", [0.5, 2, 5])
def test_chance_raises_no_alert_after_the_first_weeks(mean, days):
    missed = nights_without_rows(timeline(feed(mean, 365, days=days)))[0]
    assert [own for own in missed if own > day(14)] == []


def test_a_small_feed_still_rests_at_weekends():
    assert lead(judged(feed(6, 58, days=range(5)), 59)) == Resting()


def test_a_busy_feed_misses_its_night_despite_earlier_gaps_and_a_tiny_night():
    history = [counted(0, 1, 0, 0, 0), *(counted(n) for n in range(1, 60) if n % 5)]
    assert lead(judged(history, 60)) == NoRows()


def test_a_model_that_stops_while_another_goes_on_is_missed():
    fed = {own.date for own in SMALL} | {day(121)}
    assert nights_without_rows(timeline(SMALL, 121), fed)[0] == [day(121)]


@pytest.mark.parametrize(("nights", "kind", "tone"), [(1, ClassAbsent, "green"), (12, NotAssessed, "amber")])
def test_a_class_may_be_absent_until_that_is_improbable(nights, kind, tone):
    results = judged([*SMALL, *(counted(121 + n, 2, 0, 0, 0) for n in range(nights))])
    assert (bool(said(results, kind)), results.headline.tone) == (True, tone)


def test_a_few_cases_a_night_show_no_shift():
    history = feed(2, 200)
    assert not any(shifts(timeline(history[:last])) for last in range(20, len(history)))
