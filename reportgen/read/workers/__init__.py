"""Reading on a Dask cluster.

Workers read the files and count their equal rows. One of them then settles what the columns and labels mean,
from all the parts at once and by the usual code, so no part can be understood differently from another. Only
the result comes back: the columns in use, merged and binned, and the review's sample.
"""

from collections.abc import Callable

from reportgen.cases import Dataset
from reportgen.config import Config
from reportgen.errors import MachineError, ReportgenError
from reportgen.read.columns.binding import Sample
from reportgen.read.notes import Notes
from reportgen.read.sources.load import FetchAll
from reportgen.read.tables.database import Database

Fetcher = Callable[[Database, Notes], FetchAll]
Read = Callable[[Config, Fetcher], Dataset]


def read_on_cluster(config: Config, read: Read, keep_ids: bool) -> Dataset:
    if keep_ids or config.report == "nightly":
        what = "the `cases` format" if keep_ids else "a nightly report"
        raise ReportgenError(
            f"{what} cannot be split over Dask's workers", config.at("dask"), "remove `dask`"
        )
    try:
        from reportgen.read.workers.lead import read_there
    except ImportError as error:
        raise MachineError(
            "`dask` needs Dask, which is not installed", "run `pip install distributed`"
        ) from error
    return read_there(config, read)


def refuse_ids_in_use(sample: Sample, config: Config) -> None:
    """The workers keep only examples of an id, so it can have no other role."""
    for binding in sample.bindings:
        table, column = binding.table, binding.table.unique_id
        if column is not None and column in (binding.truth, *binding.outputs):
            what = f"Dask's workers took {table.title(column)} for the case id, but it holds labels or scores"
            raise ReportgenError(what, config.at("dask"), "name the column under `columns`")
