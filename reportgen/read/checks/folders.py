"""Files in one folder that are not parts of one test set: training rows, or the same cases again."""

import math
from itertools import pairwise

from reportgen.errors import Location, ReportgenError
from reportgen.read.checks.splits import split_of
from reportgen.read.checks.stacks import is_irregular
from reportgen.read.column_names import words
from reportgen.read.columns.binding import Binding, Sample
from reportgen.read.columns.usage import roles_in
from reportgen.read.rows.collect import Rows
from reportgen.read.sources.file_names import partition_in
from reportgen.read.tables.table import PART_SHIFT, Table

TELLING = ("train", "develop", "deriv", "val", "test", "hold")
ROWS_COMPARED = 500  # of each file
FEWEST_CHANGES = 12  # between neighbouring labels, for one pair of files; each tells about two bits


def refuse_training_files(table: Table, rows: Rows) -> None:
    """Go by the words that set the files' names apart. A partition is a column, and is checked as one."""
    if len(table.parts) < 2:
        return
    query = f"SELECT DISTINCT {rows.staging.place(table)} >> {PART_SHIFT} AS part FROM {rows.relation}"
    names = [table.parts[part].name for (part,) in table.db.rows(f"{query} WHERE part NOTNULL ORDER BY 1")]
    own = {name: words(" ".join(step for step in name.split("/") if "=" not in step)) for name in names}
    common = frozenset.intersection(*own.values()) if own else frozenset()
    found: dict[str, str] = {}
    for name in names:
        # "dev" and "fit" have other meanings in a file's name.
        telling = (word for word in own[name] - common if word.startswith(TELLING))
        if len(splits := set(filter(None, map(split_of, telling)))) == 1:
            found.setdefault(splits.pop(), name)
    if len(found) > 1 and ("test" in found or not rows.sample.is_tuning):
        first, *_, last = (split for split in ("training", "validation", "test") if split in found)
        what = f"by their names, {found[first]} holds {first} data and {found[last]} holds {last} data"
        fix = "name only the files that are wanted, or use a glob that leaves the others out"
        listed = "`predictions: {development: FILE, validation: FILE}` and `match: cohorts`"
        fix += f"\nto show them side by side, write {listed}"
        fix += "\nif all the rows are new to the model, rename the files"
        raise ReportgenError(what, Location(found[first]), fix)


def refuse_repeated_cases(binding: Binding, sample: Sample) -> None:
    """Without ids, only the order of the labels shows another model's file, or a copy in another format."""
    table = binding.table
    is_explained = table in sample.ids or sample.extras.keys() & {"fold", "cluster", "count"} or sample.resume
    if len(table.parts) < 2 or binding.truth is None or table.is_tally or is_explained:
        return
    groups = {column for column, role in roles_in(table, sample).items() if role == "slice"} | binding.ignored
    labels = f"coalesce({table.text(binding.truth)}, '')"
    group = f"[{', '.join(f'arg_min({table.text(column)}, place)' for column in sorted(groups))}]::VARCHAR"
    first = f"min_by({labels}, place, {ROWS_COMPARED})"
    query = f"SELECT place >> {PART_SHIFT}, {group}, {first} FROM {table.relation} GROUP BY 1"
    files = sorted(
        ((own, partition_in(table.parts[part].name)), order, table.parts[part].name)
        for part, own, order in table.db.rows(query)
    )
    fewest = FEWEST_CHANGES + math.log2(len(table.parts))
    for (own, order, name), (theirs, longer, other) in pairwise(files):
        if own == theirs and longer[: len(order)] == order and is_irregular(order, fewest):
            what = f"{name} and {other} seem to hold the same cases: their true labels come in the same order"
            fix = (
                "if one is a copy, remove it, or use a glob that leaves it out"
                "\nif they are models, to be compared, list each under `predictions` with its own file"
                "\nif they hold different cases, give the rows an id column"
            )
            raise ReportgenError(what, Location(other), fix)
