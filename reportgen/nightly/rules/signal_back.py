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
from reportgen.results.tallies import ABSTAINED, EMPTY, Cell, Tally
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


def with_signals_back(watches: Sequence[Watch], timeline: Timeline) -> list[Watch]:
    """A group that stands out in one check also bears on the others, of which ROC AUC has no groups."""
    places = [own.group for own in map(place_of_drop, watches) if isinstance(own, SingledOut)]
    suspects = [Group(column=own.column, value=own.value) for own in places]
    return [_with_signal_back(watch, timeline, suspects) for watch in watches]


def _with_signal_back(watch: Watch, timeline: Timeline, suspects: Sequence[Group]) -> Watch:
    """Look in the group that fell, if one stands out. If the rest fell too, look in the whole first."""
    fell, usual = watch.evidence, watch.reference or watch.baseline
    if not (fell and usual and timeline.tonight) or watch.back:
        return watch
    groups: list[Group | None] = [None]
    if isinstance(place := place_of_drop(watch), SingledOut):
        group = Group(column=place.group.column, value=place.group.value)
        groups = [None, group] if place.rest.shown else [group]
    found = (signal_back(timeline, usual, fell, timeline.night, own, watch.label, suspects) for own in groups)
    return watch.model_copy(update={"flags_back": next(filter(None, found), None)})


def signal_back(
    timeline: Timeline,
    usual: Reading,
    fell: Reading,
    until: date,
    group: Group | None,
    label: str | None,
    suspects: Sequence[Group] = (),
) -> SignalBack | None:
    """Of the signals that have come back by `until`, give the one that had moved furthest.

    It is back only after the nights that any signal or the labels, here or in `suspects`, put in the fall.
    """
    before = [tally for tally in timeline.tallies if usual.first <= tally.date <= usual.last]
    tallies = before + [tally for tally in timeline.tallies if fell.first <= tally.date <= until]
    stop = len(before) + sum(tally.date <= fell.last for tally in tallies[len(before) :])
    signals = list(_signals(tallies, group))
    others = [own for place, own in enumerate(suspects) if own not in (group, *suspects[:place])]
    witnesses = [own[1:3] for own in (*signals, *(s for own in others for s in _signals(tallies, own)))]
    witnesses += [found for own in (group, *others) for found in _recalls(timeline, tallies, own, label)]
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
        for what, hits, sizes, limits, labels in signals
        if (trip := round_trip(hits, sizes, len(before), stop, witnesses))
        if abs(trip.away - trip.usual) > LEAST_MOVE[what]
    ]
    return max(found, key=lambda own: abs(own.during - own.usual), default=None)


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
    yield _Signal(FLAG_RATE, classes.counts(given)[:, 1:], answered, labels=classes.labels[1:])
    yield _Signal(ANSWER_RATE, answered[:, None], cases)
    limits, under = cumulative_scores(tallies, group)
    yield _Signal("scores", under, under[:, -1], limits=limits)
