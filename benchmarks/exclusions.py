"""How often gaps raise `selective-exclusion`, and how often a requirement is still met.

    nice .venv/bin/python benchmarks/exclusions.py [--samples 400]

Each simulated study has 2,000 cases, a quarter of them positive. Specificity is 90%, and recall must be 90%.
"""

import argparse

import numpy as np

from reportgen.cases import ABSTAINED, UNLABELLED, Cases, Dataset, Predictions
from reportgen.config import config_from
from reportgen.judge import judge
from reportgen.measure import measure
from reportgen.results.document import Results
from reportgen.results.provenance import Provenance
from reportgen.tasks import BinaryTask

CONFIG = config_from(
    {"predictions": {"model": "test.csv"}, "priority": "screening", "require": {"recall": 0.9}}
)
TRUTH, ANSWER = np.array([1, 0, 1, 0]), np.array([1, 1, 0, 0])
# The true recall, what goes missing, and the share that does among TP, FP, FN and TN.
DESIGNS = {
    "No gaps": (0.96, "labels", 0),
    "2% of labels, at random": (0.96, "labels", 0.02),
    "30% of labels, at random": (0.96, "labels", 0.3),
    "0.5% of answers, at random": (0.96, "answers", 0.005),
    "2% of answers, at random": (0.96, "answers", 0.02),
    "5% of answers, at random": (0.96, "answers", 0.05),
    "80% of the cleared cases' labels": (0.85, "labels", (0, 0, 0.8, 0.8)),
    "80% of the wrong answers": (0.85, "answers", (0, 0.8, 0.8, 0)),
}


def cases(truth: np.ndarray, answer: np.ndarray, count: np.ndarray, left_out: Cases | None = None) -> Cases:
    held = count > 0
    return Cases(truth[held], count[held], {"model": Predictions(answer[held])}, left_out=left_out)


def study(random: np.random.Generator, recall: float, missing: str, shares: object) -> Results:
    cells = random.multinomial(2000, [0.25 * recall, 0.075, 0.25 * (1 - recall), 0.675])
    lost = random.binomial(cells, np.asarray(shares))
    if missing == "labels":
        unlabelled = cases(np.full(4, UNLABELLED), ANSWER, lost) if lost.any() else None
        sample = cases(TRUTH, ANSWER, cells - lost, unlabelled)
    else:
        sample = cases(np.tile(TRUTH, 2), np.append(ANSWER, [ABSTAINED] * 4), np.append(cells - lost, lost))
    return judge(measure(Dataset(BinaryTask(("no", "yes")), (sample,), Provenance()), CONFIG), CONFIG)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=400)
    samples, random = parser.parse_args().samples, np.random.default_rng(1)
    print("| Missing | True recall | Finding raised | Met on the measured cases | Met |")
    print("|---|---:|---:|---:|---:|")
    for name, design in DESIGNS.items():
        tallies = np.zeros(3)
        for _ in range(samples):
            results = study(random, *design)
            is_met = results.verdict == "met"
            is_raised = any(finding.code == "selective-exclusion" for finding in results.findings)
            tallies += is_raised, is_met or results.requirements[0].detail.doubt == "selective", is_met
        print(f"| {name} | {design[0]:.0%} | {' | '.join(f'{n / samples:.1%}' for n in tallies)} |")


if __name__ == "__main__":
    main()
