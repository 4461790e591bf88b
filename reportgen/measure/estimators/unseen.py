"""How heavy a mistake could be that the sample happened not to hold.

A design-based variance knows only the mistakes that were seen. With clusters a whole cluster can go wrong at
once, and with weights a single case can stand for many. Typical masses here are size-biased means, Σm²/Σm.
"""

import math

import numpy as np

from reportgen.measure.view import View, remembered
from reportgen.stats.arrays import Bools, Floats, Ints, divide, dot, totals
from reportgen.stats.design import Design
from reportgen.stats.normal import LARGEST_EXPONENT, Limits

FEW_CHANGED, MANY_CHANGED = 5, 10  # clusters, by Kish's count


@remembered
def class_weights(view: View) -> Floats:
    """The typical weight of a case in each class."""
    return view.design.typical_weights(view.truth, len(view.classes))


@remembered
def _cases_per_unit(view: View) -> Floats:
    """How many cases of each class a cluster typically holds. An absent class is given the most of any."""
    if view.design.cluster is None:
        return np.ones(len(view.classes))
    classes, sums = view.design.unit_masses(view.truth)
    occurs = view.support > 0
    cases = (
        totals(classes, sums * sums, len(occurs))[occurs] / (view.class_mass * class_weights(view))[occurs]
    )
    found = np.full(len(occurs), cases.max())
    found[occurs] = cases
    return found


def _lightest(weight: Floats, codes: Ints, size: int) -> Floats:
    found = np.full(size, np.inf)
    np.minimum.at(found, codes, weight)
    return found


def _mean_ratio(view: View, codes: Ints, shared: Bools, own: int) -> float:
    """Compare a class's mean weight with the other's, over the answers that they share.

    Weights are capped at the class's heaviest. That it has none heavier may be chance, and is no evidence.
    """
    design = view.design
    assert design.weight is not None
    capped = design.count * np.minimum(design.weight, design.weight[view.truth == own].max())
    count, mass = (
        totals(codes, x, 2 * len(shared)).reshape(2, -1)[:, shared] for x in (design.count, capped)
    )
    logs, evidence = np.log(mass / count), count.prod(0) / count.sum(0)
    return math.exp(dot(evidence, logs[own] - logs[1 - own]) / evidence.sum())


def by_answer(view: View, answers: Ints, kinds: int) -> Floats:
    """Return the mass of one more unit, by binary truth and kind of answer; 0 if no case has that answer.

    Cases are often sampled by their answer before their truth is known, so a miss could weigh as much as the
    true negatives do. Where the classes were sampled at different rates, the weight taken from the other
    class is scaled by that ratio. The lightest cases show it in a case-control study, the means in a survey.
    """
    design, codes = view.design, view.truth * kinds + answers
    weights = design.typical_weights(codes, 2 * kinds).reshape(2, kinds)
    ratio = np.ones(2)
    if design.weight is not None and view.support.all():
        ratio = np.maximum(class_weights(view) / class_weights(view)[::-1], 1)
        if (shared := np.asarray(weights.all(0))).any():
            lightest = _lightest(design.weight, codes, 2 * kinds).reshape(2, kinds)[:, shared].min(1)
            means = np.array([_mean_ratio(view, codes, shared, own) for own in (0, 1)])
            ratio = np.min([ratio, lightest / lightest[::-1], means], axis=0)
    return np.asarray(np.maximum(weights, weights[::-1] * ratio[:, None]) * _cases_per_unit(view)[:, None])


def by_cell(view: View) -> Floats:
    """Return the mass of one more unit, by binary truth and answer.

    If the lightest cases weigh the same under both answers, it was not this model's answer that decided the
    sampling, and a heavy case could have had either.
    """
    assert view.predicted is not None
    masses = by_answer(view, view.predicted, 2)
    ratio = np.ones(2)
    if view.design.weight is not None:
        lightest = _lightest(view.design.weight, 2 * view.truth + view.predicted, 4).reshape(2, 2)
        shared = np.isfinite(lightest).all(1)
        lightest = (lightest[shared] if shared.any() else lightest).min(0)
        if np.isfinite(lightest).all():
            ratio = np.minimum(lightest / lightest[::-1], 1)
    return np.maximum(masses, masses[:, ::-1] * ratio)


def by_change(model: View, baseline: View) -> Floats:
    """Return the mass of one more unit, by binary truth, that only the baseline flags and only the model."""
    assert model.predicted is not None
    assert baseline.predicted is not None
    masses = by_answer(model, 2 * model.predicted + baseline.predicted, 4)
    agreed, changed = masses[:, [0, 3]], masses[:, [1, 2]]
    heaviest, lightest = masses.max(1, keepdims=True), agreed.min(1, keepdims=True)
    # A change that was never seen is taken as heavy, unless the opposite one is. Then it was the other
    # model's flags that were sampled in full.
    opposite = changed[:, ::-1]
    inferred = np.where(opposite * lightest > 0, divide(agreed.prod(1, keepdims=True), opposite), heaviest)
    return np.asarray(np.maximum(np.where(changed > 0, changed, np.minimum(inferred, heaviest)), lightest))


@remembered
def by_class(view: View) -> Floats:
    """Return the mass of one more unit in each class, whatever its answer."""
    design, weights = view.design, class_weights(view)
    if design.weight is not None:
        # Weights that vary within the classes do not come from the truth, so any class could have them.
        lightest = _lightest(design.weight, view.truth, len(weights))
        spread = dot(design.mass, design.weight / lightest[view.truth]) / design.n
        overall = dot(design.mass, design.weight) / design.n
        # Scaling this by mean weights, as `by_answer` does, left macro recall and ROC AUC covering 89%.
        weights = np.maximum(weights, np.minimum(lightest * spread, overall))
    return np.asarray(np.where(view.support > 0, weights * _cases_per_unit(view), 0.0))


def variance_share(view: View) -> float:
    """Return the share by which one more heavy unit would raise a variance; 0 without weights."""
    if view.design.weight is None:
        return 0.0
    occurs = view.support > 0
    heavy, typical = by_class(view)[occurs], (class_weights(view) * _cases_per_unit(view))[occurs]
    return float((heavy * heavy / (typical * view.class_mass[occurs])).max())


def agreement(design: Design, part: Floats, among: Floats) -> float:
    """Return the share of a cluster that falls in `part` together, counting one more that wholly does."""
    if design.cluster is None or not among.any():
        return 1.0
    own, whole = (totals(design.cluster, design.mass * rows) for rows in (part, among))
    one_more = (dot(whole, whole) / float(whole.sum())) ** 2
    return (dot(own, own) + one_more) / (dot(own, whole) + one_more)


def wrong_together(view: View) -> float:
    """Return the share of a cluster that goes wrong together."""
    return agreement(view.design, view.wrong.astype(np.float64), np.ones(len(view.truth)))


def changed_together(view: View, changed: Bools) -> Floats:
    """Return, for each true class, the share of a cluster on which two models would disagree together.

    It is the whole while few clusters hold the changes, and falls to the share seen as they become many.
    """
    design, size = view.design, len(view.classes)
    if design.cluster is None:
        return np.ones(size)
    keys, index = np.unique(view.truth * np.int64(design.units) + design.cluster, return_inverse=True)
    own, whole = totals(index, design.mass * changed), totals(index, design.mass)
    total, squares, overlap = (totals(keys // design.units, own * x, size) for x in (1, own, whole))
    clusters, seen = np.nan_to_num([divide(total * total, squares), divide(squares, overlap)])
    doubt = np.clip((MANY_CHANGED - clusters) / (MANY_CHANGED - FEW_CHANGED), 0, 1)
    return np.asarray(np.maximum(seen + doubt * (1 - seen), 1 / _cases_per_unit(view)).clip(max=1))


def widened(value: float, limits: Limits, half_width: float, shifted: Limits) -> Limits:
    """Extend limits for z² unseen units, which would move the value as far as `shifted`.

    That distance and the sampling error add as squares, so with no spread this is Wilson's limit.
    """
    below, above = (
        max(abs(limit - value), math.hypot(min(abs(limit - value), half_width), moved - value))
        for limit, moved in zip(limits, shifted, strict=True)
    )
    return value - below, value + above


def widened_ratio(value: float, limits: Limits, half_width: float, shifted: Limits) -> Limits:
    """Widen on the log scale, since on its own scale a large ratio's lower limit would fall to 0."""
    (low, high), (least, most) = np.log(np.maximum([limits, shifted], np.finfo(float).tiny))
    low, high = widened(math.log(value), (low, high), half_width / value, (least, most))
    return math.exp(low), math.exp(min(high, LARGEST_EXPONENT))


def shifted_within(value: float, bounds: Limits, down: float, up: float) -> Limits:
    """Return the value after adding mass at each bound, as a share of the mass that is there."""
    return (value + down * bounds[0]) / (1 + down), (value + up * bounds[1]) / (1 + up)
