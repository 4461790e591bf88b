"""Findings about whether a model does better than guessing, and whether accuracy shows it."""

from itertools import combinations
from typing import Any

from reportgen.config import Config
from reportgen.judge.findings.rule import ROUNDING, Raised, Rule, answers_given, true_classes
from reportgen.results.assumptions import answers_are_incidental
from reportgen.results.estimate import Estimate
from reportgen.results.measurements import Measurements
from reportgen.results.models import ModelResult

AMPLE_CASES = 100
LOPSIDED = 0.8


def _span(estimate: Estimate) -> tuple[float, float]:
    return estimate.limits or (estimate.point, estimate.point)


def _scores_inverted(model: ModelResult, _: Config) -> Raised:
    auc = model.metrics["roc_auc"]
    if auc.point < 0.5 - ROUNDING:
        yield ("critical" if auc.limits and auc.limits[1] < 0.5 else "warning"), {}


def answers_fault(model: ModelResult) -> dict[str, Any] | None:
    """How a model's answers fail to beat guessing, if they do."""
    answers = answers_given(model)
    if not answers or len(true_classes(model)) < 2:
        return None
    low, high = _span(model.metrics["mcc"])
    ranks = (model.metrics["roc_auc"].low or 0) > 0.5 and model.threshold is not None
    if len(answers) == 1:
        return {"how": "one_answer", "answer": answers.pop(), "scores_rank": ranks}
    return {"how": "worse" if high < 0 else "not_shown", "scores_rank": ranks} if low <= 0 else None


def _no_better_than_constant(model: ModelResult, config: Config) -> Raised:
    if model.detail.decided_by and not answers_are_incidental(model, config.deciding_metrics):
        if facts := answers_fault(model):
            yield "critical", facts
        return
    low, high = _span(model.metrics["roc_auc"])
    if low <= 0.5 <= high:  # wholly below, the scores are inverted
        yield "critical", {"how": "not_shown", "scores_rank": False, "by_scores": True}


def _suspiciously_perfect(model: ModelResult, _: Config) -> Raised:
    sizes = [model.detail.support[label] for label in true_classes(model)]
    flawless = model.metrics["accuracy" if model.matrix else "roc_auc"].value == 1
    if flawless and len(sizes) > 1 and min(sizes) >= AMPLE_CASES:
        yield "warning", {}


def _accuracy_misleads(model: ModelResult, config: Config) -> Raised:
    accuracy = model.in_use["accuracy"].value
    guess = (model.detail.constant_at_prevalence or model.detail.constant).get("accuracy")
    if accuracy is None or guess is None or answers_are_incidental(model, config.deciding_metrics):
        return
    matches = guess.value >= accuracy - ROUNDING
    if matches or guess.value >= LOPSIDED - ROUNDING:
        yield ("warning" if matches or config.ordering.metrics[0] == "accuracy" else "note"), {}


def _accuracy_hides_difference(measured: Measurements, config: Config) -> Raised:
    def gap(pair: tuple[ModelResult, ModelResult], metric: str) -> float:
        return abs(pair[0].in_use[metric].point - pair[1].in_use[metric].point)

    models = [m for m in measured.models if not answers_are_incidental(m, config.deciding_metrics)]
    hidden = [
        pair
        for pair in combinations(models, 2)
        if gap(pair, "accuracy") <= 0.01 + ROUNDING and gap(pair, "recall") >= 0.05 - ROUNDING
    ]
    if hidden:
        widest = max(hidden, key=lambda pair: gap(pair, "recall"))
        lower, higher = sorted(widest, key=lambda model: model.in_use["recall"].point)
        yield "note", {"model": lower.name, "other": higher.name}


RULES = {
    "scores-inverted": Rule(
        "ROC AUC is below 0.5. Scores are never turned round silently.",
        "Check `positive` and the score column; if low scores mean positive, set `direction: lower`.",
        _scores_inverted,
    ),
    "no-better-than-constant": Rule(
        "The model gives one answer for several classes, or is not shown to beat chance: by MCC, "
        "or by ROC AUC if only its scores are judged.",
        "Check the columns, the labels and the threshold; then test more cases, or another model.",
        _no_better_than_constant,
    ),
    "suspiciously-perfect": Rule(
        "There is no error, with 100 or more cases in each class.",
        "Check that neither the test cases nor their labels leaked into the model.",
        _suspiciously_perfect,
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
}
