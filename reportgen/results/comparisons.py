"""Differences between models."""

from pydantic import Field

from reportgen.results.record import Record
from reportgen.stats.multiplicity import implied_p

# By kind of report, the differences that are shown beside those that the config names.
ALSO_SHOWN = {"appendix": ("roc_auc",)}


class PairedTable(Record):
    """For a proportion on the same cases: which model counts each case in its numerator."""

    both: int
    only_model: int
    only_baseline: int
    neither: int


class ComparisonDetail(Record):
    method: str | None = None  # of the interval
    test: str | None = None
    size: int = 0  # the cases that limit it, as for an estimate
    units: int | None = None  # the clusters among those cases, if there are any
    se: float | None = None
    table: PairedTable | None = None
    holm_p: float | None = None
    exact_p: float | None = None  # McNemar's, when few cases changed
    undefined: str | None = None  # why there is no difference, or no interval
    too_few: bool = False  # a ranking metric on so few cases that its interval cannot be trusted
    apparent: bool = False
    baseline_value: float | None = None  # on the cases that are compared, which abstentions can narrow


class Comparison(Record):
    model: str
    baseline: str
    metric: str
    difference: float | None = Field(description="The model's value minus the baseline's.")
    low: float | None
    high: float | None
    p_value: float | None = Field(description="Before Holm's correction; null where the method has no test.")
    detail: ComparisonDetail

    def p_to_correct(self, confidence: float) -> float | None:
        """A comparison with no test is still a chance to be fooled, so it counts among the tests."""
        if self.p_value is not None or self.difference is None or self.low is None or self.high is None:
            return self.p_value
        return implied_p(self.difference, self.low, self.high, confidence)


class Moves(Record):
    """Cases whose answer changed from the baseline's."""

    mended: int  # wrong before, right now
    broken: int


class PartComparison(Record):
    """The differences within one slice or one class."""

    column: str | None  # None for a class
    value: str
    comparisons: list[Comparison]


class Pair(Record):
    """Everything about one model against another."""

    model: str
    baseline: str
    paired: bool
    comparisons: list[Comparison]  # at the stated prevalence, if there is one
    moves: dict[str, Moves] = {}  # by true class; empty when unpaired or without decisions
    parts: list[PartComparison] = []  # only against the config's baseline
