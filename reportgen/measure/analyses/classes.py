"""Each class of a multiclass task, and the averages other than the macro one."""

import numpy as np

from reportgen.measure.analyses.calibration import judges_probabilities
from reportgen.measure.estimators import averages, confusion_matrix, score_averages
from reportgen.measure.estimators.estimates import estimate
from reportgen.measure.view import View, remembered
from reportgen.metrics import Form, Metric
from reportgen.metrics.top_k import top_k_accuracy
from reportgen.results.analyses import PartialAverage
from reportgen.results.estimate import Estimate, Estimates
from reportgen.stats.arrays import Floats

TOP_K = (2, 3, 5)


def class_metrics(view: View) -> list[Metric]:
    """List the usual metrics of one class against the rest, and any others that the config names."""
    usual = ["recall", "specificity", "precision", "f1"]
    scored = [] if view.scores is None else ["roc_auc", "average_precision"]
    calibrated = ["observed_expected", "calibration_slope", "ici"] * judges_probabilities(view)
    named = view.settings.with_named([*usual, *scored, *calibrated, *view.settings.averaged])
    return [metric for metric in named if metric.fewest_classes == 2]


@remembered
def class_estimates(view: View) -> dict[str, Estimates]:
    metrics = class_metrics(view)
    known = {
        metric.name: score_averages.by_class(view, metric).estimates
        for metric in metrics
        if score_averages.is_averaged(view, metric) and view.supplies(metric) and view.n
    }
    by_class = {}
    for index, label in enumerate(view.task.reported_classes):
        one = view.against_rest(index)
        by_class[label] = {
            m.name: known[m.name][index] if m.name in known else estimate(one, m) for m in metrics
        }
    return by_class


def _values_by_class(view: View) -> dict[str, Floats]:
    """Return each class's value of every metric that is averaged over the classes."""
    return {
        metric.name: np.array([own[metric.name].point for own in class_estimates(view).values()])
        for metric in class_metrics(view)
        if view.task.form_of(metric) is Form.MACRO
        and not confusion_matrix.is_fixed_by_one_class(view, metric)
    }


def weighted_averages(view: View) -> dict[str, float]:
    occurs = view.support > 0
    return {
        name: float(np.average(values[occurs], weights=view.shares[occurs]))
        for name, values in _values_by_class(view).items()
        if view.n and not np.isnan(values[occurs]).any()
    }


def partial_averages(view: View) -> dict[str, PartialAverage]:
    return averages.partial_averages(view, _values_by_class(view))


def top_k(view: View) -> dict[int, Estimate]:
    if view.scores is None or not view.n:
        return {}
    return {k: estimate(view, top_k_accuracy(k)) for k in TOP_K if k < len(view.task.listed)}
