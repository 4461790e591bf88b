"""Refusing to pair DataFrames by indexes that may not name the same cases.

A frame that is made from an array, or reset, is numbered 0, 1, 2 and so on. Those numbers are positions, and
only by accident the labels that another frame kept through a split or a shuffle.
"""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from reportgen.errors import Location, ReportgenError

SHOWN_LABELS = 3

NamedFrame = tuple[str, pd.DataFrame]


def check_indexes(models: Sequence[NamedFrame], truth: NamedFrame | None) -> None:
    """Check each model's frame against the truth's, or else against the first model's."""
    reference_name, reference = truth or models[0]
    for name, frame in models:
        if frame.empty or reference.empty or frame.index.equals(reference.index):
            continue
        if _keeps_labels(frame.index, reference.index, is_truth=truth is not None):
            continue
        if truth is None and _agree_in_a_column(frame, reference):
            continue
        what = (
            f"the indexes of {name} ({_start(frame.index)}) and {reference_name} "
            f"({_start(reference.index)}) differ, and may not name the same cases"
        )
        raise ReportgenError(what, Location(name), _fix(frame.index, reference.index))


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
