"""Findings about a model's threshold and its probabilities."""

from reportgen.config import Config
from reportgen.judge.findings.rule import ROUNDING, Raised, Rule
from reportgen.judge.findings.skill import answers_fault
from reportgen.metrics import Needs, metric_named
from reportgen.results.assumptions import answers_are_incidental
from reportgen.results.estimate import Estimate
from reportgen.results.models import ModelResult

WELL_CALIBRATED = (0.8, 1.25)


def _no_threshold(model: ModelResult, config: Config) -> Raised:
    if model.detail.decided_by is None:
        leads = metric_named(config.ordering.metrics[0]).needs is Needs.DECISIONS
        yield ("warning" if leads else "note"), {}
    elif model.threshold and answers_are_incidental(model, config.deciding_metrics):
        are_shown = not answers_are_incidental(model, config.named_metrics)
        if are_shown and answers_fault(model):
            yield "note", {"default": True}


def _scores_are_answers(model: ModelResult, config: Config) -> Raised:
    if model.detail.scores_are_answers:
        is_named = any(metric_named(name).needs is not Needs.DECISIONS for name in config.named_metrics)
        yield ("warning" if is_named else "note"), {}


def _threshold_from_test_data(model: ModelResult, _: Config) -> Raised:
    if model.threshold and model.threshold.source == "test_data":
        yield "warning", {}


def _miscalibrated(model: ModelResult, config: Config) -> Raised:
    def stray(estimate: Estimate) -> str | None:
        low, high = estimate.limits or (1, 1)
        if estimate.point < WELL_CALIBRATED[0] and high < 1:
            return "under"
        return "over" if estimate.point > WELL_CALIBRATED[1] and low > 1 else None

    are_risks = config.says_probabilities(model.name) and not model.detail.scores_are_answers
    if are_risks and (calibration := model.detail.calibration):
        facts = {
            "slope": stray(model.metrics["calibration_slope"]),
            "level": stray(calibration.observed_to_expected),
        }
        if any(facts.values()):
            yield ("warning" if config.ordering.name == "risk" else "note"), facts


def _threshold_without_headroom(model: ModelResult, config: Config) -> Raised:
    tuning = model.detail.tuning
    if tuning is None or tuning.target is None or tuning.guarantee:
        return
    required = [r.target for r in config.require if r.target and metric_named(r.metric).name == tuning.metric]
    if required and tuning.target <= max(required):
        yield "note", {"required": max(required)}


def _prevalence_differs(model: ModelResult, _: Config) -> Raised:
    sample = model.detail.prevalence
    if model.at_prevalence and sample and sample.value:
        ratio = model.at_prevalence.prevalence / sample.value
        if not 0.5 - ROUNDING <= ratio <= 2 + ROUNDING:
            yield "note", {}


RULES = {
    "scores-are-answers": Rule(
        "The scores have only two values, so they rank nothing.",
        "Give the scores behind the answers; or name the column as `predicted`.",
        _scores_are_answers,
    ),
    "no-threshold": Rule(
        "No threshold is set, and the scores are not probabilities or are poorly parted at 0.5.",
        "Set `threshold`; the report lists some to choose from.",
        _no_threshold,
    ),
    "threshold-from-test-data": Rule(
        "The threshold was chosen on the data that it is judged on.",
        "Choose it on other cases, with `tune_on`.",
        _threshold_from_test_data,
    ),
    "miscalibrated": Rule(
        "The scores are meant as probabilities, and the slope or observed-to-expected is outside "
        "0.8 to 1.25, with an interval that excludes 1.",
        "Recalibrate the scores before quoting them, or set `probabilities: false`.",
        _miscalibrated,
    ),
    "threshold-without-headroom": Rule(
        "The threshold was tuned, without `guarantee`, to no more than the requirement.",
        "Tune for more than you require.",
        _threshold_without_headroom,
    ),
    "prevalence-differs": Rule(
        "The stated prevalence is over twice, or under half, the sample's.",
        "Quote the predictive values at the stated prevalence.",
        _prevalence_differs,
    ),
    # Raised from a nightly report's history, by judge/prevalence.py.
    "prevalence-shift": Rule(
        "Nightly: the share of positives has moved from the baseline's by a quarter or more, beyond chance.",
        "Expect precision to move with it, and find out why the cases have changed.",
    ),
}
