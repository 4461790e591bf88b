"""One proportion, and two independent ones."""

import math

import numpy as np
import scipy

from reportgen.stats.normal import Limits, two_sided_p

# Beyond this standard deviation of a cell, in cases, Fisher's test and the normal one agree.
WIDEST_EXACT_TABLE = 2_000


def clopper_pearson(hits: float, size: float, confidence: float) -> Limits:
    tail, misses = (1 - confidence) / 2, size - hits
    low = scipy.special.betaincinv(hits, misses + 1, tail) if hits > 0 else 0.0
    high = scipy.special.betaincinv(hits + 1, misses, 1 - tail) if misses > 0 else 1.0
    return float(low), float(high)


def wilson(share: float, size: float, z: float) -> Limits:
    pull = z * z / size
    centre = (share + pull / 2) / (1 + pull)
    half = math.sqrt(pull * share * (1 - share) + pull * pull / 4) / (1 + pull)
    return (max(centre - half, 0.0) if share > 0 else 0.0, min(centre + half, 1.0) if share < 1 else 1.0)


def newcombe(hits: float, size: float, other_hits: float, other_size: float, z: float) -> Limits:
    """Give limits for the first proportion minus the other, from their Wilson limits."""
    share, other = hits / size, other_hits / other_size
    (low, high), (other_low, other_high) = wilson(share, size, z), wilson(other, other_size, z)
    return (
        share - other - math.hypot(share - low, other_high - other),
        share - other + math.hypot(high - share, other - other_low),
    )


def fisher_p(hits: int, size: int, other_hits: int, other_size: int) -> float:
    """Return the two-sided p-value: the chance of a table no likelier than this one."""
    n, all_hits = size + other_size, hits + other_hits
    mean = size * all_hits / n
    spread = math.sqrt(mean * (other_size / n) * (n - all_hits) / (n - 1))
    if spread > WIDEST_EXACT_TABLE:
        return two_sided_p(max(abs(hits - mean) - 0.5, 0) / spread)
    reach = 40 * spread + 200  # tables further out have no chance that a float could hold
    first = max(0, all_hits - other_size, int(mean - reach))
    last = min(size, all_hits, int(mean + reach))
    if not first <= hits <= last:
        return 0.0
    # Ratios of neighbouring tables stay accurate where differences of huge log-factorials do not.
    k = np.arange(first, last, dtype=np.float64)
    ratios = (size - k) * (all_hits - k) / ((k + 1) * (other_size - all_hits + k + 1))
    logs = np.concatenate([[0.0], np.log(ratios).cumsum()])
    chances = np.exp(logs - logs.max())
    return min(1.0, float(chances[logs <= logs[hits - first] + 1e-7].sum() / chances.sum()))
