"""What the best constant guess scores: the floor that a model must clear."""

import math

import numpy as np

from reportgen.measure.estimators import confusion_matrix
from reportgen.measure.view import View
from reportgen.metrics import CountMetric, Counts, Metric, Multiclass
from reportgen.results.analyses import NoSkillBaseline
from reportgen.stats.arrays import Floats, dot
from reportgen.stats.special import entr


def constant_guesses(view: View, metrics: list[Metric], shares: Floats) -> dict[str, NoSkillBaseline]:
    guesses = {}
    for metric in metrics if view.n else []:
        if not view.binary and metric.multiclass is Multiclass.NONE:
            continue
        if isinstance(metric, CountMetric):
            guess = _best_answer(view, metric, shares)
        else:
            value = _prevalence_as_score(view, shares).get(metric.name)
            guess = None if value is None else NoSkillBaseline(value=value)
        if guess:
            guesses[metric.name] = guess
    return guesses


def _best_answer(view: View, metric: CountMetric, shares: Floats) -> NoSkillBaseline | None:
    # The commonest class goes first and wins ties. Among several classes, no other ever beats it.
    answers = np.argsort(-shares, kind="stable")[: 2 if view.binary else 1]
    best = None
    for answer in answers:
        given = np.arange(len(shares)) == answer
        rest = shares[::-1] if view.binary else shares.sum() - shares
        cells = np.array([shares * given, rest * given, shares * ~given, rest * ~given])
        if view.binary:
            value = float(metric(Counts(*cells[:, 1]), view.costs))
        else:
            value = float(confusion_matrix.evaluate(view, metric, cells))
        if math.isfinite(value) and (best is None or metric.gain(best.value, value) > 0):
            best = NoSkillBaseline(value=value if abs(value) > 1e-15 else 0.0, answer=view.classes[answer])
    return best


def _prevalence_as_score(view: View, shares: Floats) -> dict[str, float]:
    brier = float(shares[0] * shares[1]) if view.binary else dot(shares, 1 - shares)
    values = {"brier": brier, "log_loss": float(entr(shares).sum())}
    if (occurring := np.count_nonzero(shares)) > 1:
        chance = float(shares[1] if view.binary else 1 / occurring)
        values |= {"roc_auc": 0.5, "average_precision": chance, "calibration_intercept": 0.0}
    return values
