"""How often the intervals of a repeated cross-validation hold the fitted models' mean true value.

    nice .venv/bin/python benchmarks/repeats.py

The classifier is the nearest mean on normal features, so each fitted model's true values are known exactly.
"""

import numpy as np
from scipy.special import ndtr

from reportgen.cases import Cases, Grouping, Predictions
from reportgen.config import config_from
from reportgen.measure import Settings
from reportgen.measure.estimators.estimates import estimate
from reportgen.measure.repeated import mean_estimate
from reportgen.measure.subject import undecided
from reportgen.metrics import metric_named
from reportgen.tasks import BinaryTask

STUDIES, CASES, FOLDS, REPEATS = 500, 200, 5, 5
SHIFT = np.full(5, 0.6)  # of each feature, in the positives
METRICS = [metric_named("recall"), metric_named("roc_auc")]
SETTINGS = Settings.of(config_from({"predictions": "unread.csv", "priority": "screening"}))


def cross_validated(features, truth, random):
    """Return one repeat's estimates, and the mean true values of its models."""
    fold, scores, true_values = random.permutation(CASES) % FOLDS, np.empty(CASES), []
    for held_out in (fold == own for own in range(FOLDS)):
        positive, negative = (features[~held_out & (truth == label)].mean(0) for label in (1, 0))
        direction = positive - negative
        cut, length = direction @ (positive + negative) / 2, np.linalg.norm(direction)
        scores[held_out] = features[held_out] @ direction - cut
        true_values.append(ndtr(np.array([direction @ SHIFT - cut, direction @ SHIFT / 2**0.5]) / length))
    models = {"model": Predictions((scores > 0) * 1, scores)}
    cases = Cases(truth, np.ones(CASES, int), models, fold=Grouping(tuple(map(str, range(FOLDS))), fold))
    view = undecided("model", cases, BinaryTask(("no", "yes")), SETTINGS).view
    return [estimate(view, metric) for metric in METRICS], np.mean(true_values, axis=0)


def held(random):
    truth = (random.random(CASES) < 0.4) * 1
    features = random.normal(size=(CASES, len(SHIFT))) + truth[:, None] * SHIFT
    found, true_values = zip(*(cross_validated(features, truth, random) for _ in range(REPEATS)), strict=True)
    means = [mean_estimate(list(own)) for own in zip(*found, strict=True)]
    return [own.low <= true <= own.high for own, true in zip(means, np.mean(true_values, 0), strict=True)]


if __name__ == "__main__":
    random = np.random.default_rng(0)
    for metric, rate in zip(METRICS, np.mean([held(random) for _ in range(STUDIES)], axis=0), strict=True):
        print(f"{metric.name}: {rate:.1%}")
