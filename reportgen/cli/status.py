"""One line in the terminal that says what a long run is doing."""

import os
import shutil
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from reportgen import progress

QUIET_SECONDS = 1.0  # shorter runs show nothing
REDRAW_SECONDS = 0.25


class _StatusLine(threading.Thread):
    def __init__(self) -> None:
        super().__init__(name="status", daemon=True)
        self.finished, self._step = threading.Event(), "Starting"

    def hear(self, step: str) -> None:
        # A file's name must not move the cursor.
        self._step = "".join(letter for letter in step if letter.isprintable())

    def run(self) -> None:
        began, drawn, pause = time.monotonic(), 0, QUIET_SECONDS
        with suppress(OSError):  # the terminal has gone
            while not self.finished.wait(pause):
                line = f"{time.monotonic() - began:.0f} s  {self._step}"
                line = line[: shutil.get_terminal_size().columns - 1]
                print("\r" + line.ljust(drawn), end="", file=sys.stderr, flush=True)
                drawn, pause = len(line), REDRAW_SECONDS
            if drawn:
                print("\r" + " " * (drawn + len("^C")), end="\r", file=sys.stderr, flush=True)


@contextmanager
def showing_progress() -> Iterator[None]:
    """The line is gone when the block ends, so that what is printed next starts clean."""
    if not (sys.stderr and sys.stderr.isatty()) or os.environ.get("TERM") == "dumb":
        yield
        return
    line = _StatusLine()
    line.start()
    try:
        with progress.heard_by(line.hear):
            yield
    finally:
        line.finished.set()
        line.join()
