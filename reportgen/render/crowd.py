"""A model's outcomes, scaled to a round number of cases."""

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
        """Each class is rounded first, so that the parts add up and models agree on the class sizes."""
        positives = round(size * rates.positives)
        missed = min(round(size * rates.fn), positives)
        false_alarms = min(round(size * rates.fp), size - positives)
        return cls(size, positives - missed, missed, false_alarms, size - positives - false_alarms)

    @property
    def undrawn(self) -> int:
        return max(self.size - MOST_DOTS, 0)


def crowd_size(prevalence: float) -> int:
    """1,000, or as many more as it takes to hold a handful of positives."""
    size = SMALLEST_CROWD
    while 0 < size * prevalence < FEWEST_POSITIVES - 1e-9:
        size *= 10
    return size
