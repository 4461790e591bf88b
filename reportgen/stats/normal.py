"""Intervals and tests that rest on a normal or t approximation."""

import math

import scipy

Limits = tuple[float, float]
LARGEST_EXPONENT = 700.0


def critical(confidence: float, freedom: float = math.inf) -> float:
    """Return the two-sided z, or t when the degrees of freedom are finite."""
    level = (1 + confidence) / 2
    return float(scipy.special.ndtri(level) if math.isinf(freedom) else scipy.special.stdtrit(freedom, level))


def two_sided_p(statistic: float, freedom: float = math.inf) -> float:
    tail = -abs(statistic)
    return 2 * float(scipy.special.ndtr(tail) if math.isinf(freedom) else scipy.special.stdtr(freedom, tail))


def has_spread(value: float, se: float) -> bool:
    """Say whether a standard error is more than rounding noise."""
    return math.isfinite(se) and se > 1e-14 * max(1.0, abs(value))


def wald(value: float, se: float, z: float) -> Limits:
    return value - z * se, value + z * se


def log_wald(value: float, se: float, z: float) -> Limits:
    """Make limits that are symmetric on the log scale. `se` is on the value's own scale."""
    factor = math.exp(min(z * se / value, LARGEST_EXPONENT))
    return value / factor, value * factor


def logit_wald(value: float, se: float, z: float, bounds: Limits = (0.0, 1.0)) -> Limits:
    """Make limits symmetric on the logit scale between two bounds. `se` is on the value's own scale."""
    floor, ceiling = bounds
    below, above, width = value - floor, ceiling - value, ceiling - floor
    low, high = wald(math.log(below / above), se * width / (below * above), z)
    return floor + width * float(scipy.special.expit(low)), floor + width * float(scipy.special.expit(high))


def bounded_wald(value: float, se: float, z: float, bounds: Limits) -> Limits:
    """Make Wald limits on whichever scale keeps them within the bounds."""
    floor, ceiling = bounds
    if floor < value < ceiling and math.isfinite(floor):
        if math.isfinite(ceiling):
            return logit_wald(value, se, z, bounds)
        low, high = log_wald(value - floor, se, z)
        return floor + low, floor + high
    return clipped(wald(value, se, z), bounds)


def clipped(limits: Limits, bounds: Limits) -> Limits:
    return max(limits[0], bounds[0]), min(limits[1], bounds[1])


def spanning(*intervals: Limits) -> Limits:
    return min(low for low, _ in intervals), max(high for _, high in intervals)


def widened_by(share: float, limits: Limits, other: Limits) -> Limits:
    """Move each limit a share of the way to the other's, where that lies further out."""
    low, high = spanning(limits, other)
    return share * low + (1 - share) * limits[0], share * high + (1 - share) * limits[1]
