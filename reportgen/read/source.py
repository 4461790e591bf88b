"""One file on its way into the database, with what the config says about reading it."""

from dataclasses import dataclass
from pathlib import Path

from reportgen.config import Config
from reportgen.errors import Location, ReportgenError
from reportgen.read.database import Database
from reportgen.read.notes import Notes


@dataclass(frozen=True)
class Source:
    path: Path  # may be an unpacked copy
    name: str
    whole: str  # the file, folder or glob that it is part of
    config: Config
    db: Database
    notes: Notes
    as_text: bool  # no column of a text file may be stored as numbers

    def guess(self, setting: str, value: str, reason: str) -> None:
        self.notes.guess(setting, value, reason, self.whole)

    def error(self, what: str, fix: str, row: int | None = None) -> ReportgenError:
        return ReportgenError(what, Location(self.name, within=f"row {row}" if row else None), fix)

    def damaged(self, kind: str) -> ReportgenError:
        return self.error(f"this {kind} file is damaged or cut short", "export or copy it again")

    def empty(self) -> ReportgenError:
        return self.error("this file is empty", "check that the step that writes it has finished")
