"""Findings about what the totals hide: a weak group, a decline, or a score that only tells groups apart."""

import re
from collections.abc import Hashable, Iterator
from dataclasses import replace
from typing import Self

from reportgen.config import Config
from reportgen.config.allowed import overall_margins
from reportgen.config.fixes import as_yaml
from reportgen.judge.accepting import Gate, accepting_gates, gate_for, loss_to_allow, margin_for
from reportgen.judge.differences import lack_each_others_cases, shows_difference
from reportgen.judge.findings.groups import WeakSlice
from reportgen.judge.findings.reach import against_target
from reportgen.judge.findings.rule import Rule
from reportgen.judge.findings.weak_spots import WeakSpot
from reportgen.judge.losses import (
    accepted_on,
    changes_in,
    gravity,
    is_borrowed,
    is_tolerated,
    place_of,
    traded_for,
    unaccepted_losses,
)
from reportgen.metrics import metric_named
from reportgen.results.choices import Shift
from reportgen.results.document import Results
from reportgen.results.estimate import Estimates
from reportgen.results.judgements import GRAVEST_FIRST, Finding, Group, Outcome, Severity
from reportgen.results.measurements import Measurements
from reportgen.results.record import Record
from reportgen.results.search import (
    Condition,
    Search,
    Suspect,
    WeakGroup,
    WithinGroups,
    is_material,
    is_within_margin,
)

MOST_FINDINGS = 3  # of weak groups, for one model


class ExplainedByGroup(Rule, code="explained-by-group", rank=64):
    raised_when = "Within a column's groups, ROC AUC is shown to keep under half of its lead over 0.5."
    advice = "Judge the model within those groups, since the column alone does nearly as well."
    is_catch = True
    is_searched = True

    found: WithinGroups
    config_line: str | None

    @classmethod
    def findings(cls, measured: Measurements, config: Config) -> Iterator[Finding]:
        for model, found in measured.search.explained.items():
            is_new = not found.is_time and all(own.column != found.column for own in config.slicings)
            line = _slices_line([*_listed(config), as_yaml(found.column)]) if is_new else None
            yield cls(found=found, config_line=line).finding("warning", model)

    def is_planned(self) -> bool:
        """Only groups that are under `slices` already have no line to add."""
        return not self.found.is_time and self.config_line is None


class Weakness(Record):
    """The facts that a weak group and a decline share."""

    omit_when_empty = ("listed",)

    group: WeakGroup
    required: float | None  # of all cases together, on the group's metric
    standing: Outcome | None  # of the group's own interval against that
    is_sample: bool
    listed: tuple[str, ...] = ()  # the entries of `slices`, which a new line must keep

    def public(self) -> Self:
        return self.model_copy(update={"group": self.group.public()})

    def weak_spots(self, results: Results, model: str | None) -> list[WeakSpot | None]:
        group = self.group
        if group.baseline is None:
            return [None]
        place = (model, group.slice.column, group.slice.value) if model and group.slice else None
        accepted = accepted_on(results, place, group.metric) if place and group.label is None else None
        if place and accepted and accepted != group.metric:
            listed = changes_in(results, place).get(group.metric)
            # Where only the search watches this metric, a gate on another must not hide its fall.
            accepted = accepted if listed and listed.detail.holm_p is not None else None
        if group.label is not None and group.slice:
            met = (r for r in results.binding if (r.model, r.slice, r.outcome) == (model, group.slice, "met"))
            accepted = next(
                (r.metric for r in met if (r.label, r.metric) == (group.label, group.metric)), None
            )
        sound, confidence = group.outside.point, results.detail.settings.confidence
        change = group.change if group.change and group.change.is_tested else None
        is_within = bool(change and accepted != group.metric and is_tolerated(results, change, group.label))
        accepted = group.metric if is_within else accepted
        spot = WeakSpot(group.metric, group.inside, group.baseline, sound, None, change, confidence, accepted)
        where = place if group.label is None else (model, None, group.label)
        changes = [*group.balances, *filter(None, [change])]
        gain = traded_for(results, where, group.metric, changes, (group.inside, group.baseline))
        gain = gain or group.bought
        if gain and group.label is not None and _class_losses(results, model, group):
            gain = None  # the gate that accepts the class's loss would rule a trade out
        is_optional = isinstance(self, HiddenWeakGroup) and self.standing != "not_met"
        spot = replace(spot, traded_for=gain, needs_proof=is_optional and change is not None)
        spot = replace(spot, is_borrowed=bool(change and is_borrowed(results, change, group.label)))
        lacks_cases = lack_each_others_cases(results, model, results.detail.settings.baseline)
        return [replace(spot, lacks_cases=lacks_cases, is_within_margin=is_within)]

    def has_fallen(self, results: Results, model: str | None) -> bool:
        """Say whether the news is a release's loss there, and not how the group stands against the rest."""
        (spot,) = self.weak_spots(results, model)
        is_news = spot is not None and (spot.is_much_worse or spot.is_large_trade or not self.group.is_behind)
        return results.detail.settings.report == "release" and is_news

    def is_redundant(self, results: Results, finding: Finding) -> bool:
        """A group that is not behind the rest has nothing to tell, unless its loss holds the release.

        One that would hold it if the group were listed is told too.
        """
        spots = self.weak_spots(results, finding.model)
        holds = any(spot and spot.holds_release for spot in spots)
        return not (self.group.is_behind or holds or self.counts_if_listed(results, finding.model))

    def counts_if_listed(self, results: Results, model: str | None) -> bool:
        """Say whether its loss is a trade only because the config does not name the group."""
        (spot,) = self.weak_spots(results, model)
        return spot is not None and spot.is_large_trade and spot.traded_for == self.group.bought

    def may_be_threshold(self, results: Results) -> bool:
        """A group's risk can explain why it is behind the rest, but not why it is behind the baseline."""
        change = self.group.change
        is_lost = change and change.gain < 0 and shows_difference(change, results.detail.settings.confidence)
        return self.group.shift is not None and not is_lost

    @property
    def config_line(self) -> str | None:
        """The setting that declares the group, if `slices` can cut its columns."""
        own = self.group.conditions
        if self.group.slice or any(c.kind in ("date", "withheld") and c.holds != "values" for c in own):
            return None
        if own[1:]:
            entry = f"[{', '.join(map(_slicing, own))}]"
            is_listed = _uncut(entry) in map(_uncut, self.listed)  # with other cuts, and `slices` takes one
            return None if is_listed else _slices_line([*self.listed, entry])
        return None if own[0].is_declared else _slices_line([*self.listed, _slicing(own[0])])


class DecliningOverTime(Weakness, Rule, code="declining-over-time", rank=65):
    raised_when = "The latest stretch of a date column is shown to be materially worse than the time before."
    advice = "Find what changed, and expect the recent figure, not the overall one."
    is_catch = True
    is_searched = True

    @classmethod
    def findings(cls, measured: Measurements, config: Config) -> Iterator[Finding]:
        return _raised(cls, measured, config, is_latest=True)

    @property
    def is_most(self) -> bool:
        """Say whether the stretch holds most of the cases, which are then not "the latest"."""
        inside, outside = self.group.inside.detail, self.group.outside.detail
        return bool(inside and outside and inside.size > outside.size)

    def is_own_loss(self, results: Results, model: str | None) -> bool:
        """Say whether a release's loss makes up most of the decline, so that time does not explain it."""
        (spot,) = self.weak_spots(results, model)
        gap = self.group.outside.point - self.group.inside.point
        return spot is not None and spot.loss >= gap / 2 and self.has_fallen(results, model)


class HiddenWeakGroup(Weakness, Rule, code="hidden-weak-group", rank=66):
    raised_when = "A search finds a group that is shown to be well behind the rest, or a release's baseline."
    advice = "Confirm it on new cases, and list its column under `slices`."
    is_catch = True
    is_searched = True

    @classmethod
    def findings(cls, measured: Measurements, config: Config) -> Iterator[Finding]:
        return _raised(cls, measured, config, is_latest=False)

    def found_group(self) -> WeakGroup:
        return self.group

    def weak_group(self) -> Hashable:
        group = self.group
        if group.slice and group.label is None:
            return group.slice.column, group.slice.value, group.metric
        return tuple(group.conditions), group.label, group.metric

    def misses_target(self, results: Results, model: str | None) -> bool:
        return self.standing == "not_met"

    def in_group(self, results: Results, model: str | None) -> tuple[str, Estimates]:
        group, baseline = self.group, results.detail.settings.baseline
        known = ((baseline, group.baseline), *group.others.items(), (model, group.inside))
        return group.metric, {name: value for name, value in known if name and value}

    def needs_gate(self, results: Results, model: str | None) -> bool:
        group = self.group
        if results.detail.settings.report != "release" or not (group.change and self.is_loss(results, model)):
            return False
        can_be_named = group.slice or all(own.holds for own in group.conditions)
        has_margin = margin_for(group.metric, loss_to_allow(group.change))
        return bool(can_be_named and has_margin) and group.ranked is None

    def slices_to_offer(self, results: Results, model: str | None) -> str | None:
        """Offer no cuts or crossed columns beside a gate: their new groups would each need one too."""
        first, *others = self.group.conditions
        is_plain = first.holds == "values" and not others
        return self.config_line if is_plain or not self.needs_gate(results, model) else None

    def gate(self, results: Results, model: str) -> Gate | None:
        """Give the gate that it needs, unless these facts withhold the group."""
        group, listed = self.group, self.group.slice
        assert group.change
        if listed is None:
            return gate_for(group.conditions, group.change, group.label)
        compared = changes_in(results, (model, listed.column, listed.value)) if group.label is None else {}
        condition = Condition(column=listed.column, kind="value", value=listed.value, holds="values")
        change = compared.get(group.metric, group.slice_change or group.change)
        return gate_for([condition], change, group.label)

    def is_redundant(self, results: Results, finding: Finding) -> bool:
        """A group under `slices` is left to its own requirement, or to a `weak-slice` that weighs as much."""
        group, model = self.group, finding.model
        if super().is_redundant(results, finding) or self._goes_with_its_class(results, model):
            return True
        if group.slice is None:
            return False
        own = (r for r in results.binding if (r.model, r.slice) == (model, group.slice) and r.limits)
        if any(r.outcome != "met" or (r.metric, group.label) == (group.metric, None) for r in own):
            return True
        if self._is_cleared_as_listed(results, model):
            return True
        is_compared = group.label is None and group.metric in results.watched_metrics
        if self.needs_gate(results, model) and not is_compared:
            return False  # the gates for the listed group's own losses would not accept it
        is_new = not self.is_inherited(results, model)
        is_accepted = WeakSlice.code in results.detail.settings.review.accept
        is_moot = finding.severity == "note" or (is_accepted and not self.is_loss(results, model))
        is_moot |= results.detail.settings.report == "appendix"  # whose pages leave out what a search finds
        return any(
            is_moot or (weak.bears_on(results, model) and not (is_new and weak.is_inherited(results, model)))
            for weak in WeakSlice.raised_in(results.findings, model)
            if (weak.column, weak.value) == (group.slice.column, group.slice.value)
        )

    def _is_cleared_as_listed(self, results: Results, model: str | None) -> bool:
        """Leave exactly a listed group to the test that the report shows, unless it falls or fails."""
        group, alpha = self.group, 1 - results.detail.settings.confidence
        if group.label is not None or self.misses_target(results, model) or self.is_loss(results, model):
            return False
        found = (
            own
            for rule in (HiddenWeakGroup, DecliningOverTime)
            for own in rule.raised_in(results.findings, model)
        )
        if any(own.group.conditions != group.conditions for own in found):
            return False  # another weak group among the rest can mask it from that test
        tests = (
            part.detail.contrasts.get(group.metric)
            for part in results.model_named(model).slices
            if (Group(column=part.column, value=part.value), part.n) == (group.slice, group.n)
        )
        return any(own and own.holm_p is not None and own.holm_p >= alpha for own in tests)

    def _goes_with_its_class(self, results: Results, model: str | None) -> bool:
        """Say whether it only fell, and by no more than the gate offered for its class would accept."""
        group = self.group
        if group.is_behind or group.label is None or group.change is None:
            return False
        offered = (own.max_drop for own in accepting_gates(_class_losses(results, model, group)))
        return is_within_margin(-group.change.gain, offered)


def _class_losses(results: Results, model: str | None, group: WeakGroup) -> list[Shift]:
    """List the losses on the group's metric, over all of its class, that hold the release."""
    key = (model, None, group.label), group.metric
    return [own for own in unaccepted_losses(results) if (place_of(own), own.comparison.metric) == key]


def _raised(
    rule: type[DecliningOverTime | HiddenWeakGroup], measured: Measurements, config: Config, is_latest: bool
) -> Iterator[Finding]:
    is_sample = bool(measured.search.searched and measured.search.searched.is_sample)
    for model in measured.search.suspects:
        own = config.as_required_of(model)
        for severity, suspect in _reported(model, measured.search, own):
            group, is_deciding = suspect.group, suspect.group.metric in suspect.deciding
            target = _strictest(group.metric, group, own) if is_deciding else None
            standing = _standing(suspect, group.metric, own) if is_deciding else None
            facts = rule(
                group=group, required=target, standing=standing, is_sample=is_sample, listed=_listed(config)
            )
            if suspect.is_latest == is_latest:
                yield facts.finding(severity, model)


class HiddenGroups(Record):
    """The groups of one model that the search warns of only if the cases are independent."""

    model: str
    gravest: WeakGroup
    groups: int
    are_losses: bool  # against a release's baseline; weak groups without one are then not counted

    def public(self) -> Self:
        return self.model_copy(update={"gravest": self.gravest.public()})


def hidden_groups(model: str, plain: Search, clustered: Search, config: Config) -> HiddenGroups | None:
    """Give the warnings of the plain search that are of a metric and kind that the other has none of."""

    def warnings(search: Search) -> list[tuple[WeakGroup, float]]:
        reported = _reported(model, search, config.as_required_of(model)) if model in search.suspects else []
        return [(own.group, _loss(own, config)) for severity, own in reported if severity == "warning"]

    told = {(group.metric, loss > 0) for group, loss in warnings(clustered)}
    hidden = [(group, loss) for group, loss in warnings(plain) if (group.metric, loss > 0) not in told]
    if not hidden:
        return None
    gravest, largest = max(hidden, key=lambda pair: pair[1])
    counted = (own for own, _ in hidden if not largest or (own.change and own.change.gain_limits[1] < 0))
    places = {frozenset(own.conditions) for own in counted}
    return HiddenGroups(model=model, gravest=gravest, groups=len(places), are_losses=largest > 0)


def _reported(model: str, search: Search, config: Config) -> list[tuple[Severity, Suspect]]:
    """Keep the gravest description of each set of cases, unless a column's own finding accounts for it."""
    explained = search.explained.get(model)
    graded = [
        (severity, suspect)
        for suspect in search.suspects[model]
        if (severity := _severity(suspect, config))
        and not (explained and any(own.column == explained.column for own in suspect.group.conditions))
    ]
    first: dict[int, tuple[Severity, Suspect]] = {}
    lead = config.ordering.metrics[0]
    graded.sort(key=lambda pair: gravity(_loss(pair[1], config), pair[1].group.metric, lead))
    graded.sort(key=lambda pair: GRAVEST_FIRST.index(pair[0]))
    for severity, suspect in (pair for pair in graded if pair[1].group.is_behind):
        first.setdefault(suspect.cases_key, (severity, suspect))
    # Every loss is kept, so that accepting those that are told brings no other to light.
    told = list(first.values())[:MOST_FINDINGS]
    return [pair for pair in graded if _loss(pair[1], config) or any(pair[1] is own for _, own in told)]


def _loss(suspect: Suspect, config: Config) -> float:
    """Give a release's loss against its baseline, if that is shown and material; else 0."""
    change, counts = suspect.group.change, suspect.deciding or suspect.is_misplaced
    if not (config.report == "release" and counts and change and change.is_tested):
        return 0.0
    if _is_gated(suspect.group, config):
        return 0.0
    margins = overall_margins(config.require, change.model, change.metric, suspect.group.label)
    is_large = is_material(-change.gain, suspect.group.shift is not None, margins)
    return -change.gain if is_large and shows_difference(change, config.confidence) else 0.0


def _is_gated(group: WeakGroup, config: Config) -> bool:
    """Say whether a gate names this group, class and metric, and so judges its loss."""
    if group.slice is None:
        return False
    return (group.slice.column, group.slice.value, group.label, group.metric) in (
        (r.in_each, r.group, r.label and config.classes.get(r.label, r.label), metric_named(r.metric).name)
        for r in config.require
        if not r.advisory
    )


def _severity(suspect: Suspect, config: Config) -> Severity | None:
    group = suspect.group
    if _loss(suspect, config):
        # A listed group is compared with the baseline anyway, and there a gate can accept its loss.
        is_listed = group.slice and group.slice.column not in config.only_gated
        is_compared = is_listed and group.label is None and group.metric in config.watched_metrics
        if not (is_compared and (suspect.is_slight or group.only_fell)):
            return "warning"
    if (suspect.is_misplaced and not suspect.deciding) or not group.is_behind:
        return None
    standings = {name: _standing(suspect, name, config) for name in suspect.deciding}
    if standings and set(standings.values()) == {"met"}:
        return "note" if suspect.is_latest and not suspect.is_slight else None
    is_excused = _is_gated(group, config) or (suspect.is_overtaken and not suspect.is_latest)
    if is_excused and "not_met" not in standings.values():
        return None
    if group.shift:  # the model may be right to treat the group differently
        rates = [own for name, own in standings.items() if not metric_named(name).follows_prevalence]
        if "not_met" in rates:
            return "warning"
        is_wanting = not all(_reaches(suspect, name, config) for name in standings)
        return "note" if is_wanting and not suspect.is_slight else None
    return "warning" if "not_met" in standings.values() or not suspect.is_slight else None


def _strictest(name: str, group: WeakGroup, config: Config) -> float | None:
    """Return the hardest target on a metric that covers the group's class."""
    metric = metric_named(name)
    targets = [
        own.target
        for own in config.bars
        if own.target is not None
        and metric_named(own.metric).name == name
        and (own.label is None or config.classes.get(own.label, own.label) == group.label)
    ]
    return max(targets, key=lambda target: metric.gain(0.0, target), default=None)


def _standing(suspect: Suspect, name: str, config: Config) -> Outcome | None:
    target, limits = _strictest(name, suspect.group, config), suspect.deciding[name].limits
    return None if target is None or limits is None else against_target(name, target, limits)


def _reaches(suspect: Suspect, name: str, config: Config) -> bool:
    """Say whether the group's estimate, whatever its interval, reaches a target."""
    target = _strictest(name, suspect.group, config)
    return target is not None and metric_named(name).gain(target, suspect.deciding[name].point) >= 0


def _listed(config: Config) -> tuple[str, ...]:
    return tuple(as_yaml(own.written) for own in config.slices)


def _slices_line(entries: list[str]) -> str:
    return f"slices: [{', '.join(entries)}]"


def _uncut(entry: str) -> str:
    return re.sub(r"\{(.*?): \[.*?\]\}", r"\1", entry)


def _slicing(condition: Condition) -> str:
    name, cuts = as_yaml(condition.column), ", ".join(filter(None, (condition.at_least, condition.below)))
    return f"{{{name}: [{cuts}]}}" if cuts else name
