"""The pieces of WordprocessingML that python-docx has no call for."""

import hashlib
from collections.abc import Mapping
from typing import Any

from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.text.paragraph import Paragraph
from docx.text.run import Run

from reportgen.render.formats.blocks import Text

# Each anchor that a link may lead to, with the texts that a field can quote from it, and their bookmarks.
Targets = Mapping[str, Mapping[str, str]]


def element(tag: str, *children: Any, **attributes: object) -> Any:
    made = OxmlElement(f"w:{tag}", {qn(f"w:{name}"): str(value) for name, value in attributes.items()})
    made.extend(children)
    return made


def rule(side: str, eighths_of_a_point: int, colour: str = "000000", space: int = 0) -> Any:
    return element(side, val="single", sz=eighths_of_a_point, space=space, color=colour)


def bookmark_name(anchor: str) -> str:
    """Word allows 40 letters, digits and underscores, and hides a name that starts with an underscore."""
    return "_Ref" + hashlib.sha256(anchor.encode()).hexdigest()[:16]


def add_field(paragraph: Paragraph, instruction: str, shown: str, bold: bool = False) -> None:
    """A value that Word works out. `shown` stands until it does."""
    run = paragraph.add_run(shown)
    run.bold = bold or None
    _make_field(paragraph, run, instruction)


def _make_field(paragraph: Paragraph, run: Run, instruction: str) -> None:
    paragraph._p.append(element("fldSimple", run._r, instr=f" {instruction} "))


def add_text(paragraph: Paragraph, text: Text, targets: Targets) -> None:
    for span in text:
        run = paragraph.add_run(span.text)
        if span.code or span.small:
            run._r.style = "Code" if span.code else "Detail"  # by id: a look-up by name takes a millisecond
        if span.bold:
            run.bold = True
        if span.italic:
            run.italic = True
        if span.raised:
            run.font.superscript = True
        if span.link:
            _link(paragraph, run, span.link, targets)


def _link(paragraph: Paragraph, run: Run, target: str, targets: Targets) -> None:
    if target.startswith("#") and target[1:] in targets:
        if quoted := targets[target[1:]].get(run.text.replace("\xa0", " ")):
            # Without MERGEFORMAT, an update would bring the caption's bold into the sentence.
            _make_field(paragraph, run, f"REF {quoted} \\h \\* MERGEFORMAT")
        else:
            paragraph._p.append(element("hyperlink", run._r, anchor=bookmark_name(target[1:])))
    elif target.startswith(("https://", "http://")):
        link = element("hyperlink", run._r)
        link.set(qn("r:id"), paragraph.part.relate_to(target, RELATIONSHIP_TYPE.HYPERLINK, is_external=True))
        paragraph._p.append(link)
