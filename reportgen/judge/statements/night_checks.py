"""What is concluded about each nightly check, and about the groups in which it has fallen."""

import math
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import takewhile
from operator import mul
from typing import Literal, NamedTuple

from reportgen.judge.findings.size import FEW_CASES
from reportgen.judge.statements import Statement
from reportgen.judge.statements.night_labels import partly_checked_to, stalled_labels, unevenly_labelled
from reportgen.results.judgements import Group
from reportgen.results.nights import Monitoring, Shift
from reportgen.results.tallies import Change
from reportgen.results.watches import ByGroup, GroupDrop, GroupFall, OfCheck, Reading, Watch
from reportgen.stats.normal import critical

SINGLED_OUT_BY_CHANCE = 0.01  # low, since each night of an alert is another look
State = Literal[
    "alert",
    "not_started",
    "blind",
    "not_assessed",
    "ended",
    "in_doubt",
    "looks_low",
    "group_fell",
    "shifted",
    "clear",
]


class CheckState(Statement):
    watch: Watch
    state: State
    since: Reading | None = None  # given in place of the week, with its nights
    as_of: date | None = None  # the latest night checked, while this one awaits its labels


class SingledOut(Statement):
    """One group is shown to have fallen more than the rest of its column, and than each other that fell."""

    watch: ByGroup
    group: GroupDrop
    rest: GroupDrop


class NoGroupSingledOut(Statement):
    all_fell: bool


class Inherited(Statement):
    """A fall began before the latest change, which is therefore not its cause."""

    check: OfCheck
    change: Change
    earlier: Reading | None  # None if the figures given are themselves from before the change
    is_return: bool  # to a version that has scored before


class Back(NamedTuple):
    """A check that fell is near its usual level again, on too few cases to confirm it."""

    check: OfCheck
    now: Reading
    usual: float
    fell_to: float
    fell: Reading | GroupFall  # those nights
    is_alike: bool = False  # all its nights are those of the first check


class Recovering(Statement):
    """Alerts that are still open, though their latest nights are back."""

    checks: list[Back]
    unlabelled: int = 0  # the latest nights with no label at all, if that is unusual and not told as overdue
    group: SingledOut | None = None  # where a check fell most

    @property
    def is_tentative(self) -> bool:
        """So few cases can look sound by chance while the fault lasts."""
        return all(own.now.size < FEW_CASES for own in self.checks)


class GroupsRecovering(Recovering):
    """The same of groups that raise no alert."""


def recovering(nightly: Monitoring) -> Iterator[Recovering]:
    # Once another check has fallen anew, figures that start before that no longer speak for the model.
    anew = max((own.evidence.first for own in nightly.still_fallen if own.evidence), default=date.min)
    back = [own for own in nightly.open if own.back and own.back.first >= anew and not own.slice]
    whole = [
        Back(
            watch,
            watch.back,
            usual.value,
            low.value,
            low,
            watch is not back[0] and back[0].shares_nights(watch),
        )
        for watch in back
        if watch.back and (low := watch.evidence) and (usual := watch.reference or watch.baseline)
    ]
    groups = [
        Back(
            OfCheck(metric=fall.metric, label=fall.label, slice=Group(column=own.column, value=own.value)),
            own.back,
            own.before[0] / own.before[1],
            own.rate,
            fall,
        )
        for fall in nightly.group_falls
        for own in fall.fallen[:1]
        if own.back
    ]
    if whole or groups:
        kind = Recovering if whole or nightly.alerts_on_groups else GroupsRecovering
        run = sum(1 for _ in takewhile(lambda own: not own.labelled, reversed(nightly.volumes)))
        wait = nightly.label_wait
        is_unusual = run > 1 and (not wait.usual if wait else stalled_labels(nightly))
        places = (own for own in map(place_of_drop, back) if isinstance(own, SingledOut))
        yield kind(whole or groups, run if is_unusual else 0, next(places, None))


def inherited(nightly: Monitoring, check: OfCheck, earlier: Reading | None, last: date) -> Inherited | None:
    """`last` is the latest night of the figures that are given."""
    is_later = nightly.change_since(last) is not None
    if not (is_later or earlier):
        return None
    change = nightly.changes[-1]
    is_return = any(
        own.what == change.what == "version" and own.before == change.after for own in nightly.changes
    )
    return Inherited(check, change, None if is_later else earlier, is_return)


def inherited_by(watch: Watch, nightly: Monitoring) -> Inherited | None:
    return inherited(nightly, watch, watch.earlier, watch.evidence.last) if watch.evidence else None


def check_states(nightly: Monitoring) -> list[CheckState]:
    """Return the state of each check, with those in alert first."""
    # Each common answer of a multiclass task has a check, which is of interest only once it has alerted.
    outputs = [watch for watch in nightly.output_watches if watch.label is None or watch.episodes]
    watches = sorted([*nightly.watches, *outputs], key=lambda watch: not watch.is_open)
    return [
        CheckState(own, _state(own, nightly), _lately(own, nightly), _as_of(own, nightly)) for own in watches
    ]


def _as_of(watch: Watch, nightly: Monitoring) -> date | None:
    week = nightly.windows.get(7)
    is_awaited = watch.needs_labels and nightly.labels_lag and nightly.pending and not nightly.is_measured
    if not (is_awaited and watch.assessed):
        return None
    if not week:
        return watch.assessed if watch.assessed >= (partly_checked_to(nightly) or date.max) else None
    return min(watch.assessed, week.last) if watch.assessed >= week.first else None


def _lately(watch: Watch, nightly: Monitoring) -> Reading | None:
    """Give the nights that the check's state is about, where those are not the week's."""
    week = nightly.windows.get(7)
    week_from = week.first if week else nightly.night - timedelta(6)
    if watch.back:
        return watch.back if watch.back.first > week_from else None
    if watch.is_open:
        return watch.evidence
    if shift := _shift(watch, nightly):
        return Reading(first=shift.first, last=nightly.night, value=shift.now, hits=None, size=0)
    if not watch.needs_labels:
        return watch.week if watch.week and watch.week.first != week_from else None
    return watch.week if watch.ended and watch.ended > week_from else None


def _shift(watch: Watch, nightly: Monitoring, *, in_group: bool = False) -> Shift | None:
    own = (shift for shift in nightly.shifts if (shift.what, shift.label) == watch.key)
    return next((shift for shift in own if bool(shift.slice) == in_group), None)


def _state(watch: Watch, nightly: Monitoring) -> State:
    if watch.is_open:
        return "alert"
    if nightly.is_filling if watch.needs_labels else watch.assessed is None:
        return "not_started"
    if watch.needs_labels and not watch.can_alert:
        return "blind"
    if watch.doubt:
        return "in_doubt"
    if any(fall.key == watch.key for fall in nightly.group_falls) and not looks_low(watch, nightly):
        return "group_fell"
    if watch.ended == nightly.night:
        return "ended"
    if watch.assessed != nightly.night and not (looks_low(watch, nightly) or _as_of(watch, nightly)):
        return "not_assessed"
    if _shift(watch, nightly):
        return "shifted"
    if _shift(watch, nightly, in_group=True):
        return "group_fell"
    is_worse = watch.label is None and watch.metric in worse_this_week(nightly)
    return "looks_low" if is_worse or looks_low(watch, nightly) else "clear"


def worse_this_week(nightly: Monitoring) -> list[str]:
    """Name the metrics that are worse than in the baseline, unless something else tells or explains it."""
    week = nightly.windows.get(7) or nightly.stretch
    if not week or (week.nights == 1 and week.pending) or nightly.group_falls or unevenly_labelled(nightly):
        return []
    if any(looks_low(watch, nightly) for watch in nightly.watches):
        return []
    swings = {watch.metric for watch in nightly.watches if watch.is_usual_swing and watch.label is None}
    return [name for name in nightly.worse_this_week if name not in swings]


def looks_low(watch: Watch, nightly: Monitoring) -> bool:
    """Say whether a sharp fall is suspected, or a week with no alert is shown to be beyond the margin."""
    if watch.suspected:
        return True
    week = nightly.windows.get(7)
    if not (week and watch.baseline and watch.needs_labels) or watch.alerted_after(week.first):
        return False
    if nightly.fresh_from or watch.is_usual_swing or watch in unevenly_labelled(nightly):
        return False
    upper = week.estimate(watch).high
    return upper is not None and upper < watch.baseline.value - nightly.margin


def place_of_drop(watch: ByGroup) -> SingledOut | NoGroupSingledOut | None:
    if len(watch.groups) < 2:
        return None
    fallen, z = watch.fallen, critical(1 - 2 * SINGLED_OUT_BY_CHANCE / len(watch.groups))
    for group in fallen:
        rivals = (own for own in fallen if own.column == group.column and own is not group)
        if all(_fell_more(group, rival, z) for rival in rivals):
            rest = _rest_of_column(group, watch.groups)
            if rest and _fell_more(group, rest, z):
                return SingledOut(watch, group, rest)
    return NoGroupSingledOut(len(fallen) == len(watch.groups))


def _fell_more(group: GroupDrop, other: GroupDrop, z: float) -> bool:
    """Compare two falls by Agresti and Caffo's method, in which no share lacks spread.

    One fault costs more points where there were more hits to lose, so the share lost must be greater too.
    """
    counts = (group.before, group.now, other.before, other.now)
    shares = [(hits + 1) / (size + 2) for hits, size in counts]
    errors = [math.sqrt(p * (1 - p) / (size + 2)) for p, (_, size) in zip(shares, counts, strict=True)]
    before, now, other_before, other_now = shares
    kept, scale = other_now / other_before, before / other_before
    # Each pair has the group's share had it fallen as the other did, and that gap's slope in each share.
    alike = (before - other_before + other_now, (1, 1, 1, 1)), (before * kept, (kept, 1, scale * kept, scale))
    return all(share - now > z * math.hypot(*map(mul, slopes, errors)) for share, slopes in alike)


def _rest_of_column(group: GroupDrop, groups: list[GroupDrop]) -> GroupDrop | None:
    rest = [own for own in groups if own.column == group.column and own != group and own.before[1]]
    before = sum(own.before[0] for own in rest), sum(own.before[1] for own in rest)
    now = sum(own.now[0] for own in rest), sum(own.now[1] for own in rest)
    shown = any(own.shown for own in rest)
    return GroupDrop(column=group.column, value="", before=before, now=now, shown=shown) if rest else None
