"""What a binary model's one score is the score of: the positive class, or whichever class it predicted."""

from reportgen.errors import ReportgenError
from reportgen.read.column_names import folded, words
from reportgen.read.columns.binding import Binding
from reportgen.read.columns.owners import spans_of
from reportgen.read.labels.classes import Coding
from reportgen.read.notes import Ambiguous, Readings, Undecided, config_line, shown
from reportgen.read.tables.numbers import Numbers, numbers_in
from reportgen.read.tables.spelling import conventional_pair, key_of

CONFIDENCE_NAMES = ("predictionscore", "prediction", "maxprob", "maxprobability")
ENOUGH_TO_TELL = 10  # cases on each side, for a clean split between them to be no accident


def complement(score: str, top: int = 1) -> str:
    # Rounded so that 1 - 0.7 ties with 0.3, as it does on paper.
    rest, digits = f"{top} - {score}", 15 if top == 1 else 13
    return f"CASE WHEN {rest} < 1e-6 THEN {rest} ELSE round({rest}, {digits}) END"


def positive_score(binding: Binding, numbers: Numbers, predicted: str | None, coding: Coding) -> str | None:
    """Give SQL for the positive class's score, or None if the column says nothing of it."""
    table, column, score = binding.table, binding.score or 0, numbers.sql
    if binding.settings.direction == "lower":
        return score
    negative, positive = spans_of(table, predicted, score) if predicted else (None, None)
    rising = bool(negative and positive and negative.is_below(positive))
    falling = bool(negative and positive and positive.is_below(negative))
    fewest = min(negative.rows, positive.rows) if negative and positive else 0

    top = _top(numbers)
    # The likeliest of K classes has a probability of at least 1/K.
    if negative and numbers.low >= top / len(coding.codes) - 1e-9 and numbers.high <= top:
        name = table.names[column]
        is_called_so = bool(words(name) & {"confidence", "conf"}) or folded(name) in CONFIDENCE_NAMES
        has_own_threshold = rising and fewest >= ENOUGH_TO_TELL
        if not has_own_threshold and (is_called_so or (top == 1 and not rising and not falling)):
            return _from_confidence(binding, numbers, predicted, coding)
        if not has_own_threshold and not (top == 100 and rising):
            least = f"{top / len(coding.codes):.3g}"
            what = f"the score is never below {least}, so it may be the confidence in the predicted class"
            fix = "if it is, rename the column `confidence`"
            fix += "".join(
                f"\nif it is for {shown(c)}, add `{_for_class(binding, c)}`" for c in coding.classes
            )
            raise ReportgenError(what, table.at(None, column), fix)
    if falling and fewest >= ENOUGH_TO_TELL / 2:
        other, wanted = coding.classes
        what = f"the score is lowest exactly where the model predicts {shown(wanted)}"
        fix = (
            if_probability_of(binding, other) + f"if low scores mean {shown(wanted)}, add `direction: lower`"
        )
        raise ReportgenError(what, table.at(None, column), fix)
    if not rising:
        _refuse_likely_opposite(binding, coding.classes)
    return score


def _top(numbers: Numbers) -> int:
    return 1 if numbers.high <= 1 else 100


def _for_class(binding: Binding, name: str) -> str:
    return config_line("columns.scores", {name: binding.table.reference(binding.score or 0)})


def if_probability_of(binding: Binding, name: str) -> str:
    """Give a line of a fix, or nothing: only a probability can be turned into the other class's."""
    line = f"if it is the probability of {shown(name)}, add `{_for_class(binding, name)}`\n"
    return line if numbers_in(binding.table, binding.score or 0).is_probability else ""


def _from_confidence(binding: Binding, numbers: Numbers, predicted: str | None, coding: Coding) -> str | None:
    table, column = binding.table, binding.score or 0
    if len(coding.codes) > 2:
        reason = (
            "it is the confidence in the predicted class, "
            f"from which the probability of {coding.classes[1]} cannot be worked out"
        )
        binding.score_unused(column, reason)
        return None
    top = _top(numbers)
    reason = (
        f"it is never below {top / 2:g}, even where the model predicts {coding.classes[0]}; "
        f"on those rows it is taken from {top} to give the probability of {coding.classes[1]}"
    )
    value = f"{table.reference(column)}, as the confidence in the predicted class"
    binding.guess("columns.scores", value, reason)
    return f"CASE WHEN {predicted} = 0 THEN {complement(numbers.sql, top)} ELSE {numbers.sql} END"


def _refuse_likely_opposite(binding: Binding, classes: tuple[str, ...]) -> None:
    """With the labels 0 and 1, an unexplained score is for 1, even if the user cares about 0."""
    pair = conventional_pair(map(key_of, classes))
    if pair and key_of(classes[1]) == pair[0] and not binding.named.score:
        table, name = binding.table, binding.table.reference(binding.score or 0)
        what = f"{shown(classes[1])} is positive here, but a score is usually for {shown(classes[0])}"
        if not numbers_in(table, binding.score or 0).is_probability:
            readings: Readings = {
                f"low scores mean {shown(classes[1])}": {"direction": "lower"},
                f"high scores mean {shown(classes[1])}": {"columns.score": name},
            }
            raise Ambiguous(what, table.at(None, binding.score), readings)
        options = [{label: name} for label in classes]
        question = f"Which class is {shown(name)} the probability of?"
        raise Undecided(what, table.at(None, binding.score), "columns.scores", question, options)
