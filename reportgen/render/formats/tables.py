"""tables/: each numbered table as CSV and as LaTeX."""

import re
from collections.abc import Iterator

from reportgen.render.formats import latex
from reportgen.render.formats.blocks import Cell, Row, Table, Text, plain, walk
from reportgen.render.formats.latex_text import UNICODE_MACRO
from reportgen.render.formats.names import file_stem
from reportgen.render.formats.source import Files, Source
from reportgen.render.formats.spreadsheet import to_csv

TYPESET_NUMBER = re.compile(r"−?\d[\d,]*(\.\d+)?%?")


def write(source: Source) -> Files:
    files, captions = {}, {}
    for table in walk(source.blocks):
        if isinstance(table, Table) and table.key:
            number = source.document.numbering.find("table", table.key) or ""
            stem = file_stem("table", number, table.key)
            files[f"tables/{stem}.csv"] = to_csv(_rows(table))
            files[f"tables/{stem}.tex"] = latex.fragment(table, number).encode()
            captions[stem] = plain(table.caption)
    if any(UNICODE_MACRO.encode() in content for content in files.values()):
        source.warnings.append(
            "pdfLaTeX has no font for some letters in the tables, and prints their codes instead. "
            "Use XeLaTeX or LuaLaTeX with a font that has them."
        )
    listing = "\n".join(f"{caption}\n{stem}\n" for stem, caption in captions.items())
    return files | {
        "tables/captions.txt": listing.encode(),
        "tables/all-tables.tex": latex.document(captions).encode(),
    }


def _rows(table: Table) -> Iterator[list[str]]:
    if table.head:
        yield [_one_line(heading) for heading in table.headings()]
    yield from map(_values, table.body)


def _values(row: Row) -> list[str]:
    """A cell that spans rows is repeated in each, so that the rows can be sorted and filtered."""
    return [value for cell in row for value in (_value(cell), *[""] * (cell.columns - 1))]


def _value(cell: Cell) -> str:
    text = _one_line(cell.text)
    if not cell.numeric:
        return text
    text = re.sub(r"^\+(?=\d)", "", text)  # "+0.3 (0.1 to 0.5)" would have to be marked as no formula
    return text.replace("−", "-").replace(",", "") if TYPESET_NUMBER.fullmatch(text) else text


def _one_line(text: Text) -> str:
    return re.sub(r"\n(?=[(=])", " ", plain(text, between_lines="\n")).replace("\n", "; ")
