"""Findings about the rows that were left out or counted together."""

from collections.abc import Iterator
from typing import Literal, Self

from pydantic import Field

from reportgen.config import Config
from reportgen.judge.findings.rule import ROUNDING, Rule
from reportgen.judge.requirements import binding_judgements
from reportgen.results.document import Results
from reportgen.results.estimate import Estimates
from reportgen.results.exclusions import Imbalance, LeftOut
from reportgen.results.judgements import Finding
from reportgen.results.measurements import Measurements
from reportgen.results.models import ModelResult

NOTABLE_LOSS = 0.05
NOTABLE_GAP = 0.05  # between the shares that two kinds of case lose


class SelectiveExclusion(Rule, code="selective-exclusion", rank=30):
    raised_when = (
        "Answers are missing more often for one class, or true labels for one answer; or a requirement's "
        "outcome depends on the cases that were left out."
    )
    advice = (
        "Supply what is missing. Or accept unanswered cases by requiring `coverage`, and sampled labels by "
        "giving `columns.weight`."
    )
    is_catch = skews_comparison = True
    doubt = "selective"

    omit_when_empty = ("corrected",)

    cause: Literal["answers", "labels", "baseline"]
    decided: bool  # an outcome was withdrawn because of it
    imbalance: Imbalance | None
    corrected: Estimates = Field(default_factory=dict)  # for missing labels

    @classmethod
    def findings(cls, measured: Measurements, config: Config) -> Iterator[Finding]:
        has_readings = any(lost.readings for lost in measured.left_out.values())
        judged = [each.settled() for each in binding_judgements(measured, config)] if has_readings else []
        for name, lost in measured.left_out.items():
            unmet = [r.detail.reading for r in judged if r.model == name and r.detail.reading]
            readings = ((r, r.detail.reading) for r in judged if r.model == name and r.is_overall)
            told = {
                r.metric: own.estimate
                for r, own in readings
                if own and own.estimate and own.is_of_labels_alone
            }
            corrected = {
                metric: told.get(metric, own)
                for metric, own in lost.corrected.items()
                if metric not in told or config.report == "appendix"  # whose Limitations must stand alone
            }
            for facts in (
                cls(
                    cause="answers", decided=any(r.unanswered for r in unmet), imbalance=lost.answers_missing
                ),
                cls(
                    cause="labels",
                    decided=any(r.unlabelled for r in unmet),
                    imbalance=lost.labels_missing,
                    corrected=corrected,
                ),
                cls(cause="baseline", decided=any(r.baseline_absent for r in unmet), imbalance=None),
            ):
                if facts.decided or facts._is_notable():
                    yield facts.finding("warning", name)

    def _is_notable(self) -> bool:
        if self.imbalance is None:
            return False
        return (
            self.imbalance.skews_labelled
            if self.cause == "labels"
            else self.imbalance.gap >= NOTABLE_GAP - ROUNDING
        )

    def lacking(self, results: Results, model: str) -> list[str]:
        """Name the kinds of result that are lacking. Empty cells that were dropped count as missing."""
        if not results.detail.settings.abstain:
            return ["missing"]
        flow = next(flow for flow in results.detail.provenance.flows if model in flow.models)
        if any(own.cases for own in flow.excluded) or (self.imbalance and self.imbalance.of_rows):
            return ["missing", "indeterminate"]
        abstentions = results.model_named(model).detail.abstentions
        if not (abstentions and abstentions.absent):
            return ["indeterminate"]
        return (
            ["missing", "indeterminate"]
            if sum(abstentions.by_class.values()) > abstentions.absent
            else ["missing"]
        )


class RowsDropped(Rule, code="rows-dropped", rank=150):
    raised_when = "Rows were left out as incomplete, or the model abstained."
    advice = "Find out whether they were harder than the rest."

    label: str | None = None  # the class that loses the largest share, if the overall share would hide that
    lost: int = 0
    size: int = 0

    @classmethod
    def findings(cls, measured: Measurements, config: Config) -> Iterator[Finding]:
        for flow in measured.provenance.flows:
            for model in measured.models:
                if model.name in flow.models and model.n < flow.read:
                    share = 1 - model.n / flow.read
                    facts = cls._hardest_hit(model, measured.left_out.get(model.name), share)
                    yield facts.finding("warning" if share >= NOTABLE_LOSS - ROUNDING else "note", model.name)

    @classmethod
    def _hardest_hit(cls, model: ModelResult, lost: LeftOut | None, overall: float) -> Self:
        abstained = model.detail.abstentions.by_class if model.detail.abstentions else {}
        by_class = lost.unanswered if lost else abstained
        shares = {label: n / (n + model.detail.support[label]) for label, n in by_class.items() if n}
        label = max(shares, key=shares.__getitem__, default=None)
        if label is None or shares[label] - overall < NOTABLE_GAP - ROUNDING:
            return cls()
        return cls(label=label, lost=by_class[label], size=by_class[label] + model.detail.support[label])


class LabelsMerged(Rule, code="labels-merged", rank=200):
    raised_when = "Several labels were counted as one side, or several spellings as one label."
    advice = "If that is wrong, list the labels in `classes`, or change `positive`."

    is_as_configured: bool = False  # `classes` joins them all, so there is nothing to advise

    @classmethod
    def findings(cls, measured: Measurements, config: Config) -> Iterator[Finding]:
        listed = {*config.classes, *config.classes.values()}
        if merges := measured.provenance.merges:
            is_listed = all(merge.kind == "spellings" and listed >= set(merge.labels) for merge in merges)
            yield cls(is_as_configured=is_listed).finding("note")
