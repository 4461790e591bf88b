"""The numbers that requirements on groups need beyond each group's own: pools, classes and covariance."""

import numpy as np
import scipy

from reportgen.config import Requirement
from reportgen.measure.compare.pairs import class_pairs, group_pairs, model_pair
from reportgen.measure.estimators.estimates import estimate, influence_function
from reportgen.measure.missing.coverage import compared_coverage, right_when_answered, without_hits
from reportgen.measure.missing.roster import group_codes, roster_of
from reportgen.measure.pools import with_pool
from reportgen.measure.subject import Subject
from reportgen.measure.view import View
from reportgen.metrics import Metric, metric_named
from reportgen.metrics.decisions import ACCURACY
from reportgen.results.comparisons import Comparison
from reportgen.results.estimate import Estimate
from reportgen.results.groups import POOLED, Correlations, Grouped, GroupValue, Pool, gap_between
from reportgen.stats.arrays import Ints
from reportgen.stats.groups import rows_by_label


class Groups:
    """One model's cases in the groups that one requirement judges."""

    def __init__(self, subject: Subject, requirement: Requirement) -> None:
        self.requirement, self.metric = requirement, metric_named(requirement.metric)
        column = requirement.in_each or ""
        self.view, self.pool = subject.view, subject.view.settings.pools.get(requirement)
        grouping = subject.cases.slices[column]
        codes = grouping.codes[subject.answered]
        self.is_coverage = self.metric.counts_unanswered
        if self.is_coverage:
            roster = roster_of(subject)
            self.view, self.metric = right_when_answered(roster), ACCURACY
            codes = group_codes(subject, column)[roster.labelled]
        self.rows = with_pool(rows_by_label(grouping.labels, codes), self.pool)

    def value(self, label: str) -> GroupValue:
        own = group_value(label, self.view.group(self.rows[label]), self.metric)
        return own.model_copy(update={"estimate": without_hits(own.estimate)}) if self.is_coverage else own

    def gap(self) -> Estimate:
        return gap_estimate(
            self.requirement, list(map(self.value, self.rows)), self.view, self.correlations()
        )

    def correlations(self) -> Correlations:
        """Find the groups whose estimates move apart, as when only one case in each cluster is chosen."""
        design = self.view.design
        if design.cluster is None or not self.requirement.is_gap:
            return {}
        labels, sums = [], []
        for label, rows in self.rows.items():
            if estimate(group := self.view.group(rows), self.metric).limits:
                labels.append(label)
                sums.append(_by_cluster(group, self.metric, design.cluster[rows], design.units))
        if not labels:
            return {}
        stacked = scipy.sparse.vstack(sums, format="csr")
        covariance = (stacked @ stacked.T).toarray()
        spread = np.sqrt(np.diag(covariance))
        return {
            (labels[a], labels[b]): float(covariance[a, b] / (spread[a] * spread[b]))
            for a, b in np.argwhere(covariance < 0)
        }


def _by_cluster(group: View, metric: Metric, cluster: Ints, clusters: int) -> object:
    pulls = group.design.mass * influence_function(group, metric).influence
    return scipy.sparse.csr_array((pulls, (np.zeros_like(cluster), cluster)), shape=(1, clusters))


def group_value(label: str, view: View, metric: Metric) -> GroupValue:
    return GroupValue(value=label, n=view.n, estimate=estimate(view.in_use(metric), metric))


def gap_estimate(
    requirement: Requirement, groups: list[GroupValue], view: View, correlations: Correlations | None = None
) -> Estimate:
    return gap_between(groups, requirement.min_ratio is not None, view.confidence, correlations)[0]


def grouped(subjects: list[Subject]) -> dict[tuple[str, int], Grouped]:
    settings, found = subjects[0].view.settings, {}
    baseline = next(subject for subject in subjects if subject.name == settings.baseline)
    for index, requirement in enumerate(settings.requirements):
        for subject in subjects if requirement.group_key else ():
            groups = Groups(subject, requirement)
            pool, is_compared = groups.pool, requirement.max_drop is not None and subject is not baseline
            found[subject.name, index] = Grouped(
                pool,
                groups.value(POOLED) if pool else None,
                _compared(subject, baseline, requirement, pool) if pool and is_compared else None,
                groups.correlations(),
                _by_class(subject, baseline, groups) if requirement.label and is_compared else {},
            )
    return found


def _by_class(model: Subject, baseline: Subject, groups: Groups) -> dict[str, tuple[Estimate, Comparison]]:
    column, value, metric = groups.requirement.in_each or "", groups.requirement.group or "", groups.metric
    pair = dict(group_pairs(model_pair(model, baseline), model, baseline, column)).get(value)
    if pair is None or value not in groups.rows:
        return {}
    view = groups.view.group(groups.rows[value])
    return {
        label: (estimate(view.against_rest(index).in_use(metric), metric), own.compare(metric))
        for index, (label, own) in enumerate(class_pairs(pair))
    }


def _compared(model: Subject, baseline: Subject, requirement: Requirement, pool: Pool) -> Comparison:
    metric, column = metric_named(requirement.metric), requirement.in_each or ""
    if metric.counts_unanswered:
        return compared_coverage(model, baseline, column, POOLED, pool)
    pairs = dict(group_pairs(model_pair(model, baseline), model, baseline, column, pool))
    return pairs[POOLED].compare(metric)
