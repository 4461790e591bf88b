"""A draft as YAML, with comments."""

import os
import re
from collections.abc import Collection, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from reportgen.cases import Dataset
from reportgen.config import Config
from reportgen.config.fixes import as_yaml
from reportgen.metrics import PRESETS
from reportgen.read.checks.looks_ordinal import LOOK_LIKE_GRADES, confusion_matrices, ordinal_settings
from reportgen.read.notes import counted, some
from reportgen.read.survey import group_columns
from reportgen.results.provenance import INDETERMINATE
from reportgen.starter.draft import Draft
from reportgen.starter.goals import undecided_models

MOST_SLICES = 4
COMMENTS = {
    "truth": "the file of true labels",
    "baseline": "the model that the others are compared with",
    "match": "rows pair up in the order of the files",
    "positive": "the class that the model should find",
    "abstain": "no result, so counted apart; to count it as a label, list it under `classes` instead",
    "missing": "leaves out incomplete cases; the report says so",
    "costs": "examples only: put in your own prices",
}
HINTS = {
    "standard": ["# report: appendix  # for a journal; or release, or nightly"],
    "appendix": [
        "# prevalence: 2%  # where the model will be used, if the sample's differs",
        "# study:  # what the paper says of the study",
        "#   characteristics: [age, sex]  # columns for the table of participants",
        "#   reference_standard: histology  # what gave the true labels",
        "#   excluded: {No consent: 37}  # those left out before the file was made",
        "#   prespecified: true  # whether the threshold was fixed before the data was seen",
    ],
    "release": [
        "# release: {model: NAME, version: VERSION}  # what the notes call it",
    ],
    "nightly": [
        "# To be told of alerts, add `notify_env` to `nightly`: the variable with your Apprise addresses.",
    ],
}


def written(draft: Draft, dataset: Dataset, out: Path, defaulted: bool) -> str:
    draft.comments["missing"] = f"leaves out {_incomplete(dataset)}; the report says so"
    return "\n".join([settled(draft, out, defaulted), "", "# Optional:", *_options(draft, dataset)]) + "\n"


def _incomplete(dataset: Dataset) -> str:
    """Count what each model loses: its sample's exclusions, and the cases that only others scored."""
    lost = {
        model: sum(each.cases for each in flow.excluded if each.reason != INDETERMINATE)
        for flow in dataset.provenance.flows
        for model in flow.models
    }
    for cases in dataset.samples:
        for model, own in cases.models.items():
            lost[model] = lost.get(model, 0) + (
                0 if own.absent is None else int(cases.count[own.absent].sum())
            )
    most = max(lost.values(), default=0)
    worst = [model for model in lost if lost[model] == most]
    whose = "" if len(worst) == len(lost) else f" for {some(worst)}"
    fewer = ", and fewer for the rest" if set(lost.values()) - {0, most} else ""
    return counted(most, "incomplete case") + whose + fewer


def path_from(out: Path, file: Path) -> str:
    """Write a file's path as the config `out` must."""
    try:
        path = Path(os.path.relpath(file.parent.resolve() / file.name, out.parent.resolve())).as_posix()
    except ValueError:  # on another Windows drive
        return file.absolute().as_posix()
    return re.sub("^~", "./~", path)


def settled(draft: Draft, out: Path, defaulted: bool, without: Collection[str] = ()) -> str:
    values = draft.values(partial(path_from, out))
    preset = PRESETS.get(str(draft.settings["priority"]).casefold())
    comments = COMMENTS | {"priority": preset.suits if preset else "the metrics, most important first"}
    comments |= draft.comments
    lines = ["# Paths are relative to this file. `reportgen check` shows how the data is read."]
    for key in sorted(values.keys() - without, key=list(Config.model_fields).index):
        if key == "predictions" and len(draft.models) > 1:
            lines += [
                "predictions:",
                *(f"  {as_yaml(n)}: {as_yaml(m)}{_threshold_note(m, draft)}" for n, m in values[key].items()),
            ]
            continue
        if key == "priority" and defaulted:
            lines.append(
                "# A default. Use screening if a miss is worse, or confirmation if a false alarm is."
            )
        lines.append(f"{key}: {as_yaml(values[key])}" + (f"  # {comments[key]}" if key in comments else ""))
        if key not in comments:
            lines[-1] += _threshold_note({key: values[key]}, draft)
    return "\n".join(lines)


def _review(dataset: Dataset) -> Iterator[str]:
    """List every column that is searched, since `review.columns` also limits the search to those."""
    yield "# review:"
    yield "#   fail: hold  # for CI: exit with 1 unless the box says that it may ship"
    found = (own.name for review in dataset.reviews for own in (*review.covariates, *review.for_losses))
    if names := list(dict.fromkeys(found)):
        note = "search only these, and let the notes and summary give their values"
        yield f"#   columns: {as_yaml(names)}  # {note}"


def _options(draft: Draft, dataset: Dataset) -> Iterator[str]:
    yield "# because: Why this priority is right, in your own words."
    if draft.kind == "release" and len(dataset.models) > 1:
        lead = as_yaml(draft.config().ordering.metrics[0])
        yield f"# require: [{{metric: {lead}, max_drop: 0.02}}]  # a gate; with none, nothing stops a release"
    elif dataset.task.is_ordered:
        yield "# require: {within_one: 95%}  # a target that the model must reach"
    else:
        yield "# require: {recall: 90%}  # a target that the model must reach"
    if any("threshold" not in draft.settings_of(name) for name in undecided_models(dataset)):
        example = (
            "NUMBER  # the model's cut-off" if draft.kind == "nightly" else "{recall: 95%}  # or a number"
        )
        yield f"# threshold: {example}; these scores need one to flag any case"
    groups = group_columns(draft.config(), _used_columns(dataset))[:MOST_SLICES]
    yield f"# slices: {as_yaml(groups or ['COLUMN'])}  # subgroups to look at"
    if settings := ordinal_settings(confusion_matrices(dataset), draft.config()):
        yield f"# {LOOK_LIKE_GRADES.capitalize()}. To count how far off they are:"
        yield from (f"# {line}" for line in settings)
    yield from draft.hints
    yield from HINTS[draft.kind]
    if draft.kind == "release":
        yield from _review(dataset)
    if draft.kind != "nightly":
        yield "# If a patient has several rows, name their column under `columns` as `cluster`."
    if (
        "columns" not in draft.settings
        and not any(draft.own.values())
        and (detected := _detected_columns(dataset))
    ):
        yield f"# columns: {as_yaml(detected)}  # as detected"


def _threshold_note(settings: Any, draft: Draft) -> str:
    threshold = settings.get("threshold") if isinstance(settings, dict) else None
    if isinstance(threshold, dict):
        return "  # the cut-off is chosen from the data; write a number once you have one"
    return (
        f"  # {draft.comments['threshold']}"
        if threshold is not None and "threshold" in draft.comments
        else ""
    )


def _used_columns(dataset: Dataset) -> set[str]:
    return {name for file in dataset.provenance.columns for names in file.used.values() for name in names}


def _detected_columns(dataset: Dataset) -> dict[str, str]:
    """Those on which every file agrees."""
    guesses = dataset.provenance.guesses
    by_key = {
        key: {g.value for g in guesses if g.setting == f"columns.{key}"}
        for key in ("truth", "predicted", "score")
    }
    used = _used_columns(dataset)
    return {key: min(names) for key, names in by_key.items() if len(names) == 1 and names <= used}
