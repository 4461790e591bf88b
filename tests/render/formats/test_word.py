import io

import docx
import pytest
from docx.enum.style import WD_STYLE_TYPE

from reportgen.render.document import Document
from reportgen.render.formats import Source, write
from reportgen.render.formats.parse import parse_blocks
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
    assert [caption.split() for caption in styled(word, "Caption")] == on_page("//caption")
    assert [caption.split() for caption in styled(word, "Figure Caption")] == on_page("//figcaption")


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
