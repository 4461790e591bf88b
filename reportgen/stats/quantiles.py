"""Quartiles of values that are counted or weighted."""

import numpy as np

from reportgen.stats.arrays import Floats, Ints

QUARTILES = np.array([0.25, 0.5, 0.75])


def quartiles(values: Floats, count: Ints, weight: Floats) -> Floats:
    """Give the quartiles of rising values, each of which stands for `count` cases of this weight.

    Equal weights give the usual linear interpolation (type 7 of Hyndman and Fan). Unequal ones give the
    inverse of the weighted distribution function, averaged at its steps (type 2).
    """
    if weight.min() == weight.max():
        ends = np.cumsum(count)
        places = QUARTILES * (ends[-1] - 1)
        low, high = (values[np.searchsorted(ends, at, "right")] for at in (np.floor(places), np.ceil(places)))
        return np.asarray(low + (high - low) * (places % 1))
    mass = np.cumsum(count * weight)
    low, high = (
        values[np.searchsorted(mass, QUARTILES * mass[-1] * near)] for near in (1 - 1e-12, 1 + 1e-12)
    )
    return np.asarray(low + (high - low) / 2)
