"""Figures that are worse than the baseline's. They raise no alert, but the headline must not deny them."""

from collections.abc import Iterable, Iterator

from reportgen.metrics import Metric, metric_named
from reportgen.results.estimate import Estimate
from reportgen.results.nights import Period


def worse_by_margin(baseline: Period, week: Period, margin: float, has_other_mix: bool) -> list[str]:
    """Name the metrics that are worse by more than the margin, with intervals that do not overlap."""
    # Even a small move in prevalence costs precision more than the margin.
    has_other_mix |= any(_are_apart(own, week.shares[label]) for label, own in baseline.shares.items())
    worse = [
        metric
        for metric, before, now in _comparable(baseline, week, has_other_mix)
        if all(_is_worse(metric, limit, now) for limit in before.limits or ())
        and metric.gain(before.point, now.point) < -margin
    ]
    return [metric.name for metric in sorted(worse, key=lambda metric: metric.follows_prevalence)]


def has_worse_figure(baseline: Period, windows: Iterable[Period], has_other_mix: bool) -> bool:
    figures = (figure for window in windows for figure in _comparable(baseline, window, has_other_mix))
    return any(_is_worse(metric, before.point, now) for metric, before, now in figures)


def _comparable(old: Period, new: Period, has_other_mix: bool) -> Iterator[tuple[Metric, Estimate, Estimate]]:
    for name, now in new.metrics.items():
        metric, before = metric_named(name), old.metrics[name]
        if now.limits and before.limits and not (has_other_mix and metric.follows_prevalence):
            yield metric, before, now


def _are_apart(one: Estimate, other: Estimate) -> bool:
    first, second = one.limits, other.limits
    return bool(first and second and (first[1] < second[0] or second[1] < first[0]))


def _is_worse(metric: Metric, before: float, now: Estimate) -> bool:
    """Say whether every value in the interval is worse than the earlier value."""
    assert now.limits
    low, high = now.limits
    nearest_ideal = min(max(metric.ideal, low), high)
    return all(metric.gain(before, value) < 0 for value in (low, nearest_ideal, high))
