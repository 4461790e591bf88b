"""Importing what later stages need while DuckDB, which does not hold Python's lock, reads the data."""

import _imp
import sys
import threading
from contextlib import suppress
from importlib import import_module

LATER_STAGES = ("scipy.special", "reportgen.render.figures", "matplotlib.backends.backend_svg")
SWITCH_SECONDS = 0.0002  # DuckDB takes the lock between tasks, and by default would wait 5 ms each time


def start() -> None:
    """Begin importing, in a process that is ours alone. Any other new import waits until this has ended."""
    import_module("numpy.ma")  # reading needs it, and should not have to wait
    sys.setswitchinterval(SWITCH_SECONDS)
    has_lock = threading.Event()
    threading.Thread(target=_import_all, args=[has_lock], name="preload").start()
    has_lock.wait()


def _import_all(has_lock: threading.Event) -> None:
    # Two threads that import packages in common can deadlock. Python's global import lock keeps others out.
    _imp.acquire_lock()
    has_lock.set()
    try:
        for name in LATER_STAGES:
            with suppress(Exception):  # the stage that needs it will report it
                import_module(name)
    finally:
        _imp.release_lock()
