"""The gates that would accept a release's losses, and that its data would meet."""

import math
from dataclasses import dataclass

from reportgen.config.fixes import as_yaml
from reportgen.config.slicing import CROSS
from reportgen.judge.differences import worst_loss
from reportgen.metrics import Better, metric_named
from reportgen.results.choices import Shift


@dataclass(frozen=True)
class Gate:
    """It names one group or class, so that it hides no later loss in another."""

    metric: str
    max_drop: float
    column: str | None  # None for a class
    value: str

    @property
    def line(self) -> str:
        """Write it as an entry of `require`."""
        place: dict[str, object] = {"class": self.value}
        if self.column is not None:
            columns = self.column.split(CROSS)
            place = {"in_each": columns if columns[1:] else self.column, "group": self.value}
        margin = f"{self.max_drop:.12f}".rstrip("0").rstrip(".")
        return as_yaml({"metric": self.metric, **place, "max_drop": margin})


def accepting_gates(losses: list[Shift]) -> list[Gate]:
    """Give the gates for all of these losses, or none if there is one that no gate could accept."""
    largest: dict[tuple[str, str | None, str], float] = {}
    for loss in sorted(losses, key=lambda loss: loss.comparison.gain):
        if metric_named(loss.comparison.metric).better is Better.NEARER:
            return []
        key = loss.comparison.metric, loss.column, loss.value
        largest[key] = max(largest.get(key, 0.0), worst_loss(loss.comparison))
    gates = [
        Gate(metric, margin, column, value)
        for (metric, column, value), loss in largest.items()
        if (margin := _margin(metric, loss))
    ]
    return gates if len(gates) == len(largest) else []


def _margin(metric: str, largest: float) -> float | None:
    """Round the largest loss up to a round figure, such as 0.015 or 0.06, if a gate can take that."""
    if not math.isfinite(largest):
        return None
    step = 10.0 ** math.floor(math.log10(largest))
    step /= 2 if largest < 3 * step else 1
    margin = round((math.floor(largest / step) + 1) * step, 12)
    return None if margin >= 1 == metric_named(metric).bounds[1] else margin
