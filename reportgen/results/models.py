"""One model's results."""

from typing import Literal

from pydantic import Field

from reportgen.results.analyses import ModelDetail
from reportgen.results.estimate import Estimate, Estimates
from reportgen.results.record import Record

SubgroupTest = Literal["fisher", "wald"]


class Capacity(Record):
    """How a limit on the number of flags set the threshold, on the tuning cases if there are any."""

    limit: float = Field(description="A number of cases, or under 1 a share of them.")
    cases: int = Field(description="The cases on which it was set.")
    flagged: int = Field(description="How many of those it flags.")
    tied: int = Field(description="Those that tie for the last places, and so are all left unflagged.")
    room: int = Field(
        description="How many of the test cases fit. If it was set on others, it may flag more."
    )

    @property
    def is_share(self) -> bool:
        return self.limit < 1


class Threshold(Record):
    omit_when_empty = ("capacity",)

    value: float = Field(description="A case is flagged from this score on.")
    source: Literal["default", "config", "tuning_data", "test_data", "capacity"]
    capacity: Capacity | None = Field(None, description="Only with `threshold: {flag: ...}`.")


class OutcomeCounts(Record):
    tp: int
    fp: int
    fn: int
    tn: int


class ClassResult(Record):
    omit_when_empty = ("counts", "threshold")

    metrics: Estimates = Field(description="This class against the rest.")
    counts: OutcomeCounts | None = Field(None, description="Multilabel: this label's, unweighted.")
    threshold: Threshold | None = Field(None, description="Multilabel: this label's.")


class AtPrevalence(Record):
    prevalence: float
    metrics: Estimates = Field(description="Every metric, as it would be at this prevalence.")


class Cutoff(Record):
    threshold: float = Field(description="A case is flagged from this score on.")
    counts: OutcomeCounts = Field(description="Unweighted.")
    metrics: Estimates = Field(description="Recall, specificity, predictive values and likelihood ratios.")
    at_prevalence: AtPrevalence | None = Field(None, description="Null unless `prevalence` is set.")


class BetweenCutoffs(Record):
    """The cases that one cutoff flags and the next, stricter one does not."""

    lenient: str
    strict: str
    n: int
    positives: int
    share: Estimate = Field(description="Of all the cases, at this data's prevalence.")


class Contrast(Record):
    """A group against the other cases, on one metric."""

    omit_when_empty = ("rest_is_mean", "rest_is_recorded")

    rest: float
    rest_hits: int | None = None
    rest_size: int
    rest_is_mean: bool = False  # of the other groups' own values, for a metric that pooling can flatter
    rest_is_recorded: bool = False  # it leaves out the cases that have no value in the column
    holm_p: float | None  # corrected over every group and metric; None when there is no valid test
    follows_prevalence: bool = False  # a real gap that no longer shows once both are at one prevalence
    p: float | None = None  # before the correction
    test: SubgroupTest | None = None
    common_classes_only: bool = False  # the test left out the classes that either side has few of


class SliceDetail(Record):
    positives: int | None = None
    missing: bool = False  # the group of cases that have no value in the column
    contrasts: dict[str, Contrast] = {}  # by priority metric
    at_prevalence: Estimates = {}


class SliceResult(Record):
    column: str
    value: str
    n: int
    metrics: Estimates
    detail: SliceDetail


class ModelResult(Record):
    omit_when_empty = ("unlisted", "cutoffs", "between_cutoffs")

    name: str
    n: int = Field(description="The cases measured.")
    threshold: Threshold | None = Field(description="Null unless decisions come from one threshold.")
    counts: OutcomeCounts | None = Field(description="Unweighted. Null for multiclass, or without decisions.")
    matrix: dict[str, dict[str, int]] | None = Field(
        description="Cases by true, then predicted label. Above 30 classes, empty cells are left out."
    )
    metrics: Estimates = Field(description="For multiclass, per-class metrics are macro averages.")
    classes: dict[str, ClassResult] = Field({}, description="Each class or label; empty for binary.")
    unlisted: dict[str, int] | None = Field(None, description="The answers that are no class, by true label.")
    at_prevalence: AtPrevalence | None = Field(None, description="Null unless `prevalence` is set.")
    slices: list[SliceResult] = Field([], description="Each group of each sliced column.")
    cutoffs: dict[str, Cutoff] = Field({}, description="By name, from the most lenient to the strictest.")
    between_cutoffs: list[BetweenCutoffs] = Field([], description="For each pair of neighbouring cutoffs.")
    detail: ModelDetail

    @property
    def in_use(self) -> Estimates:
        """Return the values that the first page and the requirements go by."""
        return self.at_prevalence.metrics if self.at_prevalence else self.metrics
