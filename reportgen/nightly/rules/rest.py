"""Nights without rows: an incident, unless the feed rests on that weekday."""

from collections.abc import Collection
from datetime import date, timedelta

from reportgen.nightly.rules.timeline import Timeline

NIGHTS_A_YEAR, WEEKS_AROUND, SATURDAY = 365, 8, 5


def nights_without_rows(timeline: Timeline, fed: Collection[date] = ()) -> tuple[list[date], list[date]]:
    """Divide the last year's nights without rows into those that were missed and those of rest.

    `fed` holds the nights on which any model had rows.
    """
    with_rows = {tally.date for tally in timeline.tallies}
    first = min(with_rows, default=timeline.night)
    missed: list[date] = []
    rested: list[date] = []
    for back in reversed(range(NIGHTS_A_YEAR)):
        day = timeline.night - timedelta(back)
        if day >= first and day not in with_rows:
            # A feed that stopped on Friday has not come back on Saturday.
            is_still_down = day - timedelta(1) in missed[-1:]
            (rested if _rests(day, with_rows, fed) and not is_still_down else missed).append(day)
    return missed, rested


def _rests(day: date, with_rows: set[date], fed: Collection[date]) -> bool:
    """Say whether this weekday mostly has no rows, in the weeks around it in which the feed ran.

    A feed's first weekend has none to go by, and is taken for rest unless another model had rows.
    """

    def ran_around(other: date) -> bool:
        return all(any(other + timedelta(way * n) in with_rows for n in range(7)) for way in (-1, 1))

    others = (day + timedelta(weeks=n) for n in range(-WEEKS_AROUND, WEEKS_AROUND + 1) if n)
    is_empty = [other not in with_rows for other in others if ran_around(other)]
    if not is_empty:
        return (
            day.weekday() >= SATURDAY and day not in fed and 0 < (day - min(with_rows, default=day)).days < 7
        )
    return 2 * sum(is_empty) > len(is_empty)
