"""How cases were sampled, and the variance that follows from each case's influence on a statistic.

An influence is the derivative of the statistic with respect to one row's mass.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from reportgen.stats.arrays import Bools, Floats, Ints, dot, totals
from reportgen.stats.normal import has_spread


@dataclass(frozen=True)
class Design:
    count: Floats  # the cases that each row stands for
    weight: Floats | None = None  # of each of those cases; the mean is 1
    cluster: Ints | None = None  # numbered from 0, without gaps

    @classmethod
    def of(cls, count: Ints | Floats, weight: Floats | None = None, cluster: Ints | None = None) -> Self:
        cases = np.asarray(count, dtype=np.float64)
        if weight is not None and len(weight):
            # Scaling first, and a floor, keep squares of extreme weights within range.
            weight = np.maximum(weight / weight.max(), 1e-30)
            weight = weight * (cases.sum() / dot(cases, weight))
        if cluster is not None:
            cluster = np.unique(cluster, return_inverse=True)[1]
        return cls(cases, weight, cluster)

    def subset(self, rows: Bools | Ints) -> Self:
        weight = None if self.weight is None else self.weight[rows]
        return self.of(self.count[rows], weight, None if self.cluster is None else self.cluster[rows])

    @property
    def simple(self) -> bool:
        """Independent cases that count equally, for which exact methods hold."""
        return self.weight is None and self.cluster is None

    @cached_property
    def mass(self) -> Floats:
        return self.count if self.weight is None else self.count * self.weight

    @cached_property
    def n(self) -> int:
        return int(self.count.sum())

    @cached_property
    def units(self) -> int:
        """The independent units: clusters, or else cases."""
        return self.n if self.cluster is None else int(self.cluster.max(initial=-1)) + 1

    def units_among(self, rows: Bools) -> int:
        if self.cluster is None:
            return int(dot(self.count, rows))
        return int(np.count_nonzero(np.bincount(self.cluster[rows])))

    def clusters(self, units: int) -> int | None:
        """Return a number of units if they are clusters, and None if they are only cases."""
        return None if self.cluster is None else units

    def unit_masses(self, codes: Ints) -> tuple[Ints, Floats]:
        """Return the code and the mass of each cluster's rows that share a code."""
        assert self.cluster is not None
        keys, index = np.unique(codes * np.int64(self.units) + self.cluster, return_inverse=True)
        return keys // self.units, totals(index, self.mass)

    def typical_weights(self, codes: Ints, size: int) -> Floats:
        """Return Σw²/Σw over the cases with each code, and 0 where there are none."""
        mass = totals(codes, self.mass, size)
        squares = mass if self.weight is None else totals(codes, self.mass * self.weight, size)
        return np.asarray(squares / np.where(mass > 0, mass, 1))

    def freedom(self, units: int, influence: Floats | None = None) -> float:
        """Return the degrees of freedom. Given influences, uneven clusters count for fewer than they are."""
        if self.cluster is None or influence is None:
            return math.inf if self.simple else units - 1
        return min(units - 1, max(self._clusters_in_variance(influence) - 1, 1))

    def _clusters_in_variance(self, influence: Floats) -> float:
        """Return Satterthwaite's number of equal clusters that would give as steady a variance.

        A cluster's part in the variance grows as its size if its cases are independent, and as the square of
        its size if they move together. The influences' correlation within clusters says how far they do.
        """
        assert self.cluster is not None
        squares, pulls = self.mass**2 / self.count, self.mass * influence
        apart, together = totals(self.cluster, squares), totals(self.cluster, self.mass) ** 2
        sums, independent = totals(self.cluster, pulls), dot(squares * influence, influence)
        most = float(together.sum() / apart.sum()) - 1
        excess = dot(sums, sums) / independent - 1 if independent > 0 else 0.0
        correlation = min(max(excess / most, 0), 1) if most > 0 else 0.0
        parts = apart + correlation * (together - apart)
        return round(float(parts.sum()) ** 2 / dot(parts, parts), 9)  # exact for equal clusters

    def variance(self, influence: Floats) -> float:
        if self.simple:
            return dot(self.count * influence, influence)
        if self.units < 2:
            return 0.0
        if self.cluster is None:
            own = influence * self.mass / self.count
            own = own - dot(self.count, own) / self.n
            squares = dot(self.count * own, own)
        else:
            sums = totals(self.cluster, self.mass * influence)
            sums -= sums.mean()
            squares = dot(sums, sums)
        return squares * self.units / (self.units - 1)

    def effective_units(self, rows: Bools) -> float:
        """Return Kish's size. A cluster counts as one unit, so that copying its rows adds nothing."""
        mass = self.mass[rows]
        if self.cluster is None:
            return float(mass.sum()) ** 2 / dot(mass, mass / self.count[rows])
        sums = totals(self.cluster[rows], mass)
        return float(sums.sum()) ** 2 / dot(sums, sums)

    def effective_cases(self, rows: Bools, influence: Floats, unseen: int = 1) -> float:
        """Return what these rows are worth as independent cases: from Kish's size of their clusters, if a
        cluster's influences move together, up to that of the cases, if they do not.

        The design effect counts `unseen` more clusters whose cases all have a large influence (the
        size-biased mean of the squares). That decides it when few cases have any, and fades if many do.
        """
        fewest, mass, own = self.effective_units(rows), self.mass[rows], influence[rows]
        total, squares = float(mass.sum()), mass**2 / self.count[rows]
        own = own - dot(mass, own) / total
        if self.cluster is None or not has_spread(0.0, float(np.abs(own).max()) * total):
            return fewest
        # Over all the rows, since a cluster whose scores are all high pulls the two classes opposite ways.
        sums, apart = totals(self.cluster, self.mass * influence), dot(squares, own**2)
        seen = dot(sums, sums) / dot(self.mass**2 / self.count, influence**2)
        large, cluster, case = dot(squares, own**4) / apart, total / fewest, float(squares.sum()) / total
        effect = (seen * apart + unseen * large * cluster**2) / (apart + unseen * large * cluster * case)
        return max(total / case / max(effect, 1), fewest)

    @property
    def effective_clusters(self) -> int | None:
        if self.cluster is None or not self.n:
            return None
        return round(self.effective_units(np.ones(len(self.count), dtype=np.bool_)))

    def covariance(self, influences: list[Floats]) -> Floats:
        def between(one: Floats, other: Floats) -> float:
            return (self.variance(one + other) - self.variance(one - other)) / 4

        matrix = np.empty((len(influences), len(influences)))
        for row, column in zip(*np.triu_indices(len(influences)), strict=True):
            matrix[row, column] = matrix[column, row] = between(influences[row], influences[column])
        return matrix
