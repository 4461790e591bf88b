"""What reading cannot settle by itself, put to the user as questions."""

import shlex
from collections.abc import Callable, Sequence
from copy import deepcopy
from typing import Any, TypeVar

import numpy as np

from reportgen.cases import Dataset
from reportgen.config import Config
from reportgen.config.schema import MAX_MODELS
from reportgen.errors import ReportgenError
from reportgen.read.labels.no_result import NoResult, means_no_result
from reportgen.read.notes import Ambiguous, Incomplete, Undecided, WordAmongScores, shown, some
from reportgen.read.outputs.answers import CutOfScore
from reportgen.read.tables.spelling import conventional_pair, key_of
from reportgen.render.wording import upper_first
from reportgen.starter.draft import Ask, AskNumber, Draft

Found = TypeVar("Found")

OUTPUTS = {"predicted": "labels", "score": "numbers", "scores": "a number for each class"}
ANSWERS = {
    ("match", "position"): "In order: the first row with the first, and so on",
    ("probabilities", "softmax"): "Yes, take their softmax",
    ("probabilities", "false"): "No, use them as they stand",
}


def answered(
    draft: Draft, ask: Ask | None, attempt: Callable[[Config], Found], ask_number: AskNumber | None = None
) -> Found:
    """Tries again after each question."""
    asked = set()
    while True:
        try:
            return attempt(draft.config())
        except Undecided as doubt:
            if doubt.setting == "positive" and set_aside_third_label(draft, doubt.options, ask):
                continue
            if (doubt.setting, doubt.file) in asked:
                raise
            asked.add((doubt.setting, doubt.file))
            _answer(draft, doubt, ask)
        except CutOfScore as found:
            if ("cut", found.problems[0].what) in asked:
                raise
            asked.add(("cut", found.problems[0].what))
            draft.take("columns", {"predicted": found.column}, found.problems[0].at)
        except Ambiguous as doubt:
            if ("reading", doubt.problems[0].what) in asked:
                raise
            asked.add(("reading", doubt.problems[0].what))
            if not _settle_by_positive(draft, doubt, attempt):
                _choose_reading(draft, doubt, ask)
        except NoResult as doubt:
            if ("abstain", doubt.found[0]) in asked:
                raise
            asked.add(("abstain", doubt.found[0]))
            if not _set_aside(draft, doubt.found, doubt.otherwise.capitalize(), ask):
                draft.settings["classes"] = doubt.classes
        except WordAmongScores as doubt:
            if not (ask and ask_number) or ("word", doubt.word) in asked:
                raise
            asked.add(("word", doubt.word))
            _settle_word(draft, doubt, ask, ask_number)
        except Incomplete as gaps:
            question = "; ".join(problem.what for problem in gaps.problems) + ". What should happen to them?"
            if ask and ask(
                question, ["Leave them out, and say so in the report", "Stop, so I can mend the file"]
            ):
                raise
            draft.settings["missing"] = "drop"


def _settle_by_positive(draft: Draft, doubt: Ambiguous, attempt: Callable[[Config], object]) -> bool:
    """Take 1 for the class that the user named. It may be 0, so the answers must bear that out."""
    positive = key_of(draft.settings.get("positive", ""))
    for settings in doubt.readings.values():
        classes = settings.get("classes")
        names = {key_of(code): key_of(x) for code, x in classes.items()} if isinstance(classes, dict) else {}
        if set(names) != {"0", "1"} or names["1"] != positive:
            continue
        trial = deepcopy(draft)
        trial.take("classes", classes, None)
        try:
            found = answered(trial, None, attempt)
        except ReportgenError:
            return False
        if isinstance(found, Dataset) and _beats_chance(found):
            draft.take("classes", classes, None)
            draft.comments["classes"] = "a guess, from the positive class: check that 1 stands for it"
            return True
    return False


def _beats_chance(dataset: Dataset) -> bool:
    def odds_favour(truth: np.ndarray, predicted: np.ndarray, count: np.ndarray) -> bool:
        tn, fp, fn, tp = (float(count[(truth == t) & (predicted == p)].sum()) for t in (0, 1) for p in (0, 1))
        return tp * tn > fp * fn

    return all(
        odds_favour(cases.truth, own.predicted, cases.count)
        for cases in dataset.samples
        for own in cases.models.values()
        if own.predicted is not None
    )


def _choose_reading(draft: Draft, doubt: Ambiguous, ask: Ask | None) -> None:
    if ask is None:
        raise doubt
    question = f"{upper_first(doubt.problems[0].what)}. Which is true?"
    settings = list(doubt.readings.values())[ask(question, list(map(upper_first, doubt.readings)))]
    for setting, value in settings.items():
        section, _, key = setting.partition(".")
        value = {key: value} if key else value
        draft.take(section, value, doubt.problems[0].at)


def _settle_word(draft: Draft, doubt: WordAmongScores, ask: Ask, ask_number: AskNumber) -> None:
    options = [
        "A result: nothing was detected, or it is off the scale",
        "No result: the test failed, so count them apart",
        "A slip: stop, so I can mend the file",
    ]
    chosen = ask(f"Some scores read {shown(doubt.word)}. What does that mean?", options)
    if chosen == 1:
        draft.settings["abstain"] = [*draft.settings.get("abstain", []), doubt.word]
    elif (
        chosen == 0
        and (number := ask_number("Which number stands for it, at that end of the scale?")) is not None
    ):
        draft.settings.setdefault("read", {}).setdefault("numbers", {})[doubt.word] = number
    else:
        raise doubt


def set_aside_third_label(draft: Draft, labels: Sequence[str], ask: Ask | None) -> bool:
    """Positive, Negative and Invalid are more likely two classes than three."""
    settled = [*draft.settings.get("abstain", []), *draft.settings.get("classes", [])]
    found = [label for label in labels if means_no_result(label) and label not in settled]
    others = [label for label in labels if label not in found]
    if not found or len(others) != 2 or not conventional_pair(map(key_of, others)):
        return False
    if _set_aside(draft, found, "As a class", ask):
        return True
    draft.settings["classes"] = list(labels)
    return False


def set_aside_no_answers(draft: Draft, dataset: Dataset, ask: Ask | None) -> bool:
    """An answer such as "uncertain" that is never the true label is no class."""
    if dataset.task.name != "multiclass":
        return False
    true = {code for cases in dataset.samples for code in np.unique(cases.truth)}
    never_true = [label for code, label in enumerate(dataset.task.classes) if code not in true]
    found = [x for x in never_true if means_no_result(x) and x not in draft.settings.get("classes", [])]
    return bool(found) and _set_aside(draft, found, "As wrong answers", ask)


def _set_aside(draft: Draft, labels: list[str], otherwise: str, ask: Ask | None) -> bool:
    options = ["As no result: count them apart, and say so in the report", otherwise]
    if ask and ask(f"How should cases marked {some(labels)} be counted?", options):
        return False
    draft.settings["abstain"] = [*draft.settings.get("abstain", []), *labels]
    return True


def _answer(draft: Draft, doubt: Undecided, ask: Ask | None) -> None:
    if ask is None:
        raise _unanswerable(doubt)
    section, _, key = doubt.setting.partition(".")
    values = [{key: option} if key else option for option in doubt.options]
    is_output = section == "columns" and all(value.keys() <= OUTPUTS.keys() for value in values)
    can_split = is_output and key != "scores" and len(draft.models) == 1 < len(values) <= MAX_MODELS
    options = [_in_words(doubt.setting, option) for option in doubt.options]
    options += ["Each of them: they are different models"] * can_split
    sheets = doubt.other_sheets if len(draft.models) == 1 else []
    options += [f"It is on the sheet {sheet}" for sheet in sheets]
    is_exhaustive = doubt.setting in ("positive", "probabilities") and len(options) > 1
    chosen = ask(doubt.question, [*options, *["None of these"] * (not is_exhaustive)])
    if chosen >= len(options):
        raise _unanswerable(doubt)
    if sheets and chosen >= len(values):
        draft.truth = next(iter(draft.models.values()))
        draft.truth_settings = {"read": {"sheet": sheets[chosen - len(values)]}}
    elif chosen == len(values):
        draft.own = {column: {"columns": value} for value in values for column in value.values()}
        draft.models = dict.fromkeys(draft.own, next(iter(draft.models.values())))
    else:
        draft.take(section, values[chosen], doubt.problems[0].at)


def _in_words(setting: str, option: Any) -> str:
    if setting == "columns":
        return ", ".join(f"{column} ({OUTPUTS[key]})" for key, column in option.items())
    if isinstance(option, dict):
        return ", ".join(f"{column} for {label}" for label, column in list(option.items())[:3])
    return ", ".join(option) if isinstance(option, list) else ANSWERS.get((setting, option), str(option))


def _unanswerable(doubt: Undecided) -> ReportgenError:
    if doubt.setting != "positive":
        return doubt
    problem = doubt.problems[0]
    choices = " or ".join(f"`--positive {shlex.quote(option)}`" for option in doubt.options)
    return ReportgenError(problem.what, problem.at, f"name the class that the model should find: {choices}")
