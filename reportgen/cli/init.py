"""`reportgen init`."""

import shlex
import sys
from dataclasses import replace
from pathlib import Path

from rich.prompt import IntPrompt, Prompt

from reportgen.config.values import Invalid, plain_number
from reportgen.errors import Location, ReportgenError
from reportgen.starter import starter_config
from reportgen.starter.unfinished import Unfinished


def write_starter(
    files: list[Path], out: Path, priority: str | None, positive: str | None, report: str = "standard"
) -> None:
    if out.exists() or out.is_symlink():
        raise _taken(out)
    interactive = sys.stdin.isatty() and sys.stdout.isatty()
    ask, ask_number = (_ask, _ask_number) if interactive else (None, None)
    try:
        text = starter_config(
            files, out, priority=priority, positive=positive, ask=ask, ask_number=ask_number, report=report
        )
    except Unfinished as question:
        _create(out, question.text)
        fix = f"{out} was written with the possible answers: choose one there, then {_next_step(out)}"
        raise ReportgenError.of(replace(problem, fix=fix) for problem in question.problems) from None
    _create(out, text)
    print(f"Wrote {out}. Next: {_next_step(out)}")


def _next_step(out: Path) -> str:
    return f"reportgen run {shlex.quote(str(out))}"


def _taken(out: Path) -> ReportgenError:
    return ReportgenError(
        "the config already exists", Location(str(out)), "name another with --out, or delete it"
    )


def _create(out: Path, text: str) -> None:
    out.parent.mkdir(parents=True, exist_ok=True)
    try:
        with out.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        raise _taken(out) from None


def _ask(question: str, options: list[str]) -> int:
    print(f"\n{question}")
    for number, option in enumerate(options, 1):
        print(f"  {number}. {option}")
    numbers = [str(number) for number in range(1, len(options) + 1)]
    return IntPrompt.ask("Type a number", choices=numbers, show_choices=False) - 1


def _ask_number(question: str) -> float | None:
    print(f"\n{question}")
    while typed := Prompt.ask("Type it, or press Enter if there is none yet").strip():
        try:
            return plain_number(typed)
        except Invalid as error:
            print(f"{error.what}: {error.fix}")
    return None
