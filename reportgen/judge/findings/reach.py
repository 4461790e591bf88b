"""What a metric or a requirement can see, and what gets past it."""

import math
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from reportgen.config import Config
from reportgen.judge.findings.rule import ROUNDING, Rule, is_accuracy
from reportgen.judge.requirements import judged_requirements
from reportgen.metrics import (
    CountMetric,
    Counts,
    Metric,
    PredictiveValue,
    Proportion,
    metric_named,
    unaveraged,
)
from reportgen.results.judgements import Finding, JudgedRequirement, Outcome, worst
from reportgen.results.measurements import Measurements
from reportgen.results.models import ModelResult, SliceResult
from reportgen.stats.normal import Limits
from reportgen.tasks import Task

FEW = 0.2  # of one class, or of Youden's J
NOTABLE, NOTABLE_SHARE = 0.02, 0.1


def candidates(measured: Measurements, config: Config) -> list[ModelResult]:
    """List the models that the report decides about. A night decides nothing."""
    if config.report == "nightly":
        return []
    yardstick = config.baseline_name if config.report == "release" and len(measured.models) > 1 else None
    return [model for model in measured.models if model.name != yardstick]


def requirements_of(model: ModelResult, measured: Measurements, config: Config) -> list[JudgedRequirement]:
    return [r for r in judged_requirements(measured, config) if r.model == model.name and not r.advisory]


def share_a_source(first: str, second: str, config: Config) -> bool:
    """Say whether two models are read from the same columns of the same file."""
    one, other = config.models[first], config.models[second]
    return one.file == other.file and dict(one.columns) == dict(other.columns) and one.columns.model is None


def without_skill(metric: CountMetric, flagged: float, prevalence: float) -> float:
    """Return the metric when this share of the cases is flagged at random."""
    cells = np.outer([flagged, 1 - flagged], [prevalence, 1 - prevalence]).ravel()
    return float(metric(Counts(*cells)))


def is_flattered(metric: CountMetric, flags_all: bool, prevalence: float) -> bool:
    """Say whether a metric of one kind of mistake looks good when nearly all, or none, are flagged."""
    value, opposite = (without_skill(metric, float(side), prevalence) for side in (flags_all, not flags_all))
    if math.isnan(value):  # it rests on the few cases with the other answer, which are the easy ones
        return not math.isnan(opposite)
    return value == metric.ideal or (isinstance(metric, PredictiveValue) and value > 0.5)


def guards(requirement: JudgedRequirement, flags_all: bool, prevalence: float) -> bool:
    """Say whether a requirement rules out flagging nearly everything, or nearly nothing."""
    metric, comparison = unaveraged(metric_named(requirement.metric)), requirement.detail.comparison
    if not isinstance(metric, CountMetric) or requirement.is_gap or requirement.detail.names_group:
        return False
    value = without_skill(metric, float(flags_all), prevalence)
    if math.isnan(value):
        return not is_flattered(metric, flags_all, prevalence)
    if requirement.between:
        return not requirement.between[0] <= value <= requirement.between[1]
    bar = comparison.detail.baseline_value if comparison else requirement.target
    return bar is None or metric.gain(bar, value) < -(requirement.max_drop or 0)


def guarded_classes(model: ModelResult, required: list[JudgedRequirement]) -> set[str]:
    """Name the classes whose misses some requirement limits."""
    return {r.label for r in required if r.label and guards(r, False, model.detail.shares[r.label])}


def is_near_chance(one_rate: float, other_rate: float) -> bool:
    """Say whether recall and specificity, in either order, give a Youden's J that is near to chance's."""
    return one_rate + other_rate - 1 < FEW


def is_class_rate(metric: Proportion) -> bool:
    return metric.margins in (("positives",), ("negatives",))


def against_target(metric: str, target: float, limits: Limits) -> Outcome:
    """Say whether all of an interval is as good as the target, none of it is, or only some."""
    gains = [metric_named(metric).gain(target, limit) for limit in limits]
    return "met" if min(gains) >= 0 else "not_met" if max(gains) < 0 else "inconclusive"


def group_against(metric: str, part: SliceResult, targets: Iterable[float | None]) -> Outcome | None:
    """Judge a group against the overall targets, if there are any."""
    limits = part.detail.at_prevalence.get(metric, part.metrics[metric]).limits
    return worst(against_target(metric, own, limits) for own in targets if own is not None and limits)


def same_measure(one: Metric, other: Metric, task: Task) -> bool:
    """Say whether either metric fixes the other, as recall does the false negative rate."""

    def key(metric: Metric) -> object:
        if is_accuracy(metric, task):
            return "accuracy"
        if isinstance(metric, CountMetric) and metric.macro_of and not task.has_positive_class:
            metric = metric.macro_of
        return metric.margins if isinstance(metric, Proportion) and is_class_rate(metric) else metric.name

    return key(one) == key(other)


def is_notable(metric: Metric, before: float, change: float) -> bool:
    """Say whether a change is of 2 points, or of a tenth of the way that was left to the ideal value."""
    room = abs(before - metric.ideal) if math.isfinite(metric.ideal) else abs(before)
    is_bounded = math.isfinite(metric.bounds[1] - metric.bounds[0])
    return change > 0 and change >= min(NOTABLE_SHARE * room, NOTABLE if is_bounded else math.inf) - ROUNDING


def warnings_on_candidates(
    examine: Callable[[ModelResult, Measurements, Config], Rule | None],
    measured: Measurements,
    config: Config,
) -> Iterator[Finding]:
    for model in candidates(measured, config):
        if facts := examine(model, measured, config):
            yield facts.finding("warning", model.name)
