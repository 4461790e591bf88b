"""The outputs of nights that a version 1 history counted, from whichever of their logs remain."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import date

from reportgen.cases import NeedsAllLogs
from reportgen.config import Config
from reportgen.errors import ReportgenError
from reportgen.nightly.logs.reader import Reader
from reportgen.nightly.tallying import setup_of, tallies
from reportgen.results.tallies import Tally

NIGHTS_AT_ONCE = 28


def with_outputs(nights: Mapping[date, Tally], reader: Reader, config: Config) -> dict[date, Tally]:
    """Add a night's outputs only if its logs still give every stored count. Nothing else changes."""
    filled, output = dict(nights), setup_of(config).output
    lacking = [
        day
        for day, tally in sorted(nights.items())
        if tally.outputs is None and tally.setup.output == output and reader.files_with({day})
    ]
    while lacking:
        batch = set(lacking[:NIGHTS_AT_ONCE])
        # These logs were counted once, so a fault that they show now must not stop tonight's report.
        with suppress(ReportgenError, NeedsAllLogs):
            reader.read_nights(batch)
            batch |= {day for day in lacking if reader.files_with({day}) <= reader.names}
            setups = {day: nights[day].setup for day in sorted(batch & reader.nights_read())}
            for new in tallies(reader.dataset, setups, config) if reader.dataset else ():
                old = nights[new.date]
                if (new.rows, new.cells, new.classes) == (old.rows, old.cells, old.classes):
                    filled[new.date] = old.model_copy(update={"outputs": new.outputs})
        lacking = [day for day in lacking if day not in batch]
    return filled
