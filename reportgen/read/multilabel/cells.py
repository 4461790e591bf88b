"""One table's labels or scores as a matrix, with its rows in the table's order."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

import numpy as np

from reportgen.config.fixes import as_yaml
from reportgen.errors import ReportgenError
from reportgen.read.columns.binding import Binding
from reportgen.read.columns.tags import tags_in
from reportgen.read.limits import MAX_CLASSES, MAX_LABEL_LENGTH
from reportgen.read.notes import RIGHT_COLUMN, shown
from reportgen.read.tables.database import literal
from reportgen.read.tables.numbers import checked_numbers, numbers_in, numbers_in_each
from reportgen.read.tables.spelling import CONVENTIONAL, PLACEHOLDERS, cleaned, is_missing, key_of
from reportgen.read.tables.table import Table
from reportgen.stats.arrays import Numbers

FLAGS = {key: bool(side) for pair in CONVENTIONAL[:5] for side, key in enumerate(pair) if key != "-1"}
COLUMNS_AT_ONCE = 25


@dataclass(frozen=True)
class Block:
    """A row for each of the table's, and a column for each label as the table writes it."""

    table: Table
    labels: list[str]
    sources: list[int]  # the table's column for each label
    values: Numbers  # booleans, or scores
    is_closed: bool  # it has a place for each label, so it can say nothing of any other
    uses: Counter[str] = field(default_factory=Counter)  # of each spelling, in lists


def _fetched(table: Table, expressions: list[str], kind: type) -> Numbers:
    values: Numbers = np.empty((table.rows, len(expressions)), dtype=kind, order="F")
    order = np.argsort(table.db.arrays(f"SELECT place FROM {table.relation}")["place"], kind="stable")
    for start in range(0, len(expressions), COLUMNS_AT_ONCE):
        cells = (f"{sql} AS x{index}" for index, sql in enumerate(expressions[start:][:COLUMNS_AT_ONCE]))
        arrays = table.db.arrays(f"SELECT {', '.join(cells)} FROM {table.relation}")
        for index, array in enumerate(arrays.values(), start):
            values[:, index] = array[order]
    return values


def _refuse_gap(table: Table, column: int, is_gap: str, what: str, fix: str) -> None:
    if found := table.first(column, is_gap):
        cell, at = found
        raise ReportgenError(f"{shown(cell) if cell.strip() else 'an empty cell'} is not {what}", at, fix)


def flag_block(table: Table, columns: Mapping[str, int]) -> Block:
    sources, expressions = list(columns.values()), []
    table.with_few_values(sources, len(FLAGS))  # one scan for them all
    for column in sources:
        flags = {cell: FLAGS.get(key_of(cleaned(cell))) for cell in table.values(column)}
        text = table.text(column)
        no, yes = ([literal(cell) for cell in flags if flags[cell] is side] for side in (False, True))
        if None in flags.values() or sum(table.values(column).values()) < table.rows:
            is_known = f"coalesce({text} IN ({', '.join([*no, *yes]) or 'NULL'}), false)"
            fix = "write 1 where a case has the label and 0 where it has not"
            fix += (
                f"\nif this column is no label, add `columns: {{ignore: {as_yaml(table.reference(column))}}}`"
            )
            _refuse_gap(table, column, f"NOT {is_known}", "a yes or a no", fix)
        expressions.append(f"{text} IN ({', '.join(yes)})" if yes else "false")
    return Block(table, list(columns), sources, _fetched(table, expressions, np.bool_), is_closed=True)


def score_block(binding: Binding, column: int | None) -> Block:
    """Read a column of score vectors, or else the model's column for each label."""
    table = binding.table
    sources = list(binding.scores.values()) if column is None else [column]
    numbers_in_each(table, sources)
    numbers = [checked_numbers(table, each, "score", binding.notes) for each in sources]
    for each, own in zip(sources, numbers, strict=True):
        if bool(own.width) == (column is None):
            what = "a list of scores, one for each label" if column is not None else "one label's score"
            fix = 'for a column for each label, write * for the label, as in `columns: {score: "prob_*"}`'
            raise ReportgenError(f"{table.title(each)} does not hold {what}", table.at(), fix)
        if own.readable < table.rows:
            _refuse_gap(table, each, f"{own.sql} IS NULL", "a score", "fill it in, or leave the row out")
    if column is None:
        values = _fetched(table, [own.sql for own in numbers], np.float64)
        return Block(table, list(binding.scores), sources, values, is_closed=True)
    ordered = f"SELECT {numbers[0].sql} AS v FROM {table.relation} ORDER BY place"
    flat = table.db.arrays(f"SELECT unnest(v) AS x FROM {table.db.store(ordered)}")["x"]
    return _by_position(binding, column, np.asarray(flat).reshape(table.rows, -1))


def _by_position(binding: Binding, column: int, values: Numbers) -> Block:
    """The places in a vector are numbered from 0, unless `classes` lists a name for each."""
    listed, width = list(binding.config.classes), values.shape[1]
    are_numbers = set(listed) <= set(map(str, range(width)))
    if not are_numbers and len(listed) != width:
        what = f"each cell has {width:,} entries, and `classes` lists {len(listed):,} labels"
        raise ReportgenError(what, binding.table.at(None, column), "list every label, in the entries' order")
    labels = list(map(str, range(width))) if are_numbers else listed
    return Block(binding.table, labels, [column] * width, values, is_closed=True)


def list_block(binding: Binding, column: int, known: Collection[str]) -> Block:
    """Read a column of lists. `known` are the labels that the config or other columns name."""
    table = binding.table
    _refuse_empty_lines(table)
    query = f"SELECT coalesce({table.text(column)}, '') AS cell FROM {table.relation} ORDER BY place"
    places: dict[str, int] = {}
    rows = np.array([places.setdefault(cell, len(places)) for cell in table.db.arrays(query)["cell"]])
    tags, separator = tags_in(places, known)
    if separator:
        value = f"a list of labels, split at {shown(separator)}"
        binding.guess(table.reference(column), value, "its cells are written that way")
    names = {tag: cleaned(tag) for tag in dict.fromkeys(tag for own in tags.values() for tag in own)}
    if _are_flags(tags.values(), names):
        flags = {tag: FLAGS[key_of(name)] for tag, name in names.items()}
        return _by_position(
            binding, column, np.array([[flags[t] for t in own] for own in tags.values()])[rows]
        )
    _check_names(binding, column, tags, {tag: name for tag, name in names.items() if name not in known})
    for tag in [tag for tag, name in names.items() if name.casefold() in PLACEHOLDERS and name not in known]:
        binding.guess("classes", f"{shown(names.pop(tag))} read as no label", "it is not listed there")
    codes = {name: code for code, name in enumerate(dict.fromkeys(names.values()))}
    distinct = np.zeros((len(tags), len(codes)), dtype=np.bool_)
    pairs = [(row, codes[names[tag]]) for row, own in enumerate(tags.values()) for tag in own if tag in names]
    distinct[tuple(np.array(pairs, dtype=np.int64).reshape(-1, 2).T)] = True
    values = distinct[rows]
    uses = Counter(dict(zip(codes, values.sum(0).tolist(), strict=True)))
    return Block(table, list(codes), [column] * len(codes), values, is_closed=False, uses=uses)


def _refuse_empty_lines(table: Table) -> None:
    """They are skipped, which in a file of one column would pair each later row with the wrong case."""
    if len(table.columns) == len(table.parts) == 1:
        first, last = (table.row_of(place)[1] for place in table.select("min(place), max(place)"))
        if last - min(first, 1 + bool(table.names[0])) >= table.rows:
            fix = 'write "" or [] for a case with no label, or add a column of ids'
            raise ReportgenError("an empty line could be a case with no label", table.at(), fix)


def holds_scores(table: Table, column: int) -> bool:
    """Say whether a column that is called the predictions holds vectors of scores."""
    first = table.first(column, f"c{column} NOTNULL")
    if not first or "." not in first[0]:
        return False
    numbers = numbers_in(table, column)
    has_fraction = f"len(list_filter({numbers.sql}, lambda x: x <> floor(x))) > 0"
    return numbers.width > 0 and numbers.is_probability and bool(table.count(has_fraction))


def _are_flags(lists: Collection[list[str]], names: Mapping[str, str]) -> bool:
    """Tell vectors such as [0, 1, 1] from lists of the labels 0 and 1, in which neither comes twice."""
    if not names or not {key_of(name) for name in names.values()} <= {"0", "1"}:
        return False
    return len(set(map(len, lists))) == 1 and (len(lists) > 1 and len(next(iter(lists))) > 1)


def _check_names(
    binding: Binding, column: int, tags: Mapping[str, list[str]], new: Mapping[str, str]
) -> None:
    table = binding.table

    def refuse(cell: str, what: str, fix: str) -> None:
        raise ReportgenError(what, table.place_of(column, cell), fix)

    if len(new) > MAX_CLASSES:
        what = f"there are {len(new):,} labels, and the limit is {MAX_CLASSES:,}"
        raise ReportgenError(what, table.at(None, column), RIGHT_COLUMN)
    odd = {
        tag
        for tag, name in new.items()
        if is_missing(name) or len(name) > MAX_LABEL_LENGTH or name[0] in "[{:" or name == "..."
    }
    are_flags = {key_of(name) for name in new.values()} == {"0", "1"}
    for cell, own in tags.items() if odd or are_flags else ():
        if are_flags and len(own) > 2:
            refuse(cell, "these vectors of 0 and 1 differ in length", "give each an entry for every label")
        for tag in odd.intersection(own):
            if is_missing(new[tag]):
                fix = "if the case has no label, empty the cell; if its labels are unknown, leave the row out"
                fix += f"\nif {shown(tag)} is a label, list it, as in `classes: {as_yaml([tag])}`"
                refuse(cell, f"{shown(tag)} could mean no label, or that the labels are unknown", fix)
            refuse(
                cell, f"{shown(cell)} is not a list of labels", 'write it as spam|abuse or ["spam", "abuse"]'
            )
