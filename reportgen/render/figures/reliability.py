"""A calibration curve for each of several classes."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from reportgen.render.figures import style
from reportgen.render.figures.bands import calibration_curve
from reportgen.render.model_view import ModelView

SIDE, GAP, LEFT, BOTTOM, TITLE = 1.3, 0.26, 0.65, 0.45, 0.25  # inches


def by_class(model: ModelView, several: bool, labels: Sequence[str], x: str, y: str) -> Figure:
    """Draw one row, which has room for four classes."""
    assert model.detail.class_calibration
    figure = Figure(figsize=(style.FULL_WIDTH, BOTTOM + SIDE + TITLE))
    for place, label in enumerate(labels):
        axes = style.panel(figure, LEFT + place * (SIDE + GAP), BOTTOM, SIDE, SIDE)
        calibration_curve(axes, model.detail.class_calibration[label], model, several)
        axes.set_xticks([0, 0.5, 1])
        axes.tick_params(labelleft=not place)
        axes.set(xlabel=x, ylabel="" if place else y)
        axes.set_title(style.shortened(label, 20), fontsize=8.5)
    return figure
