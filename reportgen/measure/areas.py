"""ROC AUC and average precision."""

import math
from dataclasses import dataclass

import numpy as np

from reportgen.measure import reasons
from reportgen.measure.linear import (
    Linear,
    bounded,
    critical_for,
    from_influence,
    obstacle,
    standard_error,
    unbounded,
)
from reportgen.measure.view import Undefined, View, remembered
from reportgen.metrics import Metric
from reportgen.metrics.scores import AVERAGE_PRECISION, ROC_AUC
from reportgen.results.estimate import Basis, Estimate
from reportgen.stats import ranking
from reportgen.stats.arrays import Floats, Ints
from reportgen.stats.groups import rows_by_code
from reportgen.stats.normal import clipped, has_spread, logit_wald, spanning, wald
from reportgen.stats.proportions import wilson

FEW_MISRANKED = 10  # below this many cases' worth, DeLong's variance is too unsteady to stand alone
POSITIVES_PER_REWEIGHTED_NEGATIVE = 30


@remembered
def _units(view: View) -> int:
    return min(view.design.units_among(view.positive), view.design.units_among(~view.positive))


@remembered
def _auc(view: View) -> Linear:
    reasons.require_both_sides(view)
    if view.fold is not None:
        return _auc_within_folds(view, view.fold)
    area, influence = ranking.roc_auc(view.ranking, unbiased=view.design.simple)
    lone = reasons.LONE_CASE if view.smallest_class < 2 else None
    return Linear(area, influence, view.smallest_class, _units(view), no_interval=lone)


def _auc_within_folds(view: View, fold: Ints) -> Linear:
    """Each fold has its own fitted model, so scores are ranked only against others from that fold."""
    assert view.scores is not None
    areas, influence, sides, lone = [], np.zeros(len(fold)), np.zeros(2), 0.0
    for rows in rows_by_code(fold):
        positive, count = view.positive[rows], view.design.count[rows]
        if positive.all() or not positive.any():
            continue
        ranked = ranking.Ranking.of(view.scores[rows], positive, view.mass[rows])
        area, influence[rows] = ranking.roc_auc(ranked, unbiased=view.design.simple)
        areas.append(area)
        own_sides = np.array([count[positive].sum(), count[~positive].sum()])
        sides += own_sides
        lone += own_sides.min() < 2
    if not areas:
        raise Undefined("no fold holds both classes")
    # A lone case shows no variance, so an interval would leave out that fold's share of it.
    because = "a fold has only one case of a class" if lone else None
    mean = math.fsum(areas) / len(areas)
    return Linear(mean, influence / len(areas), int(sides.min()), _units(view), no_interval=because)


def _auc_estimate(view: View) -> Estimate:
    linear, design = _auc(view), view.design
    area, se = linear.value, standard_error(view, linear)
    if because := obstacle(view, linear):
        return unbounded(area, linear.size, because)
    z, basis = critical_for(view, linear.units), Basis(size=linear.size, se=se)
    sides = (view.positive, ~view.positive)
    if not has_spread(area, se) or not 0 < area < 1:
        positives, negatives = (design.effective_units(rows) for rows in sides)
        return bounded(area, ranking.auc_score_limits(area, positives, negatives, z), "newcombe-score", basis)

    by_delong = design.simple and view.fold is None
    if by_delong and view.config.intervals.roc_auc == "delong":
        return bounded(area, clipped(wald(area, se, z), ROC_AUC.bounds), "delong", basis)
    limits, method = logit_wald(area, se, z), "logit-delong"
    negatives, positives = view.support if design.simple else map(design.effective_cases, sides[::-1])
    if min(positives, negatives) * min(area, 1 - area) < FEW_MISRANKED:
        limits = spanning(limits, ranking.auc_score_limits(area, float(positives), float(negatives), z))
        method = "logit-delong+newcombe"
    if not by_delong:
        method = "influence" if design.simple else "robust"
    return bounded(area, limits, method, basis)


@remembered
def _average_precision(view: View) -> Linear:
    reasons.require_both_sides(view)
    value = ranking.average_precision(view.ranking)
    influence = view.through_mix(ranking.average_precision_influence(view.ranking, value))
    # Scaled up far enough, each negative stands for so many that the top of the ranking is unobserved.
    stretch = view.class_factor[0] / view.class_factor[1]
    sparse = view.mix is not None and stretch > max(2, view.support[1] / POSITIVES_PER_REWEIGHTED_NEGATIVE)
    because = "there are too few negative cases to show the top of the ranking at this prevalence"
    return Linear(
        value, influence, view.smallest_class, _units(view), no_interval=because if sparse else None
    )


def _average_precision_estimate(view: View) -> Estimate:
    reasons.require_both_sides(view)
    if view.design.simple and view.mix is None:
        value, positives = ranking.average_precision(view.ranking), float(view.support[1])
        z, se, method = critical_for(view, view.n), math.sqrt(value * (1 - value) / positives), "logit"
    else:
        linear = _average_precision(view)
        if because := obstacle(view, linear):
            return unbounded(linear.value, linear.size, because)
        value, z = linear.value, critical_for(view, linear.units)
        # The influence variance runs small with few positives; the binomial one is its floor.
        floor = value * (1 - value) / view.design.effective_cases(view.positive)
        se, positives = max(standard_error(view, linear), math.sqrt(floor)), 0.0
        method = "influence" if view.design.simple else "robust"
    basis = Basis(size=view.smallest_class, se=se)
    if value < 1:
        return bounded(value, logit_wald(value, se, z), method, basis)
    limits = wilson(1.0, positives or view.design.effective_units(view.positive), z)
    return bounded(value, limits, "wilson" if view.design.simple else "robust-wilson", basis)


@dataclass(frozen=True)
class Averaged:
    by_class: list[Estimate]
    macro: Linear | str  # or why there is none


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
            bias[AVERAGE_PRECISION.name] += ranking.average_precision_bias(one.ranking)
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
) -> Linear | str:
    values = np.array([estimate.point for estimate in by_class])[view.support > 0]
    if len(values) < 2:
        return reasons.ONE_TRUE_CLASS
    if np.isnan(values).any():
        return "no fold holds both a class and the rest"
    influence = summed_influence / len(values)
    # A class whose own variance cannot be estimated would be missing from the average's.
    because = next((own.detail.no_interval for own in by_class if own.detail and not own.method), None)
    return Linear(
        float(values.mean()),
        influence,
        view.smallest_class,
        view.design.units,
        no_interval=because,
        bias=summed_bias / len(values),
    )


def linearise(view: View, metric: Metric) -> Linear:
    if view.binary:
        return _auc(view) if metric is ROC_AUC else _average_precision(view)
    macro = averaged(view)[metric.name].macro
    if isinstance(macro, str):
        raise Undefined(macro)
    return macro


def estimate(view: View, metric: Metric) -> Estimate:
    if view.binary:
        return _auc_estimate(view) if metric is ROC_AUC else _average_precision_estimate(view)
    return from_influence(view, linearise(view, metric), metric.bounds)
