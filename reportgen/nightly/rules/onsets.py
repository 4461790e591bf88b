"""The night on which a check's latest fall began."""

from collections.abc import Sequence
from datetime import date, timedelta
from typing import Protocol

import numpy as np

from reportgen.nightly.rules.checks import Check
from reportgen.results.tallies import Change
from reportgen.results.watches import Onset
from reportgen.stats.change_point import BEGAN_WELL, Comparison, Scan


class Scanned(Protocol):
    check: Check
    scan: Scan
    days: list[date]


def shared_onset(one: Scanned, groups: Sequence[Scanned], peers: Sequence[Scanned]) -> Onset:
    """Checks that may have fallen on the same night take the date of the one that is surest of it."""
    own = _dated_by_group(one, groups)
    onsets = [*(_dated_by_group(peer, groups) for peer in peers if falls_with(one, peer)), own]
    fitting = (other for other in onsets if own.earliest <= other.likeliest <= own.latest)
    best = min(fitting, key=lambda other: other.latest - other.earliest)
    earliest, latest = min(own.likeliest, best.earliest), max(own.likeliest, best.latest)
    return Onset(
        likeliest=best.likeliest, earliest=max(own.earliest, earliest), latest=min(own.latest, latest)
    )


def from_release(onset: Onset, changes: Sequence[Change]) -> Onset:
    """A version released late in a day counts from the next night, but its fall began with its release."""
    eve = onset.likeliest - timedelta(1)
    if not any((own.date, own.arrived) == (onset.likeliest, eve) for own in changes):
        return onset
    return Onset(likeliest=eve, earliest=min(eve, onset.earliest), latest=onset.latest)


def _dated_by_group(one: Scanned, groups: Sequence[Scanned]) -> Onset:
    """Take the dates of the only group that fell, if they narrow the range: the others only blur it."""
    onset = _onset(one)
    parts = (own for own in groups if own.check.of.key[:2] == one.check.of.key)
    found = [_onset(own) for own in parts if falls_with(one, own)]
    is_within = len(found) == 1 and onset.earliest <= found[0].earliest <= found[0].latest <= onset.latest
    return found[0] if is_within else onset


def _onset(one: Scanned) -> Onset:
    """A fall may have begun on any night since the last one that added to the check.

    A change within that range dates it, unless the nights before the change had already fallen.
    """
    rise = one.scan.rises[-1]
    days, (earliest, latest), versions = one.days, rise.onset, one.check.series.versions
    first = rise.shown_by.first
    changed = int(np.searchsorted(versions, versions[first - 1], "right"))
    if first < changed <= latest and not had_fallen(one, rise.shown_by, changed):
        first = changed
    return Onset(likeliest=days[first], earliest=days[earliest - 1] + timedelta(1), latest=days[latest])


def falls_with(one: Scanned, other: Scanned) -> bool:
    """Say whether the other's latest fall outlasts the start of this one's, so that it may date it."""
    if not other.scan.rises:
        return False
    ended = other.scan.rises[-1].ended
    return ended is None or other.days[ended] > one.days[one.scan.rises[-1].shown_by.last]


def had_fallen(one: Scanned, shown_by: Comparison, stop: int) -> bool:
    """Say whether the nights before `stop` had fallen, and do not merely lie in the window."""
    first = shown_by.first
    return first < stop and (
        shown_by.last < stop or one.scan.excess(first, stop, shown_by.reference) > BEGAN_WELL
    )
