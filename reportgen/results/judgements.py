"""What is concluded from the numbers: requirements, findings and the choice among models."""

from collections.abc import Iterable
from typing import Any, Literal, get_args

from pydantic import Field

from reportgen.results.comparisons import Comparison
from reportgen.results.estimate import Estimate
from reportgen.results.record import Record

Outcome = Literal["not_met", "inconclusive", "met"]
Severity = Literal["critical", "warning", "note"]
WORST_FIRST: tuple[Outcome, ...] = get_args(Outcome)
GRAVEST_FIRST: tuple[Severity, ...] = get_args(Severity)
Doubt = Literal["undefined", "no_interval", "apparent", "too_few", "straddles"]


def worst(outcomes: Iterable[Outcome]) -> Outcome | None:
    return min(outcomes, key=WORST_FIRST.index, default=None)


def shows_difference(comparison: Comparison, confidence: float, corrected_p: float | None) -> bool:
    """The interval leaves out zero and, where there is a test, it survives correction."""
    low, high = comparison.low, comparison.high
    if low is None or high is None or comparison.detail.too_few or comparison.detail.apparent:
        return False
    return not low <= 0 <= high and (corrected_p is None or corrected_p < 1 - confidence)


class CasesNeeded(Record):
    """The test that would settle a requirement four times in five, were the estimate the truth."""

    size: int  # of the cases that the metric rests on
    more: int
    cases: int  # all cases, at today's mix
    more_cases: int
    outcome: Outcome


class RequirementDetail(Record):
    estimate: Estimate
    comparison: Comparison | None = None  # for max_drop
    doubt: Doubt | None = None  # why it is inconclusive
    needed: CasesNeeded | None = None
    narrowly: bool = False  # met, but not with one more mistake
    judge: Literal["interval", "estimate"] | None = None  # where it has its own


class Group(Record):
    column: str
    value: str


class JudgedRequirement(Record):
    omit_when_empty = ("max_drop", "between", "class", "slice")

    model: str
    metric: str
    target: float | None = Field(description="Null when the limit is `between` or `max_drop`.")
    max_drop: float | None = None
    between: tuple[float, float] | None = None
    label: str | None = Field(None, alias="class")
    slice: Group | None = Field(None, description="The group, for `in_each`.")
    outcome: Outcome
    detail: RequirementDetail


class Finding(Record):
    code: str
    severity: Severity
    model: str | None = Field(description="Null for a finding about the data.")
    detail: dict[str, Any] = {}


class Choice(Record):
    """Which model a priority picks."""

    priority: str
    remaining: list[str]  # not shown to be worse than another; one is a winner
    beaten: dict[str, Comparison]  # for each other model, the comparison that it lost
    undecided: list[str]  # metrics that were tried and separated no models


class Shift(Record):
    """A slice or class in which a model did worse than the baseline."""

    column: str | None
    value: str
    comparison: Comparison
    shown: bool  # beyond chance, allowing for the number of groups
