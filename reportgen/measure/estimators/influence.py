"""A statistic with each row's influence on it, which serves weights, clusters and comparisons alike."""

import math
from dataclasses import dataclass

import numpy as np

from reportgen.measure import reasons
from reportgen.measure.estimators import unseen
from reportgen.measure.view import View
from reportgen.metrics.intervals import Interval
from reportgen.results.estimate import Basis, Estimate
from reportgen.stats.arrays import Floats
from reportgen.stats.normal import Limits, bounded_wald, clipped, critical, has_spread, spanning


@dataclass(frozen=True)
class InfluenceFunction:
    value: float
    influence: Floats  # zero when the value is infinite
    size: int  # the cases that limit it
    units: int  # the independent units among them
    one_answer: float = 0.0  # how far one changed answer typically moves a decision metric
    no_interval: str | None = None  # why the influences cannot be trusted to give one
    bias: float = 0.0  # of an average over small classes, in which it does not shrink as the variance does
    model_se: float | None = None


def infinite(view: View, size: int) -> InfluenceFunction:
    return InfluenceFunction(math.inf, np.zeros(len(view.truth)), size, size, no_interval=reasons.INFINITE)


def bounded(value: float, limits: Limits, method: str, basis: Basis) -> Estimate:
    """Make an estimate whose limits hold its value, which rounding alone could undo."""
    return Estimate.of(value, spanning(limits, (value, value)), method, basis)


def unbounded(value: float, size: int, because: str, apparent: bool = False) -> Estimate:
    return Estimate.of(value, None, None, Basis(size=size, no_interval=because, apparent=apparent))


def standard_error(view: View, statistic: InfluenceFunction) -> float:
    return math.sqrt(view.design.variance(statistic.influence))


def obstacle(view: View, statistic: InfluenceFunction) -> str | None:
    """Say why no variance can be estimated, if none can."""
    return statistic.no_interval or (reasons.lone_unit(view) if statistic.units < 2 else None)


def critical_for(view: View, units: int, influence: Floats | None = None) -> float:
    return critical(view.confidence, view.design.freedom(units, influence))


def allowing_for(bias: float, limits: Limits, bounds: Limits) -> Limits:
    """Extend limits to hold those that correcting the bias would give."""
    return clipped(spanning(limits, (limits[0] - bias, limits[1] - bias)), bounds)


def _shifted_by_class(view: View, statistic: InfluenceFunction, bounds: Limits, z: float) -> Limits:
    """Scale one changed answer of a multiclass metric from an average case up to a whole unit."""
    occurs, together = view.support > 0, unseen.wrong_together(view)
    scale = (unseen.by_class(view) * view.support)[occurs] / view.class_mass[occurs]
    added = z * z * statistic.one_answer * float(scale.max()) * together / (bounds[1] - bounds[0])
    return unseen.shifted_within(statistic.value, bounds, added, added)


def from_influence(
    view: View,
    statistic: InfluenceFunction,
    bounds: Limits,
    apparent: bool = False,
    shifted: Limits | None = None,
    is_ratio: bool = False,
) -> Estimate:
    """Make a Wald interval. `shifted` is how far unseen units could take a binary decision metric."""
    if because := obstacle(view, statistic):
        return unbounded(statistic.value, statistic.size, because, apparent)
    value, se, z = statistic.value, standard_error(view, statistic), critical_for(view, statistic.units)
    if statistic.one_answer and not view.task.has_positive_class and not view.design.simple:
        shifted = _shifted_by_class(view, statistic, bounds, z)
    if not has_spread(value, se) and (shifted is None or not has_spread(value, shifted[1] - shifted[0])):
        return with_interval(view, statistic, None, bounds, apparent)
    limits, method = bounded_wald(value, se, z, bounds), "influence" if view.design.simple else "robust"
    if shifted:
        widened = unseen.widened_ratio if is_ratio else unseen.widened
        limits, method = widened(value, limits, z * se, shifted), "robust+unseen"
    return with_interval(view, statistic, Interval(limits, method, se), bounds, apparent)


def with_interval(
    view: View,
    statistic: InfluenceFunction,
    interval: Interval | None,
    bounds: Limits,
    apparent: bool = False,
) -> Estimate:
    if interval is None:
        return unbounded(statistic.value, statistic.size, reasons.NO_SPREAD, apparent)
    units = view.design.clusters(statistic.units if view.task.has_positive_class else view.fewest_units)
    basis = Basis(size=statistic.size, units=units, se=interval.se, apparent=apparent)
    limits = allowing_for(statistic.bias, interval.limits, bounds)
    return bounded(statistic.value, limits, interval.method, basis)


def on_all_units(view: View, found: Estimate) -> Estimate:
    """Say that an estimate rests on every cluster, and not only on those of the rarest class."""
    if found.detail is None or found.detail.units is None:
        return found
    return found.model_copy(update={"detail": found.detail.model_copy(update={"units": view.design.units})})
