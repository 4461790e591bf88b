"""One model's labels and scores, as SQL over its table."""

import math
from dataclasses import dataclass
from itertools import repeat

from reportgen.cases import ABSTAINED, WORST_SUM_ERROR
from reportgen.config.fixes import as_yaml
from reportgen.errors import ReportgenError
from reportgen.read.columns.binding import Binding
from reportgen.read.labels.agreement import renaming
from reportgen.read.labels.cells import REGRESSION
from reportgen.read.labels.classes import Coding
from reportgen.read.notes import Undecided, config_line, some
from reportgen.read.outputs.answers import label_codes, refuse_contradiction, refuse_unused_answer, top_class
from reportgen.read.outputs.single_score import complement, positive_score
from reportgen.read.outputs.softmax import are_log_probabilities, softmax, takes_softmax
from reportgen.read.outputs.stand_ins import put_numbers_for_words
from reportgen.read.tables.database import if_complete
from reportgen.read.tables.numbers import Numbers, checked_numbers, is_one_of, numbers_in_each
from reportgen.read.tables.spelling import as_number, cleaned, natural_order

MOST_TO_CHOOSE_FROM = 6
TOP_CLASS = "`columns: {predicted: NAME, score: NAME}`"


@dataclass(frozen=True)
class Output:
    predicted: str | None  # a class's code, ABSTAINED, or NULL if it is missing
    score: str | None  # a number, or a list with one for each class; NULL if any is missing
    abstained: str


def output_of(binding: Binding, coding: Coding) -> Output:
    table, words = binding.table, binding.config.abstain
    labels = binding.predicted
    predicted = None if labels is None else label_codes((table, labels), coding, ABSTAINED)
    put_numbers_for_words(binding)
    columns = binding.score_columns
    numbers_in_each(table, columns)
    numbers = [checked_numbers(table, column, "score", binding.notes, words) for column in columns]
    score = larger = None
    if binding.scores:
        if vector := next((c for c, each in zip(columns, numbers, strict=True) if each.width), None):
            what = f"{table.title(vector)} holds lists, not one class's score"
            raise ReportgenError(what, binding.at("scores"), "name it as `score` instead")
        score, larger = _from_columns(binding, numbers, coding)
    elif numbers and numbers[0].width:
        score, larger = _from_vector(binding, numbers[0], predicted, coding)
    elif numbers and coding.task.has_positive_class:
        score = positive_score(binding, numbers[0], predicted, coding)
    elif numbers:
        _set_aside(binding, coding.classes)
    if score and predicted:
        refuse_contradiction(binding, score, predicted, coding)
    elif score:
        refuse_unused_answer(binding, score, larger, coding)
        predicted, binding.by_larger_score = larger, larger is not None
    declined = [f"{predicted} = {ABSTAINED}"] if predicted and words else []
    if words and columns and score:
        # A code such as -1 is no answer only where it cannot be meant for a column of labels.
        no_number = f"{numbers[0].sql} IS NULL" if coding.labels.answers else "true"
        declined.append(f"({no_number} AND {is_one_of(table, columns[0], words)})")
    return Output(predicted, score, f"coalesce({' OR '.join(declined) or 'false'}, false)")


def _set_aside(binding: Binding, classes: tuple[str, ...]) -> None:
    table, column = binding.table, binding.score or 0
    if binding.predicted is None and binding.config.task == "ordinal":
        what = f"an ordinal task needs a grade for each case, and {table.title(column)} is read as a score"
        line = config_line("columns.predicted", table.reference(column))
        fix = f"if it holds grades, write `{line}`; if it is continuous, round it"
        raise ReportgenError(what, table.at(None, column), fix)
    if binding.predicted is None:
        what = f"there are {len(classes):,} classes ({some(classes)}), but only one score"
        fix = "say which class it is for with `positive`, or give a score for each under `columns.scores`"
        fix += f"\nif another column holds the predicted class, name both: {TOP_CLASS}"
        if len(classes) > 10 and None not in map(as_number, classes):
            fix += f"\nif this is a regression: {REGRESSION}"
        elif len(classes) <= MOST_TO_CHOOSE_FROM:
            more = "or give `columns.scores`, a score for each; or list a label for no result under `abstain`"
            question = "Which class does a high score point to?"
            raise Undecided(what, table.at(None, column), "positive", question, classes, more)
        raise ReportgenError(what, table.at(None, column), fix)
    binding.score_unused(column, "it is one number, and curves for several classes need a score for each")


def _from_columns(binding: Binding, numbers: list[Numbers], coding: Coding) -> tuple[str, str | None]:
    names = [coding.labels.name_of(cleaned(label)) for label in binding.scores]
    in_data = coding.labels.classes_in(coding.labels.cells)
    # Columns p1 and p2 beside the labels 0 and 1: the names match by accident.
    strangers = [name for name in names if name not in in_data and not coding.labels.is_listed(name)]
    unscored = sorted(in_data - set(names))
    if strangers and unscored and (len(names) > 1 or len(in_data) > 1):
        what = f"there are scores for {some(strangers)}, which no case has, but none for {some(unscored)}"
        fix = _matching_in_order(binding, sorted(in_data, key=natural_order))
        if binding.score_columns[0] in binding.table.sources:
            fix = renaming(strangers, unscored)
        raise ReportgenError(what, binding.at("scores") if binding.named.scores else binding.table.at(), fix)
    return _from_scores(binding, f"[{', '.join(each.sql for each in numbers)}]", numbers, names, coding)


def _matching_in_order(binding: Binding, labels: list[str]) -> str:
    columns = [binding.table.reference(column) for column in sorted(binding.score_columns)]
    pairs = dict(zip(labels, columns if len(columns) == len(labels) else repeat("COLUMN"), strict=False))
    return f"give each label its column, and check each pair, as in `{config_line('columns.scores', pairs)}`"


def _column_for_each(binding: Binding, names: list[str], unscored: list[str]) -> str:
    known = dict(zip(names, map(binding.table.reference, binding.scores.values()), strict=False))
    line = config_line("columns.scores", known | dict.fromkeys(unscored[:MOST_TO_CHOOSE_FROM], "COLUMN"))
    return f"give each class its column, as in `{line}`"


def _from_scores(
    binding: Binding, vector: str, numbers: list[Numbers], names: list[str], coding: Coding
) -> tuple[str, str | None]:
    """Give SQL for the model's score, and for its answer if that is the larger of two scores."""
    if takes_softmax(binding, vector, numbers, len(names)):
        if (unscored := coding.unscored(names)) and not are_log_probabilities(binding, vector, numbers):
            what = f"there is no score for {some(unscored)}, and a softmax needs one for each class"
            as_they_stand = "\nor add `probabilities: false` to use the scores as they stand"
            fix = _column_for_each(binding, names, unscored) + as_they_stand * coding.task.has_positive_class
            raise ReportgenError(what, binding.table.at(), fix)
        return _by_class(binding, softmax(vector, len(names)), names, True, coding), None
    probabilities = all(each.is_probability for each in numbers)
    if not coding.task.has_positive_class:
        return _by_class(binding, vector, names, probabilities, coding), None
    larger = _larger_score(binding, vector, names, coding) if probabilities else None
    codes = [coding.codes[name] for name in names]
    if binding.scores and sum(codes) == 1 == sum(coding.codes.values()):
        return numbers[codes.index(1)].sql, larger  # the positive class has a column to itself
    return _by_class(binding, vector, names, probabilities, coding), larger


def _larger_score(binding: Binding, vector: str, names: list[str], coding: Coding) -> str | None:
    """Give SQL for a binary model's answer, where its scores do not sum to 1 and so cannot be cut at 0.5."""
    model, table = binding.settings, binding.table
    codes = [coding.codes[name] for name in names]
    if len(set(codes)) < 2 or coding.unscored(names):
        return None
    total = if_complete(vector, "list_sum(v)")
    if binding.predicted is not None or not table.count(f"abs({total} - 1) > {WORST_SUM_ERROR} + 1e-9"):
        return None
    cause = "the classes' scores do not sum to 1"
    if model.threshold is not None or model.direction == "lower":
        value = f"{coding.classes[1]}'s own score"
        binding.guess("columns.scores", value, f"{cause}, and the threshold is for that one")
        return None
    binding.guess("columns.predicted", "the class with the highest score", cause)
    return if_complete(vector, top_class("v", codes))


def _by_class(binding: Binding, vector: str, names: list[str], probabilities: bool, coding: Coding) -> str:
    """Give SQL for the task's score, from a list with a score for each of `names`."""
    table = binding.table
    positions: list[list[int]] = [[] for _ in coding.classes]
    for position, name in enumerate(names, 1):
        positions[coding.codes[name]].append(position)
    unscored = coding.unscored(names)

    def total(chosen: list[int]) -> str:
        if len(chosen) == 1:
            return f"v[{chosen[0]}]"
        if not probabilities:
            what = "several classes count as one, but their scores are not probabilities and cannot be added"
            fix = "if they are logits, add `probabilities: softmax`; or give one score as `columns.score`"
            raise ReportgenError(what, table.at(), fix)
        return f"least(round(list_sum(list_select(v, {chosen})), 14), 1)" if chosen else "0::DOUBLE"

    def is_whole() -> bool:
        return probabilities and table.count(f"abs(list_sum({vector}) - 1) > {WORST_SUM_ERROR}") == 0

    has_sides, unscored_codes = coding.task.has_positive_class, {coding.codes[name] for name in unscored}
    if has_sides and 1 not in unscored_codes:
        result = total(positions[1])
    elif has_sides and probabilities and not positions[1] and 0 not in unscored_codes:
        reason = f"the file gives only the probability of {coding.classes[0]}, so it is taken from 1"
        binding.guess("columns.scores", f"the probability of {coding.classes[1]}", reason)
        result = complement(total(positions[0]))
    elif unscored and not is_whole():
        fix = f"{_column_for_each(binding, names, unscored)}"
        fix += f"\nif the columns rank the top few classes, name the best: {TOP_CLASS}"
        raise ReportgenError(f"there is no score for {some(unscored)}", table.at(), fix)
    else:
        if unscored:
            reason = "the other classes' probabilities already add up to 1"
            binding.guess("columns.scores", f"0 for {some(unscored)}", reason)
        if has_sides:
            result = total(positions[1])
        elif all(len(chosen) == 1 for chosen in positions):
            result = f"list_select(v, {[chosen[0] for chosen in positions]})"
        else:
            result = f"[{', '.join(map(total, positions))}]"
    return if_complete(vector, result)


def _from_vector(
    binding: Binding, numbers: Numbers, predicted: str | None, coding: Coding
) -> tuple[str, str | None]:
    table, column = binding.table, binding.score or 0
    names, reason = _vector_order(binding, numbers, predicted, coding)
    value = f"{table.reference(column)}, in the order {some(names, most=4)}"
    binding.guess("columns.scores", value, reason)
    if predicted and len(coding.codes) == len(coding.classes):
        tolerated = 0.9 if coding.task.has_positive_class else 0.5  # to allow for a model's own threshold
        if _disagreements(binding, numbers, names, predicted, coding) > table.rows * tolerated:
            what = f"read in the order {some(names)}, most rows' largest score is not for the predicted class"
            raise ReportgenError(what, table.at(None, column), "list `classes` in the order of the scores")
    return _from_scores(binding, numbers.sql, [numbers], names, coding)


def _disagreements(binding: Binding, numbers: Numbers, names: list[str], labels: str, coding: Coding) -> int:
    top = top_class(numbers.sql, [coding.codes[name] for name in names])
    return binding.table.count(f"{labels} >= 0 AND {top} <> {labels}")


def _vector_order(
    binding: Binding, numbers: Numbers, predicted: str | None, coding: Coding
) -> tuple[list[str], str]:
    labels, classes, width = coding.labels, binding.config.classes, numbers.width
    numbered = [labels.name_of(str(index)) for index in range(width)]
    by_number = numbered, "each cell is a list, and the labels number its entries from 0"
    listed = [labels.name_of(cleaned(label)) for label in classes]
    listed = listed if len(listed) == width else list(dict.fromkeys(listed))
    by_config = listed, "each cell is a list, and the config's classes give the order"
    if set(numbered) != set(coding.codes):
        if len(listed) == width:
            return by_config
        what = f"each cell lists {width} scores, and nothing says which class each is for"
        fix = f"list the {width} classes in the order of the scores, as in `classes: [FIRST, SECOND, …]`"
        raise ReportgenError(what, binding.table.at(None, binding.score), fix)
    if len(listed) != width or listed == numbered:
        return by_number

    # `classes` also orders the report and names the numbers, so its order may not be meant for the scores.
    if predicted:
        orders = (by_config, by_number)
        return min(orders, key=lambda order: _disagreements(binding, numbers, order[0], predicted, coding))
    renames = any(label != name for label, name in classes.items())
    chosen, other = (by_number, by_config) if renames else (by_config, by_number)
    if binding.truth is not None:
        truth = label_codes((binding.table, binding.truth), coding)
        errors, fewer = (
            _disagreements(binding, numbers, order, truth, coding) for order, _ in (chosen, other)
        )
        if errors - fewer > 2 * math.sqrt(errors + fewer):
            what = (
                f"the scores fit the truth far better in the order {some(other[0])} than in {some(chosen[0])}"
            )
            written = {name: label for label, name in classes.items()}
            order = as_yaml([written.get(name, name) for name in other[0]])
            fix = f"list `classes` in the order of the scores, as in `classes: {order}`"
            raise ReportgenError(what, binding.table.at(None, binding.score), fix)
    return chosen
