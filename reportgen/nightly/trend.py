"""The lines of the nightly trend."""

from collections.abc import Sequence
from datetime import date

from reportgen.measure.estimators.estimates import linearise
from reportgen.measure.estimators.influence import from_influence
from reportgen.measure.view import Undefined, View
from reportgen.metrics import Needs, Proportion, metric_named
from reportgen.metrics.coverage import COVERAGE
from reportgen.nightly.periods import NO_LABELS, Pool
from reportgen.results.estimate import Estimate
from reportgen.results.nights import Point, Series
from reportgen.results.tallies import Tally, Timeline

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
        view, week_view = pool.view(own), pool.view(week)
        for line in lines:
            alone, pooled = _estimate(pool, own, view, line), _estimate(pool, week, week_view, line)
            night, value, low, high = map(_rounded, (alone.value, pooled.value, pooled.low, pooled.high))
            points[line].append(Point(date=day, night=night, week=value, low=low, high=high))
    view = pool.view(timeline.baseline)
    return [
        Series(
            metric=line[0],
            label=line[1],
            baseline=_estimate(pool, timeline.baseline, view, line).value,
            points=points[line],
        )
        for line in lines
    ]


def _rounded(x: float | None) -> float | None:
    return None if x is None else float(f"{x:.5g}")


def _estimate(pool: Pool, nights: Sequence[Tally], view: View, line: Line) -> Estimate:
    if not nights:
        return Estimate.missing(NO_LABELS)
    name, label = line
    if label is not None:
        return pool.recall(view, label) if name else pool.share(view, label)
    metric = metric_named(name or "")
    if (
        metric is COVERAGE
        or metric.needs is not Needs.DECISIONS
        or (view.binary and isinstance(metric, Proportion))
    ):
        return pool.estimate(nights, metric, view)
    # The usual interval takes ten thousand draws, too many for each point of a band.
    try:
        return from_influence(view, linearise(view, metric), metric.bounds)
    except Undefined as reason:
        return Estimate.missing(str(reason))
