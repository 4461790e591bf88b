"""Areas averaged over the folds of a cross-validation.

Each fold has its own fitted model, so its scores are ranked only against each other.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from reportgen.measure.view import View, remembered
from reportgen.metrics import Metric
from reportgen.metrics.scores import AVERAGE_PRECISION
from reportgen.stats.arrays import Bools, Floats, Ints, totals
from reportgen.stats.groups import rows_by_code
from reportgen.stats.ranking import Ranking

# On fewer positives a fold's average precision is far too high, and no average over folds mends that.
FEWEST_POSITIVES_FOR_PRECISION = 10


@dataclass(frozen=True)
class Part:
    """A fold that holds both classes."""

    rows: Ints
    ranking: Ranking
    lone: Ints  # the rows of a class that is there as a single case or cluster, if there is one


@remembered
def _cases_by_fold(view: View) -> Floats:
    """Shape (folds, 2): negatives, then positives."""
    assert view.fold is not None
    size = 2 * (int(view.fold.max(initial=0)) + 1)
    return totals(2 * view.fold + view.truth, view.design.count, size).reshape(-1, 2)


def averaged_folds(view: View, metric: Metric) -> int:
    """How many folds a binary area is averaged over; 0 if it is taken on the pooled scores."""
    if view.fold is None or not view.support.all():
        return 0
    cases = _cases_by_fold(view)
    usable = cases[cases.all(1)]
    # As in leave-one-out: an average would leave out most of each class.
    if (2 * usable.sum(0) < view.support).all():
        return 0
    folds = np.count_nonzero(cases.any(1))
    if metric is AVERAGE_PRECISION and usable[:, 1].sum() < FEWEST_POSITIVES_FOR_PRECISION * folds:
        return 0
    return len(usable)


@remembered
def parts(view: View) -> list[Part]:
    assert view.fold is not None
    assert view.scores is not None
    found = []
    for rows, cases in zip(rows_by_code(view.fold), _cases_by_fold(view), strict=True):
        if cases.all():
            positive = view.positive[rows]
            sides = (rows[positive], rows[~positive])
            lone = next((side for side in sides if _is_one_unit(view, side)), rows[:0])
            found.append(Part(rows, Ranking.of(view.scores[rows], positive, view.mass[rows]), lone))
    return found


def has_lone_unit(view: View, metric: Metric) -> bool:
    return bool(averaged_folds(view, metric)) and any(len(part.lone) for part in parts(view))


def _is_one_unit(view: View, rows: Ints) -> bool:
    if view.design.cluster is None:
        return bool(view.design.count[rows].sum() < 2)
    return bool(np.ptp(view.design.cluster[rows]) == 0)


def mean_area(view: View, area_of: Callable[[Ranking], tuple[float, Floats]]) -> tuple[float, Floats]:
    """The mean over the folds, and each row's influence on it."""
    folds, areas, influence = parts(view), [], np.zeros(len(view.truth))
    for part in folds:
        area, influence[part.rows] = area_of(part.ranking)
        areas.append(area)
    mean = math.fsum(areas) / len(areas)
    # A lone unit shows no variance within its fold, so the fold's distance from the others stands for it.
    stretch = math.sqrt(len(areas) / max(len(areas) - 1, 1))
    for part, area in zip(folds, areas, strict=True):
        if len(part.lone):
            influence[part.lone] += stretch * (area - mean) / view.mass[part.lone].sum()
    return mean, influence / len(areas)


def in_usable_folds(view: View) -> Bools:
    assert view.fold is not None
    return np.asarray(_cases_by_fold(view).min(1)[view.fold] > 0)


def effective_share(view: View) -> Floats:
    """Of the negatives and the positives. Folds count equally, so uneven ones are worth fewer cases."""
    cases = _cases_by_fold(view)
    usable = cases[cases.all(1)]
    return np.asarray(len(usable) ** 2 / (1 / usable).sum(0) / view.support)
