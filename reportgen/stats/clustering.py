"""Whether cases that share a value are more alike than others: a score test of the intraclass correlation."""

import math
from dataclasses import dataclass

import numpy as np
import scipy

from reportgen.stats.arrays import Floats, Ints, dot, totals


@dataclass(frozen=True)
class Clustering:
    correlation: float = 0  # between two cases of one group
    design_effect: float = 1  # what it multiplies the variance of a mean by
    p_value: float = 1
    between_neighbours: float = 0  # the correlation between cases of one group and of the next


def clustering(group: Ints, residual: Floats, count: Floats) -> Clustering:
    """Groups are numbered from 0, each row stands for `count` cases, and the residuals have a mean of 0."""
    squared = residual * residual
    sizes, sums, squares, fourths = (totals(group, count * x) for x in (1, residual, squared, squared**2))
    pairs = sizes * (sizes - 1)
    if pairs.sum() <= 0 or squares.sum() <= 0:
        return Clustering()
    products, variance = dot(sums, sums) - squares.sum(), squares.sum() / sizes.sum()
    # The variance is the larger of two estimates, since the usual one is too small when errors are rare.
    spread = 2 * max(dot(squares, squares) - fourths.sum(), pairs.sum() * variance**2)
    # With few groups, the statistic is as skewed as a chi-square on so many degrees of freedom.
    freedom = pairs.sum() ** 2 / dot(pairs, pairs)
    chi_square = freedom + products * math.sqrt(2 * freedom / spread)
    held = np.flatnonzero(sizes)
    across = dot(sizes[held[1:]], sizes[held[:-1]])
    return Clustering(
        correlation=float(products / (pairs.sum() * variance)),
        design_effect=float(1 + products / squares.sum()),
        p_value=float(scipy.special.chdtrc(freedom, max(chi_square, 0))),
        between_neighbours=float(dot(sums[held[1:]], sums[held[:-1]]) / (max(across, 1) * variance)),
    )
