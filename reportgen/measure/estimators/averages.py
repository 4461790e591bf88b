"""Averages of any metric over the classes, each taken against the rest."""

from collections.abc import Mapping

import numpy as np

from reportgen.measure.view import View
from reportgen.metrics import CountMetric, Counts, Form, Metric
from reportgen.results.analyses import PartialAverage
from reportgen.stats.arrays import Bools, Floats, Numbers, totals


def averaged_classes(view: View, metric: Metric) -> Bools:
    """Mark the classes that a macro average runs over.

    A part of the sample may lack a real class that the model still names there. Those false alarms belong
    to that class, so a metric that counts false alarms must keep it.
    """
    occurs = view.support > 0
    if view.predicted is None or (occurs == view.real_classes).all() or not counts_false_alarms(metric):
        return occurs
    named = totals(view.predicted, view.design.count, len(occurs)) > 0
    return np.asarray(occurs | (view.real_classes & named))


def counts_false_alarms(metric: Metric) -> bool:
    if not isinstance(metric, CountMetric) or metric.multiclass is not Form.MACRO:
        return False
    return bool(metric(Counts(1.0, 1.0, 1.0, 1.0)) != metric(Counts(1.0, 2.0, 1.0, 1.0)))


def macro_average(view: View, metric: Metric, values: Numbers) -> Numbers:
    """Average values that have the classes along their last axis."""
    return values[..., averaged_classes(view, metric)].mean(-1)


def jackknife_biases(metric: CountMetric, cases: Floats, mass: Floats) -> Floats:
    """Estimate each class's bias by leaving out one case at a time, given its TP, FP, FN and TN."""
    fewer = mass[:, None] - np.eye(4)[:, :, None] * (mass / np.maximum(cases, 1))[:, None]
    changes = metric(Counts(*fewer)) - metric(Counts(*mass))
    return np.asarray((cases * np.where(np.isfinite(changes), changes, 0)).sum(0))


def partial_averages(view: View, by_class: Mapping[str, Floats]) -> dict[str, PartialAverage]:
    """Average each metric that only some of the classes have a value of, over those classes."""
    occurs, averages = view.support > 0, {}
    for name, values in by_class.items():
        missing, known = occurs & np.isnan(values), occurs & ~np.isnan(values)
        if missing.any() and known.any():
            without = [view.classes[index] for index in np.flatnonzero(missing)]
            averages[name] = PartialAverage(value=float(values[known].mean()), without=without)
    return averages
