"""Labels that come by the true class, by the answer or at random, and a group's that stop."""

import numpy as np
import pytest

from reportgen.judge.statements.night import LabelsAwaited
from reportgen.judge.statements.night_checks import check_states
from reportgen.judge.statements.night_labels import GroupsStalled, GroupsUnlabelled
from reportgen.render.nightly_pages import summary
from reportgen.results.nights import LabelWait
from reportgen.results.tallies import Outputs
from tests.nightly.test_late_labels import partly
from tests.nightly.test_one_incident import BROKEN, at_sites, judged, waiting
from tests.support.logs import counted, day, lead, said, timeline

SOUND, FAULTY = (440, 180, 290, 465), (310, 310, 200, 555)
# The shares of the hits, misses, false alarms and the rest that have a label, and what that shows.
ORDERS = {
    "positives only": ((1, 1, 0, 0), "class"),
    "positives mostly": ((0.9, 0.9, 0.2, 0.2), "class"),
    "negatives only": ((0, 0, 1, 1), "class"),
    "negatives mostly": ((0.3, 0.3, 1, 1), "class"),
    "flagged first": ((1, 0.2, 1, 0.2), "answer"),
    "flagged nearly alike": ((1, 0.84, 1, 0.84), "answer"),
    "all but true negatives": ((1, 1, 1, 0.1), None),
}


def lagging(shares, counts=SOUND, usual=SOUND, nights=4):
    return [
        *(counted(night, *usual) for night in range(30)),
        *(partly(30 + night, shares, counts) for night in range(nights)),
    ]


@pytest.mark.parametrize("name", ORDERS)
def test_a_sound_model_is_green_in_whatever_order_its_labels_come(name):
    shares, order = ORDERS[name]
    results = judged(lagging(shares))
    nightly = results.detail.nightly
    assert [held.order for held in nightly.held] == [order] * 4
    assert (results.headline.tone, results.findings) == ("green", [])
    assert nightly.windows[7].metrics["precision"].value == pytest.approx(440 / 730)


@pytest.mark.parametrize("name", ["positives only", "positives mostly", "negatives mostly", "flagged first"])
def test_a_fall_on_partly_labelled_nights_has_its_true_figure(name):
    recall = judged(lagging(ORDERS[name][0], FAULTY)).detail.nightly.watches[0]
    assert (recall.evidence or recall.doubt).value == pytest.approx(0.5, abs=0.005)
    assert recall.is_open or name == "flagged first"


@pytest.mark.parametrize(
    ("shares", "counts"),
    [((0.6, 0.45, 0.6, 0.45), (660, 270, 171, 274)), ((0.9, 0.9, 0.5, 0.5), (290, 119, 371, 595))],
    ids=["flagged first, more positives", "positives first, fewer"],
)
def test_a_change_in_prevalence_is_not_taken_for_the_other_order(shares, counts):
    watches = judged(lagging(shares, counts)).detail.nightly.watches
    assert not any(watch.is_open or watch.doubt for watch in watches)


def test_a_rare_class_that_is_still_to_come_is_no_change_in_prevalence():
    rare = (10, 20, 300, 1000)
    results = judged(lagging((0, 0, 1, 1), rare, rare))
    assert (len(results.detail.nightly.held), results.findings) == (4, [])
    assert not timeline(lagging((0.5,) * 4, rare, rare)).held


def test_one_class_of_several_that_is_labelled_first_has_its_own_recall():
    def night(number, hits, others):
        table = np.array([[hits, 300 - hits, 0], [30, 240, 30], [30, 30, 240]])
        labelled = table * [[1], [others], [others]]
        cells = [(t, a, int(n)) for (t, a), n in np.ndenumerate(labelled) if n]
        outputs = Outputs(answers=dict(enumerate(table.sum(0).tolist())))
        facts = {"cells": cells, "outputs": outputs, "pending": int((table - labelled).sum())}
        return counted(number).model_copy(update=facts | {"binary": False, "classes": list("abc")})

    usual = [night(number, 240, 1) for number in range(20)]
    assert judged([*usual, night(20, 240, 0.1), night(21, 240, 0.1)]).headline.tone == "green"
    (watch,) = lead(judged([*usual, night(20, 150, 0.1), night(21, 150, 0.1)])).watches
    assert (watch.label, watch.evidence.hits, watch.evidence.size) == ("a", 300, 600)


def test_a_week_of_uneven_labels_is_green_while_every_class_is_checked():
    assert lead(judged(lagging((1, 0.8, 1, 0.8), nights=10), truth=None)) == LabelsAwaited(day(39))
    assert judged(lagging((1, 1, 0, 0), nights=10)).headline.tone == "amber"
    assert judged(lagging((1, 0.8, 1, 0.8), nights=30)).headline.tone == "amber"


def test_a_check_that_the_box_calls_worse_is_not_clear_in_the_table():
    history = [*(counted(n, 900, 100, 100, 900) for n in range(14)), counted(14, 900, 100, 128, 872)]
    results = judged(history)
    assert "specificity is worse than in the baseline" in summary(results)
    assert check_states(results.detail.nightly)[1].state == "looks_low"


@pytest.mark.parametrize(("hits", "is_back"), [(82, True), (1, False), (40, False)])
def test_a_groups_flags_show_a_repair_before_the_labels_do(hits, is_back):
    tonight = waiting(29).model_copy(update={"outputs": at_sites([hits])[0].outputs})
    results = judged([*at_sites(BROKEN), tonight])
    assert (lead(results).may_be_mended, "is back near usual: 82.0%" in summary(results)) == (is_back,) * 2


@pytest.mark.parametrize(
    ("nights", "usual", "is_odd"), [(3, None, False), (7, None, True), (3, 0, True), (7, 7, False)]
)
def test_a_recovery_points_to_the_label_feed_only_if_the_wait_is_unusual(nights, usual, is_odd):
    wait = None if usual is None else LabelWait(first=day(30), nights=nights, usual=usual, is_overdue=False)
    text = summary(judged([*at_sites([*BROKEN, 82]), *map(waiting, range(30, 30 + nights))], wait))
    assert (f"the latest {nights} nights have none" in text) == is_odd
    assert ("check the label feed" in text) == is_odd


@pytest.mark.parametrize(
    ("nights", "kind", "tone"),
    [(1, None, "green"), (2, GroupsUnlabelled, "green"), (7, GroupsStalled, "amber")],
)
def test_a_group_whose_labels_stop_is_named(nights, kind, tone):
    history = at_sites([82] * (20 + nights))
    for place, tally in enumerate(history[20:], 20):
        facts = {"cells": counted(0, 205, 45, 50, 450).cells, "groups": tally.groups[:1], "pending": 100}
        history[place] = tally.model_copy(update=facts)
    results = judged(history)
    note = said(results, GroupsUnlabelled)
    assert (note and type(note), results.headline.tone) == (kind, tone)
    assert not kind or "Labels have stopped where site is “B”" in summary(results)
