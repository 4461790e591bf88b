"""What the box says on the night of a release or a roll-back, and after a change of threshold."""

import pytest

from reportgen import pipeline
from reportgen.config import config_from
from reportgen.judge.statements.night_alert import AlertOpen
from reportgen.judge.statements.night_labels import FewerLabels
from reportgen.judge.statements.night_notes import PrevalenceShifted, SetupChanged
from reportgen.judge.statements.night_outputs import Collapsed, OutputsShifted
from reportgen.nightly.monitor import Monitor
from reportgen.nightly.versions import series_by_version
from reportgen.render.nightly_pages import summary
from reportgen.results.models import Threshold
from tests.support.logs import Site, counted, day, lead, rows, said, timeline

USUAL, LOW = (90, 10, 20, 180), (50, 50, 20, 180)
OLD = [counted(night, *USUAL, version="v1") for night in range(28)]


def shared(night, **counts):
    total = sum(map(sum, counts.values()))
    parts = [counted(night, *own, version=name, beside=total - sum(own)) for name, own in counts.items()]
    return counted(night, *map(sum, zip(*counts.values(), strict=True)), versions=parts)


def judged(history, version, shares=None, **nightly):
    config = config_from(
        {"report": "nightly", "predictions": "logs", "priority": "balanced", "nightly": nightly}
    )
    night = history[-1].date
    return Monitor(
        series_by_version(history, night)[version], night, config, [], (), history, usual_shares=shares
    ).results()


def test_a_roll_back_is_told_as_one_and_the_release_keeps_its_first_night():
    bad = [counted(night, *LOW, version="v2") for night in (29, 30)]
    history = [*OLD, shared(28, v1=USUAL, v2=(5, 5, 2, 18)), *bad, shared(31, v1=(14, 6, 4, 36), v2=LOW)]
    alert = lead(judged(history, "v1"))
    assert (alert.inherited[0].is_return, alert.after.after, alert.after.arrived) == (True, "v2", day(28))
    newer = lead(judged([*history[:-1], counted(31, *LOW, version="v3")], "v3"))
    assert not newer.inherited[0].is_return


def test_a_version_that_never_left_has_not_arrived_again():
    history = [*OLD, shared(28, v1=(9, 1, 2, 18), v2=USUAL), OLD[0].model_copy(update={"date": day(29)})]
    changes = judged([*history, counted(30, version="v3")], "v3").detail.nightly.changes
    assert [(own.after, own.arrived) for own in changes] == [("v2", None), ("v1", None), ("v3", None)]


@pytest.mark.parametrize("has_fault", [False, True])
def test_a_reference_says_whether_it_leaves_out_a_fault(has_fault):
    history = [counted(n, *(LOW if n == 39 or (has_fault and n in (20, 21)) else USUAL)) for n in range(40)]
    reference = lead(judged(history, None)).watches[0].reference
    assert (reference.value, reference.skips_faults) == (0.9, has_fault)


@pytest.mark.parametrize("version", ["v1", "v2"])
def test_some_hours_of_a_usual_night_are_no_shift_and_no_collapse(version):
    results = judged([*OLD, shared(28, v1=(88, 10, 19, 30), v2=(2, 0, 1, 150))], version)
    assert (results.detail.nightly.shifts, said(results, Collapsed)) == ([], None)


def test_a_shift_that_the_whole_night_shows_is_kept():
    results = judged([*OLD, shared(28, v1=(9, 1, 2, 18), v2=(36, 4, 8, 222))], "v2")
    assert [shift.what for shift in results.detail.nightly.shifts] == ["flag_rate"]


def tenfold(counts):
    return tuple(10 * n for n in counts)


@pytest.mark.parametrize("nights", [1, 3])
@pytest.mark.parametrize(("canary", "shares"), [(USUAL, []), ((100, 0, 65, 135), [1 / 11])])
def test_a_canary_has_its_own_shifts(nights, canary, shares):
    history = [*OLD, *(shared(28 + n, v1=tenfold(USUAL), v2=canary) for n in range(nights))]
    shifts = judged(history, "v2").detail.nightly.shifts
    assert [shift.version_share for shift in shifts if shift.what == "flag_rate"] == shares


def test_a_canary_that_stops_early_in_the_day_has_no_shift():
    history = [
        *OLD,
        shared(28, v1=tenfold(USUAL), v2=USUAL),
        shared(29, v1=tenfold(USUAL), v2=(30, 0, 40, 20)),
    ]
    assert "flag_rate" not in [shift.what for shift in judged(history, "v2").detail.nightly.shifts]


@pytest.mark.parametrize(("cleared", "has_shifted"), [(180, False), (250, True)], ids=["part", "whole"])
def test_only_a_whole_day_shows_a_change_in_prevalence(cleared, has_shifted):
    results = judged([*OLD, counted(28, 18, 2, 20, cleared, version="v1")], "v1")
    assert bool(said(results, PrevalenceShifted)) == has_shifted


def test_the_prevalence_of_some_hours_does_not_excuse_the_whole_nights_shift():
    results = judged([*OLD, shared(28, v1=(24, 0, 13, 63), v2=(99, 1, 19, 81))], "v2")
    assert [shift.what for shift in said(results, OutputsShifted).shifts] == ["flag_rate"]


@pytest.mark.parametrize("nights", [1, 2])
def test_labels_are_not_said_to_be_fewer_from_one_night(nights):
    late = [counted(28 + n, 36, 4, 8, 72, waiting=(114, 66), version="v2") for n in range(nights)]
    assert bool(said(judged([*OLD, *late], "v2", {0: 1, 1: 1}), FewerLabels)) == (nights == 2)


@pytest.mark.parametrize(("old", "nights"), [(USUAL, 1), ((900, 100, 200, 1800), 2)], ids=["noon", "canary"])
def test_a_dead_version_still_alerts(old, nights):
    latest = [shared(28 + n, v1=old, v2=(0, 100, 0, 200)) for n in range(nights)]
    assert said(judged([*OLD, *latest], "v2"), Collapsed)


@pytest.mark.parametrize(("missed_at", "needs_retuning"), [(",0.4\n", True), (",0.05\n", False)])
def test_the_threshold_is_blamed_only_if_the_ranking_has_held(tmp_path, missed_at, needs_retuning):
    """The misses are scored above the cleared negatives, or below them."""
    site = Site(tmp_path)
    site.write("log", *map(rows, range(4)), rows(4, 20, 30, 0, 150).replace(",0.4\n", missed_at))
    results = pipeline.evaluate(site.load(4))[1]
    alert = said(results, AlertOpen)
    assert (alert.needs_retuning, alert.risen) == (needs_retuning, "specificity" if needs_retuning else None)
    assert f"ROC AUC is {results.nights[-1].metrics['roc_auc'].value:.3f}" in summary(results).replace(
        "\xa0", " "
    )


@pytest.mark.parametrize("change", [{"version": "v2"}, {"threshold": 0.4}])
def test_a_change_is_not_blamed_for_a_baseline_that_the_config_restarted(change):
    changed = counted(28).model_copy(update={"setup": OLD[0].setup.model_copy(update=change)})
    results = judged([*OLD, changed], changed.setup.version, baseline_from=day(28))
    assert (results.detail.nightly.baseline.first, said(results, SetupChanged)) == (day(28), None)


def test_the_default_threshold_is_named_when_it_is_replaced():
    before = counted(0, threshold=Threshold(value=0.5, source="default"))
    after = counted(1).model_copy(update={"setup": before.setup.model_copy(update={"threshold": 0.4})})
    (change,) = timeline([before, after]).changes
    assert (change.before, change.after) == ("0.5 (the default)", "0.4")
