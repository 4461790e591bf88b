"""Findings about subgroups, classes and folds."""

from collections.abc import Iterator

from reportgen.config import Config
from reportgen.judge.findings.rule import ROUNDING, Raised, Rule, answers_given, true_classes
from reportgen.metrics import metric_named
from reportgen.results.assumptions import answers_are_incidental
from reportgen.results.estimate import Estimate
from reportgen.results.judgements import Finding, Outcome
from reportgen.results.measurements import Measurements
from reportgen.results.models import ModelResult

NOTABLE_GAP = 0.02


class ClustersSpanFolds(Rule, code="clusters-span-folds", rank=70):
    raised_when = "A cluster has cases in several folds."
    advice = "Assign folds by cluster, and train again."

    @classmethod
    def findings(cls, measured: Measurements, config: Config) -> Iterator[Finding]:
        if measured.provenance.clusters_spanning_folds:
            yield cls().finding("warning")


class WeakSlice(Rule, code="weak-slice", rank=90):
    raised_when = "A subgroup is 2 points or more worse on a priority metric, after Holm's correction."
    advice = "Look into that group, and do not quote the overall figure for it."

    column: str
    value: str
    metric: str

    @classmethod
    def check(cls, model: ModelResult, config: Config) -> Raised:
        for part in model.slices:
            for name in config.ordering.metrics:
                contrast = part.detail.contrasts.get(name)
                if contrast is None or contrast.holm_p is None or contrast.follows_prevalence:
                    continue
                loss = metric_named(name).gain(part.metrics[name].point, contrast.rest)
                if contrast.holm_p < 1 - config.confidence and loss >= NOTABLE_GAP - ROUNDING:
                    yield "warning", cls(column=part.column, value=part.value, metric=name)
                    break

    def against(self, target: float, estimate: Estimate) -> Outcome:
        """Say whether the group's interval reaches the target that is required of all cases together."""
        gains = [metric_named(self.metric).gain(target, limit) for limit in estimate.limits or ()]
        return "met" if min(gains) >= 0 else "not_met" if max(gains) < 0 else "inconclusive"


class WeakClass(Rule, code="weak-class", rank=100):
    raised_when = "A class is never predicted, or occurs only in predictions."
    advice = "Check its spelling, and whether the model was trained on it."

    never_predicted: list[str]
    only_predicted: list[str]

    @classmethod
    def check(cls, model: ModelResult, config: Config) -> Raised:
        if model.classes and model.matrix and not answers_are_incidental(model, config.deciding_metrics):
            answers, true = answers_given(model), set(true_classes(model))
            never = [label for label in model.detail.support if label in true - answers]
            unreal = [label for label in model.detail.support if label in answers - true]
            if never or unreal:
                yield "warning", cls(never_predicted=never, only_predicted=unreal)
