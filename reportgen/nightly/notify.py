"""Word of an alert's beginning or end, through Apprise. No address is ever stored, shown or logged."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from reportgen.judge import stalled_labels
from reportgen.nightly.history.memory import Notice, State
from reportgen.render.nightly_pages import alert_message, stall_message
from reportgen.results.document import Results

if TYPE_CHECKING:
    from apprise import Apprise

MOST_WAITING = 20  # so that an address that never works does not make the history grow
RETRY = "it will be tried again on the next run"


def with_notices(state: State, results: Results) -> State:
    """Queue a message for whatever is not as it was last announced."""
    nightly, outbox = results.detail.nightly, list(state.outbox)
    assert nightly
    # A stall is no alert, but without word of it the checks could rest for months and no one know.
    has_stalled = stalled_labels(nightly) is not None
    if has_stalled != state.announced_stall:
        outbox.append(Notice(**stall_message(results)._asdict(), is_alert=has_stalled))
    now = [alert.key for alert in results.alerts if alert.date == nightly.night]
    if set(now) != set(state.announced):
        over = [key for key in state.announced if key not in now]
        outbox.append(Notice(**alert_message(results, over)._asdict(), is_alert=bool(now)))
    update = {"announced": now, "announced_stall": has_stalled, "outbox": outbox[-MOST_WAITING:]}
    return state.model_copy(update=update)


def send(outbox: list[Notice], variable: str) -> tuple[list[Notice], list[str]]:
    """Return the messages that still wait, and warnings. The set-up is checked even with nothing to send."""
    waiting = f"; {RETRY}" if outbox else ""
    if not (addresses := os.environ.get(variable, "").strip()):
        return outbox, [f"no notification can be sent, because {variable} is not set{waiting}"]
    try:
        import apprise
    except ImportError:
        return outbox, [f"no notification can be sent without Apprise: run `pip install apprise`{waiting}"]
    if not outbox:
        return [], []
    with _silenced():
        services = apprise.Apprise()
        all_known = _add(services, addresses)
        failed: set[int] = set()
        tried = []
        for notice in outbox:
            sent_to = list(notice.sent_to)
            for place in range(len(services)):
                # Later messages wait behind a failed one, so that an end never precedes its beginning.
                if place not in sent_to and place not in failed:
                    if _delivered(services[place], notice):
                        sent_to.append(place)
                    else:
                        failed.add(place)
            tried.append(notice.model_copy(update={"sent_to": sent_to}))
    warnings = [
        f"the notification to address {place + 1} in {variable} failed; {RETRY}" for place in sorted(failed)
    ]
    if not all_known:
        warnings.append(f"{variable} holds something that is not an Apprise address")
    wanted = set(range(len(services)))
    return [notice for notice in tried if not wanted or wanted - set(notice.sent_to)], warnings


def _add(services: "Apprise", addresses: str) -> bool:
    try:
        return bool(services.add(addresses))
    except Exception:  # its text could quote the address
        return False


def _delivered(service: Any, notice: Notice) -> bool:
    from apprise import Apprise, NotifyFormat, NotifyType

    calm = NotifyType.WARNING if notice.withdraws else NotifyType.SUCCESS
    kind = NotifyType.FAILURE if notice.is_alert else calm
    try:
        return bool(Apprise(service).notify(notice.body, notice.title, kind, NotifyFormat.TEXT))
    except Exception:  # likewise
        return False


@contextmanager
def _silenced() -> Iterator[None]:
    """Apprise and the libraries under it log the addresses that they call."""
    level = logging.root.manager.disable
    logging.disable(logging.CRITICAL)
    try:
        yield
    finally:
        logging.disable(level)
