"""YAML text to plain values that stay as written and remember where they were written."""

import codecs
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Self

import yaml

from reportgen.errors import Location, Problem, ReportgenError

MAX_BYTES = 256_000
MAX_DEPTH = 20
MAX_VALUES = 50_000  # with aliases expanded
CHARACTERS_PER_VALUE = 100  # long text counts as several values, or aliases could multiply it unchecked
FILE_KEYS = ("file", "read", "where", "columns", "threshold", "direction")
QUOTE_IT = "put the whole value in double quotes"
NUMBER_WITH_COMMA = re.compile(r"[0-9,]{1,20},[0-9]+ ?%?")
KEY_WITHOUT_SPACE = re.compile(r" *[a-z_]+:(?=[^\s/\\])")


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
        self.line_starts = [0, *(newline.end() for newline in re.finditer("\n", text))]
        self.anchors: dict[str, Tree] = {}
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
            at = replace(self._at(error.position), text=None)  # quoting it would send it to the terminal
            raise ReportgenError("the config holds a control character", at, "delete it") from None
        except (ValueError, OverflowError):
            fix = "use single quotes around text that holds a backslash"
            escape = re.search(r"\\U[0-9a-fA-F]{8}|\\u[dD][89a-fA-F]", self.text)  # YAML gives no place
            at = self._at(escape.start()) if escape else Location(self.name)
            raise ReportgenError("an escape in double quotes is no character", at, fix) from None
        return documents[0] if documents else None

    def _at(self, index: int, width: int = 1) -> Location:
        if self.name.startswith("--set"):
            return Location(self.name)
        # YAML's own line numbers also count Unicode separators, which editors do not.
        line = bisect_right(self.line_starts, index)
        column = index - self.line_starts[line - 1]
        text = self.lines[line - 1]
        return Location(self.name, line, column + 1, width if column + width <= len(text) else 1, text)

    def _place(self, event: yaml.Event) -> Location:
        start, end = event.start_mark, event.end_mark
        assert start is not None
        assert end is not None
        return self._at(start.index, end.index - start.index)

    def _syntax_error(self, error: yaml.MarkedYAMLError) -> ReportgenError:
        problem = error.problem or "it cannot be parsed"
        unclosed = error.context_mark and (
            "quoted" in (error.context or "") or "flow" in (error.context or "")
        )
        mark = error.context_mark if unclosed or "expected ':'" in problem else error.problem_mark
        at = self._at(mark.index) if mark else Location(self.name)
        fix = "check the indentation, and that each key is followed by a colon and a space"
        if "\\t" in problem:
            fix = "use spaces, not tabs"
        elif "escape" in problem:
            fix = "use single quotes around text that holds a backslash"
        elif "found ','" in problem:
            fix = 'remove the comma, or if it is the value, write ","'
        elif unclosed:
            fix = "close the quote or bracket that opens here"
        elif (at.text or "").startswith("```"):
            fix = "remove the ``` lines"
        elif at.line and (colon := self._colon_without_space(at.line)):
            at, fix = colon, "put a space after the colon"
        elif "mapping values" in problem:
            fix = f"if the text holds a colon, {QUOTE_IT}; otherwise check the indentation"
        elif "cannot start" in problem or "alias" in (error.context or ""):
            fix = QUOTE_IT
        return ReportgenError(f"this is not valid YAML: {problem}", at, fix)

    def _colon_without_space(self, line: int) -> Location | None:
        """YAML takes `key:value` for text, and may stumble only on the next line."""
        for index in range(max(line - 2, 0), line):
            if key := KEY_WITHOUT_SPACE.match(self.lines[index]):
                return self._at(self.line_starts[index] + key.end() - 1)
        return None

    def _value(self, event: yaml.Event, depth: int) -> Tree:
        at = self._place(event)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise ReportgenError(f"*{event.anchor} refers to no earlier &{event.anchor}", at, QUOTE_IT)
            self._count_again(self.anchors[event.anchor], depth, at)
            return self.anchors[event.anchor]
        self._count(getattr(event, "value", ""), depth, at)
        value: Tree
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
            self.anchors[anchor] = value
        return value

    def _count(self, text: str, depth: int, at: Location) -> None:
        if depth > MAX_DEPTH:
            what = f"the config is nested more than {MAX_DEPTH} deep"
            raise ReportgenError(what, at, "no setting needs that")
        self.values += 1 + len(text) // CHARACTERS_PER_VALUE
        if self.values > MAX_VALUES:
            what = f"the config holds more than {MAX_VALUES:,} values once its aliases are expanded"
            raise ReportgenError(what, at, "remove the aliases that repeat other aliases")

    def _count_again(self, value: Tree, depth: int, at: Location) -> None:
        self._count(value if isinstance(value, Scalar) else "", depth, at)
        if not isinstance(value, Scalar):
            for inner in [*value, *value.values()] if isinstance(value, dict) else value:
                self._count_again(inner, depth + 1, at)

    def _mapping(self, items: list[Tree], at: Location) -> dict[Scalar, Tree]:
        own: dict[Scalar, Tree] = {}
        merged: dict[Scalar, Tree] = {}
        lines: dict[Scalar, int | None] = {}
        for key, value in _pairs(items, self.text):
            sources = value if isinstance(value, list) else [value]
            mappings = [source for source in sources if isinstance(source, dict)]
            if not isinstance(key, Scalar):
                self.problems.append(Problem("a key must be plain text", _start_of(key) or at, QUOTE_IT))
            elif key == "<<" and not key.quoted and len(mappings) == len(sources):
                for mapping in mappings:
                    merged |= {k: v for k, v in mapping.items() if k not in merged}
            elif key in own:
                are_blocks = isinstance(own[key], dict) and isinstance(value, dict)
                fix = "move these keys into the first" if are_blocks else "keep one"
                fix += f"; the first is on line {lines[key]}" if lines[key] else ""
                self.problems.append(Problem(f"the key {key!r} is given twice", key.at, fix))
            else:
                own[key], lines[key] = value, key.at.line
        return merged | own


def _pairs(items: list[Tree], text: str) -> list[tuple[Tree, Tree]]:
    """Keys and values. Inside braces YAML splits values at commas; those meant as text are put back."""
    pairs: list[tuple[Tree, Tree]] = []
    for key, value in zip(items[::2], items[1::2], strict=True):
        if isinstance(key, Scalar) and isinstance(value, Scalar) and not value and not value.quoted:
            if pairs and isinstance(before := pairs[-1][1], Scalar):
                # `{recall: 0,95}` would otherwise be a recall of 0 and a key 95.
                number = f"{before},{key}"
                if NUMBER_WITH_COMMA.fullmatch(number) and number in text and f"{number}:" not in text:
                    at = replace(before.at, width=len(number))
                    pairs[-1] = (pairs[-1][0], Scalar.written(number, at, before.folder))
                    continue
            if f"{key}: ,}}" in text:  # `{decimal: ,}` would otherwise be left unset
                value = Scalar.written(",", value.at, value.folder)
        pairs.append((key, value))
    return pairs


def _decode(raw: bytes, name: str) -> str:
    not_text, save_it = "the config is not UTF-8 text", "save it with the encoding UTF-8"
    encoding = "utf-16" if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"
    try:
        text = raw.decode(encoding)
    except UnicodeDecodeError as error:
        at = Location(name, raw.count(b"\n", 0, error.start) + 1)
        raise ReportgenError(not_text, at, save_it) from None
    if "\0" in text[:4]:  # UTF-32, or UTF-16 without its mark
        raise ReportgenError(not_text, Location(name, 1), save_it)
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
        no_space = isinstance(tree, Scalar) and KEY_WITHOUT_SPACE.match(tree)
        fix = "put a space after each colon" if no_space else if_data
        raise ReportgenError("a config is a set of `key: value` lines", Location(name, 1), fix)
    return tree or {}


def with_setting(tree: dict[Scalar, Tree], setting: str, problems: list[Problem]) -> dict[Scalar, Tree]:
    """Apply one `--set KEY=VALUE`. Its paths are relative to the working folder."""
    printable = setting.encode(errors="replace").decode()
    at = Location(f"--set {printable}")
    if printable != setting:
        raise ReportgenError("this setting is not UTF-8 text", at, "put it in the config instead")
    dotted, equals, text = setting.partition("=")
    if not equals or not dotted.strip() or dotted.count(".") > MAX_DEPTH:
        raise ReportgenError("--set takes KEY=VALUE", at, "for example --set threshold=0.3")
    # A command line has no comments or anchors: `*.csv` and `Run #3` are meant as typed.
    as_typed = re.match(r"[*#]|[^\[{'\"].* #", text.strip())
    value = (
        Scalar.written(text.strip(), at, Path())
        if as_typed
        else _Builder(text, at.file, Path(), problems).build()
    )
    return with_value(tree, dotted, value, at)


def with_value(tree: dict[Scalar, Tree], dotted: str, value: Tree | None, at: Location) -> dict[Scalar, Tree]:
    """Put a value in place of whatever a dotted key holds."""

    def replaced(node: Tree | None, keys: list[str], above: tuple[str, ...] = ()) -> Tree:
        if _names_a_file(above):  # a path is short for {file: path}
            if not keys and isinstance(node, dict) and "file" in node and isinstance(value, Scalar) and value:
                keys = ["file"]
            elif keys and keys[0] in FILE_KEYS and isinstance(node, Scalar) and node:
                node = {Scalar.written("file", node.at, node.folder): node}
        if not keys:
            return Scalar.written("", at, Path()) if value is None else value
        if node and not isinstance(node, dict):
            what = f"cannot set {keys[0]!r} inside a value that has no keys"
            raise ReportgenError(what, at, "set the whole value instead")
        mapping = dict(node) if isinstance(node, dict) else {}
        # An existing key may hold dots itself: a model called v1.2.
        length = next((n for n in range(len(keys), 0, -1) if ".".join(keys[:n]) in mapping), 1)
        key = Scalar.written(".".join(keys[:length]), at, Path())
        mapping[key] = replaced(mapping.get(key), keys[length:], (*above, key))
        if length < len(keys):
            return mapping
        # A dict keeps its first key object, which would blame the file for the new value.
        return {key if old == key else old: inner for old, inner in mapping.items()}

    changed = replaced(tree, dotted.strip().split("."))
    assert isinstance(changed, dict)
    return changed


def with_provenance(tree: dict[Scalar, Tree], entry: str, problems: list[Problem]) -> dict[Scalar, Tree]:
    """Apply one `--provenance KEY=VALUE`. Neither side is read as YAML, so a CI's values need no quoting."""
    at = Location(f"--provenance {entry.encode(errors='replace').decode()}")
    name, key, value = (
        Scalar.written(text, at, Path()) for text in ("provenance", *entry.partition("=")[::2])
    )
    if not key.strip() or not value.strip():
        problems.append(
            Problem("--provenance takes KEY=VALUE", at, "for example --provenance commit=3f2a1c9")
        )
        return tree
    given = tree.get(name) or {}
    return tree | {name: given | {key: value}} if isinstance(given, dict) else tree


def _names_a_file(path: tuple[str, ...]) -> bool:
    is_model = path[:1] == ("predictions",) and len(path) <= 2 and path[-1] not in FILE_KEYS
    return is_model or path == ("truth",) or path[-2:] == ("threshold", "tune_on")


def locate(tree: Tree, path: Sequence[str | int], *, key: bool = False) -> Location | None:
    """Where the setting at `path` is written, or the nearest one above it that is."""
    node, last_key, above = tree, None, None
    for step in path:
        above = above if last_key is None else last_key.at
        if isinstance(step, int):
            if isinstance(node, Scalar):
                continue  # one item standing alone
            if entry := next(islice(_entries(node), step, None), None):
                last_key, node = entry
        elif isinstance(node, dict):
            if found := [written for written in node if written == step]:
                last_key, node = found[0], node[found[0]]
        elif step in ("metric", "column") and last_key is not None:
            return last_key.at
    if last_key is not None and (key or not isinstance(node, Scalar) or not node):
        return last_key.at
    return None if node is tree else _start_of(node) or above


def _entries(node: Tree) -> Iterator[tuple[Scalar | None, Tree]]:
    """The list that a value stands for: the short form `{recall: 0.9, npv: 0.9}` is an entry per key."""
    for item in node if isinstance(node, list) else [node]:
        if isinstance(item, dict) and "metric" not in item:
            yield from item.items()
        else:
            yield None, item


def _start_of(node: Tree) -> Location | None:
    while node and not isinstance(node, Scalar):
        node = next(iter(node))
    return node.at if isinstance(node, Scalar) else None
