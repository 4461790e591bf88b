"""The interval for a sum of skewed amounts."""

import scipy

from reportgen.stats.normal import Limits


def gamma_limits(total: float, variance: float, largest: float, z: float) -> Limits:
    """Give Fay and Feuer's limits. The upper allows for one more term as large as any could be."""
    tail = float(scipy.special.ndtr(-z))

    def quantile(mean: float, spread: float, share: float) -> float:
        if not mean * spread > 0:
            return mean
        return float(scipy.special.gammaincinv(mean**2 / spread, share) * spread / mean)

    return quantile(total, variance, tail), quantile(total + largest, variance + largest**2, 1 - tail)
