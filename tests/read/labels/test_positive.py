"""A wrong positive class, or a positive case read as negative, must not pass unseen."""

import pytest

import reportgen
from reportgen.judge.statements.positive import PositiveAssumed
from tests.support.studies import evaluate, headline_of, text_of


def signs(ones, others):
    return "truth,pred\n" + ones * "1,1\n" + others * "-1,-1\n"


def test_mostly_1_against_minus_1_may_be_inliers(reading, refusal):
    assert "positive: -1" in refusal(signs(19, 1))
    assert "positive: odd" in refusal(signs(19, 1), "classes: {1: usual, -1: odd}")
    assert reading(signs(11, 9)).task.classes == ("-1", "1")
    with pytest.raises(reportgen.ReportgenError, match="positive=-1"):
        reportgen.evaluate(y_true=[1] * 9 + [-1], y_pred=[1] * 10, priority="screening")


@pytest.mark.parametrize(
    ("ones", "settings", "said"),
    [(30, {}, [PositiveAssumed("1", "0")]), (30, {"positive": 1}, []), (20, {}, [])],
)
def test_the_box_names_an_assumed_positive_class_that_is_the_larger(tmp_path, ones, settings, said):
    table = {"truth": [1] * ones + [0] * (40 - ones), "m": [1] * 15 + [0] * 25}
    results = evaluate(tmp_path, table, {"m": "predicted"}, **settings)
    assert headline_of(results).asides == said
    assert ("was assumed" in text_of(results)) == bool(said)


def with_label(label):
    return "truth,score\n" + 5 * "malin,0.9\nbenin,0.1\n" + f'"{label}",0.8\n'


@pytest.mark.parametrize(
    "label",
    [
        "malin\u200e",
        "\u2060malin",
        "mal\tin",
        "malin\x7f",
        "malin\ufe0f",
        "malin\\t",
        "malin_x000D_",
        "malin?",
    ],
)
def test_a_near_miss_of_the_positive_label_is_refused(refusal, label):
    assert "another spelling of 'malin'" in refusal(with_label(label), "positive: malin")


@pytest.mark.parametrize(
    ("label", "positives"), [("malin\t", 6), ("malin\u200b", 6), ("malin 2", 5), ("malin-", 5)]
)
def test_blanks_are_trimmed_and_other_labels_stay_apart(reading, label, positives):
    (cases,) = reading(with_label(label), "positive: malin").samples
    assert cases.count[cases.truth == 1].sum() == positives


def test_inputs_named_like_scores_raise_no_question(reading, refusal):
    rows = "1,1,0.1,0.9,0.8\n1,0,0.5,0.8,0.3\n0,0,0.3,0.2,0.1\n0,1,0.7,0.1,0.6\n"
    (cases,) = reading(f"truth,pred,credit_score,risk_ratio,age\n{rows}").samples
    assert cases.models["model"].scores is None
    assert "could each be" in refusal(f"truth,pred,credit_score,risk_ratio,fraud_score\n{rows}")


def test_one_line_joins_every_lookalike_under_the_truth_s_spelling(refusal):
    error = refusal("truth,predicted\ncat,cat.\ndog,cat.\ndog,dog.\nfox,fox.\n")
    assert "`classes: {cat.: cat, dog.: dog, fox.: fox}`" in error
