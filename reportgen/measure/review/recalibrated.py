"""Probabilities without the miscalibration that all cases share, so that only a group's placing counts.

Class weights inflate every score, and any fall in inflated scores improves the Brier score.
"""

from dataclasses import replace

import numpy as np
import scipy

from reportgen.measure.view import View
from reportgen.stats.arrays import Bools, Floats, totals
from reportgen.stats.calibration import CLIP, Outcomes, fit_intercept, fit_slope


def recalibrated(view: View, rows: Bools) -> View:
    """Refit the intercept of the scores on these rows; of several classes, for each in turn.

    The slope is refitted only on all the rows, since it cannot be carried into another range of scores.
    """
    assert view.scores is not None
    mass, with_slope = view.mass * rows, bool(rows.all())
    if view.scores.ndim == 1:
        scores = _refitted(view.scores, view.positive, mass, with_slope)
    else:
        scores = np.column_stack(
            [_refitted(own, view.truth == index, mass, with_slope) for index, own in enumerate(view.scores.T)]
        )
        scores /= scores.sum(1, keepdims=True)
    return replace(view, scores=scores, ranked_like=None)


def _refitted(scores: Floats, positive: Bools, mass: Floats, with_slope: bool) -> Floats:
    used = mass > 0
    if positive[used].all() or not positive[used].any():
        return scores
    values, places = np.unique(-scores[used], return_inverse=True)
    outcomes = Outcomes.of(-values, *(totals(places, (mass * own)[used]) for own in (positive, ~positive)))
    fit = fit_slope(outcomes) if with_slope and not (outcomes.constant or outcomes.separated) else None
    if fit and fit.coefficients[1] > 0:  # scores that point the wrong way must not be turned round
        intercept, slope = fit.coefficients
    elif fit := fit_intercept(outcomes):
        intercept, slope = fit.coefficients[0], 1.0
    else:
        return scores
    logits = scipy.special.logit(np.clip(scores, CLIP, 1 - CLIP))
    return np.asarray(scipy.special.expit(intercept + slope * logits))
