"""One check's scan of the history, told in dates and readings."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator, Sequence
from copy import copy
from dataclasses import replace
from datetime import date, timedelta
from functools import cached_property
from itertools import compress

import numpy as np

from reportgen.judge import SingledOut, place_of_drop
from reportgen.nightly.rules.checks import Check, has_moved
from reportgen.nightly.rules.episodes import episodes_of
from reportgen.nightly.rules.faults import Fault
from reportgen.nightly.rules.group_falls import by_group, with_mended, with_repair
from reportgen.nightly.rules.label_share import favours_an_answer
from reportgen.nightly.rules.onsets import from_release, had_fallen, shared_onset
from reportgen.nightly.rules.signal_back import signal_eases
from reportgen.nightly.rules.timeline import Timeline
from reportgen.results.tallies import Tally
from reportgen.results.watches import (
    FLAG_RATE,
    ByGroup,
    Episode,
    FurtherFall,
    GroupDrop,
    Onset,
    Raised,
    Reading,
    SignalBack,
    Watch,
)
from reportgen.stats.arrays import Bools, Ints
from reportgen.stats.change_point import BEGAN_WELL, MAY_STAY_MISSING, WEEK, Comparison, Scan
from reportgen.stats.change_point.evidence import told_above
from reportgen.stats.spread import spread_p

TRIGGER_NIGHTS = 28
USUAL_SWING = 0.05  # the p-value above which a week differs from the baseline only as its nights do


class CheckScan:
    """A check's scan, in dates and readings."""

    # Set by `date_repairs`, before anything is told.
    sign: SignalBack | None = None
    mended: date | None = None
    _broken: Collection[date] = ()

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
        self._raised = [own for own in raised if own.key == check.of.key and own.began <= timeline.night]
        began = (own.began for own in self._raised)
        self._reported = {bisect_right(days, day) - 1: day for day in sorted(began, reverse=True)}
        usable = check.is_fair & np.array([day not in (left_out or ()) for day in days], bool)
        ended = [bisect_left(days, day) for day in whole_ended]
        ends = (own.ended for own in self._raised if own.ended and own.ended <= timeline.night)
        reported_ends = [bisect_right(days, day) - 1 for day in ends]
        self.scan = Scan(check.series, check.rule, usable, self._reported, ended, reported_ends)

    @property
    def _own_first(self) -> int:
        """The first night of the latest model, version or threshold that has any."""
        versions = self.check.series.versions
        return int(np.searchsorted(versions, versions[-1])) if self.days else 0

    @cached_property
    def told(self) -> "CheckScan":
        """The nights that describe a fall: none that is held back, unless the fall shows only with them."""
        kept = self.check.is_fair.copy()
        if kept.all():
            return self
        fair = self._among(kept)
        if not self.scan.rises or fair._shows_fall():
            return fair
        shown_by = self.scan.rises[-1].shown_by
        kept[shown_by.first : shown_by.last + 1] = True
        return self._among(kept)

    def _among(self, kept: Bools) -> "CheckScan":
        part, check = copy(self), self.check
        vars(part).pop("told", None)  # cached for the whole
        part.scan, part.days = self.scan.among(kept), list(compress(self.days, kept))
        tallies = list(compress(check.tallies, kept))
        part.check = replace(check, tallies=tallies, series=part.scan.series, is_fair=check.is_fair[kept])
        return part

    def _shows_fall(self) -> bool:
        return any(
            self.scan.excess(own.first, stop, own.reference) > BEGAN_WELL
            for own, *_ in self.scan.rises
            for stop in (own.last + 1, self.scan.nights)
        )

    def _fair_nights(self, span: Reading) -> list[Tally]:
        return [
            t for t in compress(self.check.tallies, self.check.is_fair) if span.first <= t.date <= span.last
        ]

    def faulty_nights(self) -> set[date]:
        rises = self.scan.rises
        return {day for rise in rises for day in self.days[rise.shown_by.first : rise.ended]}

    def faults(self, repaired: date | None) -> Iterator[Fault]:
        """Each runs from the earliest night on which it may have begun, to its repair or else its end."""
        for rise in self.scan.rises:
            stop = None if rise.ended is None else self.days[rise.ended]
            if rise is self.scan.rises[-1]:
                stop = self.told.repaired(repaired) or self.mended or stop
            yield Fault(self.days[rise.onset[0]], stop, bool(self.check.of.slice))

    def tell_without(self, broken: Collection[date]) -> None:
        """Keep these nights out of the levels that a fall is told against. The alerts stay as found."""
        self._broken, rises = broken, self.scan.rises
        rises[-1:] = [own._replace(shown_by=self._without_broken(own.shown_by)) for own in rises[-1:]]

    def _without_broken(self, found: Comparison) -> Comparison:
        is_sound = np.array([self.days[night] not in self._broken for night in found.reference], bool)
        return found._replace(reference=found.reference[is_sound]) if is_sound.any() else found

    def usual_nights(self) -> list[Tally]:
        """List the nights that the latest fall's reference spans, labelled or not, but for broken ones."""
        own = self.reference()
        span = (tally for tally in self.timeline.tallies if own[0].date <= tally.date <= own[-1].date)
        days, skipped = {tally.date for tally in own}, {*self._broken, *self.faulty_nights()}
        return [tally for tally in span if tally.date in days or tally.date not in skipped]

    def endings(self) -> list[date]:
        return [self.days[rise.ended] for rise in self.scan.rises if rise.ended]

    def reference(self) -> list[Tally]:
        return [self.check.tallies[night] for night in self.scan.rises[-1].shown_by.reference]

    def _level_start(self) -> int:
        steps = filter(None, (self.mended, *(change.date for change in self.timeline.changes)))
        known = [bisect_left(self.days, day) for day in steps]
        return self.scan.level_start(self.scan.rises[-1].shown_by.first, known)

    def _back_since(self, level: int, repaired: date | None) -> int | None:
        """Less will do from a night on which this fall is known to be mended, or another check `repaired`."""
        scan, shown_by = self.scan, self.scan.rises[-1].shown_by
        if scan.is_back(shown_by, level):
            return level
        known = (bisect_left(self.days, day) for day in (self.mended, repaired) if day)
        starts = (max(level, night) for night in known if night > shown_by.last)
        return next((own for own in starts if scan.is_back(shown_by, own, MAY_STAY_MISSING)), None)

    def repaired(self, known: date | None = None) -> date | None:
        """Find the night from which the latest fall has been undone, whether or not its alert has ended."""
        if not self.scan.rises:
            return None
        since = self._back_since(self._level_start(), known)
        return self.days[since] if since else None

    def back_from(self, until: date) -> date | None:
        """Give the same night as those up to `until` show it, if it leaves out all that showed the fall."""
        part = self.told._among(np.array([day <= until for day in self.told.days], bool))
        day = part.repaired()
        return day if day and day > part.days[part.scan.rises[-1].shown_by.last] else None

    @property
    def sound_from(self) -> date:
        return max(filter(None, (own.sound_from for own in self._episodes())), default=date.min)

    @property
    def ended(self) -> date | None:
        episodes = self._episodes()
        return episodes[-1].ended if episodes else None

    def watch(
        self,
        repaired: date | None,
        groups: Sequence["CheckScan"] = (),
        sound: date = date.min,
        repair: date | None = None,
        peers: Sequence["CheckScan"] = (),
        is_closing: bool = True,
        fresh_from: date | None = None,
    ) -> Watch:
        """`peers` may share its fall. `is_closing` says that an alert that `repair` mended ends tonight.

        No fall is suspected before `fresh_from`, since one that has been told and repaired would explain it.
        """
        check, scan, days = self.check, self.scan, self.days
        baseline = np.flatnonzero(check.is_fair[: check.series.baseline])
        episodes = self._episodes()
        ended, last_end = self.sound_from, episodes[-1].ended if episodes else None
        timeline, nights = self.timeline, self._week()
        if check.of.needs_labels and last_end and (timeline.night - last_end).days < WEEK:
            if repair and repair <= days[-1]:
                ended = repair
                if is_closing:
                    nights = timeline.window((timeline.night - repair).days + 1, timeline.night)
            elif sound <= days[-1]:
                ended = max(ended, sound)
        week = [bisect_left(days, t.date) for t in nights if t.date in days and t.date >= ended]
        is_closed = not episodes or last_end is not None
        if week and is_closed and check.of.metric == FLAG_RATE and self._has_moved_back(week, baseline):
            week = week[-1:]
        least_seen = scan.least_seen(TRIGGER_NIGHTS) if len(baseline) and check.of.needs_labels else None
        watch = Watch(
            **dict(check.of),
            baseline=check.reading(baseline) if len(baseline) else None,
            trigger=None if least_seen is None else 1 - least_seen,
            assessed=days[-1] if len(days) > check.series.baseline else None,
            episodes=episodes,
            week=self._weeks_reading(week) if week else None,
        )
        if watch.ended == self.timeline.night:
            fall = self._begun_on(shared_onset(self, groups, peers).likeliest)
            watch = watch.model_copy(update={"groups": fall._mended(ended)})
        if watch.ended and not check.of.needs_labels:
            first, stop = scan.rises[-1].shown_by.first, self.repaired(repaired) or self.sound_from
            fell = check.reading(range(first, max(bisect_left(days, stop), first + 1)))
            watch = watch.model_copy(update={"fell": fell})
        if watch.is_open:
            onset = shared_onset(self, groups, peers)
            fall = self._begun_on(onset.likeliest)
            dated = self._compared_with(fall.scan.rises[-1].shown_by)
            dated["onset"] = from_release(onset, timeline.changes)
            return fall.told._in_alert(watch.model_copy(update=dated), onset, repaired, groups)
        is_lower = watch.week and watch.baseline and watch.week.value < watch.baseline.value
        if is_lower and spread_p(check.counts(baseline), check.counts(week)) > USUAL_SWING:
            watch = watch.model_copy(update={"is_usual_swing": True})
        if doubted := self._doubted():
            doubt = check.reading(range(doubted.first, len(days)))
            return watch.model_copy(update={"doubt": doubt, **self._compared_with(doubted)})
        earliest = max(self._own_first, bisect_left(days, fresh_from or date.min))
        if check.of.needs_labels and (sharp := scan.suspected(earliest)):
            suspected = check.reading(range(sharp.first, len(days)))
            return watch.model_copy(update={"suspected": suspected, **self._compared_with(sharp)})
        return watch

    def _doubted(self) -> Comparison | None:
        """Where labels are shown to come by answer, a fall in the plain reading alone is their doing."""
        found = self.scan.disagreement()
        is_skewed = found and not self.check.is_fair[found.first :].all()
        return self.scan.disagreement(slice(1, None)) if is_skewed else found

    def _has_moved_back(self, week: list[int], baseline: Ints) -> bool:
        """A shift is told only while its latest night is off, so that night then speaks for the check."""
        spans = week, week[-1:], baseline
        whole, latest, usual = (np.array(self.check.reading(own).value) for own in spans)
        return bool(has_moved(whole, usual) and not has_moved(latest, usual))

    def _weeks_reading(self, nights: list[int]) -> Reading:
        """Keep the weighted value only if more than chance makes it differ."""
        reading, days = self.check.reading(nights), {self.days[night] for night in nights}
        if reading.weighted is None:
            return reading
        is_in = np.array([tally.date in days for tally in self.timeline.tallies])
        is_shown = favours_an_answer(self.timeline.answers, is_in)
        return reading if is_shown else reading.model_copy(update={"weighted": None})

    def _mended(self, sound: date) -> list[GroupDrop]:
        """Read the group that fell most in an alert that has ended, on the nights since the recovery."""
        of, rise = self.check.of, self.scan.rises[-1]
        if not of.needs_labels or of.slice or rise.ended is None:
            return []
        first, level = rise.shown_by.first, self._level_start()
        stop = level if first < level < rise.ended else rise.ended
        since = min(bisect_left(self.days, sound), len(self.days) - 1)
        spans = [self.check.reading(range(*own)) for own in ((first, stop), (since, len(self.days)))]
        if self.check.reading(rise.shown_by.reference).hits is None:
            return []
        fell, now = (by_group(of, self.reference(), self._fair_nights(span)) for span in spans)
        dated = {"first": spans[1].first, "last": spans[1].last}
        return [
            own.model_copy(update=dated)
            for own in with_mended(of, now, fell)
            if own.up_from and not own.shown
        ]

    def _in_alert(
        self, watch: Watch, onset: Onset, repaired: date | None, groups: Sequence["CheckScan"]
    ) -> Watch:
        check, scan, days, shown_by = self.check, self.scan, self.days, self.scan.rises[-1].shown_by
        level = self._level_start()
        update: dict[str, object] = {}
        prior = max(shown_by.first, self._own_first)
        is_falling = scan.is_rising(prior)
        if since := self._back_since(level, repaired):
            if not scan.has_relapsed(shown_by, since):
                update |= {"back": check.reading(range(since, len(days))), "level_from": days[since]}
                watch = watch.model_copy(update=update | self._evidence(*self._first_stretch(onset, since)))
                return with_repair(watch, self.reference(), check.tallies[since:]) if watch.groups else watch
            level, is_falling = len(days) - 1, False
        elif level > shown_by.last + 1:
            before = self._among(np.arange(len(days)) < level)
            since = before._back_since(before._level_start(), None)
        is_relapse = since is not None and since < level
        prior = max(since, prior) if since and is_relapse else prior
        may_deepen = check.of.needs_labels and not is_relapse
        first, earlier = max(level, self._own_first), self._earlier(shown_by)
        better = None
        further = self._further(onset, days[shown_by.last], groups) if may_deepen else None
        if further and self.sign and further.now.first < (self.sign.first or date.min):
            further = None  # it has been mended since
        stop = len(days) if further else self._fall_stop(first)
        if stop < len(days):
            fell, now = (check.reading(range(*own)) for own in ((first, stop), (stop, len(days))))
            better = now if now.value > fell.value else None
        update |= {
            "better": better,
            "flags_back": self.sign if check.of.needs_labels else None,
            "level_from": max(days[level], onset.likeliest),
            "prior": check.reading(range(prior, level)) if prior < level else None,
            "is_falling": is_falling,
            "is_easing": scan.is_easing(shown_by, first)
            or signal_eases(self.timeline, self.usual_nights(), days[level]),
            "earlier": earlier,
            "firing": scan.shows(first, shown_by.reference),
            "further": further,
        }
        watch = watch.model_copy(update=update | self._evidence(first, stop, earlier))
        if watch.groups and stop < len(days):
            return with_repair(watch, self.reference(), check.tallies[stop:])
        return watch

    def _fall_stop(self, first: int) -> int:
        """End a fall's figures where it is known to be mended, unless the labels since are clearly low."""
        scan, stop = self.scan, bisect_left(self.days, self.mended or date.max)
        if not (self.check.of.needs_labels and first < stop < scan.nights):
            return scan.nights
        is_low = scan.excess(stop, scan.nights, scan.rises[-1].shown_by.reference) > told_above(1)
        return scan.nights if is_low else stop

    def _first_stretch(self, onset: Onset, stop: int) -> tuple[int, int]:
        """Find a fall's nights up to `stop` or the next change, so that its depth is one version's."""
        versions, first = self.check.series.versions, min(bisect_left(self.days, onset.likeliest), stop - 1)
        return first, min(stop, int(np.searchsorted(versions, versions[first], "right")))

    def _begun_on(self, day: date) -> "CheckScan":
        """Start the latest fall on the night that the report dates it to, so that its figures do too."""
        part, rise = self._among(np.ones(len(self.days), bool)), self.scan.rises[-1]
        first, reference = bisect_left(self.days, day), rise.shown_by.reference
        shown_by = rise.shown_by._replace(first=first, reference=reference[reference < first])
        part.scan.rises = [rise._replace(shown_by=shown_by)]
        return part

    def _week(self) -> list[Tally]:
        timeline = self.timeline
        if self.check.of.needs_labels:
            return timeline.latest_week
        return timeline.window(WEEK, timeline.night, timeline.tallies)

    def _episodes(self) -> list[Episode]:
        return episodes_of(
            self.scan.rises, self.days, self._raised, self.timeline, self.check.of.needs_labels
        )

    def _further(self, onset: Onset, began: date, groups: Sequence["CheckScan"]) -> FurtherFall | None:
        """Find a new fall during the alert: in a group that fell more than the rest, or in the whole."""
        parts = [self, *(own.told for own in groups if own.check.of.key[:2] == self.check.of.key)]
        # The fall's first night is no measure of its depth, since a fault seldom starts at midnight.
        since = onset.latest + timedelta(1)
        whole, *in_groups = (own.fall_after(since, began, len(parts)) for own in parts)
        return next((fall for fall in in_groups if fall and self._stands_out(fall)), whole)

    def _stands_out(self, fall: FurtherFall) -> bool:
        before, now = map(self._fair_nights, (fall.before, fall.now))
        place = place_of_drop(ByGroup(metric=fall.metric, groups=by_group(fall, before, now)))
        return isinstance(place, SingledOut) and (place.group.column, place.group.value) == fall.key[2:]

    def fall_after(self, since: date, began: date, tests: int) -> FurtherFall | None:
        first, earliest = bisect_left(self.days, since), max(bisect_right(self.days, began), self._own_first)
        if (night := self.scan.further_rise(first, earliest, tests)) is None:
            return None
        before, now = (self.check.reading(range(*own)) for own in ((first, night), (night, len(self.days))))
        return FurtherFall(**dict(self.check.of), now=now, before=before)

    def _earlier(self, shown_by: Comparison) -> Reading | None:
        """Read the fall's nights before the latest change."""
        stop = self._own_first
        return self.check.reading(range(shown_by.first, stop)) if had_fallen(self, shown_by, stop) else None

    def _evidence(self, first: int, stop: int, earlier: Reading | None = None) -> dict[str, object]:
        check = self.check
        evidence = check.reading(range(first, stop))
        has_groups = check.of.needs_labels and not check.of.slice and evidence.hits is not None
        groups = by_group(check.of, self.reference(), check.tallies[first:stop]) if has_groups else []
        if groups and earlier and (nights := self._fair_nights(earlier)):
            groups = with_mended(check.of, groups, by_group(check.of, self.reference(), nights))
        return {"evidence": evidence, "groups": groups}

    def _compared_with(self, comparison: Comparison) -> dict[str, object]:
        check, comparison = self.check, self._without_broken(comparison)
        reference = check.reading(comparison.reference)
        if comparison.against == "baseline" and len(comparison.reference) == check.series.baseline:
            return {}
        setup = check.tallies[comparison.reference[0]].setup
        is_one_version = comparison.against in ("own_past", "predecessor")
        return {"reference": reference, "reference_version": setup.version if is_one_version else None}
