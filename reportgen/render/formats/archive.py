"""report.pdf: PDF/A-3, with results.json attached."""

from reportgen.render.formats.blocks import printable
from reportgen.render.formats.source import Files, Source
from reportgen.render.pdf import to_pdf


def write(source: Source) -> Files:
    document = source.document
    pdf = to_pdf(
        printable(document.page(on_screen=False)),
        attached={"results.json": document.report.results.to_json()},
        archival=not document.gallery.fonts.uncovered,
    )
    if not pdf.archival:
        source.warnings.append("report.pdf is a plain PDF, because PDF/A needs a font for every letter.")
    return {"report.pdf": pdf.content}
