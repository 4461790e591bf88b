"""Every two models compared: overall, in cases, and within each slice and class."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from reportgen import progress
from reportgen.measure.analyses.net_benefit import benefit_changes
from reportgen.measure.compare.differences import ModelPair
from reportgen.measure.compare.high_grades import high_grade_changes
from reportgen.measure.compare.nearness import with_distance_test
from reportgen.measure.missing.coverage import with_coverage_compared
from reportgen.measure.missing.rechecks import rechecked_pair
from reportgen.measure.multilabel.view import label_metrics
from reportgen.measure.pools import with_pool
from reportgen.measure.settings import Settings
from reportgen.measure.subject import Subject
from reportgen.measure.view import View
from reportgen.metrics import PRESETS, Metric, Proportion, metric_named
from reportgen.metrics.decisions import F1
from reportgen.results.comparisons import Comparison, DiscordantPairs, Pair, PartComparison
from reportgen.results.families import ALSO_SHOWN, Key, corrected, corrected_overall, key_of
from reportgen.results.groups import Pool
from reportgen.stats.arrays import Bools, totals
from reportgen.stats.groups import rows_by_label


def pairs(subjects: list[Subject], settings: Settings, reweighted: Sequence[list[Pair]] = ()) -> list[Pair]:
    """Compare every two models, with the pairs that hold the baseline first."""
    found = [_pair(model, baseline, settings) for baseline, model in _every_two(subjects, settings)]
    if reweighted:
        found = [rechecked_pair(own, others) for own, *others in zip(found, *reweighted, strict=True)]
    overall = _corrected_overall([own for pair in found for own in pair.comparisons], settings)
    return [
        pair.model_copy(
            update={
                "comparisons": [overall[key_of(comparison)] for comparison in pair.comparisons],
                "parts": _corrected_parts(pair.parts, settings),
            }
        )
        for pair in found
    ]


def stated_differences(subjects: list[Subject], settings: Settings) -> list[Comparison]:
    """Compare every two models in all cases, on just the metrics that a report draws conclusions from."""
    names = {*settings.compared, *ALSO_SHOWN.get(settings.report, ())}
    found = []
    for baseline, model in _every_two(subjects, settings):
        metrics = [own for own in model.view.reported_metrics if own.name in names]
        found += with_coverage_compared(_compare(model_pair(model, baseline), metrics), model, baseline)
    return list(_corrected_overall(found, settings).values())


def _every_two(subjects: list[Subject], settings: Settings) -> Iterator[tuple[Subject, Subject]]:
    return combinations(sorted(subjects, key=lambda subject: subject.name != settings.baseline), 2)


def _corrected_overall(found: list[Comparison], settings: Settings) -> dict[Key, Comparison]:
    return corrected_overall(
        found, settings.compared, settings.baseline, settings.report, settings.confidence
    )


def _corrected_parts(found: list[PartComparison], settings: Settings) -> list[PartComparison]:
    """Correct one pair's slices and classes as one family of tests."""
    watched = [comparison for part in found for comparison in part.watched(settings.watched)]
    by_identity = dict(zip(map(id, watched), corrected(watched, "parts", settings.confidence), strict=True))
    return [
        part.model_copy(update={"comparisons": [by_identity.get(id(one), one) for one in part.comparisons]})
        for part in found
    ]


def _compare(pair: ModelPair, metrics: list[Metric]) -> list[Comparison]:
    return [with_distance_test(pair.compare(metric), pair, metric) for metric in metrics]


def _pair(model: Subject, baseline: Subject, settings: Settings) -> Pair:
    progress.doing(f"Comparing {model.name} with {baseline.name}")
    pair = model_pair(model, baseline)
    metrics = model.view.reported_metrics
    against_baseline = baseline.name == settings.baseline
    if not against_baseline:
        deciding = {*settings.named, *(name for preset in PRESETS.values() for name in preset.metrics)}
        metrics = [metric for metric in metrics if metric.name in deciding]
    part_metrics = settings.with_named(["recall"])
    class_metrics = (
        label_metrics(model.view, part_metrics) if model.view.task.has_label_sets else part_metrics
    )
    is_narrowed = pair.paired and not (model.answered.all() and baseline.answered.all())
    return Pair(
        model=model.name,
        baseline=baseline.name,
        paired=pair.paired,
        comparisons=with_coverage_compared(_compare(pair, metrics), model, baseline),
        moves=discordant_pairs(pair),
        high_grades=high_grade_changes(pair) if against_baseline else {},
        only_threshold=pair.only_threshold,
        net_benefit=benefit_changes(pair) if against_baseline and settings.report == "appendix" else [],
        both_answered=pair.model.n if is_narrowed else None,
        parts=[
            PartComparison(
                column=column,
                value=value,
                comparisons=with_coverage_compared(changes, model, baseline, column, value),
                balances=_balances(part, changes) if settings.report == "release" else [],
                gated=[
                    metric_named(r.metric).name
                    for r in settings.requirements
                    if (r.in_each, r.group, r.label) == (column, value, None) and r.is_for(model.name)
                ],
                only_gated=column in settings.only_gated,
            )
            for column, value, part in (parts(pair, model, baseline) if against_baseline else ())
            for changes in [_compare(part, part_metrics if column else class_metrics)]
        ],
    )


def _balances(part: ModelPair, changes: list[Comparison]) -> list[Comparison]:
    """Compare on F1, which tells whether a fall in one rate is a trade."""
    has_fall = any(isinstance(metric_named(c.metric), Proportion) and (c.high or 0) < 0 for c in changes)
    return [part.compare(F1)] if has_fall and all(c.metric != F1.name for c in changes) else []


def model_pair(model: Subject, baseline: Subject) -> ModelPair:
    own, other = map(_within, (model, baseline), kept(model, baseline))
    paired = model.cases is baseline.cases
    return ModelPair(
        model.name, baseline.name, own, other, paired, paired and _only_threshold(model, baseline)
    )


def _only_threshold(model: Subject, baseline: Subject) -> bool:
    own, other = model.view, baseline.view
    return (
        model.decided_by == baseline.decided_by == "threshold"
        and np.array_equal(model.answered, baseline.answered)
        and np.array_equal(np.asarray(own.scores), np.asarray(other.scores))
        and not np.array_equal(np.asarray(own.predicted), np.asarray(other.predicted))
    )


def kept(model: Subject, baseline: Subject) -> tuple[Bools, ...]:
    """Mark each model's rows to compare. On shared cases, these are the ones that both answered."""
    if model.cases is baseline.cases:
        return (model.answered & baseline.answered,) * 2
    return model.answered, baseline.answered


def _within(subject: Subject, rows: Bools) -> View:
    own = rows[subject.answered]
    return subject.view if own.all() else subject.view.subset(own)


def discordant_pairs(pair: ModelPair) -> dict[str, DiscordantPairs]:
    view = pair.model
    if not pair.paired or view.predicted is None or pair.baseline.predicted is None:
        return {}
    right_now, right_before = view.predicted == view.truth, pair.baseline.predicted == view.truth
    mended, broken = (
        np.einsum("n,nk->k", view.design.count, rows)
        if view.task.has_label_sets
        else totals(view.truth, view.design.count * rows, len(view.classes))
        for rows in (right_now & ~right_before, right_before & ~right_now)
    )
    return {
        label: DiscordantPairs(mended=int(mended[k]), broken=int(broken[k]))
        for k, label in enumerate(view.classes)
    }


def group_pairs(
    pair: ModelPair, model: Subject, baseline: Subject, column: str, pool: Pool | None = None
) -> Iterator[tuple[str, ModelPair]]:
    groupings = (model.cases.slices[column], baseline.cases.slices[column])
    new, old = (
        with_pool(rows_by_label(own.labels, own.codes[rows]), pool)
        for own, rows in zip(groupings, kept(model, baseline), strict=True)
    )
    for label in new | old:
        # A group that only one test set has is still listed, with no difference.
        nobody = np.arange(0)
        own, other = pair.model.group(new.get(label, nobody)), pair.baseline.group(old.get(label, nobody))
        yield label, replace(pair, model=own, baseline=other)


def parts(pair: ModelPair, model: Subject, baseline: Subject) -> Iterator[tuple[str | None, str, ModelPair]]:
    """Yield the pair within each group of each column, and then for each class, whose column is None."""
    for column in model.cases.slices:
        yield from ((column, label, own) for label, own in group_pairs(pair, model, baseline, column))
    yield from ((None, label, own) for label, own in class_pairs(pair))


def class_pairs(pair: ModelPair) -> Iterator[tuple[str, ModelPair]]:
    for index, label in enumerate(pair.model.task.reported_classes[: len(pair.model.task.listed)]):
        own, other = pair.model.against_rest(index), pair.baseline.against_rest(index)
        yield label, replace(pair, model=own, baseline=other)
