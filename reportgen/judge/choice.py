"""Which model each priority picks, and where a model fell behind the baseline."""

from collections.abc import Iterator

from reportgen.config import Config
from reportgen.metrics import PRESETS, Better, Multiclass, Priority, metric_named
from reportgen.results.choices import Choice, Shift, shows_difference
from reportgen.results.comparisons import Comparison, Pair
from reportgen.results.measurements import Measurements
from reportgen.stats.multiplicity import holm


def choices(measured: Measurements, config: Config) -> list[Choice]:
    if len(measured.models) < 2:
        return []
    others = [preset for preset in PRESETS.values() if preset != config.ordering]
    return [_choose(priority, measured, config) for priority in (config.ordering, *others)]


def _choose(priority: Priority, measured: Measurements, config: Config) -> Choice:
    """Metric by metric, drop each model that one still in the running is shown to beat."""
    remaining = [model.name for model in measured.models]
    beaten: dict[str, Comparison] = {}
    undecided = []
    decisive = list(_decisive(priority, measured, config))
    for metric in priority.metrics:
        if len(remaining) == 1:
            break
        lost = {
            _loser(comparison): comparison
            for comparison in decisive
            if comparison.metric == metric and {comparison.model, comparison.baseline} <= set(remaining)
        }
        # Models that abstain on different cases can beat one another in a circle.
        if lost and len(lost) < len(remaining):
            beaten |= lost
            remaining = [name for name in remaining if name not in lost]
        else:
            undecided.append(metric)
    return Choice(priority=priority.name, remaining=remaining, beaten=beaten, undecided=undecided)


def _decisive(priority: Priority, measured: Measurements, config: Config) -> Iterator[Comparison]:
    family = [c for pair in measured.pairs for c in pair.comparisons if c.metric in priority.metrics]
    raw = [comparison.p_to_correct(config.confidence) for comparison in family]
    corrected = iter(holm([p for p in raw if p is not None]))
    for comparison, p in zip(family, raw, strict=True):
        p_value = None if p is None else float(next(corrected))
        # Where the report prints a corrected p-value, the choice must agree with it.
        if priority == config.ordering and comparison.baseline == config.baseline_name:
            p_value = comparison.detail.holm_p
        if shows_difference(comparison, config.confidence, p_value):
            yield comparison


def _loser(comparison: Comparison) -> str:
    return comparison.baseline if _gain(comparison) > 0 else comparison.model


def _gain(comparison: Comparison) -> float:
    metric = metric_named(comparison.metric)
    if comparison.difference is None or metric.better is Better.NEARER:
        return 0.0
    return float(metric.gain(0.0, comparison.difference))


def shifts(pairs: list[Pair], config: Config) -> list[Shift]:
    """Each slice and class that scored lower, once; the surest first."""
    found = []
    place = {metric: place for place, metric in enumerate(config.named_metrics)}
    for pair in pairs:
        for part in pair.parts:
            falls = [
                Shift(
                    column=part.column,
                    value=part.value,
                    comparison=comparison,
                    shown=shows_difference(comparison, config.confidence, comparison.detail.holm_p),
                )
                for comparison in part.comparisons
                if _gain(comparison) < 0 and _is_watched(comparison.metric, part.column, config)
            ]
            found += sorted(falls, key=lambda s: (not s.shown, place.get(s.comparison.metric, len(place))))[
                :1
            ]
    return sorted(found, key=lambda shift: _doubt(shift, config))


def _is_watched(metric: str, column: str | None, config: Config) -> bool:
    if column is None:
        return metric_named(metric).multiclass is Multiclass.MACRO
    return metric in config.named_metrics


def _doubt(shift: Shift, config: Config) -> tuple[bool, float]:
    p_value = shift.comparison.p_to_correct(config.confidence)
    return not shift.shown, 1.0 if p_value is None else p_value
