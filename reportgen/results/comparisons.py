"""Differences between models."""

import math
from collections.abc import Collection
from typing import Literal

from pydantic import Field

from reportgen.metrics import Better, Form, metric_named
from reportgen.results.estimate import Estimate
from reportgen.results.record import Record
from reportgen.stats.multiplicity import implied_p

# Tests that are corrected together. An appendix splits the named metrics into primary and secondary.
Family = Literal["named", "primary", "secondary", "unnamed", "parts"]
# Of a release's loss in a group: its scores have moved away from its risk, or towards it; it is not shown to
# exceed the other cases'; it goes with the cases of another group that has lost more; or it follows from the
# fall in a rate that a gate on this group judges.
Cause = Literal["misplaced", "mended", "general", "echo", "gated"]


class PairedTable(Record):
    """For a proportion on the same cases: which model counts each case in its numerator."""

    both: int
    only_model: int
    only_baseline: int
    neither: int


class ComparisonDetail(Record):
    omit_when_empty = ("low_if_gated", "corrected", "cause", "recalibrated")

    method: str | None = None  # of the interval
    test: str | None = None
    size: int = 0  # the cases that limit it, as for an estimate
    units: int | None = None  # the clusters among those cases, if there are any
    se: float | None = None
    table: PairedTable | None = None
    holm_p: float | None = None  # None when the difference is not tested
    family: Family | None = None
    tests: int | None = None  # how many holm_p is corrected for
    distance_p: float | None = None  # for a metric with an ideal value: that both are equally far from it
    exact_p: float | None = None  # McNemar's, when few cases changed
    undefined: str | None = None  # why there is no difference, or no interval
    too_few: bool = False  # a ranking metric on so few cases that its interval cannot be trusted
    apparent: bool = False
    baseline_value: float | None = None  # on the cases that are compared, which abstentions can narrow
    low_if_gated: float | None = None  # where a gate would widen a release's interval; -1 if too few to judge
    corrected: list["Comparison"] = []  # on each reading that allows for selectively missing labels
    cause: Cause | None = None
    recalibrated: bool = False  # each model's probabilities were first refitted to the outcomes


class Comparison(Record):
    model: str
    baseline: str
    metric: str
    difference: float | None = Field(description="The model's value minus the baseline's.")
    low: float | None
    high: float | None
    p_value: float | None = Field(description="Before Holm's correction; null where the method has no test.")
    detail: ComparisonDetail

    @property
    def is_tested(self) -> bool:
        return self.has_sound_interval and not self.detail.apparent and not self.is_disputed

    @property
    def limits(self) -> tuple[float, float] | None:
        return None if self.low is None or self.high is None else (self.low, self.high)

    @property
    def side(self) -> int:
        """The sign of the whole interval, or 0."""
        return ((self.low or 0) > 0) - ((self.high or 0) < 0) if self.has_sound_interval else 0

    @property
    def is_disputed(self) -> bool:
        """Say whether allowing for the missing labels changes what the interval shows."""
        return any(own.side != self.side for own in self.detail.corrected)

    @property
    def has_sound_interval(self) -> bool:
        return self.low is not None and not self.detail.too_few

    @property
    def gain(self) -> float:
        """How much better the model's estimate is than the baseline's; 0 where that is unknown."""
        metric, before = metric_named(self.metric), self.detail.baseline_value
        if self.difference is None:
            return 0.0
        if metric.better is not Better.NEARER:
            return float(metric.gain(0.0, self.difference))
        return 0.0 if before is None else float(metric.gain(before, before + self.difference))

    @property
    def gain_limits(self) -> tuple[float, float]:
        """Give the least and the most that the interval allows it to gain."""
        metric = metric_named(self.metric)
        if not self.is_tested or self.low is None or self.high is None or metric.better is Better.NEARER:
            return -math.inf, math.inf
        least, most = sorted(float(metric.gain(0.0, limit)) for limit in (self.low, self.high))
        return least, most

    def caused_by(self, cause: Cause | None) -> "Comparison":
        return self.model_copy(update={"detail": self.detail.model_copy(update={"cause": cause})})

    def reversed(self) -> "Comparison":
        """Give the baseline's value minus the model's."""
        table, before = self.detail.table, self.detail.baseline_value
        if table:
            table = table.model_copy(
                update={"only_model": table.only_baseline, "only_baseline": table.only_model}
            )
        detail = {
            "table": table,
            "corrected": [own.reversed() for own in self.detail.corrected],
            "baseline_value": None if before is None else round(before + (self.difference or 0), 14),
        }
        numbers = {"difference": self.difference, "low": self.high, "high": self.low}
        return self.model_copy(
            update={name: x and -x for name, x in numbers.items()}
            | {
                "model": self.baseline,
                "baseline": self.model,
                "detail": self.detail.model_copy(update=detail),
            }
        )

    def p_to_correct(self, confidence: float) -> float | None:
        """Return the raw p-value that neither model is better. An interval with no test implies one."""
        if not self.is_tested or self.difference is None or self.low is None or self.high is None:
            return None
        if self.detail.distance_p is not None:
            return self.detail.distance_p
        if self.p_value is not None:
            return self.p_value
        return implied_p(self.difference, self.low, self.high, confidence)


class DiscordantPairs(Record):
    """Cases whose answer changed from the baseline's."""

    mended: int  # wrong before, right now
    broken: int


class PartComparison(Record):
    """The differences within one slice or one class."""

    omit_when_empty = ("gated", "only_gated", "balances")

    column: str | None  # None for a class
    value: str
    comparisons: list[Comparison]
    gated: list[str] = []  # the metrics of the gates that name this group
    only_gated: bool = False  # nothing but such gates names the column
    balances: list[Comparison] = []  # F1, where a rate falls in a release and the config does not name it

    def watched(self, named: Collection[str]) -> list[Comparison]:
        """Return those in which a fall is looked for, given the metrics that groups are watched on."""
        if self.column is None:
            return [c for c in self.comparisons if metric_named(c.metric).multiclass is Form.MACRO]
        return [c for c in self.comparisons if c.metric in (*self.gated, *(() if self.only_gated else named))]


class BenefitChange(Record):
    """The model's net benefit minus the baseline's, when both treat from the same risk."""

    risk: float
    difference: Estimate


class Pair(Record):
    """Everything about one model against another."""

    omit_when_empty = ("high_grades", "only_threshold", "net_benefit", "both_answered")

    model: str
    baseline: str
    paired: bool
    comparisons: list[Comparison]  # at the stated prevalence, if there is one
    moves: dict[str, DiscordantPairs] = {}  # by true class; empty when unpaired or without decisions
    parts: list[PartComparison] = []  # only against the config's baseline
    high_grades: dict[str, Comparison] = {}  # likewise: the mean shortfall, from each high grade upwards
    only_threshold: bool = False  # the scores are the same, and the thresholds give other answers
    net_benefit: list[BenefitChange] = []  # in an appendix, against the baseline, at the observed prevalence
    both_answered: int | None = None  # the paired cases, if either model left some unanswered
