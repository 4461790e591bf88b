"""Predictions that are no class, such as a language model's free answers."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from reportgen.cases import UNLISTED, Cases, Dataset, Predictions
from reportgen.errors import ReportgenError
from reportgen.read.limits import MAX_LABEL_LENGTH, MAX_SPELLINGS
from reportgen.read.tables.spelling import cleaned, labels_in
from reportgen.read.tables.table import Column
from reportgen.tasks import Task
from reportgen.tasks.task import UNLISTED_ANSWER

IF_FREE_TEXT = "if a prediction that is no class is a wrong answer, add `unlisted: wrong`"


def known_answers(place: Column, is_known: Callable[[str], bool]) -> dict[str, tuple[str, int]]:
    """Give the label and the count of each cell that is known or blank, among any number of others."""
    table, column = place
    counts, labels = table.values(column), labels_in(table, column)
    if len(counts) > MAX_SPELLINGS:
        text = table.text(column)
        short = f"length(trim({text})) <= {MAX_LABEL_LENGTH}"
        counts = dict(
            table.db.rows(f"SELECT {text}, {table.counted()} FROM {table.relation} WHERE {short} GROUP BY 1")
        )
        labels = {cell: cleaned(cell) for cell in sorted(counts)}
    known = {cell: (label, counts[cell]) for cell, label in labels.items() if not label or is_known(label)}
    if any(labels.values()) and not any(label for label, _ in known.values()):
        fix = "check that this is the column; if the model has its own names, map them under `classes`"
        raise ReportgenError("not one prediction is a class", table.at(None, column), fix)
    return known


def as_wrong_answers(dataset: Dataset) -> Dataset:
    """With two classes each becomes the wrong one. With more, they become one answer that is never true."""
    task, divisions = (
        dataset.task,
        (*dataset.repeats.values(), *(c.dataset for c in dataset.cohorts.values())),
    )
    samples = [cases for own in (dataset, *divisions) for cases in own.samples]
    parts = (part for cases in samples for part in (cases, cases.left_out) if part)
    if not any(np.any(own.predicted == UNLISTED) for part in parts for own in part.models.values()):
        return dataset
    if not task.has_positive_class:
        task = replace(task, classes=(*task.classes, UNLISTED_ANSWER))
    return _placed_in(dataset, task)


def _placed_in(dataset: Dataset, task: Task) -> Dataset:
    return replace(
        dataset,
        task=task,
        cohorts={
            name: replace(c, dataset=_placed_in(c.dataset, task)) for name, c in dataset.cohorts.items()
        },
        repeats={name: _placed_in(own, task) for name, own in dataset.repeats.items()},
        samples=tuple(_placed(cases, task) for cases in dataset.samples),
        tuning={model: _placed(cases, task) for model, cases in dataset.tuning.items()},
        reviews=tuple(replace(review, cases=_placed(review.cases, task)) for review in dataset.reviews),
    )


def _placed(cases: Cases, task: Task) -> Cases:
    wrong = (cases.truth != 1).astype(np.int64) if task.has_positive_class else len(task.listed)

    def placed(own: Predictions) -> Predictions:
        if own.scores is not None and own.scores.ndim > 1:  # no score points to it
            lowest = np.minimum(own.scores.min(1), 0)
            own = replace(own, scores=np.column_stack([own.scores, np.where(lowest < 0, lowest - 1, lowest)]))
        if own.predicted is None:
            return own
        unlisted = own.predicted == UNLISTED
        return replace(own, predicted=np.where(unlisted, wrong, own.predicted), unlisted=unlisted)

    models = {name: placed(own) for name, own in cases.models.items()}
    return replace(cases, models=models, left_out=cases.left_out and _placed(cases.left_out, task))
