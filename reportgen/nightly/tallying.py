"""Cases to one tally for each night."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import date
from typing import Any

import numpy as np

from reportgen.cases import Dataset
from reportgen.config import Config
from reportgen.measure.estimators.estimates import estimates, reported_metrics
from reportgen.measure.subject import Subject, subject_of
from reportgen.metrics import Metric, Needs, Proportion
from reportgen.metrics.coverage import COVERAGE
from reportgen.results.tallies import ABSTAINED, UNDECIDED, Cell, GroupCells, Setup, Tally
from reportgen.stats.arrays import Ints
from reportgen.stats.groups import rows_by_code
from reportgen.stats.pooled_auc import auc_sums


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


def at_threshold(config: Config, threshold: float | None, direction: str = "higher") -> Config:
    # Not model_copy, which would keep what the config has cached.
    values: dict[str, Any] = {key: getattr(config, key) for key in Config.model_fields}
    own = {"threshold": threshold, "direction": direction}
    models = {name: model.model_copy(update=own) for name, model in config.models.items()}
    values.update(own, predictions=models)
    return Config.model_construct(**values)


def interval_settings(config: Config) -> str:
    costs = f" {config.costs.false_negative}:{config.costs.false_positive}" if config.costs else ""
    return f"{config.confidence} {config.intervals.proportion} {config.intervals.roc_auc}{costs}"


def nightly_metrics(config: Config, binary: bool) -> list[str]:
    watched = ["recall", "specificity", "roc_auc"] if binary else ["recall"]
    return list(dict.fromkeys([*config.ordering.metrics, *watched]))


def tallies(dataset: Dataset, setups: Mapping[date, Setup], config: Config) -> Iterator[Tally]:
    """For the nights in `setups`, each at its own threshold."""
    assert dataset.logs
    (cases,), (name,) = dataset.samples, config.models
    days = sorted(dataset.logs.nights)
    ordinals = [day.toordinal() for day in days]
    codes = np.zeros_like(cases.truth) if cases.night is None else np.searchsorted(ordinals, cases.night)
    rows_of = dict(zip(days, rows_by_code(codes, len(days)), strict=True)) if days else {}
    files = {file.name: file for file in dataset.provenance.files}
    for setup in dict.fromkeys(setups.values()):
        own = config if setup == setup_of(config) else at_threshold(config, setup.threshold, setup.direction)
        subject = subject_of(name, dataset, own)
        answers = np.full(len(cases.truth), ABSTAINED)
        answers[subject.answered] = UNDECIDED if subject.view.predicted is None else subject.view.predicted
        place_in_view = np.cumsum(subject.answered) - 1
        for day in (day for day in setups if setups[day] == setup):
            rows, read = rows_of[day], dataset.logs.nights[day]
            tally = Tally(
                date=day,
                setup=setup,
                binary=dataset.task.has_positive_class,
                classes=list(dataset.task.classes),
                pending=read.pending,
                excluded=read.excluded,
                files=sorted((files[file] for file in read.files), key=lambda file: (file.role, file.name)),
                columns=dataset.provenance.columns,
                guesses=dataset.provenance.guesses,
                merges=dataset.provenance.merges,
            )
            answered = place_in_view[rows[subject.answered[rows]]]
            yield _filled(tally, replace(subject, view=subject.view.subset(answered)), rows, answers)


def _filled(tally: Tally, subject: Subject, rows: Ints, answers: Ints) -> Tally:
    if not len(rows):
        return tally
    cases, view = subject.cases, subject.view

    def cells(chosen: Ints) -> list[Cell]:
        width = len(view.classes) - UNDECIDED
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
    named = nightly_metrics(view.config, view.binary)

    def is_kept(metric: Metric) -> bool:
        if metric is COVERAGE:  # the counts give it
            return False
        if metric.needs is not Needs.DECISIONS:
            return True
        return metric.name in named and not (view.binary and isinstance(metric, Proportion))

    return tally.model_copy(
        update={
            "cells": cells(rows),
            "groups": groups,
            "ranks": auc_sums(view.ranking) if view.binary and view.scores is not None and view.n else None,
            "decided_by": subject.decided_by,
            "threshold": subject.threshold,
            "scores": None if view.scores is None else "probabilities" if view.probabilities else "other",
            "estimates": estimates(view, filter(is_kept, reported_metrics(view.config, view.binary))),
            "intervals": interval_settings(view.config),
        }
    )
