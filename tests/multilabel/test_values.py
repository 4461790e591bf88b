"""Multilabel metrics against scikit-learn, and their variances against the jackknife."""

import json

import numpy as np
import pytest
from sklearn import metrics
from statsmodels.stats.contingency_tables import mcnemar

from tests.support.label_sets import NAMES, frame, results, simulated
from tests.support.studies import ROOT

HOWS = {"macro": "", "micro": "micro_", "weighted": "weighted_"}
OF_ANSWERS = {"precision": metrics.precision_score, "recall": metrics.recall_score, "f1": metrics.f1_score}
OF_SCORES = {"roc_auc": metrics.roc_auc_score, "average_precision": metrics.average_precision_score}
EVERY_AVERAGE = [prefix + name for prefix in HOWS.values() for name in OF_ANSWERS | OF_SCORES]


def values(model):
    return {name: own["value"] for name, own in model["metrics"].items()}


def by_scikit_learn(truth, scores, given, weight=None):
    found = {
        prefix + name: measure(
            truth, given if name in OF_ANSWERS else scores, average=how, sample_weight=weight
        )
        for how, prefix in HOWS.items()
        for name, measure in (OF_ANSWERS | OF_SCORES).items()
    }
    mcc = [
        metrics.matthews_corrcoef(*pair, sample_weight=weight) for pair in zip(truth.T, given.T, strict=True)
    ]
    return found | {
        "hamming_loss": metrics.hamming_loss(truth, given, sample_weight=weight),
        "exact_match": metrics.accuracy_score(truth, given, sample_weight=weight),
        "mcc": np.mean(mcc),
    }


def test_the_reference_values():
    folder = ROOT / "tests" / "reference"
    known = {k: v["value"] for k, v in json.loads((folder / "multilabel.json").read_text())["values"].items()}
    (model,) = results(folder / "multilabel.csv", priority=EVERY_AVERAGE)["models"]
    own, labels = values(model), list(map(values, model["classes"].values()))
    for how, prefix in HOWS.items():
        assert [own[prefix + name] for name in OF_ANSWERS] == pytest.approx(
            known[f"{how}@0.5.precision_recall_f1"]
        )
        assert own[f"{prefix}roc_auc"] == pytest.approx(known[f"{how}.auc"])
        assert own[f"{prefix}average_precision"] == pytest.approx(known[f"{how}.average_precision"])
    for name in ("hamming_loss", "exact_match"):
        assert own[name] == pytest.approx(known[f"{name}@0.5"])
    by_label = [[label[name] for label in labels] for name in (*OF_ANSWERS, *OF_SCORES)]
    expected = [*known["per_label@0.5.precision_recall_f1"], known["per_label.auc"]]
    assert np.allclose(by_label, [*expected, known["per_label.average_precision"]])


@pytest.mark.parametrize("design", [None, "count", "weight", "cluster"])
def test_every_average_agrees_with_scikit_learn(design):
    truth, scores = simulated(300, seed=len(str(design)))
    scores, amounts = scores.round(1), np.random.default_rng(1).integers(1, 60, 300)
    cuts = dict(zip(NAMES, [0.3, 0.5, 0.6, 0.2], strict=True))
    settings = {"columns": {design: "amount"}} if design else {}
    data = frame(truth, scores, amount=amounts)
    (model,) = results(data, priority=EVERY_AVERAGE, threshold={"by_class": cuts}, **settings)["models"]
    weight = amounts if design in ("count", "weight") else None
    expected = by_scikit_learn(truth, scores, scores >= list(cuts.values()), weight)
    assert {name: values(model)[name] for name in expected} == pytest.approx(expected, abs=1e-9)
    assert all(model["metrics"][name]["low"] < value for name, value in expected.items())


@pytest.mark.parametrize("name", ["f1", "micro_f1", "weighted_f1", "weighted_roc_auc", "micro_roc_auc"])
def test_the_standard_error_is_that_of_leaving_out_one_case(name):
    truth, scores = simulated(150, skill=1.5)
    truth[:, 1], scores[:, 1] = truth[:, 0], scores[:, 0]  # so a case's labels are far from independent
    how, _, base = name.partition("_") if "_" in name else ("macro", "", name)
    output, measure = scores >= 0.5 if base == "f1" else scores, (OF_ANSWERS | OF_SCORES)[base]
    left = [measure(np.delete(truth, row, 0), np.delete(output, row, 0), average=how) for row in range(150)]
    found = results(frame(truth, scores), priority=name)["models"][0]["metrics"][name]
    assert found["detail"]["se"] == pytest.approx(np.std(left) * 149**0.5, rel=0.06)


def test_a_label_that_is_never_given_has_no_precision_and_an_f1_of_zero():
    truth, scores = simulated()
    given = (scores >= 0.5) & [True, True, True, False]
    (model,) = results(frame(truth, given))["models"]
    assert model["metrics"]["precision"]["undefined"] == "the model never gives the label threat"
    assert values(model)["f1"] == pytest.approx(metrics.f1_score(truth, given, average="macro"))


def test_groups_are_measured_like_the_whole():
    truth, scores = simulated()
    site = np.arange(600) % 2
    (model,) = results(frame(truth, scores, site=site), slices="site", priority=EVERY_AVERAGE)["models"]
    expected = by_scikit_learn(truth[site == 1], scores[site == 1], scores[site == 1] >= 0.5)
    assert values(model["slices"][1]) == pytest.approx({name: expected[name] for name in EVERY_AVERAGE})


def test_models_are_compared_case_by_case_and_gated_by_label():
    truth, old = simulated(1500)
    new = old.copy()
    new[:, 3] = np.where(np.arange(1500) % 3, old[:, 3], 0)
    ids = np.arange(1500)
    gates = [
        {"metric": "recall", "in_each": "class", "max_drop": 0.1},
        {"metric": "micro_f1", "max_drop": 0.05},
    ]
    found = results({"old": frame(truth, old, id=ids), "new": frame(truth, new, id=ids)}, require=gates)
    before, after = (by_scikit_learn(truth, own, own >= 0.5) for own in (old, new))
    compared = {own["metric"]: own for own in found["comparisons"] if own["metric"] in before}
    assert {name: own["difference"] for name, own in compared.items()} == pytest.approx(
        {name: after[name] - before[name] for name in compared}
    )
    assert compared["f1"]["high"] < 0
    right = [((own >= 0.5) == truth).all(1) for own in (old, new)]
    test = mcnemar(metrics.confusion_matrix(*right), exact=False, correction=False)
    assert compared["exact_match"]["p_value"] == pytest.approx(test.pvalue)
    outcomes = {own.get("class"): own["outcome"] for own in found["requirements"]}
    assert outcomes == dict.fromkeys([*NAMES[:3], None], "met") | {"threat": "not_met"}


def test_the_order_of_the_rows_changes_nothing():
    data = frame(*simulated(200))
    assert results(data)["models"] == results(data[::-1])["models"]
