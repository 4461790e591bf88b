"""Fits of the outcome on the logit of a predicted probability."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import scipy

from reportgen.stats.arrays import Floats, dot, totals
from reportgen.stats.logistic import Fit, fit_logistic

CLIP = 1e-6
KNOT_QUANTILES = (0.05, 0.35, 0.65, 0.95)
BINS = 4_096


@dataclass(frozen=True)
class Outcomes:
    """The mass of each side at each logit. The logits never rise."""

    x: Floats
    positives: Floats
    negatives: Floats

    @classmethod
    def of(cls, probabilities: Floats, positives: Floats, negatives: Floats) -> Self:
        return cls(scipy.special.logit(np.clip(probabilities, CLIP, 1 - CLIP)), positives, negatives)

    @cached_property
    def coarse(self) -> "Outcomes":
        """Narrow bins, each at its mean. A fit to them is right to about six digits."""
        if len(self.x) <= 2 * BINS or self.constant:
            return self
        bins = ((self.x[0] - self.x) * (BINS / (self.x[0] - self.x[-1]))).astype(np.int64)
        positives, negatives = totals(bins, self.positives), totals(bins, self.negatives)
        sums = totals(bins, self.x * (self.positives + self.negatives))
        used = positives + negatives > 0
        return Outcomes(sums[used] / (positives + negatives)[used], positives[used], negatives[used])

    @property
    def constant(self) -> bool:
        return bool(self.x[0] == self.x[-1])

    @cached_property
    def separated(self) -> bool:
        """Whether some cut has no positive on one side of it and no negative on the other."""
        positive, negative = self.x[self.positives > 0], self.x[self.negatives > 0]
        return bool(positive[-1] >= negative[0] or negative[-1] >= positive[0])

    def quantiles(self, shares: tuple[float, ...]) -> Floats:
        """Find quantiles of the logits, by the inverse of their distribution function."""
        running = (self.positives + self.negatives)[::-1].cumsum()
        wanted = np.array(shares) * running[-1] * (1 - 1e-13)
        return np.asarray(self.x[::-1][np.searchsorted(running, wanted)])


def _start(outcomes: Outcomes, rough: Fit | None, otherwise: list[float]) -> Floats:
    return np.array(otherwise) if rough is None or outcomes.coarse is outcomes else rough.coefficients


def _log_odds(outcomes: Outcomes) -> float:
    return float(np.log(outcomes.positives.sum() / outcomes.negatives.sum()))


def fit_intercept(outcomes: Outcomes) -> Fit | None:
    """Fit an intercept alone, with the logit as an offset."""
    rough = None if outcomes.coarse is outcomes else fit_intercept(outcomes.coarse)
    sizes = outcomes.positives + outcomes.negatives
    start = _start(outcomes, rough, [_log_odds(outcomes) - dot(sizes, outcomes.x) / sizes.sum()])
    ones = np.ones((1, len(outcomes.x)))
    return fit_logistic(ones, outcomes.positives, outcomes.negatives, outcomes.x, start)


def fit_slope(outcomes: Outcomes) -> Fit | None:
    """Fit an intercept and a slope, in that order."""
    rough = None if outcomes.coarse is outcomes else fit_slope(outcomes.coarse)
    if rough is not None and np.abs(rough.coefficients).max() > 100:
        rough = None  # binning has all but separated the sides, so it is no guide
    columns = np.stack([np.ones(len(outcomes.x)), outcomes.x])
    start = _start(outcomes, rough, [_log_odds(outcomes), 0.0])
    return fit_logistic(columns, outcomes.positives, outcomes.negatives, start=start)


def spline_columns(x: Floats, knots: Floats) -> Floats:
    """Harrell's restricted cubic spline: straight beyond the outer knots."""
    beyond = np.maximum(x - knots[:, None], 0)
    cubes = beyond * beyond * beyond
    inner, last = knots[-2:]
    bends = [
        cubes[j] - (cubes[-2] * (last - knots[j]) - cubes[-1] * (inner - knots[j])) / (last - inner)
        for j in range(len(knots) - 2)
    ]
    return np.stack([np.ones(len(x)), x, *(bend / (last - knots[0]) ** 2 for bend in bends)])


def _fit_with_knots(outcomes: Outcomes, knots: Floats) -> Fit | None:
    """Fit to the bins, which is close enough for a curve."""
    coarse, start = outcomes.coarse, np.pad([_log_odds(outcomes)], (0, len(knots) - 1))
    return fit_logistic(spline_columns(coarse.x, knots), coarse.positives, coarse.negatives, start=start)


def fit_spline(outcomes: Outcomes) -> tuple[Fit, Floats] | None:
    """Return the fit and its knots."""
    knots = outcomes.quantiles(KNOT_QUANTILES)
    if (np.diff(knots) <= 0).any() or outcomes.separated:
        return None
    fit = _fit_with_knots(outcomes, knots)
    return None if fit is None else (fit, knots)


def smoothed(outcomes: Outcomes) -> Fit | None:
    """Give the observed rate at each logit by the spline, merging knots that coincide, or else by a line."""
    if outcomes.constant:
        return fit_intercept(outcomes)
    for knots in (np.unique(outcomes.quantiles(KNOT_QUANTILES)), outcomes.x[[-1, 0]]):
        if len(knots) > 1 and not outcomes.separated and (fit := _fit_with_knots(outcomes, knots)):
            columns = spline_columns(outcomes.x, knots)
            return replace(fit, columns=columns, fitted=scipy.special.expit(fit.coefficients @ columns))
    return None
