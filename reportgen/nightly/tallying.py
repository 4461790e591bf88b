"""Cases to one tally for each night."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import date

import numpy as np

from reportgen.cases import Dataset
from reportgen.config import Config
from reportgen.measure import Settings, Subject, subject_of, summarise
from reportgen.metrics import Metric, Proportion, ScoreMetric, metric_named
from reportgen.results.tallies import ABSTAINED, UNDECIDED, Cell, GroupCells, Setup, Tally
from reportgen.stats.arrays import Ints
from reportgen.stats.groups import rows_by_code
from reportgen.tasks import Task


def setup_of(config: Config) -> Setup:
    ((name, model),) = config.models.items()
    assert model.threshold is None or isinstance(model.threshold, float), "the config refuses a rule"
    columns = model.columns
    return Setup(
        model=" ".join(filter(None, [config.release.model or name, config.release.version])),
        output=", ".join(
            filter(None, [columns.predicted, columns.score, *sorted((columns.scores or {}).values())])
        ),
        threshold=model.threshold,
        direction=model.direction or "higher",
    )


def interval_settings(config: Config) -> str:
    """Describe the settings whose change calls for the logs to be counted again."""
    named = map(metric_named, sorted(config.named_metrics))
    requested = [metric.name for metric in named if isinstance(metric, ScoreMetric) and metric.on_request]
    return " ".join([intervals_key(Settings.of(config)), *requested])


def intervals_key(settings: Settings) -> str:
    costs = settings.costs
    prices = f" {costs.false_negative}:{costs.false_positive}" if costs.gives("costs") else ""
    return f"{settings.confidence} {settings.intervals['proportion']} {settings.intervals['roc_auc']}{prices}"


def nightly_metrics(settings: Settings, task: Task) -> list[str]:
    return list(dict.fromkeys([*settings.priority, *task.watched]))


def is_quick(metric: Metric, task: Task) -> bool:
    """Say whether a metric of the counts has an interval that takes no random draws."""
    return metric.counts_unanswered or (task.has_positive_class and isinstance(metric, Proportion))


def tallies(dataset: Dataset, setups: Mapping[date, Setup], config: Config) -> Iterator[Tally]:
    """Count the nights in `setups`, each at its own threshold."""
    assert dataset.logs
    (cases,), (name,) = dataset.samples, config.models
    days = sorted(dataset.logs.nights)
    ordinals = [day.toordinal() for day in days]
    codes = np.zeros_like(cases.truth) if cases.night is None else np.searchsorted(ordinals, cases.night)
    rows_of = dict(zip(days, rows_by_code(codes, len(days)), strict=True)) if days else {}
    files = {file.name: file for file in dataset.provenance.files}
    settings, task = Settings.of(config), dataset.task
    kept = [
        metric
        for metric in settings.with_named(task.default_metrics)
        if isinstance(metric, ScoreMetric)
        or (metric.name in nightly_metrics(settings, task) and not is_quick(metric, task))
    ]
    for setup in dict.fromkeys(setups.values()):
        model = replace(settings.models[name], threshold=setup.threshold, direction=setup.direction)
        subject = subject_of(name, dataset, replace(settings, models={name: model}))
        decided = subject.answers
        answers = np.where(subject.answered, UNDECIDED, ABSTAINED) if decided is None else decided
        for day in (day for day in setups if setups[day] == setup):
            rows, read = rows_of[day], dataset.logs.nights[day]
            tally = Tally(
                date=day,
                setup=setup,
                binary=task.has_positive_class,
                classes=list(task.classes),
                pending=read.pending,
                excluded=read.excluded,
                files=sorted((files[file] for file in read.files), key=lambda file: (file.role, file.name)),
                columns=dataset.provenance.columns,
                guesses=dataset.provenance.guesses,
                merges=dataset.provenance.merges,
            )
            if len(rows):
                estimates, ranks = summarise(subject, rows, kept)
                measured = {"estimates": estimates, "ranks": ranks, "intervals": intervals_key(settings)}
                tally = _counted(tally, subject, rows, answers).model_copy(update=measured)
            yield tally


def _counted(tally: Tally, subject: Subject, rows: Ints, answers: Ints) -> Tally:
    cases = subject.cases

    def cells(chosen: Ints) -> list[Cell]:
        width = len(tally.classes) - UNDECIDED
        kinds, kind = np.unique(
            cases.truth[chosen] * width + answers[chosen] - UNDECIDED, return_inverse=True
        )
        sums = np.bincount(kind, cases.count[chosen])
        return [
            (k // width, k % width + UNDECIDED, int(n)) for k, n in zip(kinds.tolist(), sums, strict=True)
        ]

    groups = [
        GroupCells(column=column, value=value, cells=cells(rows[inside]))
        for column, grouping in cases.slices.items()
        for value, inside in zip(
            grouping.labels, rows_by_code(grouping.codes[rows], len(grouping.labels)), strict=True
        )
        if len(inside)
    ]
    return tally.model_copy(
        update={
            "cells": cells(rows),
            "groups": groups,
            "decided_by": subject.decided_by,
            "threshold": subject.threshold,
            "scores": subject.score_kind,
        }
    )
