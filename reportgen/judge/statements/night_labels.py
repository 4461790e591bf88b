"""What labels that are late or missing mean for a night's status."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

from reportgen.judge.statements import Statement
from reportgen.results.nights import Monitoring

STALLED_AFTER_NIGHTS = 7
NOTABLE_PENDING = 0.05


@dataclass(frozen=True)
class LabelsStalled(Statement):
    some_arrived: bool  # on a night since the latest that was assessed


class LabelsPending(Statement):
    """The night is assessed, though some of its labels are still to come."""


@dataclass(frozen=True)
class NightsLeftOut(Statement):
    nights: list[date]


class FewerLabels(Statement):
    """The week is assessed on a far smaller share of its cases than the baseline."""


class PartlyLabelled(Statement):
    """Enough of the week is pending that the order in which labels come could move its figures."""


def stalled_labels(nightly: Monitoring) -> LabelsStalled | None:
    before_the_first = (nightly.volumes[0].date if nightly.volumes else nightly.night) - timedelta(1)
    since = nightly.latest_labels or before_the_first
    if nightly.latest_rows is None or (nightly.latest_rows - since).days < STALLED_AFTER_NIGHTS:
        return None
    return LabelsStalled(any(volume.labelled and volume.date > since for volume in nightly.volumes))


def label_notes(nightly: Monitoring, has_labels: bool, has_shifted: bool) -> Iterator[Statement]:
    if nightly.pending and (has_labels or nightly.open) and not nightly.held_tonight:
        yield LabelsPending()
    waiting = [held.date for held in nightly.held if held.date != nightly.night]
    if waiting and not stalled_labels(nightly):
        yield NightsLeftOut(waiting)
    week = nightly.windows.get(7)
    is_partial = week and week.n and week.pending > NOTABLE_PENDING * (week.n + week.pending)
    if nightly.has_fewer_labels:
        yield FewerLabels()
    elif is_partial and (nightly.open or has_shifted):
        yield PartlyLabelled()
