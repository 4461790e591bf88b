"""Intervals allow for a cluster, or a heavily weighted case, that could have gone wrong unseen."""

import numpy as np
import pytest

from reportgen.config import config_from
from reportgen.judge.cases_needed import for_estimate
from reportgen.measure.compare.differences import ModelPair
from reportgen.measure.estimators.estimates import estimate
from reportgen.measure.view import View
from reportgen.metrics import metric_named
from reportgen.stats.design import Design
from reportgen.stats.normal import critical
from reportgen.stats.proportions import wilson
from tests.support.datasets import SETTINGS, task_of
from tests.support.studies import evaluate, outcomes

METRICS = [
    metric_named(name) for name in ("recall", "precision", "accuracy", "balanced_accuracy", "f1", "mcc")
]
RECALL = METRICS[0]


def view_of(truth, predicted, count, weight=None, cluster=None):
    classes = tuple("abc"[: max(truth) + 1])
    design = Design.of(count, None if weight is None else np.array(weight, dtype=float), cluster)
    return View(SETTINGS, task_of(classes), np.array(truth), design, np.array(predicted))


def compare(truth, new, old, count, metric=RECALL, **design):
    views = (view_of(truth, answers, count, **design) for answers in (new, old))
    return ModelPair("new", "old", *views, paired=True).compare(metric)


def answers(classes, size, seed):
    random = np.random.default_rng(seed)
    truth = random.integers(classes, size=size)
    new, old = np.where(random.random((2, size)) < 0.8, truth, random.integers(classes, size=(2, size)))
    return truth, new, old, random


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("weighted", [False, True])
def test_copying_every_clusters_rows_moves_no_limit(classes, weighted):
    truth, new, old, random = answers(classes, 120, 1)
    design = {
        "cluster": random.integers(40, size=120),
        "weight": random.lognormal(size=120) if weighted else None,
    }
    for metric in METRICS:
        once, copied = (compare(truth, new, old, [k] * 120, metric, **design) for k in (1, 9))
        assert (copied.low, copied.high) == pytest.approx((once.low, once.high))
        if classes == 2 or metric.name != "f1":  # macro F1 is also extended by its bias
            once, copied = (estimate(view_of(truth, new, [k] * 120, **design), metric) for k in (1, 9))
            assert copied.limits == pytest.approx(once.limits), metric.name


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("design", [{"weight": [3] * 400}, {"cluster": np.arange(400)}])
def test_a_design_that_changes_nothing_gives_about_the_plain_limits(classes, design):
    truth, new, old, _ = answers(classes, 400, 2)
    for metric in METRICS:
        plain, own = (compare(truth, new, old, [1] * 400, metric, **d) for d in ({}, design))
        assert (own.low, own.high) == pytest.approx((plain.low, plain.high), abs=0.01)
        plain, own = (estimate(view_of(truth, new, [1] * 400, **d), metric) for d in ({}, design))
        assert own.limits == pytest.approx(plain.limits, abs=0.01)


def test_identical_models_could_differ_by_whole_clusters():
    truth = [1] * 25 + [0] * 60
    found = compare(truth, truth, truth, [10] * 85, cluster=np.arange(85))
    assert found.low == pytest.approx(-critical(0.95, 24) * critical(0.95) / 25)
    assert (found.detail.size, found.detail.units) == (250, 25)


@pytest.mark.parametrize(("weight", "effective"), [([1, 1, 20], 9), ([1, 20, 20], 180)])
def test_a_miss_weighs_as_the_cleared_cases_do_unless_sampling_was_by_truth(weight, effective):
    recall = estimate(view_of([1, 0, 0], [1, 1, 0], [180, 90, 60], weight), RECALL)
    assert recall.limits == pytest.approx(wilson(1, effective, critical(0.95, 179)))
    assert recall.method == "kish-wilson"


def test_unsampled_misses_widen_other_metrics_but_not_precision():
    view = view_of([1, 0, 0], [1, 1, 0], [180, 90, 60], [1, 1, 20])
    assert estimate(view, metric_named("balanced_accuracy")).low < 0.85
    assert estimate(view, metric_named("f1")).low < 0.7
    assert estimate(view, metric_named("lr_negative")).high > 0.3
    assert estimate(view, metric_named("precision")).limits == pytest.approx(
        wilson(2 / 3, 270, 1.97), abs=2e-3
    )


@pytest.mark.parametrize(("gain_weight", "shown"), [(1, False), (10, True)])
def test_an_unseen_loss_is_light_only_if_the_baselines_flags_were_all_verified(gain_weight, shown):
    truth, new, old = [1, 0, 0, 0], [1, 1, 1, 0], [1, 1, 0, 0]
    found = compare(truth, new, old, [300, 50, 5, 60], weight=[1, 1, gain_weight, 10])
    assert (found.low > -0.02) == shown


def test_few_clusters_are_too_few_to_compare_rankings():
    truth, random = np.repeat([1, 0], [20, 60]), np.random.default_rng(0)
    design = Design.of([5] * 80, None, np.arange(80))
    views = (
        View(SETTINGS, task_of("ab"), truth, design, scores=truth + random.normal(size=80)) for _ in "no"
    )
    detail = ModelPair("new", "old", *views, paired=True).compare(metric_named("roc_auc")).detail
    assert (detail.size, detail.units, detail.too_few) == (100, 20, True)


@pytest.mark.parametrize(
    ("sizes", "shift", "least", "most"),
    [([20] * 60, 1, 59, 59), ([280] * 3 + [6] * 60, 1, 2, 2.5), ([50] + [2] * 500, 0, 100, 245)],
    ids=["even", "three large that differ", "one large and alike"],
)
def test_uneven_clusters_leave_fewer_degrees_of_freedom(sizes, shift, least, most):
    cluster, random = np.repeat(np.arange(len(sizes)), sizes), np.random.default_rng(0)
    odds = random.normal(size=len(cluster))
    truth = (random.logistic(size=len(cluster)) < odds + shift * (cluster % 3 - 1)).astype(int)
    design, risks = Design.of(np.ones(len(cluster)), None, cluster), 1 / (1 + np.exp(-odds))
    view = View(SETTINGS, task_of("ab"), truth, design, scores=risks, probabilities=True)
    found = estimate(view, metric_named("calibration_intercept"))
    t = (found.high - found.value) / found.detail.se
    assert critical(0.95, most) - 1e-9 <= t <= critical(0.95, least) + 1e-9


def test_a_false_alarm_could_be_heavy_if_something_else_decided_the_sampling():
    view = view_of([1, 0, 0, 0], [1, 1, 0, 0], [90, 30, 10, 25], [1, 1, 1, 10])
    assert estimate(view, metric_named("precision")).low < wilson(0.75, 120, 1.96)[0] - 0.05


@pytest.mark.parametrize("name", ["roc_auc", "average_precision"])
def test_copying_every_clusters_rows_moves_no_limit_of_an_area(name):
    truth = np.repeat([1, 0], [40, 80])
    scores = 2.5 * truth + np.random.default_rng(0).normal(size=120)
    designs = (Design.of([k] * 120, None, np.arange(120)) for k in (1, 20))
    once, copied = (View(SETTINGS, task_of("ab"), truth, design, scores=scores) for design in designs)
    assert estimate(copied, metric_named(name)).limits == pytest.approx(
        estimate(once, metric_named(name)).limits
    )


def test_a_large_likelihood_ratio_keeps_a_lower_limit_above_one(tmp_path):
    table = outcomes(tp=95, fp=2, fn=5, tn=398)
    plain = evaluate(tmp_path, table).models[0].metrics["lr_positive"]
    table["patient"] = [row // 2 for row in range(500)]
    clustered = evaluate(tmp_path, table, columns={"cluster": "patient"}).models[0].metrics["lr_positive"]
    assert plain.low / 4 < clustered.low < plain.low


def test_a_miss_is_light_if_positives_weigh_less_throughout_a_survey():
    weight = np.tile([1, 10, 100, 1, 10, 100, 1000], 2)
    truth, predicted = np.tile([1, 1, 1, 0, 0, 0, 0], 2), np.repeat([1, 0], 7)
    count = [270, 180, 18, 100, 300, 500, 100, 30, 20, 2, 300, 900, 1500, 300]
    recall = estimate(view_of(truth, predicted, count, weight), RECALL)
    assert recall.low > 0.8  # misses as heavy as the true negatives would put it under 0.6


def test_lacking_heavy_positives_does_not_show_that_there_are_none():
    view = view_of([1, 1, 0, 0], [1, 0, 0, 0], [525, 75, 90, 10], [1, 1, 1, 200])
    assert estimate(view, RECALL).low < 0.4


def test_a_size_is_advised_at_which_the_allowance_has_shrunk_enough():
    def recall(growth):
        count = np.round(np.array([525, 75, 90, 60]) * growth)
        return estimate(view_of([1, 1, 0, 0], [1, 0, 0, 0], count, [1, 1, 1, 40]), RECALL)

    config = config_from({"predictions": "-", "priority": "screening"})
    growth = for_estimate(recall(1), (0.8, np.inf), 750, config).cases / 750
    assert recall(growth * 0.8).low < 0.8 < recall(growth).low


@pytest.mark.parametrize(("heavy", "is_shown"), [(1, True), (30, False)])
def test_a_subgroup_differs_only_if_its_interval_agrees(tmp_path, heavy, is_shown):
    sides = outcomes(tp=70, fn=30, fp=20, tn=80), outcomes(tp=95, fn=5, fp=20, tn=80)
    table = {name: [*sides[0][name], *sides[1][name]] for name in sides[0]}
    table |= {"site": ["a"] * 200 + ["b"] * 200, "w": ([1] * 160 + [heavy] * 40) * 2}
    results = evaluate(tmp_path, table, columns={"weight": "w"}, slices=["site"], report="appendix")
    test = next(own for own in results.detail.heterogeneity if own.metric == "recall")
    assert (test.differences["a"].high < 0) == (test.p < 0.05) == is_shown
    assert (results.models[0].slices[0].detail.contrasts["recall"].p < 0.05) == is_shown
