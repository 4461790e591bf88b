"""What is known of a cross-validation. All of it is private."""

from reportgen.results.estimate import Estimates
from reportgen.results.record import Record


class Fold(Record):
    name: str
    n: int
    metrics: Estimates
