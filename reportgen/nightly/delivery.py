"""Sending the queued messages through Apprise. No address is ever stored, shown or logged."""

import hashlib
import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from reportgen.nightly.history.memory import Notice, State

# Apprise's own splitting drops a mistyped address, or joins it to the one before.
BETWEEN_ADDRESSES = re.compile(r"[,;]*\s[\s,;]*|[,;]+(?=\w+://|$)")
RETRY = "it will be tried again on the next run"


def send(state: State, variable: str) -> tuple[list[Notice], list[str]]:
    """Return the messages that still wait, and warnings. The set-up is checked even with nothing to send."""
    outbox, waiting = list(state.outbox), f"; {RETRY}" if state.outbox else ""
    addresses = list(filter(None, BETWEEN_ADDRESSES.split(os.environ.get(variable, ""))))
    if not addresses:
        return outbox, [f"no notification can be sent, because {variable} is not set{waiting}"]
    try:
        from apprise import Apprise
    except ImportError:
        return outbox, [f"no notification can be sent without Apprise: run `pip install apprise`{waiting}"]
    warnings, wanted = [], set()
    with _silenced():
        for place, address in enumerate(addresses, 1):
            try:
                service = Apprise.instantiate(address)
            except Exception:  # its text could quote the address
                service = None
            if service is None:
                warnings.append(f"address {place} in {variable} is not a valid Apprise address{waiting}")
            if not outbox:
                continue
            wanted.add(address_hash := _hash_of(address, state.salt))
            if service is not None and not _send_all(service, address_hash, outbox):
                warnings.append(f"the notification to address {place} in {variable} failed; {RETRY}")
    return [notice for notice in outbox if not wanted.issubset(notice.sent_to)], warnings


def _hash_of(address: str, salt: str) -> str:
    """Hash slowly, since an address may hold a password that could be guessed."""
    return hashlib.scrypt(os.fsencode(address), salt=salt.encode(), n=2**14, r=8, p=1, dklen=16).hex()


def _send_all(service: Any, address_hash: str, outbox: list[Notice]) -> bool:
    """Mark each message as it goes. Stop at a failure, so that an end never precedes its beginning."""
    for index, notice in enumerate(outbox):
        if address_hash not in notice.sent_to:
            if not _delivered(service, notice):
                return False
            outbox[index] = notice.model_copy(update={"sent_to": [*notice.sent_to, address_hash]})
    return True


def _delivered(service: Any, notice: Notice) -> bool:
    from apprise import NotifyType, OverflowMode

    is_pager = service.secure_protocol == "pagerduty"
    # By default Apprise sends a message whole, and the service refuses one that is too long.
    if is_pager or service.overflow_mode == OverflowMode.UPSTREAM:
        service.overflow_mode = OverflowMode.TRUNCATE
    if not is_pager:
        calm = NotifyType.WARNING if notice.withdraws else NotifyType.SUCCESS
        return _notified(service, notice.title, notice.body, NotifyType.FAILURE if notice.is_alert else calm)
    # A withdrawn alert is resolved too, since no later message would close its incident.
    events = [("trigger", *each) for each in notice.opens.items()]
    for action, incident, title in [*events, *(("resolve", each, notice.title) for each in notice.resolves)]:
        service.action, service.dedup = action, incident
        if not _notified(service, title, notice.body, NotifyType.FAILURE):
            return False
    return True


def _notified(service: Any, title: str, body: str, kind: str) -> bool:
    from apprise import Apprise, NotifyFormat

    try:
        return bool(Apprise(service).notify(body, title, kind, NotifyFormat.TEXT))
    except Exception:  # its text could quote the address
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
