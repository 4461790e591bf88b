"""Whether a sample's rows are independent cases; and if not, each requirement's figure allowing for that."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.cases import ReviewData
from reportgen.config import Requirement
from reportgen.measure.analyses.slices import slices
from reportgen.measure.compare.differences import ModelPair
from reportgen.measure.compare.pairs import stated_differences
from reportgen.measure.estimators.estimates import estimate
from reportgen.measure.grouped import gap_estimate, group_value
from reportgen.measure.multilabel.slices import slices as label_slices
from reportgen.measure.multilabel.stand_ins import by_difficulty, by_set
from reportgen.measure.pools import with_pool
from reportgen.measure.review.copied_rows import Copies, copied_rows
from reportgen.measure.review.shared_subjects import SubjectColumn, design_effects, shared_subjects
from reportgen.measure.subject import Subject, on_other_cases
from reportgen.measure.view import View
from reportgen.metrics import metric_named
from reportgen.results.comparisons import Comparison
from reportgen.results.estimate import Estimate
from reportgen.results.exclusions import Reading, Scope
from reportgen.results.models import SliceResult
from reportgen.results.repeats import CopiedRows, Recounted, Repeats, SharedSubjects
from reportgen.stats.arrays import Bools, Floats
from reportgen.stats.design import Design
from reportgen.stats.groups import combined


@dataclass(frozen=True)
class Recount:
    """One sample with its repeats allowed for."""

    what: SharedSubjects | CopiedRows
    models: list[Subject]  # a row that is only a copy has a count of 0
    review: ReviewData  # for the search, which must neither count a case twice nor name a subject

    @property
    def code(self) -> str:
        return "repeated-rows" if isinstance(self.what, CopiedRows) else "repeated-subjects"

    def reading(self, estimate: Estimate | None = None, comparison: Comparison | None = None) -> Reading:
        if isinstance(self.what, CopiedRows):
            return Reading(estimate=estimate, comparison=comparison, repeats="rows")
        column = self.what.cluster_column
        return Reading(estimate=estimate, comparison=comparison, repeats=self.what.kind, column=column)


def repeats(
    subjects: list[Subject], reviews: Sequence[ReviewData], accepted: Container[str]
) -> tuple[list[Repeats], list[ReviewData]]:
    """Find what repeats in each sample, and give the reviews again with that as their clusters.

    Where the config has accepted the finding, the cases are independent, and the review stays as it was.
    """
    recounts = [_recount([own for own in subjects if own.name in r.cases.models], r) for r in reviews]
    reported = {own.name: own for own in subjects}
    recounted = reported | {own.name: own for recount in filter(None, recounts) for own in recount.models}
    found = [
        Repeats(
            recount.what,
            tuple(own.name for own in recount.models),
            {own.name: list(_figures(reported[own.name], own)) for own in recount.models},
            _differences(list(recounted.values()), recount),
            dict(reading for own in recounted.values() for reading in _readings(own, recounted, recount)),
            _slices(recount),
        )
        for recount in filter(None, recounts)
    ]
    return found, [
        own.review if own and own.code not in accepted else review
        for own, review in zip(recounts, reviews, strict=True)
    ]


def _recount(subjects: list[Subject], review: ReviewData) -> Recount | None:
    """Take the most specific explanation: copies make every column look like a subject."""
    cases = subjects[0].cases
    if cases.cluster is not None:
        return None
    has_columns = bool(review.covariates or review.prefixes or review.episodes)
    models = [on_other_cases(own, review.cases) for own in subjects] if has_columns else []
    found, whole = shared_subjects(*by_difficulty(review, models)), None
    if review.covariates and not review.is_sample:
        has_subjects = bool(found and found.is_plain)
        whole = copied_rows(by_set(review.cases), review.covariates, review.has_counts, has_subjects)
    if whole and not (found and _accounts_for_copies(found, review)):
        return _without_copies(
            whole, models, replace(review, cases=replace(review.cases, cluster=whole.kind))
        )
    is_open = not (found and found.is_plain) and not (subjects[0].binned or subjects[0].paired_on_grid)
    if is_open and (outputs := copied_rows(by_set(cases), (), review.has_counts)):
        return _without_copies(outputs, subjects, _clustered_by_score(review))
    return _by_subject(found, subjects, models, review) if found else None


def _accounts_for_copies(found: SubjectColumn, review: ReviewData) -> bool:
    """Without scores, a subject's cases are equal rows if every column describes the subject."""
    if any(own.scores is not None for own in review.cases.models.values()):
        return False
    kinds = combined([found.cluster, *(own.exact for own in review.covariates)])
    return bool(kinds.max() == combined([found.cluster]).max()) and found.is_plain


def _clustered_by_score(review: ReviewData) -> ReviewData:
    scores = next(own.scores for own in review.cases.models.values() if own.scores is not None)
    cluster = np.unique(scores if scores.ndim == 1 else scores.max(1), return_inverse=True)[1]
    return replace(review, cases=replace(review.cases, cluster=cluster))


def _without_copies(copies: Copies, models: list[Subject], review: ReviewData) -> Recount:
    cases = replace(models[0].cases, count=copies.count)
    return Recount(copies.facts, [on_other_cases(own, cases) for own in models], review)


def _by_subject(
    found: SubjectColumn, subjects: list[Subject], models: list[Subject], review: ReviewData
) -> Recount:
    cases = replace(review.cases, cluster=found.cluster)
    others = tuple(own for own in review.covariates if own is not found.covariate)
    if review.is_sample:
        effects = np.max([design_effects(found, review, own) for own in models if own.view.n], axis=0)
        recounted = [_inflated(own, effects) for own in subjects]
    else:
        recounted = [on_other_cases(own, cases) for own in models]
    searched = review if found.stays_in_search else replace(review, cases=cases, covariates=others)
    return Recount(found.facts, recounted, searched)


def _inflated(subject: Subject, design_effects: Floats) -> Subject:
    """Stand fewer, heavier cases in for each class's: the estimates stay, and their variance grows."""
    view = subject.view
    design, effect = view.design, np.minimum(design_effects, np.maximum(view.support / 2, 1))[view.truth]
    weight = effect if design.weight is None else effect * design.weight
    return replace(
        subject, view=replace(view, design=Design.of(design.count / effect, weight), ranked_like=None)
    )


def _view(subject: Subject, rows: Bools, is_group: bool = False) -> View:
    own = (rows & (subject.cases.count > 0))[subject.answered]
    return subject.view.group(own) if is_group else subject.view.subset(own)


def _figures(reported: Subject, recounted: Subject) -> Iterator[Recounted]:
    """Yield the first named metric that has a value, and the priorities after it."""
    settings, view, has_lead = reported.view.settings, _view(recounted, recounted.answered), False
    priorities = [*map(metric_named, settings.priority)]
    for metric in map(metric_named, settings.named):
        if has_lead and (metric not in priorities or metric.counts_unanswered):
            continue
        if (before := estimate(reported.view.in_use(metric), metric)).value is not None:
            has_lead = True
            yield Recounted(
                metric=metric.name, reported=before, recounted=estimate(view.in_use(metric), metric)
            )


def _differences(everyone: list[Subject], recount: Recount) -> list[Comparison]:
    """Copies are told of whatever they do to a comparison, so only subjects need this."""
    if isinstance(recount.what, CopiedRows):
        return []
    affected = {own.name for own in recount.models}
    found = stated_differences(everyone, everyone[0].view.settings)
    return [own for own in found if {own.model, own.baseline} & affected]


def _slices(recount: Recount) -> dict[str, list[SliceResult]]:
    if isinstance(recount.what, CopiedRows):
        return {}
    measured = label_slices if recount.models[0].view.task.has_label_sets else slices
    return {own.name: measured(own) for own in recount.models if own.view.n}


def _readings(
    model: Subject, everyone: dict[str, Subject], recount: Recount
) -> Iterator[tuple[tuple[str, Scope], Reading]]:
    settings = model.view.settings
    baseline = everyone[settings.baseline]
    paired, affected = model.cases is baseline.cases, {own.name for own in recount.models}
    for index, requirement in enumerate(settings.requirements):
        metric = metric_named(requirement.metric)
        involved = {model.name} if requirement.max_drop is None else {model.name, baseline.name}
        is_own_baseline = requirement.max_drop is not None and model is baseline
        if metric.counts_unanswered or is_own_baseline or affected.isdisjoint(involved):
            continue
        if requirement.is_gap:
            views = _parts(requirement, model, model.answered)
            values = [group_value(str(part), view, metric) for part, view in views.items()]
            yield (model.name, (index, None)), recount.reading(gap_estimate(requirement, values, model.view))
            continue
        if requirement.max_drop is None:
            for part, view in _parts(requirement, model, model.answered).items():
                yield (model.name, (index, part)), recount.reading(estimate(view.in_use(metric), metric))
            continue
        rows = [model.answered & baseline.answered] * 2 if paired else [model.answered, baseline.answered]
        new, old = _parts(requirement, model, rows[0]), _parts(requirement, baseline, rows[1])
        for part in (part for part in new if part in old):
            pair = ModelPair(model.name, baseline.name, new[part], old[part], paired)
            yield (model.name, (index, part)), recount.reading(comparison=pair.compare(metric))


def _parts(requirement: Requirement, subject: Subject, rows: Bools) -> dict[str | None, View]:
    """Give the cases of each group or class that a requirement is about."""
    if groups := subject.cases.slices.get(requirement.in_each or ""):
        pool = subject.view.settings.pools.get(requirement)
        codes = with_pool({name: np.array([code]) for code, name in enumerate(groups.labels)}, pool)
        if requirement.label is None:
            return {
                name: _view(subject, rows & np.isin(groups.codes, own), True) for name, own in codes.items()
            }
        rows = rows & np.isin(groups.codes, codes.get(requirement.group or "", []))
    view = _view(subject, rows, groups is not None)
    if requirement.in_each is None and requirement.label is None:
        return {None: view}
    return {label: view.against_rest(index) for index, label in enumerate(view.task.reported_classes)}
