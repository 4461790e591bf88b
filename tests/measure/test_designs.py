"""Prevalence, weights, clusters, folds, abstentions, slices and classes."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics as sk

from reportgen.cases import ABSTAINED
from reportgen.measure.estimators.estimates import influence_function
from reportgen.measure.view import View
from reportgen.metrics import CATALOGUE, Costs
from reportgen.stats.design import Design
from tests.support.datasets import (
    SETTINGS,
    binormal,
    cases_of,
    from_cells,
    labelled,
    one_model,
    scored,
    softmax_scores,
    task_of,
)


def view_of(kind):
    binary = kind != "multiclass"
    truth, scores = binormal(60, prevalence=0.4) if binary else softmax_scores(60, 3, separation=1)
    return View(
        settings=SETTINGS,
        task=task_of("ab" if binary else "abc"),
        truth=truth,
        design=Design(np.ones(60), np.linspace(0.5, 1.5, 60)),
        predicted=(scores >= 0.5).astype(np.int64) if binary else scores.argmax(1),
        scores=scores,
        probabilities=True,
        fold=np.arange(60) % 3 if kind == "folds" else None,
        costs=Costs(5, 1, 1 / 6),
        prior=np.array([0.9, 0.1]) if kind == "prevalence" else None,
    )


@pytest.mark.parametrize("kind", ["binary", "prevalence", "folds", "multiclass"])
def test_every_influence_is_the_derivative_of_its_metric(kind):
    view = view_of(kind)
    nudge = np.random.default_rng(0).normal(size=60) * 1e-6
    up, down = (replace(view, design=Design(np.ones(60), view.design.weight + s * nudge)) for s in (1, -1))
    for metric in view.reported_metrics:
        if kind != "prevalence" or metric.follows_prevalence:
            change = (influence_function(up, metric).value - influence_function(down, metric).value) / 2
            assert influence_function(view, metric).influence @ nudge == pytest.approx(change, rel=1e-5), (
                metric.name
            )


def test_a_prevalence_is_a_reweighting_of_the_classes():
    truth, scores = binormal(600)
    weight = np.where(truth, 0.1 / truth.sum(), 0.9 / (1 - truth).sum())
    costs = {"false_negative": 5, "false_positive": 1}
    model = one_model(cases_of(truth, scored(scores)), prevalence=0.1, costs=costs)
    weighted = one_model(cases_of(truth, scored(scores), weight=weight), costs=costs)
    for name, metric in CATALOGUE.items():
        if metric.on_request:
            continue
        if metric.follows_prevalence:
            assert model.in_use[name].value == pytest.approx(weighted.metrics[name].value), name
        else:
            assert model.in_use[name] == model.metrics[name]
    band, precision = model.detail.prevalence_curve.precision, model.in_use["precision"]
    at = band.x.index(0.1)
    assert (band.y[at], band.low[at], band.high[at]) == pytest.approx((precision.value, *precision.limits))
    assert model.detail.constant_at_prevalence["accuracy"].value == pytest.approx(0.9)


def test_average_precision_has_no_interval_far_from_the_sample():
    truth, scores = binormal(200)
    own = one_model(cases_of(truth, scored(scores)), prevalence=0.001).in_use["average_precision"]
    assert (own.limits, "too few negative" in own.detail.no_interval) == (None, True)


def test_copies_within_a_cluster_add_nothing():
    truth, scores = binormal(300)
    once, copied = (
        one_model(cases_of(truth, scored(scores), count=[copies] * 300, cluster=range(300)))
        for copies in (1, 6)
    )
    for name in ("recall", "precision", "f1", "lr_positive", "brier", "calibration_slope"):
        assert copied.metrics[name].limits == pytest.approx(once.metrics[name].limits, rel=2e-3)
    plain = one_model(cases_of(truth, scored(scores))).detail.calibration.curve
    middle = slice(30, 60)
    assert copied.detail.calibration.curve.high[middle] == pytest.approx(plain.high[middle], abs=0.03)


def test_the_robust_calibration_band_stays_wide_where_no_positive_is_seen():
    truth, scores = binormal(300)
    plain, clustered = (
        one_model(cases_of(truth, scored(scores), cluster=cluster)).detail.calibration.curve
        for cluster in (None, range(300))
    )
    assert (np.array(clustered.high) >= plain.high).all()


def test_averages_over_many_small_classes_allow_for_their_bias():
    truth, scores = softmax_scores(600, 60, separation=3)
    found = one_model(cases_of(truth, scored(scores)), classes=[f"class {k}" for k in range(60)]).metrics
    tilt = {name: own.high + own.low - 2 * own.value for name, own in found.items() if own.method}
    assert tilt["average_precision"] < tilt["recall"] - 0.005 < tilt["f1"] - 0.01


def test_one_cluster_of_positives_gives_no_interval():
    model = one_model(cases_of([1, 1, 0, 0, 0], scored([0.9, 0.2, 0.6, 0.1, 0.3]), cluster=[0, 0, 1, 2, 3]))
    for name in ("recall", "balanced_accuracy", "roc_auc"):
        assert model.metrics[name].detail.no_interval == "it rests on a single cluster"
    assert model.metrics["specificity"].method == "robust-wilson"


def test_auc_is_averaged_within_folds():
    truth, scores = binormal(300)
    fold = np.arange(300) % 3
    model = one_model(cases_of(truth, scored(scores + 10 * fold), fold=fold))
    each = [sk.roc_auc_score(truth[fold == k], scores[fold == k]) for k in range(3)]
    assert [own.metrics["roc_auc"].value for own in model.detail.folds] == pytest.approx(each)
    assert model.metrics["roc_auc"].value == pytest.approx(np.mean(each))
    assert model.metrics["roc_auc"].method == "logit-delong"


@pytest.mark.parametrize(
    ("size", "separation", "method"),
    [(1000, 1, "logit-delong"), (60, 2, "logit-delong+newcombe"), (60, 9, "newcombe-score")],
)
def test_the_auc_interval_names_its_parts(size, separation, method):
    truth, scores = binormal(size, separation=separation)
    assert one_model(cases_of(truth, scored(scores))).metrics["roc_auc"].method == method


def test_calibration_without_enough_to_fit():
    separated = one_model(cases_of([0, 0, 1, 1], scored([0, 0.2, 0.7, 1])))
    assert "separate" in separated.metrics["calibration_slope"].undefined
    assert (separated.detail.calibration.kind, separated.detail.calibration.clipped) == ("grouped", 2)
    ratio = one_model(cases_of([0], scored([0.1]), count=[100])).detail.calibration.observed_to_expected
    assert (ratio.method, ratio.value, ratio.high) == ("poisson", 0, pytest.approx(0.36889, abs=1e-5))


def test_abstentions_are_never_negatives():
    cases = cases_of([1, 1, 1, 0, 0], labelled([1, 0, ABSTAINED, 0, ABSTAINED]), count=[8, 2, 10, 15, 5])
    model = one_model(cases)
    left = model.detail.abstentions
    assert (model.n, model.metrics["recall"].value, left.by_class) == (25, 0.8, {"no": 5, "yes": 10})
    assert [own.value for own in left.share.values()] == [0.25, 0.5]
    assert [own.value for own in left.as_errors.values()] == [0.4, 0.75, 23 / 40]


def test_constant_guesses():
    constant = one_model(
        from_cells(5, 10, 5, 80), costs={"false_negative": 20, "false_positive": 1}
    ).detail.constant
    found = {name: (pytest.approx(constant[name].value), constant[name].answer) for name in constant}
    assert found["accuracy"] == (0.9, "no")
    assert found["f1"] == (2 / 11, "yes")
    assert found["cost"] == (0.9, "yes")
    assert found["brier"] == (0.09, None)
    assert "mcc" not in found


def test_a_class_never_predicted_leaves_macro_precision_undefined():
    model = one_model(cases_of([0, 0, 1, 2, 2], labelled([0, 3, 0, 2, 2])), classes="abcd")
    assert model.metrics["precision"].undefined == "the model never predicts the class b"
    assert model.detail.partial_averages["precision"].model_dump() == {"value": 0.75, "without": ["b"]}
    assert model.metrics["recall"].value == 0.5  # over the classes that occur
    assert model.classes["d"].metrics["recall"].undefined == "no case belongs to this class"
    assert model.detail.support == {"a": 2, "b": 1, "c": 2, "d": 0}


def sliced(groups, **settings):
    rows = [
        (truth, predicted, count, label)
        for label, cells in groups.items()
        for truth, predicted, count in zip([1, 0, 1, 0], [1, 1, 0, 0], cells, strict=True)
    ]
    truth, predicted, count, labels = zip(*rows, strict=True)
    model = one_model(cases_of(truth, labelled(predicted), count, slices={"site": labels}), **settings)
    return {group.value: group for group in model.slices}


def test_a_weak_group_is_told_from_a_rare_one():
    usual = (900, 100, 100, 900)
    rare = sliced({"a": usual, "(missing)": (90, 100, 10, 900)})["(missing)"].detail
    weak = sliced({"a": usual, "b": (900, 300, 100, 700)})["b"].detail

    assert (rare.missing, rare.positives, weak.missing) == (True, 100, False)
    assert rare.contrasts["recall"].model_dump(
        exclude={"follows_prevalence", "test", "common_classes_only"}
    ) == pytest.approx({"rest": 0.9, "rest_hits": 900, "rest_size": 1000, "p": 1, "holm_p": 1})
    assert max(rare.contrasts["precision"].holm_p, weak.contrasts["precision"].holm_p) < 1e-6
    assert rare.contrasts["precision"].follows_prevalence
    assert not weak.contrasts["precision"].follows_prevalence


def test_a_tiny_group_is_not_tested_by_approximation():
    groups = sliced({"a": (900, 100, 100, 900), "b": (1, 5, 3, 5)}, priority=["f1"])
    assert groups["b"].detail.contrasts["f1"].holm_p is None


@pytest.mark.parametrize("priority", ["screening", "ranking", "balanced"])
def test_many_like_groups_raise_no_alarm(priority):
    truth, scores = binormal(3000)
    model = one_model(cases_of(truth, scored(scores), slices={"s": np.arange(3000) % 40}), priority=priority)
    assert min(own.holm_p or 1 for group in model.slices for own in group.detail.contrasts.values()) > 0.05
