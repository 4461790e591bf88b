"""A private DuckDB database and a scratch folder, both gone when reading ends."""

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb

from reportgen.errors import MachineError

MEMORY_LIMIT = "1GB"  # past it, DuckDB spills to the scratch folder


def literal(text: str) -> str:
    """The only way for users' text to enter SQL."""
    return "'" + text.replace("\0", "").replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def lookup(text: str, codes: Mapping[str, int]) -> str:
    """SQL for each text's code, or NULL. An ENUM is a hash table, where CASE would try every label."""
    if not codes:
        return "NULL::INTEGER"
    spellings = ", ".join(map(literal, codes))
    return f"({list(codes.values())})[enum_code(TRY_CAST({text} AS ENUM({spellings})))::INTEGER + 1]"


class Database:
    def __init__(self, connection: duckdb.DuckDBPyConnection, scratch: Path) -> None:
        self._connection, self._scratch, self._serial = connection, scratch, count()

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        return self._connection.execute(sql).fetchall()

    def row(self, sql: str) -> tuple[Any, ...]:
        return self.rows(sql)[0]

    def value(self, sql: str) -> Any:
        """The first value of the first row; None if there is no row."""
        return next((row[0] for row in self.rows(sql)), None)

    def arrays(self, sql: str) -> dict[str, Any]:
        return dict(self._connection.execute(sql).fetchnumpy())

    def store(self, query: str) -> str:
        """The name of a new table that holds the query's rows, in order."""
        return self._create("TABLE", query)

    def view(self, query: str) -> str:
        return self._create("VIEW", query)

    def scratch_file(self) -> Path:
        return self._scratch / f"file{next(self._serial)}"

    def _create(self, kind: str, query: str) -> str:
        name = f"t{next(self._serial)}"
        self._connection.execute(f"CREATE {kind} {name} AS {query}")
        return name


@contextmanager
def open_database() -> Iterator[Database]:
    with TemporaryDirectory(prefix="reportgen-") as scratch:
        settings: dict[str, Any] = {
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            "memory_limit": MEMORY_LIMIT,
            "temp_directory": str(Path(scratch, "spill")),
        }
        with closing(duckdb.connect(config=settings)) as connection:
            connection.execute("SET enable_progress_bar = false")
            try:
                yield Database(connection, Path(scratch))
            except (duckdb.OutOfMemoryException, duckdb.IOException) as error:
                fix = "free some disk space, or set TMPDIR to a larger disk"
                raise MachineError("there is no room left to read the data", fix) from error
            except RuntimeError as error:
                # DuckDB reports Ctrl-C during a query as its own error.
                if isinstance(error.__cause__, KeyboardInterrupt):
                    raise error.__cause__ from None
                raise
