"""The kinds of mistake that a search looks for, given what the config says matters."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.measure.estimators.estimates import estimate, estimates_in_use
from reportgen.measure.estimators.proportions import share
from reportgen.measure.review.confounding import coarse_levels
from reportgen.measure.subject import Subject
from reportgen.measure.view import View
from reportgen.metrics import Form, Metric, Needs, Proportion, metric_named
from reportgen.metrics.decisions import ACCURACY, RECALL, SPECIFICITY
from reportgen.metrics.ordinal import WITHIN_ONE
from reportgen.metrics.roc_auc import ROC_AUC
from reportgen.results.estimate import Estimate, Estimates
from reportgen.stats.arrays import Bools
from reportgen.stats.design import Design
from reportgen.stats.search.errors import FEWEST_CASES, ErrorTest, Gap
from reportgen.stats.search.losses import LossTest
from reportgen.stats.search.ranks import RankTest
from reportgen.stats.search.scan import Test

PLAIN_GAP = 0.05
DECIDING_GAP = Gap(PLAIN_GAP, ratio=3, points_with_ratio=0.01)
LESSER_GAP = Gap(0.2)  # for mistakes that only the priority's later metrics count
LESSER_WEIGHT = 0.2
MOST_CLASSES = 20
# The true class whose mistakes lower a proportion, by what it is a share of.
SIDE = {"positives": 1, "cleared": 1, "negatives": 0, "flagged": 0}


@dataclass(frozen=True)
class Target:
    metric: Metric  # in which a group is compared with the rest
    among: int | None  # the true class whose cases are compared; None for all
    deciding: tuple[Metric, ...]  # the lead and required metrics that these mistakes lower
    weight: float = 1.0  # its share of the chance of a false finding, relative to the others'

    @property
    def ranks_one_class(self) -> bool:
        """Whether a group's cases of one class are ranked against all the cases of the other."""
        return self.metric is ROC_AUC and self.among is not None

    def with_rivals(self, view: View, rows: Bools) -> Bools:
        return rows | ~self.rows(view) if self.ranks_one_class else rows

    def rows(self, view: View) -> Bools:
        return np.asarray(view.truth >= 0 if self.among is None else view.truth == self.among)

    def is_right(self, view: View) -> Bools:
        assert view.predicted is not None
        credit = self.metric.credit if isinstance(self.metric, Proportion) else None
        return (credit or np.equal)(view.truth, view.predicted)

    def test(self, view: View, kept: Bools) -> Test | None:
        """Set up the test on some of the rows, unless they hold nothing to find."""
        rows = np.flatnonzero(kept & self.rows(view))
        design, truth = view.design.subset(rows), view.truth[rows]
        if design.n < 2 * FEWEST_CASES:
            return None
        if self.metric is ROC_AUC:
            levels = coarse_levels(view)[rows]
            return RankTest(rows, truth == 1, levels, design, PLAIN_GAP) if np.ptp(truth) else None
        wrong = ~self.is_right(view)[rows]
        gap = DECIDING_GAP if self.deciding else LESSER_GAP
        return ErrorTest(rows, truth, wrong, design, gap) if wrong.any() and not wrong.all() else None

    def loss_test(self, view: View, before: NDArray[Any], kept: Bools) -> Test | None:
        """Set up the test against a baseline, given its `outputs` on the same rows."""
        rows = np.flatnonzero(kept & self.rows(view))
        design, truth = view.design.subset(rows), view.truth[rows]
        new, old = self.outputs(view)[rows], before[rows]
        if design.n < 2 * FEWEST_CASES or np.array_equal(new, old):
            return None
        if self.metric is not ROC_AUC:
            return LossTest(rows, truth, 1.0 * old - new, [truth >= 0], design, PLAIN_GAP / 2)
        if not np.ptp(truth):
            return None
        new, old = (RankTest(rows, truth == 1, own, design, PLAIN_GAP).losses for own in (new, old))
        return LossTest(rows, truth, new - old, [truth == 1, truth == 0], design, PLAIN_GAP / 2)

    def outputs(self, view: View) -> NDArray[Any]:
        return coarse_levels(view) if self.metric is ROC_AUC else self.is_right(view)

    def estimate(self, view: View, rows: Bools, drawn: Sequence[float]) -> Estimate:
        view = as_in_file(view, drawn) if self.metric.is_share_of_cases else view
        among = rows & self.rows(view)
        if self.metric is ROC_AUC or view.predicted is None or not among.any():
            return estimate(view.group(self.with_rivals(view, among)), self.metric)
        return share(view, self.is_right(view), among)

    def deciding_in(self, group: View) -> Estimates:
        if self.among is None or group.task.has_positive_class:
            return estimates_in_use(group, self.deciding)
        of_class = [metric for metric in self.deciding if group.task.form_of(metric) is Form.MACRO]
        whole = [metric for metric in self.deciding if metric not in of_class]
        return estimates_in_use(group.against_rest(self.among), of_class) | estimates_in_use(group, whole)


def as_in_file(view: View, drawn: Sequence[float]) -> View:
    """Weight a sample back to the file's mix of classes, given the share of each that was drawn."""
    if len(set(drawn)) < 2:
        return view
    design = view.design
    weight = design.mass / design.count / np.array(drawn)[view.truth]
    return replace(view, design=Design.of(design.count, weight, design.cluster))


def targets(subject: Subject) -> list[Target]:
    view, settings = subject.view, subject.view.settings
    names = dict.fromkeys([settings.priority[0], *(required.metric for required in settings.bars)])
    deciding = [metric for metric in map(metric_named, names) if not metric.counts_unanswered]
    deciding = deciding or [ACCURACY]
    if not view.task.has_positive_class:
        return targets_by_class(view, tuple(deciding))
    of_answers = [metric for metric in deciding if metric.needs is Needs.DECISIONS]
    of_scores = tuple(metric for metric in deciding if metric not in of_answers)
    found = []
    if view.scores is not None and (of_scores or view.predicted is None):
        found.append(Target(ROC_AUC, None, of_scores or (ROC_AUC,)))
    if not (_has_chosen_answers(subject) or (of_answers and view.predicted is not None)):
        return found
    for side, rate in ((1, RECALL), (0, SPECIFICITY)):
        lowered = tuple(metric for metric in of_answers if counts_mistakes_of(side, metric))
        if lowered or any(counts_mistakes_of(side, metric_named(name)) for name in settings.priority):
            found.append(Target(rate, side, lowered, 1.0 if lowered else LESSER_WEIGHT))
    if ACCURACY in of_answers:
        found.append(Target(ACCURACY, None, tuple(of_answers)))
    return found


def _has_chosen_answers(subject: Subject) -> bool:
    is_default = subject.threshold is not None and subject.threshold.source == "default"
    return subject.view.predicted is not None and not is_default


def unguarded_targets(subject: Subject, baseline: Subject) -> list[Target]:
    """Give a target for each of two classes whose mistakes no lead or required metric counts."""
    views = subject.view, baseline.view
    if not subject.view.task.has_positive_class or any(view.scores is None for view in views):
        return []
    guarded = {own.among for own in targets(subject) if own.deciding} - {None}
    has_answers = all(view.predicted is not None for view in views)
    are_in_use = has_answers and (guarded or all(map(_has_chosen_answers, (subject, baseline))))
    rates = ((1, RECALL), (0, SPECIFICITY))
    return [Target(rate if are_in_use else ROC_AUC, side, ()) for side, rate in rates if side not in guarded]


def counts_mistakes_of(side: int, metric: Metric) -> bool:
    if metric.needs is not Needs.DECISIONS or metric.counts_unanswered:
        return False
    return not isinstance(metric, Proportion) or SIDE.get(metric.margins[0], side) == side


def targets_by_class(view: View, deciding: tuple[Metric, ...]) -> list[Target]:
    """Search all the classes together, and the largest one by one."""
    whole = Target(ACCURACY, None, deciding)
    largest = np.argsort(-view.support, kind="stable")[:MOST_CLASSES].tolist()
    large = [index for index in largest if view.support[index] >= 2 * FEWEST_CASES]
    # A group of a grader's may have no more mistakes than the rest, but further ones.
    far = [replace(whole, metric=WITHIN_ONE)] if any(metric.needs_order for metric in deciding) else []
    return [
        *far,
        whole,
        *(replace(whole, metric=RECALL, among=index, weight=1 / len(large)) for index in large),
    ]
