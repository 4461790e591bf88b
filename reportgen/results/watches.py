"""A nightly check's state: its readings, its alerts and the groups in which it fell."""

from datetime import date as Date
from datetime import timedelta

from pydantic import Field

from reportgen.results.judgements import Group
from reportgen.results.record import Record

# The metric and the class, or neither for a night with no rows; then a group's column and value, if any.
AlertKey = tuple[str | None, ...]
# The checks that need no labels: how the answers are shared out, and the share of cases that get one.
FLAG_RATE, ANSWER_RATE = "flag_rate", "answer_rate"


def _key(metric: str | None, label: str | None, group: Group | None) -> AlertKey:
    return (metric, label, group.column, group.value) if group else (metric, label)


class Alert(Record):
    """One for each night that an alert lasts."""

    omit_when_empty = ("model", "class", "slice")

    date: Date
    model: str | None = Field(None, description="As in `models`; left out by the first release.")
    metric: str | None = Field(
        description="Null for a night with no rows; `flag_rate` or `answer_rate` for a collapse in those."
    )
    label: str | None = Field(None, alias="class", description="Multiclass: the class whose recall fell.")
    slice: Group | None = Field(None, description="The group, for `nightly.alert_on_groups`.")

    @property
    def key(self) -> AlertKey:
        return _key(self.metric, self.label, self.slice)


class Reading(Record):
    """One check's value over some nights."""

    omit_when_empty = ("skips_faults", "held")

    first: Date
    last: Date
    value: float
    hits: int | None  # None for ROC AUC, and for a weighted value
    size: int
    weighted: float | None = None  # within each answer, where uneven labels make that differ
    skips_faults: bool = False  # nights between the first and the last are left out, as part of a fall
    held: list[Date] = []  # its nights with too few labels; if there are any, the value is weighted


class Episode(Record):
    omit_when_empty = ("recovered", "resumes")

    began: Date  # the night whose cases tripped it; with late labels, the run that raised it is later
    ended: Date | None  # the first night without the alert
    recovered: Date | None = None  # an earlier night on which it would have ended, with the labels of now
    resumes: bool = False  # the one before it was reported to end, which later labels do not bear out

    @property
    def sound_from(self) -> Date | None:
        return self.recovered or self.ended


class Onset(Record):
    """When a fall began, if it came at once: the likeliest night, and a 95% range."""

    likeliest: Date
    earliest: Date
    latest: Date


class OfCheck(Record):
    """A record of one check: a metric or one class's recall, of all cases or of a group."""

    metric: str
    label: str | None = None
    slice: Group | None = None

    @property
    def key(self) -> AlertKey:
        return _key(self.metric, self.label, self.slice)

    @property
    def needs_labels(self) -> bool:
        return self.metric not in (FLAG_RATE, ANSWER_RATE)

    @property
    def is_of_class(self) -> bool:
        return self.label is not None and self.needs_labels and not self.slice


class Raised(OfCheck):
    """An alert that a run has reported. The history keeps these, so a change here is one of its format."""

    omit_when_empty = ("ended", "is_backdated", "told_late", "was_missed")

    began: Date
    open_on: Date | None = None  # the night last reported, if it had not ended by then
    withdrawn: Date | None = None
    ended: Date | None = None
    is_backdated: bool = False  # a run had reported on its first night, or a later one, without it
    told_late: Date | None = None  # the night whose run found it over, if it ended earlier or was missed
    was_missed: bool = False  # no run reported it while it was open

    @property
    def last_open(self) -> Date:
        return self.ended - timedelta(1) if self.ended else self.open_on or self.began


class SignalBack(Record):
    """A share that needs no labels: before a fall, during it, and since it has moved back."""

    omit_when_empty = ("label", "overshoots")

    slice: Group | None
    usual: float
    during: float
    now: float
    what: str = FLAG_RATE  # or another of a Shift's
    below: float | None = None  # as in a Shift
    label: str | None = None  # likewise
    first: Date | None = None  # of the nights that are back; None for this night alone
    overshoots: bool = False  # it is not back, but off usual on the other side


class GroupDrop(Record):
    omit_when_empty = ("up_from", "last", "weighted", "is_lower", "better", "flags_back")

    column: str
    value: str
    before: tuple[int, int]  # hits and size, in the baseline
    now: tuple[int, int]
    shown: bool  # beyond chance, allowing for the number of groups
    first: Date | None = None  # of the nights in `now`, if the group fell at a time of its own
    last: Date | None = None
    weighted: float | None = None  # replaces the counts in `now`, if some of its nights have too few labels
    is_lower: bool = False  # on these nights, beyond chance, though the group has no open fall
    earlier: Reading | None = None  # as in a Watch
    onset: Onset | None = None
    back: Reading | None = None
    better: Reading | None = None  # as in a Watch
    flags_back: SignalBack | None = None
    up_from: tuple[int, int] | None = (
        None  # before a change or recovery, if it fell most and is mostly mended
    )

    @property
    def rate(self) -> float:
        return self.now[0] / self.now[1] if self.weighted is None else self.weighted

    @property
    def change(self) -> float:
        return self.rate - self.before[0] / self.before[1]


class ByGroup(OfCheck):
    groups: list[GroupDrop] = []

    @property
    def fallen(self) -> list[GroupDrop]:
        """The groups that are shown to have fallen, the furthest first, and last any that are back."""
        shown = (group for group in self.groups if group.shown)
        return sorted(shown, key=lambda group: (group.back is not None, group.change))


class GroupFall(ByGroup):
    """A check with no alert, in which some group has fallen."""

    omit_when_empty = ("held",)

    first: Date
    last: Date
    held: list[Date] = []  # as in a Reading


class FurtherFall(OfCheck):
    """During an alert, the latest nights of a check or of one group, against the alert's earlier nights."""

    now: Reading
    before: Reading


class Ceiling(Record):
    """In results of the first release: the lowest of the windows' upper limits."""

    value: float
    nights: int  # that add to its window


class Watch(ByGroup):
    """One check. Its groups are those of the evidence, or on the night an alert ends, one that is mended."""

    omit_when_empty = ("is_usual_swing", "better", "flags_back", "fell")

    baseline: Reading | None  # None when the baseline holds no case that it could rest on
    floor: float | None = None  # in results of the first release, as is the ceiling
    trigger: float | None = None  # the best that 28 nights at the usual volume can score and alert
    ceiling: Ceiling | None = None
    assessed: Date | None = None  # the latest night that added to it
    episodes: list[Episode] = []
    evidence: Reading | None = None  # for an open alert; never from both sides of a change
    earlier: Reading | None = None  # the part of the fall before a change of model, version or threshold
    onset: Onset | None = None  # of an open alert's fall
    level_from: Date | None = None  # the first night of its present level
    prior: Reading | None = None  # the fall's nights before that level, where `earlier` does not give them
    back: Reading | None = (
        None  # the latest nights, if near the usual level; the evidence is then of those before
    )
    better: Reading | None = None  # the nights since a sign of a repair, if above the fall but not yet back
    flags_back: SignalBack | None = None  # the flag rate, or another signal
    further: FurtherFall | None = None
    is_falling: bool = False  # the latest nights of an open alert's fall drift down
    is_easing: bool = False  # its latest nights, or their scores or answers, have moved towards usual
    firing: bool = False  # the evidence alone would raise it; otherwise it has only not recovered
    too_few_to_end: bool = False  # in results of the first release
    doubt: Reading | None = None  # with no alert: a fall in only one of the plain and weighted readings
    suspected: Reading | None = None  # with no alert: a sharp fall that is not yet proven
    reference: Reading | None = None  # what any of those is compared with, if not the baseline
    reference_version: str | None = None  # if that is one version's nights
    week: Reading | None = None  # the checks table's nights; weighted only if labels are shown to be uneven
    is_usual_swing: bool = False  # that week is below the baseline, but only by as much as its nights vary
    fell: Reading | None = None  # the nights of its latest fault, if that is over and needs no labels to see

    @property
    def is_open(self) -> bool:
        return bool(self.episodes) and self.episodes[-1].ended is None

    @property
    def ended(self) -> Date | None:
        return self.episodes[-1].ended if self.episodes else None

    @property
    def has_risen(self) -> bool:
        before = self.reference or self.baseline
        return bool(self.evidence and before and self.evidence.value > before.value)

    @property
    def can_alert(self) -> bool:
        return self.trigger is not None if self.floor is None else self.floor > 0

    @property
    def readings(self) -> list[Reading]:
        """Those that the box may give, and whose nights it then names."""
        further = (self.further.now, self.further.before) if self.further else ()
        own = self.evidence, self.earlier, self.prior, self.back, self.doubt, self.suspected, self.reference
        return [reading for reading in (*own, *further) if reading]

    def shares_nights(self, other: "Watch") -> bool:
        """Say whether two checks' figures rest on the same nights, which need then be named only once."""

        def nights(watch: Watch) -> list[object]:
            readings = watch.evidence, watch.back, watch.earlier, watch.reference or watch.baseline
            return [own and (own.first, own.last, own.held, own.skips_faults) for own in readings]

        return nights(self) == nights(other)

    def alerted_after(self, day: Date) -> bool:
        return self.is_open or (self.ended or day) > day
