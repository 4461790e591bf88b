"""A group that a search has found, and how its cases relate to another's."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.measure.review.columns import Column
from reportgen.measure.review.targets import Target
from reportgen.measure.subject import Subject
from reportgen.measure.view import View
from reportgen.stats.arrays import Bools, dot
from reportgen.stats.search.scan import Group

SAME_CASES = 0.5  # the share of a group that must lie in another


@dataclass(frozen=True)
class FoundGroup:
    target: Target
    group: Group
    inside: Bools
    log_p: float
    is_misplaced: bool = False  # its scores have moved away from its risk
    is_by_loss: bool = False  # it was compared with the baseline, and never with the other cases
    is_runner_up: bool = False  # it was compared only with what weaker groups of its own columns had left
    is_code: bool = False  # one value that stands out from a range that was found


@dataclass(frozen=True)
class Candidate:
    subject: Subject
    columns: Sequence[Column]  # those to search
    every_column: Sequence[Column]
    for_losses: Sequence[Column] = ()  # may be outputs, so a weakness in their ranges is no news

    def uncut(self) -> "Candidate":
        """Put the numbers behind each column's listed ranges in their place."""
        if not any(own.uncut for own in self.columns):
            return self
        return replace(self, columns=[own.uncut or own for own in self.columns])


def lies_in(rows: Bools, others: Bools, view: View) -> bool:
    return dot(view.design.count, rows & others) >= SAME_CASES * dot(view.design.count, rows)


def is_repeat(found: FoundGroup, known: FoundGroup, view: View) -> bool:
    is_within = lies_in(found.inside, known.inside, view) and lies_in(known.inside, found.inside, view)
    return is_within and (found.target.metric, found.target.among) == (
        known.target.metric,
        known.target.among,
    )


def rows_of(subject: Subject, source: Subject, values: NDArray[Any]) -> NDArray[Any]:
    """Move values from one model's answered rows to another's, with zero where the first has none."""
    whole = np.zeros(len(source.answered), dtype=values.dtype)
    whole[source.answered] = values
    return whole[subject.answered]


def is_latest_stretch(group: Group, columns: Sequence[Column]) -> bool:
    column = columns[group[0].axis]
    return len(group) == 1 and column.is_time and group[0].stop == column.axis.size
