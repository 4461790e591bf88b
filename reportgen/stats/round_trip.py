"""Whether some shares left their usual level for some nights, and have come back to it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from reportgen.stats.arrays import Bools, Floats, Ints
from reportgen.stats.spread import spread_p

BY_CHANCE = 0.01  # low, since each night of an alert is another look
STILL_MOVED, STILL_AWAY = 0.25, 0.5  # of the move: the most that is left on coming back, and from then on
CLEARLY, CLEARLY_IN_ANY = 3.0, 4.0  # standard errors: in the column that moved, and in any of many
LIKELIER = 2.0  # the log of how much better the usual level must fit the first night that is back


class RoundTrip(NamedTuple):
    column: int
    usual: float
    away: float
    back: float


class Move:
    """The column of `hits`, by night, that moved furthest on the nights from `start` up to `stop`."""

    def __init__(self, hits: Floats, sizes: Floats, start: int, stop: int) -> None:
        self._hits, self._sizes = hits, sizes
        known = np.flatnonzero(sizes)
        self._before, self._later = known[known < start], known[known >= start]
        away = self._later[self._later < stop]
        self._away, self._back = away, self._later[len(away) :]
        self.is_shown = bool(len(self._before) and len(away))
        if self.is_shown:
            self._usual = self._shares(self._before)
            moves = self._shares(away) - self._usual
            self._column = int(abs(moves).argmax())
            self.size = float(moves[self._column])
            self.is_shown = self._differ(self._before, away)

    def _shares(self, nights: Ints) -> Floats:
        return np.asarray(self._hits[nights].sum(0) / self._sizes[nights].sum())

    def _differ(self, *runs: Ints) -> bool:
        hits, sizes = self._hits[:, self._column], self._sizes
        return spread_p(*([(round(hits[n]), round(sizes[n])) for n in run] for run in runs)) <= BY_CHANCE

    def fit(self) -> Floats:
        """By night: the log of how much likelier its counts are in the move than at the usual level."""
        hits, sizes = self._hits[:, self._column], self._sizes
        usual, moved = np.clip(self._usual[self._column] + np.array([0, self.size]), 0.01, 0.99)
        return np.asarray(hits * np.log(moved / usual) + (sizes - hits) * np.log((1 - moved) / (1 - usual)))

    def _off_usual(self, nights: Ints) -> tuple[Floats, Floats]:
        """By night and column: the gap from usual as a share of the move, and in the usual nights' swings."""
        hits, sizes = self._hits[nights], self._sizes[nights, None]
        return (hits / sizes - self._usual) / self.size, self._in_swings(hits, sizes)

    def _in_swings(self, hits: Floats, sizes: Floats) -> Floats:
        before = self._sizes[self._before, None]
        angles = _angle(self._hits[self._before], before)
        usual = np.average(angles, 0, before[:, 0])
        swing = np.sqrt(np.maximum((4 * before * (angles - usual) ** 2).mean(0), 1))
        return np.asarray(2 * np.sqrt(sizes) * abs(_angle(hits, sizes) - usual) / swing)

    def still_off(self, matters: Callable[[Floats, Floats], Bools]) -> RoundTrip | None:
        """Find the column that is furthest from usual from `stop` on, on either side, if that `matters`."""
        if not (len(self._before) and len(self._away) and len(self._back)):
            return None
        usual, away, now = map(self._shares, (self._before, self._away, self._back))
        z = self._in_swings(self._hits[self._back].sum(0), self._sizes[self._back].sum(keepdims=True))
        is_off = matters(now, usual) & (z > (CLEARLY if len(z) == 1 else CLEARLY_IN_ANY))
        if not is_off.any():
            return None
        column = int(np.where(is_off, abs(now - usual), 0).argmax())
        return RoundTrip(column, float(usual[column]), float(away[column]), float(now[column]))

    def is_short_of_usual(self, night: int) -> bool:
        gaps, z = self._off_usual(self._later[self._later == night])
        return bool(((gaps > STILL_MOVED) & (z > CLEARLY))[:, self._column].any())

    def has_eased(self) -> bool:
        """Say whether the nights from `stop` on have left the move towards usual, if only part of the way."""
        if not (self.is_shown and len(self._back)):
            return False
        left = (self._shares(self._back) - self._usual)[self._column] / self.size
        return bool(left < 1 - STILL_MOVED) and self._differ(self._away, self._back)

    def last_off(self, *, in_any_way: bool = False) -> int:
        """Find the last night that is over half the move from usual, and beyond the usual nights' swings."""
        later = self._later
        gaps, z = self._off_usual(later)
        is_off = ((gaps > STILL_AWAY) & (z > CLEARLY))[:, self._column]
        if in_any_way:
            is_off |= ((abs(gaps) > STILL_AWAY) & (z > CLEARLY_IN_ANY)).any(1)
        return int(later[is_off].max(initial=later[0]))

    def round_trip(self) -> RoundTrip | None:
        """Read the nights from `stop` on, if they came back. Less keeps them so, or chance would undo it."""
        away, back = self._away, self._back
        # Scores that broke in another way must not pass for mended.
        if not (self.is_shown and len(back)) or self.last_off(in_any_way=True) >= back[0]:
            return None
        usual, moved, now = (float(self._shares(run)[self._column]) for run in (self._before, away, back))

        def is_within(nights: Ints, left: float) -> bool:
            return bool(
                (self._shares(nights)[self._column] - usual) * self.size <= left * (moved - usual) * self.size
            )

        runs = (back[: stop + 1] for stop in range(len(back)))
        came_back = any(is_within(run, STILL_MOVED) and self._differ(away, run) for run in runs)
        return (
            RoundTrip(self._column, usual, moved, now) if came_back and is_within(back, STILL_AWAY) else None
        )


def _angle(hits: Floats, sizes: Floats) -> Floats:
    return np.arcsin(np.sqrt((hits + 3 / 8) / (sizes + 3 / 4)))


def first_back(shares: Sequence[tuple[Floats, Floats]], start: int, stop: int) -> int:
    """Date the end of moves that had one cause: where it fits them best together, once none is clearly off.

    Each alone would give a date of its own, and the latest of those is often late by chance.
    """
    for _ in range(2):  # the second time with all the nights that the first puts in the move
        moves = [move for own in shares if (move := Move(*own, start, stop)).is_shown]
        if not moves:
            return len(shares[0][1])
        earliest = max(own.last_off() for own in moves)
        fit = np.sum([own.fit() for own in moves], 0)
        stop = earliest + 1 + int(fit[earliest:].cumsum().argmax())
        # A night that could be either is not called back.
        stop += int(np.append(fit[stop:] < -LIKELIER, True).argmax())
    # A fault seldom ends at midnight, and its last night would hide the return of those after it.
    return stop + any(own.is_short_of_usual(stop) for own in moves)
