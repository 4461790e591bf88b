"""Each requirement's figure again, allowing for the cases that were left out.

No test can show that a model withheld just the answers that it would have got wrong, so unanswered cases
are always counted against it. Missing labels are not the model's doing, so they are allowed for only when
they are shown to depend on its output.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.config import Requirement
from reportgen.measure.compare.differences import ModelPair
from reportgen.measure.estimators.estimates import estimate
from reportgen.measure.grouped import Groups, gap_estimate
from reportgen.measure.missing.imputation import imputed, wrong_answers
from reportgen.measure.missing.missingness import answers_missing, imbalance_of, labels_missing
from reportgen.measure.missing.reweighted import wholly_verified
from reportgen.measure.missing.roster import Roster, roster_of, rows_by_group
from reportgen.measure.missing.verification import extreme_labels, verification
from reportgen.measure.pools import with_pool
from reportgen.measure.subject import Subject
from reportgen.measure.view import View
from reportgen.metrics import Better, metric_named
from reportgen.results.estimate import Estimate
from reportgen.results.exclusions import AllAs, CountedAs, LeftOut, Reading, Scope
from reportgen.stats.arrays import Bools, Ints, totals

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


def left_out(subjects: list[Subject], reweighted: Sequence[list[Subject]] = ()) -> dict[str, LeftOut]:
    if all(own.answered.all() and not (own.cases.left_out or own.cases.incomplete) for own in subjects):
        return {}
    rosters = {subject.name: roster_of(subject) for subject in subjects}
    labels = {own.name: imbalance_of(labels_missing, own, rosters[own.name]) for own in subjects}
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
            else imbalance_of(answers_missing, subject, roster),
            labels_missing=labels[subject.name],
            readings=dict(_all_readings(subject, baseline, subjects, sides)),
            corrected=dict(_corrected(subject.name, reweighted)) if labels[subject.name] else {},
        )
    return found


def _with_rosters(subjects: list[Subject], sides: list[Side]) -> tuple[list[Subject], list[Side]]:
    if not any(side.is_selective for side in sides) or not any(own.cases.incomplete for own in subjects):
        return subjects, sides
    subjects = list(map(wholly_verified, subjects))
    return subjects, [replace(side, roster=roster_of(own)) for side, own in zip(sides, subjects, strict=True)]


def _corrected(name: str, readings: Sequence[list[Subject]]) -> Iterator[tuple[str, Estimate]]:
    """Yield the first priorities, if every unlabelled case has labelled ones to stand for it."""
    views = [own.view for models in readings for own in models if own.name == name]
    for metric in map(metric_named, views[0].settings.priority[:MOST_CORRECTED] if len(views) == 1 else ()):
        if not (metric.counts_unanswered or (found := estimate(views[0].in_use(metric), metric)).undefined):
            yield metric.name, found


def _all_readings(
    subject: Subject, baseline: Subject, subjects: list[Subject], sides: dict[str, Side]
) -> Iterator[tuple[Scope, list[Reading]]]:
    for index, requirement in enumerate(subject.view.settings.requirements):
        compares = requirement.max_drop is not None
        if metric_named(requirement.metric).counts_unanswered or (compares and subject is baseline):
            continue
        involved = [subject, baseline] if compares else [subject]
        rivals = (own for own in subjects if own.cases is subject.cases and sides[own.name].is_selective)
        involved += [own for own in rivals if all(own is not one for one in involved)]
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
    for all_as, own in _in_step(found):
        values = [
            group.model_copy(update={"estimate": own[group.value].estimate}) if group.value in own else group
            for group in map(groups.value, groups.rows)
        ]
        yield Reading(
            estimate=gap_estimate(requirement, values, subject.view, groups.correlations()),
            unanswered=sum(reading.unanswered for reading in own.values()),
            all_as=all_as,
            unlabelled=sum(reading.unlabelled for reading in own.values()),
            unverified=sum(reading.unverified for reading in own.values()),
        )


def _in_step(found: dict[str | None, list[Reading]]) -> Iterator[tuple[AllAs, dict[str | None, Reading]]]:
    """Match the groups' readings. A group that has none of some kind takes its last plain one."""
    plain = {label: [own for own in readings if not own.all_as] for label, readings in found.items()}
    last: dict[str | None, Reading] = {}
    for turn in range(max(map(len, plain.values()), default=0)):
        last = last | {label: readings[turn] for label, readings in plain.items() if turn < len(readings)}
        yield None, last
    for all_as in ("negative", "positive"):
        alike = {label: own for label, readings in found.items() for own in readings if own.all_as == all_as}
        if alike:
            yield all_as, last | alike


def _scopes(
    requirement: Requirement, subjects: list[Subject], sides: list[Side]
) -> Iterator[tuple[str | None, int | None, list[Side]]]:
    """Yield the name of each group or class, the class's index, and the cases."""
    column, view = requirement.in_each, subjects[0].view
    if column is not None and column in subjects[0].cases.slices:
        groups = [
            with_pool(rows_by_group(own, column), view.settings.pools.get(requirement)) for own in subjects
        ]
        for value in (
            value for value in groups[0] if all(value in own for own in groups) and requirement.covers(value)
        ):
            within = [side.within(rows[value]) for side, rows in zip(sides, groups, strict=True)]
            if requirement.label is None:
                yield value, None, within
            else:
                yield from ((label, index, within) for index, label in enumerate(view.task.reported_classes))
    elif column is None and requirement.label is None:
        yield None, None, sides
    elif column not in view.settings.slicings:
        yield from ((label, index, sides) for index, label in enumerate(view.task.reported_classes))


def _readings(
    requirement: Requirement, sides: list[Side], label: int | None, paired: bool
) -> Iterator[Reading]:
    """Allow for the missing labels alone, and then for the missing answers too.

    The sides are the model, the baseline if it is compared, and any other model that labels depend on.
    """
    involved = 1 if requirement.max_drop is None else 2
    together = [sides] if paired or involved == 1 else [[sides[0], *sides[2:]], [sides[1]]]
    worst, best = (
        [side for group in together for side in _reweighted(group, turn)[: involved if paired else 1]]
        for turn in (0, 1)
    )
    if any(side.unlabelled for side in worst):
        yield from _figures(requirement, worst, label, paired, "mistakes")
    if any(side.unverified for side in worst):
        yield from _figures(requirement, best, label, paired, "right")
    yield from _figures(requirement, worst, label, paired)


def _figures(
    requirement: Requirement,
    sides: list[Side],
    label: int | None,
    paired: bool,
    unverified_as: CountedAs | None = None,  # if it is given, the unanswered cases stay out
) -> Iterator[Reading]:
    metric = metric_named(requirement.metric)
    model, baseline = sides[0], sides[1] if len(sides) > 1 else None
    own = model.roster
    is_plain = unverified_as or own.view.settings.accepts_unanswered(model.name)
    counted = own.labelled & (own.answered if is_plain else True)
    old, baseline_absent = None, 0
    if baseline:
        # Its abstentions are its real behaviour, but it might be right on a case that it never scored.
        theirs = baseline.roster
        compared = theirs.labelled & (theirs.answered if unverified_as else theirs.answered | theirs.absent)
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
    if counts == Reading() or (counts.is_of_labels_alone and not unverified_as):
        return
    view = _for_class(own.view, label)
    for told, answers in _stand_ins(view, own.answered, counted, requirement):
        new = imputed(view, own.answered, unanswered, answers, metric).subset(counted)
        reading = counts.model_copy(update={"counted_as": unverified_as} if unverified_as else told)
        if baseline and old:
            comparison = ModelPair(model.name, baseline.name, new, old, paired).compare(metric)
            yield reading.model_copy(update={"comparison": comparison})
        else:
            yield reading.model_copy(update={"estimate": estimate(new.in_use(metric), metric)})


def _for_class(view: View, label: int | None) -> View:
    return view if label is None else view.against_rest(label)


def _stand_ins(
    view: View, answered: Bools, counted: Bools, requirement: Requirement
) -> Iterator[tuple[dict[str, str], Ints]]:
    """Yield answers for the unanswered cases, each with the fields of a `Reading` that describe them."""
    metric = metric_named(requirement.metric)
    for answers in wrong_answers(view, answered, counted, metric):
        yield {"counted_as": "mistakes"}, answers
        if answered[counted].all():
            return
    if requirement.between:  # right answers can break its other limit
        yield {"counted_as": "right"}, view.truth
    mistakes_cancel = metric.better in (Better.NEARER, Better.NEITHER)
    if mistakes_cancel and len(view.classes) == 2:
        for answer, called in enumerate(("negative", "positive")):
            yield {"all_as": called}, np.full_like(view.truth, answer)


def _reweighted(sides: list[Side], extreme: int) -> list[Side]:
    """Weight models of the same rows, with the unverified cases' labels at one of the first's extremes."""
    first = sides[0].roster
    if first.labelled.all() or not any(side.is_selective for side in sides):
        return sides
    found, truth = verification([side.roster for side in sides]), extreme_labels(first)[extreme]
    counts = first.cases(~first.labelled), first.cases(found.unverified)
    return [Side(side.name, found.applied(side.roster, truth), side.is_selective, *counts) for side in sides]
