"""Rows gathered by a code."""

import numpy as np

from reportgen.stats.arrays import Ints


def rows_by_code(codes: Ints, size: int = 0) -> list[Ints]:
    """The rising row numbers under each code from 0, found with one sort however many codes there are."""
    ends = np.bincount(codes, minlength=size).cumsum()
    return np.split(np.argsort(codes, kind="stable"), ends[:-1])
