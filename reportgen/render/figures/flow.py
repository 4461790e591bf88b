"""The flow of cases: from the files, past each exclusion, to the four outcomes."""

import textwrap
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from reportgen.render.figures import style

LINE, PADDING, GAP = 0.155, 0.07, 0.2  # inches
LETTERS_PER_INCH = 16
ARROW = {"arrowstyle": "-|>", "color": style.MUTED, "linewidth": 0.8, "shrinkA": 0, "shrinkB": 0}


def _box(axes: Axes, lines: Sequence[str], centre: float, top: float, width: float) -> float:
    """Draws the box and gives its bottom."""
    letters = int(width * LETTERS_PER_INCH)
    rows = [
        (row, n == 0)
        for n, line in enumerate(lines)
        for row in textwrap.wrap(style.shortened(line, 90), letters)
    ]
    height = LINE * len(rows) + 2 * PADDING
    axes.bar(centre, height, width, top, color="#f5f7fa", edgecolor=style.MUTED, linewidth=0.6)
    for place, (row, first) in enumerate(rows):
        y = top + PADDING + LINE * (place + 0.5)
        axes.text(centre, y, row, ha="center", va="center_baseline", weight=600 if first else 400)
    return top + height


def _arrow(axes: Axes, start: tuple[float, float], end: tuple[float, float]) -> None:
    axes.annotate("", end, start, arrowprops=ARROW)


def flow(
    read: str, excluded: Sequence[str], analysed: Sequence[str], branches: Sequence[Sequence[str]]
) -> Figure:
    figure = Figure()
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    middle = style.FULL_WIDTH / 2
    bottom = _box(axes, [read], middle, 0.02, 2.6)
    top = _box(axes, excluded, middle + 1.95, bottom + GAP / 2, 2.7) + GAP / 2
    _arrow(axes, (middle, (bottom + top) / 2), (middle + 0.6, (bottom + top) / 2))
    _arrow(axes, (middle, bottom), (middle, top))
    fork = bottom = _box(axes, analysed, middle, top, 2.6)
    for side, branch in zip((-1.6, 1.6), branches, strict=False):
        level = fork + GAP / 2
        axes.plot([middle, middle, middle + side], [fork, level, level], color=style.MUTED, linewidth=0.8)
        _arrow(axes, (middle + side, level), (middle + side, level + GAP))
        bottom = max(bottom, _box(axes, branch, middle + side, level + GAP, 2.9))
    figure.set_size_inches(style.FULL_WIDTH, bottom + 0.04)
    axes.set(xlim=(0, style.FULL_WIDTH), ylim=(bottom + 0.04, 0))
    return figure
