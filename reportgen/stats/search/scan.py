"""The candidate groups of one or two columns, each tested from tables of sums."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from reportgen.stats.arrays import Bools, Floats, Ints, totals

Codes = NDArray[np.uint16]
ENDS = (0.025, 0.05, 0.1, 0.25, 0.5)
ENDS_IN_PAIRS = (0.1, 0.25, 0.5)
SHARE_OF_PAIRS = 0.4  # of the chance of a false finding
MOST_PAIRS_CONFIRMED = 5
# A group with a further condition, or with a second bound, must fit better by this much log-likelihood.
PRICE_OF_A_CONDITION = 3.0
PRICE_OF_A_BOUND = 5.0


@dataclass(frozen=True)
class Axis:
    """A column as codes. The code `size` stands for a missing value."""

    codes: Codes
    size: int
    is_ordered: bool = False
    is_named: bool = True  # each code is a value, and so a candidate of its own


class Span(NamedTuple):
    """The codes of one axis from `start` up to, but not including, `stop`."""

    axis: int
    start: int
    stop: int


Group = tuple[Span, ...]


class Tally(NamedTuple):
    """A sum to take in every candidate. Without amounts, it counts the rows."""

    rows: Ints
    amounts: Floats | None = None


class Test(Protocol):
    @property
    def tallies(self) -> Sequence[Tally]:
        """The sums that `screen` needs. The first counts the cases."""

    def screen(self, sums: Floats, whole: Floats) -> Floats:
        """Return each candidate's log p-value: 0 if its gap is slight, and NaN if its cases are too few."""

    def confirm(self, group: Group, axes: Sequence[Axis]) -> float:
        """Return one group's log p-value from its rows, allowing for the design."""


class Lead(NamedTuple):
    """A group that passed the screen."""

    price: float  # the log p-value of `sharp`, plus what its complexity costs; the lowest is the best
    tested: Group
    sharp: Group  # with each cut moved to where it fits best
    level: float  # the log p-value that it must reach


def members(group: Group, axes: Sequence[Axis]) -> Bools:
    inside = [(axes[axis].codes >= start) & (axes[axis].codes < stop) for axis, start, stop in group]
    return np.asarray(np.logical_and.reduce(inside))


def plainest(group: Group, axes: Sequence[Axis]) -> Group:
    """Drop one of two conditions if it leaves out no case that the other lets in."""
    singles = [(span,) for span in group] if group[1:] else []
    return next((own for own in singles if np.array_equal(members(own, axes), members(group, axes))), group)


def bands(sizes: Floats, parts: int) -> Ints:
    """Return the band of each bin, such that the bands hold about equal numbers of cases."""
    middles = (sizes.cumsum() - sizes / 2) / (sizes.sum() or 1)
    return np.asarray(np.minimum(middles * parts, parts - 1), dtype=np.int64)


def leads(axes: Sequence[Axis], test: Test, alpha: float) -> list[Lead]:
    """List the groups that pass the screen, the best description first, one at most for each table.

    By Bonferroni's rule, `alpha` is shared equally among the tables, and within each among its candidates.
    """
    scan = _Scan(axes, test)
    pairs = list(combinations(range(len(axes)), 2))
    for_pairs = alpha * SHARE_OF_PAIRS if pairs else 0.0
    singles = [scan.best((index,), (alpha - for_pairs) / len(axes)) for index in range(len(axes))]
    paired = sorted(filter(None, (scan.best(pair, for_pairs / len(pairs)) for pair in pairs)))
    return sorted([*filter(None, singles), *paired[:MOST_PAIRS_CONFIRMED]])


def confirmed(found: Iterable[Lead], axes: Sequence[Axis], test: Test) -> Iterator[Group]:
    """Yield the groups of those leads that hold once the design is allowed for."""
    for lead in found:
        if test.confirm(lead.tested, axes) <= lead.level:
            holds = lead.sharp == lead.tested or test.confirm(lead.sharp, axes) <= lead.level
            yield plainest(lead.sharp if holds else lead.tested, axes)


class _Scan:
    def __init__(self, axes: Sequence[Axis], test: Test) -> None:
        self.axes, self.test = axes, test
        self.codes = [[axis.codes[tally.rows] for axis in axes] for tally in test.tallies]
        self.margins = [self._cumulated((index,)) for index in range(len(axes))]
        self.whole = self.margins[0][:, -1]
        sizes = [np.diff(margin[0])[:-1] for margin in self.margins]
        self.alone, self.in_pairs = (
            [_spans(axis, own, is_alone) for axis, own in zip(axes, sizes, strict=True)]
            for is_alone in (True, False)
        )

    def best(self, indexes: tuple[int, ...], alpha: float) -> Lead | None:
        """Find the weakest candidate of one table, if it passes the screen."""
        is_pair = len(indexes) > 1
        table = self._cumulated(indexes) if is_pair else self.margins[indexes[0]]
        spans = [(self.in_pairs if is_pair else self.alone)[index] for index in indexes]
        log_p = self._screened(table, spans)
        if not (log_p < 0).any():
            return None
        level = math.log(alpha / np.count_nonzero(~np.isnan(log_p)))
        if np.nanmin(log_p) > level:
            return None
        places = np.unravel_index(np.nanargmin(log_p), log_p.shape)
        tested = [own[[place]] for own, place in zip(spans, places, strict=True)]
        sharp = list(tested)
        for position, index in enumerate(indexes):
            sharp[position] = self._sharpened(table, sharp, position, self.axes[index])
        price = self._screened(table, sharp).item() - level + PRICE_OF_A_CONDITION * is_pair
        bounded = (own for own in _group(indexes, sharp) if own.stop - own.start <= self.axes[own.axis].size)
        return Lead(price, _group(indexes, tested), tuple(bounded) or _group(indexes, tested), level)

    def _cumulated(self, indexes: tuple[int, ...]) -> Floats:
        """Return the sums below each code, for each tally, so that a span's sum is a difference."""
        shape = [self.axes[index].size + 1 for index in indexes]
        tables = []
        for codes, tally in zip(self.codes, self.test.tallies, strict=True):
            keys = codes[indexes[0]].astype(np.min_scalar_type(math.prod(shape)), copy=False)
            for index, size in zip(indexes[1:], shape[1:], strict=True):
                keys = keys * size + codes[index]
            tables.append(totals(keys, tally.amounts, math.prod(shape)).reshape(shape))
        table = np.zeros([len(tables), *(size + 1 for size in shape)])
        table[(slice(None), *[slice(1, None)] * len(shape))] = tables
        for dimension in range(1, table.ndim):
            table = table.cumsum(dimension)
        return table

    def _screened(self, table: Floats, spans: list[Ints]) -> Floats:
        for dimension, own in enumerate(spans, 1):
            table = table.take(own[:, 1], dimension) - table.take(own[:, 0], dimension)
        return self.test.screen(table.reshape(len(table), -1), self.whole).reshape(table.shape[1:])

    def _sharpened(self, table: Floats, spans: list[Ints], position: int, axis: Axis) -> Ints:
        """Move one span's bounds to the bins that fit best. With no bound left, it is no condition at all."""
        ((start, stop),) = spans[position]
        if not axis.is_ordered or axis.size in (start, 1):
            return spans[position]
        every = np.column_stack(np.triu_indices(axis.size + 1, 1))
        every = every[(every[:, 0] < stop) & (every[:, 1] > start)]
        every[every[:, 1] - every[:, 0] == axis.size, 1] += 1  # so it takes in the missing values too
        log_p = self._screened(table, [*spans[:position], every, *spans[position + 1 :]]).ravel()
        is_value = axis.is_named & (every[:, 1] == every[:, 0] + 1)
        prices = log_p + PRICE_OF_A_BOUND * ((every[:, 0] > 0) & (every[:, 1] < axis.size) & ~is_value)
        return np.asarray(every[[np.argmin(np.where(log_p < 0, prices, np.inf))]])


def _group(indexes: tuple[int, ...], spans: list[Ints]) -> Group:
    return tuple(Span(index, *own[0].tolist()) for index, own in zip(indexes, spans, strict=True))


def _spans(axis: Axis, sizes: Floats, is_alone: bool) -> Ints:
    """List an axis's candidates as rows of start and stop, given the cases in each of its bins."""
    spans = {(axis.size, axis.size + 1)}
    if axis.is_named:
        spans |= {(code, code + 1) for code in range(axis.size)}
    if axis.is_ordered and axis.size > 1:
        below = sizes.cumsum()[:-1] / (sizes.sum() or 1)
        for share in ENDS if is_alone else ENDS_IN_PAIRS:
            low, high = (int(np.abs(below - at).argmin()) + 1 for at in (share, 1 - share))
            spans |= {(0, low), (high, axis.size)}
        if is_alone:
            edges = (np.flatnonzero(np.diff(bands(sizes, 10))) + 1).tolist()
            spans |= set(pairwise(edges))
    return np.array(sorted(spans))
