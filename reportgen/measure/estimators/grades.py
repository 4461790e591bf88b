"""Metrics of a table of ordered grades.

Their intervals come from influence values. Dirichlet draws would put prior cases in the far corners, where
each costs so much that a good grader's interval falls below its true value.
"""

import math

import numpy as np

from reportgen.measure import reasons
from reportgen.measure.estimators import unseen
from reportgen.measure.estimators.influence import (
    InfluenceFunction,
    bounded,
    critical_for,
    obstacle,
    standard_error,
    unbounded,
)
from reportgen.measure.estimators.proportions import share
from reportgen.measure.view import View, remembered
from reportgen.metrics import Metric, Proportion, Undefined
from reportgen.metrics.ordinal import DistanceMetric
from reportgen.results.estimate import Basis, Estimate
from reportgen.stats.arrays import Floats, dot, totals
from reportgen.stats.normal import bounded_wald, clipped

UNSEEN_PENALTY = 1 / 3  # of the largest; a mistake that the sample missed is taken to cost at least this


@remembered
def table_of(view: View) -> Floats:
    """Total the mass of the cases by true grade and predicted grade."""
    assert view.predicted is not None
    grades = len(view.classes)
    return totals(view.truth * grades + view.predicted, view.mass, grades**2).reshape(grades, grades)


def value_on(table: Floats, metric: Metric) -> float:
    if isinstance(metric, DistanceMetric):
        return float(metric(table))
    return float((table * _cell_values(metric, len(table))).sum() / table.sum())


def _cell_values(metric: Metric, grades: int) -> Floats:
    """Return what a case in each cell adds to the mean that the metric is made from."""
    if isinstance(metric, DistanceMetric):
        return metric.penalties(grades)
    assert isinstance(metric, Proportion)
    assert metric.credit
    return metric.credit(*np.indices((grades, grades))).astype(np.float64)


def unit_mass(view: View) -> float:
    """Return the mass of one more case, or of as much of one more cluster as would go wrong together."""
    return 1.0 if view.design.simple else float(unseen.by_class(view).max()) * unseen.wrong_together(view)


def influence_function(view: View, metric: Metric) -> InfluenceFunction:
    table, values = table_of(view), _cell_values(metric, len(view.classes))
    total, size, step = float(table.sum()), view.n, 1.0
    shares = table / total
    mean = float((shares * values).sum())
    slopes = values - mean
    if isinstance(metric, DistanceMetric):
        typical = float((shares * values**2).sum()) / mean if mean else 1.0
        step = max(typical, UNSEEN_PENALTY * float(values.max()))
    if isinstance(metric, DistanceMetric) and metric.corrects_for_chance:
        if np.count_nonzero(view.support) < 2:
            raise Undefined(reasons.ONE_TRUE_CLASS)
        of_truth, of_answer = values @ shares.sum(0), shares.sum(1) @ values
        chance = dot(shares.sum(1), of_truth)
        slopes = (mean / chance * (of_truth[:, None] + of_answer - 2 * chance) - slopes) / chance
        # Cases of one grade alone show no agreement beyond chance, so the others limit it.
        size, step = view.n - int(view.support.max()), step / chance
    value = min(max(value_on(table, metric), metric.bounds[0]), metric.bounds[1])
    influence = view.through_prior(slopes[view.truth, view.predicted] / total)
    return InfluenceFunction(value, influence, size, view.design.units, step * unit_mass(view) / total)


def estimate(view: View, metric: Metric) -> Estimate:
    assert view.predicted is not None
    if isinstance(metric, Proportion) and metric.credit:
        return share(view, metric.credit(view.truth, view.predicted))
    statistic = influence_function(view, metric)
    value, size = statistic.value, statistic.size
    if because := obstacle(view, statistic):
        return unbounded(value, size, because)
    se, z = standard_error(view, statistic), critical_for(view, statistic.units)
    worse = value + math.copysign(z * z * statistic.one_answer, metric.gain(1.0, 0.0))
    shifted = min(value, worse), max(value, worse)
    limits = unseen.widened(value, bounded_wald(value, se, z, metric.bounds), math.inf, shifted)
    basis = Basis(size=size, units=view.design.clusters(statistic.units), se=se)
    method = "influence+unseen" if view.design.simple else "robust+unseen"
    return bounded(value, clipped(limits, metric.bounds), method, basis)
