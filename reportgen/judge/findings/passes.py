"""Findings about whether a pass means what its reader takes it to mean."""

import math
from collections.abc import Iterator
from typing import Literal, Self

from reportgen.config import Config
from reportgen.judge.differences import shows_difference
from reportgen.judge.findings.fallen_classes import WeakClasses
from reportgen.judge.findings.grades import explained_by_order
from reportgen.judge.findings.reach import (
    FEW,
    against_target,
    candidates,
    guarded_classes,
    guards,
    is_class_rate,
    is_flattered,
    is_near_chance,
    is_notable,
    requirements_of,
    same_measure,
    warnings_on_candidates,
    without_skill,
)
from reportgen.judge.findings.rule import Rule, answers_given, true_classes
from reportgen.judge.findings.skill import NoBetterThanConstant
from reportgen.judge.findings.weak_spots import WeakSpot, weak_spot
from reportgen.metrics import Better, CountMetric, Needs, Proportion, metric_named
from reportgen.results.assumptions import answers_are_incidental
from reportgen.results.comparisons import Comparison
from reportgen.results.document import Results
from reportgen.results.estimate import Estimate, Estimates
from reportgen.results.judgements import Finding, JudgedRequirement
from reportgen.results.measurements import Measurements
from reportgen.results.models import ModelResult
from reportgen.stats.normal import critical

A_THIRD = 1 / 3
BELOW_THE_REST = 0.2


def _prevalence(model: ModelResult, label: str) -> float:
    return model.at_prevalence.prevalence if model.at_prevalence else model.detail.shares[label]


def is_judged_on_answers(model: ModelResult, config: Config) -> bool:
    """Say whether its answers count, and are not already shown to be worthless."""
    if not model.detail.decided_by or answers_are_incidental(model, config.deciding_metrics):
        return False
    failure = NoBetterThanConstant.in_answers(model)
    return len(true_classes(model)) > 1 and (failure is None or failure.how == "not_shown")


class OneSidedPass(WeakClasses, Rule, code="one-sided-pass", rank=81):
    raised_when = (
        "The model flags almost everything or almost nothing, which suits a lead or required metric, "
        "and no requirement stands against it."
    )
    advice = "Add a requirement on the other kind of mistake."
    needs_fair_labels = True
    is_catch = True

    metric: str
    neglected: Literal["recall", "specificity"]
    label: str | None = None  # the class, where there are several
    is_extreme: bool  # the neglected rate is under a fifth
    flagged: float
    at_random: float  # the metric, were as many cases flagged at random

    @classmethod
    def findings(cls, measured: Measurements, config: Config) -> Iterator[Finding]:
        for model in candidates(measured, config):
            yield from (facts.finding("warning", model.name) for facts in cls.of(model, measured, config))

    def weak_spots(self, results: Results, model: str | None) -> list[WeakSpot | None]:
        return [weak_spot(results, model, None, self.label or "", self.neglected, 0.5)]

    def apart(self, labels: list[str]) -> list[Self]:
        return [self]

    def is_inherited(self, results: Results, model: str | None) -> bool:
        """The fault is in the gates too, whatever the baseline does."""
        return False

    @classmethod
    def of(cls, model: ModelResult, measured: Measurements, config: Config) -> Iterator[Self]:
        if not is_judged_on_answers(model, config):
            return
        task = measured.task
        sides: dict[str | None, Estimates] = {label: own.metrics for label, own in model.classes.items()}
        neglecting = {
            label: (rates, rate)
            for label, rates in (sides or {None: model.metrics}).items()
            if (rate := neglected_rate(rates["recall"], rates["specificity"]))
        }
        required = requirements_of(model, measured, config) if neglecting else []
        for label, (rates, neglected) in neglecting.items():
            flags_all, prevalence = neglected == "specificity", _prevalence(model, label or task.classes[1])
            own = [r for r in required if r.label == label]
            # One class cannot take most of the cases unless the others lose them.
            of_others = label and flags_all and any(r.label != label and _is_on_answers(r) for r in required)
            if of_others or any(guards(r, flags_all, prevalence) for r in own):
                continue
            failed = {r.metric for r in own if r.outcome == "not_met"}
            names = [r.metric for r in own] + ([] if label else [config.ordering.metrics[0]])
            for metric in (metric_named(name) for name in names if name not in failed):
                if isinstance(metric, CountMetric) and is_flattered(metric, flags_all, prevalence):
                    recall, specificity = rates["recall"].point, rates["specificity"].point
                    flagged = prevalence * recall + (1 - prevalence) * (1 - specificity)
                    if math.isfinite(chance := without_skill(metric, flagged, prevalence)):
                        yield cls(
                            metric=metric.name,
                            neglected=neglected,
                            label=label,
                            is_extreme=rates[neglected].point < FEW,
                            flagged=flagged,
                            at_random=chance,
                        )
                        break


def _is_on_answers(requirement: JudgedRequirement) -> bool:
    metric = metric_named(requirement.metric)
    return isinstance(metric, CountMetric) or metric.needs_order


def neglected_rate(recall: Estimate, specificity: Estimate) -> Literal["recall", "specificity"] | None:
    """Name the rate that is shown to be given up: it is very low, or low with little gained for it."""
    if recall.high is None or specificity.high is None:
        return None
    low, other = sorted((recall, specificity), key=lambda rate: rate.point)
    reach = math.hypot(recall.high - recall.point, specificity.high - specificity.point)
    highest = min(recall.high, specificity.high)
    is_very_low = low.point < FEW and highest < A_THIRD
    is_futile = highest < 0.5 and is_near_chance(low.point + reach, other.point)
    if other.point > 1 - A_THIRD and (is_very_low or is_futile):
        return "recall" if low is recall else "specificity"
    return None


class GateMissesPriority(Rule, code="gate-misses-priority", rank=82):
    raised_when = (
        "No requirement covers the lead metric, and it is shown to fall against the baseline, "
        "to miss most of a class, or to be worse than a constant guess."
    )
    advice = "Add a requirement on the lead metric, or change `priority`."
    needs_fair_labels = True
    is_catch = True

    metric: str
    fall: Comparison | None = None
    guess: float | None = None  # the constant guess's value, where that is better

    @classmethod
    def findings(cls, measured: Measurements, config: Config) -> Iterator[Finding]:
        return warnings_on_candidates(cls.of, measured, config)

    @classmethod
    def of(cls, model: ModelResult, measured: Measurements, config: Config) -> Self | None:
        lead, task = metric_named(config.ordering.metrics[0]), measured.task
        bars = config.as_required_of(model.name).bars
        gates = (metric_named(r.metric) for r in bars if r.label is None and r.group is None)
        if not config.require or any(same_measure(gate, lead, task) for gate in gates):
            return None
        if fall := _fall(model, measured, config):
            return cls(metric=lead.name, fall=fall)
        limits = model.in_use[lead.name].limits
        if limits is None or (lead.needs is Needs.DECISIONS and not is_judged_on_answers(model, config)):
            return None
        guess = (model.detail.constant_at_prevalence or model.detail.constant).get(lead.name)
        if isinstance(lead, Proportion):  # a constant guess is perfect on one, or has its own finding
            is_poor = is_class_rate(lead) and against_target(lead.name, 0.5, limits) == "not_met"
            facts = cls(metric=lead.name) if task.has_positive_class and is_poor else None
        elif (
            guess
            and guess.value != lead.ideal
            and against_target(lead.name, guess.value, limits) == "not_met"
        ):
            loss = lead.gain(model.in_use[lead.name].point, guess.value)
            facts = cls(metric=lead.name, guess=guess.value) if is_notable(lead, guess.value, loss) else None
        else:
            return None
        if facts is None or any(OneSidedPass.of(model, measured, config)):
            return None
        outcomes = {r.outcome for r in requirements_of(model, measured, config)}
        return facts if outcomes and "not_met" not in outcomes else None


def _fall(model: ModelResult, measured: Measurements, config: Config) -> Comparison | None:
    """Find a fall in the lead metric, where the baseline is a yardstick and not just the first model."""
    if config.report != "release" and all(r.max_drop is None for r in config.as_required_of(model.name).bars):
        return None
    lead = metric_named(config.ordering.metrics[0])
    pairs = (p for p in measured.pairs if (p.model, p.baseline) == (model.name, config.baseline_name))
    for change in (c for pair in pairs for c in pair.comparisons if c.metric == lead.name):
        before = change.detail.baseline_value or 0.0
        if shows_difference(change, config.confidence) and is_notable(lead, before, -change.gain):
            return change
    return None


class ClassMostlyMissed(WeakClasses, Rule, code="class-mostly-missed", rank=88):
    raised_when = (
        "A class's recall is shown to be under a half, the other classes hide that in a lead or required "
        "metric, and no requirement covers the class."
    )
    advice = "Do not rely on the model for that class, and add a requirement on it."
    needs_fair_labels = True
    is_catch = True

    labels: list[str]  # the most surely missed first
    metric: str  # that hides them

    @classmethod
    def findings(cls, measured: Measurements, config: Config) -> Iterator[Finding]:
        find = cls._of_two if measured.task.has_positive_class else cls._of_several
        for model in candidates(measured, config):
            is_plain = is_judged_on_answers(model, config) and not NoBetterThanConstant.in_answers(model)
            if is_plain and (facts := find(model, measured, config)):
                yield facts.finding("warning", model.name)

    def weak_spots(self, results: Results, model: str | None) -> list[WeakSpot | None]:
        is_negative = results.task == "binary" and self.labels[0] == results.detail.classes[0]
        rate = "specificity" if is_negative else "recall"
        return [weak_spot(results, model, None, label, rate, 0.5) for label in self.labels]

    def apart(self, labels: list[str]) -> list[Self]:
        each = [*([label] for label in labels), [label for label in self.labels if label not in labels]]
        return [self.model_copy(update={"labels": own}) for own in each if own]

    @classmethod
    def _of_two(cls, model: ModelResult, measured: Measurements, config: Config) -> Self | None:
        negative, positive = measured.task.classes
        flags_all = model.metrics["specificity"].point < model.metrics["recall"].point
        if not _is_under_half(model.metrics["specificity" if flags_all else "recall"], 1, config):
            return None
        prevalence = _prevalence(model, positive)
        hiding = [
            metric.name
            for metric in map(metric_named, config.deciding_metrics)
            if isinstance(metric, CountMetric) and metric.follows_prevalence and not metric.priced_by
            if metric.better is not Better.NEITHER
            if without_skill(metric, float(flags_all), prevalence) > 0.5
        ]
        required = requirements_of(model, measured, config) if hiding else []
        is_told = any(OneSidedPass.of(model, measured, config)) or GateMissesPriority.of(
            model, measured, config
        )
        if not hiding or is_told or any(_covers(r, flags_all, prevalence) for r in required):
            return None
        return cls(labels=[negative if flags_all else positive], metric=hiding[0])

    @classmethod
    def _of_several(cls, model: ModelResult, measured: Measurements, config: Config) -> Self | None:
        accuracy, recalls = model.metrics["accuracy"].point, recalls_under_half(model, config)
        missed = [label for label, recall in recalls.items() if recall.point < accuracy - BELOW_THE_REST]
        if not missed or accuracy <= 0.5:  # the total then tells the same story
            return None
        mixed_up = measured.outputs.relabellings.get(model.name)
        told = {
            *(set(missed) - answers_given(model)),
            *explained_by_order(model, measured, config),
            *(mixed_up.meant.values() if mixed_up else ()),
            *(facts.label for facts in OneSidedPass.of(model, measured, config)),
            *guarded_classes(model, requirements_of(model, measured, config)),
        }
        untold = sorted((label for label in missed if label not in told), key=lambda k: recalls[k].high or 0)
        return cls(labels=untold, metric=config.ordering.metrics[0]) if untold else None


def _covers(requirement: JudgedRequirement, flags_all: bool, prevalence: float) -> bool:
    """Say whether a requirement limits the misses of one class, which a bar on accuracy hardly does."""
    is_total = metric_named(requirement.metric).is_share_of_cases
    return not is_total and guards(requirement, flags_all, prevalence)


def recalls_under_half(model: ModelResult, config: Config) -> Estimates:
    """Give the recall of each class that is shown to be missed more often than it is found."""
    recalls = {label: model.classes[label].metrics["recall"] for label in true_classes(model)}
    looks = sum((recall.low or 0) < 0.5 for recall in recalls.values())  # no other class could be named
    return {label: recall for label, recall in recalls.items() if _is_under_half(recall, looks, config)}


def _is_under_half(rate: Estimate, looks: int, config: Config) -> bool:
    """Test a rate against a half, with Bonferroni's correction for the classes that were looked at."""
    if rate.high is None or not rate.point < rate.high < 0.5:
        return False
    # The size at which Wilson's interval would end where this one does allows for weights and clusters.
    size = critical(config.confidence) ** 2 * rate.high * (1 - rate.high) / (rate.high - rate.point) ** 2
    return (1 - 2 * rate.point) * math.sqrt(size) > critical(1 - (1 - config.confidence) / looks)
