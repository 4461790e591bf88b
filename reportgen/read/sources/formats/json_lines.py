"""Regular JSON Lines, read by DuckDB. Any other file is left to `records`, to accept or explain.

DuckDB's own detection guesses types and passes over late keys. So the records' shape is learnt here, and a
pattern proves that every line has it.
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import Any

import duckdb

from reportgen.read.limits import MAX_COLUMNS, MAX_LINE_BYTES
from reportgen.read.sources.formats.batch import FILE_INDEX, paths_of, split, store_scan
from reportgen.read.sources.formats.header import Layout
from reportgen.read.sources.formats.rows import numbered_lazily, tidy_part
from reportgen.read.sources.formats.scores import with_scores_parsed
from reportgen.read.sources.source import Source
from reportgen.read.tables.database import identifier, let, literal
from reportgen.read.tables.table import Part

LINES_AT_ONCE, MOST_PASSES, MOST_DEPTH = 100, 8, 5  # in learning a shape
LONGEST_LINE = MAX_LINE_BYTES // 8  # so that the row is within the limit however its numbers are spelt
EXACT_DIGITS = 15  # a double holds any whole number this long
GAP = r"[ \t]*"
# Left out are -0, which DuckDB reads as 0, and what it alone accepts, such as nan or a comma before a }.
SHORT = f"null|0|-?[1-9][0-9]{{0,{EXACT_DIGITS - 1}}}"
VERBATIM = r'"(?:[^"\\]|\\.)*"|true|false|-?[1-9][0-9]*'
DECIMAL = r"-?[0-9]+[.eE][-+.eE0-9]+|NaN|-?Infinity"


class Irregular(Exception):
    """DuckDB might not give the cells that Python does."""


@dataclass
class Shape:
    """What has been seen under one key."""

    has_null: bool = False  # which in place of a record makes a column of its own
    has_plain: bool = False  # anything but null, a list or a record
    has_verbatim: bool = False  # text, true, false or a long whole number
    has_decimals: bool = False
    items: "Shape | None" = None
    fields: "dict[str, Shape] | None" = None


@dataclass
class Records:
    shape: Shape = field(default_factory=Shape)
    columns: dict[tuple[str, ...], Shape] = field(default_factory=dict)  # by their keys, in order of arrival

    def learn(self, line: str) -> None:
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            raise Irregular from error
        if not isinstance(record, dict):
            raise Irregular
        self._learn_fields(record, self.shape, ())

    def _learn_fields(self, record: dict[str, Any], shape: Shape, above: tuple[str, ...]) -> None:
        if shape.items or shape.has_plain or len(above) > MOST_DEPTH or len(record) > MAX_COLUMNS:
            raise Irregular
        fields = shape.fields = shape.fields or {}
        for key, value in record.items():
            # DuckDB's names cannot be empty, or differ only in case.
            if key not in fields and (
                not key or not key.isprintable() or key.lower() in map(str.lower, fields)
            ):
                raise Irregular
            own = fields.setdefault(key, Shape())
            if isinstance(value, dict) and "values" not in value:
                self._learn_fields(value, own, (*above, key))
            else:
                _learn_value(value, self.columns.setdefault((*above, key), own))


def _learn_value(value: Any, shape: Shape, depth: int = 0) -> None:
    if value is None:
        shape.has_null = True
        return
    if isinstance(value, dict) or shape.fields is not None or depth > MOST_DEPTH:
        raise Irregular
    if isinstance(value, list):
        shape.items = shape.items or Shape()
        for item in value:
            _learn_value(item, shape.items, depth + 1)
    else:
        shape.has_plain = True
        shape.has_decimals |= isinstance(value, float)
        is_long = isinstance(value, int) and abs(value) >= 10**EXACT_DIGITS
        shape.has_verbatim |= is_long or isinstance(value, str | bool)
    if shape.items and shape.has_plain:
        raise Irregular


def _pattern(shape: Shape) -> str:
    """Match the values of a shape. A missing comma or a repeated key is left for DuckDB to find."""
    if shape.fields is not None:
        members = (f"{_key_pattern(key)}{GAP}:{GAP}{_pattern(own)}" for key, own in shape.fields.items())
        series = f"(?:(?:,{GAP})?(?:{'|'.join(members)}){GAP})*" if shape.fields else ""
        return rf"(?:{'null|' * shape.has_null}\{{{GAP}{series}\}})"
    if shape.items:
        item = _pattern(shape.items) + GAP
        return rf"(?:null|\[{GAP}(?:{item}(?:,{GAP}{item})*)?\])"
    plain = [SHORT, *[VERBATIM] * shape.has_verbatim, *[DECIMAL] * shape.has_decimals]
    return f"(?:{'|'.join(plain) if shape.has_plain else 'null'})"


def _key_pattern(key: str) -> str:
    escaped = json.dumps(key)
    spellings = {escaped, escaped.replace("/", r"\/"), json.dumps(key, ensure_ascii=False)}
    return f"(?:{'|'.join(sorted(map(re.escape, spellings)))})"


def _type(shape: Shape) -> str:
    if shape.fields == {}:  # no cell would come of it, and DuckDB checks only the keys that are used
        raise Irregular
    if shape.fields:
        return f"STRUCT({', '.join(f'{identifier(key)} {_type(own)}' for key, own in shape.fields.items())})"
    if shape.items:
        return f"{_type(shape.items)}[]"
    return "VARCHAR" if not shape.has_decimals else "JSON" if shape.has_verbatim else "DOUBLE"


def _text(value: str, shape: Shape) -> str:
    """Give SQL that spells a value as `records` does, with NULL for an empty cell."""
    if shape.fields:
        return "NULL::VARCHAR"
    if shape.items:
        items = f"list_transform({value}, lambda item: coalesce({_text('item', shape.items)}, 'null'))"
        return f"'[' || array_to_string({items}, ', ') || ']'"
    if not shape.has_decimals:
        return f"nullif(replace({value}, chr(0), ''), '')"
    if not shape.has_verbatim:
        bare = "CASE WHEN suffix(number, '.0') THEN number[:-3] ELSE number END"
        return let("number", f"nullif({value}, 'nan'::DOUBLE)::VARCHAR", bare)
    verbatim = _text(f"({value} ->> '$')", Shape())
    decimal = _text(f"{value}::VARCHAR::DOUBLE", Shape(has_decimals=True))
    return f"CASE WHEN regexp_full_match({value}, {literal(DECIMAL)}) THEN {decimal} ELSE {verbatim} END"


def _filled_lines(source: Source) -> Iterator[tuple[int, str]]:
    with source.path.open(encoding="utf-8", errors="replace") as file:
        lines = enumerate(iter(partial(file.readline, MAX_LINE_BYTES), ""), 1)
        yield from ((number, line) for number, line in lines if line.strip())


def _learnt(lines: Iterable[str]) -> Records:
    records = Records()
    for line in lines:
        records.learn(line)
    return records


def first_keys(source: Source) -> set[tuple[str, ...]] | None:
    """Give the columns of the first record, if the file starts as regular JSON Lines."""
    lines = [line for _, line in islice(_filled_lines(source), 2)]
    try:
        return set(_learnt(lines[:1]).columns) if len(lines) > 1 else None
    except Irregular:
        return None


def scan_lines(sources: Sequence[Source]) -> list[Part] | None:
    """Read files that have `first_keys`. Give None unless all are regular and have the same columns."""
    try:
        return _scanned(sources, _proven(sources))
    except (Irregular, duckdb.InvalidInputException):
        return None


def _proven(sources: Sequence[Source]) -> Records:
    """Learn from the first lines, and then from those that do not fit, until every line does."""
    records = _learnt(line for _, line in islice(_filled_lines(sources[0]), LINES_AT_ONCE))
    lines = (
        f"read_csv({paths_of(sources)}, columns = {{line: 'VARCHAR'}}, delim = '\x01', quote = '', "
        "escape = '', header = false, auto_detect = false, compression = 'none', hive_partitioning = false, "
        f"max_line_size = {LONGEST_LINE})"
    )
    pattern = ""
    for _ in range(MOST_PASSES):
        before, pattern = pattern, _pattern(records.shape)
        if pattern == before or not 0 < len(records.columns) <= MAX_COLUMNS:
            break
        fits = f"regexp_full_match(line, {literal(f'{GAP}{pattern}?{GAP}')})"
        unlike = sources[0].db.rows(f"SELECT line FROM {lines} WHERE NOT {fits} LIMIT {LINES_AT_ONCE}")
        if not unlike:
            return records
        for (line,) in unlike:
            records.learn(line)
    raise Irregular


def _scanned(sources: Sequence[Source], records: Records) -> list[Part]:
    first, fields = sources[0], records.shape.fields or {}
    layout = Layout(tuple(map(".".join, records.columns)), len(records.columns), 0)
    if len(set(layout.header or ())) < layout.width or FILE_INDEX in map(str.lower, fields):
        raise Irregular
    types = ", ".join(f"{identifier(key)}: {literal(_type(own))}" for key, own in fields.items())
    scan = (
        f"read_json({paths_of(sources)}, columns = {{{types}}}, format = 'newline_delimited', "
        "records = true, auto_detect = false, compression = 'uncompressed', hive_partitioning = false) line"
    )

    def stored(doubles: frozenset[int]) -> Part:
        cells = (_cell(keys, own, c in doubles) for c, (keys, own) in enumerate(records.columns.items()))
        relation = store_scan(cells, scan, sources)
        _check_cells(relation, list(records.columns), sources)
        return tidy_part(relation, layout, first, _row_numbers(first), doubles)

    return split(with_scores_parsed(stored, layout, first), sources, _row_numbers)


def _cell(keys: tuple[str, ...], shape: Shape, as_double: bool) -> str:
    value = f"line.{identifier(keys[0])}" + "".join(f"[{literal(key)}]" for key in keys[1:])
    if not as_double:
        return _text(value, shape)
    return value if _type(shape) == "DOUBLE" else f"({_text(value, shape)})::DOUBLE"


def _check_cells(relation: str, columns: list[tuple[str, ...]], sources: Sequence[Source]) -> None:
    """Leave to Python a record that may be a comment, and files that may lack a column of the others."""
    db, others = sources[0].db, "".join(f", c{column}" for column in range(1, len(columns)))
    is_alone = f"NOT regexp_matches(concat(''{others}), '[!-~]')"
    if db.rows(f"SELECT 1 FROM {relation} WHERE CASE WHEN contains(c0::VARCHAR, '#') THEN {is_alone} END"):
        raise Irregular
    if len(sources) > 1:
        counts = ", ".join(f"count(c{column})" for column in range(len(columns)))
        for file, *filled in db.rows(f"SELECT file, {counts} FROM {relation} GROUP BY file"):
            unfilled = {keys for keys, cells in zip(columns, filled, strict=True) if not cells}
            if unfilled and not unfilled <= (first_keys(sources[file]) or set()):
                raise Irregular


def _row_numbers(source: Source) -> Callable[[int], int]:
    return numbered_lazily(lambda: (number for number, _ in _filled_lines(source)))
