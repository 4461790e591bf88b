"""A sign of a repair that needs no labels: the flag rate moved with a fall, and has moved back."""

from collections.abc import Sequence

from reportgen.judge import SingledOut, place_of_drop
from reportgen.nightly.rules.timeline import Timeline
from reportgen.results.judgements import Group
from reportgen.results.nights import FlagsBack, Watch
from reportgen.results.tallies import Tally
from reportgen.stats.spread import Counts, spread_p

BY_CHANCE = 0.01  # low, since each night of an alert is another look
STILL_MOVED = 0.25  # of the move


def with_flags_back(watch: Watch, timeline: Timeline) -> Watch:
    """Compare this night with the fall's and the usual ones, in the group that fell if one stands out."""
    fell, usual, tonight = watch.evidence, watch.reference or watch.baseline, timeline.tonight
    if not (fell and usual and tonight and tonight.binary) or watch.back:
        return watch
    place = place_of_drop(watch)
    group = (
        Group(column=place.group.column, value=place.group.value) if isinstance(place, SingledOut) else None
    )
    earlier = timeline.tallies[:-1]
    runs = [_flags([t for t in earlier if own.first <= t.date <= own.last], group) for own in (usual, fell)]
    before, during, now = *runs, _flags([tonight], group)
    if not (before and during and now):
        return watch
    was, moved, latest = (sum(k for k, _ in run) / sum(n for _, n in run) for run in (before, during, now))
    is_back = abs(latest - was) <= STILL_MOVED * abs(moved - was)
    if not is_back or max(spread_p(before, during), spread_p(during, now)) > BY_CHANCE:
        return watch
    return watch.model_copy(
        update={"flags_back": FlagsBack(slice=group, usual=was, during=moved, now=latest)}
    )


def _flags(tallies: Sequence[Tally], group: Group | None) -> list[Counts]:
    given = (
        own.groups.get(group.column, {}).get(group.value, {}) if group else own.answers
        for tally in tallies
        if (own := tally.outputs)
    )
    return [(own.get(1, 0), size) for own in given if (size := own.get(0, 0) + own.get(1, 0))]
