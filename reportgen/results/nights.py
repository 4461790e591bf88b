"""What a nightly report adds to results.json."""

from datetime import date as Date
from typing import Literal

from pydantic import Field

from reportgen.results.estimate import Estimate, Estimates
from reportgen.results.judgements import Group
from reportgen.results.record import Record
from reportgen.results.tallies import Change, Held
from reportgen.results.watches import (
    ANSWER_RATE,
    FLAG_RATE,
    Episode,
    GroupFall,
    OfCheck,
    Raised,
    Reading,
    Watch,
)


class Night(Record):
    omit_when_empty = ("model",)

    date: Date
    model: str | None = Field(None, description="As in `models`; left out by the first release.")
    n: int = Field(description="The cases measured, which leaves out those whose label is pending.")
    metrics: Estimates = Field(
        description="The priority's and those that can alert; null while too many labels are pending."
    )


class Period(Record):
    omit_when_empty = ("pending_elsewhere",)

    first: Date
    last: Date
    nights: int
    n: int
    pending: int
    metrics: Estimates
    recalls: Estimates  # multiclass, by class
    shares: Estimates  # by class; binary: of the positive class alone
    pending_elsewhere: int | None = None  # on the nights of its window that are left out for lack of labels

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

    @property
    def needs_labels(self) -> bool:
        return self.metric not in (FLAG_RATE, ANSWER_RATE)


class Volume(Record):
    date: Date
    labelled: int
    pending: int


class Shift(Record):
    """A change that needs no labels to see, against the same weekdays of earlier weeks."""

    omit_when_empty = ("version_share",)

    what: Literal["volume", "flag_rate", "answer_rate", "scores"]
    first: Date
    now: float
    usual: float
    label: str | None = None  # multiclass: the answer whose share moved
    below: float | None = None  # scores: the figures are the share of cases under this one
    slice: Group | None = None  # the group; its flag rate is told only on a collapse, against all weekdays
    version_share: float | None = None  # of the night's cases, if the whole night does not show the shift

    @property
    def has_risen(self) -> bool:
        return self.now > self.usual

    @property
    def is_dated(self) -> bool:
        """It began on its first night. Otherwise that is only the first of the nights tested."""
        return self.what == FLAG_RATE and self.slice is not None


class Kept(Record):
    """A night for which the logs no longer hold all that the history counted."""

    date: Date
    in_history: tuple[int, int]  # all cases, and those with a label
    in_logs: tuple[int, int]
    has_lost_cases: bool = False  # even if others have taken their place


class LabelWait(Record):
    """The latest nights that have no label at all, against what earlier reports saw."""

    first: Date
    nights: int
    usual: int  # the most nights that are usually without one
    is_overdue: bool

    def fills_week_as_usual(self, night: Date) -> bool:
        return bool(self.usual) and not self.is_overdue and (night - self.first).days >= 6


class GroupWait(Record):
    """The latest nights on which a group has no label, though others have."""

    group: Group
    first: Date
    nights: int


class Lull(Record):
    """The latest nights have no rows, which chance can explain in so small a feed."""

    nights: int
    chance: float  # of so many in a row


class Monitoring(Record):
    omit_when_empty = (
        *("baseline_from", "shared", "mix_has_moved", "joined_by", "backdated"),
        *("labels_lag", "label_wait", "group_waits", "labels_due", "groups_recovered"),
        *("fresh_from", "lull", "ended_unreported"),
    )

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
    stretch: Period | None = None  # the open falls, the nights since an alert, or the latest batch of labels
    group_falls: list[GroupFall] = []
    held: list[Held] = []  # of the last 7 nights
    has_fewer_labels: bool = False  # the week is assessed, on a far smaller share than the baseline
    labels_due: float | None = None  # if so, the share that nights of its age usually have
    withdrawn: list[Raised] = []  # on this night
    worse_this_week: list[str] = []  # metrics: by more than the margin, with intervals apart
    has_worse_figure: bool = False  # some window's interval is wholly worse than the baseline's value
    critical: float | None = None  # the scan's, in standard errors; None in results of the first release
    output_watches: list[Watch] = []  # the checks that need no labels
    group_watches: list[Watch] = []  # of groups that may alert, and have done so
    groups_recovered: list[Watch] = []  # of groups that raise no alert, whose fall ends on this night
    alerts_on_groups: bool = False
    shifts: list[Shift] = []
    rested: list[
        Date
    ] = []  # the trend's nights that had no rows, as is usual on that weekday or at that volume
    baseline_from: Date | None = None  # as configured
    shared: dict[Date, str | None] = {}  # the nights that versions shared, with the one whose rows count
    mix_has_moved: bool = False  # prevalence differs from the baseline's, if only by as much as nights do
    joined_by: str | None = None  # another version, which began to score on this night
    backdated: list[OfCheck] = []  # those whose open alert is, as in a Raised
    labels_lag: bool = False  # they come in files of their own, or the week's other nights await some too
    label_wait: LabelWait | None = None  # None unless this night has no label, and the usual lag is known
    group_waits: list[GroupWait] = []
    fresh_from: Date | None = None  # the latest repair of any fall, if the week holds nights before and since
    lull: Lull | None = None
    ended_unreported: list[Raised] = []  # alerts that are `told_late` on this night

    @property
    def held_tonight(self) -> Held | None:
        return next((held for held in self.held if held.date == self.night), None)

    @property
    def is_measured(self) -> bool:
        return self.latest_labels == self.night

    @property
    def open(self) -> list[Watch]:
        return [watch for watch in self.all_watches if watch.is_open]

    @property
    def fallen(self) -> list[Watch]:
        """The open alerts that rest on the labels of all groups together."""
        return [watch for watch in self.watches if watch.is_open]

    @property
    def still_fallen(self) -> list[Watch]:
        return [watch for watch in self.fallen if not watch.back]

    @property
    def all_watches(self) -> list[Watch]:
        return [*self.watches, *self.output_watches, *self.group_watches]

    @property
    def spans(self) -> list[Reading | GroupFall]:
        """The nights behind the checks' figures."""
        backs = (own for fall in self.group_falls for g in fall.groups if (own := g.back or g.better))
        return [*(own for watch in self.all_watches for own in watch.readings), *self.group_falls, *backs]

    def change_since(self, day: Date) -> Change | None:
        """Find the latest change of model, version or threshold, if it came after this day."""
        return self.changes[-1] if self.changes and self.changes[-1].date > day else None

    @property
    def lacks_rows(self) -> bool:
        """The night has no rows, and is no usual night of rest."""
        return not self.rows and self.night not in self.rested

    @property
    def is_filling(self) -> bool:
        """The night is in the baseline, or came before it was complete."""
        baseline = self.baseline
        return baseline is None or baseline.nights < self.baseline_nights or baseline.last == self.night

    @property
    def episodes(self) -> list[tuple[Watch, Episode]]:
        """Every alert with its check, the latest first."""
        pairs = [(watch, episode) for watch in self.all_watches for episode in watch.episodes]
        return sorted(pairs, key=lambda pair: pair[1].began, reverse=True)
