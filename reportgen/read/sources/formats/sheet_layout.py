"""Merged cells and hidden rows, which a sheet's values alone do not show."""

import io
import posixpath
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lxml import etree

Grid = list[list[Any]]
Range = tuple[tuple[int, int], tuple[int, int]]  # the first and last (row, column), from 0
TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


@dataclass
class SheetLayout:
    merged: list[Range] = field(default_factory=list)
    hidden: list[range] = field(default_factory=list)  # rows, from 0


def layout_of(path: Path, sheet: str, merged: list[Range]) -> SheetLayout:
    """Add to the ranges that calamine gives, which are those of xlsx and xls files."""
    with path.open("rb") as file:
        if file.read(2) != b"PK":
            return SheetLayout(merged)
    with zipfile.ZipFile(path) as archive:
        if "content.xml" in archive.namelist():
            return _open_document(archive.read("content.xml"), sheet)
        if "xl/workbook.xml" in archive.namelist():
            return SheetLayout(merged, list(_hidden_in_xlsx(archive, sheet)))
    return SheetLayout(merged)


def fill_merged(grid: Grid, merged: list[Range], first_case: int) -> None:
    """Give each cell from the row `first_case` on the value that its merged range shows."""
    if not merged:
        return
    filled = [sum(cell != "" for cell in row) for row in grid]
    for (top, left), (bottom, right) in merged:
        if not first_case <= top < len(grid) or left >= len(grid[top]) or grid[top][left] == "":
            continue
        if right > left and filled[top] == 1:  # a note or a heading across the table
            continue
        for number in range(top, min(bottom + 1, len(grid))):
            if filled[number]:  # a row with nothing of its own is a spacer, or half of a tall row
                row = grid[number]
                row[left : right + 1] = [grid[top][left]] * len(row[left : right + 1])


def _elements(xml: bytes, *tags: str) -> Iterator[Any]:
    for _, element in etree.iterparse(io.BytesIO(xml), tag=tags, resolve_entities=False):
        yield element
        element.clear()
        while element.getprevious() is not None:
            del element.getparent()[0]


def _hidden_in_xlsx(archive: zipfile.ZipFile, sheet: str) -> Iterator[range]:
    links = _elements(archive.read("xl/_rels/workbook.xml.rels"), "{*}Relationship")
    targets = {link.get("Id"): link.get("Target") for link in links}
    sheets = _elements(archive.read("xl/workbook.xml"), "{*}sheet")
    own = next(dict(each.attrib) for each in sheets if each.get("name") == sheet)
    target = next(targets[value] for key, value in own.items() if key.endswith("}id"))
    members = {name.casefold().replace("\\", "/"): name for name in archive.namelist()}
    xml = archive.read(members[posixpath.normpath(posixpath.join("/xl", target))[1:].casefold()])
    if not any(f"hidden={quote}{yes}".encode() in xml for quote in "\"'" for yes in ("1", "true")):
        return
    number = 0
    for row in _elements(xml, "{*}row"):
        number = int(row.get("r", number + 1))
        if row.get("hidden") in ("1", "true"):
            yield range(number - 1, number)


def _open_document(xml: bytes, sheet: str) -> SheetLayout:
    layout, top = SheetLayout(), 0
    if b"-spanned" not in xml and b"visibility" not in xml:
        return layout
    for row in _elements(xml, f"{TABLE}table-row"):
        if next(row.iterancestors(f"{TABLE}table")).get(f"{TABLE}name") != sheet:
            continue
        repeats, left = _number(row, "rows-repeated"), 0
        groups = row.iterancestors(f"{TABLE}table-row-group")
        is_folded = any(group.get(f"{TABLE}display") == "false" for group in groups)
        if is_folded or row.get(f"{TABLE}visibility") in ("collapse", "filter"):
            layout.hidden.append(range(top, top + repeats))
        for cell in row.iterchildren(f"{TABLE}table-cell", f"{TABLE}covered-table-cell"):
            height, width = _number(cell, "rows-spanned"), _number(cell, "columns-spanned")
            if height * width > 1 and len(cell):
                tops = range(top, top + repeats)
                layout.merged += [((own, left), (own + height - 1, left + width - 1)) for own in tops]
            left += _number(cell, "columns-repeated")
        top += repeats
    return layout


def _number(element: Any, of: str) -> int:
    return int(element.get(f"{TABLE}number-{of}", 1))
