"""An editable Word table, with its header repeated on each page."""

from typing import Any

from docx.document import Document
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml.ns import qn
from docx.shared import Pt, Twips
from docx.text.paragraph import Paragraph
from docx.text.run import Run

from reportgen.render.formats.blocks import Cell, Table, placed, plain
from reportgen.render.formats.widths import Widths, fitted, with_whole_intervals
from reportgen.render.formats.word.markup import Targets, add_text, element, rule
from reportgen.render.formats.word.styles import PARAGRAPHS, TABLE_STYLE, TEXT_WIDTH

LETTERS_IN_LINE = 100
MOST_ROWS_KEPT_TOGETHER = 10
LONGEST_TITLE = 255
SMALLEST_TYPE = 6  # points


def add_table(file: Document, table: Table, targets: Targets) -> None:
    table = with_whole_intervals(fitted(table, LETTERS_IN_LINE))
    needs = Widths.of(table)
    widths = [int(TEXT_WIDTH.twips * share) for share in needs.shares(LETTERS_IN_LINE)]
    made = file.add_table(0, table.width, TABLE_STYLE)
    made.autofit = False
    if table.caption:  # the table's alt text
        made._tbl.tblPr.append(element("tblCaption", val=plain(table.caption[:1])[:LONGEST_TITLE].strip()))
    for column, width in zip(made.columns, widths, strict=True):
        column.width = Twips(width)
    rows = table.rows
    for index, row in enumerate(rows):
        is_head = index < len(table.head)
        leads = is_head or len(row) == 1 or len(rows) <= MOST_ROWS_KEPT_TOGETHER or row[0].continues
        line = element("tr", element("trPr", element("cantSplit"), *[element("tblHeader")] * is_head))
        made._tbl.append(line)
        for start, cell in placed(row):
            paragraph = Paragraph(element("p"), made)
            paragraph._p.style = "TableHeading" if is_head else "TableText"
            if leads and index < len(rows) - 1:
                paragraph.paragraph_format.keep_with_next = True
            if cell.numeric:
                paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
            if not cell.continued:
                add_text(paragraph, cell.text, targets)
            ruled = index == len(table.head) - 1 or (is_head and cell.columns > 1)
            looks = _properties(cell, sum(widths[start : start + cell.columns]), ruled, is_head)
            line.append(element("tc", looks, paragraph._p))
    if (needed := sum(needs.least)) > LETTERS_IN_LINE:  # smaller type, rather than numbers broken in two
        size = max(PARAGRAPHS["Table Text"][0] * LETTERS_IN_LINE / needed, SMALLEST_TYPE)
        for run in made._tbl.iter(qn("w:r")):
            Run(run, made).font.size = Pt(int(2 * size) / 2)


def _properties(cell: Cell, width: int, ruled: bool, is_head: bool) -> Any:
    """In the order that the schema demands."""
    properties = element("tcPr", element("tcW", w=width, type="dxa"))
    if cell.columns > 1:
        properties.append(element("gridSpan", val=cell.columns))
    if cell.continued or cell.continues:
        properties.append(element("vMerge", val="continue" if cell.continued else "restart"))
    if ruled or (is_head and cell.continues):
        properties.append(element("tcBorders", rule("bottom", 4)))
    if is_head:
        properties.append(element("vAlign", val="bottom"))
    return properties
