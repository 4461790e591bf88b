"""A statistic with each row's influence on it, which serves weights, clusters and comparisons alike."""

import math
from dataclasses import dataclass

import numpy as np

from reportgen.measure import reasons
from reportgen.measure.view import View
from reportgen.results.estimate import Basis, Estimate
from reportgen.stats.arrays import Floats
from reportgen.stats.normal import Limits, bounded_wald, clipped, critical, has_spread, spanning


@dataclass(frozen=True)
class Linear:
    value: float
    influence: Floats  # zero when the value is infinite
    size: int  # the cases that limit it
    units: int  # the independent units among them
    one_answer: float = 0.0  # how far one changed answer typically moves a decision metric
    no_interval: str | None = None  # why the influences cannot be trusted to give one
    bias: float = 0.0  # of an average over small classes, in which it does not shrink as the variance does


def infinite(view: View, size: int) -> Linear:
    return Linear(math.inf, np.zeros(len(view.truth)), size, size, no_interval=reasons.INFINITE)


def bounded(value: float, limits: Limits, method: str, basis: Basis) -> Estimate:
    """The limits always hold the value, which rounding alone could undo."""
    return Estimate.of(value, spanning(limits, (value, value)), method, basis)


def unbounded(value: float, size: int, because: str, apparent: bool = False) -> Estimate:
    return Estimate.of(value, None, None, Basis(size=size, no_interval=because, apparent=apparent))


def standard_error(view: View, linear: Linear) -> float:
    return math.sqrt(view.design.variance(linear.influence))


def obstacle(view: View, linear: Linear) -> str | None:
    """Why no variance can be estimated, if none can."""
    return linear.no_interval or (reasons.lone_unit(view) if linear.units < 2 else None)


def critical_for(view: View, units: int) -> float:
    return critical(view.confidence, view.design.freedom(units))


def allowing_for(bias: float, limits: Limits, bounds: Limits) -> Limits:
    """Extended to hold the limits that correcting the bias would give."""
    return clipped(spanning(limits, (limits[0] - bias, limits[1] - bias)), bounds)


def from_influence(
    view: View, linear: Linear, bounds: Limits, method: str = "influence", apparent: bool = False
) -> Estimate:
    """`method` names the interval when the cases are independent and unweighted."""
    se = standard_error(view, linear)
    because = obstacle(view, linear) or (None if has_spread(linear.value, se) else reasons.NO_SPREAD)
    if because:
        return unbounded(linear.value, linear.size, because, apparent)
    limits = bounded_wald(linear.value, se, critical_for(view, linear.units), bounds)
    limits = allowing_for(linear.bias, limits, bounds)
    basis = Basis(size=linear.size, se=se, apparent=apparent)
    return bounded(linear.value, limits, method if view.design.simple else "robust", basis)
