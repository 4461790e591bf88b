"""Everything about one model."""

from collections.abc import Callable
from typing import Any

import numpy as np

from reportgen import progress
from reportgen.measure.analyses import bands, classes, grading
from reportgen.measure.analyses.abstentions import abstentions
from reportgen.measure.analyses.calibration import calibration, class_calibration
from reportgen.measure.analyses.folds import cross_validation, folds
from reportgen.measure.analyses.net_benefit import decision_curve
from reportgen.measure.analyses.no_skill import no_skill_baselines
from reportgen.measure.analyses.slices import slices
from reportgen.measure.estimators import own_prices, two_by_two
from reportgen.measure.estimators.estimates import estimates, estimates_in_use
from reportgen.measure.estimators.proportions import share
from reportgen.measure.subject import Subject
from reportgen.measure.thresholds import tradeoff
from reportgen.measure.thresholds.cutoffs import between_cutoffs, cutoffs
from reportgen.measure.thresholds.points import points
from reportgen.measure.view import View
from reportgen.results.analyses import ModelDetail
from reportgen.results.models import AtPrevalence, ClassResult, ModelResult, OutcomeCounts
from reportgen.stats.arrays import totals
from reportgen.tasks.task import Analysis

MOST_CLASSES_IN_FULL = 30
FEWEST_TO_TELL_ANSWERS = 10  # fewer cases may have two scores by chance


def model_result(subject: Subject) -> ModelResult:
    progress.doing(f"Measuring {subject.name}")
    view = subject.view
    metrics, prevalence = view.reported_metrics, view.settings.prevalence
    overall = estimates(view, metrics)
    at_prevalence, constant_at_prevalence = None, {}
    if prevalence is not None:
        at_prevalence = AtPrevalence(prevalence=prevalence, metrics=estimates_in_use(view, metrics))
        constant_at_prevalence = no_skill_baselines(view, metrics, np.array([1 - prevalence, prevalence]))
    detail = ModelDetail(
        decided_by=subject.decided_by,
        scores=subject.score_kind,
        scores_are_answers=_has_two_values(view),
        direction="higher" if subject.sign == 1 else "lower",
        support=subject.support,
        shares=dict(zip(view.classes, view.shares.tolist(), strict=True)),
        constant=no_skill_baselines(view, metrics, view.shares),
        constant_at_prevalence=constant_at_prevalence,
        weighted=view.design.weight is not None,
        clusters=None if view.design.cluster is None else view.design.units,
        effective_clusters=view.design.effective_clusters,
        abstentions=abstentions(subject),
        folds=folds(subject),
        cross_validation=cross_validation(subject),
        **{key: value for name in view.task.analyses for key, value in ANALYSES[name](subject).items()},
    )
    return ModelResult(
        name=subject.name,
        n=view.n,
        threshold=subject.threshold,
        counts=_counts(view),
        matrix=_matrix(view),
        metrics=overall,
        classes={
            label: ClassResult(metrics=own)
            for label, own in classes.class_estimates(view).items()
            if label in view.task.listed
        },
        unlisted=_unlisted(subject),
        at_prevalence=at_prevalence,
        slices=slices(subject),
        cutoffs=cutoffs(subject),
        between_cutoffs=between_cutoffs(subject),
        detail=detail,
    )


def _unlisted(subject: Subject) -> dict[str, int] | None:
    cases, rows = subject.cases, subject.cases.models[subject.name].unlisted
    if rows is None or subject.decided_by != "labels" or not (rows & subject.answered).any():
        return None
    counts = totals(cases.truth, cases.count * (rows & subject.answered) * 1.0, len(subject.view.task.listed))
    return dict(zip(subject.view.task.listed, map(int, counts), strict=True))


def _has_two_values(view: View) -> bool:
    if view.scores is None or view.n < FEWEST_TO_TELL_ANSWERS:
        return False
    low, high = view.scores.min(), view.scores.max()
    return bool(low < high and ((view.scores == low) | (view.scores == high)).all())


def _decisions(subject: Subject) -> dict[str, Any]:
    view = subject.view
    detail: dict[str, Any] = {"tuning": subject.tuning, "amounts": own_prices.amounts(view)}
    if view.predicted is not None:
        detail["cells"] = tradeoff.as_cells(two_by_two.mass_cells(view))
        detail["prevalence_curve"] = bands.prevalence_curve(view) if view.support.all() else None
    if view.n:
        detail["prevalence"] = share(view, view.positive)
        detail["risk"] = view.costs.risk if view.costs.gives("risk") else None
    return detail


def _scores(subject: Subject) -> dict[str, Any]:
    view, sign, threshold = subject.view, subject.sign, subject.threshold
    if view.scores is None or not view.n:
        return {}
    return {
        "curve": tradeoff.curve(view.ranking, sign, threshold),
        "thresholds": tradeoff.threshold_table(view.ranking, sign, subject.short_threshold),
        "histogram": tradeoff.histogram(view.ranking, sign, view.probabilities),
        "split_histogram": tradeoff.split_histogram(view.ranking, sign, view.probabilities, threshold),
        "points": points(view, sign),
        "stops": tradeoff.stops(view.ranking, sign) if view.support.all() else None,
        "strata": grading.strata(subject),
    }


def _probabilities(subject: Subject) -> dict[str, Any]:
    view = subject.view
    if not view.probabilities or not view.n:
        return {}
    curve = decision_curve(view) if view.support.all() else None
    return {"calibration": calibration(view), "decision_curve": curve}


# Each gives some fields of ModelDetail.
ANALYSES: dict[Analysis, Callable[[Subject], dict[str, Any]]] = {
    "decisions": _decisions,
    "scores": _scores,
    "probabilities": _probabilities,
    "class_averages": lambda subject: {
        "weighted_averages": classes.weighted_averages(subject.view),
        "partial_averages": classes.partial_averages(subject.view),
    },
    "class_calibration": lambda subject: {"class_calibration": class_calibration(subject.view)},
    "top_k": lambda subject: {"top_k": classes.top_k(subject.view)},
    "grading": lambda subject: {"grading": grading.grading(subject.view)},
}


def _counts(view: View) -> OutcomeCounts | None:
    if not view.task.has_positive_class or view.predicted is None:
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
    return {label: matrix[label] for label in view.task.listed}
