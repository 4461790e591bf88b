"""How many rows, and how many cases, `where` leaves out."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from reportgen.config import Config
from reportgen.read.columns.ids import id_text
from reportgen.read.limits import MAX_CASES
from reportgen.read.tables.numbers import numbers_in
from reportgen.read.tables.table import Table
from reportgen.results.provenance import Selection


class Size(NamedTuple):
    rows: int
    cases: int | None = None  # None where a row is a case, or the columns that would tell are in another file


def size_of(table: Table, config: Config) -> Size:
    """Count the cases as they are measured: a cluster is one under `aggregate`, and repeats add none."""
    roles = ("count", "repeat", *(("cluster", "cohort") if config.aggregate else ()))
    found = {role: table.find(name) for role in roles if (name := config.column_for(role))}
    columns = {role: column for role, column in found.items() if column is not None}
    if not config.where or not columns or len(columns) < len(found):
        return Size(table.rows)
    total = table.counted()
    if config.aggregate:
        cluster = id_text(table, columns["cluster"])
        cohort = table.trimmed(columns["cohort"]) if "cohort" in columns else "0"
        total = f"count(DISTINCT ({cluster}, {cohort})) FILTER ({cluster} NOTNULL)"
    elif "count" in columns and not (numbers := numbers_in(table, columns["count"])).width:
        # A row whose count cannot be read stands for one case, as among the other exclusions.
        each = f"CASE WHEN {numbers.sql} BETWEEN 0 AND {MAX_CASES} THEN {numbers.sql} ELSE 1 END"
        total = f"sum({each}{' * copies' * table.is_tally})"
    repeat = table.trimmed(columns["repeat"]) if "repeat" in columns else "NULL::VARCHAR"
    named = rf"regexp_replace({repeat}, '^Fold\d+\.', '')"
    by_repeat = dict(table.db.rows(f"SELECT {named}, {total} FROM {table.relation} GROUP BY 1"))
    return Size(table.rows, round(by_repeat.pop(None, 0) + max(by_repeat.values(), default=0)))


def selections(
    tables: Mapping[str, Table], sizes: Mapping[Table, Size], config: Config
) -> Iterator[Selection]:
    """`tables` are each model's, and `sizes` are theirs before `where`."""
    for table in dict.fromkeys(tables.values()):
        before, after = sizes[table], size_of(table, config)
        if left := before.rows - after.rows:
            cases = None if before.cases is None or after.cases is None else before.cases - after.cases
            models = [name for name in tables if tables[name] is table]
            yield Selection(file=table.name, kept=table.rows, left=left, models=models, cases=cases)
