"""Importing what later stages need while DuckDB, which does not hold Python's lock, reads the data."""

import sys
import threading
from contextlib import suppress
from importlib import import_module

LATER_STAGES = ("scipy.special", "reportgen.render.figures", "matplotlib.backends.backend_svg")
SWITCH_SECONDS = 0.0002  # DuckDB takes the lock between tasks, and by default would wait 5 ms each time

_importing: list[threading.Thread] = []


def start() -> None:
    """For a process that is ours alone."""
    import_module("numpy.ma")  # both threads need it
    sys.setswitchinterval(SWITCH_SECONDS)
    _importing.append(threading.Thread(target=_import_all, name="preload"))
    _importing[-1].start()


def wait() -> None:
    """Before importing a large library: two threads that import packages in common can deadlock."""
    while _importing:
        _importing.pop().join()


def _import_all() -> None:
    for name in LATER_STAGES:
        with suppress(Exception):  # the stage that needs it will report it
            import_module(name)
