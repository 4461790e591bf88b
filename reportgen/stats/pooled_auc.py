"""ROC AUC over several nights, from sums that add up, so that no score has to be kept.

Each positive is ranked against its own night's negatives. For one night this is the usual area,
with DeLong's variance.
"""

import math
from typing import NamedTuple

from reportgen.stats.arrays import dot
from reportgen.stats.normal import Limits, critical
from reportgen.stats.ranking import Ranking, auc_limits


class AucSums(NamedTuple):
    positives: float
    negatives: float
    placements: float  # of the positives, summed
    squares: float  # the same, squared and summed
    from_negatives: float  # the negatives' part of the variance, times positives squared

    @property
    def area(self) -> float:
        return min(self.placements / self.positives, 1.0)

    def limits(self, confidence: float) -> Limits:
        area, z = self.area, critical(confidence)
        spread = max(self.squares - self.positives * area**2, 0) / max(self.positives - 1, 1)
        se = math.sqrt(spread / self.positives + self.from_negatives / self.positives**2)
        return auc_limits(area, se, self.positives, self.negatives, z)[0]


def auc_sums(ranking: Ranking) -> AucSums | None:
    """Sum one night's placements, or return None unless both sides occur."""
    positives, negatives = float(ranking.positives.sum()), float(ranking.negatives.sum())
    if not positives or not negatives:
        return None
    of_positives = 1 - (ranking.fp - ranking.negatives / 2) / negatives
    of_negatives = (ranking.tp - ranking.positives / 2) / positives
    placements = dot(ranking.positives, of_positives)
    spread = dot(ranking.negatives, (of_negatives - placements / positives) ** 2) / max(negatives - 1, 1)
    squares = dot(ranking.positives, of_positives**2)
    return AucSums(positives, negatives, placements, squares, positives**2 * spread / negatives)
