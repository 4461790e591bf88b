"""Findings about subgroups, classes and folds."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from typing import Self

from reportgen.config import Config
from reportgen.judge.findings.fallen_classes import WeakClasses
from reportgen.judge.findings.reach import against_target, group_against
from reportgen.judge.findings.rule import ROUNDING, Raised, Rule, answers_given, true_classes
from reportgen.judge.findings.weak_spots import WeakSpot, weak_spot
from reportgen.metrics import metric_named
from reportgen.results.assumptions import answers_are_incidental
from reportgen.results.document import Results
from reportgen.results.estimate import Estimate, Estimates
from reportgen.results.judgements import Finding, Group, JudgedRequirement, Outcome, worst
from reportgen.results.measurements import Measurements
from reportgen.results.models import ModelResult, SliceResult
from reportgen.results.repeats import SharedSubjects
from reportgen.results.search import NOTABLE_GAP, is_nearly_all, is_overtaken

GRAVE_GAP = 0.05
COLLAPSE = 0.5  # of a rate; the test then all but fails in that group
FEWEST_TO_MISS = 3  # a good model may well miss every case of a smaller class


class ClustersSpanFolds(Rule, code="clusters-span-folds", rank=70):
    raised_when = "A cluster, or a subject that the review finds, has cases in several folds."
    advice = "Assign folds by cluster, and train again."
    is_catch = True

    shared: SharedSubjects | None = None  # where the config names no cluster

    @classmethod
    def findings(cls, measured: Measurements, config: Config) -> Iterator[Finding]:
        found = (own.what for own in measured.repeats if isinstance(own.what, SharedSubjects))
        shared = next((own for own in found if own.spanning_folds), None)
        if measured.provenance.clusters_spanning_folds:
            yield cls().finding("warning")
        elif shared and "repeated-subjects" not in config.review.accept:
            yield cls(shared=shared).finding("warning")


class FoldsDifferInScale(Rule, code="folds-differ-in-scale", rank=75):
    raised_when = "Pooling the folds' scores is shown to lower ROC AUC, by 0.02 or more."
    advice = "Put the folds' scores on one scale, or test one final model on new cases."
    is_catch = True

    @classmethod
    def check(cls, model: ModelResult, config: Config) -> Raised:
        if model.detail.cross_validation and model.detail.cross_validation.scales_differ:
            yield "warning", cls()


def weak_metrics(part: SliceResult, metrics: Iterable[str], confidence: float) -> list[str]:
    """List those on which a group is shown to be notably worse than the other cases."""
    return [
        name
        for name in metrics
        if (contrast := part.detail.contrasts.get(name)) and not contrast.follows_prevalence
        if contrast.holm_p is not None and contrast.holm_p < 1 - confidence
        if metric_named(name).gain(part.metrics[name].point, contrast.rest) >= NOTABLE_GAP - ROUNDING
    ]


def lags_overall(model: ModelResult, part: SliceResult, metric: str) -> bool:
    """Say whether a group is notably worse than the overall figure, as one with most cases may not be."""
    loss = metric_named(metric).gain(part.metrics[metric].point, model.metrics[metric].point)
    return bool(loss >= NOTABLE_GAP - ROUNDING)


def misses_bar(metric: str, part: SliceResult, config: Config) -> bool:
    own = (r.target for r in config.bars if metric_named(r.metric).name == metric and r.label is None)
    return group_against(metric, part, own) == "not_met"


def _has_collapsed(metric: str, part: SliceResult, report: str) -> bool:
    """A paper's secondary measure counts too, if a group loses most of it."""
    own = metric_named(metric)
    loss = own.gain(part.metrics[metric].point, part.detail.contrasts[metric].rest)
    return report == "appendix" and own.percent and bool(loss >= COLLAPSE - ROUNDING)


def _is_overtaken(metric: str, part: SliceResult, baseline: ModelResult | None) -> bool:
    for old in baseline.slices if baseline else ():
        if (old.column, old.value) == (part.column, part.value) and metric in old.detail.contrasts:
            gain, before = metric_named(metric).gain, old.metrics[metric].point
            gap = gain(before, old.detail.contrasts[metric].rest)
            return old.n == part.n and is_overtaken(gain(before, part.metrics[metric].point), gap)
    return False


class WeakSlice(Rule, code="weak-slice", rank=90):
    raised_when = "A subgroup is 2 points or more worse on a priority metric, after Holm's correction."
    advice = "Look into that group, and do not quote the overall figure for it."
    is_catch = True

    column: str
    value: str
    metric: str

    @classmethod
    def findings(cls, measured: Measurements, config: Config) -> Iterator[Finding]:
        named = (own for own in measured.models if own.name == config.baseline_name)
        baseline = next(named, None) if config.report == "release" else None
        for model in measured.models:
            for facts in cls._of(model, baseline, config.as_required_of(model.name)):
                yield facts.finding("warning", model.name)

    @classmethod
    def _of(cls, model: ModelResult, baseline: ModelResult | None, config: Config) -> Iterator[Rule]:
        for part in (part for part in model.slices if part.column not in config.only_gated):
            weak = weak_metrics(part, config.ordering.metrics, config.confidence)
            weak = [own for own in weak if not is_nearly_all(part.metrics[own], model.metrics[own])]
            missed = [own for own in weak if misses_bar(own, part, config)]
            weak = [own for own in weak if not _is_overtaken(own, part, baseline)]
            for name in (missed or [own for own in weak if _has_collapsed(own, part, config.report)] or weak)[
                :1
            ]:
                yield cls(column=part.column, value=part.value, metric=name)

    def bears_on(self, results: Results, model: str | None) -> bool:
        """A group counts if it misses the overall target, or is far behind and is not shown to reach one."""
        group = Group(column=self.column, value=self.value)
        limits = self._limits(results, model)
        counts = self.metric in results.deciding_metrics or self.has_collapsed(results, model)
        if not counts or any(r.slice == group for r in limits):
            return False  # a group with a requirement of its own is judged by that
        part, outcome = self._part(results, model), self._outcome(results, model)
        rest = part.detail.contrasts[self.metric].rest
        loss = metric_named(self.metric).gain(part.metrics[self.metric].point, rest)
        return outcome == "not_met" or (outcome != "met" and loss >= GRAVE_GAP - ROUNDING)

    def has_collapsed(self, results: Results, model: str | None) -> bool:
        return _has_collapsed(self.metric, self._part(results, model), results.detail.settings.report)

    def _limits(self, results: Results, model: str | None) -> list[JudgedRequirement]:
        return [r for r in results.binding if (r.model, r.metric) == (model, self.metric) and r.limits]

    def requirement(self, results: Results, model: str | None) -> JudgedRequirement | None:
        """Find the strictest target that binds its metric over all cases."""
        own = (r for r in self._limits(results, model) if r.is_overall and r.target is not None)
        return max(own, key=lambda r: metric_named(self.metric).gain(0.0, r.target or 0.0), default=None)

    def _outcome(self, results: Results, model: str | None) -> Outcome | None:
        targets = (r.target for r in self._limits(results, model) if r.is_overall)
        return group_against(self.metric, self._part(results, model), targets)

    def weak_group(self) -> Hashable:
        return self.column, self.value, self.metric

    def misses_target(self, results: Results, model: str | None) -> bool:
        return self._outcome(results, model) == "not_met"

    def in_group(self, results: Results, model: str | None) -> tuple[str, Estimates]:
        return self.metric, {
            own.name: part.metrics[self.metric]
            for own in results.models
            for part in own.slices
            if (part.column, part.value) == (self.column, self.value)
        }

    def place_in_kind(self, results: Results, model: str | None) -> tuple[float, ...]:
        """A missed target leads, then a collapse, the first priority, and the group furthest behind."""
        own, overall = self._part(results, model).metrics, results.model_named(model).metrics
        loss = metric_named(self.metric).gain(own[self.metric].point, overall[self.metric].point)
        is_slighter = self._outcome(results, model) != "not_met", not self.has_collapsed(results, model)
        return *is_slighter, results.priority.metrics.index(self.metric), -loss

    def weak_spots(self, results: Results, model: str | None) -> list[WeakSpot | None]:
        rest = self._part(results, model).detail.contrasts[self.metric].rest
        spot = weak_spot(results, model, self.column, self.value, self.metric, rest)
        may_reach = not self.misses_target(results, model)
        return [spot and replace(spot, needs_proof=may_reach and spot.change is not None)]

    def _part(self, results: Results, model: str | None) -> SliceResult:
        slices = results.model_named(model).slices
        return next(part for part in slices if (part.column, part.value) == (self.column, self.value))

    def is_overstated(self, results: Results, model: str) -> bool:
        return lags_overall(results.model_named(model), self._part(results, model), self.metric)

    def reaches_target(self, results: Results, model: str) -> bool:
        return self._outcome(results, model) == "met"

    def against(self, target: float, estimate: Estimate) -> Outcome:
        assert estimate.limits
        return against_target(self.metric, target, estimate.limits)

    def others_short(self, model: ModelResult, target: float) -> tuple[Outcome, list[SliceResult]]:
        """Give the worst outcome of any group against the overall target, and the others that have it."""
        outcomes = {
            (part.column, part.value): self.against(target, part.metrics[self.metric])
            for part in model.slices
            if part.metrics[self.metric].limits
        }
        gravest = worst(outcomes.values()) or "met"
        del outcomes[self.column, self.value]
        return gravest, [p for p in model.slices if outcomes.get((p.column, p.value)) == gravest != "met"]


class UntestedClass(Rule, code="untested-class", rank=102):
    raised_when = "A requirement is on each class, and a class that is listed or scored has no case."
    advice = "Add cases of that class, or accept the finding if the class will not occur."
    is_catch = True

    labels: list[str]

    @classmethod
    def findings(cls, measured: Measurements, config: Config) -> Iterator[Finding]:
        on_each = (own for own in config.require if own not in config.require_of_all_classes)
        if any(own.label is None and not own.advisory for own in on_each):
            # One that is predicted is a `weak-class`, and more likely a slip of spelling.
            seen = {label for own in measured.models for label in (*true_classes(own), *answers_given(own))}
            if labels := [label for label in measured.task.reported_classes if label not in seen]:
                yield cls(labels=labels).finding("warning")


class WeakClass(WeakClasses, Rule, code="weak-class", rank=100):
    raised_when = (
        "A class is never predicted or occurs only in predictions, or a label is given to every case."
    )
    advice = "Check its spelling, and whether the model was trained on it."
    is_catch = True

    never_predicted: list[str]
    only_predicted: list[str]
    always_predicted: tuple[str, ...] = ()  # in a multilabel task

    @classmethod
    def check(cls, model: ModelResult, config: Config) -> Raised:
        if model.classes and model.matrix and not answers_are_incidental(model, config.deciding_metrics):
            answers, true = answers_given(model), set(true_classes(model))
            never = [label for label in model.detail.support if label in true - answers]
            unreal = [label for label in model.classes if label in answers - true]
            unreal = [] if model.detail.grading else unreal  # a grade is on the scale, though no case has it
            if never or unreal:
                yield "warning", cls(never_predicted=never, only_predicted=unreal)

    def follows_from_guessing(self, model: str | None, baseline: str) -> bool:
        return model == baseline and not self.only_predicted

    def bears_on(self, results: Results, model: str | None) -> bool:
        """A class that is never predicted counts unless it is tiny and no other model predicts it either."""
        support = results.model_named(model).detail.support
        known = set().union(*map(answers_given, results.models))
        is_lost = any(support[label] >= FEWEST_TO_MISS or label in known for label in self.never_predicted)
        return is_lost or bool(self.always_predicted)

    def weak_spots(self, results: Results, model: str | None) -> list[WeakSpot | None]:
        return [weak_spot(results, model, None, label, "recall", 0.0) for label in self.never_predicted]

    def apart(self, labels: list[str]) -> list[Self]:
        alone = [type(self)(never_predicted=[label], only_predicted=[]) for label in labels]
        others = [label for label in self.never_predicted if label not in labels]
        is_left = others or self.only_predicted or self.always_predicted
        return [*alone, self.model_copy(update={"never_predicted": others})] if is_left else alone
