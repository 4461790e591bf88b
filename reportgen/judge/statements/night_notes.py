"""What the reader must know beside a night's state, before acting on it."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import Literal

from reportgen.judge.standing import Standing
from reportgen.judge.statements import Statement
from reportgen.judge.statements.gates import advisories_unmet
from reportgen.judge.statements.night_checks import Inherited, inherited
from reportgen.judge.statements.night_labels import label_notes, overdue_labels, stalled_labels
from reportgen.results.document import Results
from reportgen.results.judgements import Finding, JudgedRequirement
from reportgen.results.nights import Kept, Monitoring
from reportgen.results.tallies import Change
from reportgen.results.watches import GroupDrop, GroupFall, Raised, Watch
from reportgen.stats.proportions import fisher_p

LOWER_BY_CHANCE = 0.05  # shared among the groups


class Withdrawn(Statement):
    alerts: list[Raised]


class AlertEnded(Statement):
    watches: list[Watch]
    mended: tuple[Watch, GroupDrop] | None = None  # the group that had fallen most, if it has come back
    figures: Sequence[Watch] = ()  # those to give a figure for, where the box has none of the week


class EndedUnreported(Statement):
    """Alerts that ended on a night with no report, or that no report showed while they were open."""

    alerts: list[Raised]  # any that were missed come first

    @property
    def missed(self) -> list[Raised]:
        return [own for own in self.alerts if own.was_missed]


class FaultUnlabelled(Statement):
    """An alert that needs no labels has ended, and the labels have yet to reach the end of its nights."""

    watch: Watch


class GroupsRecovered(Statement):
    """The end of a fall in a group that raised no alert."""

    watches: list[Watch]


class CriticalFinding(Statement):
    finding: Finding


class RequirementFailed(Statement):
    requirement: JudgedRequirement


class GroupsFell(Statement):
    falls: list[GroupFall]
    inherited: list[Inherited | None]  # by fall, of its furthest group
    outlasts: date | None = None  # the end of an alert on all groups together, which the first was part of
    is_shown: bool = False  # the counts that are given are themselves beyond chance


class GroupsAlert(GroupsFell):
    """The config lets a group that has fallen raise an alert."""


class StaleInput(Statement):
    same_as: date


class SetupChanged(Statement):
    change: Change
    baseline: Literal["older", "around", "restarted", "newer"]


class PrevalenceShifted(Statement):
    finding: Finding
    beside_alert: bool


class NightsWithoutRows(Statement):
    nights: list[date]


class OneVersionCounted(Statement):
    """Versions shared these nights, which lie within those that the box names."""

    nights: list[date]
    version: str | None  # the one that counts, if it is the same on all


class CountsKept(Statement):
    """The logs no longer hold all that the history counted for a night."""

    night: Kept
    lacks_only_labels: bool
    is_masked: bool  # other labelled cases make up the number


def night_notes(results: Results, nightly: Monitoring) -> Iterator[Statement]:
    if nightly.withdrawn:
        yield Withdrawn(sorted(nightly.withdrawn, key=lambda alert: alert.began))
    if ended := [watch for watch in nightly.all_watches if watch.ended == nightly.night]:
        low = {(group.column, group.value) for fall in nightly.group_falls for group in fall.fallen}
        mended = (
            (own, g) for own in ended for g in own.groups if g.up_from and (g.column, g.value) not in low
        )
        yield AlertEnded(ended, next(mended, None))
    if nightly.ended_unreported:
        yield EndedUnreported(sorted(nightly.ended_unreported, key=lambda own: not own.was_missed))
    yield from _faults_unlabelled(nightly)[:1]
    if nightly.groups_recovered:
        yield GroupsRecovered(nightly.groups_recovered)
    standing = Standing(results)
    if standing.critical:
        yield CriticalFinding(standing.critical)
    if results.verdict == "not_met":
        yield RequirementFailed(standing.requirements[0])
    advisories = advisories_unmet(standing)
    if advisories and advisories.requirements[0].outcome == "not_met":
        yield advisories
    if falls := [fall for fall in nightly.group_falls if not fall.fallen[0].back]:
        older = [inherited(nightly, own, own.fallen[0].earlier, own.last) for own in falls]
        kind = GroupsAlert if nightly.alerts_on_groups else GroupsFell
        yield kind(falls, older, _outlasted(falls[0], nightly), all(map(_is_shown, falls[:2])))
    if nightly.same_input_as:
        yield StaleInput(nightly.same_input_as)
    for latest in setup_changes(nightly)[:1]:
        # Versions that come from the logs are routine, and are news only for a week.
        is_news = latest.change.what != "version" or (nightly.night - latest.change.date).days < 7
        # A new model or version never restarts the baseline, though `baseline_from` may name its first night.
        is_cause = (
            latest.change.what in ("threshold", "positive") and latest.change.date != nightly.baseline_from
        )
        if (latest.baseline == "older" and is_news) or (
            latest.baseline == "restarted" and is_cause and nightly.is_filling
        ):
            yield latest
    shift = next((finding for finding in results.findings if finding.code == "prevalence-shift"), None)
    if shift and nightly.rows:
        yield PrevalenceShifted(shift, beside_alert=bool(nightly.fallen) and not nightly.held_tonight)
    yield from label_notes(nightly, has_labels=results.models[0].n > 0)
    yield from _one_version_counted(nightly)
    gaps = [own.date for own in results.alerts if not own.metric and (nightly.night - own.date).days < 7]
    if gaps and nightly.rows and 7 in nightly.windows:
        yield NightsWithoutRows(gaps)
    yield from (kept for kept in counts_kept(nightly) if kept.night.date == nightly.night)


def with_figures(ended: AlertEnded, has_week: bool) -> AlertEnded:
    """The week's comparison gives only the figures that need labels."""
    known = [own for own in ended.watches if own.week and own.baseline]
    lacking = [own for own in known if not (has_week and own.needs_labels)]
    return AlertEnded(ended.watches, ended.mended, lacking[:2])


def _faults_unlabelled(nightly: Monitoring) -> list[FaultUnlabelled]:
    latest = nightly.latest_labels
    if not latest or nightly.still_fallen:
        return []
    is_late = stalled_labels(nightly) or overdue_labels(nightly)
    pending = {own.date for own in nightly.volumes if own.pending and own.date > latest}
    awaited = (own for own in nightly.output_watches if own.fell and own.fell.last in pending)
    return [FaultUnlabelled(own) for own in awaited if own.ended == nightly.night or not is_late]


def _one_version_counted(nightly: Monitoring) -> Iterator[OneVersionCounted]:
    spans = [(own.first, own.last) for own in nightly.spans]
    spans += [(own.first, own.last) for own in (nightly.windows.get(7), nightly.stretch) if own]
    spans += [(own.first, nightly.night) for own in nightly.shifts]
    named = {day: own for day, own in nightly.shared.items() if any(a <= day <= b for a, b in spans)}
    versions = set(named.values())
    # While versions run side by side, each report is headed by its own.
    if named and not (nightly.night in nightly.shared and versions == {nightly.shared[nightly.night]}):
        yield OneVersionCounted(list(named), versions.pop() if len(versions) == 1 else None)


def _is_shown(fall: GroupFall) -> bool:
    group = fall.fallen[0]
    return group.change < 0 and fisher_p(*group.now, *group.before) < LOWER_BY_CHANCE / len(fall.groups)


def _outlasted(fall: GroupFall, nightly: Monitoring) -> date | None:
    whole = next(watch for watch in nightly.watches if watch.key == fall.key)
    onset = fall.fallen[0].onset
    return whole.ended if whole.ended and onset and onset.latest < whole.ended else None


def setup_changes(nightly: Monitoring) -> list[SetupChanged]:
    """Place each change of model, threshold or positive class against the baseline, the latest first."""

    def placed(change: Change) -> SetupChanged:
        if nightly.baseline and change.date > nightly.baseline.last:
            return SetupChanged(change, "older")
        if nightly.baseline and change.date > nightly.baseline.first:
            return SetupChanged(change, "around")
        restarted = nightly.baseline and change.date == nightly.baseline.first
        return SetupChanged(change, "restarted" if restarted else "newer")

    return [placed(change) for change in reversed(nightly.changes)]


def counts_kept(nightly: Monitoring) -> list[CountsKept]:
    return [
        CountsKept(
            night,
            lacks_only_labels=night.in_logs[0] >= night.in_history[0] and not night.has_lost_cases,
            is_masked=night.in_logs[1] >= night.in_history[1],
        )
        for night in nightly.kept
    ]
