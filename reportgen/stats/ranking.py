"""Scores sorted once, and the limits of the area under their ROC curve."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from reportgen.stats.arrays import Bools, Floats, Ints, Numbers, totals
from reportgen.stats.normal import Limits, has_spread, logit_wald, widened_by
from reportgen.stats.roots import boundary

FEW_MISRANKED = 10  # below this many cases' worth, DeLong's variance is too unsteady to stand alone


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
        """The true positives, with each score as the threshold."""
        return self.positives.cumsum()

    @cached_property
    def fp(self) -> Floats:
        return self.negatives.cumsum()

    def by_row(self, if_positive: Floats, if_negative: Floats) -> Floats:
        """Give each row the value for its score and its side."""
        return np.stack([if_negative, if_positive], axis=1).ravel()[self.slot]

    def reached(self, thresholds: Numbers) -> Numbers:
        """Count the distinct scores that are at or above each threshold."""
        return len(self.scores) - np.searchsorted(self.scores[::-1], thresholds)

    def cells(self, thresholds: Numbers) -> Floats:
        """Return TP, FP, FN and TN along the first axis."""
        reached = self.reached(thresholds)
        tp, fp = (np.where(reached > 0, total[reached - 1], 0.0) for total in (self.tp, self.fp))
        return np.array([tp, fp, self.tp[-1] - tp, self.fp[-1] - fp])


def _levels(scores: Floats) -> tuple[Floats, Ints]:
    """Return the distinct scores, falling, and each row's index into them."""
    if len(scores) and (scores[1:] >= scores[:-1]).all():  # as the first model's are read
        is_new = np.concatenate([[True], scores[1:] != scores[:-1]])
        seen = is_new.cumsum()
        return scores[is_new][::-1] + 0.0, np.subtract(seen[-1], seen, out=seen)
    negated, level = np.unique(-scores, return_inverse=True)
    return 0.0 - negated, level


def unsteadiness(misranked: float, simple: bool) -> float:
    """Return the share of a small-sample allowance that is due, given the units' worth that are misranked.

    Under weights or clusters the allowance can be large, so it fades out. If it stopped at once, a better
    model could get a far lower limit.
    """
    if simple:
        return float(misranked < FEW_MISRANKED)
    return min(max(2 - misranked / FEW_MISRANKED, 0.0), 1.0)


def auc_limits(
    area: float, se: float, positives: float, negatives: float, z: float, simple: bool = True
) -> tuple[Limits, str]:
    """Return the limits of a ROC AUC whose standard error is DeLong's, and the name of their method."""
    if not has_spread(area, se) or not 0 < area < 1:
        return auc_score_limits(area, positives, negatives, z), "newcombe-score"
    limits = logit_wald(area, se, z)
    share = unsteadiness(min(positives, negatives) * min(area, 1 - area), simple)
    if not share:
        return limits, "logit-delong"
    return widened_by(share, limits, auc_score_limits(area, positives, negatives, z)), "logit-delong+newcombe"


def auc_score_limits(area: float, positives: float, negatives: float, z: float) -> Limits:
    """Return Newcombe's score interval, which needs no estimated variance."""
    others = (positives + negatives) / 2 - 1

    def plausible(true: float) -> bool:
        inflation = 1 + others * ((1 - true) / (2 - true) + true / (1 + true))
        return (area - true) ** 2 <= z * z * true * (1 - true) * inflation / (positives * negatives)

    return boundary(plausible, area, 0.0), boundary(plausible, area, 1.0)


def top_k_credit(scores: Floats, truth: Ints, k: int) -> Floats:
    """Return each row's chance that its class is among the k highest, if ties fall at random."""
    own = scores[np.arange(len(truth)), truth][:, None]
    higher, tied = (scores > own).sum(1), (scores == own).sum(1)
    return np.asarray(np.clip((k - higher) / tied, 0, 1))
