"""The share of all the cases that the scores get right, such as top-K accuracy."""

from reportgen.measure.estimators import unseen
from reportgen.measure.estimators.influence import InfluenceFunction
from reportgen.measure.estimators.proportions import share
from reportgen.measure.view import View
from reportgen.metrics import ScoreShare
from reportgen.results.estimate import Estimate


def influence_function(view: View, metric: ScoreShare) -> InfluenceFunction:
    value, influence, _ = metric.statistic(view.scored)
    one_unit = max(
        float(unseen.by_class(view).max()) / view.n, 1 / view.design.effective_units(view.truth >= 0)
    )
    return InfluenceFunction(value, view.through_prior(influence), view.n, view.design.units, one_unit)


def estimate(view: View, metric: ScoreShare) -> Estimate:
    return share(view, metric.credit(view.scored))
