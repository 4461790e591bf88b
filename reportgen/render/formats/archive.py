"""report.pdf: PDF/A-3, with the public keys of results.json attached."""

from markupsafe import Markup

from reportgen.render.formats.blocks import printable
from reportgen.render.formats.source import Files, Source
from reportgen.render.pdf import to_pdf
from reportgen.results.stored import attached_copy


def write(source: Source) -> Files:
    document = source.document
    note = Markup(document.environment.get_template("formats/attachment.html").render())
    pdf = to_pdf(
        printable(document.page(on_screen=False, closing=note)),
        # A PDF travels far, and the private keys of a small study give each case's score and true label.
        attached={"results.json": attached_copy(document.results)},
        archival=not document.gallery.fonts.uncovered,
    )
    if not pdf.archival:
        source.warnings.append("report.pdf is a plain PDF, because PDF/A needs a font for every letter.")
    return {"report.pdf": pdf.content}
