"""A probability for each class, in columns that name the classes while the labels number them."""

from reportgen.read.columns.binding import UNUSED, Binding
from reportgen.read.columns.class_columns import sum_to_one
from reportgen.read.columns.families import families_in
from reportgen.read.notes import Undecided, first_few, some
from reportgen.read.tables.numbers import numbers_in
from reportgen.read.tables.spelling import is_missing, key_of, labels_in, natural_order


def match_scores_to_codes(binding: Binding, true_labels: set[str]) -> bool:
    """Tell whether there are such columns. The predicted labels show which is whose; their order does not."""
    table = binding.table
    answers = {} if binding.predicted is None else labels_in(table, binding.predicted)
    classes = {key_of(x): x for x in sorted({*true_labels, *answers.values()}) if not is_missing(x)}
    families = (own for own in families_in(table, binding.free) if own.role in ("score", "predicted"))
    sets = [sorted(own.columns.values()) for own in families if len(own.columns) == len(classes)]
    sets = [columns for columns in sets if sum_to_one(table, columns)]
    if len(sets) != 1 or binding.config.report == "nightly":  # where one night may not show it
        return False
    columns, labels = sets[0], sorted(classes.values(), key=natural_order)
    names = list(map(table.reference, columns))
    if matched := _by_top_score(binding, columns, labels):
        binding.scores = matched
        value = first_few([f"{table.reference(column)} for {label}" for label, column in matched.items()])
        binding.guess("columns.scores", value, "each is the highest exactly where its class is predicted")
    elif len(labels) == 2 or binding.config.positive:
        return False  # one of them may do, as the positive class's score
    elif binding.predicted is None:
        what = f"{some(names)} are a probability for each class, but the labels are {some(labels)}"
        question, in_order = "Which class is each column for?", dict(zip(labels, names, strict=True))
        more = "check each pair: it follows the order of the columns"
        raise Undecided(what, table.at(), "columns.scores", question, [in_order], more)
    else:
        reason = (
            "nothing shows which class each is for; to use them, give each label its column in the config"
        )
        binding.guess("columns.scores", first_few(names) + UNUSED, reason)
    binding.taken |= set(columns)
    return True


def _by_top_score(binding: Binding, columns: list[int], labels: list[str]) -> dict[str, int] | None:
    table = binding.table
    if binding.predicted is None:
        return None
    vector = f"[{', '.join(numbers_in(table, column).sql for column in columns)}]"
    rows = f"SELECT {table.text(binding.predicted)} AS cell, {vector} AS v FROM {table.relation}"
    untied = "list_max(v) > list_reverse_sort(v)[2]"
    found = table.db.rows(f"SELECT DISTINCT cell, list_position(v, list_max(v)) FROM ({rows}) WHERE {untied}")
    answers = labels_in(table, binding.predicted)
    pairs = {(key_of(answers[c]), columns[top - 1]) for c, top in found if not is_missing(answers.get(c, ""))}
    matched, spare = dict(pairs), set(columns) - {column for _, column in pairs}
    if not len(pairs) == len(matched) == len(columns) - len(spare) or len(spare) > 1:
        return None
    # A class that is never predicted has the column that is left.
    return {label: matched[key_of(label)] if key_of(label) in matched else min(spare) for label in labels}
