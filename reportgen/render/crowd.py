"""A model's outcomes, scaled to a round number of cases."""

import math
from dataclasses import dataclass

from reportgen.metrics import Counts

SMALLEST_CROWD = 1_000
FEWEST_POSITIVES = 5
MOST_DOTS = 10_000


@dataclass(frozen=True)
class Crowd:
    size: int
    found: int
    missed: int
    false_alarms: int
    cleared: int

    @classmethod
    def of(cls, rates: Counts, size: int) -> "Crowd":
        """Each part is rounded, and the largest takes up the difference, so that they add up."""
        parts = [math.floor(size * rate + 0.5) for rate in (rates.tp, rates.fn, rates.fp, rates.tn)]
        parts[parts.index(max(parts))] += size - sum(parts)
        return cls(size, *parts)

    @property
    def undrawn(self) -> int:
        return max(self.size - MOST_DOTS, 0)


def crowd_size(prevalence: float) -> int:
    """1,000, or as many more as it takes to hold a handful of positives."""
    size = SMALLEST_CROWD
    while 0 < size * prevalence < FEWEST_POSITIVES - 1e-9:
        size *= 10
    return size
