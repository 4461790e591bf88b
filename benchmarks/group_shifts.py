"""How often the scores of a sound group are said to have shifted, and how soon those of a broken one are.

Log-odds are normal, with a standard deviation of 1 about each group's own level. The k-th group has 1/k of
the first one's cases, and weekends have 60% of the volume. Each run checks one night of a new history.
"""

import argparse
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
from scipy.special import logit, ndtr

from reportgen.nightly.rules.score_shifts import fresh_shifts
from reportgen.results.tallies import Outputs, Setup, Tally
from reportgen.stats.arrays import Floats
from reportgen.stats.score_bins import bin_limits, in_runs
from reportgen.stats.weekdays import NIGHTS

SETUP = Setup(model="model", output="", threshold=0.5, direction="higher")
EDGES = np.r_[-np.inf, logit([bin_limits(number)[1] for number in range(64)]), np.inf]
BROKEN, BROKEN_SPREAD = 1, 0.3  # the second largest group loses the feature that spread its scores


@dataclass(frozen=True)
class Feed:
    swing: float = (
        0.0  # the standard deviation of a group's level; the groups' range from half to 1.5 times it
    )
    memory: float = 0.0  # the correlation of one night's level with the next
    weekend: float = 0.0  # the standard deviation of the groups' own weekend levels

    def levels(self, random: np.random.Generator, is_weekend: Floats, groups: int) -> Floats:
        swings = random.normal(size=(len(is_weekend), groups))
        for night in range(1, len(swings)):
            swings[night] = self.memory * swings[night - 1] + np.sqrt(1 - self.memory**2) * swings[night]
        usual = random.normal(-1, 0.5, groups) + is_weekend[:, None] * random.normal(0, self.weekend, groups)
        return usual + swings * self.swing * random.uniform(0.5, 1.5, groups)

    def named(self, random: np.random.Generator, groups: int, rows: int, broken_for: int = 0) -> list[str]:
        """Name the groups that have shifted, after 3 to 9 sound weeks and any nights of a fault."""
        length = min(int(random.integers(21, 70)) + broken_for, NIGHTS)
        is_weekend = 1.0 * (np.arange(length) % 7 > 4)
        spread, shares = np.ones((length, groups, 1)), 1 / np.arange(1, groups + 1)
        spread[length - broken_for :, BROKEN] = BROKEN_SPREAD
        chances = np.diff(ndtr((EDGES - self.levels(random, is_weekend, groups)[..., None]) / spread))
        sizes = rows * np.outer(1 - 0.4 * is_weekend, shares / shares.sum())
        tallies = [_tally(*own) for own in enumerate(random.poisson(sizes[..., None] * chances).tolist())]
        return [group.value for *_, group in fresh_shifts(tallies, np.arange(length)[::-1]) if group]


def _tally(night: int, counts: list[list[int]]) -> Tally:
    def histogram(own: list[int]) -> dict[int, int]:
        return {number: n for number, n in enumerate(own) if n}

    groups = {str(group): in_runs(histogram(own)) for group, own in enumerate(counts) if any(own)}
    outputs = Outputs(scores=histogram(np.sum(counts, 0).tolist()), group_scores={"site": groups})
    day = date(2026, 1, 5) + timedelta(night)
    return Tally(date=day, setup=SETUP, binary=True, classes=["0", "1"], outputs=outputs)


FEEDS = {
    "Steady": Feed(),
    "Swings of 0.1, and a weekend level of their own": Feed(0.1, weekend=0.5),
    "Swings of 0.25": Feed(0.25),
    "Swings of 0.15 that last for days": Feed(0.15, memory=0.7),
}
SIZES = ((5, 1_000), (40, 1_000), (40, 20_000))  # groups, and rows a night

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=400, help="for each figure of sound nights")
    runs = parser.parse_args().runs
    print("| Groups | " + " | ".join(f"{groups} groups, {rows:,} rows" for groups, rows in SIZES) + " |")
    for seed, (name, feed) in enumerate(FEEDS.items()):
        random, cells = np.random.default_rng(seed), []
        for size in SIZES:
            amber = np.mean([bool(feed.named(random, *size)) for _ in range(runs)])
            first, tenth = (
                np.mean([str(BROKEN) in feed.named(random, *size, night) for _ in range(runs // 8)])
                for night in (1, 10)
            )
            cells.append(f"{amber:.1%} ({first:.0%}, {tenth:.0%})")
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
