"""Scores sorted once, and the areas under their curves."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from reportgen.stats.arrays import Bools, Floats, Ints, Numbers, dot, totals
from reportgen.stats.normal import Limits
from reportgen.stats.roots import boundary


@dataclass(frozen=True)
class Ranking:
    scores: Floats  # distinct, falling
    slot: Ints  # each row's place in them: 2 × its score's index, plus 1 for a positive
    positives: Floats  # the mass at each score
    negatives: Floats

    @classmethod
    def of(cls, scores: Floats, positive: Bools, mass: Floats) -> Self:
        distinct, level = _levels(scores)
        return cls._summed(distinct, 2 * level + positive, mass)

    @classmethod
    def _summed(cls, scores: Floats, slot: Ints, mass: Floats) -> Self:
        sums = totals(slot, mass, 2 * len(scores))
        return cls(scores, slot, sums[1::2].copy(), sums[::2].copy())

    def reweighted(self, mass: Floats) -> Self:
        return self._summed(self.scores, self.slot, mass)

    @cached_property
    def tp(self) -> Floats:
        """With each score as the threshold."""
        return self.positives.cumsum()

    @cached_property
    def fp(self) -> Floats:
        return self.negatives.cumsum()

    def by_row(self, if_positive: Floats, if_negative: Floats) -> Floats:
        """Values for each score and side, handed out to the rows."""
        return np.stack([if_negative, if_positive], axis=1).ravel()[self.slot]

    def reached(self, thresholds: Numbers) -> Numbers:
        """How many of the distinct scores are at or above each threshold."""
        return len(self.scores) - np.searchsorted(self.scores[::-1], thresholds)

    def cells(self, thresholds: Numbers) -> Floats:
        """TP, FP, FN and TN along the first axis."""
        reached = self.reached(thresholds)
        tp, fp = (np.where(reached > 0, total[reached - 1], 0.0) for total in (self.tp, self.fp))
        return np.array([tp, fp, self.tp[-1] - tp, self.fp[-1] - fp])


def _levels(scores: Floats) -> tuple[Floats, Ints]:
    """The distinct scores, falling, and each row's index into them."""
    if len(scores) and (scores[1:] >= scores[:-1]).all():  # as the first model's are read
        is_new = np.concatenate([[True], scores[1:] != scores[:-1]])
        seen = is_new.cumsum()
        return scores[is_new][::-1] + 0.0, np.subtract(seen[-1], seen, out=seen)
    negated, level = np.unique(-scores, return_inverse=True)
    return 0.0 - negated, level


def roc_auc(ranking: Ranking, unbiased: bool = False) -> tuple[float, Floats]:
    """The area and each row's influence. If `unbiased`, the squares sum to DeLong's variance."""
    positives, negatives = float(ranking.tp[-1]), float(ranking.fp[-1])
    above = ranking.fp - ranking.negatives / 2
    below = negatives - above
    right, wrong = dot(ranking.positives, below), dot(ranking.positives, above)
    area = right / (right + wrong)  # exactly 0 or 1 under separation, whatever the weights

    def divisor(size: float) -> float:
        return float(np.sqrt(size * (size - 1))) if unbiased and size > 1 else size

    return area, ranking.by_row(
        (below / negatives - area) / divisor(positives),
        ((ranking.tp - ranking.positives / 2) / positives - area) / divisor(negatives),
    )


def auc_score_limits(area: float, positives: float, negatives: float, z: float) -> Limits:
    """Newcombe's score interval, which needs no estimated variance."""
    others = (positives + negatives) / 2 - 1

    def plausible(true: float) -> bool:
        inflation = 1 + others * ((1 - true) / (2 - true) + true / (1 + true))
        return (area - true) ** 2 <= z * z * true * (1 - true) * inflation / (positives * negatives)

    return boundary(plausible, area, 0.0), boundary(plausible, area, 1.0)


def average_precision(ranking: Ranking) -> float:
    """Without interpolation."""
    step = ranking.positives / (ranking.tp + ranking.fp)
    right, wrong = dot(step, ranking.tp), dot(step, ranking.fp)
    return right / (right + wrong)


def average_precision_influence(ranking: Ranking, value: float, jackknife: bool = False) -> Floats:
    """With `jackknife`, about the effect of removing a whole case, which near the top exceeds the slope."""
    flagged = ranking.tp + ranking.fp
    pull = ranking.positives / (flagged * (np.maximum(flagged - 1, 1) if jackknife else flagged))
    raises, lowers = ((pull * total)[::-1].cumsum()[::-1] for total in (ranking.fp, ranking.tp))
    positives = ranking.tp[-1]
    if jackknife and positives > 1:
        positives = np.sqrt(positives * (positives - 1))
    return ranking.by_row((ranking.tp / flagged - value + raises) / positives, -lowers / positives)


def average_precision_bias(ranking: Ranking) -> float:
    """Upward, and roughly: each positive counts itself in the precision at its own score."""
    flagged = ranking.tp + ranking.fp
    return dot(ranking.positives, ranking.fp / (flagged * np.maximum(flagged, 1))) / float(ranking.tp[-1])


def top_k_credit(scores: Floats, truth: Ints, ks: list[int]) -> list[Floats]:
    """For each k, each row's chance that its class is among the k highest, if ties fall at random."""
    own = scores[np.arange(len(truth)), truth][:, None]
    higher, tied = (scores > own).sum(1), (scores == own).sum(1)
    return [np.clip((k - higher) / tied, 0, 1) for k in ks]
