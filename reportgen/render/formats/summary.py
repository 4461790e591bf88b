"""summary.md: the decision and its main evidence, short enough for a pull request or a chat message.

The template gives a paragraph for each item, with the item's kind as its class. This chooses those that fit.
"""

import html
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

from reportgen.render.formats import markdown_text
from reportgen.render.formats.blocks import Span, Text
from reportgen.render.formats.parse import parse_text
from reportgen.render.formats.source import Files, Source

MOST_CHARACTERS = 3_000
# These are never left out. If they overrun, each kind is cut to its room, which spares the last line's.
VITAL = {"verdict": 650, "catch": 1_100, "step": 600, "exit": 150, "count": 150}
# The other kinds, most important first. A few of each major kind are taken before more of any.
MAJOR = ("detail", "model", "unmet", "warning", "provenance", "title", "result")
MINOR = ("scope", "change", "advisory", "met")
FEW = 4
LISTED = {"model", "unmet", "advisory", "met", "warning", "result", "provenance"}
LONGEST_ITEM = 1_000
LONGEST_NAME = 70
ITEM = re.compile(r'<p(?: class="(\w+)")?>(.*?)</p>', re.DOTALL)
NAME = re.compile(r'(?<=label">)[^<“][^<]*(?=<)|(?<=“)[^<”]+(?=”)')


@dataclass(frozen=True)
class _Item:
    place: int
    kind: str
    text: Text


def write(source: Source) -> Files:
    macros = vars(source.document.published.get_template("formats/summary.html").module)
    found = ITEM.findall(_with_short_names(macros["items"]()))
    items = [_Item(place, kind or "detail", parse_text(words)) for place, (kind, words) in enumerate(found)]
    items = [item for item in items if item.text]
    totals = Counter(item.kind for item in items)

    @cache
    def lead_in(kind: str) -> str:
        return markdown_text.inline(parse_text(f"<b>{_with_short_names(macros['lead_in'](kind))}</b>"))

    def composed(lines: dict[_Item, str]) -> str:
        blocks: list[str] = []
        previous = None
        for item in sorted(lines, key=lambda item: item.place):
            if item.kind not in LISTED:
                blocks.append(("### " if item.kind == "verdict" else "") + lines[item])
            elif item.kind == previous:
                blocks[-1] += f"\n- {lines[item]}"
            else:
                blocks.append(f"{lead_in(item.kind)}\n- {lines[item]}")
            previous = item.kind
        if left_out := totals - Counter(item.kind for item in lines):
            blocks.append(f"*{source.words('summary', 'left_out', dict(left_out))}*")
        return "\n\n".join(blocks) + "\n"

    lines = {item: markdown_text.line(item.text) for item in items if item.kind in VITAL}
    if sum(map(len, lines.values())) > sum(VITAL.values()):
        lines = {item: _within(item.text, VITAL[item.kind] // totals[item.kind]) for item in lines}
    for item in _by_importance(items):
        if len(line := markdown_text.line(item.text)) > LONGEST_ITEM:
            continue
        if len(composed(lines | {item: line})) > MOST_CHARACTERS:
            break
        lines[item] = line
    return {"summary.md": composed(lines).encode()}


def _by_importance(items: list[_Item]) -> Iterator[_Item]:
    by_kind = {kind: [item for item in items if item.kind == kind] for kind in (*MAJOR, *MINOR)}
    yield from (item for kind in MAJOR for item in by_kind[kind][:FEW])
    yield from (item for kind in MAJOR for item in by_kind[kind][FEW:])
    yield from (item for kind in MINOR for item in by_kind[kind])


def _with_short_names(markup: str) -> str:
    return NAME.sub(lambda name: _short_name(name[0]), markup)


def _short_name(markup: str) -> str:
    """Cut a name from the middle, as long ones tend to differ at the end. Escapes count as length."""
    name = short = html.unescape(markup)
    half = min(len(name), LONGEST_NAME) // 2
    while len(markdown_text.inline((Span(short),))) > LONGEST_NAME:
        short, half = f"{name[:half]}…{name[len(name) - half :]}", half - 1
    return html.escape(short)


def _within(text: Text, room: int) -> str:
    """Give the text as Markdown, cut at its end if it takes more than `room` characters."""
    letters = room
    line = markdown_text.line(text)
    while len(line) > room:
        line = markdown_text.line((*_start(text, letters), Span("…")))
        letters = letters * 9 // 10
    return line


def _start(text: Text, letters: int) -> Iterator[Span]:
    for span in text:
        if letters > 0:
            yield replace(span, text=span.text[:letters])
        letters -= len(span.text)
