"""The area under the precision-recall curve, without interpolation."""

import math

import numpy as np

from reportgen.metrics.intervals import Interval, Uncertainty
from reportgen.metrics.kinds import ScoreMetric
from reportgen.stats.arrays import dot
from reportgen.stats.normal import logit_wald
from reportgen.stats.proportions import wilson
from reportgen.stats.ranking import Ranking
from reportgen.stats.scored import Scored, Statistic


def average_precision(cases: Scored) -> Statistic:
    """A counted case's influence is about the effect of removing it, which near the top exceeds the slope."""
    ranking = cases.ranking
    flagged = ranking.tp + ranking.fp
    step = ranking.positives / flagged
    right, wrong = dot(step, ranking.tp), dot(step, ranking.fp)
    value = right / (right + wrong)
    pull = step / (np.maximum(flagged - 1, 1) if cases.counted else flagged)
    raises, lowers = ((pull * total)[::-1].cumsum()[::-1] for total in (ranking.fp, ranking.tp))
    positives = cases.divisor(float(ranking.tp[-1]))
    influence = ranking.by_row((ranking.tp / flagged - value + raises) / positives, -lowers / positives)
    return Statistic(value, influence)


def _bias(ranking: Ranking) -> float:
    """Estimate the upward bias: each positive counts itself in the precision at its own score."""
    flagged = ranking.tp + ranking.fp
    return dot(ranking.positives, ranking.fp / (flagged * np.maximum(flagged, 1))) / float(ranking.tp[-1])


def _interval(found: Uncertainty) -> Interval:
    value, positives = found.value, found.sizes[1]
    binomial = math.sqrt(value * (1 - value) / positives)
    # The influence variance runs small with few positives, so the binomial one is its floor.
    floored = max(found.se, binomial), found.named("influence", "robust+binomial")
    se, method = (binomial, "logit") if found.direct else floored
    size = value * (1 - value) / se**2 if value < 1 else positives
    # Nearer to 1, the logit interval's lower limit would fall as the value rose.
    if 2 * value - 1 < math.sqrt(size / (size + found.z**2)):
        return Interval(logit_wald(value, se, found.z), method, se)
    method = found.named("wilson", "robust-wilson" if value < 1 else "kish-wilson")
    return Interval(wilson(value, size, found.z), method, se)


AVERAGE_PRECISION = ScoreMetric(
    name="average_precision",
    word="average precision",
    aliases={"ap": "AP", "auprc": "AUPRC", "pr_auc": "PR AUC"},
    follows_prevalence=True,
    question="Going down the ranking, how high does precision stay?",
    multiclass_question="Going down each class's ranking, how high does precision stay?",
    leads_when="the class is rare and the top of the ranking is what gets used",
    blind_spot="Chance level is the prevalence, so it cannot be compared across data sets.",
    read_with="roc_auc",
    formula="mean of the precision at each positive's score",
    statistic=average_precision,
    interval=_interval,
    model_based=True,
    no_skill=lambda shares: float(shares[1]),
    bias=_bias,
    fewest_positives_per_fold=10,  # on fewer it is far too high, and no average over folds mends that
)
