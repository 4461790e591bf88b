"""How many rows, and how many cases, `where` leaves out."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from reportgen.config import Config
from reportgen.read.columns.binding import Sample
from reportgen.read.columns.ids import id_text
from reportgen.read.limits import MAX_CASES
from reportgen.read.tables.numbers import numbers_in
from reportgen.read.tables.table import Table
from reportgen.results.provenance import Selection


class Whole(NamedTuple):
    """A table as it was before `where`."""

    rows: int
    units: str | None  # a relation that says what each row counts towards; None where a row is a case


def before_where(table: Table, sample: Sample, wholes: Mapping[Table, Table], config: Config) -> Whole:
    """Take each column that makes a case from the table itself, or else from a file that it pairs with."""
    whole = wholes[table]
    roles = ("count", "repeat", *(("cluster", "cohort") if config.aggregate else ()))
    names = {role: name for role in roles if (name := config.column_for(role))}
    if not config.where or not names:
        return Whole(whole.rows, None)

    def keyed(own: Table, cells: str) -> str:
        """Give some cells with what pairs the rows: their `position`, or the id in its place."""
        source = wholes[own]
        if not sample.pairs_by_id:
            return source.ordered(cells)
        return f"(SELECT {cells}, {id_text(source, sample.ids[own])} AS position FROM {source.relation})"

    cells = {"count": "1", "repeat": "NULL::VARCHAR", "cluster": "NULL", "cohort": "NULL"}
    joins = []
    for role, name in names.items():
        holders = ((own, wholes[own].find(name)) for own in (table, *sample.tables))
        for own, column in [(own, column) for own, column in holders if column is not None][:1]:
            sql = _cell(role, wholes[own], column)
            if own is table:
                cells[role] = sql
            else:
                del cells[role]
                by_case = (
                    f'SELECT position, min(cell) AS "{role}" FROM {keyed(own, f"{sql} AS cell")} GROUP BY 1'
                )
                joins.append(f"LEFT JOIN ({by_case}) USING (position)")
    named = ", ".join(f'{sql} AS "{role}"' for role, sql in cells.items())
    own_cells = f"place, {'copies' if whole.is_tally else '1'} AS copies, {named}"
    return Whole(whole.rows, whole.db.store(f"FROM {keyed(table, own_cells)} {' '.join(joins)}"))


def _cell(role: str, table: Table, column: int) -> str:
    if role == "repeat":
        return rf"regexp_replace({table.trimmed(column)}, '^Fold\d+\.', '')"
    if role != "count":
        return id_text(table, column)
    numbers = numbers_in(table, column)
    return (
        "1" if numbers.width else f"CASE WHEN {numbers.sql} BETWEEN 0 AND {MAX_CASES} THEN {numbers.sql} END"
    )


def _cases(table: Table, units: str, config: Config) -> int:
    """Count the cases as they are measured: a cluster is one under `aggregate`, and repeats add none."""
    # A row whose count cannot be read stands for one case, as among the other exclusions.
    total = 'sum(coalesce("count", 1) * copies)'
    if config.aggregate:
        total = "count(DISTINCT (cluster, cohort)) FILTER (cluster NOTNULL)"
    by_repeat = dict(table.db.rows(f"SELECT repeat, {total} FROM {units} GROUP BY 1"))
    return round(float(by_repeat.pop(None, 0) + max(by_repeat.values(), default=0)))


def selections(
    tables: Mapping[str, Table], wholes: Mapping[Table, Whole], config: Config
) -> Iterator[Selection]:
    """`tables` are each model's."""
    for table in dict.fromkeys(tables.values()):
        rows, units = wholes[table]
        if left := rows - table.rows:
            kept = f"{units} WHERE place IN (SELECT place FROM {table.relation})"
            cases = _cases(table, units, config) - _cases(table, kept, config) if units else None
            models = [name for name in tables if tables[name] is table]
            yield Selection(file=table.name, kept=table.rows, left=left, models=models, cases=cases)
