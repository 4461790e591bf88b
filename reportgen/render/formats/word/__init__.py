"""report.docx: the report in Word's own styles, lists, tables and captions."""

import io
import zipfile
from datetime import datetime

import docx
from docx.opc.constants import RELATIONSHIP_TYPE

from reportgen.render.formats.blocks import Heading, plain, printable
from reportgen.render.formats.source import Files, Source
from reportgen.render.formats.word.body import Body
from reportgen.render.formats.word.styles import set_up

EARLIEST_ZIP_DATE = (1980, 1, 1, 0, 0, 0)
LONGEST_PROPERTY = 255


def write(source: Source) -> Files:
    file = docx.Document()
    title = next((plain(block.text) for block in source.blocks if isinstance(block, Heading)), "")
    style = source.document.report.settings.style
    set_up(file, title, str(style.get("paper", "a4")))
    Body(file, source).add(source.blocks)

    # The blank document comes with its maker's name, dates and thumbnail.
    properties = file.core_properties
    properties.title, properties.comments = title[:LONGEST_PROPERTY], ""
    properties.author = printable("; ".join(style.get("authors", ())))[:LONGEST_PROPERTY]
    properties.created = properties.modified = datetime(*EARLIEST_ZIP_DATE)
    relations = file.part.package.rels
    for key in [key for key, each in relations.items() if each.reltype == RELATIONSHIP_TYPE.THUMBNAIL]:
        del relations[key]
    saved = io.BytesIO()
    file.save(saved)
    return {"report.docx": _undated(saved)}


def _undated(archive: io.BytesIO) -> bytes:
    """A zip file records when each of its parts was written."""
    copy = io.BytesIO()
    with zipfile.ZipFile(archive) as dated, zipfile.ZipFile(copy, "w") as undated:
        for name in dated.namelist():
            undated.writestr(zipfile.ZipInfo(name, EARLIEST_ZIP_DATE), dated.read(name), zipfile.ZIP_DEFLATED)
    return copy.getvalue()
