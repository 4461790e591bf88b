"""One night as the history keeps it. A change here is a change of the history's format."""

from datetime import date as Date
from functools import cached_property
from typing import Literal

from reportgen.results.estimate import Estimates
from reportgen.results.models import Threshold
from reportgen.results.provenance import ColumnUse, Exclusion, Guess, Merge, SourceFile
from reportgen.results.record import Record
from reportgen.stats.pooled_auc import AucSums
from reportgen.tasks import Task, task_named

# Answers that are no class: a declared abstention, that of a model that only scores, and an empty cell.
ABSTAINED, UNDECIDED, EMPTY = -1, -2, -3
Cell = tuple[int, int, int]  # the true class, the answer and the number of cases
LabelOrder = Literal["answer", "class"]  # what decides which cases are labelled first


class Setup(Record):
    """What the config said of the model when a night was first reported."""

    model: str
    output: str  # the columns that it was read from, where they are named
    threshold: float | None
    direction: Literal["higher", "lower"]
    version: str | None = None  # what the rows say in `columns.version`

    @property
    def configured(self) -> "Setup":
        return self.model_copy(update={"version": None})


class GroupCells(Record):
    column: str
    value: str
    cells: list[Cell]


class Outputs(Record):
    """What the model gave all of a night's cases, labelled or not."""

    answers: dict[int, int] = {}  # cases by an index into the classes, or ABSTAINED, UNDECIDED or EMPTY
    groups: dict[str, dict[str, dict[int, int]]] = {}  # the same, by a slice's column and value
    # Cases by `stats.score_bins`, in the log's own direction. Multiclass: of each case's highest score.
    scores: dict[int, int] = {}
    group_scores: dict[str, dict[str, dict[int, list[int]]]] = {}  # the same `in_runs`, by column and value

    @property
    def cases(self) -> int:
        return sum(self.answers.values())

    @property
    def empty(self) -> int:
        return self.answers.get(EMPTY, 0)

    @property
    def abstained(self) -> int:
        return self.answers.get(ABSTAINED, 0)


class Tally(Record):
    date: Date
    setup: Setup
    binary: bool
    classes: list[str]  # what the cells' indexes mean; binary: negative, positive
    cells: list[Cell] = []
    groups: list[GroupCells] = []
    ranks: AucSums | None = None
    pending: int = 0
    excluded: list[Exclusion] = []
    outputs: Outputs | None = None  # None if a version 1 history counted the night, and its logs are gone
    # Each version's own tally, if several scored the night. A Monitor is given these, never their sum.
    versions: list["Tally"] = []
    version_as_typed: bool = False  # an older history holds the version 2.0 as "2"
    beside: int = 0  # the rows of other versions, or of other models in the same stacked logs

    decided_by: Literal["threshold", "labels", "largest_score"] | None = None
    threshold: Threshold | None = None
    scores: Literal["probabilities", "other"] | None = None
    estimates: Estimates = {}  # those that need the scores, and those that are slow to work out again
    intervals: str = ""  # the settings behind those estimates' intervals

    files: list[SourceFile] = []
    columns: list[ColumnUse] = []
    guesses: list[Guess] = []
    merges: list[Merge] = []
    now_in_logs: tuple[int, int] | None = None  # all and labelled cases in a recount that was not taken
    has_lost_cases: bool = False  # that recount lacked some of these cases, whatever others it had
    paired_by_time: bool = False  # with the labels of a truth file
    checksums: dict[str, dict[int, int]] = {}  # of a few cases, by kind, with how often each occurs

    @classmethod
    def without_rows(cls, night: Date, setup: Setup, task: Task) -> "Tally":
        return cls(date=night, setup=setup, binary=task.has_positive_class, classes=list(task.classes))

    @cached_property
    def labelled(self) -> int:
        return sum(n for _, _, n in self.cells)

    @property
    def answered(self) -> int:
        return sum(n for _, answer, n in self.cells if answer != ABSTAINED)

    @property
    def rows(self) -> int:
        return self.labelled + self.pending + sum(exclusion.cases for exclusion in self.excluded)

    @property
    def unanswered(self) -> tuple[int, int] | None:
        """The cases with an empty prediction or an abstention, and all cases, if the history knows them."""
        if self.outputs:
            return self.outputs.empty + self.outputs.abstained, self.outputs.cases
        cases = self.labelled + self.labelled_but_empty
        return None if self.pending else (cases - self.answered, cases)

    @property
    def labelled_but_empty(self) -> int:
        return sum(each.cases for each in self.excluded if each.reason in ("no prediction", "no score"))

    @property
    def scored_by(self) -> set[str | None]:
        return {part.setup.version for part in self.versions or [self]}

    @property
    def task(self) -> Task:
        return task_named("binary" if self.binary else "multiclass", self.classes)

    @property
    def positive(self) -> str | None:
        return self.classes[1] if self.task.has_positive_class else None

    def class_index(self, label: str) -> int | None:
        return self.classes.index(label) if label in self.classes else None


class Change(Record):
    omit_when_empty = ("arrived",)

    date: Date
    what: Literal["model", "version", "threshold", "positive"]
    before: str | None  # None: no threshold, or no positive class
    after: str | None
    arrived: Date | None = None  # a version's first night, if it scored beside a busier one before `date`


class Held(Record):
    """A night whose labelled cases do not stand for it."""

    omit_when_empty = ("order",)

    date: Date
    share: float  # of its cases that have a label
    usual: float | None  # None unless the first nights have a larger share
    flagged_only: bool
    order: LabelOrder | None = None  # None if the night does not show which; it then adds to no check
