"""Each class of a multiclass task, and the averages other than the macro one."""

import numpy as np

from reportgen.measure.estimators import areas, confusion_matrix
from reportgen.measure.estimators.estimates import estimate, with_named
from reportgen.measure.estimators.proportions import share
from reportgen.measure.view import View
from reportgen.metrics import Metric, Multiclass, Needs
from reportgen.results.analyses import PartialAverage
from reportgen.results.estimate import Estimate, Estimates
from reportgen.stats.arrays import Floats, dot
from reportgen.stats.ranking import top_k_credit

TOP_K = (2, 3, 5)


def class_metrics(view: View) -> list[Metric]:
    """The usual ones, and any named metric that means something for one class against the rest."""
    usual = ["recall", "specificity", "precision", "f1"]
    scored = [] if view.scores is None else ["roc_auc", "average_precision"]
    return with_named([*usual, *scored], view.config)


def class_estimates(view: View) -> list[Estimates]:
    metrics = class_metrics(view)
    ranked = areas.averaged(view) if view.scores is not None and view.n else {}
    by_class = []
    for index in range(len(view.classes)):
        one = view.against_rest(index)
        by_class.append(
            {
                metric.name: ranked[metric.name].by_class[index]
                if metric.needs is Needs.SCORES and ranked
                else estimate(one, metric)
                for metric in metrics
            }
        )
    return by_class


def _averaged_values(view: View, by_class: list[Estimates]) -> dict[str, Floats]:
    """Each macro-averaged metric's values, over the classes that occur."""
    macro = [metric for metric in class_metrics(view) if metric.multiclass is Multiclass.MACRO]
    names = [metric.name for metric in macro if not confusion_matrix.is_fixed_by_one_class(view, metric)]
    return {name: np.array([own[name].point for own in by_class])[view.support > 0] for name in names}


def weighted_averages(view: View, by_class: list[Estimates]) -> dict[str, float]:
    shares = view.shares[view.support > 0]
    return {
        name: min(dot(shares, values), 1.0)
        for name, values in _averaged_values(view, by_class).items()
        if view.n and not np.isnan(values).any()
    }


def partial_averages(view: View, by_class: list[Estimates]) -> dict[str, PartialAverage]:
    occurring = np.flatnonzero(view.support)
    averages = {}
    for name, values in _averaged_values(view, by_class).items():
        missing = np.isnan(values)
        if missing.any() and not missing.all():
            without = [view.classes[index] for index in occurring[missing]]
            averages[name] = PartialAverage(value=float(values[~missing].mean()), without=without)
    return averages


def top_k(view: View) -> dict[int, Estimate]:
    if view.scores is None or not view.n:
        return {}
    ks = [k for k in TOP_K if k < len(view.classes)]
    credits = top_k_credit(view.scores, view.truth, ks)
    return {k: share(view, credit) for k, credit in zip(ks, credits, strict=True)}
