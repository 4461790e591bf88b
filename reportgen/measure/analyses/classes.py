"""Each class of a multiclass task, and the averages other than the macro one."""

import numpy as np

from reportgen.measure.estimators import confusion_matrix, score_averages
from reportgen.measure.estimators.averages import Averaged, weighted
from reportgen.measure.estimators.estimates import estimate
from reportgen.measure.estimators.proportions import share
from reportgen.measure.view import View, remembered
from reportgen.metrics import Form, Metric, metric_named
from reportgen.results.analyses import PartialAverage
from reportgen.results.estimate import Estimate, Estimates
from reportgen.stats.arrays import Floats
from reportgen.stats.ranking import top_k_credit

TOP_K = (2, 3, 5)


def class_metrics(view: View) -> list[Metric]:
    """List the usual metrics of one class against the rest, and any others that the config names."""
    usual = ["recall", "specificity", "precision", "f1"]
    scored = [] if view.scores is None else ["roc_auc", "average_precision"]
    return view.settings.with_named([*usual, *scored])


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
    return {
        name: float(Averaged(metric_named(name), weighted).of(view, values))
        for name, values in _values_by_class(view).items()
        if view.n and not np.isnan(values[view.support > 0]).any()
    }


def partial_averages(view: View) -> dict[str, PartialAverage]:
    occurs, averages = view.support > 0, {}
    for name, values in _values_by_class(view).items():
        missing, known = occurs & np.isnan(values), occurs & ~np.isnan(values)
        if missing.any() and known.any():
            without = [view.classes[index] for index in np.flatnonzero(missing)]
            averages[name] = PartialAverage(value=float(values[known].mean()), without=without)
    return averages


def top_k(view: View) -> dict[int, Estimate]:
    if view.scores is None or not view.n:
        return {}
    ks = [k for k in TOP_K if k < len(view.classes)]
    credits = top_k_credit(view.scores, view.truth, ks)
    return {k: share(view, credit) for k, credit in zip(ks, credits, strict=True)}
