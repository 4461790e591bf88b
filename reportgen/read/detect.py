"""Finding the truth and each model's output, from the columns' names and their values."""

import re
from collections.abc import Callable, Iterable

from reportgen.errors import ReportgenError
from reportgen.read.binding import Binding, Sample
from reportgen.read.class_columns import detect_class_columns
from reportgen.read.database import lookup
from reportgen.read.limits import MAX_SPELLINGS
from reportgen.read.names import Fit, folded, id_fit, predicted_fit, score_fit, truth_fit, words
from reportgen.read.numbers import numbers_in, numbers_in_each
from reportgen.read.spelling import conventional_pair, is_missing, key_of, keys_in, labels_in
from reportgen.read.table import Table

BY_NAME = "its name says so"
PART_OF_A_NUMBER = re.compile(r"[.,]\d|\d[\s,;%eE]")


def detect_columns(sample: Sample, shared: Iterable[Table]) -> None:
    """`shared` are the tables that hold several models."""
    # Beside other models' columns, whatever is detected could be theirs.
    open_ended = [
        binding
        for binding in sample.models.values()
        if binding.table not in shared or not (binding.predicted is not None or binding.has_scores)
    ]
    for binding in open_ended:
        if binding.predicted is None:
            binding.predicted = _predicted(binding)
    if not sample.truths:
        _detect_truth(sample)
    labels = {label for table, column in sample.truths for label in labels_in(table, column).values()}
    for binding in open_ended:
        binding.taken |= {column for table, column in sample.truths if table is binding.table}
        if not binding.has_scores:
            detect_class_columns(binding, labels)
        if not binding.has_scores:
            binding.score = _score(binding)
        if binding.predicted is None:
            binding.predicted = _plain_label(binding, {key_of(x) for x in labels if not is_missing(x)})
        if binding.predicted is None and not binding.has_scores:
            _last_column(binding, sample)


def _best(binding: Binding, fit: Callable[[str], Fit], suits: Callable[[int], bool]) -> tuple[Fit, list[int]]:
    """The free columns whose names fit best, among those whose values suit."""
    fits = {column: fit(binding.table.names[column]) for column in binding.free}
    for level in (Fit.CLEAR, Fit.FAIR, Fit.LOOSE):
        if columns := [column for column in fits if fits[column] is level and suits(column)]:
            return level, _distinct(binding.table, columns)
    return Fit.NONE, []


def _distinct(table: Table, columns: list[int]) -> list[int]:
    """Copies of one column are one reading."""
    differ = (table.count(f"{table.text(c)} IS DISTINCT FROM {table.text(columns[0])}") for c in columns[1:])
    return columns if any(differ) else columns[:1]


def _only(binding: Binding, key: str, columns: list[int], reason: str) -> int | None:
    if len(columns) > 1:
        raise binding.undecided(key, columns)
    return binding.detected(key, columns[0], reason) if columns else None


def _holds_labels(binding: Binding, column: int) -> bool:
    cells = binding.table.values(column)
    if len(cells) <= MAX_SPELLINGS and not any(PART_OF_A_NUMBER.search(cell) for cell in cells):
        return True  # much quicker than failing to parse every row
    return not numbers_in(binding.table, column).is_continuous


def _predicted(binding: Binding) -> int | None:
    def suits(column: int) -> bool:
        # "pred_cat" with only 0 and 1 is one of a set of class columns.
        name, table = binding.table.names[column], binding.table
        loose = predicted_fit(name) is Fit.LOOSE
        siblings = [c for c in table.columns if loose and predicted_fit(table.names[c]) is Fit.LOOSE]
        return all(_holds_labels(binding, c) for c in [column, *siblings[:3]])

    return _only(binding, "predicted", _best(binding, predicted_fit, suits)[1], BY_NAME)


def _score_candidates(binding: Binding) -> list[int]:
    table = binding.table

    def fit(name: str) -> Fit:
        # A column called "prediction" that holds fractions is a score.
        return score_fit(name) or min(predicted_fit(name), Fit.FAIR)

    def suits(column: int) -> bool:
        name, numbers = table.names[column], numbers_in(table, column)
        if any(not s.cuts and table.find(s.column) == column for s in binding.config.slicings):
            return False  # a risk group
        if fit(name) is Fit.LOOSE and binding.predicted is not None:
            return numbers.is_continuous and numbers.is_probability  # else it is likely an input
        return numbers.is_numeric if score_fit(name) else numbers.is_continuous

    numbers_in_each(table, [column for column in binding.free if fit(table.names[column])])
    return _best(binding, fit, suits)[1]


def _score(binding: Binding) -> int | None:
    return _only(binding, "score", _score_candidates(binding), "its name says so, and it holds numbers")


def _detect_truth(sample: Sample) -> None:
    first = sample.bindings[0]
    holders = [first] if first.model is None else [sample.bindings_of(table)[0] for table in sample.tables]
    # Where one file clearly holds the truth, "label" in another is that model's answer.
    clear = [b for b in holders if any(truth_fit(b.table.names[c]) > Fit.LOOSE for c in b.free)]
    for binding in clear or holders:
        binding.truth = _truth(binding)
    if not sample.truths:
        first.truth = _unnamed_truth(first)


def _truth(binding: Binding) -> int | None:
    table = binding.table
    # "Obs" and "reference" may number the rows.
    fit, columns = _best(binding, truth_fit, lambda column: len(table.values(column)) < max(table.rows, 6))
    if not columns:
        fit, columns = _best(binding, truth_fit, lambda column: True)
    if len(columns) > 1:  # "True" may be the probability of a class of that name
        columns = [column for column in columns if _holds_labels(binding, column)] or columns
    if len(columns) == 2 and fit is Fit.LOOSE and binding.model and binding.predicted is None:
        scores = [binding.score] if binding.score is not None else _score_candidates(binding)
        cut = [c for c in columns if len(scores) == 1 and _follows_from(table, c, scores[0])]
        if len(cut) == 1:
            binding.predicted = binding.detected("predicted", cut[0], "it follows from the score")
            columns.remove(cut[0])
    return _only(binding, "truth", columns, BY_NAME)


def _unnamed_truth(binding: Binding) -> int:
    table = binding.table
    columns = [c for c in binding.free if not id_fit(table.names[c]) and _could_be_labels(binding, c)]
    if binding.model is None and len(table.columns) <= 2 and len(columns) == 1:
        return binding.detected("truth", columns[0], "it is the only column of labels in the truth file")
    if binding.predicted is not None:
        called, answers = words(table.names[binding.predicted]), keys_in(table, binding.predicted)
        inside = [c for c in columns if table.names[c] and words(table.names[c]) < called]
        if len(inside) == 1 and keys_in(table, inside[0]) & answers:
            return binding.detected("truth", inside[0], "the column of predictions is named after it")
        # Any input can be 0/1 or yes/no, so only distinctive labels are evidence.
        alike = [c for c in columns if len(keys_in(table, c) & answers) >= max(2, len(answers) / 2)]
        if len(alike) == 1 and not conventional_pair(answers) and not numbers_in(table, alike[0]).is_numeric:
            return binding.detected("truth", alike[0], "no other column holds the labels that are predicted")
    what = f"nothing says which column of {table.name} holds the true label"
    elsewhere = "if the true labels are in another file, add `truth: FILE`" if binding.model else ""
    if columns:
        raise binding.undecided("truth", columns, what, "\n".join(filter(None, [table.listing(), elsewhere])))
    fix = f"name it, as in `columns: {{truth: NAME}}`; {table.listing()}\n{elsewhere}"
    raise ReportgenError(what, table.at(), fix.strip())


def _could_be_labels(binding: Binding, column: int) -> bool:
    table = binding.table
    repeats = 0 < len(table.values(column)) < min(max(table.rows, 3), 2000)
    return repeats and _holds_labels(binding, column)


def _follows_from(table: Table, label: int, score: int) -> bool:
    """Whether a column has two labels, and changes from one to the other at a score of 0.5."""
    numbers, keys = numbers_in(table, score), keys_in(table, label)
    if len(keys) != 2 or numbers.width:
        return False
    pair, spelt = conventional_pair(keys), labels_in(table, label)
    for upper in [pair[1]] if pair else keys:
        sides = {cell: int(key_of(each) == upper) for cell, each in spelt.items() if key_of(each) in keys}
        side = lookup(table.text(label), sides)
        if not table.count(f"{numbers.sql} <> 0.5 AND ({side} = 1) <> ({numbers.sql} > 0.5)"):
            return True
    return False


def _plain_label(binding: Binding, true_keys: set[str]) -> int | None:
    """With the truth elsewhere, a column called "label" may be the model's, or a copy of the truth."""
    table = binding.table
    columns = [
        c for c in binding.free if truth_fit(table.names[c]) is Fit.LOOSE and _holds_labels(binding, c)
    ]
    if not binding.has_scores:
        columns = [c for c in columns if keys_in(table, c) & true_keys]
        if binding.truth is not None:
            columns = [c for c in columns if len(_distinct(table, [binding.truth, c])) == 2]
        if binding.truth is not None and any(not folded(table.names[c]).startswith("label") for c in columns):
            return None
        return _only(binding, "predicted", columns, "the true labels are in another column")
    if binding.score is None or numbers_in(table, binding.score).width:
        return None
    numbers, classes = numbers_in(table, binding.score), max(len(true_keys), 2)
    if numbers.is_probability and numbers.low >= 1 / classes:
        labelled = [c for c in columns if words(table.names[c]) & {"label", "class"}]
        return _only(
            binding, "predicted", labelled, "the score is high on every row, as its confidence would be"
        )
    return None


def _last_column(binding: Binding, sample: Sample) -> None:
    """A submission: beside its id, it has one column, often called what the truth is called."""
    table = binding.table
    columns = [c for c in binding.free if not id_fit(table.names[c]) and (table.names[c] or c > 0)]
    columns = columns or [c for c in binding.free if len(table.columns) == 1]
    truth_names = {folded(own.names[column]) for own, column in sample.truths if own is not table}
    only = [c for c in columns if len(columns) == 1 or folded(table.names[c]) in truth_names - {""}]
    if binding.truth is None and len(only) == 1 and truth_fit(table.names[only[0]]) <= Fit.LOOSE:
        key = "predicted" if _holds_labels(binding, only[0]) else "score"
        setattr(binding, key, binding.detected(key, only[0], "no other column could be the model's output"))
        return
    what = f"nothing says which column of {table.name} holds the model's output"
    true_keys = {key for own, column in sample.truths for key in keys_in(own, column)}
    columns = [c for c in binding.free if not id_fit(table.names[c])][:200]
    labels = [c for c in columns if _could_be_labels(binding, c) and keys_in(table, c) & true_keys]
    scores = [c for c in columns if numbers_in(table, c).is_continuous]
    if labels or scores:
        key, other = ("predicted", "score") if labels else ("score", "predicted")
        raise binding.undecided(key, labels or scores, what, f"or name a `{other}` column; {table.listing()}")
    fix = f"name it, as in `columns: {{predicted: NAME}}` or `columns: {{score: NAME}}`; {table.listing()}"
    raise ReportgenError(what, table.at(), fix)
