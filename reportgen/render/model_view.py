"""One model's results and the statements about them, arranged for the templates."""

import re
from functools import cached_property

from reportgen.judge.findings.scores import worst_calibrated_first
from reportgen.judge.model_facts import ModelFacts
from reportgen.judge.statements import (
    accuracy,
    averages,
    calibration,
    grades,
    labels,
    methods,
    mistakes,
    net_benefit,
    priorities,
    subgroups,
)
from reportgen.judge.statements.heterogeneity import (
    AcrossGroups,
    SubgroupLosses,
    across_groups,
    subgroup_losses,
)
from reportgen.judge.statements.other_priorities import under_other_priority
from reportgen.judge.statements.subgroups import prevalence_gaps
from reportgen.metrics import Averaged, Form, Metric, Needs, metric_named
from reportgen.render.icon_array import IconArray
from reportgen.render.numbers import as_given, count, in_column
from reportgen.render.wording import capitalised
from reportgen.results.comparisons import Pair
from reportgen.results.document import Results
from reportgen.results.estimate import Estimate
from reportgen.results.judgements import JudgedRequirement, Outcome, binding, worst
from reportgen.results.models import ModelResult, SliceResult
from reportgen.results.provenance import INDETERMINATE, NO_TRUTH, Flow

TALL_BAR = 30
RARE = 0.05
# By task, the metrics that a paper is expected to state.
CUSTOMARY = {
    "binary": ("recall", "specificity", "precision", "npv"),
    "multiclass": ("accuracy",),
    "ordinal": ("quadratic_kappa", "linear_kappa", "within_one", "accuracy"),
    "multilabel": ("f1", "micro_f1", "exact_match", "hamming_loss"),
}


class ModelView(ModelFacts):
    under_priority = property(priorities.under_priority)
    under_other_priority = under_other_priority
    class_balance = property(accuracy.class_balance)
    why_not_accuracy = property(accuracy.why_not_accuracy)
    which_average = property(labels.which_average)
    whole_sets = property(labels.whole_sets)
    class_averages = property(averages.class_averages)
    commonest_confusions = property(mistakes.commonest_confusions)
    weakest_class = mistakes.weakest_class
    unseen_mistakes = mistakes.unseen_mistakes
    threshold_changes = mistakes.threshold_changes
    calibration_verdict = property(calibration.calibration_verdict)
    class_calibration_verdict = property(calibration.class_calibration_verdict)
    calibration_remedy = calibration.calibration_remedy
    is_flat = calibration.is_flat
    slope_falls = staticmethod(calibration.falls)
    calibration_faults = property(calibration.calibration_faults)
    benefit_verdict = property(net_benefit.benefit_verdict)
    benefit_in_use = property(net_benefit.benefit_in_use)
    calibration_in_use = property(calibration.calibration_in_use)
    subgroup_verdict = property(subgroups.subgroup_verdict)
    rests_on_few = staticmethod(subgroups.rests_on_few)
    is_tested_by_distance = staticmethod(subgroups.is_tested_by_distance)
    how_far = property(grades.how_far)
    lean = grades.lean
    telling_grades = property(grades.telling_grades)
    areas_over_folds = property(methods.areas_over_folds)

    def __init__(self, result: ModelResult, index: int, results: Results) -> None:
        super().__init__(result, results)
        self.index = index

    @cached_property
    def requirements(self) -> list[JudgedRequirement]:
        return [requirement for requirement in self._results.requirements if requirement.model == self.name]

    def limits_on(self, metric: str) -> list[JudgedRequirement]:
        """Return the requirements on this metric's overall value."""
        return [r for r in self.requirements if r.metric == metric and r.is_overall]

    @property
    def off_on_average(self) -> list[calibration.OffOnAverage]:
        return calibration.off_on_average([self], self._results)

    @cached_property
    def across_groups(self) -> AcrossGroups:
        return across_groups(self._results, self.name, None)

    @cached_property
    def interaction(self) -> AcrossGroups:
        """Say how its difference from the baseline varies over the groups."""
        return across_groups(self._results, self.name, self._results.detail.settings.baseline)

    @cached_property
    def subgroup_losses(self) -> SubgroupLosses | None:
        return subgroup_losses(self._results, self.interaction)

    @property
    def shortfalls(self) -> list[tuple[str, SliceResult]]:
        return subgroups.shortfalls(self, self._results.detail.settings.confidence)

    @property
    def heading(self) -> str:
        """Give the name as a figure's legend or box has it."""
        return capitalised(self.name) if self._results.detail.settings.report == "appendix" else self.name

    @property
    def prevalence_gaps(self) -> list[tuple[str, SliceResult]]:
        return prevalence_gaps(self, self._results.detail.settings.confidence)

    @property
    def tables_every_threshold(self) -> bool:
        """The curve has a point for each distinct score, of which the last divides nothing."""
        return bool(self.detail.curve and len(self.detail.thresholds) >= len(self.detail.curve.tp) - 1)

    def tabled_threshold(self, value: float) -> str:
        return in_column(value, [row.threshold for row in self.detail.thresholds if not row.reported])

    @property
    def against_baseline(self) -> Pair:
        names = (self.name, self._results.detail.settings.baseline)
        return next(pair for pair in self._results.detail.pairs if (pair.model, pair.baseline) == names)

    @property
    def verdict(self) -> Outcome | None:
        return worst(requirement.outcome for requirement in binding(self.requirements))

    @property
    def decides(self) -> bool:
        return self.detail.decided_by is not None

    @property
    def shows_calibration(self) -> bool:
        """An appendix reports only what its authors claim; other reports also tell what the scores allow."""
        settings = self._results.detail.settings
        is_optional = settings.report != "appendix" and not (
            settings.aggregated_by or self.detail.scores_are_answers
        )
        return self.detail.calibration is not None and (self.gives_risks or is_optional)

    @property
    def benefit_decimals(self) -> int:
        """Net benefit cannot exceed the prevalence, so a rare outcome needs another digit."""
        return 4 if min(self.prevalence, self.detail.shares[self.task.classes[1]]) < RARE else 3

    @property
    def worst_calibrated_first(self) -> list[str]:
        return worst_calibrated_first(self.result)

    @property
    def repeated_cases(self) -> int | None:
        """Return the number of cases, where each is predicted several times."""
        return None if "cluster" in self._results.detail.settings.columns else self.detail.clusters

    @cached_property
    def stated_metrics(self) -> list[str]:
        """List the metrics for a paragraph of results: the priority's, the required and the customary."""
        required = [r.metric for r in self._results.requirements if r.is_overall]
        extra = [*([] if self.answers_are_incidental else CUSTOMARY[self.task.name]), "roc_auc"]
        is_calibrated = self.gives_risks and "calibration" not in (self._results.detail.settings.omit or ())
        extra += ["calibration_slope", "calibration_intercept"] * is_calibrated
        known = [name for name in extra if name in self.metrics and not self.metrics[name].undefined]
        return list(dict.fromkeys([*self.priority.metrics, *required, *known]))

    @property
    def states_decisions(self) -> bool:
        return any(metric_named(name).needs is Needs.DECISIONS for name in self.stated_metrics)

    @property
    def projected_metrics(self) -> list[str]:
        """List the stated metrics that differ at the stated prevalence."""
        moving = [name for name in self.stated_metrics if metric_named(name).follows_prevalence]
        defined = [name for name in moving if self.result.at_prevalence and not self.shown(name).undefined]
        return [name for name in defined if name != "calibration_intercept" or name in self.priority.metrics]

    @property
    def counts_on_log_scale(self) -> bool:
        """Beside a tall bar, the mistakes, which are the few, could not otherwise be seen."""
        histogram = self.detail.split_histogram
        return bool(
            self.threshold and histogram and max(*histogram.positives, *histogram.negatives) > TALL_BAR
        )

    @property
    def has_empty_cell(self) -> bool:
        tables = (self.counts, *(cutoff.counts for cutoff in self.result.cutoffs.values()))
        return any(0 in dict(counts).values() for counts in tables if counts is not None)

    def icon_array(self, size: int) -> IconArray:
        assert self.rates
        return IconArray.of(self.rates, size)

    def scaled_to(self, size: int) -> str | None:
        return None if size == self.n else "up" if size > self.n else "down"

    def worked_formula(self, metric: Metric) -> str | None:
        """Return the formula with this model's counts in it, where that gives the value."""
        if (
            self.counts is None
            or self.detail.weighted
            or self._results.repeated
            or (metric.priced_by and self.detail.amounts)
            or ("TP" not in metric.formula and "TN" not in metric.formula)
        ):
            return None
        costs = self._results.detail.settings.costs or {}
        prices = {"RISK": self.detail.risk, "MISS_COST": costs.get("false_negative")}
        prices["ALARM_COST"] = costs.get("false_positive")
        terms = {name.upper(): count(n) for name, n in self.counts}
        terms |= {
            name: as_given(float(f"{price:.4g}")) for name, price in prices.items() if price is not None
        }
        return re.sub(r"[A-Z_]{2,}", lambda term: terms.get(term[0], term[0]), metric.formula)

    @property
    def mistakes(self) -> int:
        if self.detail.label_sets:
            return self.detail.label_sets.wrong or 0
        return sum(confusion.n for confusion in self.confusions)

    @cached_property
    def class_metric(self) -> str:
        """Return the first priority metric that each class has a value of."""
        known = next(iter(self.result.classes.values())).metrics
        metrics = map(metric_named, self.priority.metrics)
        return next(
            (
                name
                for name in (own.base.name if isinstance(own, Averaged) else own.name for own in metrics)
                if self.task.form_of(metric_named(name)) is Form.MACRO
                if name in known
                and any(c.metrics[name].value is not None for c in self.result.classes.values())
            ),
            "roc_auc" if not self.decides else "f1" if self.task.has_label_sets else "recall",
        )

    @property
    def class_metrics(self) -> list[str]:
        usual = ["recall", "precision", "f1"] if self.decides else ["roc_auc", "average_precision"]
        return list(dict.fromkeys([self.class_metric, *usual]))[:3]

    @cached_property
    def true_classes(self) -> set[str]:
        return {label for label, n in self.detail.support.items() if n}

    @property
    def top_k(self) -> dict[int, Estimate]:
        """Leave out the top 3 where there is a top 5."""
        return {
            k: estimate for k, estimate in self.detail.top_k.items() if k != 3 or 5 not in self.detail.top_k
        }

    def most_confused(self, most: int) -> list[str]:
        """Return every class if there is room, or else those in the commonest confusions."""
        if len(self.task.listed) <= most:
            return list(self.task.classes)
        confused = dict.fromkeys(label for pair in self.confusions for label in (pair.truth, pair.answer))
        chosen = set(list(confused)[:most])
        return [label for label in self.task.classes if label in chosen]

    @property
    def flow(self) -> Flow:
        return next(flow for flow in self._results.detail.provenance.flows if self.name in flow.models)

    @property
    def leaves_out_cases(self) -> bool:
        flows = self._results.detail.provenance.flows
        return any(self.name in flow.models and self.n < flow.read for flow in flows)

    @property
    def has_indeterminate_truth(self) -> bool:
        return any(exclusion.reason == INDETERMINATE for exclusion in self.flow.excluded)

    @property
    def has_missing_truth(self) -> bool:
        return any(exclusion.reason == NO_TRUTH for exclusion in self.flow.excluded)

    @property
    def abstained(self) -> int:
        return self.unanswered - self.unscored

    @property
    def unscored(self) -> int:
        return self.detail.abstentions.unscored if self.detail.abstentions else 0

    @property
    def unanswered(self) -> int:
        return sum(self.detail.abstentions.by_class.values()) if self.detail.abstentions else 0

    def in_subgroup(self, column: str, value: str, metric: str) -> Estimate | None:
        """Give a subgroup's estimate, at the stated prevalence if there is one."""
        part = next((own for own in self.result.slices if (own.column, own.value) == (column, value)), None)
        return part.detail.at_prevalence.get(metric, part.metrics.get(metric)) if part else None

    @property
    def absent(self) -> int:
        """Count the abstentions that are missing results. The others are indeterminate."""
        return self.detail.abstentions.absent if self.detail.abstentions else 0

    @property
    def indeterminate(self) -> int:
        return self.unanswered - self.absent
