import io
import json
import subprocess
import sys
from collections import defaultdict

import pytest
from pypdf import PdfReader

from reportgen.render.pdf import pango_install_command, to_pdf
from reportgen.results.stored import public_part
from tests.support import nasty
from tests.support.reports import report_of

pytestmark = pytest.mark.slow

# The libraries are hidden from the loader, so WeasyPrint's own import fails as it would without them.
WITHOUT_PANGO = """
import cffi
from reportgen.cli import main

load = cffi.FFI.dlopen

def load_all_but_pango(self, name, *flags):
    if "pango" in name.lower():
        raise OSError(f"cannot load library {name!r}")
    return load(self, name, *flags)

cffi.FFI.dlopen = load_all_but_pango
main()
"""
PICTURE = "data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9'/>"
IN_NO_FONT = "\U00016e40"  # Medefaidrin, which only Noto's extra fonts have


def claimed(pdf: bytes) -> tuple[str, str] | None:
    xmp = PdfReader(io.BytesIO(pdf)).xmp_metadata
    return (xmp.pdfaid_part, xmp.pdfaid_conformance) if xmp and xmp.pdfaid_part else None


def test_it_is_pdf_a_with_a_title_bookmarks_and_the_results(report):
    pdf = PdfReader(io.BytesIO(report.files["report.pdf"]))

    assert claimed(report.files["report.pdf"]) == ("3", "A")
    assert pdf.metadata.title == nasty.TITLE
    assert pdf.outline[0].title == nasty.TITLE
    assert len(pdf.outline[1]) > 3
    assert list(pdf.attachments) == ["results.json"]
    assert json.loads(pdf.attachments["results.json"][0]) == public_part(report.results)


def tags(node) -> list:
    node = node.get_object()
    kids = node.get("/K", []) if isinstance(node, dict) else []
    return [node] * (isinstance(node, dict) and "/S" in node) + [tag for kid in kids for tag in tags(kid)]


def claims_accessibility(pdf: bytes) -> bool:
    return b'pdfuaid:part="1"' in PdfReader(io.BytesIO(pdf)).root_object["/Metadata"].get_data()


def test_it_is_tagged_for_screen_readers(report):
    root = PdfReader(io.BytesIO(report.files["report.pdf"])).root_object
    found = defaultdict(list)
    for tag in tags(root["/StructTreeRoot"]):
        found[tag["/S"]].append(tag)

    assert claims_accessibility(report.files["report.pdf"])
    assert root["/Lang"] == "en"
    assert len(found["/H2"]) == len(report.on_page("//h2[not(ancestor::*[contains(@class, 'screen-only')])]"))
    assert len([figure["/Alt"] for figure in found["/Figure"]]) == len(report.on_page("//img"))
    assert {cell["/A"]["/Scope"] for cell in found["/TH"]} == {"/Column", "/Row"}


@pytest.mark.parametrize(
    ("html", "accessible"),
    [
        (f'<h2>b</h2><img src="{PICTURE}" alt="c">', True),
        (f'<h2>b</h2><img src="{PICTURE}">', False),
        ("<h3>b</h3>", False),
    ],
)
def test_accessibility_is_not_claimed_for_a_template_that_breaks_it(html, accessible):
    pdf = to_pdf(f'<html lang="en"><title>a</title><h1>a</h1>{html}', {})
    assert claims_accessibility(pdf.content) == accessible


def test_a_cell_that_spans_pages_and_markup_in_a_link_are_tagged_regularly():
    table = "<table><tr><th rowspan=9>a<td>b" + "<tr><td>b" * 8 + "</table>"
    style = "<style>@page { size: 99px 100px; margin: 0 } td { height: 20px }</style>"
    html = f'{style}{table}<p><a href="https://example.org">c <b>d</b></a>'
    pdf = PdfReader(io.BytesIO(to_pdf(html, {}).content))
    found = tags(pdf.root_object["/StructTreeRoot"])

    parts = [tags(tag) for tag in found if tag["/S"] == "/Table"]
    assert len(parts) > 2
    for part in parts:
        covered = sum(tag["/A"].get("/RowSpan", 1) for tag in part if tag["/S"] in ("/TH", "/TD"))
        assert covered == 2 * sum(tag["/S"] == "/TR" for tag in part)
    assert (
        [tag["/S"] for tag in found].count("/Link")
        == sum(len(page.get("/Annots", ())) for page in pdf.pages)
        > 1
    )


def test_a_letter_that_no_font_has_gives_a_plain_pdf_and_a_warning(tmp_path, monkeypatch):
    monkeypatch.setattr("matplotlib.font_manager.findSystemFonts", list)
    report = report_of(nasty.write_appendix(tmp_path, ["a", "b", IN_NO_FONT], report="standard"), ["pdf"])

    assert claimed(report.files["report.pdf"]) is None
    assert any("PDF/A" in warning for warning in report.warnings)
    assert "results.json" in PdfReader(io.BytesIO(report.files["report.pdf"])).attachments


def test_a_missing_letter_that_was_not_foreseen_also_withdraws_the_claim():
    pdf = to_pdf("<p>\U0010fffd</p>", {"results.json": b"{}"})

    assert not pdf.archival
    assert claimed(pdf.content) is None


@pytest.mark.parametrize("space", [" ", "&nbsp;"])
def test_no_line_ends_after_one_word_at_any_width(space):
    text = f"one two three four five six seven eight nine ten{space}<b>[1]</b> and so on"
    html = "".join(f'<p style="width: {width}px; font-size: 10px">{text}</p>' for width in range(150, 300))
    pages = PdfReader(io.BytesIO(to_pdf(html, {}).content)).pages
    first_lines = [line for page in pages for line in page.extract_text().split("\n") if "one" in line]

    assert len(first_lines) == 150
    assert all("three" in line for line in first_lines)


def test_without_pango_the_html_is_written_and_the_exit_code_is_3(tmp_path):
    config, out = nasty.write_appendix(tmp_path, ["a", "b", "c"], report="standard"), tmp_path / "out"
    command = [sys.executable, "-c", WITHOUT_PANGO, "run", config, "--out", out, "--format", "pdf"]
    run = subprocess.run(command, capture_output=True, text=True)

    assert run.returncode == 3
    assert pango_install_command() in run.stderr
    assert "Traceback" not in run.stderr
    assert "WeasyPrint" not in run.stdout
    assert sorted(file.name for file in out.glob("[!.]*")) == ["report.html", "results.json"]
