"""What the box says of advisory requirements, pooled groups and gaps between groups."""

import math
from collections import Counter
from collections.abc import Iterator

from reportgen.config.allowed import rules_out
from reportgen.judge.basis import series_of
from reportgen.judge.findings.size import FEW_CASES
from reportgen.judge.scope import group_values
from reportgen.judge.standing import Standing
from reportgen.judge.statements import Statement
from reportgen.metrics import Needs, metric_named
from reportgen.results.groups import GroupValue, gap_between
from reportgen.results.judgements import JudgedRequirement
from reportgen.stats.normal import critical

MOST_TARGETS = 3


class AdvisoriesUnmet(Statement):
    requirements: list[JudgedRequirement]  # the failures first


class Pooled(Statement):
    requirement: JudgedRequirement
    short: list[GroupValue]  # the pooled groups that are shown to miss its limit on their own

    @property
    def hides(self) -> bool:
        return bool(self.short) and self.requirement.outcome != "not_met"


class GapMeaning(Statement):
    """A gap does not say why the groups differ, nor does a small one show that they are treated alike."""

    requirement: JudgedRequirement
    prevalences: tuple[float, float] | None  # in the lowest and the highest group, if the metric follows them


class PoolTinyGroups(Statement):
    """Only tiny groups keep a requirement from being met."""

    groups: int
    min_cases: int


class FewClusters(Statement):
    """A `max_drop` is open mostly for the allowance that clusters which were not sampled may change."""

    clusters: int


def few_clusters(standing: Standing) -> FewClusters | None:
    gate = standing.decisive if standing.is_release else None
    change = gate.detail.comparison if gate and gate.detail.doubt == "straddles" else None
    if not (gate and change and change.detail.units and change.detail.method == "robust+unseen"):
        return None
    seen = critical(standing.settings.confidence, change.detail.units - 1) * (change.detail.se or 0.0)
    is_mostly = seen < (change.gain - change.gain_limits[0]) / 2 < math.inf
    would_pass = change.gain - seen > -(gate.max_drop or 0.0)
    is_of_answers = metric_named(gate.metric).needs is Needs.DECISIONS
    return FewClusters(change.detail.units) if is_mostly and would_pass and is_of_answers else None


def gap_meaning(standing: Standing) -> GapMeaning | None:
    told = standing.requirements[: None if standing.results.verdict == "met" else 1]
    gap = next((r for r in told if r.detail.gap and r.detail.gap.extremes), None)
    return GapMeaning(gap, _prevalences(gap, standing)) if gap else None


def targets_told(standing: Standing) -> list[JudgedRequirement]:
    """List the targets whose results an appendix's box gives, model by model."""
    every, decisive = standing.requirements, standing.decisive
    if decisive is None:
        return []
    if every[0].outcome == "met":
        # Each target once, for the model that is held to the most: a comparator may share only a slight one.
        held = Counter(r.model for r in every)
        distinct: dict[object, JudgedRequirement] = {}
        for r in sorted(every, key=lambda r: (-held[r.model], r.model != decisive.model, r.model)):
            distinct.setdefault((r.metric, r.limits, r.max_drop, r.label, r.in_each, repr(r.slice)), r)
        return list(distinct.values())[:MOST_TARGETS]
    is_of_two = len(standing.candidates) > 1 and decisive is not every[0]
    told = [decisive, every[0]] if is_of_two else [every[0]]
    # A withdrawn pass needs its reason, since the estimate that the box quotes clears the target.
    withdrawn = [r for r in every if r.detail.reading and r not in told and r.model == told[-1].model]
    return [*told, *withdrawn][:MOST_TARGETS]


def primary_target_met(standing: Standing) -> list[str]:
    """List the models that met their targets on the lead metric, but not every other target."""
    every = standing.requirements
    on_lead = [r for r in every if r.metric == standing.lead]
    short = {r.model for r in every if r.outcome != "met"} - {r.model for r in on_lead if r.outcome != "met"}
    return list(dict.fromkeys(r.model for r in on_lead if r.is_overall and r.model in short))


def asides(standing: Standing) -> Iterator[Statement]:
    pooled = [Pooled(r, _short(r, standing)) for r in standing.requirements if r.detail.pool]
    if pooled:
        yield max(pooled, key=lambda own: (own.hides, bool(own.short)))
    if unmet := advisories_unmet(standing):
        yield unmet


def advisories_unmet(standing: Standing) -> AdvisoriesUnmet | None:
    unmet = [r for r in standing.every_requirement if r.advisory and r.outcome != "met"]
    return AdvisoriesUnmet(unmet) if unmet else None


def _prevalences(r: JudgedRequirement, standing: Standing) -> tuple[float, float] | None:
    model = standing.results.model_named(r.model)
    if model.detail.weighted or not metric_named(r.metric).follows_prevalence:
        return None
    assert r.detail.gap
    shares = {
        part.value: part.detail.positives / part.n
        for part in model.slices
        if part.column == r.in_each and part.detail.positives is not None and part.n
    }
    found = [shares[group.value] for group in r.detail.gap.extremes or () if group.value in shares]
    return (found[0], found[1]) if found[1:] else None


def _short(r: JudgedRequirement, standing: Standing) -> list[GroupValue]:
    if not (r.slice and r.detail.pool and r.limits):
        return []
    groups = group_values(standing.results.model_named(r.model), r.slice.column, r.metric)
    small = (group for group in groups if group.value in r.detail.pool.small)
    return [group for group in small if group.estimate.limits and rules_out(r, *group.estimate.limits)]


def pool_tiny_groups(r: JudgedRequirement, standing: Standing) -> PoolTinyGroups | None:
    series = [own for own in standing.requirements if series_of(own) == series_of(r)]
    if any(own.detail.pool for own in series) or r.detail.reading:
        return None
    column = r.slice.column if r.slice else r.in_each
    groups = group_values(standing.results.model_named(r.model), column, r.metric)
    tiny = [g for g in groups if g.estimate.detail is None or g.estimate.detail.size < FEW_CASES]
    if not r.is_gap:
        unsettled = {own.slice.value for own in series if own.slice and own.outcome != "met"}
        tiny = [group for group in tiny if group.value in unsettled]
        if len(tiny) < len(unsettled):
            return None
    if not tiny:
        return None
    min_cases = round_above(max(group.n for group in tiny))
    large = [group for group in groups if group.n >= min_cases]
    if len(large) < 2 or 2 * sum(g.n for g in large) < sum(g.n for g in groups):
        return None
    if r.is_gap:
        rest = gap_between(large, r.min_ratio is not None, standing.settings.confidence)[0]
        if not (rest.limits and all(map(r.admits_gap, rest.limits))):
            return None
    return PoolTinyGroups(len(tiny), min_cases)


def round_above(n: int) -> int:
    step = 10 ** int(math.log10(max(n, FEW_CASES)))
    return max(FEW_CASES, (n // step + 1) * int(step))
