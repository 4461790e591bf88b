"""What other thresholds would do: the curve, a table to choose from, and the scores of each class."""

import sys
from collections.abc import Iterable, Iterator
from itertools import repeat

import numpy as np

from reportgen.results.analyses import OFF_THE_AXIS, Cells, Curve, Histogram, ThresholdRow
from reportgen.results.models import Threshold
from reportgen.stats.arrays import Floats, Ints
from reportgen.stats.drawing import even_edges, round_ceiling, rounded_down, shortest_between, thinned
from reportgen.stats.ranking import Ranking

CURVE_POINTS = 400
SLIDER_STOPS = 120
HISTOGRAM_BINS = 40
LOWEST_ON_LOG_SCALE, LOG_SCALE_BELOW = 1e-30, 0.06
TABLE_RECALLS = (0.99, 0.95, 0.9, 0.8, 0.7, 0.5, 0.25)
FEWEST_ROWS = 6
MOST_ON_A_SCALE = 16  # a score with no more values has a row for each
NEAR_IN_RECALL, NEAR_IN_FALSE_POSITIVES = 0.02, 0.1


def as_cells(cells: Floats) -> Cells:
    tp, fp, fn, tn = cells.tolist()
    return Cells(tp=tp, fp=fp, fn=fn, tn=tn)


def curve(ranking: Ranking, sign: int, threshold: Threshold | None) -> Curve:
    tp, fp, scores = ranking.tp, ranking.fp, ranking.scores
    scaled = scores / (max(abs(scores[0]), abs(scores[-1])) or 1)
    along = scaled / ((scaled[0] - scaled[-1]) or 1)
    kept = thinned([tp / (tp[-1] or 1), fp / (fp[-1] or 1), tp / (tp + fp), along], CURVE_POINTS)
    if threshold:
        kept = np.union1d(kept, [max(ranking.reached(sign * threshold.value) - 1, 0)])
    return Curve(thresholds=(sign * scores[kept] + 0.0).tolist(), tp=tp[kept].tolist(), fp=fp[kept].tolist())


def stops(ranking: Ranking, sign: int) -> Curve:
    tp, fp = ranking.tp, ranking.fp
    levels = thinned([tp / tp[-1], fp / fp[-1]], SLIDER_STOPS)
    cuts = np.array([shortest_between(_score_below(ranking, n + 1), ranking.scores[n]) for n in levels])
    return Curve(thresholds=(sign * cuts + 0.0).tolist(), tp=tp[levels].tolist(), fp=fp[levels].tolist())


def histogram(ranking: Ranking, sign: int, probabilities: bool) -> Histogram:
    return _binned(ranking, sign, _even_bins(ranking, probabilities))


def split_histogram(
    ranking: Ranking, sign: int, probabilities: bool, threshold: Threshold | None
) -> Histogram:
    if threshold is None:
        return histogram(ranking, sign, probabilities)
    cut = sign * threshold.value
    # On an even scale, a low threshold and all the cases under it would be squeezed into one bar.
    logarithmic = probabilities and LOWEST_ON_LOG_SCALE < cut < LOG_SCALE_BELOW
    if logarithmic:
        edges = np.logspace(np.floor(np.log10(cut)) - 1, 0, HISTOGRAM_BINS + 1)
    else:
        edges = _even_bins(ranking, probabilities)
    if edges[0] < cut < edges[-1]:
        if len(edges) > 2:
            edges = np.delete(edges, 1 + np.argmin(np.abs(edges[1:-1] / 2 - cut / 2)))
        edges = np.union1d(edges, [cut])
    return _binned(ranking, sign, edges, logarithmic)


def _even_bins(ranking: Ranking, probabilities: bool) -> Floats:
    highest, lowest = float(ranking.scores[0]), float(ranking.scores[-1])
    if max(highest, -lowest) > OFF_THE_AXIS:
        drawn = ranking.scores[np.abs(ranking.scores) <= OFF_THE_AXIS]
        highest, lowest = (float(drawn[0]), float(drawn[-1])) if len(drawn) else (OFF_THE_AXIS, -OFF_THE_AXIS)
    if probabilities:
        return np.round(np.linspace(0, round_ceiling(highest or 1), HISTOGRAM_BINS + 1), 14)
    return even_edges(lowest, highest, HISTOGRAM_BINS)


def _binned(ranking: Ranking, sign: int, edges: Floats, logarithmic: bool = False) -> Histogram:
    # A score on an edge joins the flagged side, as it would at a threshold there.
    from_edge = np.append(ranking.cells(np.array([-np.inf, *edges[1:-1]]))[:2], [[0], [0]], axis=1)
    positives, negatives = (from_edge[:, :-1] - from_edge[:, 1:])[:, ::sign].tolist()
    drawn = (sign * edges[::sign] + 0.0).tolist()
    return Histogram(edges=drawn, positives=positives, negatives=negatives, logarithmic=logarithmic)


def shortened(cut: float, rankings: Iterable[Ranking]) -> float:
    """Find the shortest number within a thousandth of a threshold that flags the same cases in each."""
    above, at_most = cut - abs(cut) / 1000, min(cut + abs(cut) / 1000, sys.float_info.max)
    for ranking in rankings:
        reach = int(ranking.reached(cut))
        above = max(above, _score_below(ranking, reach))
        at_most = min(at_most, float(ranking.scores[reach - 1])) if reach else at_most
    return shortest_between(above, at_most)


def threshold_table(ranking: Ranking, sign: int, threshold: float | None) -> list[ThresholdRow]:
    """List some thresholds, from the one that flags most to the strictest."""
    if not (ranking.tp[-1] and ranking.fp[-1]):
        return []
    levels, is_scale = len(ranking.scores), _is_scale(ranking)
    # The lowest score is left out, since a threshold there flags every case.
    wanted = [
        level for level in (range(levels) if is_scale else _useful_levels(ranking)) if level < levels - 1
    ]
    by_reach = {int(ranking.reached(cut)): cut for cut in _round_cuts(ranking, wanted, is_scale)}
    reported = None
    if threshold is not None:
        cut = sign * threshold
        reported = int(ranking.reached(cut))
        if not is_scale:
            by_reach = {
                reach: other for reach, other in by_reach.items() if not _is_near(ranking, other, cut)
            }
        by_reach[reported] = cut
    return [
        ThresholdRow(
            threshold=sign * cut + 0.0, cells=as_cells(ranking.cells(cut)), reported=reach == reported
        )
        for reach, cut in sorted(by_reach.items(), reverse=True)
    ]


def _useful_levels(ranking: Ranking) -> list[int]:
    """Pick corners of the ROC curve near round recalls, since a neighbour beats any other threshold."""
    gains = ranking.positives > 0
    corners = np.flatnonzero(gains & np.append(ranking.negatives[1:] > 0, True))
    wanted = np.searchsorted(ranking.tp[corners], np.array(TABLE_RECALLS) * ranking.tp[-1] * (1 - 1e-12))
    levels = dict.fromkeys(corners[wanted].tolist())
    for others in (corners, np.flatnonzero(gains), np.arange(len(gains))):
        if len(levels) < FEWEST_ROWS:
            levels |= dict.fromkeys(
                _spread(others[~np.isin(others, list(levels))], FEWEST_ROWS - len(levels))
            )
    return list(levels)


def _spread(levels: Ints, count: int) -> list[int]:
    if len(levels) <= count:
        return [int(level) for level in levels]
    return [int(levels[(2 * i + 1) * len(levels) // (2 * count)]) for i in range(count)]


def _score_below(ranking: Ranking, reach: int) -> float:
    return float(ranking.scores[reach]) if reach < len(ranking.scores) else -np.inf


def _is_scale(ranking: Ranking) -> bool:
    """Say whether the score has few values, rather than the sample few cases."""
    return bool(len(ranking.scores) <= min(MOST_ON_A_SCALE, (ranking.tp[-1] + ranking.fp[-1]) / 2))


def _is_near(ranking: Ranking, cut: float, other: float) -> bool:
    """Say whether two thresholds have nearly the same outcomes."""
    (tp, fp, _, _), (other_tp, other_fp, _, _) = ranking.cells(cut), ranking.cells(other)
    return bool(
        abs(tp - other_tp) <= NEAR_IN_RECALL * ranking.tp[-1]
        and abs(fp - other_fp) <= 1 + NEAR_IN_FALSE_POSITIVES * min(other_fp, ranking.fp[-1] - other_fp)
    )


def _round_cuts(ranking: Ranking, levels: list[int], is_scale: bool) -> list[float]:
    """Round these levels' scores alike, as far as leaves their outcomes apart and nearly the same."""
    scores = ranking.scores[levels].tolist()
    if is_scale and all(float(f"{score:.4g}") == score for score in scores):
        return list(scores)
    for cuts in _roundings(scores):
        reaches = {int(ranking.reached(cut)) for cut in cuts} - {len(ranking.scores)}
        if len(reaches) == len(cuts) and all(map(_is_near, repeat(ranking), cuts, scores)):
            return cuts
    return list(scores)


def _roundings(scores: list[float]) -> Iterator[list[float]]:
    """Try a common last place first, and then a common number of digits, which suits skewed scores."""
    largest = max(map(abs, scores), default=0)
    for digits in (2, 3):
        yield [rounded_down(score, digits, largest) for score in scores]
    for digits in range(2, 16):
        yield [rounded_down(score, digits, score) for score in scores]
