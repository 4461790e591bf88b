"""What is known of the cases that a model's metrics leave out. All of it is private."""

from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from reportgen.results.comparisons import Comparison
from reportgen.results.estimate import Estimate, Estimates
from reportgen.results.record import Record

CountedAs = Literal["mistakes", "right"]
AllAs = Literal["negative", "positive"] | None
NOTABLE_SKEW = 0.05


class Abstentions(Record):
    omit_when_empty = ("unscored", "has_own_target", "could_be_worse")

    by_class: dict[str, int]  # unanswered cases, by their true class
    share: Estimates  # by class
    as_errors: Estimates  # an appendix's targets, recall, specificity and accuracy, if each is a mistake
    absent: int = 0  # those among them with no row or an empty cell
    unscored: int = 0  # the absent ones that no model scored, which the flow of cases has already excluded
    has_own_target: bool = False  # coverage is required, so they do not count against the other targets
    could_be_worse: list[str] = Field(default_factory=list)  # those of `as_errors` that are no worst case

    @property
    def in_sample(self) -> int:
        """Count those that the flow of cases kept. They narrow a comparison with another model."""
        return sum(self.by_class.values()) - self.unscored

    @property
    def commonest_class(self) -> str:
        return max(reversed(self.by_class), key=self.by_class.__getitem__)


class Reading(Record):
    """A requirement's figure once the cases that were left out, or that repeat, are allowed for."""

    omit_when_empty = ("repeats", "column", "all_as")

    estimate: Estimate | None = None
    comparison: Comparison | None = None  # for max_drop
    unanswered: int = 0  # the model's
    counted_as: CountedAs = "mistakes"
    all_as: AllAs = None  # the unanswered, in place of `counted_as`
    baseline_absent: int = 0  # cases that the baseline never scored, counted as right for it
    unlabelled: int = 0  # the labelled cases are weighted up to stand for them
    unverified: int = 0  # those among them that no labelled case can stand for
    # Copied rows count once; the rest cluster.
    repeats: Literal["subjects", "sites", "episodes", "rows"] | None = None
    column: str | None = None  # the subjects', if they have a whole column to themselves

    @property
    def is_reweighted(self) -> bool:
        return self.unverified < self.unlabelled

    @property
    def is_of_labels_alone(self) -> bool:
        return bool(self.unlabelled) and not (self.unanswered or self.baseline_absent)


class Imbalance(Record):
    """One kind of case is shown to be left out more often than the rest."""

    omit_when_empty = ("of_rows",)

    among: Literal["class", "answer", "low_scores", "high_scores"]
    label: str | None
    lost: int
    size: int
    other_lost: int
    other_size: int
    of_rows: bool = False  # it counts the rows that aggregated cases were made from

    @property
    def gap(self) -> float:
        return self.lost / self.size - self.other_lost / self.other_size

    @property
    def skews_labelled(self) -> bool:
        """Say whether that kind is notably rarer among the cases that are kept, however few those are."""
        return self.gap >= NOTABLE_SKEW * (1 - self.other_lost / self.other_size) - 1e-9


# A requirement's place in the config, and its class or its group's value.
Scope = tuple[int, str | None]


@dataclass(frozen=True)
class LeftOut:
    """What one model's metrics leave out, and whether that could matter."""

    unanswered: dict[str, int]  # by true class, however the answer is missing
    answers_missing: Imbalance | None
    labels_missing: Imbalance | None
    readings: dict[Scope, list[Reading]]
    corrected: Estimates  # the first priorities, allowing for labels that are missing selectively
