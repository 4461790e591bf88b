"""The lines of the nightly trend."""

from collections.abc import Sequence
from datetime import date

from reportgen.measure import Counted
from reportgen.metrics import ScoreMetric, metric_named
from reportgen.nightly.periods import NO_LABELS, Pool
from reportgen.nightly.rules.timeline import Timeline
from reportgen.nightly.tallying import is_quick
from reportgen.results.estimate import Estimate
from reportgen.results.nights import Point, Series
from reportgen.results.tallies import Tally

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
            night, value, low, high = map(_rounded, (alone.value, pooled.value, pooled.low, pooled.high))
            points[line].append(Point(date=day, night=night, week=value, low=low, high=high))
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


def _rounded(x: float | None) -> float | None:
    return None if x is None else float(f"{x:.5g}")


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
