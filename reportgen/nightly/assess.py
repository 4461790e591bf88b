"""The history to the results for one night."""

from collections.abc import Iterable, Sequence
from datetime import date, timedelta

from reportgen.config import Config
from reportgen.judge import judge, with_headline
from reportgen.judge.findings.size import FEW_CASES
from reportgen.nightly.periods import Pool, counts_only
from reportgen.nightly.rules.alerts import BUDGET, WINDOWS, alerts, watches, withdrawn
from reportgen.nightly.rules.baseline import timeline_of
from reportgen.nightly.rules.group_falls import group_falls
from reportgen.nightly.rules.label_share import is_far_below
from reportgen.nightly.rules.prevalence import prevalence_shift
from reportgen.nightly.rules.worse import with_worse_figures
from reportgen.nightly.tallying import setup_of
from reportgen.nightly.trend import Line, trend
from reportgen.results.document import Results
from reportgen.results.judgements import Finding
from reportgen.results.measurements import Measurements
from reportgen.results.models import ModelResult
from reportgen.results.nights import Kept, Monitoring, Period, Raised, Volume, Watch
from reportgen.results.provenance import Flow, Provenance
from reportgen.results.tallies import Tally, Timeline
from reportgen.tasks import BinaryTask, MulticlassTask

TREND_NIGHTS = 120
MOST_PRIORITY_LINES, MOST_ALERT_LINES = 4, 2
ABOUT_THE_DATA = ("rows-dropped", "labels-merged")


def assess(history: Iterable[Tally], night: date, config: Config, raised: Sequence[Raised] = ()) -> Results:
    timeline = timeline_of(history, night, config.nightly)
    # Nights from before a change of task are measured as what they were, and left off the trend.
    new_task = max((c.date for c in timeline.changes if c.what == "positive"), default=date.min)
    comparable = [tally for tally in timeline.tallies if tally.date >= new_task]
    pool = _pool(comparable, config)
    tonight = timeline.tonight or Tally(
        date=night, setup=setup_of(config), binary=pool.task.has_positive_class, classes=[]
    )
    is_held = night in timeline.held
    model = counts_only(pool.model(tonight)) if is_held else pool.model(tonight)
    measured = Measurements(
        pool.task,
        [model],
        [],
        _provenance(tonight, model.name),
        pool.left_out(tonight),
    )
    # Until a label is seen, the classes that a requirement names are not known.
    has_labels = any(tally.cells for tally in comparable)
    results = judge(measured, config if has_labels else config.model_copy(update={"require": ()}))

    findings = [
        finding for finding in results.findings if not is_held and _holds_on_one_night(finding, model)
    ]
    if shift := prevalence_shift(timeline, night):
        findings.append(Finding(code="prevalence-shift", severity="note", model=None, detail=shift))
    watched = watches(timeline, config.nightly.margin, raised)
    monitoring = _monitoring(timeline, comparable, pool, watched, shift["label"] if shift else None, config)
    monitoring = monitoring.model_copy(update={"withdrawn": withdrawn(raised, watched, night)})
    monitoring = with_worse_figures(monitoring, has_shifted=bool(shift))
    nights = [
        (pool if tally.date >= new_task else _pool([tally], config)).night(tally, tally.date in timeline.held)
        for tally in (*timeline.tallies, *([] if timeline.tonight else [tonight]))
    ]
    detail = results.detail.model_copy(update={"nightly": monitoring, "choices": []})
    update = {"findings": findings, "nights": nights, "alerts": alerts(timeline, watched), "detail": detail}
    return with_headline(results.model_copy(update=update))


def raised_in(results: Results) -> list[Raised]:
    """What the next run must know of the alerts that this one reports."""
    nightly = results.detail.nightly
    assert nightly
    return nightly.withdrawn + [
        Raised(metric=w.metric, label=w.label, began=e.began, open_on=None if e.ended else nightly.night)
        for w, e in nightly.episodes
    ]


def _pool(tallies: list[Tally], config: Config) -> Pool:
    labelled = [tally for tally in tallies if tally.cells]
    if not labelled:
        positive = config.positive[0] if len(config.positive) == 1 else "positive"
        return Pool(
            config, BinaryTask(("negative" if positive == "positive" else f"not {positive}", positive))
        )
    if labelled[-1].binary:
        return Pool(config, BinaryTask(tuple(labelled[-1].classes)))
    classes = {label: None for tally in reversed(labelled) for label in tally.classes}
    return Pool(config, MulticlassTask(tuple(classes)))


def _provenance(tally: Tally, model: str) -> Provenance:
    flow = Flow(models=[model], read=tally.rows - tally.pending, excluded=tally.excluded, used=tally.labelled)
    # An older history may name the folders outside the config's.
    files = [
        f.model_copy(update={"name": f.name.rpartition("/")[2]}) if "../" in f.name else f
        for f in tally.files
    ]
    guesses = [g.model_copy(update={"file": None}) if "../" in (g.file or "") else g for g in tally.guesses]
    return Provenance(files=files, columns=tally.columns, guesses=guesses, merges=tally.merges, flows=[flow])


def _holds_on_one_night(finding: Finding, model: ModelResult) -> bool:
    """The other findings are tests, and run every night they would cry wolf."""
    if finding.code == "no-threshold":
        return model.n > 0
    is_plain = finding.severity == "critical" and finding.detail.get("how") != "not_shown"
    is_ample = sum(n >= FEW_CASES for n in model.detail.support.values()) > 1
    return finding.code in ABOUT_THE_DATA or (is_plain and is_ample)


def _monitoring(
    timeline: Timeline,
    comparable: list[Tally],
    pool: Pool,
    watched: list[Watch],
    moved: str | None,
    config: Config,
) -> Monitoring:
    night, tonight = timeline.night, timeline.tonight
    drawn = [tally for tally in comparable if tally.date > night - timedelta(TREND_NIGHTS)]
    days = [night - timedelta(back) for back in reversed(range(TREND_NIGHTS))]
    days = [day for day in days if drawn and day >= drawn[0].date]
    baseline = pool.period(timeline.baseline) if timeline.baseline else None
    spans = {n: timeline.window(n, night, timeline.assessed if n == 1 else None) for n in WINDOWS}
    windows = {nights: pool.period(span) for nights, span in spans.items() if span}
    week = windows.get(7)
    share_of = moved or _most_moved(pool, baseline, week)
    return Monitoring(
        night=night,
        timezone=config.nightly.timezone,
        has_times=config.has_times,
        margin=config.nightly.margin,
        budget=BUDGET,
        baseline_nights=config.nightly.baseline_nights,
        rows=tonight.rows if tonight else 0,
        pending=tonight.pending if tonight else 0,
        latest_rows=timeline.tallies[-1].date if timeline.tallies else None,
        latest_labels=timeline.assessed[-1].date if timeline.assessed else None,
        same_input_as=None if config.has_times else _same_input(timeline),
        baseline=baseline,
        windows=windows,
        watches=watched,
        changes=timeline.changes,
        kept=[
            Kept(
                date=tally.date,
                in_history=(tally.rows, tally.labelled),
                in_logs=tally.now_in_logs,
                has_lost_cases=tally.has_lost_cases,
            )
            for tally in timeline.window(WINDOWS[-1], night, timeline.tallies)
            if tally.now_in_logs is not None
        ],
        trend=trend(pool, timeline, days, [*_lines(watched, config), (None, share_of)]),
        volumes=[Volume(date=tally.date, labelled=tally.labelled, pending=tally.pending) for tally in drawn],
        shifted=[
            t.date for t in drawn if (s := prevalence_shift(timeline, t.date)) and s["label"] == share_of
        ],
        group_falls=list(group_falls(timeline, watched, config.nightly.margin)),
        held=[held for day, held in timeline.held.items() if (night - day).days < 7],
        has_fewer_labels=bool(
            week and baseline and is_far_below(week.labelled_share, baseline.labelled_share)
        ),
    )


def _lines(watched: list[Watch], config: Config) -> list[Line]:
    """The priority's metrics, then other checks that have alerted, the latest first."""
    lines: list[Line] = [(metric, None) for metric in config.ordering.metrics[:MOST_PRIORITY_LINES]]
    alerted = sorted(
        (w for w in watched if w.episodes), key=lambda w: w.episodes[-1].ended or date.max, reverse=True
    )
    others = [(watch.metric, watch.label) for watch in alerted if (watch.metric, watch.label) not in lines]
    lines += others[:MOST_ALERT_LINES]
    return lines


def _most_moved(pool: Pool, baseline: Period | None, week: Period | None) -> str:
    if pool.task.has_positive_class or not baseline:
        return pool.task.classes[1]
    recent = week if week and week.n else baseline
    return max(
        pool.task.classes, key=lambda label: abs(recent.shares[label].point - baseline.shares[label].point)
    )


def _same_input(timeline: Timeline) -> date | None:
    def digests(tally: Tally) -> set[str]:
        return {file.sha256 for file in tally.files if file.role == "predictions"}

    tonight = timeline.tonight
    return next((t.date for t in timeline.tallies[:-1] if tonight and digests(t) & digests(tonight)), None)
