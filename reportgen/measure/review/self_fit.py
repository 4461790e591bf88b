"""Whether probabilities fit the test cases more exactly than chance allows.

A logistic fit leaves residuals that sum to zero, both plainly and weighted by the logit. So does an isotonic
one, since they do at each of its levels. On other cases the two sums scatter, however good the calibration.
"""

import math

import numpy as np
import scipy

from reportgen.measure.view import View
from reportgen.results.passes import SelfFit
from reportgen.stats.arrays import Floats, dot
from reportgen.stats.calibration import CLIP
from reportgen.stats.ranking import Ranking

CHANCE = 0.001  # that perfectly calibrated probabilities come this near on other cases
LEAST_VARIANCE = 5  # of the number of positives; with less, the sums are far from normal
MANY_LEVELS = 30  # with fewer, the sums take so few values that zero can be a likely one
ROUNDED_BY = 0.0005 + 1e-9  # to three decimals


def self_fit(view: View) -> SelfFit | None:
    if not (view.task.has_positive_class and view.probabilities and view.n):
        return None
    rankings = [view.ranking]
    if view.design.weight is not None:  # the fit may have ignored the weights
        rankings.append(view.ranking.reweighted(view.design.count))
    for ranking in filter(_is_too_exact, rankings):
        rates = ranking.positives / (ranking.positives + ranking.negatives)
        is_isotonic = np.abs(rates - ranking.scores).max() <= ROUNDED_BY
        return SelfFit(method="isotonic" if is_isotonic else "logistic", levels=len(rates))
    return None


def _is_too_exact(ranking: Ranking) -> bool:
    sizes, risks = ranking.positives + ranking.negatives, ranking.scores
    variances, residuals = sizes * risks * (1 - risks), ranking.positives - sizes * risks
    total = float(variances.sum())
    if total < LEAST_VARIANCE or not _has_enough_levels(variances[variances > 0]):
        return False
    logits = scipy.special.logit(np.clip(risks, CLIP, 1 - CLIP))
    logits -= dot(variances, logits) / total
    spread = dot(variances * logits, logits)
    if spread <= 0:
        return False
    chi_squared = float(residuals.sum()) ** 2 / total + dot(residuals, logits) ** 2 / spread
    return chi_squared < -2 * math.log1p(-CHANCE)


def _has_enough_levels(variances: Floats) -> bool:
    """Say whether it is unlikely that every level holds just its expected number of positives."""
    if len(variances) >= MANY_LEVELS:
        return True
    return len(variances) > 1 and np.minimum(1, (2 * np.pi * variances) ** -0.5).prod() < CHANCE
