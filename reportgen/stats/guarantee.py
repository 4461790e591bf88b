"""Thresholds that reach a recall or specificity in the population, not only in the sample."""

import math
from bisect import bisect_right

import scipy


def guaranteed_rank(size: int, target: float, confidence: float) -> int:
    """Find the largest k such that keeping the k-th worst case keeps `target` of all cases, or else 0."""
    ranks = range(1, size + 1)
    return bisect_right(ranks, 1 - confidence, key=lambda k: scipy.special.betainc(size - k + 1, k, target))


def cases_for_guarantee(target: float, confidence: float) -> int:
    return math.ceil(math.log(1 - confidence) / math.log(target))
