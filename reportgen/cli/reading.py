"""How the files were read, for the terminal."""

from collections.abc import Iterator, Sequence

from reportgen.config import Config
from reportgen.results.document import Results
from reportgen.results.provenance import Provenance

MOST_LISTED = 12


def reading_lines(provenance: Provenance) -> Iterator[str]:
    for use in provenance.columns:
        yield f"Columns of {use.file}:"
        roles = (f"{listed(list(map(repr, names)))} ({role})" for role, names in use.used.items())
        yield f"  used: {'; '.join(roles)}"
        yield f"  not used: {listed(list(map(repr, use.unused))) or 'none'}"
    for rows in provenance.selections:
        yield f"`where` keeps {rows.kept:,} of the {rows.kept + rows.left:,} rows of {rows.file}"
    if provenance.guesses:
        yield "Detected:"
    for guess in provenance.guesses:
        where = f" in {guess.file}" if guess.file and len(provenance.files) > 1 else ""
        yield f"  {guess.setting} is {guess.value}{where}, because {guess.reason}"


def hint_lines(results: Results, config: Config) -> list[str]:
    from reportgen.read.checks.looks_ordinal import ordinal_hint  # `render` need not import the readers

    hint = ordinal_hint([model.matrix for model in results.models if model.matrix], config)
    return [f"hint: {hint}"] if hint else []


def listed(items: Sequence[str]) -> str:
    more = [f"and {len(items) - MOST_LISTED:,} more"] if len(items) > MOST_LISTED else []
    return ", ".join([*items[:MOST_LISTED], *more])
