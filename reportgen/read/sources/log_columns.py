"""Columns that logs gain or lose as models come and go."""

from collections.abc import Sequence

from reportgen.cases import Resume
from reportgen.config import Columns
from reportgen.errors import Location, ReportgenError
from reportgen.read.column_names import folded
from reportgen.read.notes import shown
from reportgen.read.tables.table import Part


def has_column(part: Part, name: str) -> bool:
    return name.isdecimal() or folded(name) in map(folded, part.header or ())


def stand_ins(parts: Sequence[Part], columns: Columns, resume: Resume) -> dict[str, str | None]:
    """Give the columns that a log may lack, with what they then hold. A misspelt one is not among them."""
    if columns.model and columns.model not in resume.fill:
        lacking = [part for part in parts if not has_column(part, columns.model)]
        if 0 < len(lacking) < len(parts):
            what = f"this log has no column {shown(columns.model)} to say which model its rows are from"
            fix = "if logs without it are all one model's, name that one with `baseline: NAME`"
            raise ReportgenError(what, Location(lacking[0].name), fix)
    optional = filter(None, [columns.version, *(columns.ignore or ())])
    return {name: None for name in optional if any(has_column(p, name) for p in parts)} | dict(resume.fill)


def has_outputs(part: Part, columns: Columns) -> bool:
    return all(has_column(part, name) for name in columns.outputs)
