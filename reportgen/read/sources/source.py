"""One file on its way into the database, with what the config says about reading it."""

from dataclasses import dataclass
from pathlib import Path

from reportgen.config import Config, Reading
from reportgen.errors import Location, ReportgenError
from reportgen.read.limits import MAX_COLUMNS
from reportgen.read.notes import Notes
from reportgen.read.tables.database import Database


@dataclass(frozen=True)
class Options:
    """What the config says of this file alone."""

    own: Reading
    under: tuple[str, ...]  # the keys that lead to its `file`
    names_sheet: bool  # a workbook is called by its sheet as well


@dataclass(frozen=True)
class Source:
    path: Path  # may be an unpacked copy
    name: str
    whole: str  # the file, folder or glob that it is part of
    config: Config
    db: Database
    notes: Notes
    as_text: bool  # no column of a text file may be stored as numbers
    options: Options

    @property
    def read(self) -> Reading:
        return self.options.own.over(self.config.read)

    def setting_at(self, key: str) -> Location:
        is_own = getattr(self.options.own, key) is not None
        return self.config.at(*(self.options.under if is_own else ()), "read", key)

    def guess(self, setting: str, value: str, reason: str) -> None:
        self.notes.guess(setting, value, reason, self.whole)

    def error(self, what: str, fix: str, row: int | None = None) -> ReportgenError:
        return ReportgenError(what, Location(self.name, within=f"row {row}" if row else None), fix)

    def damaged(self, kind: str) -> ReportgenError:
        return self.error(f"this {kind} file is damaged or cut short", "export or copy it again")

    def check_width(self, columns: int) -> None:
        if columns > MAX_COLUMNS:
            what = f"this file has {columns:,} columns, and the limit is {MAX_COLUMNS:,}"
            raise self.error(what, "keep only the labels, the scores and the columns to slice by")

    def empty(self) -> ReportgenError:
        return self.error("this file is empty", "check that the step that writes it has finished")
