"""A column that marks some rows as the ones that the model was trained or tuned on."""

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import Literal

from reportgen.read.cohort_names import cohort_roles
from reportgen.read.column_names import folded, words
from reportgen.read.columns.binding import Binding
from reportgen.read.notes import Ambiguous, Readings, counted, some
from reportgen.read.rows.collect import Rows
from reportgen.read.tables.spelling import cleaned, conventional_pair, is_missing, key_of

Split = Literal["training", "validation", "test"]

SPLITS: dict[Split, str] = {
    "training": "train(ing)?(val(id)?)?|trn|fit|learn|derivation|development|insample|analysis",
    "validation": "val(id(ate|ation)?)?|dev|tun(e|ing)|calib(ration)?",
    "test": "test(ing)?|tst|h[oe]ldout|eval(uation)?|oo[st]|outof(sample|time)|assessment",
}
AROUND = "(in|ex)ternal|public|private|(data)?set|data|split|sample|cohort|fold|[0-9]"
MADE_ON = re.compile("train|deriv|develop", re.IGNORECASE)  # a "fit" cohort may stand beside a frail one
SPLIT_NAMES = words("split splits subset partition set dataset usage")
SAS_PARTITIONS: dict[str, Split] = {"0": "validation", "1": "training", "2": "test"}  # in _PartInd_
FLAG_WORDS = words("is in set split used seen for during flag mask row data was")


def refuse_training_rows(binding: Binding, column: int, rows: Rows) -> None:
    """Only the rows that would be counted matter: a truth file may list the training cases too."""
    table, is_tuning = binding.table, rows.sample.is_tuning
    name = table.names[column]
    if not _is_mixed(name, table.values(column), is_tuning):
        return
    is_used = f"place IN (SELECT {rows.staging.place(table)} FROM {rows.relation})"
    query = f"SELECT {table.text(column)} AS cell, {table.counted()} FROM {table.relation}"
    cells = dict(table.db.rows(f"{query} WHERE {is_used} AND cell NOTNULL GROUP BY 1 ORDER BY 1"))
    if _is_mixed(name, cells, is_tuning):
        raise _mixed(binding, column, cells, is_tuning)


def _by_split(name: str, cells: Mapping[str, int]) -> dict[Split | None, list[str]]:
    """Group the cells by the split that they name, in the order of SPLITS; those that name none come last."""
    found: dict[Split | None, list[str]] = defaultdict(list)
    for cell in cells:
        if not is_missing(cleaned(cell)):
            found[_split_of_flag(name, cell) or split_of(cell)].append(cell)
    return {split: found[split] for split in (*SPLITS, None) if split in found}


def _is_mixed(name: str, cells: Mapping[str, int], is_tuning: bool) -> bool:
    found = _by_split(name, cells)
    splits, is_named_so = list(filter(None, found)), bool(words(name) & SPLIT_NAMES)
    says_train = any(folded(cell).startswith("train") for cell in found.get("training", ()))
    if is_tuning:
        return "test" in splits and len(splits) > 1
    if len(found) > 1 and "cohort" in words(name) and any(map(MADE_ON.search, found.get("training", ()))):
        return True
    if len(splits) > 1:
        # Among other values, "dev" and "test" may be servers, and "training" a department.
        others = len(found.get(None, ()))
        return is_named_so or not others or (says_train and others <= len(splits))
    return says_train and is_named_so  # or else it may be a means of transport


def split_of(cell: str) -> Split | None:
    fits = (
        s
        for s, known in SPLITS.items()
        if re.fullmatch(f"({AROUND})*({known})({AROUND})*", folded(cell)[:40])
    )
    return next(fits, None)


def _split_of_flag(name: str, cell: str) -> Split | None:
    """`is_train` and `holdout` are flags; `training` may be a course, and `test` a laboratory's."""
    key, rest = key_of(cleaned(cell)), words(name) - FLAG_WORDS
    if folded(name) == "partind":
        return SAS_PARTITIONS.get(key)
    is_flag = (rest < words(name) and len(rest) == 1) or folded(name) in ("train", "holdout", "heldout")
    if not is_flag or not (pair := conventional_pair([key])):
        return None
    match split_of(min(rest) if len(rest) == 1 else name), key == pair[1]:
        case ("training", True) | ("test", False):
            return "training"
        case ("training", False) | ("test", True):
            return "test"
    return None


def _takes_cohorts(binding: Binding, found: Mapping[Split | None, list[str]], unwanted: Split) -> bool:
    """A flag such as `is_train` has values that would not tell the cohorts' roles."""
    roles = cohort_roles([cleaned(cell) for cells in found.values() for cell in cells])
    is_allowed = binding.config.report != "nightly" and binding.config.task != "multilabel"
    return is_allowed and all(roles[cleaned(cell)] != "validation" for cell in found[unwanted])


def _mixed(binding: Binding, column: int, cells: Mapping[str, int], is_tuning: bool) -> Ambiguous:
    table = binding.table
    found = _by_split(table.names[column], cells)
    splits = list(filter(None, found))
    unwanted = splits[-1 if is_tuning else 0]
    others = [split for split in found if split != unwanted and (split or len(splits) == 1)]
    wanted = [cleaned(cell) for split in others[-1:] for cell in found[split]]
    marked, total = sum(cells[cell] for cell in found[unwanted]), counted(sum(cells.values()), "row")
    what = f"{table.title(column)} marks {marked:,} of {total} as {unwanted} data"
    kept = {table.reference(column): wanted[0] if len(wanted) == 1 else wanted}
    readings: Readings = {}
    if is_tuning:
        what += ", and a threshold that is tuned on test cases flatters the model"
        if binding.model:  # the `where` of `tune_on` does not reach a truth file
            readings[f"only the {some(wanted)} rows are for tuning"] = binding.keeping(kept, is_tuning)
    else:
        what += ", and a model looks better on the cases that it was fitted or tuned on"
        if wanted:
            readings[f"only the {some(wanted)} rows are to be judged"] = binding.keeping(kept, is_tuning)
        if wanted and not binding.named.cohort and _takes_cohorts(binding, found, unwanted):
            readings["they are cohorts, to be shown side by side"] = {
                "columns.cohort": table.reference(column)
            }
    readings["all the rows are new to the model"] = binding.ignoring(column)
    return Ambiguous(what, table.at(None, column), readings)
