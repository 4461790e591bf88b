"""How often the nightly rule cries wolf, and how long it takes to see a real drop.

Simulated nights go through the product's own baseline and alert code. Scores are binormal, in 80 bins,
with recall and specificity of 90%. Counts vary from night to night (Poisson).
"""

import argparse
import math
import statistics
from collections.abc import Callable
from datetime import date, timedelta

import numpy as np
from scipy.special import expit, logit, ndtr, ndtri

from reportgen.config.nightly import Nightly
from reportgen.nightly.rules.alerts import watches
from reportgen.nightly.rules.timeline import timeline_of
from reportgen.results.tallies import Setup, Tally
from reportgen.stats.pooled_auc import auc_sums
from reportgen.stats.proportions import clopper_pearson
from reportgen.stats.ranking import Ranking

FIRST = date(2026, 1, 1)
SETUP = Setup(model="model", output="", threshold=0.0, direction="higher")
BASELINE, USUAL, NEGATIVES_PER_POSITIVE = 14, 0.9, 10
STEADY_NIGHTS, WAIT = 28, 90  # before a drop; and after it, before giving up
DROP_STUDIES = ((20, BASELINE), (20, 50), (100, BASELINE), (500, BASELINE))  # positives a night; baseline
EDGES = np.r_[-np.inf, np.linspace(-3.9, 3.9, 79), np.inf]  # the threshold, 0, is the middle one
BINS = len(EDGES) - 1
SCORES, IS_POSITIVE = np.tile(np.arange(BINS, dtype=float), 2), np.repeat([True, False], BINS)

Random = np.random.Generator
Nights = Callable[[Random, int], Tally]


def binary(random: Random, night: int, positives: float, negatives: float, recall: float = USUAL) -> Tally:
    sick = random.poisson(positives * np.diff(ndtr(EDGES - ndtri(recall))))
    well = random.poisson(negatives * np.diff(ndtr(EDGES + ndtri(USUAL))))
    half = BINS // 2
    cells = [
        (1, 1, sick[half:].sum()),
        (1, 0, sick[:half].sum()),
        (0, 1, well[half:].sum()),
        (0, 0, well[:half].sum()),
    ]
    return Tally(
        date=FIRST + timedelta(night),
        setup=SETUP,
        binary=True,
        classes=["0", "1"],
        cells=[(truth, answer, int(n)) for truth, answer, n in cells if n],
        ranks=auc_sums(Ranking.of(SCORES, IS_POSITIVE, np.r_[sick, well].astype(float))),
        decided_by="threshold",
        scores="other",
    )


def multiclass(random: Random, night: int) -> Tally:
    sizes = random.poisson(50, 10)
    hits = random.binomial(sizes, USUAL)
    cells = [(k, k, int(n)) for k, n in enumerate(hits)] + [
        (k, (k + 1) % 10, int(n)) for k, n in enumerate(sizes - hits)
    ]
    day, classes = FIRST + timedelta(night), list("0123456789")
    return Tally(date=day, setup=SETUP, binary=False, classes=classes, cells=cells, decided_by="labels")


def steady(positives: int) -> Nights:
    return lambda random, night: binary(random, night, positives, NEGATIVES_PER_POSITIVE * positives)


def seasonal(random: Random, night: int) -> Tally:
    return binary(random, night, 100 * 2 ** math.sin(night / 20), 1000)


def wobbling(random: Random, night: int) -> Tally:
    return binary(random, night, 500, 5000, float(expit(logit(USUAL) + random.normal(0, 0.2))))


def dropping(positives: int, drop: float, baseline: int = BASELINE) -> Nights:
    def nights(random: Random, night: int) -> Tally:
        recall = USUAL - drop * (night >= baseline + STEADY_NIGHTS)
        return binary(random, night, positives, NEGATIVES_PER_POSITIVE * positives, recall)

    return nights


def first_alert(
    nights: Nights, random: Random, length: int, margin: float = 0.02, baseline: int = BASELINE
) -> float:
    """Counted from the first night; infinite if there is none."""
    history = [nights(random, night) for night in range(length)]
    timeline = timeline_of(history, history[-1].date, Nightly(baseline_nights=baseline))
    began = [episode.began for watch in watches(timeline, margin) for episode in watch.episodes]
    return (min(began) - FIRST).days if began else math.inf


def false_alarms(years: int) -> None:
    print("| Each night | Years with an alert | 95% CI |\n|---|---:|---:|")
    studies: list[tuple[str, Nights, float]] = [
        *((f"{n} positives", steady(n), 0.02) for n in (2, 20, 100)),
        ("100 positives, margin 0", steady(100), 0.0),
        ("50 to 200 positives, as prevalence swings", seasonal, 0.02),
        ("10 classes of 50 cases", multiclass, 0.02),
        ("500 positives, true recall wobbling by about 2 points", wobbling, 0.02),
        ("The same, margin 0.05", wobbling, 0.05),
    ]
    for seed, (name, nights, margin) in enumerate(studies):
        random = np.random.default_rng(seed)
        alarms = sum(first_alert(nights, random, BASELINE + 365, margin) < math.inf for _ in range(years))
        low, high = clopper_pearson(alarms, years, 0.95)
        print(
            f"| {name} | {alarms} of {years} ({alarms / years:.1%}) | {low:.1%} to {high:.1%} |", flush=True
        )


def delays(runs: int) -> None:
    print("\n| Positives a night | Baseline nights | 5 points | 10 points | 20 points |")
    print("|---:|---:|---:|---:|---:|")
    for positives, baseline in DROP_STUDIES:
        start, cells = baseline + STEADY_NIGHTS, []
        for drop in (0.05, 0.10, 0.20):
            random, nights = (
                np.random.default_rng([positives, int(100 * drop)]),
                dropping(positives, drop, baseline),
            )
            found = [
                first_alert(nights, random, start + WAIT, baseline=baseline) - start + 1 for _ in range(runs)
            ]
            waits = [wait for wait in found if wait > 0]  # an earlier alert is a false one
            median, seen = statistics.median_high(waits), sum(w < math.inf for w in waits) / len(waits)
            cells.append(f"{f'over {WAIT}' if median == math.inf else median} ({seen:.0%})")
        print(f"| {positives} | {baseline} | {' | '.join(cells)} |", flush=True)
    print(
        f"\nThe median night of the alert, where the first bad night is 1 (and the share seen within {WAIT})."
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--years", type=int, default=300, help="stable years for each row")
    parser.add_argument("--runs", type=int, default=100, help="runs for each drop")
    arguments = parser.parse_args()
    false_alarms(arguments.years)
    delays(arguments.runs)
