"""How near predicted risks are to observed ones: in total, on average, and against one risk for all."""

import math

import numpy as np
import scipy

from reportgen.metrics.intervals import Interval, Uncertainty, wald_interval
from reportgen.metrics.kinds import Better, Form, Needs, ScoreMetric, Undefined
from reportgen.metrics.losses import brier, over_no_skill
from reportgen.stats.arrays import dot
from reportgen.stats.calibration import KNOT_QUANTILES, smoothed
from reportgen.stats.normal import clipped, has_spread, log_wald
from reportgen.stats.scored import Scored, Statistic

# Noise alone puts a curve with k coefficients up to √(2k/π) standard errors of a mean from the truth.
NOISE_IN_CURVE = math.sqrt(2 * len(KNOT_QUANTILES) / math.pi)


def observed_expected(cases: Scored) -> Statistic:
    observed, expected = dot(cases.mass, cases.truth), dot(cases.mass, cases.scores)
    if expected < 1e-100:
        if not observed:
            raise Undefined("no positive case is expected or observed")
        return Statistic(math.inf, np.zeros(len(cases.truth)))
    ratio = observed / expected
    poisson_se = math.sqrt(max(observed, 1)) / expected
    return Statistic(ratio, (cases.truth - ratio * cases.scores) / expected, poisson_se)


def _ratio_interval(found: Uncertainty) -> Interval | None:
    if found.value:
        return wald_interval(found, method="log-normal")
    if not found.direct or found.model_se is None:
        return None
    return Interval((0.0, -scipy.special.log_ndtr(-found.z) * found.model_se), "poisson", found.model_se)


OBSERVED_EXPECTED = ScoreMetric(
    name="observed_expected",
    word="observed-to-expected ratio",
    aliases={"observed_to_expected": "observed-to-expected ratio", "oe_ratio": "O/E ratio"},
    also_called="O/E",
    needs=Needs.PROBABILITIES,
    better=Better.NEARER,
    bounds=(0.0, math.inf),
    decimals=2,
    follows_prevalence=True,
    multiclass=Form.NONE,
    of_each_class=True,
    on_request=True,
    question="How many {positives} are there for each one predicted? 1 is ideal.",
    leads_when="the probabilities are added up to plan for a whole group",
    blind_spot="Giving every {case} the prevalence scores perfectly, and opposite errors cancel.",
    read_with="calibration_slope",
    formula="number of positives / sum of the probabilities",
    statistic=observed_expected,
    interval=_ratio_interval,
    no_skill=1.0,
    needs_both_classes=False,
)


def scaled_brier(cases: Scored) -> Statistic:
    ratio = over_no_skill(brier, cases)
    return Statistic(1 - ratio.value, -ratio.influence)


def _skill_interval(found: Uncertainty) -> Interval | None:
    """Only the lower limit is on the log scale of the loss: with few events, the upper would be too low."""
    if found.value >= 1 or not has_spread(found.value, found.se):
        return None
    limits = 1 - log_wald(1 - found.value, found.se, found.z)[1], min(found.value + found.z * found.se, 1)
    return Interval(limits, found.named("influence"), found.se)


SCALED_BRIER = ScoreMetric(
    name="scaled_brier",
    word="scaled Brier score",
    aliases={"brier_skill_score": "Brier skill score", "ipa": "index of prediction accuracy"},
    also_called="Brier skill score",
    needs=Needs.PROBABILITIES,
    bounds=(-math.inf, 1.0),
    follows_prevalence=True,
    multiclass=Form.WHOLE,
    of_each_class=True,
    instead_nightly="brier",
    on_request=True,
    question="What share of the error of one average probability is removed? 0 is none, 1 is all.",
    leads_when="the probability itself is used, and must beat quoting the average to everyone",
    blind_spot="It does not say whether a low value comes from poor ranking or poor calibration.",
    read_with="roc_auc",
    formula="1 − Brier score / Brier score of the average probability",
    statistic=scaled_brier,
    interval=_skill_interval,
    no_skill=0.0,
    skewed_as=Form.WHOLE,
)


def ici(cases: Scored) -> Statistic:
    """The influence has two parts: a case's own distance, and its pull on the curve."""
    ranking, fit = cases.ranking, smoothed(cases.outcomes)
    if fit is None:
        raise Undefined("the probabilities separate the classes, so no curve can be fitted")
    sizes = ranking.positives + ranking.negatives
    total, gaps, spread = float(sizes.sum()), fit.fitted - ranking.scores, fit.fitted * (1 - fit.fitted)
    value = dot(sizes, np.abs(gaps)) / total
    slopes = fit.columns @ (sizes * spread * np.where(gaps < 0, -1, 1))
    pull, own = (fit.covariance @ slopes) @ fit.columns, np.abs(gaps) - value
    influence = ranking.by_row(own + pull * (1 - fit.fitted), own - pull * fit.fitted) / total
    return Statistic(value, influence, math.sqrt(dot(sizes, spread)) / total)


def _distance_interval(found: Uncertainty) -> Interval:
    """A distance is not normal near zero, so the lower limit allows for all that noise could have added.

    The upper one allows, as Wilson's does, for outcomes that were rarer in the sample than they are.
    """
    se = max(found.se, found.model_se or 0.0) if found.direct else found.se
    unseen = found.z**2 / (2 * sum(found.sizes))
    low = found.value - (found.z + NOISE_IN_CURVE) * se
    high = found.value + unseen + math.hypot(found.z * se, unseen)
    return Interval(clipped((low, high), found.bounds), "distance", se)


ICI = ScoreMetric(
    name="ici",
    word="ICI",
    aliases={"integrated_calibration_index": "integrated calibration index"},
    also_called="integrated calibration index",
    needs=Needs.PROBABILITIES,
    better=Better.LOWER,
    ideal=0.0,
    shrinks_with_prevalence=True,
    follows_prevalence=True,
    multiclass=Form.NONE,
    of_each_class=True,
    instead_nightly="brier or observed_expected",
    on_request=True,
    question="How far is a probability from the observed rate, on average? 0 is ideal.",
    leads_when="each probability is quoted, so it must mean what it says",
    blind_spot="Giving every {case} the prevalence scores perfectly, and chance alone keeps it above 0.",
    read_with="roc_auc",
    formula="mean of |smoothed observed rate − probability|",
    statistic=ici,
    interval=_distance_interval,
    no_skill=0.0,
    noise_bias=NOISE_IN_CURVE,
)
