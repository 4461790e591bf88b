"""The results, arranged for the templates: Python compares and sorts, templates choose the words."""

from collections import Counter, defaultdict
from functools import cached_property
from itertools import chain
from typing import Literal

from reportgen.metrics import PRESETS, Metric, Multiclass, Needs, Priority, metric_named
from reportgen.render.gauge import Gauge
from reportgen.render.icon_array import icon_count
from reportgen.render.model_view import ModelView, is_overall
from reportgen.render.numbers import Scale
from reportgen.render.wording import Wording
from reportgen.results.analyses import NoSkillBaseline
from reportgen.results.document import Results
from reportgen.results.judgements import WORST_FIRST, Finding, JudgedRequirement
from reportgen.tasks import task_named

MOST_MODELS_IN_FULL = 3


class ReportView:
    def __init__(self, results: Results) -> None:
        self.results, self.settings = results, results.detail.settings
        self.classes, self.provenance = results.detail.classes, results.detail.provenance
        self.task = task_named(results.task, self.classes)
        self.priority = results.priority
        self.lead = results.priority.metrics[0]
        self.models = [ModelView(model, index, results) for index, model in enumerate(results.models)]
        self.by_name = {model.name: model for model in self.models}
        self.several = len(self.models) > 1
        self.baseline = self.by_name[self.settings.baseline]
        self.own_wording = Wording.of(
            self.settings.wording, self.classes if self.task.has_positive_class else None
        )
        has_repeats = any(model.repeated_cases for model in self.models)
        self.wording = self.own_wording.for_repeats() if has_repeats else self.own_wording
        self._scales: dict[str, Scale] = {}

    def word(self, metric: str, averaged: bool = True) -> str:
        """What this report calls a metric."""
        record = metric_named(metric)
        word = self.settings.metric_words.get(metric, record.word)
        is_average = averaged and not self.task.has_positive_class and record.multiclass is Multiclass.MACRO
        return f"macro {word}" if is_average else word

    def other_name(self, metric: str) -> str | None:
        record = metric_named(metric)
        return record.word if metric in self.settings.metric_words else record.also_called

    def question(self, metric: str) -> str:
        record = metric_named(metric)
        return self.wording.fill(
            (not self.task.has_positive_class and record.multiclass_question) or record.question
        )

    def scale(self, metric: str) -> Scale:
        if metric not in self._scales:
            judged = [
                requirement for requirement in self.results.requirements if requirement.metric == metric
            ]
            limits = {limit for requirement in judged for limit in limits_of(requirement)}
            drops = {requirement.max_drop for requirement in judged if requirement.max_drop}
            self._scales[metric] = Scale(metric_named(metric), sorted(limits), sorted(drops))
        return self._scales[metric]

    def gauge(self, metric: str) -> Gauge:
        limits = [limit for model in self.models for r in model.limits_on(metric) for limit in limits_of(r)]
        return Gauge.around(metric_named(metric), [model.shown(metric) for model in self.models], limits)

    @cached_property
    def candidates(self) -> list[ModelView]:
        """The models that the report passes judgement on."""
        if self.several and self.settings.report == "release":
            return [model for model in self.models if model is not self.baseline]
        return self.models

    @cached_property
    def focus(self) -> ModelView:
        """The model to describe where there is room for one: the leader of those still in the running."""
        choices = self.results.detail.choices
        eligible = [m for m in self.candidates if not choices or m.name not in choices[0].ruled_out]
        running = [m for m in eligible if not choices or m.name in choices[0].remaining] or eligible
        measured = [model for model in running if not model.shown(self.lead).undefined]
        record = metric_named(self.lead)
        fair = [m for m in measured if not (m.threshold and m.threshold.source == "test_data")] or measured
        return max(fair, key=lambda m: record.gain(0.0, m.shown(self.lead).point), default=running[0])

    @cached_property
    def featured(self) -> list[ModelView]:
        """The models that get their own pictures and paragraphs."""
        if len(self.models) <= MOST_MODELS_IN_FULL:
            return self.models
        return [model for model in self.models if model in (self.baseline, self.focus)]

    @cached_property
    def icon_count(self) -> int:
        return max(icon_count(model.prevalence) for model in self.models)

    @cached_property
    def same_cases(self) -> bool:
        return len(self.provenance.flows) <= 1 and all(
            model.detail.support == self.baseline.detail.support for model in self.models
        )

    @cached_property
    def summary_metrics(self) -> list[str]:
        """The priority's metrics, then any other whose overall value is required."""
        required = [
            requirement.metric for requirement in self.results.requirements if is_overall(requirement)
        ]
        return list(dict.fromkeys([*self.priority.metrics, *required]))

    @cached_property
    def requirements(self) -> list[JudgedRequirement]:
        """Failures first; then a single gate before those that come in a series; then by the priority."""
        place = {metric: place for place, metric in enumerate(self.summary_metrics)}
        sizes = Counter(map(_series, self.results.requirements))
        return sorted(
            self.results.requirements,
            key=lambda r: (WORST_FIRST.index(r.outcome), sizes[_series(r)], place.get(r.metric, len(place))),
        )

    def ignores_chance(self, requirement: JudgedRequirement) -> bool:
        return (requirement.detail.judge or self.settings.judge) == "estimate"

    @cached_property
    def judged_on(self) -> Literal["interval", "estimate", "both"]:
        kinds = set(map(self.ignores_chance, self.results.requirements))
        return "both" if len(kinds) > 1 else "estimate" if True in kinds else "interval"

    @property
    def has_narrow_requirements(self) -> bool:
        return not all(map(is_overall, self.results.requirements))

    @cached_property
    def critical(self) -> Finding | None:
        """The finding that takes the headline. A baseline's does too, since every comparison rests on it."""
        names = {None, *(model.name for model in self.candidates)}
        critical = [finding for finding in self.results.findings if finding.severity == "critical"]
        return min(critical, key=lambda finding: finding.model not in names, default=None)

    @cached_property
    def catch(self) -> Finding | None:
        """A finding that qualifies a pass."""
        selective = self.focus.finding("selective-exclusion")
        return selective if self.results.verdict == "met" and not self.results.detail.nightly else None

    @property
    def baseline_is_unsound(self) -> bool:
        graves = (finding.model for finding in self.results.findings if finding.severity == "critical")
        return self.baseline not in self.candidates and self.baseline.name in graves

    @cached_property
    def listed_findings(self) -> list[Finding]:
        """Those that neither the headline nor the paragraph on accuracy has covered."""
        return [
            finding
            for finding in self.results.findings
            if finding is not self.critical
            and finding is not self.catch
            and finding.code != "accuracy-misleads"
        ]

    @cached_property
    def measured_metrics(self) -> list[Metric]:
        """The priority's metrics first. One that no model has the inputs for is left out."""
        names = dict.fromkeys([*self.priority.metrics, *self.models[0].metrics])
        return [
            metric_named(name) for name in names if any(_has_inputs(model, name) for model in self.models)
        ]

    @cached_property
    def unmeasured_metrics(self) -> dict[str, list[str]]:
        """The rest, by the reason."""
        measured = {metric.name for metric in self.measured_metrics}
        by_reason = defaultdict(list)
        for name in (name for name in self.models[0].metrics if name not in measured):
            reasons = {m.name: why for m in self.models if (why := m.metrics[name].undefined)}
            if len(set(reasons.values())) > 1:
                reasons = {model: f"for {model}, {why}" for model, why in reasons.items()}
            if reasons:
                by_reason["; ".join(dict.fromkeys(reasons.values()))].append(name)
        return dict(by_reason)

    def guess(self, metric: str) -> NoSkillBaseline | None:
        return next((m.detail.constant[metric] for m in self.models if metric in m.detail.constant), None)

    def weakest_classes(self, metric: str) -> list[str]:
        """The classes that occur, by their worst standing under any featured model."""
        places = zip(*(model.weakest_first(metric) for model in self.featured), strict=False)
        return [label for label in dict.fromkeys(chain(*places)) if label in self.focus.true_classes]

    @cached_property
    def slicings(self) -> dict[str, list[str]]:
        """Each sliced column's groups."""
        groups: dict[str, dict[str, None]] = defaultdict(dict)
        for model in self.featured:
            for part in model.result.slices:
                groups[part.column][part.value] = None
        return {column: list(values) for column, values in groups.items()}

    @cached_property
    def subgroup_metrics(self) -> list[str]:
        """As many of the priority's metrics as fit side by side."""
        measured = [name for name in self.priority.metrics if not self.focus.shown(name).undefined]
        return (measured or ["recall" if self.focus.decides else "roc_auc"])[:4]

    @cached_property
    def other_priorities(self) -> list[Priority]:
        """The presets that this data can speak to."""
        return [
            preset
            for preset in PRESETS.values()
            if preset.name != self.priority.name
            if any(_has_inputs(model, preset.metrics[0]) or preset.name == "cost" for model in self.models)
            if any(
                not model.shown(preset.metrics[0]).undefined
                or (preset.name == "cost" and model.paying_cost_ratios)
                for model in self.models
            )
        ]

    @cached_property
    def moving_metrics(self) -> list[str]:
        """Those worth showing at a stated prevalence."""
        names = dict.fromkeys(["precision", "npv", *self.summary_metrics, "accuracy"])
        return [name for name in names if metric_named(name).follows_prevalence]

    @cached_property
    def examined(self) -> list[ModelView]:
        """The models whose scores are looked at one by one; in release notes, only the new one's."""
        return [self.focus] if self.settings.report == "release" else self.featured


def limits_of(requirement: JudgedRequirement) -> tuple[float, ...]:
    return requirement.between or (() if requirement.target is None else (requirement.target,))


def _series(r: JudgedRequirement) -> tuple[object, ...]:
    """Equal for the requirements that one `in_each` gives a model."""
    return r.model, r.metric, limits_of(r), r.max_drop, r.label is None, r.slice and r.slice.column


def _has_inputs(model: ModelView, name: str) -> bool:
    estimate, needs = model.metrics.get(name), metric_named(name).needs
    if estimate is None or (name in ("cost", "net_benefit") and estimate.undefined):
        return False
    if needs is Needs.DECISIONS and name != "net_benefit":
        return model.decides
    if needs is not Needs.SCORES and model.detail.calibration:
        return model.shows_calibration or name in model.stated_metrics
    if needs is Needs.DECISIONS:
        return model.decides
    return model.detail.scores == "probabilities" or (
        needs is Needs.SCORES and model.detail.scores is not None
    )
