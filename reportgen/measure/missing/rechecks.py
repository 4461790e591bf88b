"""Plain results, each with what the reweighted cases give, so that a conclusion can be held to both."""

from collections.abc import Sequence
from typing import TypeVar

from reportgen.results.analyses import NetBenefit
from reportgen.results.comparisons import Comparison, Pair
from reportgen.results.estimate import Estimate, Estimates
from reportgen.results.models import Contrast, ModelResult, SliceResult
from reportgen.results.record import Record
from reportgen.results.subgroups import Heterogeneity

CHECKS = ("calibration_slope", "observed_expected")
Test = TypeVar("Test", Contrast, Heterogeneity)
Own = TypeVar("Own", bound=Record)


def _with(record: Own, **changes: object) -> Own:
    return record.model_copy(update=changes)


def rechecked_comparison(own: Comparison, others: Sequence[Comparison]) -> Comparison:
    return _with(own, detail=_with(own.detail, corrected=list(others))) if own.is_tested else own


def rechecked_pair(pair: Pair, others: Sequence[Pair]) -> Pair:
    def each(own: list[Comparison], theirs: Sequence[list[Comparison]]) -> list[Comparison]:
        return [
            rechecked_comparison(c, [one for found in theirs for one in found if one.metric == c.metric])
            for c in own
        ]

    parts = []
    for part in pair.parts:
        same = [
            p for other in others for p in other.parts if (p.column, p.value) == (part.column, part.value)
        ]
        parts.append(_with(part, comparisons=each(part.comparisons, [p.comparisons for p in same])))
    return _with(pair, comparisons=each(pair.comparisons, [p.comparisons for p in others]), parts=parts)


def rechecked_model(model: ModelResult, others: Sequence[ModelResult]) -> ModelResult:
    fit, curve = model.detail.calibration, model.detail.decision_curve
    if fit:
        ratios = [own.detail.calibration.observed_to_expected for own in others if own.detail.calibration]
        fit = _with(fit, observed_to_expected=_beside(fit.observed_to_expected, ratios))
    if curve:
        curves = [own.detail.decision_curve for own in others if own.detail.decision_curve]
        curve = _with(
            curve,
            rows=_benefits(curve.rows, [row for own in curves for row in own.rows]),
            at_prevalence=_benefits(
                curve.at_prevalence, [row for own in curves for row in own.at_prevalence]
            ),
        )
    classes = {
        label: _with(own, metrics=_checks(own.metrics, [m.classes[label].metrics for m in others]))
        for label, own in model.classes.items()
        if all(label in m.classes for m in others)
    }
    return _with(
        model,
        metrics=_checks(model.metrics, [own.metrics for own in others]),
        classes=model.classes | classes,
        slices=[_group(part, [one for own in others for one in own.slices]) for part in model.slices],
        detail=_with(model.detail, calibration=fit, decision_curve=curve, is_rechecked=True),
    )


def rechecked_heterogeneity(test: Heterogeneity, others: Sequence[Heterogeneity]) -> Heterogeneity:
    def key(own: Heterogeneity) -> tuple[str | None, ...]:
        return own.model, own.baseline, own.column, own.metric

    return _weakest(test, [own for own in others if key(own) == key(test)])


def _beside(own: Estimate, others: list[Estimate]) -> Estimate:
    return _with(own, detail=_with(own.detail, corrected=others)) if own.detail and own.limits else own


def _checks(own: Estimates, others: list[Estimates]) -> Estimates:
    return own | {name: _beside(own[name], [one[name] for one in others]) for name in CHECKS if name in own}


def _benefits(rows: list[NetBenefit], others: list[NetBenefit]) -> list[NetBenefit]:
    return [
        _with(
            row,
            model=_beside(row.model, [own.model for own in same]),
            difference=_beside(row.difference, [own.difference for own in same]),
        )
        for row in rows
        for same in [[own for own in others if own.risk == row.risk]]
    ]


def _group(part: SliceResult, others: list[SliceResult]) -> SliceResult:
    same = [own for own in others if (own.column, own.value) == (part.column, part.value)]
    contrasts = {}
    for name, contrast in part.detail.contrasts.items():
        is_above = part.metrics[name].point > contrast.rest
        found = [own.detail.contrasts.get(name) for own in same]
        agree = (
            one
            if one and (own.metrics[name].point > one.rest) == is_above
            else _with(contrast, p=1.0, holm_p=1.0)
            for own, one in zip(same, found, strict=True)
        )
        contrasts[name] = _weakest(contrast, list(agree))
    return _with(part, detail=_with(part.detail, contrasts=contrasts))


def _weakest(test: Test, others: list[Test]) -> Test:
    """The largest p-value is that of a difference on every reading."""
    found = {key: [getattr(own, key) for own in (test, *others)] for key in ("p", "holm_p")}
    return _with(test, **{key: None if None in values else max(values) for key, values in found.items()})
