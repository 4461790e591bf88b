"""Everything about one model."""

import math
from typing import Any

import numpy as np

from reportgen import progress
from reportgen.measure.analyses import bands, classes
from reportgen.measure.analyses.abstentions import abstentions
from reportgen.measure.analyses.calibration import calibration
from reportgen.measure.analyses.folds import cross_validation, folds
from reportgen.measure.analyses.no_skill import constant_guesses
from reportgen.measure.analyses.slices import slices
from reportgen.measure.estimators import two_by_two
from reportgen.measure.estimators.estimates import estimates, estimates_in_use, reported_metrics
from reportgen.measure.estimators.proportions import share
from reportgen.measure.subject import Subject
from reportgen.measure.thresholds import tradeoff
from reportgen.measure.view import View
from reportgen.results.analyses import ModelDetail
from reportgen.results.estimate import Estimates
from reportgen.results.models import AtPrevalence, ClassResult, ModelResult, OutcomeCounts
from reportgen.stats.arrays import totals

MOST_CLASSES_IN_FULL = 30
FEWEST_TO_TELL_ANSWERS = 10  # fewer cases may have two scores by chance


def model_result(subject: Subject) -> ModelResult:
    progress.doing(f"Measuring {subject.name}")
    view = subject.view
    metrics, prevalence = reported_metrics(view.config, view.binary), view.config.prevalence
    overall = estimates(view, metrics)
    by_class = {} if view.binary else dict(zip(view.classes, classes.class_estimates(view), strict=True))
    at_prevalence, constant_at_prevalence = None, {}
    if prevalence is not None:
        at_prevalence = AtPrevalence(prevalence=prevalence, metrics=estimates_in_use(view, metrics))
        constant_at_prevalence = constant_guesses(view, metrics, np.array([1 - prevalence, prevalence]))
    detail = ModelDetail(
        decided_by=subject.decided_by,
        scores=None if view.scores is None else "probabilities" if view.probabilities else "other",
        scores_are_answers=_has_two_values(view),
        direction="higher" if subject.sign == 1 else "lower",
        support=dict(zip(view.classes, map(int, view.support), strict=True)),
        shares=dict(zip(view.classes, view.shares.tolist(), strict=True)),
        constant=constant_guesses(view, metrics, view.shares),
        constant_at_prevalence=constant_at_prevalence,
        weighted=view.design.weight is not None,
        clusters=None if view.design.cluster is None else view.design.units,
        abstentions=abstentions(subject),
        folds=folds(subject),
        cross_validation=cross_validation(subject),
        **(_binary_detail(subject) if view.binary else _multiclass_detail(view, list(by_class.values()))),
    )
    return ModelResult(
        name=subject.name,
        n=view.n,
        threshold=subject.threshold,
        counts=_counts(view),
        matrix=_matrix(view),
        metrics=overall,
        classes={label: ClassResult(metrics=own) for label, own in by_class.items()},
        at_prevalence=at_prevalence,
        slices=slices(subject),
        detail=detail,
    )


def _has_two_values(view: View) -> bool:
    if view.scores is None or view.n < FEWEST_TO_TELL_ANSWERS:
        return False
    low, high = view.scores.min(), view.scores.max()
    return bool(low < high and ((view.scores == low) | (view.scores == high)).all())


def _binary_detail(subject: Subject) -> dict[str, Any]:
    view, sign, both_sides = subject.view, subject.sign, subject.view.support.all()
    detail: dict[str, Any] = {"tuning": subject.tuning}
    if view.predicted is not None:
        detail["cells"] = tradeoff.as_cells(two_by_two.mass_cells(view))
    if not view.n:
        return detail
    detail["prevalence"] = share(view, view.positive)
    detail["risk"] = None if math.isnan(view.costs.risk) else view.costs.risk
    if view.predicted is not None and both_sides:
        detail["prevalence_curve"] = bands.prevalence_curve(view)
    if view.scores is not None:
        detail["curve"] = tradeoff.curve(view.ranking, sign, subject.threshold)
        detail["thresholds"] = tradeoff.threshold_table(view.ranking, sign, subject.threshold, subject.binned)
        detail["histogram"] = tradeoff.histogram(view.ranking, sign, view.probabilities)
        detail["split_histogram"] = tradeoff.split_histogram(
            view.ranking, sign, view.probabilities, subject.threshold
        )
        detail["stops"] = tradeoff.stops(view.ranking, sign) if both_sides else None
    if view.probabilities:
        detail["calibration"] = calibration(view)
        detail["decision_curve"] = bands.decision_curve(view) if both_sides else None
    return detail


def _multiclass_detail(view: View, by_class: list[Estimates]) -> dict[str, Any]:
    return {
        "weighted_averages": classes.weighted_averages(view, by_class),
        "partial_averages": classes.partial_averages(view, by_class),
        "top_k": classes.top_k(view),
    }


def _counts(view: View) -> OutcomeCounts | None:
    if not view.binary or view.predicted is None:
        return None
    tp, fp, fn, tn = map(int, two_by_two.case_cells(view))
    return OutcomeCounts(tp=tp, fp=fp, fn=fn, tn=tn)


def _matrix(view: View) -> dict[str, dict[str, int]] | None:
    if view.predicted is None:
        return None
    labels, size = view.classes, len(view.classes)
    matrix = {label: dict.fromkeys(labels if size <= MOST_CLASSES_IN_FULL else (), 0) for label in labels}
    codes = view.truth * size + view.predicted
    if size <= MOST_CLASSES_IN_FULL:
        held = np.arange(size * size)
    else:
        held, codes = np.unique(codes, return_inverse=True)
    for code, count in zip(held.tolist(), totals(codes, view.design.count, len(held)).tolist(), strict=True):
        matrix[labels[code // size]][labels[code % size]] = int(count)
    return matrix
