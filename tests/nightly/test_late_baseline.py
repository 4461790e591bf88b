"""A check whose cases first come after the baseline is full builds a baseline of its own."""

import pytest

from reportgen.config import config_from
from reportgen.judge.statements.night import NotAssessed, WeekCompared
from reportgen.nightly.monitor import Monitor
from reportgen.render.nightly_pages import summary
from tests.support.logs import counted, day, said


def judged(has_positives):
    history = [counted(n, 90 * has, 10 * has) for n, has in enumerate(has_positives)]
    config = config_from({"report": "nightly", "predictions": "logs", "priority": "screening"})
    return Monitor(history, history[-1].date, config, []).results()


@pytest.mark.parametrize(
    ("nights", "is_building"),
    [([0] * 14 + [1, 1], True), ([0] * 14 + [1, 0], False), ([0] * 16, False), ([1] * 14 + [0], False)],
)
def test_a_night_is_said_to_lack_positives_only_if_it_does(nights, is_building):
    results = judged(nights)
    assert bool(said(results, NotAssessed).own_baseline) is is_building
    assert ("The night has no positive cases" in summary(results)) is not is_building


def test_the_week_is_compared_with_the_baseline_that_its_check_has():
    results = judged([0] * 14 + [1] * 16)
    own = said(results, WeekCompared).own_baseline
    assert (own.first, own.last, own.value) == (day(14), day(27), 0.9)
    assert "against 90.0% from 2026-01-15 to 2026-01-28." in summary(results)
    assert said(judged([1] * 16), WeekCompared).own_baseline is None
