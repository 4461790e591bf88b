"""Coverage: the share of the labelled cases that a model answers.

It is the accuracy of a model that is right whenever it answers, so it has accuracy's intervals and tests.
"""

from dataclasses import replace
from typing import TypeVar

import numpy as np

from reportgen.measure.compare.differences import ModelPair
from reportgen.measure.estimators.estimates import estimate
from reportgen.measure.estimators.proportions import share
from reportgen.measure.missing.roster import Roster, roster_of, rows_by_group
from reportgen.measure.pools import with_pool
from reportgen.measure.subject import Subject
from reportgen.measure.view import View
from reportgen.metrics.coverage import COVERAGE
from reportgen.metrics.decisions import ACCURACY
from reportgen.results.comparisons import Comparison
from reportgen.results.estimate import Estimate, Estimates
from reportgen.results.folds import Fold
from reportgen.results.groups import Pool
from reportgen.results.models import AtPrevalence, ClassResult, ModelResult, SliceResult

Measured = TypeVar("Measured", ModelResult, AtPrevalence, Fold)


def right_when_answered(roster: Roster) -> View:
    view = roster.view
    predicted = np.where(roster.answered, view.truth, (view.truth + 1) % len(view.classes))
    return replace(view, predicted=predicted, scores=None, apparent=False).subset(roster.labelled)


def without_hits(own: Estimate) -> Estimate:
    """Drop the count of hits, since hits are read as right answers, which these need not be."""
    return own.model_copy(update={"detail": own.detail and own.detail.model_copy(update={"hits": None})})


def _plus(others: Estimates, roster: Roster, in_use: bool = False) -> Estimates:
    if COVERAGE.name not in others:
        return others
    view = right_when_answered(roster)
    own = estimate(view.in_use(COVERAGE) if in_use else view, ACCURACY)
    return others | {COVERAGE.name: without_hits(own)}


def _filled(result: Measured, roster: Roster, in_use: bool = False) -> Measured:
    return result.model_copy(update={"metrics": _plus(result.metrics, roster, in_use)})


def with_coverage(result: ModelResult, subject: Subject) -> ModelResult:
    """Fill in the coverage wherever the config asks for it."""
    if COVERAGE.name not in result.metrics:
        return result
    roster, deployed = roster_of(subject), result.at_prevalence
    view, classes = right_when_answered(roster), dict(result.classes)
    for index, label in enumerate(view.classes):
        if label in classes and view.support[index]:
            own = without_hits(share(view, roster.answered[roster.labelled], view.truth == index))
            classes[label] = ClassResult(metrics=classes[label].metrics | {COVERAGE.name: own})
    fold_names = subject.cases.fold.labels if subject.cases.fold else ()
    folds = [
        _filled(fold, roster.group(np.asarray(roster.view.fold == fold_names.index(fold.name))))
        for fold in result.detail.folds
    ]
    update = {
        "at_prevalence": deployed and _filled(deployed, roster, in_use=True),
        "classes": classes,
        "slices": groups_with_coverage(result.slices, subject),
        "detail": result.detail.model_copy(update={"folds": folds}),
    }
    return _filled(result, roster).model_copy(update=update)


def groups_with_coverage(groups: list[SliceResult], subject: Subject) -> list[SliceResult]:
    roster = roster_of(subject)
    rows = {column: rows_by_group(subject, column) for column in subject.cases.slices}
    found = []
    for group in groups:
        own = roster.group(rows[group.column][group.value])
        detail = group.detail.model_copy(
            update={"at_prevalence": _plus(group.detail.at_prevalence, own, True)}
        )
        found.append(group.model_copy(update={"metrics": _plus(group.metrics, own), "detail": detail}))
    return found


def with_coverage_compared(
    comparisons: list[Comparison],
    model: Subject,
    baseline: Subject,
    column: str | None = None,
    value: str | None = None,
) -> list[Comparison]:
    """Compare coverage again on all cases, since it cannot differ on those that both models answered."""
    return [
        compared_coverage(model, baseline, column, value) if one.metric == COVERAGE.name else one
        for one in comparisons
    ]


def compared_coverage(
    model: Subject, baseline: Subject, column: str | None, value: str | None, pool: Pool | None = None
) -> Comparison:
    """Compare on all cases, answered or not: overall, in one group of a column, or else in one class."""
    views = []
    for subject in (model, baseline):
        roster = roster_of(subject)
        if column is not None:
            rows = with_pool(rows_by_group(subject, column), pool)
            roster = roster.group(rows.get(value or "", np.arange(0)))
        elif value is not None:
            roster = roster.group(roster.view.truth == roster.view.classes.index(value))
        views.append(right_when_answered(roster))
    pair = ModelPair(model.name, baseline.name, views[0], views[1], model.cases is baseline.cases)
    return pair.compare(ACCURACY).model_copy(update={"metric": COVERAGE.name})
