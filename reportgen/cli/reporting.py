"""`reportgen run`."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import get_args

from reportgen.config import Format, load_config
from reportgen.errors import Location, ReportgenError, did_you_mean
from reportgen.results.provenance import Provenance

PASSED, FAILED = 0, 1


def run_config(path: Path, out: Path | None, formats: Sequence[str], settings: Sequence[str]) -> int:
    chosen = _formats(formats)
    config = load_config(path, settings)
    folder = out or (config.output.dir.path if config.output.dir else Path("reports", path.stem))

    from reportgen import pipeline  # after the config, so that its errors come at once

    results, rendered = pipeline.run(config, folder, chosen or config.output.formats)
    heading, *lines = rendered.summary.split("\n")
    print(heading, *(f"  {line}" for line in lines), sep="\n")
    if guesses := list(guess_lines(results.detail.provenance)):
        print("Detected:", *guesses, sep="\n")
    print("Wrote:")
    for name in dict.fromkeys(file.split("/")[0] for file in rendered.files):
        print(f"  {folder / name}")
    for warning in rendered.warnings:
        print(f"warning: {warning}", file=sys.stderr)
    if rendered.failures:
        raise rendered.failures[0]
    return PASSED if results.passes else FAILED


def guess_lines(provenance: Provenance) -> Iterator[str]:
    for guess in provenance.guesses:
        where = f" in {guess.file}" if guess.file and len(provenance.files) > 1 else ""
        yield f"  {guess.setting} is {guess.value}{where}, because {guess.reason}"


def _formats(options: Sequence[str]) -> list[str]:
    known = get_args(Format)
    chosen = [name.strip().casefold() for option in options for name in option.split(",")]
    for name in chosen:
        if name not in known:
            fix = did_you_mean(name, known, f"choose from {', '.join(known)}")
            raise ReportgenError(f"there is no format {name!r}", Location("--format"), fix)
    return chosen
