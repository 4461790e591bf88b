"""Models that run side by side, arranged for the templates."""

import hashlib
import re
from typing import NamedTuple

from reportgen.render.nightly_pages import Entry, entry_of
from reportgen.results.document import Results, SideBySide

TEMPLATE = "nightly-side-by-side.html"


class Line(NamedTuple):
    model: str
    rows: int
    folder: str
    entry: Entry


class SideBySideView:
    def __init__(self, side_by_side: SideBySide) -> None:
        self.absent, self.are_versions = side_by_side.absent, side_by_side.are_versions
        self.lines = [
            Line(part.models[0].name, part.detail.nightly.rows, folder_of(part), entry_of(part))
            for part in side_by_side.parts
            if part.detail.nightly
        ]


def folder_of(part: Results) -> str:
    """Name the folder of a model's own report, so that no two names share one on any file system."""
    name = part.models[0].name
    plain = "-".join(re.findall(r"[a-z0-9_]+", name.lower()))[:40]
    return f"model-{plain}" + f"-{hashlib.sha256(name.encode()).hexdigest()[:6]}" * (plain != name)
