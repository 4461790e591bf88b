import io
import re
from xml.etree import ElementTree

import pytest
from PIL import Image
from pypdf import PdfReader

from reportgen.render.formats import latex
from reportgen.render.formats.blocks import plain
from reportgen.render.formats.latex_text import escaped
from reportgen.render.formats.parse import parse_blocks
from reportgen.render.formats.spreadsheet import to_csv
from reportgen.render.formats.widths import fitted
from reportgen.resources import shipped
from tests.support import nasty
from tests.support.reports import SHOWN_LABELS, csv_rows


def test_each_figure_comes_as_vector_pdf_svg_and_300_dpi_png(report):
    stems = [name.removesuffix(".pdf") for name in report.named("figures/", ".pdf")]

    assert len(stems) == len(report.on_page("//img[@data-figure]"))
    for stem in stems:
        assert re.fullmatch(r"figures/figure-[\w-]+", stem)
        assert stem.removeprefix("figures/") in report.text("figures/captions.txt")
        (page,) = PdfReader(io.BytesIO(report.files[f"{stem}.pdf"])).pages
        assert not page.images
        assert ElementTree.fromstring(report.files[f"{stem}.svg"]).tag.endswith("svg")
        png = Image.open(io.BytesIO(report.files[f"{stem}.png"]))
        assert png.width == pytest.approx(page.mediabox.width / 72 * 300, abs=1)


def test_the_dot_picture_carries_its_key_and_its_model_s_name(standard):
    pictures, keys = standard.named("figures/", "-outcomes.pdf"), standard.on_page("//*[@class='key']")
    for name, model, key in zip(pictures, (nasty.BASELINE, nasty.MODEL), keys, strict=True):
        title, *lines = PdfReader(io.BytesIO(standard.files[name])).pages[0].extract_text().splitlines()
        assert title == f"{model}, per 1,000 cases"
        assert [line.split()[0] for line in lines] == key.xpath(".//td/text()")


def test_each_numbered_table_comes_as_csv_and_latex(report):
    tables = report.on_page("//table[@data-table]")
    for table, name in zip(tables, report.named("tables/", ".csv"), strict=True):
        rows, stem = report.rows(name), name.removeprefix("tables/").removesuffix(".csv")
        assert len(rows) == 1 + len(table.xpath("tbody/tr"))
        assert len(set(map(len, rows))) == 1
        assert r"\toprule" in report.text(f"tables/{stem}.tex")
        assert f"\\input{{{stem}}}" in report.text("tables/all-tables.tex")


def test_no_cell_is_a_formula_and_no_label_is_lost(report):
    cells = [cell for name in report.named("", ".csv") for row in report.rows(name) for cell in row]

    for cell in cells:
        if cell.startswith(("=", "+", "-", "@")):
            float(cell.removesuffix("%"))
    assert [label for label in SHOWN_LABELS if not any(label in cell for cell in cells)] == []


@pytest.mark.parametrize("cell", ["-0.25", "-3", "+1e-05", "-12.5%", "a-b", "größe", 'say "a", b'])
def test_numbers_and_plain_text_go_into_csv_unchanged(cell):
    assert csv_rows(to_csv([[cell]])) == [[cell]]


@pytest.mark.parametrize("cell", ["=1+1", "-1+1", "+A1", "@SUM(1)", " =1", "\t=1", "＝1", "a;=1+1"])
def test_what_a_spreadsheet_would_run_is_marked_as_text(cell):
    ((written,),) = csv_rows(to_csv([[cell]]))

    assert written != cell == written.replace("'", "")
    assert not any(part.lstrip().startswith(tuple("=+-@＝")) for part in written.split(";"))


def test_no_label_is_a_latex_command(report):
    for name in report.named("tables/table-", ".tex"):
        assert not re.search(r"\\input|\\today|(?<!\\)[$^_]", report.text(name).replace(r"\ensuremath{^", ""))


def test_latex_s_special_letters_are_spelled_out():
    assert escaped(r"\a{b}_%--[é]") == r"\textbackslash{}a\{b\}\_\%-{}-{[}\'{e}{]}"


def test_a_letter_that_pdflatex_lacks_is_kept_for_other_engines_with_a_warning(appendix):
    assert escaped("中").startswith(r"\unicodeletter{4E2D}{中}")
    assert any("pdfLaTeX" in warning for warning in appendix.warnings)


def test_every_symbol_in_the_templates_has_a_latex_spelling():
    letters = {letter for file in shipped("templates").rglob("*.html") for letter in file.read_text("utf-8")}
    assert [letter for letter in letters if "unicodeletter" in escaped(letter)] == []


@pytest.mark.parametrize(("rows", "environment"), [(3, "tabular"), (80, "longtable")])
def test_a_table_takes_the_line_s_width_and_breaks_across_pages_when_long(rows, environment):
    (table,) = parse_blocks(f"<table>{('<tr>' + '<td>some words' * 9) * rows}</table>")
    code = latex.fragment(table, "1")

    assert f"\\begin{{{environment}}}" in code
    assert 0.98 < sum(map(float, re.findall(r"dimexpr([\d.]+)", code))) <= 1


@pytest.mark.parametrize(("room", "gap"), [(100, " "), (40, "\n")])
def test_intervals_go_below_their_values_when_they_do_not_fit_beside_them(room, gap):
    (table,) = parse_blocks(
        "<table><tr>" + '<td class="num">50.0% <span class="note">(40.0% to 60.0%)</span>' * 3
    )
    assert {plain(cell.text, "\n") for cell in fitted(table, room).body[0]} == {f"50.0%{gap}(40.0% to 60.0%)"}
