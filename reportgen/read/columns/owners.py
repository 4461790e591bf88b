"""Keeping a model's score and its labels together, in a file that holds another model's too."""

from collections.abc import Sequence
from typing import NamedTuple

from reportgen.read.column_names import Fit, owner, predicted_fit, score_fit
from reportgen.read.columns.binding import Binding
from reportgen.read.columns.candidates import holds_labels
from reportgen.read.notes import Ambiguous, Readings, shown
from reportgen.read.tables.database import lookup
from reportgen.read.tables.numbers import numbers_in
from reportgen.read.tables.spelling import is_missing, key_of, keys_in, labels_in
from reportgen.read.tables.table import Table

MOST_RIVALS = 20


def of_same_owner(binding: Binding, columns: list[int]) -> list[int]:
    """Keep the one candidate, if there is one, whose name goes with the output that is already known."""
    table = binding.table
    known = [binding.predicted] if binding.predicted is not None else binding.score_columns
    alike = [column for column in columns if known and _owner(table, [column]) == _owner(table, known)]
    return alike if len(alike) == 1 else columns


def without_inputs(binding: Binding, scores: list[int]) -> list[int]:
    """Columns such as credit_score and risk_ratio are inputs if the model's labels follow from none."""
    names, labels = binding.table.names, binding.predicted
    if labels is None or len(scores) < 2 or any(score_fit(names[c]) is not Fit.LOOSE for c in scores):
        return scores
    if owner(names[labels]) or len(keys_in(binding.table, labels)) != 2:
        return scores
    if any(_follow_from(binding, labels, column) for column in scores):
        return scores
    for column in scores:
        binding.score_unused(column, "the predicted labels do not follow from it")
    return []


def keep_one_models_outputs(binding: Binding) -> None:
    """Let go of a detected output that is another model's."""
    table, labels, scores, named = binding.table, binding.predicted, binding.score_columns, binding.named
    has_named_scores = bool(named.score or named.scores)
    is_derived = not table.sources.keys().isdisjoint(binding.outputs)
    if labels is None or not scores or (named.predicted and has_named_scores) or is_derived:
        return
    if not _are_strangers(binding, labels):
        return
    label_name, score_name = table.reference(labels), table.reference(scores[0])
    if has_named_scores:
        binding.predicted = None
        binding.notes.retract("columns.predicted", label_name, table.file)
    elif named.predicted:
        binding.score_unused(scores[0], f"it seems to come from another model than {label_name}")
        binding.score, binding.scores = None, {}
        binding.notes.guesses = [
            g for g in binding.notes.guesses if (g.setting, g.file) != ("columns.scores", table.file)
        ]
    else:
        by_class = {label: table.reference(column) for label, column in binding.scores.items()}
        own = {"scores": by_class} if by_class else {"score": score_name}
        readings: Readings = {
            "the labels are to be judged": {"columns": {"predicted": label_name}},
            "the scores are to be judged": {"columns": own},
            "they are one model's": {"columns": {"predicted": label_name} | own},
        }
        what = f"{shown(label_name)} and {shown(score_name)} seem to come from different models"
        raise Ambiguous(what, table.at(), readings)


def _are_strangers(binding: Binding, labels: int) -> bool:
    table, scores = binding.table, binding.score_columns
    ours, theirs = _owner(table, [labels]), _owner(table, scores)
    other_labels = [c for c in binding.free if predicted_fit(table.names[c]) and holds_labels(binding, c)]
    other_scores = [
        c for c in binding.free if score_fit(table.names[c]) and numbers_in(table, c).is_continuous
    ]
    if ours == theirs and not other_labels and not other_scores:
        return False
    if _follow_from(binding, labels, binding.scores or scores[0]):
        return False
    if ours and theirs and ours.isdisjoint(theirs) and not _is_confidence(binding, labels):
        return True
    # Either is shown, by its name or by its values, to go with some other column.
    return any(
        (ours != theirs and _owner(table, [c]) == theirs)
        or _follow_from(binding, c, binding.scores or scores[0])
        for c in other_labels[:MOST_RIVALS]
    ) or any(
        (ours != theirs and _owner(table, [c]) == ours) or _follow_from(binding, labels, c)
        for c in other_scores[:MOST_RIVALS]
    )


def _owner(table: Table, columns: Sequence[int]) -> frozenset[str]:
    """Give the words in all these columns' names that could say which model they are from."""
    return frozenset.intersection(*(owner(table.names[column]) for column in columns))


def _is_confidence(binding: Binding, labels: int) -> bool:
    """The probability of the predicted class follows no threshold, so its values say nothing of its owner."""
    if binding.score is None:
        return False
    numbers, classes = numbers_in(binding.table, binding.score), len(binding.table.values(labels))
    return (
        numbers.is_probability
        and numbers.low >= 1 / max(classes, 2)
        and "conf" in binding.table.names[binding.score]
    )


def _follow_from(binding: Binding, labels: int, scores: int | dict[str, int]) -> bool:
    """Tell whether a threshold on the score, or the highest of the scores, gives the labels."""
    table = binding.table
    keys = {cell: key_of(label) for cell, label in labels_in(table, labels).items() if not is_missing(label)}
    if isinstance(scores, dict) and len(scores) > 2:
        order = [key_of(label) for label in scores]
        place = lookup(
            table.text(labels), {cell: order.index(k) + 1 for cell, k in keys.items() if k in order}
        )
        vector = f"[{', '.join(numbers_in(table, column).sql for column in scores.values())}]"
        return not table.count(f"{vector}[{place}] < list_max({vector})")
    numbers = numbers_in(table, next(iter(scores.values())) if isinstance(scores, dict) else scores)
    score = f"({numbers.sql})[1]" if numbers.width else numbers.sql
    distinct = sorted(set(keys.values()))
    if len(distinct) != 2:
        return False
    return is_cut_from(
        table, lookup(table.text(labels), {c: distinct.index(k) for c, k in keys.items()}), score
    )


class Span(NamedTuple):
    """The scores on the rows with one label."""

    rows: int
    low: float
    high: float

    def is_below(self, other: "Span") -> bool:
        return self.high <= other.low and self.low < other.high


def spans_of(table: Table, side: str, score: str) -> tuple[Span | None, Span | None]:
    """Give the scores' range on the rows whose `side` is 0, and on those whose `side` is 1."""
    query = f"SELECT {side} AS side, {table.counted()}, min({score}), max({score}) FROM {table.relation}"
    spans = {
        code: Span(*rest) for code, *rest in table.db.rows(f"{query} WHERE {score} NOTNULL GROUP BY side")
    }
    return spans.get(0), spans.get(1)


def is_cut_from(table: Table, side: str, score: str, fewest: int = 1) -> bool:
    """Tell whether one threshold parts the two sides."""
    one, other = spans_of(table, side, score)
    if not (one and other) or min(one.rows, other.rows) < fewest:
        return False
    return one.is_below(other) or other.is_below(one)
