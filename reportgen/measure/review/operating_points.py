"""A model's answers at other thresholds, and the threshold at which it flags as its rival does."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from reportgen.measure.compare.pairs import model_pair
from reportgen.measure.estimators.two_by_two import at_prior, case_cells, mass_cells, outcome_counts
from reportgen.measure.subject import Subject
from reportgen.measure.view import View, remembered
from reportgen.metrics import CountMetric, Counts, metric_named
from reportgen.metrics.decisions import PRECISION, RECALL, SPECIFICITY
from reportgen.results.passes import MatchedThreshold, OperatingPoint
from reportgen.stats.arrays import Floats
from reportgen.stats.drawing import shortest_between, thinned

CUTS = 600
CLOSE = 0.01  # rates that differ by less count as equal
ROUNDING = 1e-12


@remembered
def short_cuts(view: View) -> Floats:
    """List short thresholds along the ROC curve, the strictest first. None flags everything or nothing."""
    ranking = view.ranking
    scores = ranking.scores[thinned([ranking.tp / ranking.tp[-1], ranking.fp / ranking.fp[-1]], CUTS)]
    return np.array([shortest_between(lower, higher) for higher, lower in pairwise(scores.tolist())])


def flagging_from(view: View, cut: float) -> View:
    assert view.scores is not None
    return view.changed(predicted=(view.scores >= cut).astype(np.int64), apparent=False)


def operating_point(view: View) -> OperatingPoint:
    mass = Counts(*mass_cells(view))
    in_use = at_prior(mass, view.in_use(PRECISION).prior)
    return OperatingPoint(
        counts=outcome_counts(case_cells(view)),
        recall=RECALL(mass),
        specificity=SPECIFICITY(mass),
        flagged=in_use.flagged / in_use.n,
    )


def matched_threshold(model: Subject, rival: Subject) -> MatchedThreshold | None:
    """Where a model leads by giving up one rate for the other, make the two equal in the rate given up."""
    lead = metric_named(model.view.settings.priority[0])
    decide = model.view.predicted is not None and rival.view.predicted is not None
    if not (model.view.task.has_positive_class and isinstance(lead, CountMetric) and decide):
        return None
    pair = model_pair(model, rival)
    views = {"model": pair.model, "baseline": pair.baseline}
    side = "model" if rival.view.scores is None else "baseline"
    if views[side].scores is None or not all(view.support.all() for view in views.values()):
        return None
    own, other = operating_point(pair.model), operating_point(pair.baseline)
    is_trade = (own.recall - other.recall) * (own.specificity - other.specificity) < 0
    if not is_trade or pair.compare(lead).gain <= 0:
        return None
    flags_more, moved = own.recall > other.recall, model if side == "model" else rival
    goal, start = (other, own) if moved is model else (own, other)

    def off(point: OperatingPoint) -> float:
        return point.specificity - goal.specificity if flags_more else point.recall - goal.recall

    def match(overshoot: bool) -> tuple[MatchedThreshold, float] | None:
        """Give the match on one side of the goal, and by how much its rate misses the goal's."""
        if (cut := _matching_cut(views[side], goal, flags_more, overshoot)) is None:
            return None
        view = flagging_from(views[side], cut)
        then = replace(pair, model=view) if moved is model else replace(pair, baseline=view)
        matched = MatchedThreshold(
            moved=moved.name,
            value=moved.sign * cut + 0.0,
            equal_in="specificity" if flags_more else "recall",
            own=operating_point(then.model),
            rival=operating_point(then.baseline),
            remaining=then.compare(lead),
        )
        return matched, abs(off(matched.own if moved is model else matched.rival))

    # This side favours the model whose gain is in question.
    if (first := match(moved is model)) is None:
        return None
    if first[1] <= CLOSE or (second := match(moved is not model)) is None:
        return first[0]
    # Tied scores jump over the goal. A cut that stops well short would leave the trade in the gain.
    weight = first[1] / (first[1] + second[1])
    between = (1 - weight) * first[0].remaining.gain + weight * second[0].remaining.gain
    is_unmoved = first[1] >= abs(off(start)) - ROUNDING
    nearest = second if is_unmoved or second[1] < first[1] else first
    return nearest[0].model_copy(update={"interpolated": between})


def _matching_cut(view: View, goal: OperatingPoint, by_specificity: bool, overshoot: bool) -> float | None:
    """Of the cuts that keep the goal's rate, find the best in the other rate, which no cut dominates.

    Tied scores allow no exact match, and `overshoot` lets the rate fall to its nearest value under the goal.
    """
    scores = view.ranking.scores
    counts = Counts(*view.ranking.cells(scores[:-1]))  # the lowest score would flag every case
    held, other = (SPECIFICITY, RECALL) if by_specificity else (RECALL, SPECIFICITY)
    rate, merit = np.asarray(held(counts)), np.asarray(other(counts))
    floor = goal.specificity if by_specificity else goal.recall
    if overshoot:
        under = rate[rate <= floor + ROUNDING]
        floor = under.max() if len(under) else np.inf
    kept = np.flatnonzero(rate >= floor - ROUNDING)
    if not len(kept):
        return None
    best = kept[merit[kept] >= merit[kept].max() - ROUNDING]
    level = best[rate[best].argmax()]
    return shortest_between(float(scores[level + 1]), float(scores[level]))
