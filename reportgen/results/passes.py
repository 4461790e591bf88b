"""What the review measures from the models' outputs alone."""

from dataclasses import dataclass, field
from typing import Literal

from reportgen.results.comparisons import Comparison, DiscordantPairs
from reportgen.results.estimate import Estimate
from reportgen.results.models import OutcomeCounts
from reportgen.results.record import Record


class OperatingPoint(Record):
    """What one set of answers finds and raises. The counts are unweighted, and the rates weighted."""

    counts: OutcomeCounts
    recall: float
    specificity: float
    flagged: float  # the share of all cases, at the stated prevalence if there is one


class OtherThreshold(Record):
    """The nearest threshold at which every requirement on a model's answers holds."""

    value: float
    then: OperatingPoint
    now: OperatingPoint | None  # None when the model makes no decisions

    @property
    def more_false_alarms(self) -> int:
        return max(self.then.counts.fp - self.now.counts.fp, 0) if self.now else 0

    @property
    def more_misses(self) -> int:
        return max(self.then.counts.fn - self.now.counts.fn, 0) if self.now else 0


class MatchedThreshold(Record):
    """A model and its rival, once the threshold of one is moved to make them flag alike."""

    moved: str  # the rival, unless it has no scores
    value: float
    equal_in: Literal["recall", "specificity"]  # the rate that the model gave up for its gain
    own: OperatingPoint
    rival: OperatingPoint
    remaining: Comparison  # on the lead metric, the model minus its rival
    interpolated: float | None = None  # the gain at an equal rate, where tied scores jump over it

    @property
    def keeps_rate(self) -> bool:
        """Say whether the one that was moved has at least the other's value of `equal_in`."""
        lead: float = getattr(self.own, self.equal_in) - getattr(self.rival, self.equal_in)
        return (lead if self.moved == self.remaining.model else -lead) >= -1e-12

    @property
    def gain_left(self) -> float:
        return self.remaining.gain if self.interpolated is None else self.interpolated


class LevelledBaseline(Record):
    """A `max_drop` gate that is not met once the baseline's threshold is moved to flag as many cases."""

    value: float  # that threshold
    gain: float  # the baseline's, from the move
    remaining: Comparison  # the model minus the moved baseline
    max_drop: float

    @property
    def is_ahead(self) -> bool:
        """Whether the baseline then leads by more than the gate allows, or by more than chance."""
        left = self.remaining
        is_shown = left.low is not None and left.high is not None and not left.low <= 0 <= left.high
        return -left.gain > self.max_drop or (left.gain < 0 and is_shown)


class CommonClasses(Record):
    """A model against its baseline, on the cases of the classes that both predict."""

    added: list[str]  # the model predicts them, and the baseline never does
    dropped: list[str]
    accuracy: Comparison
    moves: DiscordantPairs | None  # None when the two have different cases


class Relabelling(Record):
    """A renaming of a model's answers that removes most of the errors in the classes that it touches."""

    meant: dict[str, str]  # the class that each answer seems to stand for, the commonest first
    shift: int | None = None  # if every answer is this many places from its class
    mended: int
    broken: int
    accuracy: Estimate  # after the renaming

    @property
    def swapped(self) -> list[str]:
        """The two answers, if it only exchanges them."""
        is_swap = len(self.meant) == 2 and self.meant.keys() == set(self.meant.values())
        return sorted(self.meant) if is_swap else []


class Agreement(Record):
    """Two models whose outputs are the same."""

    models: tuple[str, str]
    # `counts`: on separate samples, where answers cannot be paired.
    same: Literal["scores", "answers", "counts"]
    scores_differ: bool
    cases: int
    mistakes: int | None


class SelfFit(Record):
    """Probabilities that solve the equations of a fit to these very cases."""

    method: Literal["logistic", "isotonic"]
    levels: int  # distinct probabilities


class LabelCliff(Record):
    """The positives stop dead at a model's threshold."""

    cleared: int


@dataclass(frozen=True)
class OutputReview:
    """Each mapping is by model, and holds only those of which there is something to say."""

    other_thresholds: dict[str, OtherThreshold] = field(default_factory=dict)
    common_classes: dict[str, CommonClasses] = field(default_factory=dict)
    relabellings: dict[str, Relabelling] = field(default_factory=dict)
    misplaced_columns: list[str] = field(default_factory=list)  # below chance, and not for being reversed
    unequal_passes: dict[str, LevelledBaseline] = field(default_factory=dict)
    self_fits: dict[str, SelfFit] = field(default_factory=dict)
    label_cliffs: dict[str, LabelCliff] = field(default_factory=dict)
    matched_thresholds: list[MatchedThreshold] = field(default_factory=list)
    agreements: list[Agreement] = field(default_factory=list)
