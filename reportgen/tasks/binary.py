"""Two classes, negative then positive, told apart by one score."""

from reportgen.tasks.task import Task


class BinaryTask(Task):
    name = "binary"
    has_positive_class = True

    @property
    def parts(self) -> tuple[str, ...]:
        return self.classes[1:]
