"""Whether the scores have shifted, in all cases together or in some groups of `slices`."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from reportgen.results.judgements import Group
from reportgen.results.tallies import Tally
from reportgen.stats.arrays import Floats, Ints, divide
from reportgen.stats.change_point.evidence import told_above
from reportgen.stats.score_bins import bin_limits
from reportgen.stats.weekdays import WEEK, Departure, group_departure, lasting_runs, share_departure

SCORES_MOVE, GROUP_SCORES_MOVE = 0.1, 0.15  # the share of the cases that must cross some score


ScoreShift = tuple[Departure, float, Group | None]


def score_shifts(tallies: Sequence[Tally], ago: Ints) -> Iterator[ScoreShift]:
    """Give each shift with its score. A group that an earlier night named stays so while its shift lasts."""

    @cache
    def shown(night: int) -> list[ScoreShift]:
        return list(fresh_shifts(tallies[: night + 1], ago[: night + 1] - ago[night]))

    last, bins = len(tallies) - 1, _bins(tallies)
    yield from shown(last)
    named, limits = [group for *_, group in shown(last)], [bin_limits(number)[1] for number in bins]
    for group in [] if None in named else [own for own in _groups(tallies[-1]) if own not in named]:
        own = _cumulative(tallies, bins, group)
        runs, usual = lasting_runs(ago, own, own[:, -1], GROUP_SCORES_MOVE / 2)
        run = range(len(tallies) - runs.max(), last)
        first = next((night for night in run if any(which == group for *_, which in shown(night))), None)
        if first is None:
            continue
        sizes = own[first:, -1]
        now, before = own[first:].sum(0) / sizes.sum(), sizes @ usual[first:] / sizes.sum()
        column = int(np.where(runs > last - first, abs(now - before), 0).argmax())
        found = Departure(column, int(ago[first]) + 1, float(now[column]), float(before[column]))
        # Tonight must be nearer the shift than the usual.
        if (own[-1, column] / sizes[-1] - usual[-1, column]) / (found.now - found.usual) > 0.5:
            yield found, limits[column], group


def _groups(tally: Tally) -> list[Group]:
    scores = tally.outputs.group_scores if tally.outputs else {}
    return [Group(column=column, value=value) for column, values in scores.items() for value in values]


def fresh_shifts(tallies: Sequence[Tally], ago: Ints) -> Iterator[ScoreShift]:
    """Judge the latest night afresh. Groups are named only if they are shown to differ from the rest."""
    bins, (limits, counts) = _bins(tallies), cumulative_scores(tallies)
    whole = share_departure(ago, counts, counts[:, -1], lambda now, usual: abs(now - usual) > SCORES_MOVE)
    groups = _groups(tallies[-1])
    shifted: dict[str, list[tuple[Departure, Group, Floats]]] = defaultdict(list)
    for group in groups:
        own = _cumulative(tallies, bins, group)
        if found := group_departure(ago, own, own[:, -1], GROUP_SCORES_MOVE, len(groups)):
            shifted[group.column].append((found, group, own))
    named = []
    for column in shifted.values():
        rest = counts - sum((own for *_, own in column), 0 * counts)
        apart = [(found, group, own) for found, group, own in column if _moved_more(found, ago, own, rest)]
        # A group that has shifted but is not named counts against those that are.
        if not whole or _is_spared(whole, ago, counts, counts - sum(own for *_, own in apart)):
            named += [(found, group) for found, group, _ in apart]
    if not (named or whole):
        # A group that is most of the cases can show a shift that the whole just fails to.
        alike = (_of_whole(found, ago, counts) for column in shifted.values() for found, *_ in column)
        whole = next((own for own in alike if abs(own.now - own.usual) > SCORES_MOVE), None)
    yield from ((found, limits[found.column], group) for found, group in named)
    if whole and not named:
        yield whole, limits[whole.column], None


def _is_spared(whole: Departure, ago: Ints, counts: Floats, rest: Floats) -> bool:
    """Say whether the rest of the cases have moved by less than half as much as the whole."""
    below, sizes = rest[:, [whole.column, -1]].T
    is_now = ago < whole.nights
    earlier = divide(below, sizes)[~is_now & (sizes > 0) & (sizes < counts[:, -1])]
    if not (len(earlier) and sizes[is_now].any()):
        return False
    move = below[is_now].sum() / sizes[is_now].sum() - np.median(earlier)
    return bool(move / (whole.now - whole.usual) < 0.5)


def _moved_more(found: Departure, ago: Ints, own: Floats, rest: Floats) -> bool:
    """Test the group's move against the rest's, on the arcsine scale. A small rest cannot be told from it."""
    (_, sizes), (shares, rest_sizes) = (_now_and_before(found, ago, part) for part in (own, rest))
    if not rest_sizes.all():
        return False
    moves = -np.diff(np.arcsin(np.sqrt(np.array([(found.now, found.usual), shares]))))[:, 0]
    error = np.sqrt(np.sum(0.25 / sizes + 0.25 / rest_sizes))
    return bool(np.sign(moves[0]) * (moves[0] - moves[1]) > told_above(1) * error)


def _of_whole(found: Departure, ago: Ints, counts: Floats) -> Departure:
    now, usual = _now_and_before(found, ago, counts)[0].tolist()
    return found._replace(now=now, usual=usual)


def _now_and_before(found: Departure, ago: Ints, counts: Floats) -> tuple[Floats, Floats]:
    """Give the shares under a shift's score and the cases: on its nights, and on those weekdays before."""
    is_now = ago < found.nights
    totals = np.array([counts[own].sum(0) for own in (is_now, ~is_now & (ago % WEEK < found.nights))])
    return divide(totals[:, found.column], totals[:, -1]), totals[:, -1]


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
