"""Grades from the lowest to the highest, of which each case has one."""

from reportgen.metrics import CATALOGUE, Form, Metric
from reportgen.tasks.multiclass import MulticlassTask


class OrdinalTask(MulticlassTask):
    name = "ordinal"
    noun, nouns = "grade", "grades"
    is_ordered = True
    analyses = (*MulticlassTask.analyses, "grading")

    @property
    def default_metrics(self) -> list[str]:
        of_order = sorted((name for name, metric in CATALOGUE.items() if metric.needs_order), reverse=True)
        return [*of_order, *super().default_metrics]

    def form_of(self, metric: Metric) -> Form:
        return Form.WHOLE if metric.needs_order else super().form_of(metric)
