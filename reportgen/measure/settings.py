"""The part of a config that arithmetic needs."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Self

from reportgen.config import Config, Requirement, ThresholdRule
from reportgen.errors import Location
from reportgen.metrics import Averaged, Costs, Metric, metric_named
from reportgen.results.groups import Pool


@dataclass(frozen=True)
class ModelSettings:
    threshold: float | ThresholdRule | None
    direction: str
    at: Location  # of the threshold, for errors that only the data can reveal
    shares_threshold: bool  # it is the top level's, and so may be meant for another model
    cutoffs: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Settings:
    confidence: float
    intervals: Mapping[str, str]  # the method to use, for "proportion" and by a metric's name
    costs: Costs
    prevalence: float | None
    probabilities: bool  # scores from 0 to 1 are taken as probabilities
    priority: tuple[str, ...]
    named: tuple[str, ...]  # the priority's metrics, then the required ones
    compared: tuple[str, ...]  # those of them that are not named only for a class
    watched: tuple[str, ...]  # those of them on which a loss is looked for in each group
    only_gated: tuple[str, ...]  # the slicings that only name a gate's group
    requirements: tuple[Requirement, ...]
    slicings: tuple[str, ...]
    models: Mapping[str, ModelSettings]
    baseline: str
    has_grades: bool  # the config says `task: ordinal`; with two classes, the scores are the grades
    report: str  # its kind decides which tests are corrected together
    risks: tuple[float, ...] = ()  # at which net benefit is tabled
    class_names: Mapping[str, str] = field(default_factory=dict)  # of the labels that the config renames
    pools: Mapping[Requirement, Pool] = field(default_factory=dict)  # known once the groups are counted

    @classmethod
    def of(cls, config: Config) -> Self:
        return cls(
            confidence=config.confidence,
            intervals=dict(config.intervals),
            costs=_costs(config),
            prevalence=config.prevalence,
            probabilities=bool(config.probabilities),
            priority=config.ordering.metrics,
            named=config.named_metrics,
            compared=config.compared_metrics,
            watched=config.watched_metrics,
            only_gated=config.only_gated,
            class_names=dict(config.classes),
            requirements=config.require,
            slicings=tuple(slicing.column for slicing in config.slicings),
            models={name: _model(name, config) for name in config.models},
            baseline=config.baseline_name,
            has_grades=config.task == "ordinal",
            report=config.report,
            risks=config.study.risks,
        )

    def with_named(self, names: Iterable[str]) -> list[Metric]:
        """Return these metrics, and then any others that the config names."""
        return [metric_named(name) for name in dict.fromkeys([*names, *self.named])]

    @property
    def averaged(self) -> list[str]:
        """The metrics of which the config names a micro or weighted average."""
        return [metric.base.name for metric in map(metric_named, self.named) if isinstance(metric, Averaged)]

    @property
    def group_metrics(self) -> list[Metric]:
        """The metrics that are measured in each slice and each fold."""
        return self.with_named(["recall", "specificity", "precision", "accuracy", "roc_auc"])

    def accepts_unanswered(self, model: str) -> bool:
        """Say whether a requirement says how many cases this model may leave unanswered."""
        return any(metric_named(each.metric).counts_unanswered and each.is_for(model) for each in self.bars)

    @property
    def bars(self) -> list[Requirement]:
        return [requirement for requirement in self.requirements if requirement.is_bar]


def _costs(config: Config) -> Costs:
    if config.costs is None or config.price_columns:
        return Costs()
    miss, alarm = config.costs.fixed["false_negative"], config.costs.fixed["false_positive"]
    return Costs(miss, alarm, min(alarm / (alarm + miss), math.nextafter(1, 0)))


def _model(name: str, config: Config) -> ModelSettings:
    model, is_shared = config.models[name], config.predictions[name].threshold is None
    at = config.at("threshold") if is_shared else config.at("predictions", name, "threshold")
    return ModelSettings(model.threshold, model.direction or "higher", at, is_shared, model.cutoffs or {})
