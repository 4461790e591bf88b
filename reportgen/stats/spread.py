"""Whether a share has moved by more than it used to vary from night to night."""

from collections.abc import Sequence

import numpy as np
import scipy

Counts = tuple[int, int]  # hits and size


def spread_p(before: Sequence[Counts], now: Sequence[Counts]) -> float:
    """Give the two-sided p-value for two runs of nights, where each night has a level of its own.

    The levels' variance is DerSimonian and Laird's, from the nights `before`, on the arcsine scale.
    """
    runs = [np.array([own for own in run if own[1]], float).T for run in (before, now)]
    hits, sizes = runs[0]
    angles, between = np.arcsin(np.sqrt((hits + 3 / 8) / (sizes + 3 / 4))), 0.0
    if len(sizes) > 1:
        excess = sizes @ (angles - np.average(angles, weights=sizes)) ** 2 - (len(sizes) - 1) / 4
        between = max(excess, 0) / (sizes.sum() - sizes @ sizes / sizes.sum())
    variance = sum(between * (n @ n) / n.sum() ** 2 + 1 / (4 * n.sum()) for _, n in runs)
    old, new = (np.arcsin(np.sqrt(k.sum() / n.sum())) for k, n in runs)
    return float(2 * scipy.special.ndtr(-abs(new - old) / np.sqrt(variance)))
