"""How often a release is held when one segment's scores move, rightly or wrongly, on simulated data.

nice .venv/bin/python -m benchmarks.review.segments [samples] [columns to list under slices]
"""

import sys

import numpy as np
from scipy.special import expit

from benchmarks.review.study import Study, through_a_file
from reportgen.judge.standing import Standing
from reportgen.judge.statements.shipping import holds_release

# In log odds: the segment's own risk, then what the baseline and the new model take it to be.
KINDS = {
    "retrained": (-1.0, -1.0, -1.0),
    "learns a high risk": (1.5, 0.0, 1.5),
    "learns a low risk": (-1.5, 0.0, -1.5),
    "a low risk's scores rise": (-1.5, -1.5, 1.0),
    "a high risk's scores rise": (1.0, 1.0, 3.0),
    "a low risk's scores sink": (-0.5, -0.5, -2.5),
    "a high risk's scores sink": (1.5, 1.5, -0.5),
}
LEADS = {"f1": "balanced", "recall": "screening", "roc_auc": "ranking", "mcc": ["mcc", "f1"]}
CASES = 6_000
# The usual risk and what is added to every score, both in log odds; then the threshold before that is added.
SCALES = {
    "calibrated": (-0.8, 0.0, 0.0),
    "inflated": (-0.8, 2.0, 0.0),
    "deflated": (-0.8, -2.0, 0.0),
    "rare and class-weighted": (-3.3, 2.5, -2.5),
}


def study(random: np.random.Generator, kind: str, lead: str, slices: list[str], scale: str) -> Study:
    usual, added, cut = SCALES[scale]
    table = {name: random.choice(list("abcdefghijkl"[:k]), CASES) for name, k in (("job", 12), ("home", 3))}
    known, inside = random.normal(usual, 1.5, CASES), table["job"] == "a"
    risk, old, new = (known + move * inside for move in KINDS[kind])
    table["truth"] = 1 * (random.random(CASES) < expit(risk))
    for name, own in (("old", old), ("new", new)):
        table[f"score_{name}"] = expit(own + added + random.normal(0, 0.2, CASES))
    settings = {
        "report": "release",
        "priority": LEADS[lead],
        "threshold": float(expit(cut + added)),
        "slices": slices,
    }
    return Study(table, settings | {"require": [{"metric": lead, "max_drop": 0.08}]}, ("old", "new"))


def main(samples: int, slices: list[str]) -> None:
    for scale in SCALES:
        print(f"Scores that are {scale}")
        count(samples, slices, scale)


def count(samples: int, slices: list[str], scale: str) -> None:
    random = np.random.default_rng(0)
    for kind in KINDS:
        held = dict.fromkeys(LEADS, 0)
        for lead in [*LEADS] * samples:
            results = through_a_file(study(random, kind, lead, slices, scale))
            held[lead] += results.verdict != "met" or holds_release(Standing(results))
        print(f"  {kind}: of {samples} each, " + ", ".join(f"{n} on {lead}" for lead, n in held.items()))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10, sys.argv[2:])
