"""The gates that would accept a release's losses, and that its data would meet."""

import math
from collections import defaultdict
from dataclasses import dataclass

from reportgen.config.slicing import CROSS
from reportgen.judge.differences import worst_loss
from reportgen.judge.findings.hidden import as_yaml
from reportgen.judge.losses import parts_of
from reportgen.judge.statements.gates import round_above
from reportgen.metrics import Better, metric_named
from reportgen.results.choices import Shift
from reportgen.results.document import Results


@dataclass(frozen=True)
class Gate:
    metric: str
    max_drop: float
    in_each: str | None = None
    label: str | None = None
    on_estimate: bool = False
    min_cases: int | None = None

    @property
    def line(self) -> str:
        """Write it as an entry of `require`."""
        columns = [as_yaml(name) for name in self.in_each.split(CROSS)] if self.in_each else []
        keys = {
            "metric": as_yaml(self.metric),
            "class": self.label is not None and as_yaml(self.label),
            "in_each": f"[{', '.join(columns)}]" if columns[1:] else "".join(columns),
            "max_drop": f"{self.max_drop:.12f}".rstrip("0").rstrip("."),
            "judge": self.on_estimate and "estimate",
            "min_cases": self.min_cases,
        }
        return "{" + ", ".join(f"{key}: {value}" for key, value in keys.items() if value) + "}"


def accepting_gates(results: Results, losses: list[Shift]) -> list[Gate]:
    """Give the gates for all of these losses, or none if there is one that no gate could accept."""
    series: dict[tuple[str, str | None], list[Shift]] = defaultdict(list)
    for loss in sorted(losses, key=lambda loss: loss.comparison.gain):
        series[loss.comparison.metric, loss.column].append(loss)
    gates = [_for_series(results, *key, own) for key, own in series.items()]
    return [gate for own in gates for gate in own] if all(gates) else []


def _for_series(results: Results, metric: str, column: str | None, losses: list[Shift]) -> list[Gate]:
    """Size the margin for the losses. Where that leaves another group open, judge on the estimates."""
    if metric_named(metric).better is Better.NEARER:
        return []
    models, lost = {loss.comparison.model for loss in losses}, dict.fromkeys(loss.value for loss in losses)
    sizes = {p.value: p.n for name in models for p in results.model_named(name).slices if p.column == column}
    changes = [
        (part.value, next((c for c in part.comparisons if c.metric == metric), None))
        for name in models
        for part in parts_of(results, name)
        if part.column == column
    ]
    measured = [(value, c) for value, c in changes if c and c.difference is not None]
    unmeasured = {value for value, c in changes if not c or c.difference is None}
    is_column_too = any(part.column == "class" for part in results.models[0].slices)
    if column is None and (len(lost) == 1 or unmeasured or is_column_too):
        margins = {
            label: _margin(metric, [worst_loss(c) for v, c in measured if v == label]) for label in lost
        }
        gates = [Gate(metric, margin, label=label) for label, margin in margins.items() if margin]
        return gates if len(gates) == len(lost) else []
    min_cases = round_above(sum(sizes[value] for value in unmeasured)) if unmeasured else None
    if min_cases and any(sizes[value] < min_cases for value in lost):
        return []
    margin = _margin(
        metric, [*(worst_loss(own.comparison) for own in losses), *(-c.gain for _, c in measured)]
    )
    if margin is None:
        return []
    is_open = bool(min_cases) or any(worst_loss(c) > margin for _, c in measured)
    return [Gate(metric, margin, column or "class", None, is_open, min_cases)]


def _margin(metric: str, losses: list[float]) -> float | None:
    """Round the largest loss up to a round figure, such as 0.015 or 0.06, if a gate can take that."""
    if not math.isfinite(largest := max(losses)):
        return None
    step = 10.0 ** math.floor(math.log10(largest))
    step /= 2 if largest < 3 * step else 1
    margin = round((math.floor(largest / step) + 1) * step, 12)
    return None if margin >= 1 == metric_named(metric).bounds[1] else margin
