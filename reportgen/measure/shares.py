"""So many cases out of so many."""

import math

import numpy as np

from reportgen.measure import reasons
from reportgen.measure.linear import bounded, critical_for, unbounded
from reportgen.measure.view import View
from reportgen.results.estimate import Basis, Estimate
from reportgen.stats.arrays import Bools, Floats, dot
from reportgen.stats.normal import critical, has_spread
from reportgen.stats.proportions import clopper_pearson, wilson


def counted_share(view: View, hits: float, size: float, apparent: bool = False) -> Estimate:
    """For independent, unweighted cases."""
    value, method = float(hits / size), view.config.intervals.proportion
    if method == "wilson":
        limits = wilson(value, size, critical(view.confidence))
    else:
        limits = clopper_pearson(hits, size, view.confidence)
    basis = Basis(
        size=int(size),
        hits=int(hits) if hits == int(hits) else None,
        se=math.sqrt(value * (1 - value) / size),
        apparent=apparent,
    )
    return bounded(value, limits, method, basis)


def share(view: View, credit: Bools | Floats, among: Bools | None = None, apparent: bool = False) -> Estimate:
    """The mean credit, from 0 to 1, among some rows. There must be at least one."""
    design = view.design
    among = np.ones(len(credit), dtype=np.bool_) if among is None else among
    earned = np.where(among, credit, 0.0)
    hits, size = dot(design.count, earned), dot(design.count, among)
    if design.simple:
        return counted_share(view, min(round(hits, 6), size), size, apparent)

    right, wrong = dot(design.mass, earned), dot(design.mass, among - earned)
    value, units = right / (right + wrong), design.units_among(among)
    exact_hits = int(hits) if design.weight is None and hits == int(hits) else None
    if units < 2:
        alone = unbounded(value, int(size), reasons.lone_unit(view), apparent)
        assert alone.detail
        return alone.model_copy(update={"detail": alone.detail.model_copy(update={"hits": exact_hits})})
    se = math.sqrt(design.variance((earned - value * among) / (right + wrong)))
    if has_spread(value, se) and 0 < value < 1:
        effective = min(value * (1 - value) / se**2, design.effective_cases(among))
    else:
        effective = design.effective_units(among)
    basis = Basis(size=int(size), hits=exact_hits, se=se, apparent=apparent)
    return bounded(value, wilson(value, effective, critical_for(view, units)), "robust-wilson", basis)
