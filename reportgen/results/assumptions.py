"""What reportgen supplied itself, and so must not hold against a model."""

from collections.abc import Iterable

from reportgen.metrics import PRESETS, Needs, metric_named
from reportgen.results.comparisons import Comparison
from reportgen.results.document import Results
from reportgen.results.estimate import Estimate, Estimates
from reportgen.results.models import ModelResult

UNCHOSEN = Estimate.missing("no threshold was chosen")


def answers_are_incidental(model: ModelResult, deciding_metrics: Iterable[str]) -> bool:
    """Say whether the model is judged on its scores, and has answers only by a rule that nobody chose.

    `deciding_metrics` are the lead metric and those that are required.
    """
    by_default = model.detail.decided_by == "largest_score" or (
        model.threshold is not None and model.threshold.source == "default"
    )
    return by_default and not any(map(_needs_answers, deciding_metrics))


def without_unasked_answers(results: Results) -> Results:
    """Remove the results at the default threshold from a document that asks only about scores.

    results.json keeps them, for the programs that read it.
    """
    named = [*results.priority.metrics, *(requirement.metric for requirement in results.requirements)]
    is_unasked = results.task == "binary" and all(answers_are_incidental(m, named) for m in results.models)
    if not is_unasked or results.detail.nightly:
        return results
    pairs = [
        pair.model_copy(update={"comparisons": _of_scores(pair.comparisons), "moves": {}})
        for pair in results.detail.pairs
    ]
    choices = [
        choice
        for choice in results.detail.choices
        if choice.priority == results.priority.name or not _needs_answers(PRESETS[choice.priority].metrics[0])
    ]
    return results.model_copy(
        update={
            "models": list(map(_without_answers, results.models)),
            "cohorts": [
                c.model_copy(update={"models": list(map(_without_answers, c.models))})
                for c in results.cohorts
            ],
            "comparisons": _of_scores(results.comparisons),
            "detail": results.detail.model_copy(update={"pairs": pairs, "choices": choices}),
        }
    )


def _needs_answers(metric: str) -> bool:
    return metric_named(metric).needs is Needs.DECISIONS


def _of_scores(comparisons: list[Comparison]) -> list[Comparison]:
    return [comparison for comparison in comparisons if not _needs_answers(comparison.metric)]


def _without_answers(model: ModelResult) -> ModelResult:
    def scored(metrics: Estimates) -> Estimates:
        return {name: UNCHOSEN if _needs_answers(name) else own for name, own in metrics.items()}

    detail = model.detail
    rows = [row for row in detail.thresholds if not row.reported]
    folds = [fold.model_copy(update={"metrics": scored(fold.metrics)}) for fold in detail.folds]
    unset = dict.fromkeys(["decided_by", "cells", "risk", "prevalence_curve"])
    gaps = detail.abstentions
    gaps = gaps and gaps.model_copy(update={"as_errors": scored(gaps.as_errors)})
    in_use = model.at_prevalence and model.at_prevalence.model_copy(update={"metrics": scored(model.in_use)})
    return model.model_copy(
        update=dict.fromkeys(["threshold", "counts", "matrix"])
        | {
            "metrics": scored(model.metrics),
            "at_prevalence": in_use,
            "slices": [part.model_copy(update={"metrics": scored(part.metrics)}) for part in model.slices],
            "detail": detail.model_copy(
                update=unset
                | {
                    "thresholds": rows,
                    "folds": folds,
                    "split_histogram": detail.histogram,
                    "abstentions": gaps,
                }
            ),
        }
    )
