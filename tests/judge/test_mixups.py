"""Outputs that are not what they are taken for."""

import numpy as np
import pytest
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression

from reportgen.judge.findings.mixups import (
    ClassesChanged,
    ClassesExchanged,
    FittedOnTestData,
    IdenticalModels,
    LabelsStopAtThreshold,
)
from tests.support.datasets import binormal, cases_of, from_cells, labelled, scored
from tests.support.reviewed import found, from_rows, reviewed
from tests.support.studies import codes, evaluate, text_of

TRUTH, RISK = binormal(800)


def twins(old, new, **settings):
    return reviewed(cases_of(TRUTH, {"old": old, "new": new}), **settings)


@pytest.mark.parametrize(
    ("old", "new", "same", "severity"),
    [
        (scored(RISK), scored(RISK), "scores", "warning"),
        (labelled(RISK >= 0.5), labelled(RISK >= 0.5), "answers", "warning"),
        (scored(RISK), labelled(RISK >= 0.5), "answers", "warning"),
        (scored(RISK), scored(0.25 + RISK / 2), "answers", "note"),
    ],
)
def test_identical_outputs(old, new, same, severity):
    results = twins(old, new)
    agreement = found(results, IdenticalModels).agreement
    assert (agreement.same, codes(results)["identical-models"]) == (same, severity)
    assert agreement.mistakes == ((RISK >= 0.5) != TRUTH).sum()


def test_good_models_can_agree_unless_they_are_one_column():
    good = labelled(TRUTH ^ (np.arange(800) < 3))
    assert found(twins(good, good), IdenticalModels) is None
    assert found(twins(scored(TRUTH), scored(TRUTH)), IdenticalModels) is None
    assert found(twins(good, good, own={"new": {"file": "old.csv"}}), IdenticalModels).one_source


def test_models_that_differ_at_all_are_not_identical():
    answers = RISK >= 0.5
    assert found(twins(labelled(answers), labelled(answers ^ (np.arange(800) < 1))), IdenticalModels) is None
    assert found(twins(scored(RISK), scored(RISK), own={"new": {"threshold": 0.3}}), IdenticalModels) is None


def test_identical_files_that_are_not_matched():
    rows = {(0, 0): 500, (0, 1): 40, (1, 0): 20, (1, 1): 200}
    results = reviewed(from_rows(rows, ["old"]), from_rows(rows, ["new"]), match="none")
    assert found(results, IdenticalModels).agreement.same == "counts"


def recoded(size, each, accuracy, codes, **design):
    random, truth = np.random.default_rng(0), np.arange(size).repeat(each)
    answers = np.where(random.random(len(truth)) < accuracy, truth, random.integers(size, size=len(truth)))
    cases = cases_of(truth, labelled(np.asarray(codes)[answers]), **design)
    facts = found(reviewed(cases, classes=list(map(str, range(size))), priority="overall"), ClassesExchanged)
    return facts and facts.relabelling, (answers == truth).mean()


@pytest.mark.parametrize(
    ("codes", "meant", "shift"),
    [
        ([0, 1, 3, 2, 4], {"2": "3", "3": "2"}, None),
        ([1, 0, 3, 2, 4], {"0": "1", "1": "0", "2": "3", "3": "2"}, None),
        ([1, 2, 0, 3, 4], {"1": "0", "2": "1", "0": "2"}, None),
        ([1, 2, 3, 4, 0], {"1": "0", "2": "1", "3": "2", "4": "3", "0": "4"}, -1),
        ([1, 0], {"0": "1", "1": "0"}, None),
    ],
)
def test_exchanged_and_rotated_codes(codes, meant, shift):
    relabelling, accuracy = recoded(len(codes), 40, 0.8, codes)
    assert (relabelling.meant, relabelling.shift) == (meant, shift)
    assert relabelling.accuracy.value == pytest.approx(accuracy)


def test_a_shift_shows_in_many_small_classes_of_a_weak_model():
    relabelling, accuracy = recoded(100, 3, 0.45, np.roll(np.arange(100), 1))
    assert (relabelling.shift, relabelling.accuracy.value) == (1, pytest.approx(accuracy))


def test_codes_from_one_against_codes_from_zero():
    cases = from_rows({(1, 0): 50, (2, 1): 45, (2, 0): 5, (3, 2): 50})
    relabelling = found(reviewed(cases, classes="0123"), ClassesExchanged).relabelling
    assert (relabelling.shift, relabelling.mended) == (1, 145)


@pytest.mark.parametrize(
    "rows",
    [
        {(0, 0): 100, (1, 1): 45, (1, 2): 55, (2, 1): 55, (2, 2): 45},
        {(0, 0): 100, (1, 1): 10, (1, 2): 900, (2, 2): 90},
        {(0, 0): 100, (1, 2): 3, (2, 1): 3},
        {(0, 0): 100, (1, 2): 300, (1, 1): 20, (2, 1): 2},
    ],
    ids=["two classes look alike", "one is taken for another", "few cases", "few cases on one side"],
)
def test_confusion_is_no_exchange(rows):
    assert found(reviewed(from_rows(rows), classes="abc"), ClassesExchanged) is None


def test_an_exchange_in_two_clusters_proves_nothing():
    assert recoded(4, 40, 1, [0, 1, 3, 2], cluster=np.arange(160) // 40)[0] is None


def test_inverted_scores_have_their_own_finding():
    results = reviewed(cases_of(TRUTH, scored(1 - binormal(800, separation=3)[1])))
    assert "scores-inverted" in codes(results)
    assert found(results, ClassesExchanged) is None
    assert found(reviewed(from_cells(5, 900, 45, 50)), ClassesExchanged).relabelling.broken == 55


def changed(lost, names=("old", "new"), **settings):
    rows = {(0, 0, 0): 400, (1, 1, 1): 400, (0, 1, 1): 20, (1, 1, 2): lost, (2, 0, 2): 100}
    cases = from_rows(rows, names)
    facts = found(reviewed(cases, classes="abc", baseline="old", **settings), ClassesChanged)
    return facts and facts.common


def test_a_new_class_hides_a_loss_in_the_others():
    common = changed(40)
    assert (common.added, common.dropped, common.moves.broken, common.moves.mended) == (["c"], [], 40, 0)
    assert common.accuracy.difference == pytest.approx(-40 / 860)


def test_a_changed_set_of_classes_without_a_loss_is_left_alone():
    assert changed(2) is None
    assert changed(40, ("new", "old")) is None
    assert changed(40, require=[{"metric": "recall", "in_each": "class", "max_drop": 0.2}]) is None


def test_a_dropped_class_beside_a_loss_in_the_others():
    rows = {(0, 0, 0): 400, (1, 1, 1): 400, (1, 1, 0): 40, (2, 2, 0): 30}
    common = found(reviewed(from_rows(rows, ("old", "new")), classes="abc"), ClassesChanged).common
    assert (common.added, common.dropped) == ([], ["c"])


def test_a_class_that_neither_predicts_is_not_a_common_one():
    rows = {(0, 0, 0): 400, (1, 1, 1): 400, (1, 1, 2): 40, (2, 0, 2): 100, (3, 0, 0): 160}
    common = found(reviewed(from_rows(rows, ("old", "new")), classes="abcd"), ClassesChanged).common
    assert common.accuracy.difference == pytest.approx(-40 / 840)


def test_a_constant_baseline_has_no_classes_to_lose():
    rows = {(0, 0, 0): 400, (0, 0, 1): 80, (1, 0, 1): 300, (2, 0, 2): 100}
    assert found(reviewed(from_rows(rows, ("old", "new")), classes="abc"), ClassesChanged) is None


def platt(truth, risk, weight=None):
    logits = np.log(risk / (1 - risk))[:, None]
    return LogisticRegression(C=1e9, tol=1e-8).fit(logits, truth, weight).predict_proba(logits)[:, 1]


def fit_of(truth, risk, **design):
    facts = found(reviewed(cases_of(truth, scored(risk), **design), priority="risk"), FittedOnTestData)
    return facts and facts.fit.method


@pytest.mark.parametrize("decimals", [15, 4])
def test_probabilities_recalibrated_on_the_test_cases(decimals):
    assert fit_of(TRUTH, platt(TRUTH, RISK**2).round(decimals)) == "logistic"
    assert fit_of(TRUTH, IsotonicRegression().fit_transform(RISK, TRUTH).round(decimals)) == "isotonic"


def test_a_fit_to_the_test_cases_with_or_without_their_weights():
    weight = 1.0 + 3 * (np.arange(800) % 2)
    assert fit_of(TRUTH, platt(TRUTH, RISK, weight), weight=weight) == "logistic"
    assert fit_of(TRUTH, platt(TRUTH, RISK), weight=weight) == "logistic"


def test_probabilities_that_are_merely_good_are_left_alone():
    assert fit_of(TRUTH, RISK) is None
    assert fit_of(*binormal(50_000)) is None
    assert fit_of(TRUTH, np.where(TRUTH, 1 - RISK / 1e6, RISK / 1e6)) is None
    assert fit_of([0, 0, 0, 1, 0, 1, 1, 1], [0.25] * 4 + [0.75] * 4, count=[5] * 8) is None


@pytest.mark.parametrize(
    ("score", "settings"),
    [
        (RISK, {"threshold": 0.3}),
        (RISK.round(2), {"threshold": 0.3, "report": "appendix"}),
        (40 - 20 * RISK, {"threshold": 34, "direction": "lower"}),
    ],
)
def test_unchecked_cases_that_were_taken_for_negative(tmp_path, score, settings):
    table = {"truth": TRUTH * (RISK >= 0.3), "score": score}
    results = evaluate(tmp_path, table, require={"recall": 0.9}, **settings)
    assert (results.headline.tone, results.headline.finding) == ("amber", "labels-stop-at-threshold")
    assert f"of the {results.models[0].counts.tn} cases" in text_of(results)


@pytest.mark.parametrize("seed", range(6))
def test_a_threshold_at_the_lowest_positive_is_no_cliff(seed):
    random = np.random.default_rng(seed)
    truth = (random.random(3000) < 0.3).astype(int)
    score = np.exp(random.normal(seed / 2 * truth))
    results = reviewed(cases_of(truth, scored(score)), threshold=float(score[truth == 1].min()))
    assert results.models[0].metrics["recall"].value == 1
    assert found(results, LabelsStopAtThreshold) is None


def test_misses_that_went_unanswered_are_not_blamed_on_the_labels(tmp_path):
    score = np.where((TRUTH == 1) & (RISK < 0.3), "", RISK.astype(str))
    told = codes(evaluate(tmp_path, {"truth": TRUTH, "score": score}, threshold=0.3, missing="drop"))
    assert "selective-exclusion" in told
    assert "labels-stop-at-threshold" not in told
