"""In logs, rows that a later row replaces: a corrected label, or a line that was delivered twice."""

from reportgen.read.columns.binding import Sample
from reportgen.read.columns.ids import id_text
from reportgen.read.notes import Notes, counted
from reportgen.read.rows.label_times import time_keys
from reportgen.read.tables.table import Table


def keep_last_rows(sample: Sample, notes: Notes) -> None:
    """Parts are in the order of their names, so a later file's row is the later one."""
    paired = time_keys(sample)
    for table, column in sample.ids.items():
        case = id_text(table, column)
        keys = ", ".join([case, *_time_of_case(sample, table, paired)])
        is_last = f"place = max(place) OVER (PARTITION BY {keys}) OR {case} IS NULL"
        if replaced := table.keep(f"QUALIFY {is_last}"):
            value = f"its last row, which passes over {counted(replaced, 'row')} of {table.name}"
            notes.guess("a repeated case", value, "nightly.repeats is last")


def _time_of_case(sample: Sample, table: Table, paired: dict[Table, str]) -> list[str]:
    """An id may come again at another time or version. A label's time counts only if it pairs by it."""
    if not sample.holds_output(table):
        return [paired[table]] if paired else []
    time, version = (sample.extra_in(key, table) for key in ("time", "version"))
    return [*([] if time is None else [id_text(table, time)]), *([] if version is None else [f"c{version}"])]
