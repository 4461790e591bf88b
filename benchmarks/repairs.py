"""How often a nightly box tells of a repair during a steady fault, and how soon it tells of a real one.

python benchmarks/repairs.py --runs 20
"""

import argparse
from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np

from reportgen.config import config_from
from reportgen.nightly.monitor import Monitor
from reportgen.render.nightly_pages import summary
from reportgen.results.tallies import GroupCells, Outputs, Setup, Tally
from reportgen.results.watches import Raised
from reportgen.stats.arrays import Bools
from reportgen.stats.score_bins import in_runs, score_histogram

BREAKS, MENDED, NIGHTS = 24, 39, 47
CONFIG = {"report": "nightly", "predictions": "logs", "priority": "screening", "slices": ["site"]}
SETUP = Setup(model="model", output="", threshold=None, direction="higher")
BACK = ("back near the usual level", "has ended", "has recovered", "have recovered")
HOPEFUL = (*BACK, "back near usual", "is better", "been mended", "had come back")


class Design(NamedTuple):
    cases: int  # on a weekday, in four groups
    lag: int  # of the labels, in nights
    fault: str  # "scores" fall, in all groups or in one "group"; or only the "labels" change
    swing: float  # the standard deviation of a night's level, in log-odds


DESIGNS = [
    Design(500, 3, "scores", 0),
    Design(500, 0, "scores", 0.15),
    Design(500, 2, "group", 0.15),
    Design(500, 0, "labels", 0.15),
    Design(100, 3, "scores", 0),
]


def _night(number: int, design: Design, random: np.random.Generator) -> tuple[Tally, Tally]:
    """Give a night with its labels, and without."""
    cases = random.poisson(design.cases / (1 + (number % 7 > 4)))
    site, truth = random.integers(4, size=cases), random.random(cases) < 0.36
    odds = np.where(truth, 0.6, -0.4) + random.normal(0, 1, cases) + random.normal(0, design.swing)
    if BREAKS <= number < MENDED:
        push = {"scores": 0.65, "group": 1.3 * (site == 0), "labels": np.where(truth, 0.5, -0.28)}
        odds -= push[design.fault]
    scores, flags = 1 / (1 + np.exp(-odds)), (odds > 0).astype(int)
    parts = {name: site == place for place, name in enumerate("ABCD")}

    def cells(kept: Bools) -> list[tuple[int, int, int]]:
        counts = np.bincount(2 * truth[kept] + flags[kept])
        return [(cell // 2, cell % 2, int(n)) for cell, n in enumerate(counts) if n]

    def answers(kept: Bools) -> dict[int, int]:
        return dict(enumerate(np.bincount(flags[kept], minlength=2).tolist()))

    def bins(kept: Bools) -> dict[int, int]:
        return score_histogram(scores[kept], np.ones(kept.sum(), int))

    outputs = Outputs(
        answers=answers(site >= 0),
        scores=bins(site >= 0),
        groups={"site": {name: answers(own) for name, own in parts.items()}},
        group_scores={"site": {name: in_runs(bins(own)) for name, own in parts.items()}},
    )
    day = date(2026, 1, 5) + timedelta(number)
    bare = Tally(
        date=day, setup=SETUP, binary=True, classes=["0", "1"], cells=[], pending=cases, outputs=outputs
    )
    groups = [GroupCells(column="site", value=name, cells=cells(own)) for name, own in parts.items()]
    labels = {"cells": cells(site >= 0), "groups": groups, "decided_by": "labels", "pending": 0}
    return bare.model_copy(update=labels), bare


def boxes(design: Design, seed: int) -> Iterator[tuple[int, str]]:
    """Give the box of each night's run, from the first that has labels of the fault."""
    random, config = np.random.default_rng(seed), config_from(CONFIG)
    feed = [_night(number, design, random) for number in range(NIGHTS)]
    raised: list[Raised] = []
    for last in range(BREAKS + design.lag, NIGHTS):
        history = [own[number > last - design.lag] for number, own in enumerate(feed[: last + 1])]
        monitor = Monitor(history, history[-1].date, config, raised)
        raised = monitor.raised()
        yield last, summary(monitor.results())


def _first_told(design: Design, seed: int) -> tuple[bool, float]:
    """Say whether a box of the fault was hopeful, and on which labelled night of the repair one said so."""
    is_misled = False
    for night, box in boxes(design, seed):
        if night < MENDED:
            is_misled |= any(own in box for own in HOPEFUL)
        elif any(own in box for own in BACK) or box.startswith("No alert is open"):
            return is_misled, night - MENDED - design.lag + 1
    return is_misled, np.inf


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=20)
    runs = parser.parse_args().runs
    for design in DESIGNS:
        misled, nights = np.array([_first_told(design, seed) for seed in range(runs)]).T
        median, most = np.quantile(nights, [0.5, 0.9], method="higher")
        print(f"{design}: {misled.sum():.0f} of {runs} misled; back on night {median:g}, 90% by {most:g}")


if __name__ == "__main__":
    main()
