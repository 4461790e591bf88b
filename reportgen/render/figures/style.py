"""The figures' look. A colour means one thing everywhere, and never stands alone."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.textpath import text_to_path
from matplotlib.ticker import FuncFormatter, NullLocator

from reportgen.render.model_view import ModelView
from reportgen.render.numbers import as_given, percent_as_given

INK, MUTED, RULE, WHITE = "#16202e", "#5b6675", "#d5dae1", "#ffffff"
FOUND, MISSED, FALSE_ALARM, CLEARED = "#0b4f86", "#c93a0c", "#f0b04a", "#d5dae1"
MODEL_COLOURS = ("#5b3f9e", "#0f8a7e", "#b0457f", "#6b6b1f", "#2b2b2b", "#2f80c4")
MODEL_DASHES: tuple[Any, ...] = ("solid", (0, (4, 1.6)), (0, (1, 1.3)), (0, (5, 1.4, 1, 1.4)))
MODEL_MARKERS = "osD^vP"
FULL_WIDTH, HALF_WIDTH = 6.8, 3.3  # inches, as printed
REFERENCE: dict[str, Any] = {"color": MUTED, "linewidth": 0.8, "linestyle": (0, (2, 2))}
LONGEST_NAME = 34
POINTS_PER_INCH = 72
# In inches: a legend's indent, a row, an entry's key, and the space between columns.
LEGEND_LEFT, LEGEND_ROW, LEGEND_KEY, LEGEND_GAP = 0.5, 0.17, 0.32, 0.17

SETTINGS: dict[str, Any] = {
    "font.size": 8.5,
    "text.color": INK,
    "text.parse_math": False,
    "text.hinting": "none",
    "axes.edgecolor": MUTED,
    "axes.labelcolor": INK,
    "axes.labelpad": 2,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 9,
    "axes.titleweight": 600,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,
    "axes.axisbelow": True,
    "grid.color": "#e9ecf0",
    "grid.linewidth": 0.6,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "xtick.major.size": 2.5,
    "ytick.major.size": 2.5,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "lines.linewidth": 1.5,
    "legend.frameon": False,
    "legend.fontsize": 8.5,
    "path.simplify_threshold": 0.2,
    "svg.fonttype": "path",
    "svg.hashsalt": "reportgen",
    "pdf.fonttype": 42,
}


def panel(figure: Figure, left: float, bottom: float, width: float, height: float) -> Axes:
    """Axes placed in inches. Automatic layout takes twice as long to draw."""
    total_width, total_height = figure.get_size_inches()
    return figure.add_axes(
        (left / total_width, bottom / total_height, width / total_width, height / total_height)
    )


def one_panel(width: float, height: float, legend_rows: int = 0) -> tuple[Figure, Axes]:
    above = 0.08 + LEGEND_ROW * legend_rows
    figure = Figure(figsize=(width, height + above + 0.42))
    axes = panel(figure, 0.55, 0.42, width - 0.72, height)
    axes.grid(True)
    return figure, axes


def text_width(text: str, size: float = SETTINGS["font.size"]) -> float:
    """Measure the widest line of a text, in inches."""
    font = FontProperties(size=size)
    widths = (text_to_path.get_text_width_height_descent(line, font, False)[0] for line in text.split("\n"))
    return float(max(widths)) / POINTS_PER_INCH


def legend_above(figure: Figure, entries: Sequence[tuple[Any, str]], columns: int) -> None:
    """Place a legend above the axes, where the figure has left room for it in this many columns.

    If they do not fit across, it takes fewer, and the figure grows by the rows that this adds.
    """
    # Passed explicitly: matplotlib drops labels that start with an underscore.
    handles, room = [handle for handle, _ in entries], figure.get_figwidth()
    labels = [fitted(label, room - LEGEND_KEY - 0.05) for _, label in entries]
    widths = np.array([text_width(label) for label in labels])

    def width_in(count: int) -> float:
        parts = np.array_split(widths, count)  # as matplotlib fills the columns
        return float(sum(part.max() + LEGEND_KEY + LEGEND_GAP for part in parts)) - LEGEND_GAP

    fitting = next(
        (n for n in range(min(columns, len(labels)), 1, -1) if width_in(n) <= room - LEGEND_LEFT), 1
    )
    _add_room_above(
        figure, LEGEND_ROW * (math.ceil(len(labels) / fitting) - math.ceil(len(labels) / columns))
    )
    figure.legend(
        handles,
        labels,
        loc="upper left",
        bbox_to_anchor=(max(min(LEGEND_LEFT, room - width_in(fitting)), 0) / room, 1),
        ncols=fitting,
        borderaxespad=0,
        borderpad=0.15,
        labelspacing=0.15,
        columnspacing=1.4,
        handletextpad=0.5,
    )


def _add_room_above(figure: Figure, inches: float) -> None:
    shrink = figure.get_figheight() / (figure.get_figheight() + inches)
    figure.set_figheight(figure.get_figheight() + inches)
    for axes in figure.axes:
        left, bottom, width, height = axes.get_position().bounds
        axes.set_position((left, bottom * shrink, width, height * shrink))


def label_ticks(axis: Any, percent: bool) -> None:
    write = percent_as_given if percent else as_given
    axis.set_major_formatter(FuncFormatter(lambda x, _: write(round(x, 12) + 0.0)))
    axis.set_minor_locator(NullLocator())


def share_axis(axis: Any, top: float = 1) -> None:
    axis.set_ticks(np.linspace(0, top, 4 if top in (0.06, 0.15, 0.3, 0.6) else 5))
    axis.axes.set(**{f"{axis.axis_name}lim": (-0.015 * top, 1.015 * top)})
    label_ticks(axis, percent=True)


def model_colour(model: ModelView, several: bool) -> str:
    return MODEL_COLOURS[model.index % len(MODEL_COLOURS)] if several else INK


def model_line(model: ModelView, several: bool) -> dict[str, Any]:
    return {"color": model_colour(model, several), "linestyle": MODEL_DASHES[model.index % len(MODEL_DASHES)]}


def model_point(model: ModelView, several: bool) -> dict[str, Any]:
    marker = MODEL_MARKERS[model.index % len(MODEL_MARKERS)]
    return {"color": model_colour(model, several), "marker": marker, "linestyle": "none"}


def model_entries(models: Sequence[ModelView], lines: bool = True) -> list[tuple[Line2D, str]]:
    entries = []
    for model in models:
        look = model_point(model, True) | (model_line(model, True) if lines else {})
        entries.append((Line2D([], [], markersize=4, **look), model.heading))
    return entries


def model_legend(figure: Figure, models: Sequence[ModelView], columns: int, lines: bool = True) -> None:
    legend_above(figure, model_entries(models, lines), columns)


def fitted(text: str, inches: float, size: float = SETTINGS["font.size"]) -> str:
    """Shorten a text until it is no wider than this."""
    tries = (shortened(text, length) for length in range(2 * LONGEST_NAME, 5, -2))
    return next((short for short in tries if text_width(short, size) <= inches), "…")


def shortened(text: str, length: int = LONGEST_NAME) -> str:
    """Cut from the middle, as long labels tend to differ at the end. Control characters become spaces."""
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    if not text.isascii() and any(ord(letter) > 0x2E80 for letter in text):
        length //= 2  # CJK letters are twice as wide
    return text if len(text) <= length else f"{text[: length // 2]}…{text[-(length // 2 - 1) :]}"
