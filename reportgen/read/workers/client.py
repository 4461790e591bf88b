"""Handing files to the workers, and taking their counts into the database."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import distributed

from reportgen import progress
from reportgen.config import Config
from reportgen.errors import MachineError, ReportgenError
from reportgen.read.notes import Notes
from reportgen.read.sources.fetch import Fetched, Input
from reportgen.read.tables.database import Database, path_literal
from reportgen.read.tables.table import Part
from reportgen.read.workers import tasks
from reportgen.read.workers.tasks import Job, Outline

IDS_PER_TASK = 20_000_000
SECONDS_WITHOUT_WORKERS = 300  # long enough for a cluster that starts them on demand
POLL_SECONDS = 1

dask: Any = distributed  # most of it has no types


@contextmanager
def connected(address: str) -> Iterator[Any]:
    progress.doing(f"Connecting to {address}")
    try:
        client = dask.Client(address, set_as_default=False)
    except (OSError, RuntimeError, TypeError) as error:  # the last two for TLS that is not set up
        fix = "check the address, that the scheduler is running, and Dask's own settings for TLS"
        raise MachineError(f"cannot connect to the Dask scheduler at {address}: {error}", fix) from error
    with closing(client):  # which cancels whatever is unfinished
        yield client


@dataclass(frozen=True)
class Workers:
    client: Any
    config: Config
    db: Database
    notes: Notes
    tally: bool

    def fetch_all(self, files: Sequence[Input]) -> Iterator[Fetched | None]:
        jobs = [Job(_from_anywhere(file), self.config, self.tally, without_id=self.tally) for file in files]
        done, outlines = self._read(jobs)
        if not self._ids_are_unique(done, outlines):
            # With their ids, the rows show here whether the repeats are a fault.
            jobs = [replace(job, without_id=False) for job in jobs]
            done, outlines = self._read(jobs)
        for job, own, outline in zip(jobs, done, outlines, strict=True):
            progress.doing(f"Collecting {job.file.name}")
            yield replace(outline.fetched, part=self._part(job, own, outline)) if outline else None

    def _read(self, jobs: list[Job]) -> tuple[list[Any], list[Outline | None]]:
        done, outlines = [self._submit(tasks.read_file, job) for job in jobs], []
        for number, future in enumerate([self._submit(tasks.outline_of, own) for own in done], 1):
            progress.doing(f"Reading {jobs[0].file.whole} on Dask's workers ({number:,} of {len(jobs):,})")
            if isinstance(outline := self._result(future), ReportgenError):
                raise outline
            outlines.append(outline)
        return done, outlines

    def _ids_are_unique(self, done: list[Any], outlines: list[Outline | None]) -> bool:
        """Tell whether all the parts left out the same column and it never repeats, or none left any out."""
        filled = [(own, sent.fetched) for own, sent in zip(done, outlines, strict=True) if sent]
        filled = [(own, fetched) for own, fetched in filled if fetched.rows]
        names = {_id_name(fetched.part) for _, fetched in filled}
        if None in names or len(names) != 1:
            return names <= {None}
        progress.doing("Checking the ids on Dask's workers")
        rows = sum(fetched.rows for _, fetched in filled)
        shares = math.ceil(rows / IDS_PER_TASK)
        counts = [
            self._submit(
                tasks.count_distinct,
                [self._submit(tasks.share_of_hashes, own, share, shares) for own, _ in filled],
            )
            for share in range(shares)
        ]
        return bool(sum(map(self._result, counts)) == rows)

    def _part(self, job: Job, done: Any, outline: Outline) -> Part:
        copy = self.db.scratch_file()
        copy.write_bytes(self._result(self._submit(tasks.parquet_of, done)))
        relation = self.db.store(f"FROM read_parquet({path_literal(copy)}, hive_partitioning = false)")
        copy.unlink()
        for guess in outline.guesses:
            self.notes.guess(guess.setting, guess.value, guess.reason, guess.file)

        @cache
        def row_number(place: int) -> int:
            return int(self._result(self._submit(tasks.row_number, job, place)))

        return replace(outline.fetched.part, relation=relation, row_number=row_number)

    def _submit(self, task: Callable[..., object], *arguments: object) -> Any:
        with _as_machine_faults():
            # Not pure, or Dask could answer from a run that read an older file.
            return self.client.submit(task, *arguments, pure=False)

    def _result(self, future: Any) -> Any:
        last_seen = time.monotonic()
        with _as_machine_faults():
            while not future.done():
                with suppress(TimeoutError):
                    return future.result(POLL_SECONDS)
                if self.client.nthreads():
                    last_seen = time.monotonic()
                elif time.monotonic() - last_seen > SECONDS_WITHOUT_WORKERS:
                    raise TimeoutError(
                        f"the scheduler has had no workers for {SECONDS_WITHOUT_WORKERS} seconds"
                    )
            return future.result()


@contextmanager
def _as_machine_faults() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        fix = f"check the cluster's logs; its scheduler and workers need {tasks.VERSIONS}"
        raise MachineError(f"the Dask cluster failed: {str(error) or type(error).__name__}", fix) from error


def _from_anywhere(file: Input) -> Input:
    """A worker has its own working folder."""
    return replace(file, kept_at=file.kept_at.absolute()) if isinstance(file.kept_at, Path) else file


def _id_name(part: Part) -> str | int | None:
    if part.unique_id is None:
        return None
    return (part.header[part.unique_id] if part.header else "") or part.unique_id
