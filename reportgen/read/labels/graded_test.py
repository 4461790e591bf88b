"""An ordinal test: the truth has two classes, and each model's grade is read as its score."""

from collections.abc import Iterable, Sequence

from reportgen.cases import MOST_TEST_GRADES
from reportgen.config import Config
from reportgen.errors import ReportgenError
from reportgen.read.columns.binding import Binding, Sample
from reportgen.read.labels.grades import unordered
from reportgen.read.notes import some
from reportgen.read.tables.spelling import as_number, cleaned, is_missing, key_of, labels_in
from reportgen.read.tables.table import Column


def with_grades_as_scores(samples: Sequence[Sample], config: Config) -> Config:
    """If `task: ordinal` is said of a two-class truth, rebind the columns and give a binary task's config."""
    if config.task != "ordinal" or config.ordered_metrics:
        return config
    true = {key_of(label) for label in _labels((c for sample in samples for c in sample.truths), config)}
    listed = {key_of(cleaned(label)) for label in config.classes}
    lists_the_truth = len(set(config.classes.values())) > 2 and true <= listed
    if not config.positive and (len(true) > 2 or lists_the_truth):
        return config
    bindings = [binding for sample in samples for binding in sample.models.values()]
    graded = [binding for binding in bindings if _takes_grades_as_score(binding, config)]
    if not graded:
        what = f"the truth has two classes, and no column of results has 3 to {MOST_TEST_GRADES} grades"
        fix = "remove `task`; or name the column of grades, as in `columns: {score: NAME}`"
        raise ReportgenError(what, config.at("task"), fix)
    grades = _labels(((binding.table, binding.score or 0) for binding in graded), config)
    changes: dict[str, object] = {"task": "binary"}
    is_order = len(listed) > 2 and listed & set(map(key_of, grades))
    if is_order and not lists_the_truth:
        changes["classes"] = {}
    given = {key_of(word) for binding in graded for word in binding.reading.numbers or ()}
    if any(as_number(grade) is None and key_of(grade) not in given for grade in grades):
        if not set(map(key_of, grades)) <= listed:
            raise unordered(sorted(grades), config if is_order else config.model_copy(update={"classes": {}}))
        order = list(dict.fromkeys(config.classes.values()))
        places = {label: order.index(name) + 1.0 for label, name in config.classes.items()}
        changes["read"] = config.read.model_copy(update={"numbers": places})
    elif is_order and (numbers := [as_number(x) or 0 for x in config.classes]) != sorted(numbers):
        what = f"the grades of a test are numbers, and `classes` lists them as {some(config.classes)}"
        fix = "remove `classes`; if low grades point to the positive class, add `direction: lower`"
        raise ReportgenError(what, config.at("classes"), fix)
    config = config.model_copy(update=changes)
    for binding in (binding for sample in samples for binding in sample.bindings):
        binding.config = config
    return config


def _labels(columns: Iterable[Column], config: Config) -> set[str]:
    no_result = {key_of(cleaned(label)) for label in config.abstain}
    labels = {label for column in columns for label in labels_in(*column).values()}
    return {label for label in labels if not is_missing(label) and key_of(label) not in no_result}


def _takes_grades_as_score(binding: Binding, config: Config) -> bool:
    """Say whether the model gives a few grades. If they are bound as its labels, they become its score."""
    table = binding.table
    for column in (binding.predicted, binding.score):
        if column is None:
            continue
        if column not in table.doubles and not table.with_few_values([column], 2 * MOST_TEST_GRADES):
            continue
        if 2 < len(set(map(key_of, _labels([(table, column)], config)))) <= MOST_TEST_GRADES:
            if column == binding.predicted:
                if binding.score is not None:
                    binding.score_unused(binding.score, "the grades are the score of an ordinal test")
                binding.predicted, binding.score, binding.scores = None, column, {}
            return True
    return False
