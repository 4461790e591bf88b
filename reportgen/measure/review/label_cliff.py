"""Whether the positives stop dead at the threshold, as they do when only flagged cases are ever checked.

In truth, risk tails off with the score. So a smooth curve is set against one that may drop to zero there.
"""

import numpy as np
import scipy

from reportgen.measure.subject import Subject
from reportgen.results.passes import LabelCliff
from reportgen.stats.arrays import Floats, dot
from reportgen.stats.calibration import CLIP
from reportgen.stats.logistic import fit_logistic

FEWEST_POSITIVES = 50
MOST_POSITIVES = 200  # in the stretch above the threshold, which is kept short so that a line fits it
FEWEST_LEVELS = 10  # on each side; a points score or a tree may rightly rule out its lowest level
LEAST_IN_NEARER_HALF = 0.3  # of that stretch's positives; with fewer, they do tail off
LEAST_DEVIANCE = 14  # a one-sided p of 0.0001


def label_cliff(model: Subject) -> LabelCliff | None:
    view, left_out = model.view, model.cases.left_out
    if (model.cases.truth[~model.answered] == 1).any() or (left_out and (left_out.truth == 1).any()):
        return None  # the misses may be among the unanswered cases, which `selective-exclusion` tells
    if view.scores is None or view.predicted is None or not view.task.has_positive_class:
        return None
    cleared = view.predicted == 0
    if not view.design.simple or view.support[1] < FEWEST_POSITIVES or view.positive[cleared].any():
        return None
    ranking = view.ranking
    edge = int(ranking.reached(view.scores[~cleared].min()))
    if min(edge, len(ranking.scores) - edge) < FEWEST_LEVELS:
        return None
    scores, positives, negatives = ranking.scores, ranking.positives, ranking.negatives
    if view.probabilities:
        scores = scipy.special.logit(np.clip(scores, CLIP, 1 - CLIP))
    wanted = min(view.support[1] / 2, MOST_POSITIVES)
    top = min(int(np.searchsorted(ranking.tp, ranking.tp[-1] - wanted, side="right")), edge - FEWEST_LEVELS)
    flagged = slice(top, edge)
    is_nearer = 2 * scores[flagged] <= scores[top] + scores[edge - 1]
    if dot(positives[flagged], is_nearer) < LEAST_IN_NEARER_HALF * positives[flagged].sum():
        return None
    # Skewed scores bend the curve, and a gap in them bends it over their ranks, so both scales must agree.
    ranks = (positives + negatives) / 2 - (positives + negatives).cumsum()
    near = slice(top, min(np.count_nonzero(x >= 2 * x[edge - 1] - x[top]) for x in (scores, ranks)))
    for x in (scores, ranks):
        smooth, above = (_deviance(x[rows], positives[rows], negatives[rows]) for rows in (near, flagged))
        if not smooth - above >= LEAST_DEVIANCE:
            return None
    return LabelCliff(cleared=int(view.design.count[cleared].sum()))


def _deviance(x: Floats, positives: Floats, negatives: Floats) -> float:
    """Give that of a straight line in the log odds; 0 if it parts the classes."""
    fit = fit_logistic(np.stack([np.ones(len(x)), (x - x.mean()) / (x.std() or 1)]), positives, negatives)
    if fit is None:
        return 0
    risks = np.clip(fit.fitted, CLIP, 1 - CLIP)
    return -2 * (dot(positives, np.log(risks)) + dot(negatives, np.log1p(-risks)))
