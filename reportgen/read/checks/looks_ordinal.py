"""Classes that look like grades. The task is never changed for that, but the user is told of it."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from reportgen.cases import Dataset
from reportgen.config import Config
from reportgen.metrics.ordinal import distances
from reportgen.read.labels.grades import usual_order
from reportgen.read.notes import config_line, series
from reportgen.read.tables.spelling import as_number
from reportgen.stats.arrays import Floats, totals

MOST_GRADES_SUGGESTED = 12
LEAST_Z = 3.0
LOOK_LIKE_GRADES = "the classes look like grades, since most mistakes are one step off"

Matrix = Mapping[str, Mapping[str, int]]


def ordinal_hint(matrices: Sequence[Matrix], config: Config) -> str | None:
    if not (settings := ordinal_settings(matrices, config)):
        return None
    lines = series([f"`{line}`" for line in settings], "and")
    return f"{LOOK_LIKE_GRADES}. To count how far off they are, write {lines}"


def ordinal_settings(matrices: Sequence[Matrix], config: Config) -> list[str]:
    """Give the lines for an ordinal task, if the classes have an order and a model's mistakes keep to it."""
    if config.task or config.report == "nightly":
        return []
    for matrix in (each for each in matrices if 2 < len(each) <= MOST_GRADES_SUGGESTED):
        is_listed = set(matrix) <= set(config.classes.values())
        order = list(matrix) if is_listed else usual_order(list(matrix))
        if order and _errs_nearby(np.array([[matrix[t][p] for p in order] for t in order], dtype=np.float64)):
            lines = ["task: ordinal", "priority: grading"]
            if not is_listed and None in map(as_number, order):
                lines.insert(1, config_line("classes", order))
            return lines
    return []


def confusion_matrices(dataset: Dataset) -> list[Matrix]:
    """Count each model's answers by true class, in a multiclass task with few classes."""
    classes, found = dataset.task.classes, list[Matrix]()
    if dataset.task.name != "multiclass" or len(classes) > MOST_GRADES_SUGGESTED:
        return found
    for cases in dataset.samples:
        for own in cases.models.values():
            answers = own.predicted if own.predicted is not None else np.asarray(own.scores).argmax(1)
            cells = (cases.truth * len(classes) + answers)[answers >= 0]
            table = totals(cells, cases.count[answers >= 0].astype(np.float64), len(classes) ** 2)
            rows = table.astype(np.int64).reshape(len(classes), -1).tolist()
            found.append(
                {t: dict(zip(classes, row, strict=True)) for t, row in zip(classes, rows, strict=True)}
            )
    return found


def _errs_nearby(table: Floats) -> bool:
    """Say whether mistakes fall next to the truth, all along the scale, far more often than by chance."""
    steps = distances(len(table))
    wrong, confused = table * (steps > 0), np.diagonal(table + table.T, 1)
    if np.count_nonzero(confused) <= len(confused) / 2:  # one pair of similar classes makes no scale
        return False
    by_chance = table.sum(0) * (steps > 0)
    near_by_chance = (by_chance * (steps == 1)).sum(1) / np.maximum(by_chance.sum(1), 1)
    far, expected = wrong[steps > 1].sum(), wrong.sum(1) @ (1 - near_by_chance)
    spread = math.sqrt(wrong.sum(1) @ (near_by_chance * (1 - near_by_chance)))
    return bool(far < expected / 2 and expected - far > LEAST_Z * spread)
