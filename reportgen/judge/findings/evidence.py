"""Findings that the rows are not the independent cases that the intervals take them for."""

from collections.abc import Hashable, Iterator
from typing import Any, Self

from reportgen.config import Config
from reportgen.config.slicing import CROSS
from reportgen.judge.differences import shows_difference
from reportgen.judge.findings.groups import WeakSlice, misses_bar, weak_metrics
from reportgen.judge.findings.rule import ROUNDING, Rule
from reportgen.judge.findings.suspects import HiddenGroups, hidden_groups
from reportgen.judge.requirements import binding_judgements
from reportgen.metrics import metric_named
from reportgen.results.document import Results
from reportgen.results.families import key_of
from reportgen.results.judgements import Finding, Severity
from reportgen.results.measurements import Measurements
from reportgen.results.models import SliceResult
from reportgen.results.repeats import (
    CopiedRows,
    OverturnedGroup,
    Recounted,
    RecountedDifference,
    Repeats,
    SharedSubjects,
    widening,
)
from reportgen.results.search import WeakGroup

MUCH_WIDER = 1.5 - ROUNDING
NOTABLE_COPIES = 0.05  # of the rows


class Effect:
    """What allowing for one sample's repeats does to its requirements and its main intervals."""

    def __init__(self, repeats: Repeats, measured: Measurements, config: Config) -> None:
        outcomes = [
            (each.plain.model, each.plain.outcome, other)
            for each in binding_judgements(measured, config)
            for reading, other in each.others
            if reading is repeats.readings.get(each.key)
        ]
        withdrawn = [model for model, plain, other in outcomes if plain == "met" and other != "met"]
        changes_an_outcome = any(plain != other for _, plain, other in outcomes)
        holds = bool(outcomes) and all(plain == other == "met" for _, plain, other in outcomes)
        self.severity: Severity = "note" if holds else "warning"
        # The figure is of a model whose pass is at stake, or else of a judged one that it matters most to.
        judged = {model for model, _, _ in outcomes}
        leads = {name: own[0] for name, own in repeats.figures.items() if own}
        about = max(
            leads, key=lambda one: (one in withdrawn, one in judged, leads[one].widening), default=None
        )
        lead = leads.get(about or "")
        self.matters = changes_an_outcome or bool(lead and lead.widening >= MUCH_WIDER)
        # Failing that, it is of whichever interval widens most.
        wider = [
            (name, own)
            for name, each in repeats.figures.items()
            for own in each
            if own.widening >= MUCH_WIDER
        ]
        if wider and not self.matters and isinstance(repeats.what, SharedSubjects):
            (about, lead), self.matters = max(wider, key=lambda own: own[1].widening), True
        self.facts: dict[str, Any] = {
            "decided": bool(withdrawn),
            "holds": holds,
            "about": about,
            "lead": lead,
        }
        self.model = repeats.models[0] if len(repeats.models) == 1 else None


def _changed_difference(
    repeats: Repeats, measured: Measurements, config: Config
) -> RecountedDifference | None:
    """Find a difference that is no longer shown, or else one whose interval is much wider."""
    reported = {key_of(own): own for pair in measured.pairs for own in pair.comparisons}
    both = [(reported[key_of(own)], own) for own in repeats.differences if key_of(own) in reported]
    for before, after in both:
        if shows_difference(before, config.confidence) and not shows_difference(after, config.confidence):
            return RecountedDifference(comparison=after, is_overturned=True)
    wider = (after for before, after in both if widening(before.limits, after.limits) >= MUCH_WIDER)
    return next((RecountedDifference(comparison=own, is_overturned=False) for own in wider), None)


def _overturned_groups(repeats: Repeats, measured: Measurements, config: Config) -> list[OverturnedGroup]:
    """List the weak groups that are no longer shown: the baseline's last, then by priority and gap."""
    assert isinstance(repeats.what, SharedSubjects)
    weak = WeakSlice.findings(measured, config)
    stated = {(own.model, own.detail["column"], own.detail["value"]) for own in weak}
    metrics, found = config.ordering.metrics, []
    for model in measured.models:
        again = {(part.column, part.value): part for part in repeats.slices.get(model.name, ())}
        for part in (part for part in model.slices if (model.name, part.column, part.value) in stated):
            after = again.get((part.column, part.value))
            # A group that is one site claims nothing of other sites.
            if after is None or repeats.what.column in part.column.split(CROSS):
                continue
            for name in weak_metrics(part, metrics, config.confidence):
                contrast = after.detail.contrasts.get(name)
                if contrast and _is_open(after, name, config.as_required_of(model.name)):
                    gap = metric_named(name).gain(part.metrics[name].point, contrast.rest)
                    own = OverturnedGroup(
                        model=model.name,
                        column=part.column,
                        value=part.value,
                        metric=name,
                        holm_p=contrast.holm_p,
                    )
                    found.append(((model.name == config.baseline_name, metrics.index(name), -gap), own))
    return [own for _, own in sorted(found, key=lambda pair: pair[0])]


def _is_open(part: SliceResult, metric: str, config: Config) -> bool:
    """A group stays weak if it still misses a target or, lacking a test, its interval leaves out the rest."""
    if misses_bar(metric, part, config):
        return False
    contrast, limits = part.detail.contrasts[metric], part.metrics[metric].limits
    if contrast.holm_p is not None:
        return contrast.holm_p >= 1 - config.confidence
    return limits is not None and limits[0] <= contrast.rest <= limits[1]


def overturned_groups(results: Results, model: str | None) -> set[Hashable]:
    """Give the weak groups that a box leaves to `repeated-subjects`. A guess must free no release of one."""
    if results.detail.settings.report == "release":
        return set()
    told = (own for own in results.findings if own.code == RepeatedSubjects.code and not own.accepted)
    groups = (own for finding in told for own in RepeatedSubjects.model_validate(finding.detail).overturned)
    return {(own.column, own.value, own.metric) for own in groups if own.model == model}


class RepeatedSubjects(Rule, code="repeated-subjects", rank=26):
    raised_when = (
        "Cases that share a value of an unused column, the beginning of an id or an episode in time are "
        "related; and treating them as clusters changes an outcome, overturns a difference between models "
        "or a weak subgroup, hides a weak group, or widens by half the interval of a priority metric "
        "or a difference."
    )
    advice = "Name a column of the subjects or episodes as `columns.cluster`."
    is_catch = skews_comparison = True
    doubt = "repeated"

    omit_when_empty = ("hidden", "difference", "overturned")

    shared: SharedSubjects
    decided: bool  # a pass rests on taking the cases as independent
    holds: bool  # every requirement is met on both readings
    about: str | None  # the model that `lead` is of
    lead: Recounted | None
    hides_group: bool = False  # the search warns of a group only if the cases are independent
    hidden: HiddenGroups | None = None
    difference: RecountedDifference | None = None
    overturned: tuple[OverturnedGroup, ...] = ()

    def found_group(self) -> WeakGroup | None:
        return self.hidden.gravest if self.hidden else None

    def public(self) -> Self:
        return self.model_copy(update={"hidden": self.hidden and self.hidden.public()})

    @classmethod
    def findings(cls, measured: Measurements, config: Config) -> Iterator[Finding]:
        plain = measured.plain_search
        for own in measured.repeats:
            if isinstance(own.what, SharedSubjects):
                effect = Effect(own, measured, config)
                changed = _changed_difference(own, measured, config)
                overturns = bool(changed and changed.is_overturned)
                told = changed if overturns or not effect.matters else None
                groups = tuple(_overturned_groups(own, measured, config))
                facts = cls(shared=own.what, difference=told, overturned=groups, **effect.facts)
                # A guess at the subjects must not be what turns a box green.
                found = (hidden_groups(name, plain, measured.search, config) for name in own.models if plain)
                if hidden := max(filter(None, found), key=lambda one: one.are_losses, default=None):
                    facts = facts.model_copy(update={"hides_group": True, "hidden": hidden})
                    yield facts.finding("warning", effect.model)
                elif (overturns or groups) and config.report != "release":  # whose gates were read again
                    yield facts.finding("warning", effect.model)
                elif effect.matters or changed or groups:
                    yield facts.finding(effect.severity, effect.model)


class RepeatedRows(Rule, code="repeated-rows", rank=25):
    raised_when = "Rows repeat far more often than the variety of their columns explains."
    advice = "Keep one row for each case. A join, oversampling or a file appended twice is the usual cause."
    is_catch = skews_comparison = True
    doubt = "repeated"

    copied: CopiedRows
    decided: bool  # a pass rests on counting the copies
    holds: bool  # every requirement is met on both readings
    about: str | None  # the model that `lead` is of
    lead: Recounted | None

    @classmethod
    def findings(cls, measured: Measurements, config: Config) -> Iterator[Finding]:
        for own in measured.repeats:
            if isinstance(own.what, CopiedRows):
                effect = Effect(own, measured, config)
                if effect.matters or own.what.distinct <= (1 - NOTABLE_COPIES) * own.what.rows:
                    yield cls(copied=own.what, **effect.facts).finding(effect.severity, effect.model)
