"""Figures that are worse than the baseline's. They raise no alert, but the headline must not deny them."""

from collections.abc import Iterator

from reportgen.metrics import Metric, metric_named
from reportgen.results.estimate import Estimate
from reportgen.results.nights import Monitoring, Period

Pair = tuple[Metric, Estimate, Estimate]  # in the baseline, and now


def with_worse_figures(nightly: Monitoring, has_shifted: bool) -> Monitoring:
    if not (baseline := nightly.baseline) or nightly.is_filling:
        return nightly

    def pairs(period: Period) -> Iterator[Pair]:
        for name, now in period.metrics.items():
            metric, before = metric_named(name), baseline.metrics[name]
            if now.limits and before.limits and not (has_shifted and metric.follows_prevalence):
                yield metric, before, now

    week = nightly.windows.get(7)
    # A week that holds nights of an alert is low for a reason that has been told.
    is_fresh = week and all(e.ended and e.ended <= week.first for _, e in nightly.episodes)
    worse = [
        metric
        for metric, before, now in (pairs(week) if week and is_fresh else ())
        if all(_is_worse(metric, limit, now) for limit in before.limits or ())
        and metric.gain(before.point, now.point) < -nightly.margin
    ]
    doubted = any(
        _is_worse(m, old.point, now) for own in nightly.windows.values() for m, old, now in pairs(own)
    )
    names = [metric.name for metric in sorted(worse, key=lambda metric: metric.follows_prevalence)]
    return nightly.model_copy(update={"worse_this_week": names, "has_worse_figure": doubted})


def _is_worse(metric: Metric, before: float, now: Estimate) -> bool:
    """Whether the whole interval is."""
    assert now.limits
    low, high = now.limits
    nearest_ideal = min(max(metric.ideal, low), high)
    return all(metric.gain(before, value) < 0 for value in (low, nearest_ideal, high))
