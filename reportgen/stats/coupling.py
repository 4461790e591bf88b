"""Two models' scores paired again, when only a coarse grid tells which cases were the same.

Each model keeps its own scores, and each cell of the grid its number of cases. Of all the pairings that allow
this, the one chosen has the models agree least: wherever the grid leaves it open, one's low scores meet the
other's high ones. By Hoeffding's identity, no other gives a smaller covariance to two quantities that rise
with the scores, so the variance of their difference is never too small.
"""

import numpy as np

from reportgen.stats.arrays import Ints


def least_agreeing(
    stratum: Ints, bins: tuple[Ints, Ints], cases: Ints, own: tuple[Ints, Ints]
) -> tuple[Ints, Ints, Ints]:
    """Return, for each run of cases, its row among each model's scores, and its length.

    `stratum`, `bins` and `cases` describe the cells. `own` has the cases at each of a model's scores, which
    are sorted by stratum and then by score.
    """
    # Each model lines all the cases up by its scores, and a cell is a stretch of each line.
    orders = [np.lexsort((-bins[1 - side], bins[side], stratum)) for side in (0, 1)]
    ends = np.empty((2, len(cases)), dtype=np.int64)
    for side, order in enumerate(orders):
        ends[side, order] = cases[order].cumsum()

    def opposite(places: Ints, side: int) -> Ints:
        """Find the same cases in the other line, where their cell runs the other way."""
        cell = orders[side][ends[side, orders[side]].searchsorted(places, "right")]
        return np.asarray(ends[1 - side, cell] - cases[cell] + ends[side, cell] - 1 - places)

    first, second = (counts.cumsum() for counts in own)
    cuts = np.sort(np.concatenate([[0], ends[0], first, opposite(second - 1, 1)]))
    lengths = np.diff(cuts)
    starts = cuts[:-1][lengths > 0]
    rows = first.searchsorted(starts, "right"), second.searchsorted(opposite(starts, 0), "right")
    return *rows, lengths[lengths > 0]
