"""Data in which a case has several labels, under a config that does not say so."""

from reportgen.errors import ReportgenError
from reportgen.read.column_names import truth_fit, words
from reportgen.read.columns.binding import Binding, Sample
from reportgen.read.columns.families import families_in
from reportgen.read.columns.tags import example_of_several
from reportgen.read.notes import shown, some
from reportgen.read.tables.numbers import numbers_in_each
from reportgen.read.tables.table import Table

SAY_SO = "if a case can have several labels, add `task: multilabel`"
MOST_COLUMNS = 30  # that are looked at


def refuse_several_labels(sample: Sample, is_understood: bool) -> None:
    """With `is_understood` false, the columns could not be read as one class for each case."""
    first = sample.bindings[0]
    table, config = first.table, first.config
    if config.task or config.positive or sample.resume or sample.is_tuning:
        return
    named = [c for c in table.columns if truth_fit(table.names[c]) or "tags" in words(table.names[c])]
    for own, column in sample.truths or [(table, c) for c in named[:MOST_COLUMNS]]:
        cells = [cell for cell in own.values(column) if cell not in config.classes]
        if (cell := example_of_several(cells)) is not None:
            fix = f"{SAY_SO}\nif {shown(cell)} is the name of one class, add `task: multiclass`"
            raise ReportgenError(f"{shown(cell)} looks like a list of labels", own.at(None, column), fix)
    if not is_understood and not first.named.truth and (columns := _overlapping_columns(first)):
        what = f"{some(table.names[c] for c in columns)} look like a column for each label"
        fix = f"{SAY_SO}\nto judge one alone, name it and its output under `columns`"
        raise ReportgenError(what, table.at(), fix)


def _overlapping_columns(binding: Binding) -> list[int]:
    table = binding.table
    families = [own for own in families_in(table, table.columns) if own.role in ("truth", "label")]
    groups = [list(own.columns.values()) for own in families]
    if binding.model is None and not any(map(truth_fit, table.names)):
        groups.append(list(table.columns))
    return next(filter(None, (_overlapping(table, group[:MOST_COLUMNS]) for group in groups)), [])


def _overlapping(table: Table, columns: list[int]) -> list[int]:
    numbers = dict(zip(columns, numbers_in_each(table, columns), strict=True))
    flags = {c: own.sql for c, own in numbers.items() if own.is_probability and not own.is_continuous}
    return list(flags) if len(flags) > 1 and table.count(f"{' + '.join(flags.values())} > 1") else []
