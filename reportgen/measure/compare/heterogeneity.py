"""Whether a metric, or two models' difference in it, varies over the groups of a column."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import scipy

from reportgen import progress
from reportgen.measure.analyses.slices import answering, merged_outcomes
from reportgen.measure.compare.contrasts import FEWEST_FOR_WALD, limiting_units, scaling_size, whole_influence
from reportgen.measure.compare.pairs import kept, model_pair
from reportgen.measure.compare.strata import Peers, is_missing_group
from reportgen.measure.estimators.estimates import estimate, influence_function
from reportgen.measure.estimators.influence import obstacle
from reportgen.measure.subject import Subject
from reportgen.measure.view import View
from reportgen.metrics import Metric, Needs, ScoreMetric, Undefined, metric_named
from reportgen.metrics.decisions import ACCURACY
from reportgen.results.estimate import Estimate
from reportgen.results.subgroups import OTHER_CLASSES, Heterogeneity
from reportgen.stats.arrays import Bools, Floats, Ints, divide, dot
from reportgen.stats.groups import rows_by_label
from reportgen.stats.heterogeneity import equal_proportions_p, equal_values_p, mover
from reportgen.stats.multiplicity import holm
from reportgen.stats.normal import critical, has_spread
from reportgen.stats.proportions import newcombe


@dataclass(frozen=True)
class Split:
    """One model's cases in groups, for one metric."""

    whole: View
    metric: Metric
    rows: dict[str, Ints]
    groups: dict[str, View]
    labels: Sequence[str]
    peers: Peers

    @classmethod
    def of(cls, view: View, metric: Metric, codes: Ints, labels: Sequence[str]) -> "Split":
        rows = rows_by_label(labels, codes)
        groups = {label: view.group(own) for label, own in rows.items()}
        return cls(view, view.task.equivalent(metric), rows, groups, labels, Peers(view, codes, labels))

    def is_comparable(self, group: View) -> bool:
        """Averages over different classes are different quantities."""
        is_one_table = self.whole.task.has_positive_class or self.metric.pools_classes
        return is_one_table or bool(((group.support > 0) == (self.whole.support > 0)).all())

    @cached_property
    def comparable_codes(self) -> list[int]:
        return [self.labels.index(label) for label, own in self.groups.items() if self.is_comparable(own)]

    def units(self, group: View | None) -> int:
        """Count the independent units that a Wald test would rest on; 0 where it would not be valid."""
        is_biased = isinstance(self.metric, ScoreMetric) and self.metric.noise_bias  # by the group's size
        if group is None or is_biased or not self.is_comparable(group):
            return 0
        try:
            statistic = influence_function(group, self.metric)
        except Undefined:
            return 0
        return 0 if obstacle(group, statistic) else limiting_units(group, self.metric, statistic)


def heterogeneity(subjects: list[Subject]) -> list[Heterogeneity]:
    """Test each model, and then each model against the baseline. Only an appendix shows these."""
    settings = subjects[0].view.settings
    if settings.report != "appendix" or not settings.slicings:
        return []
    progress.doing("Testing for differences between subgroups")
    baseline = next(subject for subject in subjects if subject.name == settings.baseline)
    cells = [(column, metric_named(name)) for column in baseline.cases.slices for name in settings.priority]
    families = [[_of_model(own, *cell) for cell in cells] for own in subjects]
    families += [
        [
            _of_pair(own, baseline, column, metric)
            for column, metric in cells
            if _is_fair(metric, own, baseline)
        ]
        for own in subjects
        if own is not baseline
    ]
    return [test for family in families for test in _corrected(family)]


def _is_fair(metric: Metric, *pair: Subject) -> bool:
    """A difference at a threshold that was chosen on these cases is tested neither overall nor by group."""
    return not any((own := estimate(subject.view, metric).detail) and own.apparent for subject in pair)


def _corrected(family: list[Heterogeneity]) -> list[Heterogeneity]:
    tested = {index: test.p for index, test in enumerate(family) if test.p is not None and not test.is_of_two}
    adjusted = dict(zip(tested, holm(list(tested.values())).tolist(), strict=True))
    return [test.model_copy(update={"holm_p": adjusted.get(index)}) for index, test in enumerate(family)]


def _of_model(subject: Subject, column: str, metric: Metric) -> Heterogeneity:
    grouping = subject.cases.slices[column]
    view, codes = subject.view.pooled, grouping.codes[subject.answered]
    if metric.counts_unanswered:
        view, codes = answering(subject, column)
    if metric.needs is Needs.DECISIONS and not view.task.has_label_sets:
        view, codes = merged_outcomes(view, codes)
    split = Split.of(view, ACCURACY if metric.counts_unanswered else metric, codes, grouping.labels)
    is_plain = _counts(split.whole, split.metric)
    sides = [
        label for label, own in split.groups.items() if (_counts(own, split.metric) if is_plain else own.n)
    ]
    return Heterogeneity(
        model=subject.name,
        column=column,
        metric=metric.name,
        differences={label: difference(split, label) for label in split.groups},
        is_of_two=2 in (len(sides), sum(not is_missing_group(label) for label in sides)),
        **across_groups(split),
    )


def _of_pair(model: Subject, baseline: Subject, column: str, metric: Metric) -> Heterogeneity:
    pair, splits = model_pair(model, baseline), []
    for subject, view, rows in zip(
        (model, baseline), (pair.model, pair.baseline), kept(model, baseline), strict=True
    ):
        grouping = subject.cases.slices[column]
        if metric.counts_unanswered:
            view, codes = answering(subject, column)
            splits.append(Split.of(view.in_use(metric), ACCURACY, codes, grouping.labels))
        else:
            splits.append(Split.of(view.pooled.in_use(metric), metric, grouping.codes[rows], grouping.labels))
    is_compared = metric.counts_unanswered or not pair.incomparable(splits[0].whole, splits[1].whole, metric)
    found = by_wald([splits] if pair.paired else [splits[:1], splits[1:]]) if is_compared else {}
    return Heterogeneity(model=model.name, baseline=baseline.name, column=column, metric=metric.name, **found)


def _counts(view: View, metric: Metric) -> tuple[int, int] | None:
    """Return the hits and the size of a plain proportion of independent cases."""
    basis = estimate(view, metric).detail
    return (basis.hits, basis.size) if view.design.simple and basis and basis.hits is not None else None


def across_groups(split: Split) -> dict[str, Any]:
    """Return the fields of a Heterogeneity that describe the test."""
    if not _counts(split.whole, split.metric):
        return by_wald([[split]])
    counts = {
        label: _counts(own, split.metric)
        for label, own in split.groups.items()
        if not is_missing_group(label)
    }
    table = np.array([own for own in counts.values() if own])
    if len(table) < 2 or table[:, 0].sum() in (0, table[:, 1].sum()):
        return {}
    p, test = equal_proportions_p(table[:, 0], table[:, 1])
    return {"p": p, "test": test, "left_out": [label for label, own in counts.items() if not own]}


def by_wald(samples: list[list[Split]]) -> dict[str, Any]:
    """Test one model's values, or the first's minus the second's. Splits of one sample share their rows.

    A small group's own variance is often far too low, so the variance that it would have if all groups were
    alike is tried too, and the larger p-value is kept.
    """
    splits = [split for sample in samples for split in sample]
    units = {
        label: min(split.units(split.groups.get(label)) for split in splits)
        for label in dict.fromkeys(label for split in splits for label in split.groups)
        if not is_missing_group(label)
    }
    labels = [label for label, own in units.items() if own >= FEWEST_FOR_WALD]
    all_units = min(split.units(split.whole) for split in splits)
    if len(labels) < 2 or all_units <= len(labels):
        return {}
    values = np.array([[estimate(s.groups[label], s.metric).point for label in labels] for s in splits])
    own, alike = np.sum([_covariances(sample, labels) for sample in samples], axis=0)
    if not has_spread(float(values.mean()), float(np.sqrt(alike.max()))):
        return {}
    sizes, tried = np.array([units[label] for label in labels]), [own, alike]
    if len(splits) == 1 and splits[0].whole.design.weight is not None:
        tried.append(_as_intervals_imply(splits[0], labels, own, int(sizes.min())))
    p = max(equal_values_p(_net(values), covariance, sizes, all_units) for covariance in tried)
    return {"p": p, "test": "wald", "left_out": [label for label in units if label not in labels]}


def _as_intervals_imply(split: Split, labels: list[str], seen: Floats, units: int) -> Floats:
    """Raise each variance to what the group's limit towards the others implies, with its unsampled errors."""
    found = [estimate(split.groups[label], split.metric) for label in labels]
    centre = float(np.mean([own.point for own in found]))
    reach = np.array([own.limits[own.point < centre] - own.point if own.limits else 0.0 for own in found])
    variances = np.nan_to_num(reach / critical(split.whole.confidence, units - 1), posinf=0.0) ** 2
    return np.asarray(seen + np.diag(np.maximum(variances - np.diag(seen), 0)))


def _net(parts: Sequence[Floats] | Floats) -> Floats:
    """Return the first, less the second if there is one."""
    return np.asarray(parts[0] - sum(parts[1:]))


def _covariances(sample: list[Split], labels: list[str]) -> tuple[Floats, Floats]:
    """Return the groups' covariance as it is seen, and as it would be if all were alike."""
    first, overall = sample[0], [whole_influence(split.whole, split.metric) for split in sample]
    counted = (
        overall[0].influence != 0 if overall[0].influence.any() else np.ones(len(first.whole.truth), bool)
    )
    unit_variance = first.whole.design.variance(_net([each.influence for each in overall]))
    unit_variance *= scaling_size(first.whole, first.metric, overall[0]) / _weighting_effect(
        first.whole, counted
    )
    parts, own, alike = [], [], []
    for label in labels:
        group, rows = first.groups[label], first.rows[label]
        found = [influence_function(split.groups[label], split.metric) for split in sample]
        influence = _net([each.influence for each in found])
        parts.append((rows, group.design.mass * influence))
        own.append(group.design.variance(influence))
        size = scaling_size(group, first.metric, found[0])
        alike.append(unit_variance * _weighting_effect(group, counted[rows]) / size)
    correlation = _correlation(first.whole, parts)
    return correlation * np.sqrt(np.outer(own, own)), correlation * np.sqrt(np.outer(alike, alike))


def _weighting_effect(view: View, rows: Bools) -> float:
    """Return Kish's factor, by which unequal weights raise the variance of a mean of these rows."""
    design = view.design
    if design.weight is None or not rows.any():
        return 1.0
    mass = design.mass[rows]
    return dot(mass, design.weight[rows]) * float(design.count[rows].sum() / mass.sum() ** 2)


def _correlation(whole: View, parts: list[tuple[Ints, Floats]]) -> Floats:
    """Correlate the estimates of groups that share clusters, given each one's rows and their pulls on it."""
    if whole.design.cluster is None:
        return np.eye(len(parts))
    rows, pulls = map(np.concatenate, zip(*parts, strict=True))
    group = np.repeat(np.arange(len(parts)), [len(own) for own, _ in parts])
    sums = scipy.sparse.csr_array((pulls, (group, whole.design.cluster[rows])))
    products = (sums @ sums.T).toarray()
    spread = np.sqrt(np.diag(products))
    correlation = np.where(np.outer(spread, spread) > 0, divide(products, np.outer(spread, spread)), 0.0)
    np.fill_diagonal(correlation, 1.0)
    return correlation


def difference(split: Split, label: str) -> Estimate:
    """Estimate a group's value minus that of the rest of its peers."""
    metric, group, code = split.metric, split.groups[label], split.labels.index(label)
    whole, strata = split.peers.of(code)
    inside = strata.codes == code
    outside = ~inside
    if strata.averages(whole, outside, metric):  # an average over other classes would spoil the mean
        alike = outside & np.isin(strata.codes, split.comparable_codes)
        if not alike.any():
            return Estimate.missing(OTHER_CLASSES)
        outside = alike
    other_rows = np.flatnonzero(outside)
    rest = whole.group(other_rows)
    own = estimate(group, metric)
    others = strata.rest(whole, rest, outside, metric, estimate(rest, metric))
    if any(side.n and not split.is_comparable(side) for side in (group, rest)):
        return Estimate.missing(OTHER_CLASSES)
    if own.value is None or others.value is None or own.limits is None or others.limits is None:
        return Estimate.missing("the subgroup or the rest has no value or no interval")
    value = own.value - others.value
    if (counts := _counts(group, metric)) and (other_counts := _counts(rest, metric)):
        return Estimate.of(value, newcombe(*counts, *other_counts, critical(whole.confidence)), "newcombe")
    correlation = 0.0
    if whole.design.cluster is not None and min(split.units(group), split.units(rest)) >= FEWEST_FOR_WALD:
        sides = ((np.flatnonzero(inside), group), (other_rows, rest))
        pulls = [
            (rows, side.design.mass * influence_function(side, metric).influence) for rows, side in sides
        ]
        correlation = float(_correlation(whole, pulls)[0, 1])
    return Estimate.of(value, mover(own.value, own.limits, others.value, others.limits, correlation), "mover")
