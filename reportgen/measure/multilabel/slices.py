"""Each subgroup's averages over the labels, and how they stand against those of the other cases."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen import progress
from reportgen.measure.compare.contrasts import FEWEST_FOR_WALD, Gap, wald_gap, with_contrasts
from reportgen.measure.compare.strata import Peers, Strata, is_missing_group
from reportgen.measure.estimators.estimates import estimate, estimates
from reportgen.measure.multilabel.view import LabelView
from reportgen.measure.subject import Subject
from reportgen.measure.view import View
from reportgen.metrics import Metric, Needs, metric_named
from reportgen.results.models import SliceDetail, SliceResult
from reportgen.stats.arrays import Bools


def slices(subject: Subject) -> list[SliceResult]:
    view, settings = subject.view, subject.view.settings
    assert isinstance(view, LabelView)
    metrics = settings.with_named(["recall", "precision", "f1", *["roc_auc"] * (view.predicted is None)])
    if all(metric.needs is Needs.DECISIONS for metric in metrics):
        view = replace(view, scores=None)
    results, gaps = [], []
    for column, grouping in subject.cases.slices.items():
        progress.doing(f"Measuring {subject.name} by {column}")
        peers = Peers(view, grouping.codes, grouping.labels)
        for code, label in enumerate(grouping.labels):
            inside = grouping.codes == code
            group, detail = view.group(inside), SliceDetail(missing=is_missing_group(label))
            own = estimates(group, metrics)
            results.append(SliceResult(column=column, value=label, n=group.n, metrics=own, detail=detail))
            gaps.append(_gaps(group, peers, code))
    return with_contrasts(results, gaps, 1 - view.confidence)


def _gaps(group: View, peers: Peers, code: int) -> dict[str, Gap]:
    """Test on the labels that both sides have enough of, so that a rare one does not rule a test out."""
    whole, strata = peers.of(code)
    assert isinstance(whole, LabelView)
    inside = strata.codes == code
    rest = whole.group(~inside)
    sizes = [size for own in (group, rest) for size in (own.units_by_class, own.n - own.support)]
    common = np.min(sizes, axis=0) >= FEWEST_FOR_WALD
    is_narrowed, narrowed = bool(whole.support[~common].any()), (whole, group, rest)
    if common.any() and not common.all():
        kept = whole.of_labels(common)
        narrowed = (kept, kept.group(inside), kept.group(~inside))
    at_one_prior = [replace(view, prior=narrowed[0].shares) for view in narrowed]
    gaps = {}
    for metric in map(metric_named, whole.settings.priority):
        own, others = estimate(group, metric), estimate(rest, metric)
        if own.value is None or others.value is None:
            continue
        of_sets, way = metric.is_share_of_cases, own.value - others.value
        views = (whole, group, rest) if of_sets else narrowed
        p = _p_value(views, inside, strata, metric, way) if of_sets or common.any() else None
        can_reweight = metric.follows_prevalence and metric.needs is Needs.DECISIONS and not of_sets
        is_shown = p is not None and p < 1 - whole.confidence
        again = _p_value(at_one_prior, inside, strata, metric, way) if can_reweight and is_shown else None
        gaps[metric.name] = Gap(
            others,
            p,
            again,
            common_classes_only=is_narrowed and not of_sets and p is not None,
            rest_is_recorded=peers.are_recorded(code),
        ).as_shown(whole, rest, inside, metric, strata)
    return gaps


def _p_value(
    views: Sequence[View], inside: Bools, strata: Strata, metric: Metric, way: float
) -> float | None:
    """Test a gap. The p-value is 1 if it runs against the one that is shown."""
    whole, group, rest = views
    difference, p = wald_gap(whole, group, rest, inside, metric, strata)
    return p if p is None or difference * way > 0 else 1.0
