"""The metrics of ordered grades, against other packages and their own derivatives."""

import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score, mean_absolute_error
from statsmodels.stats.inter_rater import cohens_kappa

from reportgen.config import config_from
from reportgen.measure import Settings
from reportgen.measure.compare.differences import ModelPair
from reportgen.measure.estimators.estimates import estimate, influence_function
from reportgen.measure.estimators.grades import table_of
from reportgen.measure.view import View
from reportgen.metrics import CATALOGUE
from reportgen.stats.design import Design
from reportgen.tasks import OrdinalTask
from tests.support.grades import from_table, graded

METRICS = [metric for metric in CATALOGUE.values() if metric.needs_order]
SETTINGS = Settings.of(config_from({"predictions": "-", "task": "ordinal", "priority": "grading"}))
every_metric = pytest.mark.parametrize("metric", METRICS, ids=lambda metric: metric.name)


def view_of(truth, predicted, grades, count=None, weight=None, cluster=None):
    design = Design.of(np.ones(len(truth)) if count is None else count, weight, cluster)
    return View(SETTINGS, OrdinalTask(tuple(map(str, range(grades)))), truth, design, predicted)


def drawn(seed, size=80):
    random = np.random.default_rng(seed)
    grades = int(random.integers(3, 9))
    truth = random.choice(grades, size, p=random.dirichlet(np.ones(grades)))
    return truth, (truth + random.integers(-2, 3, size)).clip(0, grades - 1), grades


@pytest.mark.parametrize("seed", range(12))
def test_values_agree_with_scikit_learn(seed):
    truth, predicted, grades = drawn(seed)
    weight = np.random.default_rng(seed).uniform(0.2, 5, len(truth)) if seed % 2 else None
    shared = {"labels": range(grades), "sample_weight": weight}
    expected = {
        "quadratic_kappa": cohen_kappa_score(truth, predicted, weights="quadratic", **shared),
        "linear_kappa": cohen_kappa_score(truth, predicted, weights="linear", **shared),
        "mean_grade_error": mean_absolute_error(truth, predicted, sample_weight=weight),
        "within_one": np.average(abs(truth - predicted) <= 1, weights=weight),
    }
    found = {m.name: estimate(view_of(truth, predicted, grades, weight=weight), m) for m in METRICS}
    assert {name: own.value for name, own in found.items()} == pytest.approx(expected)
    assert all(own.low <= own.value <= own.high for own in found.values())


@pytest.mark.parametrize("weights", ["linear", "quadratic"])
def test_the_standard_error_of_kappa_agrees_with_statsmodels(weights):
    view = view_of(*drawn(1, size=300))
    expected = cohens_kappa(table_of(view), wt=weights).std_kappa
    assert estimate(view, CATALOGUE[f"{weights}_kappa"]).detail.se == pytest.approx(expected)


@every_metric
def test_an_influence_is_the_derivative_in_a_rows_mass(metric):
    cases = drawn(2)
    found = influence_function(view_of(*cases), metric)
    for row in range(10):
        moved = influence_function(view_of(*cases, count=1 + 1e-6 * (np.arange(80) == row)), metric)
        assert (moved.value - found.value) / 1e-6 == pytest.approx(found.influence[row], abs=1e-7)


@every_metric
def test_copies_in_a_cluster_add_no_certainty(metric):
    truth, predicted, grades = drawn(3)
    plain = estimate(view_of(truth, predicted, grades), metric)
    copied = estimate(view_of(truth, predicted, grades, np.full(80, 5), cluster=np.arange(80)), metric)
    assert copied.value == pytest.approx(plain.value)
    assert copied.detail.se == pytest.approx(plain.detail.se, rel=0.02)


@every_metric
def test_no_mistakes_prove_neither_perfection_nor_equality(metric):
    view = view_of(np.arange(60) % 5, np.arange(60) % 5, 5)
    found, change = estimate(view, metric), ModelPair("a", "b", view, view, True).compare(metric)
    assert found.value == metric.ideal
    assert found.low < found.high
    assert change.low < 0 < change.high


def test_kappa_is_undefined_on_one_true_grade():
    view = view_of(np.zeros(9, dtype=int), np.arange(9) % 3, 3)
    assert estimate(view, CATALOGUE["quadratic_kappa"]).undefined
    assert estimate(view, CATALOGUE["mean_grade_error"]).value == 1


def test_the_best_constant_grade_is_not_always_the_commonest():
    report = graded(from_table(np.diag([30, 10, 25, 15, 20])))
    constant = report.results["models"][0]["detail"]["constant"]
    assert constant["within_one"] == {"value": 0.65, "answer": "1"}
    assert constant["mean_grade_error"] == {"value": 1.25, "answer": "2"}
    assert constant["quadratic_kappa"]["value"] == 0
