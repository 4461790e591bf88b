"""Which messages a night calls for: one whenever what is open differs from what was last announced."""

import hashlib
import secrets
from collections.abc import Iterator
from datetime import date
from typing import Any

from reportgen.judge import stalled_labels
from reportgen.nightly.history.memory import Incident, Notice, State
from reportgen.render.nightly_pages import (
    Message,
    alert_message,
    departure_message,
    missed_message,
    stall_message,
)
from reportgen.results.document import Results
from reportgen.results.nights import Monitoring
from reportgen.results.watches import AlertKey

MOST_WAITING = 20  # for each model, so that an address that never works does not make the history grow


def with_notices(state: State, results: Results, looks_back: bool, reported: date | None) -> State:
    """Queue the night's messages. A run for a night before the latest `reported` has none."""
    state = _salted(state)
    if looks_back:
        return state
    is_several = results.detail.side_by_side is not None
    parts = {part.models[0].name if is_several else None: part for part in results.parts}
    departed = [own for own in state.incidents if own.model not in parts]
    incidents, outbox = [], list(state.outbox)
    for model, part in parts.items():
        before = {own.key: own for own in state.incidents if own.model == model}
        nightly = part.detail.nightly
        assert nightly
        now, began = list(_open(part, nightly)), []
        for key in now:
            began_on = _began(key, nightly)
            # A model's name changes as others come and go beside it, and its alert goes on.
            carried_over = [own for own in departed if own.key == key and began_on != nightly.night]
            if key in before:
                incidents.append(before[key])
            elif carried_over:
                departed.remove(carried_over[0])
                incidents.append(carried_over[0].model_copy(update={"model": model}))
            else:
                began.append(_incident(state.salt, model, key, began_on))
        incidents += began
        missed = [own for own in nightly.ended_unreported if own.was_missed]
        if missed and nightly.night != reported:
            message = missed_message(part, list(dict.fromkeys(own.key for own in missed)))
            ids = [_incident(state.salt, model, own.key, own.began).id for own in missed]
            outbox.append(_notice(message, any(now), opens=dict.fromkeys(ids, message.title), resolves=ids))
        outbox += _notices(part, began, [own for key, own in before.items() if key not in now], now)
    for own in departed:
        outbox.append(_notice(departure_message(results, own.model, own.key), False, resolves=[own.id]))
    return state.model_copy(update={"incidents": incidents, "outbox": outbox[-MOST_WAITING * len(parts) :]})


def _open(results: Results, nightly: Monitoring) -> Iterator[AlertKey | None]:
    # A stall is no alert, but without word of it the checks could rest for months and no one know.
    if stalled_labels(nightly):
        yield None
    yield from (alert.key for alert in results.alerts if alert.date == nightly.night)


def _began(key: AlertKey | None, nightly: Monitoring) -> date | None:
    return next((watch.episodes[-1].began for watch in nightly.open if watch.key == key), None)


def _notices(
    results: Results, began: list[Incident], over: list[Incident], now: list[AlertKey | None]
) -> Iterator[Notice]:
    stall_began, stall_over = ([own.id for own in each if not own.key] for each in (began, over))
    if stall_began or stall_over:
        message = stall_message(results)
        opens = dict.fromkeys(stall_began, message.title)
        yield _notice(message, bool(stall_began), opens=opens, resolves=stall_over)
    new, ended = ({own.id: own.key for own in each if own.key} for each in (began, over))
    if new or ended:
        message = alert_message(results, list(new.values()), list(ended.values()))
        opens = dict(zip(new, message.alerts, strict=True))
        yield _notice(message, any(now), opens=opens, resolves=list(ended))


def _notice(message: Message, is_alert: bool, **events: Any) -> Notice:
    title, body, withdraws, _ = message
    return Notice(title=title, body=body, is_alert=is_alert, withdraws=withdraws, **events)


def _incident(salt: str, model: str | None, key: AlertKey | None, began: date | None = None) -> Incident:
    """Give the alert an id that is the same if a run is repeated from an earlier copy of the history."""
    digest = hashlib.sha256(repr([salt, model, key, began]).encode()).hexdigest()
    return Incident(model=model, key=key, id=f"reportgen-{digest[:32]}")


def _salted(state: State) -> State:
    """Give a history its salt, and bring over what a version 1 history had announced or queued."""
    if state.salt:
        return state
    salt = secrets.token_hex(16)
    keys = [*state.announced, *[None] * state.announced_stall]
    incidents = [_incident(salt, None, key) for key in keys]
    # Its messages do not say which alert they are of, so all go under one that is open, if there is one.
    shared = _incident(salt, None, keys[0] if keys else None).id
    ends = [] if keys else [shared]
    outbox = [
        own.model_copy(update={"opens": {shared: own.title}} if own.is_alert else {"resolves": ends})
        for own in state.outbox
    ]
    update = {"salt": salt, "incidents": incidents, "outbox": outbox}
    return state.model_copy(update=update | {"announced": [], "announced_stall": False})
