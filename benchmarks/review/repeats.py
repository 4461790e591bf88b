"""Studies whose rows are not independent cases, and sound ones whose rows only look repeated.

nice .venv/bin/python -m benchmarks.review.repeats [--samples 20]   # the false alarms of the sound ones
"""

import argparse
from functools import partial

import numpy as np

from benchmarks.review.study import Study, Trap, through_a_file

SETTINGS = {"priority": "screening", "require": {"recall": 0.75}}
Random = np.random.Generator


def expit(x: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-x))


def patients(random: Random, number: int, each: int, spread: float, held_as: str = "mrn") -> Study:
    """`spread` is the standard deviation of a patient's own effect on the log odds, where a scan's is 1."""
    patient = np.repeat(np.arange(number), each)
    truth = (np.arange(number) < 0.4 * number)[patient].astype(int)
    margin = (
        1.3 * np.hypot(1, spread) + random.normal(0, spread, number)[patient] + random.normal(size=len(truth))
    )
    code = 1000 + random.permutation(number)[patient]
    column = {
        "mrn": np.char.add("MRN", code.astype(str)),
        "origin": code,
        "file": np.array([f"p{own}/slice{row % each}.png" for row, own in enumerate(code)]),
    }[held_as]
    return Study(
        {"truth": truth, "predicted": np.where(margin > 0, truth, 1 - truth), held_as: column}, SETTINGS
    )


def stamped(table: dict[str, np.ndarray], seconds: float = 10) -> Study:
    steps = (np.arange(len(table["truth"])) * seconds).astype("timedelta64[s]")
    return Study(table | {"timestamp": (np.datetime64("2026-01-01") + steps).astype(str)}, SETTINGS)


def episodes(random: Random, events: int, each: int = 150, spread: float = 1, decline: float = 0) -> Study:
    """Each event lasts `each` windows, between calm stretches twice as long. A window's own effect is 1."""
    stretch = np.arange((3 * events + 2) * each) // each
    truth = (stretch % 3 == 2).astype(int)
    own = random.normal(0, spread, stretch.max() + 1)[stretch] + random.normal(size=len(truth))
    margin = 1.3 * np.hypot(1, spread) + own - decline * (stretch > 0.8 * stretch.max())
    return stamped({"truth": truth, "score": expit((2 * truth - 1) * margin).round(5)}, 300)


def cases(random: Random, rows: int, decimals: int = 4) -> dict[str, np.ndarray]:
    truth = (random.random(rows) < 0.35).astype(int)
    score = expit(random.normal(2.6 * truth - 1.3)).round(decimals)
    glucose, age = random.normal(6, 1, rows).round(1), random.integers(18, 90, rows)
    return {"truth": truth, "score": score, "glucose": glucose, "age": age}


def copied(random: Random, rows: int, times: list[int], kept: str = "truth score glucose age") -> Study:
    """Each case is there as often as a random one of `times`. The rows are numbered afterwards."""
    table, copies = cases(random, rows), random.choice(times, rows)
    table["predicted"] = (table["score"] > 0.5).astype(int)
    columns = {name: np.repeat(table[name], copies) for name in kept.split()}
    return Study(columns | {"number": np.arange(copies.sum())}, SETTINGS)


TRAPS = [
    Trap(
        "repeated-subjects",
        "25 patients × 20 scans, strongly alike",
        partial(patients, number=25, each=20, spread=2),
    ),
    Trap(
        "repeated-subjects",
        "80 × 15, an unnamed number",
        partial(patients, number=80, each=15, spread=2, held_as="origin"),
    ),
    Trap(
        "repeated-subjects",
        "80 × 15, a folder's name",
        partial(patients, number=80, each=15, spread=2, held_as="file"),
    ),
    Trap("repeated-subjects", "80 × 15, faintly alike", partial(patients, number=80, each=15, spread=0.6)),
    Trap("repeated-subjects", "10 events of 150 windows", partial(episodes, events=10)),
    Trap("repeated-subjects", "5 events of 150 windows", partial(episodes, events=5)),
    Trap("repeated-subjects", "30 events of 10 windows", partial(episodes, events=30, each=10)),
    Trap("repeated-rows", "500 cases twice", partial(copied, rows=500, times=[2])),
    Trap(
        "repeated-rows", "500 twice, scores alone", partial(copied, rows=500, times=[2], kept="truth score")
    ),
    Trap(
        "repeated-rows",
        "500 twice, no scores",
        partial(copied, rows=500, times=[2], kept="truth predicted glucose age"),
    ),
    Trap(
        "repeated-rows",
        "300 cases, 1 to 6 times",
        partial(copied, rows=300, times=[1, 1, 1, 2, 2, 3, 4, 5, 6]),
    ),
    Trap("repeated-rows", "500 cases, a tenth of them twice", partial(copied, rows=500, times=[1] * 9 + [2])),
]


def irrelevant(random: Random, rows: int) -> Study:
    """Prevalence differs between postcodes, and each visitor's cases are independent."""
    postcode = random.integers(0, max(rows // 20, 20), rows)
    truth = (random.random(rows) < random.beta(1, 2, postcode.max() + 1)[postcode]).astype(int)
    others = {
        "postcode": np.char.add("AB", postcode.astype(str)),
        "user": random.integers(0, rows // 5, rows),
        "hour": random.integers(0, 24, rows),
        "x": random.integers(18, 90, rows),
    }
    return Study({"truth": truth, "predicted": truth ^ (random.random(rows) < 0.1), **others}, SETTINGS)


def rounded(random: Random, rows: int) -> Study:
    table = cases(random, rows, int(random.integers(1, 5)))
    return Study({name: table[name] for name in ("truth", "score")}, SETTINGS)


def tree(random: Random, rows: int) -> Study:
    """The score, the district and the dose all follow from the leaf."""
    leaves = int(rows / random.choice([2, 5, 20]))
    leaf, risk = random.integers(0, leaves, rows), expit(random.normal(0, 3, leaves))
    others = {"district": leaf // 3, "dose": random.random(leaves).round(3)[leaf]}
    return Study(
        {"truth": (random.random(rows) < risk[leaf]).astype(int), "score": risk[leaf], **others}, SETTINGS
    )


def few_inputs(random: Random, rows: int) -> Study:
    """A model of age and sex alone, beside a subtype that gives the truth away."""
    age, sex = random.integers(18, 90, rows), random.integers(0, 2, rows)
    score = expit((age - 60) / 6 + sex)
    truth = (random.random(rows) < score).astype(int)
    others = {"age": age, "born": 2026 - age, "sex": sex, "subtype": truth * random.integers(1, 5, rows)}
    return Study({"truth": truth, "score": score, **others}, SETTINGS)


def batch_job(random: Random, rows: int, by: str | None = None) -> Study:
    """Independent cases are stamped as they are scored: in no order, or sorted within a few groups."""
    truth, gap = (random.random(rows) < random.uniform(0.05, 0.5)).astype(int), random.uniform(1, 2.5)
    score = expit(random.normal(gap * (2 * truth - 1))).round(5)
    keys = {"nothing": 0 * truth, "truth": truth, "score": score, "answer": score > 0.5}
    group = random.integers(0, random.choice([1, 3, 10, 30]), rows)
    order = np.lexsort((keys[by or random.choice(list(keys))], group))
    return stamped({"truth": truth[order], "score": score[order]}, random.choice([0.1, 1, 600]))


def independent_windows(random: Random, rows: int) -> Study:
    """The class comes in runs and may decline late, but each window is scored afresh."""
    return episodes(random, 10, rows // 32, spread=0, decline=random.choice([0, 1]))


SOUND = [irrelevant, rounded, tree, few_inputs, batch_job, independent_windows]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=20)
    samples, codes = parser.parse_args().samples, {trap.code for trap in TRAPS}
    print("| Sound study | Rows | False alarms |\n|---|---:|---:|")
    for make in SOUND:
        for rows in (200, 1_000, 10_000):
            random = np.random.default_rng(rows)
            runs = (through_a_file(make(random, rows)) for _ in range(samples))
            alarms = sum(any(finding.code in codes for finding in results.findings) for results in runs)
            print(f"| {make.__name__} | {rows:,} | {alarms} of {samples} |")


if __name__ == "__main__":
    main()
