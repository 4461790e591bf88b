"""A column that says which of several models each row is from."""

import re
from collections.abc import Sequence
from itertools import pairwise

from reportgen.config.schema import MAX_MODELS
from reportgen.read.column_names import folded, words
from reportgen.read.columns.binding import UNUSED, Binding, Sample
from reportgen.read.columns.ids import id_text, names_repeats, repeat_columns
from reportgen.read.notes import Ambiguous, Readings, config_line, some
from reportgen.read.tables.spelling import cleaned
from reportgen.read.tables.table import Table

MODEL_WORDS = words("model models classifier clf estimator algorithm algo learner checkpoint ckpt wflow llm")
# These name subgroups just as well: a surgical method, an organ system, a genetic variant.
MODEL_NAMES = MODEL_WORDS | words(
    "method system variant architecture arch workflow pipeline predictor experiment run config engine "
    "prompt variable"
)
FILLERS = words("id name number ml")
CV_REPEAT = re.compile(r"(cv|random)?(repeat|repetition|seed)s?(id|idx|index|no|number)?")
HOLDER_NAMES = words("plate tray rack cassette chip batch")  # which may all be filled to one layout
VERSION_NAMES = words("version modelversion ver revision rev release build checkpoint ckpt")
ALGORITHMS = re.compile(
    r"logistic(?!s)|logreg|random.?forest|xgb|lightgbm|lgbm|catboost|boosting|naive.?bayes|decision.?tree|lasso"
    r"|glmnet|distilbert|roberta|resnet|densenet|efficientnet|mobilenet|vgg|lstm|gpt|llama|claude|gemini|mistral|qwen"
    r"|(?<![a-z])(bert|lr|rf|svm|svc|knn|mlp|cnn|gbm|glm|vit|baseline|candidate|champion|challenger)(?![a-z])"
)
# These two signs leave it open that the cases differ.
ONLY_NAMES, ONLY_SIZES = "those are the names of models", "each has the same number of cases of every class"
MOST_STACKED = 500  # as in a grid search, or a row for each epoch
FEWEST_KEPT = 0.95  # of its rows, by a model that failed on some
ROWS_COMPARED = 2_000  # of each group
FEWEST_CHANGES = 8  # between neighbouring labels, for the same sequence twice to be no accident


def refuse_stacked_models(binding: Binding, column: int, sample: Sample) -> None:
    table = binding.table
    if len(table.values(column)) < 2 or not (evidence := _evidence(binding, column, sample)):
        return
    name, values = table.reference(column), list(map(cleaned, table.values(column)))
    are_repeats = CV_REPEAT.fullmatch(folded(table.names[column]))
    readings: Readings = {}
    if sample.resume:
        readings["they are versions of one model"] = {"columns.version": name}
        readings["they are models that run side by side"] = {"columns.model": name}
    elif not sample.is_tuning and len(binding.config.models) == 1 and len(values) <= MAX_MODELS:
        pairing = {"match": "position" if _are_in_step(binding, column) else "none"}
        readings["they are models, to be compared"] = {"columns.model": name} | (
            {} if table in sample.ids and _share_ids(table, column, sample) else pairing
        )
    judged = (kept[0] for own, kept in binding.config.where.items() if table.find(own) == column)
    one = next(judged, values[0]) if sample.is_tuning else values[0]
    readings["only one of them is to be judged"] = binding.keeping({name: one}, sample.is_tuning)
    readings["all the rows are one model's"] = binding.ignoring(column)
    if table in sample.ids and _share_ids(table, column, sample) and not sample.extras and not sample.resume:
        readings["all the rows are one model's"] = {
            "columns": {
                "cluster": table.reference(sample.ids[table]),
                "ignore": binding.ignoring(column)["columns.ignore"],
            }
        }
    if not (sample.resume or sample.is_tuning or binding.config.task == "multilabel"):
        if are_repeats or names_repeats(table, column):
            readings["they are the repeats of a cross-validation"] = {
                "columns": repeat_columns(table, column)
            }
        elif evidence in (ONLY_NAMES, ONLY_SIZES):
            readings["they are cohorts of different cases"] = {"columns.cohort": name}
    stacked = "repeats" if are_repeats else "models"
    what = f"{table.title(column)} seems to stack several {stacked}, {some(values)}: {evidence}"
    raise Ambiguous(what, table.at(None, column), readings)


def suggest_version(binding: Binding, unused: Sequence[int]) -> None:
    """In logs, point to a column that seems to say which version scored each row."""
    table = binding.table
    for column in unused:
        parts = words(table.names[column])
        if parts & VERSION_NAMES and parts <= VERSION_NAMES | MODEL_NAMES | FILLERS:
            name = table.reference(column)
            line = config_line("columns.version", name)
            reason = f"only its name suggests it; to judge each version on its own rows, add `{line}`"
            binding.guess("columns.version", name + UNUSED, reason)


def _evidence(binding: Binding, column: int, sample: Sample) -> str | None:
    table, has_ids = binding.table, binding.table in sample.ids
    is_few = len(table.values(column)) <= MAX_MODELS  # among more values, only the labels' order is a sign
    parts = words(table.names[column])
    is_named_so = is_few and bool(parts & MODEL_NAMES)
    names_algorithms = (
        is_few and sum(bool(ALGORITHMS.search(cell.casefold())) for cell in table.values(column)) > 1
    )
    if (is_named_so or names_algorithms) and has_ids and _share_ids(table, column, sample):
        return "the same ids come with each"
    if sample.resume or binding.truth is None:
        return None  # in a log, one version follows another
    # Unique ids speak for different cases, but may only number the rows.
    signs = is_named_so + names_algorithms + (not has_ids)
    if signs == 3:
        return ONLY_NAMES
    sizes = table.values(column).values()
    if min(sizes) < max(sizes) * (FEWEST_KEPT if signs == 2 else 1) or "cluster" in sample.extras:
        return None
    if parts & HOLDER_NAMES and not (is_named_so or names_algorithms):
        return None
    if "fold" not in sample.extras and min(sizes) > FEWEST_CHANGES and _follow_one_order(binding, column):
        return "the true labels come in the same order for each"
    may_repeat = not has_ids and CV_REPEAT.fullmatch(folded(table.names[column]))
    if not (signs == 2 or may_repeat) or not _have_the_same_classes(table, column, binding.truth):
        return None
    if names_algorithms or may_repeat or (parts & MODEL_WORDS and parts <= MODEL_NAMES | FILLERS):
        return ONLY_SIZES
    reason = "equal class counts may only mean a balanced design; if its values are models, set columns.model"
    binding.guess("columns.model", table.reference(column) + UNUSED, reason)
    return None


def _share_ids(table: Table, column: int, sample: Sample) -> bool:
    """A case may be scored again at another time by a later version."""
    keys = [sample.ids[table], *(c for c in [sample.extra_in("time", table)] if c is not None)]
    case = ", ".join(id_text(table, key) for key in keys)
    shared = (
        f"SELECT count(DISTINCT {table.text(column)}) > 1 AS shared FROM {table.relation} GROUP BY {case}"
    )
    return bool(table.db.value(f"SELECT avg(shared::INTEGER) > 0.5 FROM ({shared})"))


def _have_the_same_classes(table: Table, column: int, truth: int) -> bool:
    cells = f"SELECT {table.text(truth)} AS label, {table.text(column)}, {table.counted()} AS n"
    even = f"min(n) = max(n) AND count(*) = {len(table.values(column))}"
    by_class = f"SELECT {even} AS even FROM ({cells} FROM {table.relation} GROUP BY ALL) GROUP BY label"
    return bool(table.db.value(f"SELECT bool_and(even) FROM ({by_class})"))


def _are_in_step(binding: Binding, column: int) -> bool:
    """Tell whether each group has the same true labels in the same order."""
    orders = _orders(binding, column) if len(set(binding.table.values(column).values())) == 1 else []
    return bool(orders) and all(order == orders[0] for order in orders)


def _follow_one_order(binding: Binding, column: int) -> bool:
    """Tell whether each group has the largest one's irregular order of true labels, less any lost rows."""
    if not (orders := _orders(binding, column)):
        return False
    sizes = binding.table.values(column).values()
    compared = ROWS_COMPARED - min(max(sizes) - min(sizes), int(ROWS_COMPARED * (1 - FEWEST_KEPT)))
    return all(_lies_within(order[:compared], orders[0]) for order in orders) and is_irregular(orders[-1])


def _orders(binding: Binding, column: int) -> list[list[str]]:
    """The first true labels of each group, from the largest group down."""
    table = binding.table
    if binding.truth is None or table.is_tally:
        return []
    labels, group = f"coalesce({table.text(binding.truth)}, '')", table.text(column)
    query = f"SELECT min_by({labels}, place, {ROWS_COMPARED}) FROM {table.relation} WHERE {group} NOTNULL"
    return [row[0] for row in table.db.rows(f"{query} GROUP BY {group} ORDER BY count(*) DESC, {group}")]


def _lies_within(labels: Sequence[str], whole: Sequence[str]) -> bool:
    remaining = iter(whole)
    return all(label in remaining for label in labels)


def is_irregular(labels: Sequence[str], fewest_changes: float = FEWEST_CHANGES) -> bool:
    """A balanced design repeats its labels too, but in blocks or in a short cycle."""
    periods = (n for n in range(1, len(labels) // 2 + 1) if labels[n:] == labels[:-n])
    unit = labels[: next(periods, None)]
    return sum(a != b for a, b in pairwise(unit)) >= max(fewest_changes, 2 * len(set(unit)))
