"""What every kind of task says about itself."""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Literal

from reportgen.metrics import CATALOGUE, Form, Metric

TaskName = Literal["binary", "multiclass", "ordinal", "multilabel"]
Analysis = Literal[
    "decisions", "scores", "probabilities", "class_averages", "class_calibration", "top_k", "grading"
]
UNLISTED_ANSWER = (
    "(unlisted)"  # with several classes, a last one that stands for every answer that is no class
)


@dataclass(frozen=True)
class Task(ABC):
    classes: tuple[str, ...]

    name: ClassVar[TaskName]
    # Thresholds, costs and a prevalence all refer to a positive class.
    has_positive_class: ClassVar[bool]
    has_label_sets: ClassVar[bool] = False  # a case has any number of the classes, so arrays are matrices
    is_ordered: ClassVar[bool] = False  # the classes are grades, from the lowest
    noun: ClassVar[str] = "class"  # what a report calls one of its classes
    nouns: ClassVar[str] = "classes"
    analyses: ClassVar[tuple[Analysis, ...]]  # what is measured beside the metrics; see measure/model.py
    watched: ClassVar[tuple[str, ...]]  # the metrics that a nightly report follows, whatever its priority

    @property
    @abstractmethod
    def parts(self) -> tuple[str, ...]:
        """The classes that are each measured against the rest."""

    @abstractmethod
    def form_of(self, metric: Metric) -> Form:
        """Say how a metric is taken over these classes."""

    def question(self, metric: Metric) -> str:
        return self.reworded((not self.has_positive_class and metric.multiclass_question) or metric.question)

    def reworded(self, text: str) -> str:
        """Put one of the catalogue's texts in this task's word for a class."""
        return re.sub(r"\bclass(es)?\b", lambda found: self.nouns if found[1] else self.noun, text)

    def spoken(self, label: str) -> str:
        """Write a class that is a bare number as "grade 2", which cannot be taken for a count."""
        return f"{self.noun} {label}" if label in self.classes and label.isdigit() else label

    def equivalent(self, metric: Metric) -> Metric:
        """Return the record that does a metric's arithmetic in this task. It has the same name."""
        return metric

    @property
    def listed(self) -> tuple[str, ...]:
        """The classes that a case can have."""
        return self.classes[:-1] if self.classes[-1:] == (UNLISTED_ANSWER,) else self.classes

    @property
    def reported_classes(self) -> tuple[str, ...]:
        """The classes that have results of their own. A lone part's results are the whole task's."""
        return () if self.has_positive_class else self.parts

    @property
    def default_metrics(self) -> list[str]:
        """The metrics that are measured even if the config does not name them."""
        usual = (metric for metric in CATALOGUE.values() if not metric.on_request)
        return [metric.name for metric in usual if self.form_of(metric) is not Form.NONE]
