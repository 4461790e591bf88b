"""Parquet files."""

from collections.abc import Iterator

import duckdb

from reportgen.read.sources.source import Source
from reportgen.read.tables.database import identifier, literal, path_literal
from reportgen.read.tables.table import Part


def read_parquet(source: Source) -> Part:
    path = path_literal(source.path)
    scan = f"read_parquet({path}, hive_partitioning = false)"
    try:
        columns = list(_columns(scan, source))
        source.check_width(len(columns))
        in_utc = _int96_names(path, source) if any("TIMESTAMP" in kind for _, _, kind in columns) else set()
        if any("TIME ZONE" in kind or "TZ" in kind for _, _, kind in columns):
            source.db.rows("SET TimeZone = 'UTC'")  # or their text would depend on the machine
        cells = ", ".join(
            f"{_cell(value, kind, name in in_utc)} AS c{c}" for c, (name, value, kind) in enumerate(columns)
        )
        stored = source.db.store(f"SELECT {cells} FROM {scan}")
    except duckdb.OutOfMemoryException:
        raise
    except (duckdb.Error, UnicodeError) as error:
        raise source.damaged("Parquet") from error
    return Part(
        source.name,
        tuple(name.strip() for name, _, _ in columns),
        len(columns),
        source.db.view(f"SELECT rowid AS place, * FROM {stored}"),
        lambda place: place + 1,
        doubles=frozenset(c for c, (_, _, kind) in enumerate(columns) if kind == "DOUBLE"),
    )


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
