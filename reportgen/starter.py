"""A first config for some prediction files: what `reportgen init` writes."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from reportgen.cases import Dataset
from reportgen.config import Config, config_from
from reportgen.config.schema import MAX_MODELS, ONLY_MODEL
from reportgen.errors import ReportgenError
from reportgen.metrics import PRESETS
from reportgen.read import read
from reportgen.read.files import public_name
from reportgen.read.notes import Incomplete, Undecided, as_yaml, counted, some
from reportgen.read.survey import truth_likeness

Ask = Callable[[str, list[str]], int]
Found = TypeVar("Found")

TRUTH_FILE = re.compile("truth|solution|gold|answer|annotat|label|reference|actual", re.IGNORECASE)
MOST_CLASSES_OFFERED = 12
COMMENTS = {
    "truth": "the file of true labels",
    "match": "rows pair up in the order of the files",
    "positive": "the class that the model should find",
    "costs": "examples only: put in your own prices",
}


@dataclass
class Draft:
    models: dict[str, Path]
    truth: Path | None = None
    own_columns: dict[str, dict[str, Any]] = field(default_factory=dict)  # by model
    settings: dict[str, Any] = field(default_factory=dict)

    def values(self, path: Callable[[Path], str] = str) -> dict[str, Any]:
        models = {
            name: {"file": path(file), "columns": self.own_columns[name]}
            if name in self.own_columns
            else path(file)
            for name, file in self.models.items()
        }
        predictions = models if len(models) > 1 else next(iter(models.values()))
        return (
            {"predictions": predictions} | ({"truth": path(self.truth)} if self.truth else {}) | self.settings
        )

    def config(self) -> Config:
        return config_from({"priority": "balanced"} | self.values())


def starter_config(
    files: list[Path], out: Path, *, priority: str | None, positive: str | None, ask: Ask | None
) -> str:
    """YAML that runs from `out`'s folder. `ask` returns the chosen option's index; None means no terminal."""
    draft = Draft(_model_names(files))
    if positive is not None:
        draft.settings["positive"] = positive
    if priority is not None:
        _set_priority(draft, [part.strip() for part in priority.split(",")] if "," in priority else priority)
    if len(draft.models) > 1:
        _set_truth_apart(draft, ask)
    dataset = _answered(draft, ask, read)
    if ask and not dataset.binary and len(dataset.classes) <= MOST_CLASSES_OFFERED:
        options = ["No, they all matter", *dataset.classes]
        if chosen := ask(
            "Does one class matter most, so that the model should find it among the rest?", options
        ):
            draft.settings["positive"] = options[chosen]
            dataset = _answered(draft, ask, read)
    if dataset.binary:
        draft.settings.setdefault("positive", dataset.classes[1])
    if priority is None:
        _set_priority(draft, _asked_priority(dataset, ask) if ask else _default_priority(dataset))
    return _written(draft, dataset, out, defaulted=priority is None and ask is None)


def _model_names(files: list[Path]) -> dict[str, Path]:
    files = list(dict.fromkeys(files))
    if len(files) == 1:
        return {ONLY_MODEL: files[0]}
    stems = [Path(file.name.removesuffix(".gz")).stem for file in files]
    for names in (stems, [file.parent.name for file in files], [file.name for file in files]):
        if all(names) and len(set(names)) == len(files):
            return dict(zip(names, files, strict=True))
    return {f"{stem}-{number}": file for number, (stem, file) in enumerate(zip(stems, files, strict=True), 1)}


def _set_priority(draft: Draft, priority: str | list[str]) -> None:
    draft.settings["priority"] = priority
    if "cost" in [word.casefold() for word in ([priority] if isinstance(priority, str) else priority)]:
        draft.settings["costs"] = {"false_negative": 20, "false_positive": 1}


def _set_truth_apart(draft: Draft, ask: Ask | None) -> None:
    likeness = _answered(draft, ask, truth_likeness)
    ranks = {name: (fit, bool(TRUTH_FILE.search(name))) for name, fit in likeness.items() if fit}
    names = [name for name in ranks if ranks[name] == max(ranks.values())]
    if len(names) > 1:
        files = [str(draft.models[name]) for name in names]
        if ask is None:
            fix = "run this in a terminal to be asked, or put `truth` in that file's name"
            raise ReportgenError(f"{some(files)} could each hold the true labels", fix=fix)
        chosen = ask("Which file holds the true labels?", [*files, "Each has its own"])
        names = names[chosen : chosen + 1]
    if names:
        draft.truth = draft.models.pop(names[0])


def _answered(draft: Draft, ask: Ask | None, attempt: Callable[[Config], Found]) -> Found:
    """Tries again after each question that reading cannot settle by itself."""
    asked = set()
    while True:
        try:
            return attempt(draft.config())
        except Undecided as doubt:
            if (doubt.setting, doubt.file) in asked:
                raise
            asked.add((doubt.setting, doubt.file))
            _answer(draft, doubt, ask)
        except Incomplete as gaps:
            question = "; ".join(problem.what for problem in gaps.problems) + ". What should happen to them?"
            if ask and ask(
                question, ["Leave them out, and say so in the report", "Stop, so I can mend the file"]
            ):
                raise
            draft.settings["missing"] = "drop"


def _answer(draft: Draft, doubt: Undecided, ask: Ask | None) -> None:
    if ask is None:
        raise _unanswerable(draft, doubt) from doubt
    section, _, key = doubt.setting.partition(".")
    is_output = section == "columns" and key in ("predicted", "score", "scores")
    can_split = is_output and key != "scores" and len(draft.models) == 1 < len(doubt.options) <= MAX_MODELS
    options = [_in_words(option) for option in doubt.options]
    options += ["Each of them: they are different models"] * can_split
    chosen = ask(
        doubt.question, [*options, *["None of these"] * (doubt.setting != "positive" or len(options) < 2)]
    )
    if chosen >= len(options):
        raise _unanswerable(draft, doubt, in_terminal=True) from doubt
    if chosen == len(doubt.options):
        draft.models = dict.fromkeys(doubt.options, next(iter(draft.models.values())))
        draft.own_columns = {name: {key: name} for name in doubt.options}
    elif is_output and len(draft.models) > 1:
        for name, model in draft.config().models.items():
            if public_name(model.file) == doubt.file and key not in draft.own_columns.get(name, {}):
                draft.own_columns.setdefault(name, {})[key] = doubt.options[chosen]
    elif key:
        draft.settings.setdefault(section, {})[key] = doubt.options[chosen]
    else:
        draft.settings[section] = doubt.options[chosen]


def _in_words(option: Any) -> str:
    if isinstance(option, dict):
        return ", ".join(f"{column} for {label}" for label, column in list(option.items())[:3])
    return "In order: the first row with the first, and so on" if option == "position" else str(option)


def _unanswerable(draft: Draft, doubt: Undecided, in_terminal: bool = False) -> ReportgenError:
    problem = doubt.problems[0]
    if doubt.setting == "positive":
        choices = " or ".join(f"`--positive {as_yaml(option)}`" for option in doubt.options)
        return ReportgenError(
            problem.what, problem.at, f"name the class that the model should find: {choices}"
        )
    lines = [
        f"  {key}: {as_yaml(value)}" for key, value in ({"priority": "balanced"} | draft.values()).items()
    ]
    lead = (
        "write a config by hand:" if in_terminal else "run this in a terminal to be asked, or write a config:"
    )
    return ReportgenError(problem.what, problem.at, "\n".join([lead, *lines, f"and {problem.fix}"]))


def _makes_decisions(dataset: Dataset) -> bool:
    outputs = [output for cases in dataset.samples for output in cases.models.values()]
    raw = [own.scores for own in outputs if own.predicted is None and own.scores is not None]
    return not (dataset.binary and any(((scores < 0) | (scores > 1)).any() for scores in raw))


def _default_priority(dataset: Dataset) -> str:
    return "balanced" if _makes_decisions(dataset) else "ranking"


def _asked_priority(dataset: Dataset, ask: Ask) -> str:
    if dataset.binary:
        negative, positive = dataset.classes
        question, choices = (
            "Which mistake is worse?",
            {
                "screening": f"A miss: calling a case {negative!r} when it is really {positive!r}",
                "confirmation": f"A false alarm: calling a case {positive!r} when it is really {negative!r}",
                "balanced": "They are about equally bad",
            },
        )
        if all(own.scores is not None for cases in dataset.samples for own in cases.models.values()):
            choices["ranking"] = "Neither: I only need the cases in the right order"
    else:
        question, choices = (
            "Which mistake is worse?",
            {
                "balanced": "Failing a whole class: each class counts the same, however rare",
                "overall": "None: each case counts the same",
            },
        )
    return list(choices)[ask(question, list(choices.values()))]


def _written(draft: Draft, dataset: Dataset, out: Path, defaulted: bool) -> str:
    def relative(file: Path) -> str:
        try:
            return Path(os.path.relpath(file.parent.resolve() / file.name, out.parent.resolve())).as_posix()
        except ValueError:  # on another Windows drive
            return file.absolute().as_posix()

    values = draft.values(lambda file: re.sub("^~", "./~", relative(file)))
    preset = PRESETS.get(draft.config().ordering.name)
    comments = COMMENTS | {"priority": preset.suits if preset else "the metrics, most important first"}
    left_out = sum(flow.read - flow.used for flow in dataset.provenance.flows)
    comments["missing"] = f"leaves out {counted(left_out, 'incomplete case')}; the report says so"
    lines = ["# Paths are relative to this file. `reportgen check` shows how the data is read."]
    for key in sorted(values, key=list(Config.model_fields).index):
        if key == "predictions" and len(draft.models) > 1:
            lines += ["predictions:", *(f"  {as_yaml(n)}: {as_yaml(m)}" for n, m in values[key].items())]
            continue
        if key == "priority" and defaulted:
            lines.append(
                "# A default. Use screening if a miss is worse, or confirmation if a false alarm is."
            )
        lines.append(f"{key}: {as_yaml(values[key])}" + (f"  # {comments[key]}" if key in comments else ""))
    lines += ["", "# Optional:", "# because: Why this priority is right, in your own words."]
    lines.append("# require: {recall: 90%}  # a target that the model must reach")
    if not _makes_decisions(dataset):
        lines.append("# threshold: {recall: 95%}  # or a number; these scores need one to flag any case")
    lines.append("# report: appendix  # for a journal; or release, or nightly")
    lines.append("# slices: [COLUMN]  # subgroups to look at")
    lines.append("# If a patient has several rows, name their column under `columns` as `cluster`.")
    if "columns" not in values and (detected := _detected_columns(dataset)):
        lines.append(f"# columns: {as_yaml(detected)}  # as detected")
    return "\n".join(lines) + "\n"


def _detected_columns(dataset: Dataset) -> dict[str, str]:
    """Those on which every file agrees."""
    guesses = dataset.provenance.guesses
    by_key = {
        key: {g.value for g in guesses if g.setting == f"columns.{key}"}
        for key in ("truth", "predicted", "score")
    }
    return {key: min(names) for key, names in by_key.items() if len(names) == 1}
