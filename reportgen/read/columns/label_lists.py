"""Cells such as [{"label": "cat", "score": 0.9}, …], as Hugging Face pipelines give them."""

import re

from reportgen.errors import ReportgenError
from reportgen.read.column_names import predicted_fit, score_fit
from reportgen.read.columns.binding import Binding
from reportgen.read.columns.candidates import only_reading
from reportgen.read.limits import MAX_CLASSES
from reportgen.read.notes import shown
from reportgen.read.tables.database import let, literal
from reportgen.read.tables.numbers import WRAPPED, is_one_of
from reportgen.read.tables.spelling import MISSING, PLACEHOLDERS, cleaned, key_of
from reportgen.read.tables.table import Table

START = re.compile(r"""\s*\[{0,2}\s*\{(?=[^{}]*["']label["']:)(?=[^{}]*["']score["']:)""")
ROWS_LOOKED_AT = 100
ROUNDING = 0.05  # of a row's total


def set_lists_apart(binding: Binding) -> list[int]:
    """The columns of such lists that could be this model's. No other step may take them for labels."""
    named = [column for column in (binding.score, binding.predicted) if column is not None]
    found = _list_columns(binding.table, named if binding.has_scores else [*named, *binding.free])
    binding.taken |= set(found)
    if binding.score in found:
        binding.score = None
    if binding.predicted in found:
        binding.predicted = None
    return [column for column in named if column in found][:1] or found


def _list_columns(table: Table, columns: list[int]) -> list[int]:
    columns = [column for column in columns if column not in table.doubles]
    if not columns:
        return []
    cells = ", ".join(f"c{column}" for column in columns)
    head = table.db.rows(f"SELECT {cells} FROM {table.relation} LIMIT {ROWS_LOOKED_AT}")
    found = {c for row in head for c, cell in zip(columns, row, strict=True) if cell and START.match(cell)}
    return sorted(found)


def bind_lists(binding: Binding, columns: list[int], true_keys: set[str], may_detect: bool) -> None:
    """Each class's score; or, from lists of only the top few, the best label."""
    table, named = binding.table, (binding.named.score, binding.named.predicted)
    column = next((c for c in columns if c in [table.find(name) for name in named if name]), None)
    if column is None and may_detect:
        likely = [c for c in columns if _is_likely(table, c, true_keys)]
        likely = likely or (columns if binding.predicted is None and not binding.has_scores else [])
        column = only_reading(binding, "score", likely, "each cell lists labels with their scores")
    if column is None or binding.has_scores:
        return
    entries = _entries(table, column)
    _refuse_unreadable(table, column, entries)
    answers = true_keys - {key_of(cleaned(label)) for label in binding.config.abstain}
    if labels := _every_class(table, entries, len(answers)):
        scores = [f"{entries}[{place}].score" for place in range(1, len(labels) + 1)]
        binding.scores = dict(zip(labels, table.derive(column, scores, as_doubles=True), strict=True))
        return
    reason = "its cells list only the top few labels, and curves need a score for every class"
    if binding.predicted is None:
        best = f"list_min(list_transform({entries}, lambda x: {{rank: -x.score, label: x.label}})).label"
        (binding.predicted,) = table.derive(column, [best])
        reason += "; the best label is taken as the prediction"
    binding.score_unused(column, reason)


def _is_likely(table: Table, column: int, true_keys: set[str]) -> bool:
    if predicted_fit(table.names[column]) or score_fit(table.names[column]):
        return True
    return any(key_of(cleaned(label)) in true_keys for label in _labels(table, _entries(table, column)))


def _entries(table: Table, column: int) -> str:
    """Give SQL for each cell's labels and scores, sorted by label."""
    # One text gives a list within a list, and NumPy prints an array without commas.
    bare = rf"regexp_replace(trim(c{column}, '[] ' || chr(10)), '\}}\s+\{{', '}}, {{', 'g')"
    # The cast reads what Python and DuckDB print, but not JSON's escapes.
    json = """from_json(t, '[{"label": "VARCHAR", "score": "VARCHAR"}]')"""
    printed = "TRY_CAST(t AS STRUCT(label VARCHAR, score VARCHAR)[])"
    parsed = let("t", f"'[' || {bare} || ']'", f"CASE WHEN json_valid(t) THEN {json} ELSE {printed} END")
    unwrapped = rf"TRY_CAST(regexp_replace(x.score, {literal(WRAPPED)}, '\1') AS DOUBLE)"
    entry = f"{{label: x.label, score: coalesce(TRY_CAST(x.score AS DOUBLE), {unwrapped})}}"
    sql = (
        f"CASE WHEN contains(c{column}, '{{') THEN list_sort(list_transform({parsed}, lambda x: {entry})) END"
    )
    return f"c{table.derive(column, [sql])[0]}"


def _refuse_unreadable(table: Table, column: int, entries: str) -> None:
    sound = f"list_filter({entries}, lambda x: x.label <> '' AND isfinite(x.score))"
    is_sound = f"list_unique(list_transform({sound}, lambda x: x.label)) = len({entries})"
    excused = is_one_of(table, column, {*MISSING, *PLACEHOLDERS, "[]"})
    if found := table.first(column, f"CASE WHEN {is_sound} THEN false ELSE NOT {excused} END"):
        what = f"{shown(found[0])} is not a list of different labels, each with its score"
        raise ReportgenError(what, found[1], 'write it as [{"label": "cat", "score": 0.9}, …]')


def _labels(table: Table, entries: str) -> list[str]:
    labels = (
        f"SELECT DISTINCT unnest(list_transform({entries}, lambda x: x.label)) AS label FROM {table.relation}"
    )
    return [
        row[0]
        for row in table.db.rows(f"FROM ({labels}) WHERE label NOTNULL ORDER BY 1 LIMIT {MAX_CLASSES + 1}")
    ]


def _every_class(table: Table, entries: str, true_classes: int) -> list[str]:
    """The labels in the order of the entries, if every cell scores every class."""
    labels = _labels(table, entries)
    if len(labels) < 2 or table.count(f"len({entries}) <> {len(labels)}"):
        return []
    # The same few may come top on every row.
    total = f"list_sum(list_transform({entries}, lambda x: x.score))"
    return [] if len(labels) < true_classes and table.count(f"abs({total} - 1) > {ROUNDING}") else labels
