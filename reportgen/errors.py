"""Errors that say where the problem is, what is wrong and how to fix it."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Self

WIDEST_QUOTED_LINE = 160


@dataclass(frozen=True)
class Location:
    """A place in a config or a data file. Lines and columns count from 1."""

    file: str
    line: int | None = None
    column: int | None = None
    width: int = 1
    text: str | None = None  # the whole line, to quote
    within: str | None = None  # a place that has no line number: "row 7, column 'score'"

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line, self.column) if part is not None)
        lines = [f"{place}, {self.within}" if self.within else place]
        if self.text is not None and len(self.text) <= WIDEST_QUOTED_LINE:
            number = str(self.line or "")
            lines.append(f"{number} | {self.text}")
            if self.column:
                lines.append(f"{' ' * len(number)} | {' ' * (self.column - 1)}{'^' * max(self.width, 1)}")
        return "\n".join(lines)


@dataclass(frozen=True)
class Problem:
    what: str
    at: Location | None = None
    fix: str | None = None

    def __str__(self) -> str:
        body = str(self.at).split("\n") if self.at else []
        if self.fix:
            body += f"fix: {self.fix}".split("\n")
        return "\n".join([f"error: {self.what}", *(f"  {line}" for line in body)])


class ReportgenError(Exception):
    """The config or the data cannot be used. Nothing has been written."""

    def __init__(self, what: str, at: Location | None = None, fix: str | None = None) -> None:
        super().__init__(what)
        self.problems: tuple[Problem, ...] = (Problem(what, at, fix),)

    @classmethod
    def of(cls, problems: Iterable[Problem]) -> Self:
        """One error for several problems, so that the user can mend them in one go."""
        distinct = tuple(dict.fromkeys(problems))
        error = cls(distinct[0].what)
        error.problems = distinct
        return error

    def __reduce__(self) -> tuple[object, ...]:
        """Pickle it without calling the constructor, whose arguments differ between subclasses."""
        return Exception.__new__, (type(self), *self.args), vars(self)

    def __str__(self) -> str:
        return "\n\n".join(map(str, self.problems))


class MachineError(OSError):
    """The input is sound, but this machine cannot finish: a full disk, a missing system library."""

    def __init__(self, what: str, fix: str | None = None) -> None:
        super().__init__(str(Problem(what, fix=fix)))
        self._parts = what, fix

    def __reduce__(self) -> tuple[type[Self], tuple[str, str | None]]:
        return type(self), self._parts


def did_you_mean(word: str, choices: Iterable[str], otherwise: str) -> str:
    by_folded = {choice.casefold(): choice for choice in choices}
    guesses = get_close_matches(word.casefold()[:100], by_folded, n=1, cutoff=0.7)
    return f"did you mean {by_folded[guesses[0]]!r}?" if guesses else otherwise
