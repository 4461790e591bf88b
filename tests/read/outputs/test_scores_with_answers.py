"""A model's scores and its answers belong together."""

import numpy as np
import pandas as pd
import pytest

import reportgen
from tests.support.plain import rows_of
from tests.support.studies import command
from tests.support.tables import advice, as_csv, study, three_classes

FIRST, SECOND = study(), study().assign(score=lambda frame: (frame.score * 7 % 1).round(5))


def outputs(**columns):
    """Each column's kind is a score or a label, of the first model or the second."""
    kinds = {
        "s1": FIRST.score,
        "s2": SECOND.score,
        "l1": (FIRST.score > 0.3) * 1,
        "l2": (SECOND.score > 0.6) * 1,
    }
    return as_csv(FIRST[["truth"]].assign(**{name: kinds[kind] for name, kind in columns.items()}))


def used(dataset):
    roles = dataset.provenance.columns[0].used
    return [*roles.get("predicted", []), *roles.get("score", [])]


@pytest.mark.parametrize(
    ("text", "named", "wanted"),
    [
        (outputs(lr_pred="l1", lr_proba="s1", svm_pred="l2"), "predicted: svm_pred", ["svm_pred"]),
        (outputs(lr_proba="s1", svm_pred="l2"), "predicted: svm_pred", ["svm_pred"]),
        (outputs(pred="l1", prob="s1", doctor="l2"), "predicted: doctor", ["doctor"]),
        (outputs(pred="l1", prob="s1", score_v2="s2"), "score: score_v2", ["score_v2"]),
        (outputs(lr_pred="l1", lr_proba="s1", svm_pred="l2"), "score: lr_proba", ["lr_pred", "lr_proba"]),
        (
            outputs(a_pred="l1", a_prob="s1", b_pred="l2", b_prob="s2"),
            "predicted: b_pred",
            ["b_pred", "b_prob"],
        ),
        (outputs(tuned_pred="l1", calibrated_prob="s1"), "", ["tuned_pred", "calibrated_prob"]),
        (
            outputs(lr_proba="s1", svm_pred="l2"),
            "predicted: svm_pred, score: lr_proba",
            ["svm_pred", "lr_proba"],
        ),
    ],
)
def test_no_output_is_borrowed_from_another_model(reading, text, named, wanted):
    assert used(reading(text, f"columns: {{{named}}}")) == wanted


def test_two_detected_outputs_of_different_models_are_a_question(reading, refusal):
    text = outputs(lr_proba="s1", svm_pred="l2")
    readings = [used(reading(text, settings)) for settings in advice(refusal(text))]
    assert readings == [["svm_pred"], ["lr_proba"], ["svm_pred", "lr_proba"]]


def test_class_scores_are_not_borrowed(reading):
    frame = three_classes(prefix="lr_prob_").rename(columns={"predicted": "lr_pred"})
    frame["svm_pred"] = frame.truth
    assert used(reading(as_csv(frame), "columns: {predicted: svm_pred}")) == ["svm_pred"]


def test_exchanged_score_columns_are_refused(refusal):
    frame = three_classes().rename(columns={"p_elm": "p_oak", "p_oak": "p_elm"})
    assert "predicted 'elm'" in refusal(as_csv(frame))
    two = FIRST.assign(predicted=(FIRST.score > 0.5) * 1, prob_0=FIRST.score, prob_1=1 - FIRST.score)
    assert "points to '0'" in refusal(as_csv(two.drop(columns="score")))


def test_a_score_that_runs_against_noisy_labels_is_refused(reading, refusal):
    text = as_csv(FIRST.assign(predicted=FIRST.truth, score=(1 - FIRST.score).round(5)))
    assert "direction: lower" in refusal(text)
    assert len(rows_of(reading(text, "direction: lower"))) == 200


@pytest.mark.parametrize("weight", [0.02, 0.2, 5, 50])
def test_a_class_may_have_a_threshold_of_its_own(reading, weight):
    frame = three_classes(600)
    frame["predicted"] = (frame.iloc[:, :3] * [1, 1, weight]).idxmax(axis=1).str[2:]
    assert len(rows_of(reading(as_csv(frame)))) == 600


@pytest.mark.parametrize("prefix", ["", "p_"])
def test_the_score_of_a_class_that_no_case_has_is_not_dropped(reading, refusal, prefix):
    frame = three_classes(names=("ash", "elm", "oak", "yew"), prefix=prefix).query("truth != 'yew'")
    frame = frame.drop(columns="predicted")
    frame.iloc[:, :4] **= 0.5
    as_class, ignored = advice(refusal(as_csv(frame)))
    assert reading(as_csv(frame), as_class).task.classes == ("ash", "elm", "oak", "yew")
    assert reading(as_csv(frame), ignored).task.classes == ("ash", "elm", "oak")


def test_a_class_that_seldom_has_any_probability_is_not_dropped(reading):
    frame = three_classes().drop(columns="predicted").assign(p_yew=0.0)
    frame.loc[:2, ["p_ash", "p_elm", "p_oak", "p_yew"]] = [0.1, 0.1, 0.1, 0.7]
    assert "yew" in reading(as_csv(frame)).task.classes


def test_a_feature_beside_the_scores_is_no_class(reading):
    frame = three_classes(prefix="").drop(columns="predicted")
    frame.iloc[:, :3] **= 0.5
    frame.insert(3, "height", np.linspace(3.5, 30, 150))
    assert reading(as_csv(frame.assign(shade=0.99))).task.classes == ("ash", "elm", "oak")


@pytest.mark.parametrize("as_list", [False, True])
def test_two_scores_that_do_not_sum_to_one_decide_by_the_larger(as_list):
    scores = pd.DataFrame({"prob_0": (1 - FIRST.score) * 0.6, "prob_1": FIRST.score * 0.6})
    frame = pd.DataFrame({"scores": scores.to_numpy().tolist()}) if as_list else scores
    (model,) = reportgen.evaluate(frame.assign(truth=FIRST.truth), priority="screening").results["models"]
    assert model["counts"]["tp"] == ((scores.prob_1 > scores.prob_0) & (FIRST.truth == 1)).sum()
    assert (model["threshold"], model["metrics"]["brier"]["value"]) == (None, None)


def listed(order, predicted):
    frame = three_classes(names=("0", "1", "2"))
    frame["probs"] = frame[[f"p_{label}" for label in order]].to_numpy().tolist()
    return as_csv(frame[["truth", "probs", *["predicted"] * predicted]])


@pytest.mark.parametrize("predicted", [False, True])
def test_classes_orders_a_list_of_scores_for_numbered_labels(reading, predicted):
    dataset = reading(listed("201", predicted), "classes: [2, 0, 1]")
    cases = dataset.samples[0]
    assert (cases.models["model"].scores.argmax(1) == cases.truth).mean() > 0.8


def test_classes_that_only_order_the_report_do_not_scramble_the_scores(reading, refusal):
    for predicted, classes in ((True, "[2, 0, 1]"), (False, "{2: c, 0: a, 1: b}")):
        cases = reading(listed("012", predicted), f"classes: {classes}").samples[0]
        assert (cases.models["model"].scores.argmax(1) == cases.truth).mean() > 0.8
    assert "`classes: [0, 1, 2]`" in refusal(listed("012", False), "classes: [2, 0, 1]")


def test_two_models_never_tune_on_one_column(reading, refusal):
    tuning = study(seed=1).assign(b=0.5)
    files = {
        "a.csv": as_csv(FIRST),
        "b.csv": as_csv(SECOND),
        "v.csv": as_csv(tuning),
        "w.csv": as_csv(tuning),
    }
    rule = "threshold: {recall: 0.9, tune_on: %s}"
    pair = "match: position\npredictions: {a: {file: a.csv, %s}, b: {file: %s, %s}}"
    for copy in ("v.csv", "w.csv"):
        assert "both be tuned" in refusal(files, pair % (rule % "v.csv", "b.csv", rule % copy))
    one_model_twice = pair % (rule % "v.csv", "a.csv", (rule % "v.csv").replace("0.9", "0.8"))
    assert list(reading(files, one_model_twice).tuning) == ["a", "b"]


@pytest.mark.parametrize(
    ("ends", "threshold"), [([-1.7976931348623157e308], 0.5), ([3.4e38, -1e308, 1.79e308], "{recall: 1%}")]
)
def test_scores_that_stand_for_infinity_are_drawn_at_the_ends(tmp_path, ends, threshold):
    frame = FIRST.copy()
    frame.loc[: len(ends) - 1, ["truth", "score"]] = [[1, end] for end in ends]
    (tmp_path / "p.csv").write_text(as_csv(frame))
    (tmp_path / "c.yaml").write_text(f"predictions: p.csv\npriority: screening\nthreshold: {threshold}\n")
    done = command("run", "c.yaml", "--format", "html", cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    results = pd.read_json(tmp_path / "reports" / "c" / "results.json", typ="series")
    histogram = results["models"][0]["detail"]["split_histogram"]
    assert 0 <= histogram["edges"][0] < histogram["edges"][-1] <= 1
    assert sum(histogram["positives"]) == frame.truth.sum()
