"""The base of every rule, and what several families of rules ask of a model's results."""

from collections.abc import Hashable, Iterator
from typing import ClassVar, Self

from reportgen.config import Config
from reportgen.judge.findings.weak_spots import WeakSpot
from reportgen.metrics import Averaged, Metric, Needs, metric_named
from reportgen.results.document import Results
from reportgen.results.estimate import Estimates
from reportgen.results.judgements import Doubt, Finding, Severity
from reportgen.results.measurements import Measurements
from reportgen.results.models import ModelResult
from reportgen.results.record import Record
from reportgen.results.search import WeakGroup
from reportgen.tasks import Task

ROUNDING = 1e-9
Raised = Iterator[tuple[Severity, "Rule"]]


class Rule(Record):
    """A kind of finding. Its fields are the facts, which results.json stores and so must keep their names."""

    code: ClassVar[str]
    rank: ClassVar[int]  # within a severity, the lowest is reported first
    raised_when: ClassVar[str]
    advice: ClassVar[str]
    is_catch: ClassVar[bool] = False  # as a warning it bears on the decision, so the box states it
    skews_comparison: ClassVar[bool] = False  # it is a catch even when it is about a rival or the baseline
    voids_figures: ClassVar[bool] = False  # until it is mended, no step can follow from the verdict
    doubt: ClassVar[Doubt | None] = None  # that of the requirements which it leaves inconclusive
    is_way_forward: ClassVar[bool] = False  # a red or amber box gives it as the next step
    is_searched: ClassVar[bool] = False  # a search of the columns raises it
    needs_fair_labels: ClassVar[bool] = False  # selectively missing labels alone could raise it
    is_for_releases: ClassVar[bool] = False  # no other kind of report raises it

    def __init_subclass__(cls, code: str, rank: int) -> None:
        super().__init_subclass__()
        cls.code, cls.rank = code, rank

    @classmethod
    def check(cls, model: ModelResult, config: Config) -> Raised:
        """Examine one model. A rule that needs more than that overrides `findings` instead."""
        raise NotImplementedError

    @classmethod
    def findings(cls, measured: Measurements, config: Config) -> Iterator[Finding]:
        for model in measured.models:
            raised = cls.check(model, config.as_required_of(model.name))
            yield from (facts.finding(severity, model.name) for severity, facts in raised)

    def finding(self, severity: Severity, model: str | None = None) -> Finding:
        public, whole = (facts.model_dump(mode="json", exclude_unset=True) for facts in (self.public(), self))
        private = None if whole == public else whole
        return Finding(code=self.code, severity=severity, model=model, detail=public, whole=private)

    def bears_on(self, results: Results, model: str | None) -> bool:
        """Say whether this catch bears on what these results decide. Some do only for certain metrics."""
        return True

    def is_planned(self) -> bool:
        """Say whether the config asked for the analysis behind it. An appendix holds no other."""
        return not self.is_searched

    def follows_from_mix_up(self) -> bool:
        """Say whether mixed-up classes would account for it, and so leave it nothing to add."""
        return self.is_searched

    def follows_from_guessing(self, model: str | None, baseline: str) -> bool:
        """Say whether a baseline that only guesses would account for it."""
        return self.is_searched and model == baseline

    def place_in_kind(self, results: Results, model: str | None) -> tuple[float, ...]:
        """Return a key that sorts the gravest of this rule's catches first."""
        return ()

    def weak_group(self) -> Hashable:
        """Return a key for the group and metric that it calls weak, the same for every model; or None."""
        return None

    def misses_target(self, results: Results, model: str | None) -> bool:
        """Say whether that group is shown to fall short of what is required overall."""
        return False

    def in_group(self, results: Results, model: str | None) -> tuple[str, Estimates] | None:
        """Give that metric, and its value in that group for each model that has one."""
        return None

    def weak_spots(self, results: Results, model: str | None) -> list[WeakSpot | None]:
        """Set each weak group or class that it names against the baseline; None where that has no value."""
        return []

    def is_inherited(self, results: Results, model: str | None) -> bool:
        """Say whether keeping the baseline would mend none of its weaknesses, but for what a gate accepts."""
        spots = self.weak_spots(results, model)
        if not spots:
            return self.is_shared(results, model)
        return all(spot and not spot.holds_release for spot in spots)

    def is_shared(self, results: Results, model: str | None) -> bool:
        """Say whether it is a flaw of the whole model that a release's baseline has too, about as badly."""
        return False

    def is_loss(self, results: Results, model: str | None) -> bool:
        """Say whether it shows a release to be worse than its baseline, by a loss that no gate accepts."""
        return any(spot and spot.reading == "worse" for spot in self.weak_spots(results, model))

    def found_group(self) -> WeakGroup | None:
        """Give the group that it tells of, if a search found that."""
        return None

    def needs_gate(self, results: Results, model: str | None) -> bool:
        """Say whether it is such a loss, and a gate of its own, not `review.accept`, is how to accept it."""
        return False

    def parts(self, results: Results, model: str | None) -> list[Self]:
        """Split it into the findings that must be told, and accepted, separately."""
        return [self]

    def is_redundant(self, results: Results, finding: Finding) -> bool:
        """Say whether another finding or a requirement tells the same, and counts for no less."""
        return False

    def public(self) -> Self:
        """Return the facts that may be published. A rule with private ones blanks them here.

        Only the terminal and a standard report get the rest, so its template words both forms.
        """
        return self

    @classmethod
    def raised_in(cls, findings: list[Finding], model: str | None) -> list[Self]:
        """Return the facts of each finding of this kind about the model."""
        return [cls.model_validate(f.detail) for f in findings if (f.code, f.model) == (cls.code, model)]


def deciding_needs(results: Results) -> set[Needs]:
    """Return what the lead metric and the required ones are made from."""
    return {metric_named(name).needs for name in results.deciding_metrics}


def is_accuracy(metric: Metric, task: Task) -> bool:
    """Say whether a metric is accuracy, or an average that comes to the same number in this task."""
    if isinstance(metric, Averaged):
        return metric.is_accuracy and not task.has_label_sets
    return metric.name == "accuracy"


def answers_given(model: ModelResult) -> set[str]:
    labels = {label for label, own in model.classes.items() if own.counts and own.counts.tp + own.counts.fp}
    return labels | {answer for row in (model.matrix or {}).values() for answer, n in row.items() if n}


def true_classes(model: ModelResult) -> list[str]:
    return [label for label, n in model.detail.support.items() if n]
