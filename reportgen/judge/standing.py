"""The catches and losses that bear on a decision, in order of gravity, and the tone that they give."""

from collections.abc import Collection
from functools import cached_property

from reportgen.judge.basis import Basis
from reportgen.judge.differences import Differences
from reportgen.judge.findings import RULES, facts_of
from reportgen.judge.findings.evidence import RepeatedSubjects, overturned_groups
from reportgen.judge.findings.exclusions import SelectiveExclusion
from reportgen.judge.findings.fallen_classes import WeakClasses
from reportgen.judge.findings.groups import WeakSlice
from reportgen.judge.findings.hidden import HiddenWeakGroup
from reportgen.judge.findings.rule import Rule
from reportgen.judge.findings.size import FewCases, FewClusters
from reportgen.judge.findings.weak_spots import WeakSpot
from reportgen.judge.losses import (
    MUCH_GRAVER,
    Place,
    gated_losses,
    gravity,
    is_collapse,
    place_of,
    trades,
)
from reportgen.judge.peers import Peer, peers
from reportgen.results.choices import Shift
from reportgen.results.comparisons import Comparison
from reportgen.results.judgements import Finding, Tone
from reportgen.results.search import SIZEABLE_LOSS, WeakGroup


class Standing(Basis):
    @cached_property
    def focus_name(self) -> str:
        """A candidate that may ship comes before a better one that is held."""
        return self._leader_of(self.cleared or self.candidates)

    @cached_property
    def cleared(self) -> list[str]:
        """List a release's candidates that pass their gates, and that nothing holds."""
        if not (self.is_release and self.several):
            return []
        # Not `every_catch`, whose order rests on the focus.
        caught = filter(self._bears_on_choice, self.open_findings)
        stopped = {f.model for f in caught if self.holds(f) or facts_of(f).needs_gate(self.results, f.model)}
        stopped |= self.mixed_up | {loss.comparison.model for loss in self.setbacks}

        def is_clear(name: str) -> bool:
            return stopped.isdisjoint((None, name)) and self.is_sound(name)

        return list(filter(is_clear, self._passing)) if is_clear(self.settings.baseline) else []

    @property
    def held(self) -> list[str]:
        """List the candidates that pass their gates and are held, while another may ship."""
        return [name for name in self._passing if name not in self.cleared] if self.cleared else []

    @property
    def _passing(self) -> list[str]:
        return [name for name in self.candidates if self.verdicts.get(name) == "met"]

    def holds(self, catch: Finding) -> bool:
        """Under `review: {fail: true}`, even a shared weakness does."""
        return self.settings.review.fail is True or not self.is_inherited(catch)

    @cached_property
    def setbacks(self) -> list[Shift]:
        """List the losses that hold a release, once for each group or class, with the gravest first."""
        first: dict[Place, Shift] = {}
        for loss in self.losses:
            first.setdefault(place_of(loss), loss)
        return sorted(first.values(), key=self._gravity)

    @cached_property
    def shifts(self) -> list[Shift]:
        """List each group or class that got worse, once. A release's losses lead, the unaccepted first."""
        losses = [*self.setbacks, *gated_losses(self.results)] if self.is_release else []
        first: dict[Place, Shift] = {}
        for shift in (*losses, *self.results.detail.shifts):
            if shift.label is None:
                first.setdefault(place_of(shift), shift)
        return list(first.values())

    @cached_property
    def traded(self) -> list[Shift]:
        """List the losses that buy a shown gain."""
        found = trades(self.results) if self.is_release else []
        return [loss for loss, gain in found if Differences.shows_gain(gain)]

    def _gravity(self, loss: Shift) -> tuple[bool, bool, float]:
        change = loss.comparison
        return self._yields(change), *gravity(-change.gain, change.metric, self.lead)

    def _yields(self, change: Comparison | None) -> bool:
        """Say whether it is a loss where the scores were mended, while another group has broken."""
        return change is not None and change.detail.cause == "mended" and change.model in self._broken

    @cached_property
    def _broken(self) -> set[str]:
        spots = (spot for own in self.open_findings for spot in self._weak_spots(own))
        found = (spot.change for spot in spots if spot and spot.change and spot.is_much_worse)
        losses = (*found, *(own.comparison for own in self.losses))
        return {c.model for c in losses if c.detail.cause == "misplaced" and -c.gain >= SIZEABLE_LOSS}

    def is_told_twice(self, finding: Finding) -> bool:
        """Say whether it is no catch, and another finding tells the same."""
        if finding.code == FewClusters.code:
            return self.settings.report == "appendix" and self._has_told_clusters(finding)
        found = (
            own for own in self.findings if (own.code, own.model) == (HiddenWeakGroup.code, finding.model)
        )
        is_spare = finding.code == WeakSlice.code and finding not in self.catches
        return is_spare and any(facts_of(own).weak_group() == facts_of(finding).weak_group() for own in found)

    def _has_told_clusters(self, finding: Finding) -> bool:
        """Say whether `few-cases` gives the number of all the clusters, and warns of them already."""
        total = self.results.model_named(finding.model).detail.clusters if finding.model else None
        told = FewCases.raised_in(self.open_findings, finding.model)
        return not finding.accepted and any(
            total in (own.clusters or {}).values() for own in told if not own.cause
        )

    @cached_property
    def brief_findings(self) -> list[Finding]:
        """List those for a short account, where a baseline's own flaws would crowd out a candidate's."""
        return [
            f
            for f in self.results.findings
            if not (self.is_told_twice(f) or self._is_symptom(f))
            if f.model in (None, *self.candidates)
            or f.severity == "critical"
            or f.accepted
            or f in self.catches
        ]

    @property
    def mix_up(self) -> Finding | None:
        """Find the catch that must be mended before any figure means anything."""
        return next((finding for finding in self.catches if RULES[finding.code].voids_figures), None)

    @cached_property
    def catches(self) -> list[Finding]:
        """List the gravest catches, and then whatever else holds a release or leaves a loss open."""
        told = list(self.gravest_catches)
        for finding in self.every_catch if self.is_release else ():
            matters = not self.is_inherited(finding) or self.open_loss(finding) or self.is_trade(finding)
            if matters and not any(self._tells(own, finding) for own in told):
                told.append(finding)
        return told

    def _tells(self, told: Finding, other: Finding) -> bool:
        group = facts_of(told).weak_group()
        is_same = group is not None and (told.model, group) == (other.model, facts_of(other).weak_group())
        return other in self.alike(told) or (is_same and told.code != other.code)

    @cached_property
    def gravest_catches(self) -> list[Finding]:
        """List the gravest catch of each kind and, in a standard report, every group that misses a target.

        An appendix adds every group that has collapsed. Other groups have a paragraph of their own.
        A release adds the two gravest found losses on each metric.
        """
        told: list[Finding] = []
        for finding in self.every_catch:
            facts = facts_of(finding)
            has_collapsed = isinstance(facts, WeakSlice) and facts.has_collapsed(self.results, finding.model)
            if has_collapsed or (self.settings.report == "standard" and self._misses_target(finding)):
                is_told = any(facts_of(own).weak_group() == facts.weak_group() for own in told)
            elif metric := self.lost_on(finding):
                is_told = sum(self.lost_on(own) == metric for own in told) > 1
            else:
                is_told = any(_kind(own) == _kind(finding) for own in told)
            told += [] if is_told else [finding]
        return told

    def namesakes_before(self, group: WeakGroup) -> int:
        """Count the groups told before this one that read the same, since their values are withheld."""
        found = (facts_of(own) for own in (*self.catches, *self.brief_findings))
        groups = filter(None, (own.found_group() for own in found))
        sizes = list(dict.fromkeys(own.n for own in groups if {*own.conditions} == {*group.conditions}))
        return sizes.index(group.n) if group.n in sizes else len(sizes)

    def lost_on(self, finding: Finding) -> str | None:
        """Name the metric of a release's loss that a search found."""
        facts = facts_of(finding)
        if isinstance(facts, HiddenWeakGroup) and facts.has_fallen(self.results, finding.model):
            return facts.group.metric
        return None

    @cached_property
    def found_losses(self) -> list[Finding]:
        """List the losses that findings tell of, and that each hold a release until a gate accepts them."""
        return [own for own in self.every_catch if facts_of(own).needs_gate(self.results, own.model)]

    @cached_property
    def moved_groups(self) -> list[WeakGroup]:
        """List the groups under `slices` whose loss is against other cases, which their own figures miss."""
        groups = filter(None, (facts_of(own).found_group() for own in self.findings))
        return [own for own in groups if own.ranked and all(c.is_declared for c in own.conditions)]

    @cached_property
    def every_catch(self) -> list[Finding]:
        """List the warnings that bear on the decision, with the gravest first.

        A mix-up leads, then one that withheld the verdict, then those about the model in focus.
        Those of a model with a critical finding are last and, in an appendix, so are the baseline's own.
        If a group is shown to miss a target, the groups that are not come after the other warnings.
        A release's weakness with no shown loss comes after the rest, and last if the baseline has it too;
        of several, the one most in doubt is first, then the whole model's, then one that misses a target.
        A group that a search found weak on a lesser metric follows a named group weak on a deciding one.
        A shown loss comes before suspected subjects, which its test has allowed for.
        A class that is lost everywhere comes before a group's loss.
        """
        caught = list(filter(self._is_catch, self.open_findings))
        has_weak_slice = any(finding.code == WeakSlice.code for finding in caught)
        has_loss = self.is_release and any(facts_of(own).is_loss(self.results, own.model) for own in caught)
        has_miss = not self.is_release and any(map(self._misses_target, caught))
        return sorted(
            caught,
            key=lambda f: (
                not RULES[f.code].voids_figures,
                not self._explains_verdict(f),
                not self.is_sound(f.model),
                self.is_comparators(f),
                self._shows_no_loss(f),
                self.is_inherited(f),
                has_loss and f.code == RepeatedSubjects.code,
                not self.is_trade(f),
                has_miss and facts_of(f).weak_group() is not None and not self._misses_target(f),
                f.model not in (None, self.focus_name),
                not self._is_lost_class(f),
                has_weak_slice and self._is_lesser_group(f),
                not self.is_risk(f),
                -self.open_loss(f),
                not self.is_shared(f),
                any(spot and self._yields(spot.change) for spot in self._weak_spots(f)),
                self._is_part_of_collapse(f, caught),
                self.is_inherited(f) and not self._misses_target(f),
                any(spot and spot.reading == "improved" for spot in self._weak_spots(f)),
                RULES[f.code].rank,
                facts_of(f).place_in_kind(self.results, f.model),
            ),
        )

    def _is_lost_class(self, finding: Finding) -> bool:
        spots = self._weak_spots(finding) if isinstance(facts_of(finding), WeakClasses) else []
        return any(spot and spot.is_much_worse and spot.own.point < SIZEABLE_LOSS for spot in spots)

    def _has_collapsed(self, finding: Finding) -> bool:
        spots = self._weak_spots(finding) if facts_of(finding).found_group() else []
        return any(spot and spot.is_much_worse and is_collapse(spot.change) for spot in spots)

    def _is_part_of_collapse(self, finding: Finding, others: list[Finding]) -> bool:
        """Say whether it is one class's loss within a group that has collapsed over all of its classes."""
        part = facts_of(finding).found_group()
        if part is None or part.label is None:
            return False
        fallen = (own for own in others if own.model == finding.model and self._has_collapsed(own))
        wholes = filter(None, (facts_of(own).found_group() for own in fallen))
        return any(own.label is None and {*own.conditions} <= {*part.conditions} for own in wholes)

    def is_comparators(self, finding: Finding) -> bool:
        """Say whether it is a flaw of an appendix's baseline that leaves the comparison sound."""
        is_baseline = self.several and finding.model == self.settings.baseline
        return is_baseline and self.settings.report == "appendix" and not RULES[finding.code].skews_comparison

    def as_weak(self, finding: Finding) -> list[Peer]:
        """List the candidates without this finding that are weak in its group too, any that pass first."""
        named = {own.model for own in self.alike(finding)}
        return self.peers(facts_of(finding), finding.model, named)

    def peers(self, facts: Rule, model: str | None, named: Collection[str | None]) -> list[Peer]:
        others = [name for name in self.candidates if name != model and name not in named]
        others = list(filter(self.is_studied, others))
        return sorted(peers(self.results, facts, model, others), key=lambda own: not own.passes)

    def _misses_target(self, finding: Finding) -> bool:
        return facts_of(finding).misses_target(self.results, finding.model)

    def weighs(self, finding: Finding) -> bool:
        return finding.severity == "critical" or self._is_catch(finding)

    def _is_lesser_group(self, finding: Finding) -> bool:
        facts = facts_of(finding)
        is_lesser = (
            isinstance(facts, HiddenWeakGroup) and facts.group.metric not in self.results.deciding_metrics
        )
        return is_lesser and not facts.is_loss(self.results, finding.model)

    def is_inherited(self, finding: Finding) -> bool:
        """Say whether it is a weakness that holding the release would not mend."""
        return self.is_release and facts_of(finding).is_inherited(self.results, finding.model)

    def is_accepted_loss(self, finding: Finding) -> bool:
        """Say whether only `review.accept` lets a shown loss through. A listed group's is still a setback."""
        counts = finding.accepted and finding.severity != "note" and finding.code != WeakSlice.code
        return bool(counts) and facts_of(finding).is_loss(self.results, finding.model)

    def is_old(self, finding: Finding) -> bool:
        """Say whether the baseline has the weakness too, and no sizeable loss there is left open."""
        if self.is_shared(finding):
            return True
        readings = {spot and spot.reading for spot in self._weak_spots(finding)}
        return bool(readings) and readings <= {"shared", "improved"} and not self.open_loss(finding)

    def only_spot(self, finding: Finding) -> WeakSpot | None:
        spots = self._weak_spots(finding)
        return spots[0] if len(spots) == 1 else None

    def improved(self, finding: Finding) -> WeakSpot | None:
        """Give its only weakness, if the release is shown to do better there than the baseline."""
        spot = self.only_spot(finding)
        return spot if spot and spot.reading == "improved" else None

    def is_trade(self, finding: Finding) -> bool:
        """Say whether the weakness is new, and holds nothing only because it buys a gain."""
        return any(spot and spot.is_large_trade for spot in self._weak_spots(finding))

    def is_risk(self, finding: Finding) -> bool:
        return any(spot and spot.is_risk for spot in self._weak_spots(finding))

    def open_loss(self, finding: Finding) -> float:
        """Give the largest sizeable loss that a release's weakness leaves open, or 0."""
        return max((spot.open_loss for spot in self._weak_spots(finding) if spot), default=0.0)

    def _weak_spots(self, finding: Finding) -> list[WeakSpot | None]:
        return facts_of(finding).weak_spots(self.results, finding.model) if self.is_release else []

    def _shows_no_loss(self, finding: Finding) -> bool:
        spots = self._weak_spots(finding)
        return all(spot and spot.reading != "worse" for spot in spots) if spots else self.is_shared(finding)

    def is_shared(self, finding: Finding) -> bool:
        return self.is_release and facts_of(finding).is_shared(self.results, finding.model)

    @property
    def catch_is_aside(self) -> bool:
        """Say whether the gravest catch is a weakness that weighs less than what else holds the release."""
        if self.critical or not self.catches:
            return False
        outcome, first = self.decisive and self.decisive.outcome, self.catches[0]
        if any(self._is_as_grave(own, first) for own in self.setbacks):
            return True
        if self._has_collapsed(first) and not any(self._outweighs(own, first) for own in self.setbacks):
            return False
        if self.setbacks or outcome == "not_met":
            spots = self._weak_spots(self.catches[0])
            gravest = min(map(self._gravity, self.setbacks), default=(True, True, 0.0))
            is_loss = self.catches[0] in self.found_losses
            return bool(spots) and all(
                own
                and not (
                    (own.is_much_worse or (is_loss and own.is_new_fall))
                    and (self._yields(own.change), *gravity(own.loss, own.metric, self.lead)) <= gravest
                )
                for own in spots
            )
        return outcome == "inconclusive" and self.is_inherited(self.catches[0])

    def _is_as_grave(self, setback: Shift, finding: Finding) -> bool:
        """The worst of many groups overstates its loss, so it must be shown to exceed a listed group's."""
        group, listed = facts_of(finding).found_group(), setback.comparison
        change = group.change if group and self.lost_on(finding) else None
        if change is None or setback.column is None or listed.detail.cause in ("general", "mended"):
            return False
        is_alike = (change.model, change.metric) == (listed.model, listed.metric)
        return is_alike and listed.gain <= min(change.gain_limits[1], change.gain / MUCH_GRAVER)

    def _outweighs(self, setback: Shift, collapse: Finding) -> bool:
        """A collapse in a group says where to look, unlike a class that loses less or a far milder group."""
        loss = max(spot.loss for spot in self._weak_spots(collapse) if spot)
        return -setback.comparison.gain * (1 if setback.column is None else MUCH_GRAVER) >= loss

    @property
    def catch_explains_verdict(self) -> bool:
        return any(map(self._explains_verdict, self.catches[:1]))

    @property
    def tone(self) -> Tone:
        outcome = self.results.verdict
        if self.critical or outcome == "not_met":
            return "red"
        if outcome == "inconclusive" or self.catches or self.setbacks:
            return "amber"
        return "green" if outcome else "plain"

    def _explains_verdict(self, finding: Finding) -> bool:
        decisive, doubt = self.decisive, RULES[finding.code].doubt
        if decisive is None or doubt is None or decisive.detail.doubt != doubt:
            return False
        compared = self.settings.baseline if decisive.max_drop is not None else None
        return finding.model in (None, decisive.model, compared)

    def _is_catch(self, finding: Finding) -> bool:
        is_warning = finding.severity == "warning" and RULES[finding.code].is_catch
        return (is_warning and self._explains_verdict(finding)) or self._bears_on_choice(finding)

    def _bears_on_choice(self, finding: Finding) -> bool:
        if finding.severity != "warning" or not RULES[finding.code].is_catch:
            return False
        facts = facts_of(finding)
        if isinstance(facts, WeakSlice) and facts.weak_group() in overturned_groups(
            self.results, finding.model
        ):
            return False
        found = (
            facts.group.slice if isinstance(facts, HiddenWeakGroup) and facts.group.label is None else None
        )
        group = facts if isinstance(facts, WeakSlice) else found
        if group and (finding.model, group.column, group.value) in map(place_of, self.setbacks):
            metric = facts.group.metric if isinstance(facts, HiddenWeakGroup) else None
            if metric in self.results.watched_metrics or not facts.needs_gate(self.results, finding.model):
                return False  # the box tells of a setback in that group already
        counts = finding.model in (None, *filter(self.is_studied, self._in_the_running))
        counts |= _kind(finding) == (SelectiveExclusion.code, "labels")  # the models share those labels
        counts |= facts.skews_comparison and finding.model in self._rivals
        return counts and facts.bears_on(self.results, finding.model)

    @property
    def _in_the_running(self) -> list[str]:
        """List the models that a reader of the box may take: those that may ship, are unbeaten or pass."""
        if self.choice is None:
            return self.candidates
        if self.is_release:
            return [name for name in self.candidates if name not in self.choice.ruled_out]
        return [*self.choice.remaining, *(name for name, own in self.verdicts.items() if own == "met")]

    @property
    def _rivals(self) -> list[str]:
        """List the models that a gate or the choice is measured against."""
        is_gated = self.is_release and self.requirements
        compared = [*self.choice.remaining, *self.choice.beaten] if self.choice and not is_gated else []
        return compared + [self.settings.baseline for r in self.requirements if r.max_drop is not None]


def _kind(finding: Finding) -> tuple[str, object]:
    return finding.code, finding.detail.get("cause")
