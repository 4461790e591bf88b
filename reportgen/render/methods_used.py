"""Which interval methods a report's numbers really used, and for what."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from reportgen.render.view import ReportView
from reportgen.results.estimate import Estimate

Scope = Literal["overall", "prevalence", "subgroups", "classes"]


@dataclass(frozen=True)
class Use:
    metric: str
    scope: Scope
    model: str | None = None  # set only where the models differ


def interval_methods(report: ReportView) -> dict[str, list[Use]]:
    used: dict[str, dict[Use, None]] = defaultdict(dict)
    overall: dict[str, set[str]] = defaultdict(set)
    shown = {metric.name for metric in report.measured_metrics}
    main = [
        (m.name, n, e.method) for m in report.models for n, e in m.metrics.items() if e.method and n in shown
    ]
    for _, metric, method in main:
        overall[metric].add(method)
    for model, metric, method in main:
        used[method][Use(metric, "overall", model if len(overall[metric]) > 1 else None)] = None
    for use, estimate in _other_estimates(report):
        if estimate.method and (use.scope == "classes" or estimate.method not in overall[use.metric]):
            used[estimate.method][use] = None
    return {method: list(uses) for method, uses in used.items()}


def missing_intervals(report: ReportView) -> dict[str, list[Use]]:
    """The values that are shown without an interval, by the reason."""
    lacking: dict[tuple[str, Use], list[str]] = defaultdict(list)
    leads = [preset.metrics[0] for preset in report.other_priorities]
    for model in report.models:
        shown = {Use(name, "overall"): estimate for name, estimate in model.metrics.items()}
        for name in (*report.moving_metrics, *leads) if model.result.at_prevalence else ():
            if model.shown(name) != model.metrics.get(name):
                shown[Use(name, "prevalence")] = model.shown(name)
        for use, estimate in shown.items():
            if estimate.detail and estimate.detail.no_interval and not estimate.undefined:
                lacking[estimate.detail.no_interval, use].append(model.name)
    by_reason: dict[str, list[Use]] = defaultdict(list)
    for (reason, use), models in lacking.items():
        of_all = len(models) == len(report.models)
        by_reason[reason] += [use] if of_all else [replace(use, model=model) for model in models]
    return dict(by_reason)


def _other_estimates(report: ReportView) -> Iterator[tuple[Use, Estimate]]:
    for model in report.featured:
        for metric in report.moving_metrics:
            yield Use(metric, "prevalence"), model.shown(metric)
        for group in model.result.slices:
            yield from (
                (Use(metric, "subgroups"), group.metrics[metric]) for metric in report.subgroup_metrics
            )
    for model in report.examined:
        for label in model.result.classes:
            yield from (
                (Use(name, "classes"), model.class_estimate(label, name)) for name in model.class_metrics
            )
