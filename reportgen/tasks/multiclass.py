"""Classes without an order, of which each case has one."""

from typing import ClassVar

from reportgen.metrics import Averaged, Form, Metric
from reportgen.metrics.averaged import on_one_table
from reportgen.metrics.decisions import ACCURACY
from reportgen.tasks.task import Analysis, Task, TaskName


class MulticlassTask(Task):
    name: ClassVar[TaskName] = "multiclass"
    has_positive_class = False
    analyses: ClassVar[tuple[Analysis, ...]] = ("class_averages", "class_calibration", "top_k")
    watched = ("recall",)

    @property
    def parts(self) -> tuple[str, ...]:
        return self.classes

    def form_of(self, metric: Metric) -> Form:
        return metric.multiclass

    def question(self, metric: Metric) -> str:
        if isinstance(metric, Averaged) and metric.is_accuracy:
            return f"{ACCURACY.question} It equals accuracy."
        if isinstance(metric, Averaged) and metric.how == "weighted":
            return f"{self.question(metric.base)} Common {self.nouns} count for more."
        return super().question(metric)

    def equivalent(self, metric: Metric) -> Metric:
        return on_one_table(metric, len(self.listed)) if isinstance(metric, Averaged) else metric
