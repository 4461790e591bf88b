"""Correction for making many tests."""

from collections.abc import Sequence

import numpy as np

from reportgen.stats.arrays import Floats
from reportgen.stats.normal import critical, two_sided_p


def holm(p_values: Sequence[float] | Floats) -> Floats:
    """Return the adjusted p-values, in the order given."""
    raw = np.asarray(p_values, dtype=np.float64)
    order = np.argsort(raw, kind="stable")
    adjusted = np.empty(len(raw))
    adjusted[order] = np.minimum(np.maximum.accumulate(raw[order] * np.arange(len(raw), 0, -1)), 1)
    return adjusted


def implied_p(value: float, low: float, high: float, confidence: float) -> float:
    """Give an interval that has no test the p-value of zero, taking its side that faces zero as normal."""
    reach = value - low if value > 0 else high - value
    if reach <= 0:
        return 1.0 if value == 0 else 0.0
    return two_sided_p(critical(confidence) * value / reach)
