"""Classes without an order, of which each case has one."""

from reportgen.metrics import Form, Metric
from reportgen.tasks.task import Task


class MulticlassTask(Task):
    name = "multiclass"
    has_positive_class = False
    analyses = ("class_averages", "top_k")
    watched = ("recall",)

    @property
    def parts(self) -> tuple[str, ...]:
        return self.classes

    def form_of(self, metric: Metric) -> Form:
        return metric.multiclass
