"""Which metrics can be better in a pool of groups than in any one of them."""

import numpy as np

from reportgen.metrics.averaged import Averaged, AveragedCounts
from reportgen.metrics.kinds import Costs, CountMetric, Counts, Form, Metric, PointMetric, ScoreMetric
from reportgen.metrics.ordinal import DistanceMetric


def can_gain_by_pooling(metric: Metric, form: Form) -> bool:
    """A mean over cases, or any quotient of two sums, stays between the groups' own values. No other does."""
    match metric:
        case ScoreMetric():
            is_listed = isinstance(metric, PointMetric) and metric.top  # the list is drawn from all the cases
            return not (metric.mean_of_cases or is_listed)
        case DistanceMetric():
            return metric.corrects_for_chance
        case Averaged():
            return metric.how == "weighted" or can_gain_by_pooling(metric.base, Form.WHOLE)
        case AveragedCounts():
            return metric.weighted_of is not None
        case CountMetric():
            return form is Form.MACRO or not _is_of_sums(metric)
    return False


def is_biased_in_small_groups(metric: Metric) -> bool:
    """Of those metrics, only a sum of ranks is known to have the same mean in a group of any size."""
    return not (isinstance(metric, ScoreMetric) and metric.pools_by_rank_sums)


def _is_of_sums(metric: CountMetric) -> bool:
    """Try whether both parts of its fraction add up over two unlike tables."""
    one, other = np.array([2.0, 3.0, 5.0, 7.0]), np.array([19.0, 11.0, 17.0, 13.0])
    a, b, both = (metric.fraction(Counts(*own), Costs(3.0, 1.0, 0.2)) for own in (one, other, one + other))
    return bool(np.allclose(np.add(a, b), both))
