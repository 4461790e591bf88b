"""Where a report goes, and in which formats."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from pydantic import BeforeValidator, Field

from reportgen.config.sections import Section
from reportgen.config.values import File, listed, lower_case
from reportgen.errors import Location, ReportgenError, did_you_mean

Format = Literal[
    "html", "pdf", "md", "summary", "docx", "figures", "tables", "junit", "model-card", "prometheus", "cases"
]
DEFAULT_FORMATS: tuple[Format, ...] = ("html", "pdf")
PLAIN_NAMES = {"markdown": "md", "word": "docx", "latex": "tables"}


def _formats(value: Any) -> Any:
    names = map(lower_case, value.split(",") if isinstance(value, str) else listed(value))
    return [PLAIN_NAMES.get(str(name), name) for name in names]


def checked_formats(given: Iterable[str], option: str) -> list[str]:
    """Formats named outside a config. Each item may hold several, with commas between."""
    known = get_args(Format)
    chosen = [name for item in ([given] if isinstance(given, str) else given) for name in _formats(str(item))]
    for name in chosen:
        if name not in known:
            fix = did_you_mean(name, known, f"choose from {', '.join(known)}")
            raise ReportgenError(f"there is no format {name!r}", Location(option), fix)
    return chosen


class Output(Section):
    dir: File | None = Field(None, description="The report's folder; by default reports/<config name>.")
    formats: Annotated[tuple[Format, ...], BeforeValidator(_formats)] = Field(
        DEFAULT_FORMATS, description="What to write beside results.json."
    )

    def folder(self, config: Path) -> Path:
        return self.dir.path if self.dir else Path("reports", config.stem)
