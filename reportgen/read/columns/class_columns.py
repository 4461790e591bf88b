"""Finding a score column for each class. They are matched by name, never by order."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from reportgen.read.column_names import (
    LABEL,
    NEGATIVE,
    PREDICTED,
    RAW_SCORE,
    SCORE,
    SUMMARY,
    folded,
    owner,
    words,
)
from reportgen.read.columns.binding import Binding
from reportgen.read.notes import Ambiguous, Readings, Undecided, counted, first_few, some
from reportgen.read.tables.numbers import numbers_in, numbers_in_each
from reportgen.read.tables.spelling import cleaned, key_of, keys_in, labels_in
from reportgen.read.tables.table import Table

Frame = tuple[str, str]  # what stands before and after the label: (".pred_", ""), ("P (y=", ")")
SCORE_WORDS = SCORE | RAW_SCORE | PREDICTED
TOKEN = re.compile(r"\d+\.0+(?!\d)|\d+|[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*|.")


def detect_class_columns(binding: Binding, true_labels: set[str]) -> None:
    table, config = binding.table, binding.config
    labels = true_labels | set(map(cleaned, [*config.classes, *config.classes.values(), *config.positive]))
    if binding.predicted is not None:
        labels |= set(labels_in(table, binding.predicted).values())
    label_for = _matcher(labels - {""})
    frames: dict[Frame, dict[str, int]] = defaultdict(dict)
    for column in binding.free:
        for frame, middle in _splits(table.names[column]):
            label = label_for(middle)
            if label is not None and (middle == label or label not in frames[frame]):
                frames[frame][label] = column
    numbers_in_each(table, {column for found in frames.values() for column in found.values()})
    ranked = [(_merit(table, frame, found), frame) for frame, found in frames.items() if found]
    best = max((merit for merit, _ in ranked), default=(0, 0))
    if not best[1]:
        return
    readings = {frozenset(frames[frame].values()): frame for merit, frame in ranked if merit == best}
    if binding.predicted is not None:  # lr_pred goes with lr_prob_0 and lr_prob_1
        whose = owner(table.names[binding.predicted])
        readings = {
            own: frame for own, frame in readings.items() if owner(" ".join(frame)) == whose
        } or readings
    options = [_completed(binding, frame, frames[frame]) for frame in readings.values()]
    if len(options) > 1 or options[0] is None:
        found = [frames[frame] for frame in readings.values()]
        raise _undecided(binding, found, next(iter(readings.values())))
    binding.scores = options[0]
    binding.taken |= set(binding.scores.values())
    stem = folded("".join(next(iter(readings.values()))))
    namesakes = [c for c in binding.free if stem and folded(table.names[c]) == stem]
    if binding.predicted is None and namesakes and keys_in(table, namesakes[0]) <= set(map(key_of, labels)):
        binding.predicted = binding.detected(
            "predicted", namesakes[0], "the score columns are named after it"
        )
    names = [table.reference(column) for column in sorted(binding.scores.values())]
    why = f"{'each' if names[1:] else 'it'} is named after a class and holds numbers"
    binding.guess("columns.scores", first_few(names), why)


def _matcher(labels: set[str]) -> Callable[[str], str | None]:
    """Make a function that finds the label in part of a name, whatever its case or punctuation."""
    by_key = {key_of(label): label for label in sorted(labels)}
    by_letters: dict[str, set[str]] = defaultdict(set)
    for key in by_key:
        by_letters[folded(key)].add(key)

    def label_for(text: str) -> str | None:
        label = cleaned(text)
        if label in labels or key_of(label) in by_key:
            return label if label in labels else by_key[key_of(label)]
        # R and SQL turn "T cell" into T.cell or T_cell.
        keys = by_letters.get(folded(text), set()) if text[0].isalpha() and text[-1].isalnum() else set()
        return by_key[next(iter(keys))] if len(keys) == 1 else None

    return label_for


def _splits(name: str) -> Iterator[tuple[Frame, str]]:
    name = unicodedata.normalize("NFC", name)
    edges = [token.start() for token in TOKEN.finditer(name)] + [len(name)]
    for start in edges[:14]:
        for end in edges[-6:]:
            middle = name[start:end]
            if middle and middle == middle.strip():
                yield (name[:start].casefold(), name[end:].casefold()), middle


def _merit(table: Table, frame: Frame, found: dict[str, int]) -> tuple[int, int]:
    """More classes first, then probabilities before other scores. Zero for columns that are no scores."""
    around = words(" ".join(frame))
    if around & NEGATIVE or not all(_is_single_number(table, column) for column in found.values()):
        return 0, 0
    continuous = any(numbers_in(table, column).is_continuous for column in found.values())
    if around & SCORE_WORDS and (max(map(len, found)) > 1 or _introduces_a_class(frame)):
        within = all(numbers_in(table, column).is_probability for column in found.values())
        return (len(found), 1 + within) if continuous or around & SCORE else (0, 0)
    if frame == ("", "") and continuous:
        return len(found), 2
    return (len(found), 2) if continuous and sum_to_one(table, found.values()) else (0, 0)


def _introduces_a_class(frame: Frame) -> bool:
    """The 0 in "prob_0" is a class; the one in "model0_score" is not."""
    before, after = (re.findall(r"[^\W\d_]+", side) for side in frame)
    return frame[0].endswith("=") or bool(
        set(before[-1:] or after[:1]) & (SCORE_WORDS | LABEL | {"is", "of"})
    )


def _is_single_number(table: Table, column: int) -> bool:
    return numbers_in(table, column).is_numeric and not numbers_in(table, column).width


def sum_to_one(table: Table, columns: Iterable[int], exceptions: float = 0.05) -> bool:
    """`exceptions` is the share of rows that need not."""
    numbers = [numbers_in(table, column) for column in columns]
    if len(numbers) < 2 or not all(each.is_probability for each in numbers):
        return False
    total = f"list_sum([{', '.join(each.sql for each in numbers)}])"
    rounding = min(0.005 * len(numbers) + 0.001, 0.05)
    return table.count(f"abs({total} - 1) > {rounding}") <= table.rows * exceptions


def _siblings(binding: Binding, frame: Frame, found: dict[str, int]) -> dict[str, int]:
    """Columns of the same pattern that name no known label."""
    pattern = re.compile(f"{re.escape(frame[0])}(.+){re.escape(frame[1])}", re.IGNORECASE)
    table, others = binding.table, sorted(set(binding.free) - set(found.values()))
    named = {match[1]: c for c in others if (match := pattern.fullmatch(table.names[c]))}
    numbers_in_each(table, named.values())
    return {label: column for label, column in named.items() if _is_single_number(table, column)}


def _completed(binding: Binding, frame: Frame, found: dict[str, int]) -> dict[str, int] | None:
    """Add the classes that the model knows and the data lacks; give None if the pattern is chance."""
    table, siblings = binding.table, _siblings(binding, frame, found)
    if not siblings or sum_to_one(table, found.values(), exceptions=0):
        return found
    shares = {label: c for label, c in siblings.items() if numbers_in(table, c).is_probability}
    trials = [shares, {x: c for x, c in shares.items() if numbers_in(table, c).is_continuous}]
    trials += [{}, *({label: column} for label, column in list(shares.items())[:20])]
    for exceptions in (0, 0.05):
        for extra in trials:
            if sum_to_one(table, [*found.values(), *extra.values()], exceptions):
                return found | extra
    if frame == ("", ""):
        _refuse_dropped_class(binding, found, _neighbours(table, found, siblings))
        return found
    if len(found) < 2:
        return None  # score_1 beside score_2 is more likely two models
    are_raw = not all(numbers_in(table, column).is_probability for column in found.values())
    # A softmax that lacked a class would be wrong for all the others.
    are_logits = words(" ".join(frame)) & RAW_SCORE or binding.config.probabilities == "softmax"
    classes = {label: c for label, c in siblings.items() if not words(label) <= SUMMARY | PREDICTED}
    if are_raw and (len(found) > 2 or are_logits):
        return found | classes
    _refuse_dropped_class(binding, found, classes)
    return found


def _neighbours(table: Table, found: dict[str, int], siblings: dict[str, int]) -> dict[str, int]:
    """With nothing around the labels, any name fits the pattern; a class's column stands with the others."""
    plain = {
        column: label
        for label, column in siblings.items()
        if numbers_in(table, column).is_continuous and not words(label) & (SCORE_WORDS | SUMMARY)
    }
    first, last = min(found.values()), max(found.values())
    while first - 1 in plain:
        first -= 1
    while last + 1 in plain:
        last += 1
    return {label: column for column, label in plain.items() if first <= column <= last}


def _refuse_dropped_class(binding: Binding, found: dict[str, int], others: dict[str, int]) -> None:
    """Scores that do not sum to 1 cannot show whether a like column is a class that no case has."""
    table = binding.table
    own = [numbers_in(table, column) for column in found.values()]
    low, high = min(each.low for each in own), max(each.high for each in own)
    low, high = (0, 1) if low >= 0 and high <= 1 else (low - (high - low) / 2, high + (high - low) / 2)
    top = f"greatest({', '.join(each.sql for each in own)})"
    alike = {
        x: c
        for x, c in others.items()
        if low <= numbers_in(table, c).low <= numbers_in(table, c).high <= high
    }
    winners = {x: c for x, c in alike.items() if table.count(f"{numbers_in(table, c).sql} > {top}")}
    if len(found) > 1 and winners:
        first = next(iter(winners.values()))
        rows = table.count(f"{numbers_in(table, first).sql} > {top}")
        what = f"{table.title(first)} names no true class, but has the top score on {counted(rows, 'row')}"
        readings: Readings = {
            "it is the score of a class that no case has": {"classes": [*found, *winners]},
            "it is not a class's score": binding.ignoring(*winners.values()),
        }
        raise Ambiguous(what, table.at(None, first), readings)


def _undecided(binding: Binding, readings: list[dict[str, int]], frame: Frame) -> Undecided:
    table = binding.table
    if len(readings[0]) == 1:
        columns = {c for found in readings for c in found.values()}
        return binding.undecided(
            "score", sorted(columns | set(_siblings(binding, frame, readings[0]).values()))
        )
    options = [{label: table.reference(column) for label, column in found.items()} for found in readings]
    what = f"several sets of columns could be the scores, such as {some(min(o.values()) for o in options)}"
    return Undecided(what, table.at(), "columns.scores", "Which columns hold the model's scores?", options)
