"""The cases that a model leaves unanswered."""

from dataclasses import replace

import numpy as np

from reportgen.measure import reasons
from reportgen.measure.estimators.estimates import estimate
from reportgen.measure.estimators.proportions import share
from reportgen.measure.missing.imputation import imputed, reaches_worst, wrong_answers
from reportgen.measure.missing.roster import Roster, roster_of
from reportgen.measure.subject import Subject
from reportgen.measure.view import View
from reportgen.metrics import Better, Metric, metric_named
from reportgen.metrics.decisions import ACCURACY, RECALL, SPECIFICITY
from reportgen.results.estimate import Estimate, Estimates
from reportgen.results.exclusions import Abstentions
from reportgen.stats.arrays import Bools

NO_ANSWER = "no answer"


def abstentions(subject: Subject) -> Abstentions | None:
    """Count them in the roster, as the requirements do, so that those which no model scored are included."""
    if subject.answered.all() and not subject.cases.left_out:
        return None
    view, roster = subject.view, roster_of(subject)
    labelled, unanswered = roster.view.subset(roster.labelled), ~roster.answered[roster.labelled]
    if not unanswered.any():
        return None
    everyone = View(view.settings, view.task, labelled.truth, labelled.design, apparent=view.apparent)
    by_class, shares = {}, {}
    for index, label in enumerate(view.classes):
        rows = everyone.truth == index
        by_class[label] = int(everyone.design.count[rows & unanswered].sum())
        if rows.any():
            shares[label] = share(everyone, unanswered, rows)
        else:
            shares[label] = Estimate.missing("no case belongs to this class")
    usual = _as_errors(subject, everyone, ~unanswered)
    targets = [metric for metric in _with_targets(view) if metric.name not in usual]
    as_errors = {metric.name: _least_favourable(roster, metric) for metric in targets} | usual
    return Abstentions(
        by_class=by_class,
        share=shares,
        as_errors=as_errors,
        could_be_worse=[name for name in as_errors if not reaches_worst(metric_named(name), view.task)],
        absent=roster.cases(roster.labelled & roster.absent),
        unscored=roster.cases(roster.labelled) - int(subject.cases.count.sum()),
        has_own_target=view.settings.accepts_unanswered(subject.name),
    )


def _with_targets(view: View) -> list[Metric]:
    """List them for an appendix, whose readers take its sensitivity analysis to cover every target."""
    required = {metric_named(own.metric).name for own in view.settings.requirements}
    metrics = view.reported_metrics if view.settings.report == "appendix" else ()
    return [metric for metric in metrics if metric.name in required and not metric.counts_unanswered]


def _least_favourable(roster: Roster, metric: Metric) -> Estimate:
    """Make the mistakes that a requirement is tried with, and keep the least favourable result."""
    view, answered = roster.view, roster.answered
    if not (answered & roster.labelled).any():
        return Estimate.missing(reasons.NO_CASES)
    found = [
        estimate(imputed(view, answered, ~answered, answers, metric).subset(roster.labelled), metric)
        for answers in wrong_answers(view, answered, roster.labelled, metric)
    ]
    if metric.better is Better.NEARER:
        return max(found, key=lambda own: abs(own.point - metric.ideal))
    return (min if metric.better is Better.HIGHER else max)(found, key=lambda own: own.point)


def _as_errors(subject: Subject, everyone: View, answered: Bools) -> Estimates:
    metrics = (RECALL, SPECIFICITY, ACCURACY) if everyone.task.has_positive_class else (RECALL, ACCURACY)
    if subject.view.predicted is None:
        reason = reasons.NO_THRESHOLD if subject.view.n else reasons.NO_CASES
        return {metric.name: Estimate.missing(reason) for metric in metrics}
    task, predicted = everyone.task, 1 - everyone.truth
    if not task.has_positive_class:  # no one class is to blame, so there is no specificity to charge it to
        predicted = np.full_like(everyone.truth, len(task.classes))
        task = replace(task, classes=(*task.classes, NO_ANSWER))
    predicted[answered] = subject.view.predicted
    mistaken = everyone.changed(predicted=predicted, task=task)
    return {metric.name: estimate(mistaken, metric) for metric in metrics}
