"""The kinds of classification task. A task holds its classes, and says how they are measured."""

from collections.abc import Iterable

from reportgen.tasks.binary import BinaryTask
from reportgen.tasks.multiclass import MulticlassTask
from reportgen.tasks.multilabel import MultilabelTask
from reportgen.tasks.ordinal import OrdinalTask
from reportgen.tasks.task import Task, TaskName

__all__ = ["BinaryTask", "MulticlassTask", "MultilabelTask", "OrdinalTask", "Task", "task_named"]

TASKS = {kind.name: kind for kind in (BinaryTask, MulticlassTask, OrdinalTask, MultilabelTask)}


def task_named(name: TaskName, classes: Iterable[str]) -> Task:
    return TASKS[name](tuple(classes))
