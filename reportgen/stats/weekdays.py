"""Whether the latest night departs from the same weekday of earlier weeks, so that a weekly rhythm is usual.

Values are taken on a scale where sampling variance does not depend on their level. The usual value and
the usual spread are medians, so that an earlier incident does not count.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import scipy

from reportgen.stats.arrays import Floats, Ints, Numbers, divide
from reportgen.stats.change_point import signed_root

WEEK, WEEKS_BEFORE, FEWEST_WEEKS = 7, 8, 2
NIGHTS = WEEK * (WEEKS_BEFORE + 1)
BY_CHANCE = 4  # standard errors
FEWEST_CASES = 10  # of a group's night; with fewer, its angle is far from normal
LASTING = 0.5  # the share of a group's usual swing, in variance, that a week does not average away
MEDIAN_SQUARE = 0.455  # of a standard normal
OF_A_MEDIAN = np.pi / 2  # its variance, over that of a mean

Matters = Callable[[Numbers, Numbers], Numbers]  # given the value now and the usual one


class Departure(NamedTuple):
    column: int
    nights: int  # the latest alone, its week, or those for which it has lasted
    now: float
    usual: float


def count_departure(ago: Ints, counts: Floats, ratio: float) -> Departure | None:
    """Look for a count that is this many times the usual one, or as far below it."""

    def matters(now: Numbers, usual: Numbers) -> Numbers:
        return (now > usual * ratio) | (usual > now * ratio)

    return _departure(ago, counts[:, None], np.ones(len(ago)), np.sqrt, matters)


def share_departure(ago: Ints, hits: Floats, sizes: Floats, matters: Matters) -> Departure | None:
    """Look among the columns of `hits` for the share that has moved furthest."""
    found = _departure(ago, divide(hits, sizes[:, None]), sizes, _angle, matters)
    if not found:
        return None
    is_tested = (ago % WEEK < found.nights) & (sizes > 0)
    if np.median(sizes[is_tested]) >= FEWEST_CASES:
        return found
    # The median of a few cases' shares is mostly 0 or 1, so such nights must also differ when pooled.
    parts = is_tested & (ago < WEEK), is_tested & (ago >= WEEK)
    now, before = ((hits[own, found.column].sum(), sizes[own].sum()) for own in parts)
    found = found._replace(now=float(now[0] / now[1]), usual=float(before[0] / before[1]))
    is_shown = abs(signed_root(*now, *before)) > BY_CHANCE
    return found if is_shown and matters(found.now, found.usual) else None


def lasting_departure(ago: Ints, hits: Floats, sizes: Floats, matters: Matters) -> Departure | None:
    """Do the same, but a share that departed on an earlier night does so until a night is half as far off."""
    if found := share_departure(ago, hits, sizes, matters):
        return found
    nights = np.flatnonzero(sizes >= FEWEST_CASES)
    if not len(nights) or ago[nights[-1]]:
        return None
    shares, usual = (own[nights] for own in _shares_and_usual(ago, hits, sizes))
    gaps, way = shares - usual, np.sign(shares[-1] - usual[-1])
    is_off = (gaps * way > 0) & matters(usual + 2 * gaps, usual)
    in_run = np.logical_and.accumulate(is_off[::-1])[::-1]
    for place in np.flatnonzero(in_run[:-1].any(1)):
        stop = nights[place] + 1
        then = share_departure(ago[:stop] - ago[stop - 1], hits[:stop], sizes[:stop], matters)
        if then and in_run[place, then.column] and (then.now - then.usual) * way[then.column] > 0:
            weights = sizes[nights[place:]]
            now, was = (
                float(np.average(own[place:, then.column], weights=weights)) for own in (shares, usual)
            )
            return Departure(then.column, int(ago[stop - 1]) + 1, now, was)
    return None


def group_departure(ago: Ints, hits: Floats, sizes: Floats, move: float, groups: int) -> Departure | None:
    """Do the same for one of several groups, of which chance will make some look steadier than they are.

    So the steps from each night to the next also bound the spread, which a lasting shift hardly changes.
    """
    sizes = np.where(sizes < FEWEST_CASES, 0, sizes)
    if np.count_nonzero(sizes) <= FEWEST_WEEKS:
        return None
    shares = np.where(sizes[:, None] > 0, divide(hits, sizes[:, None]), np.nan)
    least = _spread(np.diff(_angle(shares[sizes > 0][:-1]), axis=0))
    critical = -scipy.special.ndtri(scipy.special.ndtr(-BY_CHANCE) / groups)

    def matters(now: Numbers, usual: Numbers) -> Numbers:
        return abs(now - usual) > move

    return _departure(ago, shares, sizes, _angle, matters, critical, least, LASTING)


def lasting_runs(ago: Ints, hits: Floats, sizes: Floats, move: float) -> tuple[Ints, Floats]:
    """By column, count the latest nights that are each off by `move` one way, and together beyond chance.

    Also give each night's usual shares.
    """
    shares, usual = _shares_and_usual(ago, hits, sizes)
    gaps = shares - usual
    in_run = np.logical_and.accumulate((gaps * np.sign(gaps[-1]) > move)[::-1])[::-1]
    cases = in_run.T @ sizes
    moved = divide(np.where(in_run, _angle(shares) - _angle(usual), 0).T @ sizes, cases)
    # A group's own swings may last for days, so the run does not average them away.
    before = np.where(in_run, np.nan, _angle(shares))
    swing = _median((before - _median(before)) ** 2) / MEDIAN_SQUARE - 0.25 / max(sizes.mean(), 1)
    is_plain = abs(moved) > BY_CHANCE * np.sqrt(divide(0.25, cases) + np.fmax(swing, 0))
    return in_run.sum(0) * is_plain, usual


def _shares_and_usual(ago: Ints, hits: Floats, sizes: Floats) -> tuple[Floats, Floats]:
    shares = np.where(sizes[:, None] >= FEWEST_CASES, divide(hits, sizes[:, None]), np.nan)
    usual = np.full(hits.shape, np.nan)
    for night, own in enumerate(ago):
        earlier = (ago > own) & ((ago - own) % WEEK == 0) & (sizes >= FEWEST_CASES)
        if earlier.sum() >= FEWEST_WEEKS:
            usual[night] = _median(shares[earlier])
    return shares, usual


def _angle(shares: Floats) -> Floats:
    return np.arcsin(np.sqrt(shares))


def _spread(steps: Floats) -> Floats:
    return _median(steps**2) / (2 * MEDIAN_SQUARE)


def _departure(
    ago: Ints,
    values: Floats,
    sizes: Floats,
    stabilised: Callable[[Floats], Floats],
    matters: Matters,
    critical: float = BY_CHANCE,
    least_spread: Numbers = 0,
    lasting: float = 0,
) -> Departure | None:
    grid, size = np.full((NIGHTS, values.shape[1]), np.nan), np.zeros(NIGHTS)
    grid[ago], size[ago] = values, sizes
    by_week = grid.reshape(WEEKS_BEFORE + 1, WEEK, values.shape[1])
    latest, earlier, size = by_week[0], by_week[1:], size[:WEEK, None]
    weeks = np.isfinite(earlier).any(2).sum(0)[:, None]
    is_known = ((weeks >= FEWEST_WEEKS) & (size > 0))[:, 0]
    if not is_known[0]:
        return None
    usual, steps = _median(earlier), np.diff(stabilised(earlier), axis=0).reshape(-1, values.shape[1])
    spread = np.fmax(np.fmax(_spread(steps), least_spread), divide(0.25, size))
    variance = spread * (1 + divide(OF_A_MEDIAN, weeks))
    residual = stabilised(latest) - stabilised(usual)
    for nights in (1, WEEK):
        at = np.flatnonzero(is_known[:nights])
        weights = size[at] / size[at].sum()
        now, expected, mean = ((own[at] * weights).sum(0) for own in (latest, usual, residual))
        swing = np.fmax(spread[at] - 0.25 / size[at], 0).min(0)
        z = mean / np.sqrt((variance[at] * weights**2).sum(0) + lasting * swing * (1 - (weights**2).sum()))
        # A week counts only while its latest night is still off.
        is_off = (abs(z) > critical) & matters(now, expected) & matters(latest[0], usual[0])
        if is_off.any():
            column = int(np.where(is_off, abs(now - expected), 0).argmax())
            return Departure(column, nights, float(now[column]), float(expected[column]))
    return None


def _median(values: Floats) -> Floats:
    """Take the median along the first axis, leaving out NaN, and without a warning if all are."""
    known, ordered = np.isfinite(values).sum(0, keepdims=True), np.sort(values, axis=0)
    low, high = (np.take_along_axis(ordered, place, 0)[0] for place in ((known - 1) // 2, known // 2))
    median: Floats = (low + high) / 2
    return median
