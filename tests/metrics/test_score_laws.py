"""Laws of every metric of scores or probabilities. A new metric joins them by being in the catalogue."""

from dataclasses import replace

import numpy as np
import pytest

from reportgen.measure.estimators.estimates import estimate
from reportgen.measure.view import View
from reportgen.metrics import CATALOGUE, Better, Form, Metric, Needs, PointMetric, ScoreMetric, Undefined
from reportgen.stats.design import Design
from reportgen.stats.scored import Scored
from tests.support.datasets import SETTINGS, binormal, cases_of, one_model, scored, softmax_scores, task_of

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
# Those that need more than two classes face their laws in test_top_k.py.
SCORE_METRICS = {
    name: metric
    for name, metric in CATALOGUE.items()
    if isinstance(metric, ScoreMetric) and metric.fewest_classes == 2
}


def each(condition=lambda _: True):
    chosen = {name: metric for name, metric in SCORE_METRICS.items() if condition(metric)}
    return pytest.mark.parametrize("metric", chosen.values(), ids=chosen)


def samples(metric, size=80):
    """Weighted cases with and without tied scores, and of three classes if the function takes those."""
    for seed in range(4):
        truth, scores = binormal(size, seed, prevalence=0.4)
        mass = np.random.default_rng(seed).uniform(0.5, 2, size)
        yield Scored(truth, scores.round(1).clip(0.05, 0.95) if seed % 2 else scores, mass)
    if metric.multiclass is Form.WHOLE:
        yield Scored(*softmax_scores(size, 3), mass)


def value(metric, truth, scores, mass):
    return metric.statistic(Scored(np.asarray(truth), np.asarray(scores), np.asarray(mass, float))).value


@each(lambda metric: not isinstance(metric, PointMetric))  # those move in steps; see test_operating_points.py
def test_the_influence_is_the_derivative_in_each_case_s_mass(metric):
    for cases in samples(metric, 30):
        up, down = (
            np.array([value(metric, cases.truth, cases.scores, cases.mass + step) for step in steps])
            for steps in (np.eye(30) * 1e-5, np.eye(30) * -1e-5)
        )
        assert metric.statistic(cases).influence == pytest.approx((up - down) / 2e-5, abs=1e-6)


@each()
def test_a_count_equals_repeated_rows(metric):
    for cases in samples(metric):
        count = np.ceil(cases.mass * 2).astype(int)
        rows = np.repeat(np.arange(len(count)), count)
        merged = metric.statistic(Scored(cases.truth, cases.scores, count * 1.0, counted=True))
        apart = metric.statistic(Scored(cases.truth[rows], cases.scores[rows], np.ones(len(rows)), True))
        assert apart.value == pytest.approx(merged.value)
        assert apart.influence == pytest.approx(merged.influence[rows])


@each()
def test_neither_the_order_of_rows_nor_the_scale_of_masses_matters(metric):
    for cases in samples(metric):
        rows = np.random.default_rng(0).permutation(len(cases.truth))
        found = metric.statistic(Scored(cases.truth[rows], cases.scores[rows], cases.mass[rows] * 1e11))
        assert found.value == pytest.approx(metric.statistic(cases).value)
        assert found.influence * 1e11 == pytest.approx(metric.statistic(cases).influence[rows], abs=1e-9)


@each()
def test_it_and_its_interval_keep_within_its_bounds(metric):
    random = np.random.default_rng(0)
    for _ in range(60):
        size = random.choice([2, 5, 40])
        scores = random.choice(random.choice([0, 0.01, 0.3, 0.5, 0.9, 1], 3), size)
        design = Design.of(
            random.choice([1, 3, 10**9], size), *random.choice([1, 2], (random.integers(3), size))
        )
        view = View(SETTINGS, task_of("ab"), random.integers(2, size=size), design, None, scores, True)
        found = estimate(view, metric)
        if not found.undefined:
            low, high = found.limits or (found.point, found.point)
            assert metric.bounds[0] - 1e-12 <= low <= found.point <= high <= metric.bounds[1]
            assert found.limits or found.detail.no_interval


@each()
def test_a_perfect_model_reaches_the_ideal(metric):
    if metric.better is Better.NEARER or metric.noise_bias:  # perfectly calibrated
        found = value(metric, [1, 0, 1, 0], [0.2, 0.2, 0.7, 0.7], [2, 8, 7, 3])
    else:
        found = value(metric, [1, 0], [1.0, 0.0], [1, 9])
    assert found == pytest.approx(metric.ideal, abs=1e-9)


@each()
@pytest.mark.parametrize("shares", [[0.8, 0.2], [0.5, 0.3, 0.2]])
def test_the_no_skill_level_is_what_one_constant_score_gets(metric, shares):
    classes = len(shares)
    scores = np.tile(shares, (classes, 1))
    cases = cases_of(
        range(classes), scored(scores if classes > 2 else scores[:, 1]), np.multiply(shares, 100)
    )
    model = one_model(cases, classes="abc"[:classes], priority=[metric.name])
    level = model.detail.constant.get(metric.name)
    assert model.metrics[metric.name].value == (level and pytest.approx(level.value, abs=1e-9))


@each()
def test_it_needs_only_the_order_of_the_scores_if_it_says_so(metric):
    cases = next(samples(metric))
    same = value(metric, cases.truth, cases.scores**3, cases.mass) == metric.statistic(cases).value
    assert same == (metric.needs is Needs.SCORES)


@each(lambda metric: metric.needs is Needs.SCORES or metric.follows_prevalence)
def test_it_follows_prevalence_only_if_it_says_so(metric):
    cases = next(samples(metric))
    rarer = value(metric, cases.truth, cases.scores, cases.mass * np.where(cases.truth, 1, 9))
    assert (rarer != pytest.approx(metric.statistic(cases).value)) == metric.follows_prevalence


@each()
def test_it_is_a_mean_of_cases_only_if_it_says_so(metric):
    def is_mean_of_halves(cases):
        halves = [
            (cases.truth[rows], cases.scores[rows], cases.mass[rows]) for rows in np.split(np.arange(80), 2)
        ]
        mean = np.average(
            [value(metric, *half) for half in halves], weights=[half[2].sum() for half in halves]
        )
        return mean == pytest.approx(metric.statistic(cases).value)

    assert all(map(is_mean_of_halves, samples(metric))) == metric.mean_of_cases


@each(lambda metric: metric.multiclass is Form.MACRO)
def test_its_macro_average_is_the_mean_over_the_classes(metric):
    truth, scores = softmax_scores(90, 3)
    model = one_model(cases_of(truth, scored(scores)), classes="abc", priority=[metric.name])
    by_class = [value(metric, (truth == k) * 1, scores[:, k], np.ones(90)) for k in range(3)]
    assert [own.metrics[metric.name].value for own in model.classes.values()] == pytest.approx(by_class)
    assert model.metrics[metric.name].value == pytest.approx(np.mean(by_class))


def test_a_metric_of_no_known_kind_is_never_given_another_s_value():
    fields = dict.fromkeys(
        ("name", "word", "question", "leads_when", "blind_spot", "read_with", "formula"), "x"
    )
    truth, scores = binormal(20)
    view = View(SETTINGS, task_of("ab"), truth, Design.of(np.ones(20)), scores=scores)
    with pytest.raises(TypeError, match="nothing measures x"):
        estimate(view, Metric(**fields, needs=Needs.SCORES))


def test_a_function_s_reason_for_having_no_value_is_passed_on():
    def refuse(_):
        raise Undefined("of its own reason")

    truth, scores = binormal(20)
    view = View(SETTINGS, task_of("ab"), truth, Design.of(np.ones(20)), scores=scores)
    assert estimate(view, replace(CATALOGUE["roc_auc"], statistic=refuse)).undefined == "of its own reason"


@pytest.mark.parametrize(
    ("negatives", "folds", "shown"), [(40, 1, True), (39, 1, False), (80, 2, True), (78, 2, False)]
)
def test_there_is_no_interval_on_fewer_negatives_than_the_record_asks_for(negatives, folds, shown):
    truth = np.repeat([0, 1], [negatives, 20])
    scores = truth + np.random.default_rng(0).normal(size=len(truth))
    fold = np.arange(len(truth)) % folds if folds > 1 else None
    view = View(SETTINGS, task_of("ab"), truth, Design.of(np.ones(len(truth))), scores=scores, fold=fold)
    assert bool(estimate(view, replace(CATALOGUE["roc_auc"], fewest_negatives=40)).limits) == shown
