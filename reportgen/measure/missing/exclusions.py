"""Each requirement's figure again, allowing for the cases that were left out.

No test can show that a model withheld just the answers that it would have got wrong, so unanswered cases
are always counted against it. Missing labels are not the model's doing, so they are allowed for only when
they are shown to depend on its output.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from reportgen.config import Requirement
from reportgen.measure.compare.differences import ModelPair
from reportgen.measure.estimators.estimates import estimate
from reportgen.measure.grouped import Groups, gap_estimate
from reportgen.measure.missing.imputation import imputed, wrong_answers
from reportgen.measure.missing.missingness import SCORE_BANDS, answers_missing, labels_missing, score_bands
from reportgen.measure.missing.roster import Roster, roster_of, rows_by_group
from reportgen.measure.pools import with_pool
from reportgen.measure.subject import Subject
from reportgen.measure.view import View
from reportgen.metrics import Metric, Needs, metric_named
from reportgen.results.estimate import Estimate
from reportgen.results.exclusions import Imbalance, LeftOut, Reading, Scope
from reportgen.stats.arrays import Bools, Ints, totals
from reportgen.stats.design import Design

MOST_CORRECTED = 3


@dataclass(frozen=True)
class Side:
    """One model's part in a requirement."""

    name: str
    roster: Roster
    is_selective: bool  # its labels are shown to be missing selectively
    unlabelled: int = 0  # as in Reading, once they are allowed for
    unverified: int = 0

    def within(self, rows: Ints) -> "Side":
        roster = self.roster.group(rows)
        return Side(self.name, roster, self.is_selective or labels_missing(roster) is not None)


def left_out(subjects: list[Subject]) -> dict[str, LeftOut]:
    if all(own.answered.all() and not (own.cases.left_out or own.cases.incomplete) for own in subjects):
        return {}
    rosters = {subject.name: roster_of(subject) for subject in subjects}
    labels = {own.name: _imbalance(labels_missing, own, rosters[own.name]) for own in subjects}
    sides = {name: Side(name, roster, labels[name] is not None) for name, roster in rosters.items()}
    settings = subjects[0].view.settings
    baseline = next(subject for subject in subjects if subject.name == settings.baseline)
    found = {}
    for subject in subjects:
        roster = rosters[subject.name]
        view, unanswered = roster.view, roster.labelled & ~roster.answered
        by_class = totals(view.truth, view.design.count * unanswered, len(view.classes))
        found[subject.name] = LeftOut(
            unanswered=dict(zip(view.classes, map(int, by_class), strict=True)),
            answers_missing=None
            if settings.accepts_unanswered(subject.name)
            else _imbalance(answers_missing, subject, roster),
            labels_missing=labels[subject.name],
            readings=dict(_all_readings(subject, baseline, sides)),
            corrected=dict(_corrected(subject, subjects, sides)) if labels[subject.name] else {},
        )
    return found


def _imbalance(
    test: Callable[[Roster], Imbalance | None], subject: Subject, roster: Roster
) -> Imbalance | None:
    """Aggregated cases can all be there although many of their rows are not."""
    incomplete = subject.cases.incomplete
    if incomplete and (found := test(roster_of(replace(subject, cases=incomplete.rows)))):
        return found.model_copy(update={"of_rows": True})
    return test(roster)


def _with_rosters(subjects: list[Subject], sides: list[Side]) -> tuple[list[Subject], list[Side]]:
    """Where rows are verified selectively, only a wholly verified cluster's true label can be trusted."""
    if not any(side.is_selective for side in sides) or not any(own.cases.incomplete for own in subjects):
        return subjects, sides
    subjects = [
        replace(own, cases=own.cases.incomplete.clusters) if own.cases.incomplete else own for own in subjects
    ]
    return subjects, [replace(side, roster=roster_of(own)) for side, own in zip(sides, subjects, strict=True)]


def _corrected(
    subject: Subject, subjects: list[Subject], sides: dict[str, Side]
) -> Iterator[tuple[str, Estimate]]:
    """Yield each metric for which every unlabelled case has labelled ones to stand for it.

    Any model's answer may have decided which cases were verified, so the strata cross them all.
    """
    rivals = (own for own in subjects if own is not subject and own.cases is subject.cases)
    involved = [subject, *(own for own in rivals if sides[own.name].is_selective)]
    _, together = _with_rosters(involved, [sides[own.name] for own in involved])
    for metric in map(metric_named, subject.view.settings.priority[:MOST_CORRECTED]):
        side = _verification_weighted(together, metric)[0]
        if side.unlabelled and not side.unverified and not metric.counts_unanswered:
            view = side.roster.view.subset(side.roster.labelled & side.roster.answered)
            if not (found := estimate(view.in_use(metric), metric)).undefined:
                yield metric.name, found


def _all_readings(
    subject: Subject, baseline: Subject, sides: dict[str, Side]
) -> Iterator[tuple[Scope, list[Reading]]]:
    for index, requirement in enumerate(subject.view.settings.requirements):
        compares = requirement.max_drop is not None
        if metric_named(requirement.metric).counts_unanswered or (compares and subject is baseline):
            continue
        involved = [subject, baseline] if compares else [subject]
        scopes = list(_scopes(requirement, *_with_rosters(involved, [sides[each.name] for each in involved])))
        paired = subject.cases is baseline.cases
        found = {part: list(_readings(requirement, own, label, paired)) for part, label, own in scopes}
        if requirement.is_gap:
            found = {None: list(_of_gap(requirement, subject, found))}
        yield from (((index, part), readings) for part, readings in found.items() if readings)


def _of_gap(
    requirement: Requirement, subject: Subject, found: dict[str | None, list[Reading]]
) -> Iterator[Reading]:
    """Give the gap between the groups on each reading, with those that lost no case as they are."""
    groups = Groups(subject, requirement)
    for turn in range(max(map(len, found.values()), default=0)):
        own = {label: readings[min(turn, len(readings) - 1)] for label, readings in found.items() if readings}
        values = [
            group.model_copy(update={"estimate": own[group.value].estimate}) if group.value in own else group
            for group in map(groups.value, groups.rows)
        ]
        yield Reading(
            estimate=gap_estimate(requirement, values, subject.view, groups.correlations()),
            unanswered=sum(reading.unanswered for reading in own.values()),
            unlabelled=sum(reading.unlabelled for reading in own.values()),
            unverified=sum(reading.unverified for reading in own.values()),
        )


def _scopes(
    requirement: Requirement, subjects: list[Subject], sides: list[Side]
) -> Iterator[tuple[str | None, int | None, list[Side]]]:
    """Yield the name of each group or class, the class's index, and the cases."""
    column, view = requirement.in_each, subjects[0].view
    if column is not None and column in subjects[0].cases.slices:
        groups = [
            with_pool(rows_by_group(own, column), view.settings.pools.get(requirement)) for own in subjects
        ]
        for value in (value for value in groups[0] if value in groups[-1] and requirement.covers(value)):
            yield value, None, [side.within(rows[value]) for side, rows in zip(sides, groups, strict=True)]
    elif column is None and requirement.label is None:
        yield None, None, sides
    elif column not in view.settings.slicings:
        yield from ((label, index, sides) for index, label in enumerate(view.task.reported_classes))


def _readings(
    requirement: Requirement, sides: list[Side], label: int | None, paired: bool
) -> Iterator[Reading]:
    metric = metric_named(requirement.metric)
    together = [sides] if paired else [[side] for side in sides]
    sides = [side for group in together for side in _verification_weighted(group, metric)]
    model, baseline = sides[0], sides[1] if len(sides) > 1 else None
    own = model.roster
    counted = own.labelled & (own.answered if own.view.settings.accepts_unanswered(model.name) else True)
    old, baseline_absent = None, 0
    if baseline:
        # Its abstentions are its real behaviour, but it might be right on a case that it never scored.
        theirs = baseline.roster
        compared = theirs.labelled & (theirs.answered | theirs.absent)
        if paired:
            counted = compared = counted & compared & ~(own.absent & theirs.absent)
        view = _for_class(theirs.view, label)
        old = imputed(view, theirs.answered, compared & theirs.absent, view.truth, metric).subset(compared)
        baseline_absent = theirs.cases(compared & theirs.absent)
    unanswered, distinct = counted & ~own.answered, sides[:1] if paired else sides
    counts = Reading(
        unanswered=own.cases(unanswered),
        baseline_absent=baseline_absent,
        unlabelled=sum(side.unlabelled for side in distinct),
        unverified=sum(side.unverified for side in distinct),
    )
    if counts == Reading():
        return
    view = _for_class(own.view, label)
    for counted_as, answers in _stand_ins(view, own.answered, requirement, unanswered.any()):
        new = imputed(view, own.answered, unanswered, answers, metric).subset(counted)
        if baseline and old:
            comparison = ModelPair(model.name, baseline.name, new, old, paired).compare(metric)
            yield counts.model_copy(update={"comparison": comparison, "counted_as": counted_as})
        else:
            found = estimate(new.in_use(metric), metric)
            yield counts.model_copy(update={"estimate": found, "counted_as": counted_as})


def _for_class(view: View, label: int | None) -> View:
    return view if label is None else view.against_rest(label)


def _stand_ins(
    view: View, answered: Bools, requirement: Requirement, any_needed: bool | np.bool_
) -> Iterator[tuple[Literal["mistakes", "right"], Ints]]:
    for answers in wrong_answers(view, answered):
        yield "mistakes", answers
        if not any_needed:
            return
    if requirement.between:  # right answers can break its other limit
        yield "right", view.truth


def _verification_weighted(sides: list[Side], metric: Metric) -> list[Side]:
    """Begg and Greenes' correction, for models on the same rows: weight up the labelled cases of each answer.

    Where an answer has no labelled case at all, its cases are counted as the first model's mistakes.
    """
    first = sides[0].roster
    view, unlabelled = first.view, first.answered & ~first.labelled
    if not unlabelled.any() or not any(side.is_selective for side in sides):
        return sides
    strata = np.zeros(len(view.truth), dtype=np.int64)
    for side in sides:
        own = _strata(side.roster, metric)
        strata = np.unique(strata * (own.max() + 1) + own, return_inverse=True)[1]
    known, unknown = (
        totals(strata, view.design.count * rows)[strata] for rows in (first.labelled, unlabelled)
    )
    unverified = unlabelled & (known == 0)
    design = Design.of(
        view.design.count, np.where(known > 0, 1 + unknown / np.maximum(known, 1), 1), view.design.cluster
    )
    truth = np.where(unverified, _contrary_truth(first), view.truth)
    return [
        replace(
            side,
            roster=replace(
                side.roster,
                view=replace(side.roster.view, truth=truth, design=design),
                labelled=first.labelled | unverified,
            ),
            unlabelled=first.cases(unlabelled),
            unverified=first.cases(unverified),
        )
        for side in sides
    ]


def _strata(roster: Roster, metric: Metric) -> Ints:
    """Stratify by answer, and for a metric of scores by their band too. Unanswered cases are stratum 0."""
    view = roster.view
    strata = np.zeros_like(view.truth) if view.predicted is None else view.predicted
    if metric.needs is not Needs.DECISIONS and view.task.has_positive_class and view.scores is not None:
        strata = strata * SCORE_BANDS + score_bands(roster)
    return np.where(roster.answered, strata + 1, 0)


def _contrary_truth(roster: Roster) -> Ints:
    view = roster.view
    if view.predicted is None:
        return (score_bands(roster) < SCORE_BANDS / 2).astype(np.int64)
    return (view.predicted + 1) % len(view.classes)
