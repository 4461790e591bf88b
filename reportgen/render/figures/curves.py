"""Figures of a binary model's scores. Every word in them comes from the template."""

import math
from collections.abc import Sequence
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from reportgen.metrics import CountMetric, Counts
from reportgen.metrics.decisions import FALSE_POSITIVE_RATE, PRECISION, RECALL, SPECIFICITY
from reportgen.render.figures import style
from reportgen.render.model_view import ModelView
from reportgen.results.analyses import OFF_THE_AXIS
from reportgen.stats.arrays import Floats, Ints
from reportgen.stats.drawing import even_edges

THRESHOLD_STEPS = 200  # each is narrower than the line that is drawn


def _sweep(model: ModelView) -> Counts:
    curve = model.detail.curve
    assert curve
    tp, fp = np.array(curve.tp), np.array(curve.fp)
    return Counts(tp=tp, fp=fp, fn=tp[-1] - tp, tn=fp[-1] - fp)


def _unit_square(x: str, y: str, square: bool) -> tuple[Figure, Axes]:
    figure, axes = style.one_panel(
        style.HALF_WIDTH, style.HALF_WIDTH - 0.72 if square else 2.0, legend_rows=1
    )
    style.share_axis(axes.xaxis)
    style.share_axis(axes.yaxis)
    axes.set(xlabel=x, ylabel=y)
    return figure, axes


def _mark_points(
    axes: Axes, model: ModelView, several: bool, marked: str, x: CountMetric, y: CountMetric
) -> list[tuple[Line2D, str]]:
    """Mark the reported result and the named cutoffs, and return their entries for a legend."""
    look = style.model_point(model, several)
    look.update(markersize=6.5, zorder=5, clip_on=False)
    entries = []
    if model.detail.cells:
        cells = model.detail.cells.counts
        entries.append((axes.plot([x(cells)], [y(cells)], markeredgecolor=style.WHITE, **look)[0], marked))
    for marker, (name, cutoff) in zip(cycle(style.MODEL_MARKERS[1:]), model.result.cutoffs.items()):
        rates = {metric: estimate.point for metric, estimate in cutoff.metrics.items()}  # under any weights
        rates[FALSE_POSITIVE_RATE.name] = 1 - rates[SPECIFICITY.name]
        hollow = look.copy()
        hollow.update(markersize=4.5, markerfacecolor=style.WHITE)
        hollow["marker"] = look["marker"] if several else marker
        entries.append((axes.plot([rates[x.name]], [rates[y.name]], **hollow)[0], name))
    return entries


def _legend(
    figure: Figure, models: Sequence[ModelView], several: bool, points: list[tuple[Line2D, str]], chance: str
) -> None:
    """Name everything above the axes, where no curve can run through the words."""
    entries = [
        *(style.model_entries(models) if several else points),
        (Line2D([], [], **style.REFERENCE), chance),
    ]
    style.legend_above(figure, entries, len(entries))


def roc(
    models: Sequence[ModelView], several: bool, x: str, y: str, chance: str, marked: str, square: bool = False
) -> Figure:
    """`marked` names the reported result."""
    figure, axes = _unit_square(x, y, square)
    axes.plot([0, 1], [0, 1], **style.REFERENCE)
    points = []
    for model in models:
        sweep = _sweep(model)
        axes.plot([0, *FALSE_POSITIVE_RATE(sweep)], [0, *RECALL(sweep)], **style.model_line(model, several))
        points += _mark_points(axes, model, several, marked, FALSE_POSITIVE_RATE, RECALL)
    _legend(figure, models, several, points, chance)
    return figure


def precision_recall(
    models: Sequence[ModelView], several: bool, x: str, y: str, chance: str, marked: str, square: bool = False
) -> Figure:
    figure, axes = _unit_square(x, y, square)
    prevalences, points = set(), []
    for model in models:
        sweep = _sweep(model)
        precision = PRECISION(sweep)
        prevalences.add(float(precision[-1]))
        # Steps, as average precision is summed: a straight line between points would flatter it.
        line = style.model_line(model, several)
        axes.plot([0, *RECALL(sweep)], [precision[0], *precision], drawstyle="steps-pre", **line)
        points += _mark_points(axes, model, several, marked, RECALL, PRECISION)
    for prevalence in sorted(prevalences):
        axes.axhline(prevalence, **style.REFERENCE)
    _legend(figure, models, several, points, chance)
    return figure


def _threshold_line(axes: Axes, model: ModelView) -> None:
    if model.threshold:
        axes.axvline(_drawn_threshold(model), color=style.INK, linewidth=0.8)


def _drawn_threshold(model: ModelView) -> float:
    """A threshold that stands for infinity goes at the histogram's end."""
    assert model.threshold
    cut, histogram = model.threshold.value, model.detail.split_histogram
    if histogram and abs(cut) > OFF_THE_AXIS:
        return min(max(cut, histogram.edges[0]), histogram.edges[-1])
    return cut


def _match_histogram(axes: Axes, model: ModelView) -> None:
    histogram = model.detail.split_histogram
    if histogram and histogram.logarithmic:
        axes.set_xscale("log")
        axes.set_xlim(histogram.edges[0], 1)


def _threshold_grid(model: ModelView) -> tuple[Floats, Ints]:
    """Return even thresholds, and the curve's point at each.

    The curve's own thresholds are cases' scores, which could be read back from a vector figure.
    """
    assert model.detail.curve
    sign = 1 if model.detail.direction == "higher" else -1
    scores, histogram = np.array(model.detail.curve.thresholds), model.detail.split_histogram
    low, high = (histogram.edges[0], histogram.edges[-1]) if histogram else (scores.min(), scores.max())
    if histogram and histogram.logarithmic:
        grid = np.geomspace(low, high, THRESHOLD_STEPS + 1)
    else:
        grid = even_edges(low, high, THRESHOLD_STEPS)
    if model.threshold and low <= model.threshold.value <= high:
        grid = np.union1d(grid, [model.threshold.value])
    grid = grid[::-sign]  # from the strictest, as the curve runs
    points = np.searchsorted(-sign * scores, -sign * grid, side="right") - 1
    return grid[points >= 0], points[points >= 0]


def trade_off(model: ModelView, x: str, names: Sequence[str]) -> Figure:
    """`names` are the words for recall, precision and specificity."""
    figure, axes = style.one_panel(style.HALF_WIDTH, 1.85, legend_rows=1)
    (thresholds, points), sweep = _threshold_grid(model), _sweep(model)
    looks = (
        (RECALL, style.FOUND, style.MODEL_DASHES[0]),
        (PRECISION, style.INK, style.MODEL_DASHES[1]),
        (SPECIFICITY, style.MUTED, style.MODEL_DASHES[2]),
    )
    lines = [
        axes.plot(thresholds, np.asarray(metric(sweep))[points], color=colour, linestyle=dashes)[0]
        for metric, colour, dashes in looks
    ]
    if model.detail.scores == "probabilities":
        axes.set_xlim(0, 1)
    _match_histogram(axes, model)
    _threshold_line(axes, model)
    style.label_ticks(axes.xaxis, percent=False)
    style.share_axis(axes.yaxis)
    axes.set_xlabel(x)
    style.legend_above(figure, list(zip(lines, (style.shortened(n, 13) for n in names), strict=True)), 3)
    return figure


def _count_axis(axes: Axes, tallest: float, logarithmic: bool) -> None:
    if logarithmic:
        axes.set_yscale("symlog", linthresh=1, linscale=0.4)
        powers = range(int(math.log10(tallest * 1.5)) + 1)
        axes.set_yticks([10**power for power in powers[:: math.ceil(len(powers) / 4)]])
    else:
        axes.locator_params(axis="y", nbins=3, integer=True)
    axes.set_ylim(0, tallest * (1.5 if logarithmic else 1.1))


def scores_by_class(model: ModelView, x: str, positives: str, negatives: str, wide: bool = False) -> Figure:
    histogram = model.detail.split_histogram
    assert histogram
    width = style.FULL_WIDTH if wide else style.HALF_WIDTH
    figure = Figure(figsize=(width, 2.52))
    edges = np.array(histogram.edges)
    rows = (
        (1.5, histogram.positives, positives, style.FOUND, style.MISSED),
        (0.42, histogram.negatives, negatives, style.FALSE_ALARM, "#aab2bd"),
    )
    for bottom, counts, title, flagged, cleared in rows:
        axes = style.panel(figure, 0.55, bottom, width - 0.72, 0.78)
        heights = np.array(counts)
        if model.threshold:
            cut = _drawn_threshold(model)
            below, above = (cleared, flagged) if model.detail.direction == "higher" else (flagged, cleared)
            axes.stairs(heights, np.minimum(edges, cut), fill=True, color=below)
            axes.stairs(heights, np.maximum(edges, cut), fill=True, color=above)
        else:
            axes.stairs(heights, edges, fill=True, color=style.MUTED)
        _threshold_line(axes, model)
        axes.set_title(style.fitted(title, width - 0.7, 9.5), pad=4)
        axes.margins(x=0.01)
        _match_histogram(axes, model)
        _count_axis(axes, max(heights.max(), 1), model.counts_on_log_scale)
        style.label_ticks(axes.yaxis, percent=False)
        style.label_ticks(axes.xaxis, percent=False)
        axes.tick_params(labelbottom=counts is histogram.negatives)
    axes.set_xlabel(x)
    return figure
