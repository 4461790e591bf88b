"""Cases with sets of labels, recast as cases of one class each for the review's checks on repeats."""

from dataclasses import replace

import numpy as np

from reportgen.cases import Cases, ReviewData
from reportgen.measure.multilabel.view import LabelView
from reportgen.measure.subject import Subject
from reportgen.measure.view import View
from reportgen.stats.groups import row_kinds, rows_by_code
from reportgen.tasks import MulticlassTask

BY_NUMBER_OF_LABELS = MulticlassTask(("0", "1", "2", "3", "4 or more"))


def by_set(cases: Cases) -> Cases:
    """Make each set of labels a class, so that equal rows stay equal."""
    if cases.truth.ndim == 1:
        return cases
    models = {
        name: own if own.predicted is None else replace(own, predicted=row_kinds([own.predicted])[0])
        for name, own in cases.models.items()
    }
    return replace(cases, truth=row_kinds([cases.truth])[0], models=models)


def by_difficulty(review: ReviewData, models: list[Subject]) -> tuple[ReviewData, list[Subject]]:
    """Class the cases by their number of labels, and call those wrong that have more mistakes than usual."""
    if review.cases.truth.ndim == 1:
        return review, models
    size = len(BY_NUMBER_OF_LABELS.classes)
    classes = np.minimum(review.cases.truth.sum(1), size - 1)
    recast = []
    for model in models:
        view = model.view
        assert isinstance(view, LabelView)
        own = View(view.settings, BY_NUMBER_OF_LABELS, classes, view.design)
        if view.predicted is not None:
            wrong, usual = view.wrong_labels, np.zeros(len(classes))
            for rows in filter(len, rows_by_code(classes)):
                usual[rows] = min(np.median(wrong[rows]), max(wrong[rows].max() - 1, 0))
            own = replace(own, predicted=(classes + (wrong > usual)) % size)
        elif view.scores is not None:
            own = replace(own, scores=np.where(view.truth, view.scores, -view.scores).sum(1))
        recast.append(replace(model, view=own))
    return replace(review, cases=replace(review.cases, truth=classes)), recast
