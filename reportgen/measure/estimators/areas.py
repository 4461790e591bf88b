"""ROC AUC and average precision."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from reportgen.measure import reasons
from reportgen.measure.estimators import fold_means
from reportgen.measure.estimators.influence import (
    InfluenceFunction,
    allowing_for,
    bounded,
    critical_for,
    from_influence,
    obstacle,
    standard_error,
    unbounded,
)
from reportgen.measure.estimators.skew import with_one_more_bad_unit
from reportgen.measure.view import Undefined, View, remembered
from reportgen.metrics import Metric
from reportgen.metrics.scores import AVERAGE_PRECISION, ROC_AUC
from reportgen.results.estimate import Basis, Estimate
from reportgen.stats import ranking
from reportgen.stats.arrays import Floats, dot
from reportgen.stats.normal import clipped, has_spread, logit_wald, spanning, wald
from reportgen.stats.proportions import wilson

FEW_MISRANKED = 10  # below this many cases' worth, DeLong's variance is too unsteady to stand alone
POSITIVES_PER_REWEIGHTED_NEGATIVE = 30


@remembered
def _units(view: View) -> int:
    return min(view.design.units_among(view.positive), view.design.units_among(~view.positive))


def _area(
    view: View, metric: Metric, area_of: Callable[[ranking.Ranking], tuple[float, Floats]]
) -> InfluenceFunction:
    reasons.require_both_sides(view)
    if not fold_means.averaged_folds(view, metric):
        return InfluenceFunction(*area_of(view.ranking), view.smallest_class, _units(view))
    used = fold_means.in_usable_folds(view)
    sides = (used & view.positive, used & ~view.positive)
    size = min(int(dot(view.design.count, rows)) for rows in sides)
    return InfluenceFunction(
        *fold_means.mean_area(view, area_of), size, min(map(view.design.units_among, sides))
    )


def _effective_share(view: View, metric: Metric) -> list[float]:
    """How much of the negatives' and the positives' information the area uses."""
    return list(fold_means.effective_share(view)) if fold_means.averaged_folds(view, metric) else [1.0, 1.0]


@remembered
def _auc(view: View) -> InfluenceFunction:
    linear = _area(view, ROC_AUC, partial(ranking.roc_auc, unbiased=view.design.simple))
    return replace(linear, no_interval=reasons.LONE_CASE if linear.size < 2 else None)


def _auc_estimate(view: View) -> Estimate:
    linear, design = _auc(view), view.design
    area, se = linear.value, standard_error(view, linear)
    if because := obstacle(view, linear):
        return unbounded(area, linear.size, because)
    z, basis = (
        critical_for(view, linear.units),
        Basis(size=linear.size, units=design.clusters(linear.units), se=se),
    )
    sides, used = (~view.positive, view.positive), np.array(_effective_share(view, ROC_AUC))
    if not has_spread(area, se) or not 0 < area < 1:
        negatives, positives = (used * [design.effective_units(rows) for rows in sides]).tolist()
        return bounded(area, ranking.auc_score_limits(area, positives, negatives, z), "newcombe-score", basis)

    if design.simple and view.config.intervals.roc_auc == "delong":
        return bounded(area, clipped(wald(area, se, z), ROC_AUC.bounds), "delong", basis)
    limits, method = logit_wald(area, se, z), "logit-delong"
    negatives, positives = used * (view.support if design.simple else [*map(design.effective_units, sides)])
    if min(positives, negatives) * min(area, 1 - area) < FEW_MISRANKED:
        limits = spanning(limits, ranking.auc_score_limits(area, float(positives), float(negatives), z))
        method = "logit-delong+newcombe"
    return bounded(area, limits, method if design.simple else "robust", basis)


def _precision_with_influence(ranked: ranking.Ranking, jackknife: bool) -> tuple[float, Floats]:
    value = ranking.average_precision(ranked)
    return value, ranking.average_precision_influence(ranked, value, jackknife)


def _precision_bias(view: View) -> float:
    if not fold_means.averaged_folds(view, AVERAGE_PRECISION):
        return ranking.average_precision_bias(view.ranking)
    return float(np.mean([ranking.average_precision_bias(part.ranking) for part in fold_means.parts(view)]))


@remembered
def _average_precision(view: View) -> InfluenceFunction:
    of_counts = view.design.simple and view.prior is None
    linear = _area(view, AVERAGE_PRECISION, partial(_precision_with_influence, jackknife=of_counts))
    # Scaled up far enough, each negative stands for so many that the top of the ranking is unobserved.
    stretch = view.class_factor[0] / view.class_factor[1]
    sparse = view.prior is not None and stretch > max(2, view.support[1] / POSITIVES_PER_REWEIGHTED_NEGATIVE)
    because = "there are too few negative cases to show the top of the ranking at this prevalence"
    return replace(
        linear,
        influence=view.through_prior(linear.influence),
        no_interval=because if sparse else None,
        bias=_precision_bias(view) if fold_means.averaged_folds(view, AVERAGE_PRECISION) else 0.0,
    )


def _average_precision_estimate(view: View) -> Estimate:
    reasons.require_both_sides(view)
    used, bias = float(_effective_share(view, AVERAGE_PRECISION)[1]), 0.0
    size, units = view.smallest_class, _units(view)
    if view.design.simple and view.prior is None and not fold_means.averaged_folds(view, AVERAGE_PRECISION):
        value, positives = ranking.average_precision(view.ranking), float(view.support[1])
        z, se, method = critical_for(view, view.n), math.sqrt(value * (1 - value) / positives), "logit"
    else:
        linear = _average_precision(view)
        if because := obstacle(view, linear):
            return unbounded(linear.value, linear.size, because)
        value, bias, z = linear.value, linear.bias, critical_for(view, linear.units)
        size, units = linear.size, linear.units
        # The influence variance runs small with few positives; the binomial one is its floor.
        floor = value * (1 - value) / (used * view.design.effective_units(view.positive))
        se, positives = max(standard_error(view, linear), math.sqrt(floor)), 0.0
        method = "influence" if view.design.simple else "robust"
    basis = Basis(size=size, units=view.design.clusters(units), se=se)
    if value < 1:
        return bounded(
            value, allowing_for(bias, logit_wald(value, se, z), AVERAGE_PRECISION.bounds), method, basis
        )
    limits = wilson(1.0, positives or used * view.design.effective_units(view.positive), z)
    return bounded(value, limits, "wilson" if view.design.simple else "kish-wilson", basis)


@dataclass(frozen=True)
class Averaged:
    by_class: list[Estimate]
    macro: InfluenceFunction | str  # or why there is none


@remembered
def averaged(view: View) -> dict[str, Averaged]:
    """Both areas for every class. They are made together, so that each score is sorted once."""
    metrics = (ROC_AUC, AVERAGE_PRECISION)
    by_class: dict[str, list[Estimate]] = {metric.name: [] for metric in metrics}
    influence: dict[str, Floats] = {metric.name: np.zeros(len(view.truth)) for metric in metrics}
    bias = dict.fromkeys(by_class, 0.0)
    for index in range(len(view.classes)):
        one = view.against_rest(index)
        if one.support.all():
            bias[AVERAGE_PRECISION.name] += _precision_bias(one)
        for metric in metrics:
            try:
                by_class[metric.name].append(estimate(one, metric))
                influence[metric.name] += linearise(one, metric).influence
            except Undefined as reason:
                by_class[metric.name].append(Estimate.missing(str(reason)))
    return {
        name: Averaged(own, _macro(view, own, influence[name], bias[name])) for name, own in by_class.items()
    }


def _macro(
    view: View, by_class: list[Estimate], summed_influence: Floats, summed_bias: float
) -> InfluenceFunction | str:
    values = np.array([estimate.point for estimate in by_class])[view.support > 0]
    if len(values) < 2:
        return reasons.ONE_TRUE_CLASS
    influence = summed_influence / len(values)
    # A class whose own variance cannot be estimated would be missing from the average's.
    because = next((own.detail.no_interval for own in by_class if own.detail and not own.method), None)
    return InfluenceFunction(
        float(values.mean()),
        influence,
        view.smallest_class,
        view.design.units,
        no_interval=because,
        bias=summed_bias / len(values),
    )


def linearise(view: View, metric: Metric) -> InfluenceFunction:
    if view.binary:
        return _auc(view) if metric is ROC_AUC else _average_precision(view)
    macro = averaged(view)[metric.name].macro
    if isinstance(macro, str):
        raise Undefined(macro)
    return macro


def estimate(view: View, metric: Metric) -> Estimate:
    if view.binary:
        return _auc_estimate(view) if metric is ROC_AUC else _average_precision_estimate(view)
    linear = linearise(view, metric)
    if metric is ROC_AUC:
        linear = with_one_more_bad_unit(view, linear, metric)
    return from_influence(view, linear, metric.bounds)
