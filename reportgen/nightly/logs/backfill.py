"""The outputs of nights that an older history counted, from whichever of their logs remain."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import date

from reportgen.cases import NeedsAllLogs
from reportgen.config import Config
from reportgen.errors import ReportgenError
from reportgen.nightly.logs.reader import Reader
from reportgen.nightly.tallying import setup_of, tallies
from reportgen.results.tallies import Tally
from reportgen.stats.weekdays import NIGHTS

NIGHTS_AT_ONCE = 28


def with_outputs(nights: Mapping[date, Tally], reader: Reader, config: Config) -> dict[date, Tally]:
    """Add a night's outputs only if its logs still give every stored count. Nothing else changes."""
    filled, output = dict(nights), setup_of(config).output
    compared = sorted(nights)[-NIGHTS:]
    lacking = [
        day
        for day, tally in sorted(nights.items())
        if tally.outputs is None or (day in compared and _lacks_group_scores(tally))
        if tally.setup.output == output and reader.files_with({day})
    ]
    while lacking:
        batch = set(lacking[:NIGHTS_AT_ONCE])
        # These logs were counted once, so a fault that they show now must not stop tonight's report.
        with suppress(ReportgenError, NeedsAllLogs):
            reader.read_nights(batch)
            batch |= {day for day in lacking if reader.files_with({day}) <= reader.names}
            setups = {day: nights[day].setup for day in sorted(batch & reader.nights_read())}
            for new in tallies(reader.dataset, setups, config) if reader.dataset else ():
                filled[new.date] = _filled(nights[new.date], new)
        lacking = [day for day in lacking if day not in batch]
    return filled


def _lacks_group_scores(tally: Tally) -> bool:
    own = tally.outputs
    return bool(own and own.groups and own.scores and not own.group_scores)


def _filled(old: Tally, new: Tally) -> Tally:
    if not new.outputs or (new.rows, new.cells, new.classes) != (old.rows, old.cells, old.classes):
        return old
    if old.outputs not in (None, new.outputs.model_copy(update={"group_scores": {}})):
        return old
    parts = {part.setup.version: part for part in new.versions}
    versions = [_filled(part, parts.get(part.setup.version, part)) for part in old.versions]
    return old.model_copy(update={"outputs": new.outputs, "versions": versions})
