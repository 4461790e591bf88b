"""What a nightly report adds to results.json."""

import math
from datetime import date as Date
from datetime import timedelta

from pydantic import Field

from reportgen.results.estimate import Estimate, Estimates
from reportgen.results.record import Record
from reportgen.results.tallies import Change, Held
from reportgen.stats.normal import critical

STALLED_AFTER_NIGHTS = 7
NOTABLE_PENDING = 0.05
SINGLED_OUT_BY_CHANCE = 0.01  # low, since each night of an alert is another look


class Night(Record):
    date: Date
    n: int = Field(description="The cases measured, which leaves out those whose label is pending.")
    metrics: Estimates = Field(
        description="The priority's and those that can alert; null while too many labels are pending."
    )


class Alert(Record):
    """One for each night that an alert lasts."""

    omit_when_empty = ("class",)

    date: Date
    metric: str | None = Field(description="Null for a night with no rows.")
    label: str | None = Field(None, alias="class", description="Multiclass: the class whose recall fell.")


class Reading(Record):
    """One check's value over some nights."""

    first: Date
    last: Date
    value: float
    hits: int | None  # None for ROC AUC
    size: int


class Episode(Record):
    began: Date
    ended: Date | None  # the first night without the alert


class Raised(Record):
    """An alert that a run has reported. The history keeps these, so a change here is one of its format."""

    metric: str
    label: str | None = None
    began: Date
    open_on: Date | None = None  # the night last reported, if it had not ended by then
    withdrawn: Date | None = None


class GroupDrop(Record):
    column: str
    value: str
    before: tuple[int, int]  # hits and size, in the baseline
    now: tuple[int, int]
    shown: bool  # beyond chance, allowing for the number of groups

    def fell_more_than(self, other: "GroupDrop", z: float) -> bool:
        """In points. Each share gains a hit and a miss (Agresti and Caffo), so that none lacks spread."""
        counts = (self.before, self.now, other.before, other.now)
        shares = [(hits + 1) / (size + 2) for hits, size in counts]
        variance = sum(p * (1 - p) / (size + 2) for p, (_, size) in zip(shares, counts, strict=True))
        return (shares[0] - shares[1]) - (shares[2] - shares[3]) > z * math.sqrt(variance)


class ByGroup(Record):
    """One check, a metric or one class's recall, in each group."""

    metric: str
    label: str | None = None
    groups: list[GroupDrop] = []

    @property
    def fallen(self) -> list[GroupDrop]:
        """The groups shown to have fallen, the furthest first."""

        def change(group: GroupDrop) -> float:
            return group.now[0] / group.now[1] - group.before[0] / group.before[1]

        return sorted((group for group in self.groups if group.shown), key=change)

    @property
    def worst_group(self) -> GroupDrop | None:
        return next(iter(self.fallen), None)

    @property
    def singled_out(self) -> GroupDrop | None:
        """A group shown to have fallen more than the rest of its column, and than each other that fell."""
        fallen = self.fallen
        for group in fallen:
            z = critical(1 - 2 * SINGLED_OUT_BY_CHANCE / len(self.groups))
            rivals = (own for own in fallen if own.column == group.column and own is not group)
            if all(group.fell_more_than(own, z) for own in rivals):
                rest = self.outside(group)
                if rest and group.fell_more_than(rest, z):
                    return group
        return None

    def outside(self, group: GroupDrop) -> GroupDrop | None:
        """The other groups of its column, together."""
        rest = [own for own in self.groups if own.column == group.column and own != group and own.before[1]]
        before = sum(own.before[0] for own in rest), sum(own.before[1] for own in rest)
        now = sum(own.now[0] for own in rest), sum(own.now[1] for own in rest)
        shown = any(own.shown for own in rest)
        return GroupDrop(column=group.column, value="", before=before, now=now, shown=shown) if rest else None


class GroupFall(ByGroup):
    """A check with no alert, in which some group has fallen."""

    first: Date
    last: Date


class Ceiling(Record):
    """The lowest of the windows' upper limits, which is what the rule holds against the floor."""

    value: float
    nights: int  # that add to its window


class Watch(ByGroup):
    """One check. Its groups are those of the evidence."""

    baseline: Reading | None  # None when the baseline holds no case that it could rest on
    floor: float | None = None  # an alert needs a window that is shown to be below this
    trigger: float | None = None  # the best that 28 nights at the baseline's volume can score and alert
    ceiling: Ceiling | None = None  # on the latest night that added to it
    assessed: Date | None = None  # the latest night that added to it
    episodes: list[Episode] = []
    evidence: Reading | None = None  # for an open alert
    firing: bool = False  # the evidence alone would raise it; otherwise it has only not recovered
    too_few_to_end: bool = False  # whatever the week's figure is

    @property
    def is_open(self) -> bool:
        return bool(self.episodes) and self.episodes[-1].ended is None


class Period(Record):
    first: Date
    last: Date
    nights: int
    n: int
    pending: int
    metrics: Estimates
    recalls: Estimates  # multiclass, by class
    shares: Estimates  # by class; binary: of the positive class alone

    @property
    def labelled_share(self) -> float:
        return self.n / (self.n + self.pending) if self.pending else 1.0


class Point(Record):
    date: Date
    night: float | None
    week: float | None  # over the last 7 nights
    low: float | None
    high: float | None


class Series(Record):
    metric: str | None  # None: a class's share of the cases
    label: str | None
    baseline: float | None
    points: list[Point]


class Volume(Record):
    date: Date
    labelled: int
    pending: int


class Kept(Record):
    """A night for which the logs no longer hold all that the history counted."""

    date: Date
    in_history: tuple[int, int]  # all cases, and those with a label
    in_logs: tuple[int, int]
    has_lost_cases: bool = False  # even if others have taken their place

    @property
    def lacks_only_labels(self) -> bool:
        return self.in_logs[0] >= self.in_history[0] and not self.has_lost_cases


class Monitoring(Record):
    night: Date
    timezone: str
    has_times: bool
    margin: float
    budget: float  # false alarms, as a share of years
    baseline_nights: int  # as configured
    rows: int
    pending: int
    latest_rows: Date | None
    latest_labels: Date | None  # the latest night with enough of them
    same_input_as: Date | None  # with no time column: an earlier night that was read from the same bytes
    baseline: Period | None
    windows: dict[int, Period]  # by their length in nights
    watches: list[Watch]
    changes: list[Change]
    kept: list[Kept]
    trend: list[Series]
    volumes: list[Volume]
    shifted: list[Date]  # the trend's nights on which prevalence had moved
    group_falls: list[GroupFall] = []
    held: list[Held] = []  # of the last 7 nights
    has_fewer_labels: bool = False  # the week is assessed, on a far smaller share than the baseline
    withdrawn: list[Raised] = []  # on this night
    worse_this_week: list[str] = []  # metrics: by more than the margin, with intervals apart
    has_worse_figure: bool = False  # some window's interval is wholly worse than the baseline's value

    @property
    def held_tonight(self) -> Held | None:
        return next((held for held in self.held if held.date == self.night), None)

    @property
    def is_measured(self) -> bool:
        return self.latest_labels == self.night

    @property
    def open(self) -> list[Watch]:
        return [watch for watch in self.watches if watch.is_open]

    @property
    def week_ago(self) -> Date:
        return self.night - timedelta(7)

    @property
    def labels_have_stalled(self) -> bool:
        before_the_first = (self.volumes[0].date if self.volumes else self.night) - timedelta(1)
        since = self.latest_labels or before_the_first
        return self.latest_rows is not None and (self.latest_rows - since).days >= STALLED_AFTER_NIGHTS

    @property
    def has_labels_in_waiting(self) -> bool:
        """Some night since the latest that was assessed has a few."""
        return any(own.labelled and own.date > (self.latest_labels or Date.min) for own in self.volumes)

    @property
    def is_partly_labelled(self) -> bool:
        """Enough of the week is pending that the order in which labels come could move its figures."""
        week = self.windows.get(7)
        return week is not None and week.n > 0 and week.pending > NOTABLE_PENDING * (week.n + week.pending)

    @property
    def unassessed(self) -> list[Watch]:
        return [watch for watch in self.watches if watch.assessed != self.night]

    @property
    def is_filling(self) -> bool:
        """The night is in the baseline, or came before it was complete."""
        baseline = self.baseline
        return baseline is None or baseline.nights < self.baseline_nights or baseline.last == self.night

    @property
    def sagging(self) -> list[Watch]:
        """Checks with no alert whose week is lower by more than the margin, at the usual confidence."""

        week = self.windows.get(7)

        def is_low(watch: Watch, week: Period) -> bool:
            upper = self.estimate(watch, week).high
            if upper is None or watch.baseline is None:
                return False
            in_alert = any(episode.ended is None or episode.ended > week.first for episode in watch.episodes)
            return upper < watch.baseline.value - self.margin and not in_alert

        return [watch for watch in self.watches if week and is_low(watch, week)]

    @property
    def blind(self) -> list[Watch]:
        """Checks whose baseline is too small for any value to raise an alert."""
        return [watch for watch in self.watches if watch.floor is None or watch.floor <= 0]

    @property
    def changes_since_baseline(self) -> list[Change]:
        return [change for change in self.changes if self.baseline and change.date > self.baseline.last]

    @property
    def latest_changes(self) -> list[Change]:
        """A new model often comes with a new threshold."""
        return [change for change in self.changes if change.date == self.changes[-1].date]

    @property
    def episodes(self) -> list[tuple[Watch, Episode]]:
        """The latest first."""
        pairs = [(watch, episode) for watch in self.watches for episode in watch.episodes]
        return sorted(pairs, key=lambda pair: pair[1].began, reverse=True)

    def estimate(self, watch: Watch, period: Period) -> Estimate:
        return period.metrics[watch.metric] if watch.label is None else period.recalls[watch.label]
