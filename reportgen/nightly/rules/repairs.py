"""What dates the repair of a check's latest fall, besides its own labels."""

from collections.abc import Sequence
from datetime import date
from itertools import compress

from reportgen.judge import SingledOut, place_of_drop
from reportgen.nightly.rules.check_scan import CheckScan
from reportgen.nightly.rules.group_falls import by_group
from reportgen.nightly.rules.onsets import falls_with
from reportgen.nightly.rules.signal_back import signal_back
from reportgen.results.judgements import Group
from reportgen.results.watches import ByGroup


def date_repairs(wholes: Sequence[CheckScan], groups: Sequence[CheckScan]) -> None:
    """Give each scan its sign of a repair, and the night from which that or its group's labels show one."""
    for own in groups:
        _look_for_sign(own, [own.check.of.slice])
    places = [(own, _place(own)) for own in wholes if own.scan.rises]
    for own, place in places:
        # A group that stands out in one check also bears on the others, of which ROC AUC has no groups.
        suspects = [_group(found) for other, found in places if found and falls_with(own, other)]
        if not place:
            _look_for_sign(own, [None], suspects)
        elif place.rest.shown:
            _look_for_sign(own, [None, _group(place)], suspects)
        else:
            _look_for_sign(own, [_group(place)], suspects)
            key = (*own.check.of.key, place.group.column, place.group.value)
            parts = (part for part in groups if part.check.of.key == key and falls_with(own, part))
            own.mended = own.mended or next(map(_still_repaired, parts), None)


def _group(place: SingledOut) -> Group:
    return Group(column=place.group.column, value=place.group.value)


def _place(one: CheckScan) -> SingledOut | None:
    """Find the group that stands out in the fall so far or, as a repair blurs that, in its first nights."""
    check, rise = one.check, one.scan.rises[-1]
    if not check.of.needs_labels or check.reading(rise.shown_by.reference).hits is None:
        return None
    for stop in (rise.ended, rise.shown_by.last + 1):
        span = slice(rise.shown_by.first, stop)
        groups = by_group(check.of, one.reference(), list(compress(check.tallies[span], check.is_fair[span])))
        if isinstance(place := place_of_drop(ByGroup(metric=check.of.metric, groups=groups)), SingledOut):
            return place
    return None


def _look_for_sign(one: CheckScan, places: Sequence[Group | None], suspects: Sequence[Group] = ()) -> None:
    check, rise, timeline = one.check, one.scan.rises[-1], one.timeline
    shown_by, until = rise.shown_by, [*one.days, timeline.night][rise.ended or -1]
    usual, fell = one.usual_nights(), check.reading(range(shown_by.first, shown_by.last + 1))
    one.sign = signal_back(timeline, usual, fell, until, places, check.of.label, suspects)
    one.mended = one.sign.first if one.sign else None


def _still_repaired(part: CheckScan) -> date | None:
    told = part.told
    day = told.repaired()
    return (
        day
        if day and not told.scan.has_relapsed(told.scan.rises[-1].shown_by, told.days.index(day))
        else None
    )
