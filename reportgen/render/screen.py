"""What screen.css needs to lay out any table or figure on a phone, added to a page's finished HTML."""

import math
import re

from lxml import etree
from lxml.etree import _Element as Element
from markupsafe import Markup

from reportgen.render.cells import PlacedCell, placed_cells

# An innermost table, with the end of the tag before it if that tag already says how the table is shown.
TABLE = re.compile(r'(tabindex="0">\s*|class="key">\s*)?(<table\b(?:(?!<table\b).)*?</table>)', re.DOTALL)
DRAWING = re.compile(r'<img (?=[^>]*data-figure=)[^>]*src="(data:image/svg\+xml,[^"]*)"[^>]*>')
SMALLEST_TEXT, NARROWEST_COLUMN = 9, 290  # in pixels
LONGEST_PHRASE = 36  # letters; more is prose, which needs a line of its own
MOST_COLUMNS_THAT_FIT = 3


def for_screen(body: str) -> Markup:
    """Stack the tables that are read row by row, and let grids and wide figures scroll."""
    start = body.find('<div class="first-page')
    first_page = range(start, _end_of_div(body, start)) if start >= 0 else range(0)
    body = TABLE.sub(lambda found: _table(found[1], found[2], found.start(2) in first_page), body)
    return Markup(DRAWING.sub(lambda found: _drawing(found[0], found[1]), body))


def _end_of_div(html: str, start: int) -> int:
    depth = 0
    for tag in re.compile(r"<(/?)div\b").finditer(html, start):
        depth += -1 if tag[1] else 1
        if not depth:
            return tag.start()
    return len(html)


def _scrolling(html: str) -> str:
    return f'<div class="scrolls" tabindex="0">{html}</div>'


def _drawing(image: str, svg: str) -> str:
    """Give a figure the width at which its smallest text is legible."""
    # matplotlib draws letters at 100 points and scales them.
    sizes = [100 * float(scale) for scale in re.findall(r"scale\(([\d.]+) -[\d.]+\)", svg)]
    width = re.search(r"viewBox='0 0 ([\d.]+)", svg)
    legible = math.ceil(float(width[1]) * SMALLEST_TEXT / min(sizes)) if width and sizes else 0
    if legible <= NARROWEST_COLUMN:
        return image
    return _scrolling(f'{image[:-1]} style="--legible: {legible}px">')


def _table(holder: str | None, html: str, on_first_page: bool) -> str:
    table = etree.fromstring(html, etree.HTMLParser(huge_tree=True))[0][0]
    head = placed_cells(table.findall("thead/tr"))
    body = placed_cells(table.findall("tr") + table.findall("tbody/tr"))
    prose = [cell for cell, *_ in body if len(_text(cell)) > LONGEST_PHRASE and not _has(cell, "num")]
    for cell in prose:
        _add(cell, "prose")
    width = max((columns.stop for *_, columns in head), default=0)
    numeric = {columns.start for cell, _, columns in body if _has(cell, "num")}
    # A grid is mostly numbers. An outcome comes last in its row, and must not be the column that is hidden.
    is_grid = 2 * len(numeric) > width and not any(_has(part, "outcome") for part in table.iter("*"))
    is_list = not is_grid and (bool(prose) or width > MOST_COLUMNS_THAT_FIT)
    if width > 2 and (on_first_page or is_list) and not _has(table, "matrix"):
        _stack(table, head, body)
    html = etree.tostring(table, method="html", encoding="unicode")
    return holder + html if holder else _scrolling(html)


def _stack(table: Element, head: list[PlacedCell], body: list[PlacedCell]) -> None:
    """Give each value its column's heading. The first column's stands once, above the rows."""
    _add(table, "stacked")
    for rows in table.findall("tbody")[:1]:
        rows.set("data-label", _text(head[0].element))
    explained = set()
    for cell, _, columns in body:
        if columns.start and not _has(cell, "visual"):
            with_notes = columns.start not in explained
            above = (_text(heading, with_notes) for heading, _, spanned in head if columns.start in spanned)
            cell.set("data-label", ", ".join(filter(None, above)))
            explained.add(columns.start)


def _text(cell: Element, with_notes: bool = True) -> str:
    """Put a cell's lines on one line."""
    html = etree.tostring(cell, method="html", encoding="unicode", with_tail=False)
    html = re.sub(r"\s*<small\b[^>]*>(.+?)</small>", r" (\1)" if with_notes else "", html, flags=re.DOTALL)
    return Markup(html.replace("<br>", " ")).striptags()


def _has(element: Element, name: str) -> bool:
    return name in element.get("class", "").split()


def _add(element: Element, name: str) -> None:
    element.set("class", f"{element.get('class', '')} {name}".strip())
