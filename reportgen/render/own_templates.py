"""A user's templates: what they may call, what they are given, and how their faults are reported."""

import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from jinja2 import BaseLoader, Environment, FileSystemLoader, TemplateNotFound, TemplateSyntaxError, nodes
from jinja2.sandbox import SandboxedEnvironment
from markupsafe import Markup

from reportgen.errors import Location, MachineError, ReportgenError, did_you_mean
from reportgen.resources import shipped

PREFIX = "own/"
TEMPLATE, STYLE = "report.html", "style.css"
PLAIN_TYPES = (str, list, dict, tuple, set)
SEE_DOCS = "docs/templates.md lists the blocks and variables"


class Sandbox(SandboxedEnvironment):
    """Jinja's sandbox allows any public method, and those of arrays and pydantic models can touch files."""

    def is_safe_callable(self, obj: Any) -> bool:
        owner = getattr(obj, "__self__", None)
        module = getattr(getattr(obj, "func", obj), "__module__", None) or ""
        is_plain = isinstance(owner, PLAIN_TYPES) or obj is dict
        return super().is_safe_callable(obj) and (is_plain or module.startswith(("reportgen.", "jinja2.")))

    def join_path(self, template: str, parent: str) -> str:
        """A user's template names their other files plainly, and ours only through `builtin`."""
        if parent.startswith(PREFIX) and template != self.globals["builtin"]:
            return PREFIX + template
        return template


class OwnFirst(BaseLoader):
    def __init__(self, folder: Path | None) -> None:
        self._ours = FileSystemLoader(shipped("templates"))
        self._theirs = FileSystemLoader(folder or [], encoding="utf-8-sig")

    def get_source(self, environment: Environment, template: str) -> tuple[str, str, Callable[[], bool]]:
        if template.startswith(PREFIX):
            return self._theirs.get_source(environment, template.removeprefix(PREFIX))
        return self._ours.get_source(environment, template)


def check_folder(folder: Path) -> None:
    if not any((folder / name).is_file() for name in (TEMPLATE, STYLE)):
        what = f"there is no {TEMPLATE} or {STYLE} in the templates folder"
        raise ReportgenError(what, Location(str(folder)), "check the path; " + SEE_DOCS)


def own_style(folder: Path | None) -> Markup:
    if folder is None or not (folder / STYLE).is_file():
        return Markup()
    css = (folder / STYLE).read_text(encoding="utf-8-sig", errors="replace")
    return Markup(css.replace("</", "<\\/"))


def public_blocks(environment: Environment) -> list[str]:
    return [name for name in environment.get_template("base.html").blocks if not name.startswith("private_")]


def _parsed(file: Path) -> nodes.Template:
    parser = Sandbox(extensions=["jinja2.ext.do"])
    return parser.parse(file.read_text(encoding="utf-8-sig"), PREFIX + TEMPLATE, str(file))


def own_blocks(folder: Path | None) -> list[str]:
    """List the blocks that the user's template overrides."""
    if folder is None or not (folder / TEMPLATE).is_file():
        return []
    with located_faults(folder):
        return [block.name for block in _parsed(folder / TEMPLATE).find_all(nodes.Block)]


def check_blocks(environment: Environment, folder: Path) -> None:
    """Jinja ignores a block that overrides nothing, so a misspelt one would vanish without a word."""
    file = folder / TEMPLATE
    tree = _parsed(file)
    known = public_blocks(environment)
    if tree.find(nodes.Extends) is None:
        fix = "start the file with {% extends builtin %}"
        raise ReportgenError("the template does not extend the built-in report", _at(str(file), 1), fix)
    for block in tree.find_all(nodes.Block):
        if block.name not in known:
            fix = did_you_mean(block.name, known, f"the blocks are {', '.join(known)}")
            raise ReportgenError(f"there is no block {block.name!r}", _at(str(file), block.lineno), fix)


@contextmanager
def located_faults(folder: Path | None) -> Iterator[None]:
    """A failure inside a user's template is bad input; anywhere else it is ours, and stays as it is."""
    try:
        yield
    except (ReportgenError, MachineError):
        raise
    except Exception as error:
        if folder is None:
            raise
        if isinstance(error, UnicodeDecodeError):
            raise ReportgenError(
                "a template is not UTF-8", Location(str(folder)), "save it as UTF-8"
            ) from None
        places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
        if isinstance(error, TemplateSyntaxError) and error.filename:
            places.append((error.filename, error.lineno))
        theirs = [place for place in places if _is_template_in(Path(place[0]), folder)]
        if not theirs:
            raise
        raise ReportgenError(f"the template failed: {_cause(error)}", _at(*theirs[-1]), SEE_DOCS) from None


def _is_template_in(file: Path, folder: Path) -> bool:
    file = file.resolve()
    ours = file.suffix == ".py" or file.is_relative_to(shipped("templates"))
    return file.is_file() and file.is_relative_to(folder.resolve()) and not ours


def _cause(error: Exception) -> str:
    if isinstance(error, TemplateNotFound):
        return f"there is no file {str(error.name).removeprefix(PREFIX)!r} in the templates folder"
    return str(getattr(error, "message", None) or error)


def _at(file: str, line: int | None) -> Location:
    lines = Path(file).read_text(encoding="utf-8-sig", errors="replace").splitlines()
    return Location(file, line, text=lines[line - 1] if line and line <= len(lines) else None)
