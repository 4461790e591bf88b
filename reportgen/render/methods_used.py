"""The numbers that a report shows, handed to the statements about the methods that ran."""

from collections.abc import Iterator
from functools import cached_property

from reportgen.judge.statements import Statement, methods
from reportgen.judge.statements.methods import Use
from reportgen.judge.statements.subgroups import subgroup_method
from reportgen.render.accuracy_view import ONLY_IF_NAMED, AccuracyView
from reportgen.render.view import ReportView
from reportgen.results.estimate import Estimate

# The metrics that a block may give, whatever the priority.
TABLED = {
    "mistakes": ("recall", "specificity", "precision", "npv", "lr_positive", "lr_negative", "accuracy"),
    "trade_off": ("roc_auc", "average_precision"),
    "calibration": ("calibration_slope", "calibration_intercept"),
}


class MethodsUsed:
    def __init__(self, report: ReportView) -> None:
        self._report = report

    @cached_property
    def metrics(self) -> set[str]:
        """Name the metrics whose overall values the report gives."""
        report = self._report
        measured = {metric.name for metric in report.measured_metrics}
        if report.is_appendix:
            measured -= set(ONLY_IF_NAMED) - set(report.focus.named_metrics)
            measured -= AccuracyView(report).repeated_metrics
        if report.shows("all_metrics"):
            return measured
        shown = (
            {name for model in report.models for name in model.stated_metrics}
            if report.is_appendix
            else set()
        )
        shown |= {*report.summary_metrics, *(r.metric for r in report.every_requirement)}
        for block, names in TABLED.items():
            shown |= set(names if report.shows(block) else ())
        if report.shows("other_priorities"):
            shown |= {preset.metrics[0] for preset in report.other_priorities}
        return measured & shown

    @property
    def intervals(self) -> Statement | None:
        shown = list(self._estimates())
        return methods.intervals_used(
            methods.under_one_auc_rule(shown) if self._report.is_appendix else shown
        )

    @property
    def skew(self) -> Statement | None:
        return methods.allowed_for_skew(self._report.models, self.metrics)

    @property
    def missing_intervals(self) -> list[methods.NoInterval]:
        report, shown = self._report, {}
        leads = [preset.metrics[0] for preset in report.other_priorities if report.shows("other_priorities")]
        for model in report.models:
            shown[model.name] = {Use(name, "overall"): estimate for name, estimate in model.metrics.items()}
            for name in (*report.moving_metrics, *leads) if model.result.at_prevalence else ():
                if model.shown(name) != model.metrics.get(name):
                    shown[model.name][Use(name, "prevalence")] = model.shown(name)
        return methods.missing_intervals(shown)

    @property
    def calibration(self) -> Statement | None:
        shown = (m for m in self._report.examined if m.shows_calibration or m.detail.class_calibration)
        return methods.calibration_fits(shown) if self._report.shows("calibration") else None

    @property
    def subgroups(self) -> Statement:
        return subgroup_method(self._report.focus, self._report.models)

    def _estimates(self) -> Iterator[tuple[Use, Estimate]]:
        report, measured = self._report, self.metrics
        for model in report.models:
            yield from ((Use(n, "overall", model.name), e) for n, e in model.metrics.items() if n in measured)
            for cutoff in model.result.cutoffs.values() if report.shows("cutoffs") else ():
                yield from ((Use(name, "cutoffs"), own) for name, own in cutoff.metrics.items())
                in_use = cutoff.at_prevalence.metrics if cutoff.at_prevalence else {}
                yield from ((Use(name, "prevalence"), own) for name, own in in_use.items())
        for model in report.featured:
            moving = [
                name for name in report.moving_metrics if report.shows("prevalence") or name in measured
            ]
            yield from ((Use(name, "prevalence"), model.shown(name)) for name in moving)
            for group in model.result.slices if report.shows("subgroups") else ():
                yield from ((Use(name, "subgroups"), group.metrics[name]) for name in report.subgroup_metrics)
        for model in (model for model in report.examined if model.result.classes):
            tabled = AccuracyView(report).class_metrics if report.is_appendix else model.class_metrics
            calibrated = ["calibration_slope", "ici"] if model.detail.class_calibration else []
            for label in model.result.classes:
                names = [
                    *tabled * report.shows("mistakes"),
                    *calibrated * report.shows("calibration"),
                ]
                yield from ((Use(n, "classes"), model.class_estimate(label, n)) for n in names)
