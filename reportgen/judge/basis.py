"""The requirements and findings that count, and the model that a report is mainly about."""

from collections import Counter
from functools import cached_property
from typing import Literal

from reportgen.judge.findings import RULES, facts_of
from reportgen.judge.findings.hidden import HiddenWeakGroup
from reportgen.judge.findings.skill import NoBetterThanConstant, ScoresInverted, skill_free_baseline
from reportgen.judge.losses import (
    unaccepted_losses,
)
from reportgen.metrics import metric_named
from reportgen.results.document import Results
from reportgen.results.judgements import WORST_FIRST, Finding, JudgedRequirement, binding, verdicts


class Basis:
    def __init__(self, results: Results) -> None:
        self.results, self.settings = results, results.detail.settings
        self.priority, self.lead = results.priority, results.priority.metrics[0]
        self.several, self.is_release = len(results.models) > 1, self.settings.report == "release"
        self.verdicts = verdicts(results.requirements)
        self.choice = next(iter(results.detail.choices), None)
        self.losses = unaccepted_losses(results) if self.is_release else []
        yardstick = self.settings.baseline if self.several and self.is_release else None
        self.candidates = [model.name for model in results.models if model.name != yardstick]
        self.baseline_remark = skill_free_baseline(results.findings)

    def is_studied(self, model: str | None) -> bool:
        """Say whether it is more than a baseline without skill, whose own flaws decide nothing."""
        return not (self.baseline_remark and model == self.settings.baseline)

    @cached_property
    def focus_name(self) -> str:
        """Name the model to describe where there is room for one."""
        return self._leader_of(self.candidates)

    def _leader_of(self, names: list[str]) -> str:
        models, choice = {model.name: model for model in self.results.models}, self.choice
        eligible = [models[name] for name in names if not choice or name not in choice.ruled_out]
        eligible = [model for model in eligible if self.is_studied(model.name)] or eligible
        running = [m for m in eligible if not choice or m.name in choice.remaining] or eligible
        measured = [model for model in running if not model.in_use[self.lead].undefined]
        fair = [m for m in measured if not (m.threshold and m.threshold.source == "test_data")] or measured
        gain = metric_named(self.lead).gain
        return max(fair, key=lambda m: gain(0.0, m.in_use[self.lead].point), default=running[0]).name

    @cached_property
    def summary_metrics(self) -> list[str]:
        """List the priority's metrics, then any other whose overall value is required."""
        required = [r.metric for r in self.results.requirements if r.is_overall]
        return list(dict.fromkeys([*self.priority.metrics, *required]))

    @cached_property
    def requirements(self) -> list[JudgedRequirement]:
        """List those that the verdict rests on, with the one that decides it first."""
        return binding(self.every_requirement)

    @cached_property
    def every_requirement(self) -> list[JudgedRequirement]:
        """Put failures first, then a single gate before a series of them, and advisory ones last."""
        place = {metric: place for place, metric in enumerate(self.summary_metrics)}
        sizes = Counter(map(series_of, self.results.requirements))
        return sorted(
            self.results.requirements,
            key=lambda r: (
                r.advisory,
                WORST_FIRST.index(r.outcome),
                sizes[series_of(r)],
                place.get(r.metric, len(place)),
            ),
        )

    @cached_property
    def decisive(self) -> JudgedRequirement | None:
        """Find the requirement that decides the verdict on the model in focus, or else on any model."""
        return min(self.requirements, key=lambda r: r.model != self.focus_name, default=None)

    def ignores_chance(self, requirement: JudgedRequirement) -> bool:
        return (requirement.detail.judge or self.settings.judge) == "estimate"

    @cached_property
    def judged_on(self) -> Literal["interval", "estimate", "both"]:
        kinds = set(map(self.ignores_chance, self.results.requirements))
        return "both" if len(kinds) > 1 else "estimate" if True in kinds else "interval"

    @cached_property
    def findings(self) -> list[Finding]:
        """List the findings that the pages give. An appendix holds only the analyses that were planned."""
        found = (f for f in self.results.findings if not self._is_symptom(f))
        return [f for f in found if self.settings.report != "appendix" or facts_of(f).is_planned()]

    def _is_symptom(self, finding: Finding) -> bool:
        if finding.model in self.mixed_up:
            return facts_of(finding).follows_from_mix_up()
        if finding.code == ScoresInverted.code:
            is_guessing = NoBetterThanConstant.raised_in(self.results.findings, finding.model)
            return bool(is_guessing) and ScoresInverted.is_noise(self.results.model_named(finding.model))
        if not RULES[finding.code].is_searched:
            return False
        critical = {f.code for f in self.results.findings if f.model == finding.model and _is_critical(f)}
        facts = facts_of(finding)
        # A model without skill has lost everywhere, so only a group that is behind the rest is news.
        is_like_the_rest = isinstance(facts, HiddenWeakGroup) and not facts.group.is_behind
        return "scores-inverted" in critical or (is_like_the_rest and "no-better-than-constant" in critical)

    @cached_property
    def mixed_up(self) -> set[str | None]:
        """Name the models whose figures mean nothing until their classes are put right."""
        return {f.model for f in self.results.findings if RULES[f.code].voids_figures and not f.accepted}

    @cached_property
    def open_findings(self) -> list[Finding]:
        """List the findings that count, since the config has not accepted them."""
        return [finding for finding in self.findings if not finding.accepted]

    @cached_property
    def critical(self) -> Finding | None:
        """Find the finding that takes the headline. A baseline's can, since every comparison rests on it."""
        # A mix-up stands in for the critical findings that it explains.
        explained = {f.model for f in self.results.findings if _is_critical(f) and self._is_symptom(f)}
        critical = [
            f
            for f in self.open_findings
            if _is_critical(f) or (RULES[f.code].voids_figures and f.model in explained)
        ]
        return min(critical, key=lambda finding: finding.model not in (None, *self.candidates), default=None)

    def is_sound(self, model: str | None) -> bool:
        """Say whether no critical finding touches a model or, given none, some candidate."""
        if model is None:
            return any(map(self.is_sound, self.candidates))
        return not any(_is_critical(f) and f.model in (None, model) for f in self.results.findings)

    @property
    def baseline_is_yardstick(self) -> bool:
        """One that only guesses says nothing of a weak group, unless a release has accepted it as its own."""
        own = (f for f in self.results.findings if f.model == self.settings.baseline)
        return not any(
            f.code == NoBetterThanConstant.code and not (f.accepted and self.is_release) for f in own
        )

    @property
    def baseline_is_unsound(self) -> bool:
        unsound = (finding.model for finding in self.results.findings if _is_critical(finding))
        return self.settings.baseline not in self.candidates and self.settings.baseline in unsound

    @cached_property
    def worse_than_guessing(self) -> list[str | None]:
        """Name the models that are shown to be, by their answers or their scores."""
        return [
            f.model
            for f in self.results.findings
            if (f.code, f.severity) == (ScoresInverted.code, "critical")
            or (f.code, f.detail.get("how")) == (NoBetterThanConstant.code, "worse")
        ]

    def alike(self, finding: Finding) -> list[Finding]:
        """List a finding and those with the same facts about other candidates, in the order of the models.

        A model has one critical finding of a kind, so that kind is enough: its other facts pick only a step.
        """
        return [
            f
            for f in self.open_findings
            if (f.code, f.severity) == (finding.code, finding.severity)
            if f.detail == finding.detail or f.severity == "critical"
            if f.model in (finding.model, *self.candidates)
        ]


def _is_critical(finding: Finding) -> bool:
    return finding.severity == "critical" and not finding.accepted


def series_of(r: JudgedRequirement) -> tuple[object, ...]:
    """Return a key that is equal for the requirements that one `in_each` gives a model."""
    return r.model, r.metric, r.limits, r.max_drop, r.label is None, r.slice and r.slice.column, r.advisory
