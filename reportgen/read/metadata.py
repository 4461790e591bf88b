"""Adding the columns of `metadata` to the files of cases. The join neither adds nor removes a row."""

from collections.abc import Iterator, Mapping, Sequence

from reportgen.config import Config
from reportgen.errors import ReportgenError
from reportgen.read.column_names import folded
from reportgen.read.columns.binding import model_setting
from reportgen.read.columns.ids import id_text
from reportgen.read.columns.metadata_keys import join_keys, namesake, refuse_repeated_keys
from reportgen.read.notes import Incomplete, Notes, counted, shown, some
from reportgen.read.rows.selection import narrowed
from reportgen.read.sources.load import Loader
from reportgen.read.tables.numbers import checked_numbers, numbers_in
from reportgen.read.tables.spelling import as_number, cleaned, group_key, is_missing
from reportgen.read.tables.table import Column, Joined, Table

ALIKE = "write the ids alike in each file, since 014 is not 14"


def join_metadata(
    metadata: Table,
    truth: Table | None,
    outputs: Sequence[Table],
    loader: Loader,
    config: Config,
    notes: Notes,
) -> None:
    """Widen the tables in place, so that every later step finds the columns there."""
    truths = [truth] if truth else []
    tuning = [
        loader.table(own.tune_on, "tuning", *model_setting(config, name, "threshold"), "tune_on")
        for name, own in config.models.items()
        if own.tune_on
    ]
    tested = [table for table in dict.fromkeys([*truths, *outputs]) if table.parts is not metadata.parts]
    if not tested:
        return
    key, keys = join_keys(metadata, tested, config)
    metadata = _without_copied_rows(metadata, key, notes)
    refuse_repeated_keys(metadata, key)
    # A truth file may list cases that no model scored.
    _account(metadata, key, {t: c for t, c in keys.items() if t in outputs} or keys, tested, config, notes)
    keys |= {t: c for t in tuning if t not in tested and (c := namesake(t, (metadata, key))) is not None}
    named = {metadata.find(name) for name in _named_columns(config) if not name.isdecimal()} - {key}
    paired = truths if config.match == "none" else tested
    new = [c for c in metadata.columns if all(namesake(table, (metadata, c)) is None for table in paired)]
    for table, column in keys.items():
        for each in sorted(c for c in named if c is not None):
            if (twin := namesake(table, (metadata, each))) not in (None, column):
                _refuse_disagreement((table, column), (metadata, key), twin or 0, each)
        _widen((table, column), (metadata, key), new, named, notes)


def _named_columns(config: Config) -> Iterator[str]:
    for model in config.models.values():
        yield from (name for _, name in model.columns if isinstance(name, str))
    for file in config.data_files:
        yield from file.where
    yield from (*config.where, *config.study.characteristics, *config.price_columns.values())
    yield from (*(slicing.column for slicing in config.sliced_columns), *(config.review.columns or ()))


def _without_copied_rows(metadata: Table, key: int, notes: Notes) -> Table:
    """A row that repeats another in every cell adds nothing, and contradicts nothing."""
    cells = ", ".join(id_text(metadata, key) if c == key else metadata.text(c) for c in metadata.columns)
    firsts = f"SELECT min(place) FROM {metadata.relation} GROUP BY {cells}"
    distinct = metadata.subset(f"place IN ({firsts})", metadata.name)
    if copies := metadata.rows - distinct.rows:
        value = f"{metadata.name} without {counted(copies, 'row')}"
        notes.guess("metadata", value, "each is a copy of another row")
    return distinct if copies else metadata


def _account(
    metadata: Table,
    key: int,
    keys: Mapping[Table, int],
    tested: Sequence[Table],
    config: Config,
    notes: Notes,
) -> None:
    """Say what the files were joined on, and what found no partner."""
    db, theirs = metadata.db, f"SELECT {id_text(metadata, key)} AS id FROM {metadata.relation}"
    wanted = {narrowed(table, config.where): column for table, column in keys.items()}
    everyone, selected = (
        " UNION ".join(f"SELECT DISTINCT {id_text(t, c)} AS id FROM {t.relation}" for t, c in each.items())
        for each in (keys, wanted)
    )
    lacking = db.store(f"FROM ({selected}) ANTI JOIN ({theirs}) USING (id)")
    spare = db.store(f"FROM ({theirs}) ANTI JOIN ({everyone}) USING (id)")
    unmatched, unused = (db.value(f"SELECT count(*) FROM {each}") for each in (lacking, spare))
    examples = [row[0] or "" for row in db.rows(f"FROM {lacking} ORDER BY id LIMIT 6")]
    loose = r"regexp_replace(lower({0}.id), '^0+|\.0+$', '', 'g')"
    alike = f"SELECT a.id, b.id FROM {lacking} a JOIN {spare} b ON {loose.format('a')} = {loose.format('b')}"
    at = metadata.at(None, key)
    for own, other in db.rows(f"{alike} ORDER BY ALL LIMIT 1"):
        raise ReportgenError(f"no row has the id {shown(own)}, though one has {shown(other)}", at, ALIKE)
    if unused == metadata.rows:
        raise ReportgenError(f"no row has the id of any case, such as {some(examples[:3])}", at, ALIKE)
    selects = any(
        all(t.find(name) is None for t in tested) and metadata.find(name) is not None for name in config.where
    )
    if unmatched and selects and config.missing == "refuse":
        what = f"`where` needs a row for every case, and there is none for {some(examples, unmatched)}"
        raise Incomplete(what, at, "add their rows; or add `missing: drop` to leave such cases out")
    names = dict.fromkeys([metadata.reference(key), *(t.reference(c) for t, c in keys.items())])
    value = f"{metadata.name} joined on {' = '.join(names)}"
    notes.guess("metadata", value, "the files have those ids in common")
    if unmatched:
        notes.guess("metadata", f"missing for {counted(unmatched, 'id')}", f"{metadata.name} has no such row")
    if unused:
        notes.guess("metadata", f"{metadata.name} without {counted(unused, 'row')}", "no case has such an id")


def _widen(own: Column, key: Column, new: Sequence[int], named: set[int | None], notes: Notes) -> None:
    table, metadata = own[0], key[0]
    added = [c for c in new if folded(metadata.names[c]) and namesake(table, (metadata, c)) is None]
    numbers = [_as_number(metadata, c, table, notes) if c in named else None for c in added]
    cells = [number or metadata.text(column) for column, number in zip(added, numbers, strict=True)]
    listed = "".join(f", {sql} AS c{c}" for c, sql in enumerate(cells, len(table.names)))
    rows = f"SELECT {id_text(*key)} AS joined_id, place AS joined_place{listed} FROM {metadata.relation}"
    joined = Joined(metadata, key[1], dict(enumerate(added, len(table.names))))
    table.join(joined, f"({rows}) ON joined_id = {id_text(*own)}", list(map(bool, numbers)))


def _as_number(metadata: Table, column: int, table: Table, notes: Notes) -> str | None:
    """Give SQL for numbers whose decimal mark only their own file's settings can tell."""
    numbers = numbers_in(metadata, column)
    is_clear = 0 < numbers.readable == numbers.filled and not (numbers.width or numbers.doubt)
    if is_clear and (numbers.comma or metadata.decimal != table.decimal):
        return checked_numbers(metadata, column, "value", notes).sql
    return None


def _refuse_disagreement(own: Column, key: Column, mine: int, theirs: int) -> None:
    """The case's own file gives the value of a column that both have, so the metadata must not differ."""
    table, metadata = own[0], key[0]
    one = f"SELECT {id_text(*own)} AS id, coalesce({table.text(mine)}, '') AS a FROM {table.relation}"
    other = f"SELECT {id_text(*key)} AS id, {metadata.text(theirs)} AS b, place FROM {metadata.relation}"
    pairs = f"SELECT min(place), a, b FROM ({one}) JOIN ({other}) USING (id) WHERE a <> b GROUP BY a, b"
    for place, a, b in table.db.rows(f"{pairs} ORDER BY ALL"):
        is_same = group_key(a) == group_key(b) or as_number(a.strip()) == as_number(b.strip()) is not None
        if not is_same and not is_missing(cleaned(b)):
            what = f"this says {shown(b)}, where {table.name} has {shown(a)} for the same case"
            fix = "correct one of them; or keep the column in only one of the files"
            raise ReportgenError(what, metadata.at(place, theirs), fix)
