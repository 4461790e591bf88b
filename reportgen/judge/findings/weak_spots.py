"""A group or class in which a model is weak, set against the baseline on the same cases."""

import math
from dataclasses import dataclass, replace
from typing import Literal

from reportgen.judge.differences import excludes_zero, lack_each_others_cases, shows_difference, worst_loss
from reportgen.judge.losses import accepted_on, changes_in, is_borrowed, is_tolerated, pair_of, traded_in
from reportgen.metrics import Better, metric_named
from reportgen.results.comparisons import Comparison
from reportgen.results.document import Results
from reportgen.results.estimate import Estimate
from reportgen.results.models import ModelResult
from reportgen.results.search import NOTABLE_GAP, SIZEABLE_LOSS


@dataclass(frozen=True)
class WeakSpot:
    metric: str
    own: Estimate
    baseline: Estimate
    sound: float  # the value that the model falls short of: its own elsewhere, or the rule's bar
    label: str | None = None
    change: Comparison | None = None  # from the baseline, where it was measured
    confidence: float = 0.95
    accepted_on: str | None = None  # the metric on which a gate allows a loss there
    traded_for: Comparison | None = None  # the gain there in a deciding metric, which weighs this one
    needs_proof: bool = False  # it is a group that is not shown to miss a target, so only a shown loss holds
    lacks_cases: bool = False  # one of the two has no answer for some case that the other has
    is_within_margin: bool = False  # what allows the loss is a gate on all cases
    is_picked: bool = False  # a search chose the group, and `slices` does not list it
    is_borrowed: bool = False  # the loss is another group's, or everybody's

    @property
    def points(self) -> tuple[float, float]:
        """Give the model's value and the baseline's, on the cases that they share where that is known."""
        change = self.change if self.lacks_cases else None
        if change and change.difference is not None and (before := change.detail.baseline_value) is not None:
            return round(before + change.difference, 14), before
        return self.own.point, self.baseline.point

    @property
    def is_comparable(self) -> bool:
        return not self.lacks_cases or self.change is not None

    @property
    def holds_release(self) -> bool:
        return self.reading == "worse" or (self.reading == "unsettled" and not self.needs_proof)

    @property
    def reading(
        self,
    ) -> Literal["improved", "shared", "accepted", "traded", "borrowed", "unsettled", "worse"]:
        """Say whether the model brought the weakness. It is shared if the baseline has most of it too."""
        gain, (now, before) = metric_named(self.metric).gain, self.points
        own, other = self.own.limits, self.baseline.limits
        if self.change:
            is_shown = shows_difference(self.change, self.confidence)
        else:
            is_shown = bool(own and other and (own[0] > other[1] or other[0] > own[1]))
        loss = gain(now, before)
        if loss > 0 and self.accepted_on:
            return "accepted"
        if loss > 0 and self.is_borrowed:
            return "borrowed"
        if loss > 0 and self.traded_for:
            return "traded"
        if is_shown and not -NOTABLE_GAP < loss <= 0:  # nearly equal models show the least difference
            return "worse" if loss > 0 else "improved"
        if loss <= 0:
            return "shared"
        if not (own and other) or self._differs_before_correction:
            return "unsettled"
        is_near = own[0] <= before <= own[1] and loss <= gain(before, self.sound)
        return "shared" if is_near and all(gain(limit, self.sound) > 0 for limit in other) else "unsettled"

    @property
    def loss(self) -> float:
        return float(metric_named(self.metric).gain(*self.points))

    @property
    def is_much_worse(self) -> bool:
        return self.reading == "worse" and self.loss >= SIZEABLE_LOSS

    @property
    def is_new_fall(self) -> bool:
        """Say whether a sizeable loss holds the release, and is more than a wobble in an old weakness.

        It need not be shown: with few clusters, even a collapse may not be.
        """
        (now, before), own = self.points, self.own.limits
        is_apart = self.reading == "worse" or now == 0 or bool(own and not own[0] <= before <= own[1])
        return self.holds_release and self.loss >= SIZEABLE_LOSS and is_apart

    @property
    def is_large_trade(self) -> bool:
        is_shown = self.change is not None and shows_difference(self.change, self.confidence)
        return self.reading == "traded" and is_shown and self.loss >= SIZEABLE_LOSS

    @property
    def is_lost_to_correction(self) -> bool:
        """Say whether an open loss has an interval that leaves out zero, so "not ruled out" is too weak."""
        return bool(self.open_loss) and self._differs_before_correction

    @property
    def _differs_before_correction(self) -> bool:
        """With a few changed cases, the interval can leave out zero where the exact test shows nothing."""
        if not (self.change and excludes_zero(self.change)):
            return False
        return (self.change.detail.exact_p or 0.0) < 1 - self.confidence

    @property
    def open_loss(self) -> float:
        """Give the largest loss not ruled out, if it is sizeable and the estimate is worse; else 0."""
        metric = metric_named(self.metric)
        loss = metric.gain(*self.points)
        is_open = loss > 0 and self.reading in ("shared", "unsettled") and metric.better is not Better.NEARER
        if (
            self.is_picked
            and self.needs_proof
            and loss < SIZEABLE_LOSS
            and not self._differs_before_correction
        ):
            return (
                0.0  # it was picked for this model's mistakes, so the baseline is apt to look a little better
            )
        largest = worst_loss(self.change) if is_open and self.change else 0.0
        return largest if SIZEABLE_LOSS <= largest < math.inf else 0.0

    @property
    def is_risk(self) -> bool:
        """A wide interval is not enough: the estimate must be sizeable, or the interval leave out zero."""
        is_sizeable = round(self.loss, 9) >= SIZEABLE_LOSS
        return bool(self.open_loss) and (is_sizeable or self._differs_before_correction)

    @property
    def may_lose_all(self) -> bool:
        """Say whether that is more than the baseline's figure has to lose, and so no size to quote."""
        metric = metric_named(self.metric)
        return all(metric.gain(bound, self.points[1]) < self.open_loss for bound in metric.bounds)


def baseline_of(results: Results, model: str | None) -> ModelResult | None:
    name = results.detail.settings.baseline
    return None if name == model else results.model_named(name)


def weak_spot(
    results: Results, model: str | None, column: str | None, value: str, metric: str, sound: float
) -> WeakSpot | None:
    """Look up a group of a column, or with no column a class, if the baseline has a value there."""
    baseline = baseline_of(results, model)
    own = _estimate(results.model_named(model), column, value, metric)
    other = baseline and _estimate(baseline, column, value, metric)
    if not (baseline and own and other):
        return None
    place = model, column, value
    change, accepted = changes_in(results, place).get(metric), accepted_on(results, place, metric)
    if not (column or baseline.classes) and (pair := pair_of(results, model)):
        change = next((c for c in pair.comparisons if c.metric == metric and c.is_tested), None)
    is_within = bool(change and accepted != metric and is_tolerated(results, change))
    accepted = metric if is_within else accepted
    label = None if column or not baseline.classes else value
    gain = traded_in(results, place, metric)
    confidence = results.detail.settings.confidence
    spot = WeakSpot(
        metric, own, other, sound, label, change, confidence, accepted, gain, is_within_margin=is_within
    )
    spot = replace(spot, is_borrowed=bool(change and is_borrowed(results, change)))
    is_on_all = metric_named(metric).counts_unanswered
    return replace(spot, lacks_cases=not is_on_all and lack_each_others_cases(results, model, baseline.name))


def _estimate(model: ModelResult, column: str | None, value: str, metric: str) -> Estimate | None:
    if column:
        found = next(
            (part.metrics for part in model.slices if (part.column, part.value) == (column, value)), {}
        )
    elif model.classes:
        found = model.classes[value].metrics if value in model.classes else {}
    else:  # of two classes, the metric is already about one
        found = model.metrics
    return found[metric] if metric in found and not found[metric].undefined else None
