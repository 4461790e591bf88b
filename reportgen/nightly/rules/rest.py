"""Nights without rows: an incident, unless the feed rests on that weekday or is small enough to have none."""

import math
from collections.abc import Collection, Mapping
from datetime import date, timedelta
from statistics import fmean

from reportgen.nightly.rules.timeline import Timeline
from reportgen.results.nights import Lull

NIGHTS_A_YEAR, WEEKS_AROUND, SATURDAY = 365, 8, 5
IMPROBABLE = 0.01 / NIGHTS_A_YEAR  # a run of empty nights that comes by chance in one year of a hundred
NEARLY_EMPTY = 3  # rows; a feed that chance can leave empty also has such nights
FEWEST_WEEKS = 4  # before a weekday is judged by itself


def nights_without_rows(
    timeline: Timeline, fed: Collection[date] = ()
) -> tuple[list[date], list[date], Lull | None]:
    """Divide the last year's nights without rows into those that were missed and those of rest.

    Also give the lull that the reported night is in. `fed` holds the nights on which any model had rows.
    """
    rows = {tally.date: tally.rows for tally in timeline.tallies}
    with_rows = set(rows)
    first = min(with_rows, default=timeline.night)
    missed: list[date] = []
    rested: list[date] = []
    run: dict[date, float] = {}  # the latest nights that chance may have left empty, with that chance
    for back in reversed(range(NIGHTS_A_YEAR)):
        day = timeline.night - timedelta(back)
        # A feed that stopped on Friday has not come back on Saturday.
        is_still_down = day - timedelta(1) in missed[-1:]
        if day < first or day in with_rows:
            # An outage says nothing of how often chance leaves a night empty.
            rows |= dict.fromkeys(() if is_still_down else run, 0)
            run = {}
            continue
        chance = 0 if is_still_down else _chance_of_none(day, rows, fed)
        # A small feed's first weeks would show many a day of rest that is none.
        is_known = not chance or day.weekday() >= SATURDAY or (day - first).days >= 7 * FEWEST_WEEKS
        if is_known and not is_still_down and _rests(day, with_rows, fed):
            rested.append(day)
        else:
            run[day] = chance
            (rested if math.prod(run.values()) > IMPROBABLE else missed).append(day)
    if timeline.night not in run or timeline.night in missed:
        return missed, rested, None
    nights = (timeline.night - max(with_rows)).days
    return missed, rested, Lull(nights=nights, chance=math.prod(run.values()))


def _chance_of_none(day: date, rows: Mapping[date, int], fed: Collection[date]) -> float:
    """Give Poisson's chance of an empty night, or the share of like nights that were, if that is more.

    It is 0 for a busy feed, and for a model that has so far had rows whenever another did.
    """
    earlier = {own: rows[own] for own in sorted(rows) if own < day}
    if not any(0 < n <= NEARLY_EMPTY for n in earlier.values()):
        return 0
    if day in fed and all(earlier.get(own) for own in fed if next(iter(earlier)) <= own < day):
        return 0
    alike = [n for own, n in earlier.items() if own.weekday() == day.weekday()][-WEEKS_AROUND:]
    alike = alike if len(alike) >= FEWEST_WEEKS else list(earlier.values())[-7 * WEEKS_AROUND :]
    return max(math.exp(-fmean(alike)), alike.count(0) / len(alike))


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
