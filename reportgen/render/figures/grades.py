"""How far a grader's answers are from the truth."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from reportgen.render.figures import style
from reportgen.render.model_view import ModelView
from reportgen.render.numbers import percent

FURTHEST = 3  # the outer bars hold every case that is at least this far off


def grade_offsets(models: Sequence[ModelView], several: bool, names: Sequence[str], y: str) -> Figure:
    """Draw the share of cases at each distance. `names` are for too low, right, too high and "or more"."""
    grades = len(models[0].task.classes)
    reach = min(grades - 1, FURTHEST)
    places, width = np.arange(-reach, reach + 1), 0.8 / len(models)
    figure, axes = style.one_panel(6.6, 1.55 if several else 1.45, legend_rows=int(several))
    for index, model in enumerate(models):
        assert model.detail.grading
        offsets = model.detail.grading.offsets
        shares = np.bincount(np.clip(list(offsets), -reach, reach) + reach, list(offsets.values()))
        by_side = np.select([places < 0, places > 0], [style.MISSED, style.FALSE_ALARM], style.FOUND).tolist()
        bars = axes.bar(
            places + (index - (len(models) - 1) / 2) * width,
            shares,
            0.92 * width,
            color=style.model_colour(model, several) if several else by_side,
        )
        axes.bar_label(bars, [percent(share) for share in shares], padding=1.5, fontsize=8.5 - len(models))
    too_low, right, too_high, or_more = names
    steps = [f"{step}{or_more if step == reach < grades - 1 else ''}" for step in range(1, reach + 1)]
    labels = [*(f"{s} {too_low}" for s in reversed(steps)), right, *(f"{s} {too_high}" for s in steps)]
    axes.set_xticks(places, labels)
    axes.set(ylabel=y, yticks=[])
    axes.margins(y=0.18)
    axes.grid(False)
    axes.tick_params(length=0, labelcolor=style.INK)
    axes.spines["left"].set_visible(False)
    if several:
        style.model_legend(figure, models, len(models), lines=False)
    return figure
