"""Tests that several groups share one value."""

import math
from typing import Literal

import numpy as np
import scipy

from reportgen.stats.arrays import Floats, Ints
from reportgen.stats.dirichlet import generator
from reportgen.stats.normal import Limits
from reportgen.stats.proportions import fisher_p

CountTest = Literal["fisher", "monte-carlo", "chi-square"]

FEWEST_EXPECTED = 5
MOST_TABLES = 1_000_000
DRAWN_TABLES = 100_000
TIED = 1e-7  # tables whose log-chances differ by less are equally likely


def equal_proportions_p(hits: Ints, sizes: Ints) -> tuple[float, CountTest]:
    """Use Pearson's test for three or more large groups, and otherwise Fisher's."""
    if len(sizes) == 2:
        return fisher_p(int(hits[0]), int(sizes[0]), int(hits[1]), int(sizes[1])), "fisher"
    rarer = hits if 2 * hits.sum() <= sizes.sum() else sizes - hits
    share = rarer.sum() / sizes.sum()
    if share * sizes.min() < FEWEST_EXPECTED:
        return _freeman_halton_p(rarer, sizes)
    statistic = ((rarer - share * sizes) ** 2 / (sizes * share * (1 - share))).sum()
    return float(scipy.special.chdtrc(len(sizes) - 1, statistic)), "chi-square"


def _log_ways(size: int, hits: Ints) -> Floats:
    ways: Floats = -math.log1p(size) - scipy.special.betaln(size - hits + 1, hits + 1)
    return ways


def _freeman_halton_p(hits: Ints, sizes: Ints) -> tuple[float, CountTest]:
    """Sum the chances of the tables that are no likelier than this one; draw them if they are too many."""
    hits, sizes, total = hits[np.argsort(sizes)], np.sort(sizes), int(hits.sum())
    seen = sum(float(_log_ways(size, own)) for size, own in zip(sizes, hits, strict=True)) + TIED
    left, ways = np.array([total]), np.zeros(1)
    for size in sizes[:-1].tolist():
        if len(left) * (min(size, total) + 1) > MOST_TABLES:
            return _drawn_p(seen, sizes, total), "monte-carlo"
        taken = np.arange(min(size, total) + 1)
        left, ways = (left[:, None] - taken).ravel(), (ways[:, None] + _log_ways(size, taken)).ravel()
        left, ways = left[left >= 0], ways[left >= 0]
    fits = left <= sizes[-1]
    ways = ways[fits] + _log_ways(sizes[-1], left[fits])
    chances = np.exp(ways - ways.max())
    return min(float(chances[ways <= seen].sum() / chances.sum()), 1.0), "fisher"


def _drawn_p(seen: float, sizes: Ints, total: int) -> float:
    random, left, ways = generator(), np.full(DRAWN_TABLES, total), np.zeros(DRAWN_TABLES)
    for size, later in zip(sizes.tolist(), (sizes.sum() - sizes.cumsum()).tolist(), strict=True):
        taken = random.hypergeometric(size, later, left)
        left, ways = left - taken, ways + _log_ways(size, taken)
    return (1 + int((ways <= seen).sum())) / (1 + DRAWN_TABLES)


def equal_values_p(values: Floats, covariance: Floats, units: Ints, all_units: int) -> float:
    """Split Wald's statistic into uncorrelated steps, each of one group against all larger ones.

    Each step has its own Welch-Satterthwaite degrees of freedom, so a small group cannot blunt the comparison
    of large ones. Hotelling's allowance covers a covariance that is estimated from few shared clusters.
    """
    gaps, spread = len(values) - 1, np.diag(covariance)
    steps = np.diff(np.eye(len(values))[np.lexsort((spread, -units))], axis=0)
    statistic = 0.0
    for index, step in enumerate(steps):
        gap, variance = step @ values, step @ covariance @ step
        if variance <= 1e-12 * spread.max():
            statistic += math.inf if abs(gap) > 1e-9 else 0.0
            continue
        later = steps[index + 1 :]
        later -= np.outer(later @ covariance @ step / variance, step)
        shares = step**2 * spread / (step**2 @ spread)
        freedom = min(1 / (shares**2 / (units - 1)).sum(), all_units - gaps)
        p = scipy.special.fdtrc(1, freedom, gap**2 / variance * (all_units - gaps) / (all_units - 1))
        statistic += scipy.special.chdtri(1, p)
    return float(scipy.special.chdtrc(gaps, statistic))


def mover(value: float, limits: Limits, other: float, other_limits: Limits, correlation: float) -> Limits:
    """Recover the limits of the first value minus the other from the limits of each."""

    def reach(a: float, b: float) -> float:
        return math.sqrt(max(a * a + b * b - 2 * correlation * a * b, 0)) if a + b < math.inf else math.inf

    return (
        value - other - reach(value - limits[0], other_limits[1] - other),
        value - other + reach(limits[1] - value, other - other_limits[0]),
    )
