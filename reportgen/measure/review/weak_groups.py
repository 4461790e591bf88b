"""The groups in which one model does worse than elsewhere, each described once."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from reportgen.measure.missing.rechecks import rechecked_comparison
from reportgen.measure.review.columns import Column, slice_like
from reportgen.measure.review.echoes import Release
from reportgen.measure.review.found_groups import (
    Candidate,
    FoundGroup,
    is_latest_stretch,
    is_repeat,
    lies_in,
    rows_of,
)
from reportgen.measure.review.group_changes import (
    balances_of,
    change_of,
    groups_tried,
    is_loss,
    of_other,
    other_risk,
    with_changes_corrected,
)
from reportgen.measure.review.lost_groups import lost_by_lookalikes, lost_groups, misplaced_groups
from reportgen.measure.review.peeling import (
    keyed_groups,
)
from reportgen.measure.review.targets import PLAIN_GAP, as_in_file, targets
from reportgen.measure.subject import Subject
from reportgen.measure.view import View
from reportgen.metrics import list_length, metric_named
from reportgen.metrics.decisions import RECALL, SPECIFICITY
from reportgen.results.comparisons import Comparison
from reportgen.results.estimate import Estimate, Estimates
from reportgen.results.judgements import Group
from reportgen.results.search import (
    OtherSide,
    Suspect,
    WeakGroup,
    is_nearly_all,
)
from reportgen.stats.arrays import dot

NO_LIST = Estimate.missing("a sample of the cases does not show the top of the list")
Known = tuple[FoundGroup, int, Candidate]  # with the key of its cases, and the model whose search found it


def weak_groups(
    models: Sequence[Candidate],
    alpha: float,
    baseline: Subject | None,
    drawn: Sequence[float],
    reweighted: Mapping[str, Subject],
    releases: Mapping[str, Release],
) -> dict[str, list[Suspect]]:
    """Search each model's cases, and test what is found in the other models too.

    If the cases are a sample, `drawn` has the share of each class that is in it.
    What is found must also hold in the `reweighted` models, if there are any.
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
            inside = rows_of(subject, finder.subject, lead.inside)
            is_known = any(lies_in(inside & lead.target.rows(view), one.inside, view) for one, _, _ in known)
            if not is_known and (log_p := _retested(lead, finder, subject)) < math.log(alpha):
                known.append(
                    (replace(lead, inside=inside, log_p=log_p, is_runner_up=False), len(known), finder)
                )
        uncut = model.uncut()
        if release := releases.get(subject.name):
            for found in lost_groups(uncut, release, alpha, [one for one, _, _ in known]):
                known = _with(known, replace(found, is_by_loss=True), uncut, view)
            for finder in [model] if uncut is model else [uncut, model]:
                for found in misplaced_groups(finder, release, alpha):
                    known = _with(known, found, finder, view)
            if model.for_losses:
                uncut = replace(uncut, columns=[*uncut.columns, *model.for_losses])
                for found in lost_by_lookalikes(uncut, release, alpha, [one for one, _, _ in known]):
                    known = _with(known, found, uncut, view)
            known = _narrowed(known, release)
        others = [own.subject for own in models if own is not model and own.subject is not baseline]
        described = []
        for found, key, finder in known:
            group = _described(
                found, subject, finder.columns, None if subject is baseline else baseline, drawn
            )
            only_fell = found.is_by_loss and not _is_clearly_behind(group)
            only_fell |= found.is_runner_up and _may_be_level(group.inside, group.outside)
            if again := reweighted.get(subject.name):
                within, rest = (
                    found.target.estimate(again.view, rows, drawn) for rows in (found.inside, ~found.inside)
                )
                only_fell |= _may_be_level(within, rest)
                if baseline and group.change:
                    change = change_of(found, again, reweighted[baseline.name], drawn)
                    group = group.model_copy(update={"change": rechecked_comparison(group.change, [change])})
            overall = found.target.estimate(view, np.ones_like(found.inside), drawn)
            if is_nearly_all(group.inside, overall) and not is_loss(group.change):
                continue
            listed = () if found.target.ranks_one_class else model.every_column
            like = slice_like(found.inside, listed, view.design.count)
            update = {
                "slice": like,
                "slice_change": _change_in_slice(like, found, model, baseline, drawn)
                if group.change
                else None,
                "only_fell": only_fell,
                "others": {own.name: one for own in others if (one := of_other(found, subject, own, drawn))},
            }
            deciding = found.target.deciding_in(as_in_file(view, drawn).group(found.inside))
            if drawn:
                deciding |= {name: NO_LIST for name in deciding if list_length(metric_named(name))}
            is_latest = is_latest_stretch(found.group, finder.columns)
            kept = if_worse(group.model_copy(update=update), deciding, is_latest, key, found.is_misplaced)
            described += [(found, own) for own in kept]
        if release:
            described = release.sifted(described)
        tried = len(targets(subject)) * groups_tried(uncut.columns)
        suspects[subject.name] = with_changes_corrected([own for _, own in described], view.confidence, tried)
    return suspects


def _with(known: list[Known], found: FoundGroup, finder: Candidate, view: View) -> list[Known]:
    """A broken group takes the place of any that is much the same cases."""
    kept = [own for own in known if not (found.is_misplaced and is_repeat(found, own[0], view))]
    return [*kept, (found, max((key + 1 for _, key, _ in kept), default=0), finder)]


def _narrowed(known: list[Known], release: Release) -> list[Known]:
    """Tell a loss where it lies, and not in a wider group that also has sound cases."""
    groups = [found for found, _, _ in known]
    kept = []
    for found, key, finder in known:
        if (source := release.source_of(found, groups)) is None:
            kept.append((found, key, finder))
        elif not any(
            own.target == found.target and np.array_equal(own.inside, source.inside) for own in groups
        ):
            narrow = replace(found, group=source.group, inside=source.inside, is_by_loss=True)
            kept.append((narrow, *next(own[1:] for own in known if own[0] is source)))
    return kept


def _change_in_slice(
    like: Group | None, found: FoundGroup, model: Candidate, baseline: Subject | None, drawn: Sequence[float]
) -> Comparison | None:
    """A gate would name the listed group, so its margin must fit the loss there."""
    if not (like and baseline and model.subject.view.settings.report == "release"):
        return None
    column = next(own for own in model.every_column if own.is_declared and own.name == like.column)
    rows = column.rows_with(like.value)
    is_same = np.array_equal(rows, found.inside)
    return None if is_same else change_of(replace(found, inside=rows), model.subject, baseline, drawn)


def _is_clearly_behind(group: WeakGroup) -> bool:
    own, rest = group.inside.limits, group.outside.limits
    return bool(own and rest and own[1] < rest[0]) and group.outside.point - group.inside.point >= PLAIN_GAP


def _may_be_level(inside: Estimate, outside: Estimate) -> bool:
    """Say whether Newcombe's interval for the gap reaches zero."""
    if not (inside.limits and outside.limits):
        return False
    margin = math.hypot(inside.limits[1] - inside.point, outside.point - outside.limits[0])
    return outside.point - inside.point <= margin


def _retested(found: FoundGroup, finder: Candidate, subject: Subject) -> float:
    """Return the log p-value of one model's weak group in another model, on the cases that both answer."""
    is_sought = found.target in targets(subject)
    test = found.target.test(subject.view, finder.subject.answered[subject.answered]) if is_sought else None
    axes = [
        replace(own.axis, codes=rows_of(subject, finder.subject, own.axis.codes)) for own in finder.columns
    ]
    return test.confirm(found.group, axes) if test else 0.0


def if_worse(
    group: WeakGroup, deciding: Estimates, is_latest: bool, key: int, is_misplaced: bool = False
) -> list[Suspect]:
    """Leave out a group that has not fallen and is no worse, as an easy mix of classes can make it."""
    gap = group.outside.point - group.inside.point
    is_kept = gap > 0 or is_misplaced or is_loss(group.change)
    return [Suspect(group, deciding, gap < PLAIN_GAP - 1e-9, is_latest, key, is_misplaced)] if is_kept else []


def _described(
    found: FoundGroup,
    subject: Subject,
    columns: Sequence[Column],
    baseline: Subject | None,
    drawn: Sequence[float],
) -> WeakGroup:
    view, target, inside = subject.view, found.target, found.inside
    change = change_of(found, subject, baseline, drawn) if baseline else None
    shift = None if found.is_misplaced else other_risk(found, subject, baseline, change, drawn)
    other_side = None
    is_rate = view.task.has_positive_class and target.metric in (RECALL, SPECIFICITY)
    if baseline and change and change.gain < 0 and is_rate:
        other = replace(target, metric=SPECIFICITY if target.among else RECALL)
        trade = change_of(replace(found, target=other), subject, baseline, drawn)
        if is_loss(change) and is_loss(trade):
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
        baseline=of_other(found, subject, baseline, drawn) if baseline else None,
        change=change,
        balances=balances_of(found, subject, baseline, drawn)
        if baseline and change and change.gain < 0
        else [],
        shift=shift,
        other_side=other_side,
        ranked=("positives" if target.among else "negatives") if target.ranks_one_class else None,
    )
