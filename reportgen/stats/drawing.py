"""Thinning a curve, and choosing round thresholds and bin edges."""

import math
from decimal import ROUND_FLOOR, Decimal

import numpy as np

from reportgen.stats.arrays import Floats, Ints


def thinned(coordinates: list[Floats], points: int) -> Ints:
    """Choose indices evenly spaced along a path, with its ends and both ends of any long stride."""
    size = len(coordinates[0])
    if size <= points:
        return np.arange(size)
    strides = np.zeros(size - 1)
    for coordinate in coordinates:
        strides += np.abs(np.diff(coordinate))
    travelled = strides.cumsum()
    spacing = travelled[-1] / points
    taken = np.searchsorted(travelled, spacing * np.arange(1, points))
    return np.unique(np.concatenate([[0, size - 1], taken + 1, taken[strides[taken] > spacing]]))


def rounded_down(x: float, digits: int, like: float) -> float:
    """Round down to the last place that `like` has when it is written with so many digits."""
    place = Decimal(1).scaleb(Decimal(repr(float(like))).adjusted() + 1 - digits)
    return float(Decimal(repr(float(x))).quantize(place, ROUND_FLOOR))


def shortest_between(above: float, at_most: float) -> float:
    """Find the number with the fewest digits that exceeds the first and does not exceed the second."""
    if above < 0 <= at_most:
        return 0.0
    for digits in range(1, 17):
        short = rounded_down(at_most, digits, at_most)
        if short > above and math.isfinite(short):
            return short
    return float(at_most)


def even_edges(low: float, high: float, bins: int) -> Floats:
    """Make rising edges from low to high, which may be equal or further apart than a float can say."""
    if low == high:
        pad, largest = max(abs(low) / 2, 0.5), float(np.finfo(np.float64).max)
        return np.array([max(low - pad, -largest), min(high + pad, largest)])
    along = np.arange(1, bins) / bins
    inner = np.clip(low / 2 * (1 - along) + high / 2 * along, low / 2, high / 2) * 2
    return np.unique(np.concatenate([[low, high], np.clip(inner, low, high)]))


def round_ceiling(share: float) -> float:
    """Return the least of 1, 0.5, 0.2, 0.1, 0.05 and so on that is not below a share."""
    ceilings = (float(f"{digit}e-{power}") for power in range(9, 0, -1) for digit in (1, 2, 5))
    return next((ceiling for ceiling in ceilings if ceiling >= share), 1.0)
