"""JSON and JSON Lines: a record for each case, or a list for each column."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from reportgen.read.column_names import is_known
from reportgen.read.limits import MAX_COLUMNS, MAX_JSON_BYTES, MAX_LINE_BYTES
from reportgen.read.sources.formats.batch import Scan
from reportgen.read.sources.formats.header import Layout, Row
from reportgen.read.sources.formats.json_lines import first_keys, scan_lines
from reportgen.read.sources.formats.rows import cell_text, store_grid, store_rows
from reportgen.read.sources.source import Source
from reportgen.read.tables.table import Part

Records = Callable[[], Iterator[tuple[int, Any]]]  # numbered; called once for the names and once for the rows
SHAPES = 'write one record for each case, as in {"truth": "cat", "predicted": "dog"}'


def holds_json(source: Source) -> bool:
    with source.path.open("rb") as file:
        return bool(re.match(rb'\s*((//|#|```).*\n\s*)*(\{\s*["}]|\[\s*(\{|\[|\]\s*$))', file.read(4096)))


def read_json(source: Source) -> Part:
    parts = scan_lines([source]) if first_keys(source) else None
    return parts[0] if parts else parse_json(source)


def json_scans(sources: Sequence[Source]) -> Iterator[Scan | None]:
    return (scan_lines if first_keys(source) else None for source in sources)


def parse_json(source: Source) -> Part:
    try:
        records = _lines(source) or _document(source)
        first = next(records(), (0, None))[1]
        if _is_label_list(first):
            records = _as_one_field(records)
        elif isinstance(first, list):
            return store_grid((Row(n, _listed(record, n, source)) for n, record in records()), source)
        names: dict[str, None] = {}
        for number, record in records():
            if not isinstance(record, dict):
                raise source.error("this entry is not a record with named fields", SHAPES, number)
            names |= dict.fromkeys(_flat(record))
            if len(names) > MAX_COLUMNS:
                raise source.error(f"the records have over {MAX_COLUMNS:,} different fields", SHAPES)
        if not names:
            raise source.empty()
        flat = ((number, _flat(record)) for number, record in records())
        rows = (Row(number, [fields.get(name, "") for name in names]) for number, fields in flat)
        header = tuple(cell_text(name).encode(errors="replace").decode() for name in names)
        return store_rows(rows, Layout(header, len(names), 0), source)
    except RecursionError as error:
        raise source.error("this JSON is nested too deeply", SHAPES) from error


class _RepeatedKey(Exception):
    pass


def _once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(record := dict(pairs)) < len(pairs):
        raise _RepeatedKey
    return record


# Whole numbers stay text, since a long one is an id.
DECODER = json.JSONDecoder(parse_int=str, object_pairs_hook=_once_each)


def _parse(text: str, source: Source, line: int = 0) -> Any:
    try:
        return DECODER.decode(text)
    except _RepeatedKey as error:
        raise source.error("a record has the same key twice", "give each key once", line) from error
    except json.JSONDecodeError as error:
        if text.startswith(("```", "//", "#"), error.pos):
            what = "this is a comment or a Markdown code fence, which JSON cannot have"
            raise source.error(what, "delete it", line or error.lineno) from error
        reason = error.msg.removesuffix(" at").removesuffix(" starting").lower()
        fix = "mend it or export the file again; it may have been cut short"
        raise source.error(f"this is not valid JSON: {reason}", fix, line or error.lineno) from error


def _lines(source: Source) -> Records | None:
    """JSON Lines, if the first line is a whole value and more follow."""
    with source.path.open(encoding="utf-8", errors="replace") as file:
        first = next((line for line in iter(lambda: file.readline(MAX_LINE_BYTES), "") if line.strip()), "")
        try:
            json.loads(first, parse_int=str)
        except ValueError:
            return None
        if not file.read(4096).strip():
            return None

    def records() -> Iterator[tuple[int, Any]]:
        with source.path.open(encoding="utf-8", errors="replace") as file:
            yield from ((n, _parse(line, source, n)) for n, line in enumerate(file, 1) if line.strip())

    return records


def _document(source: Source) -> Records:
    if source.path.stat().st_size > MAX_JSON_BYTES:
        what = f"this JSON document is over the limit of {MAX_JSON_BYTES // 2**20} MB"
        raise source.error(what, "save it as JSON Lines, CSV or Parquet")
    records = _records_in(_parse(source.path.read_text(encoding="utf-8", errors="replace"), source), source)
    return lambda: enumerate(records, 1)


def _records_in(document: Any, source: Source) -> list[Any]:
    if isinstance(document, list):
        return document
    lists = {key: value for key, value in document.items() if isinstance(value, list)}
    if "columns" in lists and "data" in lists:
        names = [_text(name) for name in lists["columns"]]
        if not all(isinstance(row, list) and len(row) == len(set(names)) for row in lists["data"]):
            raise source.error("the rows under 'data' do not match 'columns'", SHAPES)
        return [dict(zip(names, row, strict=False)) for row in lists["data"]]
    tables = [key for key, value in lists.items() if value and all(isinstance(v, dict) for v in value)]
    if len(tables) > 1:
        raise source.error(f"both {tables[0]!r} and {tables[1]!r} hold records", "save one to its own file")
    if tables and not (len(lists) > 1 and len({len(value) for value in lists.values()}) == 1):
        return lists[tables[0]]
    if len(lists) > 1 or len(lists) == len(document):
        if len({len(value) for value in lists.values()}) > 1:
            sizes = ", ".join(f"{key!r} has {len(value):,}" for key, value in list(lists.items())[:6])
            raise source.error(f"the lists differ in length: {sizes}", "give each one entry for each case")
        return [dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)]
    if all(isinstance(value, dict) for value in document.values()):
        return _keyed_twice(document)
    return [document]


def _keyed_twice(document: dict[str, dict[str, Any]]) -> list[dict[str, Any]]:
    """{column: {row: value}} or {id: {column: value}}; the columns are the keys that read as names."""
    inner = list(dict.fromkeys(key for value in document.values() for key in value))
    if any(map(is_known, inner[:100])) or (len(inner) < len(document) and not any(map(is_known, document))):
        return [{"key": key} | record for key, record in document.items()]
    return [{name: column.get(key) for name, column in document.items()} for key in inner]


def _is_label_list(value: Any) -> bool:
    """As Hugging Face pipelines give: [{"label": …, "score": …}, …], perhaps within another list."""
    while isinstance(value, list) and value:
        if isinstance(value := value[0], dict):
            return {"label", "score"} <= value.keys()
    return False


def _as_one_field(records: Records) -> Records:
    return lambda: ((number, {"predictions": record}) for number, record in records())


def _listed(record: Any, number: int, source: Source) -> list[str]:
    if not isinstance(record, list):
        raise source.error("this entry is not a list like the first", SHAPES, number)
    return [_text(value) for value in record]


def _flat(record: dict[str, Any], prefix: str = "") -> dict[str, str]:
    fields: dict[str, str] = {}
    for key, value in record.items():
        if isinstance(value, dict) and "values" not in value:
            fields |= _flat(value, f"{prefix}{key}.")
        else:
            fields[prefix + key] = _text(value)
    return fields


def _text(value: Any) -> str:
    if isinstance(value, list):
        if _is_label_list(value):
            return json.dumps(value)
        return "[" + ", ".join(_text(item) or "null" for item in value) + "]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_text(item)}" for key, item in value.items()) + "}"
    return str(value).lower() if isinstance(value, bool) else cell_text(value)
