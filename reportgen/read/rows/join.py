"""Pairing the rows of a sample's tables. Rows without a partner are kept, to be refused or counted."""

from collections.abc import Sequence

from reportgen.errors import ReportgenError
from reportgen.read.column_names import folded
from reportgen.read.columns.binding import Sample
from reportgen.read.columns.ids import id_text, pairing_keys
from reportgen.read.notes import counted, shown
from reportgen.read.rows.checksums import record_checksums, stage_checksums
from reportgen.read.rows.label_times import time_keys
from reportgen.read.rows.stage import BY_ID, Staging
from reportgen.read.tables.table import Column, Table


def joined(sample: Sample, staging: Staging, repeating: Sequence[Table]) -> str:
    """Give SQL for one row per case, with every staged field and each table's place."""
    if not sample.resume or any(table.is_tally for table in sample.tables):
        return _paired(sample, staging, repeating)
    kinds = stage_checksums(sample, staging)
    rows = sample.tables[0].db.store(_paired(sample, staging, repeating))
    record_checksums(sample, staging, rows, kinds)
    return f"FROM {rows}"


def _paired(sample: Sample, staging: Staging, repeating: Sequence[Table]) -> str:
    tables = sample.tables
    if len(tables) == 1:
        return _staged(tables[0], staging, {})
    if not sample.pairs_by_id:
        _check_positions(sample)
        keys = {table: {"position": "row_number() OVER (ORDER BY place)"} for table in tables}
    else:
        keys = {table: _keys(sample, table, repeating) for table in tables}
    # The truth file comes last: it may pair by the id alone, with a row for each fold.
    outputs = list(dict.fromkeys(binding.table for binding in sample.models.values()))
    first, *others = [*outputs, *(table for table in tables if table not in outputs)]
    query = _staged(first, staging, keys[first])
    for table in others:
        kind = "LEFT" if sample.spare_truth and table not in outputs else "FULL"
        right = _staged(table, staging, keys[table])
        using = ", ".join([*[BY_ID] * sample.pairs_by_id, *keys[table]])
        query = f"SELECT * FROM ({query}) {kind} JOIN ({right}) USING ({using})"
    return query


def _staged(table: Table, staging: Staging, keys: dict[str, str]) -> str:
    fields = [f"place AS {staging.place(table)}", *staging.selects[table], *["copies"] * table.is_tally]
    return (
        f"SELECT {', '.join(fields + [f'{sql} AS {key}' for key, sql in keys.items()])} FROM {table.relation}"
    )


def _keys(sample: Sample, table: Table, repeating: Sequence[Table]) -> dict[str, str]:
    """Give SQL by name for what pairs the rows beside their id."""
    if sample.resume:
        return {"by_time": times[table]} if (times := time_keys(sample)) else {}
    keys = {}
    if table in repeating or sample.holds_output(table):
        for key in pairing_keys(sample, repeating):
            keys[f"by_{key}"] = f"coalesce({id_text(table, sample.extra_in(key, table) or 0)}, '')"
    return keys


def _check_positions(sample: Sample) -> None:
    first, *others = sample.tables
    for table in others:
        if table.rows != first.rows:
            what = f"{first.name} has {counted(first.rows, 'row')} and {table.name} has {table.rows:,}"
            raise ReportgenError(
                what, table.at(), "`match: position` needs one row for each case in every file"
            )
    named = list(sample.ids.items())
    for table, column in named[1:]:
        if folded(table.names[column]) == folded(named[0][0].names[named[0][1]]):
            _check_same_order(named[0], (table, column))


def _check_same_order(one: Column, other: Column) -> None:
    """The same ids in another order show that pairing by position is a mistake."""
    a, b = (table.ordered(f"{id_text(table, column)} AS id, place") for table, column in (one, other))
    table, column = other
    if table.db.rows(f"SELECT id FROM {a} EXCEPT SELECT id FROM {b} LIMIT 1"):
        return
    pairs = f"SELECT a.id, b.id, b.place FROM {a} a JOIN {b} b USING (position)"
    for theirs, own, place in table.db.rows(f"{pairs} WHERE a.id <> b.id ORDER BY position LIMIT 1"):
        what = (
            f"the files hold the same ids in different orders: {shown(own)} would pair with {shown(theirs)}"
        )
        raise ReportgenError(
            what, table.at(place, column), "remove `match: position`, to pair the rows by id"
        )
