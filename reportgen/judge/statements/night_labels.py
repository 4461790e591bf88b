"""What labels that are late or missing mean for a night's status."""

from collections.abc import Iterator
from datetime import date, timedelta

from reportgen.judge.statements import Statement
from reportgen.results.nights import GroupWait, LabelWait, Monitoring
from reportgen.results.watches import Watch

STALLED_AFTER_NIGHTS = 7
READS_DIFFERENTLY = 0.02


class LabelsStalled(Statement):
    some_arrived: bool  # on a night since the latest that was assessed


class LabelsOverdue(Statement):
    wait: LabelWait


class GroupsUnlabelled(Statement):
    waits: list[GroupWait]  # the longest first


class GroupsStalled(GroupsUnlabelled):
    """The first has gone a week without labels."""


class LabelsPending(Statement):
    """The night is assessed, though some of its labels are still to come."""


class NightsLeftOut(Statement):
    nights: list[date]
    has_exceptions: bool = False  # a check's figure may count some of them, and then says so


class FewerLabels(Statement):
    """The week is assessed on a far smaller share of its cases than the baseline."""


class InDoubt(Statement):
    """Only one of the plain and the weighted readings shows that these checks have fallen."""

    watches: list[Watch]


class UnevenLabels(Statement):
    """Labels are shown to favour some answer, and weighting for that changes this check's latest figure."""

    watch: Watch


def unevenly_labelled(nightly: Monitoring) -> list[Watch]:
    return [
        watch
        for watch in nightly.watches
        if (week := watch.week) and week.weighted is not None
        if abs(week.weighted - week.value) > READS_DIFFERENTLY
    ]


def overdue_labels(nightly: Monitoring) -> LabelsOverdue | None:
    wait = nightly.label_wait
    return LabelsOverdue(wait) if wait and wait.is_overdue else None


def partly_checked_to(nightly: Monitoring) -> date | None:
    """Give the latest night checked, if the week's labels are all uneven, or are all awaited as usual."""
    days = [watch.assessed or date.min for watch in nightly.watches if watch.metric != "roc_auc"]
    wait = nightly.label_wait
    until = wait.first if wait and wait.fills_week_as_usual(nightly.night) else nightly.night
    is_recent = bool(days) and (until - min(days)).days < 7
    return min(days) if is_recent and 7 not in nightly.windows and 28 in nightly.windows else None


def stalled_labels(nightly: Monitoring) -> LabelsStalled | None:
    if partly_checked_to(nightly):
        return None
    before_the_first = (nightly.volumes[0].date if nightly.volumes else nightly.night) - timedelta(1)
    since = nightly.latest_labels or before_the_first
    usual = nightly.label_wait.usual if nightly.label_wait else 0
    if not nightly.latest_rows or (nightly.latest_rows - since).days < max(STALLED_AFTER_NIGHTS, usual + 1):
        return None
    return LabelsStalled(any(volume.labelled and volume.date > since for volume in nightly.volumes))


def label_notes(nightly: Monitoring, has_labels: bool) -> Iterator[Statement]:
    if waits := nightly.group_waits:
        yield (GroupsStalled if waits[0].nights >= STALLED_AFTER_NIGHTS else GroupsUnlabelled)(waits)
    if doubted := [watch for watch in nightly.watches if watch.doubt]:
        yield InDoubt(doubted)
    elif not nightly.fallen:
        yield from map(UnevenLabels, unevenly_labelled(nightly)[:1])
    if (
        nightly.pending
        and (has_labels or nightly.fallen)
        and not (nightly.held_tonight or overdue_labels(nightly))
    ):
        yield LabelsPending()
    waiting = [held.date for held in nightly.held if held.date != nightly.night]
    if waiting and not stalled_labels(nightly):
        by_class = [held.date for held in nightly.held if held.order == "class"]
        is_counted = (
            day in own.held or (day in by_class and own.first <= day <= own.last)
            for own in nightly.spans
            for day in waiting
        )
        yield NightsLeftOut(waiting, any(is_counted) or bool(partly_checked_to(nightly)))
    if nightly.has_fewer_labels:
        yield FewerLabels()
