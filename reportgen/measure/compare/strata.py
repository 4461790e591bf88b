"""A metric of the ranking, or a relative loss, taken within each group of a column, and averaged."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from reportgen.cases import MISSING_GROUP
from reportgen.config.slicing import CROSS
from reportgen.measure.estimators.estimates import influence_function
from reportgen.measure.view import View
from reportgen.metrics import Metric, Undefined
from reportgen.metrics.kinds import ranks_within_group
from reportgen.metrics.losses import is_relative_loss
from reportgen.results.estimate import Estimate
from reportgen.stats.arrays import Bools, Floats, Ints, dot
from reportgen.stats.groups import rows_by_code
from reportgen.stats.normal import clipped, critical, spanning, wald


@dataclass(frozen=True)
class Strata:
    """One column's groups. Pooled, they get credit for the column's own separation of the classes."""

    codes: Ints  # for each row of the whole
    memo: dict[tuple[str, bool], tuple[Floats, Floats, Floats]] = field(default_factory=dict, init=False)

    def averages(self, rows: Bools, metric: Metric) -> bool:
        is_flattered = ranks_within_group(metric) or is_relative_loss(metric)
        return is_flattered and bool(rows.any() and np.ptp(self.codes[rows]))

    def rest(self, whole: View, rest: View, rows: Bools, metric: Metric, pooled: Estimate) -> Estimate:
        """Give what a group is set against: the `pooled` estimate, or for a ranking the groups' mean."""
        if pooled.value is None or not self.averages(rows, metric):
            return pooled
        if (found := self.mean(whole, rest, rows, metric)) is None:
            return pooled
        (value, influence), limits = found, None
        if pooled.limits:  # its width is the least, since small groups' own variances can be far too low
            moved = pooled.limits[0] + value - pooled.value, pooled.limits[1] + value - pooled.value
            own = wald(value, math.sqrt(rest.design.variance(influence)), critical(whole.confidence))
            limits = clipped(spanning(moved, own), metric.bounds)
        return Estimate.of(value, limits, pooled.method, pooled.detail)

    def mean(self, whole: View, rest: View, rows: Bools, metric: Metric) -> tuple[float, Floats] | None:
        """Give the mean of the groups in `rest`, each weighted by its limiting cases, and the influences."""
        key = metric.name, whole.prior is None
        if key not in self.memo:
            self.memo[key] = self._each(whole, metric)
        values, sizes, pulls = self.memo[key]
        weights = sizes * (np.bincount(self.codes[rows], minlength=len(sizes)) > 0)
        if not weights.any():
            return None
        weights /= weights.sum()
        return dot(weights, values), weights[self.codes[rows]] * pulls[rows] / rest.design.mass

    def _each(self, whole: View, metric: Metric) -> tuple[Floats, Floats, Floats]:
        count = int(self.codes.max()) + 1
        values, sizes, pulls = np.zeros(count), np.zeros(count), np.zeros(len(self.codes))
        for code, rows in enumerate(rows_by_code(self.codes, count)):
            group = whole.group(rows)
            try:
                own = influence_function(group, metric)
            except Undefined:
                continue
            values[code], sizes[code], pulls[rows] = own.value, own.size, own.influence * group.design.mass
        return values, sizes, pulls


def is_missing_group(label: str) -> bool:
    """Say whether a group's cases lack a value in its column, or in either of two crossed ones."""
    return MISSING_GROUP in label.split(CROSS)


class Peers:
    """The cases among which each of a column's groups is compared.

    Cases with no value may belong to any group, so recorded values are compared without them.
    """

    def __init__(self, view: View, codes: Ints, labels: Sequence[str]) -> None:
        self._all = self._recorded = view, Strata(codes)
        self._is_missing = np.array([is_missing_group(label) for label in labels], dtype=np.bool_)
        known = ~self._is_missing[codes]
        if known.any() and not known.all() and np.ptp(codes[known]):
            self._recorded = view.group(known), Strata(codes[known])

    def of(self, code: int) -> tuple[View, Strata]:
        return self._all if self._is_missing[code] else self._recorded

    def are_recorded(self, code: int) -> bool:
        """Say whether cases with no value are left out for this group."""
        return self.of(code) is not self._all
