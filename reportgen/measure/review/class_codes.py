"""Classes that are coded wrongly, and classes that only one of two models knows."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from reportgen.measure.compare.pairs import discordant_pairs, model_pair
from reportgen.measure.estimators.estimates import estimate
from reportgen.measure.subject import Subject
from reportgen.measure.view import View
from reportgen.metrics.decisions import ACCURACY
from reportgen.metrics.roc_auc import ROC_AUC
from reportgen.results.comparisons import DiscordantPairs
from reportgen.results.passes import CommonClasses, Relabelling
from reportgen.stats.arrays import Bools, Floats, Ints, dot, totals
from reportgen.stats.binning import ranks
from reportgen.stats.paired import mcnemar_exact_p

SEARCH_LEVEL = 0.01  # shared among the classes
LEAST_SHIFTED = 0.25  # of the average class
UNSEEN_BY_CHANCE = 0.1  # that any class which two models predict alike gets answers from only one


@dataclass(frozen=True)
class Confusions:
    """The occupied cells of the confusion matrix, so that many classes cost no more than few."""

    truth: Ints
    answer: Ints
    cases: Floats
    share: Floats  # of the true class

    @classmethod
    def of(cls, view: View) -> Self:
        assert view.predicted is not None
        size = len(view.classes)
        cell = ranks(view.truth * size + view.predicted)
        example = np.empty(cell.max() + 1, dtype=np.int64)
        example[cell] = np.arange(len(cell))
        truth, answer = view.truth[example], view.predicted[example]
        share = totals(cell, view.design.mass) / view.class_mass[truth]
        return cls(truth, answer, totals(cell, view.design.count), share)


def has_misplaced_columns(view: View) -> bool:
    """Say whether scores below chance would gain more from another order of columns than from reversal."""
    if view.task.has_positive_class or view.scores is None or not estimate(view, ROC_AUC).point < 0.5:
        return False
    from scipy.optimize import linear_sum_assignment  # slow to load, and seldom needed

    mass, present = view.design.mass, np.flatnonzero(view.support)
    own, areas = view.class_mass[present], []
    for column in view.scores.T:
        level = np.unique(column, return_inverse=True)[1]
        tied = totals(level, mass)
        rank_sums = totals(view.truth, mass * (tied.cumsum() - tied / 2)[level], len(view.classes))[present]
        areas.append((rank_sums / own - own / 2) / (own.sum() - own))
    area = np.array(areas)  # of each column, for each class
    return bool(area[linear_sum_assignment(area, maximize=True)].mean() > 1 - area[present].diagonal().mean())


def relabelling(view: View) -> Relabelling | None:
    if view.predicted is None or not view.n:
        return None
    cells, codes = Confusions.of(view), np.arange(len(view.classes))
    shift = _shift(cells, view)
    meant = (codes + shift) % len(codes)
    if not shift:
        for chain in _chains(cells, view):
            renamed = codes.copy()
            renamed[list(chain)] = list(chain.values())
            if not _is_a_lean(chain, view) and _mends_most(cells, renamed) and _is_shown(view, renamed):
                meant[list(chain)] = list(chain.values())
    if (meant == codes).all():
        return None
    mended, broken = _changes(meant, view.truth, view.predicted)
    by_answer = totals(view.predicted, view.design.count * mended, len(codes))
    moved = [code for code in np.argsort(-by_answer, kind="stable") if by_answer[code]]
    return Relabelling(
        meant={view.classes[code]: view.classes[meant[code]] for code in moved},
        shift=shift or None,
        mended=int(by_answer.sum()),
        broken=int(dot(view.design.count, broken)),
        accuracy=estimate(view.changed(predicted=meant[view.predicted]).in_use(ACCURACY), ACCURACY),
    )


def _shift(cells: Confusions, view: View) -> int:
    """Find the number of places by which all the answers are off. It shows even when each class is small."""
    size, real = len(view.classes), np.count_nonzero(view.support)
    shares = totals((cells.truth - cells.answer) % size, cells.share / real, size)
    second, best = np.argsort(shares, kind="stable")[-2:].tolist()
    if size < 3 or not best or shares[best] < max(LEAST_SHIFTED, 2 * shares[second]):
        return 0
    if not _is_shown(view, (np.arange(size) + best) % size):
        return 0
    return int(best if 2 * best <= size else best - size)


def _chains(cells: Confusions, view: View) -> Iterator[dict[int, int]]:
    """Follow each answer to the one class that mostly gets it, and yield the runs of two or more steps."""
    usual = cells.share > 0.5
    claims = np.bincount(cells.answer[usual], minlength=len(view.classes))
    wrong = usual & (claims[cells.answer] == 1) & (cells.answer != cells.truth)
    steps = dict(zip(cells.answer[wrong].tolist(), cells.truth[wrong].tolist(), strict=True))
    # Open runs are followed from their starts. What is left are cycles.
    for answer in [*sorted(steps.keys() - steps.values()), *steps]:
        chain = {}
        while answer in steps:
            chain[answer] = steps.pop(answer)
            answer = chain[answer]
        if len(chain) > 1:
            yield chain


def _is_a_lean(chain: dict[int, int], view: View) -> bool:
    """Say whether only some grades are one off in one direction, which no wrong code explains."""
    steps = {truth - answer for answer, truth in chain.items()}
    return view.task.is_ordered and steps in ({1}, {-1}) and len(chain) < len(view.classes) - 2


def _changes(meant: Ints, truth: Ints, answer: Ints) -> tuple[Bools, Bools]:
    """Mark what the renaming mends, and what it breaks."""
    before, after = answer == truth, meant[answer] == truth
    return after & ~before, before & ~after


def _mends_most(cells: Confusions, meant: Ints) -> bool:
    """Say whether it halves the error rate of the classes that it mends, and could be shown to."""
    mended, broken = _changes(meant, cells.truth, cells.answer)
    touched = np.isin(cells.truth, cells.truth[mended])
    errors = dot(cells.share, touched & (cells.answer != cells.truth))
    p = mcnemar_exact_p(dot(cells.cases, mended), dot(cells.cases, broken))
    return dot(cells.share, mended) - dot(cells.share, broken) > errors / 2 and p < SEARCH_LEVEL / len(meant)


def _is_shown(view: View, meant: Ints) -> bool:
    """Apply the sign test, and again without the class that gains most, since one confusion is no mix-up."""
    assert view.predicted is not None
    mended, broken = _changes(meant, view.truth, view.predicted)
    rest = view.truth != totals(view.truth, view.design.count * mended).argmax()
    for rows, level in ((np.True_, SEARCH_LEVEL / len(meant)), (rest, 0.05)):
        gained, lost = (view.design.units_among(changed & rows) for changed in (mended, broken))
        if gained <= lost or mcnemar_exact_p(gained, lost) >= level:
            return False
    return True


def common_classes(model: Subject, baseline: Subject) -> CommonClasses | None:
    new, old = _answers_by_class(model.view), _answers_by_class(baseline.view)
    if new is None or old is None or model.view.task.has_positive_class:
        return None
    fewest = math.log2(len(new) / UNSEEN_BY_CHANCE)
    added, dropped = (new > fewest) & (old == 0), (old > fewest) & (new == 0)
    added[len(model.view.task.listed) :] = dropped[len(model.view.task.listed) :] = False
    shared = (new > 0) & (old > 0)
    # A baseline with one answer is always right in that class, so any real model would lose there.
    if not (added | dropped).any() or np.count_nonzero(old) < 2:
        return None
    if not all(shared[own.view.truth].any() for own in (model, baseline)):
        return None
    pair = model_pair(model, baseline)
    own, other = (view.subset(shared[view.truth]) for view in (pair.model, pair.baseline))
    pair, labels = replace(pair, model=own, baseline=other), np.array(own.classes, dtype=object)
    moves = discordant_pairs(pair).values()
    in_all = DiscordantPairs(mended=sum(m.mended for m in moves), broken=sum(m.broken for m in moves))
    return CommonClasses(
        added=labels[added].tolist(),
        dropped=labels[dropped].tolist(),
        accuracy=pair.compare(ACCURACY),
        moves=in_all if pair.paired else None,
    )


def _answers_by_class(view: View) -> Floats | None:
    return None if view.predicted is None else totals(view.predicted, view.design.count, len(view.classes))
