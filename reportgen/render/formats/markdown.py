"""report.md: the report without its pictures, for a GitHub release or job summary."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate

from reportgen.render.formats import markdown_text
from reportgen.render.formats.blocks import (
    Block,
    Box,
    Cell,
    DetailsEnd,
    DetailsStart,
    Figure,
    Heading,
    Items,
    Paragraph,
    Preformatted,
    Row,
    Span,
    Table,
    Text,
    anchor_of,
    plain,
    walk,
)
from reportgen.render.formats.source import Files, Source

# A release's notes may hold 125,000 characters. At four bytes each, that also fits a job summary's 1 MiB.
MOST_CHARACTERS = 120_000
ABOUT_THE_PICTURE = re.compile(r"\b(dots?|drawn|picture)\b", re.IGNORECASE)


def write(source: Source) -> Files:
    return {"report.md": to_markdown(source.blocks, source).encode()}


def to_markdown(blocks: list[Block], source: Source) -> str:
    kept = _without_empty_sections(list(_without_pictures(blocks, source)))
    elsewhere = source.words("markdown", "elsewhere")
    # Measured with every reference at its longest.
    sizes = accumulate(len(_Writer(set(), elsewhere).block(block)) + 2 for block in kept)
    fitting = sum(size <= MOST_CHARACTERS for size in sizes)
    if fitting < len(kept):
        kept = _without_empty_sections(kept[:fitting])
        unclosed = sum(isinstance(block, DetailsStart) - isinstance(block, DetailsEnd) for block in kept)
        kept += [*[DetailsEnd()] * unclosed, _note(source.words("markdown", "cut_short"))]
    elif any(isinstance(block, Figure) for block in walk(blocks)):
        kept.append(_note(source.words("markdown", "figures_left_out")))
    return _Writer(set(map(anchor_of, walk(kept))), elsewhere).blocks(kept) + "\n"


def _note(words: str) -> Paragraph:
    return Paragraph((Span(words, italic=True),))


def _without_pictures(blocks: list[Block], source: Source) -> Iterator[Block]:
    for block in blocks:
        if isinstance(block, Box):
            yield replace(block, blocks=list(_without_pictures(block.blocks, source)))
        elif isinstance(block, Figure):
            if all(panel.key for panel in block.panels):
                yield from _key_as_table(block, source)
        else:
            yield block


def _key_as_table(figure: Figure, source: Source) -> Iterator[Block]:
    """The dot picture's key holds all of its numbers."""

    def cell(words: str, numeric: bool = False) -> Cell:
        return Cell((Span(words),), numeric)

    head = [cell(source.words("markdown", "outcome")), *(cell(panel.title, True) for panel in figure.panels)]
    body = [
        [cell(max((entry.meaning for entry in entries), key=len)), *(cell(e.count, True) for e in entries)]
        for entries in zip(*(panel.key for panel in figure.panels), strict=True)
    ]
    yield Table([head], body)
    sentences = re.split(r"(?<=\.) ", plain(figure.caption[1:]).strip())
    if rest := " ".join(sentence for sentence in sentences if not ABOUT_THE_PICTURE.search(sentence)):
        yield Paragraph((Span(rest),))


def _without_empty_sections(blocks: list[Block]) -> list[Block]:
    kept: list[Block] = []
    for block in reversed(blocks):
        if isinstance(block, Heading) and block.level > 1:
            following = kept[-1] if kept else None
            if following is None or (isinstance(following, Heading) and following.level <= block.level):
                continue
        kept.append(block)
    return kept[::-1]


@dataclass(frozen=True)
class _Writer:
    anchors: set[str | None]  # of what this file holds
    elsewhere: str  # follows a reference to anything else

    def blocks(self, blocks: list[Block]) -> str:
        return "\n\n".join(filter(None, map(self.block, blocks)))

    def block(self, block: Block) -> str:
        match block:
            case Heading(level, text):
                return f"{'#' * level} {self._inline(text)}"
            case Preformatted(text):
                return markdown_text.fenced(text)
            case DetailsStart(text, is_open=is_open):
                summary = f"\n<summary>{markdown_text.in_html(text)}</summary>" if text else ""
                return f"<details{' open' if is_open else ''}>{summary}"
            case DetailsEnd():
                return "</details>"
            case Paragraph(text):
                return self._line(text)
            case Items(items, ordered):
                marks = (f"{number}." if ordered else "-" for number in range(1, len(items) + 1))
                return "\n".join(f"{mark} {self._line(t)}" for mark, t in zip(marks, items, strict=True))
            case Box(blocks):
                return "\n".join(f"> {line}".rstrip(" ") for line in self.blocks(blocks).split("\n"))
            case Table():
                return "\n\n".join(filter(None, [self._line(block.caption), self._table(block)]))
        return ""

    def _table(self, table: Table) -> str:
        numeric = table.numeric_columns()
        rows = [
            [self._inline(heading) for heading in table.headings()],
            ["---:" if column in numeric else "---" for column in range(table.width)],
            *(list(self._cells(row)) for row in table.body),
        ]
        return "\n".join(f"| {' | '.join(row)} |" for row in rows)

    def _cells(self, row: Row) -> Iterator[str]:
        for cell in row:
            yield "" if cell.continued else self._inline(cell.text)
            yield from [""] * (cell.columns - 1)

    def _inline(self, text: Text) -> str:
        return markdown_text.inline(self._resolved(text))

    def _line(self, text: Text) -> str:
        return markdown_text.line(self._resolved(text))

    def _resolved(self, text: Text) -> Text:
        def is_missing(link: str | None) -> bool:
            # A citation is a bare number, which points at the list of references.
            return bool(link and link.startswith("#") and link[1:] not in self.anchors)

        return tuple(
            replace(span, text=f"{span.text} {self.elsewhere}")
            if is_missing(span.link) and span.text[0].isalpha()
            else span
            for span in text
        )
