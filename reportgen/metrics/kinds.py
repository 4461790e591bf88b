"""What the catalogue records about a metric."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Literal

from reportgen.metrics.intervals import Interval, Uncertainty, wald_interval
from reportgen.stats.arrays import Bools, Floats, Ints, Numbers, divide
from reportgen.stats.operating_points import Cut, Rate
from reportgen.stats.ranking import Ranking
from reportgen.stats.scored import Scored, Statistic

Margin = Literal["positives", "negatives", "flagged", "cleared", "n"]
Price = Literal["costs", "risk"]


class Undefined(Exception):
    """A metric has no value here. The message completes "undefined because ..."."""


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

    def gives(self, price: Price) -> bool:
        return not math.isnan({"costs": self.false_negative, "risk": self.risk}[price])


NO_COSTS = Costs()


class Better(Enum):
    HIGHER = auto()
    LOWER = auto()
    NEARER = auto()  # to the metric's ideal
    NEITHER = auto()  # it describes a model, and cannot rank one


class Needs(Enum):
    DECISIONS = auto()
    SCORES = auto()
    PROBABILITIES = auto()


class Form(Enum):
    """How a metric is taken over a task's classes."""

    MACRO = auto()  # each class against the rest, averaged over the classes in the truth
    WHOLE = auto()  # on all the classes at once
    NONE = auto()  # it does not apply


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
    decimals: int | None = None  # to print, where the bounds do not suggest the right number
    shrinks_with_prevalence: bool = False  # so that the usual decimals could leave a single digit
    follows_prevalence: bool = False
    # What a score metric gives one constant score: a number, or a function of the classes' shares.
    no_skill: float | Callable[[Floats], float] | None = None
    priced_by: Price | None = None  # the part of Costs that it needs
    counts_unanswered: bool = False  # it rests on all cases, where other metrics leave out the unanswered
    needs_order: bool = False  # it measures distances between grades, so only an ordinal task has it
    multiclass: Form = Form.MACRO
    of_each_class: bool = False  # each of several classes has a value of its own, though it is not averaged
    fewest_classes: int = 2
    averages_by_size: bool = False  # it is a micro or weighted average
    instead_nightly: str | None = None  # the nearest metric that nights can be pooled in, if not in this one
    question: str
    multiclass_question: str | None = None
    leads_when: str  # completes "It is the right lead when ..."
    blind_spot: str
    read_with: str
    formula: str
    on_request: bool = False  # it joins a report only when the config names it

    def gain(self, before: Numbers, after: Numbers) -> Numbers:
        """Return how much better `after` is than `before`, which is negative when it is worse."""
        if self.better is Better.NEITHER:
            return 0.0 * (after - before)
        if self.better is Better.NEARER:
            return abs(before - self.ideal) - abs(after - self.ideal)
        return after - before if self.better is Better.HIGHER else before - after

    @property
    def is_share_of_cases(self) -> bool:
        """Whether it counts cases whatever their class, as accuracy does, so that no class limits it."""
        return isinstance(self, Proportion | ScoreShare) and self.credit is not None

    @property
    def pools_classes(self) -> bool:
        """Whether it gives each case the same say, so that a rare class does not make it uncertain."""
        return self.is_share_of_cases or self.averages_by_size or self.needs_order


@dataclass(frozen=True, kw_only=True)
class CountMetric(Metric):
    """A quotient of the four outcomes. Undefined is NaN, never zero."""

    fraction: Callable[[Counts, Costs], tuple[Numbers, Numbers]]
    # The fraction for a whole multiclass table, from each class's Counts along the last axis.
    table_fraction: Callable[[Counts], tuple[Numbers, Numbers]] | None = None
    # The totals that it rests on. The smallest limits it, and an empty one explains why it is undefined.
    margins: tuple[Margin, ...] = ("positives", "negatives")
    macro_of: "CountMetric | None" = None  # with several classes, it is this metric's macro average
    micro_is_accuracy: bool = False
    maximizable: bool = False  # a threshold rule may maximise it

    def __call__(self, counts: Counts, costs: Costs = NO_COSTS) -> Numbers:
        return divide(*self.fraction(counts, costs))


@dataclass(frozen=True, kw_only=True)
class Proportion(CountMetric):
    """So many cases out of so many: it has an exact interval and "45 of 50" wording."""

    percent: bool = True
    among: str  # what the denominator counts
    # For a share of all the cases: which of them count, given their true and predicted classes.
    credit: Callable[[Ints, Ints], Bools] | None = None


@dataclass(frozen=True, kw_only=True)
class LikelihoodRatio(CountMetric):
    """The positives' share of one answer over the negatives' share of it."""

    bounds: tuple[float, float] = (0.0, math.inf)
    multiclass: Form = Form.NONE
    answers: Callable[[Counts], tuple[Numbers, Numbers]]  # positives and negatives given that answer


@dataclass(frozen=True, kw_only=True)
class PredictiveValue(Proportion):
    """The share of one answer that is right. At a stated prevalence, it follows from a likelihood ratio."""

    ratio: LikelihoodRatio


@dataclass(frozen=True, kw_only=True)
class ScoreMetric(Metric):
    """A statistic of the scores. If it needs only their order, it is taken within each fold and averaged."""

    needs: Needs = Needs.SCORES
    statistic: Callable[[Scored], Statistic]  # it may raise Undefined
    interval: Callable[[Uncertainty], Interval | None] = wald_interval  # None: the cases show no spread
    model_based: bool = False  # for independent cases the interval rests on a model, so one case will do
    skewed_as: Form | None = None  # the form in which a few bad cases dominate it
    bias: Callable[[Ranking], float] | None = None  # on few cases; averaging does not shrink it
    fewest_negatives: float = 0  # with fewer ranked together, it has no interval
    fewest_positives: float = 0
    # If it is a share of some of the cases, on a scale between its bounds: each row's part in those cases.
    denominator: Callable[[Scored], Floats] | None = None
    fewest_positives_per_fold: int = 0  # with fewer, the folds are pooled
    test: str | None = None  # the name of its own test of a difference, for two classes and independent cases
    mean_of_cases: bool = False  # so it has a value on one class, and the mean of the nights is exact
    needs_both_classes: bool = True  # unless it is a mean of cases
    noise_bias: float = 0.0  # for a distance: the most that noise raises it by, in standard errors
    pools_by_rank_sums: bool = False  # over nights; see stats/pooled_auc.py


@dataclass(frozen=True, kw_only=True)
class ScoreShare(ScoreMetric):
    """The share of all the cases that the scores get right, with a proportion's interval."""

    percent: bool = True
    mean_of_cases: bool = True
    among: str = "{cases}"
    credit: Callable[[Scored], Floats]  # each row's, from 0 to 1
    earns: str  # completes "The model ... 45 of 50 cases"


@dataclass(frozen=True, kw_only=True)
class PointMetric(ScoreMetric):
    """A rate at a threshold that it sets itself. Like any threshold, that is one for all the folds."""

    rate: Rate
    cut: Callable[[Scored], Cut]
    top: float | None = None  # the length of its list, if it has one: a number of cases, or under 1 a share


def list_length(metric: Metric) -> int | None:
    """Return the K of a top-K metric, whose meaning changes with the number of cases."""
    return int(metric.top) if isinstance(metric, PointMetric) and metric.top and metric.top >= 1 else None


@dataclass(frozen=True, kw_only=True)
class Family:
    """Metrics that differ in one argument."""

    spellings: tuple[str, ...]  # each has {} for the argument, as in "name@key={}"
    between: tuple[float, float]  # the argument lies strictly between these
    build: Callable[[float], Metric | None]  # None for an argument that it does not take
    takes: str | None = None  # says what the argument is, where `between` does not


def weighs_both_mistakes(metric: Metric) -> bool:
    """Say whether a metric sets misses against false alarms, as F1, MCC and a cost do."""
    is_count = isinstance(metric, CountMetric) and not isinstance(metric, Proportion | LikelihoodRatio)
    return is_count and metric.better in (Better.HIGHER, Better.LOWER)
