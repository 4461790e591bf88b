"""What is known of a cross-validation. All of it is private."""

from reportgen.results.estimate import Estimates
from reportgen.results.record import Record


class Fold(Record):
    name: str
    n: int
    metrics: Estimates


class FoldedArea(Record):
    """How ROC AUC or average precision was taken. Several classes are each decided on their own."""

    fewest_folds: int  # that were averaged over; 0 when the scores were pooled
    most_folds: int
    pooled: float  # on all the scores together, as a curve shows them


class CrossValidation(Record):
    folds: int
    areas: dict[str, FoldedArea] = {}  # by metric, where it has a value
    lone_units: bool = False  # an averaged fold holds a class as a single case or cluster
    scales_differ: bool = False  # pooling the folds is shown to lower ROC AUC
