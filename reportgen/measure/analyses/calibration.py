"""Predicted against observed risk."""

import numpy as np
import scipy

from reportgen.measure.analyses.bands import Point, band, point
from reportgen.measure.estimators.estimates import estimate
from reportgen.measure.estimators.influence import (
    critical_for,
)
from reportgen.measure.estimators.proportions import share
from reportgen.measure.view import View
from reportgen.metrics import Needs, metric_named
from reportgen.metrics.risks import OBSERVED_EXPECTED
from reportgen.results.analyses import Calibration, RiskGroup
from reportgen.stats.arrays import Bools, Floats, dot
from reportgen.stats.calibration import CLIP, fit_spline, spline_columns
from reportgen.stats.logistic import Fit

FEWEST_FOR_SPLINE = 30
MOST_GROUPS = 10
CASES_PER_GROUP = 20
CURVE_POINTS = 40


def calibration(view: View) -> Calibration:
    assert view.scores is not None
    spline = _spline(view) if view.support.min() >= FEWEST_FOR_SPLINE else None
    is_tabled = view.settings.report == "appendix" and not view.one_class
    groups = _groups(view) if is_tabled or not spline else []
    return Calibration(
        observed=float(view.class_mass[1]),
        expected=dot(view.mass, view.scores),
        observed_to_expected=estimate(view, OBSERVED_EXPECTED),
        clipped=int(dot(view.design.count, (view.scores < CLIP) | (view.scores > 1 - CLIP))),
        kind="spline" if spline else "grouped",
        curve=band(spline or [point(group.predicted, group.share) for group in groups]),
        groups=groups if is_tabled else [],
    )


def class_calibration(view: View) -> dict[str, Calibration] | None:
    if not judges_probabilities(view):
        return None
    return {label: calibration(view.against_rest(index)) for index, label in enumerate(view.task.listed)}


def judges_probabilities(view: View) -> bool:
    """Say whether there are probabilities, and the config names a metric that needs them."""
    is_named = any(metric_named(name).needs is Needs.PROBABILITIES for name in view.settings.named)
    return is_named and view.probabilities and view.n > 0


def _spline(view: View) -> list[Point] | None:
    fitted = fit_spline(view.scored.outcomes)
    if fitted is None:
        return None
    fit, knots = fitted
    # Even on both scales, and not out to where a handful of cases would steer it.
    low, high = view.scored.outcomes.quantiles((0.005, 0.995))
    even = np.linspace(scipy.special.expit(low), scipy.special.expit(high), CURVE_POINTS)[1:-1]
    x = np.union1d(np.linspace(low, high, CURVE_POINTS), scipy.special.logit(even))
    columns = spline_columns(x, knots)
    centre, risks = fit.coefficients @ columns, scipy.special.expit(x).tolist()
    units = min(view.design.units_among(rows) for rows in (view.positive, ~view.positive))
    if units <= len(fit.coefficients):  # too few clusters to estimate a covariance of this size
        return [(risk, float(y), None) for risk, y in zip(risks, scipy.special.expit(centre), strict=True)]
    # Where one outcome is never seen the sandwich shrinks to nothing, so the fit's own variance is its floor.
    covariances, z = [fit.covariance], critical_for(view, units)
    if not view.design.simple:
        pulls = _pulls(view, fit, knots)
        covariances.append(fit.covariance @ view.design.covariance(pulls) @ fit.covariance)
        z = critical_for(view, units, pulls[0])
    se = np.sqrt(np.einsum("jn,cjk,kn->cn", columns, np.array(covariances), columns).max(0, initial=0))
    y, lows, highs = (scipy.special.expit(centre + side * z * se).tolist() for side in (0, -1, 1))
    return list(zip(risks, y, zip(lows, highs, strict=True), strict=True))


def _pulls(view: View, fit: Fit, knots: Floats) -> list[Floats]:
    """Return each row's pull on each coefficient, the intercept first."""
    columns = spline_columns(view.scored.outcomes.x, knots)
    fitted = scipy.special.expit(np.einsum("k,kn->n", fit.coefficients, columns))
    return [view.ranking.by_row(column * (1 - fitted), -column * fitted) for column in columns]


def _groups(view: View) -> list[RiskGroup]:
    """Make groups of about equal size. Cases with one probability stay together."""
    ranking, groups = view.ranking, min(MOST_GROUPS, max(2, view.n // CASES_PER_GROUP))
    sizes = ranking.positives + ranking.negatives
    middles = (ranking.tp + ranking.fp - sizes / 2) / sizes.sum()
    group = np.minimum((middles * groups).astype(np.int64), groups - 1)[ranking.slot // 2]
    return [_risk_group(view, group == code) for code in np.unique(group)[::-1]]


def _risk_group(view: View, rows: Bools) -> RiskGroup:
    assert view.scores is not None
    scores, count, mass = view.scores[rows], view.design.count[rows], view.mass[rows]
    return RiskGroup(
        lowest=float(scores.min()),
        highest=float(scores.max()),
        n=int(count.sum()),
        observed=int(dot(count, view.positive[rows])),
        expected=dot(count, scores),
        predicted=min(dot(mass, scores) / float(mass.sum()), 1.0),
        share=share(view, view.positive, rows),
    )
