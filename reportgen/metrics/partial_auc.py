"""The area under the part of the ROC curve where specificity is high, in McClish's standardised form."""

from functools import partial

import numpy as np

from reportgen.metrics.intervals import Interval, Uncertainty
from reportgen.metrics.kinds import Family, Form, ScoreMetric
from reportgen.stats.arrays import Floats, divide, dot
from reportgen.stats.normal import has_spread, widened_by
from reportgen.stats.proportions import wilson
from reportgen.stats.ranking import Ranking, unsteadiness
from reportgen.stats.scored import Scored, Statistic

USUAL_SPECIFICITY = 0.9  # what plain `partial_auc` means
FEWEST_IN_RANGE = 3  # negatives; with fewer, the highest-scoring one alone decides the area
POSITIVES_PER_NEGATIVE_IN_RANGE = 4  # what each is worth in a small sample, found by simulation


def _slope(width: float) -> float:
    """Return the change in the standardised area for each unit of mean recall, which puts chance at 0.5."""
    return 1 / (2 - width)


def _within(width: float, ranking: Ranking) -> tuple[Floats, Floats]:
    """Follow each score over the false positive rates from 0 to `width`, with ties as a straight line.

    Return the share of its cases that is flagged at the end, and the share that is missed on average.
    """
    allowed, before = width * ranking.fp[-1], ranking.fp - ranking.negatives
    inside = np.clip(allowed - before, 0, ranking.negatives)
    flagged = np.where(
        ranking.negatives > 0, divide(inside, ranking.negatives), before <= allowed * (1 + 1e-12)
    )
    return flagged, np.minimum((before + inside * (1 - flagged / 2)) / allowed, 1)


def _statistic(width: float, cases: Scored) -> Statistic:
    ranking = cases.ranking
    positives, negatives = float(ranking.tp[-1]), float(ranking.fp[-1])
    flagged, missed = _within(width, ranking)
    last_recall, miss_rate = (min(dot(ranking.positives, part) / positives, 1) for part in (flagged, missed))
    # A negative within the range takes the place of one at its end, where recall is higher.
    own_recall = (ranking.tp - ranking.positives * (1 - flagged / 2)) / positives
    displaced = flagged * (own_recall - last_recall) / width
    influence = ranking.by_row(
        (miss_rate - missed) / cases.divisor(positives),
        (displaced + last_recall - (1 - miss_rate)) / cases.divisor(negatives),
    )
    return Statistic(1 - miss_rate * _slope(width), influence * _slope(width))


def _bias(width: float, ranking: Ranking) -> float:
    """Estimate the upward bias, which is about the rise in recall over the range's last negative."""
    flagged, missed = _within(width, ranking)
    rise = dot(ranking.positives, flagged + missed - 1) / float(ranking.tp[-1])
    return _slope(width) * rise / max(width * float(ranking.fp[-1]), 1)


def _interval(width: float, found: Uncertainty) -> Interval:
    """Make Wilson's interval for the mean recall, at the sample size that its variance implies."""
    recall, se = max(1 - (1 - found.value) / _slope(width), 0), found.se / _slope(width)
    negatives, positives = found.sizes
    fewest = min(positives, negatives * min(POSITIVES_PER_NEGATIVE_IN_RANGE * width, 1))
    size = recall * (1 - recall) / se**2 if has_spread(recall, se) and 0 < recall < 1 else fewest
    share = unsteadiness(fewest * min(recall, 1 - recall), found.simple)
    limits = widened_by(share, wilson(recall, size, found.z), wilson(recall, fewest, found.z))
    low, high = (1 - (1 - limit) * _slope(width) for limit in limits)
    return Interval((low, high), "robust-wilson", found.se)


def partial_auc(specificity: float) -> ScoreMetric:
    width, share = round(1 - specificity, 12), f"{100 * specificity:g}%"
    word = f"partial AUC above {share} specificity"
    return ScoreMetric(
        name=f"partial_auc@specificity={specificity:g}",
        word=word,
        aliases={"partial_auc": word} if specificity == USUAL_SPECIFICITY else {},
        bounds=(1 - _slope(width), 1.0),
        on_request=True,
        question=f"How high is recall while specificity is {share} or more? 0.5 is chance.",
        multiclass_question=f"How high is each class's recall at {share} specificity or more? 0.5 is chance.",
        leads_when="only a few false alarms can be afforded, whichever threshold is then chosen",
        blind_spot="It ignores the rest of the ranking, and rests on the few {negatives} that score highest.",
        read_with="roc_auc",
        formula=f"1 − (1 − mean recall over specificities from {specificity:g} to 1) / {2 - width:g}",
        statistic=partial(_statistic, width),
        interval=partial(_interval, width),
        bias=partial(_bias, width),
        denominator=lambda cases: (cases.truth == 1).astype(np.float64),
        fewest_negatives=round(FEWEST_IN_RANGE / width),
        no_skill=0.5,
        skewed_as=Form.MACRO,
    )


PARTIAL_AUCS = Family(spellings=("partial_auc@specificity={}",), between=(0, 1), build=partial_auc)
PARTIAL_AUC = partial_auc(USUAL_SPECIFICITY)
