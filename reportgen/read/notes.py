"""What reading has to tell the user: guesses for the provenance, and questions it cannot settle."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from reportgen.config.fixes import as_yaml
from reportgen.errors import Location, ReportgenError
from reportgen.results.provenance import Binning, Guess, Merge, Selection, SourceFile, StandIn

RIGHT_COLUMN = "check that this is the column"
Readings = dict[str, Mapping[str, Any]]  # from what a file could mean to the settings that say so


@dataclass
class Notes:
    files: list[SourceFile] = field(default_factory=list)
    guesses: list[Guess] = field(default_factory=list)
    selections: list[Selection] = field(default_factory=list)
    merges: list[Merge] = field(default_factory=list)
    stand_ins: list[StandIn] = field(default_factory=list)
    binnings: list[Binning] = field(default_factory=list)
    paired_on_grid: bool = False

    def guess(self, setting: str, value: str, reason: str, file: str | None = None) -> None:
        guess = Guess(setting=setting, value=value, reason=reason, file=file)
        if guess not in self.guesses:
            self.guesses.append(guess)

    def retract(self, setting: str, value: str, file: str) -> None:
        self.guesses = [g for g in self.guesses if (g.setting, g.value, g.file) != (setting, value, file)]


class Undecided(ReportgenError):
    """Several readings fit. Each option is a value for `setting` that would settle it."""

    def __init__(
        self, what: str, at: Location, setting: str, question: str, options: Sequence[Any], more: str = ""
    ) -> None:
        lines = [f"  {config_line(setting, option)}" for option in options[:6]]
        lead = "add one of these to the config:" if len(lines) > 1 else "if this is right, add to the config:"
        super().__init__(what, at, "\n".join([*([lead] if lines else []), *lines, *filter(None, [more])]))
        self.other_sheets: list[str] = []  # where else the column could be
        self.setting, self.question, self.options, self.file = setting, question, list(options), at.file


class Ambiguous(ReportgenError):
    """The file can be read in several ways. Each meaning comes with the settings that choose it."""

    def __init__(self, what: str, at: Location, readings: Readings) -> None:
        super().__init__(what, at, choices(readings))
        self.readings = readings


class WordAmongScores(ReportgenError):
    """Either `read.numbers` or `abstain` would settle it."""

    def __init__(self, what: str, at: Location, fix: str, word: str) -> None:
        super().__init__(what, at, fix)
        self.word = word


class Incomplete(ReportgenError):
    """Some rows cannot be used, and `missing: drop` would leave them out."""


def choices(readings: Readings) -> str:
    return "\n".join(
        f"if {meaning}, write " + " and ".join(f"`{config_line(*item)}`" for item in settings.items())
        for meaning, settings in readings.items()
    )


def config_line(setting: str, value: Any) -> str:
    top, *inner = setting.split(".")
    for key in reversed(inner):
        value = {key: value}
    return f"{top}: {as_yaml(value)}"


def shown(value: str) -> str:
    return repr(value if len(value) <= 100 else value[:97] + "…")


def some(values: Iterable[str], total: int | None = None, most: int = 6) -> str:
    """The first few values, quoted, and how many more there are."""
    values = list(values)
    rest = (total or len(values)) - len(values[:most])
    parts = [*map(shown, values[:most]), *([f"{rest:,} more"] if rest > 0 else [])]
    return series(parts, "and")


def first_few(names: Sequence[str]) -> str:
    return ", ".join(names[:6]) + (f" and {len(names) - 6:,} more" if len(names) > 6 else "")


def series(parts: Sequence[str], conjunction: str) -> str:
    return f" {conjunction} ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
