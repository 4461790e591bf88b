"""What is concluded from the numbers: requirements and findings."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, Self, get_args

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from reportgen.results.comparisons import Comparison
from reportgen.results.estimate import Estimate
from reportgen.results.exclusions import Reading
from reportgen.results.groups import GroupGap, Pool
from reportgen.results.record import Record

Outcome = Literal["not_met", "inconclusive", "met"]
Severity = Literal["critical", "warning", "note"]
WORST_FIRST: tuple[Outcome, ...] = get_args(Outcome)
GRAVEST_FIRST: tuple[Severity, ...] = get_args(Severity)
Tone = Literal["red", "amber", "green", "plain"]
Doubt = Literal["undefined", "no_interval", "apparent", "too_few", "straddles", "selective", "repeated"]


def worst(outcomes: Iterable[Outcome]) -> Outcome | None:
    return min(outcomes, key=WORST_FIRST.index, default=None)


class CasesNeeded(Record):
    """The size of test that has 80% power to settle a requirement, if the estimate is the true value."""

    size: int  # of the cases that the metric rests on
    more: int
    cases: int  # all cases, at today's mix
    more_cases: int
    outcome: Outcome

    @property
    def growth(self) -> float:
        """How many times as large the test must be."""
        return self.size / (self.size - self.more)


class Shortfall(Record):
    """How a release's baseline would fare on a gate that it does not meet."""

    estimate: Estimate
    outcome: Outcome


class RequirementDetail(Record):
    omit_when_empty = ("gap", "pool", "baseline", "names_group", "obstacle")

    estimate: Estimate  # for min_ratio and max_gap, of that ratio or gap
    comparison: Comparison | None = None  # for max_drop
    names_group: bool = False  # it says nothing of the column's other groups
    doubt: Doubt | None = None  # why it is inconclusive
    needed: CasesNeeded | None = None
    narrowly: bool = False  # met, but not with one more mistake
    judge: Literal["interval", "estimate"] | None = None  # where it has its own
    reading: Reading | None = None  # the one that is not met, when the doubt is "selective" or "repeated"
    obstacle: Reading | None = None  # the one that would withdraw whatever a larger test showed
    gap: GroupGap | None = None
    pool: Pool | None = None
    baseline: Shortfall | None = None  # in a release, if this is not met and the baseline does not meet it


class Group(Record):
    column: str
    value: str


class JudgedRequirement(Record):
    omit_when_empty = (
        "max_drop",
        "between",
        "min_ratio",
        "max_gap",
        "class",
        "slice",
        "in_each",
        "pooled",
        "advisory",
    )

    model: str
    metric: str
    target: float | None = Field(description="Null when the limit is of another kind.")
    max_drop: float | None = None
    between: tuple[float, float] | None = None
    min_ratio: float | None = None
    max_gap: float | None = None
    label: str | None = Field(None, alias="class")
    slice: Group | None = Field(None, description="The group, for `in_each`.")
    in_each: str | None = Field(None, description="The column, for `min_ratio` and `max_gap`.")
    pooled: list[str] | None = Field(None, description="The groups that `min_cases` has pooled.")
    advisory: bool = Field(False, description="It is outside the verdict.")
    outcome: Outcome
    value: float | None = Field(
        None, description="What was judged; it may be a difference, a ratio or a gap."
    )
    low: float | None = None
    high: float | None = None
    detail: RequirementDetail

    def with_figures(self) -> Self:
        """Copy what was judged from the private detail to the public keys."""
        estimate, change = self.detail.estimate, self.detail.comparison
        if self.max_drop is None:
            figures = estimate.value, estimate.low, estimate.high
        else:
            figures = (change.difference, change.low, change.high) if change else (None, None, None)
        return self.model_copy(update=dict(zip(("value", "low", "high"), figures, strict=True)))

    @property
    def is_gap(self) -> bool:
        return self.in_each is not None

    def admits_gap(self, value: float) -> bool:
        return value <= self.max_gap if self.max_gap is not None else value >= (self.min_ratio or 0)

    @property
    def is_overall(self) -> bool:
        return self.max_drop is None and self.label is None and self.slice is None and not self.is_gap

    @property
    def limits(self) -> tuple[float, ...]:
        return self.between or (() if self.target is None else (self.target,))


def binding(requirements: Iterable[JudgedRequirement]) -> list[JudgedRequirement]:
    """Keep the requirements that the verdict rests on."""
    return [requirement for requirement in requirements if not requirement.advisory]


def verdicts(requirements: Sequence[JudgedRequirement]) -> dict[str, Outcome]:
    """Return the worst outcome of each model that anything is required of."""
    requirements = binding(requirements)
    models = dict.fromkeys(requirement.model for requirement in requirements)
    return {
        name: min((r.outcome for r in requirements if r.model == name), key=WORST_FIRST.index)
        for name in models
    }


class Finding(Record):
    omit_when_empty = ("accepted",)

    code: str
    severity: Severity
    model: str | None = Field(description="Null for a finding about the data.")
    accepted: str | None = Field(None, description="The reason that `review.accept` gives for it.")
    detail: dict[str, Any] = {}  # the facts, whose types are those of its rule in judge/findings/
    whole: SkipJsonSchema[dict[str, Any] | None] = Field(None, exclude=True)  # with the private ones


class HeadlineSummary(Record):
    tone: Tone = Field(description="The colour of the box that opens the report.")
    finding: str | None = Field(description="The code of the finding that its heading states, or null.")
