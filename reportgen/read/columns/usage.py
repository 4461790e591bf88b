"""The role that each column of each file was given, if any."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from reportgen.read.columns.binding import Sample
from reportgen.read.tables.table import Table
from reportgen.results.provenance import ColumnUse


def roles_in(table: Table, sample: Sample) -> dict[int, str]:
    roles: dict[int, str] = {}
    for role, column in _roles(table, sample):
        if column is not None:
            roles.setdefault(table.sources.get(column, column), role)
    return roles


def _roles(table: Table, sample: Sample) -> Iterator[tuple[str, int | None]]:
    for binding in sample.bindings_of(table):
        config = binding.config
        yield from (("truth", binding.truth), ("predicted", binding.predicted))
        yield from (("truth", column) for column in binding.truth_by_label.values())
        yield from (("predicted", column) for column in binding.predicted_by_label.values())
        yield from ((role, column) for column, role in binding.restated.items())
        yield from (("score", column) for column in binding.score_columns if not binding.is_score_unused)
        yield "model", table.find(binding.named.model or "") if binding.model else None
        own = config.truth if binding.model is None else config.models[binding.model].tune_on
        names = [*(own.where if own and (sample.is_tuning or not binding.model) else ())]
        yield from (
            ("where", table.find(name)) for name in [*names, *(() if sample.is_tuning else config.where)]
        )
    yield from ((role, sample.extra_in(role, table)) for role in sample.extras)
    yield "id", sample.ids.get(table)
    yield from (("price", column) for own, column in sample.prices.values() if own is table)
    yield from (("slice", table.find(name)) for name, (own, _) in sample.slices.items() if own is table)


def column_uses(samples: Sequence[Sample]) -> list[ColumnUse]:
    """One for each file, however many models or samples it serves."""
    roles: dict[str, dict[int, str]] = defaultdict(dict)
    tables: dict[str, Table] = {}
    for sample in samples:
        for table in sample.tables:
            tables[table.file] = table
            described = map(table.find, sample.bindings[0].config.study.characteristics)
            own = {c: "characteristic" for c in described if c is not None} | roles_in(table, sample)
            roles[table.file] = {c: own[c] for c in own if c in table.columns} | roles[table.file]
            if joined := table.joined:
                tables.setdefault(joined.source.file, joined.source)
                theirs = {joined.columns[c]: own[c] for c in own if c in joined.columns}
                roles[joined.source.file] |= theirs | {joined.key: "id"}
    uses = []
    for file, table in tables.items():
        used: dict[str, list[str]] = defaultdict(list)
        names = [table.names[column] or f"column {column + 1}" for column in table.columns]
        for column, role in sorted(roles[file].items()):
            used[role].append(names[column])
        unused = [name for column, name in enumerate(names) if column not in roles[file]]
        uses.append(ColumnUse(file=file, used=used, unused=unused))
    return uses
