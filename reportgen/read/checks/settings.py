"""Settings that are valid in themselves, but that the data makes meaningless."""

from collections.abc import Iterator, Sequence

from reportgen.config import Config, ThresholdRule
from reportgen.config.fixes import as_yaml
from reportgen.config.schema import EACH_CLASS
from reportgen.config.values import listed
from reportgen.errors import Location, Problem, ReportgenError
from reportgen.metrics import (
    Averaged,
    Better,
    Form,
    Needs,
    PointMetric,
    ScoreShare,
    find_metric,
    metric_named,
)
from reportgen.metrics.catalogue import averaging_in
from reportgen.read.columns.binding import model_setting_at
from reportgen.read.notes import shown, some
from reportgen.read.rows.collect import Rows
from reportgen.read.tables.numbers import numbers_in
from reportgen.tasks import Task


def check_task_settings(task: Task, config: Config) -> None:
    _refuse_long_shortlists(task, config)
    if task.has_positive_class:
        _refuse_macro_averages(task, config)
        return
    _refuse_lists(task, config)
    _refuse_totals_of_calibration(task, config)
    places = [(f"`{key}`", config.at(key)) for key in ("costs", "prevalence") if getattr(config, key)]
    for index, metric in enumerate(config.required_metrics):
        if metric.better is Better.NEITHER:
            places.append((metric.word, config.at("require", index)))
    for name, model in config.models.items():
        if model.threshold is not None:
            places.append(("`threshold`", model_setting_at(config, name, "threshold")))
        if model.cutoffs:
            places.append(("`cutoffs`", model_setting_at(config, name, "cutoffs")))
        if model.direction == "lower":
            places.append(("`direction: lower`", model_setting_at(config, name, "direction")))
    fix = f"remove it, or set one class against the rest, as in `positive: {as_yaml(task.classes[0])}`"
    classes = f"there are {len(task.classes):,}: {some(task.classes)}"
    if places:
        raise ReportgenError.of(
            Problem(f"{key} is for two classes, and {classes}", at, fix) for key, at in places
        )


def _spellings(config: Config) -> list[tuple[str, Location]]:
    """List the metrics that the config names, as they are written."""
    spellings = [(word, config.at("priority")) for word in listed(config.priority)]
    spellings += [(each.metric, config.at("require", n, "metric")) for n, each in enumerate(config.require)]
    for name, model in config.models.items():
        if isinstance(model.threshold, ThresholdRule) and model.threshold.maximize:
            spellings.append((model.threshold.maximize, model_setting_at(config, name, "threshold")))
    return spellings


def _refuse_lists(task: Task, config: Config) -> None:
    for spelling, at in _spellings(config):
        if isinstance(metric := find_metric(spelling), PointMetric) and metric.top:
            what = f"{metric.word} ranks the cases for one class, and there are {len(task.classes):,}"
            fix = f"name that class, as in `positive: {as_yaml(task.classes[0])}`"
            fix += "\nfor how often the true class is among a case's best guesses, use top_2_accuracy"
            raise ReportgenError(what, at, fix)


def _refuse_long_shortlists(task: Task, config: Config) -> None:
    """A list that holds every class is always right."""
    count = len(task.classes)
    for spelling, at in _spellings(config):
        metric = find_metric(spelling)
        if isinstance(metric, ScoreShare) and count < metric.fewest_classes:
            what = f"{metric.word} needs {metric.fewest_classes:,} classes or more, and there are {count:,}"
            shorter = f"top_{count - 1}_accuracy or a shorter list, or " if count > 2 else ""
            raise ReportgenError(what, at, f"use {shorter}accuracy")


def _refuse_totals_of_calibration(task: Task, config: Config) -> None:
    """Over several classes, one that is overstated would cancel one that is understated."""
    judged = [(config.ordering.metrics[0], config.at("priority"))]
    judged += [
        (each.metric, config.at("require", n, "metric"))
        for n, each in enumerate(config.require)
        if each.label is None and each.in_each != EACH_CLASS
    ]
    for name, at in judged:
        if (metric := metric_named(name)).of_each_class and task.form_of(metric) is Form.NONE:
            what = f"each class has its own {metric.word}, and there is no overall one"
            fix = (
                "require it with `in_each: class` or `class: NAME`; for one number, use brier or scaled_brier"
            )
            raise ReportgenError(what, at, fix)


def _refuse_macro_averages(task: Task, config: Config) -> None:
    """With two classes, the plain metric is the positive class's alone. ROC AUC is the same for both."""
    for spelling, at in _spellings(config):
        if (found := averaging_in(spelling)) and (found[0], found[1].name) != ("macro", "roc_auc"):
            kind, metric = found
            what = (
                f"with two classes there is no {kind} average: {metric.word} is for {shown(task.classes[1])}"
            )
            named, other = find_metric(spelling), "balanced_accuracy, the mean of the two classes' recall"
            if isinstance(named, Averaged) and named.is_accuracy:
                other = "accuracy, which is the number that this average gives"
            fix = f"write {metric.name}" + (f"; or {other}" if metric.needs is Needs.DECISIONS else "")
            raise ReportgenError(what, at, fix)


def check_thresholds(samples: Sequence[Rows], config: Config) -> None:
    if problems := [problem for rows in samples for problem in _threshold_problems(rows, config)]:
        raise ReportgenError.of(problems)


def check_same_scale(tuning: Rows, test: Rows, config: Config) -> None:
    ((name, own),) = tuning.sample.models.items()
    tested = test.sample.models[name]
    if {own.scale, tested.scale} == {"softmax", "raw"}:
        what = f"only one of {own.table.name} and {tested.table.name} is known to hold logits"
        fix = "add `probabilities: softmax` if both do, or `probabilities: false` to keep both raw"
        raise ReportgenError(what, model_setting_at(config, name, "threshold", "tune_on"), fix)


def _threshold_problems(rows: Rows, config: Config) -> Iterator[Problem]:
    for name in rows.sample.models:
        model = config.models[name]
        if model.threshold is not None:
            at = model_setting_at(config, name, "threshold")
            yield from _scale_problems(rows, name, "threshold", model.threshold, at)
        # The top level's cutoffs may be meant for the models that have scores.
        if name in rows.staging.scores or not rows.staging.scores or config.predictions[name].cutoffs:
            for label, value in (model.cutoffs or {}).items():
                at = model_setting_at(config, name, "cutoffs", label)
                yield from _scale_problems(rows, name, label, value, at)


def _scale_problems(
    rows: Rows, name: str, key: str, threshold: float | ThresholdRule, at: Location
) -> Iterator[Problem]:
    binding, scores = rows.sample.models[name], rows.staging.scores.get(name)
    table = binding.table
    if scores is None:
        fix = f"remove it, or name the score with `columns: {{score: NAME}}`; {table.listing()}"
        yield Problem(f"a threshold needs a score for the positive class, and {table.name} has none", at, fix)
    elif isinstance(threshold, float) and binding.scale == "softmax" and not 0 < threshold < 1:
        what = f"the scores in {table.name} become probabilities by a softmax, so they lie between 0 and 1"
        yield Problem(what, at, "give a probability; or add `probabilities: false` to keep the scores raw")
    elif isinstance(threshold, float) and threshold > 1 and numbers_in(table, scores.sources[0]).percent:
        what = f"the scores in {table.name} are percentages, which are read from 0 to 1"
        yield Problem(what, at, f"write `{key}: {threshold / 100:g}`")
