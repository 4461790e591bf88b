"""What is concluded from the differences between models."""

from reportgen.results.comparisons import Comparison
from reportgen.results.judgements import Outcome
from reportgen.results.record import Record


class Choice(Record):
    """Which model a priority picks."""

    omit_when_empty = ("without_skill",)

    priority: str
    remaining: list[str]  # not shown to be worse than another; one is a winner
    # For each model that lost, the comparison that it lost, as corrected under this priority. The nearest
    # rival comes last.
    beaten: dict[str, Comparison]
    undecided: list[str]  # metrics that were tried and separated no models
    ruled_out: dict[str, Outcome] = {}  # by the requirements, on which another model has a better verdict
    primary_only: bool = False  # an appendix's primary comparison was tested, so no other metric may decide
    without_skill: list[str] = []  # not shown to beat guessing, and set aside lest one be picked


class Shift(Record):
    """A slice or class in which a model did worse than the baseline."""

    omit_when_empty = ("label",)

    column: str | None
    value: str
    comparison: Comparison
    shown: bool  # beyond chance, allowing for the number of groups
    label: str | None = None  # the one class within that group that a gate names
