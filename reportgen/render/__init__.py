"""Results to the files of a report."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from reportgen.errors import MachineError
from reportgen.render.document import Document
from reportgen.render.pdf import to_pdf
from reportgen.results.document import Results

Files = dict[str, bytes]

WRITERS: dict[str, Callable[[Document], Files]] = {
    "html": lambda document: {"report.html": document.page().encode()},
    "pdf": lambda document: {"report.pdf": to_pdf(document.page(on_screen=False))},
}


@dataclass
class Rendered:
    files: Files
    summary: str  # for the terminal
    warnings: list[str] = field(default_factory=list)
    failures: list[MachineError] = field(default_factory=list)  # formats that this machine cannot write


def render(results: Results, formats: Iterable[str]) -> Rendered:
    document = Document(results)
    rendered = Rendered({"results.json": results.to_json()}, document.summary)
    for name in dict.fromkeys(formats):
        try:
            rendered.files |= WRITERS[name](document)
        except MachineError as failure:
            rendered.failures.append(failure)
    if rendered.failures and "report.html" not in rendered.files:
        rendered.files |= WRITERS["html"](document)
    if uncovered := document.gallery.fonts.uncovered:
        rendered.warnings.append(
            f"no installed font has the letters {uncovered[:12]}, so figures and the PDF show boxes for them. "
            "Install Noto Sans for that script (Debian: fonts-noto-cjk or fonts-noto-core) and run again."
        )
    return rendered
