"""The statements that make up a night's status, on both sides of each decision."""

import pytest

from reportgen import pipeline
from reportgen.judge.statements import night, night_alert, night_notes, night_outputs
from reportgen.judge.statements.night_checks import check_states
from tests.support.logs import Site, day, lead, rows, said
from tests.test_snapshots import NIGHTLY

STATUSES = {
    "filling": ("plain", night.BaselineFilling, ["not_started"] * 3),
    "clear": ("green", night.WeekCompared, ["clear"] * 3),
    "looks-low": ("amber", night.LooksLow, ["looks_low", "clear", "clear"]),
    "alert": ("red", night_alert.AlertOpen, ["alert", "clear", "looks_low"]),
    "side-by-side": ("red", night_alert.AlertOpen, ["alert", "clear", "looks_low"]),
    "alert-ended": ("green", night_notes.AlertEnded, ["ended", "clear", "clear"]),
    "no-rows": ("red", night.NoRows, ["not_assessed"] * 3),
    "no-labels": ("amber", night.NoLabels, ["not_assessed"] * 3),
    "few-labels": ("amber", night.TooFewLabels, ["not_assessed"] * 3),
    "no-positives": ("amber", night.NotAssessed, ["not_assessed", "clear", "not_assessed"]),
    "not-met": ("red", night_notes.RequirementFailed, ["clear"] * 3),
    "prevalence-shift": ("green", night_notes.PrevalenceShifted, ["clear"] * 3),
    "collapse": ("red", night_outputs.Collapsed, ["not_assessed"] * 3),
    "shift": ("amber", night_outputs.OutputsShifted, ["not_assessed"] * 3),
    "in-doubt": ("amber", night.TooFewLabels, ["in_doubt", "clear", "not_assessed"]),
    "group-fall": ("amber", night_notes.GroupsFell, ["looks_low", "clear", "clear"]),
}


def evaluated(folder, logs, number, **settings):
    site = Site(folder, **settings)
    site.write("log", *logs)
    return pipeline.evaluate(site.load(number))[1]


@pytest.mark.parametrize("state", NIGHTLY)
def test_each_state_has_its_tone_lead_and_checks(tmp_path, state):
    logs, nights, settings = NIGHTLY[state]
    results = evaluated(tmp_path, logs, nights[-1], **settings).leading
    checks = [check.state for check in check_states(results.detail.nightly) if check.watch.needs_labels]
    assert (results.headline.tone, type(lead(results)), checks) == STATUSES[state]
    assert results.headline.finding == (state if state == "prevalence-shift" else None)


@pytest.mark.parametrize(("number", "is_complete"), [(2, False), (3, True)])
def test_the_baseline_is_complete_on_its_last_night(tmp_path, number, is_complete):
    results = evaluated(tmp_path, map(rows, range(4)), number)
    assert lead(results) == night.BaselineFilling(is_complete)


@pytest.mark.parametrize(("found", "tone"), [(0, "amber"), (45, "green")])
def test_a_check_that_can_never_alert_keeps_the_box_from_green(tmp_path, found, tone):
    results = evaluated(tmp_path, [rows(n, found, 5) for n in range(5)], 4)
    assert (results.headline.tone, bool(said(results, night.CannotAlert))) == (tone, tone == "amber")


def test_a_check_shows_a_fallen_group_that_is_too_small_to_make_it_look_low(tmp_path):
    logs, _, settings = NIGHTLY["group-fall"]
    results = evaluated(tmp_path, [*logs, *(rows(n, 900, 100, tag="more") for n in range(5))], 4, **settings)
    assert check_states(results.detail.nightly)[0].state == "group_fell"


def test_a_group_that_has_not_recovered_leads_a_night_without_labels(tmp_path):
    logs, _, settings = NIGHTLY["group-fall"]
    results = evaluated(tmp_path, [*logs, rows(5, 0, 0, 0, 0, pending=9, pending_cleared=6)], 5, **settings)
    assert isinstance(lead(results), night_notes.GroupsFell)
    assert said(results, night.NoLabels)


@pytest.mark.parametrize(("pending", "restarts"), [(False, True), (True, False)])
def test_the_baseline_is_said_to_start_again_only_if_it_did(tmp_path, pending, restarts):
    """A threshold that was tried on an unlabelled night and then put back leaves the baseline as it was."""
    site = Site(tmp_path)
    site.write("log", rows(0), rows(1, 0, 0, 0, 0, pending=9) if pending else rows(1), rows(2))
    for number, threshold in enumerate((0.5, 0.6, 0.5)):
        site.configure(threshold=threshold)
        results = site.run(number)
    assert results.detail.nightly.baseline.first == day(2 if restarts else 0)
    assert bool(said(results, night_notes.SetupChanged)) == restarts


@pytest.mark.parametrize(
    ("false_alarms", "times", "worse_lead"), [(200, 20, "precision"), (5_000, None, "precision")]
)
def test_an_alert_says_what_a_small_fall_comes_to(tmp_path, false_alarms, times, worse_lead):
    logs = [*(rows(n, fp=10, tn=9_990) for n in range(4)), rows(4, fp=false_alarms, tn=10_000 - false_alarms)]
    alert = lead(evaluated(tmp_path, logs, 4, priority="confirmation"))
    assert alert.times_the_mistakes == (times and pytest.approx(times))
    assert (alert.lead, alert.after) == (worse_lead, None)


def test_an_alert_names_the_version_that_it_began_with_and_not_the_latest(tmp_path):
    site = Site(tmp_path, columns={"time": "time", "version": "site"})
    later = (rows(n, 10, 40, site="v2" if n < 14 else "v3") for n in range(4, 16))
    site.write("log", *(rows(n, site="v1") for n in range(4)), *later)
    alert = lead(pipeline.evaluate(site.load(15))[1])
    assert (alert.after.date, alert.after.before, alert.after.after) == (day(4), "v1", "v2")
    assert alert.lead is None
