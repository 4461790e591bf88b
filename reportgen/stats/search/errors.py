"""Whether a group makes more mistakes than the other cases of the same true classes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy

from reportgen.stats.arrays import Bools, Floats, Ints, Numbers, divide, dot, totals
from reportgen.stats.design import Design
from reportgen.stats.search.scan import Axis, Group, Tally, members

FEWEST_CASES = 20
FEWEST_CLUSTERS = 5
ROUNDING = 1e-6
TINY = 1e-300


def log_hypergeometric_tail(hits: Numbers, size: Numbers, all_hits: Numbers, whole: Numbers) -> Numbers:
    """Bound the log chance of so many hits or more, for hits above their mean. Counts may be fractional.

    Each later term falls by at least the first one's ratio, so a geometric series bounds the tail.
    """
    misses, others = np.maximum(size - hits, 0), np.maximum(all_hits - hits, 0)
    rest = np.maximum(whole - size - others, 0)
    margins = sum(scipy.special.gammaln(n + 1) for n in (size, whole - size, all_hits, whole - all_hits))
    first = margins - sum(scipy.special.gammaln(n + 1) for n in (hits, misses, others, rest, whole))
    return np.minimum(first - np.log1p(-misses * others / ((hits + 1) * (rest + 1))), 0)


def log_t_tail(statistic: float, freedom: float) -> float:
    return math.log(max(float(scipy.special.stdtr(freedom, -statistic)), TINY))


@dataclass(frozen=True)
class Gap:
    """How much higher a group's error rate must be: by `points`, or by `ratio` and `points_with_ratio`."""

    points: float
    ratio: float = math.inf
    points_with_ratio: float = 1.0

    def is_reached(self, inside: Numbers, outside: Numbers) -> Numbers:
        gap = inside - outside + ROUNDING
        return (gap >= self.points) | ((inside / self.ratio >= outside) & (gap >= self.points_with_ratio))


@dataclass(frozen=True)
class ErrorTest:
    """Within one class this is the one-sided hypergeometric test.

    Over several, a group is held to the rate that its own mix of classes would give, which is conservative.
    """

    rows: Ints  # of the axes; the other arrays have only these
    truth: Ints
    wrong: Bools
    design: Design
    gap: Gap

    @cached_property
    def expected(self) -> Floats:
        """Each row's chance of a mistake, going by its class alone."""
        mass = self.design.mass
        return np.asarray(divide(totals(self.truth, mass * self.wrong), totals(self.truth, mass))[self.truth])

    @cached_property
    def tallies(self) -> list[Tally]:
        design = self.design
        is_plain = design.weight is None and design.n == len(self.rows)
        tallies = [
            Tally(self.rows, None if is_plain else design.count),
            Tally(self.rows[self.wrong], None if is_plain else design.mass[self.wrong]),
        ]
        if design.weight is not None:
            tallies.append(Tally(self.rows, design.mass))
        if self._has_several_classes:
            tallies.append(Tally(self.rows, design.mass * self.expected))
        return tallies

    @cached_property
    def _has_several_classes(self) -> bool:
        return bool(self.truth.min() < self.truth.max())

    def screen(self, sums: Floats, whole: Floats) -> Floats:
        cases, errors, mass = sums[0], sums[1], sums[0 if self.design.weight is None else 2]
        expected = sums[-1] if self._has_several_classes else mass * whole[1] / whole[0]
        log_p = np.where(np.minimum(cases, whole[0] - cases) >= FEWEST_CASES, 0.0, np.nan)
        with np.errstate(divide="ignore", invalid="ignore"):
            at_other_rates = expected * (whole[1] - errors) / (whole[1] - expected)
            is_worse = self.gap.is_reached(errors / mass, at_other_rates / mass) & (
                errors > expected + ROUNDING
            )
        worse = is_worse & (log_p == 0) & (expected > 0)
        scale = cases[worse] / mass[worse]
        log_p[worse] = _log_p(errors[worse], expected[worse], mass[worse], scale, whole[1])
        return log_p

    def confirm(self, group: Group, axes: Sequence[Axis]) -> float:
        design, inside = self.design, members(group, axes)[self.rows]
        units = design.units_among(inside), design.units_among(~inside)
        if min(units) < FEWEST_CLUSTERS:
            return 0.0
        mass, all_errors = dot(design.mass, inside), dot(design.mass, self.wrong)
        errors, expected = (dot(design.mass * inside, own) for own in (self.wrong, self.expected))
        if errors <= expected + ROUNDING:
            return 0.0
        scale = dot(design.count, inside) / mass
        if not design.simple:
            tabled = expected * (1 - expected / mass) * (1 - expected / all_errors)
            scale = min(scale, tabled / self._variance(inside))
        log_p = float(_log_p(errors, expected, mass, scale, all_errors))
        if design.cluster is None:
            return log_p
        return log_t_tail(-float(scipy.special.ndtri(max(math.exp(log_p), TINY))), design.units - 1)

    def _variance(self, inside: Bools) -> float:
        """Return the design's variance of a group's excess of mistakes, if it were like the other cases.

        The sandwich estimate is unsteady for a small group, so it serves only to enlarge a model's estimate,
        in which the mistakes of any one cluster are equally correlated.
        """
        design, truth, mass = self.design, self.truth, self.design.mass
        contrast = inside - divide(totals(truth, mass * inside), totals(truth, mass))[truth]
        spread, squares = np.sqrt(self.expected * (1 - self.expected)), mass**2 / design.count
        residual = self.wrong - self.expected
        # Above 1 where the weights depend on the mistakes, as when only some cleared cases are verified.
        informative = max(dot(squares, residual**2) / dot(squares, spread**2), 1.0)
        modelled = dot(squares, (contrast * spread) ** 2) * informative
        if design.cluster is not None:
            shared, possible, in_contrast = (
                float((totals(design.cluster, mass * own) ** 2).sum()) - dot(squares, own**2)
                for own in (residual, spread, contrast * spread)
            )
            modelled += np.clip(shared / possible, 0, 1) * in_contrast if possible > 1e-9 else 0.0
        cell = 2 * truth + inside
        fitted = divide(totals(cell, mass * self.wrong), totals(cell, mass))[cell]
        binomial = dot(mass * contrast**2, fitted * (1 - fitted))
        effect = design.variance(contrast * (self.wrong - fitted)) / binomial if binomial > 1e-9 else 0.0
        return max(float(modelled), effect * dot(mass, (contrast * spread) ** 2), 1e-9)


def _log_p(errors: Numbers, expected: Numbers, mass: Numbers, scale: Numbers, all_errors: float) -> Numbers:
    """Test a table of masses, of which `scale` makes the numbers of independent cases."""
    whole = np.maximum(mass / expected, 1) * all_errors
    return log_hypergeometric_tail(scale * errors, scale * mass, scale * all_errors, scale * whole)
