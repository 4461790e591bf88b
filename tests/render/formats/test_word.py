import io
import re
from itertools import takewhile

import docx
import pytest
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml.ns import qn

from reportgen.render.document import Document
from reportgen.render.formats import Source, write
from reportgen.render.formats.parse import parse_blocks
from reportgen.render.numbering import Numbering
from tests.support import nasty
from tests.support.reports import SHOWN_LABELS


@pytest.fixture(scope="module")
def word(report):
    return docx.Document(io.BytesIO(report.files["report.docx"]))


def styled(word, style: str) -> list[str]:
    return ["".join(p._p.xpath(".//w:t/text()")) for p in word.paragraphs if p.style.name == style]


def test_headings_and_captions_have_real_styles(word, report):
    def on_page(xpath: str) -> list[list[str]]:
        return [part.text_content().replace("\x07", "\ufffd").split() for part in report.on_page(xpath)]

    assert styled(word, "Title") == [nasty.TITLE] == [word.core_properties.title]
    assert len(styled(word, "Heading 1")) >= len(report.on_page("//section"))
    assert [caption.split() for caption in styled(word, "Caption")] == on_page("//caption | //figcaption")


def bookmarked(body, name: str) -> str:
    (start,) = body.xpath(f".//w:bookmarkStart[@w:name='{name}']")
    (end,) = body.xpath(f".//w:bookmarkEnd[@w:id='{start.get(qn('w:id'))}']")
    return "".join(map(text_of, takewhile(lambda node: node is not end, start.itersiblings())))


def text_of(node) -> str:
    return "".join(text.text or "" for text in node.iter(qn("w:t")))


def test_updating_the_fields_would_change_no_number_and_word_is_not_asked_to(word, report):
    body = word.element.body
    fields = [(field.get(qn("w:instr")).split(), text_of(field)) for field in body.iter(qn("w:fldSimple"))]
    for label, captions in (("Table", "//table[@data-table]/caption"), ("Figure", "//figcaption")):
        shown = [text for code, text in fields if code[:2] == ["SEQ", label]]
        assert shown == [str(n + 1) for n in range(len(report.on_page(captions)))]

    mentions = [(text, bookmarked(body, code[1])) for code, text in fields if code[0] == "REF"]
    assert len(mentions) == len(
        report.on_page("//a[starts-with(@href, '#table-') or starts-with(@href, '#figure-')]")
    )
    assert all(text.split() == quoted.split() for text, quoted in mentions)
    assert not word.settings.element.xpath("w:updateFields") + body.xpath(".//@w:dirty")


def test_a_mention_of_a_table_is_a_field_that_keeps_the_prefix(release):
    source = Source(Document(release.results))
    source.document.numbering = Numbering("S")
    source.document.numbering.settled(lambda: source.document.numbering.add("table", "a"))
    source.blocks = parse_blocks(
        '<p><a href="#table-a">Table S1</a>, <a href="#table-a">S1</a>, <a href="#table-a">below</a></p>'
        '<table data-table="a"><caption><b>Table S1. A.</b></caption><tr><td>x</table>'
    )
    body = docx.Document(io.BytesIO(write("docx", source)["report.docx"])).element.body

    names = [code.split()[1] for code in body.xpath(".//w:fldSimple/@w:instr") if code.startswith(" REF")]
    assert [bookmarked(body, name) for name in names] == ["Table S1", "S1"]
    assert body.xpath(".//w:hyperlink//w:t/text()") == ["below"]
    assert body.xpath(".//w:tblCaption/@w:val") == ["Table S1. A."]


def test_every_style_and_link_leads_somewhere(word):
    body = word.element.body
    styles = {style.style_id for style in word.styles if style.type != WD_STYLE_TYPE.LIST}

    assert set(body.xpath(".//w:pStyle/@w:val | .//w:rStyle/@w:val | .//w:tblStyle/@w:val")) <= styles
    assert set(body.xpath(".//w:hyperlink/@w:anchor")) <= set(body.xpath(".//w:bookmarkStart/@w:name"))


def test_tables_are_editable_repeat_their_header_and_fit_the_page(word, report):
    section = word.sections[0]
    assert len(word.tables) >= len(report.on_page("//table[@data-table]"))
    for table in word.tables:
        assert table._tbl.xpath("w:tr[1]/w:trPr/w:tblHeader")
        assert {len(row.cells) for row in table.rows} == {len(table.columns)}
        room = section.page_width - section.left_margin - section.right_margin
        assert sum(column.width for column in table.columns) <= room

    text = "\n".join(cell.text for table in word.tables for row in table.rows for cell in row.cells)
    assert [label for label in SHOWN_LABELS if label not in text] == []


def test_each_picture_has_alt_text_and_each_page_a_number(word, report):
    descriptions = word.element.body.xpath(".//wp:docPr/@descr")

    assert len(descriptions) == len(report.on_page("//img[@data-figure]"))
    assert all(descriptions)
    assert " PAGE " in word.sections[0].footer._element.xpath(".//w:fldSimple/@w:instr")


def test_spanning_cells_are_merged_and_each_list_starts_at_one(release):
    source = Source(Document(release.results))
    source.blocks = parse_blocks(
        '<table><tr><td rowspan="2">a<td>b<td>c<tr><td colspan="2">d</table><ol><li>x</ol><ol><li>y</ol>'
    )
    word = docx.Document(io.BytesIO(write("docx", source)["report.docx"]))

    assert [[cell.text for cell in row.cells] for row in word.tables[0].rows] == [[*"abc"], [*"add"]]
    assert len(set(word.element.body.xpath(".//w:numId/@w:val"))) == 2


def test_only_a_table_too_wide_for_the_page_gets_smaller_type(release):
    source = Source(Document(release.results))
    source.blocks = parse_blocks("".join(f"<table><tr>{'<td>1,234' * n}</table>" for n in (8, 18)))
    narrow, wide = docx.Document(io.BytesIO(write("docx", source)["report.docx"])).tables

    assert narrow.cell(0, 0).paragraphs[0].runs[0].font.size is None
    assert 6 <= wide.cell(0, 17).paragraphs[0].runs[0].font.size.pt < 8.5


def test_no_interval_in_a_table_can_break_across_lines(word):
    cells = (cell.text for table in word.tables for row in table.rows[1:] for cell in row.cells[1:])
    assert not [text for text in cells if re.search(r"\([\d.]+% to [\d.]+%\)", text)]
