"""Settings for the whole process, which a command may make and a library may not."""

import atexit
import gc
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from types import FrameType

# Imports make half a million objects and free next to none; by default, Python searches them every 700.
OBJECTS_BETWEEN_COLLECTIONS = 200_000
STOP_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP")


@contextmanager
def own_process() -> Iterator[None]:
    # No sum uses BLAS, and its idle threads spin on the cores that DuckDB needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Or pydantic searches every installed package for plugins, which would be shown each result.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # or Python searches every object again on its way out
    with _stopping_once():
        yield


@contextmanager
def _stopping_once() -> Iterator[None]:
    """A signal unwinds the run, which removes its temporary files; a second must not cut that short."""
    heard: list[int] = []

    def stop(number: int, _: FrameType | None) -> None:
        heard.append(number)
        if len(heard) == 1:
            raise KeyboardInterrupt

    usual = (signal.SIG_DFL, signal.default_int_handler)  # nohup's ignoring stays
    is_main = threading.current_thread() is threading.main_thread()
    try:
        with ExitStack() as handlers:
            for number in signal.Signals:
                if is_main and number.name in STOP_SIGNALS and signal.getsignal(number) in usual:
                    handlers.callback(signal.signal, number, signal.signal(number, stop))
            yield
    finally:
        if heard and heard[0] != signal.SIGINT:
            signal.raise_signal(heard[0])  # so that whoever sent it sees it take effect
