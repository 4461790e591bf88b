"""Rows that are not the independent cases that they were taken for. No value of a column is kept."""

from dataclasses import dataclass
from typing import Literal

from reportgen.results.comparisons import Comparison
from reportgen.results.estimate import Estimate
from reportgen.results.exclusions import Reading, Scope
from reportgen.results.models import SliceResult
from reportgen.results.record import Record


class SharedSubjects(Record):
    """Cases come from far fewer subjects, sites or episodes."""

    omit_when_empty = ("are_sites", "are_episodes", "spanning_folds")

    column: str
    is_prefix: bool  # the subject is the beginning of its values
    cases: int
    subjects: int
    alike: Literal["mistakes", "scores", "labels"]  # what shows that a subject's cases are related
    is_sample: bool = False  # both counts are of a sample
    are_sites: bool = False
    are_episodes: bool = False  # runs of one true class, in the order of the column's times
    spanning_folds: int = 0  # those with cases in several folds, if the name shows them to be subjects

    @property
    def kind(self) -> Literal["subjects", "sites", "episodes"]:
        return "episodes" if self.are_episodes else "sites" if self.are_sites else "subjects"

    @property
    def cluster_column(self) -> str | None:
        """The column, if it could serve as `columns.cluster` as it is."""
        return None if self.is_prefix or self.are_episodes else self.column


class CopiedRows(Record):
    rows: int
    distinct: int  # the cases that are left once each is counted once
    is_whole: bool  # the rows are alike in every column that was read, and not only in truth and output


def widening(before: tuple[float, float] | None, after: tuple[float, float] | None) -> float:
    if before is None or before[0] == before[1]:
        return 1
    return float("inf") if after is None else (after[1] - after[0]) / (before[1] - before[0])


class Recounted(Record):
    """A metric as it is reported, and with the repeats allowed for."""

    metric: str
    reported: Estimate
    recounted: Estimate

    @property
    def widening(self) -> float:
        return widening(self.reported.limits, self.recounted.limits)


class RecountedDifference(Record):
    """A difference between two models, with the repeats allowed for."""

    comparison: Comparison
    is_overturned: bool  # the report shows it, and this does not


class OverturnedGroup(Record):
    """A group of `slices` that the report calls weak, and that is not once the subjects are allowed for."""

    model: str
    column: str
    value: str
    metric: str
    holm_p: float | None  # with the subjects allowed for; None if they are too few for a test


@dataclass(frozen=True)
class Repeats:
    """What repeats in one sample, and each model's figures once that is allowed for."""

    what: SharedSubjects | CopiedRows
    models: tuple[str, ...]
    figures: dict[str, list[Recounted]]  # by model: its lead metric, then the other priorities
    differences: list[Comparison]
    readings: dict[tuple[str, Scope], Reading]  # by model and requirement
    slices: dict[str, list[SliceResult]]  # by model; only for subjects
