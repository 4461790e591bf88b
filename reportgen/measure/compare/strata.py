"""A metric of the ranking taken within each group of a column, and averaged."""

from dataclasses import dataclass, field

import numpy as np

from reportgen.measure.estimators.estimates import influence_function
from reportgen.measure.view import View
from reportgen.metrics import Metric, Undefined
from reportgen.stats.arrays import Bools, Floats, Ints, dot
from reportgen.stats.groups import rows_by_code


@dataclass(frozen=True)
class Strata:
    """One column's groups. Pooled, they get credit for the column's own separation of the classes."""

    codes: Ints  # for each row of the whole
    memo: dict[tuple[str, bool], tuple[Floats, Floats, Floats]] = field(default_factory=dict, init=False)

    def divides(self, rows: Bools) -> bool:
        return bool(np.ptp(self.codes[rows]))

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
