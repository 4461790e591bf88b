"""Findings about too few cases or clusters."""

from reportgen.config import Config
from reportgen.judge.findings.rule import Raised, Rule
from reportgen.metrics import CountMetric, Metric, Multiclass, Needs, metric_named
from reportgen.metrics.decisions import ACCURACY
from reportgen.results.estimate import Basis
from reportgen.results.models import ModelResult

FEW_CASES = 30
FEW_CLUSTERS = 50


def _class_limits(model: ModelResult, metric: Metric) -> list[tuple[str, str, Basis]]:
    """List each class that occurs with the cases that it has, and those that it is given if they matter."""
    sides = {"true": "recall"}
    if (
        metric.multiclass is Multiclass.MACRO
        and isinstance(metric, CountMetric)
        and "flagged" in metric.margins
    ):
        sides = (sides if "positives" in metric.margins else {}) | {"predicted": "precision"}
    return [
        (label, side, basis)
        for label, own in model.classes.items()
        if model.detail.support[label]
        for side, name in sides.items()
        if (basis := own.metrics[name].detail or _counted(model, label, side))
    ]


def _counted(model: ModelResult, label: str, side: str) -> Basis | None:
    return Basis(size=model.detail.support[label]) if side == "true" else None


def _clusters(model: ModelResult, metric: Metric, basis: Basis) -> int | None:
    """Count the clusters that a metric rests on. One of the scores needs every class."""
    if model.detail.clusters is None:
        return None
    if metric.needs is Needs.DECISIONS and basis.units and (metric is ACCURACY or not model.classes):
        return basis.units
    if model.classes:
        bases = [own for _, _, own in _class_limits(model, metric)]
    else:
        bases = [own for name in ("recall", "specificity") if (own := model.metrics[name].detail)]
    return min(model.detail.clusters, *(own.units or own.size for own in [basis, *bases]))


def _few_cases(model: ModelResult, config: Config) -> Raised:
    sizes, clusters, limits = {}, {}, []
    for name in config.ordering.metrics:
        metric, estimate = metric_named(name), model.in_use[name]
        if estimate.detail is None or estimate.undefined:
            continue
        units = _clusters(model, metric, estimate.detail)
        if (units or estimate.detail.size) >= FEW_CASES:
            continue
        sizes[name] = estimate.detail.size
        if units:
            clusters[name] = units
        if metric is not ACCURACY:
            limits += _class_limits(model, metric)
    facts: dict[str, object] = {"sizes": sizes} | ({"clusters": clusters} if clusters else {})
    if limits:
        label, side, basis = min(limits, key=lambda own: own[2].units or own[2].size)
        if (basis.units or basis.size) < FEW_CASES:
            facts["cause"] = {"class": label, "side": side, "size": basis.size, "clusters": basis.units}
    if sizes:
        yield "warning", facts


def _few_clusters(model: ModelResult, _: Config) -> Raised:
    if model.detail.clusters is not None and model.detail.clusters < FEW_CLUSTERS:
        yield "warning", {}


RULES = {
    "few-cases": Rule(
        "A priority metric rests on fewer than 30 cases, or clusters.",
        "Quote the interval, or test more cases.",
        _few_cases,
    ),
    "few-clusters": Rule(
        "There are fewer than 50 clusters.",
        "Treat the intervals as too narrow, or test more clusters.",
        _few_clusters,
    ),
}
