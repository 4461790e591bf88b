"""Findings about subgroups, classes and folds."""

from reportgen.config import Config
from reportgen.judge.findings.rule import ROUNDING, Raised, Rule, answers_given, true_classes
from reportgen.metrics import metric_named
from reportgen.results.assumptions import answers_are_incidental
from reportgen.results.measurements import Measurements
from reportgen.results.models import ModelResult

NOTABLE_GAP = 0.02


def _clusters_span_folds(measured: Measurements, _: Config) -> Raised:
    if measured.provenance.clusters_spanning_folds:
        yield "warning", {}


def _weak_slice(model: ModelResult, config: Config) -> Raised:
    for part in model.slices:
        for name in config.ordering.metrics:
            contrast = part.detail.contrasts.get(name)
            if contrast is None or contrast.holm_p is None or contrast.follows_prevalence:
                continue
            loss = metric_named(name).gain(part.metrics[name].point, contrast.rest)
            if contrast.holm_p < 1 - config.confidence and loss >= NOTABLE_GAP - ROUNDING:
                yield "warning", {"column": part.column, "value": part.value, "metric": name}
                break


def _weak_class(model: ModelResult, config: Config) -> Raised:
    if model.classes and model.matrix and not answers_are_incidental(model, config.deciding_metrics):
        answers, true = answers_given(model), set(true_classes(model))
        never = [label for label in model.detail.support if label in true - answers]
        unreal = [label for label in model.detail.support if label in answers - true]
        if never or unreal:
            yield "warning", {"never_predicted": never, "only_predicted": unreal}


RULES = {
    "clusters-span-folds": Rule(
        "A cluster has cases in several folds.",
        "Assign folds by cluster, and train again.",
        on_data=_clusters_span_folds,
    ),
    "weak-slice": Rule(
        "A subgroup is 2 points or more worse on a priority metric, after Holm's correction.",
        "Look into that group, and do not quote the overall figure for it.",
        _weak_slice,
    ),
    "weak-class": Rule(
        "A class is never predicted, or occurs only in predictions.",
        "Check its spelling, and whether the model was trained on it.",
        _weak_class,
    ),
}
