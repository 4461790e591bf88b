"""The findings of a multilabel task: the rules that hold as they stand, and its own tests for others."""

import math
from collections.abc import Callable, Iterator
from functools import partial

from reportgen.config import Config
from reportgen.judge.findings import evidence, exclusions, groups, hidden, mixups, passes, scores, size, skill
from reportgen.judge.findings.reach import (
    FEW,
    candidates,
    guarded_classes,
    guards,
    is_flattered,
    requirements_of,
    warnings_on_candidates,
    without_skill,
)
from reportgen.judge.findings.rule import Rule, answers_given, true_classes
from reportgen.metrics import CountMetric, metric_named, unaveraged
from reportgen.metrics.multilabel import OF_LABEL_SETS
from reportgen.results.assumptions import answers_are_incidental
from reportgen.results.judgements import Finding
from reportgen.results.measurements import Measurements
from reportgen.results.models import ModelResult

AS_THEY_STAND = (
    skill.ScoresInverted,
    evidence.RepeatedRows,
    evidence.RepeatedSubjects,
    scores.NoThreshold,
    scores.ScoresAreAnswers,
    mixups.IdenticalModels,
    hidden.DecliningOverTime,
    hidden.HiddenWeakGroup,
    passes.GateMissesPriority,
    groups.WeakSlice,
    groups.UntestedClass,
    size.FewCases,
    size.FewClusters,
    exclusions.RowsDropped,
    exclusions.LabelsMerged,
)


def _is_judged_on_answers(model: ModelResult, config: Config) -> bool:
    return model.detail.decided_by is not None and not answers_are_incidental(model, config.deciding_metrics)


def _without_skill(model: ModelResult, config: Config) -> skill.NoBetterThanConstant | None:
    """Any guess has a balanced accuracy of 50%. Unlike MCC, that has a value if a label is never given."""
    by_scores = not _is_judged_on_answers(model, config)
    ranks = not by_scores and (model.metrics["roc_auc"].low or 0) > 0.5
    if not by_scores and not answers_given(model):
        return skill.NoBetterThanConstant(how="one_answer", scores_rank=ranks)
    limits = model.metrics["roc_auc" if by_scores else "balanced_accuracy"].limits
    if limits is None or limits[0] > 0.5 or (by_scores and limits[1] < 0.5):  # the last are inverted scores
        return None
    how = "worse" if limits[1] < 0.5 else "not_shown"
    return skill.NoBetterThanConstant(how=how, scores_rank=ranks, by_scores=by_scores)


def _no_better_than_constant(measured: Measurements, config: Config) -> Iterator[Finding]:
    for model in measured.models:
        if facts := _without_skill(model, config):
            yield facts.graded("critical", model, measured, config)


def _suspiciously_perfect(measured: Measurements, config: Config) -> Iterator[Finding]:
    for model in measured.models:
        facts = skill.SuspiciouslyPerfect.of(model, config, "exact_match")
        if facts and sum(model.detail.support.values()) >= 2 * skill.AMPLE_CASES:
            yield facts.finding("warning", model.name)


def _always_given(model: ModelResult) -> list[str]:
    cells = {label: own.counts for label, own in model.classes.items() if own.counts}
    return [label for label, own in cells.items() if not own.tn + own.fn and own.fp >= groups.FEWEST_TO_MISS]


def _weak_class(measured: Measurements, config: Config) -> Iterator[Finding]:
    for model in measured.models:
        given, true = answers_given(model), set(true_classes(model))
        always = tuple(label for label in _always_given(model) if label in true)
        if always:  # a one-sided pass tells of them already
            told = {facts.label for facts in passes.OneSidedPass.of(model, measured, config)}
            always = () if _one_sided(model, measured, config) else tuple(x for x in always if x not in told)
        if _is_judged_on_answers(model, config) and given and (given != true or always):
            never, unreal = ([x for x in model.classes if x in own] for own in (true - given, given - true))
            never.sort(key=lambda label: -model.detail.support[label])
            facts = groups.WeakClass(never_predicted=never, only_predicted=unreal, always_predicted=always)
            yield facts.finding("warning", model.name)


def _one_sided(model: ModelResult, measured: Measurements, config: Config) -> passes.OneSidedPass | None:
    """Look at all the labels together. The losses of whole sets are low when few labels are given."""
    recall, specificity = model.metrics["micro_recall"], model.metrics["specificity"]
    if not _is_judged_on_answers(model, config) or not answers_given(model):
        return None
    if (neglected := passes.neglected_rate(recall, specificity)) is None:
        return None
    flags_all, prevalence = neglected == "specificity", sum(model.detail.shares.values()) / len(model.classes)
    required = requirements_of(model, measured, config)
    if any(guards(r, flags_all, prevalence) for r in required if flags_all or r.metric not in OF_LABEL_SETS):
        return None
    cells = [own.counts for own in model.classes.values() if own.counts]
    flagged = sum(own.tp + own.fp for own in cells) / (model.n * len(cells))
    failed = {r.metric for r in required if r.outcome == "not_met"}
    for metric in (metric_named(name) for name in config.deciding_metrics if name not in failed):
        if not isinstance(base := unaveraged(metric), CountMetric):
            continue
        is_suited = (
            not flags_all if metric.name in OF_LABEL_SETS else is_flattered(base, flags_all, prevalence)
        )
        if is_suited and math.isfinite(chance := without_skill(base, flagged, prevalence)):
            is_extreme = (specificity if flags_all else recall).point < FEW
            return passes.OneSidedPass(
                metric=metric.name,
                neglected=neglected,
                is_extreme=is_extreme,
                flagged=flagged,
                at_random=chance,
            )
    return None


def _one_sided_pass(measured: Measurements, config: Config) -> Iterator[Finding]:
    for model in candidates(measured, config):
        whole = _one_sided(model, measured, config)
        by_label = (own for own in passes.OneSidedPass.of(model, measured, config) if own.label)
        yield from (facts.finding("warning", model.name) for facts in ([whole] if whole else by_label))


def _mostly_missed(model: ModelResult, measured: Measurements, config: Config) -> Rule | None:
    if not _is_judged_on_answers(model, config) or _without_skill(model, config):
        return None
    hiding = [name for name in config.deciding_metrics if name in OF_LABEL_SETS]
    overall = model.metrics["micro_recall"].point
    # Where most labels are missed, the averages tell the same story, but the losses of whole sets do not.
    if (overall <= 0.5 and not hiding) or _one_sided(model, measured, config):
        return None
    recalls = passes.recalls_under_half(model, config)
    missed = {
        label
        for label in answers_given(model).intersection(recalls)
        if hiding or recalls[label].point < overall - passes.BELOW_THE_REST
    }
    required = requirements_of(model, measured, config) if missed else []
    untold = sorted(missed - guarded_classes(model, required), key=lambda label: (recalls[label].high, label))
    metrics = hiding or [r.metric for r in required if r.label is None] or config.ordering.metrics
    return passes.ClassMostlyMissed(labels=untold, metric=metrics[0]) if untold else None


LABEL_RULES: dict[type[Rule], Callable[[Measurements, Config], Iterator[Finding]]] = {
    **{rule: rule.findings for rule in AS_THEY_STAND},
    skill.NoBetterThanConstant: _no_better_than_constant,
    skill.SuspiciouslyPerfect: _suspiciously_perfect,
    groups.WeakClass: _weak_class,
    passes.OneSidedPass: _one_sided_pass,
    passes.ClassMostlyMissed: partial(warnings_on_candidates, _mostly_missed),
}
