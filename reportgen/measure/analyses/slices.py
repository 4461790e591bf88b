"""Each subgroup's own metrics, at the overall threshold, and how it stands against the other cases."""

from dataclasses import replace

import numpy as np

from reportgen import progress
from reportgen.measure.compare.contrasts import Gap, gap, with_contrasts
from reportgen.measure.compare.strata import Peers, is_missing_group
from reportgen.measure.estimators.estimates import estimates, estimates_in_use
from reportgen.measure.missing.coverage import right_when_answered, without_hits
from reportgen.measure.missing.roster import group_codes, roster_of
from reportgen.measure.subject import Subject
from reportgen.measure.view import View
from reportgen.metrics import Metric, Needs, metric_named
from reportgen.metrics.coverage import COVERAGE
from reportgen.metrics.decisions import ACCURACY
from reportgen.results.models import SliceDetail, SliceResult
from reportgen.stats.arrays import Floats, Ints, totals
from reportgen.stats.design import Design
from reportgen.stats.groups import rows_by_code

MOST_INDEXED = 10**6


def slices(subject: Subject, knows_unanswered: bool = True) -> list[SliceResult]:
    view, settings = subject.view.pooled, subject.view.settings
    metrics, priorities = settings.group_metrics, [metric_named(name) for name in settings.priority]
    of_decisions = [metric for metric in priorities if metric.needs is Needs.DECISIONS]
    of_scores = [metric for metric in priorities if metric.needs is not Needs.DECISIONS]
    results: list[SliceResult] = []
    gaps: list[dict[str, Gap]] = []
    for column, grouping in subject.cases.slices.items():
        progress.doing(f"Measuring {subject.name} by {column}")
        codes = grouping.codes[subject.answered]
        labels = grouping.labels
        outcomes, scored = Peers(*merged_outcomes(view, codes), labels), Peers(view, codes, labels)
        has_coverage = knows_unanswered and COVERAGE.name in settings.priority
        answers = Peers(*merged_outcomes(*answering(subject, column)), labels) if has_coverage else None
        for code, rows in enumerate(rows_by_code(codes, len(labels))):
            group, label = view.group(rows), labels[code]
            detail = SliceDetail(
                positives=int(group.support[1]) if view.task.has_positive_class else None,
                missing=is_missing_group(label),
                at_prevalence={} if settings.prevalence is None else estimates_in_use(group, metrics),
            )
            own = estimates(group, metrics)
            results.append(SliceResult(column=column, value=label, n=group.n, metrics=own, detail=detail))
            found = _gaps(outcomes, code, of_decisions) | _gaps(scored, code, of_scores)
            if answers and (one := _gaps(answers, code, [ACCURACY]).get(ACCURACY.name)):
                found[COVERAGE.name] = replace(one, rest=without_hits(one.rest))
            gaps.append({metric.name: found[metric.name] for metric in priorities if metric.name in found})
    return with_contrasts(results, gaps, 1 - view.confidence)


def answering(subject: Subject, column: str) -> tuple[View, Ints]:
    """Return the outcomes whose accuracy is the model's coverage, and their groups."""
    roster = roster_of(subject)
    return right_when_answered(roster), group_codes(subject, column)[roster.labelled]


def merged_outcomes(view: View, codes: Ints) -> tuple[View, Ints]:
    """Keep one row for each outcome in each group, so that a contrast costs no pass over every score."""
    if view.predicted is None:
        return view, codes
    unscored, k = replace(view, scores=None, ranked_like=None), len(view.classes)
    if not view.design.simple or view.price is not None:
        return unscored, codes
    held, counts = _sums_by((codes * k + view.truth) * k + view.predicted, view.design.count)
    merged = replace(unscored, truth=held // k % k, predicted=held % k, design=Design(counts), fold=None)
    return merged, held // k**2


def _sums_by(keys: Ints, amounts: Floats) -> tuple[Ints, Floats]:
    """Return the keys that occur, and their sums. Many classes make too many keys to index, so then sort."""
    if keys.max(initial=0) > MOST_INDEXED:
        held, place = np.unique(keys, return_inverse=True)
        return held, totals(place, amounts)
    sums = totals(keys, amounts)
    return np.flatnonzero(sums), sums[sums > 0]


def _gaps(peers: Peers, code: int, metrics: list[Metric]) -> dict[str, Gap]:
    if not metrics:
        return {}
    (whole, strata), recorded = peers.of(code), peers.are_recorded(code)
    inside = strata.codes == code
    group, rest = whole.group(inside), whole.group(~inside)
    return {
        metric.name: replace(one.as_shown(whole, rest, inside, metric, strata), rest_is_recorded=recorded)
        for metric in metrics
        if (one := gap(whole, group, rest, inside, metric, strata))
    }
