"""Rows gathered by a code."""

from collections.abc import Sequence

import numpy as np

from reportgen.stats.arrays import Ints, Numbers
from reportgen.stats.binning import ranks

SPLITMIX = ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1))


def rows_by_code(codes: Ints, size: int = 0) -> list[Ints]:
    """List the rising row numbers under each code from 0, with one sort however many codes there are."""
    ends = np.bincount(codes, minlength=size).cumsum()
    narrow = codes.astype(np.min_scalar_type(len(ends)))  # up to 16 bits, NumPy sorts in linear time
    return np.split(np.argsort(narrow, kind="stable"), ends[:-1])


def rows_by_label(labels: Sequence[str], codes: Ints) -> dict[str, Ints]:
    return dict(zip(labels, rows_by_code(codes, len(labels)), strict=True))


def combined(columns: Sequence[Ints]) -> Ints:
    """Number the distinct rows in their lexical order. No code may be under -1."""
    kind = np.zeros(len(columns[0]), dtype=np.int64)
    for column in columns:
        if (int(kind.max()) + 1) * (int(column.max()) + 2) >= 2**62:
            kind = ranks(kind)
        kind = kind * (int(column.max()) + 2) + column + 1
    return ranks(kind)


def row_kinds(matrices: Sequence[Numbers]) -> tuple[Ints, Ints]:
    """Number the distinct rows of some matrices by their values alone, and give a row of each kind.

    Rows are told apart by a 64-bit hash, since sorting wide rows takes several copies of them.
    """
    hashes = np.zeros(len(matrices[0]), dtype=np.uint64)
    for matrix in matrices:
        for column in (np.packbits(matrix, axis=1) if matrix.dtype == np.bool_ else matrix).T:
            hashes ^= (column + 0.0).view(np.uint64)
            for shift, factor in SPLITMIX:
                hashes = (hashes ^ (hashes >> np.uint64(shift))) * np.uint64(factor)
    _, examples, kinds = np.unique(hashes, return_index=True, return_inverse=True)
    return kinds, examples
