"""How often a gate on a metric of the ranking passes when the model is exactly at its limit (nominally 2.5%).

    nice .venv/bin/python benchmarks/ranking_gates.py [--samples 1000]

Each cell gives a `target` gate and then a `max_drop` gate. A quarter of the cases are positive. True values
come from one very large draw.
"""

import argparse
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from reportgen.config import config_from
from reportgen.measure import Settings
from reportgen.measure.compare.differences import ModelPair
from reportgen.measure.estimators.estimates import estimate
from reportgen.measure.view import View
from reportgen.metrics import metric_named
from reportgen.stats.design import Design
from reportgen.tasks import BinaryTask

NAMES = "partial_auc precision@top=10% recall@top=10% recall@specificity=0.95 specificity@recall=0.95"
NAMES += " roc_auc average_precision"
GATES = [{"metric": name, "max_drop": 0.01} for name in NAMES.split()]
SETTINGS = Settings.of(
    config_from({"predictions": {"old": "-", "new": "-"}, "priority": "screening", "require": GATES})
)
POPULATION = 1_000_000


@dataclass(frozen=True)
class Study:
    cases: int
    old: float  # ROC AUC
    new: float
    correlation: float
    lost: float = 0.0  # the share of positives that the new model ranks last
    step: float = 0.0  # to which the scores are rounded, in standard deviations

    def pair(self, random: np.random.Generator, size: int) -> ModelPair:
        truth, (shared, own) = (random.random(size) < 0.25).astype(np.int64), random.normal(size=(2, size))
        noise = np.array([self.correlation * shared + np.sqrt(1 - self.correlation**2) * own, shared])
        scores = noise + truth * np.sqrt(2) * ndtri([[self.new], [self.old]])
        scores[0] -= 10 * truth * (random.random(size) < self.lost)
        scores = (scores / self.step).round() if self.step else scores
        design, task = Design.of(np.ones(size)), BinaryTask(("no", "yes"))
        new, old = (View(SETTINGS, task, truth, design, scores=each) for each in scores)
        return ModelPair("new", "old", new, old, paired=True)


STUDIES = {
    "0.99 to 0.96, 160 cases": Study(160, 0.99, 0.96, 0.8),
    "0.99 to 0.97, 400": Study(400, 0.99, 0.97, 0.95),
    "0.98, 3% lost, 400": Study(400, 0.98, 0.98, 0.99, lost=0.03),
    "0.85 to 0.80, 400": Study(400, 0.85, 0.8, 0.8),
    "0.90 to 0.87, tied, 400": Study(400, 0.9, 0.87, 0.9, step=0.7),
}


def pass_rates(study: Study, samples: int) -> list[str]:
    random, metrics = np.random.default_rng(1), [metric_named(name) for name in NAMES.split()]
    whole = study.pair(random, POPULATION)
    values = np.array(
        [[estimate(view, one).point for view in (whole.model, whole.baseline)] for one in metrics]
    )
    passed = np.zeros((len(metrics), 2))
    for _ in range(samples):
        pair = study.pair(random, study.cases)
        for metric, (new, old), own in zip(metrics, values, passed, strict=True):
            low, change = estimate(pair.model, metric).low, pair.compare(metric)
            own[0] += low is not None and low > new
            own[1] += change.low is not None and not change.detail.too_few and change.low > new - old
    return [f"{100 * target / samples:.1f} / {100 * drop / samples:.1f}" for target, drop in passed]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--samples", type=int, default=1000)
    samples = parser.parse_args().samples
    columns = [pass_rates(study, samples) for study in STUDIES.values()]
    print(f"| ROC AUC, old to new | {' | '.join(STUDIES)} |\n|---|{'---:|' * len(STUDIES)}")
    for name, *cells in zip(NAMES.split(), *columns, strict=True):
        print(f"| `{name}` | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
