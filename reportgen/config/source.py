"""YAML text to plain values that stay as written and remember where they were written."""

import codecs
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Self

import yaml

from reportgen.errors import Location, Problem, ReportgenError

MAX_BYTES = 256_000
MAX_DEPTH = 20
MAX_VALUES = 50_000  # with aliases expanded
QUOTE_IT = "put the whole value in double quotes"


class Scalar(str):
    """YAML would make `no` false and `014` twelve; here a scalar is text until its key gives it a type."""

    at: Location
    folder: Path  # what a path written here is relative to
    quoted: bool

    @classmethod
    def written(cls, text: str, at: Location, folder: Path, quoted: bool = False) -> Self:
        scalar = cls(text)
        scalar.at, scalar.folder, scalar.quoted = at, folder, quoted
        return scalar


Tree = Scalar | list["Tree"] | dict[Scalar, "Tree"]


class _Builder:
    """Builds from parser events, so that depth and alias limits hold before anything large exists."""

    def __init__(self, text: str, name: str, folder: Path, problems: list[Problem]) -> None:
        self.text, self.name, self.folder, self.problems = text, name, folder, problems
        self.lines = text.split("\n")
        self.anchors: dict[str, tuple[Tree, int]] = {}
        self.values = 0

    def build(self) -> Tree | None:
        self.events = yaml.parse(self.text, Loader=yaml.BaseLoader)
        documents: list[Tree] = []
        try:
            for event in self.events:
                if not isinstance(event, yaml.NodeEvent):
                    continue
                document = self._value(event, depth=0)
                if document and documents:
                    fix = "remove the `---` line above this one"
                    raise ReportgenError("the file holds a second YAML document", self._place(event), fix)
                documents += [document] if document else []
        except yaml.MarkedYAMLError as error:
            raise self._syntax_error(error) from None
        except yaml.reader.ReaderError as error:
            at = Location(self.name, self.text.count("\n", 0, error.position) + 1)
            raise ReportgenError("the config holds a control character", at, "delete it") from None
        except (ValueError, OverflowError):
            fix = "use single quotes around text that holds a backslash"
            raise ReportgenError(
                "an escape in double quotes is no character", Location(self.name), fix
            ) from None
        return documents[0] if documents else None

    def _at(self, line: int, column: int, width: int = 1) -> Location:
        text = self.lines[line] if line < len(self.lines) else ""
        if self.name.startswith("--"):
            return Location(self.name)
        return Location(self.name, line + 1, column + 1, width, text)

    def _place(self, event: yaml.Event) -> Location:
        start, end = event.start_mark, event.end_mark
        assert start is not None
        assert end is not None
        return self._at(start.line, start.column, end.column - start.column if end.line == start.line else 1)

    def _syntax_error(self, error: yaml.MarkedYAMLError) -> ReportgenError:
        problem = error.problem or "it cannot be parsed"
        unclosed = error.context_mark and (
            "quoted" in (error.context or "") or "flow" in (error.context or "")
        )
        mark = error.context_mark if unclosed or "expected ':'" in problem else error.problem_mark
        fix = "check the indentation, and that each key is followed by a colon and a space"
        if "\\t" in problem:
            fix = "use spaces, not tabs"
        elif "escape" in problem:
            fix = "use single quotes around text that holds a backslash"
        elif unclosed:
            fix = "close the quote or bracket that opens here"
        elif "mapping values" in problem:
            fix = f"if the text holds a colon, {QUOTE_IT}; otherwise check the indentation"
        elif "cannot start" in problem or "alias" in (error.context or ""):
            fix = QUOTE_IT
        at = self._at(mark.line, mark.column) if mark else Location(self.name)
        return ReportgenError(f"this is not valid YAML: {problem}", at, fix)

    def _value(self, event: yaml.Event, depth: int) -> Tree:
        at = self._place(event)
        if depth > MAX_DEPTH:
            raise ReportgenError(
                f"the config is nested more than {MAX_DEPTH} deep", at, "no setting needs that"
            )
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise ReportgenError(f"*{event.anchor} refers to no earlier &{event.anchor}", at, QUOTE_IT)
            value, size = self.anchors[event.anchor]
            self._count(size, at)
            return value
        before = self.values
        self._count(1, at)
        if getattr(event, "tag", None):
            self.problems.append(Problem("a value that starts with ! is a YAML tag", at, QUOTE_IT))
        if isinstance(event, yaml.ScalarEvent):
            # Two escaped surrogates are one character, as in JSON; a lone one raises ValueError.
            text = event.value.encode("utf-16", "surrogatepass").decode("utf-16")
            value = Scalar.written(text, at, self.folder, quoted=bool(event.style))
        else:
            items = []
            while not isinstance(inner := next(self.events), yaml.CollectionEndEvent):
                items.append(self._value(inner, depth + 1))
            value = items if isinstance(event, yaml.SequenceStartEvent) else self._mapping(items, at)
        if anchor := getattr(event, "anchor", None):
            self.anchors[anchor] = (value, self.values - before)
        return value

    def _count(self, values: int, at: Location) -> None:
        self.values += values
        if self.values > MAX_VALUES:
            what = f"the config holds more than {MAX_VALUES:,} values once its aliases are expanded"
            raise ReportgenError(what, at, "remove the aliases that repeat other aliases")

    def _mapping(self, items: list[Tree], at: Location) -> dict[Scalar, Tree]:
        own: dict[Scalar, Tree] = {}
        merged: dict[Scalar, Tree] = {}
        for key, value in zip(items[::2], items[1::2], strict=True):
            if not isinstance(key, Scalar):
                self.problems.append(Problem("a key must be plain text", at, QUOTE_IT))
            elif key == "<<" and not key.quoted and isinstance(value, dict):
                merged |= value
            elif key in own:
                first = next(earlier for earlier in own if earlier == key).at.line
                fix = f"keep one; the first is on line {first}" if first else "keep one"
                self.problems.append(Problem(f"the key {key!r} is given twice", key.at, fix))
            else:
                own[key] = value
        return merged | own


def _decode(raw: bytes, name: str) -> str:
    encoding = "utf-16" if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"
    try:
        text = raw.decode(encoding)
    except UnicodeDecodeError as error:
        at = Location(name, raw.count(b"\n", 0, error.start) + 1)
        raise ReportgenError("the config is not UTF-8 text", at, "save it with the encoding UTF-8") from None
    text = re.sub(r"\r\n?", "\n", text)
    # Text pasted from a web page is indented with no-break spaces, which YAML takes for letters.
    return re.sub(r"(?m)(?:^|(?<=[:,-]))[ \xa0]+", lambda spaces: " " * len(spaces[0]), text)


def read_tree(path: Path, problems: list[Problem]) -> dict[Scalar, Tree]:
    name = str(path)
    try:
        with path.open("rb") as file:
            raw = file.read(MAX_BYTES + 1)
    except OSError as error:
        fix = "check the path, or write a config with `reportgen init FILE`"
        raise ReportgenError(f"cannot read the config: {error.strerror}", Location(name), fix) from None
    if_data = "if this is a prediction file, write a config for it with `reportgen init FILE`"
    if len(raw) > MAX_BYTES:
        raise ReportgenError(f"a config may hold {MAX_BYTES // 1000} kB at most", Location(name), if_data)
    tree = _Builder(_decode(raw, name), name, path.parent, problems).build()
    if tree is not None and not isinstance(tree, dict):
        raise ReportgenError("a config is a set of `key: value` lines", Location(name, 1), if_data)
    return tree or {}


def with_setting(tree: dict[Scalar, Tree], setting: str, problems: list[Problem]) -> dict[Scalar, Tree]:
    """Apply one `--set KEY=VALUE`. Its paths are relative to the working folder."""
    at = Location(f"--set {setting}")
    dotted, equals, text = setting.partition("=")
    if not equals or not dotted.strip() or dotted.count(".") > MAX_DEPTH:
        raise ReportgenError("--set takes KEY=VALUE", at, "for example --set threshold=0.3")
    value = _Builder(text, at.file, Path(), problems).build()

    def replaced(node: Tree | None, keys: list[str]) -> Tree:
        if not keys:
            return Scalar.written("", at, Path()) if value is None else value
        if node and not isinstance(node, dict):
            what = f"cannot set {keys[0]!r} inside a value that has no keys"
            raise ReportgenError(what, at, "set the whole value instead")
        mapping = dict(node) if isinstance(node, dict) else {}
        # An existing key may hold dots itself: a model called v1.2.
        length = next((n for n in range(len(keys), 0, -1) if ".".join(keys[:n]) in mapping), 1)
        key = Scalar.written(".".join(keys[:length]), at, Path())
        mapping[key] = replaced(mapping.get(key), keys[length:])
        return mapping

    changed = replaced(tree, dotted.strip().split("."))
    assert isinstance(changed, dict)
    return changed


def locate(tree: Tree, path: Sequence[str | int], *, key: bool = False) -> Location | None:
    """Where the setting at `path` is written, or the nearest one above it that is."""
    node, last_key = tree, None
    for step in path:
        if isinstance(node, dict):
            keys = list(node)
            # A short form such as `require: {recall: 0.9}` stands for a list.
            wanted = keys[step : step + 1] if isinstance(step, int) else [k for k in keys if k == step]
            if wanted:
                last_key, node = wanted[0], node[wanted[0]]
        elif isinstance(node, list) and isinstance(step, int) and step < len(node):
            node, last_key = node[step], None
        elif step in ("metric", "column") and last_key is not None:
            return last_key.at
    if last_key is not None and (key or not isinstance(node, Scalar) or not node):
        return last_key.at
    while node is not tree and node and not isinstance(node, Scalar):
        node = next(iter(node))
    return node.at if isinstance(node, Scalar) else None
