"""Everything about one model that gives sets of labels."""

from dataclasses import replace

import numpy as np

from reportgen import progress
from reportgen.measure.estimators.averages import partial_averages
from reportgen.measure.estimators.estimates import estimate, estimates
from reportgen.measure.estimators.two_by_two import outcome_counts
from reportgen.measure.multilabel import counts, scores
from reportgen.measure.multilabel.slices import slices
from reportgen.measure.multilabel.view import LabelView, label_metrics
from reportgen.measure.subject import Subject
from reportgen.metrics import Averaged, Metric, ScoreMetric, unaveraged
from reportgen.results.analyses import LabelSets, ModelDetail, NoSkillBaseline
from reportgen.results.estimate import Estimates
from reportgen.results.models import ClassResult, ModelResult
from reportgen.stats.arrays import dot, totals
from reportgen.stats.groups import row_kinds

FOR_EACH_LABEL = ("recall", "specificity", "precision", "f1")
OF_SCORES = ("roc_auc", "average_precision")


def label_model_result(subject: Subject) -> ModelResult:
    progress.doing(f"Measuring {subject.name}")
    view = subject.view
    assert isinstance(view, LabelView)
    by_label = _label_estimates(view)
    values = {name: np.array([own[name].point for own in by_label]) for name in by_label[0]}
    thresholds = dict(zip(view.classes, subject.label_thresholds, strict=False))
    cells = [None if view.predicted is None else outcome_counts(own) for own in view.case_cells.T]
    detail = ModelDetail(
        decided_by=subject.decided_by,
        scores=subject.score_kind,
        scores_are_answers=view.scores is not None and bool(((view.scores == 0) | (view.scores == 1)).all()),
        support=subject.support,
        shares=dict(zip(view.classes, view.shares.tolist(), strict=True)),
        constant={m.name: own for m in view.reported_metrics if (own := _no_skill(view, m))},
        weighted=view.design.weight is not None,
        clusters=view.design.clusters(view.design.units),
        effective_clusters=view.design.effective_clusters,
        partial_averages=partial_averages(view, values),
        label_sets=LabelSets(
            without_labels=int(dot(view.design.count, ~view.truth.any(1))),
            wrong=None if view.predicted is None else int(dot(view.design.count, view.wrong_labels > 0)),
        ),
    )
    return ModelResult(
        name=subject.name,
        n=view.n,
        threshold=subject.threshold,
        counts=None,
        matrix=None,
        metrics=estimates(view, view.reported_metrics),
        classes={
            label: ClassResult(metrics=own, counts=outcomes, threshold=thresholds.get(label))
            for label, own, outcomes in zip(view.classes, by_label, cells, strict=True)
        },
        slices=slices(subject),
        detail=detail,
    )


def _label_estimates(view: LabelView) -> list[Estimates]:
    listed = view.settings.with_named([*FOR_EACH_LABEL, *(() if view.scores is None else OF_SCORES)])
    metrics = {metric.name: metric for metric in label_metrics(view, listed)}
    scored = {
        name: scores.by_label(view, metric).estimates
        for name, metric in metrics.items()
        if isinstance(metric, ScoreMetric) and view.supplies(metric)
    }
    ones = map(view.against_rest, range(len(view.classes)))
    return [
        {name: scored[name][index] if name in scored else estimate(one, m) for name, m in metrics.items()}
        for index, one in enumerate(ones)
    ]


def _no_skill(view: LabelView, metric: Metric) -> NoSkillBaseline | None:
    """Return the best that one set of labels for every case would score, or one score for each label."""
    shares, base = view.shares, unaveraged(metric)
    if isinstance(base, ScoreMetric):
        # Pooled, constant scores rank the labels by their prevalence, which is worth more than chance.
        if (level := base.no_skill) is None or counts.is_pooled(view, metric):
            return None
        levels = [level(np.array([1 - share, share])) if callable(level) else level for share in shares]
        weights = shares if isinstance(metric, Averaged) else shares > 0
        return NoSkillBaseline(value=round(float(np.average(levels, weights=weights)), 14))
    if metric.is_share_of_cases:
        return NoSkillBaseline(
            value=float(totals(row_kinds([view.truth])[0], view.design.mass).max() / view.n)
        )
    # The best set holds the commonest few labels.
    given = np.arange(len(shares) + 1)[:, None] > np.argsort(
        np.argsort(-shares, kind="stable"), kind="stable"
    )
    cells = np.array([shares * given, (1 - shares) * given, shares * ~given, (1 - shares) * ~given])
    values = counts.evaluate(replace(view, predicted=None), metric, cells)
    known = values[np.isfinite(values)].tolist()
    return NoSkillBaseline(value=round(max(known, key=lambda x: metric.gain(0.0, x)), 14)) if known else None
