"""What a requirement on the groups of a column rests on: the gap between them, and the pool of small ones."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from reportgen.results.comparisons import Comparison
from reportgen.results.estimate import Basis, Estimate
from reportgen.results.record import Record
from reportgen.stats.extremes import Extremes
from reportgen.stats.normal import spanning

POOLED = "(pooled)"  # the group that stands for those under `min_cases`
Correlations = Mapping[tuple[str, str], float]


class Pool(Record):
    min_cases: int
    small: list[str]
    joined: str | None = None  # the next smallest, if the others are still too few. It is judged alone too

    @property
    def members(self) -> list[str]:
        return self.small if self.joined is None else [*self.small, self.joined]


class GroupValue(Record):
    value: str
    n: int
    estimate: Estimate


class GroupGap(Record):
    extremes: tuple[GroupValue, GroupValue] | None  # the lowest and the highest, if two can be compared
    surest: tuple[GroupValue, GroupValue] | None  # the two that are most surely apart
    compared: int
    unmeasured: list[str]  # the groups that lack a value or a finite interval

    @property
    def is_of_two(self) -> bool:
        return self.compared == 2


@dataclass(frozen=True)
class Grouped:
    """What one model's slices do not already say about one requirement."""

    pool: Pool | None = None
    pooled: GroupValue | None = None
    comparison: Comparison | None = None  # of the pool, for `max_drop`
    correlations: Correlations = field(default_factory=dict)  # the negative ones, which clusters can cause
    # For a gate on a class within a group: each class's value there, and its change from the baseline.
    classes: dict[str, tuple[Estimate, Comparison]] = field(default_factory=dict)


def gap_between(
    groups: list[GroupValue], is_ratio: bool, confidence: float, correlations: Correlations | None = None
) -> tuple[Estimate, GroupGap]:
    """Estimate the lowest group over the highest, or else the highest minus the lowest."""
    unmeasured = [group.value for group in groups if not _is_bounded(group.estimate)]
    known = sorted((g for g in groups if g.value not in unmeasured), key=lambda g: g.estimate.point)
    gap = GroupGap(extremes=None, surest=None, compared=len(known), unmeasured=unmeasured)
    if len(known) < 2:
        return Estimate.missing("fewer than two groups have a value with an interval"), gap
    lowest, highest = known[0].estimate.point, known[-1].estimate.point
    if is_ratio and highest == 0:
        return Estimate.missing("it is 0 in every group"), gap
    values, lows, highs = np.array([(g.estimate.value, g.estimate.low, g.estimate.high) for g in known]).T
    correlation = np.array(
        [[(correlations or {}).get((a.value, b.value), 0.0) for b in known] for a in known]
    )
    extremes = Extremes(values, lows, highs, correlation, confidence)
    limits, (lower, higher) = extremes.ratio() if is_ratio else extremes.gap()
    value, bases = lowest / highest if is_ratio else highest - lowest, [g.estimate.detail for g in known]
    basis = Basis(
        size=min(own.size for own in bases if own), apparent=any(own.apparent for own in bases if own)
    )
    pairs = {"extremes": (known[0], known[-1]), "surest": (known[lower], known[higher])}
    return Estimate.of(value, spanning(limits, (value, value)), "mover", basis), gap.model_copy(update=pairs)


def _is_bounded(estimate: Estimate) -> bool:
    return estimate.limits is not None and all(map(math.isfinite, (estimate.point, *estimate.limits)))
