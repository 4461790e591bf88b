"""`reportgen run` and `reportgen render`."""

import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from threading import Thread

from reportgen.cli.reading import hint_lines, reading_lines
from reportgen.cli.render_process import render_process
from reportgen.cli.status import showing_progress
from reportgen.config import DEFAULT_FORMATS, checked_formats, load_config
from reportgen.errors import Location, ReportgenError
from reportgen.rendered import Rendered
from reportgen.results.document import Results
from reportgen.results.stored import load_results

PASSED, FAILED = 0, 1
STILL_PASSES = "note: the box {}, but the exit code is 0; `review: {{fail: {}}}` makes this fail"


def run_config(
    path: Path,
    out: Path | None,
    formats: Sequence[str],
    settings: Sequence[str],
    date: str | None = None,
    first_run: bool = False,
    provenance: Sequence[str] = (),
) -> int:
    chosen = checked_formats(formats, "--format")
    nightly = {} if date is None else {"--date": f"nightly.date={date or repr(date)}"}
    nightly |= {"--first-run": "nightly.first_run=true"} if first_run else {}
    config = load_config(path, [*settings, *nightly.values()], provenance)
    if nightly and config.report != "nightly":
        option = min(nightly)
        fix = f"add `report: nightly` to the config, or leave {option} out"
        raise ReportgenError(
            f"only a nightly report has a {option[2:].replace('-', ' ')}", Location(option), fix
        )
    folder = out or config.output.folder(path)

    wanted = chosen or config.output.formats
    import_module("reportgen.judge")  # both processes need it, and a fork inherits it
    with render_process(wanted) as render, showing_progress():
        from reportgen import pipeline  # after the config, so that its errors come at once

        # Only measuring needs it, so it loads while the database reads.
        Thread(target=import_module, args=["scipy.special"]).start()
        results, rendered = pipeline.run(config, folder, wanted, render)
    return _announce(results, rendered, folder, hint_lines(results, config))


def render_results(path: Path, out: Path | None, formats: Sequence[str], templates: Path | None) -> int:
    chosen = checked_formats(formats, "--format")
    results, folder = load_results(path), out or path.parent

    from reportgen import pipeline

    return _announce(results, pipeline.save(results, folder, chosen or DEFAULT_FORMATS, templates), folder)


def _objection(results: Results) -> str | None:
    from reportgen.judge.standing import Standing
    from reportgen.judge.statements.shipping import unheeded

    objection = None if results.detail.nightly else unheeded(Standing(results))
    return objection and {"red": "is red", "hold": "holds the release"}[objection]


def _announce(results: Results, rendered: Rendered, folder: Path, hints: Sequence[str] = ()) -> int:
    heading, *lines = rendered.summary.split("\n")
    print(heading, *(f"  {line}" for line in lines), sep="\n")
    is_scheduled = results.detail.nightly and not sys.stdout.isatty()  # no one needs this every night
    for line in () if is_scheduled else reading_lines(results.detail.provenance):
        print(line)
    if objection := _objection(results):
        print(
            STILL_PASSES.format(objection, "hold" if results.detail.settings.report == "release" else "true")
        )
    print(*hints, "Wrote:", sep="\n")
    for name in dict.fromkeys(file.split("/")[0] for file in rendered.files):
        print(f"  {folder / name}")
    for warning in rendered.warnings:
        print(f"warning: {warning}", file=sys.stderr)
    if rendered.failures:
        raise rendered.failures[0]
    return PASSED if results.passes else FAILED
