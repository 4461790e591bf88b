"""A column of truth for each label, under a config that does not say so."""

from reportgen.config.multilabel import SAY_SO
from reportgen.errors import ReportgenError
from reportgen.read.column_names import truth_fit
from reportgen.read.columns.binding import Binding, Sample
from reportgen.read.columns.families import families_in
from reportgen.read.columns.one_hot import flags_in, marks_in
from reportgen.read.notes import some
from reportgen.read.tables.table import Table

MOST_COLUMNS = 200  # that are looked at


def refuse_label_columns(sample: Sample) -> None:
    """Call this when the columns could not be read as one class for each case."""
    first = sample.bindings[0]
    if not (first.config.task or sample.resume or first.named.truth) and (
        found := _overlapping_columns(first)
    ):
        names = some(first.table.names[c] for c in found)
        what = f"{names} look like a column for each label, and this row has several"
        fix = f"{SAY_SO}\nto judge one alone, name it and its output under `columns`"
        marks = marks_in(first.table, found)
        raise ReportgenError(what, first.table.at(first.table.select("min(place)", f"{marks} > 1")[0]), fix)


def _overlapping_columns(binding: Binding) -> list[int]:
    table = binding.table
    families = [own for own in families_in(table, table.columns) if own.role in ("truth", "label")]
    groups = [list(own.columns.values()) for own in families]
    if not any(map(truth_fit, table.names)):
        scored = {label for own in families_in(table, table.columns) for label in own.columns}
        groups.append([c for c in table.columns if binding.model is None or table.names[c] in scored])
    return next(filter(None, (_overlapping(table, group[:MOST_COLUMNS]) for group in groups)), [])


def _overlapping(table: Table, columns: list[int]) -> list[int]:
    flags = list(flags_in(table, columns).values())
    return flags if len(flags) > 1 and table.has(f"{marks_in(table, flags)} > 1") else []
