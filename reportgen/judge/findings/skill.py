"""Findings about whether a model does better than guessing, and whether accuracy shows it."""

from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import Literal, Self

from reportgen.config import Config
from reportgen.config.fixes import as_yaml
from reportgen.judge.findings.reach import same_measure
from reportgen.judge.findings.rule import (
    ROUNDING,
    Raised,
    Rule,
    answers_given,
    deciding_needs,
    is_accuracy,
    true_classes,
)
from reportgen.metrics import Needs, metric_named
from reportgen.results.assumptions import answers_are_incidental
from reportgen.results.document import Results
from reportgen.results.estimate import Estimate
from reportgen.results.judgements import Finding, Severity
from reportgen.results.measurements import Measurements
from reportgen.results.models import ModelResult
from reportgen.results.provenance import ARRAYS
from reportgen.tasks import Task, task_named

AMPLE_CASES = 100
LOPSIDED = 0.8
NEAR_CHANCE = 0.4  # a ROC AUC that would still be under 0.6 if the scores were turned round


def _span(estimate: Estimate) -> tuple[float, float]:
    return estimate.limits or (estimate.point, estimate.point)


class ScoresInverted(Rule, code="scores-inverted", rank=10):
    raised_when = "ROC AUC is below 0.5. Scores are never turned round silently."
    advice = (
        "Check `positive`. Give the other class's probability under `columns.scores`; "
        "for any other score on which low means positive, set `direction: lower`."
    )
    is_catch = skews_comparison = True

    # For a lone score that may be the other class's probability, "columns" and "arrays" say so.
    remedy: Literal["direction", "matching", "columns", "arrays"] = "direction"
    scores: str | None = None  # the value for `columns.scores`, as YAML
    is_reversed: bool = True  # with several classes, the columns may be in another order instead

    @classmethod
    def findings(cls, measured: Measurements, config: Config) -> Iterator[Finding]:
        for model in measured.models:
            if model.metrics["roc_auc"].point < 0.5 - ROUNDING:
                severity: Severity = "critical" if cls.is_shown(model) else "warning"
                yield cls._of(model, measured, config).finding(severity, model.name)

    @classmethod
    def _of(cls, model: ModelResult, measured: Measurements, config: Config) -> Self:
        """`direction: lower` would rank a probability rightly, but lose its threshold and calibration."""
        provenance, task = measured.provenance, measured.task
        if model.name in measured.outputs.misplaced_columns:
            return cls(is_reversed=False)
        if not task.has_positive_class or model.detail.scores != "probabilities":
            return cls()
        named = config.models[model.name].columns
        columns = [named.score] if named.score else list((named.scores or {}).values())
        is_matched = len(columns) > 1 or any(each.setting == "columns.scores" for each in provenance.guesses)
        if is_matched or any(each.kind == "side" for each in provenance.merges):
            return cls(remedy="matching")
        if any(file.name == ARRAYS for file in provenance.files):
            return cls(remedy="arrays")
        used = set(columns) or {name for file in provenance.columns for name in file.used.get("score", ())}
        column = used.pop() if len(used) == 1 else "COLUMN"
        return cls(remedy="columns", scores=as_yaml({task.classes[0]: column}))

    def follows_from_mix_up(self) -> bool:
        return not self.is_reversed

    def bears_on(self, results: Results, model: str | None) -> bool:
        return deciding_needs(results) != {Needs.DECISIONS}

    @staticmethod
    def is_shown(model: ModelResult) -> bool:
        limits = model.metrics["roc_auc"].limits
        return limits is not None and limits[1] < 0.5

    @classmethod
    def is_noise(cls, model: ModelResult) -> bool:
        return not cls.is_shown(model) and model.metrics["roc_auc"].point > NEAR_CHANCE


class NoBetterThanConstant(Rule, code="no-better-than-constant", rank=20):
    raised_when = (
        "The model gives one answer for several classes, or is not shown to beat chance: by MCC, "
        "by quadratic kappa for grades, or by ROC AUC if only its scores are judged."
    )
    advice = "Check the columns, the labels and the threshold; then test more cases, or another model."
    needs_fair_labels = True

    omit_when_empty = ("may_be_expected", "may_rank_worse")

    how: Literal["one_answer", "worse", "not_shown"]
    answer: str | None = None
    scores_rank: bool  # so another threshold may do better
    may_rank_worse: bool = False  # than in a nightly baseline, which no threshold mends
    by_scores: bool = False
    is_expected: bool = False  # of a study's baseline, which may be meant to have no skill
    may_be_expected: bool = False  # it would be, if the config showed that the first model is a comparator

    @classmethod
    def findings(cls, measured: Measurements, config: Config) -> Iterator[Finding]:
        for model in measured.models:
            for severity, facts in cls.check(model, config.as_required_of(model.name)):
                yield facts.graded(severity, model, measured, config)

    @classmethod
    def check(cls, model: ModelResult, config: Config) -> Iterator[tuple[Severity, Self]]:
        if model.detail.decided_by and not answers_are_incidental(model, config.deciding_metrics):
            if facts := cls.in_answers(model):
                # A poor threshold does not condemn scores that are judged for themselves.
                needs = {metric_named(name).needs for name in config.deciding_metrics}
                is_aside = facts.scores_rank and facts.how == "not_shown" and Needs.DECISIONS not in needs
                yield ("warning" if is_aside else "critical"), facts
            return
        low, high = _span(model.metrics["roc_auc"])
        if low <= 0.5 <= high:  # wholly below, the scores are inverted
            yield "critical", cls(how="not_shown", scores_rank=False, by_scores=True)

    def is_by_default(self, model: ModelResult) -> bool:
        """Say whether every score falls on one side of a threshold that nobody chose."""
        return (
            self.how == "one_answer" and model.threshold is not None and model.threshold.source == "default"
        )

    def graded(
        self, severity: Severity, model: ModelResult, measured: Measurements, config: Config
    ) -> Finding:
        """A study's baseline is only remarked on, unless it looks misread or a gate is measured from it."""
        is_study = config.report in ("standard", "appendix") and len(config.models) > 1
        is_gate = any(own.max_drop is not None for own in config.require)
        is_odd = self.how == "worse" or self.scores_rank or ScoresInverted.is_shown(model)
        is_odd |= model.name in measured.outputs.relabellings
        if not is_study or model.name != config.baseline_name or is_gate or is_odd:
            return self.finding(severity, model.name)
        # Being listed first does not make a model a comparator; having targets only for the others does.
        if config.baseline or (config.require and not any(own.is_for(model.name) for own in config.require)):
            return self.model_copy(update={"is_expected": True}).finding("note", model.name)
        return self.model_copy(update={"may_be_expected": True}).finding(severity, model.name)

    def follows_from_mix_up(self) -> bool:
        return self.how != "one_answer" and not self.by_scores

    @property
    def wants_more_cases(self) -> bool:
        return self.how == "not_shown" and not self.scores_rank

    @classmethod
    def in_answers(cls, model: ModelResult) -> Self | None:
        """Say how a model's answers fail to beat guessing, if they do."""
        answers = answers_given(model)
        if not answers or len(true_classes(model)) < 2:
            return None
        low, high = _span(model.metrics["quadratic_kappa" if model.detail.grading else "mcc"])
        ranks = (model.metrics["roc_auc"].low or 0) > 0.5 and model.threshold is not None
        if len(answers) == 1:
            return cls(how="one_answer", answer=answers.pop(), scores_rank=ranks)
        return cls(how="worse" if high < 0 else "not_shown", scores_rank=ranks) if low <= 0 else None


def skill_free_baseline(found: Iterable[Finding]) -> Finding | None:
    """Find the remark that a study's baseline does no better than guessing."""
    return next(
        (f for f in found if f.code == NoBetterThanConstant.code and f.detail.get("is_expected")), None
    )


class SuspiciouslyPerfect(Rule, code="suspiciously-perfect", rank=60):
    raised_when = "There is no error, or ROC AUC is 1, with 100 or more cases in each class."
    advice = "Check that neither the test cases nor their labels leaked into the model."
    is_catch = skews_comparison = True

    by_scores: bool = False

    @classmethod
    def of(cls, model: ModelResult, config: Config, share_right: str) -> Self | None:
        """A leak is no less likely where a threshold misses the gap between the classes."""
        is_judged = model.detail.decided_by and not answers_are_incidental(model, config.deciding_metrics)
        if is_judged and model.metrics[share_right].value == 1:
            return cls()
        return cls(by_scores=True) if model.metrics["roc_auc"].point >= 1 - ROUNDING else None

    @classmethod
    def check(cls, model: ModelResult, config: Config) -> Raised:
        sizes = [model.detail.support[label] for label in true_classes(model)]
        if len(sizes) > 1 and min(sizes) >= AMPLE_CASES and (facts := cls.of(model, config, "accuracy")):
            yield "warning", facts


class AccuracyMisleads(Rule, code="accuracy-misleads", rank=130):
    raised_when = "Always guessing the commonest class would score 80% or more, or match the model."
    advice = "Lead with the metric for the mistake that matters, not with accuracy."
    needs_fair_labels = True
    is_catch = True

    @classmethod
    def findings(cls, measured: Measurements, config: Config) -> Iterator[Finding]:
        for model in measured.models:
            for severity, facts in cls._of(model, measured.task, config.as_required_of(model.name)):
                yield facts.finding(severity, model.name)

    @classmethod
    def _of(cls, model: ModelResult, task: Task, config: Config) -> Raised:
        accuracy = model.in_use["accuracy"].value
        guess = (model.detail.constant_at_prevalence or model.detail.constant).get("accuracy")
        if accuracy is None or guess is None or answers_are_incidental(model, config.deciding_metrics):
            return
        matches = cls.matches(guess.value, accuracy)
        if matches or cls.is_lopsided(guess.value):
            targets = [r.target for r in config.bars if is_accuracy(metric_named(r.metric), task)]
            guess_passes = any(target and cls.matches(guess.value, target) for target in targets)
            is_grave = matches or guess_passes or is_accuracy(metric_named(config.ordering.metrics[0]), task)
            yield ("warning" if is_grave else "note"), cls()

    def bears_on(self, results: Results, model: str | None) -> bool:
        task = task_named(results.task, results.detail.classes)
        return any(is_accuracy(metric_named(name), task) for name in results.deciding_metrics)

    @staticmethod
    def needs_advice(results: Results) -> bool:
        """Where only the scores are judged, accuracy has misled nobody."""
        return Needs.DECISIONS in deciding_needs(results)

    @staticmethod
    def key_to_add(metric: str, results: Results) -> Literal["priority", "require"] | None:
        """Name the setting that should have a metric, unless it has it already."""
        if results.priority.metrics[0] == "accuracy":
            return "priority"
        task, wanted = task_named(results.task, results.detail.classes), metric_named(metric)
        bars = (metric_named(r.metric) for r in results.requirements if not r.is_gap)
        return None if any(same_measure(bar, wanted, task) for bar in bars) else "require"

    @staticmethod
    def is_lopsided(guess: float) -> bool:
        return guess >= LOPSIDED - ROUNDING

    @staticmethod
    def is_beaten(guess: float, accuracy: Estimate) -> bool:
        return guess > _span(accuracy)[1] + ROUNDING

    @staticmethod
    def matches(guess: float, accuracy: float) -> bool:
        return guess >= accuracy - ROUNDING


class AccuracyHidesDifference(Rule, code="accuracy-hides-difference", rank=140):
    raised_when = "Two models are within 1 point in accuracy, and 5 or more apart in recall."
    advice = "Choose between them by the mistake that matters."
    needs_fair_labels = True

    other: str  # the model with the higher recall

    @classmethod
    def findings(cls, measured: Measurements, config: Config) -> Iterator[Finding]:
        def gap(pair: tuple[ModelResult, ModelResult], metric: str) -> float:
            return abs(pair[0].in_use[metric].point - pair[1].in_use[metric].point)

        models = [m for m in measured.models if not answers_are_incidental(m, config.deciding_metrics)]
        hidden = [
            pair
            for pair in combinations(models, 2)
            if gap(pair, "accuracy") <= 0.01 + ROUNDING and gap(pair, "recall") >= 0.05 - ROUNDING
        ]
        if hidden:
            widest = max(hidden, key=lambda pair: gap(pair, "recall"))
            lower, higher = sorted(widest, key=lambda model: model.in_use["recall"].point)
            yield cls(other=higher.name).finding("note", lower.name)
