"""A report's content without its looks: what Markdown, Word and LaTeX have in common."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
NEW_LINE = "\n"


@dataclass(frozen=True)
class Span:
    """Text in one style. A line break is a span of its own."""

    text: str
    bold: bool = False
    italic: bool = False
    code: bool = False
    small: bool = False
    raised: bool = False
    link: str | None = None


Text = tuple[Span, ...]


@dataclass(frozen=True)
class Heading:
    level: int
    text: Text
    anchor: str | None = None


@dataclass(frozen=True)
class Paragraph:
    text: Text
    role: Literal["body", "note", "subtitle"] = "body"


@dataclass(frozen=True)
class Preformatted(Paragraph):
    """Lines of code, with their spaces."""


@dataclass(frozen=True)
class DetailsStart(Paragraph):
    """The summary of a part that can be folded away. A format that cannot fold shows it as a paragraph."""

    is_open: bool = False


@dataclass(frozen=True)
class DetailsEnd:
    pass


@dataclass(frozen=True)
class Items:
    items: list[Text]
    ordered: bool


@dataclass(frozen=True)
class Box:
    blocks: list["Block"]
    role: Literal["verdict", "quote"]


@dataclass(frozen=True)
class Cell:
    text: Text = ()
    numeric: bool = False
    columns: int = 1
    continued: bool = False  # the cell above reaches down into this row; the text is that cell's
    continues: bool = False  # it reaches down into the next row


Row = list[Cell]


@dataclass(frozen=True)
class Table:
    """Every row covers every column."""

    head: list[Row]
    body: list[Row]
    caption: Text = ()
    key: str | None = None  # of a numbered table

    @property
    def rows(self) -> list[Row]:
        return [*self.head, *self.body]

    @property
    def width(self) -> int:
        return sum(cell.columns for cell in self.rows[0])

    def numeric_columns(self) -> set[int]:
        return {start for row in self.rows for start, cell in placed(row) if cell.numeric}

    def headings(self) -> list[Text]:
        """One for each column, for formats that have a single header row."""
        headings: list[Text] = [()] * self.width
        for row in self.head:
            for start, cell in placed(row):
                for column in range(start, start + cell.columns) if cell.text and not cell.continued else ():
                    headings[column] += ((Span(NEW_LINE),) if headings[column] else ()) + cell.text
        return headings


@dataclass(frozen=True)
class KeyEntry:
    mark: str  # which kind of dot
    count: str
    meaning: str


@dataclass(frozen=True)
class Panel:
    image: str  # its key in the gallery
    alt: str
    title: str = ""
    key: list[KeyEntry] = field(default_factory=list)


@dataclass(frozen=True)
class Figure:
    key: str
    panels: list[Panel]
    caption: Text


Block = Heading | Paragraph | DetailsEnd | Items | Box | Table | Figure


def placed(row: Row) -> Iterator[tuple[int, Cell]]:
    """Each cell, after the column that it starts in."""
    start = 0
    for cell in row:
        yield start, cell
        start += cell.columns


def walk(blocks: Iterable[Block]) -> Iterator[Block]:
    for block in blocks:
        yield block
        if isinstance(block, Box):
            yield from walk(block.blocks)


def anchor_of(block: Block) -> str | None:
    """What a link to this block has after its `#`."""
    if isinstance(block, Table | Figure):
        return block.key and f"{'table' if isinstance(block, Table) else 'figure'}-{block.key}"
    return block.anchor if isinstance(block, Heading) else None


def plain(text: Text, between_lines: str = " ") -> str:
    return "".join(span.text for span in text).replace(NEW_LINE, between_lines).replace("\xa0", " ")


def without_number(caption: Text, number: str) -> Text:
    """A caption without its opening "Table S1.", for formats that write that themselves."""
    if not caption:
        return caption
    rest = re.sub(rf"^\w+\s{re.escape(number)}\.\s*", "", caption[0].text)
    return (replace(caption[0], text=rest), *caption[1:])


def printable(text: str) -> str:
    """XML cannot hold control characters, and fonts cannot draw them."""
    return UNPRINTABLE.sub("\ufffd", text)
