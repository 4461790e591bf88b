"""Labels that are late as usual, and labels that have stopped. The nights are simulated."""

import json

import pytest

from reportgen.config import config_from
from reportgen.errors import ReportgenError
from reportgen.judge.statements.night import BaselineFilling, NoLabels, night_status
from reportgen.judge.statements.night_alert import AlertOpen
from reportgen.judge.statements.night_checks import check_states
from reportgen.judge.statements.night_labels import LabelsOverdue
from reportgen.nightly.label_wait import earlier_runs, label_wait
from reportgen.nightly.monitor import Monitor
from reportgen.results.nights import LabelWait
from tests.support.logs import Site, counted, day, lead, rows, sizes
from tests.support.studies import text_of

USUAL = [counted(night) for night in range(20)]
OVERDUE = LabelWait(first=day(20), nights=3, usual=1, is_overdue=True)


def waiting(*nights):
    return [counted(night, 0, 0, 0, 0, waiting=(190, 110)) for night in nights]


def judged(history, wait=None):
    config = config_from(
        {"report": "nightly", "predictions": "logs", "priority": "screening", "truth": "labels"}
    )
    return Monitor(history, history[-1].date, config, [], wait=wait).results()


def overdue_on(waits):
    """Each report has that many nights without a label."""
    runs = [[day(night - back) for back in reversed(range(own))] for night, own in enumerate(waits)]
    found = (label_wait(run, runs[:night]) for night, run in enumerate(runs))
    return [night for night, wait in enumerate(found) if wait and wait.is_overdue]


@pytest.mark.parametrize(
    ("waits", "nights"),
    [
        ([1] * 40, []),
        ([1, 2, 1, 1, 2, 2, 1] * 4 + [2, 3], []),
        ([1, 2, 3, 4, 5, 6, 7] * 6, []),
        ([1, 1, 1, 1, 1, 2, 3] * 6, []),
        ([0] * 30 + [1, 2, 3, 3, 3], []),
        ([1] * 18 + [2, 3, 4] + [1] * 9 + [2], [18, 19, 20, 30]),
        ([1, 2, 3, 4, 5, 6, 7] * 4 + [8, 9], [29]),
    ],
    ids=["steady", "varying", "weekly", "weekends", "in hindsight", "two stalls", "a batch is missed"],
)
def test_labels_are_overdue_only_by_their_own_usual_lag(waits, nights):
    assert overdue_on(waits) == nights


def test_the_usual_lag_is_read_from_the_reports_that_open(tmp_path):
    results = judged([*USUAL, *waiting(20, 21)])
    for night, text in ((19, "{"), (20, json.dumps([])), (21, results.model_dump_json())):
        (tmp_path / str(day(night))).mkdir()
        (tmp_path / str(day(night)) / "results.json").write_text(text)
    assert list(earlier_runs(tmp_path, day(22))) == [[day(20), day(21)]]


def test_overdue_labels_lead_the_box_or_come_first_after_an_alert():
    results = judged([*USUAL, *waiting(20, 21, 22)], OVERDUE)
    assert (lead(results), results.headline.tone) == (LabelsOverdue(OVERDUE), "amber")
    status = night_status(judged([*USUAL[:19], counted(19, 30, 70), *waiting(20, 21, 22)], OVERDUE))
    assert (type(status.lead), status.notes[0], status.tone) == (AlertOpen, LabelsOverdue(OVERDUE), "red")


def test_labels_that_have_never_lagged_are_not_awaited():
    wait = label_wait([day(20)], [[]] * 14)
    assert isinstance(lead(judged([*USUAL, *waiting(20)], wait)), NoLabels)


def test_a_window_counts_the_pending_labels_of_all_its_nights():
    week = judged([*USUAL, counted(20, waiting=(19, 11)), *waiting(21, 22)]).detail.nightly.windows[7]
    assert (week.nights, week.pending, week.pending_elsewhere) == (5, 30, 600)


def test_a_baseline_that_awaits_labels_is_plain_until_they_stall():
    assert judged([*USUAL[:3], *waiting(3)]).headline.tone == "plain"
    assert judged([*USUAL[:3], *waiting(*range(3, 10))]).headline.tone == "amber"


def test_the_checks_say_up_to_which_night_they_are_clear():
    recall = check_states(judged([*USUAL, *waiting(20)]).detail.nightly)[0]
    assert (recall.state, recall.as_of) == ("clear", day(19))


def test_the_folder_of_labels_may_be_empty_until_the_first_arrive(tmp_path):
    site, labels = Site(tmp_path, truth="labels"), tmp_path / "labels"
    labels.mkdir()
    site.write("log", *(f"c{n},{day(0)} 12:00,0.{n}\n" for n in range(10)), header="id,time,score\n")
    assert isinstance(lead(site.run(0)), BaselineFilling)
    (labels / "first.csv").write_text("id,truth\n" + "".join(f"c{n},{n // 5}\n" for n in range(10)))
    results = site.run(0)
    assert (sizes(results), results.detail.nightly.kept) == ([10], [])
    (labels / "first.csv").unlink()
    with pytest.raises(ReportgenError, match="holds no data files"):
        site.run(0)


def test_cases_that_await_a_label_count_as_read(tmp_path):
    site = Site(tmp_path).steady(1)
    site.write("late", rows(1, 0, 0, 0, 0, pending=9))
    assert "9 cases read, 9 awaiting a label, 0 used and 0 dropped" in text_of(site.run(1))


@pytest.mark.parametrize(("found", "tone"), [(90, "green"), (84, "amber")])
def test_a_week_that_awaits_its_batch_as_usual_speaks_of_the_last_one(found, tone):
    history = [
        *USUAL[:17],
        *(counted(n, found, 100 - found) for n in range(17, 24)),
        *waiting(*range(24, 32)),
    ]
    results = judged(history, LabelWait(first=day(24), nights=8, usual=8, is_overdue=False))
    stretch = results.detail.nightly.stretch
    assert (results.headline.tone, stretch.first, stretch.last) == (tone, day(17), day(23))
    assert "Not assessed" not in text_of(results)
