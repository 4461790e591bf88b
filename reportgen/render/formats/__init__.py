"""One writer for each format. Each module has `write(source)`, and is imported only when it is asked for."""

from importlib import import_module

from reportgen.render.formats.source import Answers, Files, Source

__all__ = ["MODULES", "Answers", "Files", "Source", "write"]

MODULES = {
    "html": "web_page",
    "pdf": "archive",
    "md": "markdown",
    "summary": "summary",
    "docx": "word",
    "figures": "figures",
    "tables": "tables",
    "junit": "junit",
    "model-card": "model_card",
    "prometheus": "prometheus",
    "cases": "cases",
}


def write(name: str, source: Source) -> Files:
    files: Files = import_module(f"{__name__}.{MODULES[name]}").write(source)
    return files
