"""Figures as files that stand alone. On the page, a key and a panel's title are text beside the image."""

from functools import partial
from typing import Any

from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from reportgen.render.figures import Drawing, Gallery, style
from reportgen.render.formats.blocks import Panel

MARKS: dict[str, dict[str, Any]] = {
    "found": {"color": style.FOUND},
    "missed": {"color": style.MISSED, "markerfacecolor": style.WHITE, "markeredgewidth": 2, "markersize": 5},
    "false-alarm": {"color": style.FALSE_ALARM},
    "cleared": {"color": style.CLEARED},
}
LINE_HEIGHT, MARGIN = 0.19, 0.06  # inches
LONGEST_LINE = 56


def standalone(panel: Panel, gallery: Gallery) -> str:
    """The gallery's key for the panel, drawn with its title and key."""
    if not panel.key and not panel.title:
        return panel.image
    key = f"{panel.image} standalone"
    gallery.image(key, Drawing(partial(_labelled, gallery.drawings[panel.image], panel)))
    return key


def _labelled(picture: Drawing, panel: Panel) -> Figure:
    figure = picture._draw()
    width, height = figure.get_size_inches()
    below: float = LINE_HEIGHT * len(panel.key) + 2 * MARGIN
    total = below + height + MARGIN + (LINE_HEIGHT if panel.title else 0)
    figure.set_size_inches(width, total)
    for axes in figure.axes:  # each keeps its size in inches, which the spacing of the dots relies on
        box = axes.get_position()
        axes.set_position((box.x0, (below + box.y0 * height) / total, box.width, box.height * height / total))
    if panel.title:
        title = style.shortened(panel.title, LONGEST_LINE)
        figure.text(0.005, 1 - MARGIN / total, title, va="top", fontweight=600)
    if panel.key:
        dot: dict[str, Any] = {"marker": "o", "linestyle": "none", "markersize": 6}
        figure.legend(
            [Line2D([], [], **dot | MARKS.get(entry.mark, {"visible": False})) for entry in panel.key],
            [f"{entry.count} {style.shortened(entry.meaning, LONGEST_LINE)}" for entry in panel.key],
            loc="upper left",
            bbox_to_anchor=(0, (below - MARGIN) / total),
            borderaxespad=0,
            borderpad=0.2,
            handlelength=1,
            labelspacing=0.4,
        )
    return figure
