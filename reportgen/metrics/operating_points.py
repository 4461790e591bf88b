"""Rates at one point of the ranking: the top of the list, or where specificity or recall has a set value."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from reportgen.metrics.intervals import Interval, Uncertainty
from reportgen.metrics.kinds import Family, Form, PointMetric, Undefined
from reportgen.stats.arrays import Floats, dot
from reportgen.stats.normal import clipped
from reportgen.stats.operating_points import AtLeast, AtMost, Cut, Exactly, Rate, denominator, rate_at
from reportgen.stats.proportions import wilson
from reportgen.stats.scored import Scored, Statistic

FEWEST_BEYOND = 3  # cases expected beyond the threshold; with fewer, it may well lie beyond them all
LONGEST_LIST = 10**6
LENGTH = "a whole number of cases, such as 50, or a share of them, such as 5%"


def _interval(found: Uncertainty) -> Interval:
    """Widen Wilson's interval by the variance that choosing the threshold, or the design, adds to it."""
    value, size = found.value, found.denominator
    binomial = value * (1 - value) / size
    added = found.z * math.sqrt(max(found.se**2 - binomial, 0))
    low, high = wilson(value, size, found.z)
    limits = value - math.hypot(value - low, added), value + math.hypot(high - value, added)
    method = "wilson+threshold" if found.simple else "robust+threshold"
    return Interval(clipped(limits, found.bounds), method, max(found.se, math.sqrt(binomial)))


def _at_specificity(specificity: float, cases: Scored) -> Cut:
    return AtMost(cases, cases.mass * (cases.truth != 1), round(1 - specificity, 12))


def _at_recall(recall: float, cases: Scored) -> Cut:
    return AtLeast(cases, cases.mass * (cases.truth == 1), recall)


def _at_top(top: float, cases: Scored) -> Cut:
    """A number counts cases, and a share is of their weight. A group has its members in the whole list."""
    used = cases.mass if top < 1 else cases.sampling.count
    total = float(used.sum())
    if cases.whole is None:
        if top >= 1 and top > total:
            raise Undefined(f"there are fewer than {top:,.0f} cases")
        return Exactly(cases, used, top if top < 1 else top / total)
    whole = _at_top(top, cases.whole())
    place = whole.cases.ranking.reached(cases.scores)
    listed = dot(used, np.insert(whole.flagged, 0, 1)[place])
    return Exactly(cases, used, min(listed / total, 1))


def _statistic(rate: Rate, cut_of: Callable[[Scored], Cut], cases: Scored) -> Statistic:
    cut = cut_of(cases)
    if rate == "precision" and not cut.share:
        raise Undefined("none of these cases is in the top of the list")
    return rate_at(rate, cut, cut_elsewhere=cut.splits_ties and cases.whole is not None)


def _denominator(rate: Rate, cut_of: Callable[[Scored], Cut], cases: Scored) -> Floats:
    return denominator(rate, cut_of(cases))


def _metric(rate: Rate, cut_of: Callable[[Scored], Cut], **own: Any) -> PointMetric:
    return PointMetric(
        rate=rate,
        cut=cut_of,
        statistic=partial(_statistic, rate, cut_of),
        denominator=partial(_denominator, rate, cut_of),
        interval=_interval,
        percent=True,
        on_request=True,
        skewed_as=Form.MACRO,
        **own,
    )


def _length(top: float) -> tuple[str, str]:
    """Return a list's length as a metric's name has it, and as a sentence does."""
    return (f"{100 * top:g}%",) * 2 if top < 1 else (f"{top:.0f}", f"{top:,.0f}")


def _listed(top: float) -> str:
    noun = "of {cases}" if top < 1 else "{cases}" if top > 1 else "{case}"
    return f"the top {_length(top)[1]} {noun}"


def precision_at_top(top: float) -> PointMetric:
    key, length = _length(top)
    return _metric(
        "precision",
        partial(_at_top, top),
        top=top,
        name=f"precision@top={key}",
        word=f"precision in the top {length}",
        follows_prevalence=True,
        question=f"Of {_listed(top)}, what share are real {{positives}}?",
        multiclass=Form.NONE,
        leads_when=f"only {_listed(top)} can be followed up, and each wrong one wastes a place",
        blind_spot="It says nothing of the {positives} further down, and rises with how many there are.",
        read_with=f"recall@top={key}",
        formula=f"positives in the top {length} / cases in it",
        no_skill=lambda shares: float(shares[1]),
    )


def recall_at_top(top: float) -> PointMetric:
    key, length = _length(top)
    return _metric(
        "recall",
        partial(_at_top, top),
        top=top,
        name=f"recall@top={key}",
        word=f"recall in the top {length}",
        follows_prevalence=True,
        question=f"Of the real {{positives}}, what share are among {_listed(top)}?",
        multiclass=Form.NONE,
        leads_when=f"only {_listed(top)} can be followed up, and the rest are never seen",
        blind_spot="With more {positives} than places, even a perfect ranking scores low.",
        read_with=f"precision@top={key}",
        formula=f"positives in the top {length} / all positives",
        no_skill=top if top < 1 else None,
    )


def recall_at_specificity(specificity: float) -> PointMetric:
    share, rest = f"{100 * specificity:g}%", f"{100 - 100 * specificity:g}%"
    return _metric(
        "recall",
        partial(_at_specificity, specificity),
        name=f"recall@specificity={specificity:g}",
        word=f"recall at {share} specificity",
        question=f"Flagging at most {rest} of the {{negatives}}, what share of the {{positives}} is found?",
        multiclass_question=f"Flagging at most {rest} of the rest, what share of each class is found?",
        leads_when="false alarms have a fixed limit, and the threshold will be set to meet it",
        blind_spot="It sets its own threshold, so it does not show how the one in use performs.",
        read_with="roc_auc",
        formula=f"highest recall of any threshold whose specificity is {specificity:g} or more",
        fewest_negatives=round(FEWEST_BEYOND / min(specificity, 1 - specificity)),
        no_skill=0.0,
    )


def specificity_at_recall(recall: float) -> PointMetric:
    share = f"{100 * recall:g}%"
    return _metric(
        "specificity",
        partial(_at_recall, recall),
        name=f"specificity@recall={recall:g}",
        word=f"specificity at {share} recall",
        question=f"Finding {share} of the {{positives}}, what share of the {{negatives}} is cleared?",
        multiclass_question=f"Finding {share} of each class, what share of the rest is cleared?",
        leads_when="misses have a fixed limit, and the threshold will be set to meet it",
        blind_spot="It sets its own threshold, so it does not show how the one in use performs.",
        read_with="roc_auc",
        formula=f"highest specificity of any threshold whose recall is {recall:g} or more",
        fewest_positives=round(FEWEST_BEYOND / min(recall, 1 - recall)),
        no_skill=0.0,
    )


def _of_lists(build: Callable[[float], PointMetric], *spellings: str) -> Family:
    return Family(
        spellings=spellings,
        between=(0, LONGEST_LIST),
        build=lambda top: build(top) if top < 1 or top.is_integer() else None,
        takes=LENGTH,
    )


PRECISIONS_AT_TOP = _of_lists(precision_at_top, "precision@top={}", "ppv@top={}")
RECALLS_AT_TOP = _of_lists(recall_at_top, "recall@top={}", "sensitivity@top={}")
RECALLS_AT_SPECIFICITY = Family(
    spellings=("recall@specificity={}", "sensitivity@specificity={}"),
    between=(0, 1),
    build=recall_at_specificity,
)
SPECIFICITIES_AT_RECALL = Family(
    spellings=("specificity@recall={}", "specificity@sensitivity={}"),
    between=(0, 1),
    build=specificity_at_recall,
)
PRECISION_AT_TOP, RECALL_AT_TOP = precision_at_top(0.1), recall_at_top(0.1)
RECALL_AT_SPECIFICITY, SPECIFICITY_AT_RECALL = recall_at_specificity(0.95), specificity_at_recall(0.95)
