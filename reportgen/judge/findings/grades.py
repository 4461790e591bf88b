"""What a good overall agreement can hide in a grader."""

from collections import Counter
from collections.abc import Iterator
from typing import Self

from reportgen.config import Config
from reportgen.judge.findings.reach import guarded_classes, requirements_of, warnings_on_candidates
from reportgen.judge.findings.rule import Rule
from reportgen.judge.findings.skill import NoBetterThanConstant
from reportgen.judge.findings.weak_spots import WeakSpot, baseline_of
from reportgen.judge.losses import pair_of
from reportgen.results.assumptions import answers_are_incidental
from reportgen.results.document import Results
from reportgen.results.estimate import Estimate
from reportgen.results.grading import HighGrades
from reportgen.results.judgements import Finding
from reportgen.results.measurements import Measurements
from reportgen.results.models import ModelResult
from reportgen.stats.normal import critical

HALF_A_GRADE, SHARE_OF_THE_SCALE = 0.5, 1 / 8
FEWEST_UNITS = 10


class HighGradesUndergraded(Rule, code="high-grades-undergraded", rank=87):
    raised_when = (
        "In an ordinal task, the highest grades are shown to be graded over half a grade too low on average, "
        "and no requirement covers them."
    )
    advice = "Do not rely on the model to find those grades, and add a requirement on them."
    needs_fair_labels = True
    is_catch = True

    high: HighGrades
    metric: str  # that hides it

    @classmethod
    def findings(cls, measured: Measurements, config: Config) -> Iterator[Finding]:
        return warnings_on_candidates(cls.of, measured, config)

    @classmethod
    def of(cls, model: ModelResult, measured: Measurements, config: Config) -> Self | None:
        grading, mixed_up = model.detail.grading, measured.outputs.relabellings.get(model.name)
        if grading is None or answers_are_incidental(model, config.deciding_metrics):
            return None
        if NoBetterThanConstant.in_answers(model) or (mixed_up and mixed_up.shift):
            return None
        limit = max(HALF_A_GRADE, SHARE_OF_THE_SCALE * (len(measured.task.classes) - 1))
        confidence = 1 - (1 - config.confidence) / max(len(grading.high_grades), 1)
        shown = [high for high in grading.high_grades if _falls_short(high, limit, confidence)]
        required = requirements_of(model, measured, config) if shown else []
        covered = guarded_classes(model, required)
        # A lower grade joins only if it is under-graded itself, and not just through those above it.
        untold = [high for high in shown if not set(high.labels) <= covered]
        own = (high for high in untold if _own_shift(model, high.labels[0]) < -limit)
        high = next(own, untold[-1] if untold and shown[-1] is untold[-1] else None)
        return cls(high=high, metric=config.ordering.metrics[0]) if high else None

    def in_baseline(self, results: Results, model: str | None) -> HighGrades | None:
        baseline = baseline_of(results, model)
        grading = baseline.detail.grading if baseline else None
        same = (high for high in grading.high_grades if high.labels == self.high.labels) if grading else ()
        return next(iter(same), None)

    def weak_spots(self, results: Results, model: str | None) -> list[WeakSpot | None]:
        other = self.in_baseline(results, model)
        if other is None:
            return [None]
        pair, own = pair_of(results, model), _shortfall(self.high)
        change = pair.high_grades.get(self.high.labels[0]) if pair else None
        confidence = results.detail.settings.confidence
        return [WeakSpot("mean_grade_error", own, _shortfall(other), 0.0, None, change, confidence)]


def _shortfall(high: HighGrades) -> Estimate:
    limits = high.shift.limits
    return Estimate.of(-high.shift.point, limits and (-limits[1], -limits[0]), high.shift.method)


def _falls_short(high: HighGrades, limit: float, confidence: float) -> bool:
    basis = high.shift.detail
    if basis is None or basis.se is None or (units := basis.units or basis.size) < FEWEST_UNITS:
        return False
    # One-sided, since only a shortfall is looked for.
    return high.shift.point + critical(2 * confidence - 1, units - 1) * basis.se < -limit


def offsets(model: ModelResult, label: str | None = None) -> Counter[int]:
    """Count the cases, or those of one true grade, by their predicted grade minus their true one."""
    place, counts = {grade: index for index, grade in enumerate(model.detail.support)}, Counter[int]()
    for truth, row in (model.matrix or {}).items():
        for answer, n in row.items() if label in (None, truth) else ():
            counts[place[answer] - place[truth]] += n
    return counts


def _own_shift(model: ModelResult, label: str) -> float:
    return sum(offset * n for offset, n in offsets(model, label).items()) / model.detail.support[label]


def explained_by_order(model: ModelResult, measured: Measurements, config: Config) -> set[str]:
    """List the grades whose low recall is no alarm of its own.

    A middle grade has a neighbour on each side to lose cases to, and under-grading has its own finding.
    """
    if not measured.task.is_ordered:
        return set()
    near = {
        label
        for label in measured.task.classes[1:-1]
        if 2 * sum(n for off, n in offsets(model, label).items() if abs(off) <= 1)
        > model.detail.support[label]
    }
    undergraded = HighGradesUndergraded.of(model, measured, config)
    return near | set(undergraded.high.labels if undergraded else ())
