"""So many cases out of so many."""

import math

import numpy as np

from reportgen.measure import reasons
from reportgen.measure.estimators import unseen
from reportgen.measure.estimators.influence import bounded, critical_for
from reportgen.measure.settings import Settings
from reportgen.measure.view import View
from reportgen.results.estimate import Basis, Estimate
from reportgen.stats.arrays import Bools, Floats, dot
from reportgen.stats.normal import clipped, critical, has_spread
from reportgen.stats.proportions import clopper_pearson, wilson


def counted_share(settings: Settings, hits: float, size: float, apparent: bool = False) -> Estimate:
    """Estimate a share of independent, unweighted cases."""
    value, method = float(hits / size), settings.intervals["proportion"]
    if method == "wilson":
        limits = wilson(value, size, critical(settings.confidence))
    else:
        limits = clopper_pearson(hits, size, settings.confidence)
    basis = Basis(
        size=int(size),
        hits=int(hits) if hits == int(hits) else None,
        se=math.sqrt(value * (1 - value) / size),
        apparent=apparent,
    )
    return bounded(value, limits, method, basis)


def share(
    view: View,
    credit: Bools | Floats,
    among: Bools | None = None,
    apparent: bool = False,
    unit_masses: tuple[float, float] | None = None,
) -> Estimate:
    """Estimate the mean credit, from 0 to 1, among some rows. There must be at least one.

    `unit_masses` is what one more unit without credit and one with it could weigh, where that is known.
    """
    design = view.design
    among = np.ones(len(credit), dtype=np.bool_) if among is None else among
    earned = np.where(among, credit, 0.0)
    hits, size = dot(design.count, earned), dot(design.count, among)
    if design.simple:
        return counted_share(view.settings, min(round(hits, 6), size), size, apparent)

    right, wrong = dot(design.mass, earned), dot(design.mass, among - earned)
    value, units = right / (right + wrong), design.units_among(among)
    exact_hits = int(hits) if design.weight is None and hits == int(hits) else None
    basis = Basis(size=int(size), units=design.clusters(units), hits=exact_hits, apparent=apparent)
    if units < 2:
        return Estimate.of(
            value, None, None, basis.model_copy(update={"no_interval": reasons.lone_unit(view)})
        )
    total, z = right + wrong, critical_for(view, units)
    se, kish = math.sqrt(design.variance((earned - value * among) / total)), design.effective_units(among)
    if has_spread(value, se) and 0 < value < 1:
        effective, method = value * (1 - value) / se**2, "robust-wilson"
    else:
        effective, method = kish, "kish-wilson"
    if unit_masses is None:
        whole = among.astype(np.float64)
        without, with_credit = (unseen.agreement(design, part, whole) for part in (whole - earned, earned))
        unit_masses = without * total / kish, with_credit * total / kish
    shifted = unseen.shifted_within(value, (0, 1), *(z * z * mass / total for mass in unit_masses))
    limits = clipped(unseen.widened(value, wilson(value, effective, z), z * se, shifted), (0.0, 1.0))
    return bounded(value, limits, method, basis.model_copy(update={"se": se}))
