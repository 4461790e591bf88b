"""Names for the array types, and division that leaves 0/0 undefined."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Numbers = Any  # a number or an array of them: formulas serve both


def divide(top: Numbers, bottom: Numbers) -> Numbers:
    """NaN for 0/0 and infinity for x/0, without a warning."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.true_divide(top, bottom)
