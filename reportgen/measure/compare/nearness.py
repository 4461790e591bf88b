"""Whether one of two models is nearer to a metric's ideal value."""

from reportgen.measure.compare.differences import ModelPair
from reportgen.measure.estimators.estimates import influence_function
from reportgen.metrics import Better, Metric
from reportgen.results.comparisons import Comparison
from reportgen.stats.normal import two_sided_p


def with_distance_test(comparison: Comparison, pair: ModelPair, metric: Metric) -> Comparison:
    """Add the p-value of "both are equally far from the ideal", for a metric that has one.

    Two values are equally far if they are equal, or if their mean is the ideal. Both must be rejected, so the
    p-value is the larger of the two (an intersection-union test).
    """
    if metric.better is not Better.NEARER or comparison.p_value is None:
        return comparison
    model, baseline = pair.model.in_use(metric), pair.baseline.in_use(metric)
    new, old = influence_function(model, metric), influence_function(baseline, metric)
    freedom = pair.freedom(metric, new, old, sign=1)
    excess, se = new.value + old.value - 2 * metric.ideal, pair.se_of_sum(new.influence, old.influence)
    mirrored_p = two_sided_p(excess / se, freedom) if se > 0 else 1.0
    detail = comparison.detail.model_copy(update={"distance_p": max(comparison.p_value, mirrored_p)})
    return comparison.model_copy(update={"detail": detail})
