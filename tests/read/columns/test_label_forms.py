"""Labels that are one-hot, given twice, or numbered in another way than the truth. All data is simulated."""

import numpy as np
import pandas as pd
import pytest

from reportgen.config import config_from
from reportgen.read.side_by_side import models_side_by_side
from tests.support.tables import advice, as_csv, three_classes

NAMES = ["ash", "elm", "oak"]
TREES = three_classes(40)
SCORES = TREES[[f"p_{name}" for name in NAMES]]
TRUE, ANSWER = (TREES[column].map(NAMES.index) for column in ("truth", "predicted"))
RIGHT = sorted(zip(TREES.truth, TREES.predicted, strict=True))
CODED = sorted(zip(map(str, TRUE), map(str, ANSWER), strict=True))


def pairs(dataset):
    """Each case's true and predicted class."""
    cases, classes = dataset.samples[0], dataset.task.classes
    (own,) = cases.models.values()
    answers = own.scores.argmax(1) if own.predicted is None else own.predicted
    rows = zip(np.repeat(cases.truth, cases.count), np.repeat(answers, cases.count), strict=True)
    return sorted((classes[truth], classes[answer]) for truth, answer in rows)


def one_hot(labels, prefix="", kind=int, order=NAMES):
    return pd.DataFrame({f"{prefix}{name}": (labels == name).astype(kind) for name in order})


def beside(*frames, **columns):
    return as_csv(pd.concat([*frames, pd.DataFrame(columns)], axis=1))


def in_cells(codes, kind=int):
    return [str(row.tolist()) for row in np.eye(3, dtype=kind)[codes]]


def with_truth_file(predictions, truth):
    files = {"p.csv": predictions, "t.csv": truth}
    return {name: as_csv(own.assign(id=[f"c{n}" for n in own.index])) for name, own in files.items()}


CODES_AND_NAMES = {"true": TRUE, "pred": ANSWER, "true_name": TREES.truth, "pred_name": TREES.predicted}
READ = {
    "true and false, in another order": (
        with_truth_file(SCORES, one_hot(TREES.truth, kind=bool, order=NAMES[::-1])[::-1]),
        "truth: t.csv",
        RIGHT,
    ),
    "beside another flag": (
        with_truth_file(TREES[["predicted"]], one_hot(TREES.truth).assign(urban=TRUE % 2)),
        "truth: t.csv",
        RIGHT,
    ),
    "both files one-hot": (
        with_truth_file(one_hot(TREES.predicted), one_hot(TREES.truth)),
        "truth: t.csv",
        RIGHT,
    ),
    "in the file of scores": (beside(one_hot(TREES.truth, "true_", float), SCORES), "", RIGHT),
    "blank for zero": (beside(one_hot(TREES.truth, kind=str).replace({"False": ""}), SCORES), "", RIGHT),
    "one-hot predictions": (beside(one_hot(TREES.truth, "y_"), one_hot(TREES.predicted, "pred_")), "", RIGHT),
    "one-hot inputs": (beside(one_hot(TREES.predicted, "is_"), SCORES, label=TREES.truth), "", RIGHT),
    "cells of true and false": (
        beside(y_true=in_cells(TRUE, bool), y_pred=in_cells(ANSWER, bool)),
        "",
        CODED,
    ),
    "cells in the order of classes": (
        beside(SCORES, y_true=in_cells(TRUE)),
        "classes: [ash, elm, oak]",
        RIGHT,
    ),
    "names only for the predictions": (beside(true=TRUE, pred=ANSWER, pred_name=TREES.predicted), "", CODED),
    "codes only for the predictions": (
        beside(true=TREES.truth, pred=ANSWER, pred_name=TREES.predicted),
        "",
        RIGHT,
    ),
    "names only for the truth": (beside(true_name=TREES.truth, true=TRUE, pred=ANSWER), "", CODED),
    "scores by name": (beside(SCORES, label=TRUE, label_name=TREES.truth), "", RIGHT),
    "a named column of codes": (beside(**CODES_AND_NAMES), "columns: {truth: 'true'}", CODED),
}


@pytest.mark.parametrize("name", READ)
def test_labels_are_read(name, reading):
    files, settings, expected = READ[name]
    assert pairs(reading(files, settings)) == expected


def test_two_one_hot_columns_are_a_binary_task(reading):
    files = {"p.csv": "id,cat,dog\na,0.8,0.2\nb,0.3,0.7\n", "t.csv": "id,dog,cat\nb,1,0\na,0,1\n"}
    dataset = reading(files, "truth: t.csv\npositive: dog")
    cases = dataset.samples[0]
    assert sorted(zip(cases.truth, cases.models["model"].scores, strict=True)) == [(0, 0.2), (1, 0.7)]
    assert [file.unused for file in dataset.provenance.columns] == [[], []]


@pytest.mark.parametrize("marks", [[0, 0, 0], [1, 1, 0]])
def test_a_row_without_exactly_one_mark_is_named(refusal, marks):
    truth, cells = one_hot(TREES.truth, "true_"), in_cells(TRUE)
    truth.loc[7], cells[7] = marks, str(marks)
    for text in (beside(truth, SCORES), beside(y_true=cells, y_pred=ANSWER)):
        with_place = refusal(text)
        assert "row 9" in with_place
        assert "task: multilabel" in with_place


def test_a_stray_cell_among_one_hot_columns_is_named(refusal):
    truth = one_hot(TREES.truth).astype(str)
    truth.loc[7, "elm"] = "x"
    assert "row 9, column 'elm'" in refusal(with_truth_file(SCORES, truth), "truth: t.csv")


def test_codes_that_have_different_names_get_one_question(reading, refusal):
    text = beside(**CODES_AND_NAMES | {"pred": (ANSWER + 1) % 3})
    assert "columns: {truth: true_name}" in refusal(text)
    assert pairs(reading(text, "columns: {truth: true_name}")) == RIGHT


def test_another_models_labels_are_no_recoding(refusal):
    assert "could each be" in refusal(beside(true=TRUE, pred_a=ANSWER, pred_b=(ANSWER + 1) % 3))


def test_named_scores_follow_the_predicted_codes_and_not_their_order(reading, refusal):
    shuffled = SCORES[["p_oak", "p_ash", "p_elm"]]
    cases = reading(beside(shuffled, label=TRUE, predicted=ANSWER)).samples[0]
    assert sorted(cases.models["model"].scores[:, 0]) == sorted(SCORES.p_ash)
    assert "{0: p_ash, 1: p_elm, 2: p_oak}" in refusal(beside(SCORES, label=TRUE))


DECISION = np.linspace(-0.3, 0.4, 30)  # lower is more anomalous
ANOMALY = (np.arange(30) < 12).astype(int)
SIGN = np.where(DECISION < 0, -1, 1)
FOUND = sorted(zip(map(str, ANOMALY), map(str, (SIGN < 0) * 1), strict=True))


@pytest.mark.parametrize("more", [{}, {"decision_function": DECISION}])
def test_an_outlier_detector_gets_one_question(reading, refusal, more):
    text = beside(y_true=ANOMALY, y_pred=SIGN, **more)
    detector, _ = advice(refusal(text))
    assert pairs(reading(text, detector)) == FOUND
    assert ("direction: lower" in detector) == bool(more)


@pytest.mark.parametrize("more", [{}, {"y_pred": SIGN}])
def test_a_decision_function_is_not_offered_as_a_probability(refusal, more):
    message = refusal(beside(y_true=1 - 2 * ANOMALY, decision_function=DECISION, **more), "positive: -1")
    assert "direction: lower" in message
    assert "scores: {" not in message


def test_an_svms_signs_are_read(reading, refusal):
    signs = reading(beside(y_true=2 * ANOMALY - 1, y_pred=-SIGN, decision_function=-DECISION))
    assert pairs(signs) == sorted(tuple(x.replace("0", "-1") for x in pair) for pair in FOUND)
    text = beside(y_true=ANOMALY, y_pred=-SIGN)
    assert pairs(reading(text, advice(refusal(text))[1])) == FOUND


def test_predictions_that_count_from_zero_can_be_renumbered(reading, refusal):
    text = beside(y_true=TRUE + 1, y_pred=ANSWER)
    dataset = reading(text, advice(refusal(text))[0])
    assert pairs(dataset) == [(str(int(a) + 1), str(int(b) + 1)) for a, b in CODED]


@pytest.mark.parametrize("codes", ["label_numeric", "label_encoded", "LabelBinary"])
def test_codes_are_found_under_their_usual_names(reading, codes):
    text = f"Label,{codes},prediction\n" + "sick,1,1\nsick,1,0\nwell,0,0\n" * 3
    (cases,) = reading(text).samples
    assert cases.count[cases.truth == 1].sum() == 6


TWO_TASKS = "true_side,predicted_side,true_sick,predicted_sick\n" + "L,L,1,1\nR,L,1,0\nR,R,0,0\n" * 3


def test_the_truth_goes_with_the_prediction_of_the_same_thing(reading):
    assert reading(TWO_TASKS, "columns: {predicted: predicted_sick}").task.classes == ("0", "1")


def test_two_tasks_are_not_taken_for_two_models(tmp_path):
    (tmp_path / "p.csv").write_text(TWO_TASKS.replace("L", "0").replace("R", "1"))
    assert not models_side_by_side(config_from({"predictions": str(tmp_path / "p.csv"), "priority": "f1"}))
