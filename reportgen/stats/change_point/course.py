"""What a rate does once it has risen: it steps, drifts, eases or comes back."""

from collections.abc import Sequence

import numpy as np

from reportgen.stats.arrays import Bools, Ints, divide
from reportgen.stats.change_point.evidence import (
    ONSET_DEVIANCE,
    STILL_SHOWN,
    WEEK,
    signed_root,
    told_above,
    wilson_upper,
)
from reportgen.stats.change_point.windows import Comparison, Windows

FURTHER_NIGHTS = 14  # for which a further rise is news
STILL_MISSING = 0.25  # the share of a rise that may remain when the rate is said to be back
MAY_STAY_MISSING = 0.5  # once it has been, or once a repair is known of
SHORT_OF_A_RISE = 0.5  # in standard errors; see benchmarks/repairs.py
RULED_OUT = 10.6  # the deviance that bounds a 99% confidence set for a change point


class Course(Windows):
    def level_start(self, first: int, known: Sequence[int] = ()) -> int:
        """Find the first night of the present level: that of the latest step, up or down, since `first`.

        A night on which something is `known` to have changed dates the step, unless the counts rule it out.
        Any other step down needs nearly the evidence that a rise does. It too is the best of many tries, over
        nights, runs and checks, and one that is only luck would call off the search for a fault.
        """
        start, stop = np.arange(first + 1, self.nights), np.array([self.nights])
        now, before = self._window(start, stop), self._window(np.array([first]), start)
        z = signed_root(*now, *before) / np.sqrt(self._wobble(start, stop)[0])
        usual = divide(*self._reference(np.array([0]), np.array([first])))
        z = np.where(abs(divide(*now) - divide(*before)) > self.rule.margin(usual), z, 0)
        agreed = np.maximum(z.min(0), -z.max(0))
        if not len(start) or agreed.max() <= (shown := told_above(len(start))):
            return first
        fits = np.isin(start, known) & (agreed.max() ** 2 - agreed**2 <= RULED_OUT) & (agreed > shown / 2)
        if not fits.any():
            fits = agreed > np.where(z[0] > 0, shown, self.rule.critical - SHORT_OF_A_RISE)
        return self.level_start(int(start[(agreed * fits).argmax()]), known) if fits.any() else first

    def is_back(self, rise: Comparison, since: int, missing: float = STILL_MISSING) -> bool:
        """Say whether the nights from `since` on undo most of a rise, and may be within the margin.

        Once they have, half is enough, or chance would call the rate back on one night and not on the next.
        """
        if not rise.last < since < self.nights:
            return False
        start, stop = np.array([since]), np.arange(since, self.nights) + 1
        usual = divide(*(own[:, rise.reference].sum(1, keepdims=True) for own in self._counts))
        errors, size = self._window(start, stop)
        rate, risen = divide(errors, size), divide(*self._window(np.array([rise.first]), start))
        lower = 1 - wilson_upper(1 - rate, size / self._wobble(start, stop)[0], told_above(1))
        may_be_usual = lower - usual <= self.rule.margin(usual)
        came_back, stays_back = (
            (may_be_usual & (rate - usual <= own * (risen - usual))).all(0)
            for own in (missing, MAY_STAY_MISSING)
        )
        return bool(came_back.any() and stays_back[-1])

    def has_relapsed(self, rise: Comparison, since: int) -> bool:
        """Say whether the latest night is clearly above both the usual rate and the others from `since`."""
        last = self.nights - 1
        references = rise.reference, np.arange(since, last)
        return all(self.excess(last, self.nights, own) > told_above(1) for own in references if len(own))

    def is_rising(self, first: int) -> bool:
        """Say whether the rate has drifted up over the latest nights since `first`, and not by one step."""
        nights = np.arange(max(first, self.nights - FURTHER_NIGHTS), self.nights)
        if len(nights) < 3:
            return False
        drift = self._slope(nights, nights)
        step = max(self._slope(nights, nights >= night) for night in nights[1:])
        # A fault seldom starts at midnight, so the drift must also show without the first night.
        is_shown = drift > told_above(1) and self._slope(nights[1:], nights[1:]) > STILL_SHOWN
        return is_shown and step**2 - drift**2 <= ONSET_DEVIANCE

    def is_easing(self, rise: Comparison, first: int) -> bool:
        """Say whether some run of the latest nights is a step down, or halfway back to the usual rate.

        It asks for no proof, since it serves to hold back advice that would be hard to undo.
        """
        usual = divide(*(own[0, rise.reference].sum(keepdims=True) for own in self._counts))
        start = np.arange(first, self.nights)
        now, before = self._window(start, np.array([self.nights])), self._window(start[:1], start)
        rates, has_stepped = divide(*now)[0], signed_root(*before, *now)[0] > told_above(len(start))
        return bool((rates[:-1] < (usual + rates[0]) / 2).any() or has_stepped.any())

    def further_rise(self, first: int, earliest: int, tests: int) -> int | None:
        """Find the night of a lasting step up from the rate that had held since `first`."""
        earliest = max(first + 1, earliest, self.nights - FURTHER_NIGHTS, self.level_start(first))
        start, stop = np.arange(earliest, self.nights), np.array([self.nights])
        if not len(start):
            return None
        before = self._window(np.array([first]), start)
        z = self._test(*self._window(start, stop), *before, *self._wobble(start, stop))[0].min(0)
        night = int(start[z.argmax()])
        return night if z.max() > told_above(tests) and self._is_step(first, night) else None

    def _is_step(self, first: int, night: int) -> bool:
        """Say whether a step on this night fits the weeks around it clearly better than a drift does."""
        nights = np.arange(max(first, night - WEEK), min(night + WEEK, self.nights))
        return self._slope(nights, nights >= night) ** 2 - self._slope(nights, nights) ** 2 > ONSET_DEVIANCE

    def _slope(self, nights: Ints, x: Ints | Bools) -> float:
        """Give the standard errors by which the rate rises with `x`, by Cochran and Armitage's test."""
        errors, sizes = (own[0, nights] for own in self._counts)
        rate, centred = errors.sum() / sizes.sum(), x - np.average(x, weights=sizes)
        dispersion = self._wobble(nights[:1], nights[-1:] + 1)[0][0, 0]
        variance = dispersion * rate * (1 - rate) * np.sum(centred**2 * sizes)
        return float(np.sum(centred * errors) / np.sqrt(variance)) if variance > 0 else 0.0
