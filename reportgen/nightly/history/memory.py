"""Everything that one run hands on to the next. A change here is a change of the history's format."""

from dataclasses import dataclass, field
from datetime import date

from pydantic import Field

from reportgen.cases import LabelTimes
from reportgen.results.record import Record
from reportgen.results.tallies import Setup, Tally
from reportgen.results.watches import AlertKey, Raised


class SeenFile(Record):
    size: int
    modified: int | str  # nanoseconds, or an object's ETag
    sha256: str
    nights: list[date] = Field(default_factory=list)  # of predictions: those that it holds rows of
    is_unfinished: bool = False  # its end was left for a later run


class Notice(Record):
    """A message that has yet to reach every address."""

    title: str
    body: str
    is_alert: bool
    withdraws: bool = False
    # Salted hashes of addresses. Version 1 held places in the list, which match no hash: it goes again.
    sent_to: list[str | int] = Field(default_factory=list)
    opens: dict[str, str] = Field(default_factory=dict)  # each incident's title, by its id
    resolves: list[str] = Field(default_factory=list)


class Incident(Record):
    """An alert that has been announced, and whose end has not."""

    id: str
    model: str | None  # None while the report follows only one
    key: AlertKey | None  # None for a stall in the labels


NOTIFYING = ("salt", "incidents", "outbox", "announced", "announced_stall")  # fields that all models share


class State(Record):
    timezone: str | None = None
    config: str = ""  # the config's file name, and
    predictions: str = ""  # a digest of where it looks for them
    config_places: list[str] = Field(default_factory=list)  # its path from the root, and from the history
    is_side_by_side: bool = False  # every model's nights are under `Memory.models`
    lacks_outputs: bool = False  # set by a migration that adds to them, until the nights have been recounted
    trial: dict[str, str] = Field(default_factory=dict)  # the `--set` of a trial whose own history this is
    reading: str = ""  # a digest of the settings that decide what is counted
    positive: list[str] = Field(default_factory=list)
    classes: dict[str, str] = Field(default_factory=dict)  # the config's, under which the labels were named
    labels: list[str] = Field(default_factory=list)
    day_first: bool | None = None
    label_times: LabelTimes = None
    truth: dict[str, SeenFile] = Field(default_factory=dict)
    reported: date | None = None  # the latest night reported on
    raised: list[Raised] = Field(default_factory=list)
    raised_by_version: dict[str, list[Raised]] = Field(default_factory=dict)  # while several run at once
    salt: str = ""
    incidents: list[Incident] = Field(default_factory=list)
    outbox: list[Notice] = Field(default_factory=list)
    # A version 1 history's incidents, until it is given its salt.
    announced: list[AlertKey] = Field(default_factory=list)
    announced_stall: bool = False


@dataclass(frozen=True)
class Memory:
    """One model's history. The outermost is the whole file's, and is that of a config's only model too."""

    nights: dict[date, Tally] = field(default_factory=dict)
    files: dict[str, SeenFile] = field(default_factory=dict)
    state: State = field(default_factory=State)
    models: dict[str, "Memory"] = field(default_factory=dict)  # that run side by side, or once did

    @property
    def reported(self) -> date | None:
        return max(filter(None, (own.state.reported for own in (self, *self.models.values()))), default=None)

    @property
    def latest_setup(self) -> Setup:
        return self.nights[max(self.nights)].setup.configured
