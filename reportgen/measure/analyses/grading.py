"""Which way and how far a grader errs, and what each grade of an ordinal test says."""

import math
from dataclasses import replace

import numpy as np

from reportgen.cases import MOST_TEST_GRADES
from reportgen.measure.estimators.estimates import estimate
from reportgen.measure.estimators.grades import table_of, unit_mass
from reportgen.measure.estimators.influence import bounded, critical_for, unbounded
from reportgen.measure.estimators.proportions import share
from reportgen.measure.reasons import lone_unit
from reportgen.measure.subject import Subject
from reportgen.measure.view import View
from reportgen.metrics.decisions import LR_POSITIVE, PRECISION
from reportgen.results.estimate import Basis, Estimate
from reportgen.results.grading import Grading, HighGrades, Stratum
from reportgen.stats.arrays import dot, totals
from reportgen.stats.normal import wald

NARROWEST_TOP = 0.2  # of the scale; on a long one, the last grade alone is bound to be missed


def high_starts(view: View) -> range:
    grades = len(view.classes)
    return range(math.ceil(grades / 2), grades + 1 - math.ceil(NARROWEST_TOP * grades - 1e-9))


def grading(view: View) -> Grading | None:
    if view.predicted is None or not view.n:
        return None
    table, grades = table_of(view), len(view.classes)
    starts = high_starts(view)
    tops = {start: view.subset(view.truth >= start) for start in starts if view.support[start:].any()}
    return Grading(
        offsets={off: float(np.trace(table, off) / table.sum()) for off in range(1 - grades, grades)},
        under=share(view, view.predicted < view.truth),
        over=share(view, view.predicted > view.truth),
        shift=_mean_shift(view),
        high_grades=[
            HighGrades(
                labels=[label for label, n in zip(top.classes, top.support, strict=True) if n],
                under=share(top, np.asarray(top.predicted) < top.truth),
                shift=_mean_shift(top),
            )
            for start, top in tops.items()
            if top.support[start] or start == starts[-1]
        ],
    )


def _mean_shift(view: View) -> Estimate:
    """Estimate the predicted grade minus the true one. The interval allows for unseen mistakes."""
    assert view.predicted is not None
    offsets, units = (view.predicted - view.truth).astype(np.float64), view.design.units
    value = dot(view.mass, offsets) / view.n
    if units < 2:
        return unbounded(value, view.n, lone_unit(view))
    z = critical_for(view, units)
    se = math.hypot(math.sqrt(view.design.variance((offsets - value) / view.n)), z * unit_mass(view) / view.n)
    basis = Basis(size=view.n, units=view.design.clusters(units), se=se)
    return bounded(value, wald(value, se, z), "influence" if view.design.simple else "robust+unseen", basis)


def strata(subject: Subject) -> list[Stratum]:
    """Measure each grade of a test as if it alone were flagged, from the least suspicious."""
    view = subject.view
    if not view.settings.has_grades or view.scores is None or not view.support.all():
        return []
    values = np.unique(view.scores)
    if not 2 < len(values) <= MOST_TEST_GRADES:
        return []
    found = []
    for value in values.tolist():
        rows = view.scores == value
        alone = replace(view, predicted=rows.astype(np.int64), apparent=False)
        negatives, positives = totals(view.truth, view.design.count * rows, 2)
        found.append(
            Stratum(
                score=subject.sign * value + 0.0,
                positives=int(positives),
                negatives=int(negatives),
                is_flagged=view.predicted is not None and bool(view.predicted[rows].all()),
                likelihood_ratio=estimate(alone, LR_POSITIVE),
                risk=estimate(alone.in_use(PRECISION), PRECISION),
            )
        )
    return found
