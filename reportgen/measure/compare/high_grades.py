"""How much further one grader falls short on the high grades than another."""

import math
from dataclasses import replace

import numpy as np

from reportgen.measure.analyses.grading import high_starts
from reportgen.measure.compare.differences import ModelPair
from reportgen.measure.estimators.grades import unit_mass
from reportgen.metrics.ordinal import MEAN_GRADE_ERROR
from reportgen.results.comparisons import Comparison, ComparisonDetail
from reportgen.results.families import corrected
from reportgen.stats.arrays import dot
from reportgen.stats.normal import critical, two_sided_p


def high_grade_changes(pair: ModelPair) -> dict[str, Comparison]:
    """Compare the mean of the true grade minus the predicted one, from each high grade upwards."""
    views, found = (pair.model, pair.baseline), {}
    if not pair.model.task.is_ordered or any(view.predicted is None for view in views):
        return {}
    for start in high_starts(pair.model):
        own, other = (view.subset(view.truth >= start) for view in views)
        if min(own.design.units, other.design.units) > 1:
            found[own.classes[own.truth.min()]] = _shortfall(replace(pair, model=own, baseline=other))
    return dict(zip(found, corrected(list(found.values()), "parts", pair.model.confidence), strict=True))


def _shortfall(pair: ModelPair) -> Comparison:
    """The interval allows for unseen changes of one grade."""
    views = pair.model, pair.baseline
    gaps = [(view.truth - np.asarray(view.predicted)).astype(np.float64) for view in views]
    new, old = (dot(view.mass, gap) / view.n for view, gap in zip(views, gaps, strict=True))
    freedom = min(view.design.freedom(view.design.units) for view in views)
    z = critical(pair.model.confidence, freedom)
    seen = pair.se_of_sum((gaps[0] - new) / pair.model.n, (old - gaps[1]) / pair.baseline.n)
    se = math.hypot(seen, z * max(unit_mass(view) / view.n for view in views))
    return Comparison(
        model=pair.model_name,
        baseline=pair.baseline_name,
        metric=MEAN_GRADE_ERROR.name,
        difference=new - old,
        low=new - old - z * se,
        high=new - old + z * se,
        p_value=two_sided_p((new - old) / se, freedom),
        detail=ComparisonDetail(test="wald", size=pair.model.n, se=se, baseline_value=old),
    )
