"""Findings about too few cases or clusters."""

from typing import Literal

from pydantic import Field

from reportgen.config import Config
from reportgen.judge.findings.rule import Raised, Rule
from reportgen.metrics import CountMetric, Form, Metric, Needs, Proportion, metric_named
from reportgen.results.document import Results
from reportgen.results.estimate import Basis
from reportgen.results.models import ModelResult
from reportgen.results.record import Record

FEW_CASES = 30
FEW_CLUSTERS = 50
FEW_EFFECTIVE_CLUSTERS = 25  # lower, since ordinary differences in size halve the number and do no harm


class ClassSize(Record):
    label: str = Field(alias="class")
    side: Literal["true", "predicted"]
    size: int
    clusters: int | None

    @property
    def units(self) -> int:
        return self.clusters or self.size


def _class_sizes(model: ModelResult, metric: Metric) -> list[ClassSize]:
    """List each class that occurs with the cases that it has, and those that it is given if they matter."""
    sides = {"true": "recall"}
    if metric.multiclass is Form.MACRO and isinstance(metric, CountMetric) and "flagged" in metric.margins:
        sides = (sides if "positives" in metric.margins else {}) | {"predicted": "precision"}
    return [
        ClassSize(label=label, side=side, size=basis.size, clusters=basis.units)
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
    if basis.units and (metric.pools_classes or (metric.needs is Needs.DECISIONS and not model.classes)):
        return basis.units
    if model.classes:
        sizes = [own.units for own in _class_sizes(model, metric)]
    else:
        bases = (model.metrics[name].detail for name in ("recall", "specificity"))
        sizes = [own.units or own.size for own in bases if own]
    return min(model.detail.clusters, basis.units or basis.size, *sizes)


class FewCases(Rule, code="few-cases", rank=110):
    omit_when_empty = ("clusters", "cause")
    raised_when = "A priority metric rests on fewer than 30 cases, or clusters."
    advice = "Quote the interval, or test more cases."
    is_catch = True

    sizes: dict[str, int]  # by metric
    clusters: dict[str, int] | None = None
    cause: ClassSize | None = None

    @classmethod
    def check(cls, model: ModelResult, config: Config) -> Raised:
        sizes, clusters, classes = {}, {}, []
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
            if not metric.pools_classes:
                classes += [own for own in _class_sizes(model, metric) if own.units < FEW_CASES]
        if sizes:
            smallest = min(classes, key=lambda own: own.units, default=None)
            yield "warning", cls(sizes=sizes, clusters=clusters or None, cause=smallest)

    @property
    def shared_clusters(self) -> int | None:
        """Give the number of clusters, if it is the same for several metrics."""
        counts = list((self.clusters or {}).values())
        return counts[0] if counts[1:] and len(set(counts)) == 1 else None

    def is_mostly_missed(self, model: ModelResult) -> bool:
        """Say whether the class is rarely predicted because its cases are shown to be missed."""
        if self.cause is None or self.cause.side != "predicted":
            return False
        return (model.classes[self.cause.label].metrics["recall"].high or 1) < 0.5

    def rests_like(self, model: ModelResult, name: str) -> str:
        """Name the rate whose denominator is the few cases that limit a metric of two classes."""
        metric, size = metric_named(name), self.sizes[name]
        if model.classes or (isinstance(metric, Proportion) and not model.at_prevalence):
            return name
        negatives, positives = model.detail.support.values()
        sizes = {"recall": positives, "specificity": negatives}
        if (c := model.counts) and isinstance(metric, CountMetric):
            sizes |= {"precision": c.tp + c.fp, "npv": c.tn + c.fn}
        return next((rate for rate, own in sizes.items() if own == size), name)

    def bears_on(self, results: Results, model: str | None) -> bool:
        """An interval allows for few cases, so only a pass on the estimate alone is in doubt."""
        judge = results.detail.settings.judge
        passed = (r for r in results.binding if r.model == model and r.outcome == "met")
        return any(r.metric in self.sizes and (r.detail.judge or judge) == "estimate" for r in passed)


class FewClusters(Rule, code="few-clusters", rank=120):
    raised_when = (
        "There are fewer than 50 clusters, or their sizes are so uneven that they count as under 25."
    )
    advice = "Test more clusters, of more even size."

    effective: int | None = None  # set if there are enough, but their sizes are very uneven

    @classmethod
    def check(cls, model: ModelResult, config: Config) -> Raised:
        if model.detail.clusters is not None and model.detail.clusters < FEW_CLUSTERS:
            yield "warning", cls()
        elif (effective := model.detail.effective_clusters) and effective < FEW_EFFECTIVE_CLUSTERS:
            yield "warning", cls(effective=effective)
