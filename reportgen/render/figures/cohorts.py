"""Discrimination and calibration in each cohort, side by side."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from reportgen.render.design_view import InCohort
from reportgen.render.figures import style
from reportgen.render.figures.bands import calibration_curve, calibration_ends
from reportgen.render.model_view import ModelView

WIDEST, GAP, LEFT, BOTTOM, TITLE = 1.9, 0.3, 0.65, 0.5, 0.25  # inches


def by_cohort(cohorts: Sequence[InCohort], roc: Sequence[str], calibration: Sequence[str] = ()) -> Figure:
    """`roc` and `calibration` each name the two axes of a row of panels."""
    side = min(WIDEST, (style.FULL_WIDTH - LEFT - 0.2 + GAP) / len(cohorts) - GAP)
    fitted = calibration_ends([cohort.model for cohort in cohorts])
    rows = [(_roc, roc, (1.0, 1.0)), *([(_calibration, calibration, fitted)] if calibration else [])]
    figure = Figure(figsize=(style.FULL_WIDTH, len(rows) * (side + BOTTOM) + TITLE))
    left = (style.FULL_WIDTH + LEFT - 0.2 - len(cohorts) * (side + GAP) + GAP) / 2
    for row, (draw, (x, y), ends) in enumerate(rows):
        bottom = BOTTOM + (len(rows) - 1 - row) * (side + BOTTOM)
        for place, cohort in enumerate(cohorts):
            axes = style.panel(figure, left + place * (side + GAP), bottom, side, side)
            draw(axes, cohort.model)
            style.share_axis(axes.xaxis, ends[0])
            style.share_axis(axes.yaxis, ends[1])
            axes.set_xticks([0, ends[0] / 2, ends[0]])
            axes.tick_params(labelleft=not place)
            axes.set(xlabel=x, ylabel="" if place else y)
            if not row:
                name = cohort.name.replace("_", " ")
                axes.set_title(style.fitted(name[:1].upper() + name[1:], side + GAP / 2, 9))
    return figure


def _roc(axes: Axes, model: ModelView) -> None:
    axes.grid(True)
    axes.plot([0, 1], [0, 1], **style.REFERENCE)
    curve, cells = model.detail.curve, model.detail.cells
    if curve and curve.tp[-1] and curve.fp[-1]:
        fp, tp = (np.array([0, *side]) / side[-1] for side in (curve.fp, curve.tp))
        axes.plot(fp, tp, color=style.INK)
        if cells:
            point = cells.counts.fp / cells.counts.negatives, cells.counts.tp / cells.counts.positives
            axes.plot(*point, "o", color=style.INK, markeredgecolor=style.WHITE, clip_on=False)


def _calibration(axes: Axes, model: ModelView) -> None:
    if model.detail.calibration:
        calibration_curve(axes, model.detail.calibration, model, several=False)
