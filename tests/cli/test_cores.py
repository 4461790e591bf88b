"""Work that is shared among processes gives what one process gives."""

import multiprocessing
import os
import signal
import sys

import pytest

from reportgen.cli.cores import on_every_core

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks"),
    pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning"),
]
ITEMS = list("abcdefg")


@pytest.fixture(autouse=True)
def three_cores(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1, 2})
    yield
    assert not multiprocessing.active_children()


def test_each_core_takes_a_share_and_the_order_is_kept():
    done = on_every_core(lambda item: f"{item * 100_000} {os.getpid()}", ITEMS)
    assert [text[0] for text in done] == ITEMS
    assert len({text.split()[1] for text in done}) == 3
    assert on_every_core(str.upper, []) == []


def test_the_share_of_a_copy_that_is_killed_is_done_again():
    first = os.getpid()

    def upper(item):
        if os.getpid() != first:
            os.kill(os.getpid(), signal.SIGKILL)
        return item.upper()

    assert on_every_core(upper, ITEMS) == list("ABCDEFG")


@pytest.mark.parametrize("faulty", "abc")
def test_a_fault_is_raised_whichever_process_meets_it(faulty):
    with pytest.raises(KeyError, match=faulty):
        on_every_core({item: item for item in ITEMS if item != faulty}.__getitem__, ITEMS)
