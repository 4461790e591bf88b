"""Handing files to the workers, and taking their counts into the database."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import distributed

from reportgen import progress
from reportgen.config import Config, ThresholdRule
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

    def fetch_all(self, files: Sequence[Input]) -> Iterator[Fetched | None]:
        tally = not _needs_each_row(self.config)
        jobs = [Job(file, self.config, tally, without_id=tally) for file in files]
        done, outlines = self._read(jobs)
        if not self._ids_are_unique(done, outlines):
            # With their ids, the rows show here whether the repeats are a fault.
            jobs = [replace(job, without_id=False) for job in jobs]
            done, outlines = self._read(jobs)
        for job, own, outline in zip(jobs, done, outlines, strict=True):
            progress.doing(f"Collecting {job.file.name}")
            yield replace(outline.fetched, part=self._part(job, own, outline)) if outline else None

    def _read(self, jobs: list[Job]) -> tuple[list[Any], list[Outline | None]]:
        done, outlines = [submit(self.client, tasks.read_file, job) for job in jobs], []
        for number, future in enumerate([submit(self.client, tasks.outline_of, own) for own in done], 1):
            progress.doing(f"Reading {jobs[0].file.whole} on Dask's workers ({number:,} of {len(jobs):,})")
            if isinstance(outline := result(self.client, future), ReportgenError):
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
            submit(
                self.client,
                tasks.count_distinct,
                [submit(self.client, tasks.share_of_hashes, own, share, shares) for own, _ in filled],
            )
            for share in range(shares)
        ]
        return bool(sum(result(self.client, count) for count in counts) == rows)

    def _part(self, job: Job, done: Any, outline: Outline) -> Part:
        copy = self.db.scratch_file()
        copy.write_bytes(result(self.client, submit(self.client, tasks.parquet_of, done)))
        relation = self.db.store(f"FROM read_parquet({path_literal(copy)}, hive_partitioning = false)")
        copy.unlink()
        for guess in outline.guesses:
            self.notes.guess(guess.setting, guess.value, guess.reason, guess.file)

        @cache
        def row_number(place: int) -> int:
            return int(result(self.client, submit(self.client, tasks.row_number, job, place)))

        return replace(outline.fetched.part, relation=relation, row_number=row_number)


def _needs_each_row(config: Config) -> bool:
    """To pair it with a row of another file, or to relate it to others with its id."""
    models = config.models.values()
    joins = config.truth is not None or (config.match != "none" and len({model.data for model in models}) > 1)
    tunes = any(isinstance(model.threshold, ThresholdRule) and model.threshold.tune_on for model in models)
    named = [model.columns for model in models]
    divides = config.column_for("cohort") or config.column_for("repeat")
    return (
        joins
        or tunes
        or bool(divides)
        or any(own.cluster or own.fold or own.time or own.model for own in named)
    )


def submit(client: Any, task: Callable[..., object], *arguments: object) -> Any:
    with _as_machine_faults():
        # Not pure, or Dask could answer from a run that read an older file.
        return client.submit(task, *arguments, pure=False)


def result(client: Any, future: Any) -> Any:
    last_seen = time.monotonic()
    with _as_machine_faults():
        while not future.done():
            with suppress(TimeoutError):
                return future.result(POLL_SECONDS)
            if client.nthreads():
                last_seen = time.monotonic()
            elif time.monotonic() - last_seen > SECONDS_WITHOUT_WORKERS:
                raise TimeoutError(f"the scheduler has had no workers for {SECONDS_WITHOUT_WORKERS} seconds")
        return future.result()


@contextmanager
def _as_machine_faults() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        fix = f"check the cluster's logs; its scheduler and workers need {tasks.VERSIONS}"
        raise MachineError(f"the Dask cluster failed: {str(error) or type(error).__name__}", fix) from error


def _id_name(part: Part) -> str | int | None:
    if part.unique_id is None:
        return None
    return (part.header[part.unique_id] if part.header else "") or part.unique_id
