"""The task that leads a read. It hands out the files, and reduces their counts as a local run would."""

import io
import pickle
from contextlib import suppress
from contextvars import copy_context
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from uuid import uuid4

from reportgen import progress
from reportgen.cases import Dataset
from reportgen.config import Config
from reportgen.config.values import InputPath
from reportgen.errors import Location, MachineError, ReportgenError
from reportgen.read.sources.files import S3, files_of
from reportgen.read.sources.load import table_test
from reportgen.read.workers import Read, tasks
from reportgen.read.workers.client import Workers, connected, dask, result, submit


class _WithAbsolutePaths(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, InputPath):
            return replace(value, folder=value.folder.absolute()).__reduce_ex__(pickle.DEFAULT_PROTOCOL)
        return NotImplemented


def _from_anywhere(config: Config) -> Config:
    """A worker has its own working folder, and paths stand at any depth of the config."""
    _WithAbsolutePaths(copy := io.BytesIO()).dump(config.for_another_process())
    anchored: Config = pickle.loads(copy.getvalue())
    return anchored


def read_there(config: Config, read: Read) -> Dataset:
    config, topic = _from_anywhere(config), f"reportgen-{uuid4()}"
    assert config.dask
    with connected(config.dask.scheduler) as client:
        context = copy_context()  # Dask calls back on a thread of its own
        client.subscribe_topic(topic, lambda event: context.run(progress.doing, event[1]))
        found = result(
            client, submit(client, _lead, config, read, _local_files(config), tasks.VERSIONS, topic)
        )
    if isinstance(found, Dataset):
        return found
    raise found


def _lead(
    config: Config, read: Read, files: set[Path], versions: str, topic: str
) -> Dataset | ReportgenError | MachineError:
    tasks.check_versions(versions)
    own = _local_files(config)
    if unseen := files - own:
        return tasks.cannot_see(str(min(unseen)))
    if extra := own - files:
        fix = "give the command and the workers the same files at the same path, or put them in S3"
        return ReportgenError("only the Dask workers can see this file", Location(str(min(extra))), fix)
    # While it waits for the other tasks, this one takes up none of the worker's threads.
    with dask.worker_client() as client, progress.heard_by(partial(dask.get_worker().log_event, topic)):
        try:
            return read(config, lambda db, notes: Workers(client, config, db, notes).fetch_all)
        except (ReportgenError, MachineError) as error:
            return error


def _local_files(config: Config) -> set[Path]:
    found: set[Path] = set()
    for written in config.data_files:
        if not written.written.startswith(S3):
            with suppress(ReportgenError):  # reading says what is wrong, and where
                listing = files_of(written, table_test(config), config.at())
                found |= {file.kept_at.absolute() for file in listing.files}
    return found
