"""Means that a few bad cases dominate.

A sample that happens to lack such cases looks both better and steadier than the truth. So, as in Fay and
Feuer's interval for a weighted count, the worse limit allows for one more unit like the worst one seen.
"""

from dataclasses import replace

from reportgen.measure.estimators.influence import InfluenceFunction
from reportgen.measure.view import View
from reportgen.metrics import Better, Metric
from reportgen.stats.arrays import totals


def with_one_more_bad_unit(view: View, linear: InfluenceFunction, metric: Metric) -> InfluenceFunction:
    design, pulls = view.design, linear.influence * view.design.mass
    pulls = pulls / design.count if design.cluster is None else totals(design.cluster, pulls)
    worst = pulls.max() if metric.better is Better.LOWER else pulls.min()
    return replace(linear, bias=linear.bias - float(worst))
