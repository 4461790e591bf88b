"""A repair has one date and stays told, and advice is about the version that serves."""

import pytest

from reportgen import pipeline
from reportgen.judge.statements.night_checks import Recovering
from reportgen.render.nightly_pages import summary
from tests.nightly.test_dates_in_the_box import waiting
from tests.nightly.test_one_incident import judged
from tests.nightly.test_releases import OLD, USUAL, shared
from tests.nightly.test_repairs import night
from tests.nightly.test_roll_back import BAD, monitor
from tests.support.faults import BREAKS, MENDED, histories
from tests.support.logs import HEADER, Site, counted, day, lead, rows

FAULTS = pytest.mark.parametrize(("is_whole", "push"), [(True, 1.0), (True, -1.5), (False, 3), (False, -3)])


@FAULTS
def test_a_repair_keeps_its_date_and_its_nights_stay_out_of_the_fall(is_whole, push):
    for history in histories(0, is_whole=is_whole, push=push, nights=range(MENDED, MENDED + 5)):
        for watch in judged(history).detail.nightly.fallen:
            assert (watch.back or watch.flags_back).first == day(MENDED)
            assert watch.evidence.last < day(MENDED)


@FAULTS
def test_a_relapse_ends_the_sign_of_a_repair(is_whole, push):
    broken = [*range(BREAKS, MENDED), MENDED + 2]
    (history,) = histories(0, is_whole=is_whole, push=push, broken=broken, nights=[MENDED + 2])
    assert lead(judged(history)).signal_back is None


def small(number, flagged):
    return counted(number, 0, 0, 0, 0, waiting=(70 - flagged, flagged))


FALL = [night(n, 320, 520) if n < 20 else night(n, 380, 380) for n in range(30)]


def test_a_night_that_overshoots_by_chance_is_back():
    """The flag rate is 40% as a rule, 60% in the fall, and 29% on the second night since."""
    back = lead(judged([*FALL, waiting(30, 400), small(31, 20), waiting(32, 400)])).signal_back
    assert (back.first, back.during) == (day(30), 0.6)
    assert lead(judged([*FALL, waiting(30, 400), small(31, 20)])).signal_back.first == day(30)


def test_a_night_that_could_be_either_is_not_called_back():
    assert lead(judged([*FALL, small(30, 34), waiting(31, 400)])).signal_back.first == day(31)


def test_a_fall_ends_at_the_repair_though_too_few_labels_show_it():
    results = judged([*FALL, counted(30, 13, 7, 8, 22), waiting(31, 400)])
    alert = lead(results)
    assert not isinstance(alert, Recovering)
    assert alert.signal_back.first == alert.watches[0].better.first == day(30)
    assert alert.watches[0].evidence.last == results.detail.nightly.stretch.last == day(29)


def test_a_version_released_late_in_a_day_keeps_its_date_after_a_roll_back():
    fall = [*OLD, shared(28, v1=USUAL, v2=(9, 1, 9, 11)), *(counted(n, *BAD, version="v2") for n in (29, 30))]
    results = monitor([*fall, counted(31, 0, 0, 0, 0, waiting=(190, 110), version="v1")], "v1").results()
    watch, text = lead(results).watches[0], summary(results)
    assert (watch.onset.likeliest, watch.evidence.first) == (day(28), day(29))
    assert text.index("Version “v2” came in on 2026-01-29") < text.index("which replaced “v2”")


def test_a_release_is_questioned_before_a_threshold_and_not_once_it_may_have_left(tmp_path):
    def scored(version, number, *counts):
        return rows(number, *counts, tag=version).replace("\n", f",{version}\n")

    site, bad = Site(tmp_path, columns={"time": "time", "version": "version"}), (20, 30, 0, 150)
    nights = [*(scored("v1", n) for n in range(4)), *(scored("v2", n, *bad) for n in (4, 5)), scored("v1", 5)]
    site.write("log", *nights, header=HEADER.replace("\n", ",version\n"))
    live, left = (summary(pipeline.evaluate(site.load(n))[1]) for n in (4, 5))
    assert "Find out whether version “v2” was meant to move the scores. If so, retune" in live
    assert "etune" not in left
