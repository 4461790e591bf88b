"""How strongly counts show that one rate is above another, and how strong that must be."""

import numpy as np
import scipy

from reportgen.stats.arrays import Floats, Numbers

WEEK = 7
LOOKS = (
    2500  # as many independent tests as a year of overlapping windows amounts to; see benchmarks/alerts.py
)
STILL_SHOWN, BEGAN_WELL, RECOVERED, WEEK_RESOLVES = 1.645, 3.0, 3.0, 3.5  # in standard errors
COLLAPSED, SHOWN_UNDER = (
    0.2,
    0.5,
)  # the shares of the usual hits that a collapse has, and is shown to be under
BY_CHANCE = 0.01  # on one night, for what is told of but raises no alert
ONSET_DEVIANCE = 7.35  # bounds a 95% confidence set for a change point (Siegmund, 1988)


def critical_value(yearly_budget: float) -> float:
    """Give the critical value at which a steady series rises in about this share of years, at most."""
    return -float(scipy.special.ndtri(yearly_budget / LOOKS))


def told_above(tests: int) -> float:
    return -float(scipy.special.ndtri(BY_CHANCE / tests))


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
    worst = wilson_upper(rates[:first], sizes[:first], 1).min()
    z = collapse_z(now[1] - now[0], now[1], 1 - before[0] / before[1], before[1], worst)
    return first if z > told_above(tests) else None


def collapse_z(
    errors: Numbers, size: Numbers, usual: Numbers, usual_size: Numbers, worst: Numbers
) -> Numbers:
    """Give the standard errors by which the hits are under half the usual share, and the worst night's."""
    low = np.minimum(SHOWN_UNDER * (1 - usual), worst)
    return signed_root(np.maximum(errors - 0.5, 0), size, (1 - low) * usual_size, usual_size)


def wilson_upper(rate: Floats, size: Floats, z: Numbers) -> Floats:
    """Give Wilson's upper limit."""
    spread = z * np.sqrt(np.maximum(size * rate * (1 - rate), 0) + z * z / 4)
    upper: Floats = (size * rate + z * z / 2 + spread) / (size + z * z)
    return upper
