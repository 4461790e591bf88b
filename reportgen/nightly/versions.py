"""One series of nights for each version that scored the reported night."""

from collections.abc import Iterable
from datetime import date

from reportgen.results.tallies import Tally


def series_by_version(history: Iterable[Tally], night: date) -> dict[str | None, list[Tally]]:
    """Give the series, with the busiest version's first.

    A series has the version's own rows wherever it ran. On other nights it has those of the busiest version,
    which makes that one its predecessor. No tally mixes two versions.
    """
    nights = [
        sorted(tally.versions or [tally], key=lambda part: -part.rows)
        for tally in sorted(history, key=lambda tally: tally.date)
    ]
    tonight = [part.setup.version for parts in nights for part in parts if part.date == night]
    if not tonight:
        return {None: [parts[0] for parts in nights]}
    return {
        version: [next((p for p in parts if p.setup.version == version), parts[0]) for parts in nights]
        for version in tonight
    }
