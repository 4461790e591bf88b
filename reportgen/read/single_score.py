"""What a binary model's one score is the score of: the positive class, or whichever class it predicted."""

from math import lgamma, log

from reportgen.errors import ReportgenError
from reportgen.read.binding import Binding
from reportgen.read.names import folded, words
from reportgen.read.notes import Undecided, config_line, shown
from reportgen.read.numbers import Numbers
from reportgen.read.spelling import conventional_pair, key_of
from reportgen.read.task import Task

CONFIDENCE_NAMES = ("predictionscore", "prediction", "maxprob", "maxprobability")


def complement(score: str, top: int = 1) -> str:
    # Rounded so that 1 - 0.7 ties with 0.3, as it does on paper.
    return f"CASE WHEN {top} - {score} < 1e-6 THEN {top} - {score} ELSE round({top} - {score}, {15 if top == 1 else 13}) END"


def positive_score(binding: Binding, numbers: Numbers, predicted: str | None, task: Task) -> str | None:
    """None where the column says nothing of the positive class."""
    table, column, score = binding.table, binding.score or 0, numbers.sql
    lower = binding.config.models[binding.model or ""].direction == "lower"
    ranges = f"SELECT {predicted} AS side, count(*), min({score}), max({score}) FROM {table.relation}"
    rows = table.db.rows(f"{ranges} WHERE {score} NOTNULL GROUP BY side") if predicted else []
    sides = {side: rest for side, *rest in rows if side in (0, 1)}
    top = 1 if numbers.high <= 1 else 100
    always_high = numbers.low >= top / max(len(task.codes), 2) - 1e-9 and numbers.high <= top
    if len(sides) < 2:
        if always_high and 0 in sides and not lower:
            return _from_confidence(binding, numbers, predicted, task)
        if not lower:
            _refuse_likely_opposite(binding, task)
        return score
    (negatives, negative_low, negative_high), (positives, positive_low, positive_high) = sides[0], sides[1]
    rising, falling = negative_high <= positive_low, positive_high <= negative_low
    by_chance = lgamma(negatives + 1) + lgamma(positives + 1) - lgamma(negatives + positives + 1) > log(0.01)
    name = table.names[column]
    called_confidence = bool(words(name) & {"confidence", "conf"}) or folded(name) in CONFIDENCE_NAMES
    # A model with its own threshold can also have only high scores, but then they tell its labels apart.
    apart = (falling if lower else rising or falling) and negative_high != positive_high
    if always_high and (not apart or (by_chance and called_confidence)):
        return _from_confidence(binding, numbers, predicted, task)
    if falling and not rising and not lower and not by_chance:
        fix = (
            f"if it is the probability of {shown(task.classes[0])}, add `{_for_class(binding, task.classes[0])}`\n"
            f"if low scores mean {shown(task.classes[1])}, add `direction: lower`"
        )
        what = f"the score is lowest exactly where the model predicts {shown(task.classes[1])}"
        raise ReportgenError(what, table.at(None, column), fix)
    return score


def _for_class(binding: Binding, name: str) -> str:
    return config_line("columns.scores", {name: binding.table.reference(binding.score or 0)})


def _from_confidence(binding: Binding, numbers: Numbers, predicted: str | None, task: Task) -> str | None:
    table, column = binding.table, binding.score or 0
    if len(task.codes) > 2:
        reason = (
            f"{table.title(column)} is the confidence in the predicted class, "
            f"from which the probability of {task.classes[1]} cannot be worked out"
        )
        binding.notes.guess("columns.score", "not used", reason, table.name)
        return None
    top = 1 if numbers.high <= 1 else 100
    if top == 100 and not words(table.names[column]) & {"confidence", "conf", "probability", "prob"}:
        fix = f"if it is the score for {shown(task.classes[1])}, add `{_for_class(binding, task.classes[1])}`"
        fix += "\nif it is the confidence in the predicted class, rename the column `confidence`"
        what = "every score is from 50 to 100 and they do not follow the predictions, as with a confidence"
        raise ReportgenError(what, table.at(None, column), fix)
    reason = (
        f"it is never below {top / 2:g}, even where the model predicts {task.classes[0]}; "
        f"on those rows it is taken from {top} to give the probability of {task.classes[1]}"
    )
    value = f"{table.reference(column)}, as the confidence in the predicted class"
    binding.notes.guess("columns.scores", value, reason, table.name)
    return f"CASE WHEN {predicted} = 0 THEN {complement(numbers.sql, top)} ELSE {numbers.sql} END"


def _refuse_likely_opposite(binding: Binding, task: Task) -> None:
    """With the labels 0 and 1, an unexplained score is for 1, even if the user cares about 0."""
    pair = conventional_pair(map(key_of, task.classes))
    if pair and key_of(task.classes[1]) == pair[0] and not binding.named.score:
        table, name = binding.table, binding.table.reference(binding.score or 0)
        what = (
            f"{shown(task.classes[1])} is positive here, but a score is usually for {shown(task.classes[0])}"
        )
        options = [{label: name} for label in task.classes]
        question = f"Which class is {shown(name)} the probability of?"
        raise Undecided(what, table.at(None, binding.score), "columns.scores", question, options)
