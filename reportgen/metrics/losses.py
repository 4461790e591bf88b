"""Proper scoring rules: the mean loss of the predicted probabilities."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeGuard

import numpy as np
import scipy

from reportgen.metrics.intervals import Interval, Uncertainty, wald_interval
from reportgen.metrics.kinds import Better, Form, Metric, Needs, ScoreMetric, Undefined
from reportgen.stats.arrays import Floats, dot, totals
from reportgen.stats.normal import clipped
from reportgen.stats.scored import Scored, Statistic


def _given_to_truth(cases: Scored) -> Floats:
    return cases.scores[np.arange(len(cases.truth)), cases.truth]


def brier(cases: Scored) -> Statistic:
    if cases.scores.ndim == 1:
        return cases.mean((cases.scores - cases.truth) ** 2)
    own = _given_to_truth(cases)
    others = np.maximum(np.einsum("nk,nk->n", cases.scores, cases.scores) - own**2, 0)
    return cases.mean(others + (1 - own) ** 2)


def log_loss(cases: Scored) -> Statistic:
    with np.errstate(divide="ignore"):
        if cases.scores.ndim == 1:
            return cases.mean(0.0 - np.where(cases.truth, np.log(cases.scores), np.log1p(-cases.scores)))
        return cases.mean(0.0 - np.log(_given_to_truth(cases)))


def over_no_skill(loss: Callable[[Scored], Statistic], cases: Scored) -> Statistic:
    """Divide a loss by that of giving every case the classes' shares."""
    shares = totals(cases.truth, cases.mass) / float(cases.mass.sum())
    if np.count_nonzero(shares) < 2:
        raise Undefined("every case belongs to one class")
    # The shares minimise the loss, so their own error has no influence on it.
    constant = (
        shares[1] if cases.scores.ndim == 1 else np.pad(shares, (0, cases.scores.shape[1] - len(shares)))
    )
    own, reference = loss(cases), loss(replace(cases, scores=np.broadcast_to(constant, cases.scores.shape)))
    ratio = own.value / reference.value
    return Statistic(ratio, (own.influence - ratio * reference.influence) / reference.value)


def is_loss(metric: Metric) -> TypeGuard[ScoreMetric]:
    return isinstance(metric, ScoreMetric) and metric.needs is Needs.PROBABILITIES and metric.mean_of_cases


def is_relative_loss(metric: Metric) -> bool:
    return isinstance(metric, ScoreMetric) and getattr(metric.statistic, "func", None) is over_no_skill


def relative_loss(metric: ScoreMetric) -> ScoreMetric:
    """A ratio to the loss of the classes' shares is no mean of cases: the rarest class limits it."""
    name, ratio = f"relative_{metric.name}", partial(over_no_skill, metric.statistic)
    return replace(metric, name=name, statistic=ratio, mean_of_cases=False, needs_both_classes=False)


def _log_normal(found: Uncertainty) -> Interval | None:
    return wald_interval(found, (0.0, math.inf), "log-normal")


def _brier_interval(found: Uncertainty) -> Interval | None:
    interval, worst = _log_normal(found), 1.0 if len(found.sizes) == 2 else 2.0
    return interval and interval._replace(limits=clipped(interval.limits, (0.0, worst)))


BRIER = ScoreMetric(
    name="brier",
    word="Brier score",
    aliases={"brier_score": "Brier score"},
    needs=Needs.PROBABILITIES,
    better=Better.LOWER,
    ideal=0.0,
    bounds=(0.0, 2.0),  # summed over more than two classes, it can pass 1
    shrinks_with_prevalence=True,
    follows_prevalence=True,
    multiclass=Form.WHOLE,
    question="How far are the probabilities from the truth? 0 is best.",
    leads_when="the probability itself is quoted or acted on",
    blind_spot="It is small for any cautious model when the class is rare.",
    read_with="calibration_slope",
    formula="mean of (probability − outcome)²",
    statistic=brier,
    interval=_brier_interval,
    no_skill=lambda shares: float(shares.prod()) if len(shares) == 2 else dot(shares, 1 - shares),
    mean_of_cases=True,
)

LOG_LOSS = ScoreMetric(
    name="log_loss",
    word="log loss",
    aliases={"logloss": "log loss", "cross_entropy": "cross-entropy"},
    needs=Needs.PROBABILITIES,
    better=Better.LOWER,
    ideal=0.0,
    bounds=(0.0, math.inf),
    follows_prevalence=True,
    multiclass=Form.WHOLE,
    question="How surprised is the model by the truth? 0 is perfect.",
    leads_when="the probability itself is used, and confident mistakes are the worst kind",
    blind_spot="One confident mistake can dominate it.",
    read_with="brier",
    formula="mean of −ln(probability given to the truth)",
    statistic=log_loss,
    interval=_log_normal,
    no_skill=lambda shares: float(scipy.special.entr(shares).sum()),
    skewed_as=Form.WHOLE,
    mean_of_cases=True,
)
