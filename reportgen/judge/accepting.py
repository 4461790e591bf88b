"""The gates that would accept a release's losses, and that its data would meet."""

import math
from dataclasses import dataclass, field
from itertools import zip_longest

from reportgen.cases import MISSING_GROUP
from reportgen.config.fixes import as_yaml
from reportgen.config.slicing import CROSS, column_and_cuts
from reportgen.judge.differences import worst_loss
from reportgen.metrics import Better, metric_named
from reportgen.results.choices import Shift
from reportgen.results.comparisons import Comparison
from reportgen.results.search import Condition


@dataclass(frozen=True)
class Gate:
    """It names one group, one class or both, so that it hides no later loss in another."""

    metric: str
    max_drop: float
    column: str | None  # None for a class
    value: str | None  # None for a rate of a task with two classes
    cuts: tuple[tuple[str, ...], ...] = ()  # for each of the columns, if `slices` does not give them
    change: Comparison | None = field(default=None, compare=False)  # the loss, to be told beside it
    label: str | None = None  # one class within the group

    @property
    def line(self) -> str:
        """Write it as an entry of `require`."""
        place: dict[str, object] = {} if self.value is None else {"class": self.value}
        if self.column is not None:
            parts = zip_longest(map(column_and_cuts, self.column.split(CROSS)), self.cuts)
            named = ((name, cuts or own) for (name, own), cuts in parts)
            columns = [{name: list(cuts)} if cuts else name for name, cuts in named]
            place = {"in_each": columns if columns[1:] else columns[0], "group": self.value}
            place = place if self.label is None else {"class": self.label, **place}
        margin = f"{self.max_drop:.12f}".rstrip("0").rstrip(".")
        return as_yaml({"metric": self.metric, **place, "max_drop": margin})


def accepting_gates(losses: list[Shift]) -> list[Gate]:
    """Give the gates for all of these losses, or none if there is one that no gate could accept."""
    largest: dict[tuple[str, str | None, str], Comparison] = {}
    for loss in sorted(losses, key=lambda loss: loss.comparison.gain):
        if metric_named(loss.comparison.metric).better is Better.NEARER:
            return []
        key = loss.comparison.metric, loss.column, loss.value
        largest[key] = max(largest.get(key, loss.comparison), loss.comparison, key=loss_to_allow)
    gates = [
        Gate(metric, margin, column, value, change=change)
        for (metric, column, value), change in largest.items()
        if (margin := margin_for(metric, loss_to_allow(change)))
    ]
    return gates if len(gates) == len(largest) else []


def gate_for(conditions: list[Condition], change: Comparison, label: str | None) -> Gate | None:
    """Give the gate for a loss in a group that a search found, unless the group is withheld."""
    margin = margin_for(change.metric, loss_to_allow(change))
    if not margin or any(own.kind == "withheld" for own in conditions):
        return None
    column, value = CROSS.join(own.column for own in conditions), CROSS.join(map(_group_name, conditions))
    return Gate(change.metric, margin, column, value, tuple(map(_cuts, conditions)), change, label)


def _cuts(own: Condition) -> tuple[str, ...]:
    """Any cut will do to set apart the cases without a number."""
    return () if own.holds == "values" else tuple(filter(None, (own.at_least, own.below))) or ("0",)


def _group_name(own: Condition) -> str:
    """Name it as `slices` would."""
    if own.at_least:
        return f"{own.at_least} to under {own.below}" if own.below else f"{own.at_least} and over"
    return f"under {own.below}" if own.below else own.value or MISSING_GROUP


def loss_to_allow(change: Comparison) -> float:
    """Give the largest loss that a gate's own interval would leave open."""
    return max(worst_loss(change), -(change.detail.low_if_gated or 0.0))


def margin_for(metric: str, largest: float) -> float | None:
    """Round the largest loss up to a round figure, such as 0.015 or 0.06, if a gate can take that."""
    if not math.isfinite(largest):
        return None
    step = 10.0 ** math.floor(math.log10(largest))
    step /= 2 if largest < 3 * step else 1
    margins = (round((math.floor(largest / own) + 1) * own, 12) for own in (step, step / 10, step / 1000))
    return next((own for own in margins if own < 1 or metric_named(metric).bounds[1] != 1), None)
