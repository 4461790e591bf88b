"""A change-point scan: the nights on which a rate of errors is shown to have risen, and to have come back.

Each window of recent nights is compared with earlier ones by the binomial likelihood ratio, allowing for
overdispersion. A series may have several readings of the same nights, and then all must agree.
"""

from collections.abc import Callable, Collection
from copy import copy
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import scipy

from reportgen.stats.arrays import Bools, Floats, Ints, Numbers, divide

WINDOWS = np.array([1, 2, 3, 5, 7, 10, 14, 21, 28, 42, 56, 90])
WEEK = 7
LOOKS = (
    2500  # as many independent tests as a year of overlapping windows amounts to; see benchmarks/alerts.py
)
# The estimated overdispersion is widened, since wobble is skewed, and the more when few nights show it.
WIDENED, WIDENED_BY_PAIR = 1.5, 30
STILL_SHOWN, BEGAN_WELL, RECOVERED, WEEK_RESOLVES = 1.645, 3.0, 3.0, 3.5  # in standard errors
LENIENCE = 1.5  # the standard errors that a reported recovery may lose to later counts
COLLAPSED, SHOWN_UNDER = (
    0.2,
    0.5,
)  # the shares of the usual hits that a collapse has, and is shown to be under
FURTHER_NIGHTS = 14  # for which a further rise is news
STILL_MISSING = 0.25  # the share of a rise that may remain when the rate is said to be back
BY_CHANCE = 0.01  # on one night, for what is told of but raises no alert
NEARLY = 1.0  # standard errors short of the critical value, from which a rise is suspected
ONSET_DEVIANCE = 7.35  # bounds a 95% confidence set for a change point (Siegmund, 1988)

Against = Literal["baseline", "earlier", "own_past", "predecessor"]


@dataclass(frozen=True)
class Series:
    errors: Floats  # by reading and night; the first reading is the plain one
    sizes: Floats
    versions: Ints  # by night: rises with each change of model
    baseline: int  # how many of the first nights are only compared with


@dataclass(frozen=True)
class Rule:
    critical: float  # standard errors by which the rate must exceed the reference
    margin: Callable[[Numbers], Numbers]  # the rise that does not matter, given the reference's rate
    beyond_margin: float  # standard errors by which the rise must exceed the margin
    ends_within: float = 1.0  # the share of the margin that a recovery must come within
    sees_collapse: bool = False  # losing nearly all hits is a rise, however much the nights vary


class Comparison(NamedTuple):
    """The nights from `first` to `last`, and the earlier ones that they were compared with."""

    first: int
    last: int
    reference: Ints
    against: Against


class Rise(NamedTuple):
    shown_by: Comparison  # from the night on which the rise most likely began
    ended: int | None  # the night that showed recovery
    onset: tuple[int, int]  # the earliest and the latest night on which it may have begun


def critical_value(yearly_budget: float) -> float:
    """Give the critical value at which a steady series rises in about this share of years, at most."""
    return -float(scipy.special.ndtri(yearly_budget / LOOKS))


def signed_root(errors: Numbers, size: Numbers, other_errors: Numbers, other_size: Numbers) -> Numbers:
    """Give the signed root of the likelihood ratio statistic for the first rate less the other."""

    def entropy(part: Numbers, whole: Numbers) -> Numbers:
        entr = scipy.special.entr
        return entr(part) + entr(np.maximum(whole - part, 0)) - entr(whole)

    pooled = entropy(errors + other_errors, size + other_size)
    deviance = 2 * (pooled - entropy(errors, size) - entropy(other_errors, other_size))
    return np.sign(errors * other_size - other_errors * size) * np.sqrt(np.maximum(deviance, 0))


def collapse_start(hits: Floats, sizes: Floats, tests: int) -> int | None:
    """Find the first of the latest nights on which nearly all hits are gone, if two weeks came before."""
    if len(sizes) <= 2 * WEEK:
        return None
    rates = hits / sizes
    first = int(np.flatnonzero(rates >= COLLAPSED * np.median(rates))[-1]) + 1
    if not 2 * WEEK <= first < len(sizes):
        return None
    before, now = (
        np.array([hits[own].sum(), sizes[own].sum()]) for own in (slice(first), slice(first, None))
    )
    worst = _upper(rates[:first], sizes[:first], 1).min()
    z = _collapse(now[1] - now[0], now[1], 1 - before[0] / before[1], before[1], worst)
    return first if z > _told_above(tests) else None


class Scan:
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

    def disagreement(self) -> Comparison | None:
        """Find a window up to the latest night in which some readings show a rise, and others do not."""
        if len(self.series.sizes) == 1 or self._restart >= self.nights:
            return None
        z, is_shown = self._tests(np.array([self.nights - 1]))
        return self._strongest(self.nights - 1, np.where(is_shown, z, 0).max(1)[:, 0])

    def suspected(self, earliest: int) -> Comparison | None:
        """Find the latest few nights that are nearly a rise, or are rare and would be one but for wobble."""
        start = np.arange(max(self._restart, earliest, self.nights - WEEK + 1), self.nights)
        stop = np.array([self.nights])
        counts = *self._window(start, stop), *self._reference(np.array([0]), start)
        z = self._test(*counts, *self._wobble(start, stop))[0].min(0)
        z *= (z > self.rule.critical - NEARLY) | self._test(*counts, 1, 1)[1].all(0)
        if not (z > _told_above(1)).any():
            return None
        first = int(start[z.argmax()])
        return Comparison(first, self.nights - 1, np.flatnonzero(self._usable[:first]), "earlier")

    def shows(self, first: int, reference: Ints) -> bool:
        """Say whether the nights from `first` on are, by themselves, beyond chance in every reading."""
        return self.excess(first, self.nights, reference) > self.rule.critical

    def excess(self, first: int, until: int, reference: Ints) -> float:
        """Give the standard errors by which these nights exceed the reference, in the reading with fewest."""
        start, stop = np.array([first]), np.array([until])
        errors, sizes = (own[:, reference].sum(1, keepdims=True) for own in self._counts)
        z, _ = self._test(*self._window(start, stop), errors, sizes, *self._wobble(start, stop))
        return float(z.min())

    def level_start(self, first: int) -> int:
        """Find the first night of the present level: that of the latest step, up or down, since `first`."""
        start, stop = np.arange(first + 1, self.nights), np.array([self.nights])
        now, before = self._window(start, stop), self._window(np.array([first]), start)
        z = signed_root(*now, *before) / np.sqrt(self._wobble(start, stop)[0])
        usual = divide(*self._reference(np.array([0]), np.array([first])))
        z = np.where(abs(divide(*now) - divide(*before)) > self.rule.margin(usual), z, 0)
        agreed = np.maximum(z.min(0), -z.max(0))
        if len(start) and agreed.max() > _told_above(len(start)):
            return self.level_start(int(start[agreed.argmax()]))
        return first

    def is_back(self, rise: Comparison, since: int, missing: float = STILL_MISSING) -> bool:
        """Say whether the nights from `since` on undo most of a rise, and may be within the margin."""
        if not rise.last < since < self.nights:
            return False
        start, stop = np.array([since]), np.array([self.nights])
        usual = divide(*(own[:, rise.reference].sum(1, keepdims=True) for own in self._counts))
        errors, size = self._window(start, stop)
        rate, risen = divide(errors, size), divide(*self._window(np.array([rise.first]), start))
        lower = 1 - _upper(1 - rate, size / self._wobble(start, stop)[0], _told_above(1))
        is_near = (rate - usual <= missing * (risen - usual)) & (lower - usual <= self.rule.margin(usual))
        return bool(is_near.all())

    def is_high_at_last(self, rise: Comparison) -> bool:
        """Say whether the latest night is by itself clearly above the rate before a rise."""
        return self.excess(self.nights - 1, self.nights, rise.reference) > _told_above(1)

    def is_low_at_last(self, first: int) -> bool:
        """Say whether the latest night is by itself clearly below the other nights since `first`."""
        last = self.nights - 1
        return first < last and self.excess(first, last, np.array([last])) > _told_above(1)

    def is_rising(self, first: int) -> bool:
        """Say whether the rate has drifted up over the latest nights since `first`, and not by one step."""
        nights = np.arange(max(first, self.nights - FURTHER_NIGHTS), self.nights)
        if len(nights) < 3:
            return False
        drift = self._slope(nights, nights)
        step = max(self._slope(nights, nights >= night) for night in nights[1:])
        # A fault seldom starts at midnight, so the drift must also show without the first night.
        is_shown = drift > _told_above(1) and self._slope(nights[1:], nights[1:]) > STILL_SHOWN
        return is_shown and step**2 - drift**2 <= ONSET_DEVIANCE

    def is_easing(self, rise: Comparison, first: int) -> bool:
        """Say whether some run of the latest nights is nearer the usual rate than the rate since `first`.

        It asks for no proof, since it serves to hold back advice that would be hard to undo.
        """
        usual = divide(*(own[0, rise.reference].sum(keepdims=True) for own in self._counts))
        rates = divide(*self._window(np.arange(first, self.nights), np.array([self.nights])))[0]
        return bool((rates[:-1] < (usual + rates[0]) / 2).any())

    def further_rise(self, first: int, earliest: int, tests: int) -> int | None:
        """Find the night of a lasting step up from the rate that had held since `first`."""
        earliest = max(first + 1, earliest, self.nights - FURTHER_NIGHTS, self.level_start(first))
        start, stop = np.arange(earliest, self.nights), np.array([self.nights])
        if not len(start):
            return None
        before = self._window(np.array([first]), start)
        z = self._test(*self._window(start, stop), *before, *self._wobble(start, stop))[0].min(0)
        night = int(start[z.argmax()])
        return night if z.max() > _told_above(tests) and self._is_step(first, night) else None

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

    @property
    def _counts(self) -> tuple[Floats, Floats]:
        return self.series.errors, self.series.sizes

    def _take(self, series: Series) -> None:
        self.series, self.nights = series, len(series.versions)
        self._errors, self._sizes, self._squares = map(
            _running, (series.errors, series.sizes, series.sizes**2)
        )

    def _refer_to(self, usable: Bools) -> None:
        self._usable = usable
        errors, sizes = (own * usable for own in self._counts)
        self._usable_errors, self._usable_sizes = _running(errors), _running(sizes)
        squares, pairs = _neighbours(self.series, usable)
        rate = divide(self._usable_errors, self._usable_sizes)
        excess = np.fmax(divide(squares, pairs * rate * (1 - rate)) - 1, 0)
        self._excess = np.nan_to_num(excess, posinf=0) * (WIDENED + WIDENED_BY_PAIR / np.maximum(pairs, 1))
        self._usual_size = divide(_running(sizes**2), self._usable_sizes)
        hits = np.where(sizes > 0, _upper(1 - divide(errors, sizes), sizes, 1), 1)
        self._worst = np.minimum.accumulate(np.insert(hits, 0, 1, axis=1), axis=1)

    def _window(self, start: Ints, stop: Ints) -> tuple[Floats, Floats]:
        return _between(self._errors, start, stop), _between(self._sizes, start, stop)

    def _reference(self, start: Ints, stop: Ints) -> tuple[Floats, Floats]:
        return _between(self._usable_errors, start, stop), _between(self._usable_sizes, start, stop)

    def _wobble(self, start: Ints, stop: Ints, seen: Ints | None = None) -> tuple[Floats, Floats]:
        """Give the dispersion of the nights before the window, and the share of hits on the worst of them.

        The same wobble counts for more in larger nights. `seen` replaces the number of nights before it.
        """
        seen = start if seen is None else seen
        size = divide(_between(self._squares, start, stop), _between(self._sizes, start, stop))
        dispersion: Floats = 1 + self._excess[:, seen] * np.fmax(divide(size, self._usual_size[:, seen]), 1)
        return dispersion, self._worst[:, seen]

    def _test(self, *counts: Numbers) -> tuple[Floats, Bools]:
        """Give the standard errors of each rise that exceeds the margin, and whether the rule is met."""
        errors, size, usual_errors, usual_size, dispersion, worst = np.broadcast_arrays(*counts)
        usual = divide(usual_errors, usual_size)
        rise, margin = divide(errors, size) - usual, self.rule.margin(usual)
        at, z, is_shown = rise > margin, np.zeros(errors.shape), np.zeros(errors.shape, bool)
        # Half an error is taken off, for continuity.
        root = signed_root(np.maximum(errors[at] - 0.5, 0), size[at], usual_errors[at], usual_size[at])
        z[at] = root / np.sqrt(dispersion[at])
        beyond = z[at] * (1 - divide(margin, rise)[at])
        is_shown[at] = (z[at] > self.rule.critical) & (beyond > self.rule.beyond_margin)
        # Wobble is measured near the usual rate, so it overstates how often a night has almost no hits.
        at &= self.rule.sees_collapse & (size - errors < COLLAPSED * (1 - usual) * size)
        root = _collapse(errors[at], size[at], usual[at], usual_size[at], worst[at])
        z[at] = np.maximum(z[at], root)
        is_shown[at] |= root > self.rule.critical
        return z, is_shown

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
        tolerance = np.fmax(margin, np.fmin(rise / 2, _upper(usual, week, WEEK_RESOLVES) - usual))
        is_eased = stop > min((own for own in whole_ended if own >= shown_by.last), default=self.nights)
        is_reported = np.isin(stop - 1, list(reported))
        tolerance = np.where(is_eased | is_reported, np.fmax(margin, rise / 2), tolerance)
        errors, sizes = self._window(start, stop)
        rate = divide(errors, sizes)
        z = np.where(is_eased, STILL_SHOWN, RECOVERED) - LENIENCE * is_reported
        upper = _upper(rate, sizes / dispersion, z)
        is_near = is_reported | (rate - usual <= np.maximum(margin, tolerance / 3))
        is_back = is_near & (upper - usual <= tolerance)
        nights = np.flatnonzero((is_back | np.isnan(usual)).all(0).any(1))
        return shown_by.last + 1 + int(nights[0]) if len(nights) else None


def _told_above(tests: int) -> float:
    return -float(scipy.special.ndtri(BY_CHANCE / tests))


def _collapse(errors: Numbers, size: Numbers, usual: Numbers, usual_size: Numbers, worst: Numbers) -> Numbers:
    """Give the standard errors by which the hits are under half the usual share, and the worst night's."""
    low = np.minimum(SHOWN_UNDER * (1 - usual), worst)
    return signed_root(np.maximum(errors - 0.5, 0), size, (1 - low) * usual_size, usual_size)


def _running(values: Floats) -> Floats:
    """Give each reading's sum before each night, and after the last."""
    return np.concatenate([np.zeros((len(values), 1)), values.cumsum(1)], axis=1)


def _between(running: Floats, start: Ints, stop: Ints) -> Floats:
    return running[:, stop] - running[:, start]


def _neighbours(series: Series, usable: Bools) -> tuple[Floats, Floats]:
    """Give running sums of the standardised squared differences between neighbours, and of their number."""
    nights = np.flatnonzero(usable)
    rates, inverse = divide(series.errors, series.sizes)[:, nights], divide(1, series.sizes)[:, nights]
    squares = np.diff(rates) ** 2 / (inverse[:, 1:] + inverse[:, :-1])
    # A step to a new version is no wobble, unless the version changes so often that nothing else shows it.
    changes = np.diff(series.versions[nights]) > 0
    counts = ~np.isnan(squares) & (~changes | np.roll(changes, 1))
    by_night = np.zeros((2, *series.sizes.shape))
    by_night[:, :, nights[1:]] = np.where(counts, squares, 0), counts
    return _running(by_night[0]), _running(by_night[1])


def _upper(rate: Floats, size: Floats, z: Numbers) -> Floats:
    """Give Wilson's upper limit."""
    spread = z * np.sqrt(np.maximum(size * rate * (1 - rate), 0) + z * z / 4)
    upper: Floats = (size * rate + z * z / 2 + spread) / (size + z * z)
    return upper
