"""The history on disk: one SQLite file, changed in whole transactions, by one run at a time."""

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from reportgen.errors import Location, MachineError, ReportgenError
from reportgen.nightly.history.memory import Memory, SeenFile, State
from reportgen.results.record import Record
from reportgen.results.tallies import Tally
from reportgen.waiting import wait_for

APPLICATION_ID = 0x5250474E  # "RPGN"
# The statements that take a history from each version to the next; an empty file is version 0.
# A release adds to this list, and never edits what is in it.
MIGRATIONS: list[list[str]] = [
    [
        f"PRAGMA application_id = {APPLICATION_ID}",
        "CREATE TABLE nights (date TEXT PRIMARY KEY, record TEXT NOT NULL)",
        "CREATE TABLE files (name TEXT PRIMARY KEY, record TEXT NOT NULL)",
        "CREATE TABLE state (name TEXT PRIMARY KEY, record TEXT NOT NULL)",
    ],
    [
        statement
        for table, key in (("nights", "date"), ("files", "name"), ("state", "name"))
        for statement in (
            f"ALTER TABLE {table} RENAME TO old",
            f"CREATE TABLE {table} (model TEXT NOT NULL, {key} TEXT NOT NULL, record TEXT NOT NULL, "
            f"PRIMARY KEY (model, {key}))",
            f"INSERT INTO {table} SELECT '', {key}, record FROM old",
            "DROP TABLE old",
        )
    ]
    + ["UPDATE state SET record = json_set(record, '$.lacks_outputs', json('true'))"],
    [],  # only new fields, for which an older reader would call the history damaged
    ["UPDATE state SET record = json_set(record, '$.lacks_outputs', json('true'))"],  # the groups' scores
    [],  # new fields of a Raised
]
KEYS = {"nights": "date", "files": "name", "state": "name"}  # of each table, beside the model
OUTERMOST = ""  # in place of a model's name
MACHINE_FAULTS = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN", "SQLITE_READONLY", "SQLITE_PERM")


class History:
    def __init__(self, connection: sqlite3.Connection, path: Path) -> None:
        self._db, self._path = connection, path
        self.memory = self._load()

    def save(self, memory: Memory) -> None:
        """Only what differs is written, so a run that learns nothing leaves the file as it is."""
        if not self._db.in_transaction:
            self._db.execute("BEGIN EXCLUSIVE")
        before, now = ({OUTERMOST: own} | own.models for own in (self.memory, memory))
        for model in before | now:
            old, new = (_records(each.get(model)) for each in (before, now))
            for table in KEYS:
                self._update(table, model, old.get(table, {}), new.get(table, {}))
        self._db.execute("COMMIT")
        self.memory = memory

    def _update(self, table: str, model: str, old: Mapping[Any, Record], new: Mapping[Any, Record]) -> None:
        for key in old.keys() - new.keys():
            self._db.execute(f"DELETE FROM {table} WHERE model = ? AND {KEYS[table]} = ?", [model, str(key)])
        for key, record in new.items():
            if old.get(key) is not record and old.get(key) != record:
                text = record.model_dump_json(exclude_defaults=True)
                self._db.execute(f"INSERT OR REPLACE INTO {table} VALUES (?, ?, ?)", [model, str(key), text])

    def _load(self) -> Memory:
        version, owner = self._value("PRAGMA user_version"), self._value("PRAGMA application_id")
        if owner != APPLICATION_ID and (version or self._value("SELECT count(*) FROM sqlite_master")):
            what = "this database is not a reportgen history"
            raise ReportgenError(what, Location(str(self._path)), "name another file as `nightly.history`")
        if version > len(MIGRATIONS):
            what = (
                f"the history has format version {version}, and this reportgen reads up to {len(MIGRATIONS)}"
            )
            raise ReportgenError(what, Location(str(self._path)), "upgrade reportgen")
        if self._value("PRAGMA integrity_check(1)") != "ok":
            raise _damaged(self._path)
        for reached, statements in enumerate(MIGRATIONS[version:], version + 1):
            for statement in [*statements, f"PRAGMA user_version = {reached}"]:
                self._db.execute(statement)
        models = [
            name for (name,) in self._db.execute("SELECT model FROM state ORDER BY 1") if name != OUTERMOST
        ]
        return replace(self._memory_of(OUTERMOST), models={name: self._memory_of(name) for name in models})

    def _memory_of(self, model: str) -> Memory:
        try:
            nights = [Tally.model_validate_json(text) for _, text in self._rows("nights", model)]
            files = {name: SeenFile.model_validate_json(text) for name, text in self._rows("files", model)}
            state = State.model_validate_json(dict(self._rows("state", model)).get("state", "{}"))
        except ValueError:
            raise _damaged(self._path) from None
        if not all(map(_is_sound, nights)):
            raise _damaged(self._path)
        return Memory({night.date: night for night in nights}, files, state)

    def _rows(self, table: str, model: str) -> list[tuple[str, str]]:
        query = f"SELECT {KEYS[table]}, record FROM {table} WHERE model = ? ORDER BY 1"
        return self._db.execute(query, [model]).fetchall()

    def _value(self, query: str) -> Any:
        return self._db.execute(query).fetchone()[0]


def _records(memory: Memory | None) -> dict[str, Mapping[Any, Record]]:
    return (
        {"nights": memory.nights, "files": memory.files, "state": {"state": memory.state}} if memory else {}
    )


def _is_sound(night: Tally) -> bool:
    size = len(night.classes)
    cells = [*night.cells, *(cell for group in night.groups for cell in group.cells)]
    fits = size > 1 and all(0 <= truth < size and answer < size and n > 0 for truth, answer, n in cells)
    return fits and all(map(_is_sound, night.versions))


def _damaged(path: Path) -> ReportgenError:
    fix = "restore it from a backup; or move it away, and fill a new one from the logs with `--first-run`"
    return ReportgenError("the history is damaged, and has been left as it is", Location(str(path)), fix)


@contextmanager
def open_history(path: Path) -> Iterator[History]:
    """Wait for any other run, and keep others waiting until it is closed."""
    with _connected(path) as connection:
        _waiting(connection, "BEGIN EXCLUSIVE", path)
        # From here on, a commit does not give the lock up. The system does, if the process dies.
        connection.execute("PRAGMA locking_mode = EXCLUSIVE")
        yield History(connection, path)


def read_history(path: Path) -> Memory:
    """Read without writing: an older format is brought up to date in a copy."""
    if not path.exists():
        return Memory()
    with _connected(path) as connection, closing(sqlite3.connect(":memory:", isolation_level=None)) as copy:
        connection.execute("BEGIN")
        _waiting(connection, "SELECT count(*) FROM sqlite_master", path)
        connection.backup(copy)
        return History(copy, path).memory


@contextmanager
def _connected(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise MachineError(
            f"cannot make the folder of {path}: {error.strerror}", "check `nightly.history`"
        ) from None
    try:
        with closing(sqlite3.connect(path, timeout=1, isolation_level=None)) as connection:
            yield connection
    except sqlite3.DatabaseError as error:
        if getattr(error, "sqlite_errorname", "").startswith(MACHINE_FAULTS):
            fix = "free some space on that disk and check its permissions; the history is as it was"
            raise MachineError(f"cannot write the history {path}: {error}", fix) from error
        raise _damaged(path) from error


def _waiting(connection: sqlite3.Connection, statement: str, path: Path) -> None:
    """Wait in short tries, since Ctrl-C is not heard while SQLite waits."""

    def try_lock() -> bool:
        try:
            connection.execute(statement)
        except sqlite3.OperationalError as error:
            if not error.sqlite_errorname.startswith("SQLITE_BUSY"):
                raise
            return False
        return True

    wait_for(try_lock, f"the history {path}")
