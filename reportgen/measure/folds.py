"""Each fold of a cross-validation."""

from reportgen.measure.estimates import estimates, group_metrics
from reportgen.measure.subject import Subject
from reportgen.results.folds import Fold
from reportgen.stats.groups import rows_by_code

MOST_FOLDS_SHOWN = 100  # beyond this, as in leave-one-out, a fold's own numbers say nothing


def folds(subject: Subject) -> list[Fold]:
    view, grouping = subject.view, subject.cases.fold
    if grouping is None or view.fold is None or len(grouping.labels) > MOST_FOLDS_SHOWN:
        return []
    metrics = group_metrics(view.config)
    found = []
    for name, rows in zip(grouping.labels, rows_by_code(view.fold, len(grouping.labels)), strict=True):
        own = view.subset(rows).changed(fold=None)
        found.append(Fold(name=name, n=own.n, metrics=estimates(own, metrics)))
    return found
