"""Weighted and micro averages of any metric of the scores, in which a class counts as often as it occurs."""

import numpy as np

from reportgen.measure import reasons
from reportgen.measure.estimators import score_averages, scores
from reportgen.measure.estimators.confusion_matrix import MOST_LONE_CLASSES
from reportgen.measure.estimators.influence import InfluenceFunction, on_all_units
from reportgen.measure.view import View, remembered
from reportgen.metrics import Averaged, ScoreMetric, Undefined
from reportgen.metrics.intervals import wald_interval
from reportgen.results.estimate import Estimate
from reportgen.stats.arrays import Numbers, dot
from reportgen.stats.scored import Scored


def pooled(view: View, metric: ScoreMetric, belongs: Numbers) -> InfluenceFunction:
    """Rank every pair of a case and a class together. `belongs` marks the true pairs, by case and class."""
    assert view.scores is not None
    classes = belongs.shape[1]
    pairs = Scored(
        belongs.ravel("F"), view.scores[:, :classes].ravel("F"), np.tile(view.design.mass, classes)
    )
    value, influence, _ = metric.statistic(pairs)
    size = min(int(view.support.sum()), view.n)
    return InfluenceFunction(value, influence.reshape(classes, -1).sum(0), size, view.design.units)


def _weighted(view: View, metric: ScoreMetric) -> InfluenceFunction:
    own, occurs = (
        score_averages.measure_classes(view, ("weighted",), metric.name)[metric.name],
        view.support > 0,
    )
    occurring, values = score_averages.defined_estimates(view, own), np.zeros(len(occurs))
    values[occurs] = [each.point for each in occurring]
    value, bias = min(dot(view.shares, values), metric.bounds[1]), dot(view.shares, own.biases)
    # The shares are estimates too: one more case draws the average towards its own class's value.
    influence = own.influence["weighted"] + (values - value)[view.truth] / view.class_mass.sum()
    # A class whose own variance cannot be estimated matters here only as much as it weighs.
    unknown = [(w, e.detail) for w, e in zip(view.shares[occurs], occurring, strict=True) if not e.method]
    weighs_much = sum(share for share, _ in unknown) > MOST_LONE_CLASSES
    because = next((basis.no_interval for _, basis in unknown if basis and weighs_much), None)
    return InfluenceFunction(value, influence, view.n, view.design.units, no_interval=because, bias=bias)


@remembered
def influence_function(view: View, metric: Averaged) -> InfluenceFunction:
    assert isinstance(metric.base, ScoreMetric)
    if metric.how == "weighted":
        return _weighted(view, metric.base)
    if np.count_nonzero(view.support) < 2:
        raise Undefined(reasons.ONE_TRUE_CLASS)
    return pooled(view, metric.base, view.truth[:, None] == np.arange(len(view.task.listed)))


def estimate(view: View, metric: Averaged) -> Estimate:
    assert isinstance(metric.base, ScoreMetric)
    found = scores.with_limits(view, metric.base, influence_function(view, metric), wald_interval, True)
    return on_all_units(view, found)
