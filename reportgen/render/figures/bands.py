"""Curves with a confidence band: calibration, net benefit, and predictive values over prevalence."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator

from reportgen.render.figures import style
from reportgen.render.figures.labels import width_of
from reportgen.render.model_view import ModelView
from reportgen.results.analyses import Band, Calibration

AXIS_ENDS = (0.004, 0.01, 0.02, 0.04, 0.06, 0.1, 0.15, 0.2, 0.3, 0.4, 0.6, 0.8)


def _band(axes: Axes, band: Band, look: dict[str, Any], shaded: bool = True) -> Line2D:
    if shaded:
        low, high = np.array(band.low, dtype=float), np.array(band.high, dtype=float)
        axes.fill_between(band.x, low, high, color=look["color"], alpha=0.15, linewidth=0)
    return axes.plot(band.x, band.y, **look)[0]


def calibration_ends(models: Sequence[ModelView]) -> tuple[float, float]:
    """Give round ends for the two axes, which hold every prediction, the curve and every interval."""
    predicted: list[float] = []
    observed: list[float | None] = []
    for model in models:
        if fit := model.detail.calibration:
            predicted += [*fit.curve.x, *(group.highest for group in fit.groups)]
            observed += [*fit.curve.y, *fit.curve.high, *(group.share.high for group in fit.groups)]
        if bars := model.detail.histogram:
            bins = zip(bars.edges[1:], bars.positives, bars.negatives, strict=True)
            predicted += [edge for edge, *counts in bins if any(counts)]
    x, y = (
        next((end for end in AXIS_ENDS if end >= max(filter(None, values), default=1)), 1)
        for values in (predicted, [*predicted, *observed])
    )
    return x, y


def calibration_curve(
    axes: Axes, fit: Calibration, model: ModelView, several: bool, ends: tuple[float, float] = (1, 1)
) -> None:
    axes.grid(True)
    axes.plot([0, 1], [0, 1], **style.REFERENCE)
    if fit.kind == "spline":
        _band(axes, fit.curve, style.model_line(model, several) | {"linestyle": "solid"})
    rows = [(group.predicted, group.share.value, group.share.low, group.share.high) for group in fit.groups]
    if fit.kind == "grouped":
        rows = list(zip(fit.curve.x, fit.curve.y, fit.curve.low, fit.curve.high, strict=True))
    if rows:
        x, y, low, high = np.array(rows, dtype=float).T
        axes.vlines(x, low, high, color=style.model_colour(model, several), linewidth=1)
        axes.plot(x, y, markersize=4, **style.model_point(model, several))
    style.share_axis(axes.xaxis, ends[0])
    style.share_axis(axes.yaxis, ends[1])


def calibration(model: ModelView, several: bool, x: str, y: str, ideal: str, sides: Sequence[str]) -> Figure:
    """`sides` names the positives and the negatives, whose scores are drawn underneath."""
    fit, histogram = model.detail.calibration, model.detail.histogram
    assert fit
    assert histogram
    names = [ideal, *(style.shortened(name) for name in sides)]
    figure = Figure(figsize=(style.HALF_WIDTH, 2.85 + style.LEGEND_ROW))
    axes = style.panel(figure, 0.55, 1.02, style.HALF_WIDTH - 0.72, 1.75)
    ends = calibration_ends([model])
    calibration_curve(axes, fit, model, several, ends)
    axes.tick_params(labelbottom=False)
    axes.set_ylabel(y)

    strip = style.panel(figure, 0.55, 0.42, style.HALF_WIDTH - 0.72, 0.52)
    bars = [
        strip.stairs(sign * np.array(counts) / (max(counts) or 1), histogram.edges, fill=True, color=colour)
        for sign, counts, colour in (
            (1, histogram.positives, style.MUTED),
            (-1, histogram.negatives, "#aab2bd"),
        )
    ]
    style.legend_above(figure, list(zip([axes.lines[0], *bars], names, strict=True)), columns=3)
    strip.set(ylim=(-1.05, 1.05), yticks=[], xlabel=x)
    strip.spines["left"].set_visible(False)
    style.share_axis(strip.xaxis, ends[0])
    return figure


def decision_curve(
    models: Sequence[ModelView], several: bool, x: str, y: str, everyone: str, nobody: str, name: str
) -> Figure:
    """Models that were tested at different prevalences each get their own line for treating everyone."""
    curves = {model: curve for model in models if (curve := model.detail.decision_curve)}
    names = [style.shortened(model.heading) if several else name for model in curves]
    figure, axes = style.one_panel(style.HALF_WIDTH, 2.01, legend_rows=math.ceil((len(names) + 2) / 3))
    lines, is_shared = (
        [],
        len({round(model.detail.shares[model.task.classes[1]], 9) for model in curves}) == 1,
    )
    for model, curve in curves.items():
        lines.append(_band(axes, curve.net_benefit, style.model_line(model, several), len(curves) <= 2))
        if len(lines) == 1 or not is_shared:
            colour = style.MUTED if is_shared else style.model_colour(model, several)
            axes.plot(curve.net_benefit.x, curve.flag_all, **style.REFERENCE)[0].set_color(colour)
    lines += [Line2D([], [], **style.REFERENCE), axes.axhline(0, color=style.MUTED, linewidth=0.8)]
    top = max(1e-9, *(value for own in curves.values() for value in (*own.net_benefit.y, *own.flag_all)))
    end = max(own.net_benefit.x[-1] for own in curves.values())
    axes.set(xlim=(0, end), ylim=(-0.2 * top, 1.15 * top), xlabel=x, ylabel=y)
    axes.locator_params(nbins=5)
    style.label_ticks(axes.xaxis, percent=True)
    style.label_ticks(axes.yaxis, percent=False)
    # Ticks such as −0.0025 need more room than those of a share.
    ticks = axes.yaxis.get_major_formatter().format_ticks(list(axes.get_yticks()))
    left, box = max(0.55, 0.28 + width_of(ticks)) / style.HALF_WIDTH, axes.get_position()
    axes.set_position((left, box.y0, box.x1 - left, box.height))
    style.legend_above(figure, list(zip(lines, [*names, everyone, nobody], strict=True)), columns=3)
    return figure


def over_prevalence(model: ModelView, x: str, names: Sequence[str], stated: str, sample: str) -> Figure:
    """`names` are the words for precision and NPV."""
    curve, at = model.detail.prevalence_curve, model.result.at_prevalence
    assert curve
    assert at
    assert model.detail.prevalence
    figure, axes = style.one_panel(style.FULL_WIDTH, 1.7, legend_rows=1)
    precision = _band(axes, curve.precision, {"color": style.INK, "linestyle": style.MODEL_DASHES[1]})
    npv = _band(axes, curve.npv, {"color": style.MUTED, "linestyle": style.MODEL_DASHES[3]})
    entries = [
        *zip((precision, npv), names, strict=True),
        (axes.axvline(at.prevalence, color=style.INK, linewidth=0.8), stated),
        (axes.axvline(model.detail.prevalence.point, **style.REFERENCE), sample),
    ]
    axes.set_xscale("log")
    axes.margins(x=0)
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if curve.precision.x[0] > 1e-5 else (1,)))
    axes.set_xlabel(x)
    style.label_ticks(axes.xaxis, percent=True)
    style.share_axis(axes.yaxis)
    style.legend_above(figure, entries, columns=4)
    return figure
