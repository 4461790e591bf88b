"""A private DuckDB database and a scratch folder, both gone when reading ends."""

import glob
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Executor, ThreadPoolExecutor, wait
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

import duckdb

from reportgen.errors import MachineError
from reportgen.scratch import scratch_folder

MOST_THREADS = 8  # each has buffers of its own
FIRST_MEGABYTES = 900  # past it, DuckDB spills to the scratch folder; it holds 10 million rows
MOST_MEGABYTES = 4_000  # for what cannot be spilled, such as a block of rows with thousands of columns
FEW_LABELS = 4
WAKE_SECONDS = 0.1  # Windows cannot interrupt a wait

Fetched = TypeVar("Fetched")


def literal(text: str) -> str:
    """The only way for users' text to enter SQL."""
    return "'" + text.replace("\0", "").replace("'", "''") + "'"


def path_literal(path: Path) -> str:
    """DuckDB takes every path for a glob."""
    return literal(glob.escape(str(path.absolute())))


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def let(name: str, value: str, body: str) -> str:
    """Give SQL for `body`, in which `name` stands for a value that is worked out once for each row."""
    return f"list_transform([{value}], lambda {name}: {body})[1]"


def if_complete(vector: str, body: str) -> str:
    """Give SQL for `body`, in which `v` stands for a list; it is NULL if any entry of the list is."""
    return let("v", vector, f"CASE WHEN list_count(v) = len(v) THEN {body} END")


def lookup(text: str, codes: Mapping[str, int]) -> str:
    """Give SQL for each text's code, or NULL. An ENUM is a hash table, where CASE tries every label."""
    if not codes:
        return "NULL::INTEGER"
    if len(codes) <= FEW_LABELS:
        return (
            f"CASE {text} {' '.join(f'WHEN {literal(cell)} THEN {code}' for cell, code in codes.items())} END"
        )
    spellings = ", ".join(map(literal, codes))
    return f"({list(codes.values())})[enum_code(TRY_CAST({text} AS ENUM({spellings})))::INTEGER + 1]"


class Database:
    def __init__(self, connection: duckdb.DuckDBPyConnection, scratch: Path, runner: Executor) -> None:
        self._runner = runner
        self._connection, self._scratch, self._serial = connection, scratch, count()
        threads = min(self.value("SELECT current_setting('threads')"), MOST_THREADS)
        connection.execute(f"SET threads = {threads}")
        self._allow(FIRST_MEGABYTES)

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        return self._fetched(sql, lambda result: result.fetchall())

    def row(self, sql: str) -> tuple[Any, ...]:
        return self.rows(sql)[0]

    def value(self, sql: str) -> Any:
        """The first value of the first row; None if there is no row."""
        return next((row[0] for row in self.rows(sql)), None)

    def arrays(self, sql: str) -> dict[str, Any]:
        return self._fetched(sql, lambda result: dict(result.fetchnumpy()))

    def store(self, query: str) -> str:
        """The name of a new table that holds the query's rows, in order."""
        return self._create("TABLE", query)

    def store_in_any_order(self, query: str) -> str:
        """Do what `store` does. To keep the order of an outer join, DuckDB would use one thread."""
        self._connection.execute("SET preserve_insertion_order = false")
        try:
            return self.store(query)
        finally:
            self._connection.execute("RESET preserve_insertion_order")

    def view(self, query: str) -> str:
        return self._create("VIEW", query)

    def scratch_file(self) -> Path:
        return self._scratch / f"file{next(self._serial)}"

    def _create(self, kind: str, query: str) -> str:
        name = f"t{next(self._serial)}"
        self.rows(f"CREATE {kind} {name} AS {query}")
        return name

    def _fetched(self, sql: str, fetch: Callable[[duckdb.DuckDBPyConnection], Fetched]) -> Fetched:
        while True:
            try:
                return self._interruptibly(lambda: fetch(self._connection.execute(sql)))
            except duckdb.OutOfMemoryException:  # the statement has been rolled back
                if self._megabytes >= MOST_MEGABYTES:
                    raise
                self._allow(min(2 * self._megabytes, MOST_MEGABYTES))

    def _interruptibly(self, query: Callable[[], Fetched]) -> Fetched:
        """On the main thread, DuckDB hears Ctrl-C late or never, and turns it into an error of its own."""
        running = self._runner.submit(query)
        try:
            while not wait([running], WAKE_SECONDS).done:
                pass
        finally:
            while not running.done():
                self._connection.interrupt()
                wait([running], WAKE_SECONDS)
        return running.result()

    def _allow(self, megabytes: int) -> None:
        self._megabytes = megabytes
        self._connection.execute(f"SET memory_limit = '{megabytes}MB'")


@contextmanager
def open_database() -> Iterator[Database]:
    with scratch_folder() as scratch:
        settings: dict[str, Any] = {
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            "temp_directory": str(scratch / "spill"),
        }
        with closing(duckdb.connect(config=settings)) as connection, ThreadPoolExecutor(1) as runner:
            connection.execute("SET enable_progress_bar = false")
            try:
                yield Database(connection, scratch, runner)
            except (duckdb.OutOfMemoryException, duckdb.IOException) as error:
                fix = "free some disk space, or set TMPDIR to a larger disk"
                raise MachineError("there is no room left to read the data", fix) from error
