"""The groups of a binary task in which the model has all but stopped flagging."""

from collections.abc import Collection, Sequence
from datetime import date

import numpy as np

from reportgen.nightly.rules.checks import has_moved
from reportgen.results.judgements import Group
from reportgen.results.nights import Shift
from reportgen.results.tallies import Tally
from reportgen.stats.arrays import Floats
from reportgen.stats.change_point import collapse_start
from reportgen.stats.change_point.evidence import told_above

SPARED = 0.5  # the share of their flag rate that the other cases must keep


def flag_collapses(tallies: Sequence[Tally], broken: Collection[date]) -> tuple[list[Shift], Shift | None]:
    """Give the collapses that are a group's own, and one that the other cases may share as that of all."""
    groups = [tally.outputs.groups if tally.outputs and tally.binary else {} for tally in tallies]
    tests = sum(map(len, groups[-1].values()))
    named, unplaced = [], None
    is_sound = np.array([tally.date not in broken for tally in tallies])

    def shift(counts: Floats, first: int, group: Group | None = None) -> Shift:
        before, now = counts[:first], float(np.divide(*counts[first:].sum(0)))
        usual = _usual_share(*before[before[:, 1] > 0].T)
        return Shift(what="flag_rate", first=tallies[first].date, now=now, usual=usual, slice=group)

    for column, values in groups[-1].items():
        given = [own.get(column, {}) for own in groups]
        counts = {value: _flags([own.get(value, {}) for own in given]) for value in values}
        starts = {value: first for value, own in counts.items() if (first := _start(own, tests))}
        whole = np.sum(list(counts.values()), 0)
        rest = whole - sum(counts[value] for value in starts)
        for value, first in starts.items():
            is_kept = (is_sound | (np.arange(len(tallies)) >= first))[:, None]
            own = counts[value] * is_kept
            if not own[:first].any():
                continue
            if _fell_alone(own, rest * is_kept, first):
                named.append(shift(own, first, Group(column=column, value=value)))
            elif has_moved(*np.array([(found := shift(whole * is_kept, first)).now, found.usual])):
                unplaced = found
    return named, None if named else unplaced


def _flags(answers: Sequence[dict[int, int]]) -> Floats:
    """By night: the flagged cases, and the answered."""
    return np.array([(own.get(1, 0), own.get(0, 0) + own.get(1, 0)) for own in answers], float)


def _start(counts: Floats, tests: int) -> int | None:
    nights = np.flatnonzero(counts[:, 1])
    first = collapse_start(counts[nights, 0], counts[nights, 1], tests)
    return None if first is None else int(nights[first])


def _fell_alone(own: Floats, rest: Floats, first: int) -> bool:
    """Compare the shares of their flag rates that each has kept, with Agresti and Caffo's errors."""
    hits, sizes = np.array([part.sum(0) for each in (own, rest) for part in np.split(each, [first])]).T
    rates = (hits + 1) / (sizes + 2)
    kept, rest_kept = rates[1::2] / rates[::2]
    slopes = np.array([kept, 1, rest_kept, 1]) / rates[::2].repeat(2)
    error = np.sqrt(slopes**2 @ (rates * (1 - rates) / (sizes + 2)))
    return bool(sizes.all() and rest_kept > SPARED and rest_kept - kept > told_above(1) * error)


def _usual_share(hits: Floats, sizes: Floats) -> float:
    """Pool the nights before a collapse, but for the fall's first ones, which are below all the earlier."""
    rates = hits / sizes
    began = (n for n in range(len(rates) // 2, len(rates)) if rates[n:].max() < rates[:n].min())
    stop = next(began, len(rates))
    return float(hits[:stop].sum() / sizes[:stop].sum())
