"""Names for the array types, and division that leaves 0/0 undefined."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Numbers = Any  # a number or an array of them: formulas serve both


def divide(top: Numbers, bottom: Numbers) -> Numbers:
    """Divide without a warning, giving NaN for 0/0 and infinity for x/0."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.true_divide(top, bottom)


def dot(left: Numbers, right: Numbers) -> float:
    """Sum the products. BLAS is avoided: its rounding depends on how many threads it has."""
    return float(np.einsum("i,i", left, right))


def totals(codes: Ints, amounts: Numbers, size: int = 0) -> Floats:
    """Sum the amounts under each code."""
    return np.bincount(codes, amounts, size).astype(np.float64, copy=False)
