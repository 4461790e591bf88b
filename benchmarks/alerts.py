"""How often the nightly rule cries wolf or turns amber, and how long it takes to see a real fall.

Simulated nights go through the product's own rules, with every check running. Scores are binormal, in 40
bins, with recall and specificity of 90% and ten negatives to a positive. Counts vary by night (Poisson).
"""

import argparse
import math
import statistics
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, timedelta

import numpy as np
from scipy.special import expit, logit, ndtr, ndtri

from reportgen.config import config_from
from reportgen.config.nightly import Nightly
from reportgen.nightly.monitor import Monitor
from reportgen.nightly.rules.alerts import replay
from reportgen.nightly.rules.rest import nights_without_rows
from reportgen.nightly.rules.timeline import timeline_of
from reportgen.results.tallies import Cell, GroupCells, Outputs, Setup, Tally
from reportgen.results.watches import Episode
from reportgen.stats.arrays import Floats, Ints, divide
from reportgen.stats.pooled_auc import AucSums
from reportgen.stats.proportions import clopper_pearson

FIRST = date(2026, 1, 1)
SETUP = Setup(model="model", output="", threshold=0.0, direction="higher")
BASELINE, USUAL, NEGATIVES_PER_POSITIVE, YEAR = 14, 0.9, 10, 365
FALLS_AT, WAIT = 42, 90  # the nights before a fall; and after it, before giving up
EDGES = np.r_[-np.inf, np.linspace(-3.8, 3.8, 39), np.inf]  # the threshold, 0, is the middle one
IS_FLAGGED = EDGES[:-1] > -0.1
WOBBLE = 0.22  # in log-odds, which at 90% is a standard deviation of 2 points
SLOW_LABELS = (7, 30)  # they come evenly between these many nights later

Random = np.random.Generator


@dataclass(frozen=True)
class Feed:
    positives: float  # a night; multiclass: the cases of each class
    classes: int = 2
    groups: int = 1  # of equal size; they may alert
    wobble: float = 0.0
    weekend: tuple[float, float] = (1, 1)  # its volume and its prevalence, against a weekday's
    retrained_every: int = 0
    first_labelled: str = ""  # "flagged", "positives", "negatives" or "none"; the other labels are slow
    margin: float = 0.02
    recall: Callable[[Ints], Floats] = lambda nights: np.full(len(nights), USUAL)

    def falling(self, by: float, lasting: int = 10 * YEAR) -> "Feed":
        return replace(self, recall=lambda n: USUAL - by * ((n >= FALLS_AT) & (n < FALLS_AT + lasting)))

    def nights(self, random: Random, length: int) -> list[Tally]:
        """Simulate a history as it stands on its last night."""
        nights = np.arange(length)
        recall = expit(logit(self.recall(nights)) + random.normal(0, self.wobble, length))
        if self.classes > 2:
            return self._multiclass(random, recall)
        volume, prevalence = (np.where((nights + FIRST.weekday()) % 7 > 4, own, 1) for own in self.weekend)
        sick = np.diff(ndtr(EDGES - ndtri(recall)[:, None])) * prevalence[:, None]
        well = np.broadcast_to(np.diff(ndtr(EDGES + ndtri(USUAL))) * NEGATIVES_PER_POSITIVE, sick.shape)
        mean = np.stack([well, sick], 1) * (volume * self.positives / self.groups)[:, None, None]
        cases = random.poisson(mean[:, None], (length, self.groups, *mean.shape[1:]))
        labelled = random.binomial(cases, self._arrived(nights[::-1])) if self.first_labelled else cases
        return [tally for tally in self._binary(cases, labelled) if tally.rows]

    def _arrived(self, ages: Ints) -> Floats:
        slow = np.interp(ages, SLOW_LABELS, (0, 1))[:, None, None, None]
        by_class = np.array([["negatives"], ["positives"]]) == self.first_labelled
        return np.where(IS_FLAGGED if self.first_labelled == "flagged" else by_class, 1, slow)

    def _binary(self, cases: Ints, labelled: Ints) -> list[Tally]:
        """The arrays are by night, group, true class and score."""
        tables, answers = _by_answer(labelled), _by_answer(cases).sum(2)
        pending, ranks = (cases - labelled).sum((1, 2, 3)).tolist(), _rank_sums(labelled.sum(1))
        whole, given, scores = tables.sum(1).tolist(), answers.sum(1).tolist(), cases.sum((1, 2)).tolist()
        sites = [str(group) for group in range(self.groups)] if self.groups > 1 else []
        return [
            self._tally(
                night,
                whole[night],
                ranks=ranks[night],
                pending=pending[night],
                scores="other",
                groups=[
                    GroupCells(column="site", value=site, cells=_cells(table))
                    for site, table in zip(sites, tables[night].tolist(), strict=False)
                ],
                outputs=Outputs(answers=dict(enumerate(given[night])), scores=dict(enumerate(scores[night]))),
            )
            for night in range(len(cases))
        ]

    def _multiclass(self, random: Random, recall: Floats) -> list[Tally]:
        right = np.eye(self.classes)
        chances = right * recall[:, None, None] + np.roll(right, 1, 1) * (1 - recall[:, None, None])
        return [self._tally(*own) for own in enumerate(random.poisson(self.positives * chances).tolist())]

    def _tally(self, night: int, table: list[list[int]], **more: object) -> Tally:
        version = f"v{night // self.retrained_every}" if self.retrained_every else None
        facts = {
            "date": FIRST + timedelta(night),
            "setup": SETUP.model_copy(update={"version": version}) if version else SETUP,
            "binary": self.classes == 2,
            "classes": [str(label) for label in range(self.classes)],
            "cells": _cells(table),
            "decided_by": "labels",
        }
        return Tally.model_validate(facts | more)


def _by_answer(cases: Ints) -> Ints:
    return np.stack([cases[..., ~IS_FLAGGED].sum(-1), cases[..., IS_FLAGGED].sum(-1)], -1)


def _cells(table: list[list[int]]) -> list[Cell]:
    return [(truth, answer, n) for truth, row in enumerate(table) for answer, n in enumerate(row) if n]


def _rank_sums(labelled: Ints) -> list[AucSums | None]:
    well, sick = labelled[:, 0], labelled[:, 1]
    positives, negatives = sick.sum(1), well.sum(1)
    above = divide(well.cumsum(1) - well / 2, negatives[:, None])
    below = 1 - divide(sick.cumsum(1) - sick / 2, positives[:, None])
    placements = (sick * above).sum(1)
    spread = (well * (below - divide(placements, positives)[:, None]) ** 2).sum(1) / np.maximum(
        negatives - 1, 1
    )
    sums = (
        positives,
        negatives,
        placements,
        (sick * above**2).sum(1),
        divide(positives**2 * spread, negatives),
    )
    return [AucSums(*own) if own[0] and own[1] else None for own in np.column_stack(sums).tolist()]


def episodes(feed: Feed, random: Random, length: int, metric: str | None = None) -> list[Episode]:
    """List the alerts of every check, or of one metric, the earliest first."""
    settings = Nightly(margin=feed.margin)
    timeline = timeline_of(history := feed.nights(random, length), history[-1].date, settings)
    found = replay(timeline, settings, slicings=["site"])
    watches = [own for own in (*found.metrics, *found.outputs, *found.groups) if metric in (None, own.metric)]
    missed = [] if metric else [Episode(began=day, ended=None) for day in nights_without_rows(timeline)[0]]
    return sorted([*missed, *(own for watch in watches for own in watch.episodes)], key=lambda own: own.began)


def delay(feed: Feed, random: Random, wait: int = WAIT) -> float:
    """Give the night of the first alert, where the first bad night is 1. It is infinite if there is none."""
    found = episodes(feed, random, FALLS_AT + wait)
    return (found[0].began - FIRST).days - FALLS_AT + 1 if found else math.inf


STABLE = {
    **{f"{n} positives": Feed(n) for n in (2, 20, 100)},
    "100 positives, `margin: 0`": Feed(100, margin=0),
    **{f"{n} positives, wobbling": Feed(n, wobble=WOBBLE) for n in (20, 100, 500)},
    "100 positives, wobbling, in 5 groups that may alert": Feed(100, groups=5, wobble=WOBBLE),
    "100 positives, wobbling, retrained weekly": Feed(100, wobble=WOBBLE, retrained_every=7),
    "100 positives, a weekly rhythm": Feed(100, weekend=(0.3, 2)),
    "10 classes of 50 cases, wobbling": Feed(50, classes=10, wobble=WOBBLE),
}
LATE = {
    f"{first} first": Feed(100, first_labelled=first)
    for first in ("flagged", "positives", "negatives", "none")
}
SOUND = {
    "20 positives": Feed(20),
    "500 positives, wobbling": Feed(500, wobble=WOBBLE),
    "100 positives, a weekly rhythm": Feed(100, weekend=(0.3, 2)),
    "100 positives, no rows at weekends": Feed(100, weekend=(0, 1)),
}


def _share(found: int, runs: int) -> str:
    return "{} of {} ({:.1%}) | {:.1%} to {:.1%}".format(
        found, runs, found / runs, *clopper_pearson(found, runs, 0.95)
    )


def _median(waits: list[float], wait: int = WAIT) -> str:
    waits = [own for own in waits if own > 0]  # an earlier alert is a false one
    median, seen = statistics.median_high(waits), sum(own < math.inf for own in waits) / len(waits)
    return f"{f'over {wait}' if median == math.inf else median} ({seen:.0%})"


def false_alarms(runs: int) -> None:
    print("| Each night | Stable years with an alert | 95% CI |\n|---|---:|---:|")
    for seed, (name, feed) in enumerate(STABLE.items()):
        random = np.random.default_rng(seed)
        alarms = sum(bool(episodes(feed, random, BASELINE + YEAR)) for _ in range(runs))
        print(f"| {name} | {_share(alarms, runs)} |", flush=True)


def delays(runs: int) -> None:
    print("| Positives a night | Recall falls 5 points | 10 points | 20 points |\n|---:|---:|---:|---:|")
    for positives in (20, 100, 500):
        random = np.random.default_rng(positives)
        feeds = [Feed(positives).falling(by) for by in (0.05, 0.1, 0.2)]
        cells = [_median([delay(feed, random) for _ in range(runs)]) for feed in feeds]
        print(f"| {positives} | {' | '.join(cells)} |", flush=True)
    drifting = Feed(100, recall=lambda nights: USUAL - 0.1 * np.maximum(nights - FALLS_AT + 1, 0) / YEAR)
    waits = [delay(drifting, random, YEAR) for _ in range(runs // 2)]
    print(f"\nA drift of 10 points a year, at 100 positives: {_median(waits, YEAR)}")


def endings(runs: int) -> None:
    """Recall falls by 10 points for 90 nights, and is then mended."""
    print("| Positives a night | Alerts that ended during the fall | Nights to the end after it |")
    print("|---:|---:|---:|")
    for positives in (20, 100):
        random, mended = np.random.default_rng(positives), FIRST + timedelta(FALLS_AT + WAIT)
        feed = Feed(positives).falling(0.1, WAIT)
        found = [own for _ in range(runs) if (own := episodes(feed, random, FALLS_AT + 2 * WAIT, "recall"))]
        early = sum((own[0].ended or date.max) < mended for own in found)
        waits = [(own[-1].ended - mended).days + 1 if own[-1].ended else math.inf for own in found]
        print(f"| {positives} | {early} of {len(found)} | {_median(waits)} |", flush=True)


def late_labels(runs: int) -> None:
    """Each history is seen once, with its last 30 nights partly labelled."""
    print(
        "| Labels | Stable histories with an alert | Seen 21 nights into a 20-point fall |\n|---|---:|---:|"
    )
    for seed, (name, feed) in enumerate(LATE.items()):
        random = np.random.default_rng(seed)
        alarms = sum(bool(episodes(feed, random, FALLS_AT + 21)) for _ in range(runs))
        seen = sum(bool(episodes(feed.falling(0.2), random, FALLS_AT + 21)) for _ in range(runs))
        print(f"| {name} | {alarms} of {runs} | {seen} of {runs} |", flush=True)


def amber_nights(runs: int) -> None:
    """Each run gives the whole status of one night, 3 to 10 weeks into a history."""
    config = config_from({"report": "nightly", "predictions": "logs", "priority": "screening"})
    print("| Each night | Amber nights | 95% CI |\n|---|---:|---:|")
    for seed, (name, feed) in enumerate(SOUND.items()):
        random, amber = np.random.default_rng(seed), 0
        for length in random.integers(21, 70, runs).tolist():
            monitor = Monitor(feed.nights(random, length), FIRST + timedelta(length - 1), config, [])
            headline = monitor.results().headline
            amber += bool(headline and headline.tone == "amber")
        print(f"| {name} | {_share(amber, runs)} |", flush=True)


STUDIES = {study.__name__: study for study in (false_alarms, delays, endings, late_labels, amber_nights)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--study", choices=STUDIES, action="append", help="by default, all")
    parser.add_argument("--runs", type=int, default=300, help="for each figure")
    arguments = parser.parse_args()
    for chosen in arguments.study or STUDIES:
        STUDIES[chosen](arguments.runs)
        print()
