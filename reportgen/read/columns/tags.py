"""Cells that hold several labels, however the list is written."""

import json
import re
from collections.abc import Collection, Iterable
from contextlib import suppress

BRACKETED = re.compile(
    r"(?:frozenset|set|list|tensor|array|c)?\(?[\[({](.*?)[\])}](?:, \w+=[^()]*)?\)?", re.DOTALL
)
EMPTY_LISTS = ("character(0)", "frozenset()")
QUOTED = r"""(?:np\.str_\(|b)?("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')\)?(?=\s*,|\s|$)"""
ITEM = re.compile(rf"\s*(?:{QUOTED}|([^,]+))", re.DOTALL)
SPACED_NUMBERS = re.compile(r"(?:[-+\d.e]+|True|False)(?:\s+(?:[-+\d.e]+|True|False))+")
SEPARATORS = "|;\n\t,"  # the least likely to be part of a label first
DOUBTFUL_SEPARATORS = "+/ "


def listed_items(cell: str) -> list[str] | None:
    """Read a list as JSON, Python, NumPy, R or a database prints it. Other cells give None."""
    if cell in EMPTY_LISTS:
        return []
    if not (match := BRACKETED.fullmatch(cell)):
        return None
    inside = match[1].strip()
    if SPACED_NUMBERS.fullmatch(inside):
        return inside.split()
    items = (_unquoted(quoted) if quoted else bare.strip() for quoted, bare in ITEM.findall(inside))
    return list(filter(None, items))


def _unquoted(text: str) -> str:
    with suppress(ValueError):
        return str(json.loads(text)) if text[0] == '"' else re.sub(r"\\(.)", r"\1", text[1:-1])
    return text[1:-1]


def _split(text: str, separator: str) -> list[str]:
    return list(filter(None, map(str.strip, text.split(separator)))) if separator else [text] * bool(text)


def tags_in(cells: Iterable[str], known: Collection[str] = ()) -> tuple[dict[str, list[str]], str]:
    """Give each distinct cell's labels, and the separator. A `known` label is never split."""
    texts = {cell: cell.strip() for cell in cells}
    lists = {cell: items for cell, text in texts.items() if (items := listed_items(text)) is not None}
    plain = {text for cell, text in texts.items() if cell not in lists and text not in known}
    together = "".join(plain)
    separator = next((mark for mark in SEPARATORS if mark in together), "")
    separator = separator or next(
        (mark for mark in DOUBTFUL_SEPARATORS if _separates(mark, plain, known)), ""
    )
    parts = {text: _split(text, separator) for text in plain}
    # A column that was typed by hand mixes separators.
    alone = {*known, *(tag for tags in parts.values() for tag in tags)}
    pieces = {tag: re.split(r"\s*[|;,]\s*", tag) for tag in alone if tag not in known}
    mixed = {tag: own for tag, own in pieces.items() if own[1:] and alone.issuperset(own)}
    if mixed:
        parts = {
            text: [each for tag in tags for each in mixed.get(tag, [tag])] for text, tags in parts.items()
        }
    return {cell: lists.get(cell, parts.get(text, [text])) for cell, text in texts.items()}, separator


def _separates(mark: str, cells: Collection[str], known: Collection[str]) -> bool:
    """A space may be part of a name. It separates if the pieces stand alone too, or recur in many sets."""
    sets = [own for cell in cells if (own := _split(cell, mark))[1:]]
    whole = [own for own in sets if all(piece in cells or piece in known for piece in own)]
    pieces = {piece for own in sets for piece in own}
    return bool(sets) and (2 * len(whole) > len(sets) or len(pieces) < len(sets))


def example_of_several(cells: Collection[str]) -> str | None:
    """Find a cell of several labels, if the cells are many sets of a few labels, and of different sizes."""
    tags = tags_in(cells)[0]
    sets = [cell for cell, own in tags.items() if own[1:]]
    labels, sizes = {tag for own in tags.values() for tag in own}, set(map(len, tags.values()))
    return sets[0] if len(sizes) > 2 and len(sets) > len(labels) else None
