"""Whether a model loses more against its baseline in one group than in the other cases."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy

from reportgen.stats.arrays import Bools, Floats, Ints, divide, dot, totals
from reportgen.stats.design import Design
from reportgen.stats.search.errors import FEWEST_CASES, FEWEST_CLUSTERS, log_t_tail
from reportgen.stats.search.scan import Axis, Group, Tally, members


@dataclass(frozen=True)
class LossTest:
    """Compare the mean of a paired difference, less its class's mean, inside a group and outside it."""

    rows: Ints  # of the axes; the other arrays have only these
    truth: Ints
    losses: Floats  # the model's loss on each row, minus the baseline's
    sides: Sequence[Bools]  # the metric is a sum of their means: both classes for ROC AUC, else all rows
    design: Design
    gap: float

    @cached_property
    def _excess(self) -> Floats:
        mass = self.design.mass
        usual = divide(totals(self.truth, mass * self.losses), totals(self.truth, mass))
        return np.asarray(self.losses - usual[self.truth])

    @cached_property
    def tallies(self) -> list[Tally]:
        mass = self.design.mass
        amounts = self.design.count, mass, mass * self._excess, mass * self._excess**2
        return [Tally(self.rows[side], own[side]) for own in amounts for side in self.sides]

    def screen(self, sums: Floats, whole: Floats) -> Floats:
        gap, variance, fewest = self._contrast(sums, whole)
        with np.errstate(divide="ignore", invalid="ignore"):
            log_p = np.where(gap >= self.gap, scipy.special.log_ndtr(-gap / np.sqrt(variance)), 0.0)
        return np.where(fewest >= FEWEST_CASES, log_p, np.nan)

    def confirm(self, group: Group, axes: Sequence[Axis]) -> float:
        design, within = self.design, members(group, axes)
        sums = np.array(
            [[dot(own, within[rows]), own.sum()] for rows, own in self.tallies if own is not None]
        )
        gap, variance, _ = (float(own[0]) for own in self._contrast(sums[:, :1], sums[:, 1]))
        inside = within[self.rows]
        cells = [(side & part, sign) for side in self.sides for part, sign in ((inside, 1), (~inside, -1))]
        if min(design.units_among(cell) for cell, _ in cells) < FEWEST_CLUSTERS or gap < self.gap:
            return 0.0
        influence = np.zeros(len(self.rows))
        for cell, sign in cells:
            influence[cell] = sign * self._excess[cell] / dot(design.mass, cell)
        return log_t_tail(gap / math.sqrt(max(variance, design.variance(influence))), design.units - 1)

    def _contrast(self, sums: Floats, whole: Floats) -> tuple[Floats, Floats, Floats]:
        """Return each candidate's gap, the variance of that, and the fewest cases in any of its cells."""
        cases, mass, excess, squares = sums.reshape(4, len(self.sides), -1)
        all_cases, all_mass, _, all_squares = whole.reshape(4, len(self.sides), 1)
        with np.errstate(divide="ignore", invalid="ignore"):
            gap = excess / mass + excess / (all_mass - mass)
            # Where few answers change, the pooled spread alone would make a handful of them look sure.
            pooled = all_squares / all_mass
            variance = np.maximum(squares / mass, pooled) / cases + pooled / (all_cases - cases)
        fewest = np.minimum(cases, all_cases - cases).min(0)
        # Rounding leaves an empty cell a sum of either sign, and so an infinite gap.
        gap, variance = (np.where(fewest > 0, own, np.nan).sum(0) for own in (gap, variance))
        return gap, variance, fewest


def beyond_score(outcome: Bools | Ints, levels: Ints, mass: Floats) -> Floats:
    """Return each row's outcome, less the mean at its score. Only the order of the scores is used.

    The fit may not fall as the score rises, so a group that has sunk below all the others still stands out.
    """
    sizes = totals(levels, mass)
    held, fitted = sizes > 0, np.zeros(len(sizes))
    means = totals(levels, mass * outcome)[held] / sizes[held]
    fitted[held] = scipy.optimize.isotonic_regression(means, weights=sizes[held]).x
    return np.asarray(outcome - fitted[levels])
