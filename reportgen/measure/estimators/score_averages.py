"""Macro averages of any metric of the scores."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from reportgen.measure import reasons
from reportgen.measure.estimators import scores
from reportgen.measure.estimators.influence import InfluenceFunction
from reportgen.measure.view import View, remembered
from reportgen.metrics import Form, Metric, ScoreMetric, Undefined, metric_named
from reportgen.metrics.intervals import wald_interval
from reportgen.results.estimate import Estimate
from reportgen.stats.arrays import Floats, dot

How = Literal["macro", "weighted"]


@dataclass
class ByClass:
    """One metric's estimate and bias for each class, and each row's influence on their averages."""

    influence: dict[How, Floats]
    biases: Floats
    estimates: list[Estimate] = field(default_factory=list)


def class_shares(view: View, how: How) -> Floats:
    """Give each class's share of an average."""
    weights = view.shares if how == "weighted" else view.support > 0
    return np.asarray(weights / (weights.sum() or 1))


def is_averaged(view: View, metric: Metric) -> bool:
    return isinstance(metric, ScoreMetric) and view.task.form_of(metric) is Form.MACRO


def by_class(view: View, metric: Metric) -> ByClass:
    """Measure it with the other averages that the report needs, so that each score is sorted only once."""
    together = [
        each.name for each in view.reported_metrics if is_averaged(view, each) and view.supplies(each)
    ]
    return measure_classes(view, ("macro",), *(together if metric.name in together else [metric.name]))[
        metric.name
    ]


@remembered
def measure_classes(view: View, hows: tuple[How, ...], *names: str) -> dict[str, ByClass]:
    metrics = [metric for metric in map(metric_named, names) if isinstance(metric, ScoreMetric)]
    shares, rows, classes = {how: class_shares(view, how) for how in hows}, len(view.truth), len(view.classes)
    found = {name: ByClass({how: np.zeros(rows) for how in hows}, np.zeros(classes)) for name in names}
    for index in range(classes):
        one = view.against_rest(index)
        for metric, own in zip(metrics, found.values(), strict=True):
            try:
                own.estimates.append(scores.estimate(one, metric))
            except Undefined as reason:
                own.estimates.append(Estimate.missing(str(reason)))
                continue
            own.biases[index] = scores.bias(one, metric)
            influence = scores.influence_function(one, metric).influence
            for how in hows:
                own.influence[how] += shares[how][index] * influence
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
    value, bias = (
        float(np.mean([each.point for each in occurring])),
        dot(class_shares(view, "macro"), own.biases),
    )
    return InfluenceFunction(
        value, own.influence["macro"], view.smallest_class, view.design.units, no_interval=because, bias=bias
    )


def estimate(view: View, metric: ScoreMetric) -> Estimate:
    return scores.with_limits(view, metric, influence_function(view, metric), wald_interval, averaged=True)
