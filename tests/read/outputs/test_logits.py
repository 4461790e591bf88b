"""Scores for each class that are not probabilities."""

import numpy as np
import pytest
from scipy.special import log_softmax, softmax

from tests.support.plain import arrays_of, guessed

LOGITS = np.array([[9.0, 8.5, -1], [1, 3, 0], [-900, -901, -899], [1000, 998, 990]])
RANKED = "require: {roc_auc: 0.9}"


def table(name, scores=LOGITS, as_list=True):
    """Row n has the count n + 1, by which `scores_of` finds it again."""
    width = len(scores[0])
    header = name if as_list else ",".join(f"{name}_{n}" for n in range(width))
    cells = (f'"{row}"' if as_list else str(row)[1:-1] for row in np.asarray(scores).tolist())
    return f"truth,n,{header}\n" + "".join(f"{n % width},{n + 1},{cell}\n" for n, cell in enumerate(cells))


@pytest.fixture
def scores_of(reading):
    def run(text, settings=""):
        dataset = reading(text, f"columns: {{count: n}}\n{settings}")
        cases = dataset.samples[0]
        return cases.models["model"].scores[cases.count.argsort()], guessed(dataset).get("probabilities")

    return run


@pytest.mark.parametrize("as_list", [True, False])
@pytest.mark.parametrize(
    ("name", "scores", "settings"),
    [
        ("logits", LOGITS, ""),
        ("score", log_softmax(LOGITS, 1), ""),
        ("score", LOGITS, "probabilities: softmax"),
    ],
    ids=["named", "log-probabilities", "asked"],
)
def test_the_softmax_is_taken(scores_of, name, scores, settings, as_list):
    read, guess = scores_of(table(name, scores, as_list), f"{settings}\n{RANKED}")
    assert (read, guess) == (pytest.approx(softmax(LOGITS, 1)), "softmax")


@pytest.mark.parametrize("as_list", [True, False])
def test_two_logits_both_count(scores_of, as_list):
    assert scores_of(table("logit", LOGITS[:, :2], as_list))[0] == pytest.approx(
        softmax(LOGITS[:, :2], 1)[:, 1]
    )


def test_the_softmax_comes_before_classes_are_merged(scores_of):
    read, _ = scores_of(table("logits"), "positive: [0, 2]")
    assert read == pytest.approx(1 - softmax(LOGITS, 1)[:, 1])


def test_a_class_that_no_case_has_is_in_the_softmax(scores_of):
    text = "truth,n,logit_a,logit_b,logit_c,logit_max\na,1,2.5,1,3,3\nb,2,0,1.5,1,1.5\n"
    assert scores_of(text, "positive: a")[0] == pytest.approx(softmax([[2.5, 1, 3], [0, 1.5, 1]], 1)[:, 0])


def test_other_scores_stay_raw(scores_of):
    for name, settings, expected in [
        ("score", "", "false"),
        ("logits", f"probabilities: false\n{RANKED}", None),
    ]:
        read, guess = scores_of(table(name), settings)
        assert (read.tolist(), guess) == (LOGITS.tolist(), expected)


def test_probabilities_and_single_scores_are_left_alone(scores_of):
    shares = [[0.25, 0.5, 0.25], [0.5, 0.125, 0.375], [0, 0, 1]]
    assert scores_of(table("logits", shares), "probabilities: softmax")[0].tolist() == shares
    assert scores_of("truth,n,logit\n1,1,2.5\n0,2,-1\n", "probabilities: softmax")[0].tolist() == [2.5, -1]


def test_mirrored_scores_need_no_choice(scores_of):
    assert scores_of(table("score", [[2.5, -2.5], [-1, 1]]), RANKED)[0].tolist() == [-2.5, 1]


def test_the_order_of_rows_does_not_matter(reading):
    header, *rows = table("logits").splitlines()
    assert arrays_of(reading("\n".join([header, *rows[::-1]]))) == arrays_of(reading(table("logits")))


def test_a_verdict_on_ranking_needs_the_choice(refusal):
    message = refusal(table("score"), RANKED)
    assert "probabilities: softmax" in message
    assert "probabilities: false" in message


def test_logits_must_be_complete(refusal):
    assert "no score for 'c'" in refusal("truth,logit_a,logit_b\na,2.5,1\nb,0,3\nc,1,1\n", "positive: a")
    assert "no score" in refusal("truth,logit_0,logit_1\n0,2.5,1\n1,,3\n")


def test_a_threshold_is_on_the_scale_of_the_softmax(refusal):
    assert "probabilities: false" in refusal(table("logits", LOGITS[:, :2]), "threshold: 1.5")
    files = {"p.csv": table("logits", LOGITS[:, :2]), "q.csv": table("score", LOGITS[:, 1:])}
    assert "probabilities: softmax" in refusal(files, "threshold: {recall: 0.9, tune_on: q.csv}")
