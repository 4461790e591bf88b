"""Rows gathered by a code."""

import numpy as np

from reportgen.stats.arrays import Ints


def rows_by_code(codes: Ints, size: int = 0) -> list[Ints]:
    """The rising row numbers under each code from 0, found with one sort however many codes there are."""
    ends = np.bincount(codes, minlength=size).cumsum()
    narrow = codes.astype(np.min_scalar_type(len(ends)))  # up to 16 bits, NumPy sorts in linear time
    return np.split(np.argsort(narrow, kind="stable"), ends[:-1])
