"""A model's outcomes, scaled to a round number of cases."""

import math
from dataclasses import dataclass

from reportgen.metrics import Counts

FEWEST_ICONS = 1_000
FEWEST_POSITIVES = 5
MOST_DOTS = 10_000
ROUNDING = 1e-9


@dataclass(frozen=True)
class IconArray:
    size: int
    found: int
    missed: int
    false_alarms: int
    cleared: int

    @classmethod
    def of(cls, rates: Counts, size: int) -> "IconArray":
        parts = [_nearest(size * rate) for rate in (rates.tp, rates.fn, rates.fp, rates.tn)]
        return cls(size, *_summing_to(parts, size))

    @property
    def cases_per_dot(self) -> int:
        return max(self.size // MOST_DOTS, 1)

    @property
    def dots(self) -> list[int]:
        """Say how many to draw of each part. A part with any cases gets at least one."""
        parts = (self.found, self.missed, self.false_alarms, self.cleared)
        return _summing_to(
            [max(round(n / self.cases_per_dot), min(n, 1)) for n in parts], self.size // self.cases_per_dot
        )


def _nearest(x: float) -> int:
    return math.floor(x + 0.5 + ROUNDING)


def _summing_to(parts: list[int], total: int) -> list[int]:
    """The largest part takes up what rounding has left over."""
    parts[parts.index(max(parts))] += total - sum(parts)
    return parts


def icon_count(prevalence: float) -> int:
    """Return 1,000, or as many more as it takes to hold a handful of positives."""
    size = FEWEST_ICONS
    while 0 < size * prevalence < FEWEST_POSITIVES - 1e-9:
        size *= 10
    return size
