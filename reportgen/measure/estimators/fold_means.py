"""Metrics of a ranking, averaged over the folds of a cross-validation.

Each fold has its own fitted model, so its scores are ranked only against each other.
"""

import math
from dataclasses import dataclass

import numpy as np

from reportgen.measure.view import View, remembered
from reportgen.metrics import Needs, PointMetric, ScoreMetric
from reportgen.stats.arrays import Bools, Floats, Ints, totals
from reportgen.stats.groups import rows_by_code
from reportgen.stats.scored import Scored, Statistic


@dataclass(frozen=True)
class Part:
    """A fold that holds both classes."""

    rows: Ints
    cases: Scored
    lone: Ints  # the rows of a class that is there as a single case or cluster, if there is one


@remembered
def _cases_by_fold(view: View) -> Floats:
    """Count each fold's negatives and positives, in an array of shape (folds, 2)."""
    assert view.fold is not None
    size = 2 * (int(view.fold.max(initial=0)) + 1)
    return totals(2 * view.fold + view.truth, view.design.count, size).reshape(-1, 2)


def averaged_folds(view: View, metric: ScoreMetric) -> int:
    """Count the folds that a binary metric is averaged over; 0 means that it is taken on pooled scores."""
    if (
        view.fold is None
        or metric.needs is not Needs.SCORES
        or isinstance(metric, PointMetric)
        or not view.task.has_positive_class
        or not view.support.all()
    ):
        return 0
    cases = _cases_by_fold(view)
    usable = cases[cases.all(1)]
    # As in leave-one-out: an average would leave out most of each class.
    if (2 * usable.sum(0) < view.support).all():
        return 0
    folds = np.count_nonzero(cases.any(1))
    if usable[:, 1].sum() < metric.fewest_positives_per_fold * folds:
        return 0
    return len(usable)


@remembered
def parts(view: View) -> list[Part]:
    assert view.fold is not None
    found, whole = [], view.scored
    for rows, cases in zip(rows_by_code(view.fold), _cases_by_fold(view), strict=True):
        if cases.all():
            positive = view.positive[rows]
            sides = (rows[positive], rows[~positive])
            lone = next((side for side in sides if _is_one_unit(view, side)), rows[:0])
            own = Scored(whole.truth[rows], whole.scores[rows], whole.mass[rows], whole.counted)
            found.append(Part(rows, own, lone))
    return found


def has_lone_unit(view: View, metric: ScoreMetric) -> bool:
    return bool(averaged_folds(view, metric)) and any(len(part.lone) for part in parts(view))


def _is_one_unit(view: View, rows: Ints) -> bool:
    if view.design.cluster is None:
        return bool(view.design.count[rows].sum() < 2)
    return bool(np.ptp(view.design.cluster[rows]) == 0)


def mean(view: View, metric: ScoreMetric) -> Statistic:
    folds, values, influence = parts(view), [], np.zeros(len(view.truth))
    for part in folds:
        value, influence[part.rows], _ = metric.statistic(part.cases)
        values.append(value)
    average = math.fsum(values) / len(values)
    # A lone unit shows no variance within its fold, so the fold's distance from the others stands for it.
    stretch = math.sqrt(len(values) / max(len(values) - 1, 1))
    for part, value in zip(folds, values, strict=True):
        if len(part.lone):
            influence[part.lone] += stretch * (value - average) / view.mass[part.lone].sum()
    return Statistic(average, influence / len(values))


def in_usable_folds(view: View) -> Bools:
    assert view.fold is not None
    return np.asarray(_cases_by_fold(view).min(1)[view.fold] > 0)


def effective_share(view: View) -> Floats:
    """Return the share of each side's information that is used. Folds count equally, even if uneven."""
    cases = _cases_by_fold(view)
    usable = cases[cases.all(1)]
    return np.asarray(len(usable) ** 2 / (1 / usable).sum(0) / view.support)
