"""Findings about the rows that were left out or counted together."""

from reportgen.config import Config
from reportgen.judge.findings.rule import ROUNDING, Raised, Rule
from reportgen.results.judgements import Severity
from reportgen.results.measurements import Measurements

NOTABLE_LOSS = 0.05


def _rows_dropped(measured: Measurements, _: Config) -> Raised:
    for flow in measured.provenance.flows:
        for model in measured.models:
            if model.name in flow.models and model.n < flow.read:
                severity: Severity = (
                    "warning" if 1 - model.n / flow.read >= NOTABLE_LOSS - ROUNDING else "note"
                )
                yield severity, {"model": model.name}


def _labels_merged(measured: Measurements, _: Config) -> Raised:
    if measured.provenance.merges:
        yield "note", {}


RULES = {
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
