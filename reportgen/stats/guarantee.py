"""Thresholds that reach a recall or specificity in the population, not only in the sample."""

import math

import scipy

from reportgen.stats.roots import first_integer


def guaranteed_rank(size: int, target: float, confidence: float) -> int:
    """The largest k such that keeping the k-th worst case keeps `target` of all cases; 0 if none does."""

    def too_bold(k: int) -> bool:
        return k > size or bool(scipy.special.betainc(size - k + 1, k, target) > 1 - confidence)

    return (first_integer(too_bold, 1, size + 1) or 1) - 1


def cases_for_guarantee(target: float, confidence: float) -> int:
    return math.ceil(math.log(1 - confidence) / math.log(target))
