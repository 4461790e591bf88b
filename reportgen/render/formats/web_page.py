"""report.html."""

from reportgen.render.formats.source import Files, Source


def write(source: Source) -> Files:
    return {"report.html": source.document.page().encode()}
