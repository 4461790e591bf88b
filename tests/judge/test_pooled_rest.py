"""A group is weak only if it is behind the other groups within themselves, whatever their pool scores."""

import numpy as np
import pytest

from reportgen.metrics import Form, metric_named
from reportgen.metrics.pooled import can_gain_by_pooling
from tests.support.studies import evaluate


@pytest.mark.parametrize(("separation", "expected"), [(1.0, []), (0.2, ["b"])])
def test_pooling_the_ends_does_not_make_the_middle_weak(tmp_path, separation, expected):
    random, band = np.random.default_rng(0), np.repeat([0, 1, 2], 1000)
    truth = random.random(3000) < np.array([0.05, 0.2, 0.6])[band]
    score = random.normal(1.5 * band + truth * np.array([1, separation, 1])[band])
    table = {"truth": truth.astype(int), "score": score, "band": np.array(list("abc"))[band]}
    results = evaluate(tmp_path, table, priority=["roc_auc"], slices=["band"])
    middle = results.models[0].slices[1]
    contrast = middle.detail.contrasts["roc_auc"]
    assert contrast.rest_is_mean
    assert (contrast.rest - middle.metrics["roc_auc"].value > 0.1) == (contrast.p < 0.5) == bool(expected)
    assert [own.detail["value"] for own in results.findings if own.code == "weak-slice"] == expected


def banded(classes, skill):
    """Each band leans to its own class, in the truth and in the guesses, which the pool takes for skill."""
    random, band = np.random.default_rng(0), np.repeat([0, 1, 2], 1000)
    lean = np.array([0.1, 0.5, 0.9])[band]
    truth, guess = (random.binomial(classes - 1, lean) for _ in range(2))
    predicted = np.where(random.random(3000) < np.array(skill)[band], truth, guess)
    return {"truth": truth, "predicted": predicted, "band": np.array(list("abc"))[band]}


@pytest.mark.parametrize(("skill", "expected"), [((0.3, 0.3, 0.3), []), ((0.6, 0.2, 0.6), ["b"])])
@pytest.mark.parametrize(
    ("classes", "metric"),
    [(2, "kappa"), (2, "mcc"), (2, "balanced_accuracy"), (3, "f1"), (3, "mcc"), (3, "quadratic_kappa")],
)
def test_the_same_holds_for_metrics_of_the_answers(tmp_path, classes, metric, skill, expected):
    grades = {"task": "ordinal", "classes": [0, 1, 2]} if metric == "quadratic_kappa" else {}
    results = evaluate(tmp_path, banded(classes, skill), priority=[metric], slices=["band"], **grades)
    first, middle, last = results.models[0].slices
    ends = sorted(own.metrics[metric].value for own in (first, last))
    assert ends[0] <= middle.detail.contrasts[metric].rest <= ends[1]
    assert [own.detail["value"] for own in results.findings if own.code == "weak-slice"] == expected


def test_small_groups_count_as_one(tmp_path):
    table = {name: own[::2] for name, own in banded(2, (0.6, 0.2, 0.6)).items()}
    pooled = table | {"band": np.where(table["band"] == "b", "b", "rest")}
    split = table | {"band": [own if own == "b" else f"c{i % 90}" for i, own in enumerate(table["band"])]}
    found = [evaluate(tmp_path, own, priority=["mcc"], slices=["band"]) for own in (pooled, split)]
    one, other = (next(p for p in own.models[0].slices if p.value == "b") for own in found)
    assert other.detail.contrasts["mcc"].rest == pytest.approx(one.detail.contrasts["mcc"].rest)


@pytest.mark.parametrize("name", ["recall", "precision", "f1", "cost", "net_benefit", "brier", "micro_f1"])
def test_a_quotient_of_sums_keeps_the_pool(name):
    assert not can_gain_by_pooling(metric_named(name), Form.WHOLE)
