"""Everything that one run hands on to the next. A change here is a change of the history's format."""

from dataclasses import dataclass, field
from datetime import date

from pydantic import Field

from reportgen.cases import LabelTimes
from reportgen.results.nights import AlertKey, Raised
from reportgen.results.record import Record
from reportgen.results.tallies import Tally


class SeenFile(Record):
    size: int
    modified: int  # nanoseconds
    sha256: str
    nights: list[date] = Field(default_factory=list)  # of predictions: those that it holds rows of


class Notice(Record):
    """A message that has yet to reach every address."""

    title: str
    body: str
    is_alert: bool
    withdraws: bool = False
    sent_to: list[int] = Field(default_factory=list)  # places in the list, so that no address is stored


class State(Record):
    timezone: str | None = None
    config: str = ""  # the config's file name, and
    predictions: str = ""  # a digest of where it looks for them
    config_places: list[str] = Field(default_factory=list)  # its path from the root, and from the history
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
    announced: list[AlertKey] = Field(default_factory=list)
    announced_stall: bool = False  # that labels have stopped
    outbox: list[Notice] = Field(default_factory=list)


@dataclass(frozen=True)
class Memory:
    nights: dict[date, Tally] = field(default_factory=dict)
    files: dict[str, SeenFile] = field(default_factory=dict)
    state: State = field(default_factory=State)
