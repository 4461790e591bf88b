"""One model's labels and scores, as SQL over its table."""

from dataclasses import dataclass

from reportgen.cases import ABSTAINED
from reportgen.errors import ReportgenError
from reportgen.read.agreement import renaming
from reportgen.read.binding import Binding, Column
from reportgen.read.database import let, lookup
from reportgen.read.labels import REGRESSION
from reportgen.read.notes import Undecided, some
from reportgen.read.numbers import Numbers, checked_numbers, is_one_of, numbers_in_each
from reportgen.read.single_score import complement, positive_score
from reportgen.read.softmax import are_log_probabilities, softmax, takes_softmax
from reportgen.read.spelling import as_number, cleaned
from reportgen.read.stand_ins import put_numbers_for_words
from reportgen.read.task import Task

MOST_TO_CHOOSE_FROM = 6
TOP_CLASS = "`columns: {predicted: NAME, score: NAME}`"
COLUMN_FOR_EACH = "give each class its column, as in `columns: {scores: {LABEL: COLUMN, …}}`"


@dataclass(frozen=True)
class Output:
    predicted: str | None  # a class's code, ABSTAINED, or NULL if it is missing
    score: str | None  # a number, or a list with one for each class; NULL if any is missing
    abstained: str


def label_codes(place: Column, task: Task, abstained: int | None = None) -> str:
    labels, codes = task.labels, {}
    for cell, label in labels.cells[place].items():
        if labels.is_class(label):
            codes[cell] = task.codes.get(labels.name_of(label), 0)  # absent only if its rows are left out
        elif abstained is not None and labels.abstains(label):
            codes[cell] = abstained
    return lookup(place[0].text(place[1]), codes)


def output_of(binding: Binding, task: Task) -> Output:
    table, words = binding.table, binding.config.abstain
    predicted = (
        None if binding.predicted is None else label_codes((table, binding.predicted), task, ABSTAINED)
    )
    put_numbers_for_words(binding)
    columns = binding.score_columns
    numbers_in_each(table, columns)
    numbers = [checked_numbers(table, column, "score", binding.notes, words) for column in columns]
    score = None
    if binding.scores:
        if vector := next((c for c, each in zip(columns, numbers, strict=True) if each.width), None):
            what = f"{table.title(vector)} holds lists, not one class's score"
            raise ReportgenError(what, binding.at("scores"), "name it as `score` instead")
        score = _from_columns(binding, numbers, task)
    elif numbers and numbers[0].width:
        score = _from_vector(binding, numbers[0], predicted, task)
    elif numbers and task.binary:
        score = positive_score(binding, numbers[0], predicted, task)
    elif numbers:
        _set_aside(binding, task)
    declined = [f"{predicted} = {ABSTAINED}"] if predicted and words else []
    if words and columns and score:
        # A code such as -1 is no answer only where it cannot be meant for a column of labels.
        no_number = f"{numbers[0].sql} IS NULL" if task.labels.answers else "true"
        declined.append(f"({no_number} AND {is_one_of(table, columns[0], words)})")
    return Output(predicted, score, f"coalesce({' OR '.join(declined) or 'false'}, false)")


def _set_aside(binding: Binding, task: Task) -> None:
    table, column = binding.table, binding.score or 0
    if binding.predicted is None:
        what = f"there are {len(task.classes):,} classes ({some(task.classes)}), but only one score"
        fix = "say which class it is for with `positive`, or give a score for each under `columns.scores`"
        fix += f"\nif another column holds the predicted class, name both: {TOP_CLASS}"
        if len(task.classes) > 10 and None not in map(as_number, task.classes):
            fix += f"\nif this is a regression: {REGRESSION}"
        elif len(task.classes) <= MOST_TO_CHOOSE_FROM:
            more = "or give `columns.scores`, a score for each; or list a label for no result under `abstain`"
            question = "Which class does a high score point to?"
            raise Undecided(what, table.at(None, column), "positive", question, task.classes, more)
        raise ReportgenError(what, table.at(None, column), fix)
    binding.score_unused(column, "it is one number, and curves for several classes need a score for each")


def _from_columns(binding: Binding, numbers: list[Numbers], task: Task) -> str:
    names = [task.labels.name_of(cleaned(label)) for label in binding.scores]
    entries = [each.sql for each in numbers]
    in_data = task.labels.classes_in(task.labels.cells)
    # Columns p1 and p2 beside the labels 0 and 1: the names match by accident.
    strangers = [name for name in names if name not in in_data and not task.labels.is_listed(name)]
    unscored = sorted(in_data - set(names))
    if strangers and unscored and (len(names) > 1 or len(in_data) > 1):
        what = f"there are scores for {some(strangers)}, which no case has, but none for {some(unscored)}"
        fix = "match the truth's labels to the columns, as in `columns: {scores: {LABEL: COLUMN, …}}`"
        if binding.score_columns[0] in binding.table.sources:
            fix = renaming(strangers, unscored)
        raise ReportgenError(what, binding.at("scores") if binding.named.scores else binding.table.at(), fix)
    vector = f"[{', '.join(entries)}]"
    if takes_softmax(binding, vector, numbers, len(names)):
        return _from_logits(binding, vector, numbers, names, task)
    if task.binary and [task.codes[name] for name in names].count(1) == 1 == sum(task.codes.values()):
        return next(sql for sql, name in zip(entries, names, strict=True) if task.codes[name])
    return _by_class(binding, vector, names, all(each.is_probability for each in numbers), task)


def _from_logits(binding: Binding, vector: str, numbers: list[Numbers], names: list[str], task: Task) -> str:
    unscored = [name for name in task.codes if name not in set(names)]
    if unscored and not are_log_probabilities(binding, vector, numbers):
        what = f"there is no score for {some(unscored)}, and a softmax needs one for each class"
        fix = (
            COLUMN_FOR_EACH + "\nor add `probabilities: false` to use the scores as they stand" * task.binary
        )
        raise ReportgenError(what, binding.table.at(), fix)
    return _by_class(binding, softmax(vector, len(names)), names, True, task)


def _by_class(binding: Binding, vector: str, names: list[str], probabilities: bool, task: Task) -> str:
    """From a list with a score for each of `names`."""
    table = binding.table
    positions: list[list[int]] = [[] for _ in task.classes]
    for position, name in enumerate(names, 1):
        positions[task.codes[name]].append(position)
    unscored = [name for name in task.codes if name not in set(names)]

    def total(chosen: list[int]) -> str:
        if len(chosen) == 1:
            return f"v[{chosen[0]}]"
        if not probabilities:
            what = "several classes count as one, but their scores are not probabilities and cannot be added"
            fix = "if they are logits, add `probabilities: softmax`; or give one score as `columns.score`"
            raise ReportgenError(what, table.at(), fix)
        return f"least(round(list_sum(list_select(v, {chosen})), 14), 1)" if chosen else "0::DOUBLE"

    def is_whole() -> bool:
        return probabilities and table.count(f"abs(list_sum({vector}) - 1) > 0.05") == 0

    if task.binary and not any(task.codes[name] for name in unscored):
        result = total(positions[1])
    elif task.binary and probabilities and not positions[1] and all(task.codes[name] for name in unscored):
        reason = f"the file gives only the probability of {task.classes[0]}, so it is taken from 1"
        binding.notes.guess("columns.scores", f"the probability of {task.classes[1]}", reason, table.name)
        result = complement(total(positions[0]))
    elif unscored and not is_whole():
        fix = f"{COLUMN_FOR_EACH}\nif the columns rank the top few classes, name the best: {TOP_CLASS}"
        raise ReportgenError(f"there is no score for {some(unscored)}", table.at(), fix)
    else:
        if unscored:
            reason = "the other classes' probabilities already add up to 1"
            binding.notes.guess("columns.scores", f"0 for {some(unscored)}", reason, table.name)
        if task.binary:
            result = total(positions[1])
        elif all(len(chosen) == 1 for chosen in positions):
            result = f"list_select(v, {[chosen[0] for chosen in positions]})"
        else:
            result = f"[{', '.join(map(total, positions))}]"
    return let("v", vector, f"CASE WHEN list_count(v) = {len(names)} THEN {result} END")


def _from_vector(binding: Binding, numbers: Numbers, predicted: str | None, task: Task) -> str:
    table, column = binding.table, binding.score or 0
    names, reason = _vector_order(binding, numbers.width, task)
    value = f"{table.reference(column)}, in the order {some(names, most=4)}"
    binding.notes.guess("columns.scores", value, reason, table.name)
    if predicted and len(task.codes) == len(task.classes):
        largest = (
            f"({[task.codes[name] for name in names]})[list_position({numbers.sql}, list_max({numbers.sql}))]"
        )
        tolerated = 0.9 if task.binary else 0.5  # a binary model may have its own threshold
        if table.count(f"{predicted} >= 0 AND {largest} <> {predicted}") > table.rows * tolerated:
            what = f"read in the order {some(names)}, most rows' largest score is not for the predicted class"
            raise ReportgenError(what, table.at(None, column), "list `classes` in the order of the scores")
    if takes_softmax(binding, numbers.sql, [numbers], numbers.width):
        return _from_logits(binding, numbers.sql, [numbers], names, task)
    return _by_class(binding, numbers.sql, names, numbers.is_probability, task)


def _vector_order(binding: Binding, width: int, task: Task) -> tuple[list[str], str]:
    labels = task.labels
    numbered = [labels.name_of(str(index)) for index in range(width)]
    if set(numbered) == set(task.codes):
        return numbered, "each cell is a list, and the labels number its entries from 0"
    listed = [labels.name_of(cleaned(label)) for label in binding.config.classes]
    for order in (listed, list(dict.fromkeys(listed))):
        if len(order) == width:
            return order, "each cell is a list, and the config's classes give the order"
    what = f"each cell lists {width} scores, and nothing says which class each is for"
    fix = f"list the {width} classes in the order of the scores, as in `classes: [FIRST, SECOND, …]`"
    raise ReportgenError(what, binding.table.at(None, binding.score), fix)
