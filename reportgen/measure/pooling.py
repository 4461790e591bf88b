"""Metrics of the scores over several nights, from the little that is kept of each night's scores."""

import math
from collections.abc import Iterable, Sequence

from reportgen.measure import reasons
from reportgen.measure.estimators.estimates import estimates
from reportgen.measure.estimators.influence import bounded, unbounded
from reportgen.measure.subject import Subject
from reportgen.metrics import Metric, ScoreMetric, ScoreShare
from reportgen.results.estimate import Basis, Estimate, Estimates
from reportgen.results.tallies import Tally
from reportgen.stats.arrays import Ints
from reportgen.stats.normal import bounded_wald, critical
from reportgen.stats.pooled_auc import AucSums, auc_sums
from reportgen.stats.proportions import wilson

MEAN_OF_NIGHTS = "it is the mean of the nights' values"
NOT_KEPT = "some nights were counted before the config named it, and their logs are gone"


def summarise(subject: Subject, rows: Ints, metrics: Iterable[Metric]) -> tuple[Estimates, AucSums | None]:
    """Return what to keep of one night's rows: these estimates, and the sums that pool ROC AUC."""
    view = subject.view.subset(subject.place_in_view[rows[subject.answered[rows]]])
    is_ranked = view.task.has_positive_class and view.scores is not None and view.n
    return estimates(view, metrics), auc_sums(view.ranking) if is_ranked else None


def pooled(nights: Sequence[Tally], metric: ScoreMetric, confidence: float) -> Estimate:
    if metric.pools_by_rank_sums and (ranked := [night.ranks for night in nights if night.ranks]):
        sums = AucSums(*map(math.fsum, zip(*ranked, strict=True)))
        size = int(min(sums.positives, sums.negatives))
        if size < 2:
            return unbounded(sums.area, size, reasons.LONE_CASE)
        return bounded(sums.area, sums.limits(confidence), "within-nights", Basis(size=size))
    if any(metric.name not in night.estimates for night in nights):
        return Estimate.missing(NOT_KEPT)
    own = [night.estimates[metric.name] for night in nights]
    known = [(e, night.answered) for e, night in zip(own, nights, strict=True) if not e.undefined]
    if not known:
        return own[-1]
    total = sum(n for _, n in known)
    value = sum(e.point * n for e, n in known) / total
    if isinstance(metric, ScoreShare):
        return bounded(value, wilson(value, total, critical(confidence)), "wilson", Basis(size=total))
    errors = [e.detail.se * n for e, n in known if e.detail and e.detail.se]
    if not metric.mean_of_cases or len(errors) < len(known) or math.isinf(value):
        return unbounded(value, total, MEAN_OF_NIGHTS)
    se = math.hypot(*errors) / total
    limits = bounded_wald(value, se, critical(confidence), (metric.bounds[0], math.inf))
    return bounded(value, limits, "within-nights", Basis(size=total, se=se))
