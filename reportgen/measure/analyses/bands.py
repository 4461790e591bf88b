"""Curves with pointwise intervals: net benefit over risks, and predictive values over prevalences."""

import math
from collections.abc import Sequence

import numpy as np

from reportgen.measure.estimators import two_by_two
from reportgen.measure.estimators.estimates import estimate
from reportgen.measure.view import View
from reportgen.metrics import Costs, Counts, PredictiveValue, Undefined
from reportgen.metrics.decisions import NET_BENEFIT, NPV, PRECISION
from reportgen.results.analyses import Band, DecisionCurve, PrevalenceCurve
from reportgen.results.estimate import Estimate
from reportgen.stats.dirichlet import central, draw_cells
from reportgen.stats.drawing import round_ceiling
from reportgen.stats.normal import Limits, spanning

RISK_STEPS = 50
PREVALENCE_POINTS = 60

Point = tuple[float, float, Limits | None]


def band(points: Sequence[Point]) -> Band:
    limits = [spanning(limits, (y, y)) if limits else (None, None) for _, y, limits in points]
    return Band(
        x=[x for x, _, _ in points],
        y=[y for _, y, _ in points],
        low=[low for low, _ in limits],
        high=[high for _, high in limits],
    )


def point(x: float, y: Estimate) -> Point:
    return x, y.point, y.limits


def decision_curve(view: View) -> DecisionCurve:
    """Trace net benefit at the sample's prevalence, for which the probabilities are meant."""
    negative, positive = view.shares.tolist()
    own = [] if math.isnan(view.costs.risk) else [view.costs.risk]
    top = round_ceiling(max([10 * positive, *(1.25 * risk for risk in own)]))
    risks = sorted({*(round(top * step / RISK_STEPS, 14) for step in range(1, RISK_STEPS)), *own})
    return DecisionCurve(
        net_benefit=band([_net_benefit(view, risk) for risk in risks]),
        flag_all=[positive - negative * risk / (1 - risk) for risk in risks],
    )


def _net_benefit(view: View, risk: float) -> Point:
    assert view.scores is not None
    costs = Costs(risk=risk)
    if not view.design.simple:
        decided = view.changed(predicted=(view.scores >= risk).astype(np.int64), costs=costs)
        return point(risk, estimate(decided, NET_BENEFIT))
    counts = view.ranking.cells(risk)
    value = float(NET_BENEFIT(Counts(*counts), costs))
    return risk, value, central(NET_BENEFIT(Counts(*draw_cells(counts)), costs), value, view.confidence)


def prevalence_curve(view: View) -> PrevalenceCurve | None:
    """Trace predictive values at even steps of log-odds, through the sample's and the stated prevalence."""
    marked = [float(view.shares[1]), *filter(None, [view.settings.prevalence])]
    low, high = min(0.001, min(marked) / 2), max(0.9, (1 + max(marked)) / 2)
    odds = np.geomspace(low / (1 - low), high / max(1 - high, 1e-12), PREVALENCE_POINTS)
    prevalences = sorted({*(odds / (1 + odds)).tolist(), *marked})
    try:
        precision, npv = (_predictive_band(view, metric, prevalences) for metric in (PRECISION, NPV))
    except Undefined:  # the model gives only one answer
        return None
    return PrevalenceCurve(precision=precision, npv=npv)


def _predictive_band(view: View, metric: PredictiveValue, prevalences: list[float]) -> Band:
    ratio = two_by_two.ratio_behind(view, metric)
    return band(
        [
            (
                prevalence,
                two_by_two.predictive_limits(metric, (ratio.point, ratio.point), prevalence)[0],
                ratio.limits and two_by_two.predictive_limits(metric, ratio.limits, prevalence),
            )
            for prevalence in prevalences
        ]
    )
