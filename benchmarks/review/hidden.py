"""Studies whose totals hide a weak group, a decline, or a score that only tells the site."""

from collections.abc import Callable
from functools import partial

import numpy as np

from benchmarks.review.sound import RANKING, Random, clustered, five_classes, other_columns, scores
from benchmarks.review.study import Study, Trap

Columns = dict[str, np.ndarray]
GROUPS: dict[str, Callable[[Columns], np.ndarray]] = {
    "value": lambda columns: columns["site"] == "site 3",
    "missing": lambda columns: columns["device"] == "",
    "end": lambda columns: columns["age"] >= 84,
    "pair": lambda columns: (columns["device"] == "android") & (columns["region"] == "south"),
    "latest": lambda columns: columns["collected"] >= np.datetime64("2026-06-12"),
}


def missed(random: Random, group: str, recall: float) -> Study:
    """Of 1,000 positives, about 100 are in the group. Recall is 90% elsewhere."""
    truth, columns = np.repeat([1, 0], [1000, 2000]), other_columns(random, 3000)
    right = random.random(3000) < np.where(GROUPS[group](columns) & (truth == 1), recall, 0.9)
    table = {"truth": truth, "predicted": np.where(right, truth, 1 - truth), **columns}
    return Study(table, {"priority": "screening", "require": {"recall": 0.8}})


def missed_in_patients(random: Random) -> Study:
    study = clustered(random, 5000)
    lost = GROUPS["value"](study.table) & (random.random(5000) < 0.5)[study.table["patient"]]
    return Study({**study.table, "predicted": study.table["predicted"] * ~lost}, study.settings)


def misranked(random: Random, noise: float) -> Study:
    truth, columns = np.repeat([1, 0], [1000, 2000]), other_columns(random, 3000)
    spread = np.where(GROUPS["value"](columns), noise, 1)
    return Study({"truth": truth, "score": scores(truth, random.normal(0, spread)), **columns}, RANKING)


def confused(random: Random) -> Study:
    study = five_classes(random, 2000)
    lost = GROUPS["value"](study.table) & (random.random(2000) < 0.2)
    return Study({**study.table, "predicted": (study.table["predicted"] + lost) % 5}, study.settings)


def tells_the_region(random: Random, n: int, own_signal: float) -> Study:
    columns = other_columns(random, n)
    log_odds = np.select([columns["region"] == name for name in ("north", "south")], [-3.5, 0.5], -1.7)
    truth = (random.logistic(size=n) < log_odds).astype(np.int64)
    score = 1 / (1 + np.exp(-log_odds - 0.5 * random.normal(own_signal * truth)))
    return Study({"truth": truth, "score": score.round(6), **columns}, RANKING)


WEAK, DECLINE, EXPLAINED = "hidden-weak-group", "declining-over-time", "explained-by-group"
PLACES = {
    "value": "at one site",
    "missing": "where a value is missing",
    "end": "in the oldest",
    "pair": "in a pair",
}
TRAPS = [
    *(
        Trap(WEAK, f"Recall 70% {place}, against 90%", partial(missed, group=group, recall=0.7))
        for group, place in PLACES.items()
    ),
    Trap(WEAK, "Recall 78% at one site, against 90%", partial(missed, group="value", recall=0.78)),
    Trap(WEAK, "Recall halved at one site, in about 30 of 300 positive clusters", missed_in_patients),
    Trap(WEAK, "ROC AUC 0.79 at one site, against 0.95", partial(misranked, noise=2.0)),
    Trap(WEAK, "Five classes, accuracy 70% at one site, against 87%", confused),
    Trap(DECLINE, "Recall 60% in the last tenth, against 90%", partial(missed, group="latest", recall=0.6)),
    Trap(DECLINE, "Recall 70% in the last tenth, against 90%", partial(missed, group="latest", recall=0.7)),
    Trap(
        EXPLAINED, "ROC AUC 0.5 within regions, 2,000 cases", partial(tells_the_region, n=2000, own_signal=0)
    ),
    Trap(
        EXPLAINED,
        "ROC AUC 0.57 within regions, 1,000 cases",
        partial(tells_the_region, n=1000, own_signal=0.25),
    ),
]
