"""Macro averages of any metric of the scores."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from reportgen.measure import reasons
from reportgen.measure.estimators import scores
from reportgen.measure.estimators.averages import ClassMean, macro, weighted
from reportgen.measure.estimators.influence import InfluenceFunction
from reportgen.measure.view import View, remembered
from reportgen.metrics import Form, Metric, ScoreMetric, Undefined, metric_named
from reportgen.metrics.intervals import wald_interval
from reportgen.results.estimate import Estimate
from reportgen.stats.arrays import Floats


@dataclass
class ByClass:
    influence: Floats  # on the average
    bias: float = 0.0
    estimates: list[Estimate] = field(default_factory=list)


def is_averaged(view: View, metric: Metric) -> bool:
    return isinstance(metric, ScoreMetric) and view.task.form_of(metric) is Form.MACRO


def by_class(view: View, metric: Metric) -> ByClass:
    """Measure it with the other averages that the report needs, so that each score is sorted only once."""
    together = [
        each.name for each in view.reported_metrics if is_averaged(view, each) and view.supplies(each)
    ]
    return _by_class(view, macro, *(together if metric.name in together else [metric.name]))[metric.name]


def by_class_size(view: View, metric: Metric) -> ByClass:
    """Measure it for each class, with the influence and the bias of the weighted average."""
    return _by_class(view, weighted, metric.name)[metric.name]


@remembered
def _by_class(view: View, how: Callable[[View, Metric], Floats], *names: str) -> dict[str, ByClass]:
    metrics = [metric for metric in map(metric_named, names) if isinstance(metric, ScoreMetric)]
    shares = [ClassMean(metric, how).shares(view) for metric in metrics]
    found = {name: ByClass(np.zeros(len(view.truth))) for name in names}
    for index in range(len(view.classes)):
        one = view.against_rest(index)
        for metric, share, own in zip(metrics, shares, found.values(), strict=True):
            try:
                own.estimates.append(scores.estimate(one, metric))
                own.influence += share[index] * scores.influence_function(one, metric).influence
                own.bias += share[index] * scores.bias(one, metric)
            except Undefined as reason:
                own.estimates.append(Estimate.missing(str(reason)))
    return found


def defined_estimates(view: View, own: ByClass) -> list[Estimate]:
    """Return the estimates of the classes that occur, or raise Undefined if they cannot be averaged."""
    if np.count_nonzero(view.support) < 2:
        raise Undefined(reasons.ONE_TRUE_CLASS)
    occurring = [own.estimates[index] for index in np.flatnonzero(view.support)]
    if because := next((each.undefined for each in occurring if each.undefined), None):
        raise Undefined(because)
    return occurring


def influence_function(view: View, metric: ScoreMetric) -> InfluenceFunction:
    own = by_class(view, metric)
    occurring = defined_estimates(view, own)
    # A class whose own variance cannot be estimated would be missing from the average's.
    because = next((each.detail.no_interval for each in occurring if each.detail and not each.method), None)
    value = float(ClassMean(metric, macro).of(view, np.array([each.point for each in own.estimates])))
    return InfluenceFunction(
        value, own.influence, view.smallest_class, view.design.units, no_interval=because, bias=own.bias
    )


def estimate(view: View, metric: ScoreMetric) -> Estimate:
    return scores.with_limits(view, metric, influence_function(view, metric), wald_interval, averaged=True)
