"""Rows gathered by a code."""

from collections.abc import Sequence

import numpy as np

from reportgen.stats.arrays import Ints
from reportgen.stats.binning import ranks


def rows_by_code(codes: Ints, size: int = 0) -> list[Ints]:
    """The rising row numbers under each code from 0, found with one sort however many codes there are."""
    ends = np.bincount(codes, minlength=size).cumsum()
    narrow = codes.astype(np.min_scalar_type(len(ends)))  # up to 16 bits, NumPy sorts in linear time
    return np.split(np.argsort(narrow, kind="stable"), ends[:-1])


def combined(columns: Sequence[Ints]) -> Ints:
    """Number the distinct rows in their lexical order. No code may be under -1."""
    kind = np.zeros(len(columns[0]), dtype=np.int64)
    for column in columns:
        if (int(kind.max()) + 1) * (int(column.max()) + 2) >= 2**62:
            kind = ranks(kind)
        kind = kind * (int(column.max()) + 2) + column + 1
    return ranks(kind)
