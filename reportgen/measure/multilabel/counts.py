"""Metrics of the answers, over all the labels: averaged, or pooled as if they were one."""

import math
from dataclasses import dataclass

import numpy as np

from reportgen.measure import reasons
from reportgen.measure.estimators import two_by_two, unseen
from reportgen.measure.estimators.averages import counts_false_alarms, jackknife_biases
from reportgen.measure.estimators.influence import (
    InfluenceFunction,
    allowing_for,
    bounded,
    critical_for,
    obstacle,
    standard_error,
    unbounded,
)
from reportgen.measure.estimators.proportions import share
from reportgen.measure.multilabel.view import LabelView
from reportgen.measure.view import View
from reportgen.metrics import Averaged, CountMetric, Counts, Form, Metric, Proportion, Undefined, unaveraged
from reportgen.results.estimate import Basis, Estimate
from reportgen.stats.arrays import Bools, Floats, Numbers, dot, totals
from reportgen.stats.gradient import gradient
from reportgen.stats.normal import bounded_wald, clipped, critical, spanning

NO_LABELS = "no case has a label"


@dataclass(frozen=True)
class LabelInfluence(InfluenceFunction):
    step: float = 0.0  # how far one more unit that goes wrong would move it
    lone_se: float = 0.0  # from the labels that have one case, which show nothing of their variance


def _base(metric: Metric) -> CountMetric:
    base = unaveraged(metric)
    assert isinstance(base, CountMetric)
    return base


def is_pooled(view: View, metric: Metric) -> bool:
    return metric.how == "micro" if isinstance(metric, Averaged) else view.task.form_of(metric) is Form.WHOLE


def _at_prior(view: LabelView, cells: Numbers) -> Counts:
    return two_by_two.at_prior(
        Counts(*cells), None if view.prior is None else np.array([1 - view.prior, view.prior])
    )


def _weights(view: LabelView, metric: Metric) -> Floats:
    """Give each label's share of an average.

    A group may lack a real label that the model still gives there. Those false alarms belong to that label,
    so a metric that counts false alarms keeps it.
    """
    if isinstance(metric, Averaged):
        weights = view.class_mass if view.prior is None else view.prior
    else:
        has_false_alarms = view.real_classes & (view.case_cells[1] > 0)
        weights = (view.support > 0) | (has_false_alarms & counts_false_alarms(metric))
    return np.asarray(weights / (weights.sum() or 1))


def by_label(view: LabelView, metric: Metric, cells: Numbers) -> Numbers:
    """A label without cases has no F-score, but there every answer is wrong."""
    values = _base(metric)(_at_prior(view, cells))
    return np.where((view.support == 0) & np.isnan(values), 0, values)


def evaluate(view: LabelView, metric: Metric, cells: Numbers) -> Numbers:
    """Evaluate a metric on any cells that have the labels along their last axis."""
    if is_pooled(view, metric):
        c = _at_prior(view, cells)
        return _base(metric)(Counts(*(cell.sum(-1) for cell in (c.tp, c.fp, c.fn, c.tn))))
    weights = _weights(view, metric)
    return (by_label(view, metric, cells)[..., weights > 0] * weights[weights > 0]).sum(-1)


def _value(view: LabelView, metric: Metric) -> float:
    if not (is_pooled(view, metric) or view.support.any()):
        raise Undefined(NO_LABELS)
    value = float(evaluate(view, metric, view.mass_cells))
    if math.isfinite(value):
        return min(max(value, metric.bounds[0]), metric.bounds[1])
    if is_pooled(view, metric):
        raise Undefined("the model gives no labels" if "flagged" in _base(metric).margins else NO_LABELS)
    lacking = np.isnan(by_label(view, metric, view.mass_cells)) & (_weights(view, metric) > 0)
    counts = Counts(*view.case_cells)
    why = {
        "flagged": "the model never gives",
        "cleared": "the model always gives",
        "negatives": "every case has",
    }
    for margin in (margin for margin in why if margin in _base(metric).margins):
        if names := [view.classes[k] for k in np.flatnonzero(lacking & (getattr(counts, margin) == 0))]:
            which = f"the label {names[0]}" if len(names) == 1 else f"{len(names)} of the labels"
            raise Undefined(f"{why[margin]} {which}")
    raise Undefined(reasons.ONE_ANSWER)


def _sizes(metric: Metric, cells: Numbers) -> Numbers:
    """Count the answers that limit a metric."""
    return np.min([getattr(Counts(*cells), margin) for margin in _base(metric).margins], axis=0)


def _slopes(view: LabelView, metric: Metric, value: float) -> Floats:
    """Differentiate the metric with respect to each label's TP, FP, FN and TN."""
    cells = view.mass_cells
    if is_pooled(view, metric):
        c = _at_prior(view, cells)
        whole = np.array([cell.sum() for cell in (c.tp, c.fp, c.fn, c.tn)])
        outer = gradient(lambda *sums: _base(metric)(Counts(*sums)), whole)

        def linear(*moved: Numbers) -> Numbers:
            own = _at_prior(view, moved)
            return outer[0] * own.tp + outer[1] * own.fp + outer[2] * own.fn + outer[3] * own.tn

        return gradient(linear, cells)
    weights, used = _weights(view, metric), _weights(view, metric) > 0
    slopes = np.where(used, gradient(lambda *moved: by_label(view, metric, moved), cells), 0) * weights
    if isinstance(metric, Averaged) and view.prior is None:  # a positive case also raises its label's weight
        slopes[[0, 2]] += np.where(used, by_label(view, metric, cells) - value, 0) / view.class_mass.sum()
    return np.nan_to_num(slopes)


def influence_function(view: LabelView, metric: Metric) -> LabelInfluence:
    if metric.is_share_of_cases:
        return _of_whole_sets(view, np.asarray(view.wrong_labels == 0))
    value = _value(view, metric)
    slopes, bias, lone_se = _slopes(view, metric, value), 0.0, 0.0
    step = _one_unit(view, slopes)
    if is_pooled(view, metric):
        size = min(int(_sizes(metric, view.case_cells.sum(1))), view.n)
    else:
        weights, sizes = _weights(view, metric), _sizes(metric, view.case_cells)
        size = int(sizes[view.support > 0].min())
        # A sample variance within each label, which matters when they are small.
        slopes = slopes * np.sqrt(np.maximum(sizes, 2) / np.maximum(sizes - 1, 1))
        lone_se = math.hypot(*weights[sizes <= 1]) / 2
        # A proportion has no bias, and that of a huge sample would be only rounding noise.
        if not isinstance(_base(metric), Proportion) and view.prior is None and view.n < 1e9:
            bias = dot(weights, jackknife_biases(_base(metric), view.case_cells, view.mass_cells))
    one_answer = math.hypot(step, lone_se / critical(view.confidence))
    return LabelInfluence(
        value,
        view.by_row(slopes),
        size,
        view.typical_units,
        one_answer,
        bias=bias,
        step=step,
        lone_se=lone_se,
    )


def _of_whole_sets(view: LabelView, is_right: Bools) -> LabelInfluence:
    design = view.design
    value, whole = dot(design.mass, is_right) / view.n, np.ones(len(is_right))
    together = max(unseen.agreement(design, part * whole, whole) for part in (is_right, ~is_right))
    step = together / design.effective_units(whole > 0)
    return LabelInfluence(value, (is_right - value) / view.n, view.n, design.units, step, step=step)


def _one_unit(view: LabelView, slopes: Floats) -> float:
    """Multiply a typical answer's pull by the answers that go wrong together in a case or a cluster.

    Both are size-biased means, as in `unseen`; and one more unit is counted in which every answer is wrong.
    """
    design, cells = view.design, view.mass_cells
    miss, alarm = np.abs(slopes[0] - slopes[2]), np.abs(slopes[3] - slopes[1])
    # A true negative is at stake no more often than the label is true or is given.
    at_stake = np.array(
        [cells[0] + cells[2], np.minimum(cells[0] + cells[1] + cells[2], cells[1] + cells[3])]
    )
    pulls = np.array([miss, alarm])
    if not (pulls * at_stake).any():
        return float(pulls.max())
    in_play = view.by_row(np.outer([1.0, 1, 1, 0], np.ones(len(miss))))
    if design.cluster is None:
        weight = design.mass / design.count
        wrong, whole, copies = view.wrong_labels * weight, in_play * weight, design.count
    else:
        wrong, whole = (totals(design.cluster, design.mass * own) for own in (view.wrong_labels, in_play))
        copies = np.ones(len(whole))
    one_more = dot(copies * whole, whole) / dot(copies, whole)
    together = (dot(copies * wrong, wrong) + one_more**2) / (dot(copies, wrong) + one_more)
    return float((pulls**2 * at_stake).sum() / (pulls * at_stake).sum() * together)


def estimate(view: LabelView, metric: Metric) -> Estimate:
    if metric.is_share_of_cases:
        return share(view, np.asarray(view.wrong_labels == 0))
    found = influence_function(view, metric)
    if because := obstacle(view, found):
        return unbounded(found.value, found.size, because)
    value, bounds, z = found.value, metric.bounds, critical_for(view, found.units)
    se = math.hypot(standard_error(view, found), found.lone_se)
    added = z * z * found.step / (bounds[1] - bounds[0])
    shifted = unseen.shifted_within(value, bounds, added, added)
    limits = unseen.widened(value, bounded_wald(value, se, z, bounds), z * se, shifted)
    limits = allowing_for(found.bias, clipped(limits, bounds), bounds)
    if not is_pooled(view, metric) and _weights(view, metric)[view.support == 0].any():
        # A few stray answers may be chance, so the limits hold those of the average without their labels.
        without = estimate(view.of_labels(view.support > 0), metric)
        limits = spanning(limits, without.limits or limits)
    units = view.design.clusters(view.design.units if is_pooled(view, metric) else view.fewest_units)
    return bounded(value, limits, "by-case", Basis(size=found.size, units=units, se=se))
