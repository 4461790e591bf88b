"""The groups in which one model does worse than elsewhere, each described once."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.config.allowed import overall_margins
from reportgen.measure.compare.differences import ModelPair
from reportgen.measure.compare.pairs import model_pair
from reportgen.measure.review.columns import Column, slice_like
from reportgen.measure.review.misplaced import Misplacement, excess
from reportgen.measure.review.targets import PLAIN_GAP, Target, as_in_file, targets, unguarded_targets
from reportgen.measure.subject import Subject
from reportgen.measure.view import View
from reportgen.metrics import Form, Metric, Needs, list_length, metric_named, unaveraged, weighs_both_mistakes
from reportgen.metrics.decisions import F1, RECALL, SPECIFICITY
from reportgen.results.comparisons import Comparison
from reportgen.results.estimate import Estimate, Estimates
from reportgen.results.families import corrected
from reportgen.results.search import (
    SIZEABLE_LOSS,
    OtherSide,
    RiskShift,
    Suspect,
    WeakGroup,
    is_material,
    is_nearly_all,
    is_overtaken,
)
from reportgen.stats.arrays import Bools, dot, totals
from reportgen.stats.search.scan import ENDS, Axis, Group, Span, Test, confirmed, leads, members

NO_LIST = Estimate.missing("a sample of the cases does not show the top of the list")
MOST_GROUPS = 3  # for each kind of mistake
SAME_CASES = 0.5  # the share of a group that must lie in another
LEAST_SHIFT = math.log(1.25)  # in the odds of being positive
SHIFT_Z = 2.0
FOR_A_SECOND_CONDITION = 0.0005  # a p-value; it is small because the best of many conditions is tried
MUCH_LARGER = 2  # times a group's loss, for one that overlaps it to be told as well
FOR_A_LOSS = 0.0001  # likewise, for the paired difference in a group that was found by its lost cases

TestOn = Callable[[Bools], Test | None]  # sets up a test on some of the rows


@dataclass(frozen=True)
class FoundGroup:
    target: Target
    group: Group
    inside: Bools
    log_p: float
    is_misplaced: bool = False  # its scores have moved away from its risk
    is_by_loss: bool = False  # it was compared with the baseline, and never with the other cases


@dataclass(frozen=True)
class Candidate:
    subject: Subject
    columns: Sequence[Column]  # those to search
    every_column: Sequence[Column]


def weak_groups(
    models: Sequence[Candidate], alpha: float, baseline: Subject | None, drawn: Sequence[float]
) -> dict[str, list[Suspect]]:
    """Search each model's cases, and test what is found in the other models too.

    If the cases are a sample, `drawn` has the share of each class that is in it.
    """
    searches = [
        (own, keyed_groups(own.subject.view, own.columns, targets(own.subject), alpha)) for own in models
    ]
    suspects: dict[str, list[Suspect]] = {}
    for model, keyed in searches:
        subject, view = model.subject, model.subject.view
        known = [(found, key, model) for found, key in keyed]
        for finder, lead in (
            (own, one) for own, all_found in searches if own is not model for one, _ in all_found
        ):
            inside = _rows_of(subject, finder.subject, lead.inside)
            is_known = any(_lies_in(inside & lead.target.rows(view), one.inside, view) for one, _, _ in known)
            if not is_known and (log_p := _retested(lead, finder, subject)) < math.log(alpha):
                known.append((replace(lead, inside=inside, log_p=log_p), len(known), finder))
        if baseline and view.settings.report == "release":
            for found in _losses(model, baseline, alpha, drawn, [one for one, _, _ in known]):
                known.append((replace(found, is_by_loss=True), len(known), model))
            for found in _misplaced(model, baseline, alpha, drawn):
                known = [own for own in known if not _repeats(found, own[0], view)]
                known.append((found, max((key + 1 for _, key, _ in known), default=0), model))
        others = [own.subject for own in models if own is not model and own.subject is not baseline]
        described = []
        for found, key, finder in known:
            group = _described(
                found, subject, finder.columns, None if subject is baseline else baseline, drawn
            )
            overall = found.target.estimate(view, np.ones_like(found.inside), drawn)
            if is_nearly_all(group.inside, overall) and not _is_loss(group.change):
                continue
            listed = () if found.target.ranks_one_class else model.every_column
            update = {
                "slice": slice_like(found.inside, listed, view.design.count),
                "only_fell": found.is_by_loss and not _is_clearly_behind(group),
                "others": {own.name: one for own in others if (one := _of_other(found, subject, own, drawn))},
            }
            deciding = found.target.deciding_in(as_in_file(view, drawn).group(found.inside))
            if drawn:
                deciding |= {name: NO_LIST for name in deciding if list_length(metric_named(name))}
            is_latest = is_latest_stretch(found.group, finder.columns)
            kept = if_worse(group.model_copy(update=update), deciding, is_latest, key)
            described += [(found, replace(own, is_misplaced=found.is_misplaced)) for own in kept]
        if baseline and baseline is not subject and view.settings.report == "release":
            described = _Release(subject, baseline, drawn).sifted(described)
        tried = len(targets(subject)) * groups_tried(model.columns)
        suspects[subject.name] = with_changes_corrected([own for _, own in described], view.confidence, tried)
    return suspects


@dataclass(frozen=True)
class _Release:
    """Tell a group's own trouble from what only shows through from other cases."""

    subject: Subject
    baseline: Subject
    drawn: Sequence[float]

    def sifted(self, groups: list[tuple[FoundGroup, Suspect]]) -> list[tuple[FoundGroup, Suspect]]:
        held: list[FoundGroup] = []
        echoes = set()
        changes = [(own.group.change, place) for place, (_, own) in enumerate(groups) if own.group.change]
        for gain, place in sorted((c.gain, place) for c, place in changes if c.gain < 0):
            found, suspect = groups[place]
            if self._is_echo(found, -gain, [own.inside for own in held if own.target == found.target]):
                echoes.add(place)
            elif self._holds(suspect):
                held.append(found)
        return [
            (found, replace(own, is_overtaken=self._is_overtaken(found, own.group)))
            for place, (found, own) in enumerate(groups)
            if place not in echoes
        ]

    def _holds(self, suspect: Suspect) -> bool:
        """Only a loss that is sure to be told may stand for another."""
        group = suspect.group
        assert group.change
        settings = self.subject.view.settings
        margins = list(overall_margins(settings.requirements, self.subject.name, group.metric))
        leads = group.metric == unaveraged(metric_named(settings.priority[0])).name
        may_be_trade = not (leads or margins) and any(c.gain > 0 for c in group.balances)
        counts = (bool(suspect.deciding) or suspect.is_misplaced) and not may_be_trade
        is_large = is_material(-group.change.gain, group.shift is not None, margins)
        return counts and is_large and _is_loss(group.change)

    def _is_echo(self, found: FoundGroup, loss: float, graver: list[Bools]) -> bool:
        """Say whether most of a loss goes with the graver groups, and none is shown without them."""
        if not graver:
            return False
        rest = found.inside & ~np.any(graver, axis=0)
        if not (rest & found.target.rows(self.subject.view)).any():
            return True
        left = _change(replace(found, inside=rest), self.subject, self.baseline, self.drawn)
        is_shown = _is_loss(left) or ((left.high or 0.0) < 0 and -left.gain >= SIZEABLE_LOSS)
        return -left.gain < loss / 2 and not is_shown

    def _is_overtaken(self, found: FoundGroup, group: WeakGroup) -> bool:
        rest = _of_other(replace(found, inside=~found.inside), self.subject, self.baseline, self.drawn)
        if not (rest and group.baseline and group.change):
            return False
        return is_overtaken(group.change.gain, rest.point - group.baseline.point)


def _losses(
    model: Candidate, baseline: Subject, alpha: float, drawn: Sequence[float], known: Sequence[FoundGroup]
) -> Iterator[FoundGroup]:
    """Search the paired differences, which show a loss whether or not the group ends up behind the rest."""
    subject, view = model.subject, model.subject.view
    for target in (own for own in targets(subject) if own.deciding and baseline is not subject):
        if (
            baseline.view.predicted if target.metric.needs is Needs.DECISIONS else baseline.view.scores
        ) is None:
            continue
        test_on = partial(target.loss_test, view, _rows_of(subject, baseline, target.outputs(baseline.view)))
        shared = baseline.answered[subject.answered]
        level, told = alpha * target.weight, [own for own in known if own.target == target]
        peeled = list(_peeled(view, model.columns, target, level, test_on, shared))
        for found in peeled:
            is_new = not any(_repeats(found, own, view) for own in told)
            if is_new and _is_loss(_change(found, subject, baseline, drawn)):
                told.append(found)
                yield found
        if peeled:
            yield from _Uncovered(model, baseline, drawn, target, test_on, level).beside(told, shared)


@dataclass(frozen=True)
class _Uncovered:
    """The losses that would be left if gates accepted those that are told."""

    model: Candidate
    baseline: Subject
    drawn: Sequence[float]
    target: Target
    test_on: TestOn
    alpha: float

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
        parts = [part for own in held if (part := self._worst_part(own, held, shared))]
        return held[first:] + list({frozenset(own.group): own for own in parts}.values())

    def _leads(self, rows: Bools) -> Iterator[FoundGroup]:
        axes = [column.axis for column in self.model.columns]
        if test := self.test_on(rows):
            found = sorted(leads(axes, test, self.alpha), key=lambda lead: len(lead.sharp))
            for group in confirmed(found, axes, test):
                yield FoundGroup(self.target, group, members(group, axes), test.confirm(group, axes))

    def _loss(self, found: FoundGroup, at_least: bool = False) -> float:
        """Give its loss if that holds the release, and else 0.

        The worst of many groups overstates its loss, so `at_least` takes the near end of its interval.
        """
        subject, view = self.model.subject, self.model.subject.view
        change = _change(found, subject, self.baseline, self.drawn)
        shift = _shift(as_in_file(view, self.drawn), self.target, found.inside)
        loss = -(change.high or 0.0) if at_least else -change.gain
        margins = overall_margins(view.settings.requirements, subject.name, change.metric)
        return loss if _is_loss(change) and is_material(loss, shift is not None, margins) else 0.0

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
                part = replace(own, group=(*whole.group, *own.group), inside=whole.inside & own.inside)
                if self._is_much_graver(part, held):
                    return part
        return None

    def _is_much_graver(self, found: FoundGroup, held: Sequence[FoundGroup]) -> bool:
        """Set it against the told groups that hold most of its cases, or else against all of them."""
        view = self.model.subject.view
        cases = found.inside & self.target.rows(view)
        around = [own for own in held if _lies_in(cases, own.inside, view)] or held
        return self._loss(found, at_least=True) >= MUCH_LARGER * max(map(self._loss, around))


def _misplaced(
    model: Candidate, baseline: Subject, alpha: float, drawn: Sequence[float]
) -> Iterator[FoundGroup]:
    """Find losses that no deciding metric counts. Most are fair trades, so only a broken group's is kept."""
    subject, view = model.subject, model.subject.view
    shared = baseline.answered[subject.answered]
    axes = [column.axis for column in model.columns]
    declared = (index for index, column in enumerate(model.columns) if column.is_declared)
    listed: list[Group] = [(Span(i, code, code + 1),) for i in declared for code in range(axes[i].size + 1)]
    for target in unguarded_targets(subject, baseline) if baseline is not subject else ():
        new, old = (excess(own, target.among or 0) for own in (subject, baseline))
        moved = Misplacement(view, new, _rows_of(subject, baseline, old))
        searched = _peeled(view, model.columns, target, alpha, moved.test, shared)
        suspects = [found for found in searched if moved.is_new(found.inside & shared)]
        for group, log_p in moved.among(listed, axes, shared, alpha / 2) if listed else ():
            suspects.append(FoundGroup(target, group, members(group, axes), log_p))
        for found in suspects:
            if _is_loss(_change(found, subject, baseline, drawn)):
                yield replace(found, is_misplaced=True, is_by_loss=True)


def _is_loss(change: Comparison | None) -> bool:
    if change is None or change.p_value is None:
        return False
    return change.p_value <= FOR_A_LOSS and change.gain <= -PLAIN_GAP


def _is_clearly_behind(group: WeakGroup) -> bool:
    own, rest = group.inside.limits, group.outside.limits
    return bool(own and rest and own[1] < rest[0]) and group.outside.point - group.inside.point >= PLAIN_GAP


def _repeats(found: FoundGroup, known: FoundGroup, view: View) -> bool:
    is_within = _lies_in(found.inside, known.inside, view) and _lies_in(known.inside, found.inside, view)
    return is_within and (found.target.metric, found.target.among) == (
        known.target.metric,
        known.target.among,
    )


def _rows_of(subject: Subject, source: Subject, values: NDArray[Any]) -> NDArray[Any]:
    """Move values from one model's answered rows to another's, with zero where the first has none."""
    whole = np.zeros(len(source.answered), dtype=values.dtype)
    whole[source.answered] = values
    return whole[subject.answered]


def _retested(found: FoundGroup, finder: Candidate, subject: Subject) -> float:
    """Return the log p-value of one model's weak group in another model, on the cases that both answer."""
    is_sought = found.target in targets(subject)
    test = found.target.test(subject.view, finder.subject.answered[subject.answered]) if is_sought else None
    axes = [
        replace(own.axis, codes=_rows_of(subject, finder.subject, own.axis.codes)) for own in finder.columns
    ]
    return test.confirm(found.group, axes) if test else 0.0


def keyed_groups(
    view: View, columns: Sequence[Column], sought: Sequence[Target], alpha: float
) -> list[tuple[FoundGroup, int]]:
    """Find the weak groups, the surest first. Those that are mostly the same cases get the same key."""
    whole = sum(target.weight for target in sought)
    every = np.ones(len(view.truth), dtype=np.bool_)
    found = [
        one
        for aim in sought
        for one in _peeled(view, columns, aim, alpha * aim.weight / whole, partial(aim.test, view), every)
    ]
    found.sort(key=lambda one: (not one.target.deciding, one.log_p))
    keyed: list[tuple[FoundGroup, int]] = []
    for one in found:
        own = one.inside & one.target.rows(view)
        earlier = (key for other, key in keyed if _lies_in(own, other.inside, view))
        keyed.append((one, next(earlier, len(keyed))))
    return keyed


def if_worse(group: WeakGroup, deciding: Estimates, is_latest: bool, key: int) -> list[Suspect]:
    """Leave out a group that has not fallen and is no worse, as an easy mix of classes can make it."""
    gap = group.outside.point - group.inside.point
    is_kept = gap > 0 or _is_loss(group.change)
    return [Suspect(group, deciding, gap < PLAIN_GAP - 1e-9, is_latest, key)] if is_kept else []


def _peeled(
    view: View, columns: Sequence[Column], target: Target, alpha: float, test_on: TestOn, kept: Bools
) -> Iterator[FoundGroup]:
    """Take the weakest group and search the other cases again, so that no cases are reported twice."""
    axes = [column.axis for column in columns]
    slopes: set[tuple[int, bool]] = set()
    for _ in range(MOST_GROUPS):
        if (test := test_on(kept)) is None:
            return
        found = leads(axes, test, alpha)
        if (best := next(confirmed(found, axes, test), None)) is None:
            return
        parents = confirmed((lead for lead in found if _is_parent(lead.sharp, best)), axes, test)
        group = next((one for one in parents if _suffices(one, best, axes, view, test_on, kept)), best)
        # A decline is told as one, even where another column, such as a version, marks the same cases.
        declines = [
            lead
            for lead in found
            if is_latest_stretch(lead.sharp, columns) and not is_latest_stretch(group, columns)
        ]
        alike = (one for one in confirmed(declines, axes, test) if _are_alike(one, group, axes, view))
        group = next(alike, group)
        inside = members(group, axes)
        # What is left beside a weak end of a number is only more of the same slope.
        ordered = [span for span in group if axes[span.axis].is_ordered and span.start < axes[span.axis].size]
        ends = {(axis, start + stop > axes[axis].size) for axis, start, stop in ordered}
        if not ends & slopes:
            yield FoundGroup(target, group, inside, test.confirm(group, axes))
        slopes |= ends
        kept = kept & ~inside


def _is_parent(single: Group, pair: Group) -> bool:
    return len(single) < len(pair) and single[0].axis in (span.axis for span in pair)


def _suffices(
    single: Group, pair: Group, axes: Sequence[Axis], view: View, test_on: TestOn, kept: Bools
) -> bool:
    """Say whether a pair lies in one column's group, and is not shown to be worse than the rest of that."""
    inside = members(single, axes)
    if not _lies_in(members(pair, axes), inside, view):
        return False
    test = test_on(kept & inside)
    return test is None or test.confirm(pair, axes) > math.log(FOR_A_SECOND_CONDITION)


def is_latest_stretch(group: Group, columns: Sequence[Column]) -> bool:
    column = columns[group[0].axis]
    return len(group) == 1 and column.is_time and group[0].stop == column.axis.size


def _lies_in(rows: Bools, others: Bools, view: View) -> bool:
    return dot(view.design.count, rows & others) >= SAME_CASES * dot(view.design.count, rows)


def _are_alike(one: Group, other: Group, axes: Sequence[Axis], view: View) -> bool:
    rows, others = members(one, axes), members(other, axes)
    return _lies_in(rows, others, view) and _lies_in(others, rows, view)


def _described(
    found: FoundGroup,
    subject: Subject,
    columns: Sequence[Column],
    baseline: Subject | None,
    drawn: Sequence[float],
) -> WeakGroup:
    view, target, inside = subject.view, found.target, found.inside
    change = _change(found, subject, baseline, drawn) if baseline else None
    shift = None if found.is_misplaced else _shift(as_in_file(view, drawn), target, inside)
    other_side = None
    is_rate = view.task.has_positive_class and target.metric in (RECALL, SPECIFICITY)
    if baseline and change and change.gain < 0 and is_rate:
        other = replace(target, metric=SPECIFICITY if target.among else RECALL)
        trade = _change(replace(found, target=other), subject, baseline, drawn)
        if _is_loss(change) and _is_loss(trade):
            shift = None  # no threshold loses in both classes
        if trade.is_tested and (trade.low or 0) > 0 and (before := trade.detail.baseline_value) is not None:
            other_side = OtherSide(metric=trade.metric, before=before, now=before + trade.gain)
    return WeakGroup(
        conditions=[columns[span.axis].condition(span) for span in found.group],
        metric=target.metric.name,
        label=None if target.among is None or view.task.has_positive_class else view.classes[target.among],
        inside=target.estimate(view, inside, drawn),
        outside=target.estimate(view, ~inside, drawn),
        n=int(dot(view.design.count, inside)),
        baseline=_of_other(found, subject, baseline, drawn) if baseline else None,
        change=change,
        balances=_balances(found, subject, baseline, drawn)
        if baseline and change and change.gain < 0
        else [],
        shift=shift,
        other_side=other_side,
        ranked=("positives" if target.among else "negatives") if target.ranks_one_class else None,
    )


def _balances(
    found: FoundGroup, subject: Subject, baseline: Subject, drawn: Sequence[float]
) -> list[Comparison]:
    """Compare a group that is weak in one rate on the deciding metrics that weigh both, or else on F1."""
    task, target = subject.view.task, found.target
    wholes = [own for own in map(unaveraged, target.deciding) if weighs_both_mistakes(own)]
    return [
        _change(replace(found, target=replace(target, metric=own)), subject, baseline, drawn)
        for own in wholes or ([F1] if subject.view.settings.report == "release" else [])
        if target.metric in (RECALL, SPECIFICITY)
        if task.has_positive_class or task.form_of(own) is Form.MACRO
    ]


def _of_other(found: FoundGroup, subject: Subject, other: Subject, drawn: Sequence[float]) -> Estimate | None:
    own = found.target.estimate(other.view, _rows_of(other, subject, found.inside), drawn)
    return None if own.undefined else own


def _change(found: FoundGroup, subject: Subject, baseline: Subject, drawn: Sequence[float]) -> Comparison:
    pair, target = model_pair(subject, baseline), found.target
    if target.metric.is_share_of_cases or weighs_both_mistakes(target.metric):
        pair = replace(pair, model=as_in_file(pair.model, drawn), baseline=as_in_file(pair.baseline, drawn))
    inside = target.with_rivals(subject.view, found.inside)[baseline.answered[subject.answered]]
    return change_in(
        pair, inside, None if pair.model.task.has_positive_class else target.among, target.metric
    )


def change_in(pair: ModelPair, inside: Bools, label: int | None, metric: Metric) -> Comparison:
    """Compare a model with the baseline in a group that was found, on one class or on all."""
    own, other = (view if label is None else view.against_rest(label) for view in (pair.model, pair.baseline))
    return replace(pair, model=own.group(inside), baseline=other.group(inside)).compare_as_given(metric)


def groups_tried(columns: Sequence[Column]) -> int:
    """Count, roughly, the groups of one column or two that a search chooses among."""
    sizes = [own.axis.size if own.axis.is_named else 2 * len(ENDS) for own in columns]
    return sum(sizes) + sum(one * other for one, other in combinations(sizes, 2))


def _as_best_of(change: Comparison, tried: int, confidence: float) -> Comparison:
    """Apply Bonferroni's correction to a loss. The groups overlap, so `FOR_A_LOSS` is always enough."""
    tests, p = min(tried, round((1 - confidence) / FOR_A_LOSS)), change.p_to_correct(confidence)
    if p is None or change.gain >= 0 or tests <= (change.detail.tests or 0):
        return change
    detail = change.detail.model_copy(update={"holm_p": min(p * tests, 1.0), "tests": tests})
    return change.model_copy(update={"detail": detail})


def with_changes_corrected(suspects: list[Suspect], confidence: float, tried: int) -> list[Suspect]:
    """Correct the differences in one model's weak groups as one family, and the losses for the search.

    A group that is picked for the model's mistakes tends to show a loss against an equal baseline.
    """
    family = corrected([own.group.change for own in suspects if own.group.change], "parts", confidence)
    changes = (_as_best_of(change, tried, confidence) for change in family)
    return [
        replace(own, group=own.group.model_copy(update={"change": own.group.change and next(changes)}))
        for own in suspects
    ]


def _shift(view: View, target: Target, inside: Bools) -> RiskShift | None:
    """Tell a group where the class that is missed is rarer, and the other class is answered no worse.

    One threshold does that to any model that rightly gives the group a different risk.
    """
    if target.among is None or view.predicted is None or not view.task.has_positive_class:
        return None
    cells, weak, other = 2 * inside + view.truth, target.among, 1 - target.among
    sizes, masses, wrong = (
        totals(cells, amounts, 4).reshape(2, 2)
        for amounts in (view.design.count, view.mass, view.mass * view.wrong)
    )
    smoothed = masses + masses.sum() / sizes.sum() / 2
    outside_odds, inside_odds = np.log(smoothed[:, weak] / smoothed[:, other])
    least = max(LEAST_SHIFT, SHIFT_Z * math.sqrt((1 / (sizes + 0.5)).sum()))
    outside_rate, inside_rate = wrong[:, other] / smoothed[:, other]
    if outside_odds - inside_odds < least or (inside_rate - outside_rate) * sizes[1, other] > 1:
        return None
    outside_share, inside_share = (masses[:, 1] / masses.sum(1)).tolist()
    return RiskShift(inside=inside_share, outside=outside_share)
