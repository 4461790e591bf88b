"""Jeffreys intervals: draws of a table's cells from their posterior.

Draws are gamma variates left unnormalised, since every metric is a ratio. They are seeded and depend
only on the counts.
"""

import math
from collections.abc import Iterator

import numpy as np

from reportgen.stats.arrays import Floats
from reportgen.stats.normal import Limits

DRAWS = 10_000
SEED = 1946
FEW_CLASSES = 10
PIECES = 25  # they leave out 0.0001 of a case, on average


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
    prior, occurring = 2 / classes**2, np.flatnonzero(table.sum(1))
    is_large = classes > FEW_CLASSES
    hits, misses, alarms = np.zeros((3, classes, draws))
    for truth in occurring:
        shapes = table[truth] if is_large else table[truth] + prior
        for answer in np.flatnonzero(shapes):
            cell = random.standard_gamma(shapes[answer], draws)
            if answer == truth:
                hits[truth] = cell
            else:
                misses[truth] += cell
                alarms[answer] += cell
    # Gamma variates add up, so a large table's prior is drawn apart, and its empty cells cost nothing.
    each = np.arange(draws)
    for piece in _pieces(random, prior * classes * len(occurring), draws) if is_large else ():
        truths, answers = random.choice(occurring, draws), random.integers(classes, size=draws)
        hit = piece * (truths == answers)
        hits[truths, each] += hit
        misses[truths, each] += piece - hit
        alarms[answers, each] += piece - hit
    return hits.T, misses.T, alarms.T


def _pieces(random: np.random.Generator, mass: float, draws: int) -> Iterator[Floats]:
    """Break a gamma variate by Sethuraman's rule: dealt to cells at random, the pieces give each its own."""
    left = random.standard_gamma(mass, draws)
    for _ in range(PIECES):
        kept = left * random.random(draws) ** (1 / mass)
        yield left - kept
        left = kept


def central(draws: Floats, value: float, confidence: float) -> Limits:
    """Return the equal-tailed interval, extended to include the estimate."""
    ordered = np.sort(draws)
    outside = math.floor(len(ordered) * (1 - confidence) / 2 + 1e-9)
    return min(float(ordered[outside - 1]), value), max(float(ordered[-outside]), value)
