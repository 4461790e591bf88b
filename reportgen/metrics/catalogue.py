"""Every metric, by name and by the spellings that a config may use."""

import re
from collections.abc import Iterator
from functools import cache

from reportgen.metrics import decisions, scores
from reportgen.metrics.coverage import COVERAGE
from reportgen.metrics.kinds import Metric, Multiclass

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
        COVERAGE,
    )
}
SPELLINGS = {spelling: metric for metric in CATALOGUE.values() for spelling in (metric.name, *metric.aliases)}
F_BETA = re.compile(r"f([0-9]{1,2}(?:\.[0-9]{1,3})?)(?:_score)?")
AVERAGED = (
    re.compile(r"(?P<kind>macro|micro|weighted)(?:_(?:avg|averaged?))?_(?P<metric>.+)"),
    re.compile(r"(?P<metric>.+)_(?P<kind>macro|micro|weighted)"),
)


def _folded(spelling: str) -> str:
    return re.sub(r"[\s_-]+(?=\w)", "_", spelling.strip().casefold().replace("−", "-"))


def averaging_in(spelling: str) -> tuple[str, Metric] | None:
    """For `macro_f1` or `f1_weighted`: the kind of average over the classes, and what is averaged."""
    return next(((kind, metric) for kind, _, metric in _averages(spelling)), None)


def _averages(spelling: str) -> Iterator[tuple[str, str, Metric]]:
    folded = _folded(spelling)
    if folded == "macro_average_precision":
        return  # of precision, or of average precision?
    for match in filter(None, (pattern.fullmatch(folded) for pattern in AVERAGED)):
        metric = _plain_metric(match["metric"])
        if metric and metric.multiclass is Multiclass.MACRO:
            yield match["kind"], match["metric"], metric


def _without_macro(spelling: str) -> str:
    """With several classes, the plain metric is the macro average."""
    return next((plain for kind, plain, _ in _averages(spelling) if kind == "macro"), _folded(spelling))


@cache
def find_metric(spelling: str) -> Metric | None:
    return _plain_metric(_without_macro(spelling))


def _plain_metric(folded: str) -> Metric | None:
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
    return metric.aliases.get(_without_macro(spelling), metric.word)
