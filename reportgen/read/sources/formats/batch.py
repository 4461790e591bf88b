"""Files of one layout in one scan, since a query for each small file takes far longer than its rows do."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from reportgen.read.sources.source import Source
from reportgen.read.tables.database import path_literal
from reportgen.read.tables.table import Part, Share

FILE_INDEX = "file_index"  # DuckDB's name for a file's position in a scan, unless a column has that name

Scan = Callable[[Sequence[Source]], list[Part] | None]  # None unless it can read every file


def paths_of(sources: Sequence[Source]) -> str:
    return f"[{', '.join(path_literal(source.path) for source in sources)}]"


def store_scan(cells: Iterable[str], scan: str, sources: Sequence[Source]) -> str:
    """Give a relation with each row's `place` in its file. Of several files, `file` says which."""
    db, named = sources[0].db, ", ".join(f"{cell} AS c{column}" for column, cell in enumerate(cells))
    if len(sources) == 1:
        return db.view(f"SELECT rowid AS place, * FROM {db.store(f'SELECT {named} FROM {scan}')}")
    table = db.store(f"SELECT {FILE_INDEX}::INTEGER AS file, {named} FROM {scan}")
    found = dict(db.rows(f"SELECT file, min(rowid) FROM {table} GROUP BY file"))
    starts = [found.get(file, 0) for file in range(len(sources))]
    return db.view(f"SELECT rowid - ({starts})[file + 1] AS place, * FROM {table}")


def split(
    whole: Part, sources: Sequence[Source], row_numbers: Callable[[Source], Callable[[int], int]]
) -> list[Part]:
    """Give each file its own part of what `store_scan` stored."""
    if len(sources) == 1:
        return [whole]
    rows = dict(sources[0].db.rows(f"SELECT file, count(*) FROM {whole.relation} GROUP BY file"))
    return [
        replace(
            whole,
            name=source.name,
            relation=f"(SELECT * EXCLUDE (file) FROM {whole.relation} WHERE file = {file})",
            row_number=row_numbers(source),
            share=Share(whole.relation, file, rows.get(file, 0)),
        )
        for file, source in enumerate(sources)
    ]
