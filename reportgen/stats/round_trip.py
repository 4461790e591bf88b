"""Whether a share left its usual level for some nights, and has come back to it."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from reportgen.stats.arrays import Floats, Ints
from reportgen.stats.spread import Counts, spread_p

BY_CHANCE = 0.01  # low, since each night of an alert is another look
STILL_MOVED, STILL_AWAY = 0.25, 0.5  # of the move: the most for the nights that are back, and for any one


class RoundTrip(NamedTuple):
    column: int
    usual: float
    away: float
    back: float
    first: int  # of the nights that are back
    is_sharp: bool  # no earlier night was back, so that one dates the return


def round_trip(
    hits: Floats, sizes: Floats, start: int, stop: int, witnesses: Iterable[tuple[Floats, Floats]] = ()
) -> RoundTrip | None:
    """Follow the column of `hits` that moved furthest on the nights from `start` up to `stop`.

    A share can look usual by chance, so no night is back on which the `witnesses`' shares are still away.
    """

    def shares(nights: Ints) -> Floats:
        return np.asarray(hits[nights].sum(0) / sizes[nights].sum())

    def counts(nights: Ints) -> list[Counts]:
        return _counts(hits[:, column], sizes, nights)

    known = np.flatnonzero(sizes)
    before, later = known[known < start], known[known >= start]
    away = later[later < min(stop, len(sizes) - 1)]
    if not (len(before) and len(away) and sizes[-1]):
        return None
    usual = shares(before)
    moves = abs(shares(away) - usual)
    column, move = int(moves.argmax()), moves.max()
    gaps = abs(hits[later] / sizes[later, None] - usual)
    # Every column counts here, or scores that broke in another way could pass for mended.
    last_away = later[gaps.max(1) > STILL_AWAY * move].max(initial=away[0])
    near = later[gaps[:, column] <= STILL_MOVED * move]
    if not (near > last_away).any():
        return None
    first = int(near[near > last_away][0])
    last_away = max((_last_away(*own, start, first) for own in witnesses), default=last_away)
    if last_away >= later[-1]:
        return None
    first = max(first, int(later[later > last_away][0]))
    runs = before, away[away < first], later[later >= first]
    was, moved, now = (float(shares(run)[column]) for run in runs)
    p = max(spread_p(counts(runs[0]), counts(runs[1])), spread_p(counts(runs[1]), counts(runs[2])))
    if abs(now - was) > STILL_MOVED * abs(moved - was) or p > BY_CHANCE:
        return None
    # A fault seldom starts at midnight, so its first night may look usual.
    return RoundTrip(column, was, moved, now, first, not ((away[0] < near) & (near < first)).any())


def _last_away(hits: Floats, sizes: Floats, start: int, first: int) -> int:
    """Extend a move that is shown before `first` over the later nights that fit it better than the usual."""
    known = np.flatnonzero(sizes)
    before, away, later = np.split(known, np.searchsorted(known, [start, first]))
    if not (len(before) and len(away) and len(later)):
        return first - 1
    usual, moved = (hits[run].sum(0) / sizes[run].sum() for run in (before, away))
    column = int(abs(moved - usual).argmax())
    own, move = hits[:, column], moved[column] - usual[column]
    fit = np.cumsum((own[later] - sizes[later] * (usual[column] + STILL_AWAY * move)) * move)
    is_away = fit.max() > 0 and spread_p(_counts(own, sizes, before), _counts(own, sizes, away)) <= BY_CHANCE
    return int(later[fit.argmax()]) if is_away else first - 1


def _counts(hits: Floats, sizes: Floats, nights: Ints) -> list[Counts]:
    return [(round(hits[night]), round(sizes[night])) for night in nights]
