"""Work shared out among forked copies of this process, which need nothing sent to them."""

import multiprocessing
import os
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from multiprocessing.connection import Connection

MOST_CORES = 4  # a report has about twice as many figures


def on_every_core(function: Callable[[str], str], items: list[str]) -> list[str]:
    """Give what `map` gives. The process must have no threads."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1  # elsewhere, forking is unsafe
    cores = max(min(cores, len(items), MOST_CORES), 1)
    done: dict[str, str] = {}
    with ExitStack() as copies:
        replies = [_started(function, items[core::cores], copies) for core in range(cores - 1)]
        done |= {item: function(item) for item in items[cores - 1 :: cores]}
        for reply in replies:
            with suppress(EOFError):
                done |= reply.recv()
    # What a copy failed to do is done again here, where a fault can be reported.
    return [done[item] if item in done else function(item) for item in items]


def _started(function: Callable[[str], str], items: list[str], copies: ExitStack) -> Connection:
    reply, sender = multiprocessing.Pipe(duplex=False)

    def work() -> None:
        reply.close()  # or sending would wait for ever once the first process had been killed
        with suppress(Exception, KeyboardInterrupt):
            sender.send({item: function(item) for item in items})

    process = multiprocessing.get_context("fork").Process(target=work)
    with sender, suppress(OSError):  # the machine allows no more processes
        process.start()
        copies.callback(process.join)
        copies.callback(process.kill)
    return copies.enter_context(reply)
