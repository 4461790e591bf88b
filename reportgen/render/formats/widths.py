"""How to share a page's width among a table's columns, much as a browser does. Widths are in letters."""

import unicodedata
from dataclasses import dataclass

from reportgen.render.formats.blocks import NEW_LINE, Table, placed

PADDING = 2
LONGEST_UNBROKEN = 16  # a longer word, such as a fingerprint, may be broken anywhere
LONGEST_NUMBER = 26  # an estimate with its interval
LONGEST_LINE = 60


@dataclass(frozen=True)
class Widths:
    least: list[float]  # with text wrapped at every space
    most: list[float]  # with nothing wrapped

    @classmethod
    def of(cls, table: Table) -> "Widths":
        least, most = [1.0] * table.width, [1.0] * table.width
        for index, row in enumerate(table.rows):
            is_head = index < len(table.head)
            for column, cell in placed(row):
                if cell.columns > 1:
                    continue
                for line in "".join(span.text for span in cell.text).split(NEW_LINE):
                    word = min(max(map(_length, line.split(" "))), LONGEST_UNBROKEN) * (1.1 if is_head else 1)
                    whole = min(_length(line), LONGEST_LINE)
                    is_number = cell.numeric and not is_head and whole <= LONGEST_NUMBER
                    least[column] = max(least[column], word, min(whole, 18) if is_number else 0)
                    most[column] = max(most[column], least[column], whole * (0.7 if is_head else 1))
        return cls([width + PADDING for width in least], [width + PADDING for width in most])

    def shares(self, room: float) -> list[float]:
        """Each column's share of a line that holds `room` letters."""
        least, most = sum(self.least), sum(self.most)
        slack = min(max((room - least) / (most - least), 0), 1) if most > least else 0
        widths = [low + slack * (high - low) for low, high in zip(self.least, self.most, strict=True)]
        return [width / sum(widths) for width in widths]


def _length(text: str) -> float:
    """Capitals and signs such as % are wider than the average letter."""
    return sum(
        2
        if unicodedata.east_asian_width(letter) in "WF"
        else 1.5
        if letter.isupper() or letter in "%−+"
        else 1
        for letter in text
    )
