"""One metric's difference between two models, on the same cases or on different ones."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from reportgen.measure import reasons
from reportgen.measure.estimators import confusion_matrix, own_prices, scores, two_by_two, unseen
from reportgen.measure.estimators.estimates import estimate, influence_function, noise_bias
from reportgen.measure.estimators.influence import InfluenceFunction, obstacle
from reportgen.measure.multilabel.counts import is_pooled
from reportgen.measure.view import View
from reportgen.metrics import (
    CountMetric,
    Metric,
    Needs,
    Proportion,
    ScoreMetric,
    ScoreShare,
    list_length,
    metric_named,
    unaveraged,
)
from reportgen.results.comparisons import Comparison, ComparisonDetail, PairedTable
from reportgen.stats.arrays import Floats, totals
from reportgen.stats.dirichlet import central, draw_cells
from reportgen.stats.gradient import STEP
from reportgen.stats.normal import Limits, clipped, critical, has_spread, spanning, two_sided_p
from reportgen.stats.paired import mcnemar_exact_p, mcnemar_p, tango
from reportgen.stats.proportions import fisher_p, newcombe
from reportgen.stats.ranking import unsteadiness

FEW_CHANGES = 25
FEWEST_TO_COMPARE_RANKINGS = 30
# With fewer, the interval can be too narrow, but not by enough to explain such a p-value.
OVERWHELMING, FEWEST_TO_OVERWHELM = 0.0001, 10


@dataclass(frozen=True)
class Inference:
    limits: Limits | None = None
    p_value: float | None = None
    detail: dict[str, Any] = field(default_factory=dict)  # fields of ComparisonDetail


@dataclass(frozen=True)
class ModelPair:
    """When paired, both views hold the same rows."""

    model_name: str
    baseline_name: str
    model: View
    baseline: View
    paired: bool
    only_threshold: bool = False  # they are one model at two thresholds

    def compare(self, metric: Metric) -> Comparison:
        metric = self.model.task.equivalent(metric)
        return self._compare(self.model.in_use(metric), self.baseline.in_use(metric), metric)

    def compare_as_given(self, metric: Metric) -> Comparison:
        """Compare at the views' own prevalence, whatever the config states."""
        return self._compare(self.model, self.baseline, metric)

    def _compare(self, model: View, baseline: View, metric: Metric) -> Comparison:
        if reason := self.incomparable(model, baseline, metric):
            return self._comparison(metric, None, Inference(detail={"undefined": reason}))
        new, old = estimate(model, metric), estimate(baseline, metric)
        assert new.detail
        assert old.detail
        difference, size = new.point - old.point, min(new.detail.size, old.detail.size)
        is_blind = self.only_threshold or (
            metric.needs is Needs.SCORES and self._ranks_alike(model, baseline)
        )
        is_same = is_blind and metric.needs is not Needs.DECISIONS and not difference
        if is_same:  # the same scores, or ranks, would differ by nothing on any other cases too
            found = Inference((0.0, 0.0), 1.0)
        elif model.prices_each_case(metric):
            found = self._by_own_prices(model, baseline, metric)
        elif not isinstance(metric, CountMetric) or not (model.design.simple and baseline.design.simple):
            found = self._by_influence(model, baseline, metric)
        elif _has_fixed_denominator(model, metric):
            found = self._paired_shares(metric) if self.paired else self._separate_shares(metric)
        elif model.task.has_positive_class or (not self.paired and _can_draw(model)):
            found = self._by_draws(model, baseline, metric, difference)
        else:
            found = self._by_influence(model, baseline, metric)
        units = min(_units(model, metric), _units(baseline, metric))
        clustered = model.design.cluster is not None or baseline.design.cluster is not None
        if_gated: dict[str, float] = {}
        if not is_same and (share := _unsteadiness(model, baseline, metric)):
            widened = self._by_influence(model, baseline, metric, share)
            if _is_gated(model, metric):
                found = widened
            elif widened.limits and model.settings.report == "release":
                can_judge = min(size, units) >= self._fewest_to_rank(widened)
                if_gated = {"low_if_gated": widened.limits[0] if can_judge else -1.0}
        fewest = self._fewest_to_rank(found)
        general = {
            "size": size,
            "units": units if clustered else None,
            "too_few": metric.needs is Needs.SCORES and min(size, units) < fewest and not is_same,
            "apparent": new.detail.apparent or old.detail.apparent,
            "baseline_value": old.point,
        }
        low, high = two_by_two.attainable(model, metric)
        limits = found.limits and clipped(found.limits, (low - high, high - low))
        return self._comparison(
            metric, difference, Inference(limits, found.p_value, found.detail | if_gated | general)
        )

    def _ranks_alike(self, model: View, baseline: View) -> bool:
        """Say whether one model only rescales the other's scores, as recalibration does."""
        new, old = (own.whole or own for own in (model, baseline))
        if not (self.paired and new.task.has_positive_class) or new.scores is None or old.scores is None:
            return False
        is_telling = len(new.ranking.scores) >= FEWEST_TO_COMPARE_RANKINGS
        is_copy = np.array_equal(new.ranking.scores, old.ranking.scores)  # likelier a file given twice
        return is_telling and not is_copy and np.array_equal(new.ranking.slot, old.ranking.slot)

    def _fewest_to_rank(self, found: Inference) -> int:
        is_plain = self.paired and found.p_value is not None and found.p_value <= OVERWHELMING
        return FEWEST_TO_OVERWHELM if is_plain else FEWEST_TO_COMPARE_RANKINGS

    def se_of_sum(self, new: Floats, old: Floats) -> float:
        """Return the standard error of a sum, from the model's influences and the baseline's."""
        if self.paired:
            return math.sqrt(self.model.design.variance(new + old))
        return math.sqrt(self.model.design.variance(new) + self.baseline.design.variance(old))

    def freedom(
        self, metric: Metric, new: InfluenceFunction, old: InfluenceFunction, sign: int = -1
    ) -> float:
        """Return the degrees of freedom of a difference, or with a sign of 1, of a sum."""
        model, baseline = self.model.design, self.baseline.design
        if metric.needs is Needs.DECISIONS:  # its unseen units allow for uneven clusters
            return min(model.freedom(new.units), baseline.freedom(old.units))
        if self.paired:
            return model.freedom(min(new.units, old.units), new.influence + sign * old.influence)
        return min(model.freedom(new.units, new.influence), baseline.freedom(old.units, old.influence))

    def incomparable(self, model: View, baseline: View, metric: Metric) -> str | None:
        if self.paired and not model.n:
            return "no case is answered by both models"
        new, old = estimate(model, metric), estimate(baseline, metric)
        if new.undefined and new.undefined == old.undefined:
            return new.undefined
        for name, own in ((self.model_name, new), (self.baseline_name, old)):
            if own.value is None:
                return f"for {name}, {own.undefined or reasons.INFINITE}"
        if (length := list_length(metric)) and model.n != baseline.n and not self.paired:
            return f"the top {length:,} is a different share of each set of cases"
        if metric.priced_by == "risk" and model.costs.risk != baseline.costs.risk:
            return "the models' thresholds put different prices on a false alarm"
        if (
            not model.task.has_positive_class
            and not metric.pools_classes
            and not (model.task.has_label_sets and is_pooled(model, metric))
            and ((model.support > 0) != (baseline.support > 0)).any()
        ):
            return "the two sets of cases hold different classes"
        return None

    def _comparison(self, metric: Metric, difference: float | None, found: Inference) -> Comparison:
        low = high = None
        if found.limits and difference is not None:
            low, high = spanning(found.limits, (difference, difference))
        return Comparison(
            model=self.model_name,
            baseline=self.baseline_name,
            metric=metric.name,
            difference=difference,
            low=low,
            high=high,
            p_value=found.p_value,
            detail=ComparisonDetail(**found.detail),
        )

    @cached_property
    def _joint_cells(self) -> Floats:
        """The cases of a binary task by the model's cell, then the baseline's. Half of these can occur."""
        codes = 4 * two_by_two.cell_of_row(self.model) + two_by_two.cell_of_row(self.baseline)
        return totals(codes, self.model.design.count, 16).reshape(4, 4)

    @cached_property
    def _joint_draws(self) -> tuple[Floats, Floats]:
        possible = [(new, old) for new in range(4) for old in range(4) if new % 2 == old % 2]
        drawn = draw_cells(np.array([self._joint_cells[cell] for cell in possible]))
        model, baseline = np.zeros((2, 4, drawn.shape[1]))
        for (new, old), draws in zip(possible, drawn, strict=True):
            model[new] += draws
            baseline[old] += draws
        return model, baseline

    def _paired_table(self, metric: CountMetric) -> list[float]:
        if isinstance(metric, Proportion) and metric.credit:
            new, old = (
                ~metric.credit(view.truth, np.asarray(view.predicted)) for view in (self.model, self.baseline)
            )
            return [float(total) for total in totals(2 * new + old, self.model.design.count, 4)]
        counted, among = metric.fraction(two_by_two.EACH_CELL, self.model.costs)
        sides = (counted, among - counted)
        return [float(new @ self._joint_cells @ old) for new in sides for old in sides]

    def _paired_shares(self, metric: CountMetric) -> Inference:
        both, gained, lost, neither = map(int, self._paired_table(metric))
        size = both + gained + lost + neither
        detail = {
            "method": "tango",
            "test": "mcnemar",
            "se": math.sqrt(max(gained + lost - (gained - lost) ** 2 / size, 0)) / size,
            "table": PairedTable(both=both, only_model=gained, only_baseline=lost, neither=neither),
            "exact_p": mcnemar_exact_p(gained, lost) if gained + lost < FEW_CHANGES else None,
        }
        limits = tango(gained, lost, size, critical(self.model.confidence))
        return Inference(limits, mcnemar_p(gained, lost), detail)

    def _separate_shares(self, metric: CountMetric) -> Inference:
        new, old = estimate(self.model, metric).detail, estimate(self.baseline, metric).detail
        assert new
        assert old
        counts = (new.hits or 0, new.size, old.hits or 0, old.size)
        detail = {"method": "newcombe", "test": "fisher", "se": math.hypot(new.se or 0, old.se or 0)}
        return Inference(newcombe(*counts, critical(self.model.confidence)), fisher_p(*counts), detail)

    def _by_draws(self, model: View, baseline: View, metric: CountMetric, difference: float) -> Inference:
        if self.paired:
            new, old = self._joint_draws
            drawn = two_by_two.evaluate(model, metric, new) - two_by_two.evaluate(baseline, metric, old)
        else:
            draws = two_by_two.draws if model.task.has_positive_class else confusion_matrix.draws
            drawn = draws(model, metric, 0) - draws(baseline, metric, 1)
        detail = {"method": "jeffreys", "se": float(drawn.std())}
        return Inference(central(drawn, difference, model.confidence), None, detail)

    def _by_own_prices(self, model: View, baseline: View, metric: Metric) -> Inference:
        for view in (model, baseline):
            if because := obstacle(view, influence_function(view, metric)):
                return Inference(detail={"undefined": because})
        limits, se = own_prices.difference(model, baseline, self.paired)
        return Inference(limits, None, {"method": "gamma-mover", "se": se})

    def _by_influence(self, model: View, baseline: View, metric: Metric, widening: float = 0.0) -> Inference:
        new, old = influence_function(model, metric), influence_function(baseline, metric)
        if because := obstacle(model, new) or obstacle(baseline, old):
            return Inference(detail={"undefined": because})
        difference, se = new.value - old.value, self.se_of_sum(new.influence, -old.influence)
        # Noise may have raised either distance, or put both on one side, where their errors seem to cancel.
        new_bias, old_bias = (noise_bias(view, metric) for view in (model, baseline))
        if isinstance(metric, ScoreMetric) and metric.noise_bias:
            se = max(se, new_bias / metric.noise_bias, old_bias / metric.noise_bias)
        steps = self._unseen_steps(model, baseline, metric, max(new.one_answer, old.one_answer), se)
        base = unaveraged(metric)
        if isinstance(base, ScoreMetric) and base.denominator:
            steps = (max(*steps, *(scores.one_unit(view, base) for view in (model, baseline))),) * 2
        elif widening:
            step = max(1 / view.design.effective_units(view.positive) for view in (model, baseline)) / 2
            steps = (max(widening * step, *steps),) * 2
        below, above = (math.hypot(se, critical(model.confidence) * step) for step in steps)
        if not has_spread(difference, max(below, above)):
            return Inference(detail={"undefined": reasons.NO_SPREAD})
        freedom = self.freedom(metric, new, old)
        method, test = (
            "influence+unseen" if any(steps) and metric.needs is Needs.SCORES else "influence",
            "wald",
        )
        own_test = metric.test if isinstance(metric, ScoreMetric) else None
        if math.isfinite(freedom):
            method = "robust+unseen" if any(steps) else "robust"
        elif own_test and model.task.has_positive_class and not widening:
            method = test = own_test
        z, towards_zero = critical(model.confidence, freedom), below if difference > 0 else above
        beyond_noise = max(difference - new_bias, -difference - old_bias, 0)
        return Inference(
            (difference - z * below - new_bias, difference + z * above + old_bias),
            two_sided_p(beyond_noise / (towards_zero or max(below, above)), freedom),
            {"method": method, "test": test, "se": se},
        )

    def _unseen_steps(
        self, model: View, baseline: View, metric: Metric, one_answer: float, se: float
    ) -> tuple[float, float]:
        """Return how far one more changed unit could lower the difference, and raise it.

        When few answers differ, the variance seen is too small, and zero when none do. Adding z² changed
        units gives the width that a score interval would have.
        """
        is_simple = model.design.simple and baseline.design.simple
        if isinstance(metric, CountMetric) and not (
            is_simple or metric.needs_order or model.task.has_label_sets
        ):
            return self._changed_unit(model, baseline, metric)
        if metric.needs is Needs.DECISIONS or isinstance(metric, ScoreShare):
            return one_answer, one_answer
        if metric.needs is Needs.SCORES and not model.task.has_label_sets:
            excess = max(unseen.variance_share(view) for view in (model, baseline))
            return (se * math.sqrt(excess) / critical(model.confidence),) * 2
        return 0.0, 0.0

    def _changed_unit(self, model: View, baseline: View, metric: CountMetric) -> tuple[float, float]:
        """Return how far one changed cluster or weighted case could lower the difference, and raise it."""
        whole = self._one_unit(model, baseline, metric, np.ones(len(model.classes)))
        if not self.paired or model.design.cluster is None:
            return whole
        together = unseen.changed_together(model, model.wrong != baseline.wrong)
        down, up = self._one_unit(model, baseline, metric, together)
        kept, gain = _kept_against_a_pass(model, metric), metric.gain(1.0, 0.0)
        return max(down, kept * whole[0] * (gain <= 0)), max(up, kept * whole[1] * (gain >= 0))

    def _one_unit(
        self, model: View, baseline: View, metric: CountMetric, share: Floats
    ) -> tuple[float, float]:
        """Return the steps that this share of a unit makes. There is a share for each true class."""
        if not model.task.has_positive_class:
            step = max(_one_multiclass_unit(view, metric, share) for view in (model, baseline))
            return step, step
        slopes = np.array([two_by_two.flagging_slopes(view, metric) for view in (model, baseline)])
        if self.paired:
            masses = unseen.by_change(model, baseline)[None]
        else:
            # Cells run TP, FP, FN, TN. Clearing one of the model's cases acts like flagging a baseline's.
            masses = np.array(
                [
                    two_by_two.unit_masses(model)[[[3, 1], [2, 0]],],
                    two_by_two.unit_masses(baseline)[[[1, 3], [0, 2]],],
                ]
            )
        steps = (slopes * share)[:, :, None] * masses * np.array([-1, 1])
        return float(-steps.min()), float(steps.max())


def _is_gated(view: View, metric: Metric) -> bool:
    drops = (r for r in view.settings.requirements if r.max_drop is not None)
    return metric in (metric_named(r.metric) for r in drops if r.in_each or view.whole_support is None)


def _kept_against_a_pass(view: View, metric: Metric) -> float:
    """Return the share of a whole cluster's step that stays on the side of a loss.

    Scattered changes do not rule out a rare cluster that breaks, which a pass must survive. A paper's margin
    allows for one such cluster, in place of z².
    """
    if view.settings.report == "appendix":
        return _is_gated(view, metric) / max(critical(view.confidence), 1)
    return float(view.settings.report == "release" or _is_gated(view, metric))


def _unsteadiness(model: View, baseline: View, metric: Metric) -> float:
    """Say, from 0 to 1, whether so few cases are misranked that a gate would pass too often.

    A gate's interval then allows for one more positive that falls half-way down the ranking.
    """
    if not (metric.needs is Needs.SCORES and model.task.has_positive_class):
        return 0.0
    misranked = (view.smallest_class * (1 - estimate(view, metric).point) for view in (model, baseline))
    return unsteadiness(min(misranked), model.design.simple and baseline.design.simple)


def _can_draw(view: View) -> bool:
    return not view.task.has_label_sets and confusion_matrix.can_draw(view)


def _one_multiclass_unit(view: View, metric: CountMetric, share: Floats) -> float:
    """Return the most that the metric moves when one unit of a class turns from right to wrong."""
    masses, whole = unseen.by_class(view) * share, confusion_matrix.mass_cells(view)
    metric, steps = metric.macro_of or metric, [0.0]
    # An average feels the unit that is most of its class, and a metric of the whole table the heaviest.
    for index in {int(masses.argmax()), int((masses / np.maximum(view.class_mass, 1e-300)).argmax())}:
        own = np.arange(len(masses)) == index
        others = (view.support > 0) & ~own
        alarms = others / max(others.sum(), 1)
        change = np.array([-1.0 * own, alarms, own, -alarms]) * masses[index]
        steps.append(
            abs(float(np.imag(confusion_matrix.evaluate(view, metric, whole + STEP * 1j * change))) / STEP)
        )
    return max(steps)


def _units(view: View, metric: Metric) -> int:
    """Count the independent units among the cases that limit a metric."""
    basis = estimate(view, metric).detail
    assert basis
    if view.design.cluster is None:
        return basis.size
    return basis.units or min(basis.size, view.fewest_units)


def _has_fixed_denominator(view: View, metric: CountMetric) -> bool:
    """Say whether it is a share of cases that are chosen by their truth, and so the same for every model."""
    if not view.task.has_positive_class:
        return metric.is_share_of_cases
    by_truth = set(metric.margins) <= {"positives", "negatives", "n"}
    return isinstance(metric, Proportion) and by_truth and view.prior is None
