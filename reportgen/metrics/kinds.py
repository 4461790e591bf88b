"""What the catalogue records about a metric."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Literal

from reportgen.stats.arrays import Numbers, divide

Margin = Literal["positives", "negatives", "flagged", "cleared", "n"]


@dataclass(frozen=True)
class Counts:
    """The four outcomes. Each may be an array, so one formula serves estimates, sweeps and draws.

    Give floats: products of large integer counts overflow.
    """

    tp: Numbers
    fp: Numbers
    fn: Numbers
    tn: Numbers

    @property
    def positives(self) -> Numbers:
        return self.tp + self.fn

    @property
    def negatives(self) -> Numbers:
        return self.fp + self.tn

    @property
    def flagged(self) -> Numbers:
        return self.tp + self.fp

    @property
    def cleared(self) -> Numbers:
        return self.fn + self.tn

    @property
    def n(self) -> Numbers:
        return self.positives + self.negatives


@dataclass(frozen=True)
class Costs:
    """What mistakes cost, for the metrics that price them. NaN where nothing says."""

    false_negative: float = math.nan
    false_positive: float = math.nan
    risk: float = math.nan  # the probability at which flagging starts to pay


NO_COSTS = Costs()


class Better(Enum):
    HIGHER = auto()
    LOWER = auto()
    NEARER = auto()  # to the metric's ideal


class Needs(Enum):
    DECISIONS = auto()
    SCORES = auto()
    PROBABILITIES = auto()


class Multiclass(Enum):
    MACRO = auto()  # each class against the rest, averaged over the classes in the truth
    WHOLE = auto()  # has a form for the whole table
    NONE = auto()


@dataclass(frozen=True, kw_only=True)
class Metric:
    """Tables, gates, prose and reference docs all read this record.

    Texts may hold {case}, {cases}, {positive}, {positives}, {negative} and {negatives}.
    """

    name: str
    word: str  # as written inside a sentence
    aliases: Mapping[str, str] = field(default_factory=dict)  # config spelling -> word
    also_called: str | None = None
    needs: Needs = Needs.DECISIONS
    better: Better = Better.HIGHER
    ideal: float = 1.0
    bounds: tuple[float, float] = (0.0, 1.0)
    percent: bool = False
    follows_prevalence: bool = False
    multiclass: Multiclass = Multiclass.MACRO
    question: str
    multiclass_question: str | None = None
    leads_when: str  # completes "It is the right lead when ..."
    blind_spot: str
    read_with: str
    formula: str
    on_request: bool = False  # it joins a report only when the config names it

    def gain(self, before: Numbers, after: Numbers) -> Numbers:
        """How much better `after` is than `before`; negative when it is worse."""
        if self.better is Better.NEARER:
            return abs(before - self.ideal) - abs(after - self.ideal)
        return after - before if self.better is Better.HIGHER else before - after


@dataclass(frozen=True, kw_only=True)
class CountMetric(Metric):
    """A quotient of the four outcomes. Undefined is NaN, never zero."""

    fraction: Callable[[Counts, Costs], tuple[Numbers, Numbers]]
    # The fraction for a whole multiclass table, from each class's Counts along the last axis.
    table_fraction: Callable[[Counts], tuple[Numbers, Numbers]] | None = None
    # The totals that it rests on. The smallest limits it, and an empty one explains why it is undefined.
    margins: tuple[Margin, ...] = ("positives", "negatives")

    def __call__(self, counts: Counts, costs: Costs = NO_COSTS) -> Numbers:
        return divide(*self.fraction(counts, costs))


@dataclass(frozen=True, kw_only=True)
class Proportion(CountMetric):
    """So many cases out of so many: it has an exact interval and "45 of 50" wording."""

    percent: bool = True
    among: str  # what the denominator counts


@dataclass(frozen=True, kw_only=True)
class LikelihoodRatio(CountMetric):
    """The positives' share of one answer over the negatives' share of it."""

    bounds: tuple[float, float] = (0.0, math.inf)
    multiclass: Multiclass = Multiclass.NONE
    answers: Callable[[Counts], tuple[Numbers, Numbers]]  # positives and negatives given that answer
