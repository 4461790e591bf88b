"""Users' labels, made to fit beside an axis."""

import textwrap
import unicodedata
from collections.abc import Sequence

from matplotlib.axes import Axes

from reportgen.render.figures.style import shortened, text_width

TWO_LINE_SIZE = 6.5


def _letters_wide(line: str) -> int:
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in line)


def wrapped(text: str, width: int) -> str:
    """On two lines at most, so that long labels which differ only in the middle stay apart."""
    text = shortened(text.strip(), 2 * width)
    if _letters_wide(text) <= width:
        return text
    first = textwrap.wrap(text, len(text) // 2 + 6)[0]
    return f"{first}\n{text[len(first) :].lstrip()}".rstrip()


def width_of(labels: Sequence[str]) -> float:
    return max(text_width(label, TWO_LINE_SIZE) if "\n" in label else text_width(label) for label in labels)


def fit_wrapped_labels(axes: Axes) -> None:
    for label in axes.get_yticklabels():
        if "\n" in label.get_text():
            label.set(fontsize=TWO_LINE_SIZE, linespacing=0.95)
