"""The columns on which `metadata` is joined to the files of cases."""

from collections.abc import Sequence

from reportgen.config import Config
from reportgen.errors import ReportgenError
from reportgen.read.column_names import Fit, folded, id_fit
from reportgen.read.columns.ids import id_text, is_unique, repeats_of
from reportgen.read.notes import shown, some
from reportgen.read.tables.numbers import numbers_in
from reportgen.read.tables.table import Column, Table


def namesake(table: Table, other: Column) -> int | None:
    name = other[0].names[other[1]]
    return table.find(name) if folded(name) and not name.isdecimal() else None


def join_keys(metadata: Table, tables: Sequence[Table], config: Config) -> tuple[int, dict[Table, int]]:
    """Give the metadata's key, and the matching column of each table that has one."""
    named = [model.columns for model in config.models.values()]
    ids, clusters = ([name for own in named if (name := getattr(own, role))] for role in ("id", "cluster"))
    stated = [
        c for name in (*ids, *clusters) if not name.isdecimal() and (c := metadata.find(name)) is not None
    ]
    likely = sorted(_id_columns(metadata), key=lambda column: not is_unique(metadata, [column]))
    shared = [c for c in (*stated, *likely) if any(namesake(t, (metadata, c)) is not None for t in tables)]
    for key in (
        shared[:1] or [c for c in (*likely, *stated) if id_fit(metadata.names[c]) is not Fit.LOOSE][:1]
    ):
        keys = {t: c for t in tables if (c := namesake(t, (metadata, key))) is not None}
        # A plain "id" may be the patient's in one file and the image's in the other.
        if not keys or (folded(metadata.names[key]) == "id" and clusters):
            keys = _by_their_values((metadata, key), tables, [*ids, *clusters])
        if keys:
            return key, keys
    what = f"{metadata.name} has no id column in common with {tables[0].name}"
    fix = "give the case id, or the cluster, the same name in both files; "
    fix += "if the name does not show that it is an id, add `columns: {id: NAME}`"
    fix += f"\n{metadata.listing()}; {tables[0].listing()}"
    raise ReportgenError(what, config.at("metadata"), fix)


def _id_columns(table: Table) -> list[int]:
    fits = {column: id_fit(table.names[column]) for column in table.columns}
    return sorted((column for column in fits if fits[column]), key=lambda column: -fits[column])


def _by_their_values(key: Column, tables: Sequence[Table], names: Sequence[str]) -> dict[Table, int]:
    """Take the id or the cluster, whichever finds a row for more of the cases."""
    theirs = f"SELECT {id_text(*key)} FROM {key[0].relation}"
    shares = {
        (table, column): table.count(f"{id_text(table, column)} IN ({theirs})") / table.rows
        for table in tables
        for column in (*_id_columns(table)[:1], *map(table.find, names))
        if column is not None and not _are_unlike(key, (table, column))
    }
    if not shares:
        return {}
    best = max(shares, key=shares.__getitem__)
    return {t: c for t in tables if (c := best[1] if t is best[0] else namesake(t, best)) is not None}


def _are_unlike(*keys: Column) -> bool:
    """Numbers from two series, such as image_id and patient_id, would pair up by accident."""
    names = {folded(table.names[column]).removesuffix("id") for table, column in keys} - {""}
    return len(names) > 1 and all(numbers_in(*key).is_numeric for key in keys)


def refuse_repeated_keys(metadata: Table, key: int) -> None:
    if is_unique(metadata, [key]):
        return
    found = metadata.db.rows(f"{repeats_of(metadata, [key])} ORDER BY k0")
    (case, first, last), *others = found
    what = f"the id {shown(case)} is here and on {metadata.row_name(first)}, with different values"
    what += f"; {some(each for each, _, _ in others)} repeat too" if others else ""
    fix = (
        "keep one row for each id; to choose among them, write `metadata: {file: …, where: {COLUMN: VALUE}}`"
    )
    raise ReportgenError(what, metadata.at(last, key), fix)
