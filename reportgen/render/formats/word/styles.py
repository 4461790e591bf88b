"""The page and the named styles. All looks live here, so that an author can restyle the file in one place."""

from typing import Any

from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_TAB_ALIGNMENT
from docx.oxml.ns import qn
from docx.shared import Emu, Inches, Mm, Pt, RGBColor

from reportgen.render.formats.word.markup import add_field, element, rule

FONT = "Arial"
INK, MUTED = RGBColor(0, 0, 0), RGBColor(0x4A, 0x52, 0x5E)
PAPERS = {"a4": (Mm(210), Mm(297)), "letter": (Inches(8.5), Inches(11))}
TEXT_WIDTH, MARGIN = Mm(170), Mm(20)
LONGEST_FOOTER = 90
TABLE_STYLE = "Report Table"
# name: size, space before and space after, all in points
PARAGRAPHS = {
    "Normal": (10, 0, 6),
    "Title": (20, 0, 4),
    "Subtitle": (9.5, 0, 10),
    "Heading 1": (13, 16, 5),
    "Heading 2": (11, 12, 4),
    "Heading 3": (10, 10, 3),
    "Caption": (9, 10, 4),
    "Figure": (10, 6, 0),
    "Note": (8.5, 4, 6),
    "Quote": (10, 0, 6),
    "Verdict": (10, 0, 6),
    "Verdict Heading": (12, 6, 4),
    "List Bullet": (10, 0, 3),
    "List Number": (10, 0, 3),
    "Table Text": (8.5, 2, 2),
    "Table Heading": (8.5, 2, 2),
    "Footer": (8, 0, 0),
}
BASES = {"Verdict Heading": "Verdict", "Table Heading": "Table Text"}
BOLD = ("Title", "Heading 1", "Heading 2", "Heading 3", "Verdict Heading", "Table Heading")
FAINT = ("Subtitle", "Note", "Footer")
KEPT_WITH_NEXT = ("Heading 1", "Heading 2", "Heading 3", "Verdict Heading", "Caption", "Figure")


def set_up(file: Document, title: str, paper: str) -> None:
    for name in PARAGRAPHS:
        _paragraph_style(file, name)
    file.styles.add_style("Code", WD_STYLE_TYPE.CHARACTER).font.name = "Courier New"
    file.styles.add_style("Detail", WD_STYLE_TYPE.CHARACTER).font.color.rgb = MUTED
    _table_style(file)
    _page(file, title, paper)
    # The blank document asks for Word 2010's layout, which opens in compatibility mode.
    for setting in file.settings.element.iter(qn("w:compatSetting")):
        if setting.get(qn("w:name")) == "compatibilityMode":
            setting.set(qn("w:val"), "15")


def _paragraph_style(file: Document, name: str) -> None:
    styles: Any = file.styles
    if name not in styles:
        styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = styles[BASES.get(name, "Normal")]
    style = styles[name]
    # The blank document's theme fonts and borders would win over ours.
    for unwanted in style.element.xpath("w:rPr | w:pPr/w:pBdr | w:pPr/w:contextualSpacing"):
        unwanted.getparent().remove(unwanted)
    if name in ("Verdict", "Quote"):
        style.element.get_or_add_pPr().append(element("pBdr", rule("left", 18, "8A94A1", space=8)))
        style.paragraph_format.left_indent = Pt(10)
    size, before, after = PARAGRAPHS[name]
    style.font.name, style.font.size, style.font.bold = FONT, Pt(size), name in BOLD or None
    style.font.color.rgb = MUTED if name in FAINT else INK
    layout = style.paragraph_format
    layout.space_before, layout.space_after = Pt(before), Pt(after)
    layout.line_spacing = 1.1 if size >= 10 else 1
    layout.keep_with_next, layout.widow_control = name in KEPT_WITH_NEXT, True
    if name == "Figure":
        layout.alignment = WD_ALIGN_PARAGRAPH.CENTER
    if name == "Caption":
        layout.keep_together = True


def _table_style(file: Document) -> None:
    """As journals rule them: above, below and under the header, and never between columns."""
    margins = (element(side, w=70, type="dxa") for side in ("left", "right"))
    style = file.styles.add_style(TABLE_STYLE, WD_STYLE_TYPE.TABLE)
    borders = element("tblBorders", rule("top", 8), rule("bottom", 8))
    style.element.append(element("tblPr", borders, element("tblCellMar", *margins)))


def _page(file: Document, title: str, paper: str) -> None:
    section = file.sections[0]
    section.page_width, section.page_height = width, _ = PAPERS[paper]
    section.left_margin = section.right_margin = Emu((width - TEXT_WIDTH) // 2)
    section.top_margin = section.bottom_margin = MARGIN
    section.footer_distance = Mm(10)
    styles: Any = file.styles
    stops = styles["Footer"].paragraph_format.tab_stops
    stops.clear_all()
    stops.add_tab_stop(TEXT_WIDTH, WD_TAB_ALIGNMENT.RIGHT)
    footer = section.footer.paragraphs[0]
    footer.add_run((title if len(title) <= LONGEST_FOOTER else title[:LONGEST_FOOTER] + "…") + "\t")
    add_field(footer, "PAGE", "1")
    footer.add_run(" / ")
    add_field(footer, "NUMPAGES", "1")
