"""The rules that raise findings. Each one's words are in templates/findings/, under its code."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from reportgen.config import Config
from reportgen.metrics import Needs, metric_named
from reportgen.results.estimate import Estimate
from reportgen.results.judgements import GRAVEST_FIRST, Finding, Severity
from reportgen.results.measurements import Measurements
from reportgen.results.models import ModelResult

FEW_CASES = 30
FEW_CLUSTERS = 50
AMPLE_CASES = 100
LOPSIDED = 0.8
WELL_CALIBRATED = (0.8, 1.25)
NOTABLE_GAP = 0.02
NOTABLE_LOSS = 0.05
ROUNDING = 1e-9

Raised = Iterator[tuple[Severity, dict[str, Any]]]
ModelCheck = Callable[[ModelResult, Config], Raised]
DataCheck = Callable[[Measurements, Config], Raised]


@dataclass(frozen=True)
class Rule:
    raised_when: str
    advice: str
    on_model: ModelCheck | None = None
    on_data: DataCheck | None = None


def findings(measured: Measurements, config: Config) -> list[Finding]:
    found = []
    for code, rule in RULES.items():
        for model in measured.models if rule.on_model else ():
            assert rule.on_model
            for severity, facts in rule.on_model(model, config):
                found.append(Finding(code=code, severity=severity, model=model.name, detail=facts))
        for severity, facts in rule.on_data(measured, config) if rule.on_data else ():
            found.append(Finding(code=code, severity=severity, model=facts.pop("model", None), detail=facts))
    return sorted(found, key=lambda finding: GRAVEST_FIRST.index(finding.severity))


def _answers(model: ModelResult) -> set[str]:
    return {answer for row in (model.matrix or {}).values() for answer, n in row.items() if n}


def _true_classes(model: ModelResult) -> list[str]:
    return [label for label, n in model.detail.support.items() if n]


def _span(estimate: Estimate) -> tuple[float, float]:
    return estimate.limits or (estimate.point, estimate.point)


def _no_better_than_constant(model: ModelResult, _: Config) -> Raised:
    answers = _answers(model)
    if not answers or len(_true_classes(model)) < 2:
        return
    low, high = _span(model.metrics["mcc"])
    ranks = (model.metrics["roc_auc"].low or 0) > 0.5 and model.threshold is not None
    if len(answers) == 1:
        yield "critical", {"how": "one_answer", "answer": answers.pop(), "scores_rank": ranks}
    elif low <= 0:
        yield "critical", {"how": "worse" if high < 0 else "not_shown", "scores_rank": ranks}


def _scores_inverted(model: ModelResult, _: Config) -> Raised:
    auc = model.metrics["roc_auc"]
    if auc.point < 0.5 - ROUNDING:
        yield ("critical" if auc.limits and auc.limits[1] < 0.5 else "warning"), {}


def _accuracy_misleads(model: ModelResult, config: Config) -> Raised:
    accuracy = model.in_use["accuracy"].value
    guess = (model.detail.constant_at_prevalence or model.detail.constant).get("accuracy")
    if accuracy is None or guess is None:
        return
    matches = guess.value >= accuracy - ROUNDING
    if matches or guess.value >= LOPSIDED - ROUNDING:
        yield ("warning" if matches or config.ordering.metrics[0] == "accuracy" else "note"), {}


def _accuracy_hides_difference(measured: Measurements, _: Config) -> Raised:
    def gap(pair: tuple[ModelResult, ModelResult], metric: str) -> float:
        return abs(pair[0].in_use[metric].point - pair[1].in_use[metric].point)

    hidden = [
        pair
        for pair in combinations(measured.models, 2)
        if gap(pair, "accuracy") <= 0.01 + ROUNDING and gap(pair, "recall") >= 0.05 - ROUNDING
    ]
    if hidden:
        widest = max(hidden, key=lambda pair: gap(pair, "recall"))
        lower, higher = sorted(widest, key=lambda model: model.in_use["recall"].point)
        yield "note", {"model": lower.name, "other": higher.name}


def _few_cases(model: ModelResult, config: Config) -> Raised:
    sizes = {
        name: estimate.detail.size
        for name in config.ordering.metrics
        if (estimate := model.in_use[name]).detail and not estimate.undefined
        if estimate.detail.size < FEW_CASES
    }
    if sizes:
        yield "warning", {"sizes": sizes}


def _few_clusters(model: ModelResult, _: Config) -> Raised:
    if model.detail.clusters is not None and model.detail.clusters < FEW_CLUSTERS:
        yield "warning", {}


def _clusters_span_folds(measured: Measurements, _: Config) -> Raised:
    if measured.provenance.clusters_spanning_folds:
        yield "warning", {}


def _suspiciously_perfect(model: ModelResult, _: Config) -> Raised:
    sizes = [model.detail.support[label] for label in _true_classes(model)]
    flawless = model.metrics["accuracy" if model.matrix else "roc_auc"].value == 1
    if flawless and len(sizes) > 1 and min(sizes) >= AMPLE_CASES:
        yield "warning", {}


def _no_threshold(model: ModelResult, config: Config) -> Raised:
    if model.detail.decided_by is None:
        leads = metric_named(config.ordering.metrics[0]).needs is Needs.DECISIONS
        yield ("warning" if leads else "note"), {}


def _threshold_from_test_data(model: ModelResult, _: Config) -> Raised:
    if model.threshold and model.threshold.source == "test_data":
        yield "warning", {}


def _threshold_without_headroom(model: ModelResult, config: Config) -> Raised:
    tuning = model.detail.tuning
    if tuning is None or tuning.target is None or tuning.guarantee:
        return
    required = [r.target for r in config.require if r.target and metric_named(r.metric).name == tuning.metric]
    if required and tuning.target <= max(required):
        yield "note", {"required": max(required)}


def _prevalence_differs(model: ModelResult, _: Config) -> Raised:
    sample = model.detail.prevalence
    if model.at_prevalence and sample and sample.value:
        ratio = model.at_prevalence.prevalence / sample.value
        if not 0.5 - ROUNDING <= ratio <= 2 + ROUNDING:
            yield "note", {}


def _miscalibrated(model: ModelResult, config: Config) -> Raised:
    def stray(estimate: Estimate) -> str | None:
        low, high = estimate.limits or (1, 1)
        if estimate.point < WELL_CALIBRATED[0] and high < 1:
            return "under"
        return "over" if estimate.point > WELL_CALIBRATED[1] and low > 1 else None

    if calibration := model.detail.calibration:
        facts = {
            "slope": stray(model.metrics["calibration_slope"]),
            "level": stray(calibration.observed_to_expected),
        }
        if any(facts.values()):
            yield ("warning" if config.ordering.name == "risk" else "note"), facts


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


def _weak_class(model: ModelResult, _: Config) -> Raised:
    if model.classes and model.matrix:
        answers, true = _answers(model), set(_true_classes(model))
        never = [label for label in model.detail.support if label in true - answers]
        unreal = [label for label in model.detail.support if label in answers - true]
        if never or unreal:
            yield "warning", {"never_predicted": never, "only_predicted": unreal}


def _labels_merged(measured: Measurements, _: Config) -> Raised:
    if measured.provenance.merges:
        yield "note", {}


def _rows_dropped(measured: Measurements, _: Config) -> Raised:
    for flow in measured.provenance.flows:
        for model in measured.models:
            if model.name in flow.models and model.n < flow.read:
                severity: Severity = (
                    "warning" if 1 - model.n / flow.read >= NOTABLE_LOSS - ROUNDING else "note"
                )
                yield severity, {"model": model.name}


RULES = {
    "scores-inverted": Rule(
        "ROC AUC is below 0.5. Scores are never turned round silently.",
        "Check `positive` and the score column; if low scores mean positive, set `direction: lower`.",
        _scores_inverted,
    ),
    "no-better-than-constant": Rule(
        "The model gives one answer for several classes, or its MCC is not shown to be above 0.",
        "Check the columns, the labels and the threshold; then test more cases, or another model.",
        _no_better_than_constant,
    ),
    "no-threshold": Rule(
        "The scores are not probabilities, and no threshold is set.",
        "Set `threshold`; the report lists some to choose from.",
        _no_threshold,
    ),
    "suspiciously-perfect": Rule(
        "There is no error, with 100 or more cases in each class.",
        "Check that neither the test cases nor their labels leaked into the model.",
        _suspiciously_perfect,
    ),
    "clusters-span-folds": Rule(
        "A cluster has cases in several folds.",
        "Assign folds by cluster, and train again.",
        on_data=_clusters_span_folds,
    ),
    "threshold-from-test-data": Rule(
        "The threshold was chosen on the data that it is judged on.",
        "Choose it on other cases, with `tune_on`.",
        _threshold_from_test_data,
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
    "few-cases": Rule(
        "A priority metric rests on fewer than 30 cases.",
        "Quote the interval, or test more cases.",
        _few_cases,
    ),
    "few-clusters": Rule(
        "There are fewer than 50 clusters.",
        "Treat the intervals as too narrow, or test more clusters.",
        _few_clusters,
    ),
    "accuracy-misleads": Rule(
        "Always guessing the commonest class would score 80% or more, or match the model.",
        "Lead with the metric for the mistake that matters, not with accuracy.",
        _accuracy_misleads,
    ),
    "accuracy-hides-difference": Rule(
        "Two models are within 1 point in accuracy, and 5 or more apart in recall.",
        "Choose between them by the mistake that matters.",
        on_data=_accuracy_hides_difference,
    ),
    "rows-dropped": Rule(
        "Rows were left out as incomplete, or the model abstained.",
        "Find out whether they were harder than the rest.",
        on_data=_rows_dropped,
    ),
    "miscalibrated": Rule(
        "The slope or observed-to-expected is outside 0.8 to 1.25, and its interval excludes 1.",
        "Recalibrate the scores before quoting them, or set `probabilities: false`.",
        _miscalibrated,
    ),
    "threshold-without-headroom": Rule(
        "The threshold was tuned, without `guarantee`, to no more than the requirement.",
        "Tune for more than you require.",
        _threshold_without_headroom,
    ),
    "prevalence-differs": Rule(
        "The stated prevalence is over twice, or under half, the sample's.",
        "Quote the predictive values at the stated prevalence.",
        _prevalence_differs,
    ),
    # Raised from a nightly report's history, by judge/prevalence.py.
    "prevalence-shift": Rule(
        "Nightly: the share of positives has moved from the baseline's by a quarter or more, beyond chance.",
        "Expect precision to move with it, and find out why the cases have changed.",
    ),
    "labels-merged": Rule(
        "Several labels were counted as one side, or several spellings as one label.",
        "If that is wrong, list the labels in `classes`, or change `positive`.",
        on_data=_labels_merged,
    ),
}
