"""The lines of the nightly trend."""

from collections.abc import Sequence
from datetime import date

import numpy as np

from reportgen.measure import Counted
from reportgen.metrics import ScoreMetric, metric_named
from reportgen.nightly.periods import NO_LABELS, Pool
from reportgen.nightly.rules.checks import output_counts
from reportgen.nightly.rules.timeline import Timeline
from reportgen.nightly.tallying import is_quick
from reportgen.results.estimate import Estimate
from reportgen.results.nights import Point, Series
from reportgen.results.tallies import Tally
from reportgen.stats.normal import critical
from reportgen.stats.proportions import wilson

Line = tuple[str | None, str | None]  # a metric, a metric and a class, or a class alone for its share


def trend(pool: Pool, timeline: Timeline, days: Sequence[date], lines: Sequence[Line]) -> list[Series]:
    points: dict[Line, list[Point]] = {line: [] for line in lines}
    for day in days:
        # Once the checks have begun, the week is theirs and the table's, which leaves the baseline out.
        is_watched = timeline.watched_from is not None and day >= timeline.watched_from
        week = timeline.window(7, day, None if is_watched else timeline.assessed)
        if not week:
            continue
        own = [tally for tally in week if tally.date == day]
        counted, week_counted = pool.counted(own), pool.counted(week)
        for line in lines:
            alone, pooled = _estimate(pool, own, counted, line), _estimate(pool, week, week_counted, line)
            points[line].append(_point(day, alone.value, pooled.value, pooled.low, pooled.high))
    counted = pool.counted(timeline.baseline)
    return [
        Series(
            metric=line[0],
            label=line[1],
            baseline=_estimate(pool, timeline.baseline, counted, line).value,
            points=points[line],
        )
        for line in lines
    ]


def output_line(
    timeline: Timeline, days: Sequence[date], metric: str, label: str | None, confidence: float
) -> Series:
    """Follow the flag rate, one answer's share or the share answered, over all cases, labelled or not."""
    counts = output_counts(timeline, metric, label)
    by_day = {tally.date: own for tally, own in zip(timeline.tallies, counts, strict=True) if own[1]}
    points = []
    for day in (day for day in days if day in by_day):
        week = timeline.window(7, day, timeline.tallies)
        hits, size = np.sum([by_day.get(tally.date, (0, 0)) for tally in week], 0)
        limits = wilson(hits / size, size, critical(confidence))
        points.append(_point(day, by_day[day][0] / by_day[day][1], hits / size, *limits))
    first = [own for day, own in by_day.items() if day >= timeline.start][: timeline.baseline_nights]
    baseline = sum(own[0] for own in first) / sum(own[1] for own in first) if first else None
    return Series(metric=metric, label=label, baseline=baseline, points=points)


def _point(day: date, *figures: float | None) -> Point:
    night, week, low, high = (None if x is None else float(f"{x:.5g}") for x in figures)
    return Point(date=day, night=night, week=week, low=low, high=high)


def _estimate(pool: Pool, nights: Sequence[Tally], counted: Counted, line: Line) -> Estimate:
    if not nights:
        return Estimate.missing(NO_LABELS)
    name, label = line
    if name is None:
        assert label is not None
        return pool.share(counted, label)
    metric = metric_named(name)
    if label is not None:
        return counted.estimate(metric, label)
    if isinstance(metric, ScoreMetric) or is_quick(metric, pool.task):
        return pool.estimate(nights, metric, counted)
    return counted.quick_estimate(metric)
