"""Likelihood ratios, and the predictive values that they give at a known prevalence."""

import math

import scipy

from reportgen.stats.normal import Limits, log_wald


def log_ratio_se(hits: float, size: float, other_hits: float, other_size: float) -> float:
    """Return the standard error of ln((hits / size) / (other_hits / other_size))."""
    return math.sqrt(1 / hits - 1 / size + 1 / other_hits - 1 / other_size)


def ratio_limits(hits: float, size: float, other_hits: float, other_size: float, z: float) -> Limits:
    """Half a case is added to each cell when one is empty. A ratio of 0 or infinity is its own limit."""
    pad = 0.0 if 0 < hits < size and 0 < other_hits < other_size else 0.5
    padded = (hits + pad, size + 2 * pad, other_hits + pad, other_size + 2 * pad)
    centre = (padded[0] / padded[1]) / (padded[2] / padded[3])
    low, high = log_wald(centre, centre * log_ratio_se(*padded), z)
    return (low if hits else 0.0, high if other_hits else math.inf)


def posterior(prevalence: float, ratio: float) -> float:
    """Return the chance of being positive, after an answer with this likelihood ratio."""
    return float(scipy.special.expit(scipy.special.logit(prevalence) + math.log(ratio))) if ratio > 0 else 0.0
