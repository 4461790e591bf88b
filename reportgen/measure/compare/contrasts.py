"""A subgroup tested against the other cases."""

import math
from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from reportgen.measure.compare.strata import Strata
from reportgen.measure.estimators.averages import averaged_classes
from reportgen.measure.estimators.estimates import estimate, influence_function, noise_bias, point_estimate
from reportgen.measure.estimators.influence import InfluenceFunction, obstacle
from reportgen.measure.view import View, remembered
from reportgen.metrics import (
    Better,
    CountMetric,
    Form,
    Metric,
    Needs,
    PointMetric,
    Proportion,
    ScoreMetric,
    Undefined,
)
from reportgen.metrics.losses import is_loss, relative_loss
from reportgen.metrics.pooled import is_biased_in_small_groups
from reportgen.results.estimate import Estimate
from reportgen.results.models import Contrast, SliceResult, SubgroupTest
from reportgen.stats.arrays import Bools, Floats
from reportgen.stats.heterogeneity import mover
from reportgen.stats.multiplicity import holm
from reportgen.stats.normal import critical, has_spread, two_sided_p
from reportgen.stats.proportions import fisher_p

FEWEST_FOR_WALD = 10


@dataclass(frozen=True)
class Gap:
    rest: Estimate
    p: float | None
    p_at_one_prior: float | None = None  # once the class shares are allowed for; 1 if the gap turns round
    test: SubgroupTest = "wald"
    common_classes_only: bool = False
    rest_is_mean: bool = False
    rest_is_recorded: bool = False

    def as_shown(self, whole: View, rest: View, inside: Bools, metric: Metric, strata: Strata) -> "Gap":
        """Put the other groups' mean in the place of the pooled rest, where that is what was tested."""
        shown = strata.rest(whole, rest, ~inside, whole.task.equivalent(metric), self.rest)
        return replace(self, rest=shown, rest_is_mean=shown is not self.rest)

    @property
    def reweighted(self) -> bool:
        return self.p_at_one_prior is not None


def gap(whole: View, group: View, rest: View, inside: Bools, metric: Metric, strata: Strata) -> Gap | None:
    metric = whole.task.equivalent(metric)
    own, others = point_estimate(group, metric), point_estimate(rest, metric)
    if own.detail is None or others.detail is None or others.value is None:
        return None
    has_classes = not whole.task.has_positive_class
    if has_classes and isinstance(metric, Proportion) and _names_an_absent_class(group, metric):
        return Gap(others, None)  # a test on the classes in common would not see those false alarms
    common = np.minimum(group.units_by_class, rest.units_by_class) >= FEWEST_FOR_WALD
    if has_classes and not metric.pools_classes and common.sum() > 1 and whole.support[~common].any():
        return _among(common[whole.truth], whole, inside, metric, strata, own, others)
    same_classes = bool(((group.support > 0) == (rest.support > 0)).all())
    test: SubgroupTest = "wald"
    found = own.point - others.value
    if whole.design.simple and own.detail.hits is not None and others.detail.hits is not None:
        p: float | None = fisher_p(own.detail.hits, own.detail.size, others.detail.hits, others.detail.size)
        test = "fisher"
    elif whole.task.has_positive_class or same_classes or metric.pools_classes:
        found, p = wald_gap(whole, group, rest, inside, metric, strata)
    else:
        p = None  # averages over different classes are different quantities
    is_average = metric.averages_by_size or whole.task.form_of(metric) is Form.MACRO
    can_reweight = metric.needs is Needs.DECISIONS or not is_average
    if p is None or p >= 1 - whole.confidence or not metric.follows_prevalence or not can_reweight:
        return Gap(others, p, test=test)
    if not same_classes:
        return Gap(others, p, 1.0, test)
    if is_loss(metric):
        # Reweighting the classes would make honest probabilities wrong, and so keep or even make a gap.
        metric = relative_loss(metric)
    else:
        whole, group, rest = (_at_prior(view, tuple(whole.shares)) for view in (whole, group, rest))
    difference, p_at_one_prior = wald_gap(whole, group, rest, inside, metric, strata)
    same_way = difference * found > 0
    return Gap(others, p, p_at_one_prior if same_way and p_at_one_prior is not None else 1.0, test)


def _names_an_absent_class(view: View, metric: Metric) -> bool:
    return bool((averaged_classes(view, metric) & (view.support == 0)).any())


def _among(
    rows: Bools, whole: View, inside: Bools, metric: Metric, strata: Strata, own: Estimate, others: Estimate
) -> Gap:
    """Test on the classes that both sides have enough of, so that a rare one does not rule a test out."""
    shown = strata.rest(whole, whole.group(~inside), ~inside, metric, others)
    whole, inside = replace(whole.subset(rows), whole_support=None), inside[rows]
    group, rest, strata = whole.group(inside), whole.group(~inside), Strata(strata.codes[rows])
    found = gap(whole, group, rest, inside, metric, strata)
    if found is None or found.p is None:
        return Gap(others, None)
    tested = strata.rest(whole, rest, ~inside, metric, found.rest)
    same_way = (point_estimate(group, metric).point - tested.point) * (own.point - shown.point) > 0
    return replace(found if same_way else Gap(others, 1.0), rest=others, common_classes_only=True)


@remembered
def _at_prior(view: View, shares: tuple[float, ...]) -> View:
    return view.changed(prior=np.array(shares))


def whole_influence(whole: View, metric: Metric) -> InfluenceFunction:
    # A list's fixed length steadies the whole, but not a group, whose number of places can vary.
    is_listed = isinstance(metric, PointMetric) and metric.top
    return influence_function(whole.changed(whole=whole) if is_listed else whole, metric)


def scaling_size(view: View, metric: Metric, statistic: InfluenceFunction) -> int:
    """Count the cases with whose number the variance falls. For a mean over all cases, that is all."""
    is_mean = metric.priced_by or (isinstance(metric, ScoreMetric) and metric.mean_of_cases)
    return view.n if is_mean and view.prior is None else statistic.size


@remembered
def _pooled_variance(whole: View, metric: Metric) -> tuple[float, int]:
    statistic = whole_influence(whole, metric)
    return whole.design.variance(statistic.influence), scaling_size(whole, metric, statistic)


def _apart(whole: View, influence: Floats, inside: Bools) -> float:
    """Return the variance without the covariance of a group and the rest, which shared clusters bring."""
    return sum(whole.design.variance(influence * side) for side in (inside, ~inside))


def _pairing_effect(whole: View, influence: Floats, inside: Bools) -> float:
    """Return the factor by which clusters with cases on both sides change the variance of the difference."""
    apart = _apart(whole, influence, inside)
    return whole.design.variance(influence) / apart if apart else 1.0


def _on_whole(whole: View, inside: Bools, *sides: tuple[View, Floats]) -> Floats:
    """Join the influences of a group and the rest, each of which has scaled its weights to a mean of 1."""
    influence = np.empty(len(inside))
    for rows, (part, own) in zip((inside, ~inside), sides, strict=True):
        influence[rows] = own * part.design.mass / whole.design.mass[rows]
    return influence


def _correlation(whole: View, influence: Floats, inside: Bools) -> float:
    (own, both), (_, other) = whole.design.covariance([influence * inside, influence * ~inside])
    return float(both / math.sqrt(own * other)) if own * other > 0 else 0.0


def _p_of_intervals(whole: View, own: Estimate, others: Estimate, correlation: float, units: int) -> float:
    """Return the p-value that two intervals imply. Unlike variances, they allow for unsampled heavy cases."""
    if own.limits is None or others.limits is None:
        return 0.0
    difference = own.point - others.point
    limits = mover(own.point, own.limits, others.point, others.limits, correlation)
    reach = abs(limits[difference < 0] - difference) / critical(whole.confidence, units - 1)
    return two_sided_p(abs(difference) / reach, units - 1) if reach else 0.0


def wald_gap(
    whole: View, group: View, rest: View, inside: Bools, metric: Metric, strata: Strata
) -> tuple[float, float | None]:
    """Return the difference and its p-value.

    Pooling the other groups can flatter any metric but a mean of cases, so it is tested against their mean.
    Where small groups bias that mean, the gap must hold against the pool too.
    """
    try:
        own, others = influence_function(group, metric), influence_function(rest, metric)
        _pooled_variance(whole, metric)
    except Undefined:
        return 0.0, None
    units = min(limiting_units(group, metric, own), limiting_units(rest, metric, others))
    if obstacle(group, own) or obstacle(rest, others) or units < FEWEST_FOR_WALD:
        return 0.0, None
    difference, p = _wald(whole, group, rest, inside, metric, own, others, units)
    if strata.averages(whole, ~inside, metric):
        if (mean := strata.mean(whole, rest, ~inside, metric)) is None:
            return difference, None
        pooled, p_pooled = difference, p
        others = replace(others, value=mean[0], influence=mean[1])
        difference, p = _wald(whole, group, rest, inside, metric, own, others, units)
        if p is not None and is_biased_in_small_groups(metric):
            p = max(p, p_pooled) if p_pooled is not None and pooled * difference > 0 else 1.0
    if p is not None and whole.design.weight is not None:
        sides = estimate(group, metric), strata.rest(whole, rest, ~inside, metric, estimate(rest, metric))
        pulls = _on_whole(whole, inside, (group, own.influence), (rest, others.influence))
        p = max(p, _p_of_intervals(whole, *sides, _correlation(whole, pulls, inside), units))
    return difference, p


def _wald(
    whole: View,
    group: View,
    rest: View,
    inside: Bools,
    metric: Metric,
    own: InfluenceFunction,
    others: InfluenceFunction,
    units: int,
) -> tuple[float, float | None]:
    """Test with at least the variance that a group of that size would have if all groups were alike.

    A small group's own is often far too low, which Holm's small levels would turn into false alarms.
    """
    pooled, size = _pooled_variance(whole, metric)
    # On opposite sides of an ideal value, one is worse only if it is further away, so the rest is mirrored.
    opposite = (
        metric.better is Better.NEARER and (own.value - metric.ideal) * (others.value - metric.ideal) < 0
    )
    against, sign = (2 * metric.ideal - others.value, 1) if opposite else (others.value, -1)
    influence = _on_whole(whole, inside, (group, own.influence), (rest, sign * others.influence))
    if whole.design.cluster is not None:
        pooled = _apart(whole, whole_influence(whole, metric).influence, inside)
        pooled *= _pairing_effect(whole, influence, inside)
    alike = pooled * size * (1 / scaling_size(group, metric, own) + 1 / scaling_size(rest, metric, others))
    difference, se = own.value - others.value, math.sqrt(max(whole.design.variance(influence), alike))
    if not has_spread(difference, se):
        return difference, None
    beyond_noise = abs(own.value - against) - noise_bias(group if difference > 0 else rest, metric)
    return difference, two_sided_p(max(beyond_noise, 0) / se, units - 1)


def limiting_units(view: View, metric: Metric, statistic: InfluenceFunction) -> int:
    """Count the independent cases or clusters that limit a test."""
    units = min(statistic.size, statistic.units)
    if metric.pools_classes or (view.task.has_positive_class and isinstance(metric, CountMetric)):
        return units
    return min(units, view.fewest_units)


def with_contrasts(groups: list[SliceResult], gaps: list[dict[str, Gap]], alpha: float) -> list[SliceResult]:
    """Give each group its contrasts, after Holm's correction over every comparison."""
    comparisons = _comparisons(groups, gaps)
    raw = [max(gaps[i][name].p or 0 for i, name in sides) for sides in comparisons]
    reweighted = [max(gaps[i][name].p_at_one_prior or 0 for i, name in sides) for sides in comparisons]
    as_found, at_one_prior = holm(raw).tolist(), holm(list(map(max, raw, reweighted))).tolist()
    places = {side: place for place, sides in enumerate(comparisons) for side in sides}

    def contrast(one: Gap, place: int | None) -> Contrast:
        assert one.rest.detail
        return Contrast(
            rest=one.rest.point,
            rest_hits=one.rest.detail.hits,
            rest_size=one.rest.detail.size,
            rest_is_mean=one.rest_is_mean,
            rest_is_recorded=one.rest_is_recorded,
            p=None if place is None else raw[place],
            test=None if place is None else one.test,
            common_classes_only=one.common_classes_only,
            holm_p=None if place is None else as_found[place],
            follows_prevalence=place is not None
            and as_found[place] < alpha <= at_one_prior[place]
            and one.reweighted,
        )

    def contrasted(index: int, group: SliceResult) -> SliceResult:
        own = {name: contrast(one, places.get((index, name))) for name, one in gaps[index].items()}
        return group.model_copy(update={"detail": group.detail.model_copy(update={"contrasts": own})})

    return [contrasted(index, group) for index, group in enumerate(groups)]


def _comparisons(groups: list[SliceResult], gaps: list[dict[str, Gap]]) -> list[list[tuple[int, str]]]:
    """List the tests, by their groups and metric. Two groups that are each other's rest share one."""
    by_column: dict[tuple[str, str, bool], list[int]] = defaultdict(list)
    for index, group in enumerate(groups):
        for name, one in gaps[index].items():
            by_column[group.column, name, one.rest_is_recorded].append(index)
    comparisons = []
    for (column, name, recorded), indices in by_column.items():
        tested = [(index, name) for index in indices if gaps[index][name].p is not None]
        peers = [g for g in groups if g.column == column and not (recorded and g.detail.missing)]
        if gaps[indices[0]][name].test == "fisher":
            # A group that has no value of a plain proportion adds nothing to the rest.
            peers = [group for group in peers if not group.metrics[name].undefined]
        else:
            peers = [group for group in peers if group.n]
        is_of_two = len(peers) == 2
        comparisons += [tested] if is_of_two and tested else [[side] for side in tested]
    return comparisons
