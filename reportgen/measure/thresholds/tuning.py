"""A threshold chosen by a rule, on tuning cases or on the test cases themselves."""

import math

import numpy as np

from reportgen.config import ThresholdRule
from reportgen.errors import Location, ReportgenError
from reportgen.measure.thresholds.optimism import corrected
from reportgen.measure.thresholds.rules import ROUNDING, UNREACHABLE, Rule, candidates
from reportgen.measure.view import View
from reportgen.metrics import CountMetric
from reportgen.results.analyses import Tuning
from reportgen.stats.drawing import shortest_between
from reportgen.stats.guarantee import cases_for_guarantee, guaranteed_rank


def tuned(setting: ThresholdRule, on: View, test: View, at: Location) -> tuple[float, Tuning]:
    """Return the threshold, on the scale where higher means positive, and how it was found."""
    source = "the test data" if on is test else "the tuning data"
    if not on.support.all():
        side = "negative" if on.support[1] else "positive"
        fix = "choose it on cases of both classes with `tune_on`, or give `threshold` a number"
        raise ReportgenError(f"no threshold can be chosen, because {source} has no {side} cases", at, fix)
    metric, ranking = setting.metric, on.ranking
    assert isinstance(metric, CountMetric)
    if on.prices_each_case(metric):
        return _cheapest(metric, on, test)
    rank = _guaranteed_rank(setting, on, source, at) if setting.guarantee else None
    rule = Rule(metric, setting.target, on.costs, on.in_use(metric).prior, rank)
    counts = candidates(ranking.positives, ranking.negatives)
    reach, values = int(rule.choose(counts)), rule.values(counts)
    if reach == UNREACHABLE:
        best = math.floor(float(np.nanmax(values)) * 1e4 + 1e-9) / 1e4
        where = source if rule.prior is None else f"{source}, at the stated prevalence"
        what = f"no threshold reaches a {metric.word} of {setting.target:g} on {where}"
        raise ReportgenError(
            what, at, f"the most that any threshold reaches is {best:g}; ask for that or less"
        )

    if rank is not None and setting.specificity is not None:
        threshold = finite(math.nextafter(ranking.scores[reach], math.inf), at)
    else:
        threshold = finite(flagging_top(reach, on, test), at)
    corrections, not_corrected = corrected(on, rule, ranking.cells(threshold)) if on is test else ({}, None)
    return threshold, Tuning(
        metric=metric.name,
        target=setting.target,
        guarantee=setting.guarantee,
        cases=on.n,
        positives=int(on.support[1]),
        reached=float(values[reach]),
        corrected=corrections,
        not_corrected=not_corrected,
    )


def _cheapest(metric: CountMetric, on: View, test: View) -> tuple[float, Tuning]:
    """Count each case by its own price, and take the highest of the thresholds that lose least."""
    assert on.price is not None
    mass = on.in_use(metric).mass
    priced = on.ranking.reweighted(mass * on.price / mass.sum())
    counts = candidates(priced.positives, priced.negatives)
    costs = counts.fn + counts.fp
    reach = int((costs <= costs.min() * (1 + ROUNDING)).argmax())
    return flagging_top(reach, on, test), Tuning(
        metric=metric.name,
        target=None,
        guarantee=False,
        cases=on.n,
        positives=int(on.support[1]),
        reached=float(costs[reach]),
        corrected={},
        not_corrected="resampling the scores would ignore each case's own price" if on is test else None,
    )


def finite(threshold: float, at: Location) -> float:
    if math.isinf(threshold):
        raise ReportgenError("the threshold would lie beyond the largest number", at, "rescale the scores")
    return threshold


def flagging_top(reach: int, on: View, test: View) -> float:
    """Return the threshold that flags this many distinct scores. For none, it flags no test case either."""
    if reach:
        return float(on.ranking.scores[reach - 1])
    highest = max(float(view.ranking.scores[0]) for view in (on, test) if view.n)
    beyond = highest + (abs(highest) / 100 or 0.01)
    if not highest < beyond < math.inf:
        return math.nextafter(highest, math.inf)
    return shortest_between(highest, beyond)


def _guaranteed_rank(setting: ThresholdRule, on: View, source: str, at: Location) -> int:
    assert setting.target is not None
    if not on.design.simple:
        what = "a guarantee holds only for independent cases that count equally"
        raise ReportgenError(
            what, at, "remove `guarantee`, or tune on data with no weights and one row for each cluster"
        )
    of_recall = setting.recall is not None
    size, side = int(on.support[int(of_recall)]), "positive" if of_recall else "negative"
    if rank := guaranteed_rank(size, setting.target, on.confidence):
        return rank
    needed = cases_for_guarantee(setting.target, on.confidence)
    most = math.floor((1 - on.confidence) ** (1 / size) * 1e4) / 1e4
    raise ReportgenError(
        f"a guaranteed {setting.metric.word} of {setting.target:g} needs at least {needed:,} {side} cases, "
        f"and {source} has {size:,}",
        at,
        f"add cases, remove `guarantee`, or ask for {most:g} or less",
    )
