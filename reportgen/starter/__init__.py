"""A first config for some prediction files: what `reportgen init` writes."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from reportgen.cases import Dataset
from reportgen.config import Config
from reportgen.config.baseline import possible_baselines
from reportgen.config.fixes import as_yaml, fitted
from reportgen.errors import Problem, ReportgenError
from reportgen.read import read
from reportgen.read.notes import Incomplete, Readings, WordAmongScores, choices, shown, some
from reportgen.read.side_by_side import models_side_by_side
from reportgen.read.survey import truth_likeness
from reportgen.starter.doubts import answered, set_aside_no_answers, set_aside_third_label
from reportgen.starter.draft import Ask, AskNumber, Draft, model_names
from reportgen.starter.goals import asked_priority, default_priority, set_priority, set_thresholds
from reportgen.starter.logs import as_one_feed, read_logs, set_log_columns, set_night
from reportgen.starter.text import path_from, settled, written
from reportgen.starter.unfinished import Unfinished, offers_lines, unfinished

TRUTH_FILE = re.compile("truth|solution|gold|answer|annotat|label|reference|actual", re.IGNORECASE)
MOST_CLASSES_OFFERED = 12


class WhichIsTruth(ReportgenError):
    """Until it is settled, the config cannot list the models."""


def starter_config(
    files: list[Path],
    out: Path,
    *,
    priority: str | None,
    positive: str | None,
    ask: Ask | None,
    ask_number: AskNumber | None = None,
    report: str = "standard",
) -> str:
    """YAML that runs from `out`'s folder. Without a terminal, there is no way to `ask`.

    A question that is left open raises `Unfinished`, if a line in the config would answer it.
    """
    draft = Draft(model_names(_with_logs_joined(files, out) if report == "nightly" else files))
    if positive is not None:
        draft.settings["positive"] = positive
    if priority is not None:
        set_priority(draft, [part.strip() for part in priority.split(",")] if "," in priority else priority)
    try:
        dataset = _complete(draft, out, report, ask, ask_number)
    except ReportgenError as error:
        chose_to_stop = ask and isinstance(error, Incomplete | WordAmongScores)
        if chose_to_stop or not offers_lines(error.problems):
            raise
        raise _left_open(draft, out, report, error) from error
    return written(draft, dataset, out, defaulted=priority is None and ask is None)


def _left_open(draft: Draft, out: Path, report: str, error: ReportgenError) -> Unfinished:
    draft.config()  # a slip in an option is no question for the config
    defaulted = "priority" not in draft.settings
    draft.settings.setdefault("priority", "balanced")
    awaits_models = isinstance(error, WhichIsTruth)
    if len(draft.models) > 1 and report != "nightly" and not awaits_models:
        _set_baseline(draft, list(draft.models), None)
    if report != "standard":
        draft.settings["report"] = report
    if awaits_models:
        return unfinished(settled(draft, out, defaulted, without=["predictions"]), error.problems)
    values = draft.values(partial(path_from, out))

    def as_in_config(problem: Problem) -> Problem:
        """An offer finds its model by the file, so that must be named as the config names it."""
        at = problem.at and replace(problem.at, file=path_from(out, Path(problem.at.file)))
        return replace(problem, fix=fitted(replace(problem, at=at), values).fix)

    return unfinished(settled(draft, out, defaulted), list(map(as_in_config, error.problems)))


def _complete(draft: Draft, out: Path, report: str, ask: Ask | None, ask_number: AskNumber | None) -> Dataset:
    is_nightly = report == "nightly"
    if len(draft.models) > 1:
        _set_truth_apart(draft, out, ask)
    if len(draft.models) == 1 and not is_nightly:
        _set_models_apart(draft, ask)
    if is_nightly:
        set_log_columns(draft, ask)
        draft.settings["report"] = report
    reader = read_logs if is_nightly else read
    dataset = _with_task_settled(draft, reader, ask, ask_number)
    if "priority" not in draft.settings:
        set_priority(draft, asked_priority(dataset, ask) if ask else default_priority(dataset))
        if any((g.setting, g.value) == ("probabilities", "false") for g in dataset.provenance.guesses):
            dataset = answered(draft, ask, reader)  # a priority of ranking needs to know if they are logits
    set_thresholds(draft, dataset, ask, ask_number)
    if is_nightly:
        set_night(draft, dataset, out)
    elif len(dataset.models) > 1:
        _set_baseline(draft, dataset.models, ask)
    if report != "standard":  # only now, since a release must have its baseline
        draft.settings["report"] = report
    return dataset


def _with_logs_joined(files: list[Path], out: Path) -> list[Path]:
    truth = [file for file in files if TRUTH_FILE.search(file.name)]
    logs = list(dict.fromkeys(file for file in files if file not in truth))
    feed = as_one_feed(logs, out) if len(logs) > 1 and all(map(Path.is_file, logs)) else None
    return [feed, *truth] if feed else files


def _with_task_settled(
    draft: Draft, reader: Callable[[Config], Dataset], ask: Ask | None, ask_number: AskNumber | None
) -> Dataset:
    dataset = answered(draft, ask, reader, ask_number)
    if not dataset.task.has_positive_class and set_aside_third_label(draft, dataset.task.classes, ask):
        dataset = answered(draft, ask, reader)
    if set_aside_no_answers(draft, dataset, ask):
        dataset = answered(draft, ask, reader)
    if ask and dataset.task.name == "multiclass" and len(dataset.task.classes) <= MOST_CLASSES_OFFERED:
        options = ["No, they all matter", *dataset.task.classes]
        if chosen := ask(
            "Does one class matter most, so that the model should find it among the rest?", options
        ):
            draft.settings["positive"] = options[chosen]
            dataset = answered(draft, ask, reader)
    awaits_labels = dataset.logs is not None and not dataset.logs.labels  # its classes are stand-ins
    if dataset.task.has_positive_class and not awaits_labels:
        positive, (cases, *_) = dataset.task.classes[1], dataset.samples
        if "positive" in draft.settings or 2 * cases.count[cases.truth == 1].sum() <= cases.count.sum():
            draft.settings.setdefault("positive", positive)
        else:  # once written, it would pass for the user's word, and the report would not point it out
            draft.hints.append(f"# positive: {as_yaml(positive)}  # assumed, though it is the larger class")
    return dataset


def _set_baseline(draft: Draft, names: list[str], ask: Ask | None) -> None:
    possible = possible_baselines(names)
    draft.settings["baseline"] = possible[0]
    if len(possible) == 1:
        draft.comments["baseline"] = "the model that the others are compared with, going by the names"
    elif ask:
        question = "Which model is the baseline that the others are compared with, such as the one in use?"
        draft.settings["baseline"] = names[ask(question, names)]
    else:
        draft.comments["baseline"] = "a guess from the order: name the model in use, or the simpler one"


def _set_models_apart(draft: Draft, ask: Ask | None) -> None:
    models = models_side_by_side(draft.config())
    if not models:
        return
    (file,), names = draft.models.values(), list(models)
    question = f"{file.name} seems to hold several models. Which is to be judged?"
    if chosen := ask and ask(question, ["Each of them, to compare them", *names]):
        draft.settings["columns"] = models[names[chosen - 1]]
    else:
        draft.models = dict.fromkeys(names, file)
        draft.own = {name: {"columns": columns} for name, columns in models.items()}


def _with_truth(draft: Draft, name: str, out: Path) -> dict[str, Any]:
    others = {other: file for other, file in draft.models.items() if other != name}
    return Draft(others, draft.models[name]).values(partial(path_from, out))


def _set_truth_apart(draft: Draft, out: Path, ask: Ask | None) -> None:
    likeness = answered(draft, ask, truth_likeness)
    ranks = {name: (fit, bool(TRUTH_FILE.search(name))) for name, fit in likeness.items() if fit}
    names = [name for name in ranks if ranks[name] == max(ranks.values())]
    if len(names) > 1:
        files = [str(draft.models[name]) for name in names]
        if ask is None:
            readings: Readings = {
                f"{shown(str(draft.models[n]))} does": _with_truth(draft, n, out) for n in names
            }
            raise WhichIsTruth(f"{some(files)} could each hold the true labels", fix=choices(readings))
        chosen = ask("Which file holds the true labels?", [*files, "Each has its own"])
        names = names[chosen : chosen + 1]
    if names:
        draft.truth = draft.models.pop(names[0])
