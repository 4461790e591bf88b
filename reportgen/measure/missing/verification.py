"""Begg and Greenes' correction: labelled cases stand for the unlabelled ones that got the same outputs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import scipy

from reportgen.measure.missing.imputation import farthest_grades
from reportgen.measure.missing.missingness import ALPHA, SCORE_BANDS, score_bands
from reportgen.measure.missing.roster import Roster
from reportgen.stats.arrays import Bools, Floats, Ints, totals
from reportgen.stats.design import Design


@dataclass(frozen=True)
class Verification:
    weight: Floats  # of each case in a roster's row
    unverified: Bools  # the unlabelled rows that no labelled case can stand for
    banded: list[bool]  # for each roster, whether the bands of its scores went into the strata

    def applied(self, roster: Roster, truth: Ints) -> Roster:
        """Weight a roster's cases, and give the unverified ones these labels."""
        view = roster.view
        design = Design.of(view.design.count, self.weight, view.design.cluster)
        view = replace(view, truth=np.where(self.unverified, truth, view.truth), design=design)
        return replace(roster, view=view, labelled=roster.labelled | self.unverified)


def verification(rosters: Sequence[Roster]) -> Verification:
    """Any of these models of the same rows may have decided what was verified, so the strata cross them all.

    Bands of their scores divide the strata further, where the labels are shown to depend on those too.
    """
    first = rosters[0]
    strata = _answers(first)
    for roster in rosters[1:]:
        strata = _divided(first, strata, _answers(roster))
    bands = [(place, score_bands(own)) for place, own in enumerate(rosters) if _has_bands(own)]
    banded = [own.view.predicted is None and _has_bands(own) for own in rosters]
    for place, codes in sorted(bands, key=lambda own: _independence_p(first, strata, own[1])):
        if _independence_p(first, strata, codes) < ALPHA:
            strata, banded[place] = _divided(first, strata, codes), True
    known, size = (own[strata] for own in _tallies(first, strata))
    weight = np.where(known > 0, size / np.maximum(known, 1), 1)
    return Verification(weight, first.answered & (known == 0), banded)


def extreme_labels(roster: Roster) -> tuple[Ints, Ints]:
    """Give the labels on which a model is always wrong, and always right."""
    view = roster.view
    given = (score_bands(roster) * 2 // SCORE_BANDS) if view.predicted is None else view.predicted
    k = len(view.classes)
    return farthest_grades(given, k) if view.task.is_ordered else (given + 1) % k, given


def _has_bands(roster: Roster) -> bool:
    return roster.view.task.has_positive_class and roster.view.scores is not None


def _answers(roster: Roster) -> Ints:
    """Number the answers from 1, which leaves 0 for the unanswered cases."""
    view = roster.view
    if view.predicted is not None:
        return np.where(roster.answered, view.predicted + 1, 0)
    return np.where(roster.answered, score_bands(roster) + 1 if _has_bands(roster) else 1, 0)


def _tallies(roster: Roster, strata: Ints) -> tuple[Floats, Floats]:
    """Count each stratum's labelled cases, and all its cases."""
    count = roster.view.design.count
    return totals(strata, count * roster.labelled), totals(strata, count)


def _crossed(strata: Ints, codes: Ints) -> tuple[Ints, Ints]:
    """Return each row's cell, and each cell's stratum."""
    width = codes.max() + 1
    held, cells = np.unique(strata * width + codes, return_inverse=True)
    return cells, held // width


def _divided(roster: Roster, strata: Ints, codes: Ints) -> Ints:
    """A cell so small that it may lack labels by chance joins the best labelled one of its stratum."""
    cells, parents = _crossed(strata, codes)
    known, size = _tallies(roster, cells)
    share = totals(parents, known)[parents] / totals(parents, size)[parents]
    order = np.lexsort((known, parents))
    best = order[np.searchsorted(parents, parents, side="right") - 1]
    is_by_chance = (known == 0) & ((1 - share) ** size >= ALPHA)
    return np.asarray(np.where(is_by_chance[cells], best[cells], cells))


def _independence_p(roster: Roster, strata: Ints, codes: Ints) -> float:
    """Test by Pearson's chi-square that, within each stratum, every code is labelled equally often."""
    cells, parents = _crossed(strata, codes)
    known, size = _tallies(roster, cells)
    share = totals(parents, known)[parents] / totals(parents, size)[parents]
    varies = (share > 0) & (share < 1)
    freedom = varies.sum() - len(np.unique(parents[varies]))
    statistic = ((known - size * share)[varies] ** 2 / (size * share * (1 - share))[varies]).sum()
    return float(scipy.special.chdtrc(freedom, statistic)) if freedom else 1.0
