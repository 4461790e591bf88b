"""What a nightly report adds to results.json."""

from datetime import date as Date

from pydantic import Field

from reportgen.results.estimate import Estimate, Estimates
from reportgen.results.record import Record
from reportgen.results.tallies import Change, Held

AlertKey = tuple[str | None, str | None]  # the metric and the class; neither for a night with no rows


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


class OfCheck(Record):
    """A record of one check: a metric, or one class's recall."""

    metric: str
    label: str | None = None

    @property
    def key(self) -> AlertKey:
        return self.metric, self.label


class Raised(OfCheck):
    """An alert that a run has reported. The history keeps these, so a change here is one of its format."""

    began: Date
    open_on: Date | None = None  # the night last reported, if it had not ended by then
    withdrawn: Date | None = None


class GroupDrop(Record):
    column: str
    value: str
    before: tuple[int, int]  # hits and size, in the baseline
    now: tuple[int, int]
    shown: bool  # beyond chance, allowing for the number of groups

    @property
    def change(self) -> float:
        return self.now[0] / self.now[1] - self.before[0] / self.before[1]


class ByGroup(OfCheck):
    groups: list[GroupDrop] = []

    @property
    def fallen(self) -> list[GroupDrop]:
        """The groups that are shown to have fallen, the furthest first."""
        return sorted((group for group in self.groups if group.shown), key=lambda group: group.change)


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

    @property
    def ended(self) -> Date | None:
        return self.episodes[-1].ended if self.episodes else None

    @property
    def can_alert(self) -> bool:
        return self.floor is not None and self.floor > 0

    def alerted_after(self, day: Date) -> bool:
        return self.is_open or (self.ended or day) > day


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

    def estimate(self, check: OfCheck) -> Estimate:
        return self.metrics[check.metric] if check.label is None else self.recalls[check.label]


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
    def is_filling(self) -> bool:
        """The night is in the baseline, or came before it was complete."""
        baseline = self.baseline
        return baseline is None or baseline.nights < self.baseline_nights or baseline.last == self.night

    @property
    def episodes(self) -> list[tuple[Watch, Episode]]:
        """Every alert with its check, the latest first."""
        pairs = [(watch, episode) for watch in self.watches for episode in watch.episodes]
        return sorted(pairs, key=lambda pair: pair[1].began, reverse=True)
