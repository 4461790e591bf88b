"""Curves with pointwise intervals, such as predictive values over prevalences."""

from collections.abc import Sequence

import numpy as np

from reportgen.measure.estimators import two_by_two
from reportgen.measure.view import View
from reportgen.metrics import PredictiveValue, Undefined
from reportgen.metrics.decisions import NPV, PRECISION
from reportgen.results.analyses import Band, PrevalenceCurve
from reportgen.results.estimate import Estimate
from reportgen.stats.normal import Limits, spanning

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
