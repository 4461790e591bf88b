"""Logistic regression on grouped outcomes, by Newton's method."""

from dataclasses import dataclass

import numpy as np
import scipy

from reportgen.stats.arrays import Floats, Numbers, dot

MOST_STEPS = 60
LONGEST_STEP = 5.0  # on the logit scale, for a typical case
WORST_CONDITION = 1e13


@dataclass(frozen=True)
class Fit:
    coefficients: Floats
    covariance: Floats  # the inverse of the information
    columns: Floats  # shape (coefficients, groups)
    fitted: Floats

    def leverage(self, index: int) -> Floats:
        """Return, for each group, the influence on one coefficient of a residual of 1."""
        return _combined(self.covariance[index], self.columns)


def _combined(coefficients: Floats, columns: Floats) -> Floats:
    combination: Floats = np.einsum("k,kn->n", coefficients, columns)
    return combination


def fit_logistic(
    columns: Floats, positives: Floats, negatives: Floats, offset: Numbers = 0.0, start: Floats | None = None
) -> Fit | None:
    """Fit the coefficients, or return None if they do not converge, as under separation."""
    sizes = positives + negatives
    coefficients = np.zeros(len(columns)) if start is None else start

    def deviance(linear: Floats) -> float:
        return dot(sizes, np.logaddexp(0, linear)) - dot(positives, linear)

    for _ in range(MOST_STEPS):
        linear = _combined(coefficients, columns) + offset
        fitted = scipy.special.expit(linear)
        information = np.einsum("jn,kn->jk", columns * (sizes * fitted * (1 - fitted)), columns)
        covariance = _inverse(information)
        if covariance is None:
            return None
        step = covariance @ np.einsum("kn,n->k", columns, positives - sizes * fitted)
        change = _combined(step, columns)
        largest = float(np.abs(change).max())
        if largest < 1e-8:
            return Fit(coefficients + step, covariance, columns, fitted)
        length = 1.0
        if largest > 0.5:  # far from the optimum, a full step can overshoot
            length = min(1.0, LONGEST_STEP * sizes.sum() / dot(sizes, np.abs(change)))
            before = deviance(linear)
            while length > 1e-9 and deviance(linear + length * change) > before:
                length /= 2
        coefficients = coefficients + length * step
    return None


def _inverse(information: Floats) -> Floats | None:
    scale = np.sqrt(np.diag(information))
    if not (scale > 1e-100).all():
        return None
    scales = np.outer(scale, scale)
    spectrum = np.linalg.eigvalsh(information / scales)
    if spectrum[0] * WORST_CONDITION < spectrum[-1]:
        return None
    inverse: Floats = np.linalg.inv(information / scales) / scales
    return inverse
