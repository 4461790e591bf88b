"""The status of a night: its state, the statement that leads the heading, and the tone of the box."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from reportgen.judge.statements import Statement
from reportgen.judge.statements import night_notes as notes
from reportgen.judge.statements.night_alert import (
    AlertOpen,
    alert_open,
)
from reportgen.judge.statements.night_checks import (
    GroupsRecovering,
    Recovering,
    looks_low,
    recovering,
    worse_this_week,
)
from reportgen.judge.statements.night_labels import (
    FewerLabels,
    GroupsStalled,
    InDoubt,
    LabelsOverdue,
    LabelsStalled,
    overdue_labels,
    partly_checked_to,
    stalled_labels,
)
from reportgen.judge.statements.night_outputs import Collapsed, OutputsShifted, output_news
from reportgen.judge.statements.positive import positive_assumed
from reportgen.metrics import metric_named
from reportgen.results.document import Results
from reportgen.results.judgements import Finding, Tone
from reportgen.results.nights import Lull, Monitoring, Period, Shift
from reportgen.results.tallies import Change, Held
from reportgen.results.watches import FLAG_RATE, Reading, Watch

RARE_LULL, RARE_ABSENCE = 0.01, 0.001  # the chances under which each is amber


class NoRows(Statement):
    """The logs hold nothing for the night, which is an alert."""


class Resting(Statement):
    """The logs hold nothing for the night, as is usual on its weekday."""


class FirstWeekend(Statement):
    """The logs hold nothing for the night, and it is too soon to know whether the feed rests at weekends."""


class QuietNight(Statement):
    """The logs hold nothing for the night, as chance often has it in so small a feed."""

    lull: Lull


class LongLull(QuietNight):
    """So many empty nights are rare, though not yet an alert."""


class TooFewLabels(Statement):
    held: Held
    usually_all: bool
    stall: LabelsStalled | None


class NoLabels(Statement):
    stall: LabelsStalled | None


class LabelsAwaited(Statement):
    """The night's own labels are not in yet, but every check has run on it or on a night of this week."""

    checked_to: date


class NoAlertOpen(Statement):
    as_of: date | None  # None if no night has been checked
    is_tonight: bool = False  # the checks have used the labels that it has so far


class BaselineFilling(Statement):
    is_complete: bool


class NotAssessed(Statement):
    watches: list[Watch]
    own_baseline: Reading | None = None  # of the first, if the night went into it; or else it lacks its cases


class ClassAbsent(Statement):
    """The night lacks what these checks need, as chance often has it with so few cases."""

    watches: list[Watch]


class WeekCompared(Statement):
    """The checks ran and raised no alert. The metric is the one to show beside its baseline."""

    metric: str
    since_alert: Period | None = None  # given in place of a week that holds nights of an alert
    own_baseline: Reading | None = None  # the check's, where the common one lacks its cases
    is_from_repair: bool = False  # on the night that an alert ends, and while that cuts the week short
    others: Sequence[str] = ()  # on that night: the rest of the lead metric and those whose alert ends


class WorseThisWeek(Statement):
    metric: str


class SmallFallsUnseen(Statement):
    metric: str
    trigger: float


class LooksLow(Statement):
    watches: list[Watch]
    has_figures: bool  # False where the week's comparison has just given them
    shift: Shift | None = None  # in the answers, which stays in the heading when labels begin to bear it out


class CannotAlert(Statement):
    watches: list[Watch]


class RareClassesCannotAlert(CannotAlert):
    """Many tasks have a rare class, so this leaves the box green."""


# A night has the first tone for which it has a statement, and is otherwise green.
TONES: dict[Tone, set[type[Statement]]] = {
    "red": {
        NoRows,
        Collapsed,
        AlertOpen,
        notes.GroupsAlert,
        Recovering,
        notes.CriticalFinding,
        notes.RequirementFailed,
    },
    "amber": {
        *(TooFewLabels, NoLabels, NotAssessed, LooksLow, WorseThisWeek, CannotAlert, FewerLabels),
        *(notes.Withdrawn, notes.GroupsFell, notes.StaleInput, OutputsShifted, InDoubt, FirstWeekend),
        *(GroupsRecovering, LabelsOverdue, GroupsStalled, LongLull),
    },
    "plain": {BaselineFilling, Resting, QuietNight},
}
# The first of these that a night has leads its heading.
LEADS = (
    *(NoRows, Collapsed, AlertOpen, notes.GroupsAlert, Recovering),
    *(notes.CriticalFinding, notes.RequirementFailed),
    *(notes.GroupsFell, notes.StaleInput, LooksLow, OutputsShifted, LabelsOverdue, GroupsStalled),
    *(
        TooFewLabels,
        NoLabels,
        InDoubt,
        FirstWeekend,
        LongLull,
        QuietNight,
        Resting,
        BaselineFilling,
        NotAssessed,
    ),
    *(
        notes.Withdrawn,
        WorseThisWeek,
        notes.EndedUnreported,
        notes.AlertEnded,
        GroupsRecovering,
        notes.GroupsRecovered,
        notes.PrevalenceShifted,
        LabelsAwaited,
        WeekCompared,
    ),
)


@dataclass(frozen=True)
class NightStatus:
    tone: Tone
    lead: Statement
    news: list[Statement]  # what the checks found
    notes: list[Statement]

    @property
    def finding(self) -> Finding | None:
        lead = self.lead
        return lead.finding if isinstance(lead, notes.CriticalFinding | notes.PrevalenceShifted) else None

    @property
    def awaits_recovery(self) -> bool:
        """Say whether the box is red only because a recovery is not yet confirmed."""
        return {type(own) for own in (*self.news, *self.notes)} & TONES["red"] == {Recovering}

    @property
    def can_wait(self) -> bool:
        """Say whether nothing but an unconfirmed recovery colours the box."""
        grave = TONES["red"] | TONES["amber"]
        return all(isinstance(own, Recovering) for own in (*self.news, *self.notes) if type(own) in grave)


def night_status(results: Results) -> NightStatus:
    nightly = results.detail.nightly
    assert nightly
    news = list(_news(results, nightly))
    noted = [*recovering(nightly), *output_news(results, nightly), *notes.night_notes(results, nightly)]
    noted += positive_assumed(results)
    shifts = (shift for own in noted if isinstance(own, OutputsShifted) for shift in own.shifts)
    shift = next((own for own in shifts if own.what == FLAG_RATE), None)
    news = [
        LooksLow(own.watches, own.has_figures, shift) if isinstance(own, LooksLow) else own for own in news
    ]
    overdue = overdue_labels(nightly)
    noted += [overdue] if overdue else []
    told = [change for statement in (*news, *noted) for change in _changes_told(statement)]
    noted = [own for own in noted if not (isinstance(own, notes.SetupChanged) and own.change in told)]
    if any(isinstance(own, notes.FaultUnlabelled) and own.watch.ended == nightly.night for own in noted):
        # Figures from before the repair are no evidence of it.
        news = [own for own in news if not isinstance(own, WeekCompared | SmallFallsUnseen)]
    has_week = any(isinstance(own, WeekCompared) for own in news)
    noted = [notes.with_figures(own, has_week) if isinstance(own, notes.AlertEnded) else own for own in noted]
    said = {type(statement): statement for statement in (*news, *noted)}
    tone: Tone = next((tone for tone, kinds in TONES.items() if kinds & said.keys()), "green")
    lead = next(said[kind] for kind in LEADS if kind in said)
    # A recovery asks for nothing but waiting.
    if isinstance(lead, Recovering):
        # Late labels are still those of the repair when the answers already show a relapse.
        shifted = said[OutputsShifted] if shift and not nightly.is_measured else None
        lead = said.get(LooksLow, shifted or overdue or lead)
    ends = notes.AlertEnded | notes.EndedUnreported | notes.GroupsRecovered
    if isinstance(lead, notes.GroupsFell | Recovering | ends | LabelsOverdue | GroupsStalled):
        noted.remove(lead)
        # The week's figures show the recovery, which comes before any detail of the fall.
        is_detail = isinstance(lead, notes.AlertEnded) and has_week and not lead.figures
        news.insert(1 if is_detail else 0, lead)
    elif isinstance(lead, Collapsed | OutputsShifted):
        noted.remove(lead)
        news, noted = [lead], news + noted
    elif isinstance(lead, notes.CriticalFinding | notes.RequirementFailed):
        # A fallen group is the likeliest cause.
        first = [lead, *(own for own in noted if isinstance(own, notes.GroupsFell))]
        news, noted = [*first], news + [own for own in noted if own not in first]
    noted.sort(key=lambda own: own is not overdue)
    return NightStatus(tone, lead, news, noted)


def _changes_told(statement: Statement) -> list[Change | None]:
    older = statement.inherited[:1] if isinstance(statement, AlertOpen | notes.GroupsFell | Collapsed) else []
    after = statement.after if isinstance(statement, AlertOpen | OutputsShifted) else None
    return [after, *(own.change for own in older if own)]


def _news(results: Results, nightly: Monitoring) -> Iterator[Statement]:
    if nightly.lacks_rows:
        yield NoRows()
        return
    if nightly.still_fallen:
        yield alert_open(nightly, results.priority.metrics[0])
    last_checked = max(filter(None, (watch.assessed for watch in nightly.watches)), default=None)
    clear = [] if nightly.open else [NoAlertOpen(last_checked, last_checked == nightly.night)]
    if lull := nightly.lull:
        yield from ((LongLull if lull.chance < RARE_LULL else QuietNight)(lull), *clear)
    elif not nightly.rows:
        is_new = bool(nightly.volumes) and (nightly.night - nightly.volumes[0].date).days < 7
        yield from (FirstWeekend() if is_new else Resting(), *clear)
    elif overdue_labels(nightly):
        # The week's figures are stale, so only a suspected fall is told.
        low = [own for own in nightly.watches if looks_low(own, nightly) and not nightly.still_fallen]
        yield from [LooksLow(low, has_figures=True)] if low else clear
    # A requirement is judged on the night's own labels, so without them the box cannot be green.
    elif not results.requirements and (checked_to := _checked_to(nightly)):
        yield from (*_week(nightly, results.priority.metrics), LabelsAwaited(checked_to))
    elif not results.requirements and _awaits_first_check(nightly):
        yield _filling(nightly)
    elif held := nightly.held_tonight:
        yield from (TooFewLabels(held, held.usual == 1, stalled_labels(nightly)), *clear)
    elif nightly.fallen:
        if not nightly.still_fallen and (low := [own for own in nightly.watches if looks_low(own, nightly)]):
            yield LooksLow(low, has_figures=True)
    elif not results.models[0].n:
        yield from (NoLabels(stalled_labels(nightly)), *clear)
    elif nightly.is_filling:
        yield _filling(nightly)
    elif unassessed := _unassessed(nightly, nightly.night):
        own = unassessed[0].baseline
        if not results.requirements and _is_absent_by_chance(unassessed, nightly):
            yield from (*_week(nightly, results.priority.metrics), ClassAbsent(unassessed))
        else:
            yield NotAssessed(unassessed, own if own and own.last == nightly.night else None)
    else:
        yield from _week(nightly, results.priority.metrics)


def _filling(nightly: Monitoring) -> BaselineFilling:
    return BaselineFilling(bool(nightly.baseline and nightly.baseline.nights == nightly.baseline_nights))


def _is_late_as_usual(nightly: Monitoring) -> bool:
    is_late = nightly.labels_lag and nightly.pending and not nightly.is_measured
    return bool(is_late) and not (nightly.open or stalled_labels(nightly))


def _awaits_first_check(nightly: Monitoring) -> bool:
    return _is_late_as_usual(nightly) and not any(watch.assessed for watch in nightly.watches)


def _unassessed(nightly: Monitoring, since: date) -> list[Watch]:
    """A night may well lack some of many classes, and is assessed on the others."""
    found = [watch for watch in nightly.watches if (watch.assessed or date.min) < since]
    return found if found and (found[0].label is None or found == nightly.watches) else []


def _is_absent_by_chance(watches: list[Watch], nightly: Monitoring) -> bool:
    """Say whether the cases since each class was last seen could well lack it, at the baseline's mix."""
    baseline = nightly.baseline

    def is_likely(watch: Watch) -> bool:
        if not (baseline and watch.baseline and watch.baseline.last <= baseline.last):
            return False
        seen = watch.assessed or watch.baseline.last
        cases = sum(own.labelled for own in nightly.volumes if own.date > seen)
        return (1 - watch.baseline.size / baseline.n) ** cases > RARE_ABSENCE

    # A check of the ranking lacks a night only because one of the classes does.
    of_classes = [own for own in watches if own.metric != "roc_auc"]
    return len(of_classes) == 1 and is_likely(of_classes[0]) and 7 in nightly.windows


def _checked_to(nightly: Monitoring) -> date | None:
    """Give the latest night with labels, if this one awaits its own and the week can speak for the model."""
    week = nightly.windows.get(7)
    outputs = [watch.assessed == nightly.night for watch in nightly.output_watches]
    if not (_is_late_as_usual(nightly) and nightly.watches and outputs and all(outputs)):
        return None
    if not week:
        return partly_checked_to(nightly)
    holds_a_fall = any(watch.alerted_after(week.first) for watch in nightly.watches) and not nightly.stretch
    lacking = _unassessed(nightly, week.first)
    return None if holds_a_fall or (lacking and not _is_absent_by_chance(lacking, nightly)) else week.last


def _week(nightly: Monitoring, priority: Sequence[str]) -> Iterator[Statement]:
    worse, week = worse_this_week(nightly), nightly.stretch or nightly.windows.get(7)
    known = [w for w in nightly.watches if not (week and w.label is None and week.estimate(w).undefined)]
    known = known or nightly.watches
    lead = next((w for name in priority for w in known if w.metric == name), known[0])
    low = [watch for watch in nightly.watches if looks_low(watch, nightly)]
    is_quiet = not (low or nightly.group_falls or nightly.open or nightly.shifts)
    periods = nightly.baseline, week
    is_known = all(own and not own.metrics[priority[0]].undefined for own in periods)
    # Another mix of cases moves a metric such as precision, so a check then speaks for the model.
    is_comparable = not (nightly.mix_has_moved and metric_named(priority[0]).follows_prevalence)
    ended = [own.metric for own in nightly.watches if own.ended == nightly.night and own.label is None]
    metric, *others = dict.fromkeys(
        [*worse[:1], priority[0] if is_known and is_comparable else lead.metric, *ended]
    )
    is_closing = any(own.ended == nightly.night for own in nightly.watches)
    is_cut = week and 7 in nightly.windows and week.first > nightly.windows[7].first
    is_repaired = bool(nightly.stretch and (is_closing or is_cut))
    is_late = lead.key == (metric, None) and nightly.baseline and nightly.baseline.metrics[metric].undefined
    # Beside a group's fall, the week of all groups would dilute it with sound nights.
    if week and not nightly.group_falls:
        yield WeekCompared(
            metric, nightly.stretch, lead.baseline if is_late else None, is_repaired, others if ended else ()
        )
    if low:
        span = low[0].suspected or nightly.windows[7]
        is_same_span = week is not None and span.first == week.first
        is_given = is_same_span and low[0].key == (metric, None) and not nightly.group_falls
        yield LooksLow(low, has_figures=not is_given)
    elif worse:
        yield WorseThisWeek(worse[0])
    elif is_quiet and not ended and lead.label is None and lead.trigger is not None:
        yield SmallFallsUnseen(lead.metric, lead.trigger)
    if blind := [watch for watch in nightly.watches if not watch.can_alert]:
        yield CannotAlert(blind) if lead.label is None else RareClassesCannotAlert(blind)
