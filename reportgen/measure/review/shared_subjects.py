"""Finding a column whose values are subjects, each with several related cases."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import scipy

from reportgen.cases import Covariate, ReviewData
from reportgen.measure.subject import Subject
from reportgen.results.repeats import SharedSubjects
from reportgen.stats.arrays import Bools, Floats, Ints, dot, totals
from reportgen.stats.clustering import Clustering, clustering
from reportgen.stats.groups import combined

FALSE_ALARMS = 0.003  # shared among all the tests of one sample
FEWEST_SUBJECTS, FEWEST_NAMED_SUBJECTS = 15, 3
FEWEST_EPISODES = 7  # three events, and the time around them
LEAST_FILLED = 0.8
LEAST_CORRELATION, LEAST_DESIGN_EFFECT = 0.02, 1.1
SMALL_GROUP = 25  # cases; too few for the search for weak groups to name
MOSTLY_ONE_CLASS = 0.5  # the correlation of the true class within a value
WEAK_GROUPS = 2  # that are set aside to see whether the correlation rests on them
TOO_FEW_MISTAKES = 3
TIED, TIED_TIMES = 0.1, 10  # pairs with one score: their share within a value, and its ratio to that of all

Alike = Literal["mistakes", "scores", "labels"]


@dataclass(frozen=True)
class Residuals:
    """How far each of some rows lies from the mean of its true class."""

    of: Alike
    rows: Ints
    values: Floats
    truth: Ints
    count: Floats

    def within(self, group: Ints, kept: Bools) -> Clustering:
        own = kept[self.rows]
        truth, count, values = self.truth[own], self.count[own], self.values[own]
        means = totals(truth, count * values) / np.maximum(totals(truth, count), 1)
        return clustering(group[self.rows[own]], values - means[truth], count)

    def without_trend(self, group: Ints, is_rising: bool) -> "Residuals":
        """Take out, class by class, the closest fit that only rises or only falls from group to group."""
        values, group = self.values.copy(), group[self.rows]
        for truth in np.unique(self.truth[group >= 0]):
            own = (self.truth == truth) & (group >= 0)
            place = np.unique(group[own], return_inverse=True)[1]
            sizes, sums = (totals(place, self.count[own] * x) for x in (1, values[own]))
            fit = scipy.optimize.isotonic_regression(sums / sizes, weights=sizes, increasing=is_rising)
            values[own] -= fit.x[place]
        return replace(self, values=values)


@dataclass(frozen=True)
class SubjectColumn:
    facts: SharedSubjects
    covariate: Covariate
    p_value: float

    @property
    def is_plain(self) -> bool:
        """Its name, or its place in an id, suggests a subject too."""
        return self.covariate.names_subjects or self.facts.is_prefix

    @property
    def stays_in_search(self) -> bool:
        """A site, unlike a subject, may be named as a weak group."""
        return self.facts.are_sites and self.covariate.kind != "many"

    @property
    def cluster(self) -> Ints:
        """A row without a value is a subject of its own."""
        codes = self.covariate.exact
        return np.where(codes >= 0, codes, codes.max() + np.cumsum(codes < 0))


def shared_subjects(review: ReviewData, models: Sequence[Subject]) -> SubjectColumn | None:
    """Find the column that most likely names subjects. `models` are on the review's cases."""
    columns = [(each, False) for each in (*review.covariates, *review.episodes)]
    columns += [(each, True) for each in review.prefixes]
    # A release goes on to serve the sites that it was tested on; a study speaks of others too.
    samples_sites = any(model.view.settings.report != "release" for model in models)
    columns = [
        (own, is_prefix) for own, is_prefix in columns if _could_be_subjects(own, review, samples_sites)
    ]
    residuals = [each for model in models for each in _residuals(model)] if columns else []
    has_mistakes = any(each.of == "mistakes" for each in residuals)
    found = []
    for covariate, is_prefix in columns:
        # A model may fairly score a postcode's cases alike, so scores alone count only for a likely subject.
        is_likely = covariate.names_subjects or is_prefix or covariate.are_episodes
        own = [each for each in residuals if each.of == "mistakes" or is_likely or not has_mistakes]
        if not is_likely and any(_is_an_input(covariate, model) for model in models):
            continue
        level = FALSE_ALARMS / (len(columns) * max(len(own), 1))
        shown = [(p, each.of) for each in own if (p := _p_value(covariate, each, review)) < level]
        is_presumed = covariate.names_subjects or covariate.are_episodes
        if not shown and is_presumed and _cannot_be_cleared(covariate, review, models):
            shown = [(level, "labels")]
        if shown:
            known = covariate.exact >= 0
            facts = SharedSubjects(
                column=covariate.name,
                is_prefix=is_prefix,
                cases=int(review.cases.count[known].sum()),
                subjects=int(covariate.exact.max()) + 1,
                alike=shown[0][1],
                is_sample=review.is_sample,
                are_sites=covariate.names_sites,
                are_episodes=covariate.are_episodes,
                # Folds that are blocks of time may fairly cut an episode.
                spanning_folds=_spanning_folds(covariate, review)
                * (is_likely and not covariate.are_episodes),
            )
            found.append(SubjectColumn(facts, covariate, min(shown)[0]))
    return min(
        found,
        key=lambda own: (not own.covariate.names_subjects, own.facts.are_episodes, own.p_value),
        default=None,
    )


def _spanning_folds(covariate: Covariate, review: ReviewData) -> int:
    if review.cases.fold is None:
        return 0
    known = covariate.exact >= 0
    pairs = np.unique([covariate.exact[known], review.cases.fold.codes[known]], axis=1)
    return int((np.bincount(pairs[0]) > 1).sum())


def _could_be_subjects(covariate: Covariate, review: ReviewData, samples_sites: bool) -> bool:
    known, values = covariate.exact >= 0, covariate.exact.max() + 1
    cases = review.cases.count[known].sum()
    if covariate.are_episodes:
        return bool(values >= FEWEST_EPISODES) and not _follows_from_class(covariate, review)
    fewest = FEWEST_NAMED_SUBJECTS if covariate.names_subjects else FEWEST_SUBJECTS
    if covariate.is_quantity or not fewest <= values < cases or _follows_from_class(covariate, review):
        return False
    if covariate.names_subjects:
        return True
    if cases < LEAST_FILLED * review.cases.count.sum():
        return False
    if covariate.names_sites and samples_sites:
        return True
    # Large groups that each hold both classes are more like a feature's, whose faults the search can name.
    return covariate.kind == "many" or cases <= SMALL_GROUP * values or _shares_labels(covariate, review)


def _follows_from_class(covariate: Covariate, review: ReviewData) -> bool:
    """With one value in each class, a column only restates the truth."""
    known = covariate.exact >= 0
    truth, values = review.cases.truth[known], covariate.exact[known]
    of_class = np.zeros(truth.max() + 1, dtype=values.dtype)
    of_class[truth] = values
    return bool((of_class[truth] == values).all())


def _rarest_class(review: ReviewData) -> Bools:
    support = totals(review.cases.truth, review.cases.count)
    return np.asarray(review.cases.truth == np.where(support > 0, support, np.inf).argmin())


def _shares_labels(covariate: Covariate, review: ReviewData) -> bool:
    known = covariate.exact >= 0
    is_rare, count = _rarest_class(review)[known], review.cases.count[known].astype(np.float64)
    found = clustering(covariate.exact[known], is_rare - dot(count, is_rare) / count.sum(), count)
    return found.correlation >= MOSTLY_ONE_CLASS


def _is_an_input(covariate: Covariate, model: Subject) -> bool:
    """A model that goes by a column gives many of a value's cases one score, and so one answer."""
    scores, group = model.view.scores, covariate.exact[model.answered]
    if scores is None or not len(scores):
        return False
    level = np.unique(scores if scores.ndim == 1 else scores.max(1), return_inverse=True)[1]

    def pairs(*columns: Ints) -> float:
        sizes = totals(combined(columns), model.view.design.count)
        return max(dot(sizes, sizes - 1), 1)

    within, overall = pairs(group, level) / pairs(group), pairs(level) / pairs(0 * level)
    return within >= TIED and within >= TIED_TIMES * overall


def _residuals(model: Subject) -> Iterator[Residuals]:
    """Two classes are tested apart, so that the common one does not drown the other."""
    view, rows = model.view, np.flatnonzero(model.answered)
    signals: dict[Alike, Floats] = {}
    if view.predicted is not None:
        signals["mistakes"] = view.wrong.astype(np.float64)
    if view.scores is not None:
        own = view.scores if view.scores.ndim == 1 else view.scores[np.arange(len(rows)), view.truth]
        signals["scores"] = np.unique(own, return_inverse=True)[1].astype(np.float64)
    parts = [view.positive, ~view.positive] if view.task.has_positive_class else [view.truth >= 0]
    for of, values in signals.items():
        for part in parts:
            yield Residuals(of, rows[part], values[part], view.truth[part], view.design.count[part])


def _p_value(covariate: Covariate, residuals: Residuals, review: ReviewData) -> float:
    """Test the correlation. The p-value is 1 if that is too slight to matter, or has a simpler cause."""
    group, known = covariate.exact, covariate.exact >= 0
    if covariate.are_episodes:  # a trend or a late decline is for the search to name
        plain, both = replace(covariate, are_episodes=False), (True, False)
        return max(_p_value(plain, residuals.without_trend(group, each), review) for each in both)
    found = residuals.within(group, known)
    is_slight = found.design_effect < LEAST_DESIGN_EFFECT and not review.is_sample
    if is_slight or found.correlation < LEAST_CORRELATION:
        return 1
    if covariate.kind == "many":
        return found.p_value
    if covariate.kind == "number" and found.between_neighbours > found.correlation / 3:
        return 1  # a trend
    own = known[residuals.rows]
    count, values = residuals.count[own], residuals.values[own]
    excess = totals(group[residuals.rows[own]], count * (values - dot(count, values) / count.sum()))
    worst = np.argsort(-np.abs(excess), kind="stable")[:WEAK_GROUPS]
    return max(found.p_value, residuals.within(group, known & ~np.isin(group, worst)).p_value)


def _cannot_be_cleared(covariate: Covariate, review: ReviewData, models: Sequence[Subject]) -> bool:
    """A subject's cases share their label, and a class has too few mistakes to show them independent."""
    rare, known = _rarest_class(review), covariate.exact >= 0
    inside = (own.view.wrong & known[own.answered] for own in models if own.view.predicted is not None)
    if covariate.are_episodes and not any(map(np.any, inside)):
        return False  # as in a file that was sorted by the answer
    mistakes = (
        dot(own.view.design.count, own.view.wrong & rare[own.answered])
        for own in models
        if own.view.predicted is not None and own.view.scores is None
    )
    return any(n < TOO_FEW_MISTAKES for n in mistakes) and _shares_labels(covariate, review)


def design_effects(found: SubjectColumn, review: ReviewData, model: Subject) -> Floats:
    """Estimate each class's design effect in the whole file, from a model on a sample of its rows.

    A sample keeps a case with some chance, but a pair of related cases only with its square.
    """
    residuals, truth = list(_residuals(model)), review.cases.truth
    first = [each for each in residuals if each.of == residuals[0].of]
    effects = np.ones(len(review.shares))
    for index, share in enumerate(review.shares):
        kept = (truth == index) & (found.covariate.exact >= 0)
        most = max(each.within(found.covariate.exact, kept).design_effect for each in first)
        effects[index] += max(most - 1, 0) / share
    return effects
