"""What a journal's reviewer will ask for, and only the authors can state."""

from reportgen.judge.statements import Statement
from reportgen.results.document import Results


class Unstated(Statement):
    keys: list[str]  # of the config


def unstated(results: Results) -> Unstated | None:
    settings, study = results.detail.settings, results.detail.settings.study
    given = [m.name for m in results.models if m.threshold and m.threshold.source == "config"]
    measured = [m.name for m in results.models if m.threshold and m.detail.scores != "probabilities"]
    is_stated = {
        "study.reference_standard": study.reference_standard,
        "study.characteristics": study.characteristics,
        "study.prespecified": all(name in study.prespecified for name in given),
        "study.unit": all(name in study.unit for name in measured),
        "because": settings.because,
    }
    keys = [key for key, value in is_stated.items() if not value]
    return Unstated(keys) if keys else None


class CalibrationUnasked(Statement):
    """Scores that look like probabilities get no calibration in an appendix until the config says so."""

    models: list[str]


def calibration_unasked(results: Results) -> CalibrationUnasked | None:
    settings = results.detail.settings
    models = [
        model.name
        for model in results.models
        if model.detail.calibration and model.name in settings.maybe_not_risks
        if not (model.detail.scores_are_answers or model.name in settings.study.unit)
    ]
    is_moot = settings.aggregated_by or "calibration" in (settings.omit or ())  # the box tells of the first
    return CalibrationUnasked(models) if models and not is_moot else None
