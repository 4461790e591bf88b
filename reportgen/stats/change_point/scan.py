"""Finding each rise, with its onset and its end."""

from collections.abc import Collection
from copy import copy
from typing import NamedTuple

import numpy as np

from reportgen.stats.arrays import Bools, Floats, Ints, divide
from reportgen.stats.change_point.course import Course
from reportgen.stats.change_point.evidence import (
    BEGAN_WELL,
    ONSET_DEVIANCE,
    RECOVERED,
    STILL_SHOWN,
    WEEK,
    WEEK_RESOLVES,
    signed_root,
    told_above,
    wilson_upper,
)
from reportgen.stats.change_point.windows import Against, Comparison, Rule, Series

WINDOWS = np.array([1, 2, 3, 5, 7, 10, 14, 21, 28, 42, 56, 90])
LENIENCE = 1.5  # the standard errors that a reported recovery may lose to later counts
NEARLY = 1.0  # standard errors short of the critical value, from which a rise is suspected


class Rise(NamedTuple):
    shown_by: Comparison  # from the night on which the rise most likely began
    ended: int | None  # the night that showed recovery
    onset: tuple[int, int]  # the earliest and the latest night on which it may have begun


class Scan(Course):
    """The rises of a series. Nights that are not `usable`, or lie in a rise, are never a reference."""

    def __init__(
        self,
        series: Series,
        rule: Rule,
        usable: Bools,
        reported: Collection[int] = (),
        whole_ended: Collection[int] = (),
        reported_ends: Collection[int] = (),
    ) -> None:
        """A rise that was `reported` to begin on a night needs far less evidence to stand, as does an end.

        One in a part needs less to end after a night in `whole_ended`, on which the whole recovered.
        """
        self.rule = rule
        self._take(series)
        self.rises: list[Rise] = []
        self._restart = series.baseline
        self._refer_to(usable)
        while shown_by := self._next_rise(reported):
            shown_by, onset = self._from_onset(shown_by)
            ended = self._recovery(shown_by, whole_ended, reported_ends)
            self.rises.append(Rise(shown_by, ended, onset))
            self._restart = self.nights if ended is None else ended + 1
            nights = np.arange(self.nights)
            self._refer_to(self._usable & ((nights < shown_by.first) | (nights >= self._restart)))

    def among(self, kept: Bools) -> "Scan":
        """Keep only some nights, which include the usable ones, and the latest rise if it has any of them."""
        place, series, scan = np.insert(kept.cumsum(), 0, 0), self.series, copy(self)
        errors, sizes = (own[:, kept] for own in self._counts)
        scan._take(Series(errors, sizes, series.versions[kept], int(place[series.baseline])))
        scan._refer_to(self._usable[kept])
        scan._restart, scan.rises = int(place[self._restart]), []
        for (first, last, reference, against), ended, onset in self.rises[-1:]:
            start, stop, earliest, latest = place[[first, last + 1, *onset]].tolist()
            if start < scan.nights:
                shown_by = Comparison(start, max(start, stop - 1), place[reference], against)
                scan.rises = [Rise(shown_by, ended and int(place[ended]), (earliest, latest))]
        return scan

    def disagreement(self, readings: slice = slice(None)) -> Comparison | None:
        """Find a window up to the latest night in which some readings show a rise, and others do not."""
        if len(self.series.sizes) == 1 or self._restart >= self.nights:
            return None
        z, is_shown = self._tests(np.array([self.nights - 1]))
        return self._strongest(self.nights - 1, np.where(is_shown, z, 0)[:, readings].max(1)[:, 0])

    def suspected(self, earliest: int) -> Comparison | None:
        """Find the latest few nights that are nearly a rise, or are rare and would be one but for wobble."""
        start = np.arange(max(self._restart, earliest, self.nights - WEEK + 1), self.nights)
        stop = np.array([self.nights])
        counts = *self._window(start, stop), *self._reference(np.array([0]), start)
        z = self._test(*counts, *self._wobble(start, stop))[0].min(0)
        z *= (z > self.rule.critical - NEARLY) | self._test(*counts, 1, 1)[1].all(0)
        if not (z > told_above(1)).any():
            return None
        first = int(start[z.argmax()])
        return Comparison(first, self.nights - 1, np.flatnonzero(self._usable[:first]), "earlier")

    def least_seen(self, nights: int) -> float | None:
        """Give the lowest rate that would be a rise if it held for this many more nights like the last."""
        start, stop = np.array([max(self.nights - nights, 0)]), np.array([self.nights])
        size = self._window(start, stop)[1][0] * nights / (stop - start)
        errors, sizes = self._reference(np.array([0]), stop)
        rates = np.linspace(0, 1, 2001)
        # A rise that has begun this week must not count as wobble.
        seen = np.clip(stop - WEEK, self.series.baseline, stop)
        dispersion, worst = self._wobble(start, stop, seen)
        _, is_shown = self._test(rates * size, size, errors[0], sizes[0], dispersion[0], worst[0])
        return float(rates[is_shown.argmax()]) if is_shown.any() else None

    def _comparisons(self, lasts: Ints) -> dict[Against, tuple[Ints, Ints, Ints]]:
        """For each night and window, give the window's start, and the start and stop of its reference."""
        start = np.maximum(lasts[:, None] + 1 - WINDOWS, self._restart)
        zero, versions = np.zeros_like(start), self.series.versions
        found: dict[Against, tuple[Ints, Ints, Ints]] = {
            "baseline": (start, zero, zero + self.series.baseline),
            "earlier": (start, zero, start),
        }
        if versions[0] != versions[-1]:
            began = zero + np.searchsorted(versions, versions[lasts])[:, None]
            within = np.maximum(start, began)
            found["own_past"] = within, began, within
            found["predecessor"] = (
                within,
                np.searchsorted(versions, versions[np.maximum(began - 1, 0)]),
                began,
            )
        return found

    def _tests(self, lasts: Ints, *, as_counted: bool = False) -> tuple[Floats, Bools]:
        """Test by reference, reading, night and window."""
        stop = lasts[:, None] + 1
        tests = [
            self._test(
                *self._window(start, stop),
                *self._reference(*reference),
                *((1, 1) if as_counted else self._wobble(start, stop)),
            )
            for start, *reference in self._comparisons(lasts).values()
        ]
        return np.stack([z for z, _ in tests]), np.stack([is_shown for _, is_shown in tests])

    def _strongest(self, last: int, z: Floats) -> Comparison | None:
        """Choose among a night's tests, which are by reference and window, and 0 where they show nothing."""
        if not z.any():
            return None
        comparisons = self._comparisons(np.array([last]))
        kind, window = np.unravel_index(z.argmax(), z.shape)
        against = list(comparisons)[kind]
        if against == "predecessor":
            plain = dict(zip(comparisons, self._tests(np.array([last]))[0][:, 0, 0, window], strict=True))
            if plain["own_past"] > BEGAN_WELL:  # the version began well, so its release is not to be blamed
                against = "own_past"
        first, start, stop = (int(limit[0, window]) for limit in comparisons[against])
        return Comparison(first, last, start + np.flatnonzero(self._usable[start:stop]), against)

    def _next_rise(self, reported: Collection[int]) -> Comparison | None:
        lasts = np.arange(self._restart, self.nights)
        if not (len(lasts) and self._restart):
            return None
        z, is_shown = self._tests(lasts)
        agreed = np.where(is_shown.all(1), z.min(1), 0)
        first = int(np.append(agreed.any((0, 2)), True).argmax())
        for night in sorted(own for own in reported if 0 <= own - self._restart < first):
            plain = self._tests(np.array([night]), as_counted=True)[0][:, 0, 0]
            if standing := self._strongest(night, np.where(plain > STILL_SHOWN, plain, 0)):
                return standing
        return self._strongest(int(lasts[first]), agreed[:, first]) if first < len(lasts) else None

    def _from_onset(self, shown_by: Comparison) -> tuple[Comparison, tuple[int, int]]:
        """Start the window at the step that fits best, and give the range of those that fit nearly so."""
        reference, stop = shown_by.reference, np.array([shown_by.last + 1])
        start = np.arange(max(self._restart, reference[0] + 1), stop[0])
        z = signed_root(*self._window(start, stop), *self._reference(reference[:1], start)).min(0)
        deviance, first = z * abs(z), int(start[z.argmax()])
        dispersion = self._wobble(np.array([first]), stop)[0].max()
        likely = start[deviance >= deviance.max() - ONSET_DEVIANCE * dispersion]
        dated = shown_by._replace(first=first, reference=reference[reference < first])
        return dated, (int(likely[0]), int(likely[-1]))

    def _recovery(
        self, shown_by: Comparison, whole_ended: Collection[int], reported: Collection[int]
    ) -> int | None:
        """Find the first night with a window that is back within the margin, and large enough to show it.

        Its upper limit must rule out half of the rise, and any rise that a usual week could show. Once the
        whole has recovered, the first is enough, at the usual confidence. On a night that was `reported`
        as the end, the first is enough, and with less confidence than it then had.
        """
        errors, sizes = (own[:, shown_by.reference].sum(1)[:, None, None] for own in self._counts)
        usual, first = divide(errors, sizes), np.array([[shown_by.first]])
        margin = self.rule.margin(usual) * self.rule.ends_within
        rise = divide(*self._window(first, np.array([[shown_by.last + 1]]))) - usual
        stop = np.arange(shown_by.last + 2, self.nights + 1)[:, None]
        start = np.maximum(stop - WINDOWS, shown_by.last + 1)
        # The rise itself is no wobble.
        dispersion = 1 + self._excess[:, first]
        week = sizes / len(shown_by.reference) * WEEK / dispersion
        tolerance = np.fmax(margin, np.fmin(rise / 2, wilson_upper(usual, week, WEEK_RESOLVES) - usual))
        is_eased = stop > min((own for own in whole_ended if own >= shown_by.last), default=self.nights)
        is_reported = np.isin(stop - 1, list(reported))
        tolerance = np.where(is_eased | is_reported, np.fmax(margin, rise / 2), tolerance)
        errors, sizes = self._window(start, stop)
        rate = divide(errors, sizes)
        z = np.where(is_eased, STILL_SHOWN, RECOVERED) - LENIENCE * is_reported
        upper = wilson_upper(rate, sizes / dispersion, z)
        is_near = is_reported | (rate - usual <= np.maximum(margin, tolerance / 3))
        is_back = is_near & (upper - usual <= tolerance)
        nights = np.flatnonzero((is_back | np.isnan(usual)).all(0).any(1))
        return shown_by.last + 1 + int(nights[0]) if len(nights) else None
