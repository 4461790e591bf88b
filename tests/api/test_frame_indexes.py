"""Frames pair by their index only where it names the same cases."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

import reportgen

RNG = np.random.default_rng(2)
LABELS = RNG.integers(0, 2, 200)
DATA = pd.DataFrame({"truth": LABELS, "score": 0.4 * LABELS + RNG.uniform(0, 0.6, 200)})  # simulated
TEST = train_test_split(DATA, test_size=0.4, random_state=0)[1]
SHUFFLED = DATA.sample(frac=1, random_state=0)


def fresh(frame):
    return frame.reset_index(drop=True)


def auc(predictions, truth, **settings):
    report = reportgen.evaluate(
        predictions[["score"]], truth=truth[["truth"]], priority="ranking", **settings
    )
    return report.results["models"][0]["metrics"]["roc_auc"]["value"]


def right_auc(frame):
    return pytest.approx(roc_auc_score(frame["truth"], frame["score"]))


@pytest.mark.parametrize("missing", ["refuse", "drop"])
@pytest.mark.parametrize(
    ("predictions", "truth"),
    [
        (fresh(TEST), TEST),
        (TEST, fresh(TEST)),
        (fresh(SHUFFLED), SHUFFLED),
        (SHUFFLED, fresh(SHUFFLED)),
        (fresh(TEST.sort_index()), TEST.sort_index()),
        (fresh(DATA[120:]), DATA[120:]),
        (DATA.set_axis(range(1, 201)), DATA),
        (DATA.set_axis([*range(100)] * 2), DATA),
        (DATA, DATA.set_axis(pd.date_range("2026", periods=200))),
    ],
    ids=[
        "split",
        "reset truth",
        "same labels",
        "reset shuffle",
        "sorted split",
        "no overlap",
        "from 1",
        "batches",
        "dates",
    ],
)
def test_rows_in_the_same_order_are_offered_pairing_by_position(predictions, truth, missing):
    with pytest.raises(reportgen.ReportgenError, match="match: position") as caught:
        auc(predictions, truth, missing=missing)
    assert "drop" not in str(caught.value)
    assert auc(predictions, truth, match="position") == right_auc(truth)


@pytest.mark.parametrize(
    ("predictions", "truth"), [(fresh(TEST), DATA), (fresh(TEST), TEST[3:]), (fresh(TEST)[3:], TEST)]
)
def test_a_new_index_of_another_length_is_never_cut_to_fit(predictions, truth):
    with pytest.raises(reportgen.ReportgenError, match=r"index=X_test\.index") as caught:
        auc(predictions, truth, missing="drop")
    assert "drop" not in str(caught.value)


@pytest.mark.parametrize(
    ("predictions", "truth", "cases"),
    [
        (TEST, TEST, TEST),
        (TEST.sort_values("score"), TEST, TEST),
        (DATA.sort_values("score"), DATA, DATA),
        (TEST, DATA, TEST),
        (DATA, TEST, TEST),
        (DATA.drop(index=[3, 9]), DATA.drop(index=[5]), DATA.drop(index=[3, 5, 9])),
        (TEST.rename(index=str), TEST.sort_index(), TEST),
    ],
)
def test_indexes_that_were_kept_still_pair(predictions, truth, cases):
    assert auc(predictions, truth, missing="drop") == right_auc(cases)


def test_the_index_can_be_vouched_for():
    assert auc(DATA, SHUFFLED, match="id") == right_auc(DATA)


def test_models_that_hold_their_own_labels_pair_where_those_agree():
    report = reportgen.evaluate({"a": DATA, "b": SHUFFLED}, priority="ranking")
    assert report.results["comparisons"][0]["difference"] == 0
    with pytest.raises(reportgen.ReportgenError, match="match: position"):
        reportgen.evaluate({"a": fresh(SHUFFLED), "b": SHUFFLED}, priority="ranking", missing="drop")


WEAK = DATA.assign(score=0.12 * LABELS + RNG.uniform(0, 0.6, 200))
BY_CLASS = fresh(WEAK.sort_values("truth"))
USELESS = DATA.assign(score=RNG.random(200))


@pytest.mark.parametrize(
    ("predictions", "truth"),
    [
        (SHUFFLED, DATA),
        (BY_CLASS.sort_values("score"), BY_CLASS),
        (USELESS.sample(frac=1, random_state=1), USELESS),
    ],
    ids=["shuffled", "both sorted", "no skill"],
)
def test_shuffled_predictions_still_pair_with_labels_that_were_never_reset(predictions, truth):
    assert auc(predictions, truth) == right_auc(truth)


def test_reset_labels_of_many_classes_are_noticed():
    names = pd.Series(RNG.choice(list("abcdefghij"), 200))
    shuffled = pd.DataFrame({"truth": names, "predicted": names.where(RNG.random(200) < 0.7, "a")}).sample(
        frac=1, random_state=0
    )
    with pytest.raises(reportgen.ReportgenError, match="match: position"):
        reportgen.evaluate(shuffled[["predicted"]], truth=fresh(shuffled[["truth"]]), priority="balanced")
