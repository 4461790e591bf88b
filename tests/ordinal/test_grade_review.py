"""What a report concludes about a grader."""

import numpy as np
import pytest

from reportgen.judge.statements.grades import how_far, lean
from reportgen.metrics import PRESETS
from reportgen.render.view import ReportView
from reportgen.results.document import Results
from tests.support.grades import codes, from_table, graded, grader

UNDER = "high-grades-undergraded"
LOW_GRADES = [[280, 20, 0, 0, 0], [15, 170, 15, 0, 0], [0, 15, 120, 15, 0]]
ONE_LOW = from_table([*LOW_GRADES, [0, 0, 48, 12, 0], [0, 0, 0, 40, 10]])


def view_of(report):
    return ReportView(Results.model_validate(report.results))


def undergraded(report):
    return [f["detail"]["high"]["labels"] for f in report.results["findings"] if f["code"] == UNDER]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("shares", [(0.5, 0.3, 0.2), (0.5, 0.25, 0.15, 0.08, 0.02), (0.1,) * 10])
def test_a_sound_grader_gets_no_warning(seed, shares):
    assert not codes(graded(grader(noise=0.13 * len(shares), seed=seed, shares=shares)))


def test_a_pass_that_hides_undergrading_is_amber():
    report = graded(ONE_LOW, require={"quadratic_kappa": 0.8})
    assert report.results["verdict"] == "met"
    assert report.results["headline"] == {"tone": "amber", "finding": UNDER}
    assert undergraded(report) == [["3", "4"]]
    assert codes(report) == {UNDER}


@pytest.mark.parametrize(
    ("severe", "top", "labels"),
    [
        ([0, 0, 5, 50, 5], [0, 0, 30, 20, 10], [["4"]]),
        ([0, 45, 0, 55, 0], [0, 45, 0, 0, 55], [["3", "4"]]),
        ([0, 50, 0, 10, 0], [0, 0, 0, 2, 18], [["3", "4"]]),
        ([0, 0, 2, 1, 0], [0, 0, 0, 3, 1], []),
    ],
)
def test_the_grades_that_are_undergraded_are_named(severe, top, labels):
    assert undergraded(graded(from_table([*LOW_GRADES, severe, top]))) == labels


def test_a_gate_on_each_grade_tells_of_undergrading_itself():
    report = graded(ONE_LOW, require=[{"metric": "recall", "in_each": "class", "target": 0.6}])
    assert report.results["verdict"] == "not_met"
    assert not undergraded(report)


@pytest.mark.parametrize(("mild", "is_missed"), [([80, 40, 80, 0, 0], False), ([0, 40, 0, 160, 0], True)])
def test_a_middle_grade_is_mostly_missed_only_if_far_off(mild, is_missed):
    rows = [LOW_GRADES[0], mild, LOW_GRADES[2], [0, 0, 9, 182, 9], [0, 0, 0, 9, 91]]
    assert ("class-mostly-missed" in codes(graded(from_table(rows)))) == is_missed


@pytest.mark.parametrize("step", [1, -1])
def test_a_coding_that_is_one_off_is_found(step):
    data = grader(noise=0.3)
    found = codes(graded(data.assign(predicted=(data.predicted + step).clip(0, 4))))
    assert "classes-exchanged" in found
    assert not found & {UNDER, "no-better-than-constant"}


def test_near_answers_beat_guessing_and_random_ones_do_not():
    data = grader(shares=(0.1,) * 10)
    step = np.where(np.arange(len(data)) % 2, 1, -1)
    near, shuffled = (data.truth + step).clip(0, 9), np.roll(data.truth, 1)
    assert "no-better-than-constant" not in codes(graded(data.assign(predicted=near)))
    assert "no-better-than-constant" in codes(graded(data.assign(predicted=shuffled)))


def test_a_group_with_further_mistakes_is_found():
    data = grader(2000).assign(site=np.tile(list("abcd"), 500))
    far = (data.site == "d") & (data.truth != data.predicted)
    data.loc[far, "predicted"] = np.where(data.truth[far] < 2, 4, 0)
    (found,) = (f for f in graded(data).results["findings"] if f["code"] == "hidden-weak-group")
    assert found["detail"]["group"]["metric"] == "within_one"


def test_the_distances_and_the_lean_are_counted():
    model = view_of(graded(from_table([[50, 2, 0], [20, 50, 0], [5, 20, 50]]))).focus
    far, leaning = how_far(model), lean(model)
    assert (far.right, far.one_off, far.further, far.their_penalty) == (150, 42, 5, pytest.approx(20 / 62))
    assert (leaning.too_low, leaning.too_high, leaning.way) == (45, 2, "low")


@pytest.mark.parametrize("report", ["standard", "release", "appendix"])
def test_the_model_that_is_right_more_often_but_further_off_is_explained(report):
    near = grader(noise=0.55)
    far = near.assign(predicted=np.where(np.arange(len(near)) % 6, near.truth, 4 - near.truth))
    found = graded({"near": near, "far": far}, match="position", report=report)
    assert view_of(found).right_but_far.exact.model.name == "far"
    assert view_of(found).choice.remaining == ["near"]


def test_grading_is_among_the_other_priorities_of_an_ordinal_task_alone(tmp_path):
    ordinal, unordered = (graded(grader(), priority="overall", task=task) for task in ("ordinal", None))
    assert PRESETS["grading"] in view_of(ordinal).other_priorities
    assert PRESETS["grading"] not in view_of(unordered).other_priorities
    ordinal.save(tmp_path, ["md"])
    assert "**Grading**" in (tmp_path / "report.md").read_text(encoding="utf-8")
