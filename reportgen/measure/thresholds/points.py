"""Where each metric that sets its own threshold cuts the ranking, and the cases on either side."""

import numpy as np

from reportgen.measure.estimators.estimates import estimate
from reportgen.measure.thresholds.tradeoff import as_cells
from reportgen.measure.view import View
from reportgen.metrics import PointMetric
from reportgen.results.analyses import Point
from reportgen.stats.arrays import dot


def points(view: View, sign: int) -> dict[str, Point]:
    return {
        metric.name: _point(view.in_use(metric), metric, sign)
        for metric in view.reported_metrics
        if isinstance(metric, PointMetric) and not estimate(view.in_use(metric), metric).undefined
    }


def _point(view: View, metric: PointMetric, sign: int) -> Point:
    cut, count = metric.cut(view.scored), view.design.count
    flagged, sides = cut.flagged_rows, (count * view.positive, count * ~view.positive)
    cells = np.array([dot(side, part) for part in (flagged, 1 - flagged) for side in sides])
    sharing = count * ((flagged > 0) & (flagged < 1))
    reached = view.ranking.scores[cut.flagged > 0]
    return Point(
        threshold=sign * float(reached[-1]) + 0.0 if len(reached) else None,
        cells=as_cells(cells.round(6)),
        tied=int(sharing.sum()) if sharing.sum() > 1 else 0,
        places=round(dot(sharing, flagged), 6),
    )
