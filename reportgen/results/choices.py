"""What is concluded from the differences between models."""

from reportgen.results.comparisons import Comparison
from reportgen.results.record import Record


def shows_difference(comparison: Comparison, confidence: float, corrected_p: float | None) -> bool:
    """The interval leaves out zero and, where there is a test, it survives correction."""
    low, high = comparison.low, comparison.high
    if low is None or high is None or comparison.detail.too_few or comparison.detail.apparent:
        return False
    return not low <= 0 <= high and (corrected_p is None or corrected_p < 1 - confidence)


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
