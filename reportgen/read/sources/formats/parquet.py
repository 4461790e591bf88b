"""Parquet files."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import duckdb

from reportgen.read.sources.formats.batch import FILE_INDEX, paths_of, split, store_scan
from reportgen.read.sources.source import Source
from reportgen.read.tables.database import identifier, literal, path_literal
from reportgen.read.tables.table import Part


@dataclass(frozen=True)
class Schema:
    """Calling it reads files that all have this schema."""

    fields: str

    def __call__(self, sources: Sequence[Source]) -> list[Part] | None:
        try:
            return _scanned(sources)
        except duckdb.OutOfMemoryException:
            raise
        except (duckdb.Error, UnicodeError):
            return None


def read_parquet(source: Source) -> Part:
    if parts := Schema("")([source]):
        return parts[0]
    raise source.damaged("Parquet")


def schemas_of(sources: Sequence[Source]) -> list[Schema | None]:
    """Give None for a file that must be read alone. A scan would cast all to the first one's types."""
    fields = "list(struct_pack(*COLUMNS(* EXCLUDE (file_name))) ORDER BY column_id)::VARCHAR"
    query = (
        f"SELECT file_name, {fields} FROM parquet_schema({paths_of(sources)}) "
        f"GROUP BY file_name HAVING NOT bool_or(lower(name) = '{FILE_INDEX}')"
    )
    try:
        found = {Path(name): Schema(own) for name, own in sources[0].db.rows(query)}
    except (duckdb.Error, UnicodeError):
        half = len(sources) // 2
        return [*schemas_of(sources[:half]), *schemas_of(sources[half:])] if half else [None]
    return [found.get(source.path.absolute()) for source in sources]


def _scanned(sources: Sequence[Source]) -> list[Part]:
    first, path = sources[0], path_literal(sources[0].path)
    columns = list(_columns(f"read_parquet({path}, hive_partitioning = false)", first))
    first.check_width(len(columns))
    in_utc = _int96_names(path, first) if any("TIMESTAMP" in kind for _, _, kind in columns) else set()
    if any("TIME ZONE" in kind or "TZ" in kind for _, _, kind in columns):
        first.db.rows("SET TimeZone = 'UTC'")  # or their text would depend on the machine
    cells = (_cell(value, kind, name in in_utc) for name, value, kind in columns)
    whole = Part(
        first.name,
        tuple(name.strip() for name, _, _ in columns),
        len(columns),
        store_scan(cells, f"read_parquet({paths_of(sources)}, hive_partitioning = false)", sources),
        lambda place: place + 1,
        doubles=frozenset(c for c, (_, _, kind) in enumerate(columns) if kind == "DOUBLE"),
    )
    return split(whole, sources, lambda _: whole.row_number)


def _columns(scan: str, source: Source) -> Iterator[tuple[str, str, str]]:
    """Each column's name, SQL and type. A struct gives a column for each field, unless it is a vector."""
    for name, kind, *_ in source.db.rows(f"DESCRIBE FROM {scan}"):
        value = identifier(name)
        if not (kind.startswith("STRUCT(") and kind.endswith(")")):
            yield name, value, kind
            continue
        fields = {row[0]: row[1] for row in source.db.rows(f"DESCRIBE SELECT unnest({value}) FROM {scan}")}
        if "values" in fields:
            yield name, value, kind
        else:
            yield from ((f"{name}.{key}", f"{value}[{literal(key)}]", kind) for key, kind in fields.items())


def _int96_names(path: str, source: Source) -> set[str]:
    """Name the columns in Spark's INT96 type, whose times are in UTC though nothing marks them so."""
    names = set()
    parents: list[str] = []  # a prefix for each field still to come; the schema is listed depth first
    query = f"SELECT name, type, coalesce(num_children, 0) FROM parquet_schema({path})"
    for name, kind, children in source.db.rows(query):
        prefix = parents.pop() + name + "." if parents else ""
        parents += [prefix] * children
        if kind == "INT96":
            names.add(prefix[:-1])
    return names


def _cell(value: str, kind: str, in_utc: bool) -> str:
    if in_utc:
        return f"{value}::VARCHAR || '+00'"
    if kind == "DOUBLE":
        return value
    # A 32-bit 0.7 goes through text so that it stays 0.7, as in a CSV, and meets a threshold of 0.7.
    text = f"{value}::VARCHAR"
    return f"nullif(replace({text}, chr(0), ''), '')" if "VARCHAR" in kind else text
