"""Findings about the rows that were left out or counted together."""

from typing import Any

from reportgen.config import Config
from reportgen.judge.findings.rule import ROUNDING, Raised, Rule
from reportgen.judge.requirements import judged_requirements
from reportgen.results.exclusions import LeftOut
from reportgen.results.judgements import Severity
from reportgen.results.measurements import Measurements
from reportgen.results.models import ModelResult

NOTABLE_LOSS = 0.05
NOTABLE_GAP = 0.05  # between the shares that two kinds of case lose


def _rows_dropped(measured: Measurements, _: Config) -> Raised:
    for flow in measured.provenance.flows:
        for model in measured.models:
            if model.name in flow.models and model.n < flow.read:
                share = 1 - model.n / flow.read
                severity: Severity = "warning" if share >= NOTABLE_LOSS - ROUNDING else "note"
                yield (
                    severity,
                    {"model": model.name} | _hardest_hit(model, measured.left_out.get(model.name), share),
                )


def _hardest_hit(model: ModelResult, lost: LeftOut | None, overall: float) -> dict[str, Any]:
    """The class that loses the largest share of its cases, if the overall share would hide that."""
    abstained = model.detail.abstentions.by_class if model.detail.abstentions else {}
    by_class = lost.unanswered if lost else abstained
    shares = {label: n / (n + model.detail.support[label]) for label, n in by_class.items() if n}
    label = max(shares, key=shares.__getitem__, default=None)
    if label is None or shares[label] - overall < NOTABLE_GAP - ROUNDING:
        return {}
    return {"label": label, "lost": by_class[label], "size": by_class[label] + model.detail.support[label]}


def _selective_exclusion(measured: Measurements, config: Config) -> Raised:
    has_readings = any(lost.readings for lost in measured.left_out.values())
    judged = judged_requirements(measured, config) if has_readings else []
    for name, lost in measured.left_out.items():
        withdrawn = [r.detail.reading for r in judged if r.model == name and r.detail.reading]
        for cause, imbalance, decided in (
            ("answers", lost.answers_missing, any(reading.unanswered for reading in withdrawn)),
            ("labels", lost.labels_missing, any(reading.unlabelled for reading in withdrawn)),
            ("baseline", None, any(reading.baseline_absent for reading in withdrawn)),
        ):
            if decided or (imbalance and imbalance.gap >= NOTABLE_GAP - ROUNDING):
                facts = {"model": name, "cause": cause, "decided": decided}
                yield "warning", facts | {"imbalance": imbalance.model_dump() if imbalance else None}


def _labels_merged(measured: Measurements, _: Config) -> Raised:
    if measured.provenance.merges:
        yield "note", {}


RULES = {
    "selective-exclusion": Rule(
        "Answers are missing more often for one class, or true labels for one answer; or a requirement is "
        "met only because cases were left out.",
        "Supply what is missing. Or accept unanswered cases by requiring `coverage`, and sampled labels by "
        "giving `columns.weight`.",
        on_data=_selective_exclusion,
    ),
    "rows-dropped": Rule(
        "Rows were left out as incomplete, or the model abstained.",
        "Find out whether they were harder than the rest.",
        on_data=_rows_dropped,
    ),
    "labels-merged": Rule(
        "Several labels were counted as one side, or several spellings as one label.",
        "If that is wrong, list the labels in `classes`, or change `positive`.",
        on_data=_labels_merged,
    ),
}
