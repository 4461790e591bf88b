"""Parts of the results as DataFrames. Each has its columns even when it has no rows."""

import math
from typing import Any

import pandas as pd

from reportgen.results.document import Results
from reportgen.results.estimate import Estimate, Estimates
from reportgen.results.judgements import JudgedRequirement
from reportgen.results.models import ModelResult

FIGURES = dict.fromkeys(("value", "low", "high"), "float64")
REQUIREMENT_TYPES = {
    **dict.fromkeys(("model", "metric", "outcome", "quantity"), "str"),
    **FIGURES,
    "target": "float64",
    "between": "object",
    **dict.fromkeys(("max_drop", "min_ratio", "max_gap"), "float64"),
    **dict.fromkeys(("class", "in_each", "group"), "str"),
    "advisory": "bool",
}
# What each class of a binary task, the negative first, would call the task's own metrics.
SIDES = ({"recall": "specificity", "precision": "npv"}, {"recall": "recall", "precision": "precision"})


def metrics(results: Results) -> pd.DataFrame:
    rows = [
        (model.name, name, *figures(estimate), estimate.method)
        for model in results.models
        for name, estimate in model.metrics.items()
    ]
    return pd.DataFrame(rows, columns=["model", "metric", *FIGURES, "method"])


def class_metrics(results: Results) -> pd.DataFrame:
    rows = [
        (model.name, label, name, *figures(estimate), estimate.method)
        for part in results.parts
        for model in part.models
        for label, estimates in _by_class(model, part).items()
        for name, estimate in estimates.items()
    ]
    return pd.DataFrame(rows, columns=["model", "class", "metric", *FIGURES, "method"])


def _by_class(model: ModelResult, results: Results) -> dict[str, Estimates]:
    if results.task != "binary":
        return {label: own.metrics for label, own in model.classes.items()}
    return {
        label: {name: model.metrics[own] for name, own in side.items() if own in model.metrics}
        for label, side in zip(results.detail.classes, SIDES, strict=True)
    }


def requirements(results: Results) -> pd.DataFrame:
    rows: list[dict[str, Any]] = [
        {**dict(r), "class": r.label, "quantity": _quantity(r)}
        | ({"in_each": r.slice.column, "group": r.slice.value} if r.slice else {})
        for r in results.requirements
    ]
    return pd.DataFrame(rows, columns=list(REQUIREMENT_TYPES)).astype(REQUIREMENT_TYPES)


def _quantity(requirement: JudgedRequirement) -> str:
    """Name what the requirement's value and limits are of."""
    if requirement.is_gap:
        return "gap" if requirement.min_ratio is None else "ratio"
    return "metric" if requirement.max_drop is None else "difference"


def figures(estimate: Estimate) -> tuple[float, float, float]:
    return estimate.point, *(estimate.limits or (math.nan, math.nan))
