"""A model's labels against its scores: labels that contradict them, and labels that were passed over."""

from collections import Counter
from collections.abc import Sequence

from reportgen.cases import UNLISTED
from reportgen.errors import Location, ReportgenError
from reportgen.read.column_names import LABEL, PREDICTED, tells_correctness, words
from reportgen.read.columns.binding import Binding
from reportgen.read.columns.owners import is_cut_from
from reportgen.read.labels.classes import Coding
from reportgen.read.notes import Ambiguous, Readings, config_line, counted, shown
from reportgen.read.outputs.single_score import if_probability_of
from reportgen.read.tables.database import let, lookup
from reportgen.read.tables.numbers import numbers_in
from reportgen.read.tables.spelling import is_missing, labels_in
from reportgen.read.tables.table import Column, Table

ANSWER_WORDS = LABEL | PREDICTED | {"answer", "result", "verdict", "flag", "flagged", "alert", "guess"}
ENOUGH_ROWS = 5  # of one class, for a pattern in them to be no accident
RARELY = 0.2
OPPOSED = -0.3  # a correlation between the score and the label
CLOSE_AGREEMENT = 0.6  # a kappa
MOST_LOOKED_AT = 50


class CutOfScore(Ambiguous):
    """The column is named as an answer and a threshold on the score gives it, so it is the same model's."""

    def __init__(self, what: str, at: Location, readings: Readings, column: str) -> None:
        super().__init__(what, at, readings)
        self.column = column


def label_codes(place: Column, coding: Coding, abstained: int | None = None) -> str:
    labels, codes = coding.labels, {}
    for cell, label in labels.cells[place].items():
        if labels.is_class(label):
            codes[cell] = coding.codes.get(labels.name_of(label), 0)  # absent only if its rows are left out
        elif abstained is not None and labels.abstains(label):
            codes[cell] = abstained
    text = place[0].text(place[1])
    if place not in labels.open_ended:
        return lookup(text, codes)
    blank = lookup(text, {cell: 0 for cell in labels.cells[place] if cell not in codes})
    return (
        f"coalesce({lookup(text, codes)}, CASE WHEN {text} NOTNULL AND {blank} IS NULL THEN {UNLISTED} END)"
    )


def top_class(vector: str, codes: Sequence[int]) -> str:
    """Give SQL for the code that goes with a list's largest entry."""
    return let("u", vector, f"({list(codes)})[list_position(u, list_max(u))]")


def refuse_contradiction(binding: Binding, score: str, predicted: str, coding: Coding) -> None:
    refuse = _refuse_opposed if coding.task.has_positive_class else _refuse_other_top_class
    refuse(binding, score, predicted, coding)


def _refuse_opposed(binding: Binding, score: str, predicted: str, coding: Coding) -> None:
    """Any threshold is allowed, so only a score that runs the wrong way contradicts the labels."""
    table, (negative, positive) = binding.table, coding.classes
    sign = -1 if binding.settings.direction == "lower" else 1
    # Squeezed, so that no outlier decides it or overflows.
    pairs = f"SELECT {predicted} AS side, asinh({score}) AS x FROM {table.relation} WHERE side >= 0"
    correlation, rows, flagged = table.db.row(f"SELECT corr(x, side), count(x), sum(side) FROM ({pairs})")
    if correlation is None or min(flagged, rows - flagged) < ENOUGH_ROWS:
        return
    if sign * correlation < min(OPPOSED, -4 / rows**0.5):
        column = binding.score_columns[0]
        what = f"the score points to {shown(negative)} on the rows where the model predicts {shown(positive)}"
        fix = f"{_naming_scores(binding)}\n" if binding.scores else if_probability_of(binding, negative)
        end, turned = ("high", "remove") if sign < 0 else ("low", "add")
        fix += f"if {end} scores mean {shown(positive)}, {turned} `direction: lower`"
        raise ReportgenError(what, table.at(None, column), fix)


def _refuse_other_top_class(binding: Binding, score: str, predicted: str, coding: Coding) -> None:
    """A class's own threshold takes rows from it or gives it more, but does not do both."""
    table, classes = binding.table, coding.classes
    top = let("s", score, "if(s[code + 1] = list_max(s), code, list_position(s, list_max(s)) - 1)")
    joint = _crossed(table, predicted, top)
    answers, tops = _margins(joint)
    for code, answered in answers.items():
        fewest = min(answered, tops[code])
        if fewest >= ENOUGH_ROWS and joint[code, code] <= RARELY * fewest:
            n, other = max((n, best) for (answer, best), n in joint.items() if answer == code != best)
            what = (
                f"the scores contradict the predicted labels: of {counted(answered, 'row')} predicted "
                f"{shown(classes[code])}, {n:,} have their top score for {shown(classes[other])}"
            )
            fix = _naming_scores(binding)
            if binding.score is not None:
                fix = "list `classes` in the order of the scores"
            ignored = config_line("columns.ignore", [table.reference(binding.predicted or 0)])
            fix += f"\nif the labels are another model's, leave them out with `{ignored}`"
            raise ReportgenError(what, table.at(None, binding.predicted), fix)


def _naming_scores(binding: Binding) -> str:
    line = config_line("columns.scores", dict.fromkeys(list(binding.scores)[:2], "COLUMN"))
    return f"check the names of the score columns, or give each class its own, as in `{line}`"


def refuse_unused_answer(binding: Binding, score: str, larger: str | None, coding: Coding) -> None:
    """With no threshold, the answers would be worked out from the scores, although a column holds them."""
    table, model = binding.table, binding.settings
    if model.threshold is not None or not binding.config.probabilities or model.direction == "lower":
        return
    default, rule = larger or top_class(score, range(len(coding.classes))), "the highest score"
    if coding.task.has_positive_class and not larger:
        if not (binding.scale or all(numbers_in(table, c).is_probability for c in binding.score_columns)):
            return
        default, rule = f"({score} >= 0.5)::INTEGER", "a threshold of 0.5"
    sliced = {table.find(slicing.column) for slicing in binding.config.sliced_columns}
    free = [c for c in binding.free if c not in sliced and not tells_correctness(table.names[c])]
    for column in table.with_few_values(free, 2 * len(coding.codes) + 2)[:MOST_LOOKED_AT]:
        codes = _as_classes(table, column, coding)
        if codes and _is_answer(binding, column, codes, score, default, coding):
            name, differing = table.reference(column), table.count(f"{codes} <> {default}")
            what = (
                f"{table.title(column)} looks like the model's own answer, "
                f"and differs from what {rule} gives on {counted(differing, 'row')}"
            )
            readings: Readings = {
                "that column holds the answers": {"columns.predicted": name},
                f"{rule} is to decide": binding.ignoring(column),
            }
            is_named_so = coding.task.has_positive_class and words(table.names[column]) & ANSWER_WORDS
            if is_named_so and is_cut_from(table, codes, score, ENOUGH_ROWS):
                raise CutOfScore(what, table.at(None, column), readings, name)
            raise Ambiguous(what, table.at(None, column), readings)


def _as_classes(table: Table, column: int, coding: Coding) -> str | None:
    """Give SQL for the codes of a column that holds the task's labels, or flags for a binary one."""
    labels = {cell: label for cell, label in labels_in(table, column).items() if not is_missing(label)}
    codes = {cell: coding.codes.get(coding.labels.known_name(label) or "") for cell, label in labels.items()}
    known = {cell: code for cell, code in codes.items() if code is not None}
    is_sound = len(known) == len(codes) and len(set(known.values())) > 1
    return lookup(table.text(column), known) if is_sound else None


def _is_answer(binding: Binding, column: int, codes: str, score: str, default: str, coding: Coding) -> bool:
    table = binding.table
    truth = None if binding.truth is None else label_codes((table, binding.truth), coding)
    if not table.count(f"{codes} <> {default}") or (truth and not table.count(f"{codes} <> {truth}")):
        return False
    is_named_so = words(table.names[column]) <= ANSWER_WORDS | {"model", "final"}
    if coding.task.has_positive_class and is_cut_from(table, codes, score, 2 if is_named_so else ENOUGH_ROWS):
        return True
    if not (is_named_so and truth):
        return False
    # A second rater's labels would lie nearer to the truth than to the model.
    return _kappa(table, codes, default) > max(_kappa(table, codes, truth), CLOSE_AGREEMENT)


def _kappa(table: Table, one: str, other: str) -> float:
    joint = _crossed(table, one, other)
    total, (rows, columns) = joint.total(), _margins(joint)
    by_chance = sum(n * columns[code] for code, n in rows.items()) / max(total, 1)
    return (sum(joint[code, code] for code in rows) - by_chance) / max(total - by_chance, 1)


def _crossed(table: Table, one: str, other: str) -> Counter[tuple[int, int]]:
    """Count the rows by two class codes. `other` may refer to the first as `code`."""
    rows = f"SELECT *, {one} AS code FROM {table.relation}"
    query = f"SELECT code, {other} AS other, {table.counted()} FROM ({rows}) WHERE code >= 0 AND other >= 0"
    return Counter({(a, b): n for a, b, n in table.db.rows(f"{query} GROUP BY ALL ORDER BY ALL")})


def _margins(joint: Counter[tuple[int, int]]) -> tuple[Counter[int], Counter[int]]:
    rows, columns = Counter[int](), Counter[int]()
    for (row, column), n in joint.items():
        rows[row] += n
        columns[column] += n
    return rows, columns
