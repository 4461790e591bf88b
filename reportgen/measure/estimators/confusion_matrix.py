"""Metrics of a multiclass table of decisions."""

import math

import numpy as np

from reportgen.measure import reasons
from reportgen.measure.estimators.averages import averaged_classes, jackknife_biases, macro_average
from reportgen.measure.estimators.influence import (
    InfluenceFunction,
    allowing_for,
    bounded,
    from_influence,
    on_all_units,
    unbounded,
)
from reportgen.measure.estimators.proportions import share
from reportgen.measure.view import View, remembered
from reportgen.metrics import CountMetric, Counts, Form, Metric, PredictiveValue, Proportion, Undefined
from reportgen.metrics.averaged import AveragedCounts, times_class_size
from reportgen.results.estimate import Basis, Estimate
from reportgen.stats.arrays import Floats, Numbers, divide, totals
from reportgen.stats.dirichlet import DRAWS, FEW_CLASSES, central, draw_margins
from reportgen.stats.gradient import gradient, reduced_gradient
from reportgen.stats.normal import Limits, clipped, critical, has_spread

MOST_DRAWN_CELLS = 2_000
FEWEST_OUTSIDE = 100  # of the draws, beyond the two limits together
TINY_CLASS, MOST_STRETCH = 5, math.sqrt(3)  # that of the draws of a class of two
MOST_LONE_CLASSES = 0.1  # as a share of the classes; one case shows nothing of its class's variance


def _cells_by_class(view: View, amounts: Floats) -> Floats:
    assert view.predicted is not None
    classes, right = len(view.classes), view.truth == view.predicted
    tp = totals(view.truth, amounts * right, classes)
    fn, fp = (totals(codes, amounts * ~right, classes) for codes in (view.truth, view.predicted))
    return np.array([tp, fp, fn, amounts.sum() - tp - fp - fn])


@remembered
def case_cells(view: View) -> Floats:
    """Count TP, FP, FN and TN for each class against the rest."""
    return _cells_by_class(view, view.design.count)


@remembered
def mass_cells(view: View) -> Floats:
    # Subtracting weights leaves rounding noise in cells that are empty.
    return np.where(case_cells(view) > 0, np.maximum(_cells_by_class(view, view.mass), 0), 0.0)


def is_fixed_by_one_class(view: View, metric: Metric) -> bool:
    """With one true class, its precision is 1 and its NPV 0 whatever the model does."""
    return isinstance(_weighted(metric) or metric, PredictiveValue) and np.count_nonzero(view.support) == 1


def _weighted(metric: Metric) -> CountMetric | None:
    """Return the metric of which this is the weighted average, if it is one."""
    return metric.weighted_of if isinstance(metric, AveragedCounts) else None


def _by_class(view: View, metric: CountMetric, cells: Numbers) -> Numbers:
    """An F-score has no value for a class without cases, but there every answer is wrong."""
    values = metric(Counts(*cells))
    return values if view.support.all() else np.where((view.support == 0) & np.isnan(values), 0, values)


def evaluate(view: View, metric: CountMetric, cells: Numbers) -> Numbers:
    """Evaluate a metric on any cells that have the classes along their last axis."""
    if metric.table_fraction:
        return divide(*metric.table_fraction(Counts(*cells)))
    return macro_average(view, metric, _by_class(view, metric, cells))


def value_of(view: View, metric: CountMetric) -> float:
    if is_fixed_by_one_class(view, metric):
        raise Undefined(reasons.ONE_TRUE_CLASS)
    value = float(evaluate(view, metric, mass_cells(view)))
    if math.isfinite(value):
        return min(max(value, metric.bounds[0]), metric.bounds[1])
    counts = Counts(*case_cells(view))
    if (metric.multiclass is Form.MACRO or _weighted(metric)) and "flagged" in metric.margins:
        never = [view.classes[k] for k in np.flatnonzero((counts.flagged == 0) & (view.support > 0))]
        which = f"the class {never[0]}" if len(never) == 1 else f"{len(never)} of the classes"
        raise Undefined(f"the model never predicts {which}")
    lone_truth = np.count_nonzero(view.support) == 1 and "negatives" in metric.margins
    raise Undefined(reasons.ONE_TRUE_CLASS if lone_truth else reasons.ONE_ANSWER)


def size_of(view: View, metric: CountMetric) -> int:
    if metric.multiclass is Form.WHOLE:
        return view.n if metric.pools_classes else view.smallest_class
    return int(_class_sizes(view, metric).min())


def _class_sizes(view: View, metric: CountMetric) -> Floats:
    """Count the cases that limit the metric in each class that occurs."""
    counts = Counts(*case_cells(view)[:, view.support > 0])
    return np.asarray(np.min([getattr(counts, margin) for margin in metric.margins], axis=0))


def can_draw(view: View) -> bool:
    return view.design.simple and len(view.classes) ** 2 <= MOST_DRAWN_CELLS


def _number_of_draws(view: View) -> int:
    """Each group draws every cell again, so the groups of a large table make do with fewer draws."""
    if view.whole is None or len(view.classes) <= FEW_CLASSES:
        return DRAWS
    return min(round(FEWEST_OUTSIDE / min(1 - view.confidence, 0.05)), DRAWS)


@remembered
def _drawn_cells(view: View, stream: int) -> tuple[Floats, ...]:
    assert view.predicted is not None
    classes = len(view.classes)
    table = totals(view.truth * classes + view.predicted, view.design.count, classes**2)
    tp, fn, fp = draw_margins(table.reshape(classes, classes), stream, _number_of_draws(view))
    return tp, fp, fn, np.maximum((tp + fn).sum(-1, keepdims=True) - tp - fp - fn, 0)


def draws(view: View, metric: CountMetric, stream: int = 0) -> Floats:
    metric = metric.macro_of or metric
    drawn: Floats = evaluate(view, metric, _drawn_cells(view, stream))
    if metric.multiclass is Form.WHOLE:
        return drawn
    # Over many classes the prior is so thin that n cases show only (n - 1) / (n + 1) of their variance.
    sizes, value = np.maximum(_class_sizes(view, metric), 2), value_of(view, metric)
    stretch = math.sqrt((1 / sizes).sum() / ((sizes - 1) / (sizes * (sizes + 1))).sum())
    return np.asarray(np.clip(value + stretch * (drawn - value), *metric.bounds))


def influence_function(view: View, metric: CountMetric) -> InfluenceFunction:
    assert view.predicted is not None
    metric = metric.macro_of or metric
    value, occurs = value_of(view, metric), view.support > 0
    if metric.multiclass is Form.WHOLE:
        tp, fp, fn, tn = reduced_gradient(lambda *cells: evaluate(view, metric, cells), mass_cells(view))
    else:
        slopes = gradient(lambda *cells: _by_class(view, metric, cells), mass_cells(view))
        averaged = averaged_classes(view, metric)
        tp, fp, fn, tn = np.where(averaged, slopes, 0) / averaged.sum()
    # A case is a true negative of every class but its own and the one it is given.
    hit, miss, alarm = tp - tn, fn - tn, fp - tn
    right = view.truth == view.predicted
    influence = tn.sum() + np.where(right, hit[view.truth], miss[view.truth] + alarm[view.predicted])
    weight = view.class_mass[occurs] / view.support[occurs]
    one_answer = math.sqrt(np.mean(((hit - miss - alarm[occurs].mean())[occurs] * weight) ** 2))
    one_answer = max(one_answer, _pull_of_absent_classes(view, metric, value))
    influence, because = view.through_prior(influence), None
    if metric.multiclass is Form.MACRO:
        if view.design.simple:  # a sample variance within each class, which matters when they are small
            influence *= np.sqrt(np.maximum(view.support, 2) / np.maximum(view.support - 1, 1))[view.truth]
        if (view.support == 1).sum() > MOST_LONE_CLASSES * occurs.sum():
            because = "too many classes have only one case"
    size, bias = size_of(view, metric), _bias(view, metric)
    return InfluenceFunction(value, influence, size, view.design.units, one_answer, because, bias)


def _pull_of_absent_classes(view: View, metric: CountMetric, value: float) -> float:
    """Return the step that each answer naming an absent class makes in the average, which no slope shows."""
    absent = averaged_classes(view, metric) & (view.support == 0)
    if not absent.any():
        return 0.0
    assert view.predicted is not None
    without = float(_by_class(view, metric, mass_cells(view))[view.support > 0].mean())
    return abs(without - value) / view.design.units_among(absent[view.predicted])


def _bias(view: View, metric: CountMetric) -> float:
    """Estimate a macro average's bias by leaving out one case at a time. Only the F-scores have any."""
    if base := _weighted(metric):
        return _weighted_bias(view, base)
    if metric.multiclass is not Form.MACRO or isinstance(metric, Proportion):
        return 0.0
    bias = jackknife_biases(metric, case_cells(view), mass_cells(view))
    # A huge class has no bias to speak of, and its sum would be rounding noise.
    return float(macro_average(view, metric, np.where(view.support < 1e6, bias, 0)))


def _weighted_bias(view: View, base: CountMetric) -> float:
    """Estimate a weighted average's bias: a class drawn more often gains both weight and precision."""
    cases, mass = case_cells(view), mass_cells(view)
    whole = times_class_size(base, Counts(*mass))
    bias = whole.copy()  # leaving out every case in turn takes this much away by size alone
    for cell in np.eye(4)[:, :, None]:
        fewer = Counts(*np.maximum(mass - cell * mass / np.maximum(cases, 1), 0))
        left = times_class_size(base, fewer)
        left = np.where(np.isfinite(left), left, fewer.positives * base(Counts(*mass)))
        bias += (cell * cases).sum(0) * (left - whole)
    return float(bias.sum() / view.mass.sum()) if view.n < 1e6 else 0.0


def estimate(view: View, metric: CountMetric) -> Estimate:
    assert view.predicted is not None
    if isinstance(metric, Proportion) and metric.credit:
        return share(view, metric.credit(view.truth, view.predicted))
    metric = metric.macro_of or metric  # the same number must get the very same interval
    found = _estimate(view, metric)
    if metric.pools_classes:
        return on_all_units(view, found)
    return _allowing_for_absent_classes(view, metric, found)


def without_interval(view: View, metric: CountMetric) -> Estimate:
    if isinstance(metric, Proportion) and metric.credit:
        return estimate(view, metric)
    metric = metric.macro_of or metric
    return Estimate.of(value_of(view, metric), None, None, Basis(size=size_of(view, metric)))


def _estimate(view: View, metric: CountMetric) -> Estimate:
    if not can_draw(view):
        return from_influence(view, influence_function(view, metric), metric.bounds)
    value = value_of(view, metric)
    drawn = draws(view, metric)
    size, se = size_of(view, metric), float(drawn.std())
    if not has_spread(value, se):
        return unbounded(value, size, reasons.ONE_TRUE_CLASS)
    # The draws stand to the estimate as it does to the truth, so they carry its bias twice.
    limits = allowing_for(2 * _bias(view, metric), central(drawn, value, view.confidence), metric.bounds)
    if metric.multiclass is Form.MACRO and size < TINY_CLASS and len(view.classes) <= FEW_CLASSES:
        limits = clipped(limits, _every_class_at_its_limit(view, metric))
    return bounded(value, limits, "jeffreys", Basis(size=size, se=se))


def _every_class_at_its_limit(view: View, metric: CountMetric) -> Limits:
    """Stretched draws of a tiny class pass its bounds, and can take the average beyond even this."""
    values, drawn = (_by_class(view, metric, own) for own in (mass_cells(view), _drawn_cells(view, 0)))
    tail = (1 - view.confidence) / 2
    low, high = np.quantile(
        np.clip(values + MOST_STRETCH * (drawn - values), *metric.bounds), [tail, 1 - tail], 0
    )
    ends = np.minimum(low, values), np.maximum(high, values)
    return float(macro_average(view, metric, ends[0])), float(macro_average(view, metric, ends[1]))


def _allowing_for_absent_classes(view: View, metric: CountMetric, found: Estimate) -> Estimate:
    """A few stray answers may be chance, so the limits reach towards the average without their classes."""
    averaged = averaged_classes(view, metric)
    if found.limits is None or (averaged == (view.support > 0)).all():
        return found
    value = found.point
    step = float(_by_class(view, metric, mass_cells(view))[view.support > 0].mean()) - value
    reach = min(abs(step), critical(view.confidence) ** 2 * _pull_of_absent_classes(view, metric, value))
    low, high = allowing_for(-math.copysign(reach, step), found.limits, metric.bounds)
    return found.model_copy(update={"low": low, "high": high})
