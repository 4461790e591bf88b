"""How much a threshold chosen on the test cases flatters the results on them."""

import numpy as np

from reportgen.measure.estimators.two_by_two import evaluate
from reportgen.measure.thresholds.rules import UNREACHABLE, Rule, candidates
from reportgen.measure.view import View
from reportgen.metrics import CountMetric, Counts, LikelihoodRatio
from reportgen.stats.arrays import Floats, Ints
from reportgen.stats.dirichlet import generator
from reportgen.stats.ranking import Ranking

RESAMPLES = 2_000
BATCH = 250
QUANTILES = 500
FEWEST_USABLE = 0.8 * RESAMPLES


def corrected(view: View, rule: Rule, cells: Floats) -> tuple[dict[str, float], str | None]:
    """Take the optimism off each decision metric of the apparent `cells`, or say why that cannot be done."""
    if not view.design.simple:
        return {}, "resampling single cases would ignore the weights or clusters"
    resampled, original = _reselected(view.ranking, rule)
    if resampled.shape[1] < FEWEST_USABLE:
        return {}, "the target is out of reach in too many resamples"
    values = {}
    for metric in (*view.reported_metrics, rule.metric):
        # Ratios can be infinite, and without costs the price of a false alarm moves with the threshold.
        unpriced = metric.priced_by and not view.settings.costs.gives(metric.priced_by)
        if not isinstance(metric, CountMetric) or isinstance(metric, LikelihoodRatio) or unpriced:
            continue
        used = view.in_use(metric)
        apparent = evaluate(used, metric, cells)
        gaps = evaluate(used, metric, resampled) - evaluate(used, metric, original)
        gaps = gaps[np.isfinite(gaps)]
        if np.isfinite(apparent) and len(gaps) >= FEWEST_USABLE:
            values[metric.name] = float(np.clip(apparent - gaps.mean(), *metric.bounds))
    return values, None


def _reselected(ranking: Ranking, rule: Rule) -> tuple[Floats, Floats]:
    """Return the cells at each resample's own threshold, in that resample and in the original cases."""
    sides = _binned(ranking)
    whole, random = _stacked(candidates(*sides)), generator()
    resampled, original = [], []
    for _ in range(RESAMPLES // BATCH):
        counts = candidates(*(_resample(side, random) for side in sides))
        chosen: Ints = rule.choose(counts)
        usable = np.flatnonzero(chosen != UNREACHABLE)
        resampled.append(_stacked(counts)[:, usable, chosen[usable]])
        original.append(whole[:, chosen[usable]])
    return np.concatenate(resampled, axis=1), np.concatenate(original, axis=1)


def _stacked(counts: Counts) -> Floats:
    return np.array([counts.tp, counts.fp, counts.fn, counts.tn])


def _resample(side: Floats, random: np.random.Generator) -> Floats:
    held, drawn = side > 0, np.zeros((BATCH, len(side)))
    drawn[:, held] = random.multinomial(int(side.sum()), side[held] / side.sum(), BATCH)
    return drawn


def _binned(ranking: Ranking) -> tuple[Floats, Floats]:
    """Many scores are merged between quantiles of each class. A small class keeps every one of its own."""
    if len(ranking.scores) <= 2 * QUANTILES:
        return ranking.positives, ranking.negatives
    along = np.arange(1, QUANTILES + 1) / QUANTILES
    ends = np.union1d(*(np.searchsorted(total, along * total[-1]) for total in (ranking.tp, ranking.fp)))
    return np.diff(ranking.tp[ends], prepend=0), np.diff(ranking.fp[ends], prepend=0)
