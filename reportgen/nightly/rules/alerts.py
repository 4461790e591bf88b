"""The alert rule. It is replayed over the whole history on each run, so late labels count in their place.

A yearly budget of false alarms is split in two. Half covers a baseline that was lucky; half is spread over
every look of the year. Each half is shared equally among the checks.

The rule first fires on borderline evidence, which one corrected label can tip. So a start that has been
reported is moved only by a recount that is far from the border.
"""

from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from reportgen.nightly.rules.timeline import Timeline
from reportgen.results.nights import Alert, Ceiling, Episode, GroupDrop, Raised, Reading, Watch
from reportgen.results.tallies import Cell, Tally
from reportgen.stats.multiplicity import holm
from reportgen.stats.normal import Limits
from reportgen.stats.pooled_auc import AucSums
from reportgen.stats.proportions import clopper_pearson, fisher_p

BUDGET = 0.05
NIGHTS_A_YEAR = 365
WINDOWS = (1, 7, 28)
LOOKS = NIGHTS_A_YEAR * len(WINDOWS)
RECOVERY_WINDOW = 7
RECOVERY_SHARE = 0.5  # of the cases in a week of the baseline: fewer end no alert
ROUNDING = 1e-12

Sums = Sequence[float]  # hits and size; for ROC AUC, its five sums


@dataclass(frozen=True)
class Check:
    metric: str
    label: str | None = None

    def sums(self, tally: Tally) -> Sums | None:
        """None for a night that holds none of the cases that the check rests on."""
        if self.metric == "roc_auc":
            return tally.ranks
        counts = self.counts(tally, tally.cells)
        return counts if counts[1] else None

    def counts(self, tally: Tally, cells: Sequence[Cell]) -> tuple[int, int]:
        side = int(self.metric == "recall") if self.label is None else tally.class_index(self.label)
        own = [(answer, n) for truth, answer, n in cells if truth == side and answer >= 0]
        return sum(n for answer, n in own if answer == side), sum(n for _, n in own)

    def value(self, sums: Sums) -> float:
        return AucSums(*sums).area if self.metric == "roc_auc" else sums[0] / sums[1]

    def size(self, sums: Sums) -> float:
        return sums[0] if self.metric == "roc_auc" else sums[1]

    def limits(self, sums: Sums, tail: float) -> Limits:
        if self.metric == "roc_auc":
            return AucSums(*sums).limits(1 - 2 * tail)
        return clopper_pearson(sums[0], sums[1], 1 - 2 * tail)

    def reading(self, sums: Sums, first: date, last: date) -> Reading:
        hits, size = None if self.metric == "roc_auc" else round(sums[0]), self.size(sums)
        return Reading(first=first, last=last, value=self.value(sums), hits=hits, size=round(size))


def watches(timeline: Timeline, margin: float, raised: Sequence[Raised] = ()) -> list[Watch]:
    def starts(check: Check) -> set[date]:
        return {own.began for own in raised if Check(own.metric, own.label) == check}

    checks = _checks(timeline)
    return [_watch(check, timeline, margin, BUDGET / (2 * len(checks)), starts(check)) for check in checks]


def withdrawn(raised: Sequence[Raised], watched: Sequence[Watch], night: date) -> list[Raised]:
    """Alerts that were open when last reported, and that the history no longer shows."""
    episodes = {watch.key: watch.episodes for watch in watched}
    return [
        own.model_copy(update={"withdrawn": night})
        for own in raised
        if own.open_on and own.open_on <= night and own.withdrawn in (None, night)
        if not any(
            episode.began <= own.open_on and own.began < (episode.ended or date.max)
            for episode in episodes.get(own.key, [])
        )
    ]


def alerts(timeline: Timeline, watched: Sequence[Watch]) -> list[Alert]:
    found = [Alert(date=day, metric=None) for day in _nights_without_rows(timeline)]
    for watch in watched:
        for episode in watch.episodes:
            length = ((episode.ended or timeline.night + timedelta(1)) - episode.began).days
            days = (episode.began + timedelta(step) for step in range(length))
            found += [Alert(date=day, metric=watch.metric, label=watch.label) for day in days]
    return sorted(found, key=lambda alert: alert.date)


def _nights_without_rows(timeline: Timeline) -> Iterator[date]:
    with_rows = {tally.date for tally in timeline.tallies}
    first = min(with_rows, default=timeline.night)
    days = (timeline.night - timedelta(back) for back in range(NIGHTS_A_YEAR))
    return (day for day in days if day >= first and day not in with_rows)


def _checks(timeline: Timeline) -> list[Check]:
    """Precision is not among them, since prevalence alone moves it."""
    nights = [tally for tally in (*timeline.baseline, *timeline.watched) if tally.cells]
    if not nights:
        return []
    decides = any(tally.decided_by for tally in nights)
    if not nights[0].task.has_positive_class:
        true = {tally.classes[truth] for tally in nights for truth, _, _ in tally.cells}
        labels = dict.fromkeys(label for tally in reversed(nights) for label in tally.classes)
        return [Check("recall", label) for label in labels if label in true]
    metrics = ["recall", "specificity"] * decides + ["roc_auc"] * any(tally.scores for tally in nights)
    return [Check(metric) for metric in metrics]


class _Windows:
    """A check's sums over any run of the nights that add to it."""

    def __init__(self, check: Check, tallies: Sequence[Tally]) -> None:
        found = [(tally.date, sums) for tally in tallies if (sums := check.sums(tally))]
        self.days = [day for day, _ in found]
        self._running = np.cumsum([sums for _, sums in found], axis=0, dtype=np.float64)

    def first(self, last: int, nights: int, start: date) -> int:
        return bisect_left(self.days, max(start, self.days[last] - timedelta(nights - 1)))

    def sums(self, first: int, last: int) -> Sums:
        sums: list[float] = (self._running[last] - (self._running[first - 1] if first else 0)).tolist()
        return sums


def _below(check: Check, sums: dict[int, Sums], floor: float, tail: float) -> list[int]:
    """The windows whose upper limit is below the floor."""
    # A limit is never below its estimate, so most nights need none worked out.
    return [n for n, own in sums.items() if check.value(own) < floor and check.limits(own, tail)[1] < floor]


def _ample(check: Check, since: _Windows, week: int, last: int, start: date, needed: float) -> int | None:
    """Where the week begins, or as far before that, back to `start`, as it takes to hold enough cases."""
    firsts = range(week, min(week, bisect_left(since.days, start)) - 1, -1)
    return next((first for first in firsts if check.size(since.sums(first, last)) >= needed), None)


def _watch(check: Check, timeline: Timeline, margin: float, tail: float, reported: Collection[date]) -> Watch:
    before = _Windows(check, timeline.baseline)
    if not before.days:
        return Watch(metric=check.metric, label=check.label, baseline=None)
    usual = before.sums(0, len(before.days) - 1)
    floor, recovered = check.limits(usual, tail)[0] - margin, check.value(usual) - margin - ROUNDING
    look_tail = tail / LOOKS
    needed = RECOVERY_SHARE * RECOVERY_WINDOW * check.size(usual) / len(timeline.baseline)

    since = _Windows(check, timeline.watched)
    episodes: list[Episode] = []
    restart, evidence, firing = date.min, None, False
    too_few = False
    is_settled = False  # the open alert keeps its start
    for last, day in enumerate(since.days):
        start = max([restart, *(change.date for change in timeline.changes if change.date <= day)])
        firsts = {nights: since.first(last, nights, start) for nights in WINDOWS}
        sums = {nights: since.sums(first, last) for nights, first in firsts.items()}
        fired = _below(check, sums, floor, look_tail)
        showing = fired or (_below(check, sums, floor, tail) if day in reported else [])
        if showing and not evidence:
            episodes.append(Episode(began=day, ended=None))
            is_settled = day in reported or bool(_below(check, sums, floor, look_tail / LOOKS))
        elif showing and day in reported and not is_settled:
            episodes[-1], is_settled = Episode(began=day, ended=None), True
        if not (evidence or showing):
            continue
        week = firsts[RECOVERY_WINDOW]
        ample = _ample(check, since, week, last, max(start, episodes[-1].began), needed)
        is_back = ample is not None and all(
            check.value(since.sums(f, last)) >= recovered for f in (week, ample)
        )
        too_few, firing = ample is None, bool(fired)
        if evidence and 1 not in fired and is_back:
            episodes[-1] = Episode(began=episodes[-1].began, ended=day)
            restart, evidence = day + timedelta(1), None
        elif fired or not evidence:
            # The shortest window that shows the fall dilutes it least; later, the week is steadier.
            shown = RECOVERY_WINDOW if evidence and RECOVERY_WINDOW in fired else showing[0]
            evidence = check.reading(sums[shown], since.days[firsts[shown]], day)
        elif ample is not None:
            first = week if check.value(sums[RECOVERY_WINDOW]) < recovered else ample
            evidence = check.reading(since.sums(first, last), since.days[first], day)
    return Watch(
        metric=check.metric,
        label=check.label,
        baseline=check.reading(usual, before.days[0], before.days[-1]),
        floor=floor,
        trigger=_trigger(check, usual, len(timeline.baseline), floor, look_tail),
        ceiling=_ceiling(check, since, max([restart, *(c.date for c in timeline.changes)]), look_tail),
        assessed=since.days[-1] if since.days else None,
        episodes=episodes,
        evidence=evidence,
        firing=firing and evidence is not None,
        too_few_to_end=too_few and evidence is not None,
        groups=_by_group(check, timeline, evidence) if evidence and evidence.hits is not None else [],
    )


def _ceiling(check: Check, since: _Windows, start: date, tail: float) -> Ceiling | None:
    if not since.days or since.days[-1] < start:
        return None
    last = len(since.days) - 1
    firsts = (since.first(last, nights, start) for nights in WINDOWS)
    value, nights = min(
        (check.limits(since.sums(first, last), tail)[1], last - first + 1) for first in firsts
    )
    return Ceiling(value=value, nights=nights)


def _trigger(check: Check, baseline: Sums, nights: int, floor: float, tail: float) -> float | None:
    if check.metric == "roc_auc":
        return None
    size = max(round(baseline[1] / nights * WINDOWS[-1]), 1)
    fewest_safe = bisect_left(range(size + 1), floor, key=lambda hits: check.limits((hits, size), tail)[1])
    return (fewest_safe - 1) / size if fewest_safe else None


def _by_group(check: Check, timeline: Timeline, evidence: Reading) -> list[GroupDrop]:
    """Each group against its own baseline, with Holm's correction."""

    def totals(tallies: Sequence[Tally]) -> dict[tuple[str, str], tuple[int, int]]:
        found: dict[tuple[str, str], tuple[int, int]] = {}
        for tally in tallies:
            for group in tally.groups:
                key, (hits, size) = (group.column, group.value), check.counts(tally, group.cells)
                earlier = found.get(key, (0, 0))
                found[key] = earlier[0] + hits, earlier[1] + size
        return {key: counts for key, counts in found.items() if counts[1]}

    before = totals(timeline.baseline)
    now = totals([tally for tally in timeline.watched if evidence.first <= tally.date <= evidence.last])
    tested = [key for key in now if key in before]
    corrected = holm([fisher_p(*now[key], *before[key]) for key in tested])
    fell = {
        key
        for key, p in zip(tested, corrected, strict=True)
        if p < BUDGET and now[key][0] / now[key][1] < before[key][0] / before[key][1]
    }
    return [
        GroupDrop(column=key[0], value=key[1], before=before.get(key, (0, 0)), now=counts, shown=key in fell)
        for key, counts in now.items()
    ]
