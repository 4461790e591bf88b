"""Results to the files of a report."""

from collections.abc import Iterable
from importlib import import_module
from pathlib import Path

from reportgen.errors import MachineError
from reportgen.render.document import Document
from reportgen.render.formats import Answers, Source, write
from reportgen.rendered import MapAll, Rendered
from reportgen.results.document import Results

__all__ = ["Answers", "load_libraries", "render"]


def load_libraries(formats: Iterable[str]) -> None:
    """Do the slow part of rendering that needs no results."""
    import_module("reportgen.render.figures")
    import_module("matplotlib.backends.backend_svg")
    import_module("reportgen.render.screen")
    if "pdf" in formats:
        import_module("reportgen.render.pdf").load_weasyprint()


def render(
    results: Results,
    formats: Iterable[str],
    answers: Answers | None = None,
    templates: Path | None = None,
    origin: Path | None = None,
    *,
    map_all: MapAll = map,
    with_json: bool = True,
) -> Rendered:
    """Only the `cases` format needs `answers`, and only `prometheus` needs `origin`.

    The figures are drawn through `map_all`.
    """
    document = Document(results, templates, map_all)
    source = Source(document, answers, origin)
    rendered = Rendered({"results.json": document.results.to_json()} if with_json else {}, document.summary)
    for name in dict.fromkeys(formats):
        try:
            rendered.files |= write(name, source)
        except MachineError as failure:
            rendered.failures.append(failure)
    if rendered.failures and "report.html" not in rendered.files:
        rendered.files |= write("html", source)
    if uncovered := document.gallery.fonts.uncovered:
        rendered.warnings.append(
            f"no installed font has the letters {uncovered[:12]}, so figures and the PDF show boxes for "
            "them. Install Noto Sans for that script (Debian: fonts-noto-cjk or fonts-noto-core) and run "
            "again."
        )
    rendered.warnings += source.warnings
    return rendered
