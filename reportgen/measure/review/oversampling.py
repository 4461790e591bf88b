"""Finding a class whose cases were copied to balance the classes.

Among independent cases, the class that has fewer different scores in some stretch also has fewer rows at each
of them, whatever the rounding. A leaf of a tree that holds many of its rows would hold the other class too.
"""

import numpy as np
import scipy

from reportgen.stats.arrays import Bools, Floats, Ints, totals

WINDOW = 11  # different rows that count as near in score
FEWEST_REPEATED = 8
LEAST_SHARE = 0.5  # of the class's different rows that repeat
EXCESS = 3  # times that share among their neighbours
FALSE_ALARMS = 0.0001


def oversampled(scores: Floats, truth: Ints, copies: Ints) -> Ints:
    """List the classes that repeat far more than their neighbours. Each entry is one different row."""
    repeating = totals(truth, copies > 1)
    order = np.argsort(scores, kind="stable")
    scores, truth, repeats = scores[order], truth[order], copies[order] > 1
    level = np.cumsum(np.append(False, scores[1:] > scores[:-1]))
    suspects = np.flatnonzero(repeating >= FEWEST_REPEATED)
    return np.array([own for own in suspects if _stands_out(truth == own, repeats, level)], dtype=np.int64)


def _stands_out(own: Bools, repeats: Bools, level: Ints) -> bool:
    neighbours = _nearby(~own)
    tested = own & (totals(level, ~own)[level] == 0) & (2 * neighbours > WINDOW)
    n, repeated = int(tested.sum()), int(repeats[tested].sum())
    if repeated < max(FEWEST_REPEATED, LEAST_SHARE * n):
        return False
    usual = (_nearby(~own & repeats)[tested].sum() + 1) / (neighbours[tested].sum() + 1)
    return bool(repeated > EXCESS * usual * n and scipy.special.bdtrc(repeated - 1, n, usual) < FALSE_ALARMS)


def _nearby(rows: Bools) -> Floats:
    return np.convolve(rows, np.ones(WINDOW))[WINDOW // 2 :][: len(rows)]
