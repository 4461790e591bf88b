"""How a found group differs from the baseline, and from the rest in its risk."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from reportgen.measure.compare.differences import ModelPair
from reportgen.measure.compare.pairs import model_pair
from reportgen.measure.review.columns import Column
from reportgen.measure.review.found_groups import (
    FoundGroup,
    rows_of,
)
from reportgen.measure.review.targets import PLAIN_GAP, Target, as_in_file
from reportgen.measure.subject import Subject
from reportgen.measure.view import View
from reportgen.metrics import Form, Metric, unaveraged, weighs_both_mistakes
from reportgen.metrics.decisions import F1, RECALL, SPECIFICITY
from reportgen.results.comparisons import Comparison
from reportgen.results.estimate import Estimate
from reportgen.results.families import corrected
from reportgen.results.search import (
    RiskShift,
    Suspect,
)
from reportgen.stats.arrays import Bools, totals
from reportgen.stats.search.scan import ENDS

LEAST_SHIFT = math.log(1.25)  # in the odds of being positive
SHIFT_Z = 2.0
FOR_A_LOSS = 0.0001  # likewise, for the paired difference in a group that was found by its lost cases


def change_of(found: FoundGroup, subject: Subject, baseline: Subject, drawn: Sequence[float]) -> Comparison:
    pair, target = model_pair(subject, baseline), found.target
    if target.metric.is_share_of_cases or weighs_both_mistakes(target.metric):
        pair = replace(pair, model=as_in_file(pair.model, drawn), baseline=as_in_file(pair.baseline, drawn))
    inside = target.with_rivals(subject.view, found.inside)[baseline.answered[subject.answered]]
    return change_in(
        pair, inside, None if pair.model.task.has_positive_class else target.among, target.metric
    )


def change_in(pair: ModelPair, inside: Bools, label: int | None, metric: Metric) -> Comparison:
    """Compare a model with the baseline in a group that was found, on one class or on all."""
    own, other = (view if label is None else view.against_rest(label) for view in (pair.model, pair.baseline))
    return replace(pair, model=own.group(inside), baseline=other.group(inside)).compare_as_given(metric)


def change_in_all_classes(
    inside: Bools, metric: Metric, subject: Subject, baseline: Subject, drawn: Sequence[float]
) -> Comparison | None:
    """Compare a group's cases of every class, if both models give what the metric needs."""
    pair = model_pair(subject, baseline)
    if not (pair.model.supplies(metric) and pair.baseline.supplies(metric)):
        return None
    pair = replace(pair, model=as_in_file(pair.model, drawn), baseline=as_in_file(pair.baseline, drawn))
    return change_in(pair, inside[baseline.answered[subject.answered]], None, metric)


def is_loss(change: Comparison | None) -> bool:
    if change is None or change.p_value is None:
        return False
    return change.p_value <= FOR_A_LOSS and change.gain <= -PLAIN_GAP


def balances_of(
    found: FoundGroup, subject: Subject, baseline: Subject, drawn: Sequence[float]
) -> list[Comparison]:
    """Compare a group that is weak in one rate on the deciding metrics that weigh both, or else on F1."""
    task, target = subject.view.task, found.target
    wholes = [own for own in map(unaveraged, target.deciding) if weighs_both_mistakes(own)]
    return [
        change_of(replace(found, target=replace(target, metric=own)), subject, baseline, drawn)
        for own in wholes or ([F1] if subject.view.settings.report == "release" else [])
        if target.metric in (RECALL, SPECIFICITY)
        if task.has_positive_class or task.form_of(own) is Form.MACRO
    ]


def of_other(found: FoundGroup, subject: Subject, other: Subject, drawn: Sequence[float]) -> Estimate | None:
    own = found.target.estimate(other.view, rows_of(other, subject, found.inside), drawn)
    return None if own.undefined else own


def groups_tried(columns: Sequence[Column]) -> int:
    """Count, roughly, the groups of one column or two that a search chooses among."""
    sizes = [own.axis.size if own.axis.is_named else 2 * len(ENDS) for own in columns]
    return sum(sizes) + sum(one * other for one, other in combinations(sizes, 2))


def _as_best_of(change: Comparison, tried: int, confidence: float) -> Comparison:
    """Apply Bonferroni's correction to a loss. The groups overlap, so `FOR_A_LOSS` is always enough."""
    tests, p = min(tried, round((1 - confidence) / FOR_A_LOSS)), change.p_to_correct(confidence)
    if p is None or change.gain >= 0 or tests <= (change.detail.tests or 0):
        return change
    detail = change.detail.model_copy(update={"holm_p": min(p * tests, 1.0), "tests": tests})
    return change.model_copy(update={"detail": detail})


def with_changes_corrected(suspects: list[Suspect], confidence: float, tried: int) -> list[Suspect]:
    """Correct the differences in one model's weak groups as one family, and the losses for the search.

    A group that is picked for the model's mistakes tends to show a loss against an equal baseline.
    That does not account for one whose scores are shown to have left its risk.
    """
    family = corrected([own.group.change for own in suspects if own.group.change], "parts", confidence)
    picks = (1 if own.is_misplaced else tried for own in suspects if own.group.change)
    changes = (_as_best_of(*own, confidence) for own in zip(family, picks, strict=True))
    return [
        replace(own, group=own.group.model_copy(update={"change": own.group.change and next(changes)}))
        for own in suspects
    ]


def other_risk(
    found: FoundGroup,
    subject: Subject,
    baseline: Subject | None,
    change: Comparison | None,
    drawn: Sequence[float],
) -> RiskShift | None:
    """Give the difference in risk that may explain a group. A release's lost class is set against the rest.

    Its scores are not checked for having left that risk, so its F1 there must not be shown to fall.
    """
    view, target = as_in_file(subject.view, drawn), found.target
    if view.task.has_positive_class or target.among is None:
        return _risk_shift(view, target, found.inside)
    if not (baseline and view.settings.report == "release" and is_loss(change)):
        return None
    balance = change_of(replace(found, target=replace(target, metric=F1)), subject, baseline, drawn)
    return None if balance.gain_limits[1] < 0 else class_shift(found, view)


def class_shift(found: FoundGroup, view: View) -> RiskShift | None:
    """Tell a group where the lost one of several classes is rarer than elsewhere."""
    assert found.target.among is not None
    return _risk_shift(view.against_rest(found.target.among), replace(found.target, among=1), found.inside)


def _risk_shift(view: View, target: Target, inside: Bools) -> RiskShift | None:
    """Tell a group where the class that is missed is rarer, and the other class is answered no worse.

    One threshold does that to any model that rightly gives the group a different risk.
    """
    if target.among is None or view.predicted is None:
        return None
    cells, weak, other = 2 * inside + view.truth, target.among, 1 - target.among
    sizes, masses, wrong = (
        totals(cells, amounts, 4).reshape(2, 2)
        for amounts in (view.design.count, view.mass, view.mass * view.wrong)
    )
    smoothed = masses + masses.sum() / sizes.sum() / 2
    outside_odds, inside_odds = np.log(smoothed[:, weak] / smoothed[:, other])
    least = max(LEAST_SHIFT, SHIFT_Z * math.sqrt((1 / (sizes + 0.5)).sum()))
    outside_rate, inside_rate = wrong[:, other] / smoothed[:, other]
    if outside_odds - inside_odds < least or (inside_rate - outside_rate) * sizes[1, other] > 1:
        return None
    outside_share, inside_share = (masses[:, 1] / masses.sum(1)).tolist()
    return RiskShift(inside=inside_share, outside=outside_share)
