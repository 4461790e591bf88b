"""Whether a model's scores can be read as probabilities."""

from dataclasses import dataclass
from typing import Literal

from reportgen.judge.findings.scores import CALIBRATION_CHECKS, WELL_CALIBRATED, Miscalibrated
from reportgen.judge.model_facts import ModelFacts
from reportgen.judge.statements import Statement
from reportgen.results.estimate import Estimate


class Recalibrate(Statement):
    """The slope, or the ratio of observed to expected numbers, is shown to be off."""


class NearIdeal(Statement):
    bounds = WELL_CALIBRATED


class NotMeantAsProbabilities(Statement):
    """Only their range suggests that the scores are probabilities."""


class Unsettled(Statement):
    """The data shows neither good nor poor calibration."""


@dataclass(frozen=True)
class OffInUse(Statement):
    too: Literal["high", "low"]
    prevalence: float


def calibration_verdict(model: ModelFacts) -> Statement:
    assert model.detail.calibration
    if model.finding("miscalibrated"):
        return Recalibrate()
    checks = (model.metrics["calibration_slope"], model.detail.calibration.observed_to_expected)
    if all(map(_is_near_ideal, checks)):
        return NearIdeal()
    return Unsettled() if model.gives_risks else NotMeantAsProbabilities()


def _is_near_ideal(check: Estimate) -> bool:
    low, high = WELL_CALIBRATED
    return check.limits is not None and low <= check.limits[0] and check.limits[1] <= high


@dataclass(frozen=True)
class ClassesOff(Statement):
    labels: tuple[str, ...]


class ClassesNearIdeal(NearIdeal):
    """Both checks are, for every class."""


def class_calibration_verdict(model: ModelFacts) -> Statement:
    if found := Miscalibrated.raised_in(model.findings, model.name):
        return ClassesOff(found[0].labels)
    checks = (own.metrics[name] for own in model.result.classes.values() for name in CALIBRATION_CHECKS)
    return ClassesNearIdeal() if all(map(_is_near_ideal, checks)) else Unsettled()


def calibration_in_use(model: ModelFacts) -> OffInUse | None:
    """Say how probabilities that suit this data would be off at the stated prevalence."""
    if not model.finding("prevalence-differs") or not model.gives_risks or model.finding("miscalibrated"):
        return None
    assert model.detail.prevalence
    return OffInUse("high" if model.prevalence < model.detail.prevalence.point else "low", model.prevalence)
