"""What the box says before a fall's alert, of its start, and after its end."""

import pytest

from reportgen.config import config_from
from reportgen.judge.statements.night import FirstWeekend, LooksLow, NoRows, Resting, WeekCompared
from reportgen.judge.statements.night_notes import GroupsFell
from reportgen.judge.statements.remedy import OneNight, remedy
from reportgen.nightly.monitor import Monitor
from reportgen.results.tallies import GroupCells
from reportgen.results.watches import Onset
from tests.support.logs import Site, counted, day, lead, rows

# Hits among 400. The first nights vary, so the rule allows for much wobble.
UNEVEN = [348 + (8 if night % 2 else -8) * (night < 14) for night in range(30)]


def judged(history, night=None):
    settings = {"report": "nightly", "predictions": "logs", "priority": "screening", "slices": ["site"]}
    night = history[-1].date if night is None else day(night)
    return Monitor(history, night, config_from(settings), []).results()


def of_400(hits, release=999):
    return [counted(n, own, 400 - own, version="ab"[n >= release]) for n, own in enumerate(hits)]


def test_a_sharp_fall_is_amber_before_the_week_is_low_or_it_alerts():
    results = judged(of_400([*UNEVEN, 318, 318]))
    (watch,) = lead(results).watches
    assert (type(lead(results)), results.headline.tone, results.alerts) == (LooksLow, "amber", [])
    assert (watch.suspected.first, watch.suspected.value) == (day(30), 0.795)
    assert type(lead(judged(of_400([*UNEVEN, 332, 348])))) is WeekCompared


@pytest.mark.parametrize(("release", "is_named"), [(30, True), (29, True), (22, False), (36, False)])
def test_an_alert_dates_the_fall_and_names_only_a_release_of_that_time(release, is_named):
    alert = lead(judged(of_400([348] * 30 + [328] * 12, release)))
    onset, raised = alert.watches[0].onset, alert.watches[0].episodes[-1].began
    assert onset.earliest <= onset.likeliest == day(30) <= onset.latest <= raised
    assert raised > day(32)
    assert bool(alert.after) == is_named


def test_a_fall_may_have_begun_on_nights_that_had_no_cases_to_show_it():
    history = [counted(night, *((0, 0) if night in (18, 19) else (90, 10))) for night in range(20)]
    (watch,) = lead(judged([*history, counted(20, 30, 70)])).watches
    assert watch.onset == Onset(likeliest=day(20), earliest=day(18), latest=day(20))


def in_groups(night, big, small):
    """Hits among 1,000 and among 50."""
    cells = {"big": [(1, 1, big), (1, 0, 1000 - big)], "small": [(1, 1, small), (1, 0, 50 - small)]}
    groups = [GroupCells(column="site", value=name, cells=own) for name, own in cells.items()]
    return counted(night, big + small, 1050 - big - small, groups=groups)


@pytest.mark.parametrize(("small", "named"), [(45, []), (30, ["small"])], ids=["mended", "still down"])
def test_after_an_alert_on_all_groups_one_is_named_only_if_it_stays_low(small, named):
    hits = [(900, 45)] * 20 + [(600, 30)] * 5 + [(955 - small, small)] * 3
    results = judged([in_groups(night, *own) for night, own in enumerate(hits)])
    nightly = results.detail.nightly
    assert nightly.watches[0].ended
    assert [group.value for fall in nightly.group_falls for group in fall.fallen] == named
    if named:
        assert (type(lead(results)), lead(results).outlasts) == (GroupsFell, nightly.watches[0].ended)


@pytest.mark.parametrize(
    ("night", "kind", "tone"),
    [(9, FirstWeekend, "amber"), (10, FirstWeekend, "amber"), (11, NoRows, "red"), (8, NoRows, "red")],
    ids=["Saturday", "Sunday", "Monday", "Friday"],
)
def test_a_new_feed_may_rest_on_its_first_weekend(night, kind, tone):
    results = judged([counted(own) for own in range(4, min(night, 9))], night)
    assert (type(lead(results)), results.headline.tone) == (kind, tone)


@pytest.mark.parametrize(("first_weekend", "kind"), [([], Resting), ([9, 10], NoRows)])
def test_the_second_weekend_goes_by_the_first(first_weekend, kind):
    history = [counted(night) for night in (*range(4, 9), *first_weekend, *range(11, 16))]
    assert type(lead(judged(history, 16))) is kind


def test_a_version_leads_on_the_night_that_it_arrives(tmp_path):
    site = Site(tmp_path, columns={"time": "time", "version": "site"})
    site.write("log", *(rows(night, site="old") for night in range(6)), rows(5, 9, 1, 3, 27, site="new"))
    assert [model.name for model in site.run(5).models] == ["new", "old"]


def test_no_larger_night_is_advised(tmp_path):
    results = Site(tmp_path, require={"recall": 0.899}).steady(1).run(0)
    assert isinstance(remedy(results, results.requirements[0]), OneNight)


def test_one_good_night_in_the_group_that_fell_is_no_sign_of_a_repair():
    hits = [(900, 45)] * 20 + [(840, 10)] * 6 + [(800, 50)]
    assert not lead(judged([in_groups(night, *own) for night, own in enumerate(hits)])).may_be_mended


def test_the_luck_of_a_steady_fault_moves_no_figure():
    """The third night is 3 standard errors above the first two."""
    fault = [(79, 103), (73, 119), (88, 66), (91, 83), (48, 42), (36, 41), (72, 98)]
    history = [counted(n, *own) for n, own in enumerate([(130, 50)] * 30 + fault)]
    for last in range(31, len(history)):
        alert = lead(judged(history[: last + 1]))
        assert (alert.watches[0].evidence.first, alert.may_be_mended) == (day(30), False)
