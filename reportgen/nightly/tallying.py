"""Cases to one tally for each night."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import date

import numpy as np

from reportgen.cases import MISSING_GROUP, Dataset, Logs, RowTotals
from reportgen.config import Config
from reportgen.measure import Settings, Subject, subject_of, summarise
from reportgen.metrics import Metric, Proportion, ScoreMetric, metric_named
from reportgen.results.tallies import ABSTAINED, EMPTY, UNDECIDED, Cell, GroupCells, Outputs, Setup, Tally
from reportgen.stats.arrays import Ints
from reportgen.stats.groups import rows_by_code, rows_by_label
from reportgen.stats.score_bins import in_runs, score_histogram
from reportgen.tasks import Task


def setup_of(config: Config) -> Setup:
    ((name, model),) = config.models.items()
    assert model.threshold is None or isinstance(model.threshold, float), "the config refuses a rule"
    return Setup(
        model=" ".join(filter(None, [config.release.model or name, config.release.version])),
        output=", ".join(model.columns.outputs),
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
    for setup in dict.fromkeys(setups.values()):
        maker = _TallyMaker(dataset, dataset.logs, setup, config)
        yield from (maker.night(day) for day in setups if setups[day] == setup)


class _AnsweredCases:
    """Cases with the model's answer to each, found by night and version."""

    def __init__(self, subject: Subject, days: list[date]) -> None:
        self.subject, self.cases = subject, subject.cases
        decided, night = subject.answers, self.cases.night
        self.answers = np.where(subject.answered, UNDECIDED, ABSTAINED) if decided is None else decided
        ordinals = [day.toordinal() for day in days]
        codes = np.zeros_like(self.cases.truth) if night is None else np.searchsorted(ordinals, night)
        self._rows = dict(zip(days, rows_by_code(codes, len(days)), strict=True))

    def rows(self, day: date, version: str | None) -> Ints:
        """Select a night's rows: one version's, or all of them for None."""
        rows, versions = self._rows[day], self.cases.version
        if version is None or versions is None:
            return rows
        code = (*versions.labels, version).index(version)  # past the end if it has no rows here
        return np.compress(versions.codes[rows] == code, rows)

    def groups(self, rows: Ints) -> Iterator[tuple[str, str, Ints]]:
        for column, grouping in self.cases.slices.items():
            for value, inside in rows_by_label(grouping.labels, grouping.codes[rows]).items():
                if len(inside):
                    yield column, value, rows[inside]


class _TallyMaker:
    """Makes tallies under one setup."""

    def __init__(self, dataset: Dataset, logs: Logs, setup: Setup, config: Config) -> None:
        self._dataset, self._logs, self._setup = dataset, logs, setup
        (name,), settings, task = config.models, Settings.of(config), dataset.task
        self._intervals = intervals_key(settings)
        self._kept = [
            metric
            for metric in settings.with_named(task.default_metrics)
            if isinstance(metric, ScoreMetric)
            or (metric.name in nightly_metrics(settings, task) and not is_quick(metric, task))
        ]
        model = replace(settings.models[name], threshold=setup.threshold, direction=setup.direction)
        settings, days = replace(settings, models={name: model}), sorted(logs.nights)
        self._labelled = _AnsweredCases(subject_of(name, dataset, settings), days)
        # Answers do not depend on the truth, which some of these cases lack.
        cases = replace(logs.all_cases, truth=np.zeros_like(logs.all_cases.truth))
        self._all = _AnsweredCases(subject_of(name, replace(dataset, samples=(cases,)), settings), days)
        self._predictions = logs.all_cases.models[name]
        self._files = {file.name: file for file in dataset.provenance.files}

    def night(self, day: date) -> Tally:
        read = self._logs.nights[day]
        parts = [self._tally(day, version, totals) for version, totals in read.versions.items()]
        if len(parts) == 1:
            return parts[0]
        # The sum is what a recount is checked against.
        whole = self._tally(day, None, read.totals)
        parts = [part.model_copy(update={"beside": whole.rows - part.rows}) for part in parts if part.rows]
        return whole.model_copy(update={"versions": parts})

    def _tally(self, day: date, version: str | None, totals: RowTotals) -> Tally:
        task, provenance = self._dataset.task, self._dataset.provenance
        files = (self._files[name] for name in self._logs.nights[day].files)
        tally = Tally(
            date=day,
            setup=self._setup.model_copy(update={"version": None if version == MISSING_GROUP else version}),
            version_as_typed=True,
            binary=task.has_positive_class,
            classes=list(task.classes),
            pending=totals.pending,
            excluded=totals.excluded,
            outputs=self._outputs(self._all.rows(day, version)),
            files=sorted(files, key=lambda file: (file.role, file.name)),
            columns=provenance.columns,
            guesses=provenance.guesses,
            merges=provenance.merges,
        )
        rows = self._labelled.rows(day, version)
        return tally.model_copy(update=self._measured(rows)) if len(rows) else tally

    def _measured(self, rows: Ints) -> dict[str, object]:
        subject = self._labelled.subject
        estimates, ranks = summarise(subject, rows, self._kept)
        return {
            "cells": self._cells(rows),
            "groups": [
                GroupCells(column=column, value=value, cells=self._cells(inside))
                for column, value, inside in self._labelled.groups(rows)
            ],
            "decided_by": subject.decided_by,
            "threshold": subject.threshold,
            "scores": subject.score_kind,
            "estimates": estimates,
            "ranks": ranks,
            "intervals": self._intervals,
        }

    def _cells(self, rows: Ints) -> list[Cell]:
        cases, width = self._labelled.cases, len(self._dataset.task.classes) - UNDECIDED
        kinds = cases.truth[rows] * width + self._labelled.answers[rows] - UNDECIDED
        return [(k // width, k % width + UNDECIDED, n) for k, n in _sums(kinds, cases.count[rows]).items()]

    def _outputs(self, rows: Ints) -> Outputs:
        groups: dict[str, dict[str, dict[int, int]]] = defaultdict(dict)
        scores: dict[str, dict[str, dict[int, list[int]]]] = defaultdict(dict)
        for column, value, inside in self._all.groups(rows):
            groups[column][value] = self._answers(inside)
            if histogram := self._histogram(inside):
                scores[column][value] = in_runs(histogram)
        return Outputs(
            answers=self._answers(rows), groups=groups, scores=self._histogram(rows), group_scores=scores
        )

    def _histogram(self, rows: Ints) -> dict[int, int]:
        if (scores := self._predictions.scores) is None:
            return {}
        scored = rows[self._all.subject.answered[rows]]
        highest = scores[scored] if scores.ndim == 1 else scores[scored].max(1)
        return score_histogram(highest, self._all.cases.count[scored])

    def _answers(self, rows: Ints) -> dict[int, int]:
        answers, absent = self._all.answers[rows], self._predictions.absent
        answers = answers if absent is None else np.where(absent[rows], EMPTY, answers)
        return _sums(answers, self._all.cases.count[rows])


def _sums(kinds: Ints, counts: Ints) -> dict[int, int]:
    distinct, kind = np.unique(kinds, return_inverse=True)
    return dict(zip(distinct.tolist(), map(int, np.bincount(kind, counts)), strict=True))
