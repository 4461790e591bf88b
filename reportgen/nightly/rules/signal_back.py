"""A sign of a repair that needs no labels: the answers or the scores moved with a fall, and are back."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import date
from typing import NamedTuple

import numpy as np

from reportgen.nightly.rules.answers import Classes
from reportgen.nightly.rules.checks import has_moved
from reportgen.nightly.rules.score_shifts import GROUP_SCORES_MOVE, SCORES_MOVE, cumulative_scores
from reportgen.nightly.rules.shifts import ANSWERS_LOST
from reportgen.nightly.rules.timeline import Timeline
from reportgen.results.judgements import Group
from reportgen.results.tallies import ABSTAINED, EMPTY, Cell, Tally
from reportgen.results.watches import ANSWER_RATE, FLAG_RATE, Reading, SignalBack
from reportgen.stats.arrays import Bools, Floats
from reportgen.stats.round_trip import Move, RoundTrip, first_back

LEAST_MOVE = {FLAG_RATE: 0, ANSWER_RATE: ANSWERS_LOST, "scores": SCORES_MOVE}


class _Signal(NamedTuple):
    what: str
    hits: Floats  # by night and column
    sizes: Floats
    matters: Callable[[Floats, Floats], Bools]  # the size of change that is amber on any night
    limits: Sequence[float] = ()  # the scores that the columns stand for
    labels: Sequence[str | None] = ()  # or the answers


def signal_back(
    timeline: Timeline,
    usual: list[Tally],
    fell: Reading,
    until: date,
    places: Sequence[Group | None],
    label: str | None,
    suspects: Sequence[Group] = (),
) -> SignalBack | None:
    """Of the signals that are back by `until`, in the first place with any, give the clearest.

    None is back while any there is off usual. One that has crossed to the other side is then given instead.
    They share one date, on which the labels and the signals of `suspects` also bear.
    """
    tallies, start = _nights(timeline, usual, fell.first, until)
    stop = start + sum(tally.date <= fell.last for tally in tallies[start:])
    groups = [*places, *(own for n, own in enumerate(suspects) if own not in (*places, *suspects[:n]))]
    signals = [list(_signals(tallies, own)) for own in groups]
    shares = [(own.hits, own.sizes) for place in signals for own in place]
    shares += [own for group in groups for own in _recalls(timeline, tallies, group, label)]
    first = first_back(shares, start, stop)
    for group, place in zip(places, signals, strict=False):
        moves = [(signal, Move(signal.hits, signal.sizes, start, first)) for signal in place]
        found = [
            _sign(signal, trip, group, tallies[first].date)
            for signal, move in moves
            if (trip := move.round_trip()) and abs(trip.away - trip.usual) > LEAST_MOVE[signal.what]
        ]
        if not found:
            continue
        off = [(signal, trip) for signal, move in moves if (trip := move.still_off(signal.matters))]
        if not off:
            return max(found, key=lambda own: abs(own.during - own.usual) - abs(own.now - own.usual))
        for signal, trip in off:
            has_crossed = (trip.away > trip.usual) != (trip.back > trip.usual)
            if has_crossed and signal.matters(np.array(trip.away), np.array(trip.usual)):
                return _sign(signal, trip, group, tallies[first].date, overshoots=True)
    return None


def _sign(
    signal: _Signal, trip: RoundTrip, group: Group | None, first: date, overshoots: bool = False
) -> SignalBack:
    return SignalBack(
        what=signal.what,
        below=signal.limits[trip.column] if signal.limits else None,
        label=signal.labels[trip.column] if signal.labels else None,
        slice=group,
        usual=trip.usual,
        during=trip.away,
        now=trip.back,
        first=first,
        overshoots=overshoots,
    )


def signal_eases(timeline: Timeline, usual: list[Tally], since: date) -> bool:
    """Say whether the latest night has undone part of a move in any signal, as the night of a repair does."""
    tallies, start = _nights(timeline, usual, since, timeline.night)
    return any(
        Move(own.hits, own.sizes, start, len(tallies) - 1).has_eased() for own in _signals(tallies, None)
    )


def _nights(timeline: Timeline, usual: list[Tally], first: date, last: date) -> tuple[list[Tally], int]:
    """Give the usual nights and then those from `first`, with the place at which the latter start."""
    return usual + [tally for tally in timeline.tallies if first <= tally.date <= last], len(usual)


def _recalls(
    timeline: Timeline, tallies: Sequence[Tally], group: Group | None, label: str | None
) -> Iterator[tuple[Floats, Floats]]:
    """Give by night the hits and the labelled cases of a class, or of each side of a binary task."""

    def cells(tally: Tally) -> list[Cell]:
        if not group:
            return tally.cells
        return next((g.cells for g in tally.groups if (g.column, g.value) == (group.column, group.value)), [])

    fair, classes = {tally.date for tally in timeline.fair_by_class(date.min)}, Classes(tallies)
    night, truth, answer, n = classes.cells([cells(own) if own.date in fair else [] for own in tallies])
    for side in (place for place, own in enumerate(classes.labels) if own == label):
        sizes = n * (truth == side)
        hits, cases = (np.bincount(night, own, len(tallies)) for own in (sizes * (answer == side), sizes))
        yield hits[:, None].astype(float), cases.astype(float)


def _signals(tallies: Sequence[Tally], group: Group | None) -> Iterator[_Signal]:
    def answers(tally: Tally) -> Mapping[int, int]:
        if not (own := tally.outputs):
            return {}
        return own.groups.get(group.column, {}).get(group.value, {}) if group else own.answers

    given, classes = [answers(tally) for tally in tallies], Classes(tallies)
    cases = np.array([sum(own.values()) for own in given], float)
    answered = cases - [own.get(EMPTY, 0) + own.get(ABSTAINED, 0) for own in given]
    yield _Signal(FLAG_RATE, classes.counts(given)[:, 1:], answered, has_moved, labels=classes.labels[1:])
    yield _Signal(ANSWER_RATE, answered[:, None], cases, lambda now, usual: usual - now > ANSWERS_LOST)
    limits, under = cumulative_scores(tallies, group)
    move = GROUP_SCORES_MOVE if group else SCORES_MOVE
    yield _Signal("scores", under, under[:, -1], lambda now, usual: abs(now - usual) > move, limits=limits)
