"""Fitted models whose scores tie on different cases, with and without copied rows. The cases are simulated.

nice .venv/bin/python -m benchmarks.review.ties [--samples 4]
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from itertools import product

import numpy as np

from benchmarks.review.repeats import SETTINGS, Random, expit
from benchmarks.review.study import Study, through_a_file

KINDS = ("forest", "tree", "boosting", "neighbours", "logistic")
COPIED = {"No copies": 0, "File twice": 1, "30% twice": 0.3}
ROWS = 1_500


def cases(random: Random, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Coarse features. Half the cases come from templates, as mail does, which all but fix their class."""
    width, templates = random.integers(6, 14), rows // 8
    features = random.poisson(random.uniform(0.1, 1.2, width), (rows + templates, width)).clip(0, 4)
    odds = (features - features.mean(0)) @ random.normal(0, 1, width) - 1.5
    odds[rows:] += random.normal(0, 5, templates)
    source = np.where(random.random(rows) < 0.5, rows + random.integers(0, templates, rows), np.arange(rows))
    return features[source], (random.random(rows) < expit(odds[source])).astype(int)


def scores(kind: str, features: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Fit on the cases after the first `ROWS`, and score those."""
    from sklearn import ensemble, linear_model, neighbors, tree  # every run of the traps imports this file

    model = {
        "forest": ensemble.RandomForestClassifier(30, max_depth=6, random_state=0),
        "tree": tree.DecisionTreeClassifier(min_samples_leaf=5, random_state=0),
        "boosting": ensemble.GradientBoostingClassifier(n_estimators=40, random_state=0),
        "neighbours": neighbors.KNeighborsClassifier(15, weights="distance"),
        "logistic": linear_model.LogisticRegression(),
    }[kind]
    return model.fit(features[ROWS:], truth[ROWS:]).predict_proba(features[:ROWS])[:, 1].round(6)


def studies(random: Random, kind: str) -> Iterator[tuple[str, str, Study]]:
    features, truth = cases(random, 2 * ROWS)
    new, old = scores(kind, features, truth), scores(kind, features[:, 1:], truth)
    columns = {
        "None": {},
        "Two of the features": {"a": features[:ROWS, 0], "b": features[:ROWS, 1]},
        "A measurement": {"size": random.lognormal(size=ROWS).round(3)},
    }
    outputs = {(): {"score": new}, ("old", "new"): {"score_old": old, "score_new": new}}
    for others, copied, models in product(columns, COPIED, outputs):
        rows = np.append(np.arange(ROWS), np.flatnonzero(random.random(ROWS) < COPIED[copied]))
        table = {"truth": truth, **outputs[models], **columns[others]}
        yield others, copied, Study({name: own[rows] for name, own in table.items()}, SETTINGS, models)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=4)
    samples, random = parser.parse_args().samples, np.random.default_rng(1)
    raised: Counter[tuple[str, str]] = Counter()
    for kind in KINDS * samples:
        for others, copied, study in studies(random, kind):
            raised[others, copied] += any(f.code == "repeated-rows" for f in through_a_file(study).findings)
    print(f"| Other columns | {' | '.join(COPIED)} |\n|---|---:|---:|---:|")
    for others in dict.fromkeys(others for others, _ in raised):
        cells = (f"{raised[others, copied]} of {2 * samples * len(KINDS)}" for copied in COPIED)
        print(f"| {others} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
