"""Taking the weakest groups out of the cases, one after another."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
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
from reportgen.stats.search.scan import Axis, Group, Span, Test, confirmed, leads, members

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
        alike = ((other, key) for other, key in keyed if other.is_code == one.is_code)
        earlier = (key for other, key in alike if lies_in(own, other.inside, view))
        keyed.append((one, next(earlier, len(keyed))))
    return keyed


def peeled_groups(
    view: View, columns: Sequence[Column], target: Target, alpha: float, test_on: TestOn, kept: Bools
) -> Iterator[FoundGroup]:
    """Take the weakest group and search the other cases again, so that no cases are reported twice.

    The exception is a code that stands out from the range that it happens to lie in.
    """
    axes = [column.axis for column in columns]
    slopes: set[tuple[int, bool]] = set()
    taken: set[int] = set()
    for _ in range(MOST_GROUPS):
        if not axes or (test := test_on(kept)) is None:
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
        is_value = all(span.stop == span.start + 1 and columns[span.axis].may_be_codes for span in ordered)
        if is_value or not ends & slopes:
            yield FoundGroup(target, group, inside, test.confirm(group, axes), is_runner_up=own <= taken)
        for span in (span for span in ordered if columns[span.axis].may_be_codes):
            yield from _codes_in(span, axes, target, alpha / len(axes), test_on, kept)
        slopes |= ends
        taken |= own
        kept = kept & ~inside


def _codes_in(
    span: Span, axes: Sequence[Axis], target: Target, alpha: float, test_on: TestOn, kept: Bools
) -> Iterator[FoundGroup]:
    """Find the values that are behind the rest of a weak range, and would be found if they were text."""
    alone = [replace(axes[span.axis], is_ordered=False)]
    rest, values = kept & members((span,), axes), span.stop - span.start
    whole = test_on(kept) if values > 1 else None
    for _ in range(min(MOST_GROUPS, values - 1)):
        test, level = test_on(rest), FOR_A_SECOND_CONDITION * values
        if not (whole and test and (value := next(confirmed(leads(alone, test, level), alone, test), None))):
            return
        inside, log_p = members(value, alone), whole.confirm(value, alone)
        if log_p <= math.log(alpha / alone[0].size):
            yield FoundGroup(target, (value[0]._replace(axis=span.axis),), inside, log_p, is_code=True)
        rest = rest & ~inside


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
