"""Changes that need no labels to see, and that raise no alert, since the cases may be what changed."""

from collections.abc import Iterator
from datetime import date, timedelta

import numpy as np

from reportgen.nightly.rules.checks import has_moved, output_counts
from reportgen.nightly.rules.group_flags import flag_collapses
from reportgen.nightly.rules.part_days import MOST_OF_A_DAY, is_handover
from reportgen.nightly.rules.score_shifts import score_shifts
from reportgen.nightly.rules.timeline import Timeline
from reportgen.results.nights import Shift
from reportgen.results.watches import ANSWER_RATE, FLAG_RATE
from reportgen.stats.weekdays import NIGHTS, Departure, count_departure, lasting_departure

VOLUME_RATIO = 1.5
ANSWERS_LOST = 0.02


def shifts(timeline: Timeline, has_other_mix: bool = False) -> list[Shift]:
    """Find a version's shifts. If its cases are likely to be unusual, the whole night must show them too."""
    found = list(_shifts(timeline))
    if not (found and timeline.whole):
        return found
    in_whole = {_kind(shift) for shift in _shifts(timeline.whole)}
    if has_other_mix or is_handover(timeline, timeline.whole):
        return [shift for shift in found if _kind(shift) in in_whole]
    share = timeline.tallies[-1].rows / timeline.whole.tallies[-1].rows
    caveat = {"version_share": share} if share < MOST_OF_A_DAY else {}
    return [shift if _kind(shift) in in_whole else shift.model_copy(update=caveat) for shift in found]


def _kind(shift: Shift) -> tuple[object, ...]:
    return shift.what, shift.label, shift.slice, shift.has_risen


def _shifts(timeline: Timeline) -> Iterator[Shift]:
    """Compare the night, and its week, with the same weekdays before. A change that lasts becomes usual."""
    night, answers = timeline.night, timeline.answers
    if not timeline.tonight:
        return
    # A new threshold is meant to move the flag rate.
    cuts = (change.date for change in timeline.changes if change.what == "threshold")
    first = max(timeline.start, night - timedelta(NIGHTS - 1), *cuts)
    at = [place for place, tally in enumerate(timeline.tallies) if tally.date >= first]
    tallies = [timeline.tallies[place] for place in at]
    ago = np.array([(night - tally.date).days for tally in tallies])

    def began(found: Departure) -> date:
        return tallies[int(np.argmax(ago < found.nights))].date

    def shift(what: str, found: Departure, **more: object) -> Shift:
        facts = {"what": what, "first": began(found), "now": found.now, "usual": found.usual}
        return Shift.model_validate(facts | more)

    # Traffic that only moves between versions or models, or that a shadow repeats, is no change.
    own, beside = np.array([(tally.rows, tally.beside) for tally in tallies], float).T
    if count_departure(ago, own, VOLUME_RATIO) and (
        found := count_departure(ago, own + beside, VOLUME_RATIO)
    ):
        yield shift("volume", found)

    answered, cases = output_counts(timeline, ANSWER_RATE, None)[at].T
    if found := lasting_departure(ago, answered[:, None], cases, lambda now, was: was - now > ANSWERS_LOST):
        yield shift(ANSWER_RATE, found)

    in_groups, unplaced = flag_collapses(tallies)
    yield from in_groups

    given = answers.certain[at]
    if found := lasting_departure(ago, given[:, 1:], given.sum(1), has_moved):
        yield shift(FLAG_RATE, found, label=answers.classes.labels[found.column + 1])
    elif unplaced:
        yield unplaced

    for found, below, group in score_shifts(tallies, ago):
        yield shift("scores", found, below=below, slice=group)
