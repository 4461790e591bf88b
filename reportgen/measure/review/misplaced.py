"""Groups whose scores have moved away from their risk, which ROC AUC within a group cannot see.

A better model also gives up recall in groups of low risk, and so does a higher threshold. Neither leaves
a group with more positives than the other cases have at the same scores.
"""

from dataclasses import dataclass

import numpy as np

from reportgen.measure.review.confounding import coarse_levels
from reportgen.measure.subject import Subject
from reportgen.measure.view import View
from reportgen.stats.arrays import Bools, Floats, dot
from reportgen.stats.search.errors import FEWEST_CASES, ROUNDING
from reportgen.stats.search.losses import LossTest, beyond_score
from reportgen.stats.search.scan import Test

MOST_INHERITED = 0.5  # of a group's excess, the share that the baseline may have too


def excess(subject: Subject, side: int) -> Floats:
    """Return how much more each row is of one class than its score says, and its answer allows for."""
    view = subject.view
    levels = coarse_levels(view)
    positives = beyond_score(view.truth, levels, view.design.mass)
    if view.predicted is not None and subject.threshold is None:  # given answers need not follow the scores
        positives = positives - beyond_score(view.predicted, levels, view.design.mass)
    return positives if side else -positives


@dataclass(frozen=True)
class Misplacement:
    view: View
    new: Floats  # the model's `excess`
    old: Floats  # the baseline's, on the same rows

    def test(self, kept: Bools) -> Test | None:
        rows = np.flatnonzero(kept)
        design, alike = self.view.design.subset(rows), np.zeros(len(rows), dtype=np.int64)
        if design.n < 2 * FEWEST_CASES or not self.new[rows].any():
            return None
        return LossTest(rows, alike, self.new[rows], [alike == 0], design, ROUNDING)

    def is_new(self, inside: Bools) -> bool:
        mass = self.view.design.mass * inside
        return dot(mass, self.old) <= MOST_INHERITED * dot(mass, self.new)
