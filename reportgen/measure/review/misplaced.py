"""Groups whose scores have moved away from their risk, which ROC AUC within a group cannot see.

A better model also gives up recall in groups of low risk, and so does a higher threshold. Neither leaves
a group with more positives than the other cases have at the same scores.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from reportgen.measure.review.confounding import coarse_levels
from reportgen.measure.review.found_groups import rows_of
from reportgen.measure.subject import Subject
from reportgen.measure.view import View
from reportgen.stats.arrays import Bools, Floats, dot
from reportgen.stats.search.errors import FEWEST_CASES, ROUNDING
from reportgen.stats.search.losses import LossTest, beyond_score
from reportgen.stats.search.scan import Axis, Group, Span, Test

MOST_INHERITED = 0.5  # of a group's excess, the share that the baseline may have too
FOR_GROWTH = 0.0001  # a p-value, for the paired difference in excess


def excess(subject: Subject, side: int, by_scores: bool) -> Floats:
    """Return how much more each row is of one class than its score says, and its answer allows for."""
    view = subject.view
    levels = coarse_levels(view) if by_scores else np.asarray(view.predicted, dtype=np.int64)
    positives = beyond_score(view.truth, levels, view.design.mass)
    if view.predicted is not None and subject.threshold is None:  # given answers need not follow the scores
        positives = positives - beyond_score(view.predicted, levels, view.design.mass)
    return positives if side else -positives


@dataclass(frozen=True)
class Misplacement:
    view: View
    new: Floats  # the model's `excess`
    old: Floats  # the baseline's, on the same rows

    @classmethod
    def of(cls, subject: Subject, baseline: Subject, side: int) -> Self:
        """If either model has no scores, the answers stand in for them."""
        by_scores = subject.view.scores is not None and baseline.view.scores is not None
        new, old = (excess(own, side, by_scores) for own in (subject, baseline))
        return cls(subject.view, new, rows_of(subject, baseline, old))

    def test(self, kept: Bools) -> Test | None:
        rows = np.flatnonzero(kept)
        design, alike = self.view.design.subset(rows), np.zeros(len(rows), dtype=np.int64)
        if design.n < 2 * FEWEST_CASES or not self.new[rows].any():
            return None
        return LossTest(rows, alike, self.new[rows], [alike == 0], design, ROUNDING)

    def among(
        self, groups: Sequence[Group], axes: Sequence[Axis], kept: Bools, alpha: float
    ) -> list[tuple[Group, float]]:
        """Test groups that were named beforehand, and give the log p-value of those that fail.

        Only a group whose excess has grown can have broken, so `alpha` is shared among those alone.
        """
        test, growth = self.test(kept), replace(self, new=self.new - self.old).test(kept)
        if test is None or growth is None:
            return []
        grown = [own for own in groups if growth.confirm(own, axes) <= math.log(FOR_GROWTH)]
        tested = ((own, test.confirm(own, axes)) for own in grown)
        return [(own, log_p) for own, log_p in tested if log_p <= math.log(alpha / len(grown))]

    def has_broken(self, inside: Bools, kept: Bools, alpha: float) -> bool:
        """Say whether a group is shown to be off its risk, and is further off than the baseline had it."""
        mass = self.view.design.mass * (inside & kept)
        axis = Axis(inside.astype(np.uint16), 2, False, True)
        is_further = dot(mass, self.new) > abs(dot(mass, self.old))
        return bool(is_further and self.among([(Span(0, 1, 2),)], [axis], kept, alpha))

    def has_drifted(self, inside: Bools, kept: Bools, alpha: float) -> bool:
        """Say whether a group is shown to be further off its risk than it was, however far that is."""
        mass, growth = (
            self.view.design.mass * (inside & kept),
            replace(self, new=self.new - self.old).test(kept),
        )
        if growth is None or dot(mass, self.new) <= abs(dot(mass, self.old)):
            return False
        axis = Axis(inside.astype(np.uint16), 2, False, True)
        return growth.confirm((Span(0, 1, 2),), [axis]) <= math.log(alpha)

    def has_mended(self, inside: Bools, kept: Bools, alpha: float) -> bool:
        """Say whether the baseline had a group off its risk the other way, and further off than it is now."""
        return replace(self, new=-self.old, old=-self.new).has_broken(inside, kept, alpha)

    def is_new(self, inside: Bools) -> bool:
        mass = self.view.design.mass * inside
        return dot(mass, self.old) <= MOST_INHERITED * dot(mass, self.new)
