"""Which cases a requirement is about: all of them, each group of a column, or one or each class."""

from collections.abc import Iterator
from dataclasses import dataclass

from reportgen.config import Config, Requirement
from reportgen.errors import ReportgenError, did_you_mean
from reportgen.metrics import Averaged, Form, metric_named
from reportgen.results.estimate import Estimate
from reportgen.results.groups import Grouped, GroupGap, GroupValue, Pool, gap_between
from reportgen.results.judgements import Group
from reportgen.results.measurements import Measurements
from reportgen.results.models import ModelResult

NOT_MEASURED = Estimate.missing("it is not measured for this group")


@dataclass(frozen=True)
class Subject:
    """The cases that one judgement is about."""

    estimate: Estimate
    n: int
    label: str | None = None
    group: Group | None = None
    gap: GroupGap | None = None
    pool: Pool | None = None  # where the estimate rests on one

    @property
    def part(self) -> str | None:
        return self.group.value if self.group and self.label is None else self.label


def classes_covered(index: int, measured: Measurements, config: Config) -> list[str]:
    """List the classes that a requirement is about, if it is about any."""
    requirement = config.require[index]
    each = requirement.in_each is not None and all(s.column != requirement.in_each for s in config.slicings)
    if requirement.label is None and not each:
        return []
    at, metric = config.at("require", index, "in_each" if each else "class"), metric_named(requirement.metric)
    if not measured.task.reported_classes:
        fix = f"remove it: every metric already treats {measured.task.classes[1]!r} as the positive class"
        fix += "\nif you mean a column called class, list it under `slices`" if each else ""
        raise ReportgenError("a requirement by class needs more than two classes", at, fix)
    if measured.task.form_of(metric) is not Form.MACRO and not (
        metric.counts_unanswered or metric.of_each_class
    ):
        fix = "require its recall, precision, specificity or F1"
        fix = f"write {metric.base.name}" if isinstance(metric, Averaged) else fix
        raise ReportgenError(f"one class has no {metric.word} of its own", at, fix)
    if requirement.label is None:
        return [
            label for label in measured.task.classes if any(m.detail.support[label] for m in measured.models)
        ]
    name = config.classes.get(requirement.label, requirement.label)
    matches = [label for label in measured.task.listed if label == name] or [
        label for label in measured.task.classes if label.casefold() == name.strip().casefold()
    ]
    if len(matches) != 1:
        listed = ", ".join(map(repr, measured.task.classes[:12]))
        fix = f"use one of the labels in the data, such as {listed}; for every class, write `in_each: class`"
        raise ReportgenError(
            f"there is no class {name!r}", at, did_you_mean(name, measured.task.classes, fix)
        )
    return matches


def refuse_unknown_group(index: int, measured: Measurements, config: Config) -> None:
    own = config.require[index]
    for model in measured.models if own.group is not None else ():
        values = [part.value for part in model.slices if part.column == own.in_each]
        if own.group not in values:
            fix = f"remove the gate, or use one of {', '.join(map(repr, values[:12]))}"
            what, at = f"{own.in_each!r} has no group {own.group!r}", config.at("require", index, "group")
            raise ReportgenError(what, at, did_you_mean(own.group or "", values, fix))


def group_values(model: ModelResult, column: str | None, metric: str) -> list[GroupValue]:
    return [
        GroupValue(
            value=p.value, n=p.n, estimate=(p.detail.at_prevalence or p.metrics).get(metric, NOT_MEASURED)
        )
        for p in model.slices
        if p.column == column
    ]


def subjects(
    requirement: Requirement, labels: list[str], model: ModelResult, grouped: Grouped, confidence: float
) -> Iterator[Subject]:
    name = metric_named(requirement.metric).name
    if labels and requirement.in_each and requirement.group is not None:
        group, (label,) = Group(column=requirement.in_each, value=requirement.group), labels
        (n,) = (own.n for own in group_values(model, group.column, name) if own.value == group.value)
        yield Subject(
            grouped.classes[label][0] if label in grouped.classes else NOT_MEASURED, n, label, group
        )
        return
    for label in labels:
        metrics = model.classes[label].metrics if label in model.classes else {}
        yield Subject(metrics.get(name, NOT_MEASURED), model.n, label=label)
    column, pool = requirement.in_each or "", grouped.pool
    groups = group_values(model, requirement.in_each, name)
    if pool and grouped.pooled:
        groups = [*(group for group in groups if group.value not in pool.small), grouped.pooled]
    if requirement.is_gap:
        estimate, gap = gap_between(
            groups, requirement.min_ratio is not None, confidence, grouped.correlations
        )
        yield Subject(estimate, model.n, gap=gap, pool=pool)
        return
    for own in (own for own in groups if requirement.covers(own.value)):
        group = Group(column=column, value=own.value)
        yield Subject(own.estimate, own.n, group=group, pool=pool if own is grouped.pooled else None)
    if not labels and not groups:
        yield Subject(NOT_MEASURED if requirement.in_each else model.in_use[name], model.n)


def refuse_slicing_by_truth(measured: Measurements, config: Config) -> None:
    """Refuse groups that are the classes, where a macro average would pass for one class's own result."""
    model = measured.models[0]
    classes = {label: n for label, n in model.detail.support.items() if n}
    if not classes or not measured.task.reported_classes or measured.task.has_label_sets:
        return
    for slicing in config.slicings:
        if classes == {part.value: part.n for part in model.slices if part.column == slicing.column}:
            at = config.at("slices" if slicing in config.slices else "require")
            fix = "each class is reported anyway; for a requirement on every class, write `in_each: class`"
            raise ReportgenError(f"the groups of {slicing.column!r} are the classes themselves", at, fix)
