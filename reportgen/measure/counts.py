"""Results from counts alone, by the same code as any other report's cases."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from reportgen.cases import Cases, Grouping, Predictions
from reportgen.measure.analyses.slices import slices
from reportgen.measure.estimators.estimates import estimate, influence_function
from reportgen.measure.estimators.influence import from_influence
from reportgen.measure.missing.coverage import groups_with_coverage, with_coverage
from reportgen.measure.missing.exclusions import left_out
from reportgen.measure.model import model_result
from reportgen.measure.settings import Settings
from reportgen.measure.subject import Subject, undecided
from reportgen.metrics import Costs, Metric, Undefined
from reportgen.results.estimate import Estimate
from reportgen.results.exclusions import LeftOut
from reportgen.results.models import ModelResult, SliceResult
from reportgen.tasks import Task


@dataclass(frozen=True)
class Counted:
    """One model's counted cases. Each result is worked out when it is asked for."""

    _subject: Subject

    @property
    def support(self) -> dict[str, int]:
        """The number of answered cases in each class."""
        return self._subject.support

    @property
    def n(self) -> int:
        return self._subject.view.n

    def estimate(self, metric: Metric, label: str | None = None) -> Estimate:
        """Estimate a metric of the whole task, or of one class against the rest."""
        view = self._subject.view
        return estimate(view if label is None else view.against_rest(view.classes.index(label)), metric)

    def quick_estimate(self, metric: Metric) -> Estimate:
        """Estimate a metric with a Wald interval, where the usual one would take ten thousand draws."""
        view = self._subject.view
        try:
            return from_influence(view, influence_function(view, metric), metric.bounds)
        except Undefined as reason:
            return Estimate.missing(str(reason))

    def result(self, knows_unanswered: bool) -> ModelResult:
        """Coverage is filled in only if the counts hold every unanswered case."""
        result = model_result(self._subject)
        return with_coverage(result, self._subject) if knows_unanswered else result

    def slices(self, knows_unanswered: bool) -> list[SliceResult]:
        found = slices(self._subject, knows_unanswered)
        return groups_with_coverage(found, self._subject) if knows_unanswered else found

    def left_out(self) -> dict[str, LeftOut]:
        return left_out([self._subject])


def measure_counts(
    counts: Mapping[tuple[int, int, int], int],
    task: Task,
    settings: Settings,
    *,
    decides: bool = True,
    risk: float | None = None,
    slicing: tuple[str, tuple[str, ...]] | None = None,
) -> Counted:
    """Measure the only model in the settings from its numbers of cases, by true class, answer and group.

    Each of those is an index, and an answer may be ABSTAINED. `slicing` names the column and its groups.
    `risk` is the probability threshold behind the answers, which prices a false alarm if no costs do.
    """
    (name,) = settings.models
    rows = np.array([(*key, n) for key, n in sorted(counts.items())], dtype=np.int64).reshape(-1, 4)
    truth, answer, group, count = rows.T.copy()
    sliced = {slicing[0]: Grouping(slicing[1], group)} if slicing else {}
    subject = undecided(name, Cases(truth, count, {name: Predictions(answer)}, sliced), task, settings)
    view = subject.view if decides else subject.view.changed(predicted=None)
    if risk is not None and 0 < risk < 1 and not view.costs.gives("risk"):
        view = view.changed(costs=Costs(risk=risk))
    return Counted(replace(subject, view=view))
