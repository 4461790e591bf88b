"""Neighbouring scores put in bins, so that no group's ROC AUC moves by a visible amount.

A bin turns its pairs of a positive and a negative into ties. If it holds the shares p and n of a group's
positives and negatives, the AUC moves by at most p·n/2, which is at most min(p, n)·(p + n)/2. Over all the
bins p + n adds up to 2, so the AUC moves by no more than the largest min(p, n).
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.stats.arrays import Bools, Floats, Ints, totals

LARGEST_AUC_SHIFT = 9e-6


@dataclass(frozen=True)
class Partition:
    """Groups that each have their own AUC."""

    group: Ints  # of each row
    share: Floats  # each row's share of its group's positives, or of its negatives


def ranks(codes: Ints) -> Ints:
    """Renumber the codes from 0 without gaps, in the same order."""
    if codes.max() < 8 * len(codes):
        rank = np.bincount(codes)
        present = np.flatnonzero(rank > 0)
        rank[present] = np.arange(len(present))
        return rank[codes]
    return np.unique(codes, return_inverse=True)[1]


def even_starts(scores: Floats, cases: Floats, width: float, edges: Floats) -> Bools:
    """Mark which of some distinct, rising scores start a bin of about `width` cases.

    The two ends, and any score on an edge, stay alone. No bin crosses an edge.
    """
    steps = [(cases.cumsum() - cases) // width, np.sign(scores)]
    steps += [np.searchsorted(edges, scores, "left"), np.searchsorted(edges, scores, "right")]
    # Nor does one span a factor of 2 towards 0 or 1, where log loss is steep.
    steps += [np.frexp(scores)[1], np.frexp(1 - scores)[1]]
    starts = cases >= width
    for step in steps:
        starts[1:] |= step[1:] != step[:-1]
    starts[:2] = starts[-1] = True
    return starts


def safe_starts(starts: Bools, level: Ints, positive: Bools, partitions: Sequence[Partition]) -> Bools:
    """Halve the bins until none can move an AUC too far. `level` is each row's index into the scores."""
    starts, rows = starts.copy(), np.arange(len(level))
    while len(rows):
        firsts = np.flatnonzero(starts)
        sizes, bins = np.diff(firsts, append=len(starts)), (starts.cumsum() - 1)[level[rows]]
        unsafe = np.zeros(len(firsts), dtype=np.bool_)
        for partition in partitions:
            cell = ranks(bins * (partition.group.max() + 1) + partition.group[rows])
            shares = totals(2 * cell + positive[rows], partition.share[rows], 2 * (cell.max() + 1))
            unsafe[bins[(np.minimum(shares[::2], shares[1::2]) > LARGEST_AUC_SHIFT)[cell]]] = True
        unsafe &= sizes > 1  # one score's ties are real
        starts[firsts[unsafe] + sizes[unsafe] // 2] = True
        rows = rows[unsafe[bins]]
    return starts


def bin_ends(scores: Floats, starts: Bools) -> tuple[Floats, Floats]:
    """Return each bin's lowest and highest score."""
    return scores[starts], scores[np.append(starts[1:], True)]


def bin_means(scores: Floats, cases: Floats, starts: Bools) -> Floats:
    (lowest, highest), bins = bin_ends(scores, starts), starts.cumsum() - 1
    excess = totals(bins, (scores - lowest[bins]) * (cases / totals(bins, cases)[bins]))
    return np.minimum(lowest + excess, highest)
