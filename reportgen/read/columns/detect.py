"""Finding each model's output, and the truth, where the config does not name them."""

from collections.abc import Iterable

from reportgen.errors import ReportgenError
from reportgen.read.column_names import (
    Fit,
    folded,
    id_fit,
    owner,
    predicted_fit,
    tells_correctness,
    truth_fit,
    words,
)
from reportgen.read.columns.binding import Binding, Sample
from reportgen.read.columns.candidates import (
    BY_NAME,
    best_named,
    could_be_labels,
    distinct_columns,
    holds_labels,
    only_reading,
    score_candidates,
)
from reportgen.read.columns.class_columns import detect_class_columns
from reportgen.read.columns.label_lists import bind_lists, set_lists_apart
from reportgen.read.columns.named_scores import match_scores_to_codes
from reportgen.read.columns.one_hot import detect_one_hot_answers, without_one_hot_cells
from reportgen.read.columns.owners import keep_one_models_outputs, of_same_owner, without_inputs
from reportgen.read.columns.recodings import choose_codes_or_names, without_recodings
from reportgen.read.columns.truth_column import detect_truth
from reportgen.read.notes import Undecided
from reportgen.read.tables.database import literal
from reportgen.read.tables.numbers import numbers_in
from reportgen.read.tables.spelling import cleaned, is_missing, key_of, keys_in, labels_in
from reportgen.read.tables.table import Table


def detect_columns(sample: Sample, shared: Iterable[Table]) -> None:
    """`shared` are the tables that hold several models."""
    # Beside other models' columns, whatever is detected could be theirs.
    open_ended = [
        binding
        for binding in sample.models.values()
        if binding.table not in shared or not (binding.predicted is not None or binding.has_scores)
    ]
    lists = {binding: set_lists_apart(binding) for binding in sample.models.values()}
    for binding in open_ended:
        if binding.predicted is None and not binding.named.predicted:
            binding.predicted = _predicted(binding)
    if not sample.truths:
        detect_truth(sample)
    _settle_labels(sample)
    labels = {label for table, column in sample.truths for label in labels_in(table, column).values()}
    true_keys = {key_of(label) for label in labels if not is_missing(label)}
    for binding, columns in lists.items():
        bind_lists(binding, columns, true_keys, may_detect=binding in open_ended)
    for binding in sample.models.values():
        for other in sample.bindings_of(binding.table):
            binding.taken |= {*other.restated, *(() if other.truth is None else [other.truth])}
    for binding in open_ended:
        if not binding.has_scores:
            detect_class_columns(binding, labels)
        if not binding.has_scores and not match_scores_to_codes(binding, labels):
            binding.score = _score(binding)
        if binding.predicted is None:
            binding.predicted = detect_one_hot_answers(binding, true_keys)
        if binding.predicted is None:
            binding.predicted = _plain_label(binding, true_keys)
        if binding.predicted is None and not binding.has_scores:
            _last_column(binding, sample)
        keep_one_models_outputs(binding)
    for binding in sample.models.values():
        _rename_answers(binding)


def _settle_labels(sample: Sample) -> None:
    """Leave each column of labels with one plain label in a cell."""
    choose_codes_or_names(sample)
    for binding in sample.bindings:
        for key in ("truth", "predicted"):
            if (column := getattr(binding, key)) is not None:
                binding.taken.add(column)
                setattr(binding, key, without_one_hot_cells(binding, key, column))


def _rename_answers(binding: Binding) -> None:
    table, column = binding.table, binding.predicted
    given = {key_of(cleaned(own)): label for own, label in (binding.reading.predicted_as or {}).items()}
    if column is None or not given:
        return
    labels = {cell: given[key_of(x)] for cell, x in labels_in(table, column).items() if key_of(x) in given}
    if cases := " ".join(f"WHEN {literal(cell)} THEN {literal(label)}" for cell, label in labels.items()):
        text = table.text(column)
        (binding.predicted,) = table.derive(column, [f"CASE {text} {cases} ELSE {text} END"])


def _predicted(binding: Binding) -> int | None:
    def suits(column: int) -> bool:
        # "pred_cat" with only 0 and 1 is one of a set of class columns.
        name, table = binding.table.names[column], binding.table
        loose = predicted_fit(name) is Fit.LOOSE
        siblings = [c for c in table.columns if loose and predicted_fit(table.names[c]) is Fit.LOOSE]
        if binding.score is not None and owner(name) == owner(table.names[binding.score]):
            siblings = []  # it goes with the named score, whatever other models' columns hold
        if id_fit(name) and not could_be_labels(binding, column):
            return False
        return all(holds_labels(binding, c) for c in [column, *siblings[:3]])

    fit, columns = best_named(binding, predicted_fit, suits)
    if fit is Fit.LOOSE and (one_hot := detect_one_hot_answers(binding)) is not None:
        return one_hot
    columns = without_recodings(binding, of_same_owner(binding, columns))
    return only_reading(binding, "predicted", columns, BY_NAME)


def _score(binding: Binding) -> int | None:
    columns = of_same_owner(binding, score_candidates(binding))
    columns = without_inputs(binding, columns)
    return only_reading(binding, "score", columns, "its name says so, and it holds numbers")


def _plain_label(binding: Binding, true_keys: set[str]) -> int | None:
    """With the truth elsewhere, a column called "label" may be the model's, or a copy of the truth."""
    table = binding.table
    columns = [c for c in binding.free if truth_fit(table.names[c]) is Fit.LOOSE and holds_labels(binding, c)]
    if not binding.has_scores:
        columns = [c for c in columns if keys_in(table, c) & true_keys]
        if binding.truth is not None:
            columns = [c for c in columns if len(distinct_columns(table, [binding.truth, c])) == 2]
        if binding.truth is not None and any(not folded(table.names[c]).startswith("label") for c in columns):
            return None
        return only_reading(binding, "predicted", columns, "the true labels are in another column")
    if binding.score is None or numbers_in(table, binding.score).width:
        return None
    numbers, classes = numbers_in(table, binding.score), max(len(true_keys), 2)
    if numbers.is_probability and numbers.low >= 1 / classes:
        labelled = [c for c in columns if words(table.names[c]) & {"label", "class"}]
        reason = f"the score is never below 1/{classes}, as befits the confidence in one of {classes} classes"
        return only_reading(binding, "predicted", labelled, reason)
    return None


def _holds_many_numbers(table: Table, column: int) -> bool:
    return (
        bool(table.names[column]) and numbers_in(table, column).is_numeric and len(table.values(column)) > 2
    )


def _is_plain_answer(binding: Binding, column: int) -> bool:
    """Beside a column that is clearly the truth, "result" is the model's, unless it may say who was right."""
    table = binding.table
    return (
        binding.truth is not None
        and truth_fit(table.names[binding.truth]) is Fit.CLEAR
        and folded(table.names[column]) in ("result", "answer", "response", "verdict", "guess")
        and len(keys_in(table, column) & keys_in(table, binding.truth) - {"0", "1"}) > 1
    )


def _last_column(binding: Binding, sample: Sample) -> None:
    """A submission: beside its id, it has one column, often called what the truth is called."""
    table = binding.table
    columns = [c for c in binding.free if not id_fit(table.names[c]) and (table.names[c] or c > 0)]
    columns = columns or [c for c in binding.free if len(table.columns) == 1]
    truth_names = {folded(own.names[column]) for own, column in sample.truths if own is not table}
    only = [c for c in columns if len(columns) == 1 or folded(table.names[c]) in truth_names - {""}]
    if binding.truth is None and len(only) == 1 and truth_fit(table.names[only[0]]) <= Fit.LOOSE:
        key = "predicted" if holds_labels(binding, only[0]) else "score"
        setattr(binding, key, binding.detected(key, only[0], "no other column could be the model's output"))
        return
    what = f"nothing says which column of {table.name} holds the model's output"
    true_keys = {key for own, column in sample.truths for key in keys_in(own, column)}
    columns = [c for c in binding.free if not (id_fit(table.names[c]) or tells_correctness(table.names[c]))][
        :200
    ]
    labels = [c for c in columns if could_be_labels(binding, c) and keys_in(table, c) & true_keys]
    scores = [c for c in columns if numbers_in(table, c).is_continuous]
    if not scores:  # such as points or titres
        scores = [c for c in columns if c not in labels and _holds_many_numbers(table, c)]
    if len(labels) == 1 and not scores and _is_plain_answer(binding, labels[0]):
        binding.predicted = binding.detected("predicted", labels[0], "no other column holds the classes")
        return
    if labels and scores:
        options = [{"predicted": table.reference(c)} for c in labels] + [
            {"score": table.reference(c)} for c in scores
        ]
        question = f"Which column of {table.name} holds the result to judge?"
        raise Undecided(what, table.at(), "columns", question, options, table.listing())
    if labels or scores:
        key, other = ("predicted", "score") if labels else ("score", "predicted")
        raise binding.undecided(key, labels or scores, what, f"or name a `{other}` column; {table.listing()}")
    fix = f"name it, as in `columns: {{predicted: NAME}}` or `columns: {{score: NAME}}`; {table.listing()}"
    raise ReportgenError(what, table.at(), fix)
