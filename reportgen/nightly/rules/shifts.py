"""Changes that need no labels to see, and that raise no alert, since the cases may be what changed."""

from collections.abc import Iterator
from datetime import date

import numpy as np

from reportgen.nightly.rules.checks import has_moved, output_counts
from reportgen.nightly.rules.faults import Faults
from reportgen.nightly.rules.group_flags import flag_collapses
from reportgen.nightly.rules.part_days import MOST_OF_A_DAY, is_handover
from reportgen.nightly.rules.score_shifts import score_shifts
from reportgen.nightly.rules.timeline import Timeline
from reportgen.results.nights import Shift
from reportgen.results.tallies import Tally
from reportgen.results.watches import ANSWER_RATE, FLAG_RATE
from reportgen.stats.weekdays import NIGHTS, Departure, count_departure, lasting_departure

VOLUME_RATIO = 1.5
ANSWERS_LOST = 0.02
NO_FAULTS = Faults()


def shifts(timeline: Timeline, has_other_mix: bool = False, faults: Faults = NO_FAULTS) -> list[Shift]:
    """Find a version's shifts. If its cases are likely to be unusual, the whole night must show them too."""
    found = list(_shifts(timeline, faults))
    if not (found and timeline.whole):
        return found
    in_whole = {_kind(shift) for shift in _shifts(timeline.whole, faults)}
    if has_other_mix or is_handover(timeline, timeline.whole):
        return [shift for shift in found if _kind(shift) in in_whole]
    share = timeline.tallies[-1].rows / timeline.whole.tallies[-1].rows
    caveat = {"version_share": share} if share < MOST_OF_A_DAY else {}
    return [shift if _kind(shift) in in_whole else shift.model_copy(update=caveat) for shift in found]


def _kind(shift: Shift) -> tuple[object, ...]:
    return shift.what, shift.label, shift.slice, shift.has_risen


def _shifts(timeline: Timeline, faults: Faults) -> Iterator[Shift]:
    """Compare the night, and its week, with the same weekdays before. A change that lasts becomes usual."""
    night, answers = timeline.night, timeline.answers
    if not timeline.tonight:
        return
    # A new threshold is meant to move the flag rate.
    cuts = (change.date for change in timeline.changes if change.what == "threshold")
    first = max([timeline.start, *cuts])
    since = [tally for tally in timeline.tallies if tally.date >= first]
    recent = [tally for tally in since if (night - tally.date).days < NIGHTS]
    yield from _volume_shift(recent, night)

    places, ago = faults.comparable(since, night)
    at = np.array(places) + len(timeline.tallies) - len(since)
    tallies = [since[place] for place in places]

    def began(found: Departure) -> date:
        return tallies[int(np.argmax(ago < found.nights))].date

    def shift(what: str, found: Departure, **more: object) -> Shift:
        facts = {"what": what, "first": began(found), "now": found.now, "usual": found.usual}
        return Shift.model_validate(facts | more)

    answered, cases = output_counts(timeline, ANSWER_RATE, None)[at].T
    if found := lasting_departure(ago, answered[:, None], cases, lambda now, was: was - now > ANSWERS_LOST):
        yield shift(ANSWER_RATE, found)

    in_groups, unplaced = flag_collapses(_without_repaired(since, faults), faults.nights)
    yield from in_groups

    given = answers.certain[at]
    if found := lasting_departure(ago, given[:, 1:], given.sum(1), has_moved):
        yield shift(FLAG_RATE, found, label=answers.classes.labels[found.column + 1])
    elif unplaced:
        yield unplaced

    for found, below, group in score_shifts(tallies, ago):
        yield shift("scores", found, below=below, slice=group)


def _volume_shift(tallies: list[Tally], night: date) -> Iterator[Shift]:
    """Traffic that only moves between versions or models, or that a shadow repeats, is no change."""
    ago = np.array([(night - tally.date).days for tally in tallies])
    own, beside = np.array([(tally.rows, tally.beside) for tally in tallies], float).T
    if count_departure(ago, own, VOLUME_RATIO) and (
        found := count_departure(ago, own + beside, VOLUME_RATIO)
    ):
        first = tallies[int(np.argmax(ago < found.nights))].date
        yield Shift(what="volume", first=first, now=found.now, usual=found.usual)


def _without_repaired(tallies: list[Tally], faults: Faults) -> list[Tally]:
    """A collapse is dated by its own nights, so those of a fault that lasts must stay."""
    return [tally for tally in tallies if tally.date not in faults.over][-NIGHTS:]
