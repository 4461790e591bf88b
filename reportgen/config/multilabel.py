"""Settings that need a multilabel task, and those that one does not take."""

from collections.abc import Iterator

from reportgen.config.schema import Config
from reportgen.config.threshold import ThresholdRule
from reportgen.errors import Location, Problem
from reportgen.metrics import Form, metric_named
from reportgen.metrics.multilabel import OF_LABEL_SETS
from reportgen.tasks import MultilabelTask

SAY_SO = "if a case can have several labels, add `task: multilabel`"
NEAREST = {
    "accuracy": "use exact_match, the share of cases with every label right; "
    "or hamming_loss, the share of single answers that are wrong",
    "calibration_slope": "use `priority: [brier, roc_auc]`",
}
OTHERWISE = "use f1, recall, precision or roc_auc, which are averaged over the labels; or exact_match"
ONE_LABEL = "or measure that label alone as a binary task"


def task_conflicts(config: Config) -> Iterator[Problem]:
    if config.task == "multilabel":
        yield from _unfit_metrics(config)
        yield from _unfit_settings(config)
        return
    for name in (name for name in config.named_metrics if name in OF_LABEL_SETS):
        what = f"{name} is for multilabel tasks"
        yield Problem(what, _metric_at(name, config), f"use accuracy; or, {SAY_SO}")
    for rule, at in _rules(config):
        if rule.by_class:
            fix = "with two classes, give one number, as in `threshold: 0.5`; with more, the top score wins"
            yield Problem("a threshold for each class is for multilabel tasks", at, f"{fix}\n{SAY_SO}")


def _metric_at(name: str, config: Config) -> Location:
    return config.at("priority" if name in config.ordering.metrics else "require")


def _rules(config: Config) -> Iterator[tuple[ThresholdRule, Location]]:
    own = [(("predictions", name), model.threshold) for name, model in config.predictions.items()]
    for under, rule in [((), config.threshold), *own]:
        if isinstance(rule, ThresholdRule):
            yield rule, config.at(*under, "threshold")


def _unfit_metrics(config: Config) -> Iterator[Problem]:
    for metric in map(metric_named, config.named_metrics):
        if MultilabelTask(()).form_of(metric) is Form.NONE:
            what = f"a multilabel task has no {metric.word}"
            yield Problem(what, _metric_at(metric.name, config), NEAREST.get(metric.name, OTHERWISE))


def _unfit_settings(config: Config) -> Iterator[Problem]:
    models = config.models.values()
    unfit = {
        "report: nightly": (config.report == "nightly", "use a standard report, with `where` for the period"),
        "costs": (config.costs, f"remove it, and use a priority such as f2 to favour recall; {ONE_LABEL}"),
        "cutoffs": (any(model.cutoffs for model in models), f"remove it, {ONE_LABEL}"),
        "prevalence": (config.prevalence, f"remove it, {ONE_LABEL}"),
        "abstain": (config.abstain, "remove it: a case that is given no label counts as missing its labels"),
        "missing: drop": (config.missing == "drop", "fill in what is missing, or choose rows with `where`"),
        "read.predicted_as": (
            any(model.read.over(config.read).predicted_as for model in models),
            "give the labels their names under `classes`",
        ),
        "dask": (config.dask, "remove it"),
        "probabilities: softmax": (
            config.probabilities == "softmax",
            "labels do not compete, so remove it; for logits, `threshold: 0` is a probability of a half",
        ),
        "direction: lower": (
            any(model.direction == "lower" for model in models),
            "give scores that are higher where a label is likelier",
        ),
        "columns.fold": (any(model.columns.fold for model in models), "list the column under `slices`"),
    }
    for setting, (is_set, fix) in unfit.items():
        if is_set:
            at = config.at(*setting.partition(":")[0].split("."))
            yield Problem(f"a multilabel task does not take `{setting}`", at, fix)
    for rule, at in _rules(config):
        if not rule.by_class:
            fix = "give one number, or one for each label, as in `{by_class: {spam: 0.5, threat: 0.6}}`"
            yield Problem("a multilabel task takes fixed thresholds, not a rule", at, fix)
