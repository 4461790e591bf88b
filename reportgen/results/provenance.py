"""Where the cases came from and how they were read. It holds no ids and no absolute paths."""

from typing import Literal

from reportgen.results.participants import Participants
from reportgen.results.record import Record

INDETERMINATE = "an indeterminate true label"  # the reason for one kind of exclusion
NO_TRUTH = "no true label"
CohortRole = Literal["development", "tuning", "validation"]

ARRAYS = "Python arrays"  # the name of the table that arrays are gathered into


class SourceFile(Record):
    name: str
    role: Literal["predictions", "truth", "tuning", "metadata"]
    sha256: str
    rows: int


class Guess(Record):
    """Something that was detected rather than configured."""

    setting: str  # the config key that would override it: columns.truth, read.delimiter, positive
    value: str
    reason: str  # completes "because ..."
    file: str | None = None


class Exclusion(Record):
    reason: str  # completes "12 left out: ...", as in "no true label"
    cases: int


class Aggregation(Record):
    """The rows from which one case was made for each cluster."""

    rule: Literal["max", "mean"]
    read: int
    unusable: int  # rows that went into no case, as for want of a cluster
    of_excluded: int  # rows of the cases that were left out
    unverified: int = 0  # rows of the other cases, left out for want of a true label
    used: int
    incomplete: int  # of those used: each gave only its true label


class Flow(Record):
    """One sample's cases, from the files to the analysis. Abstentions are counted later, by model."""

    omit_when_empty = ("rows",)

    models: list[str]
    read: int
    excluded: list[Exclusion] = []
    used: int
    rows: Aggregation | None = None


class Merge(Record):
    """Labels that were counted as one."""

    kind: Literal[
        "spellings", "side"
    ]  # spellings of one label; or several labels on one side of a binary task
    into: str
    labels: list[str]


class StandIn(Record):
    """A word among the scores, and the number that the config gives for it."""

    column: str
    word: str
    number: float
    rows: int


class Binning(Record):
    """A model's scores were too many to measure one by one."""

    model: str
    scores: int  # distinct ones
    bins: int


class Selection(Record):
    """The rows of one table that `where` keeps, and the others."""

    omit_when_empty = ("models", "cases")

    file: str
    kept: int
    left: int
    models: list[str] = []  # those that it serves
    cases: int | None = None  # that are left out, where a row is not a case


class ColumnUse(Record):
    """What became of each column of one file, folder or glob."""

    file: str
    used: dict[str, list[str]]  # the columns, by role
    unused: list[str]


class Provenance(Record):
    omit_when_empty = ("participants", "paired_on_grid")

    files: list[SourceFile] = []
    guesses: list[Guess] = []
    flows: list[Flow] = []  # one for each sample
    columns: list[ColumnUse] = []
    selections: list[Selection] = []
    merges: list[Merge] = []
    stand_ins: list[StandIn] = []
    binnings: list[Binning] = []
    paired_on_grid: bool = False  # two models' pairs of scores were too many to measure one by one
    participants: list[Participants] = []  # one for each sample, with `study.characteristics`
    clusters_spanning_folds: int = 0  # a sign of leakage
