"""What the tests of subgroups covered, and what they showed."""

import math
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from msgspec import field
from msgspec.structs import replace

from reportgen.judge.findings import facts_of
from reportgen.judge.findings.groups import GRAVE_GAP, WeakSlice, lags_overall, weak_metrics
from reportgen.judge.findings.size import FEW_CASES
from reportgen.judge.model_facts import AboutModel, ModelFacts
from reportgen.judge.peers import Peer
from reportgen.judge.standing import Standing
from reportgen.judge.statements.catch import Catch
from reportgen.metrics import Better, metric_named
from reportgen.metrics.losses import is_loss
from reportgen.metrics.pooled import is_biased_in_small_groups
from reportgen.results.document import Results
from reportgen.results.estimate import Estimate
from reportgen.results.judgements import Finding
from reportgen.results.models import Contrast, SliceResult, SubgroupTest

LARGE_GAP, VAST_GAP = 0.2, 0.5


@dataclass(frozen=True)
class Untested:
    metrics: list[str]
    groups: list[SliceResult]
    everywhere: bool


def with_tests(groups: Sequence[SliceResult], metrics: Iterable[str]) -> dict[str, list[Contrast]]:
    """Return the contrasts that have a test, for each metric that has any."""
    found = {name: [c for group in groups if (c := _test_of(group, name))] for name in metrics}
    return {name: contrasts for name, contrasts in found.items() if contrasts}


def without_tests(groups: Sequence[SliceResult], metrics: Iterable[str]) -> list[Untested]:
    """Put together the metrics that lack a test in the same groups."""
    lacking: dict[tuple[int, ...], list[str]] = {}
    for name in metrics:
        if places := tuple(place for place, group in enumerate(groups) if not _test_of(group, name)):
            lacking.setdefault(places, []).append(name)
    return [
        Untested(names, [groups[place] for place in places], len(places) == len(groups))
        for places, names in lacking.items()
    ]


def _test_of(group: SliceResult, metric: str) -> Contrast | None:
    contrast = group.detail.contrasts.get(metric)
    return contrast if contrast and contrast.holm_p is not None else None


class NoneTested(AboutModel):
    """No group had enough cases for a test."""


class NoneWeak(AboutModel):
    metrics: list[str]
    untested: list[Untested]
    holds_for_every_model: bool


class SomeWeak(AboutModel):
    weak: list[Finding]
    untested: list[Untested]


def subgroup_verdict(model: ModelFacts) -> AboutModel:
    groups, metrics = model.result.slices, model.priority.metrics
    weak = [finding for finding in model.findings if finding.code == "weak-slice"]
    own = [finding for finding in weak if finding.model == model.name]
    # A group with nearly all the cases raises no finding, but it is worse than the rest all the same.
    if own or shortfalls(model, model.confidence):
        return SomeWeak(model, own, without_tests(groups, metrics))
    if not (ran := with_tests(groups, metrics)):
        return NoneTested(model)
    # A column that only names a gate's group raises no finding, but its groups are in the tables.
    lags = any(weak_metrics(part, metrics, model.confidence) for part in model.every_group)
    return NoneWeak(model, list(ran), without_tests(groups, metrics), not (weak or lags))


def _loss(metric: str, part: SliceResult) -> float:
    return float(metric_named(metric).gain(part.metrics[metric].point, part.detail.contrasts[metric].rest))


def _reaches(metric: str, part: SliceResult, gap: float) -> bool:
    return metric_named(metric).bounds[1] == 1 and _loss(metric, part) >= gap


def _largest_first(model: ModelFacts, gaps: list[tuple[str, SliceResult]]) -> list[tuple[str, SliceResult]]:
    """Sort within each metric, since a sentence names only the first few."""
    return sorted(gaps, key=lambda gap: (model.priority.metrics.index(gap[0]), -_loss(*gap)))


def shortfalls(model: ModelFacts, confidence: float) -> list[tuple[str, SliceResult]]:
    """List every metric and group that is weak. A finding names only a group's first."""
    metrics, groups = model.priority.metrics, model.result.slices
    return _largest_first(model, [(name, g) for g in groups for name in weak_metrics(g, metrics, confidence)])


def every_shortfall(results: Results, weak: Iterable[Finding]) -> list[tuple[str | None, WeakSlice]]:
    """Give each finding's group on every metric that is weak there, in order of priority, with its model."""
    return [
        (own.model, WeakSlice(column=part.column, value=part.value, metric=name))
        for own in weak
        for part in results.model_named(own.model).slices
        if (part.column, part.value) == (own.detail["column"], own.detail["value"])
        for name in weak_metrics(part, results.priority.metrics, results.detail.settings.confidence)
    ]


def prevalence_gaps(model: ModelFacts, confidence: float) -> list[tuple[str, SliceResult]]:
    """List each metric and group that is significantly worse, but not once the classes are mixed alike."""
    gaps = [
        (name, part)
        for name in model.priority.metrics
        for part in model.result.slices
        if (contrast := part.detail.contrasts.get(name)) and contrast.follows_prevalence
        if contrast.holm_p is not None and contrast.holm_p < 1 - confidence and _loss(name, part) > 0
    ]
    return _largest_first(model, gaps)


class AlsoWeak(AboutModel):
    """The weak groups that an appendix's box gives besides its main limitation.

    Those that miss a target are first, and then the largest gaps.
    """

    shortfalls: list[tuple[str, SliceResult]]
    slighter: list[tuple[str, SliceResult]]  # the other weak groups, which get no figures
    peers: dict[Hashable, list[Peer]] = field(default_factory=dict)  # by column, value and metric


def also_weak(
    model: ModelFacts, told: Iterable[Finding], confidence: float, wanted: Collection[Hashable] = ()
) -> AlsoWeak | None:
    """A gap is named if it misses a target, is large, or is on another metric in a variable that was told.

    So is one that is `wanted`, by its column, value and metric, and a grave one on the primary measure.
    No gap is mentioned without its figure if it is on the primary measure, or larger than one that has its.
    """

    def weak(findings: Iterable[Finding]) -> list[WeakSlice]:
        own = (facts_of(one) for one in findings if one.model == model.name and not one.accepted)
        return [facts for facts in own if isinstance(facts, WeakSlice)]

    def is_named(name: str, part: SliceResult) -> bool:
        is_converse = any(own.column == part.column and own.metric != name for own in given)
        is_notable = lags_overall(model.result, part, name) and (
            is_converse or _reaches(name, part, LARGE_GAP)
        )
        outcome = model.against_target(name, part)
        is_grave = name == lead and outcome != "met" and _loss(name, part) >= GRAVE_GAP
        is_due = (part.column, part.value, name) in wanted or outcome == "not_met" or is_grave
        return (part.column, part.value) in groups and (is_notable or is_due)

    lead = model.priority.metrics[0]
    given, groups = weak(told), {(own.column, own.value) for own in weak(model.findings)}
    untold = [
        (name, part)
        for name, part in shortfalls(model, confidence)
        if WeakSlice(column=part.column, value=part.value, metric=name) not in given
        if not model.is_overturned(name, part)
    ]
    named = [gap for gap in untold if is_named(*gap)]
    least = min((_loss(*gap) for gap in named if metric_named(gap[0]).bounds[1] == 1), default=math.inf)
    mentioned = [gap for gap in untold if gap[0] in dict(named) and gap not in named]
    named += [gap for gap in mentioned if gap[0] == lead or _loss(*gap) > least]
    named.sort(key=lambda gap: (not model.misses_target(*gap), -_loss(*gap)))
    return AlsoWeak(model, named, [gap for gap in untold if gap not in named]) if named else None


@dataclass(frozen=True)
class FurtherLimits:
    """An appendix's main limitation and what its box gives after that, each thing once."""

    catch: Catch | None
    findings: list[Finding]
    weak: list[AlsoWeak]  # the baseline's is last


def further_limits(standing: Standing, catch: Catch | None, models: Sequence[ModelFacts]) -> FurtherLimits:
    """Of several `models`, each has a paragraph of its own weak groups, and the baseline's is brief.

    A weak group of the baseline alone joins that paragraph, if it would lead ahead of a studied model's.
    """
    models = [model for model in models if standing.is_sound(model.name) and standing.is_studied(model.name)]
    if catch and all(map(standing.is_comparators, standing.alike(catch.finding))):
        without = _limits(standing, None, [catch.finding, *catch.others], models)
        if not without.findings and any(not _is_comparator(standing, own.model) for own in without.weak):
            return without
    return _limits(standing, catch, catch.others if catch else [], models)


def _limits(
    standing: Standing, catch: Catch | None, findings: list[Finding], models: Sequence[ModelFacts]
) -> FurtherLimits:
    confidence = standing.settings.confidence
    names = {model.name for model in models if standing.several}
    moved = [own for own in findings if own.code == WeakSlice.code and own.model in names]
    findings = [own for own in findings if own not in moved]
    told = [own for first in ([catch.finding, *findings] if catch else []) for own in standing.alike(first)]
    wanted = {facts_of(own).weak_group() for own in moved}
    last = []
    for model in models:
        if _is_comparator(standing, model) and (found := also_weak(model, told, confidence, wanted)):
            last = [_in_brief(found)]
    # A gap that was given for the baseline alone would pass for an advantage of the others.
    wanted |= {(part.column, part.value, name) for own in last for name, part in own.shortfalls}
    studied = (
        also_weak(own, told, confidence, wanted) for own in models if not _is_comparator(standing, own)
    )
    weak = [*filter(None, studied), *last]
    return FurtherLimits(catch, findings, list(_with_peers(standing, weak, told)))


def _in_brief(weak: AlsoWeak) -> AlsoWeak:
    """Keep the gaps that miss a target, or else the first; and each other metric's largest, if it is vast."""
    gaps = weak.shortfalls
    kept = gaps[: max(sum(weak.model.misses_target(*gap) for gap in gaps), 1)]
    for gap in gaps:
        kept += [gap] if gap[0] not in dict(kept) and _reaches(*gap, VAST_GAP) else []
    return AlsoWeak(weak.model, kept, [gap for gap in gaps if gap not in kept] + weak.slighter)


def _with_peers(standing: Standing, every: list[AlsoWeak], told: list[Finding]) -> Iterator[AlsoWeak]:
    """Add the models that are no better off in each group, unless the box gives their figure elsewhere."""
    given = [(own.model, facts_of(own).weak_group()) for own in told]
    given += [(own.model, facts_of(one).weak_group()) for one in told for own in standing.as_weak(one)]
    given += [(own.model.name, (p.column, p.value, name)) for own in every for name, p in own.shortfalls]
    for weak in every:
        found = {}
        for name, part in weak.shortfalls:
            facts = WeakSlice(column=part.column, value=part.value, metric=name)
            group = facts.weak_group()
            named = [model for model, own in given if own == group]
            found[group] = standing.peers(facts, weak.model.name, named)
            given += [(own.model, group) for own in found[group]]
        yield replace(weak, peers=found)


def worst_studied(standing: Standing, shared: Iterable[Finding]) -> Finding | None:
    """Of a finding that models share, pick the worst case besides the baseline's, which a box must give."""

    def gravity(finding: Finding) -> tuple[float, ...]:
        facts = facts_of(finding)
        found = facts.in_group(standing.results, finding.model)
        if found and finding.model in found[1]:
            return (metric_named(found[0]).gain(0.0, found[1][finding.model].point),)
        return facts.place_in_kind(standing.results, finding.model)

    return min((own for own in shared if own.model != standing.settings.baseline), key=gravity, default=None)


def _is_comparator(standing: Standing, model: ModelFacts) -> bool:
    return standing.several and model.name == standing.settings.baseline


def is_exploratory(results: Results, finding: Finding) -> bool:
    """Say whether it tells of a weak group in a variable on which no target was set."""
    facts = facts_of(finding)
    targeted = {r.slice.column if r.slice else r.in_each for r in results.requirements}
    return isinstance(facts, WeakSlice) and facts.column not in targeted


class GroupsTested(AboutModel):
    metrics: list[str]
    tests: set[SubgroupTest]
    common_classes_only: bool
    reweighted: list[str]  # the metrics whose gaps must also hold at one prevalence
    scaled: list[str]  # the losses whose gaps must also hold relative to no skill
    stratified: list[str]  # the metrics that are tested against the other groups' mean
    also_pooled: list[str]  # those among them whose gaps must hold against the pool too


def subgroup_method(focus: ModelFacts, models: Iterable[ModelFacts]) -> AboutModel:
    ran = [
        pair for model in models for pair in with_tests(model.result.slices, model.priority.metrics).items()
    ]
    metrics = list(dict.fromkeys(name for name, _ in ran))
    contrasts = [contrast for _, own in ran for contrast in own]
    if not ran:
        return NoneTested(focus)
    losses = [name for name in metrics if is_loss(metric_named(name)) and not focus.task.has_label_sets]
    averaged = list(dict.fromkeys(name for name, own in ran if any(c.rest_is_mean for c in own)))
    return GroupsTested(
        focus,
        metrics,
        {contrast.test for contrast in contrasts if contrast.test},
        any(contrast.common_classes_only for contrast in contrasts),
        [name for name in metrics if metric_named(name).follows_prevalence and name not in losses],
        losses,
        averaged,
        [name for name in averaged if is_biased_in_small_groups(metric_named(name))],
    )


def is_tested_by_distance(metric: str, part: SliceResult) -> bool:
    """Say whether a group and the rest lie on opposite sides of an ideal value."""
    contrast, own = _test_of(part, metric), metric_named(metric)
    if contrast is None or own.better is not Better.NEARER:
        return False
    return (part.metrics[metric].point - own.ideal) * (contrast.rest - own.ideal) < 0


def rests_on_few(estimate: Estimate) -> bool:
    return bool(estimate.detail and estimate.detail.size < FEW_CASES and not estimate.undefined)
