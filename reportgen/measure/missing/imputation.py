"""Stand-ins for the answers that a model did not give."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from reportgen.measure.view import View
from reportgen.metrics import Metric, Needs
from reportgen.stats.arrays import Bools, Floats, Ints, totals


def wrong_answers(view: View, answered: Bools) -> Iterator[Ints]:
    """Yield ways to get every case wrong. With several classes, which is worst depends on the metric."""
    k = len(view.classes)
    yield (view.truth + 1) % k
    if k > 2 and view.predicted is not None:
        order = np.argsort(totals(view.predicted, view.design.mass * answered, k), kind="stable")
        for first, second in (order[:2], order[:-3:-1]):  # the rarest answer, then the commonest
            yield np.where(view.truth == first, second, first)


def imputed(view: View, answered: Bools, rows: Bools, answers: Ints, metric: Metric) -> View:
    """Give these answers in these rows, as confidently as the model ever answers."""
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
