"""Unused columns that would change what the rows mean. Each stops the run until the config explains it."""

from reportgen.config.schema import MAX_MODELS
from reportgen.read.checks.counts import refuse_unused_count
from reportgen.read.checks.folders import refuse_repeated_cases, refuse_training_files
from reportgen.read.checks.splits import refuse_training_rows
from reportgen.read.checks.stacks import MOST_STACKED, refuse_stacked_models, suggest_version
from reportgen.read.checks.weights import refuse_unused_weights
from reportgen.read.columns.binding import Sample
from reportgen.read.columns.usage import roles_in
from reportgen.read.rows.collect import Rows
from reportgen.read.tables.table import Table


def check_what_a_row_is(sample: Sample) -> None:
    """Run this before rows are paired or checked, where stacked models would fail for the wrong reason."""
    for binding in {binding.table: binding for binding in sample.models.values()}.values():
        unused = [column for column in _unused(binding.table, sample) if column in binding.table.columns]
        for column in binding.table.with_few_values(unused, MOST_STACKED):
            refuse_stacked_models(binding, column, sample)
        if sample.resume and not binding.named.version:
            suggest_version(binding, unused)
        refuse_unused_count(binding, unused, sample)
        refuse_repeated_cases(binding, sample)


def check_how_rows_count(rows: Rows) -> None:
    """Run this on the usable rows, since those that are left out do no harm."""
    for table in rows.sample.tables:
        binding, unused = rows.sample.bindings_of(table)[0], _unused(table, rows.sample)
        for column in table.with_few_values(unused, MAX_MODELS):
            refuse_training_rows(binding, column, rows)
        refuse_training_files(table, rows)
        refuse_unused_weights(binding, unused, rows)


def _unused(table: Table, sample: Sample) -> list[int]:
    explained = set(roles_in(table, sample)).union(*(each.ignored for each in sample.bindings_of(table)))
    return [column for column in table.all_columns if column not in explained]
