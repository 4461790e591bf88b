"""Stand-ins for the answers that a model did not give."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from reportgen.measure.view import View
from reportgen.metrics import Better, Metric, Needs, Proportion, ScoreMetric
from reportgen.metrics.decisions import KAPPA
from reportgen.metrics.losses import BRIER
from reportgen.metrics.ordinal import DistanceMetric
from reportgen.metrics.risks import SCALED_BRIER
from reportgen.stats.arrays import Bools, Floats, Ints, dot, totals
from reportgen.tasks import Task

BOUNDED_LOSSES = BRIER.name, SCALED_BRIER.name  # a wrong answer given with certainty leaves them finite


def wrong_answers(view: View, answered: Bools, counted: Bools, metric: Metric) -> Iterator[Ints]:
    """Yield ways to get every case wrong. With several classes, which is worst depends on the metric."""
    k, mass = len(view.classes), view.design.mass * counted
    if metric.needs_order:
        yield _worst_grades(view, mass, answered, metric)
        return
    yield (view.truth + 1) % k
    if k > 2 and view.predicted is not None:
        given = np.argsort(totals(view.predicted, view.design.mass * answered, k), kind="stable")
        true = np.argsort(totals(view.truth, mass, k), kind="stable")
        # The rarest answer, the commonest, and the commonest true class, which has the fewest negatives.
        for first, second in (given[:2], given[:-3:-1], true[:-3:-1]):
            yield np.where(view.truth == first, second, first)


def reaches_worst(metric: Metric, task: Task) -> bool:
    """Say whether no mistakes give a worse value than the least favourable of `wrong_answers`."""
    if metric.better not in (Better.HIGHER, Better.LOWER):  # opposite mistakes cancel
        return False
    if metric.needs is Needs.PROBABILITIES:
        return metric.name in BOUNDED_LOSSES
    if metric.needs is Needs.SCORES:
        return isinstance(metric, ScoreMetric) and (metric.mean_of_cases or metric.pools_by_rank_sums)
    is_rate = isinstance(metric, Proportion) and metric.margins in (("positives",), ("negatives",), ("n",))
    return task.has_positive_class or metric.needs_order or is_rate or metric is KAPPA


def farthest_grades(grades: Ints, k: int) -> Ints:
    return np.where(2 * grades < k - 1, k - 1, 0)


def _worst_grades(view: View, mass: Floats, answered: Bools, metric: Metric) -> Ints:
    """The farthest grade is worst for a mean. A kappa also moves with the penalty that chance would get.

    It is 1 less a ratio of two sums over the cases, so Dinkelbach's iteration finds its least value.
    """
    k = len(view.classes)
    choice = farthest_grades(np.arange(k), k)
    if view.predicted is None or not (isinstance(metric, DistanceMetric) and metric.corrects_for_chance):
        return choice[view.truth]
    penalties, ratio = metric.penalties(k), -1.0
    by_chance = totals(view.truth, mass, k) @ penalties / (mass.sum() or 1)
    while True:
        answers = np.where(answered, view.predicted, choice[view.truth])
        expected = dot(mass, by_chance[answers])
        if not expected or (now := dot(mass, penalties[view.truth, answers]) / expected) <= ratio:
            return choice[view.truth]
        ratio, choice = now, np.where(penalties > 0, penalties - now * by_chance, -np.inf).argmax(1)


def imputed(view: View, answered: Bools, rows: Bools, answers: Ints, metric: Metric) -> View:
    """Give these answers in these rows, as confidently as the metric allows."""
    if not rows.any():
        return view
    if metric.needs is Needs.DECISIONS:
        predicted = None if view.predicted is None else np.where(rows, answers, view.predicted)
        return replace(view, predicted=predicted, ranked_like=None)
    if view.scores is None:
        return view
    scores = view.scores.copy()
    scores[rows] = _surest(view.scores[answered], answers[rows], view.truth[rows], metric)
    return replace(view, scores=scores, ranked_like=None)


def _surest(seen: Floats, answers: Ints, truth: Ints, metric: Metric) -> Floats:
    if metric.needs is Needs.SCORES:
        low, high = np.nextafter(seen.min(initial=0), -np.inf), np.nextafter(seen.max(initial=0), np.inf)
    elif metric.name in BOUNDED_LOSSES:
        low, high = 0.0, 1.0
    else:  # short of certainty, which would let one failed test make the log loss infinite
        inside = seen[(seen > 0) & (seen < 1)]
        low, high = inside.min(initial=0.01), inside.max(initial=0.99)
    if seen.ndim == 1:
        return np.asarray(np.where(answers == 1, high, low))
    classes = np.arange(seen.shape[1])
    if metric.needs is Needs.SCORES:  # a mistake is ranked wrongly for every class
        return np.asarray(np.where((classes == truth[:, None]) == (answers == truth)[:, None], high, low))
    low = min(low, 0.01 / len(classes))
    return np.where(classes == answers[:, None], 1 - low * (len(classes) - 1), low)
