"""One-hot labels: a 0 or 1 for each class, in one cell or in a column each."""

from collections.abc import Iterable, Iterator

from reportgen.config.multilabel import SAY_SO
from reportgen.errors import ReportgenError
from reportgen.read.column_names import Fit, id_fit, truth_fit
from reportgen.read.columns.binding import Binding, Sample
from reportgen.read.columns.families import families_in
from reportgen.read.columns.tags import listed_items
from reportgen.read.limits import MAX_CLASSES
from reportgen.read.notes import config_line, first_few, shown, some
from reportgen.read.tables.database import literal, lookup
from reportgen.read.tables.spelling import cleaned, is_missing, key_of, keys_in, labels_in
from reportgen.read.tables.table import Table

MOST_SPELLINGS = 8  # of 0 and 1 in one column
FEW_STRAYS = 0.1  # the share of other cells with which a column is still meant as 0 and 1


def detect_one_hot_truth(binding: Binding, sample: Sample) -> int | None:
    """Inputs are often one-hot too, so the names must be the truth's, or the classes that a model gives."""
    table = binding.table
    if any(truth_fit(table.names[column]) is Fit.CLEAR for column in binding.free):
        return None
    faulty = []
    for columns, is_named_so in _truth_groups(binding, sample):
        others = (truth_fit(table.names[c]) for c in binding.free if c not in columns.values())
        if len(columns) < 2 or max(others, default=Fit.NONE) >= _least_rival(table, columns):
            continue
        if _is_one_hot(table, list(columns.values())):
            return _as_one_column(binding, "truth", columns)
        faulty += [list(columns.values())] * is_named_so
    if faulty:
        _refuse_faulty_row(table, faulty[0])
    return None


def _is_one_hot(table: Table, columns: list[int]) -> bool:
    are_flags = len(flags_in(table, columns)) == len(columns) > 1
    return are_flags and not table.has(f"{marks_in(table, columns)} <> 1")


def _refuse_faulty_row(table: Table, columns: list[int]) -> None:
    """Rows with several marks are left to the check for a multilabel task."""
    names = some(table.names[column] for column in columns)
    for column in columns:
        if strays := _strays(table, column):
            what = f"{shown(strays[0])} is neither 0 nor 1, but {names} mark the true class"
            raise ReportgenError(what, table.place_of(column, strays[0]), "correct it, or delete the row")
    marks = marks_in(table, columns)
    if not table.has(f"{marks} > 1"):
        place = table.select("min(place)", f"{marks} = 0")[0]
        line = config_line("columns.truth", table.reference(columns[0]))
        fix = (
            f"mark one, or empty the cells if it is unknown\n{SAY_SO}\nto judge one class alone, add `{line}`"
        )
        raise ReportgenError(f"none of {names} marks this row's true class", table.at(place), fix)


def _least_rival(table: Table, columns: dict[str, int]) -> Fit:
    """Give the fit from which another column's name has as good a claim to the truth as these."""
    return max(Fit.LOOSE, *(truth_fit(table.names[column]) for column in columns.values()))


def _truth_groups(binding: Binding, sample: Sample) -> Iterator[tuple[dict[str, int], bool]]:
    """Yield columns by label, and whether their names show that they are the truth."""
    table = binding.table
    families = [own for own in families_in(table, binding.free) if own.role in ("truth", "label")]
    if not families and any(truth_fit(table.names[column]) for column in binding.free):
        return
    flags, classes = flags_in(table, binding.free, FEW_STRAYS), _classes_of_models(sample, table)
    for family in families:
        is_named_so = family.role == "truth" or set(map(key_of, family.columns)) <= classes
        if set(family.columns.values()) <= set(flags.values()) and (is_named_so or binding.model is None):
            yield family.columns, is_named_so
    yield {name: column for name, column in flags.items() if key_of(name) in classes}, True
    if binding.model is None and all(id_fit(table.names[c]) for c in binding.free if c not in flags.values()):
        yield flags, False


def _classes_of_models(sample: Sample, truth: Table) -> set[str]:
    """Give the keys of whatever could name a class among the models' outputs."""
    keys = set[str]()
    for model in sample.models.values():
        table = model.table
        outputs = (own for own in families_in(table, table.columns) if own.role in ("score", "predicted"))
        names = [*model.scores, *(label for own in outputs for label in own.columns)]
        keys |= set(map(key_of, [*names, *(() if table is truth else table.names)]))
        keys |= set() if model.predicted is None else keys_in(table, model.predicted)
    return keys


def detect_one_hot_answers(binding: Binding, true_keys: set[str] | None = None) -> int | None:
    """Find columns that are named as predictions; or, given the true labels, named after those."""
    table = binding.table
    if true_keys is None:
        groups = [own.columns for own in families_in(table, binding.free) if own.role == "predicted"]
        # Two models' labels, pred_a and pred_b, could by chance disagree on every row.
        classes = {
            label
            for own in families_in(table, table.columns)
            for label in own.columns
            if own.role != "predicted"
        }
        groups = [own for own in groups if len(own) > 2 or set(own) <= {*classes, *table.names, "0", "1"}]
    else:
        groups = [{table.names[c]: c for c in binding.free if key_of(table.names[c]) in true_keys}]
    for columns in groups:
        if _is_one_hot(table, list(columns.values())):
            return _as_one_column(binding, "predicted", columns)
    return None


def flags_in(table: Table, columns: list[int], strays: float = 0) -> dict[str, int]:
    """Give the columns of 0 and 1, by name. `strays` is the share of rows that may hold something else."""
    few = {*table.with_few_values(columns, MOST_SPELLINGS), *table.doubles}
    return {
        table.names[c]: c
        for c in columns
        if c in few
        and table.names[c]
        and len(table.values(c)) <= MOST_SPELLINGS
        and sum(table.values(c)[cell] for cell in _strays(table, c)) <= strays * table.rows
    }


def _strays(table: Table, column: int) -> list[str]:
    labels = labels_in(table, column).items()
    return [cell for cell, label in labels if not is_missing(label) and key_of(label) not in ("0", "1")]


def _flag(table: Table, column: int) -> str:
    labels = labels_in(table, column)
    return lookup(table.text(column), {c: int(key_of(x)) for c, x in labels.items() if not is_missing(x)})


def marks_in(table: Table, columns: Iterable[int]) -> str:
    """Give SQL for the number of 1s on a row, which is NULL if every cell is empty."""
    return f"list_sum([{', '.join(_flag(table, column) for column in columns)}])"


def _as_one_column(binding: Binding, key: str, columns: dict[str, int]) -> int:
    table = binding.table
    cases = " ".join(f"WHEN {_flag(table, c)} = 1 THEN {literal(label)}" for label, c in columns.items())
    names = first_few([table.reference(column) for column in columns.values()])
    binding.guess(f"columns.{key}", names, "each is a class, and a 1 marks one of them on each row")
    binding.restate(key, columns.values())
    return table.derive(min(columns.values()), [f"CASE {cases} END"])[0]


def without_one_hot_cells(binding: Binding, key: str, column: int) -> int:
    """Give a column of labels for one whose cells are like [0, 1, 0]. Any other is given back as it is."""
    table, classes = binding.table, binding.config.classes
    lists = {}
    for cell in (cell for cell in table.values(column) if not is_missing(cell.strip())):
        items = [key_of(cleaned(item)) for item in listed_items(cell.strip()) or ()]
        if cell in classes or not (1 < len(items) <= MAX_CLASSES and set(items) <= {"0", "1"}):
            return column
        lists[cell] = items
    widths = set(map(len, lists.values()))
    if len(widths) != 1:
        return column
    for cell, items in lists.items():
        if items.count("1") != 1:
            what = f"{shown(cell)} " + ("holds several labels" if "1" in items else "marks no class")
            fix = f"{SAY_SO}\notherwise mark one class, or empty the cell if it is unknown"
            raise ReportgenError(what, table.place_of(column, cell), fix)
    (width,) = widths
    by_name = len(classes) == width and not any(map(str.isdecimal, classes))
    labels = list(classes) if by_name else list(map(str, range(width)))
    cases = " ".join(f"WHEN {literal(c)} THEN {literal(labels[x.index('1')])}" for c, x in lists.items())
    value = f"{table.reference(column)}, in the order {some(labels, most=4)}"
    binding.notes.retract(f"columns.{key}", table.reference(column), table.file)
    binding.guess(f"columns.{key}", value, "each cell is a list in which one 1 marks the class")
    return table.derive(column, [f"CASE {table.text(column)} {cases} END"])[0]
