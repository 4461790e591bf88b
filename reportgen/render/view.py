"""The results and the statements about them, arranged for the templates."""

from collections import defaultdict
from collections.abc import Collection
from functools import cached_property
from itertools import chain

from reportgen.config.omit import OMITTED_BY_DEFAULT
from reportgen.judge.findings.groups import WeakSlice
from reportgen.judge.standing import Standing
from reportgen.judge.statements.gates import primary_target_met, targets_told
from reportgen.judge.statements.grades import right_but_far
from reportgen.judge.statements.headline import headline
from reportgen.judge.statements.plain import partner
from reportgen.judge.statements.shipping import unheeded
from reportgen.judge.statements.subgroups import every_shortfall, worst_studied
from reportgen.metrics import PRESETS, Averaged, Form, Metric, Needs, Priority, metric_named
from reportgen.render.flow_view import StudyFlow, study_flows
from reportgen.render.gauge import Gauge
from reportgen.render.icon_array import icon_count
from reportgen.render.model_view import ModelView
from reportgen.render.numbers import Scale, as_given
from reportgen.render.participants_view import ParticipantTable, participant_tables
from reportgen.render.terms import journal_term
from reportgen.render.wording import Noun, Wording
from reportgen.results.analyses import NoSkillBaseline
from reportgen.results.comparisons import Comparison
from reportgen.results.document import Results
from reportgen.results.grading import Stratum
from reportgen.results.judgements import Finding, JudgedRequirement
from reportgen.results.participants import Participants
from reportgen.results.provenance import INDETERMINATE, NO_TRUTH, Flow
from reportgen.tasks import task_named

MOST_MODELS_IN_FULL = 3
MOST_WEAK_GROUPS_IN_PROSE = 2


class ReportView(Standing):
    def __init__(self, results: Results, own_blocks: Collection[str] = ()) -> None:
        """`own_blocks` are those that the user's template fills, which no default leaves out."""
        super().__init__(results)
        self.is_appendix = self.settings.report == "appendix"
        usual = set(OMITTED_BY_DEFAULT.get(self.settings.report, ())) - set(own_blocks)
        named = [*self.summary_metrics, *(r.metric for r in results.requirements)]
        if any(metric_named(name).needs is Needs.PROBABILITIES for name in named):
            usual -= {"calibration"}  # the decision rests on it
        self.omitted = usual if self.settings.omit is None else set(self.settings.omit)
        self.task = task_named(results.task, results.detail.classes)
        self.classes, self.provenance = list(self.task.listed), results.detail.provenance
        self.models = [ModelView(model, index, results) for index, model in enumerate(results.models)]
        self.by_name = {model.name: model for model in self.models}
        self.baseline, self.focus = self.by_name[self.settings.baseline], self.by_name[self.focus_name]
        self.headline = headline(self)
        self.right_but_far = right_but_far(self.focus, self.models)
        self.own_wording = Wording.of(
            self.settings.wording, self.classes if self.task.has_positive_class else None
        )
        has_repeats = any(model.repeated_cases for model in self.models)
        self.wording = self.own_wording.for_repeats() if has_repeats else self.own_wording
        self._scales: dict[str, Scale] = {}

    @property
    def cluster(self) -> Noun:
        """Call a cluster what an appendix's table of participants calls it."""
        nouns = (own.cluster_noun for own in self.provenance.participants if self.is_appendix)
        plain = Noun("cluster", "clusters")
        noun = Noun.given(next(nouns, None), None, plain)
        return plain if noun == self.wording.case else noun

    def shows(self, block: str) -> bool:
        return block not in self.omitted

    @property
    def teaches(self) -> bool:
        """Say whether the report explains what would be true of any model."""
        return self.settings.report not in ("release", "nightly")

    def word(self, metric: str, averaged: bool = True) -> str:
        """Return what this report calls a metric."""
        record = metric_named(metric)
        usual = journal_term(record.word, self.task.has_positive_class) if self.is_appendix else record.word
        word = self.settings.metric_words.get(metric, usual)
        return f"macro {word}" if averaged and self.task.form_of(record) is Form.MACRO else word

    @property
    def partner(self) -> str | None:
        return partner(self, self.focus.result)

    def other_name(self, metric: str) -> str | None:
        record = metric_named(metric)
        return record.also_called if self.word(metric, averaged=False) == record.word else record.word

    def question(self, metric: str) -> str:
        return self.wording.fill(self.task.question(metric_named(metric)))

    def scale(self, metric: str) -> Scale:
        if metric not in self._scales:
            judged = [own for own in self.every_requirement if own.metric == metric]
            limits = {limit for requirement in judged for limit in requirement.limits}
            drops = {drop for own in judged for drop in (own.max_drop, own.max_gap) if drop}
            is_brief = self.is_appendix and metric in ("lr_positive", "lr_negative")
            self._scales[metric] = Scale(metric_named(metric), sorted(limits), sorted(drops), is_brief)
        return self._scales[metric]

    def grade_name(self, stratum: Stratum) -> str:
        """Name a grade of an ordinal test as the file does."""
        words = dict.fromkeys(each.word for each in self.provenance.stand_ins if each.number == stratum.score)
        return ", ".join(words) or as_given(stratum.score)

    def column_name(self, column: str) -> str:
        """Give a column's name for a table: the one in `study.characteristics`, or else its own in words."""
        return self.settings.study.names.get(column, column.replace("_", " "))

    def participant_tables(self, own: Participants) -> list[ParticipantTable]:
        return list(participant_tables(own, self.wording, self.own_wording))

    @property
    def unheeded(self) -> str | None:
        return unheeded(self)

    @cached_property
    def study_flows(self) -> list[StudyFlow]:
        return study_flows(self.results, self.models)

    def gauge(self, metric: str) -> Gauge:
        """Return the metric's axis, which is as long for every share, so that the rows can be compared."""
        return self._own_gauge(metric).as_long_as(map(self._own_gauge, self.summary_metrics))

    def _own_gauge(self, metric: str) -> Gauge:
        limits = [limit for model in self.models for r in model.limits_on(metric) for limit in r.limits]
        return Gauge.around(metric_named(metric), [model.shown(metric) for model in self.models], limits)

    @cached_property
    def featured(self) -> list[ModelView]:
        """List the models that get their own pictures and paragraphs."""
        if len(self.models) <= MOST_MODELS_IN_FULL:
            return self.models
        return [model for model in self.models if model in (self.baseline, self.focus)]

    @property
    def with_unanswered(self) -> list[ModelView]:
        return [model for model in self.models if model.unanswered]

    @property
    def worst_case_metrics(self) -> list[str]:
        found = [own.as_errors for model in self.models if (own := model.detail.abstentions)]
        return list(dict.fromkeys(name for own in found for name in own if not own[name].undefined))

    @property
    def could_be_worse(self) -> list[str]:
        """List those of `worst_case_metrics` that other mistakes might harm more."""
        found = [own.could_be_worse for model in self.models if (own := model.detail.abstentions)]
        return [name for name in self.worst_case_metrics if any(name in own for own in found)]

    @property
    def with_many_unanswered(self) -> list[ModelView]:
        warned = {f.model for f in self.findings if (f.code, f.severity) == ("rows-dropped", "warning")}
        return [model for model in self.with_unanswered if model.name in warned]

    @property
    def without_reference(self) -> list[tuple[Flow, int]]:
        """Count each sample's cases with no usable true label, where a notable share of it is left out."""
        warned = {f.model for f in self.findings if (f.code, f.severity) == ("rows-dropped", "warning")}
        counts = (
            (flow, sum(own.cases for own in flow.excluded if own.reason in (NO_TRUTH, INDETERMINATE)))
            for flow in self.provenance.flows
            if warned.intersection(flow.models)
        )
        return [(flow, n) for flow, n in counts if n]

    @property
    def targets_told(self) -> list[JudgedRequirement]:
        return targets_told(self)

    @property
    def primary_target_met(self) -> list[str]:
        return primary_target_met(self)

    def shows_non_inferiority(self, target: JudgedRequirement) -> bool:
        return bool(target.max_drop) and target.outcome == "met" and not self.ignores_chance(target)

    def tells_non_inferiority(self, comparison: Comparison) -> bool:
        """Say whether an appendix's box has drawn that conclusion from this difference."""
        shown = filter(self.shows_non_inferiority, self.targets_told)
        return any(target.detail.comparison == comparison for target in shown)

    def worst_studied(self, shared: list[Finding]) -> Finding | None:
        return worst_studied(self, shared)

    @property
    def corrects_verification(self) -> bool:
        """Say whether the report gives a figure with Begg and Greenes' correction."""
        readings = (r.detail.reading for r in self.every_requirement)
        is_judged = any(own and own.is_reweighted for own in readings)
        return (
            is_judged
            or self.focus.detail.is_rechecked
            or any(f.detail.get("corrected") for f in self.findings)
        )

    @property
    def has_targets_with_own_strata(self) -> bool:
        """A target is reweighted within its own subgroup, and by the answers of the models that it names."""
        told = (r for r in self.every_requirement if r.detail.reading and r.detail.reading.is_reweighted)
        return any(r.slice or r.is_gap or len(self.models) > 1 for r in told)

    @property
    def has_related_rows(self) -> bool:
        return any(f.code in ("repeated-rows", "repeated-subjects") for f in self.results.findings)

    @property
    def tabled_weak_groups(self) -> list[Finding]:
        weak = [finding for finding in self.findings if finding.code == "weak-slice"]
        return weak if len(weak) > MOST_WEAK_GROUPS_IN_PROSE else []

    @cached_property
    def tabled_shortfalls(self) -> list[tuple[str | None, WeakSlice]]:
        return every_shortfall(self.results, self.tabled_weak_groups)

    @property
    def tabled_weak_groups_have_targets(self) -> bool:
        metrics = {facts.metric for _, facts in self.tabled_shortfalls}
        return any(
            r.is_overall and r.target is not None and r.metric in metrics for r in self.every_requirement
        )

    @property
    def requirements_with_own_rows(self) -> list[JudgedRequirement]:
        """List the featured models' that are no overall target: the unmet, then classes' and margins."""
        names = {model.name for model in self.featured}
        own = [r for r in self.requirements if not r.is_overall and r.model in names]
        whole = [r for r in own if r.slice is None and (r.max_drop is not None or r.label is not None)]
        met = sorted((r for r in whole if r.outcome == "met"), key=lambda r: r.label is not None)
        return [r for r in own if r.outcome != "met"] + met

    @cached_property
    def icon_count(self) -> int:
        return max(icon_count(model.prevalence) for model in self.models)

    @cached_property
    def same_cases(self) -> bool:
        return len(self.provenance.flows) <= 1 and all(
            model.detail.support == self.baseline.detail.support for model in self.models
        )

    @property
    def has_narrow_requirements(self) -> bool:
        return not all(requirement.is_overall for requirement in self.every_requirement)

    @property
    def lead_misleads(self) -> bool:
        finding = self.focus.finding("accuracy-misleads")
        return self.lead == "accuracy" and finding in self.open_findings

    @cached_property
    def listed_findings(self) -> list[Finding]:
        """List the findings that neither the headline nor the paragraph on accuracy has covered."""
        told = self.headline.findings
        untold = (f for f in self.findings if f not in told and not self.is_told_twice(f))
        return [f for f in untold if f.code != "accuracy-misleads"]

    @cached_property
    def measured_metrics(self) -> list[Metric]:
        """List the metrics that some model has the inputs for, with the priority's first."""
        names = dict.fromkeys([*self.priority.metrics, *self.models[0].metrics])
        return [
            metric_named(name)
            for name in names
            if any(_has_inputs(model, name) for model in self.models)
            if name in self.focus.named_metrics or not self.is_priced_apart(name)
        ]

    def is_priced_apart(self, metric: str) -> bool:
        """Say whether each model's own threshold sets its risk, so that the values cannot be compared."""
        risks = {model.detail.risk for model in self.models} - {None}
        return metric_named(metric).priced_by == "risk" and len(risks) > 1

    @property
    def other_averages(self) -> set[str]:
        """Return the kinds of average, other than macro, that the report gives with intervals."""
        return {metric.how for metric in self.measured_metrics if isinstance(metric, Averaged)}

    @cached_property
    def unmeasured_metrics(self) -> dict[str, list[str]]:
        """Group the metrics that no model has the inputs for by the reason."""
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
        if self.is_priced_apart(metric):
            return None
        return next((m.detail.constant[metric] for m in self.models if metric in m.detail.constant), None)

    def weakest_classes(self, metric: str) -> list[str]:
        """Order the classes that occur by their worst standing under any featured model."""
        places = zip(*(model.weakest_first(metric) for model in self.featured), strict=False)
        return [label for label in dict.fromkeys(chain(*places)) if label in self.focus.true_classes]

    @cached_property
    def slicings(self) -> dict[str, list[str]]:
        """Return the groups of each sliced column."""
        groups: dict[str, dict[str, None]] = defaultdict(dict)
        for model in self.featured:
            for part in model.result.slices:
                groups[part.column][part.value] = None
        return {column: list(values) for column, values in groups.items()}

    @cached_property
    def subgroup_metrics(self) -> list[str]:
        """List the priority's metrics: all in an appendix, and elsewhere as many as fit side by side."""
        measured = [name for name in self.priority.metrics if not self.focus.shown(name).undefined]
        return (measured or ["recall" if self.focus.decides else "roc_auc"])[
            : None if self.is_appendix else 4
        ]

    @cached_property
    def other_priorities(self) -> list[Priority]:
        """List the other presets whose lead metric this data can measure."""
        others = (preset for preset in PRESETS.values() if preset.name != self.priority.name)
        return [preset for preset in others if self._can_lead(preset.metrics[0])]

    def _can_lead(self, name: str) -> bool:
        is_defined = any(not model.shown(name).undefined for model in self.models)
        if metric_named(name).priced_by == "costs":  # without prices, a report gives those that would pay
            return is_defined or any(model.paying_cost_ratios for model in self.models)
        return is_defined and any(_has_inputs(model, name) for model in self.models)

    @cached_property
    def moving_metrics(self) -> list[str]:
        """List the metrics that are worth showing at a stated prevalence."""
        names = dict.fromkeys(["precision", "npv", *self.summary_metrics, "accuracy"])
        return [name for name in names if metric_named(name).follows_prevalence]

    @cached_property
    def deciding_models(self) -> list[ModelView]:
        """List the models that have a decision curve to show."""
        return [model for model in self.models if model.shows_calibration and model.detail.decision_curve]

    @cached_property
    def examined(self) -> list[ModelView]:
        """List the models whose scores are examined one by one. Release notes examine only the new one."""
        return [self.focus] if self.settings.report == "release" else self.featured


def _has_inputs(model: ModelView, name: str) -> bool:
    estimate, metric = model.metrics.get(name), metric_named(name)
    if estimate is None or (metric.priced_by and estimate.undefined):
        return False
    if metric.needs is Needs.SCORES:
        return model.detail.scores is not None
    needs_probabilities = metric.needs is Needs.PROBABILITIES
    if model.detail.calibration and (needs_probabilities or metric.priced_by == "risk"):
        return model.shows_calibration or name in model.stated_metrics
    return model.detail.scores == "probabilities" if needs_probabilities else model.decides
