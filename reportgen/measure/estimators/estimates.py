"""Any metric of any view, by the method that suits both."""

from collections.abc import Iterable
from typing import Any, Protocol, cast

from reportgen.measure import reasons
from reportgen.measure.estimators import (
    confusion_matrix,
    grades,
    own_prices,
    score_averages,
    score_shares,
    scores,
    sized_averages,
    two_by_two,
)
from reportgen.measure.estimators.influence import InfluenceFunction
from reportgen.measure.multilabel import counts as label_counts
from reportgen.measure.multilabel import scores as label_scores
from reportgen.measure.view import View, remembered
from reportgen.metrics import Averaged, CountMetric, Form, Metric, Needs, ScoreMetric, ScoreShare, Undefined
from reportgen.results.estimate import Estimate, Estimates


class Estimator(Protocol):
    """A module that measures one kind of metric."""

    def estimate(self, view: View, metric: Any) -> Estimate: ...
    def influence_function(self, view: View, metric: Any) -> InfluenceFunction: ...


def _estimator(view: View, metric: Metric) -> Estimator:
    if metric.counts_unanswered:  # a view holds only the answered cases, so see missing/coverage.py
        raise Undefined("it is not measured on these cases")
    if view.task.form_of(metric) is Form.NONE and metric.of_each_class:
        raise Undefined(reasons.ONLY_BY_CLASS)
    if view.task.form_of(metric) is Form.NONE:
        raise Undefined(reasons.ONLY_ORDINAL if metric.needs_order else reasons.ONLY_BINARY)
    if len(view.classes) < metric.fewest_classes and not view.task.has_label_sets:
        raise Undefined(f"it needs {metric.fewest_classes:,} classes or more")
    if view.n == 0:
        raise Undefined(reasons.NO_CASES)
    if not view.supplies(metric):
        raise Undefined(reasons.lacking(view, metric))
    if view.prices_each_case(metric):
        return own_prices
    if metric.priced_by and not view.costs.gives(metric.priced_by):
        raise Undefined(reasons.UNPRICED[metric.priced_by] if view.price is None else reasons.NO_ONE_PRICE)
    if view.task.has_label_sets:
        return cast(Estimator, label_counts if metric.needs is Needs.DECISIONS else label_scores)
    if metric.needs_order:
        return grades
    if isinstance(metric, CountMetric):
        return two_by_two if view.task.has_positive_class else confusion_matrix
    if isinstance(metric, Averaged):
        return sized_averages
    if isinstance(metric, ScoreShare):
        return score_shares
    if isinstance(metric, ScoreMetric):
        return score_averages if score_averages.is_averaged(view, metric) else scores
    raise TypeError(f"nothing measures {metric.name}, which is neither a CountMetric nor a ScoreMetric")


@remembered
def estimate(view: View, metric: Metric) -> Estimate:
    metric = view.task.equivalent(metric)
    try:
        return _estimator(view, metric).estimate(view, metric)
    except Undefined as reason:
        return Estimate.missing(str(reason))


def point_estimate(view: View, metric: Metric) -> Estimate:
    """Give the value and its basis, and spare the draws that only a multiclass interval needs."""
    metric = view.task.equivalent(metric)
    try:
        if _estimator(view, metric) is confusion_matrix and isinstance(metric, CountMetric):
            return confusion_matrix.without_interval(view, metric)
    except Undefined as reason:
        return Estimate.missing(str(reason))
    return estimate(view, metric)


def influence_function(view: View, metric: Metric) -> InfluenceFunction:
    """Raise Undefined where `estimate` would give no value."""
    metric = view.task.equivalent(metric)
    return _estimator(view, metric).influence_function(view, metric)


def noise_bias(view: View, metric: Metric) -> float:
    """Return the most that noise is expected to have raised a distance by; 0 for any other metric."""
    if not isinstance(metric, ScoreMetric) or not metric.noise_bias:
        return 0.0
    basis = estimate(view, metric).detail
    return metric.noise_bias * (basis.se or 0.0) if basis else 0.0


def estimates(view: View, metrics: Iterable[Metric]) -> Estimates:
    return {metric.name: estimate(view, metric) for metric in metrics}


def estimates_in_use(view: View, metrics: Iterable[Metric]) -> Estimates:
    return {metric.name: estimate(view.in_use(metric), metric) for metric in metrics}
