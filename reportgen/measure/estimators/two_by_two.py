"""Metrics of the four outcomes of a binary decision."""

import math

import numpy as np

from reportgen.measure import reasons
from reportgen.measure.estimators import unseen
from reportgen.measure.estimators.influence import (
    InfluenceFunction,
    bounded,
    critical_for,
    from_influence,
    infinite,
    unbounded,
)
from reportgen.measure.estimators.proportions import counted_share, share
from reportgen.measure.view import View, remembered
from reportgen.metrics import (
    CountMetric,
    Counts,
    LikelihoodRatio,
    Metric,
    PredictiveValue,
    Proportion,
    Undefined,
)
from reportgen.metrics.kinds import Margin
from reportgen.results.estimate import Basis, Estimate
from reportgen.results.models import OutcomeCounts
from reportgen.stats.arrays import Bools, Floats, Ints, Numbers, totals
from reportgen.stats.dirichlet import central, draw_cells
from reportgen.stats.gradient import gradient
from reportgen.stats.normal import Limits, clipped, critical
from reportgen.stats.ratios import log_ratio_se, posterior, ratio_limits

EACH_CELL = Counts(*np.eye(4))  # a formula applied to this says which cells it counts
ALL_MARGINS: tuple[Margin, ...] = ("positives", "negatives", "flagged", "cleared")


@remembered
def cell_of_row(view: View) -> Ints:
    """Number each row's cell, from 0 to 3 for TP, FP, FN and TN."""
    assert view.predicted is not None
    return 3 - 2 * view.predicted - view.truth


@remembered
def case_cells(view: View) -> Floats:
    return totals(cell_of_row(view), view.design.count, 4)


@remembered
def mass_cells(view: View) -> Floats:
    """Sum the cells under the sampling weights, before any change of prevalence."""
    return case_cells(view) if view.design.weight is None else totals(cell_of_row(view), view.design.mass, 4)


def outcome_counts(cells: Floats) -> OutcomeCounts:
    tp, fp, fn, tn = map(int, cells)
    return OutcomeCounts(tp=tp, fp=fp, fn=fn, tn=tn)


def at_prior(counts: Counts, prior: Floats | None) -> Counts:
    if prior is None:
        return counts
    positive, negative = prior[1] / counts.positives, prior[0] / counts.negatives
    return Counts(counts.tp * positive, counts.fp * negative, counts.fn * positive, counts.tn * negative)


def evaluate(view: View, metric: CountMetric, cells: Numbers) -> Numbers:
    """Evaluate a metric on any cells, at this view's costs and prevalence."""
    return metric(at_prior(Counts(*cells), view.prior), view.costs)


def value_of(view: View, metric: CountMetric) -> float:
    if view.prior is not None:
        reasons.require_both_sides(view)
    value = float(evaluate(view, metric, mass_cells(view)))
    if math.isnan(value):
        counts = Counts(*case_cells(view))
        margin = next(m for m in (*metric.margins, *ALL_MARGINS) if getattr(counts, m) == 0)
        raise Undefined(reasons.empty(view, margin))
    return min(max(value, metric.bounds[0]), metric.bounds[1])


def _margins(view: View, metric: CountMetric) -> list[Margin]:
    """List the margins that limit the metric here and hold any cases."""
    counts = Counts(*case_cells(view))
    wanted = metric.margins if view.prior is None else (*metric.margins, *ALL_MARGINS[:2])
    return [margin for margin in wanted if getattr(counts, margin) > 0]


def size_of(view: View, metric: CountMetric) -> int:
    return int(min(getattr(Counts(*case_cells(view)), margin) for margin in _margins(view, metric)))


def rows_in(view: View, cells: Floats) -> Bools:
    """Mark the rows whose cell is marked 1."""
    return (cells > 0).take(cell_of_row(view))


@remembered
def _units(view: View, margin: Margin) -> int:
    return view.design.units_among(rows_in(view, getattr(EACH_CELL, margin)))


@remembered
def _drawn_cells(view: View, stream: int) -> Floats:
    return draw_cells(case_cells(view), stream)


def draws(view: View, metric: CountMetric, stream: int = 0) -> Floats:
    return np.asarray(evaluate(view, metric, _drawn_cells(view, stream)))


def _slopes(view: View, metric: CountMetric) -> Floats:
    return gradient(lambda *cells: evaluate(view, metric, cells), mass_cells(view))


def flagging_slopes(view: View, metric: CountMetric) -> Floats:
    """Return the metric's change for each unit of mass that becomes flagged, by truth."""
    slopes = _slopes(view, metric)
    return (slopes[:2] - slopes[2:])[::-1]


@remembered
def unit_masses(view: View) -> Floats:
    """Return what one more unit could add to each cell."""
    masses: Floats = unseen.by_cell(view)[[1, 0, 1, 0], [1, 1, 0, 0]]
    if view.design.cluster is not None:
        for index, cell in enumerate(np.eye(4)):
            same_truth = EACH_CELL.negatives if index % 2 else EACH_CELL.positives
            masses[index] *= unseen.agreement(
                view.design, *(c[cell_of_row(view)] for c in (cell, same_truth))
            )
    return masses


def shifted(view: View, metric: CountMetric, z: float) -> Limits:
    """Return the lowest and highest values that z² more units in any one cell would give."""
    moved = evaluate(view, metric, mass_cells(view)[:, None] + np.diag(z * z * unit_masses(view)))
    values = [value_of(view, metric), *moved[np.isfinite(moved)].tolist()]
    return min(values), max(values)


def attainable(view: View, metric: Metric) -> Limits:
    """Return the metric's bounds, which for net benefit depend on the risk and on any stated prevalence."""
    if metric.priced_by != "risk":
        return metric.bounds
    negatives, positives = (1.0, 1.0) if view.prior is None else map(float, view.prior)
    return -negatives * view.costs.risk / (1 - view.costs.risk), positives


def _by_design(view: View, metric: CountMetric) -> Estimate:
    statistic = influence_function(view, metric)
    reach = shifted(view, metric, critical_for(view, statistic.units)) if statistic.units > 1 else None
    is_ratio = isinstance(metric, LikelihoodRatio)
    found = from_influence(view, statistic, metric.bounds, view.apparent, reach, is_ratio)
    if found.limits and found.method and found.detail:
        return bounded(
            found.point, clipped(found.limits, attainable(view, metric)), found.method, found.detail
        )
    return found


def influence_function(view: View, metric: CountMetric) -> InfluenceFunction:
    value, size = value_of(view, metric), size_of(view, metric)
    if math.isinf(value):
        return infinite(view, size)
    units = min(_units(view, margin) for margin in _margins(view, metric))
    return InfluenceFunction(value, _slopes(view, metric)[cell_of_row(view)], size, units)


def estimate(view: View, metric: CountMetric) -> Estimate:
    value = value_of(view, metric)
    if view.prior is not None and isinstance(metric, PredictiveValue):
        return _predictive_value(view, metric, value)
    if isinstance(metric, Proportion) and view.prior is None:
        if view.design.simple:
            hits, size = metric.fraction(Counts(*case_cells(view)), view.costs)
            return counted_share(view.settings, hits, size, view.apparent)
        counted, among = metric.fraction(EACH_CELL, view.costs)
        without, with_credit = (
            float((unit_masses(view) * part).max()) for part in (among - counted, counted)
        )
        return share(
            view, rows_in(view, counted), rows_in(view, among), view.apparent, (without, with_credit)
        )
    if isinstance(metric, LikelihoodRatio):
        return _likelihood_ratio(view, metric, value)
    if not view.design.simple:
        return _by_design(view, metric)
    drawn = draws(view, metric)
    basis = Basis(size=size_of(view, metric), se=float(drawn.std()), apparent=view.apparent)
    return bounded(value, central(drawn, value, view.confidence), "jeffreys", basis)


def _likelihood_ratio(view: View, metric: LikelihoodRatio, value: float) -> Estimate:
    counts, size = Counts(*mass_cells(view)), size_of(view, metric)
    hits, other_hits = metric.answers(counts)
    table = (float(hits), float(counts.positives), float(other_hits), float(counts.negatives))
    if view.design.simple:
        se = value * log_ratio_se(*table) if 0 < value < math.inf else None
        basis = Basis(size=size, se=se, apparent=view.apparent)
        return bounded(value, ratio_limits(*table, critical(view.confidence)), "log-ratio", basis)
    if case_cells(view).all():
        return _by_design(view, metric)

    # An empty cell shows no variance, so each side counts as so many of its heaviest units.
    units = min(_units(view, "positives"), _units(view, "negatives"))
    if units < 2:
        return unbounded(value, size, reasons.lone_unit(view), view.apparent)
    heaviest = unit_masses(view).reshape(2, 2).max(0)
    positives = min(view.design.effective_units(view.positive), table[1] / float(heaviest[0]))
    negatives = min(view.design.effective_units(~view.positive), table[3] / float(heaviest[1]))
    shrunk = (table[0] / table[1] * positives, positives, table[2] / table[3] * negatives, negatives)
    limits = ratio_limits(*shrunk, critical_for(view, units))
    basis = Basis(size=size, units=view.design.clusters(units), apparent=view.apparent)
    return bounded(value, limits, "kish-log-ratio", basis)


@remembered
def ratio_behind(view: View, metric: PredictiveValue) -> Estimate:
    """Estimate the likelihood ratio that turns a prevalence into a predictive value."""
    return estimate(view.changed(prior=None), metric.ratio)


def predictive_limits(metric: PredictiveValue, ratio: Limits, prevalence: float) -> Limits:
    low, high = (posterior(prevalence, limit) for limit in ratio)
    return (low, high) if "flagged" in metric.margins else (1 - high, 1 - low)


def _predictive_value(view: View, metric: PredictiveValue, value: float) -> Estimate:
    ratio, size = ratio_behind(view, metric), size_of(view, metric)
    assert ratio.detail
    if ratio.limits is None:
        return unbounded(value, size, ratio.detail.no_interval or reasons.NO_SPREAD, view.apparent)
    se = value * (1 - value) * ratio.detail.se / ratio.point if ratio.detail.se else None
    limits = predictive_limits(metric, ratio.limits, float(view.shares[1]))
    units = view.design.clusters(min(_units(view, margin) for margin in _margins(view, metric)))
    basis = Basis(size=size, units=units, se=se, apparent=view.apparent)
    return bounded(value, limits, "prevalence-logit", basis)
