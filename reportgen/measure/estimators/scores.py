"""Any metric of the scores, from the function and the interval on its record."""

import math
from collections.abc import Callable
from dataclasses import replace

from reportgen.measure import reasons
from reportgen.measure.estimators import fold_means
from reportgen.measure.estimators.influence import (
    InfluenceFunction,
    critical_for,
    infinite,
    obstacle,
    standard_error,
    unbounded,
    with_interval,
)
from reportgen.measure.view import View, remembered
from reportgen.metrics import Better, Needs, ScoreMetric
from reportgen.metrics.intervals import Interval, Uncertainty
from reportgen.results.estimate import Estimate
from reportgen.stats.arrays import dot, totals

POSITIVES_PER_REWEIGHTED_NEGATIVE = 30
TOP_UNSEEN = "there are too few negative cases to show the top of the ranking"


def influence_function(view: View, metric: ScoreMetric) -> InfluenceFunction:
    if view.task.has_positive_class and (view.prior is not None or not metric.mean_of_cases):
        reasons.require_both_sides(view)
    if view.task.has_positive_class and not metric.mean_of_cases:
        return _between_sides(view, metric)
    value, influence, _ = metric.statistic(view.scored)
    if math.isinf(value):
        return infinite(view, view.smallest_class)
    return InfluenceFunction(value, view.through_prior(influence), view.smallest_class, view.design.units)


@remembered
def _between_sides(view: View, metric: ScoreMetric) -> InfluenceFunction:
    """Measure a metric that sets positives against negatives, and so is limited by the smaller side."""
    folds = fold_means.averaged_folds(view, metric)
    value, influence, model_se = fold_means.mean(view, metric) if folds else metric.statistic(view.scored)
    size, units = _smaller_side(view, folds > 0)
    because = None
    if size < 2 and not metric.model_based:
        because = reasons.LONE_CASE
    elif metric.needs is Needs.SCORES and _has_sparse_negatives(view):
        because = f"{TOP_UNSEEN} at this prevalence"
    elif view.effective_support[0] < metric.fewest_negatives * (folds or 1):
        because = f"{TOP_UNSEEN} in each fold" if folds else TOP_UNSEEN
    return InfluenceFunction(
        value,
        view.through_prior(influence),
        size,
        units,
        no_interval=because,
        bias=bias(view, metric) if folds else 0.0,
        model_se=model_se,
    )


@remembered
def _smaller_side(view: View, folded: bool) -> tuple[int, int]:
    """Count its cases and its independent units."""
    used = fold_means.in_usable_folds(view) if folded else True
    sides = (used & view.positive, used & ~view.positive)
    return min(int(dot(view.design.count, rows)) for rows in sides), min(map(view.design.units_among, sides))


def _has_sparse_negatives(view: View) -> bool:
    """Say whether each negative is scaled up so far that the top of the ranking is unobserved."""
    most = max(2, view.support[1] / POSITIVES_PER_REWEIGHTED_NEGATIVE)
    return view.prior is not None and bool(view.class_factor[0] / view.class_factor[1] > most)


def bias(view: View, metric: ScoreMetric) -> float:
    if metric.bias is None:
        return 0.0
    folds = fold_means.parts(view) if fold_means.averaged_folds(view, metric) else []
    rankings = [part.cases.ranking for part in folds] or [view.ranking]
    return math.fsum(map(metric.bias, rankings)) / len(rankings)


def estimate(view: View, metric: ScoreMetric) -> Estimate:
    return with_limits(view, metric, influence_function(view, metric), metric.interval)


def with_limits(
    view: View,
    metric: ScoreMetric,
    statistic: InfluenceFunction,
    interval_of: Callable[[Uncertainty], Interval | None],
    averaged: bool = False,
) -> Estimate:
    folded = not averaged and bool(fold_means.averaged_folds(view, metric))
    direct = view.scored.counted and not folded and not averaged
    if (because := obstacle(view, statistic)) and not (direct and metric.model_based):
        return unbounded(statistic.value, statistic.size, because)
    if metric.skewed_as is view.task.form_of(metric):
        statistic = _with_one_more_bad_unit(view, statistic, metric)
    found = Uncertainty(
        value=statistic.value,
        bounds=metric.bounds,
        se=standard_error(view, statistic),
        z=critical_for(view, statistic.units),
        sizes=(view.effective_support * (fold_means.effective_share(view) if folded else 1)).tolist(),
        simple=view.design.simple,
        direct=direct,
        model_se=statistic.model_se,
        preferred=view.settings.intervals.get(metric.name),
    )
    return with_interval(view, statistic, interval_of(found), metric.bounds)


def _with_one_more_bad_unit(
    view: View, statistic: InfluenceFunction, metric: ScoreMetric
) -> InfluenceFunction:
    """Allow for one more unit like the worst one seen, as in Fay and Feuer's interval for a weighted count.

    A sample that happens to lack the few cases that dominate a mean looks better and steadier than the truth.
    """
    design, pulls = view.design, statistic.influence * view.design.mass
    pulls = pulls / design.count if design.cluster is None else totals(design.cluster, pulls)
    worst = pulls.max() if metric.better is Better.LOWER else pulls.min()
    return replace(statistic, bias=statistic.bias - float(worst))
