"""What is watched: each check's series, and the rule that it is held to."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import pairwise

import numpy as np

from reportgen.metrics import ScoreMetric, metric_named
from reportgen.nightly.rules.answers import Answers
from reportgen.nightly.rules.timeline import Timeline
from reportgen.results.judgements import Group
from reportgen.results.tallies import Cell, Tally
from reportgen.results.watches import ANSWER_RATE, FLAG_RATE, OfCheck, Reading
from reportgen.stats.arrays import Bools, Floats, Ints, divide
from reportgen.stats.change_point import Rule, Series, critical_value
from reportgen.stats.spread import Counts

BUDGET = 0.05  # the share of stable years that may have a false alert
FOR_METRICS, FOR_GROUPS, FOR_OUTPUTS = 0.6 * BUDGET, 0.25 * BUDGET, 0.15 * BUDGET
FOR_CLASSES = 0.25 * BUDGET  # less than FOR_METRICS, since each class may have a wobble that goes unnoticed
BEYOND_MARGIN = 3.0  # standard errors
OTHER_ANSWERS_LOST, ANSWERS_LOST = 0.8, 0.25  # what makes a collapse, as shares of the usual
RECOVERED_FROM_COLLAPSE = 0.6  # of those
FEWEST_ERRORS = 3  # a group with fewer cannot be shown to fall, which spares most scans of many classes
READS_DIFFERENTLY = 0.005
FLAG_RATE_MOVE = 0.25  # of the usual share, or of the rest if that is less


@dataclass(frozen=True)
class Check:
    of: OfCheck
    tallies: list[Tally]  # the nights that add to it
    series: Series
    is_fair: Bools  # by night: its labelled cases stand for it
    rule: Rule
    counts_errors: bool = False  # its value is their rate, and not the rate of the rest

    def reading(self, nights: Sequence[int] | Ints) -> Reading:
        first, last = self.tallies[nights[0]].date, self.tallies[nights[-1]].date
        skips = bool(self.is_fair[nights[0] : nights[-1] + 1].sum() > self.is_fair[nights].sum())
        if self.of.needs_labels and _pools_by_rank_sums(self.of.metric):
            ranks = [own for night in nights if (own := self.tallies[night].ranks)]
            size = sum(own.positives for own in ranks)
            area = min(sum(own.placements for own in ranks) / size, 1.0)
            return Reading(
                first=first, last=last, value=area, hits=None, size=round(size), skips_faults=skips
            )
        errors, sizes = (own[:, nights].sum(1) for own in (self.series.errors, self.series.sizes))
        hits = errors if self.counts_errors else sizes - errors
        plain, weighted = divide(hits, sizes)[[0, -1]].tolist()
        held = [self.tallies[night].date for night in nights if not self.is_fair[night]]
        return Reading(
            first=first,
            last=last,
            value=weighted if held else plain,
            hits=None if held else round(hits[0]),
            size=round(sizes[0]),
            weighted=weighted if abs(weighted - plain) > READS_DIFFERENTLY and not held else None,
            skips_faults=skips,
            held=held,
        )

    def counts(self, nights: Sequence[int] | Ints) -> list[Counts]:
        """List each night's mistakes and cases."""
        return [(round(self.series.errors[0, n]), round(self.series.sizes[0, n])) for n in nights]


def metric_checks(timeline: Timeline, margin: float) -> list[Check]:
    """Precision is not among them, since prevalence alone moves it."""
    columns = _class_columns(timeline)
    labelled = timeline.labelled_since_start
    has_scores = any(tally.binary and tally.scores for tally in labelled)
    watched = labelled[0].task.watched if has_scores else ()
    ranked = [name for name in watched if _pools_by_rank_sums(name)]
    budget = FOR_CLASSES if any(of.is_of_class for of in columns.values()) else FOR_METRICS
    rule = _fall_rule(margin, budget / max(len(columns) + len(ranked), 1))
    checks = [_class_check(of, timeline.answers, column, timeline, rule) for column, of in columns.items()]
    return checks + [_rank_check(OfCheck(metric=name), timeline, rule) for name in ranked]


def group_checks(timeline: Timeline, margin: float, slicings: Sequence[str]) -> Iterator[Check]:
    tallies, columns = timeline.tallies, _class_columns(timeline)
    by_group: dict[tuple[str, str], list[list[Cell]]] = defaultdict(lambda: [[] for _ in tallies])
    for night, tally in enumerate(tallies):
        for group in tally.groups:
            if group.column in slicings:
                by_group[group.column, group.value][night] = group.cells
    rule = _fall_rule(margin, FOR_GROUPS / max(len(by_group) * len(columns), 1))
    for (name, value), cells in by_group.items():
        given = [t.outputs.groups.get(name, {}).get(value) if t.outputs else None for t in tallies]
        answers, where = timeline.answers.of_group(cells, given), Group(column=name, value=value)
        errors = answers.readings[0][0].sum(0)
        for column, of in columns.items():
            if errors[column] >= FEWEST_ERRORS:
                yield _class_check(of.model_copy(update={"slice": where}), answers, column, timeline, rule)


def output_counts(timeline: Timeline, metric: str, label: str | None) -> Floats:
    """By night: the cases that are flagged, get this answer, or get any, and how many they are out of."""
    if metric == FLAG_RATE:
        given = timeline.answers.certain
        column = 1 if label is None else timeline.answers.classes.labels.index(label)
        return np.column_stack([given[:, column], given.sum(1)])
    lacking, cases = np.array([t.unanswered or (0, 0) for t in timeline.tallies], float).reshape(-1, 2).T
    return np.column_stack([cases - lacking, cases])


def output_checks(timeline: Timeline) -> list[Check]:
    """Watch for one answer taking over from the others, and for cases that get no answer."""
    given, labels = timeline.answers.certain[timeline.is_since_start], timeline.answers.classes.labels
    leaders = np.unique(given[given.any(1)].argmax(1)).tolist()
    critical = critical_value(FOR_OUTPUTS / (len(leaders) + 1))

    def check(of: OfCheck, lost: float, is_rise: bool) -> Check:
        hits, sizes = output_counts(timeline, of.metric, of.label).T
        nights = np.flatnonzero(timeline.is_since_start & (sizes > 0))
        nights = nights[~_has_unusual_hours(timeline, of, nights)]
        errors, baseline = hits if is_rise else sizes - hits, min(timeline.baseline_nights, len(nights))
        series = Series(errors[None, nights], sizes[None, nights], timeline.versions[nights], baseline)
        rule = Rule(critical, lambda usual: lost * (1 - usual), 0, RECOVERED_FROM_COLLAPSE)
        tallies = [timeline.tallies[night] for night in nights]
        return Check(of, tallies, series, np.ones(len(nights), bool), rule, counts_errors=is_rise)

    # Where the negative answer of a binary task takes over, the flag rate falls.
    shares = [check(OfCheck(metric=FLAG_RATE, label=labels[c]), OTHER_ANSWERS_LOST, c > 0) for c in leaders]
    return [*shares, check(OfCheck(metric=ANSWER_RATE), ANSWERS_LOST, is_rise=False)]


def has_moved(now: Floats, usual: Floats) -> Bools:
    moved: Bools = abs(now - usual) > FLAG_RATE_MOVE * np.minimum(usual, 1 - usual)
    return moved


def _has_unusual_hours(timeline: Timeline, of: OfCheck, nights: Ints) -> Bools:
    """Mark the nights of a release on which the version's hours are unusual, and the whole night is not.

    Later nights that versions share count as they are, or a small canary could never be seen to be dead.
    """
    if not (timeline.whole and len(nights)):
        return np.zeros(len(nights), bool)
    versions = [tally.scored_by for tally in timeline.whole.tallies]
    is_release = np.array([False, *(bool(new - old) for old, new in pairwise(versions))])
    part, whole = (output_counts(own, of.metric, of.label)[nights] for own in (timeline, timeline.whole))
    usual = divide(*whole[: timeline.baseline_nights].sum(0, keepdims=True).T)
    is_unusual: Bools = (
        is_release[nights] & has_moved(divide(*part.T), usual) & ~has_moved(divide(*whole.T), usual)
    )
    return is_unusual


def _pools_by_rank_sums(name: str) -> bool:
    metric = metric_named(name)
    return isinstance(metric, ScoreMetric) and metric.pools_by_rank_sums


def _fall_rule(margin: float, budget: float) -> Rule:
    """Cap the margin at the usual rate of mistakes, so that mistakes that multiply count however rare."""
    return Rule(
        critical_value(budget), lambda usual: np.minimum(margin, usual), BEYOND_MARGIN, sees_collapse=True
    )


def _class_columns(timeline: Timeline) -> dict[int, OfCheck]:
    labelled = timeline.labelled_since_start
    if not any(tally.decided_by for tally in labelled):
        return {}
    if labelled[0].binary:
        return {1: OfCheck(metric="recall"), 0: OfCheck(metric="specificity")}
    occurs = timeline.answers.readings[1][0][timeline.is_since_start].any(0)
    labels = timeline.answers.classes.labels
    return {c: OfCheck(metric="recall", label=labels[c]) for c in np.flatnonzero(occurs).tolist()}


def _class_check(of: OfCheck, answers: Answers, column: int, timeline: Timeline, rule: Rule) -> Check:
    errors, sizes = (own[:, :, column] for own in answers.readings)
    adds = (sizes[0] > 0) & (timeline.is_fair | (sizes[1] > 0))
    readings = slice(1 if np.array_equal(sizes[0], sizes[1]) else 2)
    return _labelled_check(
        of, errors[readings], sizes[readings], adds, timeline.is_fair_by_class, timeline, rule
    )


def _rank_check(of: OfCheck, timeline: Timeline, rule: Rule) -> Check:
    """Take an area as a share of the harmonic mean of the two sides, which overstates its variance.

    Ranks cannot be weighted afterwards, so a night adds nothing until its labels stand for it.
    """
    sums = np.array([tally.ranks[:3] if tally.ranks else (0, 0, 0) for tally in timeline.tallies], float)
    positives, negatives, placements = sums.T
    sizes = divide(2 * positives * negatives, positives + negatives)
    errors = sizes * np.maximum(1 - divide(placements, positives), 0)
    adds = (sizes > 0) & timeline.is_fair
    return _labelled_check(of, errors[None], sizes[None], adds, timeline.is_fair, timeline, rule)


def _labelled_check(
    of: OfCheck, errors: Floats, sizes: Floats, adds: Bools, is_fair: Bools, timeline: Timeline, rule: Rule
) -> Check:
    nights = np.flatnonzero(adds & timeline.is_since_start)
    tallies, is_fair = [timeline.tallies[night] for night in nights], is_fair[nights]
    is_early = np.array([tally.date < (timeline.watched_from or date.max) for tally in tallies], bool)
    # A class or a group that came later has its own first nights for a baseline.
    baseline = (
        int(is_early.sum()) if (is_early & is_fair).any() else min(timeline.baseline_nights, len(nights))
    )
    series = Series(errors[:, nights], sizes[:, nights], timeline.versions[nights], baseline)
    return Check(of, tallies, series, is_fair, rule)
