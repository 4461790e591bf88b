"""Settings that are each valid, but not together."""

import json
import re
from collections.abc import Iterator

from reportgen.config.baseline import possible_baselines
from reportgen.config.design import design_conflicts
from reportgen.config.multilabel import task_conflicts
from reportgen.config.omit import IN_EVERY_KIND
from reportgen.config.ordinal import order_conflicts
from reportgen.config.schema import Config
from reportgen.config.study_conflicts import study_conflicts
from reportgen.config.threshold import ThresholdRule
from reportgen.errors import Location, Problem, did_you_mean
from reportgen.metrics import Better, Needs, list_length, metric_named

ADD_COSTS = "add `costs: {false_negative: 20, false_positive: 1}`, with your own prices"


def conflicts(config: Config) -> Iterator[tuple[set[str], Problem]]:
    """Each conflict, with the top-level keys that it depends on."""
    names = list(config.predictions)
    if config.baseline and config.baseline not in names and not config.awaits_models:
        fix = did_you_mean(config.baseline, names, f"choose one of {', '.join(names)}")
        yield {"predictions"}, Problem(f"there is no model {config.baseline!r}", config.at("baseline"), fix)
    if problem := _misplaced_baseline(config):
        yield {"predictions", "baseline"}, problem

    if config.positive and config.task not in (None, "binary", "ordinal"):
        what = f"`positive` makes a task binary, and this one is {config.task}"
        yield {"task"}, Problem(what, config.at("positive"), "remove `positive` or `task`")
    yield from (({"task"}, problem) for problem in (*task_conflicts(config), *order_conflicts(config)))

    priced = [metric for metric in map(metric_named, config.named_metrics) if metric.priced_by == "costs"]
    if config.costs is None and priced:
        at = config.at("priority" if priced[0].name in config.ordering.metrics else "require")
        yield {"costs"}, Problem(f"{priced[0].word} needs the price of each mistake", at, ADD_COSTS)

    for metric in map(metric_named, config.named_metrics if config.price_columns else ()):
        if metric.priced_by == "risk":
            what = f"{metric.word} needs one price for each kind of mistake, and `costs` names a column"
            yield {"costs"}, Problem(what, config.at("costs"), "use the metric cost, or give both as numbers")

    for name, model in config.models.items():
        rule = model.threshold
        if isinstance(rule, ThresholdRule) and rule.minimize and config.costs is None:
            at = config.at("threshold") if rule is config.threshold else config.at("predictions", name)
            yield {"costs"}, Problem("the least cost needs the price of each mistake", at, ADD_COSTS)
        if model.columns.score and model.columns.scores:
            what = "`score` and `scores` cannot both be given"
            yield set(), Problem(what, config.at("columns"), "keep the one that describes your file")

    for index, requirement in enumerate(config.require):
        is_alone = len(names) < 2 and not config.awaits_models and config.report != "nightly"
        if requirement.max_drop is not None and is_alone:
            fix = "name two models: `predictions: {old: old.csv, new: new.csv}`"
            at = config.at("require", index, "max_drop")
            yield {"predictions"}, Problem("`max_drop` needs a baseline to compare with", at, fix)

    yield from (({"predictions", "baseline", "report"}, problem) for problem in _model_conflicts(config))

    for name in config.named_metrics if config.prevalence is not None else ():
        if length := list_length(metric_named(name)):
            what = f"at a stated prevalence, the top {length:,} depends on how many cases there will be"
            fix = f"give their share of the cases in use, as in {name.partition('=')[0]}=1%"
            at = config.at("priority" if name in config.ordering.metrics else "require")
            yield {"prevalence"}, Problem(what, at, fix)

    yield from (({"predictions", "columns"}, problem) for problem in study_conflicts(config))
    yield from (({"columns", "predictions"}, problem) for problem in design_conflicts(config))
    if config.unlisted:
        yield from (({"task", "report", "require"}, problem) for problem in _unlisted_conflicts(config))
    yield from (({"slices"}, problem) for problem in _group_conflicts(config))
    columns = [slicing.column for slicing in config.slices]
    if repeated := [column for column in columns if columns.count(column) > 1]:
        yield set(), Problem(f"`slices` lists {repeated[0]!r} twice", config.at("slices"), "keep one")

    if not re.fullmatch(r"[A-Za-z_]\w*", config.nightly.notify_env or "unset"):
        at = config.at("nightly", "notify_env")  # not quoted, since it may be a secret address
        what, fix = (
            "`notify_env` takes the name of an environment variable",
            "put the addresses in the variable",
        )
        yield set(), Problem(what, Location(at.file.partition("=")[0], at.line), fix)
    if config.report == "nightly":
        yield from (({"predictions", "columns"}, problem) for problem in _nightly_conflicts(config))
    elif any(model.columns.version for model in config.models.values()):
        what = "only a nightly report follows versions"
        fix = "to compare them, name the column as `columns.model`; to measure each, list it under `slices`"
        yield {"report"}, Problem(what, config.at("columns", "version"), fix)


def _model_conflicts(config: Config) -> Iterator[Problem]:
    """A requirement that names a model must be judged, and must let no other ship unjudged."""
    names, is_release = list(config.predictions), config.report == "release"
    others = [name for name in names if name != config.baseline_name]
    ungated = [name for name in others if not any(own.is_for(name) for own in config.bars)]
    for index, own in enumerate(config.require):
        if own.model is None:
            continue
        at = config.at("require", index, "model")
        if config.report == "nightly":
            yield Problem("a nightly report holds every model to each requirement", at, "remove `model`")
        elif config.awaits_models:
            continue
        elif own.model not in names:
            fix = did_you_mean(own.model, names, f"choose one of {', '.join(names)}")
            yield Problem(f"there is no model {own.model!r}", at, fix)
        elif others and own.model not in others and (is_release or own.max_drop is not None):
            what = f"{own.model!r} is the baseline, which a gate does not judge"
            yield Problem(what, at, f"choose one of {', '.join(others)}")
        elif is_release and own.is_bar and ungated:
            what = f"{ungated[0]!r} has no gate, so it could be chosen without passing one"
            yield Problem(what, at, "remove `model`, or give each candidate a gate")


def _unlisted_conflicts(config: Config) -> Iterator[Problem]:
    at = config.at("unlisted")
    if config.task == "ordinal":
        what = "an unlisted answer has no distance from a grade, so an ordinal task takes no `unlisted`"
        yield Problem(
            what, at, "list such answers under `abstain`; or remove `task`, to count right and wrong"
        )
    if config.task == "multilabel":
        yield Problem("a multilabel task takes no `unlisted`", at, "remove it")
    if config.report == "nightly":
        fix = "in the logs, write every such answer as one label, and list that under `abstain`"
        yield Problem("a nightly report takes no `unlisted`", at, fix)
    for metric in (m for m in config.required_metrics if m.better is Better.NEITHER):
        what = f"an unlisted answer is neither a flag nor a clearance, so there is no {metric.word}"
        yield Problem(what, at, "list such answers under `abstain` instead")


def _group_conflicts(config: Config) -> Iterator[Problem]:
    sliced = {slicing.column for slicing in config.slicings}
    for index, requirement in enumerate(config.require):
        if (slicing := requirement.slicing) is None:
            continue
        at, metric = config.at("require", index, "in_each"), metric_named(requirement.metric)
        if requirement.group_key and slicing.column not in sliced:
            fix = "give every class a `target`; if you mean a column called class, list it under `slices`"
            yield Problem(
                f"`{requirement.group_key}` is for the groups of a column, not for classes", at, fix
            )
        if requirement.is_gap and config.prevalence is not None and metric.follows_prevalence:
            what = f"`prevalence` would give every group the same one, which hides real gaps in {metric.word}"
            yield Problem(what, at, "remove `prevalence`, and describe the sampling with `columns.weight`")


def _misplaced_baseline(config: Config) -> Problem | None:
    """Gates pass over the baseline, so with the models the wrong way round a worse one would ship."""
    is_gated = config.report == "release" or any(r.max_drop is not None for r in config.require)
    names = list(config.predictions)
    if config.baseline or not is_gated or len(names) < 2 or config.report == "nightly":
        return None
    first, possible = names[0], possible_baselines(names)
    is_stacked = config.predictions[first] is config.predictions[names[1]]  # as `columns.model` lists them
    if is_stacked and len(possible) > 1:
        what = "nothing says which model is the baseline, and the order of stacked rows may be chance"
        fix = "add " + " or ".join(f"`baseline: {_as_written(name)}`" for name in possible[:6])
        return Problem(what, config.at("columns", "model"), fix)
    if first in possible:
        return None
    what = f"{first!r} is listed first, which makes it the baseline, but the names suggest {possible[0]!r}"
    fix = (
        f"to judge {first!r} against {possible[0]!r}, add `baseline: {_as_written(possible[0])}`\n"
        f"if {first!r} is the baseline, add `baseline: {_as_written(first)}`"
    )
    return Problem(what, config.at("predictions"), fix)


def _as_written(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z][\w.-]*", name) else json.dumps(name, ensure_ascii=False)


def _nightly_conflicts(config: Config) -> Iterator[Problem]:
    if absent := [name for name in config.omit or () if name not in IN_EVERY_KIND]:
        fix = f"choose from {', '.join(IN_EVERY_KIND)}"
        yield Problem(f"a nightly report has no block {absent[0]!r}", config.at("omit"), fix)
    for model in config.models.values():
        if isinstance(model.threshold, ThresholdRule):
            at = config.at("threshold" if model.threshold is config.threshold else "predictions")
            fix = "give the number that the model runs at; a standard report can choose one"
            yield Problem("a nightly report needs a fixed threshold, not a rule", at, fix)
        if model.cutoffs:
            at = config.at("cutoffs" if model.cutoffs is config.cutoffs else "predictions")
            fix = (
                "list the model once for each cutoff, with that as its `threshold`; or use a standard report"
            )
            yield Problem("a nightly report follows one threshold, and takes no `cutoffs`", at, fix)
        for key in (key for key in ("weight", "cluster", "fold") if getattr(model.columns, key)):
            what = (
                f"a nightly report takes no `{key}`: its alerts are for independent cases that count equally"
            )
            yield Problem(what, config.at("columns", key), "remove it")
    for metric in (each for each in map(metric_named, config.named_metrics) if each.instead_nightly):
        at = config.at("priority" if metric.name in config.ordering.metrics else "require")
        what = f"a nightly report cannot pool {metric.word} over nights"
        yield Problem(what, at, f"use {metric.instead_nightly}")
    if config.price_columns:
        what = "a nightly report keeps only counts, so it takes no price from a column"
        yield Problem(what, config.at("costs"), "give each mistake one price, such as the mean amount")
    if config.prevalence is not None:
        yield Problem("a nightly report measures the prevalence itself", config.at("prevalence"), "remove it")
    for index, requirement in enumerate(config.require):
        if requirement.max_drop is not None:
            what = "a nightly report holds each model to its own past, and takes no `max_drop`"
            yield Problem(
                what, config.at("require", index, "max_drop"), "compare models with `report: release`"
            )
        if requirement.min_cases:
            what = "a nightly report takes no `min_cases`, since the pool would change from night to night"
            fix = "remove it: a group that is too small is inconclusive, which does not fail the night"
            yield Problem(what, config.at("require", index, "min_cases"), fix)
        is_narrow = requirement.in_each or requirement.label
        if is_narrow and metric_named(requirement.metric).needs is not Needs.DECISIONS:
            what = f"a nightly report has {requirement.metric} for the whole night only"
            yield Problem(what, config.at("require", index), "remove `in_each` or `class`")
    if config.nightly.date == "latest" and not config.has_times:
        fix = "give a date, or name the column of times with `columns: {time: NAME}`"
        yield Problem("without a time column, no night is the latest", config.at("nightly", "date"), fix)
    if config.truth and config.match == "position" and config.has_times:
        yield Problem("growing logs cannot be paired by position", config.at("match"), "give each case an id")
