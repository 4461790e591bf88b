"""One group breaks at noon and is mended at noon, while labels come late. The nights are simulated."""

import pytest

from reportgen.config import config_from
from reportgen.judge.statements.night import (
    BaselineFilling,
    LabelsAwaited,
    LooksLow,
    NoLabels,
    TooFewLabels,
    night_status,
)
from reportgen.judge.statements.night_checks import Recovering, check_states
from reportgen.judge.statements.night_labels import LabelsOverdue, UnevenLabels
from reportgen.judge.statements.night_notes import AlertEnded, GroupsFell
from reportgen.judge.statements.night_outputs import OutputsShifted
from reportgen.nightly.monitor import Monitor
from reportgen.render.nightly_pages import summary
from reportgen.results.nights import LabelWait
from reportgen.results.tallies import GroupCells, Outputs
from tests.support.logs import counted, day, lead, said

USUAL = [counted(night) for night in range(20)]
BROKEN = [82] * 20 + [30] + [1] * 8
OVERDUE = LabelWait(first=day(20), nights=2, usual=1, is_overdue=True)


def judged(history, wait=None, **more):
    settings = {"report": "nightly", "predictions": "logs", "priority": "screening", "slices": ["site"]}
    return Monitor(
        history, history[-1].date, config_from(settings | {"truth": "labels"} | more), [], wait=wait
    ).results()


def waiting(night):
    return counted(night, 0, 0, 0, 0, waiting=(190, 110))


def at_sites(found, cleared=None):
    """Each night has the hits among site B's 100 positives. Site A finds 205 of 250."""

    def night(number, hits, tn):
        cells = {"A": [(1, 1, 205), (1, 0, 45)], "B": [(1, 1, hits), (1, 0, 100 - hits)]}
        groups = [GroupCells(column="site", value=site, cells=own) for site, own in cells.items()]
        tally = counted(number, 205 + hits, 145 - hits, 500 - tn, tn, groups=groups)
        given = {"site": {"A": {1: 205, 0: 45}, "B": {1: hits, 0: 100 - hits}}}
        return tally.model_copy(update={"outputs": Outputs(answers=tally.outputs.answers, groups=given)})

    pairs = zip(found, cleared or [450] * len(found), strict=True)
    return [night(number, *own) for number, own in enumerate(pairs)]


@pytest.mark.parametrize(
    ("history", "more", "kind", "tone"),
    [
        ([*USUAL, waiting(20)], {}, LabelsAwaited, "green"),
        ([*USUAL, counted(20, 90, 0, 20, 0, waiting=(190, 0))], {}, LabelsAwaited, "green"),
        ([*USUAL, counted(20, 90, 0, 20, 0, waiting=(190, 0))], {"truth": None}, TooFewLabels, "amber"),
        ([*USUAL, waiting(20)], {"truth": None}, NoLabels, "amber"),
        ([*USUAL, waiting(20)], {"require": {"recall": 0.5}}, NoLabels, "amber"),
        ([*USUAL[:14], waiting(14)], {}, BaselineFilling, "plain"),
        ([*USUAL, *map(waiting, range(20, 27))], {}, NoLabels, "amber"),
        ([*USUAL, counted(20, 74, 26), waiting(21)], {}, LooksLow, "amber"),
    ],
    ids=["late", "uneven", "uneven for once", "late for once", "required", "unchecked", "stalled", "low"],
)
def test_a_night_without_its_labels_is_green_only_if_the_week_is_checked(history, more, kind, tone):
    results = judged(history, **more)
    assert (type(lead(results)), results.headline.tone) == (kind, tone)
    assert kind is not LabelsAwaited or lead(results).checked_to == day(19)


def test_labels_that_lean_by_chance_are_not_called_uneven():
    results = judged([*USUAL[:14], counted(14, 43, 9, 9, 88, waiting=(492, 357))])
    assert said(results, UnevenLabels) is None


def test_uneven_labels_name_the_nights_of_their_figures():
    results = judged([counted(night, 90, 2, 20, 36, waiting=(152, 0)) for night in range(15)])
    assert "recall on this night is 90.0%, not 97.8%" in summary(results)


def test_a_groups_usual_flag_rate_leaves_out_the_falls_first_night():
    (shift,) = said(judged(at_sites(BROKEN)), OutputsShifted).shifts
    assert (shift.usual, shift.now) == (0.82, 0.01)


def test_an_alerts_first_night_has_one_date_and_its_own_figure_among_the_checks():
    results = judged(at_sites(BROKEN[:21]))
    assert summary(results).count("most likely began on 2026-01-21") == 1
    assert check_states(results.detail.nightly)[0].since.value == 235 / 350


def test_a_check_that_needs_no_labels_names_its_own_week():
    states = check_states(judged(USUAL[:16]).detail.nightly)
    assert {own.since and own.since.first for own in states if not own.watch.needs_labels} == {day(9)}


def test_the_night_of_a_repair_is_led_by_the_same_check_and_names_the_same_group():
    alert = lead(judged(at_sites([*BROKEN, 58], [450] * 21 + [380] * 9)))
    assert [(own.metric, own.firing) for own in alert.watches] == [("recall", False), ("specificity", True)]
    assert alert.place.group.value == "B"
    assert not lead(judged(at_sites(BROKEN))).may_be_mended


def test_the_end_of_an_alert_shows_the_group_that_was_mended():
    history = at_sites([*BROKEN, *[82] * 8])
    ended = judged(history).detail.nightly.watches[0].ended
    status = night_status(judged([tally for tally in history if tally.date <= ended]))
    _, group = status.lead.mended
    assert (type(status.lead), group.value, group.rate, group.up_from) == (AlertEnded, "B", 0.82, (38, 900))
    assert group.first == status.news[0].since_alert.first


def test_the_end_of_an_alert_is_read_on_all_nights_since_the_repair():
    history = at_sites([*BROKEN, *[82] * 8])
    ended = judged(history).detail.nightly.watches[0].ended
    results = judged([tally for tally in history if tally.date <= ended])
    nightly, (_, group) = results.detail.nightly, lead(results).mended
    assert group.first == nightly.stretch.first == check_states(nightly)[0].since.first == day(29) < ended


def test_one_partly_labelled_night_is_not_called_worse():
    def tone(waiting):
        return judged([*[counted(n, 900, 100, 100, 900) for n in range(14)], waiting]).headline.tone

    nights = (counted(14, 872, 128, 128, 872, waiting=own) for own in ((0, 0), (50, 50)))
    assert [tone(night) for night in nights] == ["amber", "green"]


def test_a_check_that_is_mostly_mended_recovers_with_the_one_that_dates_the_repair():
    def after(cleared):
        return lead(judged(at_sites([*BROKEN, 82], [450] * 21 + [400] * 8 + [cleared])))

    assert type(after(435)) is Recovering
    assert type(after(400)) is not Recovering


def test_a_group_that_gets_no_flags_leads_overdue_labels():
    outputs = at_sites([0])[0].outputs
    unlabelled = [waiting(night).model_copy(update={"outputs": outputs}) for night in (20, 21)]
    status = night_status(judged([*at_sites(BROKEN[:20]), *unlabelled], OVERDUE))
    assert (status.lead.shifts[0].slice.value, status.notes[0]) == ("B", LabelsOverdue(OVERDUE))


def test_overdue_labels_lead_a_recovery_and_name_the_open_alert():
    results = judged([*at_sites([*BROKEN, 82]), waiting(30), waiting(31)], OVERDUE)
    assert (type(lead(results)), results.headline.tone) == (LabelsOverdue, "red")
    assert "Labels are overdue, while an earlier alert is still open" in summary(results)


def test_a_collapse_in_a_groups_flags_is_told_beside_its_fall():
    history = at_sites([82] * 20 + [0])
    whole = USUAL[0].model_dump(include={"cells"})
    results = judged([tally.model_copy(update=whole) for tally in history])
    assert type(lead(results)) is GroupsFell
    assert said(results, OutputsShifted).shifts[0].slice.value == "B"
    states = check_states(results.detail.nightly)
    assert "clear" not in [own.state for own in states if own.watch.metric == "flag_rate"]


def test_a_mended_group_does_not_look_fallen_once_its_own_check_has_ended():
    history = at_sites([*BROKEN, *[82] * 3])
    for nights in (30, 31, 32):
        recall = judged(history[:nights]).detail.nightly.watches[0]
        assert not recall.is_open or [own.back.first for own in recall.fallen] == [day(29)]
    assert judged(history[:30]).detail.nightly.watches[0].is_open
