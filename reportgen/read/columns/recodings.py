"""Labels that a file gives twice, as codes and as names."""

import re

from reportgen.read.column_names import folded, predicted_fit, score_fit, truth_fit
from reportgen.read.columns.binding import Binding, Sample
from reportgen.read.limits import MAX_CLASSES
from reportgen.read.notes import some
from reportgen.read.tables.spelling import as_number, cleaned, conventional_pair, is_missing, key_of, keys_in

FORMS = "names?|text|str|string|id|idx|index|code|coded|enc|encoded|num|number|numeric|int|bin|binary"
FORM = re.compile(rf"(?:[\W_]|(?<=[a-z])(?=[A-Z]))(?i:{FORMS})$")
FITS = {"truth": truth_fit, "predicted": predicted_fit}


def recoding(binding: Binding, one: int, other: int) -> set[frozenset[str]]:
    """Give the pairs of keys, if each label of one column goes with its own label of the other."""
    table = binding.table
    if binding.config.report == "nightly":  # each night's labels could lead to another choice
        return set()
    if not len(keys_in(table, one)) == len(keys_in(table, other)) <= MAX_CLASSES:
        return set()
    cells = table.db.rows(f"SELECT DISTINCT {table.text(one)}, {table.text(other)} FROM {table.relation}")
    labels = ([cleaned(cell or "") for cell in row] for row in cells)
    pairs = {tuple("" if is_missing(x) else key_of(x) for x in row) for row in labels} - {("", "")}
    # The same labels on other rows are another model's, or another rater's.
    is_apart = keys_in(table, one).isdisjoint(keys_in(table, other)) or all(a == b for a, b in pairs)
    is_one_to_one = len(pairs) == len(keys_in(table, one)) and all(map(all, pairs))
    return set(map(frozenset, pairs)) if is_apart and is_one_to_one else set()


def without_recodings(binding: Binding, columns: list[int]) -> list[int]:
    """Keep only the first of some candidates, if the others are the same labels in other words."""
    return columns[:1] if all(recoding(binding, columns[0], other) for other in columns[1:]) else columns


def choose_codes_or_names(sample: Sample) -> None:
    """Of the columns that say the same, take those whose labels the other columns and the config use."""
    answers = {b: _forms(b, "predicted") for b in sample.models.values() if b.predicted is not None}
    for binding in sample.bindings:
        if binding.truth is not None and (forms := _forms(binding, "truth"))[1:]:
            _refuse_unlike_codes(binding, forms, answers)
            merits = {column: _merit(binding, column, forms, answers, sample) for column in forms}
            _choose(binding, "truth", max(forms, key=merits.__getitem__), forms)
    for binding, forms in answers.items():
        if forms[1:]:
            true = {key for place in sample.truths for key in keys_in(*place)}
            shared = {column: len(keys_in(binding.table, column) & true) for column in forms}
            _choose(binding, "predicted", max(forms, key=shared.__getitem__), forms)


def _forms(binding: Binding, key: str) -> list[int]:
    """List the column that has a role, then those that recode it."""
    column, names, fit = getattr(binding, key), binding.table.names, FITS[key]
    if getattr(binding.named, key) or column in binding.table.sources:
        return [column]
    alike = (c for c in binding.free if fit(names[c]) or fit(FORM.sub("", names[c])))
    return [column, *(other for other in alike if recoding(binding, column, other))]


def _models_using(keys: set[str], answers: dict[Binding, list[int]]) -> int:
    return sum(any(keys & keys_in(model.table, c) for c in forms) for model, forms in answers.items())


def _refuse_unlike_codes(binding: Binding, forms: list[int], answers: dict[Binding, list[int]]) -> None:
    """If a code has one name in the truth and another in the predictions, the two readings differ."""
    usable = [column for column in forms if _models_using(keys_in(binding.table, column), answers)]
    sides = [(binding, forms), *answers.items()]
    pairs = {pair for side, own in sides for other in own[1:2] for pair in recoding(side, own[0], other)}
    if usable[1:] and sum(map(len, pairs)) > len(frozenset().union(*pairs)):
        what = "the truth and the predictions give different names to the same codes"
        raise binding.undecided("truth", usable, what, "the predictions are then read in the same form")


def _merit(
    binding: Binding, column: int, forms: list[int], answers: dict[Binding, list[int]], sample: Sample
) -> tuple[int, ...]:
    config, keys = binding.config, keys_in(binding.table, column)
    are_codes = None not in map(as_number, keys)
    scored = [label for model in sample.models.values() for label in model.scores]
    configured = {key_of(cleaned(label)) for label in (*config.positive, *config.classes, *scored)}
    outputs = [
        model.table.names[c] for model in sample.models.values() for c in (*model.free, *model.outputs)
    ]
    has_columns = not are_codes and all(any(folded(k) in folded(name) for name in outputs) for k in keys)
    has_scores = any(map(score_fit, outputs))
    return (
        _models_using(keys, answers),
        bool(keys & configured),
        bool(conventional_pair(keys)),
        has_columns,
        are_codes == has_scores,  # codes index a list of scores; otherwise names make the better report
    )


def _choose(binding: Binding, key: str, column: int, forms: list[int]) -> None:
    table = binding.table
    others = [table.reference(other) for other in forms if other != column]
    binding.notes.retract(f"columns.{key}", table.reference(forms[0]), table.file)
    reason = f"its name says so, and it gives the same labels as {some(others)} in other words"
    setattr(binding, key, binding.detected(key, column, reason))
    binding.restate(key, forms)
