"""Finding rows that are copies of others.

Equal rows prove nothing by themselves: a model on coarse features gives different cases one score, and
columns depend on each other. So the repeats must exceed what the columns' variety explains, and must also do
one of two things that independent cases cannot: come in one multiplicity, or always agree on the truth where
similar rows do not. Agreeing more often is not enough, since cases that tie are more alike than neighbours.
A design may also give one multiplicity, as two items to each cell do, but its rows then differ in truth.
Copies of one class alone have a test of their own, which needs no model of the rounding.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy

from reportgen.cases import Cases, Covariate
from reportgen.measure.review.oversampling import oversampled
from reportgen.results.repeats import CopiedRows
from reportgen.stats.arrays import Bools, Floats, Ints, totals
from reportgen.stats.groups import combined, rows_by_code

UNLIKELY = 0.2  # copies that a row would have by chance
UNLIKELY_WITHOUT_MEASUREMENTS = 0.02  # categories are often nested, which makes them seem more varied
EXCESS = 5  # times the repeats that chance explains
FEWEST_REPEATED = 8
MANY_ROWS = 100_000
LEAST_SHARE = 0.02  # of some class's rows
NEIGHBOURS = 5  # on each side, by which the density of scores is judged
NEW_VALUE = 0.05  # of a row: what a measurement that no other row shares is taken to be shared with
LEAST_POWER = 1_075  # of two, in a float
STEPS_OF_A_GRID = 10
MOST_COPIES = 1_000
PEAK = 2  # between square roots of counts, which is four standard errors
FALSE_ALARMS = 0.001
MOST_TELLING_COPIES = 8
MOST_MIXED = 0.04  # of the disagreements that different cases would show; rounding causes a few among copies
MOST_RELABELLED = 0.2  # likewise, of rows in one multiplicity: a second export may have mended some labels
FEW_MIXED = 3
LONG_TAIL = 10  # times the usual number of copies
WINDOW = 11  # rows that count as similar


@dataclass(frozen=True)
class Copies:
    facts: CopiedRows
    kind: Ints  # equal rows have the same
    count: Ints  # of each row, with the copies taken away; it may be 0


def _codes(values: Floats | Ints) -> Ints:
    return np.unique(values, return_inverse=True)[1]


@dataclass(frozen=True)
class Table:
    """The columns in which rows are compared."""

    cases: Cases
    others: Sequence[Covariate]
    has_counts: bool
    has_subjects: bool  # a column names them, which explains a multiplicity as well as copies do

    @property
    def has_measurement(self) -> bool:
        return any(own.has_fractions for own in self.others)

    @cached_property
    def answers(self) -> list[Ints]:
        return [own.predicted for own in self.cases.models.values() if own.predicted is not None]

    @cached_property
    def scores(self) -> list[Floats]:
        found = (own.scores for own in self.cases.models.values() if own.scores is not None)
        return [np.nan_to_num(own if own.ndim == 1 else own.max(1)) for own in found]

    @cached_property
    def score_codes(self) -> list[Ints]:
        return [_codes(own) for own in self.scores]

    @cached_property
    def columns(self) -> list[tuple[Ints, bool]]:
        """Each other column, and whether it is a measurement. A row's number would hide its copies."""
        cases = self.cases
        groupings = [*cases.slices.values(), *filter(None, [cases.fold])]
        amounts = [
            own
            for own in (cases.weight, cases.price, cases.count if self.has_counts else None)
            if own is not None
        ]
        return [
            *((own.codes, False) for own in groupings),
            *((_codes(own), False) for own in amounts),
            *(
                (own.exact, own.has_fractions)
                for own in self.others
                if own.has_fractions or own.exact.max() + 1 < len(own.exact)
            ),
        ]

    @cached_property
    def inputs(self) -> list[Ints]:
        return [*self.score_codes, *(codes for codes, _ in self.columns)]


def copied_rows(
    cases: Cases, others: Sequence[Covariate], has_counts: bool, has_subjects: bool = False
) -> Copies | None:
    """Find the rows that are copies. With no `others`, equal rows must be merged already."""
    table = Table(cases, others, has_counts, has_subjects)
    is_measured = bool(table.scores) or table.has_measurement
    if not others and (not is_measured or has_counts or cases.count.max() == 1):
        return None
    kind = combined([cases.truth, *table.answers, *table.inputs]) if others else np.arange(len(cases.truth))
    copies = totals(kind, None if has_counts else cases.count).astype(np.int64)
    if np.count_nonzero(copies > 1) < FEWEST_REPEATED:
        return None
    if not others and len(copies) > MANY_ROWS and _are_crowded(table.scores, copies):
        return None
    example = np.empty(len(copies), dtype=np.int64)
    example[kind] = np.arange(len(kind))
    chance, truth = _copies_by_chance(table, example), cases.truth[example]
    unlikely = chance < (UNLIKELY if is_measured else UNLIKELY_WITHOUT_MEASUREMENTS)
    if most := _rows_of_one_case(table, example, copies, chance, unlikely):
        # Where different cases could be equal, they are taken to be copied as often as the rest.
        each = np.where(unlikely, most, min(most, copies[unlikely].mean()))
    elif table.scores and len(classes := oversampled(table.scores[0][example], truth, copies)):
        usual = totals(truth, copies) / np.maximum(totals(truth, None), 1)
        each = np.where(np.isin(truth, classes), np.where(unlikely, math.inf, usual[truth]), 1)
    else:
        return None
    kept = np.maximum(np.rint(copies / each), 1).astype(np.int64)
    count = np.zeros_like(cases.count)
    count[example] = kept * (cases.count[example] if has_counts else 1)
    facts = CopiedRows(rows=int(copies.sum()), distinct=int(kept.sum()), is_whole=bool(others))
    return Copies(facts, kind, count)


def _rows_of_one_case(
    table: Table, example: Ints, copies: Ints, chance: Floats, unlikely: Bools
) -> float | None:
    """Give the most rows that one case has: infinity if all equal rows are copies, and None if none are."""
    repeated, truth = unlikely & (copies > 1), table.cases.truth[example]
    if repeated.sum() < max(FEWEST_REPEATED, EXCESS * chance[unlikely].sum() / 2):
        return None
    if not (totals(truth, repeated * (copies - 1)) > LEAST_SHARE * totals(truth, copies)).any():
        return None
    # A model's commonest leaves hold very many cases. Only a measurement that they share makes them copies.
    are_leaves = copies.max() > LONG_TAIL * np.median(copies[repeated]) and not table.has_measurement
    if not are_leaves and _agree_on_truth(table, example, copies, unlikely):
        return math.inf
    peaks = _multiplicities(copies, unlikely)
    return next((k for k in peaks if not _differ_in_truth(table, example, copies, unlikely, k)), None)


def _are_crowded(scores: list[Floats], copies: Ints) -> bool:
    """Tell quickly whether scores lie one step of rounding apart more often than rows repeat."""
    gaps = np.diff(np.sort(scores[0], kind="stable")) if scores else np.zeros(0)
    gaps = gaps[gaps > 0]
    return bool(np.count_nonzero(gaps < 1.5 * gaps.min(initial=1)) > np.count_nonzero(copies > 1))


def _copies_by_chance(table: Table, example: Ints) -> Floats:
    """Count the rows that would equal each, were the columns independent given the truth and the answer."""
    cell = combined([own[example] for own in (table.cases.truth, *table.answers)])
    size = totals(cell, None)[cell]
    chance = size.copy()
    for codes, is_measurement in table.columns:
        same = combined([cell, codes[example]])
        sharing = totals(same, None)[same]
        chance *= (sharing - 1 + NEW_VALUE if is_measurement else sharing) / size
    for scores in table.scores:
        chance *= _ties_by_chance(scores[example], cell) / size
    return chance


def _ties_by_chance(scores: Floats, cell: Ints) -> Floats:
    """Count the rows of its cell that each score would tie with, given their density and its rounding."""
    steps, ties = _rounding(scores), np.ones(len(scores))
    for rows in rows_by_code(cell):
        rows = rows[np.argsort(scores[rows], kind="stable")]
        own, step, place = scores[rows], steps[rows], np.arange(len(rows))
        low, high = np.maximum(place - NEIGHBOURS, 0), np.minimum(place + NEIGHBOURS, len(rows) - 1)
        level = np.cumsum(np.append(False, own[1:] > own[:-1]))
        nearby = (high - low) * step / (own[high] - own[low] + step)
        ties[rows] = np.maximum(nearby, np.bincount(level)[level] - 1)
    return ties


def _rounding(scores: Floats) -> Floats:
    """Give the step to which each score is rounded. Significant digits make it grow with the score."""
    ordered = np.sort(scores, kind="stable")
    gaps = np.diff(ordered)
    gaps, powers = gaps[gaps > 0], np.frexp(ordered[:-1][gaps > 0])[1] + LEAST_POWER
    least = np.full(2 * LEAST_POWER, math.inf)
    np.minimum.at(least, powers, gaps)
    is_grid = totals(powers, gaps < 1.5 * least[powers], len(least)) >= STEPS_OF_A_GRID
    steps = np.where(is_grid, least, gaps.min(initial=1))
    return np.asarray(steps[np.frexp(scores)[1] + LEAST_POWER])


def _multiplicities(copies: Ints, unlikely: Bools) -> list[int]:
    """List the numbers of copies that stand out, from the least.

    However cases are drawn, if it is independently, k! times the rows that occur k times is log-convex.
    """
    copies = np.minimum(copies, MOST_COPIES)
    rows, unexplained = (totals(copies, own, MOST_COPIES + 1) for own in (None, unlikely))
    k = np.arange(2, MOST_COPIES - 1)
    most = np.sqrt((k + 1) / k * (rows[k - 1] + 2) * (rows[k + 1] + 2))
    is_peak = (np.sqrt(rows[k]) - np.sqrt(most) > PEAK) & (rows[k] > 3 * most)
    return [int(own) for own in k[is_peak & (unexplained[k] > most)]]


def _differ_in_truth(table: Table, example: Ints, copies: Ints, unlikely: Bools, rows: int) -> bool:
    """Tell whether sets of so many rows, alike in all else, differ in truth too often to be copies."""
    truth, answers, inputs = _parts(table, example)
    if not inputs:
        return False
    group = combined([*answers, *inputs])
    counted = (totals(group, copies) == rows) & (totals(group, unlikely) > 0)
    own = np.empty(len(counted), dtype=np.int64)
    own[group] = truth
    mixed = np.count_nonzero(counted & (totals(group, None) > 1))
    among_neighbours = np.count_nonzero(counted[1:] & (own[1:] != own[:-1]))
    return bool(
        mixed > FEW_MIXED + (MOST_MIXED if table.has_subjects else MOST_RELABELLED) * among_neighbours
    )


def _parts(table: Table, example: Ints) -> tuple[Ints, list[Ints], list[Ints]]:
    """Give each different row's truth, its answers, and the inputs that leave its truth open."""
    truth, answers = table.cases.truth[example], [own[example] for own in table.answers]
    return truth, answers, [own[example] for own in table.inputs if not _fixes_truth(own[example], truth)]


def _agree_on_truth(table: Table, example: Ints, copies: Ints, unlikely: Bools) -> bool:
    """Independent cases that are alike in all else differ in truth about as often as neighbouring rows do."""
    truth, answers, inputs = _parts(table, example)
    if not inputs:
        return False
    # Rows are near in their scores, or in sharing the coarser columns.
    for ordered in (inputs, sorted(inputs, key=np.max)):
        group = combined([*answers, *ordered])
        size, is_mixed = totals(group, copies), totals(group, None) > 1
        own = np.empty(len(size), dtype=np.int64)
        own[group] = truth
        counted = totals(group, ~unlikely) == 0
        # Where a share p of cases has another truth, a row differs from both its neighbours with chance
        # p(1 - p). A sharp boundary between the classes adds nothing to that.
        stands_out = np.pad((own[1:-1] != own[:-2]) & (own[1:-1] != own[2:]), 1).astype(np.float64)
        nearby = np.convolve(stands_out, np.full(WINDOW, 1 / WINDOW))[WINDOW // 2 :][: len(size)]
        expected = nearby * np.minimum(size, MOST_TELLING_COPIES) * (size > 1)
        if np.count_nonzero(is_mixed) > MOST_MIXED * expected.sum():
            return False
        if scipy.special.pdtr(np.count_nonzero(counted & is_mixed), expected[counted].sum()) > FALSE_ALARMS:
            return False
    return True


def _fixes_truth(codes: Ints, truth: Ints) -> bool:
    """Tell whether a column is like a subtype, each of whose few values belongs to one class."""
    values = combined([codes]).max() + 1
    return bool(WINDOW * values <= len(codes) and combined([codes, truth]).max() + 1 == values)
