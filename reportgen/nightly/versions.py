"""One series of nights for each version that scored the reported night."""

from collections.abc import Iterable
from datetime import date

from reportgen.read.tables.spelling import cleaned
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
    nights = _with_typed_versions(nights)
    tonight = [part.setup.version for parts in nights for part in parts if part.date == night]
    if not tonight:
        return {None: [parts[0] for parts in nights]}
    return {
        version: [next((p for p in parts if p.setup.version == version), parts[0]) for parts in nights]
        for version in tonight
    }


def _with_typed_versions(nights: list[list[Tally]]) -> list[list[Tally]]:
    """Give an older history's versions their typed names, so that 2 to 2.0 is no release."""
    parts = (part for own in reversed(nights) for part in own if part.version_as_typed)
    typed = {cleaned(name): name for part in parts if (name := part.setup.version)}

    def as_typed(part: Tally) -> Tally:
        name = None if part.version_as_typed else typed.get(part.setup.version or "")
        return (
            part.model_copy(update={"setup": part.setup.model_copy(update={"version": name})})
            if name
            else part
        )

    return [list(map(as_typed, own)) for own in nights]
