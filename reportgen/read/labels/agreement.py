"""Refusing labels that would make a plausible report out of a mismatch."""

import re
from collections.abc import Collection, Iterable
from difflib import SequenceMatcher
from itertools import count

from reportgen.config import Config
from reportgen.config.fixes import as_yaml
from reportgen.errors import ReportgenError, did_you_mean
from reportgen.read.labels.cells import REGRESSION, Labels, if_a_score
from reportgen.read.labels.codings import refuse_signs_against_zero_one
from reportgen.read.labels.no_result import NoResult, means_no_result
from reportgen.read.labels.unlisted import IF_FREE_TEXT
from reportgen.read.notes import Ambiguous, Readings, choices, config_line, shown, some
from reportgen.read.tables.spelling import (
    as_number,
    cleaned,
    conventional_pair,
    key_of,
    natural_order,
    outline,
)
from reportgen.read.tables.table import Column

MEASUREMENTS = "these are measurements, not classes: few values occur twice"
CODE = re.compile(r"(label|class|category|cat|c)?[ _]?-?\d+|true|false", re.IGNORECASE)
MOST_LOOKALIKES = 20  # classes that one error settles


def check_labels(labels: Labels, config: Config) -> None:
    true = labels.classes_in(labels.truths)
    if not true:
        return
    _check_signs(labels, config)
    _check_listed(labels, config)
    for column in labels.cells:
        _check_last_row(labels, column)
    _check_lookalikes(labels, config)
    _check_measurements(labels, config)
    for column in labels.answers:
        _check_answers(labels, column, true, config)


def _check_signs(labels: Labels, config: Config) -> None:
    cells = (label for column in labels.truths for label in labels.cells[column].values())
    true = {key_of(label): label for label in cells if labels.is_class(label)}
    explained = {key_of(cleaned(label)) for label in (*config.classes, *config.abstain, *labels.scored)}
    for binding in labels.bindings:
        refuse_signs_against_zero_one(binding, true, explained)


def _check_listed(labels: Labels, config: Config) -> None:
    present = labels.classes_in(labels.cells) | set(labels.remembered)
    unlisted = sorted(name for name in present if not labels.is_listed(name))
    absent = [label for label, name in config.classes.items() if name not in present]
    if unlisted and absent:
        what = f"`classes` lists {some(absent)}, which no case has, but not {some(unlisted)}"
        fix = did_you_mean(absent[0], unlisted, "list the labels as the file writes them")
        if all(map(str.isdecimal, unlisted)) and not any(map(str.isdecimal, absent)):
            fix = _naming_numbers(dict(zip(map(str, count(int("0" not in unlisted))), absent, strict=False)))
        raise ReportgenError(what, config.at("classes"), fix + _if_only_predicted(unlisted, labels))
    seen = {key_of(label) for cells in labels.cells.values() for label in cells.values()}
    _check_not_reversed(labels, seen, config)
    only_predicted = set(unlisted) - labels.classes_in(labels.truths)
    for word in config.abstain:
        if key_of(cleaned(word)) not in seen and (near := did_you_mean(word, only_predicted, "")):
            raise ReportgenError(f"no prediction is {shown(word)}", config.at("abstain"), near)
    if both := [w for w in config.positive if labels.abstains(cleaned(w))]:
        what = f"{shown(both[0])} is both positive and no answer"
        raise ReportgenError(what, config.at("abstain"), "remove it from `abstain` or from `positive`")


def _if_only_predicted(names: Iterable[str], labels: Labels) -> str:
    return f"\n{IF_FREE_TEXT}" if set(names) - labels.classes_in(labels.truths) else ""


def _check_not_reversed(labels: Labels, seen: set[str], config: Config) -> None:
    """PyTorch's class_to_idx maps names to numbers, which as `classes` would rename nothing."""
    names = {number: label for label, number in config.classes.items() if not label.isdecimal()}
    is_reversed = len(names) == len(config.classes) > 2 and all(map(str.isdecimal, names))
    is_unused = {*seen, *map(key_of, labels.scored)}.isdisjoint(map(key_of, config.classes))
    if is_reversed and is_unused and not labels.resume:  # one night need not hold any of the names
        what = "`classes` gives each name a number, but the files hold the numbers"
        raise ReportgenError(what, config.at("classes"), _naming_numbers(names))


def _naming_numbers(names: dict[str, str]) -> str:
    return f"to name numbered classes, put each number first, as in `{config_line('classes', names)}`"


def _check_lookalikes(labels: Labels, config: Config) -> None:
    """A slip would become a class of its own, or turn a positive case into a negative one."""
    names = sorted(labels.classes_in(labels.cells))
    positives = {labels.name_of(cleaned(label)) for label in config.positive}.intersection(names)
    first: dict[str, str] = {}
    pairs = [(first.setdefault(outline(name), name), name) for name in names]
    if len(names) - len(positives) > 1:
        uses = labels.uses()
        rare = [name for name in names if name not in positives and uses[name] <= 2]
        pairs += [(p, x) for p in sorted(positives) for x in rare if uses[p] > uses[x] and _is_typo(x, p)]
    alike: dict[str, list[str]] = {}
    for one, other in pairs:
        if one != other and not (labels.is_listed(one) and labels.is_listed(other)):
            alike.setdefault(one, [one]).append(other)
    if not alike:
        return
    uses, true = labels.uses(), labels.classes_in(labels.truths)
    groups = [sorted(dict.fromkeys(own), key=lambda x: (x not in true, -uses[x])) for own in alike.values()]
    groups = groups[:MOST_LOOKALIKES]
    joined = {other: one for one, *others in groups for other in others}
    apart = list(dict.fromkeys(name for group in groups for name in group))
    one, other, *_ = groups[0]
    what = f"{shown(other)} looks like another spelling of {shown(one)}"
    if len(joined) > 1:
        what += f", and so on for {some([name for name in joined if name != other])}"
    fix = f"if they are one class, add `classes: {as_yaml(joined)}`"
    fix += f"\nif they are two, add `classes: {as_yaml(apart)}`"
    raise ReportgenError(what, labels.where(other, labels.cells), fix + _if_only_predicted(apart, labels))


def _is_typo(word: str, of: str) -> bool:
    """Labels in a series, such as "grade 1" or "type A", differ in a short last word, and are no typos."""
    in_series = any(re.search(r"\d|[\W_]\w{1,3}$|[+-]$", label) for label in (word, of))
    alike = abs(len(word) - len(of)) <= 1 and SequenceMatcher(None, key_of(word), key_of(of)).ratio() > 0.82
    return alike and not in_series


def _check_measurements(labels: Labels, config: Config) -> None:
    """One value of a numeric column against the rest makes a report of any column at all."""
    for table, column in labels.truths if config.positive and not config.classes else []:
        names = labels.classes_in([(table, column)])
        if len(names) > max(10, 0.8 * table.rows) and None not in map(as_number, names):
            raise ReportgenError(MEASUREMENTS, table.at(None, column), REGRESSION)


def _check_answers(labels: Labels, column: Column, true: set[str], config: Config) -> None:
    answers = labels.classes_in([column])
    vouched = {labels.name_of(cleaned(label)) for label in [*config.positive, *config.classes]}
    vouched |= set(map(labels.name_of, labels.scored))
    strange = sorted(answers - true - vouched, key=natural_order)
    known = sorted(true, key=natural_order)
    if not strange or (len(true | answers) <= 2 and (answers & true or _is_pair(true | answers))):
        return
    at = labels.where(strange[0], [column])
    numeric = all(as_number(name) is not None for name in true | answers)
    if numeric and len(strange) > max(10, len(answers) / 2) and len(true) > column[0].rows / 2:
        raise ReportgenError(MEASUREMENTS, at, REGRESSION)
    # Labels 1 and 2 against predictions 0 and 1 overlap, and would score as three classes.
    shifted = numeric and len(true) > 1 and any(_shifted(answers, step) == true for step in (1, -1))
    if (not answers & true and len(true | answers) > 1) or shifted:
        used = sorted(answers, key=natural_order)
        what = f"the predictions use {some(used)}, but the truth uses {some(known)}"
        if shifted:
            readings: Readings = {
                f"the model counts the classes from {used[0]}, and the truth from {known[0]}": {
                    "read.predicted_as": dict(zip(used, known, strict=True))
                },
                "both number the classes alike": {"classes": sorted(true | answers, key=natural_order)},
            }
            raise Ambiguous(what, at or column[0].at(), readings)
        if len(used) == len(known) == 2:
            raise Ambiguous(what, at or column[0].at(), _pairings(used, known))
        fix = renaming(used, known)
        if numeric and len(answers) > len(true):
            fix += f"\n{if_a_score(column)}"
        raise ReportgenError(what, at, fix)
    if len(true) == 2 and (config.positive or _is_pair(true)):
        what = f"{some(strange)} is predicted, but the truth has only {some(known)}"
        if all(map(means_no_result, strange)):
            raise NoResult(what, at, strange, [*known, *strange], config)
        renamed = " or ".join(f"`{config_line('classes', {strange[0]: name})}`" for name in known)
        fix = (
            f"if it means that the model gave no answer, add `abstain: {as_yaml(strange[:6])}`\n"
            f"if it is another name for a class, add {renamed}\n"
            f"if it is a class of its own, add `classes: {as_yaml([*known, *strange[:6]])}`\n"
            f"{IF_FREE_TEXT}"
        )
        fix += f"\n{if_a_score(column)}" * numeric
        raise ReportgenError(what, at, fix)


def renaming(predicted: Collection[str], true: Collection[str]) -> str:
    """How to join two vocabularies."""
    advice, codes, names = _to_rename(predicted, true)
    if len(codes) == len(names) == 2:
        return choices(_pairings(predicted, true))
    return f"{advice}, as in `classes: {as_yaml(dict.fromkeys(codes[:3], 'NAME'))}`"


def _pairings(predicted: Iterable[str], true: Iterable[str]) -> Readings:
    _, codes, names = _to_rename(predicted, true)
    orders = (dict(zip(codes, order, strict=True)) for order in (names, names[::-1]))
    return {f"{shown(codes[0])} is {shown(own[codes[0]])}": {"classes": own} for own in orders}


def _to_rename(predicted: Iterable[str], true: Iterable[str]) -> tuple[str, list[str], list[str]]:
    """Give the advice, the labels to rename and the names to keep, which are those that mean something."""
    predicted, true = (sorted(labels, key=natural_order) for labels in (predicted, true))
    if all(map(CODE.fullmatch, predicted)) and not all(map(CODE.fullmatch, true)):
        return "give each of the model's labels the name that the truth uses", predicted, true
    return "give each true label the name that the predictions use", true, predicted


def _is_pair(names: set[str]) -> bool:
    return conventional_pair(map(key_of, names)) is not None


def _shifted(names: set[str], step: int) -> set[str]:
    return {f"{(as_number(name) or 0) + step:g}" for name in names}


def _check_last_row(labels: Labels, place: Column) -> None:
    """A file cut off in its last label still parses, and the stump would become a class."""
    table, column = place
    if column != table.columns[-1] or not table.parts[-1].cut_short:
        return
    query = f"SELECT {table.text(column)}, {table.last_place} FROM {table.relation} ORDER BY 2 DESC LIMIT 1"
    cell, last = table.db.row(query)
    label = labels.cells[place].get(cell, "")
    if not labels.is_class(label) or labels.is_listed(labels.name_of(label)) or as_number(label) is not None:
        return
    longer = [x for x in labels.cells[place].values() if x != label and x.startswith(label)]
    if longer and labels.uses()[labels.name_of(label)] == 1:
        what = f"the file ends with {shown(label)}, which looks like the start of {shown(longer[0])}"
        fix = "copy the file again if it was cut short; if it is whole, end its last line"
        raise ReportgenError(what, table.at(last, column), fix)
