"""Text to GitHub-flavoured Markdown that shows exactly that text."""

import html
import re
from collections.abc import Iterable
from itertools import groupby
from urllib.parse import quote

from reportgen.render.formats.blocks import NEW_LINE, Span, Text, plain

# GitHub finds these after it has read the Markdown, so a backslash does not stop them. Only code is exempt.
ACTED_ON = re.compile(
    r"""((?:
        (?:(?<![\w.+-])[\w.+-]+)?@\w(?:[\w./-]*\w)?     # a mention or an email address
      | (?:(?<![\w./-])[\w./-]+)?\#\d+ | \bGH-\d+       # an issue
      | (?:(?<![a-z])[a-z]+://|www\.)(?:[\w./?=&%#~+:@-]*[\w/])?
      | :(?=[\w+-]*[a-z]|[+-]1:|100:)[\w+-]+:           # an emoji
    )+)""",
    re.VERBOSE | re.IGNORECASE,
)
SPECIAL = re.compile(r"[\\`*\[\]<>|~#$]|&(?=[\w#])|(?<![^\W_])_|_(?![^\W_])|!$")
SPELLED_OUT = {
    "\\": "&#92;",  # parsers disagree on a backslash before a pipe, and Hugging Face reads \\( as maths
    "`": "&#96;",
    "<": "&lt;",
    "$": "<span>$</span>",  # GitHub's way to keep it from opening maths
}


def inline(text: Text) -> str:
    runs = [(style, _joined(map(_span, spans))) for style, spans in groupby(text, _emphasis)]
    parts = []
    for index, (style, words) in enumerate(runs):
        before = runs[index - 1][1][-1:] if index else ""
        after = runs[index + 1][1][:1] if index + 1 < len(runs) else ""
        parts.append(_emphasised(words, style, before, after))
    return _joined(parts)


def line(text: Text) -> str:
    """For the start of a line, where a dash or a number would open a list."""
    return re.sub(r"^(\d+(?=[.)](?:\s|$))|(?=[-+=]))", r"\1\\", inline(text))


def fenced(text: Text) -> str:
    """Give a block of code, in a fence that nothing within it can close."""
    code = plain(text, NEW_LINE)
    fence = "`" * (max(map(len, re.findall("``+", code)), default=2) + 1)
    return f"{fence}\n{code}\n{fence}"


def in_html(text: Text) -> str:
    """Give the words for a line of HTML, where Markdown is not read."""
    pieces = map(html.escape, ACTED_ON.split(plain(text)))
    return "".join(f"<code>{piece}</code>" if index % 2 else piece for index, piece in enumerate(pieces))


def _emphasis(span: Span) -> str:
    return "b" if span.bold else "i" if span.italic else ""


def _emphasised(words: str, tag: str, before: str, after: str) -> str:
    core = words.strip()
    if not tag or not core:
        return words
    # Asterisks count only at the edge of a word; elsewhere it takes a tag.
    opens = words[0].isspace() or not before.strip() or before in "(>"
    closes = words[-1].isspace() or not after.strip() or after in ".,:;)<"
    stars = "**" if tag == "b" else "*"
    marked = f"{stars}{core}{stars}" if opens and closes else f"<{tag}>{core}</{tag}>"
    return words.replace(core, marked, 1)


def _span(span: Span) -> str:
    if span.text == NEW_LINE:
        return "<br>"
    address = span.link if span.link and span.link.startswith(("https://", "http://")) else None
    if span.code:
        simple = not re.search(r"[`|\\]", span.text)
        words = f"`{span.text}`" if simple else f"<code>{_escaped(span.text)}</code>"
    elif address:
        words = _escaped(span.text)
    else:
        pieces = ACTED_ON.split(span.text)
        words = "".join(f"`{piece}`" if index % 2 else _escaped(piece) for index, piece in enumerate(pieces))
    if address:
        words = f"[{words}]({quote(address, safe=':/?#&=%+@,')})"
    return f"<sup>{words}</sup>" if span.raised else words


def _escaped(text: str) -> str:
    return SPECIAL.sub(lambda found: SPELLED_OUT.get(found[0], "\\" + found[0]), text)


def _joined(parts: Iterable[str]) -> str:
    """Two pieces of code that touch would read as one."""
    whole = ""
    for part in parts:
        whole += ("<!-- -->" if whole.endswith("`") and part.startswith("`") else "") + part
    return whole
