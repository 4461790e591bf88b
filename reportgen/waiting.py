"""Waiting for a lock that another process holds: aloud, and not for ever."""

import logging
import time
from collections.abc import Callable

from reportgen.errors import MachineError

MOST_MINUTES = 10
QUIET_SECONDS = 2  # a shorter wait is not worth a line
PAUSE_SECONDS = 0.05


def wait_for(try_lock: Callable[[], bool], locked: str) -> None:
    """Call `try_lock` until it succeeds. `locked` names the thing for the user."""
    started, has_said = time.monotonic(), False
    while not try_lock():
        waited = time.monotonic() - started
        if waited >= QUIET_SECONDS and not has_said:
            line = "%s is locked by another run or program; waiting for up to %s minutes"
            logging.getLogger("reportgen").warning(line, locked, MOST_MINUTES)
            has_said = True
        if waited >= MOST_MINUTES * 60:
            fix = "let the other run finish, or stop the program that has it open, and run again"
            raise MachineError(f"{locked} is still locked after {MOST_MINUTES} minutes", fix)
        time.sleep(PAUSE_SECONDS)
