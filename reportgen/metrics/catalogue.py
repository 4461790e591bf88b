"""Every metric, by name and by the spellings that a config may use."""

import re
from functools import cache

from reportgen.metrics import decisions, scores
from reportgen.metrics.kinds import Metric

CATALOGUE: dict[str, Metric] = {
    metric.name: metric
    for metric in (
        decisions.RECALL,
        decisions.SPECIFICITY,
        decisions.PRECISION,
        decisions.NPV,
        decisions.FALSE_NEGATIVE_RATE,
        decisions.FALSE_POSITIVE_RATE,
        decisions.ACCURACY,
        decisions.BALANCED_ACCURACY,
        decisions.F1,
        decisions.MCC,
        decisions.KAPPA,
        decisions.YOUDEN,
        decisions.LR_POSITIVE,
        decisions.LR_NEGATIVE,
        decisions.NET_BENEFIT,
        decisions.COST,
        scores.ROC_AUC,
        scores.AVERAGE_PRECISION,
        scores.BRIER,
        scores.LOG_LOSS,
        scores.CALIBRATION_SLOPE,
        scores.CALIBRATION_INTERCEPT,
    )
}
SPELLINGS = {spelling: metric for metric in CATALOGUE.values() for spelling in (metric.name, *metric.aliases)}
F_BETA = re.compile(r"f([0-9]{1,2}(?:\.[0-9]{1,3})?)(?:_score)?")


def _folded(spelling: str) -> str:
    return re.sub(r"[\s_-]+(?=\w)", "_", spelling.strip().casefold().replace("−", "-"))


@cache
def find_metric(spelling: str) -> Metric | None:
    folded = _folded(spelling)
    if folded in SPELLINGS:
        return SPELLINGS[folded]
    match = F_BETA.fullmatch(folded)
    if not match or float(match[1]) == 0:
        return None
    metric = decisions.f_beta(float(match[1]))
    return CATALOGUE.get(metric.name, metric)


def metric_named(name: str) -> Metric:
    """For names that have been validated."""
    metric = find_metric(name)
    if metric is None:
        raise KeyError(name)
    return metric


def word_for(spelling: str) -> str:
    """What to call a metric in a report whose config spells it this way."""
    metric = metric_named(spelling)
    return metric.aliases.get(_folded(spelling), metric.word)
