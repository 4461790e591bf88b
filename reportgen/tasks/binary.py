"""Two classes, negative then positive, told apart by one score."""

from reportgen.metrics import Form, Metric
from reportgen.tasks.task import Task


class BinaryTask(Task):
    name = "binary"
    has_positive_class = True
    analyses = ("decisions", "scores", "probabilities")
    watched = ("recall", "specificity", "roc_auc")

    @property
    def parts(self) -> tuple[str, ...]:
        return self.classes[1:]

    def form_of(self, metric: Metric) -> Form:
        return Form.NONE if metric.needs_order else Form.WHOLE
