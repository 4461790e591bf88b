"""ROC AUC within groups, and whether one group is ranked worse than the others."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy

from reportgen.stats.arrays import Bools, Floats, Ints, Numbers, divide, dot, totals
from reportgen.stats.design import Design
from reportgen.stats.search.errors import FEWEST_CASES, FEWEST_CLUSTERS, log_t_tail
from reportgen.stats.search.scan import Axis, Group, Span, Tally, bands, members

LARGEST_TABLE = 2**20
MOST_BANDS = 20


class StratifiedAuc:
    """The share of positive–negative pairs in the right order, among the pairs that share a stratum.

    `levels` number the scores from the lowest. A tie counts half.
    """

    def __init__(self, levels: Ints, strata: Numbers, positive: Bools, mass: Floats) -> None:
        width = int(levels.max()) + 1
        cells = np.asarray(strata, dtype=np.int64) * width + levels
        if cells.max() > LARGEST_TABLE:
            held, cells = np.unique(cells, return_inverse=True)
        else:
            held = np.arange(cells.max() + 1)
        self._slots, stratum = 2 * cells + positive, held // width
        self._masses = totals(self._slots, mass, 2 * len(held)).reshape(-1, 2)
        sizes = np.column_stack([totals(stratum, own) for own in self._masses.T])
        below = self._masses.cumsum(0) - self._masses / 2 - (sizes.cumsum(0) - sizes)[stratum]
        self._rivals = sizes[stratum, ::-1]
        self._right = np.column_stack([self._rivals[:, 0] - below[:, 1], below[:, 0]])
        self._pairs = dot(*sizes.T)
        self.value = float(divide(dot(self._masses[:, 1], self._right[:, 1]), self._pairs or math.nan))

    @property
    def is_paired(self) -> Bools:
        """Whether each row's stratum holds the other class too."""
        return np.asarray(self._rivals.ravel()[self._slots] > 0)

    @property
    def influence(self) -> Floats:
        return np.asarray(((self._right - self.value * self._rivals) / self._pairs).ravel()[self._slots])


@dataclass(frozen=True)
class RankTest:
    """Screen by the group's share of misranked pairs, and confirm by the ROC AUC within it."""

    rows: Ints  # of the axes; the other arrays have only these
    positive: Bools
    levels: Ints
    design: Design
    gap: float

    @cached_property
    def losses(self) -> Floats:
        """How much more of the other class each row is misranked against than is usual."""
        mass = self.design.mass
        sizes = totals(self.positive.astype(np.int64), mass, 2)
        return np.asarray(-self._auc(0).influence * np.where(self.positive, sizes[1], sizes[0]))

    @cached_property
    def _variances(self) -> list[float]:
        mass = self.design.mass
        return [
            dot(mass * side, self.losses**2) / dot(mass, side) for side in (self.positive, ~self.positive)
        ]

    @cached_property
    def tallies(self) -> list[Tally]:
        design, sides = self.design, (self.positive, ~self.positive)
        is_plain = design.weight is None and design.n == len(self.rows)
        tallies = [Tally(self.rows[side], None if is_plain else design.count[side]) for side in sides]
        tallies += [Tally(self.rows[side], (design.mass * self.losses)[side]) for side in sides]
        return tallies + [
            Tally(self.rows[side], design.mass[side]) for side in sides if design.weight is not None
        ]

    def screen(self, sums: Floats, whole: Floats) -> Floats:
        cases, others = sums[:2], whole[:2, None] - sums[:2]
        masses = cases if self.design.weight is None else sums[4:]
        with np.errstate(divide="ignore", invalid="ignore"):
            gap = (sums[2:4] / masses * whole[:2, None] / others).sum(0)
            se = np.sqrt((np.array(self._variances)[:, None] * (1 / cases + 1 / others)).sum(0))
            # Both classes' losses add up to about the gap in AUC; half of it leaves room for that "about".
            log_p = np.where((gap >= self.gap / 2) & (se > 0), scipy.special.log_ndtr(-gap / se), 0.0)
        return np.where(np.minimum(cases, others).min(0) >= FEWEST_CASES, log_p, np.nan)

    def confirm(self, group: Group, axes: Sequence[Axis]) -> float:
        """Compare the group with the others, both pooled and cut as finely as it is.

        Any one band of a real predictor has a lower AUC than the whole, so only the second comparison is fair
        to such a column. A middle range is the narrowest, so it must also be behind each side of it.
        """
        design, inside = self.design, members(group, axes)[self.rows]
        cells = [side & part for side in (self.positive, ~self.positive) for part in (inside, ~inside)]
        fewest = min(map(design.units_among, cells))
        if fewest < FEWEST_CLUSTERS:
            return 0.0
        strata: Numbers = 0
        for span in group:
            cut = self._strata(span, axes[span.axis])
            strata = strata * (cut.max() + 1) + cut
        own, rest = self._auc(0, inside), self._auc(strata, ~inside)
        if rest.value - own.value >= self.gap:
            pooled = self._auc(0, ~inside)
            rest = rest if rest.value <= pooled.value else pooled
        if not rest.value - own.value >= self.gap:
            return 0.0
        sides = (side for span in group for side in self._sides(span, axes[span.axis]))
        if any(self._auc(strata, side).value <= own.value for side in sides):
            return 0.0
        variance = design.variance(rest.influence * ~inside - own.influence * inside)
        # A group with one score, or in a perfectly wrong order, shows no spread of its own.
        least = sum(v / dot(design.count, cell) for v, cell in zip(self._variances, cells[::2], strict=True))
        freedom = (design.units if design.cluster is None else fewest) - 1
        return log_t_tail((rest.value - own.value) / math.sqrt(max(variance, least)), freedom)

    def _auc(self, strata: Numbers, among: Bools | bool = True) -> StratifiedAuc:
        return StratifiedAuc(self.levels, strata, self.positive, self.design.mass * among)

    def _sides(self, span: Span, axis: Axis) -> list[Bools]:
        """Give the rows below a middle range and those above it, where they are enough to measure."""
        if not (axis.is_ordered and span.start > 0 and span.stop < axis.size):
            return []
        codes, count = axis.codes[self.rows], self.design.count
        sides = codes < span.start, (codes >= span.stop) & (codes < axis.size)
        classes = self.positive, ~self.positive
        return [side for side in sides if all(dot(count, side & own) >= FEWEST_CASES for own in classes)]

    def _strata(self, span: Span, axis: Axis) -> Ints:
        """Cut an axis into its values, or into bands of about the span's size that never reach across it."""
        codes = axis.codes[self.rows].astype(np.int64)
        if not axis.is_ordered or span.start == axis.size:
            return codes
        sizes = totals(codes, self.design.count, axis.size + 1)[:-1]
        parts = min(round(sizes.sum() / sizes[span.start : span.stop].sum()), MOST_BANDS)
        return np.asarray(np.append(bands(sizes, parts), parts)[codes] + (codes >= span.stop))
