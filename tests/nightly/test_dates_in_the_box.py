"""Each date means one thing: the start of a fall, the start of a recovery, or the edge of a window."""

import numpy as np
import pytest

from reportgen.judge.statements.night import WeekCompared
from reportgen.judge.statements.night_checks import check_states
from reportgen.render.nightly_pages import summary
from tests.nightly.test_after_the_alert import at_sites
from tests.nightly.test_group_scores import nights
from tests.nightly.test_one_incident import judged
from tests.nightly.test_repairs import BROKEN, USUAL, night
from tests.support.logs import counted, day, lead, said


def waiting(number, flagged, scores=None):
    return counted(number, 0, 0, 0, 0, waiting=(1000 - flagged, flagged), scores=scores)


@pytest.mark.parametrize("witness", ["labels", "scores"])
def test_a_flag_rate_that_is_usual_by_chance_does_not_date_the_recovery(witness):
    """It is 40% before the fall, 10% in it, and 40% again on the fall's last night."""
    usual, broken = (USUAL, BROKEN) if witness == "scores" else (None, None)
    history = [night(n, 320, 520, usual) if n < 20 else night(n, 60, 560, broken) for n in range(29)]
    history.append(night(29, 60, 260) if witness == "labels" else waiting(29, 400, broken))
    assert lead(judged(history)).signal_back is None
    back = lead(judged([*history, waiting(30, 400, usual), waiting(31, 400, usual)])).signal_back
    assert back.first == day(30)


def test_a_shift_is_not_dated_by_the_window_that_shows_it():
    def chances(night, site):
        return (0.145, 0.555, 0.3) if site == "B" and night >= 24 else (0.3, 0.4, 0.3)

    history = nights(34, sizes=(1000,) * 4, chances=chances)
    texts = [summary(judged(history[:n])) for n in range(30, 35)]
    assert any("Over the last" in text for text in texts)
    assert not any("Since" in text for text in texts)


def test_the_figures_of_a_fall_start_on_the_night_that_its_group_dates_it_to():
    """The large site is low by chance on the night before the small one breaks."""
    found = [(300, 45)] * 20 + [(276, 45)] + [(300, 2)] * 4
    watch = lead(judged(at_sites(found, (400, 60)))).watches[0]
    assert watch.onset.likeliest == watch.evidence.first == day(21)
    assert watch.fallen[0].now == (8, 240)
    back = judged(at_sites([*found, (296, 43)], (400, 60))).detail.nightly.watches[0]
    assert (back.evidence.first, back.back.first) == (day(21), day(25))


@pytest.mark.parametrize("seed", range(8))
def test_checks_that_fall_together_have_one_start(seed):
    random = np.random.default_rng(seed)
    rates = [(0.75, 0.9)] * 20 + [(0.67, 0.8)] * 8
    history = [night(n, *random.binomial((400, 600), own).tolist()) for n, own in enumerate(rates)]
    watches = lead(judged(history)).watches
    assert {date for own in watches for date in (own.onset.likeliest, own.evidence.first)} == {day(20)}


def test_a_move_gets_no_tick_until_it_has_ended():
    flagged = [300] * 28 + [170, 235, 250, 240, 290, 250]
    history = [waiting(*own) for own in enumerate(flagged)]
    states = [
        next(own.state for own in check_states(nightly) if own.watch.metric == "flag_rate")
        for nightly in (judged(history[:n]).detail.nightly for n in range(28, 35))
    ]
    assert states == ["clear", *["shifted"] * 4, "clear", "clear"]


def test_the_window_after_an_alert_keeps_the_nights_since_the_repair():
    history = [night(n, 200 if 20 <= n < 30 else 270, 460) for n in range(45)]
    ended = (judged(history).detail.nightly.watches[0].ended - day(0)).days
    assert ended > 30
    for last in range(ended, ended + 5):
        week = said(judged(history[: last + 1]), WeekCompared)
        assert week.since_alert.first == day(max(30, last - 6))
        assert week.is_from_repair == (last == ended or last < 36)
