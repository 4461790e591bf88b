"""Two proportions of the same cases. `gained` count only in the first, `lost` only in the second."""

import math

import scipy

from reportgen.stats.normal import Limits, two_sided_p
from reportgen.stats.roots import boundary


def tango_variance(gained: float, lost: float, size: float, difference: float) -> float:
    """Return the variance of one case's change, at the likeliest table that has this true difference."""
    b = (2 * size - gained + lost) * difference - gained - lost
    root = math.sqrt(max(b * b + 8 * size * lost * difference * (1 - difference), 0))
    return max((root - b) / (2 * size) + difference * (1 - difference), 0)


def tango(gained: float, lost: float, size: float, z: float) -> Limits:
    def plausible(difference: float) -> bool:
        variance = size * tango_variance(gained, lost, size, difference)
        return (gained - lost - size * difference) ** 2 <= z * z * variance

    estimate = (gained - lost) / size
    return boundary(plausible, estimate, -1.0), boundary(plausible, estimate, 1.0)


def mcnemar_p(gained: float, lost: float) -> float:
    """Test without a continuity correction, so as to agree with Tango's interval."""
    return two_sided_p((gained - lost) / math.sqrt(gained + lost)) if gained + lost else 1.0


def mcnemar_exact_p(gained: float, lost: float) -> float:
    fewer, more = sorted((gained, lost))
    return min(1.0, 2 * float(scipy.special.betainc(more, fewer + 1, 0.5))) if more else 1.0
