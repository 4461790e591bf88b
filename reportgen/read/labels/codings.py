"""Predictions that number the classes in another way than the truth does."""

from reportgen.read.columns.binding import Binding
from reportgen.read.columns.owners import spans_of
from reportgen.read.notes import Ambiguous, Readings, shown, some
from reportgen.read.tables.database import lookup
from reportgen.read.tables.numbers import numbers_in
from reportgen.read.tables.spelling import key_of, keys_in, labels_in


def refuse_signs_against_zero_one(binding: Binding, true: dict[str, str], explained: set[str]) -> None:
    """An SVM's -1 is the negative class, but an outlier detector's is the case to find.

    `true` gives the truth's labels by their keys. `explained` are the keys that the config gives a meaning.
    """
    table, column = binding.table, binding.predicted
    if column is None:
        return
    used = keys_in(table, column)
    own, theirs = ("-1", "0") if "-1" in used else ("0", "-1")
    if not (own in used - explained and used <= {own, "1"} and theirs in true and set(true) <= {theirs, "1"}):
        return
    one, other = true.get("1", "1"), true[theirs]
    what = f"the predictions use {some(sorted(used))}, but the truth uses {some(sorted(true.values()))}"
    opposite: dict[str, object] = {"read.predicted_as": {own: one, "1": other}}
    if own == "-1" and _scores_are_lower_at(binding, column, own):
        opposite["direction"] = "lower"
    means = f"the model's {own} is the truth's"
    readings: Readings = {
        f"{means} {shown(one)}, as when one writes -1 for an outlier and the other 1": opposite,
        f"{means} {shown(other)}, and 1 means the same in both": {"read.predicted_as": {own: other}},
    }
    raise Ambiguous(what, table.at(None, column), readings)


def _scores_are_lower_at(binding: Binding, column: int, key: str) -> bool:
    table = binding.table
    if (
        binding.score is None
        or binding.settings.direction == "lower"
        or numbers_in(table, binding.score).width
    ):
        return False
    sides = {cell: int(key_of(label) != key) for cell, label in labels_in(table, column).items()}
    there, elsewhere = spans_of(
        table, lookup(table.text(column), sides), numbers_in(table, binding.score).sql
    )
    return bool(there and elsewhere and there.is_below(elsewhere))
