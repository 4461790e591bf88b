"""The last stage in a second process, which loads matplotlib and WeasyPrint while this one reads the data."""

import gc
import multiprocessing
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module
from multiprocessing.connection import Connection
from typing import Any

from reportgen import progress
from reportgen.cli.cores import on_every_core
from reportgen.cli.process import own_process
from reportgen.errors import MachineError
from reportgen.rendered import Rendered, Renderer
from reportgen.results.document import Results


@contextmanager
def render_process(formats: Sequence[str]) -> Iterator[Renderer]:
    """Give a function that does what `render` does. Call this before any thread starts, since it may fork."""
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.Process(target=_serve, args=(theirs, ours, formats))
    process.start()
    theirs.close()

    def render(results: Results, *arguments: Any) -> Rendered:
        try:
            ours.send((results, *arguments))
            stored = results.to_json()  # this process has built the schema already, and would only wait
            while isinstance(reply := ours.recv(), str):
                progress.doing(reply)
        except (EOFError, ConnectionError) as error:
            fix = "free some memory, or ask for fewer formats"
            raise MachineError("the process that writes the report was stopped", fix) from error
        if isinstance(reply, Exception):
            raise reply
        rendered: Rendered = reply
        rendered.files = {"results.json": stored} | rendered.files
        return rendered

    try:
        yield render
    finally:
        process.terminate()
        ours.close()
        process.join()


def _serve(requests: Connection, other_end: Connection, formats: Sequence[str]) -> None:
    other_end.close()  # or this process would not notice that the first had been killed
    with suppress(EOFError, ConnectionError, KeyboardInterrupt), own_process():
        with suppress(Exception):  # rendering meets the same fault, and reports it
            import_module("reportgen.render").load_libraries(formats)
        gc.freeze()  # a search of the libraries' objects would come amid the figures, in every forked copy
        while True:
            arguments = requests.recv()
            with progress.heard_by(requests.send):
                requests.send(_outcome(arguments))


def _outcome(arguments: Sequence[Any]) -> Rendered | Exception:
    try:
        from reportgen.render import render

        return render(*arguments, map_all=on_every_core, with_json=False)
    except Exception as error:
        error.add_note(traceback.format_exc())  # a traceback is lost on the way
        return error
