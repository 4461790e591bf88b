"""What is said when a release or a new fault comes during an alert, and when a group goes dead."""

import pytest

from reportgen.config import config_from
from reportgen.judge.findings.nights import PrevalenceShift
from reportgen.judge.statements.night import LooksLow
from reportgen.judge.statements.night_alert import AlertOpen
from reportgen.judge.statements.night_notes import GroupsAlert
from reportgen.judge.statements.night_outputs import OutputsShifted
from reportgen.nightly.monitor import Monitor
from reportgen.render.nightly_pages import summary
from reportgen.results.tallies import GroupCells, Outputs
from tests.support.logs import counted, day, lead, replayed, said, spans, tally

STEADY, WOBBLING = [(80, 80)] * 20, [(45, 45), (85, 85)] * 10


def nights(found, released=None):
    """Each night has the hits among 100 positives at sites A and B. A site with none flags nothing."""
    for night, hits in enumerate(found):
        cells = {
            site: [(1, 1, own), (1, 0, 100 - own), (0, 1, 10 * bool(own)), (0, 0, 200 - 10 * bool(own))]
            for site, own in zip("AB", hits, strict=True)
        }
        given = {site: {0: own[1][2] + own[3][2], 1: own[0][2] + own[2][2]} for site, own in cells.items()}
        yield tally(
            night,
            [(*a[:2], a[2] + b[2]) for a, b in zip(*cells.values(), strict=True)],
            "new" if released is not None and night >= released else "old",
            decided_by="labels",
            groups=[GroupCells(column="site", value=site, cells=own) for site, own in cells.items()],
            outputs=Outputs(
                answers={n: given["A"][n] + given["B"][n] for n in (0, 1)}, groups={"site": given}
            ),
        )


def judged(tallies, **nightly):
    tallies = list(tallies)
    settings = {"predictions": "logs", "priority": "screening", "slices": ["site"], "nightly": nightly}
    return Monitor(tallies, tallies[-1].date, config_from({"report": "nightly"} | settings), []).results()


def test_a_new_version_is_not_given_its_predecessors_misses():
    results = judged(nights([*STEADY, *[(60, 0)] * 4, (60, 65)], released=24))
    alert = lead(results)
    now, (older,) = alert.watches[0].evidence, alert.inherited
    assert (now.hits, now.size, older.earlier.hits, older.earlier.size) == (125, 200, 240, 800)
    assert [group.now for group in alert.watches[0].groups] == [(60, 100), (65, 100)]
    assert (older.change.after, alert.after, alert.further) == ("new", None, None)
    assert "version “new” found 125 of 200" in summary(results)


def test_a_fall_that_comes_with_a_version_is_its_own():
    alert = lead(judged(nights([*STEADY, *[(50, 50)] * 4], released=20)))
    assert (alert.inherited, alert.after.after) == ([None], "new")


def test_a_new_versions_own_fall_leads_one_that_it_inherited():
    old = [counted(night, *((90, 10) if night < 20 else (50, 50)), version="old") for night in range(24)]
    alert = said(judged([*old, counted(24, 50, 50, 90, 110, version="new")]), AlertOpen)
    assert [watch.metric for watch in alert.watches] == ["specificity", "recall"]
    assert [own is None for own in alert.inherited] == [True, False]


def test_a_version_without_labels_is_given_no_figure():
    waiting = counted(24, 0, 0, 0, 0, waiting=(480, 120), version="new")
    (older,) = said(judged([*nights([*STEADY, *[(50, 50)] * 4]), waiting]), AlertOpen).inherited
    assert (older.change.after, older.earlier) == ("new", None)


def test_a_groups_alert_gives_the_new_versions_own_figure():
    results = judged(nights([*WOBBLING, *[(85, 0)] * 3, (85, 25)], released=23), alert_on_groups=True)
    alert = said(results, GroupsAlert)
    assert (alert.falls[0].fallen[0].now, alert.inherited[0].earlier.size) == ((25, 100), 300)
    assert "25 of 100 (25.0%) under version “new”" in summary(results)


def test_a_dead_group_alerts_at_once_however_much_the_nights_vary():
    assert spans(*replayed(list(nights([*WOBBLING, (65, 0)]))).groups) == [(20, None)]
    assert replayed(list(nights([*WOBBLING, (65, 35)]))).groups == []


def test_a_night_like_the_worst_earlier_ones_is_no_collapse():
    results = judged(nights([(80, 0), (80, 80), (80, 80)] * 7 + [(80, 0)]))
    assert (results.detail.nightly.group_falls, said(results, OutputsShifted)) == ([], None)


def test_a_group_that_is_never_flagged_is_named_without_labels():
    *earlier, last = nights([*WOBBLING, (65, 0)])
    results = judged([*earlier, last.model_copy(update={"cells": [], "groups": [], "pending": 600})])
    shift = lead(results).shifts[0]
    assert (shift.slice.value, shift.now, shift.usual, results.headline.tone) == ("B", 0, 0.25, "amber")


@pytest.mark.parametrize(
    ("latest", "expected"), [((60, 0), ("B", 0, 0.6)), ((30, 30), (None, 0.3, 0.6)), ((55, 57), None)]
)
def test_a_further_fall_during_an_alert_is_told(latest, expected):
    found = nights([*STEADY, *[(60, 60)] * 8, latest])
    fall = lead(judged(found)).further
    assert (fall and (fall.slice and fall.slice.value, fall.now.value, fall.before.value)) == expected


@pytest.mark.parametrize("version", ["old", "new"])
def test_a_shift_in_scores_names_a_recent_release(version):
    usual = [counted(night, scores={1: 100, 2: 200}, version="old") for night in range(28)]
    moved = [counted(night, scores={1: 200, 2: 100}, version=version) for night in range(28, 37)]
    results = judged([*usual, *moved])
    assert bool(lead(results).after) == (version == "new")
    assert "only labels can tell" not in summary(results)


@pytest.mark.parametrize(
    ("hits", "pending", "could"), [(177, 9, False), (177, 650, True), (50, 9, False), (50, 60, True)]
)
def test_pending_labels_are_blamed_for_prevalence_only_if_there_are_enough(hits, pending, could):
    facts = {"label": "1", "first": day(0), "last": day(6), "before": (107, 1000), "precision": None}
    assert PrevalenceShift(**facts, now=(hits, 1000), pending=pending).may_be_late_labels == could


def test_a_short_week_is_named_by_its_first_night_and_given_once():
    results = judged(nights([*STEADY, *[(72, 72)] * 2], released=20))
    assert not said(results, LooksLow).has_figures
    assert f"since {day(20)} 72.0%" in summary(results)
    assert "last 7 nights" not in summary(results)
