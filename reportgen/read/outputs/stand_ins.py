"""Scores that an instrument writes as words, such as Undetermined or >3.5, and the numbers given for them."""

from reportgen.read.columns.binding import Binding
from reportgen.read.tables.database import literal
from reportgen.read.tables.numbers import is_one_of, numbers_in
from reportgen.results.provenance import StandIn


def put_numbers_for_words(binding: Binding) -> None:
    """Replace the words among the scores only: the same word may be a label elsewhere."""
    binding.scores = {label: _with_numbers(binding, column) for label, column in binding.scores.items()}
    if binding.score is not None:
        binding.score = _with_numbers(binding, binding.score)


def _with_numbers(binding: Binding, column: int) -> int:
    table, given = binding.table, binding.reading.numbers
    if not given or column in table.sources:
        return column
    mark = "," if numbers_in(table, column).comma else "."
    cases = []
    for word, number in given.items():
        is_it = is_one_of(table, column, [word])
        if number == "missing":
            cases.append(f"WHEN {is_it} THEN ''")
        elif rows := table.count(is_it):
            cases.append(f"WHEN {is_it} THEN {literal(repr(number).replace('.', mark))}")
            stand_in = StandIn(column=table.reference(column), word=word, number=number, rows=rows)
            binding.notes.stand_ins += [stand_in] if stand_in not in binding.notes.stand_ins else []
    if not cases:
        return column
    return table.derive(column, [f"CASE {' '.join(cases)} ELSE {table.text(column)} END"])[0]
