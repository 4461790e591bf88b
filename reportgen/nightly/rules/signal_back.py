"""A sign of a repair that needs no labels: the answers or the scores moved with a fall, and are back."""

from collections.abc import Iterator, Sequence
from datetime import date

import numpy as np

from reportgen.judge import SingledOut, place_of_drop
from reportgen.nightly.rules.score_shifts import SCORES_MOVE, cumulative_scores
from reportgen.nightly.rules.shifts import ANSWERS_LOST
from reportgen.nightly.rules.timeline import Timeline
from reportgen.results.judgements import Group
from reportgen.results.tallies import ABSTAINED, EMPTY, Tally
from reportgen.results.watches import ANSWER_RATE, FLAG_RATE, Reading, SignalBack, Watch
from reportgen.stats.arrays import Floats
from reportgen.stats.round_trip import round_trip

LEAST_MOVE = {FLAG_RATE: 0, ANSWER_RATE: ANSWERS_LOST, "scores": SCORES_MOVE}


def with_signal_back(watch: Watch, timeline: Timeline) -> Watch:
    """Look in the group that fell, if one stands out."""
    fell, usual = watch.evidence, watch.reference or watch.baseline
    if not (fell and usual and timeline.tonight) or watch.back:
        return watch
    place = place_of_drop(watch)
    group = (
        Group(column=place.group.column, value=place.group.value) if isinstance(place, SingledOut) else None
    )
    return watch.model_copy(update={"flags_back": signal_back(timeline, usual, fell, timeline.night, group)})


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
            below=limits[trip.column],
            slice=group,
            usual=trip.usual,
            during=trip.away,
            now=trip.back,
            first=tallies[trip.first].date,
            is_sharp=trip.is_sharp,
        )
        for what, limits, hits, sizes in _signals(tallies, group)
        if (trip := round_trip(hits, sizes, len(before), stop))
        if abs(trip.away - trip.usual) > LEAST_MOVE[what]
    ]
    return max(found, key=lambda own: abs(own.during - own.usual), default=None)


def _signals(
    tallies: Sequence[Tally], group: Group | None
) -> Iterator[tuple[str, Sequence[float | None], Floats, Floats]]:
    """Give each signal's name, the scores that its columns stand for, and its hits and cases by night."""

    def counts(tally: Tally) -> tuple[int, int, int]:
        if not (own := tally.outputs):
            return 0, 0, 0
        given = own.groups.get(group.column, {}).get(group.value, {}) if group else own.answers
        cases = sum(given.values())
        return given.get(1, 0), cases - given.get(EMPTY, 0) - given.get(ABSTAINED, 0), cases

    flagged, answered, cases = np.array([counts(tally) for tally in tallies], float).T
    if tallies[-1].binary:
        yield FLAG_RATE, [None], flagged[:, None], answered
    yield ANSWER_RATE, [None], answered[:, None], cases
    limits, under = cumulative_scores(tallies, group)
    yield "scores", limits, under, under[:, -1]
