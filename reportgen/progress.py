"""Stages say what they are doing. No one hears it unless the caller listens."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_listener: ContextVar[Callable[[str], None] | None] = ContextVar("listener", default=None)


def doing(step: str) -> None:
    if listener := _listener.get():
        listener(step)


@contextmanager
def heard_by(listener: Callable[[str], None]) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
