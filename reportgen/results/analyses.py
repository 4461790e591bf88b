"""What a report's figures and tables need to know of one model. All of it is private."""

from typing import Literal

from reportgen.metrics import Counts
from reportgen.results.estimate import Estimate
from reportgen.results.exclusions import Abstentions
from reportgen.results.folds import CrossValidation, Fold
from reportgen.results.grading import Grading, Stratum
from reportgen.results.record import Record

# Larger scores stand for infinity, as NumPy's nan_to_num writes it. A histogram's end bars hold them.
OFF_THE_AXIS = 1e30


class Cells(Record):
    """The four outcomes. Under sampling weights they are weighted, then scaled to sum to the cases."""

    tp: float
    fp: float
    fn: float
    tn: float

    @property
    def counts(self) -> Counts:
        return Counts(tp=self.tp, fp=self.fp, fn=self.fn, tn=self.tn)


class Curve(Record):
    """Exact points, thinned to a few hundred, from the strictest threshold to the one that flags everything.

    The point at which nothing is flagged is left out. The last tp and fp are the class totals.
    """

    thresholds: list[float]  # in the file's own units
    tp: list[float]
    fp: list[float]


class ThresholdRow(Record):
    threshold: float  # a short number, such that `threshold:` set to it gives these cells
    cells: Cells
    reported: bool = False


class Histogram(Record):
    edges: list[float]
    negatives: list[float]
    positives: list[float]
    logarithmic: bool = False  # the first bar then holds every lower score too


class NoSkillBaseline(Record):
    """The best that one answer for every case can score on a metric."""

    value: float
    answer: str | None = None  # the class; None for a score metric, where it is each class's prevalence


class Band(Record):
    x: list[float]
    y: list[float]
    low: list[float | None]
    high: list[float | None]


class RiskGroup(Record):
    """Cases with similar probabilities. The counts are unweighted, and the two shares weighted."""

    lowest: float
    highest: float
    n: int
    observed: int
    expected: float
    predicted: float  # the mean probability
    share: Estimate


class Calibration(Record):
    omit_when_empty = ("groups",)

    observed: float
    expected: float
    observed_to_expected: Estimate
    clipped: int  # cases whose probability was moved off 0 or 1 for the fits
    kind: Literal["spline", "grouped"]
    curve: Band  # predicted against observed risk
    groups: list[RiskGroup] = []  # by rising risk; only for a binary task's appendix


class NetBenefit(Record):
    """Of treating the cases whose probability is at least a risk."""

    risk: float
    model: Estimate
    treat_all: Estimate
    difference: Estimate  # the model's minus that of treating all


class DecisionCurve(Record):
    omit_when_empty = ("rows", "at_prevalence")

    net_benefit: Band  # against the risk threshold
    flag_all: list[float]
    rows: list[NetBenefit] = []  # at `study.risks`, or in an appendix at round risks
    at_prevalence: list[NetBenefit] = []  # the same at the stated prevalence


class PrevalenceCurve(Record):
    precision: Band
    npv: Band


class Tuning(Record):
    """How a rule chose the threshold."""

    metric: str
    target: float | None  # None when the metric was maximised or minimised
    guarantee: bool
    cases: int
    positives: int
    # These two are at the stated prevalence, if there is one.
    reached: float  # the metric on the cases it was tuned on
    corrected: dict[str, float] = {}  # optimism-corrected values, when those were the test cases
    not_corrected: str | None = None  # why there are none, if there should be


class Point(Record):
    """Where a metric that sets its own threshold cuts the ranking."""

    threshold: float | None  # the last score that is flagged; None when none is
    cells: Cells  # of cases, unweighted; a tie that shares the last places can leave fractions
    tied: int = 0  # the cases that share the last places of a list
    places: float = 0  # how many places they share


class PartialAverage(Record):
    """A macro average over the classes that have a value, when some have none."""

    value: float
    without: list[str]


class LabelSets(Record):
    """Counts of the cases of a multilabel task."""

    without_labels: int
    wrong: int | None  # with any label missed or added; None without decisions


class Amounts(Record):
    """The prices of mistakes, where `costs` names a column."""

    false_negative: float  # the mean over all the positives
    false_positive: float  # the mean over all the negatives
    missed: float | None  # the share of the positives' total that lies in the misses


class MeanCounts(Record):
    """Unweighted counts, averaged over the repeats to stand beside the estimates."""

    outcomes: dict[str, float]  # tp, fp, fn and tn
    cutoffs: dict[str, dict[str, float]]  # the same at each named cutoff
    classes: dict[str, dict[str, float]]  # by true class: too_low, right and too_high, in the classes' order


class ModelDetail(Record):
    omit_when_empty = (
        "label_sets",
        "class_calibration",
        "points",
        "grading",
        "strata",
        "amounts",
        "mean_counts",
        "effective_clusters",
        "is_rechecked",
        "unlabelled",
        "reweighted_by",
    )

    decided_by: Literal["threshold", "labels", "largest_score"] | None  # None: it makes no decisions
    scores: Literal["probabilities", "other"] | None
    scores_are_answers: bool = False  # they have only two values
    direction: Literal["higher", "lower"] = "higher"
    support: dict[str, int]  # measured cases by true class; every class is listed
    shares: dict[str, float]  # each class's share of them, under any weights
    constant: dict[str, NoSkillBaseline] = {}  # by metric
    constant_at_prevalence: dict[str, NoSkillBaseline] = {}
    weighted: bool = False
    is_rechecked: bool = False  # conclusions must also hold with selectively missing labels allowed for
    unlabelled: dict[str, int] = {}  # answered cases that have no true label, by the answer
    reweighted_by: list[Literal["answer", "quartile"]] = []  # its outputs in the strata that allow for them
    clusters: int | None = None
    effective_clusters: int | None = None  # Kish's number, which is smaller if their sizes differ
    amounts: Amounts | None = None
    abstentions: Abstentions | None = None
    folds: list[Fold] = []  # empty when there are too many to show
    cross_validation: CrossValidation | None = None
    mean_counts: MeanCounts | None = None  # where they differ between repeats

    # Binary
    prevalence: Estimate | None = None
    cells: Cells | None = None
    risk: float | None = None  # the risk threshold behind net_benefit
    curve: Curve | None = None
    thresholds: list[ThresholdRow] = []
    histogram: Histogram | None = None
    split_histogram: Histogram | None = None  # no bar straddles the threshold
    stops: Curve | None = None  # fewer points than the curve, at short thresholds, for the slider
    tuning: Tuning | None = None
    points: dict[str, Point] = {}  # by metric
    calibration: Calibration | None = None
    decision_curve: DecisionCurve | None = None
    prevalence_curve: PrevalenceCurve | None = None

    # Multiclass
    weighted_averages: dict[str, float] = {}
    partial_averages: dict[str, PartialAverage] = {}
    class_calibration: dict[str, Calibration] | None = None  # where the config judges probabilities
    top_k: dict[int, Estimate] = {}

    label_sets: LabelSets | None = None

    # Ordinal
    grading: Grading | None = None
    strata: list[Stratum] = []  # of an ordinal test, whose task is binary
