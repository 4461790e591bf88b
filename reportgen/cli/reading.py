"""How the files were read, for the terminal."""

from collections.abc import Iterator, Sequence

from reportgen.config import Config
from reportgen.config.fixes import as_yaml
from reportgen.config.requirement import listed_requirements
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
    return [f"hint: {own}" for own in (hint, _sparing_the_baseline(results, config)) if own]


def _sparing_the_baseline(results: Results, config: Config) -> str | None:
    """Offer `require` for the other models, where only the baseline fails a requirement meant for all."""
    baseline = results.detail.settings.baseline
    others = [model.name for model in results.models if model.name != baseline]
    failing = {own.model for own in results.binding if own.outcome == "not_met"}
    is_meant = any(own.model == baseline for own in config.require)
    if results.detail.nightly or not others or failing != {baseline} or is_meant:
        return None
    written = next(own for key, own in config.written.items() if key == "require")
    entries = [
        entry | {"model": name}
        for entry, own in zip(listed_requirements(written), config.require, strict=True)
        for name in others
        if own.is_for(name)
    ]
    return (
        f"the run exits with 1 because `require` also applies to the baseline, {baseline}; "
        f"to exempt the baseline, write\n  require: {as_yaml(entries)}"
    )


def listed(items: Sequence[str]) -> str:
    more = [f"and {len(items) - MOST_LISTED:,} more"] if len(items) > MOST_LISTED else []
    return ", ".join([*items[:MOST_LISTED], *more])
