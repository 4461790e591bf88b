"""Each fold of a cross-validation, and how the folds were combined."""

import math
from collections.abc import Iterable

import numpy as np

from reportgen.measure.estimators.estimates import estimate, estimates, influence_function
from reportgen.measure.estimators.fold_means import averaged_folds, has_lone_unit
from reportgen.measure.estimators.influence import critical_for, obstacle
from reportgen.measure.subject import Subject
from reportgen.measure.view import View
from reportgen.metrics import Needs, PointMetric, ScoreMetric
from reportgen.metrics.roc_auc import ROC_AUC
from reportgen.results.folds import CrossValidation, Fold, FoldedArea
from reportgen.stats.groups import rows_by_code

MOST_FOLDS_SHOWN = 100  # beyond this, as in leave-one-out, a fold's own numbers say nothing
NOTABLE_LOSS = 0.02  # of ROC AUC, on pooling the folds


def folds(subject: Subject) -> list[Fold]:
    view, grouping = subject.view, subject.cases.fold
    if grouping is None or view.fold is None or len(grouping.labels) > MOST_FOLDS_SHOWN:
        return []
    metrics = view.settings.group_metrics
    found = []
    for name, rows in zip(grouping.labels, rows_by_code(view.fold, len(grouping.labels)), strict=True):
        own = view.group(rows)
        found.append(Fold(name=name, n=own.n, metrics=estimates(own, metrics)))
    return found


def cross_validation(subject: Subject) -> CrossValidation | None:
    view, grouping = subject.view, subject.cases.fold
    if grouping is None:
        return None
    pooled = view.pooled
    areas = {
        metric.name: _folded_area(view, pooled, metric)
        for metric in view.reported_metrics
        if isinstance(metric, ScoreMetric)
        and metric.needs is Needs.SCORES
        and not isinstance(metric, PointMetric)
        and not estimate(view, metric).undefined
    }
    differ = ROC_AUC.name in areas and _scales_differ(view, pooled)
    lone = ROC_AUC.name in areas and any(has_lone_unit(one, ROC_AUC) for one in _binary_views(view))
    return CrossValidation(folds=len(grouping.labels), areas=areas, lone_units=lone, scales_differ=differ)


def _binary_views(view: View) -> Iterable[View]:
    return (
        [view]
        if view.task.has_positive_class
        else map(view.against_rest, np.flatnonzero(view.support).tolist())
    )


def _folded_area(view: View, pooled: View, metric: ScoreMetric) -> FoldedArea:
    counts = [averaged_folds(one, metric) for one in _binary_views(view)]
    value = estimate(pooled if any(counts) else view, metric).point
    return FoldedArea(fewest_folds=min(counts), most_folds=max(counts), pooled=value)


def _scales_differ(view: View, pooled: View) -> bool:
    within, across = influence_function(view, ROC_AUC), influence_function(pooled, ROC_AUC)
    loss = within.value - across.value
    if loss < NOTABLE_LOSS or obstacle(view, within):
        return False
    se = math.sqrt(view.design.variance(within.influence - across.influence))
    return loss > critical_for(view, within.units) * se
