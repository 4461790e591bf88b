"""The coefficients of logistic fits of the outcome on the logit of its predicted probability."""

import math

from reportgen.metrics.intervals import Interval, Uncertainty, wald_interval
from reportgen.metrics.kinds import Better, Form, Needs, ScoreMetric, Undefined
from reportgen.stats.calibration import fit_intercept, fit_slope
from reportgen.stats.logistic import Fit
from reportgen.stats.normal import wald
from reportgen.stats.scored import Scored, Statistic


def _last_coefficient(cases: Scored, fit: Fit | None) -> Statistic:
    if fit is None:
        raise Undefined("the logistic fit does not converge")
    leverage = fit.leverage(-1)
    influence = cases.ranking.by_row(leverage * (1 - fit.fitted), -leverage * fit.fitted)
    return Statistic(float(fit.coefficients[-1]), influence, math.sqrt(fit.covariance[-1, -1]))


def calibration_slope(cases: Scored) -> Statistic:
    if cases.outcomes.constant:
        raise Undefined("every case has the same probability")
    if cases.outcomes.separated:
        raise Undefined("the probabilities separate the classes completely")
    return _last_coefficient(cases, fit_slope(cases.outcomes))


def _fit_interval(found: Uncertainty, sandwich: float = 0.0) -> Interval | None:
    if not found.direct or found.model_se is None:
        return wald_interval(found)
    se, method = max((found.model_se, "wald"), (sandwich, "influence"))
    return Interval(wald(found.value, se, found.z), method, se)


def _intercept_interval(found: Uncertainty) -> Interval | None:
    """The fit's variance assumes a slope of 1. The sandwich does not, but is unsteady on few events."""
    n = sum(found.sizes)
    return _fit_interval(found, found.se * math.sqrt(n / (n - 1)))


CALIBRATION_SLOPE = ScoreMetric(
    name="calibration_slope",
    word="calibration slope",
    needs=Needs.PROBABILITIES,
    better=Better.NEARER,
    bounds=(-math.inf, math.inf),
    decimals=2,
    multiclass=Form.NONE,
    of_each_class=True,
    question="Are scores too extreme (0 to 1) or timid (over 1)?",
    leads_when="high and low probabilities must both mean what they say",
    blind_spot="It can be 1 while every probability is too high.",
    read_with="calibration_intercept",
    formula="slope of a logistic fit of the outcome on logit(probability)",
    statistic=calibration_slope,
    interval=_fit_interval,
    model_based=True,
)

CALIBRATION_INTERCEPT = ScoreMetric(
    name="calibration_intercept",
    word="calibration intercept",
    needs=Needs.PROBABILITIES,
    better=Better.NEARER,
    ideal=0.0,
    bounds=(-math.inf, math.inf),
    decimals=2,
    follows_prevalence=True,
    multiclass=Form.NONE,
    of_each_class=True,
    question="Are scores too high (under 0) or too low (over 0)?",
    leads_when="the probabilities are added up to plan for a whole group",
    blind_spot="Giving every {case} the prevalence scores perfectly.",
    read_with="calibration_slope",
    formula="intercept of a logistic fit with logit(probability) as offset",
    statistic=lambda cases: _last_coefficient(cases, fit_intercept(cases.outcomes)),
    interval=_intercept_interval,
    model_based=True,
    no_skill=0.0,
)
