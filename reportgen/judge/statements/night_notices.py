"""What a notification says of the alerts that were announced and are no longer open."""

from dataclasses import dataclass
from datetime import date

from reportgen.judge.statements import Statement
from reportgen.results.nights import AlertKey, Monitoring


class RowsAgain(Statement):
    """The alert for a night without rows is over."""


@dataclass(frozen=True)
class EndedEarlier(Statement):
    key: AlertKey
    ended: date


@dataclass(frozen=True)
class NoLongerInHistory(Statement):
    """The alert is withdrawn. An older history knows that it was announced, but not when it began."""

    key: AlertKey


def how_it_ended(key: AlertKey, nightly: Monitoring) -> Statement | None:
    """Return nothing where the night's status already says it."""
    if key == (None, None):
        return RowsAgain()
    if any(alert.key == key for alert in nightly.withdrawn):
        return None
    ended = next((watch.ended for watch in nightly.all_watches if watch.key == key), None)
    if ended is None:
        return NoLongerInHistory(key)
    return None if ended == nightly.night else EndedEarlier(key, ended)
