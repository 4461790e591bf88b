"""What is known of the cases that a model's metrics leave out. All of it is private."""

from reportgen.results.estimate import Estimates
from reportgen.results.record import Record


class Abstentions(Record):
    by_class: dict[str, int]  # unanswered cases, by their true class
    share: Estimates  # by class
    as_errors: Estimates  # recall, specificity and accuracy, with each abstention counted as a mistake
