"""How often a release that is gated on ROC AUC is held for a group, on simulated data.

nice .venv/bin/python -m benchmarks.review.holds [samples] [columns to list under slices]
"""

import sys

import numpy as np
from scipy.special import expit

from benchmarks.review.memory import in_memory
from benchmarks.review.study import Study
from reportgen.judge.standing import Standing
from reportgen.judge.statements.shipping import holds_release

SOUND = ("retrained", "every score moved", "learns a group's risk")
BROKEN = "a group's scores sink"


def study(random: np.random.Generator, kind: str, n: int, has_threshold: bool, slices: list[str]) -> Study:
    table = {name: random.choice(list("abcdef"), n) for name in ("job", "home")}
    table |= {"record": random.choice(["no", "yes"], n, p=[0.8, 0.2]), "age": random.uniform(20, 80, n)}
    known, record = random.normal(-1.2, 1.2, n) + (50 - table["age"]) / 40, table["record"] == "yes"
    risk = known + 1.5 * record - 0.3
    new = {
        SOUND[0]: known,
        SOUND[1]: known + random.choice([-0.7, 0.7]),
        SOUND[2]: risk,
        BROKEN: risk - 1.5 * (table["job"] == "a"),
    }[kind]
    table["truth"] = 1 * (random.random(n) < expit(risk))
    table |= {
        f"score_{k}": expit(own + random.normal(0, 0.3, n)) for k, own in (("old", known), ("new", new))
    }
    settings = {
        "report": "release",
        "priority": "ranking",
        "slices": slices,
        "require": [{"metric": "roc_auc", "max_drop": 0.1}],
    }
    return Study(table, settings | ({"threshold": 0.3} if has_threshold else {}), ("old", "new"))


def main(samples: int, slices: list[str]) -> None:
    random = np.random.default_rng(0)
    for kind in (*SOUND, BROKEN):
        for n in (2_000, 10_000):
            for has_threshold in (True, False):
                runs = (in_memory(study(random, kind, n, has_threshold, slices)) for _ in range(samples))
                held = sum(holds_release(Standing(results)) for results in runs)
                print(f"{kind}, {n:,} cases, {'a' if has_threshold else 'no'} threshold: {held} of {samples}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 30, sys.argv[2:])
