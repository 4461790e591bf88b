"""Refusing to pair DataFrames by indexes that may not name the same cases.

A frame that is made from an array, or reset, is numbered 0, 1, 2 and so on. Those numbers are positions, and
only by accident the labels that another frame kept through a split or a shuffle.
"""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
import scipy

from reportgen.errors import Location, ReportgenError
from reportgen.stats.arrays import Ints

SHOWN_LABELS = 3
MOST_COLUMNS, MOST_ROWS = 20, 20_000  # that are compared
BINS = 4
BY_CHANCE = 0.001
FAR_BETTER = 10  # times the G statistic

NamedFrame = tuple[str, pd.DataFrame]


def check_indexes(models: Sequence[NamedFrame], truth: NamedFrame | None) -> None:
    """Check each model's frame against the truth's, or else against the first model's."""
    reference_name, reference = truth or models[0]
    for name, frame in models:
        if frame.empty or reference.empty or frame.index.equals(reference.index):
            continue
        if _keeps_labels(frame.index, reference.index, is_truth=truth is not None):
            if _is_fresh(reference.index) and _agree_by_position(frame, reference):
                what = f"the rows of {name} agree far better with {reference_name} in their order than by "
                what += "their index, which was probably reset in one of them"
                raise ReportgenError(what, Location(name), _fix(frame.index, reference.index))
            continue
        if truth is None and _agree_in_a_column(frame, reference):
            continue
        what = (
            f"the indexes of {name} ({_start(frame.index)}) and {reference_name} "
            f"({_start(reference.index)}) differ, and may not name the same cases"
        )
        raise ReportgenError(what, Location(name), _fix(frame.index, reference.index))


def check_positions(y_true: Any, output: Any, name: str) -> None:
    """Arrays are paired by position, which is wrong if one Series was sorted and the other was not."""
    if not all(isinstance(each, pd.Series | pd.DataFrame) for each in (y_true, output)):
        return
    if output.index.equals(y_true.index) or not (output.index.is_unique and y_true.index.is_unique):
        return
    places = output.index.to_flat_index().get_indexer(y_true.index.to_flat_index())
    if (places < 0).any():
        return
    pairs = list(product(_binned(pd.DataFrame(output)), _binned(pd.DataFrame(y_true))))
    by_index, by_position = (
        max((g for g, p in tests if p < BY_CHANCE / len(pairs)), default=0)
        for tests in (
            [_association(own[places], theirs) for own, theirs in pairs],
            [_association(own, theirs) for own, theirs in pairs],
        )
    )
    if by_index > FAR_BETTER * by_position:
        what = f"{name} has the index of y_true in another order, and fits it far better by that index"
        fix = f"arrays are paired by position, so pass `{name}.loc[y_true.index]`"
        raise ReportgenError(what, fix=f"{fix}\nif the order is right as it is, pass `{name}.to_numpy()`")


def _keeps_labels(own: "pd.Index[Any]", reference: "pd.Index[Any]", is_truth: bool) -> bool:
    """Say whether the indexes differ as they do when rows are sorted or left out and keep their labels."""
    own_is_fresh, reference_is_fresh = _is_fresh(own), _is_fresh(reference)
    own_is_within, reference_is_within = _among(own, reference).all(), _among(reference, own).all()
    if own_is_within and reference_is_within:
        # Predictions are made from arrays, so theirs is the index that is likely to be new.
        return not own_is_fresh and (is_truth or not reference_is_fresh)
    if own_is_within or reference_is_within:
        part, part_is_fresh = (own, own_is_fresh) if own_is_within else (reference, reference_is_fresh)
        return not part_is_fresh and (part.is_unique or len(own) != len(reference))
    both_sorted = own.is_monotonic_increasing and reference.is_monotonic_increasing
    return both_sorted and not (own_is_fresh or reference_is_fresh) and bool(_among(own, reference).any())


def _is_fresh(index: "pd.Index[Any]") -> bool:
    return index.name is None and index.equals(pd.RangeIndex(len(index)))


def _among(own: "pd.Index[Any]", other: "pd.Index[Any]") -> Any:
    own, other = own.to_flat_index(), other.to_flat_index()
    # The reader compares ids as text.
    return own.isin(other) if own.dtype == other.dtype else own.map(str).isin(other.map(str))


def _agree_in_a_column(one: pd.DataFrame, other: pd.DataFrame) -> bool:
    """Each model's frame may hold the true labels, which then show whether the indexes pair the rows."""
    if not all(axis.is_unique for axis in (*one.axes, *other.axes)):
        return False
    rows = one.index.intersection(other.index)
    for column in one.columns.intersection(other.columns):
        own, theirs = (frame.loc[rows, column].astype(str) for frame in (one, other))
        if own.nunique() > 1 and own.equals(theirs):
            return True
    return False


def _agree_by_position(frame: pd.DataFrame, truth: pd.DataFrame) -> bool:
    """Labels that were shuffled and then numbered afresh can be told only by their values."""
    labels = pd.to_numeric(frame.index.to_flat_index().to_numpy(), errors="coerce")
    if not np.array_equal(np.sort(labels), np.arange(len(truth))):
        return False
    rows = np.arange(0, len(truth), len(truth) // MOST_ROWS + 1)
    pairs = list(product((own[rows] for own in _binned(frame)), _binned(truth)))
    shown = BY_CHANCE / max(len(pairs), 1)
    by_index = [_association(own, theirs[labels[rows].astype(np.int64)]) for own, theirs in pairs]
    to_beat = FAR_BETTER * max((g for g, p in by_index if p < shown), default=0)
    may_be_ranked = to_beat or any(_is_sorted(own) for own, _ in pairs)
    for own, theirs in pairs:
        g, p = _association(own, theirs[rows])
        # Labels that are sorted by class agree with any predictions that are sorted by score.
        if p < shown and g > to_beat and not (may_be_ranked and _is_sorted(theirs)):
            return True
    return False


def _is_sorted(codes: Ints) -> bool:
    return bool(0 < np.count_nonzero(np.diff(codes)) < BINS)


def _binned(frame: pd.DataFrame) -> list[Ints]:
    """Cut each column into a few ranges, whatever its type."""
    binned = []
    for _, column in frame.iloc[:, :MOST_COLUMNS].items():
        codes = pd.factorize(column if column.dtype.kind in "biuf" else column.astype(str), sort=True)[0]
        codes = np.unique(codes, return_inverse=True)[1]
        binned.append(codes * BINS // max(codes.max() + 1, BINS))
    return binned


def _association(one: Ints, other: Ints) -> tuple[float, float]:
    """Give the G statistic for the independence of two columns, and its p-value."""
    table = np.bincount(one * BINS + other, minlength=BINS**2).reshape(BINS, BINS)
    table = table[table.any(1)][:, table.any(0)]
    g = 2 * scipy.special.rel_entr(table, np.outer(table.sum(1), table.sum(0)) / len(one)).sum()
    freedom = max((table.shape[0] - 1) * (table.shape[1] - 1), 1)
    return float(g), float(scipy.special.chdtrc(freedom, max(g, 0)))


def _start(index: "pd.Index[Any]") -> str:
    labels = [str(label)[:30] for label in index[:SHOWN_LABELS]]
    return ", ".join(labels + ["…"] * (len(index) > SHOWN_LABELS))


def _fix(own: "pd.Index[Any]", reference: "pd.Index[Any]") -> str:
    if len(own) == len(reference):
        fixes = ['if the rows are in the same order, pair them with `match: position` (`match="position"`)']
    else:
        fixes = [
            f"they have {len(own):,} and {len(reference):,} rows; give each the index of the cases that it "
            "holds, as in `pd.DataFrame(..., index=X_test.index)`",
            'or give them the same cases in the same order, and add `match: position` (`match="position"`)',
        ]
    if _among(own, reference).any():
        fixes.append('only if equal labels do name the same case, pair by them with `match="id"`')
    return "\n".join(fixes)
