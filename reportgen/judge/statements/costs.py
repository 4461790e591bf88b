"""Whether the price of a miss would change the choice between two models."""

from reportgen.judge.statements import Statement
from reportgen.metrics import Counts


class BreakEven(Statement):
    """One model misses less and the other raises fewer false alarms, so a price decides between them."""

    misses_less: str
    alarms_less: str
    ratio: float  # the price of a miss, in false alarms, at which they cost the same


class CheaperAtAnyPrice(Statement):
    cheaper: str
    dearer: str


def cost_comparison(first: str, own: Counts, second: str, other: Counts) -> Statement | None:
    """Compare two models by their outcomes per case, at one prevalence."""
    misses, alarms = round(float(own.fn - other.fn), 14), round(float(own.fp - other.fp), 14)
    if misses * alarms < 0:
        return BreakEven(*((first, second) if misses < 0 else (second, first)), abs(alarms / misses))
    if misses or alarms:
        return CheaperAtAnyPrice(*((first, second) if misses + alarms < 0 else (second, first)))
    return None
