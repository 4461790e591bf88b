"""The rows and columns of an appendix's tables of accuracy."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from reportgen.judge.model_facts import Confusion
from reportgen.judge.statements import contrasts, methods
from reportgen.metrics import Needs, metric_named
from reportgen.render.comparison_view import ComparisonView
from reportgen.render.model_view import ModelView
from reportgen.render.numbers import count, exactly
from reportgen.render.view import ReportView
from reportgen.results.comparisons import Comparison
from reportgen.results.estimate import Estimate
from reportgen.results.models import Cutoff, OutcomeCounts

OF_A_TEST = ("recall", "specificity", "precision", "npv", "lr_positive", "lr_negative", "roc_auc")
OF_A_CLASS = ("recall", "specificity", "precision", "f1", "roc_auc")
# Two are complements of measures in the main table, and net benefit is given at stated risks.
ONLY_IF_NAMED = ("false_negative_rate", "false_positive_rate", "net_benefit")
OF_CALIBRATION = ("calibration_intercept", "calibration_slope", "ici", "brier", "scaled_brier")
NOT_MEASURED = Estimate.missing("it was not measured")
MOST_COLUMNS = 6
MOST_CLASS_ROWS = 60
MOST_CONFUSIONS = 20
MATRIX_WIDTH = 84  # the digits that fit on A4 beside the names of the classes
CELL_PADDING = 2


@dataclass(frozen=True)
class OperatingPoint:
    """A model at its own threshold, or at one of its named cutoffs."""

    model: ModelView
    name: str | None = None
    cutoff: Cutoff | None = None  # None at its own threshold

    @property
    def counts(self) -> OutcomeCounts | None:
        return self.cutoff.counts if self.cutoff else self.model.counts

    @property
    def is_apparent(self) -> bool:
        return not self.cutoff and bool(self.model.threshold and self.model.threshold.source == "test_data")

    def estimate(self, metric: str, in_use: bool = False) -> Estimate:
        is_cut = self.cutoff and metric_named(metric).needs is Needs.DECISIONS
        source = self.cutoff if self.cutoff and is_cut else self.model.result
        metrics = source.at_prevalence.metrics if in_use and source.at_prevalence else source.metrics
        return metrics.get(metric, NOT_MEASURED)

    def corrected(self, metric: str) -> float | None:
        """Return the value after correction for optimism."""
        tuning = self.model.detail.tuning
        return tuning.corrected.get(metric) if tuning and self.is_apparent else None


class AccuracyView:
    spread = staticmethod(contrasts.spread)
    directions = staticmethod(contrasts.directions)
    by_cut_off = staticmethod(methods.by_cut_off)
    calibration_metrics = OF_CALIBRATION

    def __init__(self, report: ReportView) -> None:
        self._report = report

    @cached_property
    def points(self) -> list[OperatingPoint]:
        return [point for model in self._report.models for point in self._points(model)]

    def _points(self, model: ModelView) -> list[OperatingPoint]:
        """List the model's own threshold first. A cutoff at that very value only gives it a name."""
        named = model.result.cutoffs if self._report.shows("cutoffs") else {}
        own = model.threshold.value if model.threshold else None
        same = next((name for name, cutoff in named.items() if cutoff.threshold == own), None)
        others = [OperatingPoint(model, name, cutoff) for name, cutoff in named.items() if name != same]
        return [OperatingPoint(model, same), *others] if model.decides or not others else others

    @cached_property
    def metrics(self) -> list[str]:
        """List the main table's measures: the customary ones, and those that the config names."""
        report = self._report
        if report.task.has_positive_class:
            names = [*OF_A_TEST, *report.focus.named_metrics]
        else:
            names = [name for model in report.models for name in model.stated_metrics]
        return self._defined(names)

    @cached_property
    def secondary_metrics(self) -> list[str]:
        """List the priority's later metrics, and any other on which the models are compared."""
        report = self._report
        corrections = ComparisonView(report).corrections if report.shows("comparison") else []
        compared = (name for own in corrections if own.family == "secondary" for name in own.metrics)
        return list(dict.fromkeys([*report.priority.metrics[1:], *compared]))

    @cached_property
    def repeated_metrics(self) -> set[str]:
        """Name whichever of balanced accuracy and macro recall would only repeat the other."""
        task, twins = self._report.task, {"balanced_accuracy", "recall"}
        if task.has_positive_class or task.has_label_sets:
            return set()
        return twins - set(self.metrics) if twins & set(self.metrics) else {"balanced_accuracy"}

    @property
    def projected_metrics(self) -> list[str]:
        """List those that are also given at the stated prevalence."""
        moving = (name for name in self.metrics if metric_named(name).follows_prevalence)
        return self._defined(moving, in_use=True) if self._report.focus.result.at_prevalence else []

    @property
    def corrected_metrics(self) -> list[str]:
        tuned = (model.detail.tuning.metric for model in self._report.models if model.detail.tuning)
        names = dict.fromkeys(["recall", "specificity", *tuned])
        return [name for name in names if any(point.corrected(name) is not None for point in self.points)]

    @cached_property
    def other_metrics(self) -> list[str]:
        report, given = self._report, {*self.metrics, *self.repeated_metrics, *ONLY_IF_NAMED}
        if report.shows("calibration") and any(model.shows_calibration for model in report.models):
            given |= {*OF_CALIBRATION, "observed_expected"}
        return self._defined(metric.name for metric in report.measured_metrics if metric.name not in given)

    def _defined(self, names: Iterable[str], in_use: bool = False) -> list[str]:
        return [
            name
            for name in dict.fromkeys(names)
            if any(not point.estimate(name, in_use).undefined for point in self.points)
        ]

    @staticmethod
    def panels(columns: Sequence[object]) -> list[list[int]]:
        """Share the places of columns evenly among tables that each fit a page."""
        places = list(range(len(columns)))
        width = math.ceil(len(places) / math.ceil(len(places) / MOST_COLUMNS))
        return [places[start : start + width] for start in places[::width]]

    def cut_off(self, model: ModelView, value: float, text: str = "") -> str:
        """Write the scores that are test positive, such as "≥0.5 µg/L". `text` spells the value."""
        sign = "≥" if model.detail.direction == "higher" else "≤"
        if grades := [stratum for stratum in model.detail.strata if stratum.score == value]:
            return sign + self._report.grade_name(grades[0])
        unit = self._report.settings.study.unit.get(model.name, "")
        return f"{sign}{text or exactly(value)}{' ' * (unit != '%')}{unit}".rstrip()

    def cut_off_at(self, point: OperatingPoint) -> str | None:
        return (
            self.cut_off(point.model, point.cutoff.threshold)
            if point.cutoff
            else self.own_cut_off(point.model)
        )

    def own_cut_off(self, model: ModelView) -> str | None:
        own = model.threshold
        return self.cut_off(model, own.value, exactly(model.short_threshold)) if own else None

    @cached_property
    def class_metrics(self) -> list[str]:
        report = self._report
        usual = report.focus.class_metrics if report.task.has_label_sets else OF_A_CLASS
        return [
            name
            for name in dict.fromkeys(
                usual if report.focus.class_metric in usual else [report.focus.class_metric, *usual]
            )
            if any(
                not own.undefined for model in report.models for own in self.by_class(model, name).values()
            )
        ][: len(OF_A_CLASS)]

    def by_class(self, model: ModelView, metric: str) -> dict[str, Estimate]:
        """Return the estimates of the classes that occur."""
        occurring = (label for label in self._report.classes if label in model.true_classes)
        return {label: model.class_estimate(label, metric) for label in occurring}

    @cached_property
    def tabled_classes(self) -> list[str]:
        """List every class in its order; of very many, only the weakest."""
        classes = self._report.classes
        if len(classes) <= MOST_CLASS_ROWS:
            return classes
        weakest = self._report.weakest_classes(self._report.focus.class_metric)[: MOST_CLASS_ROWS // 2]
        return [label for label in classes if label in weakest]

    @cached_property
    def matrix_headings(self) -> list[str] | None:
        """Head the columns with the classes, or else with their places. None if neither fits a page."""
        answers = self._report.task.classes
        digits = [
            max(len(count(self.predicted(m, answer))) for m in self._report.models) for answer in answers
        ]
        for headings in (list(answers), [str(place) for place in range(1, len(answers) + 1)]):
            words = (max(map(len, heading.split()), default=0) for heading in headings)
            if sum(max(pair) + CELL_PADDING for pair in zip(words, digits, strict=True)) <= MATRIX_WIDTH:
                return headings
        return None

    def predicted(self, model: ModelView, answer: str) -> int:
        return sum(row.get(answer, 0) for row in (model.result.matrix or {}).values())

    @staticmethod
    def by_pair(comparisons: Iterable[Comparison]) -> dict[tuple[str, str], list[Comparison]]:
        pairs: dict[tuple[str, str], list[Comparison]] = {}
        for comparison in comparisons:
            pairs.setdefault((comparison.model, comparison.baseline), []).append(comparison)
        return pairs

    @staticmethod
    def commonest_confusions(model: ModelView) -> list[Confusion]:
        return model.confusions[:MOST_CONFUSIONS]
