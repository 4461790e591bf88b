"""How many cases would settle a requirement. Each answer is a total, and None when no size suffices."""

import math

import numpy as np
import scipy

from reportgen.stats.arrays import Bools, Floats
from reportgen.stats.normal import critical
from reportgen.stats.paired import tango_variance
from reportgen.stats.roots import first_integer

POWER = 0.8
MOST_CASES = 10**13
WINDOW = 512


def proportion_cases_needed(
    assumed: float, target: float, confidence: float, method: str = "clopper-pearson"
) -> int | None:
    """Find the denominator from which the power to show "at least target" stays at 80% or more."""
    if assumed <= target:
        return None
    if target <= 0:
        return 1
    if target < 0.5:
        return _size_by_rarer_outcome(assumed, target, confidence, method, count_hits=True)
    return _size_by_rarer_outcome(1 - assumed, 1 - target, confidence, method, count_hits=False)


def _size_by_rarer_outcome(
    rate: float, bar: float, confidence: float, method: str, count_hits: bool
) -> int | None:
    """Power is a sawtooth in the size, with one tooth for each critical count of the rarer outcome.

    Searching over teeth instead of sizes keeps this quick when the answer is in the millions.
    """
    z, tail = critical(confidence), (1 - confidence) / 2

    def at_most(counts: Floats, sizes: Floats, chance: float) -> Floats:
        cumulative: Floats = scipy.special.betainc(np.maximum(sizes - counts, 1e-300), counts + 1, 1 - chance)
        return np.where(sizes > counts, cumulative, 1.0)

    def shown(counts: Floats, sizes: Floats) -> Bools:
        if method == "wilson":
            excess = (counts - sizes * bar) * (1 if count_hits else -1)
            return excess >= z * np.sqrt(sizes * bar * (1 - bar))
        return (1 - at_most(counts - 1, sizes, bar) if count_hits else at_most(counts, sizes, bar)) <= tail

    def powered(counts: Floats, sizes: Floats) -> Bools:
        return (1 - at_most(counts - 1, sizes, rate) if count_hits else at_most(counts, sizes, rate)) >= POWER

    def turning_size(counts: Floats) -> Floats:
        """Find the least size at which this many misses pass, or this many hits no longer do."""
        low, high = counts - 1, np.ceil((counts + 10 * np.sqrt(counts) + 20) / bar)
        for _ in range(int(np.log2((high - low).max())) + 1):
            middle = np.ceil((low + high) / 2)
            turned = shown(counts, middle) != count_hits
            low, high = np.where(turned, low, middle), np.where(turned, middle, high)
        return np.asarray(high)

    def weakest_size(counts: Floats) -> Floats:
        """Find the size with least power, of those that have this critical count."""
        if count_hits:
            return np.where(counts > 1, turning_size(np.maximum(counts - 1, 1)), 1)
        return turning_size(counts + 1) - 1

    def tooth_holds(count: int) -> bool:
        counts = np.array([float(count)])
        return bool(powered(counts, weakest_size(counts))[0])

    fewest = int(count_hits)
    tooth = first_integer(tooth_holds, fewest, int(MOST_CASES * bar) + 1)
    if tooth is None:
        return None
    # Rounding sizes to whole cases makes the teeth uneven, so a later one may still dip.
    counts = np.arange(tooth, tooth + WINDOW, dtype=np.float64)
    dips = counts[~powered(counts, weakest_size(counts))]
    last_dip = np.array([dips.max(initial=tooth - 1)])
    if not count_hits:
        return int(turning_size(last_dip + 1)[0])
    if last_dip[0] < fewest:
        return 1
    # With hits counted, power rises along a tooth and may recover before its end.
    end = int(turning_size(last_dip)[0])
    return first_integer(lambda size: bool(powered(last_dip, np.array([float(size)]))[0]), 1, end) or end


def normal_cases_needed(n: int, se: float, gap: float, confidence: float, reach: float = 0.0) -> int | None:
    """Plan from an estimate of `n` cases that is `gap` on the right side of its target.

    Its limit may lie further from it, at `reach`, than `se` accounts for. The excess allows for a few unseen
    cases, so it shrinks as 1/n while the standard error does as 1/√n.
    """
    if not (gap > 0 and math.isfinite(reach)):
        return None
    z = critical(confidence)
    sampling = ((z + float(scipy.special.ndtri(POWER))) * se / gap) ** 2
    excess = max(reach**2 - (z * se) ** 2, 0) / gap**2
    needed = n * (sampling / 2 + math.hypot(sampling / 2, math.sqrt(excess)))
    return max(math.ceil(needed), 1) if needed <= MOST_CASES else None


def paired_cases_needed(gained: int, lost: int, size: int, margin: float, confidence: float) -> int | None:
    """Find the size with 80% power to put Tango's lower limit above -margin, given these proportions."""
    gap = (gained - lost) / size + margin if size else 0.0
    if gap <= 1e-12:
        return None
    at_margin = math.sqrt(tango_variance(gained / size, lost / size, 1.0, -min(margin, 1.0)))
    as_seen = math.sqrt((gained + lost) / size - ((gained - lost) / size) ** 2)
    needed = ((critical(confidence) * at_margin + float(scipy.special.ndtri(POWER)) * as_seen) / gap) ** 2
    return math.floor(needed) + 1 if needed <= MOST_CASES else None
