"""What every kind of task says about itself."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Literal

TaskName = Literal["binary", "multiclass"]


@dataclass(frozen=True)
class Task(ABC):
    classes: tuple[str, ...]

    name: ClassVar[TaskName]
    # Thresholds, costs and a prevalence all refer to a positive class.
    has_positive_class: ClassVar[bool]

    @property
    @abstractmethod
    def parts(self) -> tuple[str, ...]:
        """The classes that are each measured against the rest."""
