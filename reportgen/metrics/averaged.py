"""Averages over the classes other than the macro one, which is the plain metric."""

from dataclasses import dataclass, fields, replace
from typing import Any, Literal

import numpy as np

from reportgen.metrics.decisions import ACCURACY, RECALL
from reportgen.metrics.kinds import NO_COSTS, CountMetric, Counts, Form, Metric, Needs
from reportgen.stats.arrays import Numbers

Averaging = Literal["micro", "weighted"]
HOW = {
    "micro": ("pooled over the classes", "every answer counts the same, whatever its class"),
    "weighted": ("averaged by the classes' sizes", "a class matters in proportion to its {cases}"),
}


@dataclass(frozen=True, kw_only=True)
class Averaged(Metric):
    """A metric of one class against the rest, taken over all the classes.

    `micro` pools the classes' answers and measures once. `weighted` gives each class its number of cases.
    """

    base: Metric
    how: Averaging

    @property
    def is_accuracy(self) -> bool:
        """Whether it is the same number as accuracy, where each case has one class."""
        if self.how == "weighted":
            return self.base is RECALL
        return isinstance(self.base, CountMetric) and self.base.micro_is_accuracy


@dataclass(frozen=True, kw_only=True)
class AveragedCounts(CountMetric):
    """An average over the classes, as a function of the confusion matrix."""

    weighted_of: CountMetric | None


def averaged(base: Metric, how: Averaging) -> Averaged:
    taken, leads_when = HOW[how]
    own: dict[str, Any] = {
        "name": f"{how}_{base.name}",
        "word": f"{how} {base.word}",
        "aliases": {},
        "also_called": None,
        "follows_prevalence": True,
        "multiclass": Form.WHOLE,
        "fewest_classes": 3,
        "averages_by_size": True,
        "instead_nightly": None if base.needs is Needs.DECISIONS else base.name,
        "multiclass_question": None,
        "question": f"What is {base.word}, {taken}?",
        "leads_when": leads_when,
        "blind_spot": "The common classes decide it, so a rare one can fail unseen.",
        "read_with": base.name,
        "formula": f"{base.formula}, {taken}",
        "on_request": True,
    }
    inherited = {field.name: getattr(base, field.name) for field in fields(Metric)}
    return Averaged(**(inherited | own), base=base, how=how)


def unaveraged(metric: Metric) -> Metric:
    """Return the metric of one class that lies behind a micro or weighted average, or else this one."""
    return metric.base if isinstance(metric, Averaged) else metric


def on_one_table(metric: Averaged, classes: int) -> Metric:
    """Return what measures an average where each case has one class, under the average's own name.

    An average of the counts is then a function of the confusion matrix, with the classes' shares inside it.
    Only the first `classes` are pooled, since the table may have a last column for unlisted answers.
    """
    base = metric.base
    if not isinstance(base, CountMetric):
        return metric
    own = {field.name: getattr(metric, field.name) for field in fields(Metric)}
    if metric.is_accuracy:
        return replace(ACCURACY, **own)

    def pooled(c: Counts) -> tuple[Numbers, Numbers]:
        cells = np.broadcast_arrays(c.tp, c.fp, c.fn, c.tn)
        return base.fraction(Counts(*(cell[..., :classes].sum(-1) for cell in cells)), NO_COSTS)

    def weighted(c: Counts) -> tuple[Numbers, Numbers]:
        return times_class_size(base, c).sum(-1), c.positives.sum(-1)

    return AveragedCounts(
        **own,
        fraction=base.fraction,
        table_fraction=pooled if metric.how == "micro" else weighted,
        margins=("n",) if metric.how == "micro" else base.margins,
        weighted_of=base if metric.how == "weighted" else None,
    )


def times_class_size(metric: CountMetric, counts: Counts) -> Numbers:
    """Return each class's term in a weighted average. A class without cases adds nothing."""
    return np.where(np.real(counts.positives) > 0, counts.positives * metric(counts), 0)
