"""Whether the totals hide a failure in some group of the cases."""

from collections.abc import Container, Sequence
from dataclasses import replace

from reportgen import progress
from reportgen.cases import ReviewData
from reportgen.config import CROSS
from reportgen.measure.missing.reweighted import weights_like
from reportgen.measure.review.columns import Column
from reportgen.measure.review.confounding import explained_by, site_of_class, with_baseline
from reportgen.measure.review.derived import is_band, marks_an_outcome, tracks_the_score
from reportgen.measure.review.echoes import Release
from reportgen.measure.review.found_groups import Candidate
from reportgen.measure.review.weak_groups import weak_groups
from reportgen.measure.subject import Subject, on_other_cases
from reportgen.results.comparisons import Pair
from reportgen.results.repeats import Repeats, SharedSubjects
from reportgen.results.search import Search, Searched, Suspect

# Bounds on the chance of a false finding in one run, over all its models. The candidates overlap and their
# counts are whole, so the true chance is under half of the first: see benchmarks/review.
FOR_WEAK_GROUPS = 0.05
FOR_EXPLAINING = 0.005


def search(
    subjects: Sequence[Subject],
    reviews: Sequence[ReviewData],
    weighted: Sequence[Subject] = (),
    pairs: Sequence[Pair] = (),
) -> Search:
    settings = subjects[0].view.settings
    yardstick = settings.baseline if settings.report == "release" and subjects[1:] else None
    candidates = len(subjects) - (yardstick is not None)
    found, searched, derived, tracking = Search(), set[str](), set[str](), set[str]()
    for_losses = set[str]()
    for review in (own for own in reviews if own.covariates or own.for_losses or own.cases.slices):
        progress.doing("Searching the other columns")
        models = [_on_review(own, review) for own in subjects if own.name in review.cases.models]
        columns = {own.name: columns_of(own, review) for own in models}
        seen = [
            (c, own.view) for own in models if own.view.n for c in columns[own.name] if not c.is_for_a_gate
        ]
        bands = {column.name for column, view in seen if is_band(column, view)}
        derived |= bands | {column.name for column, view in seen if marks_an_outcome(column, view)}
        baseline = next((own for own in models if own.name == settings.baseline and own.view.n), None)
        to_search, inputs = [], {}
        for own in (own for own in models if own.name != yardstick and own.view.n):
            uncut = [c for c in columns[own.name] if c.name not in bands and not c.is_for_a_gate]
            if within := explained_by(own.view, uncut, FOR_EXPLAINING / candidates):
                if yardstick and baseline:
                    within = with_baseline(within, baseline.view, columns[baseline.name])
                found.explained[own.name] = within
            # A release's loss in a range of such a column is news all the same.
            inputs[own.name] = {c.name for c in uncut if tracks_the_score(c, own.view)}
            skipped = set() if yardstick else inputs[own.name]
            tracking |= skipped
            usable = searchable(uncut, derived | skipped)
            doubtful = _like_outputs(own, review) if yardstick and baseline else []
            inputs[own.name] |= {column.name for column in doubtful}
            for_losses |= {column.name for column in doubtful}
            if usable or doubtful:
                searched |= {column.name for column in usable}
                to_search.append(Candidate(own, usable, columns[own.name], doubtful))
        alpha, again = FOR_WEAK_GROUPS / candidates, _reweighted(review, subjects, weighted)
        releases = {
            own.name: Release(own, baseline, review.shares)
            for own in models
            if yardstick and baseline and own is not baseline and own.view.n
        }
        for name, suspects in weak_groups(to_search, alpha, baseline, review.shares, again, releases).items():
            found.suspects[name] = [
                _for_its_loss(one, inputs[name]) if yardstick else one for one in suspects
            ]
        for pair in (own for own in pairs if own.model in releases and own.baseline == yardstick):
            found.causes[pair.model] = releases[pair.model].of_listed(pair.parts, columns[pair.model])
    sites = map(site_of_class, reviews if subjects[0].view.task.has_positive_class else ())
    return replace(
        found,
        searched=searched_in(reviews, searched, derived | tracking, subjects, for_losses),
        site_of_class=next(filter(None, sites), None),
    )


def _like_outputs(subject: Subject, review: ReviewData) -> list[Column]:
    columns = (Column.of(own, subject.answered) for own in review.for_losses)
    return [own for own in columns if not marks_an_outcome(own, subject.view)]


def _for_its_loss(suspect: Suspect, inputs: set[str]) -> Suspect:
    """A range of a number that all but sets the score is behind the rest at any threshold."""
    if inputs.isdisjoint(own.column for own in suspect.group.conditions):
        return suspect
    return replace(suspect, group=suspect.group.model_copy(update={"only_fell": True}))


def with_causes(pair: Pair, found: Search, baseline: str) -> Pair:
    causes = found.causes.get(pair.model) if pair.baseline == baseline else None
    if not causes:
        return pair
    parts = []
    for part in pair.parts:
        changes = [
            c.caused_by(causes.get((part.column or "", part.value, c.metric))) for c in part.comparisons
        ]
        parts.append(part.model_copy(update={"comparisons": changes}))
    return pair.model_copy(update={"parts": parts})


def plain_search(
    subjects: Sequence[Subject],
    given: Sequence[ReviewData],
    clustered: Sequence[ReviewData],
    repeats: Sequence[Repeats],
) -> Search | None:
    """Search again without the subjects that were only suspected, to see what allowing for them hides."""
    is_suspected = any(isinstance(own.what, SharedSubjects) for own in repeats)
    is_applied = any(one is not other for one, other in zip(given, clustered, strict=True))
    if not (is_suspected and is_applied) or subjects[0].view.settings.report == "appendix":
        return None
    return search(subjects, [replace(b, cases=a.cases) for a, b in zip(given, clustered, strict=True)])


def _on_review(subject: Subject, review: ReviewData) -> Subject:
    """Give the review's cases the answers that the report's own have."""
    own = on_other_cases(subject, review.cases)
    return replace(own, view=own.view.pooled)


def _reweighted(
    review: ReviewData, subjects: Sequence[Subject], weighted: Sequence[Subject]
) -> dict[str, Subject]:
    """Give the models on the review's cases, weighted for selectively missing labels, if any are."""
    plain, known = ([own for own in each if own.name in review.cases.models] for each in (subjects, weighted))
    weight = weights_like([_on_review(own, review) for own in plain], plain, known) if known else None
    if weight is None:
        return {}
    review = replace(review, cases=replace(review.cases, weight=weight))
    return {own.name: _on_review(own, review) for own in plain}


def columns_of(subject: Subject, review: ReviewData) -> list[Column]:
    slices, only_gated = review.cases.slices, subject.view.settings.only_gated
    declared = [
        replace(Column.declared(name, grouping, subject.answered), is_for_a_gate=name in only_gated)
        for name, grouping in slices.items()
    ]
    listed = set(slices) - set(only_gated)
    covariates = [own for own in review.covariates if own.kind != "many"]
    combined = {part for column in declared for part in column.name.split(CROSS)}
    named = (replace(own, is_listed=True) if own.name in combined else own for own in covariates)
    others = {own.name: Column.of(own, subject.answered) for own in named}
    declared = [replace(own, uncut=others.get(own.name)) if own.name in listed else own for own in declared]
    return declared + [own for name, own in others.items() if name not in listed]


def searchable(columns: Sequence[Column], derived: set[str]) -> list[Column]:
    """Take columns alike whether or not `slices` lists them, so that listing one never hides a weak group."""
    return [c for c in columns if c.name not in derived and not (c.is_combination or c.is_for_a_gate)]


def searched_in(
    reviews: Sequence[ReviewData],
    searched: set[str],
    derived: set[str],
    subjects: Sequence[Subject],
    for_losses: Container[str] = (),
) -> Searched | None:
    settings = subjects[0].view.settings
    independent = {own.name for own in subjects if own.cases.cluster is None}
    listed = set(settings.slicings) - set(settings.only_gated)
    kinds = {own.name: own.kind for review in reviews for own in review.covariates if own.name not in listed}
    unread = list(dict.fromkeys(name for review in reviews for name in review.unread))
    named = dict.fromkeys(name for review in reviews for name in review.outputs)
    outputs = [name for name in named if name not in searched | listed | set(kinds)]
    if not (kinds or unread or searched or outputs):
        return None
    return Searched(
        columns=[name for name in kinds if name in searched],
        sliced=[name for name in reviews[0].cases.slices if name in searched - set(kinds)],
        derived=[name for name in kinds if name in derived - searched],
        outputs=[name for name in outputs if name not in for_losses],
        for_losses=[name for name in outputs if name in for_losses],
        many_valued=[name for name, kind in kinds.items() if kind == "many"],
        unread=unread,
        is_sample=any(review.is_sample for review in reviews),
        allows_for_repeats=any(
            own.cases.cluster is not None and not independent.isdisjoint(own.cases.models) for own in reviews
        ),
    )
