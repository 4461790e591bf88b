"""Forest plots: a row for each class, group or metric, with a point and an interval for each model."""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from reportgen.metrics import metric_named
from reportgen.render.figures import style
from reportgen.render.figures.labels import fit_wrapped_labels, width_of, wrapped
from reportgen.render.model_view import ModelView
from reportgen.results.comparisons import Comparison
from reportgen.results.estimate import Estimate

TITLE_LETTER = 0.07  # inches


@dataclass(frozen=True)
class Mark:
    row: int
    model: ModelView
    value: float | None
    limits: tuple[float, float] | None


@dataclass(frozen=True)
class Column:
    title: str
    percent: bool
    marks: list[Mark]
    references: list[tuple[float, str]] = field(default_factory=list)  # a position and a colour


def _mark(row: int, model: ModelView, estimate: Estimate | None) -> Mark:
    return Mark(row, model, estimate.value if estimate else None, estimate.limits if estimate else None)


def _draw_column(
    axes: Axes, column: Column, models: Sequence[ModelView], several: bool, undefined: str
) -> None:
    for position, colour in column.references:
        axes.axvline(position, **style.REFERENCE).set_color(colour)
    for place, model in enumerate(models):
        offset = (place - (len(models) - 1) / 2) * 0.66 / len(models)
        marks = [mark for mark in column.marks if mark.model is model]
        spans = [(m.row + offset, *m.limits) for m in marks if m.limits and all(map(math.isfinite, m.limits))]
        if spans:
            axes.hlines(*zip(*spans, strict=True), color=style.model_colour(model, several), linewidth=1.2)
        points = [(mark.value, mark.row + offset) for mark in marks if mark.value is not None]
        if points:
            axes.plot(
                *zip(*points, strict=True), markersize=4, clip_on=False, **style.model_point(model, several)
            )
    for row in sorted({m.row for m in column.marks} - {m.row for m in column.marks if m.value is not None}):
        note = axes.text(0.03, row, undefined, transform=axes.get_yaxis_transform(), va="center")
        note.set(color=style.MUTED, bbox={"facecolor": style.WHITE, "linewidth": 0, "pad": 0.5})
    if column.percent:
        low, high = axes.get_xlim()
        axes.set_xlim(max(low, -0.01), min(high, 1.005))


def _title(text: str, width: float) -> str:
    """Break a title into lines that stay above their own panel."""
    letters = int(width / TITLE_LETTER)
    return "\n".join(textwrap.wrap(style.shortened(text, 3 * letters), letters))


def _space_ticks(axes: Axes, most: int, width: float) -> None:
    """Use as many ticks as leave a gap between their labels."""
    low, high = axes.get_xlim()
    for bins in range(most, 0, -1):
        axes.locator_params(axis="x", nbins=bins, steps=[1, 2, 2.5, 5, 10], min_n_ticks=min(bins, 2))
        ticks = list(axes.get_xticks())
        labels = axes.xaxis.get_major_formatter().format_ticks(ticks)
        if width * (ticks[1] - ticks[0]) / (high - low) >= width_of(labels) + 0.08:
            return


def _forest(
    rows: Sequence[str], columns: Sequence[Column], models: Sequence[ModelView], several: bool, undefined: str
) -> Figure:
    names = [wrapped(row, 50 if len(columns) == 1 else 28) for row in rows]
    left = min(0.2 + width_of(names), 3.8)
    height = len(rows) * max(0.11 + 0.06 * len(models), 0.23 if "\n" in "".join(names) else 0)
    width = (style.FULL_WIDTH - left) / len(columns)
    titles = [_title(column.title, width - 0.05) for column in columns]
    above = 0.25 + 0.15 * max(title.count("\n") for title in titles)
    above += style.LEGEND_ROW * math.ceil(len(models) / 4) + 0.03 if several else 0
    figure = Figure(figsize=(style.FULL_WIDTH, height + 0.25 + above))
    for place, column in enumerate(columns):
        axes = style.panel(figure, left + place * width, 0.25, width - 0.3, height)
        _draw_column(axes, column, models, several, undefined)
        axes.set_ylim(len(rows) - 0.5, -0.5)
        axes.set_yticks(range(len(rows)), names if place == 0 else [""] * len(rows))
        axes.tick_params(axis="y", length=0, labelcolor=style.INK)
        axes.spines["left"].set_visible(False)
        fit_wrapped_labels(axes)
        axes.grid(True, axis="y")
        style.label_ticks(axes.xaxis, column.percent)
        _space_ticks(axes, max(8 // len(columns), 3), width - 0.3)
        axes.set_title(titles[place], pad=4)
    if several:
        style.model_legend(figure, models, columns=4, lines=False)
    return figure


def _overall(models: Sequence[ModelView], several: bool, metric: str) -> list[tuple[float, str]]:
    values = [(model.metrics[metric].value, style.model_colour(model, several)) for model in models]
    return [(value, colour) for value, colour in values if value is not None]


def by_class(
    models: Sequence[ModelView], several: bool, labels: Sequence[str], metric: str, title: str, undefined: str
) -> Figure:
    marks = [
        _mark(row, m, m.class_estimate(label, metric)) for row, label in enumerate(labels) for m in models
    ]
    column = Column(title, metric_named(metric).percent, marks, _overall(models, several, metric))
    return _forest(labels, [column], models, several, undefined)


def by_group(
    models: Sequence[ModelView],
    several: bool,
    column: str,
    values: Sequence[str],
    titles: dict[str, str],
    undefined: str,
) -> Figure:
    return by_subgroup(models, several, [(column, value) for value in values], values, titles, undefined)


def by_subgroup(
    models: Sequence[ModelView],
    several: bool,
    groups: Sequence[tuple[str, str]],
    names: Sequence[str],
    titles: dict[str, str],
    undefined: str,
) -> Figure:
    """Each group is a column and a value. `titles` holds the word for each metric to draw."""
    found = {(m.name, part.column, part.value): part.metrics for m in models for part in m.result.slices}
    columns = [
        Column(
            title,
            metric_named(metric).percent,
            [
                _mark(row, model, found.get((model.name, *group), {}).get(metric))
                for row, group in enumerate(groups)
                for model in models
            ],
            _overall(models, several, metric),
        )
        for metric, title in titles.items()
    ]
    return _forest(names, columns, models, several, undefined)


def differences(
    models: Sequence[ModelView], comparisons: Sequence[Comparison], titles: dict[str, str], undefined: str
) -> Figure:
    """One panel for each metric, since their units differ; one row for each model."""
    names = [model.heading for model in models]
    figure = Figure(figsize=(style.FULL_WIDTH, len(titles) * (0.45 + 0.17 * len(models))))
    left = 0.2 + 0.062 * max(len(style.shortened(name)) for name in names)
    for place, (metric, title) in enumerate(reversed(titles.items())):
        factor = 100 if metric_named(metric).percent else 1
        marks = [
            Mark(
                names.index(c.model),
                models[names.index(c.model)],
                None if c.difference is None else c.difference * factor,
                None if c.low is None or c.high is None else (c.low * factor, c.high * factor),
            )
            for c in comparisons
            if c.metric == metric and c.model in names
        ]
        height = 0.17 * len(models)
        axes = style.panel(
            figure, left, 0.23 + place * (0.45 + height), style.FULL_WIDTH - left - 0.2, height
        )
        for mark in marks:
            _draw_column(axes, Column(title, False, [mark]), [mark.model], True, undefined)
        axes.axvline(0, color=style.INK, linewidth=0.8)
        reach = max(map(abs, axes.get_xlim()))
        axes.set(xlim=(-reach, reach), ylim=(len(models) - 0.5, -0.5))
        axes.set_yticks(range(len(models)), [style.shortened(name) for name in names])
        axes.tick_params(axis="y", length=0, labelcolor=style.INK)
        axes.spines["left"].set_visible(False)
        style.label_ticks(axes.xaxis, percent=False)
        axes.set_title(title, pad=3)
    return figure
