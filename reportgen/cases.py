"""What reading produces and measuring consumes: aligned arrays, with one entry for each kind of row."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Literal

from reportgen.results.provenance import CohortRole, Exclusion, Provenance
from reportgen.stats.arrays import Bools, Floats, Ints
from reportgen.tasks import Task

ABSTAINED = -1
UNLISTED = -2  # an answer that is no class, only while the files are being read
UNLABELLED = -1  # a true label that is missing or indeterminate
NO_VALUE = -1  # a covariate's code where its cell is empty or cannot be read
WORST_SUM_ERROR = 0.05  # rounding to two decimals can move a row's sum of probabilities by a few points
MOST_TEST_GRADES = 20  # an ordinal test has no more distinct scores
MISSING_GROUP = "(missing)"  # the last group of a slicing, for cases without a value


@dataclass(frozen=True)
class Predictions:
    """One model's output. It has labels, scores or both."""

    predicted: Ints | None = None  # an index into the classes, or ABSTAINED
    # Binary: the positive side's score, shape (rows,). Multiclass: shape (rows, classes).
    # In the file's own units and direction; finite, except NaN where the model abstained.
    scores: Floats | None = None
    by_larger_score: bool = False  # `predicted` is not the model's own, but the larger of its two scores
    absent: Bools | None = None  # rows with no output at all; the other arrays show them as abstentions
    unlisted: Bools | None = None  # rows whose answer is no class; `predicted` shows a wrong one


@dataclass(frozen=True)
class Grouping:
    labels: tuple[str, ...]  # in display order; each has at least one case
    codes: Ints  # an index into the labels


@dataclass(frozen=True)
class Cases:
    """Cases that some model here has scored. Equal rows are merged, and sorted to lose file order."""

    truth: Ints  # an index into the classes
    count: Ints  # how many cases each row stands for; at least 1
    models: Mapping[str, Predictions]
    slices: Mapping[str, Grouping] = field(default_factory=dict)  # by the config's name for the column
    weight: Floats | None = None  # the sampling weight of each one of the row's cases; above 0
    price: Floats | None = None  # of a mistake on each one of the row's cases, if `costs` names a column
    cluster: Ints | None = None
    fold: Grouping | None = None
    ids: tuple[str, ...] | None = None  # only on request, and then rows are not merged
    night: Ints | None = None  # the date's ordinal; only in a nightly report with a time column
    version: Grouping | None = None  # only in a nightly report with `columns.version`
    left_out: "Cases | None" = None  # those that are UNLABELLED or that no model scored; clusters match
    incomplete: "Incomplete | None" = None  # under `aggregate`, if a row lacks its label or an output


@dataclass(frozen=True)
class Incomplete:
    """What shows whether the gaps in the rows behind aggregated cases matter. Both hold those left out."""

    rows: Cases
    clusters: Cases  # with the outputs of all their rows, and UNLABELLED if any row is


@dataclass(frozen=True)
class Covariate:
    """A column that the config gives no role. Its values may be private."""

    name: str  # as a config would call it
    kind: Literal["category", "number", "date", "many"]  # the values of `many` are never read out
    codes: Ints  # for each row, from 0 and with none unused; or NO_VALUE. Bins are in rising order
    labels: tuple[str, ...] = ()  # of a category, and of a few whole numbers that have a code each
    # The least and greatest value in each bin of a number or a date. A date is its ordinal.
    lowest: tuple[float, ...] = ()
    highest: tuple[float, ...] = ()
    is_listed: bool = False  # in `review.columns`, so its values may be published
    values: Ints | None = None  # where `codes` are bins: a code for each distinct value, in rising order
    has_fractions: bool = False
    is_quantity: bool = False  # such as an age or a time, so its values name nobody
    names_subjects: bool = False  # its name says so, as "patient" does
    names_sites: bool = False  # as "hospital" does
    are_episodes: bool = False  # the codes number the runs of one class, in the order of this column's times

    @property
    def exact(self) -> Ints:
        return self.codes if self.values is None else self.values


@dataclass(frozen=True)
class ReviewData:
    """A test sample again, with the columns that have no role. Equal rows may or may not be merged."""

    cases: Cases  # without `left_out`; its slices and folds have only the groups that occur in it
    covariates: tuple[Covariate, ...] = ()  # aligned with `cases`; the main Cases serve if there are none
    outputs: tuple[str, ...] = ()  # columns left out because they seem to repeat the truth or an output
    for_losses: tuple[Covariate, ...] = ()  # those of them that may be features, in a release
    unread: tuple[str, ...] = ()  # columns left out because they are too many, or are on Dask's workers
    is_sample: bool = False  # of a large file: whole clusters, and more of a rare class than of the others
    shares: tuple[float, ...] = ()  # of each class's cases that are in such a sample
    prefixes: tuple[Covariate, ...] = ()  # the beginnings of ids, each named after its column
    episodes: tuple[Covariate, ...] = ()
    has_counts: bool = False  # `columns.count` is given, so a count above 1 is no repeated row


# What a truth file's times are shown to be. `matched`: their rows' times so far, which either could give.
LabelTimes = Literal["scored", "arrived", "matched"] | None


class NeedsAllLogs(Exception):
    """The logs that were read do not show how labels pair with rows."""


@dataclass(frozen=True)
class Checksums:
    values: Ints  # one for each row of a night, in the files' order
    parts: Ints  # the file that each row is in


@dataclass
class Found:
    """What joining the logs shows. Reading fills it in."""

    label_times: LabelTimes = None
    has_label_times: bool = False
    pairs_by_time: bool = False
    checksums: dict[date, dict[str, Checksums]] = field(default_factory=dict)  # by night and kind


@dataclass(frozen=True)
class Resume:
    """Which logs a nightly run reads, and what earlier runs learnt that these alone may not show."""

    files: frozenset[str]  # of predictions, by name
    night: date  # of every row, when there is no time column
    labels: tuple[str, ...] = ()
    day_first: bool | None = None
    label_times: LabelTimes = None
    is_every_log: bool = True
    found: Found = field(default_factory=Found)
    lengths: Mapping[str, int] = field(default_factory=dict)  # of logs that are read only so far, in bytes
    downloaded: Mapping[str, Path] = field(default_factory=dict)  # copies of S3 objects, by key
    fill: Mapping[str, str | None] = field(default_factory=dict)  # values for columns that a log lacks
    shares_logs: bool = False  # with other models, so a log without this one's columns is theirs alone


@dataclass(frozen=True)
class RowTotals:
    used: int
    pending: int  # cases whose true label has not arrived
    excluded: list[Exclusion]


@dataclass(frozen=True)
class NightRows:
    files: frozenset[str]
    totals: RowTotals
    versions: Mapping[str, RowTotals]  # empty without `columns.version`


@dataclass(frozen=True)
class Logs:
    nights: Mapping[date, NightRows]
    labels: tuple[str, ...]
    day_first: bool | None
    all_cases: Cases  # with those that lack a label or an output


@dataclass(frozen=True)
class Cohort:
    role: CohortRole
    dataset: "Dataset"
    sets_threshold: bool = False


@dataclass(frozen=True)
class Dataset:
    task: Task
    samples: tuple[Cases, ...]  # one for all models; one for each under `match: none`
    provenance: Provenance
    tuning: Mapping[str, Cases] = field(default_factory=dict)  # by model, where its rule has `tune_on`
    logs: Logs | None = None  # only in a nightly report
    reviews: tuple[ReviewData, ...] = ()  # one for each sample; none in a nightly report
    cohorts: Mapping[str, Cohort] = field(default_factory=dict)  # `samples` hold only the validation ones
    repeats: Mapping[str, "Dataset"] = field(default_factory=dict)  # `samples` hold only the first

    @property
    def pools_cohorts(self) -> bool:
        return sum(cohort.role == "validation" for cohort in self.cohorts.values()) > 1

    @property
    def models(self) -> list[str]:
        return [model for cases in self.samples for model in cases.models]

    def cases_of(self, model: str) -> Cases:
        return next(cases for cases in self.samples if model in cases.models)
