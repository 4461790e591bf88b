import re

import lxml.html
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from markupsafe import escape

from reportgen.render.document import Document
from reportgen.render.formats import Source, markdown_text
from reportgen.render.formats.blocks import plain
from reportgen.render.formats.markdown import to_markdown
from reportgen.render.formats.parse import parse_blocks, parse_text
from tests.support import nasty
from tests.support.reports import SHOWN_LABELS

GITHUB = MarkdownIt("commonmark").enable(["table", "strikethrough"])
ACTED_ON_BY_GITHUB = re.compile(r"@\w|#\d|https?://|www\.|:tada:|\$.*\$")
PIECES = [*"\\`*_[]()<>|~#$&!-+=.:1a@ ", "&amp;", "www.", "http://", "#1", "@a", "<b>", "1. ", ":tada:"]
awkward = st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join).filter(str.strip)


def page(markdown: str):
    return lxml.html.fromstring(f"<div>{GITHUB.render(markdown)}</div>")


def converted(html: str, report) -> str:
    return to_markdown(parse_blocks(html), Source(Document(report.results)))


@pytest.mark.parametrize("name", ["report.md", "model-card.md"])
def test_labels_stay_text(report, name):
    shown = page(report.text(name).split("\n---\n")[-1])

    assert [label for label in SHOWN_LABELS if label not in shown.text_content()] == []
    assert not shown.xpath("//a | //img | //script | //i | //s | //hr | //pre")
    assert [t for t in shown.xpath("//text()[not(ancestor::code)]") if ACTED_ON_BY_GITHUB.search(t)] == []


def test_it_has_the_title_and_every_table_with_all_its_rows(report):
    shown = page(report.text("report.md"))
    lengths = iter(len(table.xpath(".//tbody/tr")) for table in shown.xpath("//table"))

    assert [heading.text_content() for heading in shown.xpath("//h1")] == [nasty.TITLE]
    assert all(len(table.xpath("tbody/tr")) in lengths for table in report.on_page("//table[@data-table]"))


@settings(max_examples=200, deadline=None)
@given(before=awkward, bold=awkward, after=awkward)
def test_any_text_reads_back_in_a_paragraph_and_in_a_cell(before, bold, after):
    text = parse_text(f"{escape(before)}<b>{escape(bold)}</b>{escape(after)}")
    paragraph = page(markdown_text.line(text))
    cells = page(f"| {markdown_text.inline(text)} | x |\n| --- | --- |").xpath("//th")

    assert [(block.tag, block.text_content()) for block in paragraph] == [("p", plain(text))]
    assert [cell.text_content() for cell in cells] == [plain(text), "x"]


def test_nothing_points_at_a_dropped_figure_and_no_heading_is_left_empty(release):
    markdown = converted(
        """<p><a href="#figure-f">Figure 1</a>; <a href="#s">section 1</a>; <a href="#t">section 2</a>.</p>
        <section id="s"><h2>Only a picture</h2><figure id="figure-f"><img data-figure="f"></figure></section>
        <section id="t"><h2>Words</h2><p>Some.</p></section>""",
        release,
    )
    assert re.match(r"Figure 1 \w[^;]+; section 1 \w[^;]+; section 2\.\n", markdown)
    assert "Only a picture" not in markdown


def test_the_dot_picture_becomes_a_table_of_its_numbers(standard):
    tables = page(standard.text("report.md")).xpath("//table[.//th[3]][count(tbody/tr) = 4]")

    columns = [[cell.text_content() for cell in table.xpath(".//tr/*[3]")] for table in tables]
    assert any(
        name == f"{nasty.MODEL}, per 1,000 cases" and sum(map(int, counts)) == 1000
        for name, *counts in columns
    )


def test_a_huge_report_is_cut_to_fit_a_release_and_a_job_summary(release):
    markdown = converted("<h1>Title</h1>" + f"<p>{'𠮷' * 1000}</p>" * 400, release)

    assert 100_000 < len(markdown) < 125_000
    assert len(markdown.encode()) < 2**20
    assert "𠮷" not in markdown.splitlines()[-1]
