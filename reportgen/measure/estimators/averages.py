"""Averages of any metric over the classes, each taken against the rest."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from reportgen.measure.view import View
from reportgen.metrics import CountMetric, Counts, Form, Metric
from reportgen.stats.arrays import Bools, Floats, Numbers, totals


def averaged_classes(view: View, metric: Metric) -> Bools:
    """Mark the classes that a macro average runs over.

    A part of the sample may lack a real class that the model still names there. Those false alarms belong
    to that class, so a metric that counts false alarms must keep it.
    """
    occurs = view.support > 0
    if view.predicted is None or (occurs == view.real_classes).all() or not _counts_false_alarms(metric):
        return occurs
    named = totals(view.predicted, view.design.count, len(occurs)) > 0
    return np.asarray(occurs | (view.real_classes & named))


def _counts_false_alarms(metric: Metric) -> bool:
    if not isinstance(metric, CountMetric) or metric.multiclass is not Form.MACRO:
        return False
    return bool(metric(Counts(1.0, 1.0, 1.0, 1.0)) != metric(Counts(1.0, 2.0, 1.0, 1.0)))


def macro(view: View, metric: Metric) -> Floats:
    return averaged_classes(view, metric).astype(np.float64)


def weighted(view: View, _: Metric) -> Floats:
    return view.shares


@dataclass(frozen=True)
class ClassMean:
    metric: Metric
    how: Callable[[View, Metric], Floats]  # gives each class its weight

    def shares(self, view: View) -> Floats:
        """Return each class's share of the average."""
        weights = self.how(view, self.metric)
        return np.asarray(weights / (weights.sum() or 1))

    def of(self, view: View, values: Numbers) -> Numbers:
        """Average values that have the classes along their last axis."""
        weights = self.how(view, self.metric)
        used = weights > 0
        return (values[..., used] * weights[used]).sum(-1) / weights[used].sum()
