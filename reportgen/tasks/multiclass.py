"""Classes without an order, of which each case has one."""

from reportgen.tasks.task import Task


class MulticlassTask(Task):
    name = "multiclass"
    has_positive_class = False

    @property
    def parts(self) -> tuple[str, ...]:
        return self.classes
