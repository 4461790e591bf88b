"""What the model's outputs show before any label has come."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta

from reportgen.judge.statements import Statement
from reportgen.judge.statements.night_alert import fallen_in_order
from reportgen.judge.statements.night_checks import Inherited, SingledOut, inherited_by, place_of_drop
from reportgen.results.document import Results
from reportgen.results.nights import Monitoring, Shift
from reportgen.results.tallies import Change
from reportgen.results.watches import FLAG_RATE, Watch

MOST_GROUPS = 2
USUAL_AFTER = timedelta(28)  # by when a lasting shift is no longer one


class Collapsed(Statement):
    """One answer has taken over from the others, or many cases get none. That is an alert."""

    watches: list[Watch]
    inherited: list[Inherited | None]  # by watch
    fallen: Sequence[Watch] = ()  # the heading names these too, or one incident would read as two


class OutputsShifted(Statement):
    """The answers, the scores or the volume have moved, which does not show that the model is worse."""

    shifts: list[Shift]
    after: Change | None  # a new model or version, if the usual figures are from before it
    other_groups: int = 0  # that have shifted too, and are not named


def output_news(results: Results, nightly: Monitoring) -> Iterator[Statement]:
    """Leave out a shift that an alert already tells of, or that the night's labels explain."""
    collapsed = [watch for watch in nightly.output_watches if watch.is_open]
    if still := [watch for watch in collapsed if not watch.back]:
        yield Collapsed(still, [inherited_by(watch, nightly) for watch in still], fallen_in_order(nightly))
    told = {watch.metric for watch in collapsed}
    in_groups = [] if any(watch.metric == FLAG_RATE for watch in still) else _in_groups(nightly)
    has_new_mix = nightly.mix_has_moved or any(own.code == "prevalence-shift" for own in results.findings)
    if FLAG_RATE in told or (has_new_mix and nightly.is_measured):
        told |= {FLAG_RATE, "scores"}
    elif nightly.still_fallen:
        told.add("scores")  # the flag rate is the plainer clue to the cause
    whole = [own for own in nightly.shifts if not own.slice and own.what not in told]
    if shifts := in_groups[:MOST_GROUPS] + whole:
        change = nightly.change_since(max(nightly.night - USUAL_AFTER, _baseline_began(nightly)))
        is_release = change and change.what in ("model", "version")
        is_of_model = any(shift.what != "volume" for shift in shifts)
        yield OutputsShifted(
            shifts, change if is_release and is_of_model else None, len(in_groups[MOST_GROUPS:])
        )


def _baseline_began(nightly: Monitoring) -> date:
    """What is usual rests on no earlier night."""
    day = nightly.baseline_from
    return day if day and day <= nightly.night else date.min


def _in_groups(nightly: Monitoring) -> list[Shift]:
    """Give each group once: first those whose flag rate has collapsed, and the furthest move first."""
    found = [own for own in nightly.shifts if own.slice]
    stopped = [own.slice for own in found if own.what == FLAG_RATE]
    found = [own for own in found if own.what == FLAG_RATE or own.slice not in stopped]
    fallen = [group.column for fall in nightly.group_falls for group in fall.fallen if not group.back]
    if nightly.still_fallen or fallen:
        # A fall shows through in the scores of any group that shares its cases, and would read as two faults.
        places = map(place_of_drop, nightly.still_fallen)
        columns = {*fallen, *(own.group.column for own in places if isinstance(own, SingledOut))}
        found = [own for own in found if own.what == FLAG_RATE or (own.slice and own.slice.column in columns)]
    return sorted(found, key=lambda own: (own.what != FLAG_RATE, -abs(own.now - own.usual)))
