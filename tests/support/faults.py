"""A simulated feed whose scores break for some nights, in one group or in all, while labels come late."""

import numpy as np

from reportgen.results.tallies import GroupCells, Outputs
from reportgen.stats.score_bins import in_runs, score_histogram
from tests.support.logs import tally

BREAKS, MENDED, LAG = 24, 34, 3


def _night(number, random, cases, is_broken, is_whole, push):
    site, truth = (random.random(cases) < 0.3).astype(int), (random.random(cases) < 0.4).astype(int)
    odds = 2 * truth - 1 + random.normal(0, 1.2, cases) + push * is_broken * (is_whole | site)
    scores = 1 / (1 + np.exp(-odds))
    flags, parts = (scores > 0.5).astype(int), {"A": site == 0, "B": site == 1}

    def cells(kept):
        return [
            (t, f, n)
            for t in (0, 1)
            for f in (0, 1)
            if (n := int((kept & (truth == t) & (flags == f)).sum()))
        ]

    def answers(kept):
        return dict(enumerate(np.bincount(flags[kept], minlength=2).tolist()))

    def bins(kept):
        return score_histogram(scores[kept], np.ones(kept.sum(), int))

    every = site >= 0
    outputs = Outputs(
        answers=answers(every),
        scores=bins(every),
        groups={"site": {name: answers(own) for name, own in parts.items()}},
        group_scores={"site": {name: in_runs(bins(own)) for name, own in parts.items()}},
    )
    groups = [GroupCells(column="site", value=name, cells=cells(own)) for name, own in parts.items()]
    return (
        tally(number, cells(every), groups=groups, decided_by="labels", outputs=outputs),
        tally(number, [], pending=cases, outputs=outputs),
    )


def histories(seed, *, is_whole, push, cases=250, broken=range(BREAKS, MENDED), nights=range(31, 42)):
    """Give the history as each of these nights' runs sees it."""
    random = np.random.default_rng(seed)
    feed = [_night(n, random, cases, n in broken, is_whole, push) for n in range(max(nights) + 1)]
    for last in nights:
        yield [own[n > last - LAG] for n, own in enumerate(feed[: last + 1])]
