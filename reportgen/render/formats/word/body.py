"""Blocks to a Word document's paragraphs."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any

from docx.document import Document
from docx.shared import Emu, Inches, Pt
from docx.text.paragraph import Paragraph as WordParagraph

from reportgen.render.formats.blocks import (
    Block,
    Box,
    Figure,
    Heading,
    Items,
    Paragraph,
    Table,
    Text,
    anchor_of,
    printable,
    walk,
    without_number,
)
from reportgen.render.formats.pictures import standalone
from reportgen.render.formats.source import Source
from reportgen.render.formats.word.markup import add_field, add_text, bookmark_name, element
from reportgen.render.formats.word.styles import TEXT_WIDTH
from reportgen.render.formats.word.tables import add_table

ROLES = {"body": "Normal", "note": "Note", "subtitle": "Subtitle"}
TALLEST_PICTURE = Inches(8.3)  # leaves room for the caption


class Body:
    def __init__(self, file: Document, source: Source) -> None:
        self._file, self._document = file, source.document
        self._targets = {
            anchor: self._quotable(block, anchor)
            for block in walk(source.blocks)
            if (anchor := anchor_of(block))
        }
        self._bookmark_ids = count()
        self._after_table = False

    def add(self, blocks: list[Block], box: str | None = None) -> None:
        for block in blocks:
            match block:
                case Heading(level, text):
                    usual = "Title" if level == 1 else f"Heading {min(level - 1, 3)}"
                    paragraph = self._paragraph((), "Verdict Heading" if box else usual)
                    with self._bookmark(paragraph, anchor_of(block)):
                        add_text(paragraph, text, self._targets)
                case Paragraph(text, role):
                    self._paragraph(text, box or ROLES[role])
                case Items():
                    self._list(block)
                case Box(inner, kind):
                    self.add(inner, kind.title())
                case Table():
                    self._table(block)
                case Figure():
                    self._figure(block)

    def _paragraph(self, text: Text, style: str) -> WordParagraph:
        paragraph = self._file.add_paragraph()
        paragraph._p.style = style.replace(" ", "")  # by id: a look-up by name takes a millisecond
        if self._after_table and style in ("Normal", "List Bullet", "List Number"):
            paragraph.paragraph_format.space_before = Pt(10)  # a table has no space of its own
        self._after_table = False
        add_text(paragraph, text, self._targets)
        return paragraph

    @contextmanager
    def _bookmark(self, paragraph: WordParagraph, anchor: str | None) -> Iterator[None]:
        """Mark what is added to the paragraph meanwhile."""
        number = next(self._bookmark_ids)
        if anchor:
            paragraph._p.append(element("bookmarkStart", id=number, name=bookmark_name(anchor)))
        yield
        if anchor:
            paragraph._p.append(element("bookmarkEnd", id=number))

    def _list(self, block: Items) -> None:
        sequence = self._new_sequence() if block.ordered else None
        for item in block.items:
            paragraph = self._paragraph(item, "List Number" if block.ordered else "List Bullet")
            if sequence is not None:
                properties: Any = paragraph._p.get_or_add_pPr()
                properties.get_or_add_numPr().get_or_add_numId().val = sequence

    def _new_sequence(self) -> int:
        """Lists of one style share their numbers, unless each is told to start again."""
        numbering = self._file.part.numbering_part.element
        shared = numbering.num_having_numId(self._file.styles["List Number"].element.pPr.numPr.numId.val)
        own = numbering.add_num(shared.abstractNumId.val)
        own.add_lvlOverride(0).add_startOverride(1)
        return int(own.numId)

    def _table(self, table: Table) -> None:
        if table.caption:
            self._caption(table)
        elif self._after_table:
            self._paragraph((), "Note")  # Word joins tables that touch
        add_table(self._file, table, self._targets)
        self._after_table = True

    def _figure(self, figure: Figure) -> None:
        gallery = self._document.gallery
        paragraph = self._paragraph((), "Figure")
        room = TEXT_WIDTH if len(figure.panels) == 1 else TEXT_WIDTH / min(len(figure.panels), 3) - Pt(8)
        for index, panel in enumerate(figure.panels):
            png = io.BytesIO(gallery.saved(standalone(panel, gallery), "png"))
            picture = paragraph.add_run("  " if index else "").add_picture(png)
            scale = min(1, room / picture.width, TALLEST_PICTURE / picture.height)
            picture.width, picture.height = Emu(int(picture.width * scale)), Emu(int(picture.height * scale))
            picture._inline.docPr.set("descr", panel.alt)
            picture._inline.attrib.update({"distL": "0", "distR": "0"})  # or LibreOffice adds margins
        below = self._caption(figure).paragraph_format  # the style suits a caption that stands above
        below.keep_with_next, below.space_before, below.space_after = False, Pt(3), Pt(12)

    def _number(self, block: Table | Figure) -> tuple[str, str]:
        """Give a caption's label and number, as in ("Table", "S1"). The number is empty if it has none."""
        kind = "table" if isinstance(block, Table) else "figure"
        return kind.title(), printable(self._document.numbering.find(kind, block.key or "") or "")

    def _quotable(self, block: Block, anchor: str) -> dict[str, str]:
        if not isinstance(block, Table | Figure):
            return {}
        label, number = self._number(block)
        return {f"{label} {number}": bookmark_name(anchor), number: bookmark_name(f"{anchor} number")}

    def _caption(self, block: Table | Figure) -> WordParagraph:
        """The number is a field, so that Word can list the tables, and renumber them and their mentions."""
        (label, number), anchor = self._number(block), anchor_of(block)
        rest = without_number(block.caption, number)
        paragraph = self._paragraph((), "Caption")
        with self._bookmark(paragraph, anchor):
            if rest != block.caption:
                keys = [entry.key for entry in self._document.numbering.entries(label.lower())]
                place = str(keys.index(block.key or "") + 1)
                paragraph.add_run(f"{label} ").bold = True
                with self._bookmark(paragraph, f"{anchor} number"):
                    paragraph.add_run(number.removesuffix(place)).bold = True
                    add_field(paragraph, f"SEQ {label} \\* ARABIC", place, bold=True)
        if rest != block.caption:
            paragraph.add_run(". ").bold = True
        add_text(paragraph, rest, self._targets)
        return paragraph
