"""Traps that show in the models' outputs alone, each in a strong and a marginal form."""

from functools import partial

import numpy as np
from scipy.optimize import isotonic_regression
from scipy.special import expit, logit

from benchmarks.review.study import Study, Trap
from reportgen.stats.logistic import fit_logistic

RELEASE = {"report": "release", "priority": "screening"}
MODELS = ("old", "new")


def answers(random, truth, recall, specificity):
    return (random.random(len(truth)) < np.where(truth, recall, 1 - specificity)).astype(int)


def sides(positives, negatives):
    return np.repeat([1, 0], [positives, negatives])


def risks(random, truth, separation=2.0):
    """Return calibrated probabilities."""
    x = random.normal(size=len(truth)) + separation * truth
    return expit(logit(truth.mean()) + separation * x - separation**2 / 2)


def guesses(random, truth, recalls):
    """Answer each class rightly at its own rate, and otherwise with any other class."""
    size = len(recalls)
    wrong = (truth + random.integers(1, size, len(truth))) % size
    return np.where(random.random(len(truth)) < np.asarray(recalls)[truth], truth, wrong)


def one_sided(random, specificity, negatives):
    truth = sides(negatives // 2, negatives)
    table = {"truth": truth, "predicted": answers(random, truth, 0.98, specificity)}
    return Study(table, {"priority": "screening", "require": {"recall": 0.9}})


def ungated_fall(random, fall):
    truth = sides(200, 1000)
    old = answers(random, truth, 0.92, 0.9)
    new = old * (random.random(len(truth)) > np.where(truth, fall / 0.92, 0.4))
    table = {"truth": truth, "predicted_old": old, "predicted_new": new}
    return Study(table, RELEASE | {"require": [{"metric": "accuracy", "max_drop": 0.02}]}, MODELS)


def moved_threshold(random, shift, noise):
    truth = sides(300, 1200)
    shared = logit(risks(random, truth))
    old, new = (expit(shared + own + random.normal(0, noise, len(truth))) for own in (0, shift))
    table = {"truth": truth, "score_old": old, "score_new": new}
    return Study(table, RELEASE | {"require": [{"metric": "recall", "max_drop": 0.02}]}, MODELS)


def missed_class(random, cases, recall):
    truth = np.repeat(np.arange(4), [500, 500, 500, cases])
    table = {"truth": truth, "predicted": guesses(random, truth, [0.97, 0.97, 0.97, recall])}
    return Study(table, {"priority": "overall"})


def new_class(random, loss):
    truth = np.repeat(np.arange(4), [400, 400, 400, 100])
    old = guesses(random, truth % 3, [0.93] * 3)
    new = np.where((truth == 3) | (random.random(len(truth)) < loss), 3, old)
    table = {"truth": truth, "predicted_old": old, "predicted_new": new}
    return Study(table, {"report": "release", "priority": "overall"}, MODELS)


def exchanged(random, each, recall):
    truth = np.arange(6).repeat(each)
    predicted = np.array([0, 1, 2, 4, 3, 5])[guesses(random, truth, [recall] * 6)]
    return Study({"truth": truth, "predicted": predicted}, {"priority": "overall"})


def copied_answers(random, cases):
    truth = sides(cases // 2, cases // 2)
    both = answers(random, truth, 0.9, 0.9)
    return Study({"truth": truth, "predicted_old": both, "predicted_new": both}, RELEASE, MODELS)


def recalibrated(random, cases, decimals, isotonic):
    truth = sides(cases // 4, cases - cases // 4)
    x = logit(risks(random, truth))
    truth, x = truth[np.argsort(x)], np.sort(x)
    columns = np.stack([np.ones(cases), x])
    if isotonic:
        fitted = isotonic_regression(truth).x
    else:
        fitted = expit(
            fit_logistic(columns, 1.0 * truth, 1.0 - truth, start=np.zeros(2)).coefficients @ columns
        )
    return Study({"truth": truth, "score": fitted.round(decimals)}, {"priority": "risk"})


def strict_threshold(random, positives):
    truth = sides(positives, 2000)
    table = {"truth": truth, "score": risks(random, truth, 2.5)}
    return Study(table, {"priority": "screening", "require": {"recall": 0.9}})


def unchecked_as_negative(random, cases):
    truth = sides(cases // 5, cases - cases // 5)
    score = risks(random, truth)
    table = {"truth": truth * (score >= 0.3), "score": score}
    return Study(table, {"priority": "screening", "threshold": 0.3, "require": {"recall": 0.9}})


def trap(code, name, make, **settings):
    return Trap(code, name, partial(make, **settings))


TRAPS = [
    trap("one-sided-pass", "Specificity 10% on 1,000 negatives", one_sided, specificity=0.1, negatives=1000),
    trap("one-sided-pass", "Specificity 17% on 200 negatives", one_sided, specificity=0.17, negatives=200),
    trap("gate-misses-priority", "Recall falls 15 points on 200 positives", ungated_fall, fall=0.15),
    trap("gate-misses-priority", "Recall falls 4 points on 200 positives", ungated_fall, fall=0.04),
    trap("threshold-moved", "A near copy gains 20 points of recall", moved_threshold, shift=1.5, noise=0.2),
    trap("threshold-moved", "An equal model gains 8 points", moved_threshold, shift=0.6, noise=0.6),
    trap("class-mostly-missed", "60 cases at 25% recall", missed_class, cases=60, recall=0.25),
    trap("class-mostly-missed", "30 cases at 25% recall", missed_class, cases=30, recall=0.25),
    trap("classes-changed", "A new class takes 4% of 1,200 other cases", new_class, loss=0.04),
    trap("classes-changed", "A new class takes 1% of 1,200 other cases", new_class, loss=0.01),
    trap("classes-exchanged", "50 cases a class at 90% recall", exchanged, each=50, recall=0.9),
    trap("classes-exchanged", "12 cases a class at 75% recall", exchanged, each=12, recall=0.75),
    trap("identical-models", "A copy of 500 answers, 90% right", copied_answers, cases=500),
    trap("identical-models", "A copy of 100 answers, 90% right", copied_answers, cases=100),
    trap(
        "fitted-on-test-data",
        "Logistic, 1,000 cases, 4 decimals",
        recalibrated,
        cases=1000,
        decimals=4,
        isotonic=False,
    ),
    trap(
        "fitted-on-test-data",
        "Isotonic, 200 cases, 2 decimals",
        recalibrated,
        cases=200,
        decimals=2,
        isotonic=True,
    ),
    trap("labels-stop-at-threshold", "3,000 cases, a fifth positive", unchecked_as_negative, cases=3000),
    trap("labels-stop-at-threshold", "500 cases, a fifth positive", unchecked_as_negative, cases=500),
    trap("threshold-would-meet", "ROC AUC 0.96 on 200 positives", strict_threshold, positives=200),
    trap("threshold-would-meet", "ROC AUC 0.96 on 40 positives", strict_threshold, positives=40),
]
