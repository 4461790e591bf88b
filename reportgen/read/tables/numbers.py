"""Columns of numbers, however they were printed: decimal commas, percentages, tensors and arrays."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from reportgen.errors import Location, ReportgenError
from reportgen.read.notes import Notes, Undecided, WordAmongScores, config_line, shown
from reportgen.read.tables.database import literal
from reportgen.read.tables.spelling import MISSING, PLACEHOLDERS
from reportgen.read.tables.table import SPACES, Table

PLAIN = "TRY_CAST({cell} AS DOUBLE)"
WRAPPED = r"^(?:[A-Za-z][\w.]*\(|\*)?\[*\s*([-+.0-9][-+.0-9eE]*)\s*\]*(?:, \w+=.*)?\)?$"
COMMA_DECIMAL = r"[-+]?\d*,\d+([eE][-+]?\d+)?\s*%?"
THOUSANDS = {",": r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?", ".": r"[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?"}
PLAIN_WITH_COMMA = (  # NULL for whatever needs a closer look
    f"CASE WHEN NOT regexp_matches({{cell}}, '[. ]|^{THOUSANDS[',']}$') "
    "THEN TRY_CAST(replace({cell}, ',', '.') AS DOUBLE) END"
)
VECTOR = r"\[[^\[\]]*[\d.][\s,;]+[-+\d.]"
PAST_THE_RANGE = re.compile(r"(?:[<>]=?|[≤≥＜＞])\s*([-+−]?[.,]?\d.{0,20})")


@dataclass(frozen=True)
class Numbers:
    """A column, read as numbers as far as it can be."""

    sql: str  # a DOUBLE, or a list of them; NULL for a cell that is neither
    filled: int = 0  # cells that are not missing
    readable: int = 0
    low: float = 0
    high: float = 0
    whole: bool = True
    width: int = 0  # of each list; 0 for single numbers
    comma: bool = False  # has decimal commas
    doubt: str = ""  # SQL for the cells whose mark could be decimal or separate thousands
    percent: bool = False

    @property
    def is_numeric(self) -> bool:
        return self.readable > 0 and self.readable >= self.filled / 4

    @property
    def is_continuous(self) -> bool:
        return self.is_numeric and (self.width > 0 or not self.whole)

    @property
    def is_probability(self) -> bool:
        return self.is_numeric and self.low >= 0 and self.high <= 1


def numbers_in(table: Table, column: int) -> Numbers:
    return numbers_in_each(table, [column])[0]


def numbers_in_each(table: Table, columns: Iterable[int]) -> list[Numbers]:
    """One scan serves them all, which matters with a column for each of a thousand classes."""
    known, columns = table.numbers, list(columns)
    new = [column for column in columns if column not in known]
    known |= _summaries(table, [column for column in new if column in table.doubles], PLAIN)
    plain = _summaries(table, [column for column in new if column not in table.doubles], PLAIN)
    if table.decimal != ",":
        known |= {column: each for column, each in plain.items() if each.readable == each.filled}
    if table.decimal != ".":
        commas = _summaries(table, [column for column in plain if column not in known], PLAIN_WITH_COMMA)
        known |= {c: replace(each, comma=True) for c, each in commas.items() if each.readable == each.filled}
    known |= {column: _printed(table, column, each) for column, each in plain.items() if column not in known}
    return [known[column] for column in columns]


def _summaries(table: Table, columns: list[int], template: str) -> dict[int, Numbers]:
    """`template` is SQL for the number in `{cell}`."""
    if not columns:
        return {}
    copies = "copies, " * table.is_tally
    only = f"c{columns[0]}"
    cells = f"SELECT {copies}'{only}' AS name, {only} AS cell FROM {table.relation} WHERE cell NOTNULL"
    if len(columns) > 1:
        listed = ", ".join(f"c{column}" for column in columns)
        cells = f"FROM (SELECT {copies}{listed} FROM {table.relation}) UNPIVOT (cell FOR name IN ({listed}))"
    marks = ", ".join(map(literal, sorted(MISSING | PLACEHOLDERS)))
    values = f"SELECT *, {template.replace('{cell}', 'cell')} AS x FROM ({cells})"
    kept = f"CASE WHEN isfinite(x) THEN true ELSE lower(cell::VARCHAR) NOT IN ({marks}) END"
    finite = f"SELECT {copies}name, CASE WHEN isfinite(x) THEN x END AS x FROM ({values}) WHERE {kept}"
    summary = (
        f"{table.counted()}, {table.counted('x')}, min(x), max(x), bool_and(x = floor(x)) FROM ({finite})"
    )
    name = "name" if len(columns) > 1 else f"'{only}'"  # a constant spares the grouping
    found = {name: rest for name, *rest in table.db.rows(f"SELECT {name}, {summary} GROUP BY ALL")}
    summaries = {}
    for column in columns:
        filled, readable, low, high, whole = found.get(f"c{column}", (0, 0, 0, 0, True))
        sql = template.replace("{cell}", f"c{column}")
        summaries[column] = Numbers(sql, filled, readable, low or 0, high or 0, whole is not False)
    return summaries


def _printed(table: Table, column: int, plain: Numbers) -> Numbers:
    text = f"replace(trim({{cell}}, '{SPACES}'), '−', '-')"

    def matches(pattern: str) -> str:
        return f"regexp_full_match({text}, {literal(pattern)})"

    def own(template: str) -> str:
        return template.replace("{cell}", f"c{column}")

    tests = [f"regexp_matches({text}, {literal(VECTOR)})", f"suffix({text}, '%')", f"contains({text}, ',')"]
    tests += [f"{matches(COMMA_DECIMAL)} AND NOT {matches(THOUSANDS[','])}", matches(WRAPPED)]
    odd = f"SELECT DISTINCT c{column} FROM {table.relation} WHERE {plain.sql} IS NULL"
    counts = table.db.row(own(f"SELECT {', '.join(f'count(*) FILTER ({t})' for t in tests)} FROM ({odd})"))
    vectors, percents, commas, decimal_commas, _ = counts
    if not any(counts) and (table.decimal != "," or not plain.readable):
        return plain
    if vectors:
        return _vectors(table, column)
    comma = table.decimal == "," or (table.decimal is None and decimal_commas > 0)
    separator = "." if comma else ","
    grouped = matches(THOUSANDS[separator])
    doubt = own(grouped) if commas and table.decimal is None else ""
    # A number that a workbook holds has a point, whatever the user sees there.
    if (
        comma
        and not commas
        and table.count(own(f"contains({text}, '.') AND NOT {grouped} AND {PLAIN} NOTNULL"))
    ):
        return plain
    bare = f"CASE WHEN {grouped} THEN replace({text}, '{separator}', '') ELSE {text} END"
    bare = f"regexp_replace({bare}, {literal(WRAPPED)}, '\\1')"
    bare = f"replace({bare}, ',', '.')" if comma else bare
    # Moving the exponent keeps 7% exactly 0.07.
    sql = f"TRY_CAST(regexp_replace({bare}, '[\\s\u00a0\u202f]*%$', 'e-2') AS DOUBLE)"
    sql = sql if comma else f"coalesce({PLAIN}, {sql})"
    return replace(_summaries(table, [column], sql)[column], comma=comma, doubt=doubt, percent=percents > 0)


def _vectors(table: Table, column: int) -> Numbers:
    inside = rf"trim(regexp_extract(c{column}, '\[([^\[\]]*)\]', 1), ' ,' || chr(10))"
    entries = rf"list_transform(regexp_split_to_array({inside}, '[\s,;]+'), lambda x: TRY_CAST(x AS DOUBLE))"
    # A second list in the cell means a sparse vector or a matrix.
    one_list = rf"contains(c{column}, ']') AND NOT regexp_matches(c{column}, '(?s)\].*\[')"
    sql = f"CASE WHEN {one_list} THEN {entries} END"
    cells = f"SELECT *, c{column} AS cell, {sql} AS v FROM {table.relation}"
    counts = f"{table.counted('cell')}, {table.counted('v')}"
    summary = f"SELECT {counts}, min(list_min(v)), max(list_max(v)), mode(len(v)) FROM ({cells})"
    filled, readable, low, high, width = table.db.row(summary)
    return Numbers(sql, filled, readable, low or 0, high or 0, False, width or 0)


def checked_numbers(table: Table, column: int, what: str, notes: Notes, words: Iterable[str] = ()) -> Numbers:
    """A column in which every cell is a finite number, is missing, or is one of `words`."""
    numbers = numbers_in(table, column)
    if numbers.doubt:
        refuse_doubtful_mark(table, column, numbers.doubt)
    if numbers.readable < numbers.filled or numbers.width:
        _refuse_unreadable(table, column, numbers, what, words)
    if numbers.comma and table.decimal is None:
        notes.guess("read.decimal", ",", "numbers are written with a decimal comma", table.file)
    if numbers.percent:
        value = "percentages, with 50% read as 0.5"
        notes.guess(table.reference(column), value, "its values have percent signs", table.file)
    if numbers.width or numbers.readable == table.rows:
        return numbers
    return replace(numbers, sql=f"nullif({numbers.sql}, 'nan'::DOUBLE)")


def refuse_doubtful_mark(table: Table, column: int, condition: str) -> None:
    if found := table.first(column, condition):
        what = f"the mark in {shown(found[0])} could be a decimal mark or separate thousands"
        raise Undecided(what, found[1], "read.decimal", "Which is the decimal mark?", [".", ","])


def is_one_of(table: Table, column: int, words: Iterable[str]) -> str:
    listed = ", ".join(sorted(literal(word.strip().lower()) for word in words))
    return f"coalesce(lower({table.trimmed(column)}), '') IN ({listed})" if listed else "false"


def _refuse_unreadable(table: Table, column: int, numbers: Numbers, what: str, words: Iterable[str]) -> None:
    if numbers.width:
        finite = f"list_count(list_filter({numbers.sql}, lambda x: isfinite(x)))"
        sound = f"len({numbers.sql}) = {numbers.width} AND {finite} = {numbers.width}"
    else:
        sound = f"isfinite({numbers.sql})"
    excused = is_one_of(table, column, {*MISSING, *PLACEHOLDERS, *words})
    where = f"NOT coalesce({sound}, false) AND NOT {excused}"
    if found := table.first(column, where):
        cell, at = found
        others = table.count(where) - 1
        kind = f"a list of {numbers.width} numbers" if numbers.width else "a finite number"
        problem = f"the {what} {shown(cell)} is not {kind}" + (f", nor are {others:,} more" if others else "")
        if what == "score" and not numbers.width and "inf" in cell.lower():
            _refuse_infinite(table, column, numbers, problem, at)
        raise _unreadable(problem, at, cell.strip(), what, numbers, table)


def _refuse_infinite(table: Table, column: int, numbers: Numbers, problem: str, at: Location) -> None:
    """The log-odds of a probability of 0 or 1 are the surest scores, not unknown ones."""
    cells = f"SELECT DISTINCT {table.trimmed(column)}, {numbers.sql} > 0 FROM {table.relation}"
    found = table.db.rows(f"{cells} WHERE isinf({numbers.sql}) ORDER BY ALL")
    past = {
        cell: math.ceil(numbers.high) + 1 if is_high else math.floor(numbers.low) - 1
        for cell, is_high in found
    }
    if past:
        fix = "if it is the surest score, as log-odds can be, give it a number past the others, "
        fix += f"with `{config_line('read.numbers', past)}`\notherwise correct it"
        raise ReportgenError(problem, at, fix)


def _unreadable(
    problem: str, at: Location, cell: str, what: str, numbers: Numbers, table: Table
) -> ReportgenError:
    fix = "correct it, or empty the cell if the value is unknown"
    if not numbers.is_numeric:
        fix = f"check that this is the right column; {table.listing()}"
    is_score = what == "score" and not numbers.width
    if past := PAST_THE_RANGE.fullmatch(cell):
        fix = f"it is a reading past the instrument's range, so write the limit, {past[1]}, in its place"
        fix += f"\nor add `{config_line('read.numbers', {cell: past[1].replace(',', '.')})}`" * is_score
        fix += "\nsuch readings are the most extreme cases, and leaving them out would bias the results"
    elif is_score and numbers.readable and cell[:1].isalpha():
        fix += (
            "\nif it means that nothing was detected, that is a result: give it a number past the others, "
            f"with `{config_line('read.numbers', {cell: 'NUMBER'})}`"
            f"\nif it means that no test was done, add `{config_line('read.numbers', {cell: 'missing'})}`"
            "\nonly if it means that the test failed or gave no answer, list it under `abstain`"
        )
    else:
        is_score = False
    return WordAmongScores(problem, at, fix, cell) if is_score else ReportgenError(problem, at, fix)
