"""What the user is after: the priority, and the threshold that it needs."""

import numpy as np

from reportgen.cases import Cases, Dataset
from reportgen.config import Config, with_models
from reportgen.metrics import PRESETS, Needs, find_metric, metric_named
from reportgen.starter.draft import Ask, AskNumber, Draft

RULES = {  # by the lead metric
    "recall": {"recall": "95%"},
    "precision": {"specificity": "95%"},  # which, unlike a precision, can always be reached
    "specificity": {"specificity": "95%"},
    "cost": {"minimize": "cost"},
}


def set_priority(draft: Draft, priority: str | list[str]) -> None:
    draft.settings["priority"] = priority
    words = [word.casefold() for word in ([priority] if isinstance(priority, str) else priority)]
    if "cost" in words:
        draft.settings["costs"] = {"false_negative": 20, "false_positive": 1}
    names = (name for word in words for name in (PRESETS[word].metrics if word in PRESETS else [word]))
    if any(metric and metric.needs_order for metric in map(find_metric, names)):
        draft.settings["task"] = "ordinal"


def undecided_models(dataset: Dataset) -> list[str]:
    """Those that flag no case without a threshold: they give no labels, and no probabilities."""
    return [
        name
        for cases in (dataset.samples if dataset.task.has_positive_class else ())
        for name, own in cases.models.items()
        if own.predicted is None and own.scores is not None and ((own.scores < 0) | (own.scores > 1)).any()
    ]


def default_priority(dataset: Dataset) -> str:
    return "ranking" if undecided_models(dataset) else "balanced"


def asked_priority(dataset: Dataset, ask: Ask) -> str:
    if dataset.task.has_positive_class:
        negative, positive = dataset.task.classes
        choices = {
            "screening": f"A miss: calling a case {negative!r} when it is really {positive!r}",
            "confirmation": f"A false alarm: calling a case {positive!r} when it is really {negative!r}",
            "balanced": "They are about equally bad",
        }
        if all(own.scores is not None for cases in dataset.samples for own in cases.models.values()):
            choices["ranking"] = "Neither: I only need the cases in the right order"
    else:
        choices = {
            "balanced": "Failing a whole class: each class counts the same, however rare",
            "overall": "None: each case counts the same",
        }
    return list(choices)[ask("Which mistake is worse?", list(choices.values()))]


def set_thresholds(draft: Draft, dataset: Dataset, ask: Ask | None, ask_number: AskNumber | None) -> None:
    """The user's own cut-off; failing that, a rule that suits the priority."""
    config = with_models(draft.config(), dataset.models)
    if metric_named(config.ordering.metrics[0]).needs is not Needs.DECISIONS:
        return
    positive = dataset.task.classes[1]
    for name in undecided_models(dataset):
        settings, cases = draft.settings_of(name), dataset.cases_of(name)
        scores, whose = cases.models[name].scores, _score_name(name, config)
        assert scores is not None
        if ask and _positives_score_lower(cases, name):
            question = f"{positive!r} cases tend to have a lower {whose}. Which values mean {positive!r}?"
            if not ask(question, ["Low values", "High values"]):
                settings["direction"] = "lower"
        side = "below" if "direction" in settings else "above"
        question = (
            f"The {whose} runs from {np.nanmin(scores):g} to {np.nanmax(scores):g}. "
            f"What is its cut-off, at or {side} which a case counts as {positive!r}?"
        )
        typed = ask_number(question) if ask_number else None
        rule = RULES.get(config.ordering.metrics[0], {"maximize": "youden"})
        if typed is None and draft.kind == "nightly":  # which takes no rule
            typed = _cut_off_at_prevalence(cases, name, is_lower="direction" in settings)
            draft.comments["threshold"] = (
                "a guess: write the cut-off that the model runs at, before the first run"
            )
        settings["threshold"] = rule if typed is None else typed


def _cut_off_at_prevalence(cases: Cases, model: str, is_lower: bool) -> float:
    """Find the score that flags about as many cases as are positive."""
    scores = cases.models[model].scores
    assert scores is not None
    known, prevalence = np.isfinite(scores), np.average(cases.truth == 1, weights=cases.count)
    share = prevalence if is_lower else 1 - prevalence
    return float(np.quantile(scores[known], share, weights=cases.count[known], method="inverted_cdf"))


def _score_name(model: str, config: Config) -> str:
    unnamed = f"score of {model}" if len(config.models) > 1 else "score"
    column = config.models[model].columns.score
    return f"{column} value" if column and not column.isdecimal() else unnamed


def _positives_score_lower(cases: Cases, model: str) -> bool:
    scores = cases.models[model].scores
    assert scores is not None
    sides = [(cases.truth == code) & ~np.isnan(scores) for code in (0, 1)]
    if not all(side.any() for side in sides):
        return False
    negative, positive = (np.average(scores[side], weights=cases.count[side]) for side in sides)
    return bool(positive < negative)
