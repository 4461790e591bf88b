"""What a rule is, and what several families of rules ask of a model's results."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from reportgen.config import Config
from reportgen.results.judgements import Severity
from reportgen.results.measurements import Measurements
from reportgen.results.models import ModelResult

ROUNDING = 1e-9

Raised = Iterator[tuple[Severity, dict[str, Any]]]
ModelCheck = Callable[[ModelResult, Config], Raised]
DataCheck = Callable[[Measurements, Config], Raised]


@dataclass(frozen=True)
class Rule:
    raised_when: str
    advice: str
    on_model: ModelCheck | None = None
    on_data: DataCheck | None = None


def answers_given(model: ModelResult) -> set[str]:
    return {answer for row in (model.matrix or {}).values() for answer, n in row.items() if n}


def true_classes(model: ModelResult) -> list[str]:
    return [label for label, n in model.detail.support.items() if n]
