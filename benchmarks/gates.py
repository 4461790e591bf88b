"""How often a model that is worse by exactly the margin passes a `max_drop` gate. Nominally 2.5%.

    nice .venv/bin/python benchmarks/gates.py [--samples 4000]

A gate passes when the lower limit of the difference is above minus the margin. The two models' scores are
normal and correlated, and there are three negatives for each positive.
"""

import argparse
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from reportgen.cases import Cases, Dataset, Predictions
from reportgen.config import config_from
from reportgen.measure.differences import Rivals
from reportgen.measure.subject import subject_of
from reportgen.metrics import metric_named
from reportgen.results.provenance import Provenance

POSITIVES = (20, 30, 50, 100, 300, 1000)
NEGATIVES_EACH = 3
CORRELATION = 0.8
CONFIG = config_from({"predictions": {"old": "-", "new": "-"}, "priority": "screening", "threshold": 0})


@dataclass(frozen=True)
class Gate:
    metric: str
    baseline: float
    margin: float

    def shift(self, value: float) -> float:
        """How far positives must lie above zero, which is the threshold and the negatives' mean."""
        return float(ndtri(value) * (np.sqrt(2) if self.metric == "roc_auc" else 1))

    def passes(self, positives: int, random: np.random.Generator) -> bool:
        truth = np.repeat([1, 0], [positives, NEGATIVES_EACH * positives])
        shared, own = random.normal(size=(2, len(truth)))
        noise = CORRELATION * shared + np.sqrt(1 - CORRELATION**2) * own
        models = {
            "old": Predictions(scores=shared + truth * self.shift(self.baseline)),
            "new": Predictions(scores=noise + truth * self.shift(self.baseline - self.margin)),
        }
        dataset = Dataset(("no", "yes"), True, (Cases(truth, np.ones_like(truth), models),), Provenance())
        new, old = (subject_of(name, dataset, CONFIG).view for name in ("new", "old"))
        found = Rivals("new", "old", new, old, paired=True).compare(metric_named(self.metric))
        return found.low is not None and not found.detail.too_few and found.low > -self.margin


GATES = (
    Gate("recall", 0.90, 0.02),
    Gate("recall", 0.90, 0.05),
    Gate("roc_auc", 0.85, 0.01),
    Gate("roc_auc", 0.85, 0.05),
    Gate("roc_auc", 0.95, 0.01),
    Gate("roc_auc", 0.95, 0.03),
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--samples", type=int, default=4000)
    samples, random = parser.parse_args().samples, np.random.default_rng(1)
    sizes = " | ".join(f"{positives:,}" for positives in POSITIVES)
    print(f"| Metric | Baseline | Margin | {sizes} |\n|---|{'---:|' * (len(POSITIVES) + 2)}")
    for gate in GATES:
        rates = (np.mean([gate.passes(positives, random) for _ in range(samples)]) for positives in POSITIVES)
        cells = " | ".join(f"{100 * rate:.1f}" for rate in rates)
        print(f"| {gate.metric} | {gate.baseline:.2f} | {gate.margin:.2f} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
