"""The nightly trend: a panel for each metric, then prevalence and volume, over one axis of dates."""

import math
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, timedelta
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from reportgen.metrics import metric_named
from reportgen.render.figures import style
from reportgen.results.nights import Monitoring, Series

LEFT, RIGHT, BOTTOM, TITLE, LEGEND = 0.5, 0.2, 0.24, 0.22, 0.18  # inches
LINES_HEIGHT, LOWEST, TALLEST, VOLUME_HEIGHT = 3.55, 0.4, 0.8, 0.3
TICK_ROOM = 0.145  # inches between two labels of an axis
FEWEST_DAYS, MOST_TICKS, KEYS_IN_A_ROW = 14, 9, 4
LETTER = 0.0105  # of a panel's width, at most on average
NARROWEST = 0.1  # so that a steady share does not fill its panel with noise
BASELINE_TINT, BAND, DOTS = "#f1f3f6", "#b7d0e8", "#8792a1"
ALERT = {"tint": "#fbdcd7", "ink": "#b3261e"}
SHIFT = {"tint": "#fdf0d2", "ink": "#8a5a0a"}
PENDING: dict[str, Any] = {"facecolor": style.WHITE, "edgecolor": DOTS, "hatch": "/////", "linewidth": 0}
CHANGE: dict[str, Any] = {"color": style.MODEL_COLOURS[0], "linewidth": 1.1}
DASHES: dict[str, Any] = {"model": "-", "version": "-", "threshold": (0, (3, 1.5)), "positive": (0, (1, 1))}

Span = tuple[int, int]  # the ordinals of its first and last night


def trend(
    nightly: Monitoring, titles: Sequence[str], words: Mapping[str, str], months: Sequence[str]
) -> Figure:
    """`titles` has one for each line, then the volume's."""
    # An alert's box is long, and the figure must still fit under it on the first page.
    height = LOWEST if nightly.open else min(max(LINES_HEIGHT / len(nightly.trend) - TITLE, LOWEST), TALLEST)
    keys = _keys(nightly, words)
    columns = len(keys) if len(keys) <= KEYS_IN_A_ROW else KEYS_IN_A_ROW - 1
    legend = LEGEND * math.ceil(len(keys) / columns)
    total = BOTTOM + VOLUME_HEIGHT + TITLE + len(nightly.trend) * (height + TITLE) + legend
    figure, width = Figure(figsize=(style.FULL_WIDTH, total)), style.FULL_WIDTH - LEFT - RIGHT
    start = nightly.volumes[0].date.toordinal()
    shown = start, max(nightly.night.toordinal(), start + FEWEST_DAYS - 1)
    breaks = changes = [change.date.toordinal() for change in nightly.changes]
    if nightly.baseline and not nightly.is_filling:
        breaks = sorted([*breaks, nightly.baseline.last.toordinal() + 1])  # the week starts afresh there

    panels = []
    for index, series in enumerate(nightly.trend, 1):
        axes = style.panel(figure, LEFT, total - legend - index * (height + TITLE), width, height)
        axes.set_title(style.shortened(titles[index - 1], 48), pad=3)
        _line(axes, series, shown, breaks if series.needs_labels else changes)
        _marks(axes, series, nightly, shown, words)
        panels.append(axes)
    panels.append(style.panel(figure, LEFT, BOTTOM, width, VOLUME_HEIGHT))
    panels[-1].set_title(style.shortened(titles[-1], 48), pad=3)
    _volume(panels[-1], nightly, shown, words)

    for axes in panels:
        axes.set(xlim=(shown[0] - 0.6, shown[1] + 0.6), xticks=[])
        if nightly.baseline:
            first, end = nightly.baseline.first.toordinal(), nightly.baseline.last.toordinal()
            axes.axvspan(first - 0.5, end + 0.5, color=BASELINE_TINT, linewidth=0, zorder=0)
        for change in nightly.changes:
            axes.axvline(change.date.toordinal() - 0.5, linestyle=DASHES[change.what], **CHANGE)
    step = next(days for days in (2, 7, 14, 28) if (shown[1] - shown[0]) / days < MOST_TICKS)
    days = [date.fromordinal(day) for day in range(shown[1], shown[0] - 1, -step)]
    panels[-1].set_xticks([day.toordinal() for day in days], [f"{d.day} {months[d.month - 1]}" for d in days])
    style.legend_above(figure, keys, columns)
    return figure


def _keys(nightly: Monitoring, words: Mapping[str, str]) -> list[tuple[Any, str]]:
    """Changes are named here, where the words can cover nothing."""
    keys: list[tuple[Any, str]] = [
        (Line2D([], [], color=DOTS, marker="o", markersize=2.5, linestyle="none"), words["night"]),
        ((Patch(color=BAND, linewidth=0), Line2D([], [], color=style.FOUND)), words["week"]),
        ((Patch(color=BASELINE_TINT, linewidth=0), Line2D([], [], **style.REFERENCE)), words["baseline"]),
    ]
    if any(volume.pending for volume in nightly.volumes):
        keys.append((Patch(**PENDING), words["pending"]))
    for what in dict.fromkeys(c.what for c in nightly.changes if c.date >= nightly.volumes[0].date):
        keys.append((Line2D([], [], linestyle=DASHES[what], **CHANGE), words[what]))
    return keys


def _line(axes: Axes, series: Series, shown: Span, breaks: Sequence[int]) -> None:
    days = np.arange(shown[0], shown[1] + 1)
    values = np.full((len(days), 4), np.nan)  # a night with no value breaks the line
    for point in series.points:
        values[point.date.toordinal() - shown[0]] = point.night, point.week, point.low, point.high
    night, week, low, high = values.T
    # One line of tiny strokes with round ends: hundreds of markers are slow to put in a PDF.
    strokes = (days[:, None] + np.array([-1e-4, 1e-4, np.nan]) * len(days)).ravel()
    dots: dict[str, Any] = {"linewidth": 2.8, "solid_capstyle": "round", "clip_on": False, "snap": False}
    axes.plot(strokes, night.repeat(3), color=DOTS, zorder=3, **dots)
    stretch = np.searchsorted(breaks, days, side="right")
    for own in (stretch == each for each in np.unique(stretch)):
        # A lone night is given a width, or it would have no line.
        at, x = (np.flatnonzero(own), days[own] + 0.0)
        if len(known := at[~np.isnan(week[at])]) == 1:
            at, x = known.repeat(2), days[known] + np.array([-0.3, 0.3])
        axes.fill_between(x, low[at], high[at], color=BAND, alpha=0.75, linewidth=0, zorder=2)
        axes.plot(x, week[at], color=style.FOUND, linewidth=1.4, zorder=4, clip_on=False)
    if series.baseline is not None:
        axes.axhline(series.baseline, zorder=3, **style.REFERENCE)
    metric = metric_named(series.metric) if series.metric and series.needs_labels else None
    bounds, percent = (metric.bounds, metric.percent) if metric else ((0, 1), True)
    # The first nights' band rests on so little that making room for it would flatten the rest.
    limits = [limit for point in series.points[-1:] for limit in (point.low, point.high)]
    drawn = [x for x in (*night, *week, *limits, series.baseline) if x is not None and math.isfinite(x)]
    least, most = min(drawn, default=0.0), max(drawn, default=1.0)
    narrowest = NARROWEST if metric and metric.ideal == bounds[1] == 1 else max(abs(most), 1e-3) / 2
    room = max(0.12 * (most - least), (narrowest - (most - least)) / 2)
    axes.set_ylim(max(least - room, bounds[0]), min(most + room, bounds[1]))
    axes.yaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))
    (bottom, top), ticks = axes.get_ylim(), axes.get_yticks()
    if (ticks[1] - ticks[0]) / (top - bottom) * axes.bbox.height < TICK_ROOM * axes.figure.dpi:
        within = ticks[(bottom <= ticks) & (ticks <= top)]
        axes.set_yticks(np.unique(within[[0, -1]]))  # so that both a fall and the usual level can be read
    style.label_ticks(axes.yaxis, percent)


def _marks(axes: Axes, series: Series, nightly: Monitoring, shown: Span, words: Mapping[str, str]) -> None:
    """A metric's own alerts, and the nights on which prevalence had moved, where that matters to it."""
    watches = [w for w in nightly.all_watches if w.key == (series.metric, series.label)]
    ends = [
        (e.began, e.ended - timedelta(1) if e.ended else nightly.night) for w in watches for e in w.episodes
    ]
    _tint(axes, [(first.toordinal(), last.toordinal()) for first, last in ends], shown, ALERT, words["alert"])
    if series.metric is None:
        _tint(axes, _runs(day.toordinal() for day in nightly.shifted), shown, SHIFT, words["shift"])
    elif series.needs_labels and series.label is None and metric_named(series.metric).follows_prevalence:
        _tint(axes, _runs(day.toordinal() for day in nightly.shifted), shown, SHIFT, words["follows"])


def _tint(axes: Axes, spans: Sequence[Span], shown: Span, look: Mapping[str, str], word: str) -> None:
    visible = [(max(first, shown[0]), last) for first, last in spans if last >= shown[0]]
    for first, last in visible:
        axes.axvspan(first - 0.5, last + 0.5, color=look["tint"], linewidth=0, zorder=1)
    if visible:
        # Above the latest band, where no line can run through it, and clear of the title.
        middle = (sum(visible[-1]) / 2 - shown[0] + 0.6) / (shown[1] - shown[0] + 1.2)
        half, title = LETTER * len(word) / 2, LETTER * (len(axes.get_title("left")) + 3)
        if middle < title:
            word, half = f"← {word}", half + LETTER
        place = min(max(middle, title + half), 1 - half)
        axes.text(
            place, 1, word, transform=axes.transAxes, ha="center", va="bottom", color=look["ink"], weight=600
        )


def _runs(days: Iterable[int]) -> list[Span]:
    runs: list[Span] = []
    for day in days:
        if runs and runs[-1][1] == day - 1:
            runs[-1] = runs[-1][0], day
        else:
            runs.append((day, day))
    return runs


def _volume(axes: Axes, nightly: Monitoring, shown: Span, words: Mapping[str, str]) -> None:
    edges = np.arange(shown[0], shown[1] + 2) - 0.5
    labelled, pending = np.zeros((2, len(edges) - 1))
    for volume in nightly.volumes:
        place = volume.date.toordinal() - shown[0]
        labelled[place], pending[place] = volume.labelled, volume.pending
    axes.stairs(labelled, edges, fill=True, color="#b9c1cc", zorder=2)
    if pending.any():
        axes.stairs(labelled + pending, edges, baseline=labelled, fill=True, zorder=2, **PENDING)
    as_usual = {day.toordinal() for day in (*(volume.date for volume in nightly.volumes), *nightly.rested)}
    empty = (day for day in range(shown[0], nightly.night.toordinal() + 1) if day not in as_usual)
    _tint(axes, _runs(empty), shown, ALERT, words["no_rows"])
    axes.set_ylim(0, max((labelled + pending).max(), 1) * 1.1)
    axes.yaxis.set_major_locator(MaxNLocator(2, integer=True, steps=[1, 2, 3, 4, 5, 10]))
    axes.yaxis.set_major_formatter(StrMethodFormatter("{x:z,.0f}"))
