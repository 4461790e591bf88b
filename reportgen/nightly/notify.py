"""Word of an alert's beginning or end, through Apprise. No address is ever stored, shown or logged."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from reportgen.nightly.history.memory import Notice, State
from reportgen.render.nightly_pages import notice_text, stall_text
from reportgen.results.document import Results

if TYPE_CHECKING:
    from apprise import Apprise

MOST_WAITING = 20  # so that an address that never works does not make the history grow
RETRY = "it will be tried again on the next run"


def with_notice(state: State, results: Results) -> State:
    """Queues a message for whatever is not as it was last announced."""
    return _with_alerts(_with_stall(state, results), results)


def _with_stall(state: State, results: Results) -> State:
    """No alert, but without it the checks could rest for months and no one know."""
    assert results.detail.nightly
    has_stalled = results.detail.nightly.labels_have_stalled
    if has_stalled == state.announced_stall:
        return state
    title, body = stall_text(results)
    withdraws = bool(results.detail.nightly.withdrawn)
    outbox = [*state.outbox, Notice(title=title, body=body, is_alert=has_stalled, withdraws=withdraws)]
    return state.model_copy(update={"announced_stall": has_stalled, "outbox": outbox[-MOST_WAITING:]})


def _with_alerts(state: State, results: Results) -> State:
    nightly = results.detail.nightly
    assert nightly
    now = [(a.metric, a.label) for a in results.alerts if a.date == nightly.night]
    if set(now) == set(state.announced):
        return state
    over = [key for key in state.announced if key not in now]
    # An older history knows that an alert was announced, but not when it began.
    known = {(watch.metric, watch.label) for watch, _ in nightly.episodes}
    withdraws = bool(nightly.withdrawn) or any(key[0] and key not in known for key in over)
    title, body = notice_text(results, over, withdraws)
    outbox = [*state.outbox, Notice(title=title, body=body, is_alert=bool(now), withdraws=withdraws)]
    return state.model_copy(update={"announced": now, "outbox": outbox[-MOST_WAITING:]})


def send(outbox: list[Notice], variable: str) -> tuple[list[Notice], list[str]]:
    """The messages that are still waiting, and warnings. It checks the set-up even with nothing to send."""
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
