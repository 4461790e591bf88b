"""The report's HTML to blocks. docs/templates.md lists the markup that is understood."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import takewhile
from typing import Any, Literal

from lxml import etree
from lxml.etree import _Element as Element

from reportgen.render.cells import placed_cells
from reportgen.render.formats.blocks import (
    NEW_LINE,
    Block,
    Box,
    Cell,
    DetailsEnd,
    DetailsStart,
    Figure,
    Heading,
    Items,
    KeyEntry,
    Panel,
    Paragraph,
    Preformatted,
    Row,
    Span,
    Table,
    Text,
    plain,
    printable,
)

DECORATION = {"visual", "dot", "screen-only"}
HEADINGS = {f"h{level}": level for level in range(1, 7)}
CONTAINERS = {"div", "section", "article", "header", "footer", "aside", "summary", "p", "dl", "dt", "dd"}
LAID_OUT = ("table", "pre", "details")  # whatever holds one of these is a block too
BLOCKS = {*CONTAINERS, *HEADINGS, *LAID_OUT, "ul", "ol", "li", "nav", "blockquote", "tr", "caption", "figure"}
STYLES = {"b": "bold", "strong": "bold", "i": "italic", "em": "italic", "code": "code", "sup": "raised"}
SMALL_CLASSES = {"note", "interval"}


def parse_blocks(html: str) -> list[Block]:
    return list(_blocks(_root(html)))


def parse_text(html: str) -> Text:
    return _text(_root(html))


def _root(html: str) -> Element:
    # The figures' data URIs are longer than the parser's usual limit on an attribute.
    parser = etree.HTMLParser(remove_comments=True, huge_tree=True)
    return etree.fromstring(f"<html><body><div>{printable(html)}</div></body></html>", parser)[0]


def _classes(element: Element) -> set[str]:
    return set(element.get("class", "").split())


def _is_dropped(element: Element) -> bool:
    return element.tag in ("script", "style") or bool(_classes(element) & DECORATION)


def _blocks(parent: Element, without: Element | None = None) -> Iterator[Block]:
    """Text that stands between blocks becomes a paragraph."""
    classes = _classes(parent)
    role: Literal["body", "note", "subtitle"]
    role = "subtitle" if "subtitle" in classes else "note" if "note" in classes else "body"
    style = Span("", bold=parent.tag in ("dt", "summary"))
    loose = list(_words(parent.text, style))
    for child in parent:
        if child.tag not in BLOCKS and next(child.iter(*LAID_OUT), None) is None:
            loose += _spans(child, style)
        elif not _is_dropped(child) and child is not without:
            if text := _tidy(loose):
                yield Paragraph(text, role)
            loose = []
            yield from _block(child)
        loose += _words(child.tail, style)
    if text := _tidy(loose):
        yield Paragraph(text, role)


def _block(element: Element) -> Iterator[Block]:
    tag = element.tag
    if tag in HEADINGS:
        parent = element.getparent()
        opens = parent is not None and parent[0] is element
        anchor = element.get("id") or (parent.get("id") if parent is not None and opens else None)
        yield Heading(HEADINGS[tag], _text(element), anchor)
    elif tag in ("ul", "ol"):
        if items := [text for item in element if not _is_dropped(item) and (text := _text(item))]:
            yield Items(items, ordered=tag == "ol")
    elif tag == "nav":
        return  # only the PDF knows its page numbers
    elif tag == "blockquote" or "verdict" in _classes(element):
        yield Box(list(_blocks(element)), "quote" if tag == "blockquote" else "verdict")
    elif tag == "table":
        if (table := _table(element)).rows:
            yield table
        elif table.caption:
            yield Paragraph(table.caption)
    elif tag == "pre":
        if lines := tuple(_code_lines(element, " ")):
            yield Preformatted(lines)
    elif tag == "details":
        summary = element.find("summary")
        yield DetailsStart(_text(summary, bold=True), is_open="open" in element.attrib)
        yield from _blocks(element, without=summary)
        yield DetailsEnd()
    elif tag == "figure" and element.find(".//img[@data-figure]") is not None:
        yield _figure(element)
    else:
        yield from _blocks(element)


def _text(element: Element | None, bold: bool = False) -> Text:
    return () if element is None else _tidy(_within(element, Span("", bold=bold)))


def _words(text: str | None, style: Span) -> Iterator[Span]:
    if text:
        yield replace(style, text=re.sub(r"[ \t\r\n\u2028\u2029]+", " ", text))


def _code_lines(pre: Element, space: str) -> Iterator[Span]:
    parts: Any = pre.xpath(".//text() | .//br")
    text = "".join(part if isinstance(part, str) else NEW_LINE for part in parts)
    for index, line in enumerate(text.strip("\n").rstrip().splitlines()):
        yield from [Span(NEW_LINE)] if index else []
        yield from [Span(line.replace(" ", space), code=True)] if line else []


def _within(element: Element, style: Span) -> Iterator[Span]:
    yield from _words(element.text, style)
    for child in element:
        yield from _spans(child, style)
        yield from _words(child.tail, style)


def _spans(element: Element, style: Span) -> Iterator[Span]:
    if _is_dropped(element):
        return
    changes: dict[str, Any] = {STYLES[element.tag]: True} if element.tag in STYLES else {}
    if element.tag == "small" or _classes(element) & SMALL_CLASSES:
        changes["small"] = True
    if _classes(element) & {"severity", "outcome"}:
        changes |= {"bold": True, "small": False}
    if element.tag == "a":
        changes["link"] = element.get("href")
    breaks = [Span(NEW_LINE)] if element.tag in BLOCKS or element.tag in ("small", "br") else []
    if element.tag in ("td", "th") and element.getprevious() is not None:  # a table within a cell or an item
        yield replace(style, text=" · ")
    is_code = element.tag == "pre"
    inner = _code_lines(element, "\xa0") if is_code else _within(element, replace(style, **changes))
    yield from (*breaks, *inner, *breaks)


def _tidy(spans: Iterable[Span]) -> Text:
    """White space as a browser shows it, with neighbours of one style joined."""
    kept: list[Span] = []

    def trim_end() -> None:
        while kept and not kept[-1].text.strip(" \n"):
            kept.pop()
        if kept:
            kept[-1] = replace(kept[-1], text=kept[-1].text.rstrip(" "))

    for span in spans:
        if span.text == NEW_LINE:
            trim_end()
            kept += [span] if kept else []
            continue
        text = span.text.lstrip(" ") if not kept or kept[-1].text[-1] in " \n" else span.text
        if kept and kept[-1].text != NEW_LINE and replace(span, text=kept[-1].text) == kept[-1]:
            text = kept.pop().text + text
        if text:
            kept.append(replace(span, text=text))
    trim_end()
    return tuple(kept)


def _table(table: Element) -> Table:
    def shown(path: str) -> list[Element]:
        found: Any = table.xpath(path)
        return [row for row in found if not _is_dropped(row)]

    head, body = shown("thead/tr"), [*shown("tr | tbody/tr"), *shown("tfoot/tr")]
    if not head:  # the leading rows that hold only headings stand in for it
        head = list(takewhile(lambda row: row.find("td") is None, body[:-1]))
        body = body[len(head) :]
    rows = _grid([*head, *body])
    return Table(rows[: len(head)], rows[len(head) :], _text(table.find("caption")), table.get("data-table"))


def _grid(rows: list[Element]) -> list[Row]:
    """Cells are laid out before decoration is dropped, because a cell may span a decorative column."""
    slots: list[dict[int, Element]] = [{} for _ in rows]
    for placed in placed_cells(rows):
        for index in placed.rows:
            slots[index].update(dict.fromkeys(placed.columns, placed.element))
    shown = sorted(
        {
            column
            for row in slots
            for column, cell in row.items()
            if not _is_dropped(cell) and row.get(column - 1) is not cell
        }
    )
    return [_row(slots, index, shown, rows[index]) for index in range(len(rows))] if shown else []


def _row(slots: list[dict[int, Element]], index: int, shown: list[int], row: Element) -> Row:
    above, below = (slots[i] if 0 <= i < len(slots) else {} for i in (index - 1, index + 1))
    stands_out = bool(_classes(row) & {"group", "current"})
    cells: Row = []
    previous = None
    for column in shown:
        element = slots[index].get(column)
        if element is None or _is_dropped(element):
            cells.append(Cell())
        elif element is previous:
            cells[-1] = replace(cells[-1], columns=cells[-1].columns + 1)
        else:
            cells.append(
                Cell(
                    _text(element, bold=stands_out),
                    numeric="num" in _classes(element),
                    continued=above.get(column) is element,
                    continues=below.get(column) is element,
                )
            )
        previous = element
    return cells


def _figure(figure: Element) -> Figure:
    panels = [_panel(image) for image in figure.findall(".//img[@data-figure]")]
    key = figure.get("id", panels[0].image).removeprefix("figure-")
    return Figure(key, panels, _text(figure.find("figcaption")))


def _panel(image: Element) -> Panel:
    """A key stands just after its image. A title stands just before it, or is the key's caption."""
    before, after = image.getprevious(), image.getnext()
    titled = before is not None and before.tag != "img" and "key" not in _classes(before)
    key = after if after is not None and "key" in _classes(after) else etree.Element("div")
    return Panel(
        image.get("data-figure", ""),
        " ".join(image.get("alt", "").split()),
        plain(_text(before if titled else key.find(".//caption"))),
        [_key_entry(row) for row in key.iter("tr")],
    )


def _key_entry(row: Element) -> KeyEntry:
    marks = [mark for part in row.iter() if "dot" in _classes(part) for mark in _classes(part) - {"dot"}]
    return KeyEntry(min(marks, default=""), plain(_text(row[0])), plain(_text(row[-1])))
