"""The alerts. Each run replays the scan over the whole history, so late labels count in their place."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import groupby

import numpy as np

from reportgen.config.nightly import Nightly
from reportgen.judge import SingledOut, place_of_drop
from reportgen.nightly.rules.checks import Check, group_checks, metric_checks, output_checks
from reportgen.nightly.rules.group_falls import by_group, group_falls, with_groups_back, with_mended
from reportgen.nightly.rules.timeline import Timeline
from reportgen.results.nights import (
    Alert,
    ByGroup,
    Episode,
    FurtherFall,
    GroupFall,
    Onset,
    Raised,
    Reading,
    Watch,
)
from reportgen.results.tallies import Tally
from reportgen.stats.change_point import BEGAN_WELL, WEEK, WINDOWS, Comparison, Rise, Scan

TRIGGER_NIGHTS = 28


@dataclass(frozen=True)
class Replay:
    metrics: list[Watch]
    outputs: list[Watch]
    groups: list[Watch]  # those that have ever fallen
    group_falls: list[GroupFall]
    critical: float  # of the metrics


def replay(
    timeline: Timeline, settings: Nightly, raised: Sequence[Raised] = (), slicings: Sequence[str] = ()
) -> Replay:
    """Scan every check. `raised` holds the falls that earlier runs reported."""
    metrics = metric_checks(timeline, settings.margin)
    scanned = [_CheckScan(check, timeline, raised) for check in (*metrics, *output_checks(timeline))]
    # A model that flags everything has perfect recall, which must not become the recall to live up to.
    faults = [own.faulty_nights() for own in scanned]
    for place, own in enumerate(scanned):
        if others := set().union(*faults[:place], *faults[place + 1 :]):
            scanned[place] = _CheckScan(own.check, timeline, raised, others)
    faulty = set().union(*(own.faulty_nights() for own in scanned))
    endings = {own.check.of.key: own.endings() for own in scanned}
    every_group = [
        _CheckScan(check, timeline, raised, faulty, endings[check.of.key[:2]])
        for check in group_checks(timeline, settings.margin, slicings)
        # A group that has left the data could never be seen to recover.
        if check.tallies and (timeline.night - check.tallies[-1].date).days < WINDOWS[-1]
    ]
    groups = [own for own in every_group if own.scan.rises]
    # One repair mends several checks, and those with fewer cases cannot date it themselves.
    repaired = max(filter(None, (own.repaired() for own in scanned)), default=None)
    watches = [own.watch(repaired, every_group) for own in scanned]
    group_watches = [own.watch(repaired) for own in groups]
    watches = [with_groups_back(watch, group_watches) for watch in watches]
    fallen = [(w, own.reference()) for w, own in zip(group_watches, groups, strict=True) if w.is_open]
    return Replay(
        metrics=watches[: len(metrics)],
        outputs=[_merged(list(same)) for _, same in groupby(watches[len(metrics) :], lambda w: w.key)],
        groups=group_watches,
        group_falls=list(group_falls(timeline, watches, fallen)),
        critical=scanned[0].check.rule.critical,
    )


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


def alerts(watched: Sequence[Watch], missed: Sequence[date], night: date) -> list[Alert]:
    found = [Alert(date=day, metric=None) for day in missed]
    for watch in watched:
        for episode in watch.episodes:
            days = days_between(episode.began, episode.ended or night + timedelta(1))
            found += [Alert(date=d, metric=watch.metric, label=watch.label, slice=watch.slice) for d in days]
    return sorted(found, key=lambda alert: alert.date)


def days_between(first: date, stop: date) -> list[date]:
    return [first + timedelta(step) for step in range((stop - first).days)]


def _merged(watches: list[Watch]) -> Watch:
    """Make one watch of a flag rate, which is scanned once for each way in which it can collapse."""
    episodes = sorted((episode for own in watches for episode in own.episodes), key=lambda own: own.began)
    latest = next((own for own in watches if own.is_open), watches[0])
    return latest.model_copy(update={"episodes": sorted(episodes, key=lambda own: own.ended is None)})


class _CheckScan:
    """A check's scan, in dates and readings."""

    def __init__(
        self,
        check: Check,
        timeline: Timeline,
        raised: Sequence[Raised],
        left_out: set[date] | None = None,
        whole_ended: Sequence[date] = (),
    ) -> None:
        self.check, self.timeline = check, timeline
        self.days = days = [tally.date for tally in check.tallies]
        began = (own.began for own in raised if own.key == check.of.key and own.began <= timeline.night)
        self._reported = {bisect_right(days, day) - 1: day for day in sorted(began, reverse=True)}
        usable = check.is_fair & np.array([day not in (left_out or ()) for day in days], bool)
        ended = [bisect_left(days, day) for day in whole_ended]
        self.scan = Scan(check.series, check.rule, usable, self._reported, ended)
        # The first night of the latest model, version or threshold that has any.
        versions = check.series.versions
        self._own_first = int(np.searchsorted(versions, versions[-1])) if days else 0

    def faulty_nights(self) -> set[date]:
        rises = self.scan.rises
        return {day for rise in rises for day in self.days[rise.shown_by.first : rise.ended]}

    def endings(self) -> list[date]:
        return [self.days[rise.ended] for rise in self.scan.rises if rise.ended]

    def reference(self) -> list[Tally]:
        return [self.check.tallies[night] for night in self.scan.rises[-1].shown_by.reference]

    def repaired(self) -> date | None:
        """Find the night from which the latest fall has been undone, whether or not its alert has ended."""
        if not self.scan.rises:
            return None
        shown_by = self.scan.rises[-1].shown_by
        level = self.scan.level_start(shown_by.first)
        return self.days[level] if self.scan.is_back(shown_by, level) else None

    def watch(self, repaired: date | None, groups: Sequence["_CheckScan"] = ()) -> Watch:
        check, scan, days = self.check, self.scan, self.days
        baseline = np.flatnonzero(check.is_fair[: check.series.baseline])
        ended = max(self.endings(), default=date.min)
        week = [bisect_left(days, t.date) for t in self._week() if t.date in days and t.date >= ended]
        least_seen = scan.least_seen(TRIGGER_NIGHTS) if len(baseline) and check.of.needs_labels else None
        watch = Watch(
            **dict(check.of),
            baseline=check.reading(baseline) if len(baseline) else None,
            trigger=None if least_seen is None else 1 - least_seen,
            assessed=days[-1] if len(days) > check.series.baseline else None,
            episodes=[self._episode(rise) for rise in scan.rises],
            week=check.reading(week) if week else None,
        )
        if watch.is_open:
            return self._in_alert(watch, scan.rises[-1], repaired, groups)
        if doubted := scan.disagreement():
            doubt = check.reading(range(doubted.first, len(days)))
            return watch.model_copy(update={"doubt": doubt, **self._compared_with(doubted)})
        if check.of.needs_labels and (sharp := scan.suspected(self._own_first)):
            suspected = check.reading(range(sharp.first, len(days)))
            return watch.model_copy(update={"suspected": suspected, **self._compared_with(sharp)})
        return watch

    def _in_alert(
        self, watch: Watch, rise: Rise, repaired: date | None, groups: Sequence["_CheckScan"]
    ) -> Watch:
        check, scan, days, shown_by = self.check, self.scan, self.days, rise.shown_by
        onset, level = self._onset(rise), scan.level_start(shown_by.first)
        update = {"onset": self._dated_by_group(onset, groups), **self._compared_with(shown_by)}
        prior = max(shown_by.first, self._own_first)
        is_falling = scan.is_rising(prior)
        starts = level, max(level, bisect_left(days, repaired or date.min))
        if since := next((own for own in starts if scan.is_back(shown_by, own)), None):
            if not scan.is_high_at_last(shown_by):
                update |= {"back": check.reading(range(since, len(days))), "level_from": days[since]}
                return watch.model_copy(update=update | self._evidence(*self._first_stretch(onset, since)))
            level, is_falling = len(days) - 1, False
            prior = max(since, prior) if since < level else prior
        first, earlier = max(level, self._own_first), self._earlier(shown_by)
        update |= {
            "level_from": max(days[level], onset.likeliest),
            "prior": check.reading(range(prior, level)) if prior < level else None,
            "is_falling": is_falling,
            "is_easing": scan.is_easing(shown_by, first),
            "earlier": earlier,
            "firing": scan.shows(first, shown_by.reference),
            "further": self._further(rise, groups) if check.of.needs_labels else None,
        }
        return watch.model_copy(update=update | self._evidence(first, len(days), earlier))

    def _first_stretch(self, onset: Onset, stop: int) -> tuple[int, int]:
        """Find a fall's nights up to `stop` or the next change, so that its depth is one version's."""
        versions, first = self.check.series.versions, min(self.days.index(onset.likeliest), stop - 1)
        return first, min(stop, int(np.searchsorted(versions, versions[first], "right")))

    def _onset(self, rise: Rise) -> Onset:
        """A fall may have begun on any night since the last one that added to the check.

        A change within that range dates it, unless the nights before the change had already fallen.
        """
        days, (earliest, latest), versions = self.days, rise.onset, self.check.series.versions
        first = rise.shown_by.first
        changed = int(np.searchsorted(versions, versions[first - 1], "right"))
        if first < changed <= latest and not self._had_fallen(rise.shown_by, changed):
            first = changed
        return Onset(likeliest=days[first], earliest=days[earliest - 1] + timedelta(1), latest=days[latest])

    def _dated_by_group(self, onset: Onset, groups: Sequence["_CheckScan"]) -> Onset:
        """Take the dates of the only group that fell, if they narrow the range: the others only blur it."""
        parts = (own for own in groups if own.check.of.key[:2] == self.check.of.key and own.scan.rises)
        found = [own._onset(own.scan.rises[-1]) for own in parts if own.scan.rises[-1].ended is None]
        is_within = len(found) == 1 and onset.earliest <= found[0].earliest <= found[0].latest <= onset.latest
        return found[0] if is_within else onset

    def _week(self) -> list[Tally]:
        timeline = self.timeline
        return timeline.window(WEEK, timeline.night, None if self.check.of.needs_labels else timeline.tallies)

    def _episode(self, rise: Rise) -> Episode:
        """An alert keeps the start that was reported, though later labels would have raised it sooner."""
        nights = range(rise.shown_by.last, rise.ended or len(self.days))
        reported = (self._reported[night] for night in nights if night in self._reported)
        began = next(reported, self.days[nights[0]])
        return Episode(began=began, ended=None if rise.ended is None else self.days[rise.ended])

    def _further(self, rise: Rise, groups: Sequence["_CheckScan"]) -> FurtherFall | None:
        """Find a new fall during the alert: in a group that fell more than the rest, or in the whole."""
        parts = [self, *(own for own in groups if own.check.of.key[:2] == self.check.of.key)]
        # The fall's first night is no measure of its depth, since a fault seldom starts at midnight.
        since, began = self.days[rise.onset[1]] + timedelta(1), self.days[rise.shown_by.last]
        whole, *in_groups = (own.fall_after(since, began, len(parts)) for own in parts)
        return next((fall for fall in in_groups if fall and self._stands_out(fall)), whole)

    def _stands_out(self, fall: FurtherFall) -> bool:
        before, now = (
            [tally for tally in self.check.tallies if own.first <= tally.date <= own.last]
            for own in (fall.before, fall.now)
        )
        place = place_of_drop(ByGroup(metric=fall.metric, groups=by_group(fall, before, now)))
        return isinstance(place, SingledOut) and (place.group.column, place.group.value) == fall.key[2:]

    def fall_after(self, since: date, began: date, tests: int) -> FurtherFall | None:
        first, earliest = bisect_left(self.days, since), max(bisect_right(self.days, began), self._own_first)
        if (night := self.scan.further_rise(first, earliest, tests)) is None:
            return None
        before, now = (self.check.reading(range(*own)) for own in ((first, night), (night, len(self.days))))
        return FurtherFall(**dict(self.check.of), now=now, before=before)

    def _had_fallen(self, shown_by: Comparison, stop: int) -> bool:
        """Say whether the nights before `stop` had fallen, and do not merely lie in the window."""
        first = shown_by.first
        return first < stop and (
            shown_by.last < stop or self.scan.excess(first, stop, shown_by.reference) > BEGAN_WELL
        )

    def _earlier(self, shown_by: Comparison) -> Reading | None:
        """Read the fall's nights before the latest change."""
        stop = self._own_first
        return self.check.reading(range(shown_by.first, stop)) if self._had_fallen(shown_by, stop) else None

    def _evidence(self, first: int, stop: int, earlier: Reading | None = None) -> dict[str, object]:
        check = self.check
        evidence = check.reading(range(first, stop))
        has_groups = check.of.needs_labels and not check.of.slice and evidence.hits is not None
        groups = by_group(check.of, self.reference(), check.tallies[first:stop]) if has_groups else []
        if groups and earlier:
            nights = [tally for tally in check.tallies if earlier.first <= tally.date <= earlier.last]
            groups = with_mended(check.of, groups, by_group(check.of, self.reference(), nights))
        return {"evidence": evidence, "groups": groups}

    def _compared_with(self, comparison: Comparison) -> dict[str, object]:
        check = self.check
        reference = check.reading(comparison.reference)
        if comparison.against == "baseline" and len(comparison.reference) == check.series.baseline:
            return {}
        setup = check.tallies[comparison.reference[0]].setup
        is_one_version = comparison.against in ("own_past", "predecessor")
        return {"reference": reference, "reference_version": setup.version if is_one_version else None}
