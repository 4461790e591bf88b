"""Whether a score tells the classes apart only by telling a column's groups apart."""

import math
from collections.abc import Sequence

import numpy as np

from reportgen.cases import ReviewData
from reportgen.measure.review.columns import Column
from reportgen.measure.review.shared_subjects import FEWEST_SUBJECTS
from reportgen.measure.view import View, remembered
from reportgen.results.estimate import Estimate
from reportgen.results.search import SiteOfClass, WithinGroups
from reportgen.stats.arrays import Ints, totals
from reportgen.stats.normal import clipped, critical, wald
from reportgen.stats.search.errors import FEWEST_CASES, FEWEST_CLUSTERS
from reportgen.stats.search.ranks import StratifiedAuc
from reportgen.stats.search.scan import bands

LEAST_POOLED = 0.6  # below this there is too little lead over chance to explain
KEPT = 0.5  # of that lead
KEPT_ON_SCREEN = 0.6
LEVELS = 256
PERIODS = 10
NEARLY_ALL = 0.98  # of each class


@remembered
def score_levels(view: View) -> Ints:
    """Number each row's score from the lowest."""
    return len(view.ranking.scores) - 1 - view.ranking.slot // 2


@remembered
def coarse_levels(view: View) -> Ints:
    """Number the scores in a few hundred levels, which is enough for a test and far quicker."""
    sizes = (view.ranking.positives + view.ranking.negatives)[::-1]
    return score_levels(view) if len(sizes) <= LEVELS else bands(sizes, LEVELS)[score_levels(view)]


def site_of_class(review: ReviewData) -> SiteOfClass | None:
    """Find a column of sites that gives the class away, and so leaves no pairs to compare within a site.

    Among many sites, the class is more likely a fact about the site, and they are clusters.
    """
    truth, count = review.cases.truth, review.cases.count
    sizes = totals(truth, count, 2)
    for column in review.covariates if sizes.min() >= FEWEST_CASES else ():
        known, sites = column.exact >= 0, column.exact.max() + 1
        if column.names_sites and sites < FEWEST_SUBJECTS:
            shares = totals((2 * column.exact + truth)[known], count[known], 2 * sites).reshape(-1, 2) / sizes
            strays = 1 - totals(shares.argmax(1), shares.max(1), 2)
            if strays.max() <= 1 - NEARLY_ALL:
                is_exact = bool(known.all() and not shares.min(1).any())
                return SiteOfClass(column=column.name, is_exact=is_exact, is_sample=review.is_sample)
    return None


def explained_by(view: View, columns: Sequence[Column], alpha: float) -> WithinGroups | None:
    """Find the column within whose groups the least of the score's lead is shown to remain.

    A measurement such as age is left out, since a model that rests on it is sound.
    """
    grouping = [column for column in columns if column.is_grouping or column.is_time]
    if view.scores is None or not view.task.has_positive_class or not view.support.all() or not grouping:
        return None
    levels = coarse_levels(view)
    lead = StratifiedAuc(levels, 0, view.positive, view.design.mass).value - 0.5
    found = []
    for column in grouping if lead >= LEAST_POOLED - 0.5 else ():
        strata = _strata(view, column)
        if StratifiedAuc(levels, strata, view.positive, view.design.mass).value - 0.5 < KEPT_ON_SCREEN * lead:
            found.append(_if_shown(view, column, strata, alpha / len(grouping)))
    return min(filter(None, found), key=lambda one: one.within.point, default=None)


def with_baseline(found: WithinGroups, baseline: View, columns: Sequence[Column]) -> WithinGroups:
    """Add the baseline's ROC AUC within the same groups, given its own columns."""
    if baseline.scores is None:
        return found
    strata = _strata(baseline, next(own for own in columns if own.name == found.column))
    value = StratifiedAuc(score_levels(baseline), strata, baseline.positive, baseline.design.mass).value
    return found if math.isnan(value) else found.model_copy(update={"baseline": value})


def _strata(view: View, column: Column) -> Ints:
    codes = column.codes
    if column.is_grouping:
        return codes
    sizes = totals(codes, view.design.count, column.axis.size + 1)[:-1]
    return np.append(bands(sizes, PERIODS), PERIODS)[codes]


def _if_shown(view: View, column: Column, strata: Ints, alpha: float) -> WithinGroups | None:
    design = view.design
    pooled, within = (
        StratifiedAuc(score_levels(view), own, view.positive, view.design.mass) for own in (0, strata)
    )
    sides = [within.is_paired & side for side in (view.positive, ~view.positive)]
    units = min(map(design.units_among, sides))
    if units < FEWEST_CLUSTERS or min(design.count[side].sum() for side in sides) < FEWEST_CASES:
        return None
    excess = within.value - 0.5 - KEPT * (pooled.value - 0.5)
    influence = within.influence
    se = math.sqrt(design.variance(influence - KEPT * pooled.influence))
    if excess + critical(1 - 2 * alpha, units - 1) * se >= 0:
        return None
    limits = wald(within.value, math.sqrt(design.variance(influence)), critical(view.confidence, units - 1))
    return WithinGroups(
        column=column.name,
        groups=np.count_nonzero(np.bincount(strata)),
        is_time=not column.is_grouping,
        pooled=pooled.value,
        within=Estimate.of(within.value, clipped(limits, (0.0, 1.0)), "wald"),
    )
