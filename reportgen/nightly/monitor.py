"""One model's tallies, and the status that they give a night."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import date, timedelta

from reportgen.config import Config
from reportgen.judge import judge_night
from reportgen.nightly.periods import Pool, counts_only
from reportgen.nightly.rules.alerts import alerts, days_between, replay, withdrawn
from reportgen.nightly.rules.checks import BUDGET
from reportgen.nightly.rules.episodes import with_telling
from reportgen.nightly.rules.group_labels import group_waits
from reportgen.nightly.rules.prevalence import mix_has_moved, prevalence_shift
from reportgen.nightly.rules.rest import nights_without_rows
from reportgen.nightly.rules.shifts import shifts
from reportgen.nightly.rules.timeline import timeline_of
from reportgen.nightly.rules.worse import has_worse_figure, worse_by_margin
from reportgen.nightly.tallying import setup_of
from reportgen.nightly.trend import Line, output_line, trend
from reportgen.results.document import Results
from reportgen.results.measurements import Measurements
from reportgen.results.nights import Kept, LabelWait, Monitoring, Night, Period, Series, Volume
from reportgen.results.provenance import Flow, Provenance
from reportgen.results.tallies import Tally
from reportgen.results.watches import ANSWER_RATE, FLAG_RATE, Episode, OfCheck, Raised, Watch
from reportgen.tasks import BinaryTask, MulticlassTask, Task

TREND_NIGHTS = 120
PERIODS = (1, 7, 28)  # in nights
FAR_FEWER_LABELS = 0.5  # of the baseline's share, and of what is usual for nights of that age
MOST_LINES, MOST_ALERT_LINES = 4, 2  # more would push the trend off the first page


class Monitor:
    def __init__(
        self,
        history: Iterable[Tally],
        night: date,
        config: Config,
        raised: Sequence[Raised],
        fed: Collection[date] = (),
        undivided: Sequence[Tally] = (),
        reported: date | None = None,
        wait: LabelWait | None = None,
        usual_shares: Mapping[int, float] | None = None,
    ) -> None:
        """Replay the rules over the history. `raised` holds the alerts that earlier runs reported.

        `fed` holds the nights on which any model had rows, and `undivided` those with all versions' rows.
        `reported` is the latest night that an earlier run reported on.
        `usual_shares` holds the share of a night's cases that usually has a label, by the night's age.
        """
        self.night, self.config, self._wait = night, config, wait
        self._usual_shares = usual_shares or {}
        self._raised, self._reported = raised, reported
        self.timeline = timeline = timeline_of(history, night, config.nightly, undivided)
        # Nights from before a change of task are measured as what they were, and left off the trend.
        self.task_began = max((c.date for c in timeline.changes if c.what == "positive"), default=date.min)
        self.comparable = [tally for tally in timeline.tallies if tally.date >= self.task_began]
        self.task = _task_of(self.comparable, config)
        self.pool = Pool(config, self.task)
        self.tonight = timeline.tonight or Tally.without_rows(night, setup_of(config), self.task)
        self.found = found = replay(timeline, config.nightly, raised, self.pool.settings.slicings)
        self.group_alerts = found.groups if config.nightly.alert_on_groups else []
        self.alerting = [*found.metrics, *found.outputs, *self.group_alerts]
        were_alerts = [own for own in raised if config.nightly.alert_on_groups or not own.slice]
        self.withdrawn = withdrawn(were_alerts, self.alerting, night)
        self.missed, self.rested, self.lull = nights_without_rows(timeline, fed)
        self.prevalence = prevalence_shift(timeline, night)
        self.has_other_mix = mix_has_moved(timeline, part_days=True)
        self.shifts = shifts(timeline, self.has_other_mix, found.faults)

    def results(self) -> Results:
        return judge_night(
            self._measured(),
            self.config,
            self._monitoring(),
            nights=self._nights(),
            alerts=alerts(self.alerting, self.missed, self.night),
            shift=self.prevalence,
            knows_classes=any(tally.cells for tally in self.comparable),
        )

    def raised(self) -> list[Raised]:
        """Return what the next run must know of the falls that this one reports."""
        return self.withdrawn + self._falls([*self.found.metrics, *self.found.outputs, *self.found.groups])

    def _falls(self, watches: Iterable[Watch]) -> list[Raised]:
        falls = (
            Raised(
                metric=w.metric,
                label=w.label,
                slice=w.slice,
                began=e.began,
                open_on=None if e.ended else self.night,
                ended=e.ended,
                is_backdated=self._is_backdated(w, e),
            )
            for w in watches
            for e in w.episodes
        )
        return [with_telling(own, self._raised, self.night, self._reported) for own in falls]

    def _groups_recovered(self) -> list[Watch]:
        """List the groups whose own fall a run has reported, and none has yet reported to be over."""
        return [
            watch
            for watch in self.found.groups_recovered
            for own in self._falls([watch])[-1:]
            if self.night in (own.ended, own.told_late) and not own.was_missed
        ]

    def _is_backdated(self, watch: Watch, episode: Episode) -> bool:
        known = (own for own in self._raised if (own.key, own.began) == (watch.key, episode.began))
        was_missed = watch.needs_labels and self.night > episode.began <= (self._reported or date.min)
        return next((own.is_backdated for own in known), was_missed)

    def _measured(self) -> Measurements:
        model = self.pool.model(self.tonight)
        model = counts_only(model) if self.night in self.timeline.held else model
        provenance = _provenance(self.tonight, model.name)
        return Measurements(self.task, [model], [], provenance, self.pool.left_out(self.tonight))

    def _nights(self) -> list[Night]:
        def measured(tally: Tally) -> Night:
            is_comparable = tally.date >= self.task_began
            pool = self.pool if is_comparable else Pool(self.config, _task_of([tally], self.config))
            return pool.night(tally, tally.date in self.timeline.held)

        earlier = (tally for tally in self.timeline.tallies if tally.date < self.night)
        return [measured(tally) for tally in (*earlier, self.tonight)]

    def _monitoring(self) -> Monitoring:
        night, timeline, pool, settings = self.night, self.timeline, self.pool, self.config.nightly
        drawn = [tally for tally in self.comparable if tally.date > night - timedelta(TREND_NIGHTS)]
        days = days_between(drawn[0].date, night + timedelta(1)) if drawn else []
        baseline = pool.period(timeline.baseline) if timeline.baseline else None
        spans = {n: timeline.window(n, night, timeline.assessed if n == 1 else None) for n in PERIODS}
        windows = {nights: self._window(nights, span) for nights, span in spans.items() if span}
        week = windows.get(7)
        drawn_class = self.prevalence.label if self.prevalence else self._most_moved(baseline, week)
        # A week that holds nights of an alert is low for a reason that has been told.
        watches = self.found.metrics
        latest = week or self._latest_batch()
        fresh = latest if latest and not any(watch.alerted_after(latest.first) for watch in watches) else None
        repaired = self.found.fresh_from
        fresh_from = repaired if latest and repaired and latest.first < repaired <= latest.last else None
        watched = windows.values() if timeline.watched else ()
        labels_due = self._labels_due(week, baseline) if week and baseline else None
        return Monitoring(
            night=night,
            timezone=settings.timezone,
            has_times=self.config.has_times,
            margin=settings.margin,
            budget=BUDGET,
            baseline_nights=settings.baseline_nights,
            baseline_from=settings.baseline_from,
            rows=self.tonight.rows,
            pending=self.tonight.pending,
            latest_rows=timeline.tallies[-1].date if timeline.tallies else None,
            latest_labels=timeline.assessed[-1].date if timeline.assessed else None,
            same_input_as=None if self.config.has_times else self._same_input(),
            baseline=baseline,
            windows=windows,
            watches=watches,
            changes=timeline.changes,
            kept=self._kept(),
            trend=[*trend(pool, timeline, days, [*self._lines(), (None, drawn_class)]), *self._outputs(days)],
            volumes=[Volume(date=t.date, labelled=t.labelled, pending=t.pending) for t in drawn],
            shifted=[
                t.date for t in drawn if (s := prevalence_shift(timeline, t.date)) and s.label == drawn_class
            ],
            stretch=self._stretch(latest) or (None if week else fresh),
            group_falls=self.found.group_falls,
            held=[held for day, held in timeline.held.items() if (night - day).days < 7],
            has_fewer_labels=labels_due is not None,
            labels_due=labels_due,
            withdrawn=self.withdrawn,
            worse_this_week=worse_by_margin(baseline, fresh, settings.margin, self.has_other_mix)
            if baseline and fresh and not fresh_from
            else [],
            has_worse_figure=bool(baseline and has_worse_figure(baseline, watched, self.has_other_mix)),
            critical=self.found.critical,
            output_watches=self.found.outputs,
            group_watches=self.group_alerts,
            groups_recovered=self._groups_recovered(),
            ended_unreported=[own for own in self._falls(self.alerting) if own.told_late == night],
            alerts_on_groups=settings.alert_on_groups,
            shifts=self.shifts,
            rested=[day for day in self.rested if (night - day).days < TREND_NIGHTS],
            lull=self.lull,
            fresh_from=fresh_from,
            shared=self._shared(),
            joined_by=self._joined_by(),
            labels_lag=self._labels_lag(week if timeline.watched else baseline),
            label_wait=self._wait,
            group_waits=sorted(group_waits(timeline, pool.settings.slicings), key=lambda own: -own.nights),
            backdated=[
                OfCheck(metric=own.metric, label=own.label)
                for own in watches
                if own.is_open and self._is_backdated(own, own.episodes[-1])
            ],
            mix_has_moved=any(mix_has_moved(own) for own in (timeline, timeline.whole) if own),
        )

    def _window(self, nights: int, assessed: list[Tally]) -> Period:
        timeline, period = self.timeline, self.pool.period(assessed)
        first = min(timeline.watched_from or period.first, period.first)
        pending = sum(
            t.pending for t in timeline.window(nights, self.night, timeline.tallies) if t.date >= first
        )
        return period.model_copy(update={"pending_elsewhere": pending - period.pending or None})

    def _latest_batch(self) -> Period | None:
        """Labels that come weekly leave some weeks without any, and the last that came then stand in."""
        nights = self.timeline.latest_week
        is_usual = self._wait and self._wait.fills_week_as_usual(self.night)
        return self.pool.period(nights) if nights and is_usual else None

    def _labels_lag(self, latest: Period | None) -> bool:
        if self._wait:
            return self._wait.usual > 0
        has_held = any(0 < (self.night - day).days < 7 for day in self.timeline.held)
        return bool(self.config.truth or (latest and latest.pending) or has_held)

    def _shared(self) -> dict[date, str | None]:
        whole = self.timeline.whole
        days = {tally.date for tally in whole.tallies if len(tally.versions) > 1} if whole else set()
        return {tally.date: tally.setup.version for tally in self.timeline.tallies if tally.date in days}

    def _joined_by(self) -> str | None:
        """Name another version that has begun to score on this night."""
        whole = self.timeline.whole
        if not (whole and whole.tonight and len(whole.tallies) > 1):
            return None
        new = whole.tonight.scored_by - whole.tallies[-2].scored_by - {self.tonight.setup.version}
        return min(filter(None, new), default=None)

    def _labels_due(self, week: Period, baseline: Period) -> float | None:
        """Give the share of the week's cases that would usually have a label by now, if far fewer do.

        A week that starts afresh on this night shows nothing, since it may hold only the latest hours.
        """
        starts = self.timeline.watched_from, *(change.date for change in self.timeline.changes)
        cases = {
            (self.night - t.date).days: t.labelled + t.pending for t in self.timeline.window(7, self.night)
        }
        due = sum(n * self._usual_shares.get(age, 0) for age, n in cases.items()) / sum(cases.values())
        is_short = week.labelled_share < FAR_FEWER_LABELS * min(due, baseline.labelled_share)
        return due if is_short and self.night not in starts else None

    def _stretch(self, week: Period | None) -> Period | None:
        """Measure the nights on one side of an alert's edge, since a week may lie on both."""
        watches = self.found.metrics
        falls = [watch.evidence for watch in watches if watch.evidence and not watch.back]
        fell = [own.first for own in falls]
        ended = [own.episodes[-1] for own in watches if week and own.ended and own.ended > week.first]
        sound = (self.found.repair or own.sound_from for own in ended)
        if not (first := max(fell or filter(None, sound), default=None)):
            return None
        # The night on which an alert ends gives all the nights that show the recovery.
        if week and not fell and all(own.ended != self.night for own in ended):
            first = max(first, week.first)
        last = max((own.last for own in falls), default=self.night)
        nights = [
            t for t in self.timeline.window((self.night - first).days + 1, self.night) if t.date <= last
        ]
        return self.pool.period(nights) if nights else None

    def _outputs(self, days: list[date]) -> list[Series]:
        """Draw a figure that needs no labels only if it has alerted lately, or has shifted."""
        alerted = [own for own in self.found.outputs if days and own.alerted_after(days[0])]
        lines = [(watch.metric, watch.label) for watch in alerted]
        # Beside a fall, the first page has no room to draw the flag rate.
        has_fallen = any(watch.is_open and not watch.back for watch in self.found.metrics)
        told = [ANSWER_RATE] if has_fallen else [ANSWER_RATE, FLAG_RATE]
        lines += [(own.what, own.label) for own in self.shifts if own.what in told]
        confidence = self.pool.settings.confidence
        drawn = list(dict.fromkeys(lines))[:MOST_ALERT_LINES]
        return [output_line(self.timeline, days, *line, confidence) for line in drawn]

    def _kept(self) -> list[Kept]:
        return [
            Kept(
                date=t.date,
                in_history=(t.rows, t.labelled),
                in_logs=t.now_in_logs,
                has_lost_cases=t.has_lost_cases,
            )
            for t in self.timeline.window(PERIODS[-1], self.night, self.timeline.tallies)
            if t.now_in_logs is not None
        ]

    def _lines(self) -> list[Line]:
        """Choose the trend's lines, where the priority's last metrics give way to checks that alerted."""
        alerted = [watch for watch in self.found.metrics if watch.episodes]
        alerted.sort(key=lambda watch: watch.ended or date.max, reverse=True)
        checks: list[Line] = [(watch.metric, watch.label) for watch in alerted]
        priority: list[Line] = [(metric, None) for metric in self.config.ordering.metrics]
        kept = list(dict.fromkeys([priority[0], *checks, *priority]))[:MOST_LINES]
        return [line for line in dict.fromkeys([*priority, *checks]) if line in kept]

    def _most_moved(self, baseline: Period | None, week: Period | None) -> str:
        if not (baseline and baseline.n):
            return self.task.classes[1]
        now = (week if week and week.n else baseline).shares
        return max(self.task.parts, key=lambda label: abs(now[label].point - baseline.shares[label].point))

    def _same_input(self) -> date | None:
        def digests(tally: Tally) -> set[str]:
            return {file.sha256 for file in tally.files if file.role == "predictions"}

        earlier = (tally for tally in self.timeline.tallies if tally.date < self.night)
        return next((tally.date for tally in earlier if digests(tally) & digests(self.tonight)), None)


def _task_of(tallies: list[Tally], config: Config) -> Task:
    labelled = [tally for tally in tallies if tally.cells]
    if not labelled:
        positive = config.positive[0] if len(config.positive) == 1 else "positive"
        return BinaryTask(("negative" if positive == "positive" else f"not {positive}", positive))
    if labelled[-1].task.has_positive_class:
        return labelled[-1].task
    return MulticlassTask(tuple({label: None for tally in reversed(labelled) for label in tally.classes}))


def _provenance(tally: Tally, model: str) -> Provenance:
    flow = Flow(models=[model], read=tally.rows - tally.pending, excluded=tally.excluded, used=tally.labelled)
    # An older history may name the folders outside the config's.
    files = [
        f.model_copy(update={"name": f.name.rpartition("/")[2]}) if "../" in f.name else f
        for f in tally.files
    ]
    guesses = [g.model_copy(update={"file": None}) if "../" in (g.file or "") else g for g in tally.guesses]
    if len(files) == 1:  # no guess then names its file, so those of the logs and the labels read alike
        guesses = list({(g.setting, g.value, g.reason): g for g in guesses}.values())
    return Provenance(files=files, columns=tally.columns, guesses=guesses, merges=tally.merges, flows=[flow])
