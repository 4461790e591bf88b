"""CSV that a spreadsheet opens without running any of it."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from reportgen.render.formats.blocks import printable

NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+|%)?")
FORMULA_OPENERS = ("=", "+", "-", "@")
# Where the list separator is a semicolon, a spreadsheet starts a new cell after each one.
FORMULA_WITHIN = re.compile(r'(?<=[;\t\r\n])(?="?[=+@-])')


def to_csv(rows: Iterable[Iterable[str]]) -> bytes:
    file = io.StringIO()
    csv.writer(file).writerows(map(_defused, row) for row in rows)
    text = file.getvalue()
    # Without a byte order mark, Excel reads anything beyond ASCII in the system's own encoding.
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


@lru_cache(maxsize=1024)  # a long list of cases repeats the same few words
def _defused(cell: str) -> str:
    """An apostrophe is the spreadsheets' own mark for text."""
    if NUMBER.fullmatch(cell):
        return cell
    cell = FORMULA_WITHIN.sub("'", printable(cell))
    opener = unicodedata.normalize("NFKC", cell.lstrip()[:1])  # full-width signs count too
    return f"'{cell}" if opener in FORMULA_OPENERS else cell
