"""What is measured of ordered grades, beside the metrics."""

from reportgen.results.estimate import Estimate
from reportgen.results.record import Record


class HighGrades(Record):
    """The cases whose true grade is at least some grade in the upper half of the scale."""

    labels: list[str]  # their grades, from the lowest
    under: Estimate  # the share that is given a lower grade than its own
    shift: Estimate  # the mean of the predicted grade minus the true one

    @property
    def is_too_high(self) -> bool:
        return self.shift.point > 0


class Grading(Record):
    offsets: dict[int, float]  # the share of cases, under any weights, by predicted grade minus true grade
    under: Estimate
    over: Estimate
    shift: Estimate
    high_grades: list[HighGrades]  # the widest first


class Stratum(Record):
    """One grade of an ordinal test, whose truth has two classes."""

    score: float
    positives: int
    negatives: int
    is_flagged: bool
    likelihood_ratio: Estimate
    risk: Estimate  # the share of its cases that is positive, at the stated prevalence if there is one
