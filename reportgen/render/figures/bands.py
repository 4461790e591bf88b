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
from reportgen.render.model_view import ModelView
from reportgen.results.analyses import Band, Calibration


def _band(axes: Axes, band: Band, look: dict[str, Any], shaded: bool = True) -> Line2D:
    if shaded:
        low, high = np.array(band.low, dtype=float), np.array(band.high, dtype=float)
        axes.fill_between(band.x, low, high, color=look["color"], alpha=0.15, linewidth=0)
    return axes.plot(band.x, band.y, **look)[0]


def calibration_curve(axes: Axes, fit: Calibration, model: ModelView, several: bool) -> None:
    axes.grid(True)
    axes.plot([0, 1], [0, 1], **style.REFERENCE)
    if fit.kind == "spline":
        _band(axes, fit.curve, style.model_line(model, several) | {"linestyle": "solid"})
    else:
        low, high = np.array(fit.curve.low, dtype=float), np.array(fit.curve.high, dtype=float)
        axes.vlines(fit.curve.x, low, high, color=style.model_colour(model, several), linewidth=1)
        axes.plot(fit.curve.x, fit.curve.y, markersize=4, **style.model_point(model, several))
    style.share_axis(axes.xaxis)
    style.share_axis(axes.yaxis)


def calibration(model: ModelView, several: bool, x: str, y: str, ideal: str, sides: Sequence[str]) -> Figure:
    """`sides` names the positives and the negatives, whose scores are drawn underneath."""
    fit, histogram = model.detail.calibration, model.detail.histogram
    assert fit
    assert histogram
    figure = Figure(figsize=(style.HALF_WIDTH, 2.85))
    axes = style.panel(figure, 0.55, 1.02, style.HALF_WIDTH - 0.72, 1.75)
    calibration_curve(axes, fit, model, several)
    axes.text(0.98, 0.03, ideal, color=style.MUTED, ha="right")
    axes.tick_params(labelbottom=False)
    axes.set_ylabel(y)

    strip = style.panel(figure, 0.55, 0.42, style.HALF_WIDTH - 0.72, 0.52)
    rows = ((1, histogram.positives, sides[0], style.MUTED), (-1, histogram.negatives, sides[1], "#aab2bd"))
    for sign, counts, name, colour in rows:
        strip.stairs(sign * np.array(counts) / (max(counts) or 1), histogram.edges, fill=True, color=colour)
        strip.text(0.5, 0.72 * sign, style.shortened(name), fontsize=7.5, ha="center", va="center")
    strip.set(ylim=(-1.05, 1.05), yticks=[], xlabel=x)
    strip.spines["left"].set_visible(False)
    style.share_axis(strip.xaxis)
    return figure


def decision_curve(
    models: Sequence[ModelView], several: bool, x: str, y: str, everyone: str, nobody: str, name: str
) -> Figure:
    figure, axes = style.one_panel(style.HALF_WIDTH, 2.01, legend_rows=math.ceil((len(models) + 2) / 2))
    entries, top = [], 1e-9
    for model in models:
        curve = model.detail.decision_curve
        assert curve
        line = _band(axes, curve.net_benefit, style.model_line(model, several), shaded=len(models) <= 2)
        entries.append((line, style.shortened(model.name, 20) if several else name))
        top = max(top, *curve.net_benefit.y, *curve.flag_all)
    curve = models[0].detail.decision_curve
    assert curve
    entries.append((axes.plot(curve.net_benefit.x, curve.flag_all, **style.REFERENCE)[0], everyone))
    entries.append((axes.axhline(0, color=style.MUTED, linewidth=0.8), nobody))
    axes.set(xlim=(0, max(curve.net_benefit.x)), ylim=(-0.2 * top, 1.15 * top), xlabel=x, ylabel=y)
    axes.locator_params(nbins=5)
    style.label_ticks(axes.xaxis, percent=True)
    style.label_ticks(axes.yaxis, percent=False)
    style.legend_above(figure, entries, columns=2)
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
