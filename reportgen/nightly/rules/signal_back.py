"""A sign of a repair that needs no labels: the answers or the scores moved with a fall, and are back."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from typing import NamedTuple

import numpy as np

from reportgen.judge import SingledOut, place_of_drop
from reportgen.nightly.rules.answers import Classes
from reportgen.nightly.rules.score_shifts import SCORES_MOVE, cumulative_scores
from reportgen.nightly.rules.shifts import ANSWERS_LOST
from reportgen.nightly.rules.timeline import Timeline
from reportgen.results.judgements import Group
from reportgen.results.tallies import ABSTAINED, EMPTY, Tally
from reportgen.results.watches import ANSWER_RATE, FLAG_RATE, Reading, SignalBack, Watch
from reportgen.stats.arrays import Floats
from reportgen.stats.round_trip import round_trip

LEAST_MOVE = {FLAG_RATE: 0, ANSWER_RATE: ANSWERS_LOST, "scores": SCORES_MOVE}


class _Signal(NamedTuple):
    what: str
    hits: Floats  # by night and column
    sizes: Floats
    limits: Sequence[float] = ()  # the scores that the columns stand for
    labels: Sequence[str | None] = ()  # or the answers


def with_signal_back(watch: Watch, timeline: Timeline) -> Watch:
    """Look in the group that fell, if one stands out. If the rest fell too, look in the whole first."""
    fell, usual = watch.evidence, watch.reference or watch.baseline
    if not (fell and usual and timeline.tonight) or watch.back:
        return watch
    groups: list[Group | None] = [None]
    if isinstance(place := place_of_drop(watch), SingledOut):
        group = Group(column=place.group.column, value=place.group.value)
        groups = [None, group] if place.rest.shown else [group]
    found = (signal_back(timeline, usual, fell, timeline.night, own) for own in groups)
    return watch.model_copy(update={"flags_back": next(filter(None, found), None)})


def signal_back(
    timeline: Timeline, usual: Reading, fell: Reading, until: date, group: Group | None
) -> SignalBack | None:
    """Of the signals that have come back by `until`, give the one that had moved furthest."""
    before = [tally for tally in timeline.tallies if usual.first <= tally.date <= usual.last]
    tallies = before + [tally for tally in timeline.tallies if fell.first <= tally.date <= until]
    stop = len(before) + sum(tally.date <= fell.last for tally in tallies[len(before) :])
    found = [
        SignalBack(
            what=what,
            below=limits[trip.column] if limits else None,
            label=labels[trip.column] if labels else None,
            slice=group,
            usual=trip.usual,
            during=trip.away,
            now=trip.back,
            first=tallies[trip.first].date,
            is_sharp=trip.is_sharp,
        )
        for what, hits, sizes, limits, labels in _signals(tallies, group)
        if (trip := round_trip(hits, sizes, len(before), stop))
        if abs(trip.away - trip.usual) > LEAST_MOVE[what]
    ]
    return max(found, key=lambda own: abs(own.during - own.usual), default=None)


def _signals(tallies: Sequence[Tally], group: Group | None) -> Iterator[_Signal]:
    def answers(tally: Tally) -> Mapping[int, int]:
        if not (own := tally.outputs):
            return {}
        return own.groups.get(group.column, {}).get(group.value, {}) if group else own.answers

    given, classes = [answers(tally) for tally in tallies], Classes(tallies)
    cases = np.array([sum(own.values()) for own in given], float)
    answered = cases - [own.get(EMPTY, 0) + own.get(ABSTAINED, 0) for own in given]
    yield _Signal(FLAG_RATE, classes.counts(given)[:, 1:], answered, labels=classes.labels[1:])
    yield _Signal(ANSWER_RATE, answered[:, None], cases)
    limits, under = cumulative_scores(tallies, group)
    yield _Signal("scores", under, under[:, -1], limits=limits)
