"""One model's results, with the small sums that its sentences need."""

import re
from dataclasses import dataclass
from functools import cached_property

from reportgen.metrics import Counts, Metric, Multiclass, Needs, metric_named
from reportgen.render.icon_array import IconArray
from reportgen.render.numbers import as_given, count
from reportgen.results.analyses import Cells, NoSkillBaseline
from reportgen.results.assumptions import answers_are_incidental
from reportgen.results.document import Results
from reportgen.results.estimate import Estimate
from reportgen.results.judgements import Finding, JudgedRequirement, Outcome, worst
from reportgen.results.models import ModelResult, SliceResult
from reportgen.results.provenance import INDETERMINATE, Flow

EVEN_WITHIN = 1.5
TALL_BAR = 30
NOT_FOR_TASK = Estimate.missing("it applies to two classes only")


@dataclass(frozen=True)
class Confusion:
    truth: str
    answer: str
    n: int


def as_counts(cells: Cells) -> Counts:
    return Counts(tp=cells.tp, fp=cells.fp, fn=cells.fn, tn=cells.tn)


class ModelView:
    def __init__(self, result: ModelResult, index: int, results: Results) -> None:
        self.result, self.index, self._results = result, index, results
        self.name, self.n, self.detail = result.name, result.n, result.detail
        self.threshold, self.counts, self.metrics = result.threshold, result.counts, result.metrics

    def shown(self, metric: str) -> Estimate:
        """At the stated prevalence, if there is one."""
        return self.result.in_use.get(metric, NOT_FOR_TASK)

    def guess(self, metric: str) -> NoSkillBaseline | None:
        return (self.detail.constant_at_prevalence or self.detail.constant).get(metric)

    def finding(self, code: str) -> Finding | None:
        return next((f for f in self._results.findings if (f.code, f.model) == (code, self.name)), None)

    @cached_property
    def requirements(self) -> list[JudgedRequirement]:
        return [requirement for requirement in self._results.requirements if requirement.model == self.name]

    def limits_on(self, metric: str) -> list[JudgedRequirement]:
        """The requirements on this metric's overall value."""
        return [r for r in self.requirements if r.metric == metric and is_overall(r)]

    @property
    def verdict(self) -> Outcome | None:
        return worst(requirement.outcome for requirement in self.requirements)

    @property
    def decides(self) -> bool:
        return self.detail.decided_by is not None

    @cached_property
    def answers_are_incidental(self) -> bool:
        required = (requirement.metric for requirement in self._results.requirements)
        return answers_are_incidental(self.result, [self._results.priority.metrics[0], *required])

    @property
    def gives_risks(self) -> bool:
        """Whether its scores are probabilities, and are known to be meant so."""
        is_meant = self.name not in self._results.detail.settings.maybe_not_risks
        return self.detail.scores == "probabilities" and is_meant and not self.detail.scores_are_answers

    @property
    def shows_calibration(self) -> bool:
        """An appendix reports only what its authors claim; other reports also tell what the scores allow."""
        is_optional = (
            self._results.detail.settings.report != "appendix" and not self.detail.scores_are_answers
        )
        return self.detail.calibration is not None and (self.gives_risks or is_optional)

    @property
    def repeated_cases(self) -> int | None:
        """The number of cases, where each is predicted several times."""
        return None if "cluster" in self._results.detail.settings.columns else self.detail.clusters

    @cached_property
    def stated_metrics(self) -> list[str]:
        """The metrics that a paragraph of results gives: the priority's, the required, and the customary."""
        required = [r.metric for r in self._results.requirements if is_overall(r)]
        customary = (
            ["recall", "specificity", "precision", "npv"] if self._results.task == "binary" else ["accuracy"]
        )
        extra = [*([] if self.answers_are_incidental else customary), "roc_auc"]
        extra += ["calibration_slope", "calibration_intercept"] * self.gives_risks
        known = [name for name in extra if name in self.metrics and not self.metrics[name].undefined]
        return list(dict.fromkeys([*self._results.priority.metrics, *required, *known]))

    @property
    def states_decisions(self) -> bool:
        return any(metric_named(name).needs is Needs.DECISIONS for name in self.stated_metrics)

    @property
    def projected_metrics(self) -> list[str]:
        """Those of them that differ at the stated prevalence."""
        moving = [name for name in self.stated_metrics if metric_named(name).follows_prevalence]
        defined = [name for name in moving if self.result.at_prevalence and not self.shown(name).undefined]
        return [
            name
            for name in defined
            if name != "calibration_intercept" or name in self._results.priority.metrics
        ]

    @property
    def counts_on_log_scale(self) -> bool:
        """Beside a tall bar, the mistakes, which are the few, could not otherwise be seen."""
        histogram = self.detail.split_histogram
        return bool(
            self.threshold and histogram and max(*histogram.positives, *histogram.negatives) > TALL_BAR
        )

    @property
    def has_empty_cell(self) -> bool:
        return self.counts is not None and 0 in dict(self.counts).values()

    @property
    def counts_are_rates(self) -> bool:
        """Whether the first page's rates can be worked out from the plain counts."""
        return not self.detail.weighted and self.result.at_prevalence is None

    @property
    def prevalence(self) -> float:
        if self.result.at_prevalence:
            return self.result.at_prevalence.prevalence
        return self.detail.shares[self._results.detail.classes[1]]

    @cached_property
    def rates(self) -> Counts | None:
        """Each outcome's share of the cases where the model will be used."""
        return self.rates_at(self.prevalence) if self.detail.cells else None

    def rates_at(self, prevalence: float) -> Counts | None:
        assert self.detail.cells
        c = as_counts(self.detail.cells)
        if (prevalence > 0 and not c.positives) or (prevalence < 1 and not c.negatives):
            return None
        positive, negative = prevalence / (c.positives or 1), (1 - prevalence) / (c.negatives or 1)
        return Counts(tp=c.tp * positive, fp=c.fp * negative, fn=c.fn * positive, tn=c.tn * negative)

    def precision_at(self, prevalence: float) -> float | None:
        """If no false alarm was seen, with as many as the interval allows: otherwise it is always 100%."""
        rates = self.rates_at(prevalence)
        if not rates or not rates.tp:
            return None
        false_alarms = rates.fp or rates.negatives * (self.metrics["false_positive_rate"].high or 0)
        return float(rates.tp / (rates.tp + false_alarms)) if false_alarms else None

    def most_unseen(self, size: int) -> dict[str, float]:
        """For a kind of mistake that was never made, how many in an icon array its interval still allows."""
        assert self.rates
        kinds = {
            "false_negative_rate": (self.rates.fn, self.rates.positives),
            "false_positive_rate": (self.rates.fp, self.rates.negatives),
        }
        limits = {
            name: (self.metrics[name].high or 0) * among for name, (seen, among) in kinds.items() if not seen
        }
        return {name: size * limit for name, limit in limits.items() if size * limit >= 0.5}

    def icon_array(self, size: int) -> IconArray:
        assert self.rates
        return IconArray.of(self.rates, size)

    @property
    def paying_cost_ratios(self) -> tuple[float, float | None] | None:
        """The prices of a miss, in false alarms, between which it beats flagging none and flagging all."""
        c = self.rates
        if c is None or c.tp * c.tn <= c.fp * c.fn:
            return None
        return c.fp / c.tp, c.tn / c.fn if c.fn else None

    def worked_formula(self, metric: Metric) -> str | None:
        """The formula with this model's counts in it, where that gives the value."""
        if (
            self.counts is None
            or self.detail.weighted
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
        return sum(confusion.n for confusion in self.confusions)

    @cached_property
    def confusions(self) -> list[Confusion]:
        """Commonest first."""
        wrong = [
            Confusion(truth, answer, n)
            for truth, row in (self.result.matrix or {}).items()
            for answer, n in row.items()
            if n and answer != truth
        ]
        return sorted(wrong, key=lambda confusion: -confusion.n)

    def class_estimate(self, label: str, metric: str) -> Estimate:
        metrics = self.result.classes[label].metrics if label in self.result.classes else {}
        return metrics.get(metric) or Estimate.missing("the class does not occur")

    @cached_property
    def class_metric(self) -> str:
        """The first priority metric that each class has a value of."""
        known = next(iter(self.result.classes.values())).metrics
        return next(
            (
                name
                for name in self._results.priority.metrics
                if metric_named(name).multiclass is Multiclass.MACRO
                if name in known
                and any(c.metrics[name].value is not None for c in self.result.classes.values())
            ),
            "recall",
        )

    @property
    def class_metrics(self) -> list[str]:
        return list(dict.fromkeys([self.class_metric, "recall", "precision", "f1"]))[:3]

    def weakest_first(self, metric: str) -> list[str]:
        """A class that occurs but has no value comes first; one that does not occur comes last."""

        def standing(label: str) -> tuple[bool, bool, float]:
            value = self.class_estimate(label, metric).value
            return not self.detail.support[label], value is not None, metric_named(metric).gain(0, value or 0)

        return sorted(self.result.classes, key=standing)

    @cached_property
    def true_classes(self) -> set[str]:
        return {label for label, n in self.detail.support.items() if n}

    @property
    def classes_are_even(self) -> bool:
        shares = [share for share in self.detail.shares.values() if share]
        return len(shares) > 1 and max(shares) <= EVEN_WITHIN * min(shares)

    def most_confused(self, most: int) -> list[str]:
        labels = dict.fromkeys(label for pair in self.confusions for label in (pair.truth, pair.answer))
        chosen = set(list(labels)[:most])
        return [label for label in self._results.detail.classes if label in chosen]

    def group(self, column: str, value: str) -> SliceResult | None:
        return next(
            (part for part in self.result.slices if (part.column, part.value) == (column, value)), None
        )

    @property
    def flow(self) -> Flow:
        return next(flow for flow in self._results.detail.provenance.flows if self.name in flow.models)

    @property
    def has_indeterminate_truth(self) -> bool:
        return any(exclusion.reason == INDETERMINATE for exclusion in self.flow.excluded)

    @property
    def abstained(self) -> int:
        return sum(self.detail.abstentions.by_class.values()) if self.detail.abstentions else 0


def is_overall(requirement: JudgedRequirement) -> bool:
    return requirement.max_drop is None and requirement.label is None and requirement.slice is None
