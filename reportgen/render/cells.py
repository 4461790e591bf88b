"""Where the cells of an HTML table fall, once their spans are allowed for."""

import re
from typing import NamedTuple

from lxml.etree import _Element as Element

WIDEST_SPAN = 1_000  # as in a browser


class PlacedCell(NamedTuple):
    element: Element
    rows: range
    columns: range


def placed_cells(rows: list[Element]) -> list[PlacedCell]:
    placed, free_from = [], dict[int, int]()  # the row from which each column is free
    for top, row in enumerate(rows):
        left = 0
        for cell in row.iterchildren("th", "td"):
            while free_from.get(left, 0) > top:
                left += 1
            bottom = min(top + _extent(cell, "rowspan"), len(rows))
            columns = range(left, left + _extent(cell, "colspan"))
            free_from.update(dict.fromkeys(columns, bottom))
            placed.append(PlacedCell(cell, range(top, bottom), columns))
    return placed


def _extent(cell: Element, attribute: str) -> int:
    digits = re.match(r"\s*([0-9]{1,9})", cell.get(attribute, ""))
    return min(max(int(digits[1]), 1), WIDEST_SPAN) if digits else 1
