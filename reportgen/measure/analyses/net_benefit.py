"""Net benefit over a range of risks, and beside that of treating everyone at a few of them."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.errors import Location, ReportgenError
from reportgen.measure.analyses.bands import Point, band, point
from reportgen.measure.compare.differences import ModelPair
from reportgen.measure.estimators.estimates import estimate
from reportgen.measure.estimators.proportions import share
from reportgen.measure.estimators.two_by_two import attainable
from reportgen.measure.view import View
from reportgen.metrics import Costs, Counts
from reportgen.metrics.decisions import NET_BENEFIT
from reportgen.results.analyses import DecisionCurve, NetBenefit
from reportgen.results.comparisons import BenefitChange
from reportgen.results.estimate import Estimate
from reportgen.results.models import ModelResult
from reportgen.stats.dirichlet import central, draw_cells
from reportgen.stats.drawing import round_ceiling
from reportgen.stats.normal import clipped, spanning

RISK_STEPS = 50
BAND_DRAWS = 2_000  # at each step; more would not show in a figure
ROUND_RISKS = (1e-4, 2e-4, 5e-4, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, *(n / 10 for n in range(1, 10)))
USUAL_ROWS = 5
MARGIN = 1.25  # the curve runs this far past the highest risk of interest


def require_risks(models: Sequence[ModelResult], at: Location) -> None:
    """Refuse `study.risks` where no model gives the probability of one outcome."""
    if any(own.classes for own in models):
        fix = "remove `risks`, or name the class that would be treated with `positive`"
        raise ReportgenError("net benefit needs one outcome, and this task has several", at, fix)
    if not any(own.detail.scores == "probabilities" and not own.detail.scores_are_answers for own in models):
        has_scores = any(own.detail.scores and not own.detail.scores_are_answers for own in models)
        what = "these scores are not probabilities" if has_scores else "the predictions hold only answers"
        fix = "remove `risks`, or give each case's predicted probability, from 0 to 1, as the score"
        raise ReportgenError(f"net benefit at a stated risk needs probabilities, and {what}", at, fix)


def decision_curve(view: View) -> DecisionCurve:
    """Trace net benefit at the sample's prevalence, for which the probabilities are meant."""
    settings, prevalence = view.settings, float(view.shares[1])
    tabled = list(settings.risks or (usual_risks(prevalence) if settings.report == "appendix" else ()))
    own = [] if math.isnan(view.costs.risk) else [view.costs.risk]
    if tabled:
        top = min(MARGIN * tabled[-1], (1 + tabled[-1]) / 2)
    else:
        top = round_ceiling(max([10 * prevalence, *(MARGIN * risk for risk in own)]))
    steps = (round(top * step / RISK_STEPS, 14) for step in range(1, RISK_STEPS))
    risks = sorted({*steps, *tabled, *(risk for risk in own if risk < top)})
    stated = settings.prevalence
    projected = settings.risks or usual_risks(stated) if stated and tabled else ()
    return DecisionCurve(
        net_benefit=band([_point(view, risk) for risk in risks]),
        flag_all=[_of_treating_all(prevalence, risk) for risk in risks],
        rows=[_row(view, risk) for risk in tabled],
        at_prevalence=[_row(view.in_use(NET_BENEFIT), risk) for risk in projected],
    )


def benefit_changes(pair: ModelPair) -> list[BenefitChange]:
    """Compare two models at each tabled risk, on the same cases."""
    view, found = pair.model, []
    are_risks = view.task.has_positive_class and view.probabilities and pair.baseline.probabilities
    if not (are_risks and pair.paired and view.support.all()) or pair.only_threshold:
        return []
    for risk in view.settings.risks or usual_risks(float(view.shares[1])):
        own, other = (_treating_from(one, risk) for one in (view, pair.baseline))
        gain = replace(pair, model=own, baseline=other).compare_as_given(NET_BENEFIT)
        if gain.difference is not None:
            limits = None if gain.low is None or gain.high is None else (gain.low, gain.high)
            found.append(
                BenefitChange(risk=risk, difference=Estimate.of(gain.difference, limits, gain.detail.method))
            )
    return found


def usual_risks(prevalence: float) -> list[float]:
    """Choose the round risks nearest to the prevalence, around which a model can change decisions."""
    odds = prevalence / (1 - prevalence)
    return sorted(sorted(ROUND_RISKS, key=lambda risk: abs(math.log(risk / (1 - risk) / odds)))[:USUAL_ROWS])


def _of_treating_all(prevalence: float, risk: float) -> float:
    return prevalence - (1 - prevalence) * risk / (1 - risk)


def _treating_from(view: View, risk: float) -> View:
    assert view.scores is not None
    return view.changed(
        predicted=(view.scores >= risk).astype(np.int64), costs=Costs(risk=risk), price=None, apparent=False
    )


def _point(view: View, risk: float) -> Point:
    if not view.design.simple:
        return point(risk, estimate(_treating_from(view, risk), NET_BENEFIT))
    counts, costs = view.ranking.cells(risk), Costs(risk=risk)
    value = float(NET_BENEFIT(Counts(*counts), costs))
    drawn = NET_BENEFIT(Counts(*draw_cells(counts, draws=BAND_DRAWS)), costs)
    return risk, value, central(drawn, value, view.confidence)


def _row(view: View, risk: float) -> NetBenefit:
    model = _treating_from(view, risk)
    everyone = model.changed(predicted=np.ones_like(view.truth))
    own = estimate(model, NET_BENEFIT)
    if view.prior is None:
        prevalence = share(view, view.positive)
        low, high = (_of_treating_all(limit, risk) for limit in prevalence.limits or (0, 0))
        treat_all = Estimate.of(
            _of_treating_all(prevalence.point, risk), prevalence.limits and (low, high), prevalence.method
        )
    else:  # a stated prevalence is taken as known
        treat_all = Estimate.of(_of_treating_all(float(view.prior[1]), risk), None, None)
    gain = ModelPair("model", "everyone", model, everyone, paired=True).compare_as_given(NET_BENEFIT)
    # At best the model spares every negative, and at worst it misses every positive.
    least, most = attainable(model, NET_BENEFIT)
    difference, limits = gain.difference or 0.0, None
    if gain.low is not None and gain.high is not None:
        limits = spanning(clipped((gain.low, gain.high), (-most, -least)), (difference, difference))
    return NetBenefit(
        risk=risk,
        model=own,
        treat_all=treat_all,
        difference=Estimate.of(difference, limits, gain.detail.method),
    )
