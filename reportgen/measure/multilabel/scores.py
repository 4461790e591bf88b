"""Metrics of the scores, over all the labels: averaged, or pooled as if they were one."""

from dataclasses import replace

import numpy as np

from reportgen.measure.estimators import scores
from reportgen.measure.estimators.influence import InfluenceFunction
from reportgen.measure.estimators.score_averages import ByClass, How, class_shares, measure_classes
from reportgen.measure.estimators.sized_averages import pooled
from reportgen.measure.multilabel.counts import NO_LABELS, is_pooled
from reportgen.measure.multilabel.view import LabelView
from reportgen.measure.view import View, remembered
from reportgen.metrics import Averaged, Metric, ScoreMetric, Undefined, unaveraged
from reportgen.metrics.intervals import Interval, Uncertainty, wald_interval
from reportgen.results.estimate import Estimate
from reportgen.stats.arrays import dot
from reportgen.stats.normal import spanning


def _base(metric: Metric) -> ScoreMetric:
    base = unaveraged(metric)
    assert isinstance(base, ScoreMetric)
    return base


def _how(metric: Metric) -> How:
    return "weighted" if isinstance(metric, Averaged) else "macro"


def by_label(view: LabelView, metric: Metric) -> ByClass:
    """Measure it with the others that the report needs, so that each label's scores are sorted only once."""
    wanted = view.reported_metrics if view.whole_support is None else view.settings.with_named([])
    bases = (unaveraged(each) for each in [*wanted, metric] if view.supplies(each))
    names = sorted({base.name for base in bases if isinstance(base, ScoreMetric)})
    return measure_classes(view, ("macro", "weighted"), *names)[unaveraged(metric).name]


@remembered
def _pooled(view: View, metric: Metric) -> InfluenceFunction:
    assert isinstance(view, LabelView)
    if view.truth.all():
        raise Undefined("every case has every label")
    return replace(pooled(view, _base(metric), view.truth), units=view.typical_units)


def influence_function(view: LabelView, metric: Metric) -> InfluenceFunction:
    if not view.support.any():
        raise Undefined(NO_LABELS)
    if is_pooled(view, metric):
        return _pooled(view, metric)
    own, how = by_label(view, metric), _how(metric)
    occurring = {view.classes[index]: own.estimates[index] for index in np.flatnonzero(view.support)}
    if lacking := next((label for label, each in occurring.items() if each.undefined), None):
        raise Undefined(f"for the label {lacking}, {occurring[lacking].undefined}")
    # A label whose own variance cannot be estimated would be missing from the average's.
    because = next((e.detail.no_interval for e in occurring.values() if e.detail and not e.method), None)
    weights, values = class_shares(view, how), np.nan_to_num([each.point for each in own.estimates])
    value, influence = dot(weights, values), own.influence[how]
    if how == "weighted":  # a positive case also raises its label's weight
        influence = influence + view.by_row(np.outer([1, 0, 1, 0], values - value) / view.class_mass.sum())
    bias = dot(weights, own.biases)
    return InfluenceFunction(
        value, influence, view.smallest_class, view.typical_units, no_interval=because, bias=bias
    )


def estimate(view: LabelView, metric: Metric) -> Estimate:
    base, statistic = _base(metric), influence_function(view, metric)

    def as_one_label(found: Uncertainty) -> Interval | None:
        positives = float(view.support.sum())
        sizes = [view.n * len(view.classes) - positives, positives]
        return base.interval(replace(found, sizes=sizes, simple=False))

    def averaged(found: Uncertainty) -> Interval | None:
        """Near a bound the sample shows too little variance, which each label's own limits allow for."""
        weights, own = class_shares(view, _how(metric)), by_label(view, metric).estimates
        reach = [np.subtract(each.limits, each.point) if each.limits else (0, 0) for each in own]
        below, above = np.sqrt(((weights[:, None] * np.array(reach)) ** 2).sum(0)).tolist()
        wald, combined = wald_interval(found), (found.value - below, found.value + above)
        return Interval(spanning(combined, wald.limits if wald else combined), "by-label", found.se)

    return scores.with_limits(
        view, base, statistic, as_one_label if is_pooled(view, metric) else averaged, True
    )
