"""Any metric of the scores, from the function and the interval on its record."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from reportgen.measure import reasons
from reportgen.measure.estimators import fold_means, unseen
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
from reportgen.metrics import Better, Needs, PointMetric, ScoreMetric
from reportgen.metrics.intervals import Interval, Uncertainty
from reportgen.results.estimate import Estimate
from reportgen.stats.arrays import Floats, dot, totals
from reportgen.stats.normal import Limits, critical
from reportgen.stats.operating_points import largest_jump

POSITIVES_PER_REWEIGHTED_NEGATIVE = 30
TOP_UNSEEN = "there are too few negative cases to show the top of the ranking"
BOTTOM_UNSEEN = "there are too few positive cases to show how low their scores go"


def influence_function(view: View, metric: ScoreMetric) -> InfluenceFunction:
    has_sides = metric.needs_both_classes and not metric.mean_of_cases
    if view.task.has_positive_class and (view.prior is not None or has_sides):
        reasons.require_both_sides(view)
    if view.task.has_positive_class and has_sides:
        return _between_sides(view, metric)
    value, influence, model_se = metric.statistic(view.scored)
    if math.isinf(value):
        return infinite(view, view.smallest_class)
    return InfluenceFunction(
        value, view.through_prior(influence), view.smallest_class, view.design.units, model_se=model_se
    )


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
    elif view.effective_support[1] < metric.fewest_positives:
        because = BOTTOM_UNSEEN
    if isinstance(metric, PointMetric) and metric.rate == "precision":  # it rests on the list, not on a side
        listed = _denominator(view, metric)
        size, units = max(round(dot(view.design.count, listed)), 1), view.design.units_among(listed > 0)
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


@remembered
def _denominator(view: View, metric: ScoreMetric) -> Floats:
    assert metric.denominator
    return metric.denominator(view.scored)


def _effective_denominator(view: View, metric: ScoreMetric) -> float:
    """Return Kish's size of the cases that it is a share of. Rows that only partly belong count in part."""
    parts = _denominator(view, metric)
    rows = parts > 0
    return view.design.effective_units(rows) * dot(view.mass, parts) / dot(view.mass, rows)


def one_unit(view: View, metric: ScoreMetric) -> float:
    """Return how far one case or cluster can move a metric that is a share of cases, or its macro average."""
    if not view.task.has_positive_class:
        classes = np.flatnonzero(view.support).tolist()
        return max(one_unit(view.against_rest(index), metric) for index in classes) / len(classes)
    parts = _denominator(view, metric)
    units = unseen.by_class(view) * view.class_factor
    heaviest = float(units[np.unique(view.truth[parts > 0])].max())
    step = (metric.bounds[1] - metric.bounds[0]) * min(heaviest / dot(view.mass, parts), 1)
    if isinstance(metric, PointMetric):  # a tie crosses a threshold whole, and so stands for all z² units
        return max(step, largest_jump(metric.rate, metric.cut(view.scored)) / critical(view.confidence) ** 2)
    return step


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
    is_clustered = view.design.cluster is not None and view.task.has_positive_class
    ranks_clusters = is_clustered and metric.needs is Needs.SCORES

    def sizes(unseen: int) -> list[float]:
        own = view.effective_support
        if ranks_clusters:
            sides = (~view.positive, view.positive)
            own = np.array([view.design.effective_cases(rows, statistic.influence, unseen) for rows in sides])
        return list((own * (fold_means.effective_share(view) if folded else 1)).tolist())

    found = Uncertainty(
        value=statistic.value,
        bounds=metric.bounds,
        se=standard_error(view, statistic),
        z=critical_for(view, statistic.units),
        sizes=sizes(unseen=1),
        denominator=_effective_denominator(view, metric) if metric.denominator and not averaged else math.nan,
        simple=view.design.simple,
        direct=direct,
        model_se=statistic.model_se,
        preferred=view.settings.intervals.get(metric.name),
    )
    z = critical_for(view, statistic.units, statistic.influence)
    interval = _stretched(interval_of, found, z)
    # Only a mean over pairs falls in proportion to the clusters that fail; the other areas fall faster.
    if interval and ranks_clusters and metric.pools_by_rank_sums:
        seen = _stretched(interval_of, replace(found, sizes=sizes(unseen=0)), z) or interval
        interval = _no_worse_than_chance(interval, seen.limits, found, statistic.units)
    return with_interval(view, statistic, interval, metric.bounds)


def _stretched(
    interval_of: Callable[[Uncertainty], Interval | None], found: Uncertainty, z: float
) -> Interval | None:
    """Only the sandwich is stretched, since a metric's least width is at an effective size already."""
    interval = interval_of(found)
    if interval and z > found.z and (wider := interval_of(replace(found, se=found.se * z / found.z))):
        return wider._replace(se=interval.se)
    return interval


def _no_worse_than_chance(interval: Interval, seen: Limits, found: Uncertainty, clusters: int) -> Interval:
    """Cap the allowance: the clusters that a sample could have missed rank by chance, at worst."""
    value, missed = found.value, found.z**2 / (clusters + found.z**2)
    low = value - math.hypot(value - seen[0], missed * max(value - 0.5, 0))
    high = value + math.hypot(seen[1] - value, missed * (1 - value))
    limits = max(interval.limits[0], low), min(interval.limits[1], high)
    return interval._replace(limits=limits)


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
