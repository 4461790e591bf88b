"""What a notification says of the alerts that have begun, and of those that are no longer open."""

from collections.abc import Sequence
from datetime import date

from reportgen.judge.statements import Statement
from reportgen.results.nights import Monitoring
from reportgen.results.watches import AlertKey


class AlertsBegan(Statement):
    keys: Sequence[AlertKey]


class AlertsMissed(Statement):
    """They began and ended between two runs."""

    keys: Sequence[AlertKey]


class AlertsOver(Statement):
    keys: Sequence[AlertKey]
    withdrawn: bool
    others_open: bool


class RowsAgain(Statement):
    """The alert for a night without rows is over."""


class AlertEnded(Statement):
    key: AlertKey
    ended: date


class AlertWithdrawn(Statement):
    key: AlertKey


class NoLongerFollowed(Statement):
    """The model that an alert was announced for has left the report, or has split into several."""

    model: str | None
    key: AlertKey | None  # None for a stall in the labels


def how_it_ended(key: AlertKey, nightly: Monitoring) -> Statement:
    if key == (None, None):
        return RowsAgain()
    ended = next((watch.ended for watch in nightly.all_watches if watch.key == key), None)
    if ended is None or any(alert.key == key for alert in nightly.withdrawn):
        return AlertWithdrawn(key)
    return AlertEnded(key, ended)


def alert_news(
    began: Sequence[AlertKey], over: Sequence[AlertKey], nightly: Monitoring
) -> tuple[Statement, list[Statement], bool]:
    """Give the decision, what the night's status leaves unsaid, and whether an alert is withdrawn."""
    endings = {key: how_it_ended(key, nightly) for key in over}
    withdrawn = [key for key, own in endings.items() if isinstance(own, AlertWithdrawn)]
    in_status = {alert.key for alert in nightly.withdrawn}
    in_status |= {watch.key for watch in nightly.all_watches if watch.ended == nightly.night}
    in_status |= {alert.key for alert in nightly.ended_unreported}
    changes = [own for key, own in endings.items() if key not in in_status]
    if began:
        return AlertsBegan(began), [AlertsBegan(began)] * (len(began) > 1) + changes, bool(withdrawn)
    is_open = bool(nightly.open) or nightly.lacks_rows
    return AlertsOver(withdrawn or over, bool(withdrawn), is_open), changes, bool(withdrawn)
