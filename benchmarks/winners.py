"""How often a priority names a winner between two equally good models: winners.py [STUDIES]."""

import sys
from collections import Counter

import numpy as np

from reportgen.cases import Cases, Dataset, Predictions
from reportgen.config import config_from
from reportgen.judge.choice import choices
from reportgen.measure import measure
from reportgen.results.provenance import Provenance
from reportgen.tasks import BinaryTask

CASES, PREVALENCE, SEPARATION = 1000, 0.2, 1.8


def study(rng: np.random.Generator) -> Dataset:
    truth = (rng.random(CASES) < PREVALENCE).astype(np.int64)
    common = rng.normal(size=CASES)
    models = {}
    for name in ("old", "new"):
        signal = SEPARATION * truth + 0.8 * common + 0.6 * rng.normal(size=CASES)
        logit = SEPARATION * (signal - SEPARATION / 2) + np.log(PREVALENCE / (1 - PREVALENCE))
        models[name] = Predictions(scores=1 / (1 + np.exp(-logit)))
    return Dataset(BinaryTask(("0", "1")), (Cases(truth, np.ones(CASES, np.int64), models),), Provenance())


def main(studies: int) -> None:
    costs = {"false_negative": 5, "false_positive": 1}
    settings = {"predictions": {"old": "a", "new": "b"}, "priority": "screening", "costs": costs}
    configs = {report: config_from(settings | {"report": report}) for report in ("standard", "appendix")}
    rng, winners = np.random.default_rng(0), Counter[str]()
    for _ in range(studies):
        measured = measure(study(rng), configs["standard"])
        for report, config in configs.items():
            for choice in choices(measured, [], config):
                winners[f"{report}, {choice.priority}"] += len(choice.remaining) == 1
    for priority, n in winners.items():
        print(f"{priority}: {n / studies:.1%}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
