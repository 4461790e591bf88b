"""Bins for scores that are the same whatever the data, so that histograms of any nights can be compared.

A history stores the bins' numbers, so the edges must never change.
"""

import numpy as np

from reportgen.stats.arrays import Floats, Ints

# Even in log-odds below 1, since risks crowd at the ends; above it, each edge is 9% more than the last.
_POSITIVE = np.concatenate([1 / (1 + np.exp(-np.arange(-32, 33) / 4)), 2 ** (np.arange(1, 257) / 8)])
_EDGES = np.concatenate([-_POSITIVE[::-1], [0], _POSITIVE])


def score_histogram(scores: Floats, counts: Ints) -> dict[int, int]:
    """Count the cases in each bin that has any. Bin 0 starts at 0, and higher bins hold higher scores."""
    totals = np.bincount(np.searchsorted(_EDGES, scores, "right"), counts)
    return {int(index) - len(_POSITIVE) - 1: int(totals[index]) for index in np.flatnonzero(totals)}


def in_runs(histogram: dict[int, int]) -> dict[int, list[int]]:
    """Shorten a histogram to the counts of each run of neighbouring bins, by the run's first bin."""
    runs: dict[int, list[int]] = {}
    for number in sorted(histogram):
        if number - 1 not in histogram:
            run = runs[number] = []
        run.append(histogram[number])
    return runs


def bin_limits(number: int) -> tuple[float, float]:
    """Give a bin's lowest score, and that of the next bin."""
    edges, index = [-np.inf, *_EDGES, np.inf], number + len(_POSITIVE) + 1
    return float(edges[index]), float(edges[index + 1])
