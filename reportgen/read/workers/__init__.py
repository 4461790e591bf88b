"""Reading on a Dask cluster.

Workers read the files and count their equal rows. What the columns and labels mean is then settled here, from
all the parts at once and by the usual code, so no part can be understood differently from another.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from reportgen.config import Config, ThresholdRule
from reportgen.errors import MachineError, ReportgenError
from reportgen.read.columns.binding import Sample
from reportgen.read.notes import Notes
from reportgen.read.sources.load import FetchAll
from reportgen.read.tables.database import Database


@contextmanager
def workers_for(config: Config, db: Database, notes: Notes, keep_ids: bool) -> Iterator[FetchAll | None]:
    if config.dask is None:
        yield None
        return
    if keep_ids or config.report == "nightly":
        what = "the `cases` format" if keep_ids else "a nightly report"
        raise ReportgenError(
            f"{what} cannot be split over Dask's workers", config.at("dask"), "remove `dask`"
        )
    try:
        from reportgen.read.workers.client import Workers, connected
    except ImportError as error:
        raise MachineError(
            "`dask` needs Dask, which is not installed", "run `pip install distributed`"
        ) from error
    with connected(config.dask.scheduler) as client:
        yield Workers(client, config, db, notes, tally=not _needs_each_row(config)).fetch_all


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


def refuse_ids_in_use(sample: Sample, config: Config) -> None:
    """The workers keep only examples of an id, so it can have no other role."""
    for binding in sample.bindings:
        table, column = binding.table, binding.table.unique_id
        if column is not None and column in (binding.truth, *binding.outputs):
            what = f"Dask's workers took {table.title(column)} for the case id, but it holds labels or scores"
            raise ReportgenError(what, config.at("dask"), "name the column under `columns`")
