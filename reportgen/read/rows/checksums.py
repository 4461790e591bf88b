"""A checksum of each case in the logs, by which a recount can tell the same cases from others."""

from datetime import date

import numpy as np

from reportgen.cases import Checksums
from reportgen.read.columns.binding import Sample
from reportgen.read.columns.ids import id_text
from reportgen.read.rows.stage import Staging
from reportgen.read.tables.table import PART_SHIFT
from reportgen.read.tables.times import SECOND
from reportgen.stats.groups import rows_by_code


def stage_checksums(sample: Sample, staging: Staging) -> dict[str, str]:
    """The staged column of each kind. A label is no part of one, since it may come late or be corrected."""
    (model,) = sample.models.values()
    table, second = model.table, f"{staging.moment} // {SECOND}" if staging.moment else "0"
    outputs = [model.predicted] if model.predicted is not None else sorted(model.score_columns)
    # Numbers go by their value, so that writing a log out again changes nothing.
    cells = (f"coalesce(TRY_CAST(c{c} AS DOUBLE)::DECIMAL(38, 6)::VARCHAR, c{c}::VARCHAR)" for c in outputs)
    kinds = {"output": f"list_sort([{', '.join(f'try({cell})' for cell in cells)}])::VARCHAR"}
    if table in sample.ids:
        kinds["id"] = id_text(table, sample.ids[table])
    # MD5, since DuckDB's own hash may change between its versions.
    return {
        kind: staging.add(table, f"('0x' || left(md5(concat({second}, ' ', {sql})), 8))::BIGINT").name
        for kind, sql in kinds.items()
    }


def record_checksums(sample: Sample, staging: Staging, rows: str, kinds: dict[str, str]) -> None:
    """`rows` is the table of joined rows."""
    assert sample.resume
    (model,), truth = sample.models.values(), sample.bindings[0].table
    night = staging.night(sample.resume.night)
    sources = [(kind, name, model.table, "true") for kind, name in kinds.items()]
    if truth is not model.table and "id" in kinds:
        sources.append(("labelled", kinds["id"], truth, f"{staging.value('truth')} NOTNULL"))
    for kind, name, table, condition in sources:
        place = staging.place(table)
        found = table.db.arrays(
            f"SELECT {night} AS night, {name} AS checksum, {place} >> {PART_SHIFT} AS part FROM {rows} "
            f"WHERE night NOTNULL AND checksum NOTNULL AND {place} NOTNULL AND {condition} ORDER BY {place}"
        )
        days, codes = np.unique(found["night"], return_inverse=True)
        for day, own in zip(days, rows_by_code(codes, len(days)) if len(days) else [], strict=True):
            checksums = Checksums(np.asarray(found["checksum"][own]), np.asarray(found["part"][own]))
            sample.resume.found.checksums.setdefault(date.fromordinal(int(day)), {})[kind] = checksums
