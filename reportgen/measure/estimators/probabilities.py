"""Metrics of predicted probabilities: losses and calibration fits."""

import math

import numpy as np

from reportgen.measure import reasons
from reportgen.measure.estimators.influence import (
    InfluenceFunction,
    bounded,
    critical_for,
    from_influence,
    infinite,
    standard_error,
)
from reportgen.measure.estimators.skew import with_one_more_bad_unit
from reportgen.measure.view import Undefined, View, remembered
from reportgen.metrics import Metric
from reportgen.metrics.scores import BRIER, CALIBRATION_INTERCEPT, CALIBRATION_SLOPE, LOG_LOSS
from reportgen.results.estimate import Basis, Estimate
from reportgen.stats.arrays import Floats, dot
from reportgen.stats.calibration import Outcomes, fit_intercept, fit_slope
from reportgen.stats.logistic import Fit
from reportgen.stats.normal import wald

POSITIVE_NUMBERS = (0.0, math.inf)


def _losses(view: View, metric: Metric) -> Floats:
    scores = view.scores
    assert scores is not None
    with np.errstate(divide="ignore"):
        if view.binary and metric is BRIER:
            return (scores - view.truth) ** 2
        if view.binary:
            return 0.0 - np.where(view.positive, np.log(scores), np.log1p(-scores))
        own = scores[np.arange(len(scores)), view.truth]
        if metric is LOG_LOSS:
            return 0.0 - np.log(own)
    others: Floats = np.maximum(np.einsum("nk,nk->n", scores, scores) - own**2, 0)
    return others + (1 - own) ** 2


def _mean_loss(view: View, metric: Metric) -> InfluenceFunction:
    losses, total = _losses(view, metric), float(view.mass.sum())
    if np.isinf(losses).any():
        return infinite(view, view.smallest_class)
    mean = dot(view.mass, losses) / total
    return InfluenceFunction(
        mean, view.through_prior((losses - mean) / total), view.smallest_class, view.design.units
    )


@remembered
def outcomes(view: View) -> Outcomes:
    return Outcomes.of(view.ranking.scores, view.ranking.positives, view.ranking.negatives)


def _fit(view: View, metric: Metric) -> Fit:
    """The metric is the last coefficient."""
    reasons.require_both_sides(view)
    grouped = outcomes(view)
    if metric is CALIBRATION_SLOPE and grouped.constant:
        raise Undefined("every case has the same probability")
    if metric is CALIBRATION_SLOPE and grouped.separated:
        raise Undefined("the probabilities separate the classes completely")
    fit = fit_slope(grouped) if metric is CALIBRATION_SLOPE else fit_intercept(grouped)
    if fit is None:
        raise Undefined("the logistic fit does not converge")
    return fit


@remembered
def _coefficient(view: View, metric: Metric) -> tuple[InfluenceFunction, float]:
    """With the standard error that the fit itself gives."""
    fit = _fit(view, metric)
    leverage = fit.leverage(-1)
    influence = view.through_prior(view.ranking.by_row(leverage * (1 - fit.fitted), -leverage * fit.fitted))
    units = min(view.design.units_among(rows) for rows in (view.positive, ~view.positive))
    linear = InfluenceFunction(float(fit.coefficients[-1]), influence, view.smallest_class, units)
    return linear, math.sqrt(fit.covariance[-1, -1])


def linearise(view: View, metric: Metric) -> InfluenceFunction:
    if view.binary and view.prior is not None:
        reasons.require_both_sides(view)
    return _mean_loss(view, metric) if metric in (BRIER, LOG_LOSS) else _coefficient(view, metric)[0]


def estimate(view: View, metric: Metric) -> Estimate:
    linear = linearise(view, metric)
    if metric is BRIER or metric is LOG_LOSS:
        if metric is LOG_LOSS:
            linear = with_one_more_bad_unit(view, linear, metric)
        loss = from_influence(view, linear, POSITIVE_NUMBERS, "log-normal")
        worst = max(1.0 if view.binary else 2.0, linear.value)
        if metric is BRIER and loss.limits and loss.limits[1] > worst:
            return loss.model_copy(update={"high": worst})
        return loss
    if not view.design.simple or view.prior is not None:
        return from_influence(view, linear, metric.bounds)
    se, method = _coefficient(view, metric)[1], "wald"
    if metric is CALIBRATION_INTERCEPT:
        # The fit's variance assumes a slope of 1. The sandwich does not, but is unsteady on few events.
        sandwich = standard_error(view, linear) * math.sqrt(view.n / (view.n - 1))
        se, method = max((se, method), (sandwich, "influence"))
    limits = wald(linear.value, se, critical_for(view, view.n))
    return bounded(linear.value, limits, method, Basis(size=linear.size, se=se))
