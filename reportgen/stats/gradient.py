"""Derivatives of a formula by the complex step, which is exact to rounding and needs no algebra."""

from collections.abc import Callable

import numpy as np

from reportgen.stats.arrays import Floats, Numbers

STEP = 1e-60
BATCH = 64


def gradient(formula: Callable[..., Numbers], arguments: Floats) -> Floats:
    """Differentiate a formula that works element by element, with respect to each argument."""
    slopes = np.empty(arguments.shape)
    for index in range(len(arguments)):
        moved = arguments.astype(np.complex128)
        moved[index] += STEP * 1j
        slopes[index] = np.imag(formula(*moved)) / STEP
    return slopes


def reduced_gradient(formula: Callable[..., Numbers], arguments: Floats) -> Floats:
    """Differentiate a formula that reduces the last axis, with respect to each element of each argument."""
    slopes, width = np.empty(arguments.shape), arguments.shape[1]
    for start in range(0, width, BATCH):
        steps = STEP * 1j * np.eye(min(BATCH, width - start), width, start)
        for index in range(len(arguments)):
            moved = [row + steps if at == index else row for at, row in enumerate(arguments)]
            slopes[index, start : start + BATCH] = np.imag(formula(*moved)) / STEP
    return slopes
