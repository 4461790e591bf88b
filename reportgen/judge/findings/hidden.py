"""Findings about what the totals hide: a weak group, a decline, or a score that only tells groups apart."""

from collections.abc import Hashable, Iterator
from dataclasses import replace
from typing import Self

from reportgen.config import Config
from reportgen.config.fixes import as_yaml
from reportgen.judge.accepting import Gate, accepting_gates, gate_for, loss_to_allow, margin_for
from reportgen.judge.differences import lack_each_others_cases, shows_difference
from reportgen.judge.findings.groups import WeakSlice
from reportgen.judge.findings.rule import Rule
from reportgen.judge.findings.slices_line import listed_slices, slices_line, slicing, uncut
from reportgen.judge.findings.suspects import reported, standing_of, strictest
from reportgen.judge.findings.weak_spots import WeakSpot
from reportgen.judge.losses import (
    accepted_on,
    changes_in,
    is_borrowed,
    is_tolerated,
    place_of,
    shown_losses,
    traded_for,
    unaccepted_losses,
)
from reportgen.results.choices import Shift
from reportgen.results.document import Results
from reportgen.results.estimate import Estimates
from reportgen.results.judgements import Finding, Group, Outcome
from reportgen.results.measurements import Measurements
from reportgen.results.record import Record
from reportgen.results.search import (
    NOTABLE_GAP,
    SIZEABLE_LOSS,
    Condition,
    SiteOfClass,
    WeakGroup,
    WithinGroups,
    is_within_margin,
)


class ClassFollowsSite(Rule, code="class-follows-site", rank=58):
    raised_when = "A column of under 15 sites, such as `hospital`, gives the true class of 98% of each class."
    advice = "Test on positives and negatives from the same sites."
    is_catch = True

    found: SiteOfClass

    @classmethod
    def findings(cls, measured: Measurements, config: Config) -> Iterator[Finding]:
        if measured.search.site_of_class:
            yield cls(found=measured.search.site_of_class).finding("warning")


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
            line = slices_line([*listed_slices(config), as_yaml(found.column)]) if is_new else None
            yield cls(found=found, config_line=line).finding("warning", model)

    def is_shared(self, results: Results, model: str | None) -> bool:
        before = self.found.baseline
        return before is not None and before - self.found.within.point < NOTABLE_GAP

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
        return [replace(spot, lacks_cases=lacks_cases, is_within_margin=is_within, is_picked=not group.slice)]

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
            entry = f"[{', '.join(map(slicing, own))}]"
            is_listed = uncut(entry) in map(uncut, self.listed)  # with other cuts, and `slices` takes one
            return None if is_listed else slices_line([*self.listed, entry])
        return None if own[0].is_declared else slices_line([*self.listed, slicing(own[0])])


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
        assert group.slice
        beside = [
            Group(column=own.column, value=own.value)
            for own in WeakSlice.raised_in(results.findings, model)
            if (own.column, own.metric) == (group.slice.column, group.metric)
        ]
        others = (own.group for own in found if own.group.conditions != group.conditions)
        if any(own.metric == group.metric and own.slice not in beside for own in others):
            return False  # it can mask this one from that test, and their column's table does not show it
        tests = (
            part.detail.contrasts.get(group.metric)
            for part in results.model_named(model).slices
            if (Group(column=part.column, value=part.value), part.n) == (group.slice, group.n)
        )
        return any(own and own.holm_p is not None and own.holm_p >= alpha for own in tests)

    def _goes_with_its_class(self, results: Results, model: str | None) -> bool:
        """Say whether it only fell, and by no more than the gate offered for its class would accept.

        Where the class is lost everywhere, a group falls further only for having had more to lose.
        """
        group = self.group
        if group.is_behind or group.label is None or group.change is None:
            return False
        if group.metric == "recall" and max(group.inside.point, group.outside.point) < SIZEABLE_LOSS:
            whole = (model, None, group.label), group.metric
            if any((place_of(own), own.comparison.metric) == whole for own in shown_losses(results)):
                return True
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
        for severity, suspect in reported(model, measured.search, own):
            group, is_deciding = suspect.group, suspect.group.metric in suspect.deciding
            target = strictest(group.metric, group, own) if is_deciding else None
            standing = standing_of(suspect, group.metric, own) if is_deciding else None
            facts = rule(
                group=group,
                required=target,
                standing=standing,
                is_sample=is_sample,
                listed=listed_slices(config),
            )
            if suspect.is_latest == is_latest:
                yield facts.finding(severity, model)
