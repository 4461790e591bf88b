"""Why a release loses in a group: moved scores, a loss everywhere, a gated rate, or a gain that it buys."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reportgen.config import Requirement
from reportgen.config.allowed import rules_out
from reportgen.measure.compare.differences import ModelPair
from reportgen.measure.compare.pairs import model_pair
from reportgen.measure.review.found_groups import FoundGroup, rows_of
from reportgen.measure.review.group_changes import (
    FOR_A_LOSS,
    change_in,
    change_in_all_classes,
    change_of,
    class_shift,
)
from reportgen.measure.review.misplaced import FOR_GROWTH, Misplacement
from reportgen.measure.review.recalibrated import recalibrated
from reportgen.measure.review.targets import Target, as_in_file
from reportgen.measure.subject import Subject
from reportgen.metrics import Metric, Needs, metric_named
from reportgen.metrics.decisions import ACCURACY, RECALL, SPECIFICITY
from reportgen.metrics.losses import BRIER
from reportgen.metrics.roc_auc import ROC_AUC
from reportgen.results.comparisons import Cause, Comparison
from reportgen.results.search import LOSS_AT_ANOTHER_RISK
from reportgen.stats.arrays import Bools
from reportgen.stats.normal import critical

# One-sided p-values for a group's excess. A search picks a group for its mistakes, which inflates that.
IF_LISTED, IF_FOUND = 0.025, 0.001
IF_SLID = 0.005  # a p-value, for the loss in a group whose scores are shown to have moved


@dataclass(frozen=True)
class Causes:
    subject: Subject
    baseline: Subject
    drawn: Sequence[float]

    def of(self, group: FoundGroup, change: Comparison, alpha: float) -> Cause | None:
        if change.gain_limits[1] >= 0:
            return None
        shared = self.baseline.answered[self.subject.answered]
        moves = [own for side, own in enumerate(self._moves) if group.target.among in (None, side)]
        if (group.is_misplaced and self.has_slid(group, change)) or any(
            own.has_broken(group.inside, shared, alpha) for own in moves
        ):
            return "misplaced"
        # A group that has a range of scores much to itself hides its excess, but not its Brier score.
        if any(own.has_drifted(group.inside, shared, IF_LISTED) for own in moves):
            # A fit to all cases would bend to suit it.
            brier = self._on_brier(group.inside, self._recalibrated_on(~group.inside))
            if brier and brier.gain_limits[1] < 0 and (brier.p_value or 0.0) <= FOR_A_LOSS:
                return "misplaced"
        elsewhere = self.change_in(group, ~group.inside)
        # A group that was picked for its mistakes needs more proof of losing more.
        stretch = max(critical(1 - 2 * alpha) / critical(self.subject.view.confidence), 1.0)
        if elsewhere and _is_as_large(elsewhere, change, stretch):
            return "general"
        return "mended" if any(own.has_mended(group.inside, shared, IF_LISTED) for own in moves) else None

    def has_slid(self, group: FoundGroup, change: Comparison) -> bool:
        """Say whether a group's scores are sure to have moved away from its risk, at a grave loss.

        A rare class gives too few cases to show a surplus, or a loss that is the worst of many. But all
        of the group's cases show the move, so its loss is not the luck of the search.
        """
        is_shown = change.gain_limits[1] < 0 and (change.p_value or 0.0) <= IF_SLID
        if group.target.among is None or not is_shown or change.gain > -LOSS_AT_ANOTHER_RISK:
            return False
        shared = self.baseline.answered[self.subject.answered]
        moves = (own for side, own in enumerate(self._moves) if side == group.target.among)
        return any(own.has_drifted(group.inside, shared, FOR_GROWTH) for own in moves)

    def bought_by(self, group: FoundGroup, change: Comparison, needs_proof: bool = True) -> Comparison | None:
        """Give the gain on a proper measure of a group where one rate falls.

        A model that tells risks apart better must lower some scores, and a search will find where.
        """
        view, inside = self.subject.view, group.inside
        is_rate = group.target.metric in (RECALL, SPECIFICITY)
        if not is_rate or group.is_misplaced or change.gain_limits[1] >= 0:
            return None
        # Scores of several classes are not checked for having broken, so the class must be rare there.
        is_of_one_class = not view.task.has_positive_class and group.target.among is not None
        if is_of_one_class and not class_shift(group, as_in_file(view, self.drawn)):
            return None
        # Of two classes, accuracy would reward flagging nothing.
        second = self._on(ROC_AUC if view.task.has_positive_class else ACCURACY, inside)
        gain = self._on_brier(inside, self._recalibrated) or (
            None if view.task.has_positive_class else second
        )
        if not (gain and gain.is_tested and (gain.gain_limits[0] if needs_proof else gain.gain) > 0):
            return None
        # Better calibration alone must not pay for a worse order, or for answers that leave the scores.
        overall = self.change_in(group, np.ones_like(inside))
        if any(own and own.gain_limits[1] < 0 for own in (second, overall)):
            return None
        is_barred = self.of(group, change, IF_FOUND) == "misplaced" or self._newly_misses_target(group)
        return None if is_barred else gain

    def is_worse_as_a_whole(self, inside: Bools) -> bool:
        """Say whether a group is shown to lose on a measure that no choice of cases by a score can tilt."""
        change = self._on_brier(inside, self._recalibrated_on(~inside)) or self._on(ACCURACY, inside)
        return bool(change and change.gain_limits[1] < 0 and (change.p_value or 0.0) <= FOR_A_LOSS)

    def _newly_misses_target(self, group: FoundGroup) -> bool:
        view, label = self.subject.view, group.target.among
        bars = [r for r in view.settings.bars if r.target is not None and r.is_for(self.subject.name)]
        if not view.task.has_positive_class and label is not None:
            names = view.settings.class_names
            bars = [r for r in bars if r.label is None or names.get(r.label, r.label) == view.classes[label]]

        def missed(model: Subject) -> set[Requirement]:
            inside = as_in_file(model.view, self.drawn).group(rows_of(model, self.subject, group.inside))
            levels = group.target.deciding_in(inside)
            return {
                r
                for r in bars
                if (own := levels.get(metric_named(r.metric).name)) and own.limits
                if rules_out(r, *own.limits)
            }

        return bool(bars and missed(self.subject) - missed(self.baseline))

    def _on(self, metric: Metric, inside: Bools) -> Comparison | None:
        return change_in_all_classes(inside, metric, self.subject, self.baseline, self.drawn)

    def _on_brier(self, inside: Bools, pair: ModelPair | None) -> Comparison | None:
        if pair is None:
            return None
        change = change_in(pair, inside[self.baseline.answered[self.subject.answered]], None, BRIER)
        return change.model_copy(update={"detail": change.detail.model_copy(update={"recalibrated": True})})

    def _recalibrated_on(self, rows: Bools) -> ModelPair | None:
        pair, used = (
            model_pair(self.subject, self.baseline),
            rows[self.baseline.answered[self.subject.answered]],
        )
        if not (pair.model.supplies(BRIER) and pair.baseline.supplies(BRIER)):
            return None
        new, old = (recalibrated(as_in_file(own, self.drawn), used) for own in (pair.model, pair.baseline))
        return replace(pair, model=new, baseline=old)

    @cached_property
    def _recalibrated(self) -> ModelPair | None:
        return self._recalibrated_on(self.subject.view.truth >= 0)

    def follows_from_gated(self, group: FoundGroup, column: str, value: str) -> bool:
        """Say whether a listed group's loss comes from the classes whose rates its own gates judge."""
        view = self.subject.view
        gated = {
            self._class_of(own)
            for own in view.settings.requirements
            if (own.in_each, own.group) == (column, value) and own.is_for(self.subject.name)
            if not own.advisory
        } - {None}
        if not gated or group.target.metric.needs is not Needs.DECISIONS:
            return False
        falls: dict[bool, list[Comparison]] = {True: [], False: []}
        for side in range(len(view.classes)):
            rate = SPECIFICITY if view.task.has_positive_class and side == 0 else RECALL
            change = self.change_in(replace(group, target=Target(rate, side, ())), group.inside)
            falls[side in gated] += [change] if change else []
        judged = min((own.gain for own in falls[True] if own.gain_limits[1] < 0), default=0.0)
        return judged < 0 and all(own.gain_limits[1] >= 0 and own.gain > judged / 2 for own in falls[False])

    def _class_of(self, gate: Requirement) -> int | None:
        """Give the true class whose cases alone make up the gate's rate."""
        view, metric = self.subject.view, metric_named(gate.metric)
        if view.task.has_positive_class:
            return {RECALL.name: 1, SPECIFICITY.name: 0}.get(metric.name) if gate.label is None else None
        label = view.settings.class_names.get(gate.label or "", gate.label)
        return view.classes.index(label) if metric is RECALL and label in view.classes else None

    def change_in(self, group: FoundGroup, rows: Bools) -> Comparison | None:
        """Compare other rows on the group's metric, if any of them count towards it."""
        if not (rows & group.target.rows(self.subject.view)).any():
            return None
        return change_of(replace(group, inside=rows), self.subject, self.baseline, self.drawn)

    @cached_property
    def _moves(self) -> list[Misplacement]:
        views = self.subject.view, self.baseline.view
        have_scores = all(view.scores is not None for view in views)
        have_answers = all(view.predicted is not None for view in views)
        can_tell = views[0].task.has_positive_class and (have_scores or have_answers)
        return [Misplacement.of(self.subject, self.baseline, side) for side in (0, 1) if can_tell]


def _is_as_large(elsewhere: Comparison, loss: Comparison, stretch: float) -> bool:
    """Say whether the other cases lose too, and the group is not shown to lose more."""
    least, most = elsewhere.gain_limits
    loses_half = elsewhere.gain <= loss.gain / 2
    loses = elsewhere.is_tested and (most < 0 or loses_half)
    slack = math.hypot(loss.gain_limits[1] - loss.gain, elsewhere.gain - least)
    return loses and elsewhere.gain - loss.gain <= slack * (stretch if loses_half else 1)
