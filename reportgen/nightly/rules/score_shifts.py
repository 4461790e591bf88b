"""Whether the scores have shifted, in all cases together or in some groups of `slices`."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from reportgen.results.judgements import Group
from reportgen.results.tallies import Tally
from reportgen.stats.arrays import Floats, Ints, divide
from reportgen.stats.score_bins import bin_limits
from reportgen.stats.weekdays import Departure, group_departure, share_departure

SCORES_MOVE, GROUP_SCORES_MOVE = 0.1, 0.15  # the share of the cases that must cross some score
FEWEST_ELSEWHERE = 0.1  # of the cases, for a shift to be said to lie in the other ones


def score_shifts(tallies: Sequence[Tally], ago: Ints) -> Iterator[tuple[Departure, float, Group | None]]:
    """Give each shift with its score. Groups take the place of the whole if they account for its shift."""
    bins, (limits, counts) = _bins(tallies), cumulative_scores(tallies)
    whole = share_departure(ago, counts, counts[:, -1], lambda now, usual: abs(now - usual) > SCORES_MOVE)
    tonight = tallies[-1].outputs.group_scores if tallies[-1].outputs else {}
    groups = [Group(column=column, value=value) for column, values in tonight.items() for value in values]
    shifted: dict[str, list[tuple[Departure, Group, Floats]]] = defaultdict(list)
    for group in groups:
        own = _cumulative(tallies, bins, group)
        if found := group_departure(ago, own, own[:, -1], GROUP_SCORES_MOVE, len(groups)):
            shifted[group.column].append((found, group, own))
    named = [
        (found, limits[found.column], group)
        for column in shifted.values()
        if not whole or _accounts_for(whole, ago, counts, sum((own for *_, own in column), 0 * counts))
        for found, group, _ in column
    ]
    yield from [(whole, limits[whole.column], None)] if whole and not named else named


def _accounts_for(whole: Departure, ago: Ints, counts: Floats, part: Floats) -> bool:
    """Say whether the cases outside the part have moved by less than half as much as the whole."""
    below, sizes = (counts - part)[:, [whole.column, -1]].T
    is_now = ago < whole.nights
    earlier = divide(below, sizes)[~is_now & (sizes > 0) & (part[:, -1] > 0)]
    if not len(earlier) or sizes[is_now].sum() < FEWEST_ELSEWHERE * counts[is_now, -1].sum():
        return False
    move = below[is_now].sum() / sizes[is_now].sum() - np.median(earlier)
    return bool(move / (whole.now - whole.usual) < 0.5)


def cumulative_scores(tallies: Sequence[Tally], group: Group | None = None) -> tuple[list[float], Floats]:
    """Give some scores, which are the same for every group, and each night's cases under each of them."""
    bins = _bins(tallies)
    return [bin_limits(number)[1] for number in bins], _cumulative(tallies, bins, group)


def _bins(tallies: Sequence[Tally]) -> list[int]:
    return sorted(set().union(*(tally.outputs.scores for tally in tallies if tally.outputs))) or [0]


def _cumulative(tallies: Sequence[Tally], bins: list[int], group: Group | None) -> Floats:
    counts = np.zeros((len(tallies), len(bins)))
    for row, own in zip(counts, (tally.outputs for tally in tallies), strict=True):
        if own and group:
            for first, run in own.group_scores.get(group.column, {}).get(group.value, {}).items():
                place = bisect_left(bins, first)
                row[place : place + len(run)] = run
        elif own:
            row[:] = [own.scores.get(number, 0) for number in bins]
    return counts.cumsum(1)
