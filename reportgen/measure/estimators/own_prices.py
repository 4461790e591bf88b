"""The cost per case, when each case has its own price for a mistake."""

import math
from typing import NamedTuple

import numpy as np

from reportgen.measure import reasons
from reportgen.measure.estimators.influence import (
    InfluenceFunction,
    bounded,
    critical_for,
    obstacle,
    standard_error,
    unbounded,
)
from reportgen.measure.view import View, remembered
from reportgen.metrics import Costs, Metric
from reportgen.results.analyses import Amounts
from reportgen.results.estimate import Basis, Estimate
from reportgen.stats.amounts import gamma_limits
from reportgen.stats.arrays import Bools, Floats, dot, totals
from reportgen.stats.normal import Limits


class Part(NamedTuple):
    """What some of the mistakes cost per case."""

    value: float
    influence: Floats
    limits: Limits


def _part(view: View, mistaken: Bools) -> Part:
    assert view.price is not None
    design, total, losses = view.design, float(view.mass.sum()), view.price * mistaken
    value = dot(view.mass, losses) / total
    influence, stakes = view.through_prior((losses - value) / total), view.mass * view.price / total
    largest = (stakes / design.count if design.cluster is None else totals(design.cluster, stakes)).max()
    z = critical_for(view, max(design.units, 2))
    return Part(value, influence, gamma_limits(value, design.variance(influence), float(largest), z))


def influence_function(view: View, _: Metric) -> InfluenceFunction:
    if view.prior is not None:
        reasons.require_both_sides(view)
    part = _part(view, view.wrong)
    return InfluenceFunction(part.value, part.influence, view.smallest_class, view.fewest_units)


def estimate(view: View, metric: Metric) -> Estimate:
    statistic = influence_function(view, metric)
    if because := obstacle(view, statistic):
        return unbounded(statistic.value, statistic.size, because, view.apparent)
    se, units = standard_error(view, statistic), view.design.clusters(statistic.units)
    basis = Basis(size=statistic.size, units=units, se=se, apparent=view.apparent)
    return bounded(statistic.value, _part(view, view.wrong).limits, "gamma", basis)


def difference(model: View, baseline: View, paired: bool) -> tuple[Limits, float]:
    """Give the limits and standard error of a difference in cost. Mistakes that both make cancel."""
    shared = model.wrong & baseline.wrong if paired else np.False_
    new, old = (_part(view, view.wrong & ~shared) for view in (model, baseline))
    variances = model.design.variance(new.influence), baseline.design.variance(old.influence)
    variance = model.design.variance(new.influence - old.influence) if paired else sum(variances)
    opposed = max(variance - sum(variances), 0) / (2 * math.sqrt(math.prod(variances)) or math.inf)

    def reach(side: int) -> float:
        one, other = abs(new.limits[side] - new.value), abs(old.limits[1 - side] - old.value)
        return math.sqrt(one**2 + other**2 + 2 * opposed * one * other)

    return (new.value - old.value - reach(0), new.value - old.value + reach(1)), math.sqrt(variance)


@remembered
def mean_costs(view: View) -> Costs:
    """Return each class's mean price, which is exact for flagging every case or none."""
    if view.price is None:
        return view.costs
    alarm, miss = totals(view.truth, view.design.mass * view.price, 2) / np.maximum(view.class_mass, 1e-300)
    return Costs(float(miss), float(alarm))


def amounts(view: View) -> Amounts | None:
    if view.price is None or view.predicted is None or not view.n:
        return None
    costs, lost = mean_costs(view), totals(view.truth, view.design.mass * view.price * view.wrong, 2)
    at_stake = costs.false_negative * view.class_mass[1]
    return Amounts(
        false_negative=costs.false_negative,
        false_positive=costs.false_positive,
        missed=min(float(lost[1] / at_stake), 1) if at_stake else None,
    )
