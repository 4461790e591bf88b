"""The flow of cases: past each exclusion, to each test's outcomes. A box is as tall as its text needs."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from reportgen.render.figures import style

Lines = Sequence[str]  # the first is the box's heading
Tree = tuple[Lines, Sequence["Tree"]]

LINE, PADDING, GAP, MARGIN = 0.155, 0.07, 0.2, 0.02  # inches
MIDDLE, TRUNK, SIDE = style.FULL_WIDTH / 2, 2.8, 3.0
SPINE, TEST, OUTCOME = (
    0.25,
    2.6,
    3.3,
)  # where there are several tests: the line's place, and the boxes' widths
LONGEST_LINE = 120
STROKE: dict[str, Any] = {"color": style.MUTED, "linewidth": 0.8}


def _fits(text: str, width: float, weight: int) -> bool:
    points = text_to_path.get_text_width_height_descent(text, FontProperties(weight=weight), False)[0]
    return bool(points / 72 <= width - 2 * PADDING)


def _wrapped(line: str, width: float, weight: int) -> Iterator[str]:
    """Break between words, and within one that is wider than the box."""
    row = ""
    for word in re.findall(r"\S+ ?", style.shortened(" ".join(line.split()), LONGEST_LINE)):
        for piece in [word] if _fits(word.strip(), width, weight) else word:
            if row and not _fits((row + piece).strip(), width, weight):
                yield row.strip()
                row = ""
            row += piece
    yield row.strip()


def _box(axes: Axes, lines: Lines, centre: float, top: float, width: float) -> float:
    """Draw the box and give its bottom."""
    weights = [600, *[400] * (len(lines) - 1)]
    rows = [(row, w) for line, w in zip(lines, weights, strict=True) for row in _wrapped(line, width, w)]
    height = LINE * len(rows) + 2 * PADDING
    axes.bar(centre, height, width, top, color="#f5f7fa", edgecolor=style.MUTED, linewidth=0.6)
    for place, (row, weight) in enumerate(rows):
        y = top + PADDING + LINE * (place + 0.5)
        axes.text(centre, y, row, ha="center", va="center_baseline", weight=weight)
    return top + height


def _arrow(axes: Axes, *points: tuple[float, float]) -> None:
    axes.plot(*zip(*points[:-1], strict=True), **STROKE)
    axes.annotate(
        "", points[-1], points[-2], arrowprops={"arrowstyle": "-|>", "shrinkA": 0, "shrinkB": 0} | STROKE
    )


def _trunk(axes: Axes, stages: Sequence[tuple[Lines, Lines]]) -> float:
    bottom = top = MARGIN
    for lines, excluded in stages:
        bottom = _box(axes, lines, MIDDLE, top, TRUNK)
        if excluded:
            left = style.FULL_WIDTH - MARGIN - SIDE
            top = _box(axes, excluded, left + SIDE / 2, bottom + GAP / 2, SIDE) + GAP / 2
            _arrow(axes, (MIDDLE, (bottom + top) / 2), (left, (bottom + top) / 2))
            _arrow(axes, (MIDDLE, bottom), (MIDDLE, top))
    return bottom


def _downwards(axes: Axes, branches: Sequence[Tree], centre: float, fork: float, room: float) -> float:
    bottom, level = fork, fork + GAP / 2
    for side, (lines, leaves) in zip((-1, 1), branches, strict=False):
        x = centre + side * room / 4
        _arrow(axes, (centre, fork), (centre, level), (x, level), (x, level + GAP))
        own = _box(axes, lines, x, level + GAP, min(room / 2 - GAP / 2, TRUNK))
        bottom = max(bottom, _downwards(axes, leaves, x, own, room / 2))
    return bottom


def _sideways(axes: Axes, tests: Sequence[Tree], fork: float) -> float:
    level = bottom = fork + GAP / 2
    left, right = SPINE + GAP * 1.5, style.FULL_WIDTH - MARGIN - OUTCOME
    for lines, branches in tests:
        top = bottom + GAP * 0.75
        y, edge = top + PADDING + LINE / 2, left + TEST
        _arrow(axes, (MIDDLE, fork), (MIDDLE, level), (SPINE, level), (SPINE, y), (left, y))
        bottom = _box(axes, lines, left + TEST / 2, top, TEST)
        for own, leaves in branches:
            turn, row = edge + GAP / 2, top + PADDING + LINE / 2
            _arrow(axes, (edge, y), (turn, y), (turn, row), (right, row))
            within = [", ".join(leaf[0] for leaf, _ in leaves)] if leaves else []
            end = _box(axes, [*own, *within], right + OUTCOME / 2, top, OUTCOME)
            top, bottom = end + PADDING, max(bottom, end)
    return bottom


def flow(stages: Sequence[tuple[Lines, Lines]], branches: Sequence[Tree], by_test: bool) -> Figure:
    """Each stage comes with the box of those who then leave. `branches` are the outcomes, or the tests."""
    figure = Figure()
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    fork = _trunk(axes, stages)
    bottom = (
        _sideways(axes, branches, fork)
        if by_test
        else _downwards(axes, branches, MIDDLE, fork, style.FULL_WIDTH)
    )
    figure.set_size_inches(style.FULL_WIDTH, bottom + 2 * MARGIN)
    axes.set(xlim=(0, style.FULL_WIDTH), ylim=(bottom + 2 * MARGIN, 0))
    return figure
