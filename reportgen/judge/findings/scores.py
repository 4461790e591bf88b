"""Findings about a model's threshold and its probabilities."""

import math
from typing import Literal, Self

from reportgen.config import Config
from reportgen.judge.findings.rule import ROUNDING, Raised, Rule, deciding_needs
from reportgen.judge.findings.skill import NoBetterThanConstant
from reportgen.judge.findings.weak_spots import baseline_of
from reportgen.judge.losses import pair_of
from reportgen.metrics import Needs, metric_named
from reportgen.metrics.losses import BRIER
from reportgen.results.assumptions import answers_are_incidental
from reportgen.results.document import Results
from reportgen.results.estimate import Estimate
from reportgen.results.models import ModelResult
from reportgen.stats.normal import critical

WELL_CALIBRATED = (0.8, 1.25)
CALIBRATION_CHECKS = ("calibration_slope", "observed_expected")
NOTABLE_EXCESS = 0.1  # of a capacity
MOST_OF_IT = 0.8  # of a flaw, what a baseline must have to share it
BEYOND_CHANCE = 2.5  # standard errors
Side = Literal["under", "over"]


class NoThreshold(Rule, code="no-threshold", rank=40):
    raised_when = "No threshold is set, and the scores are not probabilities or are poorly parted at 0.5."
    advice = "Set `threshold`; the report lists some to choose from."
    is_catch = True
    doubt = "undefined"

    default: bool = False  # the counts use 0.5, which does not suit the scores

    @classmethod
    def check(cls, model: ModelResult, config: Config) -> Raised:
        if model.detail.decided_by is None:
            leads = metric_named(config.ordering.metrics[0]).needs is Needs.DECISIONS
            yield ("warning" if leads else "note"), cls()
        elif model.threshold and answers_are_incidental(model, config.deciding_metrics):
            are_shown = not answers_are_incidental(model, config.named_metrics)
            if are_shown and NoBetterThanConstant.in_answers(model):
                yield "note", cls(default=True)


class ScoresAreAnswers(Rule, code="scores-are-answers", rank=50):
    raised_when = "The scores have only two values, so they rank nothing."
    advice = "Give the scores behind the answers; or name the column as `predicted`."
    is_catch = skews_comparison = True

    @classmethod
    def check(cls, model: ModelResult, config: Config) -> Raised:
        if model.detail.scores_are_answers:
            is_named = any(metric_named(name).needs is not Needs.DECISIONS for name in config.named_metrics)
            yield ("warning" if is_named else "note"), cls()

    def bears_on(self, results: Results, model: str | None) -> bool:
        return deciding_needs(results) != {Needs.DECISIONS}


class ThresholdFromTestData(Rule, code="threshold-from-test-data", rank=80):
    raised_when = "The threshold was chosen on the data that it is judged on."
    advice = "Choose it on other cases, with `tune_on`."
    is_catch = skews_comparison = True
    doubt = "apparent"

    @classmethod
    def check(cls, model: ModelResult, config: Config) -> Raised:
        if model.threshold and model.threshold.source == "test_data":
            yield "warning", cls()

    def bears_on(self, results: Results, model: str | None) -> bool:
        return Needs.DECISIONS in deciding_needs(results)


class OverCapacity(Rule, code="over-capacity", rank=82):
    raised_when = (
        "A capacity was filled on tuning cases, and that threshold flags clearly more of the test cases."
    )
    advice = "Give `flag` as a share if the two sets differ in size; or remove `tune_on`."
    is_catch = True

    flagged: int
    room: int

    @classmethod
    def check(cls, model: ModelResult, config: Config) -> Raised:
        if model.threshold and (capacity := model.threshold.capacity) and model.counts:
            flagged, room = model.counts.tp + model.counts.fp, capacity.room
            # The tuning cases and the test cases each give a count that varies by about its root.
            chance = BEYOND_CHANCE * math.sqrt(1 / max(capacity.flagged, 1) + 1 / max(room, 1))
            if flagged > max(room, 1) * max(1 + NOTABLE_EXCESS, math.exp(chance)):
                yield "warning", cls(flagged=flagged, room=room)

    def in_baseline(self, results: Results, model: str | None) -> int | None:
        """Count a release's baseline's flags, if it is about as far over the same capacity."""
        baseline = _replaced(results, model)
        others = self.raised_in(results.findings, baseline.name) if baseline else []
        least = self.room + MOST_OF_IT * (self.flagged - self.room)
        return next((own.flagged for own in others if own.room == self.room and own.flagged >= least), None)

    def is_shared(self, results: Results, model: str | None) -> bool:
        return self.in_baseline(results, model) is not None

    def bears_on(self, results: Results, model: str | None) -> bool:
        return Needs.DECISIONS in deciding_needs(results)


class Miscalibrated(Rule, code="miscalibrated", rank=160):
    raised_when = (
        "The scores are meant as probabilities, and the slope or observed-to-expected is outside "
        "0.8 to 1.25, with an interval that excludes 1. With several classes, that holds for one of them."
    )
    advice = "If the slope is shown to be above 0, recalibrate the scores; or set `probabilities: false`."
    is_catch = True

    slope: Side | None
    level: Side | None  # of the ratio of observed to expected
    labels: tuple[str, ...] = ()  # of several classes, those that are off; the two sides are the first one's

    @classmethod
    def check(cls, model: ModelResult, config: Config) -> Raised:
        are_risks = config.says_probabilities(model.name) and not model.detail.scores_are_answers
        if are_risks and (facts := cls._of_two(model) or cls._of_several(model, config)):
            are_used = metric_named(config.ordering.metrics[0]).needs is Needs.PROBABILITIES
            yield ("warning" if are_used else "note"), facts

    @classmethod
    def _of_two(cls, model: ModelResult) -> Self | None:
        if not (fit := model.detail.calibration):
            return None
        slope, level = (
            _side_of_miss(model.metrics["calibration_slope"]),
            _side_of_miss(fit.observed_to_expected),
        )
        return cls(slope=slope, level=level) if slope or level else None

    @classmethod
    def _of_several(cls, model: ModelResult, config: Config) -> Self | None:
        labels = worst_calibrated_first(model)
        stretch = stretch_for(len(labels), config.confidence)
        sides = {
            label: [_side_of_miss(model.classes[label].metrics[name], stretch) for name in CALIBRATION_CHECKS]
            for label in labels
        }
        off = [label for label in labels if any(sides[label])]
        return cls(slope=sides[off[0]][0], level=sides[off[0]][1], labels=tuple(off)) if off else None

    def in_baseline(self, results: Results, model: str | None) -> tuple[str, str | None, Estimate] | None:
        """Give a check, its class and a release's baseline's value, if that is no better calibrated.

        It is about as far off on every check that fails; or it fails one and has the worse Brier score.
        """
        if not (baseline := _replaced(results, model)):
            return None
        own, before = _checks(results.model_named(model)), _checks(baseline)
        off = [key for key in own if key[1] in (self.labels or [None]) and _side_of_miss(own[key])]
        if off and all(key in before and _miss(before[key]) >= MOST_OF_IT * _miss(own[key]) for key in off):
            return *off[0], before[off[0]]
        pair = pair_of(results, model)
        is_better = pair and any(c.metric == BRIER.name and c.gain_limits[0] > 0 for c in pair.comparisons)
        failed = [key for key in before if is_better and _side_of_miss(before[key])]
        worst = max(failed, key=lambda key: _miss(before[key]), default=None)
        return (*worst, before[worst]) if worst else None

    def is_shared(self, results: Results, model: str | None) -> bool:
        return self.in_baseline(results, model) is not None


def _replaced(results: Results, model: str | None) -> ModelResult | None:
    return baseline_of(results, model) if results.detail.settings.report == "release" else None


def _checks(model: ModelResult) -> dict[tuple[str, str | None], Estimate]:
    """Give the checks of calibration that have a value, by metric and class."""
    checks: dict[tuple[str, str | None], Estimate] = {
        (name, label): model.classes[label].metrics[name]
        for label in worst_calibrated_first(model)
        for name in reversed(CALIBRATION_CHECKS)
    }
    if fit := model.detail.calibration:
        checks["observed_expected", None] = fit.observed_to_expected
        checks["calibration_slope", None] = model.metrics["calibration_slope"]
    return {key: own for key, own in checks.items() if not own.undefined}


def _miss(check: Estimate) -> float:
    return math.log(_factor_from_one(check.point))


def stretch_for(classes: int, confidence: float) -> float:
    """Return the factor by which Bonferroni's correction widens the intervals of every class's checks."""
    looks = max(len(CALIBRATION_CHECKS) * classes, 1)
    return critical(1 - (1 - confidence) / looks) / critical(confidence)


def worst_calibrated_first(model: ModelResult) -> list[str]:
    """Order several classes by how far from 1 either check is shown to be, and then by how far it looks."""

    def distance(label: str) -> tuple[float, float]:
        checks = [model.classes[label].metrics[name] for name in CALIBRATION_CHECKS]
        shown = (min(max(1, check.limits[0]), check.limits[1]) for check in checks if check.limits)
        seen = (check.point for check in checks if not check.undefined)
        return max(map(_factor_from_one, shown), default=1), max(map(_factor_from_one, seen), default=1)

    return sorted(model.detail.class_calibration or (), key=distance, reverse=True)


def _factor_from_one(ratio: float) -> float:
    return max(ratio, 1 / ratio) if ratio > 0 else math.inf


def shown_side(estimate: Estimate, stretch: float = 1.0) -> Side | None:
    """Say on which side of 1 the whole interval lies, if on either."""
    if (limits := estimate.widest_limits) is None:
        return None
    low, high = (estimate.point + stretch * (limit - estimate.point) for limit in limits)
    return "under" if high < 1 else "over" if low > 1 else None


def _side_of_miss(estimate: Estimate, stretch: float = 1.0) -> Side | None:
    is_near = any(
        WELL_CALIBRATED[0] <= own.point <= WELL_CALIBRATED[1] for own in (estimate, *estimate.corrected)
    )
    return None if is_near else shown_side(estimate, stretch)


class ThresholdWithoutHeadroom(Rule, code="threshold-without-headroom", rank=170):
    raised_when = "The threshold was tuned, without `guarantee`, to no more than the requirement."
    advice = "Tune for more than you require."

    required: float

    @classmethod
    def check(cls, model: ModelResult, config: Config) -> Raised:
        tuning = model.detail.tuning
        if tuning is None or tuning.target is None or tuning.guarantee:
            return
        targets = [r.target for r in config.bars if r.target and metric_named(r.metric).name == tuning.metric]
        if targets and tuning.target <= max(targets):
            yield "note", cls(required=max(targets))


class PrevalenceDiffers(Rule, code="prevalence-differs", rank=180):
    raised_when = "The stated prevalence is over twice, or under half, the sample's."
    advice = "Quote the predictive values at the stated prevalence."
    needs_fair_labels = True

    @classmethod
    def check(cls, model: ModelResult, config: Config) -> Raised:
        if not 0.5 - ROUNDING <= _prevalence_ratio(model) <= 2 + ROUNDING:
            yield "note", cls()

    def is_rarer_in_use(self, model: ModelResult) -> bool:
        return _prevalence_ratio(model) < 1


def _prevalence_ratio(model: ModelResult) -> float:
    stated, sample = model.at_prevalence, model.detail.prevalence
    return stated.prevalence / sample.value if stated and sample and sample.value else 1
