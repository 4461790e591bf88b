"""Which interval methods a report's numbers really used, and for what."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from reportgen.render.view import ReportView
from reportgen.results.estimate import Estimate

Scope = Literal["overall", "prevalence", "subgroups", "classes"]


@dataclass(frozen=True)
class Use:
    metric: str
    scope: Scope
    model: str | None = None  # set only where the models differ in method


def interval_methods(report: ReportView) -> dict[str, list[Use]]:
    used: dict[str, dict[Use, None]] = defaultdict(dict)
    overall: dict[str, set[str]] = defaultdict(set)
    main = [(m.name, name, e.method) for m in report.models for name, e in m.metrics.items() if e.method]
    for _, metric, method in main:
        overall[metric].add(method)
    for model, metric, method in main:
        used[method][Use(metric, "overall", model if len(overall[metric]) > 1 else None)] = None
    for use, estimate in _other_estimates(report):
        if estimate.method and (use.scope == "classes" or estimate.method not in overall[use.metric]):
            used[estimate.method][use] = None
    return {method: list(uses) for method, uses in used.items()}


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
