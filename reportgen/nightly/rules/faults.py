"""The nights on which the model is known to have been broken, which never count as usual."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import compress
from typing import NamedTuple

import numpy as np

from reportgen.results.tallies import Tally
from reportgen.stats.arrays import Ints
from reportgen.stats.weekdays import NIGHTS, WEEK, WEEKS_BEFORE


class Fault(NamedTuple):
    first: date
    stop: date | None  # the first night after it, if it is over
    is_of_group: bool = False


@dataclass(frozen=True)
class Faults:
    nights: frozenset[date] = frozenset()
    over: frozenset[date] = frozenset()  # those of them that no lasting fault takes in
    repaired: date | None = None  # the end of the latest fault that is over

    @classmethod
    def of(cls, faults: Iterable[Fault], night: date) -> "Faults":
        """A group's fall asks for no new baseline, so one that lasts for months is taken as accepted."""
        kept = [f for f in faults if f.stop or not f.is_of_group or (night - f.first).days < NIGHTS]
        spans = ((own.first, own.stop or night + timedelta(1)) for own in kept)
        nights = frozenset(first + timedelta(n) for first, stop in spans for n in range((stop - first).days))
        lasting = min((own.first for own in kept if not own.stop), default=date.max)
        over = frozenset(day for day in nights if day < lasting)
        return cls(nights, over, max(filter(None, (own.stop for own in kept)), default=None))

    def comparable(self, tallies: list[Tally], night: date) -> tuple[list[int], Ints]:
        """Choose the week's nights since any repair, and the sound ones of earlier weeks, with their ages.

        Weeks that were broken throughout add no age, so that a long fault does not erase what was usual.
        """
        ago = np.array([(night - tally.date).days for tally in tallies])
        is_sound = np.array([tally.date not in self.nights for tally in tallies])
        is_since = np.array([tally.date >= (self.repaired or date.min) for tally in tallies])
        weeks, is_kept = ago // WEEK, np.where(ago < WEEK, is_since, is_sound)
        lost = np.searchsorted(np.setdiff1d(weeks, weeks[is_kept]), weeks)
        is_kept &= weeks - lost <= WEEKS_BEFORE
        return list(compress(range(len(tallies)), is_kept)), (ago - WEEK * lost)[is_kept]
