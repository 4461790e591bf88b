"""Areas in a cross-validation: when they are averaged, when they are pooled, and their intervals."""

import numpy as np
import pytest
from sklearn import metrics as sk

from tests.support.datasets import binormal, cases_of, compared, measured, one_model, scored, softmax_scores

AREAS = {"roc_auc": sk.roc_auc_score, "average_precision": sk.average_precision_score}


def mean_over(fold, score, truth, scores):
    masks = [fold == k for k in np.unique(fold)]
    return np.mean([score(truth[own], scores[own]) for own in masks if len(set(truth[own])) == 2])


@pytest.mark.parametrize("shift", [0, 10])
def test_both_areas_are_averaged_and_the_pooled_ones_are_kept(shift):
    truth, scores = binormal(300)
    fold = np.arange(300) % 3
    scores = scores + shift * fold
    model = one_model(cases_of(truth, scored(scores), fold=fold))
    validation = model.detail.cross_validation
    assert (validation.folds, validation.scales_differ) == (3, shift > 0)
    for name, score in AREAS.items():
        assert model.metrics[name].value == pytest.approx(mean_over(fold, score, truth, scores))
        assert validation.areas[name].pooled == pytest.approx(score(truth, scores))


def test_thin_folds_keep_the_interval():
    truth, scores = binormal(200)
    fold = np.arange(200) % 4
    fold[np.flatnonzero(truth)[0]], fold[np.flatnonzero(truth == 0)[:20]] = 4, np.arange(20) % 2 + 4
    model = one_model(cases_of(truth, scored(scores), fold=fold))
    auc, plain = model.metrics["roc_auc"], one_model(cases_of(truth, scored(scores))).metrics["roc_auc"]
    assert auc.value == pytest.approx(mean_over(fold, sk.roc_auc_score, truth, scores))
    assert auc.high - auc.low > plain.high - plain.low
    assert model.detail.cross_validation.areas["roc_auc"].most_folds == 5
    assert model.detail.cross_validation.lone_units
    # Ten positives a fold are needed for average precision.
    thin = one_model(cases_of(truth, scored(scores), fold=np.arange(200) % 20)).metrics["average_precision"]
    assert thin.value == pytest.approx(sk.average_precision_score(truth, scores))


def test_an_area_rests_only_on_the_folds_that_it_is_averaged_over():
    truth, scores = binormal(300)
    fold = np.arange(300) % 3
    fold[np.flatnonzero(truth)[:7]] = 3  # a fold without negatives
    model = one_model(cases_of(truth, scored(scores), fold=fold))
    assert [model.metrics[name].detail.size for name in AREAS] == [truth.sum() - 7] * 2


def test_one_cluster_to_a_fold_takes_its_variance_from_between_the_folds():
    truth, scores = binormal(600, prevalence=0.5)
    fold = np.arange(600) % 20
    auc = one_model(cases_of(truth, scored(scores), fold=fold, cluster=fold)).metrics["roc_auc"]
    each = [sk.roc_auc_score(truth[fold == k], scores[fold == k]) for k in range(20)]
    assert auc.detail.se == pytest.approx(np.std(each, ddof=1) / np.sqrt(20), rel=0.03)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("shared", [0, 2])
def test_leave_one_out_is_pooled_even_if_one_fold_holds_two_classes(classes, shared):
    truth, scores = binormal(120) if classes == 2 else softmax_scores(120, classes)
    fold = np.arange(120)
    fold[[np.flatnonzero(truth == k)[0] for k in range(shared)]] = -1
    models = {"a": scored(scores), "b": scored(scores.round(1))}
    folded, plain = (measured(cases_of(truth, models, fold=f), classes="xyz"[:classes]) for f in (fold, None))
    assert folded.models[0].metrics == plain.models[0].metrics
    assert [(c.difference, c.low) for c in folded.pairs[0].comparisons] == [
        (c.difference, c.low) for c in plain.pairs[0].comparisons
    ]
    assert {area.most_folds for area in folded.models[0].detail.cross_validation.areas.values()} == {0}


def test_macro_areas_are_averaged_over_folds():
    truth, scores = softmax_scores(300, 3)
    fold = np.arange(300) % 3
    model = one_model(cases_of(truth, scored(scores), fold=fold), classes="xyz")
    for name, score in AREAS.items():
        each = [mean_over(fold, score, truth == k, scores[:, k]) for k in range(3)]
        assert model.metrics[name].value == pytest.approx(np.mean(each))


def test_the_chosen_interval_is_used_with_folds():
    truth, scores = binormal(300)
    cases = cases_of(truth, scored(scores), fold=np.arange(300) % 3)
    auc = one_model(cases, intervals={"roc_auc": "delong"}).metrics["roc_auc"]
    each = [fold.metrics["roc_auc"].detail.se for fold in one_model(cases).detail.folds]
    reach = 1.959964 * np.linalg.norm(each) / 3
    assert (auc.method, auc.limits) == ("delong", pytest.approx((auc.value - reach, auc.value + reach)))


def test_subgroups_are_pooled_but_abstentions_keep_the_folds():
    truth, scores = binormal(400)
    fold, site = np.arange(400) % 10, np.arange(400) // 200
    other = np.where(np.arange(400) < 7, np.nan, scores**2 + fold)
    models = {"a": scored(scores), "b": scored(other)}
    folded, plain = (
        measured(cases_of(truth, models, fold=f, slices={"site": site}), priority="ranking")
        for f in (fold, None)
    )
    assert folded.models[0].slices == plain.models[0].slices
    assert folded.pairs[0].parts == plain.pairs[0].parts
    assert folded.models[0].slices[0].detail.contrasts["roc_auc"].test == "wald"
    assert compared(cases_of(truth, models, fold=fold))["roc_auc"].difference == pytest.approx(0)
