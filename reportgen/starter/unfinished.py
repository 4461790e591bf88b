"""A config that holds an open question, for the user to complete."""

import re
from collections.abc import Iterator, Sequence

from reportgen.config.fixes import OFFER
from reportgen.errors import Problem, ReportgenError

LEAD_IN = re.compile(r"[,:]? ?(write|add|as in|with|or|and)? ?$")


class Unfinished(ReportgenError):
    """`text` is the config as far as it is known. It does not run until the problems are settled."""

    text: str


def offers_lines(problems: Sequence[Problem]) -> bool:
    return all(OFFER.search(problem.fix or "") for problem in problems)


def unfinished(settled: str, problems: Sequence[Problem]) -> Unfinished:
    lines = [settled]
    for problem in problems:
        notes = [
            f"Open question: {problem.what}",
            "Uncomment the answer. Until then, `reportgen run` stops.",
        ]
        notes += [note for line in (problem.fix or "").splitlines() for note in _candidates(line)]
        lines += ["", *(f"# {line}" for note in notes for line in note.splitlines())]
    error = Unfinished.of(problems)
    error.text = "\n".join(lines) + "\n"
    return error


def _candidates(advice: str) -> Iterator[str]:
    """Put each config line that the advice offers on a line of its own, with its meaning after it."""
    offers = list(OFFER.finditer(advice))
    if not offers and not advice.endswith("to the config:"):
        yield f"({advice})"
    for offer in offers:
        before = advice[: offer.start()]
        meaning = LEAD_IN.sub("", advice[: offers[0].start()])
        meaning = "together with the line above" if before.endswith("` and ") else meaning
        yield "  # ".join(filter(None, [offer["quoted"] or offer["listed"], meaning]))
