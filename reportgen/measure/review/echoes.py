"""Leaving out a release's losses that only show through from graver ones."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from reportgen.config.allowed import overall_margins
from reportgen.measure.review.causes import IF_FOUND, IF_LISTED, Causes
from reportgen.measure.review.columns import SAME_GROUP, Column
from reportgen.measure.review.found_groups import FoundGroup, lies_in
from reportgen.measure.review.group_changes import is_loss, of_other
from reportgen.measure.review.targets import Target, counts_mistakes_of
from reportgen.metrics import Needs, metric_named, unaveraged
from reportgen.metrics.decisions import RECALL
from reportgen.results.comparisons import Cause, Comparison, PartComparison
from reportgen.results.judgements import Group
from reportgen.results.search import (
    SIZEABLE_LOSS,
    ListedCauses,
    Suspect,
    WeakGroup,
    is_material,
    is_overtaken,
    pays_for,
)
from reportgen.stats.arrays import Bools, dot


@dataclass(frozen=True)
class Release(Causes):
    """Tell a group's own trouble from what only shows through from other cases."""

    held: list[FoundGroup] = field(default_factory=list)  # the losses that are sure to be told

    def source_of(self, found: FoundGroup, others: Sequence[FoundGroup]) -> FoundGroup | None:
        """Find a lost group that holds most of this one, and without which this one shows no loss.

        Ranking a broken group among sound neighbours makes their union look worst of all.
        """
        around = [
            own
            for own in others
            if found.target.among is None and own.target != found.target
            if lies_in(found.inside, own.inside, self.subject.view)
            if (found.inside & ~own.inside).any() and not (own.inside & ~found.inside).any()
        ]
        change = self.change_in(found, found.inside) if around else None
        if not (change and is_loss(change)):
            return None
        lost = (own for own in around if is_loss(self.change_in(own, own.inside)))
        return next((own for own in lost if self._is_echo(found, -change.gain, [own.inside])), None)

    def sifted(self, groups: list[tuple[FoundGroup, Suspect]]) -> list[tuple[FoundGroup, Suspect]]:
        groups = [(found, self._with_gain(found, self._with_cause(found, own))) for found, own in groups]
        echoes = set()
        trades: list[FoundGroup] = []  # each may stand for another trade, but for no loss that holds
        changes = [(own.group.change, place) for place, (_, own) in enumerate(groups) if own.group.change]
        for gain, place in sorted((c.gain, place) for c, place in changes if c.gain < 0):
            found, suspect = groups[place]
            graver = [
                own.inside
                for own in (*self.held, *(trades if suspect.group.bought else ()))
                if own.target == found.target
                or (found.target.among is None and not lies_in(found.inside, own.inside, self.subject.view))
            ]
            graver += self._lost_classes if found.target.among is None else []
            if self._is_echo(found, -gain, graver) or any(self._is_twin(found, own) for own in self.held):
                echoes.add(place)
            elif self._holds(suspect):
                (trades if suspect.group.bought else self.held).append(found)
        return [
            (found, replace(own, is_overtaken=self._is_overtaken(found, own.group)))
            for place, (found, own) in enumerate(groups)
            if place not in echoes
        ]

    @cached_property
    def _lost_classes(self) -> list[Bools]:
        """Give the cases of each class that is lost everywhere. Any group that is rich in them falls."""
        view = self.subject.view
        if view.task.has_positive_class or view.predicted is None or self.baseline.view.predicted is None:
            return []
        right = view.design.mass * (view.truth == view.predicted)
        found, total = (np.bincount(view.truth, own, len(view.classes)) for own in (right, view.design.mass))
        missed = (Target(RECALL, int(side), ()) for side in np.flatnonzero(found < SIZEABLE_LOSS * total))
        classes = (FoundGroup(own, (), own.rows(view), 0.0) for own in missed)
        return [own.inside for own in classes if is_loss(self.change_in(own, own.inside))]

    def of_listed(self, parts: Sequence[PartComparison], columns: Sequence[Column]) -> ListedCauses:
        """Give the cause of each shown loss in a group under `slices`, after the search's are `sifted`."""
        view, named = self.subject.view, {own.name: own for own in columns if own.is_declared}
        shown = [
            (named[part.column], part.value, change)
            for part in parts
            if part.column in named
            for change in part.comparisons
            if change.gain_limits[1] < 0 and change.detail.holm_p is not None
            if change.detail.holm_p < 1 - view.confidence
        ]
        causes: ListedCauses = {}
        held = [(own, self.change_in(own, own.inside)) for own in self.held]
        for column, value, change in sorted(shown, key=lambda own: own[2].gain):
            target = Target(metric_named(change.metric), None, ())
            group = FoundGroup(target, (), column.rows_with(value), 0.0)
            graver = [own.inside for own, loss in held if loss and self._may_explain(own, loss, group)]
            is_echo = self._is_echo(group, -change.gain, graver)
            cause: Cause | None = "echo" if is_echo else self.of(group, change, IF_LISTED)
            if cause := "gated" if self.follows_from_gated(group, column.name, value) else cause:
                causes[column.name, value, change.metric] = cause
            if cause not in ("echo", "general"):
                held.append((group, change))
        return causes

    def _may_explain(self, source: FoundGroup, loss: Comparison, listed: FoundGroup) -> bool:
        """Another group's mistakes must be of a kind that the metric counts, and thicker than here."""
        view, aim, metric = self.subject.view, source.target, listed.target.metric
        if aim.among is None:
            counts = aim.metric == metric or bool(aim.deciding)
        else:
            is_rate = view.task.has_positive_class and metric.needs is Needs.DECISIONS
            counts = not is_rate or counts_mistakes_of(aim.among, metric)
        both = dot(view.design.count, source.inside & listed.inside)
        if not (counts and 0 < both <= SAME_GROUP * dot(view.design.count, source.inside | listed.inside)):
            return False
        here = self.change_in(source, listed.inside)
        return here is not None and here.gain > loss.gain

    def _with_cause(self, found: FoundGroup, suspect: Suspect) -> Suspect:
        change = suspect.group.change
        if not (change and (cause := self.of(found, change, IF_FOUND))):
            return suspect
        # The group's own risk is no excuse for scores that have left it.
        is_broken = cause == "misplaced" and is_loss(change)
        update = {"change": change.caused_by(cause), "shift": None if is_broken else suspect.group.shift}
        group = suspect.group.model_copy(update=update)
        return replace(suspect, group=group, is_misplaced=suspect.is_misplaced or is_broken)

    def _with_gain(self, found: FoundGroup, suspect: Suspect) -> Suspect:
        """Nothing is bought in a group that the config names, or in the latest cases, which foretell use."""
        group, change = suspect.group, suspect.group.change
        if not change or suspect.is_latest or self._is_named(group.slice):
            return suspect
        return replace(suspect, group=group.model_copy(update={"bought": self.bought_by(found, change)}))

    def _is_named(self, listed: Group | None) -> bool:
        settings = self.subject.view.settings
        gated = {(r.in_each, r.group) for r in settings.requirements if r.is_for(self.subject.name)}
        return listed is not None and (
            listed.column not in settings.only_gated or (listed.column, listed.value) in gated
        )

    def _holds(self, suspect: Suspect) -> bool:
        """Only a loss that is sure to be told may stand for another."""
        group = suspect.group
        assert group.change
        settings = self.subject.view.settings
        margins = overall_margins(settings.requirements, self.subject.name, group.metric, group.label)
        leads = group.metric == unaveraged(metric_named(settings.priority[0])).name
        may_be_trade = not (leads or margins) and any(pays_for(c, group.change) for c in group.balances)
        counts = (bool(suspect.deciding) or suspect.is_misplaced) and not may_be_trade
        is_large = is_material(-group.change.gain, group.shift is not None, margins)
        is_own = group.change.is_tested and group.change.detail.cause != "general"
        return counts and is_large and is_own and (suspect.is_misplaced or is_loss(group.change))

    def _is_twin(self, found: FoundGroup, other: FoundGroup) -> bool:
        """Say whether the two are so nearly the same cases that a gate on one would accept both."""
        count = self.subject.view.design.count
        both, either = dot(count, found.inside & other.inside), dot(count, found.inside | other.inside)
        return found.target == other.target and both > SAME_GROUP * either

    def _is_echo(self, found: FoundGroup, loss: float, graver: list[Bools]) -> bool:
        """Say whether most of a loss goes with the graver groups, and none is shown without them."""
        if not graver:
            return False
        if not (left := self.change_in(found, found.inside & ~np.any(graver, axis=0))):
            return True
        is_shown = is_loss(left) or (left.gain_limits[1] < 0 and -left.gain >= SIZEABLE_LOSS)
        return -left.gain < loss / 2 and not is_shown

    def _is_overtaken(self, found: FoundGroup, group: WeakGroup) -> bool:
        rest = of_other(replace(found, inside=~found.inside), self.subject, self.baseline, self.drawn)
        if not (rest and group.baseline and group.change):
            return False
        return is_overtaken(group.change.gain, rest.point - group.baseline.point)
