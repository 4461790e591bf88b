"""How to share a page's width among a table's columns, much as a browser does. Widths are in digits."""

import re
import unicodedata
from dataclasses import dataclass, replace

from reportgen.render.formats.blocks import NEW_LINE, Cell, Span, Table, placed

PADDING = 2
BOLD_WIDTH = 1.12
LONGEST_WORD = 22  # a longer one, such as a fingerprint, may be broken anywhere
LONGEST_UNBROKEN = 16  # the room that such a word gets
LONGEST_PHRASE = 18  # an interval, which reads badly when it is broken
SHORT_LABEL = 14
LONGEST_LINE = 60
INTERVAL = re.compile(r"\([^ ()]+ to [^ ()]+\)")


@dataclass(frozen=True)
class Widths:
    least: list[float]  # with text wrapped as far as it stays readable
    most: list[float]  # with nothing wrapped

    @classmethod
    def of(cls, table: Table) -> "Widths":
        least, most = [1.0] * table.width, [1.0] * table.width
        for index, row in enumerate(table.rows):
            is_head = index < len(table.head)
            for column, cell in placed(row):
                if cell.columns > 1:
                    continue
                weight = BOLD_WIDTH if is_head or any(span.bold for span in cell.text) else 1
                for line in "".join(span.text for span in cell.text).split(NEW_LINE):
                    word = max(map(_length, line.split(" ")))
                    word = weight * (word if word <= LONGEST_WORD else LONGEST_UNBROKEN)
                    whole = min(_length(line), LONGEST_LINE)
                    unbroken = 0 if is_head else min(whole, LONGEST_PHRASE if cell.numeric else SHORT_LABEL)
                    least[column] = max(least[column], word, unbroken)
                    most[column] = max(most[column], least[column], whole * (0.7 if is_head else 1))
        return cls([width + PADDING for width in least], [width + PADDING for width in most])

    def shares(self, room: float) -> list[float]:
        """Each column's share of a line that holds `room` digits."""
        least, most = sum(self.least), sum(self.most)
        slack = min(max((room - least) / (most - least), 0), 1) if most > least else 0
        widths = [low + slack * (high - low) for low, high in zip(self.least, self.most, strict=True)]
        return [width / sum(widths) for width in widths]


def fitted(table: Table, room: float) -> Table:
    """Where the intervals do not all fit beside their values, each goes whole below its value."""
    widths = Widths.of(table)
    numeric = table.numeric_columns()
    needed = (widths.most[c] if c in numeric else widths.least[c] for c in range(table.width))
    if sum(needed) <= room:
        return table
    return replace(table, body=[list(map(_stacked, row)) for row in table.body])


def with_whole_intervals(table: Table) -> Table:
    """Join each interval's words, so that a line breaks before it and not inside it."""

    def joined(found: re.Match[str]) -> str:
        return found[0].replace(" ", "\xa0") if _length(found[0]) <= LONGEST_WORD else found[0]

    def whole(cell: Cell) -> Cell:
        spans = (replace(span, text=INTERVAL.sub(joined, span.text)) for span in cell.text)
        return replace(cell, text=tuple(spans)) if cell.numeric else cell

    return replace(table, body=[list(map(whole, row)) for row in table.body])


def _stacked(cell: Cell) -> Cell:
    if not cell.numeric or len(cell.text) < 2:
        return cell
    *start, value, interval = cell.text
    if not interval.small or value.text == NEW_LINE:
        return cell
    return replace(cell, text=(*start, replace(value, text=value.text.rstrip()), Span(NEW_LINE), interval))


def _length(text: str) -> float:
    return sum(map(_width, text))


def _width(letter: str) -> float:
    if unicodedata.east_asian_width(letter) in "WF":
        return 2
    if letter.isupper() or letter in "%&@#=<>−+×≥≤✓mw":
        return 1.6
    return 0.7 if letter in " \xa0.,:;()[]ijlft" else 1
