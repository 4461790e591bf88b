"""One line in the terminal that says what a long run is doing."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from reportgen import progress

QUIET_SECONDS = 1.0  # shorter runs show nothing


@contextmanager
def showing_progress() -> Iterator[None]:
    """The line is gone when the block ends, so that what is printed next starts clean."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.progress import Progress, TextColumn, TimeElapsedColumn

    columns = TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    line = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    task, delay = line.add_task("Starting"), threading.Timer(QUIET_SECONDS, line.start)

    def show(step: str) -> None:
        # A file's name must not move the cursor.
        line.update(task, description="".join(filter(str.isprintable, step)))

    delay.start()
    try:
        with progress.heard_by(show):
            yield
    finally:
        delay.cancel()
        delay.join()
        with suppress(OSError):  # the terminal has gone
            line.live.stop()
