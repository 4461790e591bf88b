"""Correction for making many tests."""

from collections.abc import Sequence

import numpy as np

from reportgen.stats.arrays import Floats


def holm(p_values: Sequence[float] | Floats) -> Floats:
    """Adjusted p-values, in the order given."""
    raw = np.asarray(p_values, dtype=np.float64)
    order = np.argsort(raw, kind="stable")
    adjusted = np.empty(len(raw))
    adjusted[order] = np.minimum(np.maximum.accumulate(raw[order] * np.arange(len(raw), 0, -1)), 1)
    return adjusted
