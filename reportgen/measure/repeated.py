"""Repeated cross-validation: each repeat is measured alone, and the estimates and their limits are averaged.

Every repeat holds the same cases. The standard error of a mean is at most the mean of the standard errors,
so the averaged interval claims nothing for repeating, and identical repeats give the interval of one.
"""

from collections.abc import Callable, Sequence
from dataclasses import fields, is_dataclass, replace
from statistics import mean, median
from typing import Any

import numpy as np

from reportgen.cases import Dataset, ReviewData
from reportgen.measure.estimators.estimates import estimate
from reportgen.measure.merging import merged
from reportgen.measure.settings import Settings
from reportgen.measure.subject import Subject, subject_of
from reportgen.metrics import metric_named
from reportgen.results.analyses import Calibration, MeanCounts
from reportgen.results.comparisons import Comparison
from reportgen.results.design import Repeat, RepeatedValidation
from reportgen.results.estimate import Estimate
from reportgen.results.measurements import Measurements
from reportgen.results.models import Contrast, ModelResult
from reportgen.results.record import Record
from reportgen.stats.arrays import Floats

# Measures a dataset. It is given the models as they were settled on another repeat, if any was.
Measure = Callable[[Dataset, Sequence[Subject]], tuple[Measurements, list[Subject]]]
AVERAGED = ("models", "pairs", "grouped", "left_out", "heterogeneity")
OF_ONE_REPEAT = ("folds", "groups", "strata", "between_cutoffs")  # their members differ between repeats
SIDES = ("too_low", "right", "too_high")
IDENTIFYING = ("name", "column", "value", "metric", "model")


def over_repeats(dataset: Dataset, settings: Settings, measure: Measure) -> Measurements:
    shown, leaves_out_most = _repeat_to_show(dataset, settings)
    first, subjects = measure(dataset.repeats[shown], ())
    each = {
        name: first if name == shown else measure(_unreviewed(own), subjects)[0]
        for name, own in dataset.repeats.items()
    }
    others = [own for own in each.values() if own is not first]
    means = {key: _averaged([getattr(own, key) for own in (first, *others)]) for key in AVERAGED}
    means["models"] = list(map(_with_same_optimism, means["models"], first.models))
    means["models"] = [
        _with_mean_counts(model, [own.models[index] for own in each.values()], dataset.task.classes)
        for index, model in enumerate(means["models"])
    ]
    names = [metric.name for metric in settings.group_metrics]
    repeats = [
        Repeat(
            name=name,
            metrics={m.name: {key: m.in_use[key] for key in names if key in m.in_use} for m in own.models},
        )
        for name, own in each.items()
    ]
    repeated = RepeatedValidation(shown=shown, leaves_out_most=leaves_out_most, repeats=repeats)
    return replace(first, **means, repeated=repeated)


def _with_same_optimism(model: ModelResult, shown: ModelResult) -> ModelResult:
    """Take from each mean the optimism that was found in the repeat that the threshold was chosen on."""
    if not (tuning := model.detail.tuning):
        return model
    corrected = {
        name: float(np.clip(value + shift, *metric_named(name).bounds))
        for name, value in tuning.corrected.items()
        if name in model.in_use and np.isfinite(shift := model.in_use[name].point - shown.in_use[name].point)
    }
    detail = model.detail.model_copy(update={"tuning": tuning.model_copy(update={"corrected": corrected})})
    return model.model_copy(update={"detail": detail})


def _with_mean_counts(model: ModelResult, same: Sequence[ModelResult], classes: Sequence[str]) -> ModelResult:
    counts = [
        MeanCounts(
            outcomes=dict(own.counts or ()),
            cutoffs={name: dict(cutoff.counts) for name, cutoff in own.cutoffs.items()},
            classes=_answers_by_class(own, classes) if own.classes else {},
        )
        for own in same
    ]
    if all(own == counts[0] for own in counts):
        return model
    means = MeanCounts(**_mean_numbers([own.model_dump() for own in counts]))
    return model.model_copy(update={"detail": model.detail.model_copy(update={"mean_counts": means})})


def _answers_by_class(model: ModelResult, classes: Sequence[str]) -> dict[str, dict[str, float]]:
    place = {label: index for index, label in enumerate(classes)}
    found = {label: dict.fromkeys(SIDES, 0.0) for label in classes}
    for truth, answers in (model.matrix or {}).items():
        for answer in answers.keys() & model.classes.keys():
            found[truth][SIDES[np.sign(place[answer] - place[truth]) + 1]] += answers[answer]
    return found


def _mean_numbers(same: Sequence[Any]) -> Any:
    if isinstance(same[0], dict):
        return {key: _mean_numbers([own[key] for own in same if key in own]) for key in same[0]}
    return mean(same)


def _unreviewed(dataset: Dataset) -> Dataset:
    return replace(
        dataset, reviews=tuple(ReviewData(own.cases, has_counts=own.has_counts) for own in dataset.reviews)
    )


def _repeat_to_show(dataset: Dataset, settings: Settings) -> tuple[str, bool]:
    """Name the repeat nearest to the mean, unless it would hide the cases that another leaves out."""
    metrics = settings.with_named(["recall", "specificity"])
    values, left_out = [], []
    for repeat in dataset.repeats.values():
        repeat = replace(repeat, samples=tuple(map(merged, repeat.samples)))
        views = [subject_of(model, repeat, settings).view for model in settings.models]
        values.append([estimate(view, metric).point for view in views for metric in metrics])
        read = sum(flow.read * len(flow.models) for flow in repeat.provenance.flows)
        left_out.append(read - sum(view.n for view in views))
    nearest = _nearest_to_the_mean(np.array(values))
    hides = 2 * left_out[nearest] < max(left_out)
    return list(dataset.repeats)[int(np.argmax(left_out)) if hides else nearest], hides


def _nearest_to_the_mean(table: Floats) -> int:
    table = table[:, np.isfinite(table).all(0)]
    table = table[:, np.ptp(table, axis=0) > 0]
    distances = (((table - table.mean(0)) / table.std(0)) ** 2).sum(1)
    return int(distances.round(9).argmin())


def _averaged(same: Sequence[Any]) -> Any:
    """Give the first of several like results, with the means in place of its estimates and comparisons."""
    first = same[0]
    same = [own for own in same if type(own) is type(first)]
    if isinstance(first, Estimate):
        return mean_estimate(same)
    if isinstance(first, Comparison):
        return _mean_comparison(same)
    if isinstance(first, Contrast):  # the group's own value is a mean, so that of the rest must be too
        hits = first.rest_hits if len({own.rest_hits for own in same}) == 1 else None
        return first.model_copy(update={"rest": mean(own.rest for own in same), "rest_hits": hits})
    if isinstance(first, Calibration):  # its totals stand beside their ratio
        totals = {key: mean(getattr(own, key) for own in same) for key in ("observed", "expected")}
        ratio = mean_estimate([own.observed_to_expected for own in same])
        return first.model_copy(update=totals | {"observed_to_expected": ratio})
    if isinstance(first, Record):
        keys = (key for key in type(first).model_fields if key not in OF_ONE_REPEAT)
        return first.model_copy(update={key: _averaged([getattr(own, key) for own in same]) for key in keys})
    if is_dataclass(first) and not isinstance(first, type):
        return replace(
            first, **{f.name: _averaged([getattr(own, f.name) for own in same]) for f in fields(first)}
        )
    if isinstance(first, dict):
        return {key: _averaged([own[key] for own in same if key in own]) for key in first}
    if isinstance(first, list) and first and (isinstance(first[0], Record) or is_dataclass(first[0])):
        identities = list(map(_identity, first))
        alike = [own for own in same if list(map(_identity, own)) == identities]
        return [_averaged(items) for items in zip(*alike, strict=True)]
    return first


def _identity(item: object) -> list[object]:
    return [value for key in IDENTIFYING if isinstance(value := getattr(item, key, None), str)]


def _mean(values: Sequence[float | None]) -> float | None:
    """A limit or a value that one repeat lacks is lacking in the mean."""
    known = [value for value in values if value is not None]
    return mean(known) if len(known) == len(values) else None


def _median(values: Sequence[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return median(known) if len(known) == len(values) else None


def mean_estimate(same: Sequence[Estimate]) -> Estimate:
    first = same[0]
    if undefined := [own for own in same if own.undefined]:
        return (
            first
            if len(undefined) == len(same)
            else Estimate.missing(f"in some repeats {undefined[0].undefined}")
        )
    base = next((own for own in same if own.method is None), first)
    means = {key: _mean([getattr(own, key) for own in same]) for key in ("value", "low", "high")}
    basis = base.detail
    if basis:
        bases = [own.detail for own in same if own.detail]
        is_one_count = len({(own.hits, own.size) for own in bases}) == 1
        changes = {"hits": basis.hits if is_one_count else None, "se": _mean([own.se for own in bases])}
        basis = basis.model_copy(update=changes)
    return base.model_copy(update=means | {"infinite": any(own.infinite for own in same), "detail": basis})


def _mean_comparison(same: Sequence[Comparison]) -> Comparison:
    if lacking := [own for own in same if own.difference is None]:
        return lacking[0]
    base = next((own for own in same if own.low is None or own.detail.too_few), same[0])
    details = [own.detail for own in same]
    detail = {key: _mean([getattr(own, key) for own in details]) for key in ("se", "baseline_value")}
    detail |= {
        key: _median([getattr(own, key) for own in details]) for key in ("holm_p", "distance_p", "exact_p")
    }
    tables = {"table": base.detail.table if len({own.table for own in details}) == 1 else None}
    means = {key: _mean([getattr(own, key) for own in same]) for key in ("difference", "low", "high")}
    others = {
        "p_value": _median([own.p_value for own in same]),
        "detail": base.detail.model_copy(update=detail | tables),
    }
    return base.model_copy(update=means | others)
