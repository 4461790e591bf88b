"""Standard streams whose reader may have gone, which must not change what a command does."""

import errno
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any, TextIO

# A broken pipe, a closed descriptor, a terminal that hung up, and a broken pipe on Windows.
READER_GONE = (errno.EPIPE, errno.EBADF, errno.EIO, errno.EINVAL)


class _Outlet:
    """Passes text on to a stream for as long as someone reads it."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        # A label must not crash a terminal that cannot show it.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        with self._reader_optional():
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        with self._reader_optional():
            self._stream.flush()

    def close(self) -> None:
        self._stream.close()

    @contextmanager
    def _reader_optional(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            if error.errno not in READER_GONE:
                raise
            # Python flushes the stream again on its way out, and exits with 120 if that fails.
            with Path(os.devnull).open("wb") as null:
                os.dup2(null.fileno(), self._stream.fileno())


@contextmanager
def forgiving_streams() -> Iterator[None]:
    # Each takes the lowest free descriptor, which one of the report's files would otherwise be given.
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_RDWR), mode))
    with redirect_stdout(_Outlet(sys.stdout)) as out, redirect_stderr(_Outlet(sys.stderr)) as err:
        try:
            yield
        finally:
            out.flush()
            err.flush()
