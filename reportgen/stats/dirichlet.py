"""Jeffreys intervals: draws of a table's cells from their posterior.

Draws are gamma variates left unnormalised, since every metric is a ratio. They are seeded and depend
only on the counts.
"""

import math

import numpy as np

from reportgen.stats.arrays import Floats
from reportgen.stats.normal import Limits

DRAWS = 10_000
SEED = 1946


def generator(stream: int = 0) -> np.random.Generator:
    """Make a seeded generator. Different streams are independent."""
    return np.random.default_rng([SEED, stream])


def draw_cells(cells: Floats, stream: int = 0, draws: int = DRAWS) -> Floats:
    """Draw an array of shape (cells, draws), with half a case added to each cell."""
    random = generator(stream)
    return np.stack([random.standard_gamma(cell + 0.5, draws) for cell in cells])


def draw_margins(table: Floats, stream: int = 0, draws: int = DRAWS) -> tuple[Floats, Floats, Floats]:
    """Draw each class's hits, misses and false alarms, shaped (draws, classes).

    The table is of truth by answer. Two cases are spread over it; a class that never occurs stays empty.
    """
    random, classes = generator(stream), len(table)
    hits, misses, alarms = np.zeros((3, classes, draws))
    for truth in np.flatnonzero(table.sum(1)):
        for answer in range(classes):
            cell = random.standard_gamma(table[truth, answer] + 2 / classes**2, draws)
            if answer == truth:
                hits[truth] = cell
            else:
                misses[truth] += cell
                alarms[answer] += cell
    return hits.T, misses.T, alarms.T


def central(draws: Floats, value: float, confidence: float) -> Limits:
    """Return the equal-tailed interval, extended to include the estimate."""
    ordered = np.sort(draws)
    outside = math.floor(len(ordered) * (1 - confidence) / 2 + 1e-9)
    return min(float(ordered[outside - 1]), value), max(float(ordered[-outside]), value)
