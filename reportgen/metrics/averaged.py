"""Averages over the classes other than the macro one, which is the plain metric."""

from dataclasses import dataclass, fields
from typing import Any, Literal

from reportgen.metrics.kinds import Form, Metric

Averaging = Literal["micro", "weighted"]
HOW = {
    "micro": ("pooled over the classes", "every answer counts the same, whatever its class"),
    "weighted": ("averaged by the classes' sizes", "a class matters in proportion to its {cases}"),
}


@dataclass(frozen=True, kw_only=True)
class Averaged(Metric):
    """A metric of one class against the rest, taken over all the classes.

    `micro` pools the classes' answers and measures once. `weighted` gives each class its number of cases.
    """

    base: Metric
    how: Averaging


def averaged(base: Metric, how: Averaging) -> Averaged:
    taken, leads_when = HOW[how]
    own: dict[str, Any] = {
        "name": f"{how}_{base.name}",
        "word": f"{how} {base.word}",
        "aliases": {},
        "also_called": None,
        "follows_prevalence": True,
        "multiclass": Form.NONE,
        "multiclass_question": None,
        "question": f"What is {base.word}, {taken}?",
        "leads_when": leads_when,
        "blind_spot": "The common classes decide it, so a rare one can fail unseen.",
        "read_with": base.name,
        "formula": f"{base.formula}, {taken}",
        "on_request": True,
    }
    inherited = {field.name: getattr(base, field.name) for field in fields(Metric)}
    return Averaged(**(inherited | own), base=base, how=how)
