"""Any metric of any view, by the method that suits both."""

import math
from collections.abc import Iterable

from reportgen.config import Config
from reportgen.measure import reasons
from reportgen.measure.estimators import areas, confusion_matrix, probabilities, two_by_two
from reportgen.measure.estimators.influence import InfluenceFunction
from reportgen.measure.view import Undefined, View, remembered
from reportgen.metrics import CATALOGUE, CountMetric, Metric, Multiclass, Needs, metric_named
from reportgen.metrics.coverage import COVERAGE
from reportgen.metrics.decisions import COST, NET_BENEFIT
from reportgen.results.estimate import Estimate, Estimates


def with_named(names: Iterable[str], config: Config) -> list[Metric]:
    return [metric_named(name) for name in dict.fromkeys([*names, *config.named_metrics])]


def reported_metrics(config: Config, binary: bool) -> list[Metric]:
    usual = (m for m in CATALOGUE.values() if not m.on_request)
    return with_named((m.name for m in usual if binary or m.multiclass is not Multiclass.NONE), config)


def group_metrics(config: Config) -> list[Metric]:
    """Those measured in each slice and each fold."""
    return with_named(["recall", "specificity", "precision", "accuracy", "roc_auc"], config)


def require_applicable(view: View, metric: Metric) -> None:
    if metric is COVERAGE:  # a view holds only the answered cases, so see measure/coverage.py
        raise Undefined("it is not measured on these cases")
    if not view.binary and metric.multiclass is Multiclass.NONE:
        raise Undefined(reasons.ONLY_BINARY)
    if view.n == 0:
        raise Undefined(reasons.NO_CASES)
    if metric.needs is Needs.DECISIONS and view.predicted is None:
        raise Undefined(reasons.NO_THRESHOLD)
    if metric.needs is not Needs.DECISIONS and view.scores is None:
        raise Undefined(reasons.NO_SCORES)
    if metric.needs is Needs.PROBABILITIES and not view.probabilities:
        raise Undefined(reasons.NOT_PROBABILITIES)
    if metric is COST and math.isnan(view.costs.false_negative):
        raise Undefined(reasons.NO_COSTS)
    if metric is NET_BENEFIT and math.isnan(view.costs.risk):
        raise Undefined(reasons.NO_RISK)


@remembered
def estimate(view: View, metric: Metric) -> Estimate:
    try:
        require_applicable(view, metric)
        if isinstance(metric, CountMetric):
            return (
                two_by_two.estimate(view, metric) if view.binary else confusion_matrix.estimate(view, metric)
            )
        return (
            areas.estimate(view, metric)
            if metric.needs is Needs.SCORES
            else probabilities.estimate(view, metric)
        )
    except Undefined as reason:
        return Estimate.missing(str(reason))


def linearise(view: View, metric: Metric) -> InfluenceFunction:
    """Raises Undefined where `estimate` would give no value."""
    require_applicable(view, metric)
    if isinstance(metric, CountMetric):
        return two_by_two.linearise(view, metric) if view.binary else confusion_matrix.linearise(view, metric)
    return (
        areas.linearise(view, metric)
        if metric.needs is Needs.SCORES
        else probabilities.linearise(view, metric)
    )


def estimates(view: View, metrics: Iterable[Metric]) -> Estimates:
    return {metric.name: estimate(view, metric) for metric in metrics}


def estimates_in_use(view: View, metrics: Iterable[Metric]) -> Estimates:
    return {metric.name: estimate(view.in_use(metric), metric) for metric in metrics}
