"""The search for groups in which a release is worse than its baseline."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

import numpy as np

from reportgen.config.allowed import overall_margins
from reportgen.measure.review.causes import IF_FOUND, Causes
from reportgen.measure.review.found_groups import Candidate, FoundGroup, is_repeat, lies_in, rows_of
from reportgen.measure.review.group_changes import change_of, is_loss, other_risk
from reportgen.measure.review.misplaced import Misplacement
from reportgen.measure.review.peeling import TestOn, keyed_groups, peeled_groups
from reportgen.measure.review.targets import Target, targets, unguarded_targets
from reportgen.metrics import Needs
from reportgen.results.search import (
    is_material,
)
from reportgen.stats.arrays import Bools
from reportgen.stats.search.scan import Group, Span, confirmed, leads, members, plainest

MUCH_LARGER = 2  # times a group's loss, for one that overlaps it to be told as well


def lost_groups(
    model: Candidate, causes: Causes, alpha: float, known: Sequence[FoundGroup]
) -> Iterator[FoundGroup]:
    """Search the paired differences, which show a loss whether or not the group ends up behind the rest."""
    subject, view, baseline, drawn = model.subject, model.subject.view, causes.baseline, causes.drawn
    for target in (own for own in targets(subject) if own.deciding):
        if (
            baseline.view.predicted if target.metric.needs is Needs.DECISIONS else baseline.view.scores
        ) is None:
            continue
        test_on = partial(target.loss_test, view, rows_of(subject, baseline, target.outputs(baseline.view)))
        shared = baseline.answered[subject.answered]
        level, told = alpha * target.weight, [own for own in known if own.target == target]
        peeled = list(peeled_groups(view, model.columns, target, level, test_on, shared))
        for found in peeled:
            change = change_of(found, subject, baseline, drawn)
            alike = [change_of(own, subject, baseline, drawn) for own in told if is_repeat(found, own, view)]
            is_gravest = not any(is_loss(own) and own.gain < change.gain for own in alike)
            if is_gravest and causes.has_slid(found, change):
                slid = replace(found, is_misplaced=True)
                told = [*(own for own in told if not is_repeat(found, own, view)), slid]
                yield slid
            elif not alike and is_loss(change):
                told.append(found)
                yield found
        if peeled:
            uncovered = _Uncovered(model, causes, target, test_on, level)
            further = uncovered.beside(told, shared)
            yield from further
            if traded := [own for own in (*told, *further) if uncovered.is_trade(own)]:
                yield from replace(uncovered, traded=traded).beside([*told, *further], shared)


@dataclass(frozen=True)
class _Uncovered:
    """The losses that would be left if gates accepted those that are told."""

    model: Candidate
    causes: Causes
    target: Target
    test_on: TestOn
    alpha: float
    traded: Sequence[
        FoundGroup
    ] = ()  # if given, no trade counts as a loss, so that none hides a broken group

    def beside(self, told: Sequence[FoundGroup], shared: Bools) -> list[FoundGroup]:
        """Search the other cases until no loss is left in them, and then for far worse groups that overlap.

        Only a loss that holds the release sets its cases aside: a broad, slight one may overlap a grave one.
        """
        held = [own for own in told if self._loss(own)]
        first, rest = len(held), shared & ~np.any([own.inside for own in held], axis=0)
        while found := next((own for own in self._leads(rest) if self._is_left(own, rest)), None):
            held.append(found)
            rest = rest & ~found.inside
        # The surest group of each round is often a broad one, and takes a graver one's cases with it.
        overlapping = self._leads(shared) if held else ()
        for own in sorted(overlapping, key=lambda own: -self._loss(own, at_least=True)):
            if self._is_much_graver(own, held):
                held.append(own)
        parts = [part for own in (*held, *self.traded) if (part := self._worst_part(own, held, shared))]
        found_now = {frozenset(own.group): own for own in (*held[first:], *parts)}
        return list(found_now.values())

    def _leads(self, rows: Bools) -> Iterator[FoundGroup]:
        axes = [column.axis for column in self.model.columns]
        if test := self.test_on(rows):
            found = sorted(leads(axes, test, self.alpha), key=lambda lead: len(lead.sharp))
            for group in confirmed(found, axes, test):
                yield FoundGroup(self.target, group, members(group, axes), test.confirm(group, axes))

    def _loss(self, found: FoundGroup, at_least: bool = False) -> float:
        """Give its loss if that holds the release, and else 0.

        The worst of many groups overstates its loss, so `at_least` takes the near end of its interval,
        and lets even an unproven gain make a trade of it.
        """
        subject, view = self.model.subject, self.model.subject.view
        change = change_of(found, subject, self.causes.baseline, self.causes.drawn)
        shift = other_risk(found, subject, self.causes.baseline, change, self.causes.drawn)
        loss = -(change.high or 0.0) if at_least else -change.gain
        margins = overall_margins(view.settings.requirements, subject.name, change.metric)
        is_large = is_loss(change) and is_material(loss, shift is not None, margins)
        return loss if is_large and not (self.traded and self.is_trade(found, not at_least)) else 0.0

    def is_trade(self, found: FoundGroup, needs_proof: bool = True) -> bool:
        change = self.causes.change_in(found, found.inside)
        return bool(change and is_loss(change) and self.causes.bought_by(found, change, needs_proof))

    def _is_left(self, found: FoundGroup, rest: Bools) -> bool:
        return bool(
            self._loss(found, at_least=True) and self._loss(replace(found, inside=found.inside & rest))
        )

    def _worst_part(self, whole: FoundGroup, held: Sequence[FoundGroup], shared: Bools) -> FoundGroup | None:
        axes = [column.axis for column in self.model.columns]
        # A group from another model's search is in that model's codes, and a pair takes no third column.
        is_own = all(span.axis < len(axes) for span in whole.group)
        if whole.group[1:] or not (is_own and np.array_equal(members(whole.group, axes), whole.inside)):
            return None
        for own in self._leads(whole.inside & shared):
            if not own.group[1:] and own.group[0].axis != whole.group[0].axis:
                group = plainest((*whole.group, *own.group), axes)
                part = replace(own, group=group, inside=whole.inside & own.inside)
                if self._is_much_graver(part, held):
                    return part
        return None

    def _is_much_graver(self, found: FoundGroup, held: Sequence[FoundGroup]) -> bool:
        """Set it against the told groups that hold most of its cases, or else against all of them."""
        view = self.model.subject.view
        cases = found.inside & self.target.rows(view)
        around = [own for own in held if lies_in(cases, own.inside, view)] or held
        loss = self._loss(found, at_least=True)
        return loss > 0 and loss >= MUCH_LARGER * max(map(self._loss, around), default=0.0)


def misplaced_groups(model: Candidate, causes: Causes, alpha: float) -> Iterator[FoundGroup]:
    """Find losses that no deciding metric counts. Most are fair trades, so only a broken group's is kept."""
    subject, view, baseline, drawn = model.subject, model.subject.view, causes.baseline, causes.drawn
    shared = baseline.answered[subject.answered]
    axes = [column.axis for column in model.columns]
    declared = (index for index, column in enumerate(model.columns) if column.is_declared)
    listed: list[Group] = [(Span(i, code, code + 1),) for i in declared for code in range(axes[i].size + 1)]
    for target in unguarded_targets(subject, baseline):
        moved = Misplacement.of(subject, baseline, target.among or 0)
        searched = peeled_groups(view, model.columns, target, alpha, moved.test, shared)
        suspects = [found for found in searched if moved.is_new(found.inside & shared)]
        for group, log_p in moved.among(listed, axes, shared, alpha / 2) if listed else ():
            suspects.append(FoundGroup(target, group, members(group, axes), log_p))
        if not target.ranks_one_class:
            by_loss = partial(
                target.loss_test, view, rows_of(subject, baseline, target.outputs(baseline.view))
            )
            for found in peeled_groups(view, model.columns, target, alpha, by_loss, shared):
                cause = causes.of(found, change_of(found, subject, baseline, drawn), IF_FOUND)
                if cause == "misplaced" and not any(is_repeat(found, own, view) for own in suspects):
                    suspects.append(found)
        for found in suspects:
            if is_loss(change_of(found, subject, baseline, drawn)):
                yield replace(found, is_misplaced=True, is_by_loss=True)


def lost_by_lookalikes(
    model: Candidate, causes: Causes, alpha: float, known: Sequence[FoundGroup]
) -> Iterator[FoundGroup]:
    """Find the losses in ranges of the last columns, which may be some model's output.

    Any other model loses positives where the baseline's score is just over its threshold, and clears
    negatives in return. So the group must be worse over both classes together.
    """
    subject, first = model.subject, len(model.columns) - len(model.for_losses)
    told = list(known)

    def is_news(found: FoundGroup) -> bool:
        is_own = any(span.axis >= first for span in found.group)
        is_told = any(is_repeat(found, own, subject.view) and is_lost(own) for own in told)
        return is_own and not is_told and causes.is_worse_as_a_whole(found.inside)

    def is_lost(found: FoundGroup) -> bool:
        return is_loss(change_of(found, subject, causes.baseline, causes.drawn))

    weak = (found for found, _ in keyed_groups(subject.view, model.columns, targets(subject), alpha))
    lost = lost_groups(model, causes, alpha, known)
    for found in chain(filter(is_lost, weak), lost, misplaced_groups(model, causes, alpha)):
        if is_news(found):
            told.append(found)
            yield replace(found, is_by_loss=True)
