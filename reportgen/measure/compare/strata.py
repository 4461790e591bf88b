"""A metric that pooling can flatter, taken within each group of a column, and averaged."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from reportgen.cases import MISSING_GROUP
from reportgen.config.slicing import CROSS
from reportgen.measure.estimators.estimates import influence_function
from reportgen.measure.view import View
from reportgen.metrics import Metric, Needs, Undefined
from reportgen.metrics.losses import is_relative_loss
from reportgen.metrics.pooled import can_gain_by_pooling
from reportgen.results.estimate import Estimate
from reportgen.stats.arrays import Bools, Floats, Ints, dot
from reportgen.stats.groups import rows_by_code
from reportgen.stats.normal import clipped, critical, spanning, wald

FEWEST_ALONE = 10  # cases of each class, for a group to enter the mean with a value of its own
FEWEST_IF_UNBOUNDED = 30  # a slope or a likelihood ratio on fewer has a long tail


@dataclass(frozen=True)
class Strata:
    """One column's groups. Pooled, they get credit for the column's own separation of the classes."""

    codes: Ints  # for each row of the whole
    memo: dict[Hashable, tuple[Floats, Floats, Floats]] = field(default_factory=dict, init=False)
    small: dict[Hashable, Bools] = field(default_factory=dict, init=False)

    def averages(self, whole: View, rows: Bools, metric: Metric) -> bool:
        if not (rows.any() and can_gain_by_pooling(metric, whole.task.form_of(metric))):
            return False
        return bool(np.ptp(np.where(self._in_small_groups(whole, metric), -1, self.codes)[rows]))

    def rest(self, whole: View, rest: View, rows: Bools, metric: Metric, pooled: Estimate) -> Estimate:
        """Give what a group is set against: the `pooled` estimate or, if that can flatter, the mean."""
        if pooled.value is None or not self.averages(whole, rows, metric):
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
        key, small = (metric.name, whole.classes, whole.prior is None), self._in_small_groups(whole, metric)
        codes = np.where(small, 0, self.codes + 1)
        if key not in self.memo:
            self.memo[key] = _each(whole, metric, codes)
        values, sizes, pulls = self.memo[key]
        if (together := small & rows).any():
            value, size, pull = _each(whole, metric, together.astype(np.int64))
            values, sizes, pulls = np.r_[value[1], values[1:]], np.r_[size[1], sizes[1:]], pulls + pull
        weights = sizes * (np.bincount(codes[rows], minlength=len(sizes)) > 0)
        if not weights.any():
            return None
        weights /= weights.sum()
        return dot(weights, values), weights[codes[rows]] * pulls[rows] / rest.design.mass

    def _in_small_groups(self, whole: View, metric: Metric) -> Bools:
        """Mark the rows that count as one group, since a ratio or a fit on so few would spoil the mean."""
        if metric.needs is Needs.SCORES or is_relative_loss(metric):
            return np.zeros(len(self.codes), dtype=np.bool_)
        key, occurs = (metric.name, whole.classes), whole.support > 0
        if key not in self.small:
            groups = map(whole.group, rows_by_code(self.codes, int(self.codes.max()) + 1))
            sizes = [own.n if metric.pools_classes else own.support[occurs].min() for own in groups]
            fewest = FEWEST_ALONE if math.isfinite(metric.bounds[1]) else FEWEST_IF_UNBOUNDED
            self.small[key] = np.less(sizes, fewest)[self.codes]
        return self.small[key]


def _each(whole: View, metric: Metric, codes: Ints) -> tuple[Floats, Floats, Floats]:
    """Give each group's value and limiting cases, and each row's pull. Rows with code 0 are left out."""
    count = int(codes.max()) + 1
    values, sizes, pulls = np.zeros(count), np.zeros(count), np.zeros(len(codes))
    for code, rows in islice(enumerate(rows_by_code(codes, count)), 1, None):
        if not len(rows):
            continue
        group = whole.group(rows)
        try:
            own = influence_function(group, metric)
        except Undefined:
            continue
        if math.isfinite(own.value):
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
