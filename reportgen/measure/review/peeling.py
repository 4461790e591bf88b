"""Taking the weakest groups out of the cases, one after another."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from reportgen.measure.review.columns import Column
from reportgen.measure.review.found_groups import (
    FoundGroup,
    is_latest_stretch,
    lies_in,
)
from reportgen.measure.review.targets import Target
from reportgen.measure.view import View
from reportgen.stats.arrays import Bools
from reportgen.stats.search.scan import Axis, Group, Test, confirmed, leads, members

MOST_GROUPS = 3  # for each kind of mistake
FOR_A_SECOND_CONDITION = 0.0005  # a p-value; it is small because the best of many conditions is tried
TestOn = Callable[[Bools], Test | None]  # sets up a test on some of the rows


def keyed_groups(
    view: View, columns: Sequence[Column], sought: Sequence[Target], alpha: float
) -> list[tuple[FoundGroup, int]]:
    """Find the weak groups, the surest first. Those that are mostly the same cases get the same key."""
    whole = sum(target.weight for target in sought)
    every = np.ones(len(view.truth), dtype=np.bool_)
    found = [
        one
        for aim in sought
        for one in peeled_groups(
            view, columns, aim, alpha * aim.weight / whole, partial(aim.test, view), every
        )
    ]
    found.sort(key=lambda one: (not one.target.deciding, one.log_p))
    keyed: list[tuple[FoundGroup, int]] = []
    for one in found:
        own = one.inside & one.target.rows(view)
        earlier = (key for other, key in keyed if lies_in(own, other.inside, view))
        keyed.append((one, next(earlier, len(keyed))))
    return keyed


def peeled_groups(
    view: View, columns: Sequence[Column], target: Target, alpha: float, test_on: TestOn, kept: Bools
) -> Iterator[FoundGroup]:
    """Take the weakest group and search the other cases again, so that no cases are reported twice."""
    axes = [column.axis for column in columns]
    slopes: set[tuple[int, bool]] = set()
    taken: set[int] = set()
    for _ in range(MOST_GROUPS):
        if (test := test_on(kept)) is None:
            return
        found = leads(axes, test, alpha)
        if (best := next(confirmed(found, axes, test), None)) is None:
            return
        parents = confirmed((lead for lead in found if _is_parent(lead.sharp, best)), axes, test)
        group = next((one for one in parents if _suffices(one, best, axes, view, test_on, kept)), best)
        # A decline is told as one, even where another column, such as a version, marks the same cases.
        declines = [
            lead
            for lead in found
            if is_latest_stretch(lead.sharp, columns) and not is_latest_stretch(group, columns)
        ]
        alike = (one for one in confirmed(declines, axes, test) if _are_alike(one, group, axes, view))
        group = next(alike, group)
        inside = members(group, axes)
        # What is left beside a weak end of a number is only more of the same slope.
        ordered = [span for span in group if axes[span.axis].is_ordered and span.start < axes[span.axis].size]
        ends = {(axis, start + stop > axes[axis].size) for axis, start, stop in ordered}
        own = {span.axis for span in group}
        if not ends & slopes:
            yield FoundGroup(target, group, inside, test.confirm(group, axes), is_runner_up=own <= taken)
        slopes |= ends
        taken |= own
        kept = kept & ~inside


def _is_parent(single: Group, pair: Group) -> bool:
    return len(single) < len(pair) and single[0].axis in (span.axis for span in pair)


def _suffices(
    single: Group, pair: Group, axes: Sequence[Axis], view: View, test_on: TestOn, kept: Bools
) -> bool:
    """Say whether a pair lies in one column's group, and is not shown to be worse than the rest of that."""
    inside = members(single, axes)
    if not lies_in(members(pair, axes), inside, view):
        return False
    test = test_on(kept & inside)
    return test is None or test.confirm(pair, axes) > math.log(FOR_A_SECOND_CONDITION)


def _are_alike(one: Group, other: Group, axes: Sequence[Axis], view: View) -> bool:
    rows, others = members(one, axes), members(other, axes)
    return lies_in(rows, others, view) and lies_in(others, rows, view)
