"""The parts of a folder or glob, one below another in one relation."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import groupby

from reportgen.errors import Location, ReportgenError
from reportgen.read.column_names import folded
from reportgen.read.notes import some
from reportgen.read.tables.database import Database, literal
from reportgen.read.tables.table import PART_SHIFT, Part, Share

NO_VALUE = "__HIVE_DEFAULT_PARTITION__"


def with_columns(part: Part, constants: Mapping[str, str | None]) -> Part:
    added = {key: value for key, value in constants.items() if key not in (part.header or ())}
    if not added or part.header is None:
        return part
    cells = ", ".join(f"{_constant(value)} AS c{c}" for c, value in enumerate(added.values(), part.width))
    return replace(
        part,
        header=(*part.header, *added),
        width=part.width + len(added),
        relation=f"(SELECT *, {cells} FROM {part.relation})",
        share=part.share and replace(part.share, constants=(*part.share.constants, *added.values())),
    )


def stack(parts: Sequence[Part], db: Database) -> tuple[str, frozenset[int]]:
    """Give the relation, and its columns that are held as doubles."""
    if len(parts) == 1:
        return db.view(f"FROM {parts[0].relation}"), parts[0].doubles
    orders = [_order_in(part, parts[0]) for part in parts]
    pairs = list(zip(parts, orders, strict=True))
    doubles = frozenset(c for c in orders[0] if all(order[c] in part.doubles for part, order in pairs))

    def origin(index: int) -> object:
        share = parts[index].share
        return (share.relation, parts[index].header) if share else index

    relation = ""
    for _, group in groupby(range(len(parts)), origin):
        first, *others = group
        part, rows, offset = parts[first], parts[first].relation, str(first << PART_SHIFT)
        if others:
            shares = {index: share for index in (first, *others) if (share := parts[index].share)}
            rows, offset = _together(shares, part.width), "part_start"
        cells = (
            f"c{own}::{'DOUBLE' if c in doubles else 'VARCHAR'} AS c{c}"
            for c, own in enumerate(orders[first])
        )
        place = f"place::BIGINT + {offset} AS place"
        if part.is_tally:
            place += f", last_place::BIGINT + {offset} AS last_place, copies"
        query = f"SELECT {place}, {', '.join(cells)} FROM {rows}"
        if relation:
            db.rows(f"INSERT INTO {relation} {query}")
        else:
            relation = db.store(query)
    return relation, doubles


def _together(shares: Mapping[int, Share], width: int) -> str:
    """Give SQL for the rows of parts that were read together, from each one's index and share."""
    files = [share.file for share in shares.values()]

    def by_file(values: Iterable[str]) -> str:
        own = dict(zip(files, values, strict=True))
        listed = (own.get(file, "NULL") for file in range(files[0], files[-1] + 1))
        return f"([{', '.join(listed)}])[file - {files[0]} + 1]"

    columns = list(zip(*(share.constants for share in shares.values()), strict=True))
    cells = [f"{by_file(map(str, shares))}::BIGINT << {PART_SHIFT} AS part_start"]
    cells += [
        f"{by_file(map(_constant, own))} AS c{c}" for c, own in enumerate(columns, width - len(columns))
    ]
    are_kept = f"file BETWEEN {files[0]} AND {files[-1]} AND part_start NOTNULL"
    return f"(SELECT *, {', '.join(cells)} FROM {shares[min(shares)].relation} WHERE {are_kept})"


def _constant(value: str | None) -> str:
    return "NULL::VARCHAR" if value is None or value == NO_VALUE else literal(value)


def _order_in(part: Part, first: Part) -> list[int]:
    """Where each of the first part's columns is in another part."""
    if (part.header, part.width) == (first.header, first.width):
        return list(range(part.width))
    for same in (str, folded):
        own, wanted = ([same(name) for name in each.header or []] for each in (part, first))
        if own and sorted(own) == sorted(set(wanted)) and len(own) == len(wanted):
            return [own.index(name) for name in wanted]
    odd = sorted(set(part.header or []) ^ set(first.header or []))
    what = f"{part.name} and {first.name} have different columns" + (f": {some(odd)}" if odd else "")
    fix = "give every part the same header, or use a glob that leaves out the files that are not parts"
    raise ReportgenError(what, Location(part.name), fix)
