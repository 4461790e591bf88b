"""Limits for the largest difference, and the smallest ratio, among several estimates.

Each pair's limit comes from the two estimates' own, by the method of variance estimates recovery (MOVER).
To be shown small, a gap must be small in every pair, which needs no correction. To be shown large it need
be so in only one, so that side is widened by Bonferroni's rule for the number of pairs.
"""

import math
from dataclasses import dataclass

import numpy as np

from reportgen.stats.arrays import Floats
from reportgen.stats.normal import Limits, critical
from reportgen.stats.roots import boundary

Pair = tuple[int, int]  # the lower estimate, then the higher


@dataclass(frozen=True)
class Extremes:
    values: Floats
    lows: Floats
    highs: Floats
    correlation: Floats  # of each two estimates
    confidence: float

    def gap(self) -> tuple[Limits, Pair]:
        """Also give the pair that is most surely apart."""
        surest = self._limits(1.0, upper=True)
        return (max(-float(surest.min()), 0.0), -float(self._limits(1.0, upper=False).min())), _least(surest)

    def ratio(self) -> tuple[Limits, Pair]:
        """Also give the pair that is most surely apart. No value may be negative."""

        def limit(upper: bool) -> float:
            return boundary(lambda ratio: self._limits(ratio, upper).min() >= 0, 0.0, 1.0)

        high = 1.0 if self._limits(1.0, upper=True).min() >= 0 else limit(upper=True)
        return (limit(upper=False), high), _least(self._limits(high, upper=True))

    def _limits(self, ratio: float, upper: bool) -> Floats:
        """Give a limit for each value minus `ratio` times each other one."""
        below, above = self.values - self.lows, self.highs - self.values
        own, other = (above[:, None], ratio * below) if upper else (below[:, None], ratio * above)
        reach = np.sqrt(own**2 + other**2 - 2 * self.correlation * own * other)
        pairs = math.comb(len(self.values), 2)
        scale = critical(1 - (1 - self.confidence) / pairs) / critical(self.confidence) if upper else -1
        limits: Floats = self.values[:, None] - ratio * self.values + scale * reach
        np.fill_diagonal(limits, math.inf)
        return limits


def _least(limits: Floats) -> Pair:
    return divmod(int(limits.argmin()), len(limits))
