"""Columns that follow from a model's output, though neither their names nor their values' names say so.

Mistakes always gather in such a column, so a search of it would find only what is known.
"""

import re

import numpy as np

from reportgen.measure.review.columns import Column
from reportgen.measure.view import View
from reportgen.stats.arrays import Floats, Ints, dot, totals

BAND_NAME = re.compile(r"risk|score|band|tier|grade|level|categ|rating", re.IGNORECASE)
MISMATCHED = 0.05
LEAST_ODDS_RATIO = 2.0
NEARLY_THE_SCORE = 0.9  # a rank correlation
NEARLY_THE_ANSWER = 0.1  # of the distance by which chance would put cases outside their answer's range
OUT_OF_PLACE = 0.25  # of the ranking
FEWEST_MISSING = 20  # cases that could make a group


def is_band(column: Column, view: View) -> bool:
    """Say whether the column's values were made by cutting the score.

    A site can have scores of its own too, but a gap then lies between them and the next site's.
    """
    if view.scores is None or not column.source.labels:
        return False
    scores = view.scores if view.scores.ndim == 1 else view.scores.max(1)
    low, high = np.full(column.axis.size + 1, np.inf), np.full(column.axis.size + 1, -np.inf)
    np.minimum.at(low, column.axis.codes, scores)
    np.maximum.at(high, column.axis.codes, scores)
    order = np.lexsort((high, low))[: np.isfinite(low).sum()]
    if len(order) < 2 or (high[order[:-1]] > low[order[1:]]).any():
        return False
    if BAND_NAME.search(column.name):
        return True
    groups = [np.flatnonzero(column.axis.codes == code) for code in order]
    tenth, ninetieth = np.array([np.quantile(scores[rows], [0.1, 0.9]) for rows in groups]).T
    widths, step = ninetieth - tenth, np.diff(np.unique(scores)).min(initial=np.ptp(scores))
    abuts = (tenth[1:] - ninetieth[:-1] - step < np.maximum(widths[1:], widths[:-1]) / 2).any()
    # A source whose scores are stuck at one end abuts the rest too, but its cases are like the others.
    is_stuck = len(groups) == 2 and _odds(groups[1], view) < LEAST_ODDS_RATIO * _odds(groups[0], view)
    return bool(abuts and not (is_stuck and view.task.has_positive_class))


def tracks_the_score(column: Column, view: View) -> bool:
    """Say whether a number ranks the cases nearly as the score does. Its ranges restate the threshold.

    A range whose scores are out of place may be a fault, and so may the cases that lack the number.
    """
    if view.task.has_label_sets or column.source.kind != "number" or column.is_time:
        return False
    codes, count = column.codes, view.design.count
    known = codes < column.axis.size
    if count[~known].sum() >= FEWEST_MISSING:
        return False
    codes, count = codes[known], count[known]
    if view.predicted is not None and not view.task.has_positive_class:
        return _is_cut_into(view.predicted[known], codes, count)
    if view.scores is None or view.scores.ndim > 1:
        return False
    own, scores = _centred_ranks(codes, count), _centred_ranks(view.scores[known], count)
    together = dot(count * own, scores)
    if together**2 <= NEARLY_THE_SCORE**2 * dot(count * own, own) * dot(count * scores, scores):
        return False
    apart = totals(codes, count * (scores - np.sign(together) * own))
    return bool((np.abs(apart) <= OUT_OF_PLACE * totals(codes, count)).all())


def _is_cut_into(answers: Ints, codes: Ints, count: Floats) -> bool:
    """Say whether each of several answers keeps nearly to its own range of the number."""
    own, answers = _centred_ranks(codes, count) + 0.5, np.unique(answers, return_inverse=True)[1]
    shares = totals(answers, count) / count.sum()
    order = np.argsort(totals(answers, count * own) / shares)
    high = shares[order].cumsum()[np.argsort(order)]
    low = high - shares
    outside = count * np.abs(own - own.clip(low[answers], high[answers]))
    by_chance = count.sum() * dot(shares, low**2 + (1 - high) ** 2) / 2
    is_in_place = (totals(codes, outside) <= OUT_OF_PLACE * totals(codes, count)).all()
    return bool(is_in_place and outside.sum() < NEARLY_THE_ANSWER * by_chance)


def _centred_ranks(values: Floats | Ints, count: Floats) -> Floats:
    place = np.unique(values, return_inverse=True)[1]
    shares = totals(place, count) / count.sum()
    return np.asarray((shares.cumsum() - shares / 2 - 0.5)[place])


def _odds(rows: Ints, view: View) -> float:
    sizes = totals(view.truth[rows], view.design.count[rows], 2) + 0.5
    return float(sizes[1] / sizes[0])


def marks_an_outcome(column: Column, view: View) -> bool:
    """Say whether one value, or the lack of one, parts the mistakes or the flags from the rest."""
    if view.predicted is None:
        return False
    codes, count = column.codes, view.design.count
    sizes = totals(codes, count)
    for marked in (view.wrong, view.predicted == 1):
        both = totals(codes, count * marked)
        differing = sizes + both.sum() - 2 * both
        fewer = min(both.sum(), view.n - both.sum())
        if np.minimum(differing, view.n - differing).min() < MISMATCHED * fewer:
            return True
    return False
