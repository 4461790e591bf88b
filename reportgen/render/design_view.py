"""Cohorts and repeats, arranged for the templates."""

from dataclasses import dataclass
from functools import cached_property

from reportgen.judge.statements import design
from reportgen.metrics import Needs, metric_named
from reportgen.render.model_view import ModelView
from reportgen.render.view import ReportView
from reportgen.results.estimate import Estimate

SIDE_BY_SIDE = 4  # cohorts in one table or figure
CALIBRATION = ("brier", "calibration_slope", "calibration_intercept")


@dataclass(frozen=True)
class InCohort:
    name: str
    model: ModelView
    read: int

    @property
    def left_out(self) -> int:
        return self.read - self.model.n

    @property
    def positives(self) -> int:
        return list(self.model.detail.support.values())[1]


class DesignView:
    def __init__(self, report: ReportView) -> None:
        self._report, self._results = report, report.results
        self.cohorts, self.repeats = design.judged_cohorts(report), design.mean_over_repeats(report)
        self.clusters, self.statements = design.by_cluster(report), design.design(report)

    @property
    def is_cross_validated(self) -> bool:
        detail = self._report.focus.detail
        return bool(detail.folds or detail.cross_validation or self.repeats)

    def in_cohorts(self, model: ModelView) -> list[InCohort]:
        return [
            InCohort(
                cohort.name,
                ModelView(cohort.models[model.index], model.index, self._results),
                next(flow.read for flow in cohort.detail.flows if model.name in flow.models),
            )
            for cohort in self._results.cohorts
        ]

    def batches(self, model: ModelView) -> list[list[InCohort]]:
        """Divide the cohorts evenly between as few tables as will hold them."""
        cohorts = self.in_cohorts(model)
        size = -(-len(cohorts) // -(-len(cohorts) // SIDE_BY_SIDE))
        return [cohorts[start : start + size] for start in range(0, len(cohorts), size)]

    def cohort_metrics(self, model: ModelView) -> list[str]:
        """List the stated metrics, with those of calibration last."""
        names = dict.fromkeys([*model.stated_metrics, *(CALIBRATION if model.shows_calibration else ())])
        measured = [own.model for own in self.in_cohorts(model)]
        known = [n for n in names if any(n in m.metrics and not m.shown(n).undefined for m in measured)]
        return sorted(known, key=lambda name: metric_named(name).needs is Needs.PROBABILITIES)

    @staticmethod
    def defined(cohorts: list[InCohort], metric: str) -> list[InCohort]:
        return [own for own in cohorts if not own.model.shown(metric).undefined]

    @staticmethod
    def extremes(cohorts: list[InCohort], metric: str) -> tuple[InCohort, InCohort]:
        ordered = sorted(cohorts, key=lambda own: own.model.shown(metric).point)
        return ordered[0], ordered[-1]

    @staticmethod
    def fold_span(model: ModelView, metric: str) -> tuple[Estimate, Estimate] | None:
        values = [fold.metrics[metric] for fold in model.detail.folds if metric in fold.metrics]
        ordered = sorted((own for own in values if not own.undefined), key=lambda own: own.point)
        return (ordered[0], ordered[-1]) if ordered else None

    @staticmethod
    def lacks_folds(model: ModelView, metric: str) -> bool:
        """Say whether `fold_span` leaves out a fold that has no value."""
        return any(fold.metrics[metric].undefined for fold in model.detail.folds)

    @cached_property
    def repeat_metrics(self) -> list[str]:
        assert self._results.repeated
        known = self._results.repeated.repeats[0].metrics[self._report.focus.name]
        names = dict.fromkeys([*self._report.subgroup_metrics[:3], "roc_auc"])
        return [name for name in names if name in known and not self._report.focus.shown(name).undefined]

    def span(self, model: ModelView, metric: str) -> tuple[Estimate, Estimate]:
        """Give the lowest and the highest of the repeats' estimates."""
        assert self._results.repeated
        values = [repeat.metrics[model.name][metric] for repeat in self._results.repeated.repeats]
        ordered = sorted(values, key=lambda own: (own.undefined is not None, own.point))
        return ordered[0], ordered[-1]
