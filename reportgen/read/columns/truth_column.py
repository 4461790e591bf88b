"""Finding the column of true labels."""

from reportgen.errors import ReportgenError
from reportgen.read.column_names import TRUTH, Fit, id_fit, owner, truth_fit, words
from reportgen.read.columns.binding import Binding, Sample
from reportgen.read.columns.candidates import (
    BY_NAME,
    best_named,
    could_be_labels,
    holds_labels,
    only_reading,
    score_candidates,
)
from reportgen.read.columns.one_hot import detect_one_hot_truth
from reportgen.read.columns.recodings import without_recodings
from reportgen.read.notes import config_line
from reportgen.read.tables.database import lookup
from reportgen.read.tables.numbers import numbers_in
from reportgen.read.tables.spelling import cleaned, conventional_pair, key_of, keys_in, labels_in
from reportgen.read.tables.table import Table


def detect_truth(sample: Sample) -> None:
    first = sample.bindings[0]
    holders = [first] if first.model is None else [sample.bindings_of(table)[0] for table in sample.tables]
    # Where one file clearly holds the truth, "label" in another is that model's answer.
    clear = [b for b in holders if any(truth_fit(b.table.names[c]) > Fit.LOOSE for c in b.free)]
    for binding in clear or holders:
        binding.truth = detect_one_hot_truth(binding, sample)
        if binding.truth is None:
            binding.truth = _truth(binding)
    if not sample.truths:
        first.truth = _unnamed_truth(first)


def _truth(binding: Binding) -> int | None:
    table = binding.table
    # "Obs" and "reference" may number the rows.
    fit, columns = best_named(
        binding, truth_fit, lambda column: len(table.values(column)) < max(table.rows, 6)
    )
    if not columns:
        fit, columns = best_named(binding, truth_fit, lambda column: True)
    if len(columns) > 1:  # "True" may be the probability of a class of that name
        columns = [column for column in columns if holds_labels(binding, column)] or columns
    if fit is Fit.LOOSE and binding.model and binding.predicted is None:
        scores = [binding.score] if binding.score is not None else score_candidates(binding)
        if len(scores) == 1:
            columns = _without_answers(binding, columns, scores[0])
    is_alone = len(binding.config.models) == 1  # several models must share one truth
    if is_alone and binding.predicted is not None and (about := owner(table.names[binding.predicted])):
        # predicted_stage goes with true_stage, and not with true_site.
        columns = [c for c in columns if owner(table.names[c]) - TRUTH == about] or columns
    return only_reading(binding, "truth", without_recodings(binding, columns), BY_NAME)


def _without_answers(binding: Binding, columns: list[int], score: int) -> list[int]:
    """Keep the columns with names like "label" that could be the truth and not the model's own label."""
    table, numbers = binding.table, numbers_in(binding.table, score)
    cut = [column for column in columns if _follows_from(table, column, score)]
    if len(columns) == 2 and len(cut) == 1:
        binding.predicted = binding.detected("predicted", cut[0], "it follows from the score")
        return [column for column in columns if column not in cut]
    if len(columns) == 1 and (cut or (numbers.is_probability and numbers.low >= 0.5)):
        keys, others = (
            keys_in(table, columns[0]),
            (c for c in binding.free[:200] if c not in (*columns, score)),
        )
        return columns + [c for c in others if not id_fit(table.names[c]) and keys_in(table, c) == keys]
    return columns


def _unnamed_truth(binding: Binding) -> int:
    table = binding.table
    columns = [c for c in binding.free if not id_fit(table.names[c]) and could_be_labels(binding, c)]
    if binding.model is None and len(table.columns) <= 2 and len(columns) == 1:
        return binding.detected("truth", columns[0], "it is the only column of labels in the truth file")
    if binding.predicted is not None:
        called, answers = words(table.names[binding.predicted]), keys_in(table, binding.predicted)
        inside = [c for c in columns if table.names[c] and words(table.names[c]) < called]
        if len(inside) == 1 and keys_in(table, inside[0]) & answers:
            return binding.detected("truth", inside[0], "the column of predictions is named after it")
        # Any input can be 0/1 or yes/no, so only distinctive labels are evidence.
        alike = [c for c in columns if len(keys_in(table, c) & answers) >= max(2, len(answers) / 2)]
        if len(alike) == 1 and not conventional_pair(answers) and not numbers_in(table, alike[0]).is_numeric:
            return binding.detected("truth", alike[0], "no other column holds the labels that are predicted")
    named = {key_of(cleaned(label)) for label in binding.config.positive}
    holders = [c for c in columns if named and named <= keys_in(table, c)]
    if len(holders) == 1 and _can_only_be_truth(binding, holders[0]):
        return binding.detected("truth", holders[0], "no other column holds the positive label")
    what = f"nothing says which column of {table.name} holds the true label"
    elsewhere = "if the true labels are in another file, add `truth: FILE`" if binding.model else ""
    part = table.parts[0]
    sheets = part.sheets_with(None) if binding.model and part.sheets_with and not binding.config.truth else []
    if sheets:
        file = binding.settings.file.written
        line = config_line(
            "truth", {"file": file, "read": {"sheet": sheets[0] if len(sheets) == 1 else "NAME"}}
        )
        elsewhere = f"if the true labels are on another sheet, add `{line}`\n{elsewhere}"
    if columns or sheets:
        # Only the first few are offered.
        columns.sort(key=lambda column: (column not in holders, _unlike_truth(binding, column)))
        doubt = binding.undecided(
            "truth", columns, what, "\n".join(filter(None, [table.listing(), elsewhere]))
        )
        doubt.other_sheets = sheets
        raise doubt
    fix = f"name it, as in `columns: {{truth: NAME}}`; {table.listing()}\n{elsewhere}"
    raise ReportgenError(what, table.at(), fix.strip())


def _can_only_be_truth(binding: Binding, column: int) -> bool:
    """Rule out an input, which may well be yes/no or a number, and the model's own answers."""
    table = binding.table
    if numbers_in(table, column).is_numeric or conventional_pair(keys_in(table, column)):
        return False
    if binding.model is None or binding.predicted is not None:
        return True
    scores = [binding.score] if binding.score is not None else score_candidates(binding)
    return bool(scores) and not any(_follows_from(table, column, score) for score in scores)


def _unlike_truth(binding: Binding, column: int) -> tuple[bool, int, bool, int]:
    """Rank by the labels that are predicted, then by name, then a pair such as 0 and 1, then by fewest."""
    table, keys = binding.table, keys_in(binding.table, column)
    is_predicted = binding.predicted is not None and keys == keys_in(table, binding.predicted)
    is_pair = len(keys) == 2 and conventional_pair(keys) is not None
    return (
        not is_predicted,
        -truth_fit(table.names[column]),
        not is_pair,
        len(keys) if len(keys) > 1 else table.rows,
    )


def _follows_from(table: Table, label: int, score: int) -> bool:
    """Tell whether a column has two labels, and changes from one to the other at a score of 0.5."""
    numbers, keys = numbers_in(table, score), keys_in(table, label)
    if len(keys) != 2 or numbers.width:
        return False
    pair, spelt = conventional_pair(keys), labels_in(table, label)
    for upper in [pair[1]] if pair else keys:
        sides = {cell: int(key_of(each) == upper) for cell, each in spelt.items() if key_of(each) in keys}
        side = lookup(table.text(label), sides)
        if not table.count(f"{numbers.sql} <> 0.5 AND ({side} = 1) <> ({numbers.sql} > 0.5)"):
            return True
    return False
