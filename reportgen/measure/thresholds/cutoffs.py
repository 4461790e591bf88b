"""Further named thresholds, such as a rule-out and a rule-in, and the cases that fall between them."""

from itertools import pairwise

import numpy as np

from reportgen.measure.estimators.estimates import estimates, estimates_in_use
from reportgen.measure.estimators.proportions import share
from reportgen.measure.estimators.two_by_two import case_cells, outcome_counts
from reportgen.measure.subject import Subject
from reportgen.metrics import metric_named
from reportgen.results.models import AtPrevalence, BetweenCutoffs, Cutoff
from reportgen.stats.arrays import Bools, dot

METRICS = ("recall", "specificity", "precision", "npv", "lr_positive", "lr_negative")


def _named(subject: Subject) -> dict[str, float]:
    """Return the model's cutoffs, with the most lenient first."""
    view = subject.view
    own = view.settings.models[subject.name].cutoffs if view.scores is not None and view.n else {}
    return dict(sorted(own.items(), key=lambda cutoff: subject.sign * cutoff[1]))


def _flagged(subject: Subject, threshold: float) -> Bools:
    assert subject.view.scores is not None
    return subject.view.scores >= subject.sign * threshold


def cutoffs(subject: Subject) -> dict[str, Cutoff]:
    return {name: _cutoff(subject, threshold) for name, threshold in _named(subject).items()}


def _cutoff(subject: Subject, threshold: float) -> Cutoff:
    view = subject.view.changed(predicted=_flagged(subject, threshold).astype(np.int64), apparent=False)
    metrics, at_prevalence = [metric_named(name) for name in METRICS], None
    if (prevalence := view.settings.prevalence) is not None:
        moving = estimates_in_use(view, (metric for metric in metrics if metric.follows_prevalence))
        at_prevalence = AtPrevalence(prevalence=prevalence, metrics=moving)
    return Cutoff(
        threshold=threshold,
        counts=outcome_counts(case_cells(view)),
        metrics=estimates(view, metrics),
        at_prevalence=at_prevalence,
    )


def between_cutoffs(subject: Subject) -> list[BetweenCutoffs]:
    view, found = subject.view, []
    for (lenient, first), (strict, second) in pairwise(_named(subject).items()):
        rows = _flagged(subject, first) & ~_flagged(subject, second)
        n, positives = (int(dot(view.design.count, own)) for own in (rows, rows & view.positive))
        found.append(
            BetweenCutoffs(lenient=lenient, strict=strict, n=n, positives=positives, share=share(view, rows))
        )
    return found
