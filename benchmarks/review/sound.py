"""Studies in which nothing is wrong. Each has seven columns that have no bearing on the mistakes."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from benchmarks.review.study import Study

Random = np.random.Generator
SCREENING = {"priority": "screening", "require": {"recall": 0.8, "specificity": 0.7}}
RANKING = {"priority": "ranking", "require": {"roc_auc": 0.75}}
APART = 2.3  # the classes' mean scores, in standard deviations


def other_columns(random: Random, n: int) -> dict[str, np.ndarray]:
    sites = np.arange(1, 13)
    return {
        "sex": random.choice(["female", "male"], n),
        "device": random.choice(["android", "ios", "web", ""], n, p=[0.4, 0.35, 0.15, 0.1]),
        "region": random.choice(["north", "south", "east", "west"], n),
        "site": random.choice([f"site {site}" for site in sites], n, p=1 / sites / (1 / sites).sum()),
        "age": random.integers(18, 91, n),
        "income": random.lognormal(10, 1, n).round(2),
        "collected": np.datetime64("2026-01-01") + random.integers(0, 180, n),
    }


def classes(random: Random, columns: dict[str, np.ndarray]) -> np.ndarray:
    """Draw the truth, with a prevalence that runs from about 10% to 60% by age and region."""
    log_odds = -1.1 + (columns["age"] - 54) / 45 + 0.7 * (columns["region"] == "south")
    return (random.logistic(size=len(log_odds)) < log_odds).astype(np.int64)


def evidence(truth: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """Give log-likelihood ratios, whose signs are right for 87% of each class."""
    return APART * (APART * (truth - 0.5) + noise)


def answers(truth: np.ndarray, noise: np.ndarray) -> np.ndarray:
    return (evidence(truth, noise) > 0).astype(np.int64)


def scores(truth: np.ndarray, noise: np.ndarray) -> np.ndarray:
    return (1 / (1 + np.exp(0.9 - evidence(truth, noise)))).round(6)


def labels(random: Random, n: int) -> Study:
    truth = classes(random, columns := other_columns(random, n))
    return Study({"truth": truth, "predicted": answers(truth, random.normal(size=n)), **columns}, SCREENING)


def accuracy(random: Random, n: int) -> Study:
    return replace(labels(random, n), settings={"priority": "overall"})


def ranked(random: Random, n: int) -> Study:
    truth = classes(random, columns := other_columns(random, n))
    return Study({"truth": truth, "score": scores(truth, random.normal(size=n)), **columns}, RANKING)


def real_predictors(random: Random, n: int) -> Study:
    """The score is the true risk, to which two of the columns contribute."""
    columns = other_columns(random, n)
    log_odds = (columns["age"] - 54) / 20 + (columns["sex"] == "male") + random.normal(-1.8, 1.5, n)
    truth = (random.logistic(size=n) < log_odds).astype(np.int64)
    return Study({"truth": truth, "score": (1 / (1 + np.exp(-log_odds))).round(6), **columns}, RANKING)


def clustered(random: Random, n: int, output: str = "predicted") -> Study:
    """Patients have about five rows. They share a class, most columns, and 60% of the noise."""
    patient = np.unique(
        random.choice(n // 5, n, p=random.dirichlet(np.full(n // 5, 3))), return_inverse=True
    )[1]
    own = other_columns(random, n)
    truth = classes(random, own)[patient]
    columns = {
        name: cells if name in ("device", "collected") else cells[patient] for name, cells in own.items()
    }
    noise = np.sqrt(0.6) * random.normal(size=n)[patient] + np.sqrt(0.4) * random.normal(size=n)
    give, settings = (answers, {"priority": "screening"}) if output == "predicted" else (scores, RANKING)
    table = {"truth": truth, output: give(truth, noise), "patient": patient, **columns}
    return Study(table, settings | {"columns": {"cluster": "patient"}})


def weighted(random: Random, n: int) -> Study:
    study = labels(random, n)
    weight = (random.lognormal(0, 0.7, n) * np.where(study.table["region"] == "east", 4, 1)).round(3)
    return Study({**study.table, "w": weight}, SCREENING | {"columns": {"weight": "w"}})


def partly_verified(random: Random, n: int) -> Study:
    """Every flagged case has a true label, and a fifth of the others."""
    table = labels(random, 2 * n).table
    kept = (table["predicted"] == 1) | (random.random(2 * n) < 0.2)
    table = {name: cells[kept] for name, cells in table.items()}
    return Study(table | {"w": 5.0 - 4 * table["predicted"]}, SCREENING | {"columns": {"weight": "w"}})


def release(random: Random, n: int, kept_noise: float) -> Study:
    truth = classes(random, columns := other_columns(random, n))
    old, new = np.sqrt(0.7) * random.normal(size=n) + np.sqrt(0.3) * random.normal(size=(2, n))
    table = {"truth": truth, "score_old": scores(truth, old), "score_new": scores(truth, kept_noise * new)}
    gates = [{"metric": metric, "max_drop": 0.03} for metric in ("recall", "specificity")]
    settings = {"report": "release", "priority": "screening", "threshold": 0.3, "require": gates}
    return Study(table | columns, settings | {"baseline": "old"}, ("old", "new"))


def five_classes(random: Random, n: int) -> Study:
    """The mix of classes differs by region, and some classes are harder than others."""
    columns = other_columns(random, n)
    truth = np.where((columns["region"] == "south") & (random.random(n) < 0.5), 4, random.integers(0, 5, n))
    wrong = random.random(n) < np.array([0.03, 0.05, 0.1, 0.15, 0.25])[truth]
    predicted = (truth + wrong * random.integers(1, 5, n)) % 5
    return Study({"truth": truth, "predicted": predicted, **columns}, {"priority": "balanced"})


SOUND: dict[str, Callable[[Random, int], Study]] = {
    "Labels": labels,
    "Labels, led by accuracy": accuracy,
    "Scores": ranked,
    "Scores that rest on two of the columns": real_predictors,
    "Clusters, labels": clustered,
    "Clusters, scores": lambda random, n: clustered(random, n, "score"),
    "Survey weights": weighted,
    "Weights for partial verification": partly_verified,
    "An equal candidate": lambda random, n: release(random, n, 1.0),
    "A better candidate": lambda random, n: release(random, n, 0.8),
    "Five classes": five_classes,
}
