"""The counts of any window of nights, how much they wobble, and their test against a reference."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from reportgen.stats.arrays import Bools, Floats, Ints, Numbers, divide
from reportgen.stats.change_point.evidence import COLLAPSED, collapse_z, signed_root, wilson_upper

# The estimated overdispersion is widened, since wobble is skewed, and the more when few nights show it.
WIDENED, WIDENED_BY_PAIR = 1.5, 30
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


class Windows:
    rule: Rule

    def shows(self, first: int, reference: Ints) -> bool:
        """Say whether the nights from `first` on are, by themselves, beyond chance in every reading."""
        return self.excess(first, self.nights, reference) > self.rule.critical

    def excess(self, first: int, until: int, reference: Ints) -> float:
        """Give the standard errors by which these nights exceed the reference, in the reading with fewest."""
        start, stop = np.array([first]), np.array([until])
        errors, sizes = (own[:, reference].sum(1, keepdims=True) for own in self._counts)
        z, _ = self._test(*self._window(start, stop), errors, sizes, *self._wobble(start, stop))
        return float(z.min())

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
        hits = np.where(sizes > 0, wilson_upper(1 - divide(errors, sizes), sizes, 1), 1)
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
        root = collapse_z(errors[at], size[at], usual[at], usual_size[at], worst[at])
        z[at] = np.maximum(z[at], root)
        is_shown[at] |= root > self.rule.critical
        return z, is_shown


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
