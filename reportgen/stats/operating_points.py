"""A rate at the threshold that fixes another rate, with influences that allow for choosing that threshold."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Literal

import numpy as np

from reportgen.stats.arrays import Floats, divide, dot, totals
from reportgen.stats.scored import Scored, Statistic

Rate = Literal["precision", "recall", "specificity"]
ROUNDING = 1e-12
WINDOW = 1.96  # the standard errors of the fixed rate, each way, over which the slope is taken


@dataclass(frozen=True)
class Cut(ABC):
    """Going down the ranking uses up some of the cases, and the cut comes at a share of those."""

    cases: Scored
    used: Floats  # what each row uses up
    share: float

    splits_ties: ClassVar[bool] = False

    @cached_property
    def by_score(self) -> Floats:
        return totals(self.cases.ranking.slot // 2, self.used, len(self.cases.ranking.scores))

    @cached_property
    def _reached(self) -> Floats:
        """The share that is used up before each score, and after the last."""
        sums = np.insert(self.by_score.cumsum(), 0, 0)
        return np.asarray(sums / sums[-1])

    @cached_property
    def reach(self) -> float:
        """How far chance could move the share, each way."""
        size = self.cases.sampling.effective_units(self.used > 0)
        return WINDOW * math.sqrt(max(self.share * (1 - self.share), 0) / size)

    @abstractmethod
    def flagged_at(self, share: float) -> Floats:
        """Return the part of each score's cases that is flagged."""

    @cached_property
    def flagged(self) -> Floats:
        return self.flagged_at(self.share)

    @property
    def flagged_rows(self) -> Floats:
        return self.flagged[self.cases.ranking.slot // 2]

    def excess(self) -> Floats:
        """Return how far each row's case takes the flagged share beyond the cut's.

        Ties can leave the cut far from its share. The place that chance could move across that share is then
        the nearest gap between two scores, so it stands in, with the spread that the share itself has.
        """
        gaps = np.flatnonzero((self._reached > 0) & (self._reached < 1))
        if not len(gaps):
            return np.zeros(len(self.used))
        nearest = gaps[np.abs(self._reached[gaps] - self.share).argmin()]
        own = float(self._reached[nearest])
        spread = math.sqrt(self.share * (1 - self.share) / (own * (1 - own)))
        return np.asarray(((self.cases.ranking.slot // 2 < nearest) - own) * spread)


class AtMost(Cut):
    """The most lenient threshold that stays within the share."""

    def flagged_at(self, share: float) -> Floats:
        return (self._reached[1:] <= max(share, 0) * (1 + ROUNDING)).astype(np.float64)


class AtLeast(Cut):
    """The strictest threshold that reaches the share."""

    def flagged_at(self, share: float) -> Floats:
        return (self._reached[:-1] < min(share, 1) * (1 - ROUNDING)).astype(np.float64)


class Exactly(Cut):
    """A list of fixed length. Cases that tie at its end share the places that are left."""

    splits_ties = True

    def flagged_at(self, share: float) -> Floats:
        before, after = self._reached[:-1], self._reached[1:]
        inside = np.where(before < share * (1 - ROUNDING), divide(share - before, after - before), 0)
        return np.where(after <= share * (1 + ROUNDING), 1.0, inside)

    def excess(self) -> Floats:
        return self.flagged_rows - self.share


def _fraction(rate: Rate, positives: Floats, negatives: Floats, flagged: Floats) -> tuple[Floats, Floats]:
    if rate == "specificity":
        return negatives * (1 - flagged), negatives
    return positives * flagged, positives if rate == "recall" else (positives + negatives) * flagged


def _value(rate: Rate, cases: Scored, flagged: Floats) -> float:
    hits, among = _fraction(rate, cases.ranking.positives, cases.ranking.negatives, flagged)
    return min(float(hits.sum() / among.sum()), 1.0)


def _by_row(rate: Rate, cut: Cut) -> tuple[Floats, Floats]:
    positive = (cut.cases.truth == 1).astype(np.float64)
    return _fraction(rate, positive, 1 - positive, cut.flagged_rows)


def denominator(rate: Rate, cut: Cut) -> Floats:
    """Return each row's part in the cases that the rate is a share of."""
    return _by_row(rate, cut)[1]


def _slope(rate: Rate, cut: Cut, value: float) -> float:
    """Estimate how the rate moves with the cut's share, over the range in which chance could put the cut.

    The rate can bend or jump there, so the steeper side stands for both. But a list's recall varies less the
    steeper it is, so that takes the slope across the whole range.
    """
    if not cut.reach:
        return 0.0
    down = min(cut.reach, cut.share / 2) if cut.splits_ties else cut.reach  # a list is never empty
    strict, lenient = (_value(rate, cut.cases, cut.flagged_at(cut.share + by)) for by in (-down, cut.reach))
    if cut.splits_ties and rate == "recall":
        return (lenient - strict) / (down + min(cut.reach, 1 - cut.share))
    return max((value - strict) / down, (lenient - value) / cut.reach, key=abs)


def largest_jump(rate: Rate, cut: Cut) -> float:
    """Return the most that the rate moves when chance takes one score's cases across the cut together."""
    if cut.splits_ties:
        return 0.0
    ranking = cut.cases.ranking
    crossing = cut.flagged_at(cut.share + cut.reach) - cut.flagged_at(cut.share - cut.reach)
    among = _fraction(rate, ranking.positives, ranking.negatives, cut.flagged)[1]
    return float((among * crossing).max() / among.sum())


def rate_at(rate: Rate, cut: Cut, cut_elsewhere: bool = False) -> Statistic:
    """`cut_elsewhere` says that the cut was set on a larger sample, of which these cases are a part."""
    cases, (hits, among) = cut.cases, _by_row(rate, cut)
    value = _value(rate, cases, cut.flagged)
    held = (hits - value * among) / dot(cases.mass, among)
    # One more flagged case uses up some of the share, so the cut moves up the ranking to make room for it.
    crowding = cut.excess() * cut.used / cases.mass / cut.used.sum()
    moving = held - _slope(rate, cut, value) * crowding
    # A part moves the cut less than the whole does, so its variance lies under the larger of these two.
    return Statistic(value, max(held, moving, key=cases.sampling.variance) if cut_elsewhere else moving)
