"""Whether a model's scores can be read as probabilities."""

from collections.abc import Iterable, Sequence
from typing import Literal

from reportgen.judge.findings.rule import deciding_needs
from reportgen.judge.findings.scores import (
    CALIBRATION_CHECKS,
    WELL_CALIBRATED,
    Miscalibrated,
    Side,
    shown_side,
    stretch_for,
    worst_calibrated_first,
)
from reportgen.judge.model_facts import ModelFacts
from reportgen.judge.statements import Statement
from reportgen.metrics import Needs, metric_named
from reportgen.results.document import Results
from reportgen.results.estimate import Estimate


class Recalibrate(Statement):
    """The slope, or the ratio of observed to expected numbers, is shown to be off."""


class BeyondRecalibrating(Statement):
    """The scores are off, and either run backwards or may lack what recalibrating would need."""

    labels: tuple[str, ...] = ()  # of several classes
    has_others: bool = False  # further classes are off, and can be recalibrated
    falls: bool = False  # every such slope is shown to be below 0


def is_flat(model: ModelFacts, label: str | None = None) -> bool:
    """Say whether the slope is not shown to be above 0. Classes that barely overlap only leave it unknown."""
    slope, auc = (
        model.metrics[name] if label is None else model.class_estimate(label, name)
        for name in ("calibration_slope", "roc_auc")
    )
    if slope.limits is None or slope.limits[0] > 0:
        return False
    return slope.limits[1] < 1 or not (auc.limits and auc.limits[0] > 0.5)


def falls(slope: Estimate) -> bool:
    """Say whether the slope is shown to be below 0."""
    return slope.widest_limits is not None and slope.widest_limits[1] < 0


def calibration_remedy(model: ModelFacts, labels: Sequence[str] = ()) -> Statement:
    """Give the step for scores that are off, or for those of these classes."""
    flat = tuple(label for label in labels if is_flat(model, label))
    if flat or (not labels and is_flat(model)):
        slopes = [model.class_estimate(label, "calibration_slope") for label in flat]
        all_fall = all(map(falls, slopes or [model.metrics["calibration_slope"]]))
        return BeyondRecalibrating(flat, len(flat) < len(labels), all_fall)
    return Recalibrate()


class NearIdeal(Statement):
    bounds = WELL_CALIBRATED


class NotMeantAsProbabilities(Statement):
    """Only their range suggests that the scores are probabilities."""


class Unsettled(Statement):
    """The data shows neither good nor poor calibration."""

    after_fault: bool = False  # a small one is shown


class NeedsLabels(Statement):
    """No fault holds both in the labelled cases and with the missing labels allowed for."""


class MayMatter(Statement):
    """A fault is shown, and its interval reaches beyond what counts as near the ideal."""

    bounds = WELL_CALIBRATED


class Fault(Statement):
    """A check whose interval excludes 1, by however little."""

    side: Side
    estimate: Estimate
    label: str | None  # one of several classes


class LevelOff(Fault):
    """The ratio of observed to expected numbers is not 1."""

    metric = "observed_expected"

    @property
    def excess(self) -> float | None:
        """How far the expected number is from the observed one, as a share of the observed."""
        return abs(1 / self.estimate.point - 1) if self.estimate.value else None


class SlopeOff(Fault):
    """The calibration slope is not 1."""

    metric = "calibration_slope"


class SlopeFlat(SlopeOff):
    """Nor is it shown to be above 0."""

    @property
    def falls(self) -> bool:
        return falls(self.estimate)


def calibration_faults(model: ModelFacts) -> list[Fault]:
    """List what is shown to be off. Several classes come worst first, with their number allowed for."""
    if fit := model.detail.calibration:
        return _faults(model, fit.observed_to_expected, model.metrics["calibration_slope"], None, 1.0)
    labels = worst_calibrated_first(model.result)
    stretch, of = stretch_for(len(labels), model.confidence), model.class_estimate
    return [
        fault
        for label in labels
        for fault in _faults(
            model, of(label, "observed_expected"), of(label, "calibration_slope"), label, stretch
        )
    ]


def _faults(
    model: ModelFacts, ratio: Estimate, slope: Estimate, label: str | None, stretch: float
) -> list[Fault]:
    checks = ((LevelOff, ratio), (SlopeFlat if is_flat(model, label) else SlopeOff, slope))
    return [kind(side, check, label) for kind, check in checks if (side := shown_side(check, stretch))]


def _short_of_ideal(model: ModelFacts) -> Statement:
    faults = calibration_faults(model)
    if model.detail.is_rechecked and not faults:
        return NeedsLabels()
    if all(_is_near_ideal(own.estimate) for own in faults):
        return Unsettled(bool(faults))
    remedy = calibration_remedy(
        model, list(dict.fromkeys(own.label for own in faults if own.label is not None))
    )
    return MayMatter() if isinstance(remedy, Recalibrate) else remedy


class OffOnAverage(Statement):
    """Probabilities that are being judged are shown to be too high or too low, by however little."""

    by_model: dict[str, LevelOff]  # all on one side, and of one class


def off_on_average(models: Iterable[ModelFacts], results: Results) -> list[OffOnAverage]:
    found: dict[tuple[Side, str | None], dict[str, LevelOff]] = {}
    needs = deciding_needs(results) | {metric_named(name).needs for name in results.priority.metrics}
    for model in models if Needs.PROBABILITIES in needs else ():
        faults = (own for own in calibration_faults(model) if isinstance(own, LevelOff))
        if model.gives_risks and (worst := next(faults, None)):
            found.setdefault((worst.side, worst.label), {})[model.name] = worst
    return list(map(OffOnAverage, found.values()))


class OffInUse(Statement):
    too: Literal["high", "low"]
    prevalence: float


def calibration_verdict(model: ModelFacts) -> Statement:
    assert model.detail.calibration
    if model.finding("miscalibrated"):
        return calibration_remedy(model)
    checks = (model.metrics["calibration_slope"], model.detail.calibration.observed_to_expected)
    if all(map(_is_near_ideal, checks)):
        return NearIdeal()
    return _short_of_ideal(model) if model.gives_risks else NotMeantAsProbabilities()


def _is_near_ideal(check: Estimate) -> bool:
    low, high = WELL_CALIBRATED
    limits = check.widest_limits
    return limits is not None and low <= limits[0] and limits[1] <= high


class ClassesOff(Statement):
    labels: tuple[str, ...]
    remedy: Statement


class ClassesNearIdeal(NearIdeal):
    """Both checks are, for every class."""


def class_calibration_verdict(model: ModelFacts) -> Statement:
    if found := Miscalibrated.raised_in(model.findings, model.name):
        return ClassesOff(found[0].labels, calibration_remedy(model, found[0].labels))
    checks = (own.metrics[name] for own in model.result.classes.values() for name in CALIBRATION_CHECKS)
    return ClassesNearIdeal() if all(map(_is_near_ideal, checks)) else _short_of_ideal(model)


def calibration_in_use(model: ModelFacts) -> OffInUse | None:
    """Say how probabilities that suit this data would be off at the stated prevalence."""
    if not model.finding("prevalence-differs") or not model.gives_risks or model.finding("miscalibrated"):
        return None
    if is_flat(model):
        return None
    assert model.detail.prevalence
    return OffInUse("high" if model.prevalence < model.detail.prevalence.point else "low", model.prevalence)
