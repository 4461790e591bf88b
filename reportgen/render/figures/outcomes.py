"""Pictures of what happens to the cases: one dot each, or a confusion matrix."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from reportgen.render.figures import style
from reportgen.render.figures.labels import fit_wrapped_labels, width_of, wrapped
from reportgen.render.icon_array import FEWEST_ICONS, IconArray
from reportgen.render.model_view import ModelView

MOST_CLASSES_WITH_COUNTS = 20


def _dots(axes: Axes, start: int, stop: int, rows: int, pitch: float, size: float, colour: str) -> None:
    """One dotted line for each column: a circle for each case would make the file ten times the size."""
    x: list[float] = []
    y: list[float] = []
    for column in range(start // rows, math.ceil(stop / rows) if stop > start else 0):
        first, last = max(start - column * rows, 0), min(stop - column * rows, rows) - 1
        x += [column, column, math.nan]
        y += [first, last + 0.3, math.nan]
    width, dash = pitch * size, pitch / 200
    pattern = (0, (dash / width, (pitch - dash) / width))
    axes.plot(x, y, color=colour, linewidth=width, linestyle=pattern, dash_capstyle="round", snap=False)


def icon_array(icons: IconArray, width: float) -> Figure:
    drawn = sum(icons.dots)
    rows = 20 if drawn == FEWEST_ICONS else 64
    columns = math.ceil(drawn / rows)
    figure = Figure(figsize=(width, width * rows / columns))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(-0.5, columns - 0.5), ylim=(rows - 0.5, -0.5))
    axes.set_axis_off()
    pitch = width * style.POINTS_PER_INCH / columns
    start = 0
    for n, colour in zip(
        icons.dots, (style.FOUND, style.MISSED, style.FALSE_ALARM, style.CLEARED), strict=True
    ):
        stop = start + n
        _dots(axes, start, stop, rows, pitch, 0.8, colour)
        if colour == style.MISSED:  # a ring, so that it differs from a find in grey print
            _dots(axes, start, stop, rows, pitch, 0.3, style.WHITE)
        start = stop
    return figure


def confusion_matrix(model: ModelView, labels: Sequence[str], x: str, y: str) -> Figure:
    matrix, k = model.result.matrix or {}, len(labels)
    truths = [label for label in labels if label in model.task.listed]
    cell = min(0.5, 3.7 / k if k > 12 else 2.8 / k)
    label_size = min(8.5, cell * 45)
    short = k == len(truths) and all(style.text_width(label, label_size) < 0.9 * cell for label in truths)
    names = [wrapped(label, 42) for label in labels]
    if not short:
        names = [f"{name}  ({number})" for number, name in enumerate(names, 1)]
    left = 0.45 + min(width_of(names), 2.9)
    figure = Figure(figsize=(left + cell * k + 0.1, cell * len(truths) + 0.5))
    axes = style.panel(figure, left, 0.05, cell * k, cell * len(truths))
    right = LinearSegmentedColormap.from_list("right", ["#dce8f3", style.FOUND])
    wrong = LinearSegmentedColormap.from_list("wrong", ["#fdeee7", style.MISSED])
    for row, truth in enumerate(truths):
        for column, answer in enumerate(labels):
            if n := matrix.get(truth, {}).get(answer, 0):
                share = n / model.detail.support[truth]
                depth = share if row == column else math.sqrt(share)
                colour = (right if row == column else wrong)(float(depth))
                axes.add_patch(
                    Rectangle((column - 0.5, row - 0.5), 1, 1, facecolor=colour, edgecolor=style.WHITE)
                )
                if k <= MOST_CLASSES_WITH_COUNTS:
                    text, ink = f"{n:,}", style.WHITE if depth > 0.6 else style.INK
                    size = min(
                        8, cell * style.POINTS_PER_INCH * 1.7 / len(text), cell * style.POINTS_PER_INCH * 0.55
                    )
                    axes.text(column, row, text, color=ink, fontsize=size, ha="center", va="center_baseline")
    axes.set(xlim=(-0.5, k - 0.5), ylim=(len(truths) - 0.5, -0.5), xlabel=x, ylabel=y)
    axes.set_xticks(
        np.arange(k), names if short else [*map(str, range(1, len(truths) + 1)), *"?" * (k - len(truths))]
    )
    axes.set_yticks(np.arange(len(truths)), names[: len(truths)])
    axes.xaxis.tick_top()
    axes.xaxis.set_label_position("top")
    axes.tick_params(length=0, labelcolor=style.INK, labelsize=label_size)
    fit_wrapped_labels(axes)
    axes.spines[:].set(visible=True, color=style.RULE)
    return figure
