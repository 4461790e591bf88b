"""Why a release loses in a group: its scores have moved there, or it loses as much everywhere."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from reportgen.measure.review.found_groups import FoundGroup
from reportgen.measure.review.group_changes import change_of
from reportgen.measure.review.misplaced import Misplacement
from reportgen.measure.subject import Subject
from reportgen.results.comparisons import Cause, Comparison
from reportgen.stats.arrays import Bools

# One-sided p-values for a group's excess. A search picks a group for its mistakes, which inflates that.
IF_LISTED, IF_FOUND = 0.025, 0.001


@dataclass(frozen=True)
class Causes:
    subject: Subject
    baseline: Subject
    drawn: Sequence[float]

    def of(self, group: FoundGroup, change: Comparison, alpha: float) -> Cause | None:
        if change.gain_limits[1] >= 0:
            return None
        shared = self.baseline.answered[self.subject.answered]
        moves = [own for side, own in enumerate(self._moves) if group.target.among in (None, side)]
        if any(own.has_broken(group.inside, shared, alpha) for own in moves):
            return "misplaced"
        elsewhere = self.change_in(group, ~group.inside)
        if elsewhere and _is_as_large(elsewhere, change):
            return "general"
        return "mended" if any(own.has_mended(group.inside, shared, IF_LISTED) for own in moves) else None

    def change_in(self, group: FoundGroup, rows: Bools) -> Comparison | None:
        """Compare other rows on the group's metric, if any of them count towards it."""
        if not (rows & group.target.rows(self.subject.view)).any():
            return None
        return change_of(replace(group, inside=rows), self.subject, self.baseline, self.drawn)

    @cached_property
    def _moves(self) -> list[Misplacement]:
        views = self.subject.view, self.baseline.view
        have_scores = all(view.scores is not None for view in views)
        have_answers = all(view.predicted is not None for view in views)
        can_tell = views[0].task.has_positive_class and (have_scores or have_answers)
        return [Misplacement.of(self.subject, self.baseline, side) for side in (0, 1) if can_tell]


def _is_as_large(elsewhere: Comparison, loss: Comparison) -> bool:
    """Say whether the other cases lose too, and the group is not shown to lose more."""
    least, most = elsewhere.gain_limits
    loses = elsewhere.is_tested and (most < 0 or elsewhere.gain <= loss.gain / 2)
    slack = math.hypot(loss.gain_limits[1] - loss.gain, elsewhere.gain - least)
    return loses and elsewhere.gain - loss.gain <= slack
