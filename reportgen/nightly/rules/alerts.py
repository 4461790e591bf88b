"""The alerts. Each run replays the scan over the whole history, so late labels count in their place."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import groupby

from reportgen.config.nightly import Nightly
from reportgen.nightly.rules.check_scan import CheckScan
from reportgen.nightly.rules.checks import group_checks, metric_checks, output_checks
from reportgen.nightly.rules.faults import Faults
from reportgen.nightly.rules.group_falls import (
    group_falls,
    with_groups_back,
)
from reportgen.nightly.rules.repairs import date_repairs
from reportgen.nightly.rules.timeline import Timeline
from reportgen.results.judgements import Group
from reportgen.results.watches import Alert, GroupFall, Raised, Watch
from reportgen.stats.change_point import WEEK, WINDOWS


@dataclass(frozen=True)
class Replay:
    metrics: list[Watch]
    outputs: list[Watch]
    groups: list[Watch]  # those that have ever fallen
    group_falls: list[GroupFall]
    critical: float  # of the metrics
    groups_recovered: list[Watch]  # from a fall of their own that raised no alert
    faults: Faults
    fresh_from: date | None  # the latest repair of any fall, once a night since has labels
    repair: date | None = None  # for a week after a metric's alert ends: the first night since the fault


def replay(
    timeline: Timeline, settings: Nightly, raised: Sequence[Raised] = (), slicings: Sequence[str] = ()
) -> Replay:
    """Scan every check. `raised` holds the falls that earlier runs reported."""
    metrics = metric_checks(timeline, settings.margin)
    scanned = [CheckScan(check, timeline, raised) for check in (*metrics, *output_checks(timeline))]
    # A model that flags everything has perfect recall, which must not become the recall to live up to.
    by_check = [own.faulty_nights() for own in scanned]
    for place, own in enumerate(scanned):
        if others := set().union(*by_check[:place], *by_check[place + 1 :]):
            scanned[place] = CheckScan(own.check, timeline, raised, others)
    faulty = set().union(*(own.faulty_nights() for own in scanned))
    endings = {own.check.of.key: own.endings() for own in scanned}
    every_group = [
        CheckScan(check, timeline, raised, faulty, endings[check.of.key[:2]])
        for check in group_checks(timeline, settings.margin, slicings)
        # A group that has left the data could never be seen to recover.
        if check.tallies and (timeline.night - check.tallies[-1].date).days < WINDOWS[-1]
    ]
    groups = [own for own in every_group if own.scan.rises]
    in_groups = [(own.check.of.slice, own.faulty_nights()) for own in groups]
    for own in (*scanned, *groups):
        own.tell_without(faulty.union(*(days for g, days in in_groups if _overlap(g, own.check.of.slice))))
    date_repairs(scanned, groups)
    # One repair mends several checks, and those with fewer cases cannot date it themselves.
    repaired = max(filter(None, (own.told.repaired() for own in scanned)), default=None)
    # Checks that have recovered are all read on the same nights.
    sound = max((own.sound_from for own in scanned[: len(metrics)]), default=date.min)
    repair = _repair(scanned[: len(metrics)], groups, timeline)
    labelled, unlabelled = scanned[: len(metrics)], scanned[len(metrics) :]
    is_closing = any(own.ended == timeline.night for own in labelled)
    faults = [fault for own in (*scanned, *groups) for fault in own.faults(repaired)]
    latest_labels = timeline.assessed[-1].date if timeline.assessed else date.min
    fresh = max((own.stop for own in faults if own.stop and own.stop <= latest_labels), default=None)
    watches = [
        own.watch(repaired, every_group, sound, repair, labelled, is_closing, fresh) for own in labelled
    ]
    watches += [own.watch(repaired, every_group) for own in unlabelled]
    group_watches = [_group_watch(own, groups, repaired) for own in groups]
    watches = [with_groups_back(watch, group_watches) for watch in watches]
    apart = [
        (watch, own)
        for watch, own in zip(group_watches, groups, strict=True)
        if settings.alert_on_groups or not _came_back_with_whole(watch, own.told.repaired(repaired), watches)
    ]
    fallen = [(watch, own.reference()) for watch, own in apart if watch.is_open]
    return Replay(
        metrics=watches[: len(metrics)],
        outputs=[_merged(list(same)) for _, same in groupby(watches[len(metrics) :], lambda w: w.key)],
        groups=group_watches,
        group_falls=list(group_falls(timeline, watches, fallen)),
        critical=scanned[0].check.rule.critical,
        groups_recovered=[w for w, _ in apart if w.ended and not settings.alert_on_groups],
        faults=Faults.of(faults, timeline.night),
        fresh_from=fresh,
        repair=repair,
    )


def _overlap(one: Group | None, other: Group | None) -> bool:
    """Two groups of one column share no case."""
    return not (one and other and one.column == other.column and one != other)


def _group_watch(scan: CheckScan, groups: Sequence[CheckScan], repaired: date | None) -> Watch:
    """A repair that one of a group's checks has dated holds for its other checks too."""
    same = [own for own in groups if own.check.of.slice == scan.check.of.slice]
    repaired = max(filter(None, (repaired, *(own.told.repaired() for own in same))), default=None)
    repair = scan.told.repaired(repaired) if scan.ended == scan.timeline.night else None
    return scan.watch(repaired, repair=repair, peers=same)


def _came_back_with_whole(watch: Watch, repaired: date | None, watches: Sequence[Watch]) -> bool:
    """Such a group is no news: it only has too few cases to confirm its recovery as soon as the whole."""
    whole = next(own for own in watches if own.key == watch.key[:2])
    if whole.is_open:
        return bool(watch.ended and whole.back)
    back = watch.back.first if watch.back else watch.ended and (repaired or watch.ended)
    return bool(back and whole.ended and back <= whole.ended)


def _repair(metrics: Sequence[CheckScan], groups: Sequence[CheckScan], timeline: Timeline) -> date | None:
    """For a week after an alert ends, find the first night on which all that it covered was back."""
    closing = [own.check.of.key for own in metrics if own.ended and (timeline.night - own.ended).days < WEEK]
    if not closing:
        return None
    sound = max(own.sound_from for own in metrics)
    backs = [min(own.back_from(sound) or own.sound_from, own.sound_from) for own in metrics]
    # A fault seldom ends at midnight, which shows more in its group than in the whole.
    in_groups = (own.back_from(sound) for own in groups if own.check.of.key[:2] in closing)
    backs += [day for day in in_groups if day and day <= sound]
    return max([*backs, *(change.date for change in timeline.changes if change.date <= sound)])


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
    latest = max(watches, key=lambda own: date.max if own.is_open else own.ended or date.min)
    return latest.model_copy(update={"episodes": sorted(episodes, key=lambda own: own.ended is None)})
