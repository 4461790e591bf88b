"""In logs, rows that a later row replaces: a corrected label, or a line that was delivered twice."""

from reportgen.read.binding import Sample
from reportgen.read.ids import id_text
from reportgen.read.notes import Notes, counted
from reportgen.read.numbers import forget_numbers
from reportgen.read.table import Table


def keep_last_rows(sample: Sample, notes: Notes) -> None:
    """Parts are in the order of their names, so a later file's row is the later one."""
    for table, column in sample.ids.items():
        case = id_text(table, column)
        keys = ", ".join([case, *(id_text(table, time) for time in _time_of_case(sample, table))])
        is_last = f"place = max(place) OVER (PARTITION BY {keys}) OR {case} IS NULL"
        if replaced := table.keep(f"QUALIFY {is_last}"):
            forget_numbers(table)
            value = f"its last row, which passes over {counted(replaced, 'row')} of {table.name}"
            notes.guess("a repeated case", value, "nightly.repeats is last")


def _time_of_case(sample: Sample, table: Table) -> list[int]:
    """An id may be scored again at another time. Otherwise a time among the labels is when each came."""
    is_scored = any(binding.model for binding in sample.bindings_of(table))
    time = sample.extra_in("time", table)
    return [time] if time is not None and (is_scored or _is_scored_again(sample)) else []


def _is_scored_again(sample: Sample) -> bool:
    """Then labels pair by the time too."""
    (table,) = (binding.table for binding in sample.models.values())
    time = sample.extra_in("time", table)
    if time is None or table not in sample.ids:
        return False
    case, times = id_text(table, sample.ids[table]), f"count(DISTINCT {id_text(table, time)})"
    query = f"SELECT 1 FROM {table.relation} WHERE {case} NOTNULL GROUP BY {case} HAVING {times} > 1 LIMIT 1"
    return bool(table.db.rows(query))
